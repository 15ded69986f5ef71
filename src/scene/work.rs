//! Counts which stage does the work, so that tests can pin that with no clock.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// A mover's inner balls against an obstacle, at one instant of a motion.
    Probe,
    /// One shape's balls against another's, or against an obstacle.
    Balls,
    /// A pair of frames that its table proved.
    Table,
    /// One search for a plane between two pieces.
    Plane,
    ExactQuery,
    ExactSweep,
}

#[cfg(test)]
thread_local! {
    /// By stage, since this thread last took them.
    pub static COUNTS: std::cell::Cell<[u32; 6]> = const { std::cell::Cell::new([0; 6]) };
}

/// It costs nothing outside tests.
#[inline(always)]
#[cfg_attr(not(test), expect(unused_variables))]
pub fn count(stage: Stage, times: u32) {
    #[cfg(test)]
    COUNTS.with(|counts| {
        let mut all = counts.get();
        all[stage as usize] += times;
        counts.set(all);
    });
}
