//! Pairs of bodies that have a margin of their own.

use super::Scene;
use super::bodies::{Stored, set_entry};
use crate::ensure;
use crate::error::Result;
use crate::math::check_length;

impl Stored {
    #[inline(always)]
    pub fn margin_with(&self, slot: u32) -> Option<f64> {
        let place = self.margins.binary_search_by_key(&slot, |entry| entry.0).ok()?;
        Some(self.margins[place].1)
    }
}

impl Scene {
    /// With no margin, the pair has the usual one again.
    pub fn set_pair_margin(&mut self, ids: [u32; 2], margin: Option<f64>) -> Result<()> {
        let (a, b) = (self.slot(ids[0])?, self.slot(ids[1])?);
        ensure!(a != b, Argument, "a pair takes two bodies, but both are {}", ids[0]);
        if let Some(margin) = margin {
            ensure!(margin.is_finite(), Argument, "margin is {margin:?}; it must be finite");
            check_length("the size of margin", margin.abs())?;
            self.body_mut(a).margins.try_reserve(1)?;
            self.body_mut(b).margins.try_reserve(1)?;
        }
        self.set_margin(a, b, margin);
        self.set_margin(b, a, margin);
        Ok(())
    }

    /// For a body that is being removed.
    pub(super) fn forget_margins(&mut self, slot: u32) {
        for (other, _) in std::mem::take(&mut self.body_mut(slot).margins) {
            self.margin_count -= 1;
            self.set_margin(other, slot, None);
        }
    }

    /// One side of a pair's.
    fn set_margin(&mut self, slot: u32, other: u32, margin: Option<f64>) {
        let body = &mut self.bodies[slot as usize];
        self.margin_count -= body.margins.len();
        set_entry(&mut body.margins, other, margin);
        self.margin_count += body.margins.len();
        let most = body.margins.iter().fold(0.0, |most, entry| entry.1.max(most));
        body.halo = if most > 0.0 { (0.5 * most as f32).next_up() } else { 0.0 };
        self.update_box(slot);
    }
}
