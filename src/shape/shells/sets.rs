//! Disjoint sets whose members are each flipped, or not, against their set's root.

use super::NONE;
use crate::error::Result;
use crate::memory::collected;

/// Each entry is twice the parent, plus one if flipped against it. A parent is never larger.
pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Result<Self> {
        Ok(Self(collected((0..count as u32).map(|member| member << 1))?))
    }

    pub fn of_links(links: Vec<u32>) -> Self {
        Self(links)
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self(collected(self.0.iter().copied())?))
    }

    /// The set's least member, and whether `member` is flipped against it.
    #[inline(always)]
    pub fn find(&mut self, mut member: u32) -> (u32, bool) {
        let mut flips = 0;
        loop {
            let link = self.0[member as usize];
            let onward = self.0[link as usize >> 1] ^ (link & 1);
            self.0[member as usize] = onward;
            flips ^= onward & 1;
            if onward >> 1 == link >> 1 {
                return (link >> 1, flips == 1);
            }
            member = onward >> 1;
        }
    }

    /// False if the two were already joined the other way round.
    #[inline(always)]
    pub fn join(&mut self, a: u32, b: u32, flipped: bool) -> bool {
        let ((root_a, flip_a), (root_b, flip_b)) = (self.find(a), self.find(b));
        let flipped = flipped ^ flip_a ^ flip_b;
        let is_new = root_a != root_b;
        self.0[root_a.max(root_b) as usize] = root_a.min(root_b) << 1 | u32::from(flipped & is_new);
        is_new | !flipped
    }

    /// Joins where nothing is flipped.
    #[inline(always)]
    pub fn unite(&mut self, a: u32, b: u32) {
        self.join_alike(a, b);
    }

    /// `join` for two that are not flipped against each other.
    #[inline(always)]
    pub fn join_alike(&mut self, a: u32, b: u32) -> bool {
        let flipped = false;
        self.join(a, b, flipped)
    }

    pub fn has_flips(&self) -> bool {
        self.0.iter().fold(0, |all, link| all | link) & 1 != 0
    }

    /// For each member, twice its set's number plus its flip, and then the next number. They go on from
    /// `count`, in the order of the roots. A lone member that `counts` leaves out gets `NONE`.
    pub fn numbered(
        mut self,
        mut count: usize,
        counts: impl Fn(usize) -> bool,
    ) -> (Vec<u32>, usize) {
        // Mostly a member's parent is the last one's, which spares a wait for what was just written.
        let mut last = (NONE, NONE);
        for member in 0..self.0.len() {
            let link = self.0[member];
            if link != last.0 {
                last = if link as usize >> 1 != member {
                    (link, self.0[link as usize >> 1] ^ link & 1)
                } else if counts(member) {
                    count += 1;
                    (link, (count as u32 - 1) << 1)
                } else {
                    (link, NONE)
                };
            }
            self.0[member] = last.1;
        }
        (self.0, count)
    }

    /// For each member, twice its root plus its flip.
    pub fn flatten(mut self) -> Vec<u32> {
        for member in 0..self.0.len() {
            let link = self.0[member];
            self.0[member] = self.0[link as usize >> 1] ^ (link & 1);
        }
        self.0
    }
}
