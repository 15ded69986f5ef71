use super::Pose;
use glam::{DVec3, Vec3A};

/// An axis-aligned box in the precision of the lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub const EVERYTHING: Self = Self { min: Vec3A::NEG_INFINITY, max: Vec3A::INFINITY };

    #[inline(always)]
    pub fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }

    #[inline(always)]
    pub fn size(self) -> Vec3A {
        self.max - self.min
    }

    #[inline(always)]
    pub fn centre(self) -> Vec3A {
        (self.max + self.min) * 0.5
    }

    /// By a little more than `by`. Rounding to the nearest never puts a sum past another f32.
    #[inline(always)]
    pub fn grown(self, by: f64) -> Self {
        let by = by as f32 * (1.0 + 2.0 * f32::EPSILON);
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }
}

/// An axis-aligned box in the caller's precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline(always)]
    pub fn centred(centre: DVec3, half: DVec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    #[inline(always)]
    pub fn with(self, point: DVec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    #[inline(always)]
    pub fn centre(&self) -> DVec3 {
        (self.max + self.min) * 0.5
    }

    #[inline(always)]
    pub fn half(&self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    pub fn diagonal(&self) -> f64 {
        self.min.distance(self.max)
    }

    /// The largest coordinate, in magnitude.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        self.max.max(-self.min).max_element()
    }

    #[inline(always)]
    pub fn grown(&self, by: DVec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline(always)]
    pub fn shifted(&self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    #[inline(always)]
    pub fn posed(&self, pose: &Pose) -> Self {
        Self::centred(pose.apply(self.centre()), pose.rotation.abs() * self.half())
    }

    /// Rounded outwards, by enough to cover the rounding of whatever computed these bounds.
    #[inline(always)]
    pub fn to_aabb(self) -> Aabb {
        let (min, max) = (self.min.as_vec3a(), self.max.as_vec3a());
        let pad =
            Vec3A::splat(max.max(-min).max_element() * (2.0 * f32::EPSILON) + f32::MIN_POSITIVE);
        Aabb { min: min - pad, max: max + pad }
    }
}
