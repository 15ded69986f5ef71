//! Casting rays.

use super::{BPA_NONE, bpa_options, bpa_pose, bpa_scene, bpa_state, bpa_tree};
use super::{array, check_limit, guard_query, read_pose, read_tree, with_request};
use crate::error::Result;
use crate::fail;
use crate::math::{Direction, MAX_COORDINATE, Tolerance, USUAL_SQUARES, check_point};
use crate::shape::{Caster, Label, Ray, RayHit, Shot, Surface};
use crate::tree::{RaySet, WAVE};
use arrayvec::ArrayVec;
use glam::DVec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct bpa_ray {
    pub origin: [f64; 3],
    /// Of any length but 0; it is normalised.
    pub direction: [f64; 3],
    /// How far to look. It may be INFINITY.
    pub limit: f64,
}

/// The ray starts in a solid.
pub const BPA_RAY_INSIDE: u32 = 1;
/// The ray enters a solid mesh by a hole or a crack that counts as closed.
pub const BPA_RAY_HOLE: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct bpa_ray_hit {
    /// INFINITY for a miss, whose body is BPA_NONE and whose other fields are 0.
    pub distance: f64,
    /// The surface's, of unit length and facing the ray. In a solid it points back along the ray.
    pub normal: [f64; 3],
    /// A scene's body or guest, else BPA_NONE.
    pub body: u32,
    /// As in bpa_contact.
    pub shape: u32,
    pub part: u32,
    /// 0, BPA_RAY_INSIDE or BPA_RAY_HOLE.
    pub flags: u32,
}

impl bpa_ray {
    #[inline(always)]
    fn checked(&self, index: usize) -> Result<Ray> {
        let (start, mut direction) = (DVec3::from(self.origin), DVec3::from(self.direction));
        let reach = start.abs().element_sum();
        let is_usual = reach <= MAX_COORDINATE
            && USUAL_SQUARES.contains(&direction.length_squared())
            && self.limit >= 0.0;
        if !is_usual {
            direction =
                self.unusual().map_err(|error| error.within(format_args!("rays[{index}]")))?;
        }
        // One that has unit length already waits for no root.
        if (direction.length_squared() - 1.0).abs() > 4.0 * f64::EPSILON {
            direction = direction.normalize();
        }
        Ok(Ray { start, direction, length: self.limit, graze: Tolerance::new(0.0, reach).touch })
    }

    /// Its direction.
    #[cold]
    fn unusual(&self) -> Result<DVec3> {
        check_point("origin", self.origin.into())?;
        check_limit(self.limit)?;
        DVec3::from(self.direction).direction().ok_or_else(|| {
            fail!(Argument, "direction is {:?}; it must be finite and not zero", self.direction)
        })
    }
}

impl bpa_ray_hit {
    fn failed() -> Self {
        Self { body: BPA_NONE, ..Self::default() }
    }

    #[inline(always)]
    fn of(shot: &Shot) -> Self {
        let Some(RayHit { distance, normal, label: Label { body, shape }, part, surface }) =
            shot.first
        else {
            return Self { distance: f64::INFINITY, ..Self::failed() };
        };
        let flags = match surface {
            Surface::Part => 0,
            Surface::Inside => BPA_RAY_INSIDE,
            Surface::Lid => BPA_RAY_HOLE,
        };
        let normal = normal.direction().unwrap_or(-shot.ray.direction).into();
        Self { distance, normal, body, shape, part, flags }
    }
}

/// `hits` has room for each ray's. True if any hit.
#[inline(always)]
unsafe fn in_waves(
    rays: &[bpa_ray],
    hits: *mut bpa_ray_hit,
    mut cast: impl FnMut(&mut [Shot]),
) -> Result<bool> {
    let (mut shots, mut any) = (ArrayVec::<_, WAVE>::new(), false);
    for (first, wave) in (0..).step_by(WAVE).zip(rays.chunks(WAVE)) {
        shots.clear();
        for (index, ray) in (first..).zip(wave) {
            shots.push(Shot { ray: ray.checked(index)?, first: None });
        }
        cast(&mut shots);
        for (index, shot) in (first..).zip(&shots) {
            unsafe { hits.add(index).write(bpa_ray_hit::of(shot)) };
            any |= shot.first.is_some();
        }
    }
    Ok(any)
}

/// Guards a call that fills `hits`, and leaves none of them a miss if it fails.
#[inline(always)]
unsafe fn guard_rays(
    (rays, count): (*const bpa_ray, usize),
    hits: *mut bpa_ray_hit,
    cast: impl FnOnce(&[bpa_ray]) -> Result<bool>,
) -> i32 {
    let mut room = 0;
    let status = guard_query(|| unsafe {
        room = array("hits", hits, count)?.len();
        cast(array("rays", rays, count)?)
    });
    if status < 0 {
        (0..room).for_each(|index| unsafe { hits.add(index).write(bpa_ray_hit::failed()) });
    }
    status
}

/// The first hit of each of count rays, within its limit. BPA_HIT if any ray hit. Both sides of a
/// triangle count, and so does touching: no ray slips between two triangles that share an edge, and
/// one that starts on a surface or in a solid has distance 0. It is a query, and allocates nothing.
/// After an error every distance is 0. Many rays in one call are quicker than one at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_cast_rays(
    tree: *const bpa_tree,
    pose: *const bpa_pose,
    rays: *const bpa_ray,
    count: usize,
    hits: *mut bpa_ray_hit,
) -> i32 {
    let cast = |rays: &[bpa_ray]| unsafe {
        let (tree, pose) = (read_tree("tree", tree)?, read_pose("pose", pose)?);
        let mut caster = Caster::default();
        in_waves(rays, hits, |shots| {
            caster.cast(tree, &pose, Label::of(BPA_NONE), shots, RaySet::first(shots.len()))
        })
    };
    unsafe { guard_rays((rays, count), hits, cast) }
}

/// bpa_cast_rays for every body and guest of a scene in a state, moved or not. Rays meet true
/// surfaces: margins, paddings and the rules for pairs play no part. BPA_NO_SELF leaves out robots
/// and all that hangs from them, and BPA_NO_WORLD the other bodies. skip is asked of bodies,
/// with BPA_NONE for the second id: use it to leave out a sensor's own housing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_cast_rays(
    scene: *const bpa_scene,
    state: *const bpa_state,
    options: *const bpa_options,
    rays: *const bpa_ray,
    count: usize,
    hits: *mut bpa_ray_hit,
) -> i32 {
    let cast = |rays: &[bpa_ray]| unsafe {
        with_request(scene, [state; 2], options, |scene, state, filter, _| {
            scene.with_rays(state, filter, |cast| in_waves(rays, hits, cast))
        })
    };
    unsafe { guard_rays((rays, count), hits, cast) }
}
