//! The interface between the rules and whatever runs them: keys and times go in, and events come out.

use super::{Cell, Keys, Pose};
use crate::{Effect, Object};

/// Hundredths of a second on the DOS clock.
pub type Time = i32;

/// What the rules need from the program that runs them.
pub trait Host {
    /// The keys that are held, or were tapped since the last poll. Not asked while the wand is in use.
    fn poll(&mut self) -> Keys;

    fn now(&mut self, moment: Moment) -> Time;

    /// The timer ticks since the program started. See the quirk *the wall that comes and goes*.
    fn ticks(&mut self) -> u16;

    fn emit(&mut self, event: Event);
}

/// Why the rules ask for the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// In each crab's turn: three times a step, whether the crab exists or not.
    CrabTurn,
    /// To record when a transformation began.
    Projection,
    /// To record when a crab imploded.
    Implosion,
    /// To see whether the oldest transformation is over.
    Undo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Spell {
    /// Copies the target into the wand.
    #[default]
    Scan,
    /// Turns the target into what the wand holds.
    Project,
}

/// Where a beam stops: at the left side of a column of cells, or one pixel short of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct BeamEnd {
    pub(crate) x: i32,
    pub(crate) short: bool,
}

/// Something to show or play. Pictures are drawn by XOR, so the same event puts one up and takes it down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Event {
    Picture {
        at: Cell,
        object: Object,
    },
    /// The picture `old` is taken down at `from`, and `new` is put up at `to`.
    Change {
        from: Cell,
        old: Object,
        to: Cell,
        new: Object,
    },
    /// A picture that is `quarters` of its way into an implosion.
    Debris {
        object: Object,
        from: Cell,
        centre: Cell,
        quarters: i32,
    },
    Beam {
        spell: Spell,
        fairy: Cell,
        pose: Pose,
        end: BeamEnd,
    },
    Halo {
        spell: Spell,
        around: Cell,
    },
    /// Replaces the effect that is playing.
    Effect(Effect),
    /// A footstep, which plays only if no effect is playing. Every move emits one, but in most poses it is silent.
    Footstep(Option<Effect>),
    /// Milliseconds in which nothing happens.
    Delay(u16),
    /// An implosion is between two of its frames.
    ImplosionFrame,
    /// A projection has struck its target.
    Zap,
    Lives(u8),
    Pennies(u8),
    Pattern(Object),
    /// A scan is over, with this pattern in the wand.
    ScanEnds(Object),
    /// She has gained her first key, or lost her last.
    Key(bool),
    WarpKey(bool),
    /// The crabs have been made slow, or fast.
    SlowCrabs(bool),
    /// The key that switches the sound on and off was pressed.
    SwitchSound,
}
