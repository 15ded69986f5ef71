//! Sequences of C calls. None may panic, give a NaN, or fail without a message and the outputs that
//! the header promises. Half of the sequences keep to tame numbers, and their answers must agree.

mod arguments;
mod builds;
mod checks;
mod edits;
mod motions;
mod pairs;
mod rays;
mod reads;
mod robots;
mod states;

use crate::draw::Draw;
use bpa::ffi::*;
use std::collections::BTreeMap;
use std::ptr::null_mut;

const MAX_CALLS: usize = 60;

struct Caller<'a> {
    draw: Draw<'a>,
    is_tame: bool,
    trees: Vec<*mut bpa_tree>,
    scene: *mut bpa_scene,
    /// By the lesser id and the greater.
    pair_margins: BTreeMap<[u32; 2], f64>,
}

pub fn run(bytes: &[u8]) {
    let mut draw = Draw(bytes);
    let is_tame = draw.below(2) == 0;
    let (trees, pair_margins) = Default::default();
    let mut caller = Caller { draw, is_tame, trees, scene: null_mut(), pair_margins };
    assert_eq!(unsafe { bpa_scene_new(&mut caller.scene) }, BPA_OK);
    for _ in 0..MAX_CALLS {
        match caller.draw.below(16) {
            _ if caller.draw.0.is_empty() => break,
            0..3 => caller.build(),
            3 | 4 => caller.query_pair(),
            5..10 => caller.edit_scene(),
            10 | 11 => caller.query_state(),
            12 | 13 => caller.query_motion(),
            14 => caller.cast_rays(),
            _ => caller.read_scene(),
        }
    }
    unsafe {
        caller.trees.into_iter().for_each(|tree| bpa_free(tree));
        bpa_scene_free(caller.scene);
    }
}
