//! The kinds of trick that a puzzle can call for.

/// A use of the wand without which a puzzle cannot be won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Trick {
    /// A brick in the way becomes a ladder, and she walks through it.
    OpenWall,
    /// A penny at the foot of a step becomes a ladder.
    MadeLadder,
    /// A penny in mid-air becomes a brick, and she crosses it in time.
    TimedBridge,
    /// She scans a key that is out of reach, and takes a copy through the door.
    BorrowedKey,
    /// A crab in a tunnel becomes a ladder, and she walks through it.
    HarmlessCrab,
    /// A brick in the floor becomes a ladder, and she goes down through it.
    Trapdoor,
    /// A crab becomes a brick, and she crosses a gap on it.
    CrabStep,
    /// Only six pennies can be reached, so she makes the seventh.
    BorrowedPenny,
    /// A ladder becomes a penny, and she carries it to where it is needed.
    MovingLadder,
    /// A crab becomes a penny, and she takes it through the door before it comes back.
    PocketCrab,
    /// A brick is projected on the penny that a crab stands on, and the implosion opens an iron wall.
    Implosion,
    /// A brick is taken away so that a crab walks into its place. Its return opens an iron wall.
    CrabTrap,
}

impl Trick {
    /// What players are told that it is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenWall => "open wall",
            Self::MadeLadder => "made ladder",
            Self::TimedBridge => "timed bridge",
            Self::BorrowedKey => "borrowed key",
            Self::HarmlessCrab => "harmless crab",
            Self::Trapdoor => "trapdoor",
            Self::CrabStep => "crab step",
            Self::BorrowedPenny => "borrowed penny",
            Self::MovingLadder => "moving ladder",
            Self::PocketCrab => "pocket crab",
            Self::Implosion => "implosion",
            Self::CrabTrap => "crab trap",
        }
    }
}
