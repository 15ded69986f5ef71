//! Parts that lie far from the rest, or reach far beyond it: a bad return of a sensor, or a vast floor.
//!
//! Boxes are quantised within their parent's, so one such part blurs every node above it. They are
//! given a subtree of their own.

use crate::math::{Aabb, GOLDEN};
use arrayvec::ArrayVec;
use glam::Vec3A;

/// Enough that strays are seldom a third of the sample.
const SAMPLES: usize = 32;
/// Fewer parts are too few for a blurred node to matter.
const MIN_PARTS: usize = 4 * SAMPLES;
/// A stray reaches this many times as far from the middle as two thirds of the parts do.
const FAR: f32 = 16.0;

/// The box that holds all parts but the strays, if any of `whole` is well outside it.
pub fn crowd(count: usize, part: impl Fn(usize) -> Aabb, whole: Aabb) -> Option<Aabb> {
    if count < MIN_PARTS {
        return None;
    }
    let mut sample = ArrayVec::<Aabb, SAMPLES>::new();
    for number in 1..=SAMPLES as u32 {
        // Multiples of the golden ratio fall in step with no pattern of the input.
        let drawn = part(((u64::from(number.wrapping_mul(GOLDEN)) * count as u64) >> 32) as usize);
        if !sample.contains(&drawn) {
            sample.push(drawn);
        }
    }
    let ranked = |rank: usize, key: &dyn Fn(&Aabb) -> f32| {
        let mut keys: ArrayVec<f32, SAMPLES> = sample.iter().map(key).collect();
        *keys.select_nth_unstable_by(rank, f32::total_cmp).1
    };
    let middle = Vec3A::from_array(
        [0, 1, 2].map(|axis| ranked(sample.len() / 2, &|part| part.centre()[axis])),
    );
    let reach = |part: &Aabb| (part.max - middle).max(middle - part.min).max_element();
    let far = FAR * ranked(2 * sample.len() / 3, &reach);
    (reach(&whole) > 2.0 * far).then_some(Aabb { min: middle - far, max: middle + far })
}

/// Moves the strays to the end, and gives the number of the others.
pub fn set_aside<T: Copy>(items: &mut [T], is_stray: impl Fn(T) -> bool) -> usize {
    let (mut next, mut end) = (0, items.len());
    while next < end {
        if is_stray(items[next]) {
            end -= 1;
            items.swap(next, end);
        } else {
            next += 1;
        }
    }
    end
}
