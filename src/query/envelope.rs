//! Cylinders that only slide, and hold a turning body all through an interval. Where the body turns
//! about a surface's normal, or in a bore, their slides prove the whole turn.

use crate::convex::{Convex, Core, Form, Part, Primitive};
use crate::math::Pose;
use crate::motion::{Carried, Rate, Screw, Screws, TaylorModel};
use crate::shape::Tree;
use glam::{DMat3, DVec3};

/// A body does not stay close to a surface if, in a radian, it wobbles by more than this share of its
/// size, or goes that far both along its axis and across it.
const MAX_WOBBLE: f64 = 0.02;
/// How often the widest stretch of a body, such as a bolt's head, is set apart from the rest.
const MAX_STEPS: u32 = 4;
/// That stretch holds the parts that reach this share of its radius.
const WIDE: f64 = 0.99;
/// It is longer by this share of the body, since the faces at its ends are level only to rounding.
const LEVEL: f64 = 1e-9;

pub struct Envelope<'a> {
    tree: &'a Tree,
    screws: &'a Screws,
    /// The axis of the fastest turn, in the screws' frame and in the tree's.
    axis: Line,
    own_axis: Line,
    tilt: f64,
}

/// At the middle of the interval.
pub struct Cylinder {
    pub tree: Tree,
    pub pose: Pose,
    pub taylor: TaylorModel,
}

/// The points between two heights along a line, and within a radius of it.
#[derive(Clone, Copy)]
struct Stretch {
    low: f64,
    high: f64,
    radius: f64,
}

impl<'a> Envelope<'a> {
    /// For a tree at `pose` that `screws` carry, if that is likely to pay.
    pub fn new(tree: &'a Tree, pose: &Pose, screws: &'a Screws) -> Option<Self> {
        let (point, direction, angle) =
            screws.main_turn().filter(|_| screws.is_whole() && !tree.is_unbounded())?;
        let (tilt, travel) = (screws.tilt(direction), screws.velocity_at(point) * screws.half);
        let wobble = travel.dot(direction).abs().min(travel.cross(direction).length());
        let axis = Line { point, direction };
        let own_axis = axis.in_frame(pose);
        (tilt + wobble / tree.diagonal <= MAX_WOBBLE * angle.min(1.0)).then_some(Self {
            tree,
            screws,
            axis,
            own_axis,
            tilt,
        })
    }

    /// Whether one cylinder about the tree's box is clear.
    pub fn is_loosely_clear(&self, is_clear: &mut dyn FnMut(&Cylinder) -> bool) -> bool {
        let (line, bounds) = (&self.own_axis, &self.tree.bounds);
        let [low, high] =
            [-1.0, 1.0].map(|way| line.height(self.tree.support(line.direction * way)));
        let sides = Primitive::cuboid(bounds.max - bounds.min).at(Pose::at(bounds.centre()));
        is_clear(&self.cylinder(Stretch { low, high, ..line.around(&sides) }))
    }

    /// Whether a stack of cylinders that fit the parts is clear. It measures each part several times.
    pub fn is_closely_clear(&self, is_clear: &mut dyn FnMut(&Cylinder) -> bool) -> bool {
        self.is_clear_between([f64::NEG_INFINITY, f64::INFINITY], MAX_STEPS, is_clear)
    }

    fn is_clear_between(
        &self,
        heights: [f64; 2],
        steps: u32,
        is_clear: &mut dyn FnMut(&Cylinder) -> bool,
    ) -> bool {
        let Some(whole) = self.gather(heights, 0.0) else { return true };
        if is_clear(&self.cylinder(whole)) {
            return true;
        }
        let Some(wide) = self.gather(heights, WIDE * whole.radius).filter(|_| steps > 0) else {
            return false;
        };
        let level = LEVEL * self.tree.diagonal;
        let (low, high) = (wide.low - level, wide.high + level);
        (low > whole.low || high < whole.high)
            && is_clear(&self.cylinder(Stretch { low, high, ..whole }))
            && [[heights[0], low], [high, heights[1]]]
                .into_iter()
                .all(|rest| rest[0] >= rest[1] || self.is_clear_between(rest, steps - 1, is_clear))
    }

    /// What holds all between two heights of the parts that reach `least_radius`.
    fn gather(&self, [low, high]: [f64; 2], least_radius: f64) -> Option<Stretch> {
        let mut all = Stretch { low: f64::INFINITY, high: f64::NEG_INFINITY, radius: 0.0 };
        self.own_axis.for_each_part(self.tree, &mut |part| {
            if part.high >= low && part.low <= high && part.radius >= least_radius {
                (all.low, all.high) = (all.low.min(part.low), all.high.max(part.high));
                all.radius = all.radius.max(part.radius);
            }
        });
        (all.low <= all.high).then(|| Stretch {
            low: all.low.max(low),
            high: all.high.min(high),
            ..all
        })
    }

    /// The stretch goes where its centre does, and tilts. The cylinder stays upright, follows the
    /// centre's tangent, and is grown by all the rest.
    fn cylinder(&self, Stretch { low, high, radius }: Stretch) -> Cylinder {
        let (Line { point, direction }, screws) = (self.axis, self.screws);
        let (centre, height) = (point + direction * (0.5 * (low + high)), 0.5 * (high - low));
        let bounds = screws.bounds(&[centre], 0.0, direction);
        let outwards = height * self.tilt + bounds.bound.bend(screws.half);
        let upwards = radius * self.tilt + 0.5 * bounds.along * screws.half * screws.half;
        let tree =
            Tree::primitive(Primitive::cylinder(radius + outwards, 2.0 * (height + upwards)));
        let (x, y) = direction.any_orthonormal_pair();
        let pose = Pose { rotation: DMat3::from_cols(x, y, direction), position: centre };
        let (mut taylor, linear) =
            (TaylorModel::still(&tree, &pose, screws.half), screws.velocity_at(centre));
        taylor.carried_by(&Screw {
            linear,
            slide: Rate::steady(linear.length()),
            ..Screw::default()
        });
        Cylinder { tree, pose, taylor }
    }
}

#[derive(Clone, Copy)]
struct Line {
    point: DVec3,
    /// Of unit length.
    direction: DVec3,
}

impl Line {
    fn in_frame(&self, frame: &Pose) -> Self {
        Self { point: frame.unapply(self.point), direction: frame.unrotate(self.direction) }
    }

    fn height(&self, point: DVec3) -> f64 {
        self.direction.dot(point - self.point)
    }

    /// Visits a stretch around each part, and around each triangle of a lid.
    fn for_each_part(&self, tree: &Tree, visit: &mut dyn FnMut(Stretch)) {
        if let Some(members) = tree.members() {
            return members
                .iter()
                .for_each(|it| self.in_frame(&it.pose).for_each_part(&it.tree, visit));
        }
        tree.slots().for_each(|slot| visit(self.around(&tree.part(slot, None))));
        if let Some(caps) = tree.solid().and_then(|solid| solid.caps.as_deref()) {
            self.for_each_part(caps, visit);
        }
    }

    #[inline(always)]
    fn around(&self, Part { core, radius }: &Part) -> Stretch {
        let farthest = |points: &[DVec3]| {
            let squares =
                points.iter().map(|&it| self.direction.cross(it - self.point).length_squared());
            squares.fold(0.0, f64::max).sqrt()
        };
        let reach = match *core {
            Core::Triangle(corners) => farthest(&corners),
            Core::Posed { form: Form::Cylinder | Form::Cone, half, pose } => {
                farthest(&[-half.z, half.z].map(|z| pose.apply(DVec3::Z * z))) + half.x
            }
            Core::Posed { half, pose, .. } => {
                let signs =
                    |corner: usize| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
                farthest(&std::array::from_fn::<_, 8, _>(|it| {
                    pose.apply(half * DVec3::from(signs(it)))
                }))
            }
        };
        let [low, high] =
            [-1.0, 1.0].map(|way| self.height(core.support(self.direction * way)) + radius * way);
        Stretch { low, high, radius: reach + radius }
    }
}

#[cfg(test)]
#[test]
fn the_cylinders_hold_a_body_that_wobbles() {
    use crate::motion::tests::{followed, seen, times, vector, wobbly};
    let (mut random, mut count) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..2000 {
        let sides = vector(&mut random).abs() + 0.01;
        let tree = Tree::primitive(Primitive::cuboid(sides));
        let motion = wobbly([&tree; 2], 0.01, &mut random);
        let (screws, poses) = followed(&motion);
        let Some(envelope) = Envelope::new(&tree, &poses[0], &screws) else { continue };
        let mut holds = |Cylinder { tree, pose, taylor }: &Cylinder| {
            times().all(|time| {
                let corner = seen(&motion, 0.5 * sides * vector(&mut random).signum(), time);
                let corner = pose.unapply(corner - taylor.velocity * (time - 0.5));
                let most = tree.bounds.max + 1e-12;
                corner.truncate().length() <= most.x && corner.z.abs() <= most.z
            })
        };
        assert!(envelope.is_loosely_clear(&mut holds), "{round}");
        assert!(envelope.is_closely_clear(&mut holds), "{round}");
        count += 1;
    }
    assert!(count > 500, "{count}");
}
