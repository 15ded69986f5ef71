//! An ellipsoid against another or a point, by Newton's method on the normal between them. GJK
//! converges only linearly on two curved sides.

use super::{Core, Form, Goal, NOTHING, Separation};
use crate::math::greater;
use crate::three;
use glam::{DMat3, DVec3};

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
    fn new(core: &Core) -> Option<Self> {
        let Core::Posed { form: Form::Ellipsoid | Form::Point, half, pose } = core else {
            return None;
        };
        let [x, y, z] = three!(i => pose.rotation.col(i) * half[i]);
        let tightest = half.min_element().powi(2) / (half.max_element() + NOTHING);
        Some(Self { axes: DMat3::from_cols(x, y, z), centre: pose.position, tightest })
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
pub fn between_ellipsoids(a: &Core, b: &Core, goal: Goal) -> Option<Separation> {
    solve(&Ellipsoid::new(a)?, &Ellipsoid::new(b)?, goal)
}

/// The gap along a normal is concave, so a positive peak is the distance. A negative one is the depth
/// if a ball of that radius rolls freely within the sets' difference (Blaschke's theorem).
#[inline(never)]
fn solve(a: &Ellipsoid, b: &Ellipsoid, goal: Goal) -> Option<Separation> {
    let (between, rolling) = (b.centre - a.centre, a.tightest + b.tightest);
    let mut normal = between.try_normalize()?;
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
        normal = (normal * (xx * yy - xy * xy) + turn).try_normalize()?;
    }
    None
}
