//! The exact engine takes whole bodies, but a pair of many shapes comes up once for each two of them.
//! This keeps that from being paid for each time.

use arrayvec::ArrayVec;

/// A pair's shapes come up together, so only those of a few pairs are mixed. A robot's frame has fewer links.
const REMEMBERED: usize = 32;

/// How often the exact engine has been asked each of the latest questions.
pub(super) struct Asked<Question> {
    counts: ArrayVec<(Question, u32), REMEMBERED>,
}

impl<Question: PartialEq> Asked<Question> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { counts: ArrayVec::new() }
    }

    #[inline(always)]
    pub fn count(&self, question: &Question) -> u32 {
        self.counts.iter().find(|it| it.0 == *question).map_or(0, |it| it.1)
    }

    pub fn note(&mut self, question: Question) {
        if let Some(known) = self.counts.iter_mut().find(|it| it.0 == question) {
            known.1 += 1;
            return;
        }
        if self.counts.is_full() {
            self.counts.remove(0);
        }
        self.counts.push((question, 1));
    }
}
