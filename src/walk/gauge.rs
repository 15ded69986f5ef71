//! The kernels that each mode of a descent measures gaps with.

use super::bounds::{BoxedForm, SURE, SeenBoxes, SeenTriangles, Triangles};
use super::content::Content;
use super::frame::Frame;
use super::swept::Passage;
use super::triangles::{edge_gap, face_gaps, gap_along, may_touch};
use super::{APART, Cutoff, Mode, Role, SLIDING, TOUCHING};
use crate::convex::Form;
use crate::math::lanes::all_past;
use crate::math::{Floats, Vectors};
use crate::tree::Boxes;
use glam::Vec3A;

pub struct Gauge<'a, L: Floats, const MODE: Mode> {
    pub simd: L::Simd,
    pub frame: Frame<'a>,
    /// In the frame's units.
    pub cutoff: f32,
    /// See `Cutoff`.
    pub normal: Vec3A,
}

impl<'a, L: Floats, const MODE: Mode> Gauge<'a, L, MODE> {
    #[inline(always)]
    pub fn new(simd: L::Simd, frame: Frame<'a>, cutoff: f64) -> Self {
        Self { simd, cutoff: frame.cutoff::<MODE>(cutoff), frame, normal: Vec3A::ZERO }
    }

    /// Takes what a visit gave back.
    #[inline(always)]
    pub fn lower(&mut self, Cutoff { distance, normal }: Cutoff) {
        (self.cutoff, self.normal) = (self.frame.cutoff::<MODE>(distance), normal.as_vec3a());
    }

    /// Whether the boxes around the two trees are past the cut-off.
    #[inline(always)]
    pub fn are_roots_apart(&self) -> bool {
        let host = Boxes::splat(self.simd, &self.frame.host_root, 0.0);
        let visitor = Boxes::splat(self.simd, &self.frame.visitor_root, self.frame.visitor_radius);
        self.box_gaps(&visitor, Role::Visitor, &host).lane(0) > self.cutoff
    }

    #[inline(always)]
    fn solid(&self, one: &Boxes<L>, role: Role) -> BoxedForm<L> {
        let form = self.frame.visitor_form.filter(|_| role == Role::Visitor && MODE != TOUCHING);
        BoxedForm { form: form.unwrap_or(Form::Box), half: one.half }
    }

    #[inline(always)]
    fn passage(&self, role: Role) -> Passage<L, MODE> {
        Passage {
            travel: Vectors::uniform(self.simd, self.frame.travel),
            turn: Vectors::uniform(self.simd, self.frame.turn),
            one_moves: role == self.frame.mover,
            cutoff: if MODE == SLIDING { self.frame.room(0.0) } else { self.cutoff },
            latest: self.cutoff,
            is_round: self.frame.is_round,
        }
    }

    /// Lower bounds from a box of one side to the content of the other.
    #[inline(always)]
    pub fn gaps(&self, one: &Boxes<L>, role: Role, content: &Content<L>) -> L {
        let gaps = self.open_gaps(one, role, content);
        if MODE == APART { self.frame.fenced(gaps, one, role, content) } else { gaps }
    }

    /// Likewise, with no regard to fences.
    #[inline(always)]
    pub fn open_gaps(&self, one: &Boxes<L>, role: Role, content: &Content<L>) -> L {
        let (triangles, slack) = match content {
            Content::Boxes(boxes) => return self.box_gaps(one, role, boxes),
            Content::Triangles(triangles, slack) => (triangles, *slack),
        };
        let solid = self.solid(one, role);
        match MODE {
            TOUCHING => SeenTriangles::new(one, triangles).overlaps(one.half, slack, self.cutoff),
            APART => SeenTriangles::new(one, triangles).gaps(solid) * SURE - (one.radius + slack),
            _ => self.passage(role).box_and_triangles(one, solid.form, triangles, slack),
        }
    }

    #[inline(always)]
    pub fn box_gaps(&self, one: &Boxes<L>, role: Role, boxes: &Boxes<L>) -> L {
        let solid = self.solid(one, role);
        match MODE {
            TOUCHING => SeenBoxes::new(one, boxes).overlaps(one.half),
            APART => SeenBoxes::new(one, boxes).gaps(solid) * SURE - (one.radius + boxes.radius),
            _ => self.passage(role).boxes(one, solid.form, boxes),
        }
    }

    /// One triangle against eight, where `slack` is that of both. Lanes where `spent` is infinite do not matter.
    #[inline(always)]
    pub fn triangle_gaps(
        &self,
        one: &Triangles<L>,
        role: Role,
        others: &Triangles<L>,
        slack: L,
        spent: L,
    ) -> L {
        match MODE {
            TOUCHING => may_touch(one, others, spent, slack + self.cutoff),
            APART => {
                let normal = Vectors::uniform(
                    self.simd,
                    if role == Role::Visitor { -self.normal } else { self.normal },
                );
                let along = spent.max(gap_along(normal, one, others).scaled - slack);
                if all_past(along, self.cutoff) {
                    return along;
                }
                let gaps = along.max(face_gaps(one, others) - slack);
                if all_past(gaps, self.cutoff) {
                    gaps
                } else {
                    edge_gap(one, others).or(gaps + slack) - slack
                }
            }
            _ => self.passage(role).triangles(one, others, slack, spent),
        }
    }
}
