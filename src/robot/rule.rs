//! Whether one pair of bodies is tested, and why.

#[cfg_attr(
    not(feature = "files"),
    allow(dead_code, reason = "only the readers give some of these")
)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// Only fixed joints lie between them.
    Rigid,
    Srdf,
    /// With no SRDF: one hangs from the other.
    Adjacent,
    /// With no SRDF: they touched in every state that was tried.
    AlwaysTouching,
    Caller,
}

/// It overrides either body's default. Where several hold for two links, the least counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Allowed(Reason),
    Tested(Reason),
}

impl Rule {
    pub fn allows(self) -> bool {
        matches!(self, Self::Allowed(_))
    }
}
