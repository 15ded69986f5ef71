//! The nearest parts of two meshes, about best first. Each round takes the most promising of all the
//! steps that wait, so little is opened that the final cut-off would have spared. Its steps do not
//! wait for each other, and those of a kind fill both ways of the lanes.

use super::frame::{Frame, slack_of};
use super::gauge::Gauge;
use super::steps::{
    BOX_LEAF, BOX_NODE, MAX_DEPTH, Meshes, Place, Step, StepKind, TRIANGLE_LEAF, TRIANGLE_NODE,
    TWO_TRIANGLES,
};
use super::triangles::edge_gap;
use super::visit::{Visit, outcome};
use super::{APART, Slots, Walked};
use crate::math::lanes::{LANES, Lanes, out_of_line, pack};
use crate::math::{Floats, Vectors, WIDE, Wide};
use crate::three;
use arrayvec::ArrayVec;
use fearless_simd::{prelude::*, u8x16, u32x8};
use std::ops::ControlFlow;

/// A round takes steps a register at a time, until it has this many.
const ENOUGH: usize = 32;
const MAX_ROUND: usize = ENOUGH + WIDE;
/// Once there is a cut-off, it does not pay to pick among so few. Twice as many cost 1%.
const FEW_STEPS: usize = 96;
/// With more steps waiting, the latest go first, and at last one at a time. A mesh of a million
/// triangles is 45% slower if that begins at 500.
const CROWDED: usize = 1280;
/// Going depth first from there leaves a step's results at each depth. A last store fills its lanes.
const CAPACITY: usize = (CROWDED + LANES * MAX_DEPTH + WIDE).next_multiple_of(GROWTH);
/// Columns are cleared this much at a time, as most searches use little of them.
const GROWTH: usize = 128;
type Column = ArrayVec<f32, CAPACITY>;

/// The distance within two things is guessed to be this share of the way from their gap to the
/// distance of their centres, by the kind of step that found them. Half as much costs 4%.
const LOOSENESS: [f32; 4] = [0.35, 0.2, 0.2, 0.05];

/// The steps that wait, in columns. Places are kept as the bits of floats.
struct Waiting {
    kept: Column,
    opened: Column,
    gaps: Column,
    guesses: Column,
}

/// Pairs of triangles that wait to fill the lanes.
#[derive(Default)]
struct TrianglePairs {
    /// By side, corner and coordinate.
    corners: [[[[f32; WIDE]; 3]; 3]; 2],
    gaps: [f32; WIDE],
    slots: [Slots; WIDE],
    count: usize,
}

struct Rounds<'a, 'f, 'v, L: Floats> {
    meshes: Meshes<'a, 'f, L, APART>,
    visit: &'a mut Visit<'v>,
    waiting: &'a mut Waiting,
    count: usize,
    /// This round's kept and opened places, and their gaps.
    taken: [[f32; MAX_ROUND + WIDE]; 3],
    pairs: TrianglePairs,
    has_visited: bool,
}

#[inline(always)]
pub fn rounds<S: Simd>(simd: S, frame: Frame, cutoff: f64, visit: &mut Visit) -> Walked {
    if const { S::f32s::LEN > LANES } {
        start(&mut Gauge::<Wide<S>, APART>::new(simd, frame, cutoff), visit)
    } else {
        start(&mut Gauge::<Lanes<S>, APART>::new(simd, frame, cutoff), visit)
    }
}

#[inline(always)]
fn start<L: Floats>(gauge: &mut Gauge<L, APART>, visit: &mut Visit) -> Walked {
    if gauge.are_roots_apart() {
        return Walked::Apart;
    }
    outcome(out_of_line(
        gauge.simd,
        #[inline(always)]
        || {
            let waiting = &mut Waiting {
                kept: Column::new(),
                opened: Column::new(),
                gaps: Column::new(),
                guesses: Column::new(),
            };
            let (meshes, taken) = (Meshes::new(gauge), [[0.0; _]; 3]);
            let pairs = TrianglePairs::default();
            Rounds { meshes, visit, waiting, count: 0, taken, pairs, has_visited: false }.run()
        },
    ))
}

/// The bits of the first `count` lanes.
#[inline(always)]
fn first_lanes<L: Floats>(count: usize) -> u64 {
    (1 << count.min(L::LEN)) - 1
}

/// Removes the lowest bit, and gives its number.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> Option<usize> {
    let lowest = (*bits != 0).then(|| bits.trailing_zeros() as usize);
    *bits &= bits.wrapping_sub(1);
    lowest
}

impl<L: Floats> Rounds<'_, '_, '_, L> {
    #[inline(always)]
    fn run(&mut self) -> ControlFlow<()> {
        let Step { kept, opened } = self.meshes.roots();
        [self.taken[0][0], self.taken[1][0]] = [kept.0, opened.0].map(f32::from_bits);
        let mut taken = 1;
        loop {
            self.waiting.make_room(self.count + taken * LANES + WIDE);
            let mut kinds = self.kinds(taken);
            // The first pair gives a cut-off. Later ones wait for others, until nothing else is left.
            let least = if self.has_visited && taken > 0 { L::LEN } else { 1 };
            while self.gather(&mut kinds[TWO_TRIANGLES]) >= least {
                self.measure()?;
            }
            self.open::<BOX_NODE>(kinds[BOX_NODE]);
            self.open::<BOX_LEAF>(kinds[BOX_LEAF]);
            self.open::<TRIANGLE_NODE>(kinds[TRIANGLE_NODE]);
            self.open::<TRIANGLE_LEAF>(kinds[TRIANGLE_LEAF]);
            if self.count + self.pairs.count == 0 {
                return ControlFlow::Continue(());
            }
            let room = CROWDED.saturating_sub(self.count) / LANES;
            let (from, limit) = if room < MAX_ROUND {
                (self.count - room.clamp(1, WIDE), f32::INFINITY)
            } else if self.has_visited && self.count <= FEW_STEPS {
                (0, f32::INFINITY)
            } else {
                (0, self.promising())
            };
            taken = self.take(from, limit);
        }
    }

    #[inline(always)]
    fn step(&self, place: usize) -> Step {
        let [kept, opened] = [0, 1].map(|column| Place(self.taken[column][place].to_bits()));
        Step { kept, opened }
    }

    /// For each kind, a bit for each of its places among the first `taken`.
    #[inline(always)]
    fn kinds(&self, taken: usize) -> [u64; TWO_TRIANGLES + 1] {
        let mut kinds = [0u8; MAX_ROUND];
        for (place, kind) in kinds.iter_mut().enumerate() {
            *kind = self.step(place).kind() as u8;
        }
        let mut places = [0; _];
        for (block, kinds) in kinds.as_chunks().0.iter().enumerate() {
            let kinds = u8x16::load_array_ref(self.meshes.gauge.simd, kinds);
            for (kind, places) in places.iter_mut().enumerate() {
                *places |=
                    (kinds.simd_eq(kind as u8).to_bitmask() << (block * WIDE)) & ((1 << taken) - 1);
            }
        }
        places
    }

    #[inline(always)]
    fn load(&self, column: &[f32], first: usize) -> L {
        L::from_slice(self.meshes.gauge.simd, &column[first..][..L::LEN])
    }

    /// A guess that a few dozen steps are within: the greatest of the lanes' least. Until there are
    /// parts to beat, it is their median, so as to reach some soon.
    #[inline(always)]
    fn promising(&mut self) -> f32 {
        let Gauge { simd, cutoff, .. } = *self.meshes.gauge;
        let mut least = L::splat(simd, f32::INFINITY);
        for first in (0..self.count).step_by(L::LEN) {
            let near = !self.load(&self.waiting.gaps, first).simd_gt(cutoff).to_bitmask();
            let live = L::Mask::from_bitmask(simd, near & first_lanes::<L>(self.count - first));
            let guesses = self.load(&self.waiting.guesses, first);
            least = (live & guesses.simd_lt(least)).select(guesses, least);
        }
        if self.has_visited {
            return least.reduce_max();
        }
        let mut ranks = L::splat(simd, 0.0);
        for &other in least.as_slice() {
            ranks = least.simd_gt(other).select(ranks + 1.0, ranks);
        }
        ranks
            .simd_lt(0.5 * L::LEN as f32)
            .select(least, least.filled(f32::NEG_INFINITY))
            .reduce_max()
    }

    /// Of the steps that wait after `from`, drops those past the cut-off and takes those whose guess is
    /// within `limit`. It gives how many it took.
    #[inline(always)]
    fn take(&mut self, from: usize, limit: f32) -> usize {
        let (mut taken, mut count) = (0, from);
        for first in (from..self.count).step_by(L::LEN) {
            let Waiting { kept, opened, gaps, guesses } = &self.waiting;
            let (kept, opened) = (self.load(kept, first), self.load(opened, first));
            let (gaps, guesses) = (self.load(gaps, first), self.load(guesses, first));
            let near = !gaps.simd_gt(self.meshes.gauge.cutoff).to_bitmask();
            let live = near & first_lanes::<L>(self.count - first);
            let chosen =
                if taken < ENOUGH { live & !guesses.simd_gt(limit).to_bitmask() } else { 0 };
            pack(kept, chosen, &mut self.taken[0][taken..]);
            pack(opened, chosen, &mut self.taken[1][taken..]);
            pack(gaps, chosen, &mut self.taken[2][taken..]);
            taken += chosen.count_ones() as usize;
            count = self.waiting.put(count, live & !chosen, [kept, opened, gaps, guesses]);
        }
        self.count = count;
        taken
    }

    /// Takes the steps of one kind, whose places in the round are `steps`.
    #[inline(always)]
    fn open<const KIND: StepKind>(&mut self, mut steps: u64) {
        let (meshes, mut fetched) = (&self.meshes, ArrayVec::<_, MAX_ROUND>::new());
        while let Some(place) = take_lowest(&mut steps) {
            let step = self.step(place);
            fetched.push((meshes.place::<KIND>(step.kept), meshes.fetch::<KIND>(step)));
        }
        let numbers = u32x8::load_array(meshes.gauge.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for ways in fetched.chunks(L::WAYS) {
            let ((first, a), (second, b)) = (&ways[0], &ways[ways.len() - 1]);
            let tested = meshes.test::<KIND, _>(
                [first, second],
                [a, b],
                #[inline(always)]
                |squared| squared.sqrt(),
            );
            let (gaps, lanes) = (tested.gaps, [a, b].map(|it| u64::from(it.lanes.0)));
            let live = (lanes[0] | lanes[1] << LANES)
                & first_lanes::<L>(ways.len() * LANES)
                & !gaps.simd_gt(meshes.gauge.cutoff).to_bitmask();
            let guesses = (tested.order - gaps).max(0.0).mul_add(LOOSENESS[KIND], gaps);
            let kept = meshes.each([a, b].map(|it| f32::from_bits(it.first.kept.0)));
            let children = L::joined([
                (numbers + a.first.opened.0).bitcast(),
                (numbers + b.first.opened.0).bitcast(),
            ]);
            let (kept, opened) =
                (tested.swaps.select(children, kept), tested.swaps.select(kept, children));
            self.count = self.waiting.put(self.count, live, [kept, opened, gaps, guesses]);
        }
    }

    /// Takes pairs of triangles from `steps`, until the lanes are full, and gives how many wait.
    #[inline(always)]
    fn gather(&mut self, steps: &mut u64) -> usize {
        while self.pairs.count < L::LEN
            && let Some(place) = take_lowest(steps)
        {
            let (slots, lane) = (self.step(place).slots(), self.pairs.count);
            for (side, columns) in self.pairs.corners.iter_mut().enumerate() {
                let corners = self.meshes.corners(side, slots[side] as usize);
                three!(i => three!(j => columns[i][j][lane] = corners[i][j]));
            }
            (self.pairs.slots[lane], self.pairs.gaps[lane]) = (slots, self.taken[2][place]);
            self.pairs.count += 1;
        }
        self.pairs.count
    }

    /// Visits the near ones of the gathered pairs, nearest first.
    #[inline(always)]
    fn measure(&mut self) -> ControlFlow<()> {
        let (count, columns) = (std::mem::take(&mut self.pairs.count), &self.pairs.corners);
        let frame = &self.meshes.gauge.frame;
        let host = three!(i => Vectors(three!(j => self.load(&columns[0][i][j], 0))) * frame.placing.scale);
        let visitor = three!(i => Vectors(three!(j => self.load(&columns[1][i][j], 0))) * frame.placing.scale);
        let (slack, visitor) =
            (slack_of(&host) + slack_of(&visitor), three!(i => frame.place(visitor[i])));
        let gaps = edge_gap(&host, &visitor).or(slack.filled(0.0)) - slack;
        let gaps = gaps.max(self.load(&self.pairs.gaps, 0));
        let mut live = first_lanes::<L>(count);
        loop {
            live &= !gaps.simd_gt(self.meshes.gauge.cutoff).to_bitmask();
            let keys =
                L::Mask::from_bitmask(gaps.token(), live).select(gaps, gaps.filled(f32::INFINITY));
            let least = live & keys.simd_eq(keys.reduce_min()).to_bitmask();
            // With a NaN about, any lane will do.
            let Some(lane) = take_lowest(&mut if least == 0 { live } else { least }) else {
                return ControlFlow::Continue(());
            };
            live &= !(1 << lane);
            #[cfg(test)]
            super::frame::WORK.set(super::frame::WORK.get() + 1);
            self.meshes.gauge.lower((self.visit)(self.pairs.slots[lane])?);
            self.has_visited = true;
        }
    }
}

impl Waiting {
    #[inline(always)]
    fn make_room(&mut self, count: usize) {
        while self.gaps.len() < count {
            for column in [&mut self.kept, &mut self.opened, &mut self.gaps, &mut self.guesses] {
                column.try_extend_from_slice(&[0.0; GROWTH]).expect("a crowd is taken depth first");
            }
        }
    }

    /// Writes the chosen lanes of each column from `first` on, and gives where they end.
    #[inline(always)]
    fn put<L: Floats>(
        &mut self,
        first: usize,
        chosen: u64,
        [kept, opened, gaps, guesses]: [L; 4],
    ) -> usize {
        pack(kept, chosen, &mut self.kept[first..]);
        pack(opened, chosen, &mut self.opened[first..]);
        pack(gaps, chosen, &mut self.gaps[first..]);
        pack(guesses, chosen, &mut self.guesses[first..]);
        first + chosen.count_ones() as usize
    }
}
