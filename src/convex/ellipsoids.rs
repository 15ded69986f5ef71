//! An ellipsoid against another primitive, by Newton's method on the normal between them. GJK
//! converges only linearly on two curved sides.

use super::closed::{has_nearest_point, step_to};
use super::{Convex, Core, Form, Goal, NOTHING, Placed, Separation};
use crate::math::{Direction, Pose, greater};
use crate::three;
use glam::{DMat2, DMat3, DVec2, DVec3};

/// About five are usual. Needles and discs that need more are left to GJK.
const MAX_STEPS: usize = 12;

struct Ellipsoid {
    /// Each is as long as its radius.
    axes: DMat3,
    centre: DVec3,
    /// No part of its surface is more curved than a ball of this radius.
    tightest: f64,
}

impl Ellipsoid {
    #[inline(always)]
    fn new(half: &DVec3, pose: &Pose) -> Self {
        let [x, y, z] = three!(i => pose.rotation.col(i) * half[i]);
        let tightest = half.min_element().powi(2) / (half.max_element() + NOTHING);
        Self { axes: DMat3::from_cols(x, y, z), centre: pose.position, tightest }
    }

    /// From the centre to the farthest point along `normal`, and how that changes with each of two
    /// `sides` of it: a symmetric matrix, by xx, xy and yy.
    #[inline(always)]
    fn support(&self, normal: DVec3, sides: [DVec3; 2]) -> (DVec3, DVec3) {
        let [n, x, y] = [normal, sides[0], sides[1]].map(|way| self.axes.transpose_mul_vec3(way));
        let inverse = 1.0 / (n.length_squared() + NOTHING * NOTHING).sqrt();
        let unit = n * inverse;
        let (x, y) = (x.cross(unit), y.cross(unit));
        (self.axes * unit, DVec3::new(x.dot(x), x.dot(y), y.dot(y)) * inverse)
    }
}

/// The signed distance, unless the cores are of other forms or the steps prove no answer. If it
/// stops at `goal.near`, its points are only rough.
#[inline(always)]
pub fn with_ellipsoid(a: &Core, b: &Core, goal: Goal) -> Option<Separation> {
    let (Core::Posed { form, half, pose }, Core::Posed { form: other, half: size, pose: place }) =
        (a, b)
    else {
        return None;
    };
    match (*form, *other) {
        (Form::Ellipsoid | Form::Point, Form::Ellipsoid | Form::Point) => {
            solve(&Ellipsoid::new(half, pose), &Ellipsoid::new(size, place), goal)
        }
        (Form::Ellipsoid, other) if has_nearest_point(other) => {
            roll(&Ellipsoid::new(half, pose), Placed::new(other, size, place), goal)
        }
        (form, Form::Ellipsoid) if has_nearest_point(form) => {
            roll(&Ellipsoid::new(size, place), Placed::new(form, half, pose), goal)
                .map(Separation::swapped)
        }
        _ => None,
    }
}

/// For each normal, the tightest ball lies within the ellipsoid and touches it there. The normal is
/// right when it is the way from that ball's centre to the nearest point of `b`.
#[inline(never)]
fn roll(a: &Ellipsoid, b: Placed, goal: Goal) -> Option<Separation> {
    /// The share of the way to `b` by which the centre is moved, to see how that way changes.
    const NUDGE: f64 = 1e-6;
    let (rolling, mut normal) = (a.tightest, step_to(a.centre, b).direction()?);
    for _ in 0..MAX_STEPS {
        let sides: [DVec3; 2] = normal.any_orthonormal_pair().into();
        let (to_a, bend) = a.support(normal, sides);
        let (point_a, aside_of) =
            (a.centre + to_a, |way: DVec3| DVec2::new(way.dot(sides[0]), way.dot(sides[1])));
        let centre = point_a - normal * rolling;
        let way = step_to(centre, b);
        let (length, aside) = (way.length(), aside_of(way));
        let gap = (b.support(-normal) - point_a).dot(normal);
        if length - rolling <= goal.near {
            return Some(Separation { lower: gap, distance: goal.near, point_a, normal });
        }
        if length <= goal.accuracy {
            return None;
        }
        let is_settled = aside.length_squared() <= goal.accuracy * goal.accuracy
            && length - rolling - gap <= goal.accuracy;
        if is_settled || gap > goal.far {
            return Some(Separation { lower: gap, distance: gap, point_a, normal });
        }
        let nudge = NUDGE * length;
        let (first, second) =
            (step_to(centre - sides[0] * nudge, b), step_to(centre - sides[1] * nudge, b));
        let by_centre =
            DMat2::from_cols(aside_of(first - way), aside_of(second - way)) * nudge.recip();
        let centre_by_turn =
            DMat2::from_cols_array(&[bend.x - rolling, bend.y, bend.y, bend.z - rolling]);
        let DMat2 { x_axis, y_axis } = by_centre * centre_by_turn + DMat2::IDENTITY * length;
        let turn = sides[0] * aside.perp_dot(y_axis) + sides[1] * x_axis.perp_dot(aside);
        normal = (normal * x_axis.perp_dot(y_axis) + turn).direction()?;
    }
    None
}

/// The gap along a normal is concave, so a positive peak is the distance. A negative one is the depth
/// if a ball of that radius rolls freely within the sets' difference (Blaschke's theorem).
#[inline(never)]
fn solve(a: &Ellipsoid, b: &Ellipsoid, goal: Goal) -> Option<Separation> {
    let (between, rolling) = (b.centre - a.centre, a.tightest + b.tightest);
    let mut normal = between.direction()?;
    for _ in 0..MAX_STEPS {
        let sides: [DVec3; 2] = normal.any_orthonormal_pair().into();
        let ((to_a, bend_a), (to_b, bend_b)) = (a.support(normal, sides), b.support(normal, sides));
        let step = between - to_a - to_b;
        let (gap, x, y) = (step.dot(normal), step.dot(sides[0]), step.dot(sides[1]));
        let aside = (x * x + y * y).sqrt();
        // The ball that rolls there is within the difference, so the sets are no farther apart than it.
        let room = goal.near + rolling;
        if room > 0.0 && (gap + rolling).powi(2) + aside * aside <= room * room {
            return Some(Separation {
                lower: gap,
                distance: goal.near,
                point_a: a.centre + to_a,
                normal,
            });
        }
        if aside <= goal.accuracy || gap > goal.far {
            let point_a = a.centre + to_a;
            return (gap > -rolling).then_some(Separation {
                lower: gap,
                distance: gap,
                point_a,
                normal,
            });
        }
        // With `aside` added, no turn is much over a radian (Levenberg, 1944).
        let damping = greater(gap, -rolling) + aside;
        let [xx, xy, yy] = (bend_a + bend_b + DVec3::new(damping, 0.0, damping)).to_array();
        let turn = sides[0] * (yy * x - xy * y) + sides[1] * (xx * y - xy * x);
        normal = (normal * (xx * yy - xy * xy) + turn).direction()?;
    }
    None
}
