//! A convex or nearly convex mesh with another, or with a primitive: GJK and EPA on whole hulls.
//!
//! A plane between the hulls proves a pair clear, and inner hulls that meet prove a hit. The hulls'
//! nearest or deepest points are the answer where they lie on true triangles. What is left in doubt
//! goes to the descent.

use super::Contact;
use crate::convex::{
    Convex, Features, Form, Goal, Hull, LateralNormals, Placed, Primitive, Separation,
    signed_features,
};
use crate::error::Result;
use crate::math::{Pose, Tolerance};
use crate::shape::{ConvexMesh, Foot, Tree};
use crate::walk::{Body, Pair, tolerance};
use crate::with_simd;
use fearless_simd::Simd;
use glam::{DVec2, DVec3};

#[derive(Clone, Copy)]
enum HullSource<'a> {
    Mesh(&'a ConvexMesh),
    Primitive(&'a Primitive),
}

/// A body, with the position that it has when the first of its pair is at the origin.
#[derive(Clone, Copy)]
struct ConvexBody<'a> {
    kind: HullSource<'a>,
    body: Body<'a>,
    position: DVec3,
}

/// Which of a mesh's two hulls.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Inner,
    Outer,
}

impl<'a> ConvexBody<'a> {
    #[inline(always)]
    fn new(body: Body<'a>, origin: DVec3) -> Option<Self> {
        let kind = match body.tree.as_primitive() {
            Some(primitive) => HullSource::Primitive(primitive),
            None => HullSource::Mesh(body.tree.convex()?),
        };
        Some(Self { kind, body, position: body.pose.position - origin })
    }

    #[inline(always)]
    fn pose(&self) -> Pose {
        Pose { position: self.position, ..*self.body.pose }
    }

    /// What its core is grown by.
    #[inline(always)]
    fn radius(&self) -> f64 {
        if let HullSource::Primitive(primitive) = self.kind { primitive.radius } else { 0.0 }
    }

    #[inline(always)]
    fn slack(&self) -> f64 {
        if let HullSource::Mesh(mesh) = self.kind { mesh.slack } else { 0.0 }
    }

    #[inline(always)]
    fn core<S: Simd>(&self, simd: S, layer: Layer) -> Hull<'a, S> {
        match self.kind {
            HullSource::Mesh(mesh) => {
                let scale = if layer == Layer::Inner { mesh.inner_scale } else { 1.0 };
                Hull::Polytope(mesh.hull.at(simd, &self.body.pose.rotation, self.position, scale))
            }
            HullSource::Primitive(Primitive { form, half, .. }) => Hull::Primitive(Placed {
                centre: self.position,
                ..Placed::new(*form, half, self.body.pose)
            }),
        }
    }

    fn side(&self, sign: f64) -> LateralNormals {
        match self.kind {
            HullSource::Mesh(_) => {
                LateralNormals { axes: self.body.pose.rotation, slope: DVec2::X }
            }
            HullSource::Primitive(primitive) => primitive.at(self.pose()).core.side(sign),
        }
    }

    /// The part at a point of the hull that is a sum of `vertices`, where the hull faces `normal`.
    #[inline(always)]
    fn foot(&self, vertices: [u32; 3], point: DVec3, normal: DVec3, accuracy: f64) -> Option<Foot> {
        let HullSource::Mesh(mesh) = self.kind else {
            return Some(Foot { slot: 0, distance: 0.0 });
        };
        match mesh.slot_with(vertices) {
            Some(slot) => Some(Foot { slot, distance: 0.0 }),
            None => {
                let pose = self.pose();
                mesh.foot(vertices, pose.unapply(point), pose.unrotate(normal), accuracy)
            }
        }
    }
}

/// What the hulls tell of the distance of two bodies.
pub(super) enum Measured {
    /// It is past the cut-off.
    Beyond,
    /// The bodies are clear, with these nearest points.
    Apart(Contact),
    AtMost(f64),
}

/// What the hulls tell of a signed distance.
pub(super) enum Signed {
    Measured(Measured),
    /// The least move that parts the hulls. If its points lie on true triangles it has their parts.
    Overlap {
        contact: Contact,
        is_on_parts: bool,
        is_surely_hit: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct ConvexPair<'a> {
    a: ConvexBody<'a>,
    b: ConvexBody<'a>,
    tolerance: Tolerance,
}

impl<'a> ConvexPair<'a> {
    /// Nothing for two primitives, which need no hulls.
    #[inline(always)]
    pub fn new(a: Body<'a>, b: Body<'a>, tolerance: Tolerance) -> Option<Self> {
        let (a, b) = (ConvexBody::new(a, a.pose.position)?, ConvexBody::new(b, a.pose.position)?);
        (!matches!((a.kind, b.kind), (HullSource::Primitive(_), HullSource::Primitive(_))))
            .then_some(Self { a, b, tolerance })
    }

    #[inline(always)]
    pub fn of(pair: &Pair<'a>) -> Option<Self> {
        let [a, b] = pair.ordered([pair.host, pair.visitor]);
        Self::new(a, b, pair.tolerance)
    }

    #[inline(always)]
    fn radii(&self) -> f64 {
        self.a.radius() + self.b.radius()
    }

    /// How much nearer the hulls may be than the inner ones.
    #[inline(always)]
    fn slack(&self) -> f64 {
        self.a.slack() + self.b.slack()
    }

    /// Whether the bodies are within `margin`, unless only their triangles can tell.
    pub fn are_within(&self, margin: f64) -> Option<bool> {
        let has_axes = |member: ConvexBody| {
            matches!(
                member.kind,
                HullSource::Primitive(Primitive { form: Form::Box | Form::Cylinder, .. })
            )
        };
        // Their separating axes make the descent quicker, unless a margin rounds them off.
        if margin == 0.0 && (has_axes(self.a) || has_axes(self.b)) {
            return None;
        }
        let touch = self.tolerance.touch;
        let near = margin + touch + self.radii();
        let goal = Goal { near, far: near + self.slack(), accuracy: self.tolerance.accuracy };
        with_simd!(simd => {
            let (a, b) = (self.a.core(simd, Layer::Inner), self.b.core(simd, Layer::Inner));
            let Some((inner, _)) = a.nearest(b, goal, None) else { return Some(false) };
            if inner.lower > goal.far || inner.distance <= near {
                return Some(inner.distance <= near);
            }
            let (a, b) = (self.a.core(simd, Layer::Outer), self.b.core(simd, Layer::Outer));
            let gap = (b.support(-inner.normal) - a.support(inner.normal)).dot(inner.normal);
            (gap > near).then_some(false)
        })
    }

    pub fn measure(&self, cutoff: f64) -> Measured {
        let goal = Goal::measure(cutoff, self.tolerance.sole_accuracy());
        let goal = Goal { near: self.tolerance.touch, ..goal }.grown(self.radii());
        with_simd!(simd => {
            let (a, b) = (self.a.core(simd, Layer::Outer), self.b.core(simd, Layer::Outer));
            let Some((cores, features)) = a.nearest(b, goal, None) else { return Measured::Beyond };
            self.measured(cores.grown(self.a.radius(), self.b.radius()), Some(features), cutoff)
        })
    }

    // Its polytope should not stay on the stack of a caller that goes on to a descent.
    #[inline(never)]
    pub fn signed(&self, cutoff: f64) -> Signed {
        let goal = Goal::measure(cutoff, self.tolerance.sole_accuracy()).grown(self.radii());
        with_simd!(simd => {
            let (a, b) = (self.a.core(simd, Layer::Outer), self.b.core(simd, Layer::Outer));
            let (cores, features) = match a.by_plane(&b) {
                Some((found, features)) => (found, Some(features)),
                None => {
                    let sides = || [self.a.side(1.0), self.b.side(-1.0)];
                    let Some(start) = a.start(&b, goal, None) else { return Signed::Measured(Measured::Beyond) };
                    signed_features(&a, &b, start, goal, sides)
                }
            };
            let hulls = cores.grown(self.a.radius(), self.b.radius());
            if hulls.lower > self.tolerance.touch {
                return Signed::Measured(self.measured(hulls, features, cutoff));
            }
            let feet = self.feet(&hulls, features).filter(|feet| self.are_true(feet));
            let slots = feet.map_or([0; 2], |feet| feet.map(|foot| foot.slot));
            Signed::Overlap {
                contact: self.contact(&hulls, slots),
                is_on_parts: feet.is_some(),
                is_surely_hit: -hulls.distance > self.slack() + goal.accuracy,
            }
        })
    }

    #[inline(always)]
    fn measured(&self, hulls: Separation, features: Option<Features>, cutoff: f64) -> Measured {
        if hulls.lower > cutoff {
            return Measured::Beyond;
        }
        let feet =
            if hulls.lower > self.tolerance.touch { self.feet(&hulls, features) } else { None };
        let dents = match feet {
            Some([a, b]) if self.are_true(&[a, b]) => {
                return Measured::Apart(self.contact(&hulls, [a.slot, b.slot]));
            }
            Some([a, b]) => a.distance + b.distance,
            None => self.slack(),
        };
        let rounding = 4.0 * (self.tolerance.sole_accuracy() + self.tolerance.touch);
        Measured::AtMost(hulls.distance.max(0.0) + dents + rounding)
    }

    #[inline(always)]
    fn feet(&self, hulls: &Separation, features: Option<Features>) -> Option<[Foot; 2]> {
        let ([of_a, of_b], accuracy) = (features?, self.tolerance.sole_accuracy());
        Some([
            self.a.foot(of_a, hulls.point_a, hulls.normal, accuracy)?,
            self.b.foot(of_b, hulls.point_b(), -hulls.normal, accuracy)?,
        ])
    }

    #[inline(always)]
    fn are_true(&self, [a, b]: &[Foot; 2]) -> bool {
        a.distance.max(b.distance) <= self.tolerance.sole_accuracy()
    }

    #[inline(always)]
    fn contact(&self, hulls: &Separation, slots: [u32; 2]) -> Contact {
        let (a, b) = (self.a.body, self.b.body);
        Contact {
            distance: hulls.distance,
            point_a: hulls.point_a + a.pose.position,
            normal: hulls.normal,
            shapes: [a.shape, b.shape],
            parts: [a.tree.part_index(slots[0]), b.tree.part_index(slots[1])],
        }
    }
}

/// Whether it is a primitive or a nearly convex mesh, or a group of just one, as a link mostly is.
#[inline(always)]
pub(super) fn is_convex(tree: &Tree) -> bool {
    let tree = if let Some([member]) = tree.members() { &member.tree } else { tree };
    tree.is_primitive() || tree.convex().is_some()
}

/// For two bodies that `is_convex` takes.
#[inline(always)]
pub(super) fn signed_hulls(a: Body, b: Body, limit: f64) -> Result<Signed> {
    let tolerance = tolerance(a, b)?;
    let signed = |a: Body, b: Body| {
        ConvexPair::new(a, b, tolerance).map(|pair| pair.signed(limit + tolerance.touch))
    };
    let signed = opened(a, |a| opened(b, |b| signed(a, b)));
    Ok(signed.unwrap_or(Signed::Measured(Measured::AtMost(f64::INFINITY))))
}

/// Visits the body, or the sole member of its group.
#[inline(always)]
fn opened<T>(body: Body, visit: impl FnOnce(Body) -> T) -> T {
    let pose;
    visit(match body.tree.members() {
        Some([member]) => {
            pose = body.pose * &member.pose;
            Body { tree: &member.tree, pose: &pose, shape: member.shape }
        }
        _ => body,
    })
}
