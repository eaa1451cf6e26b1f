//! The clock that a front end gives the game, and the places where the game reads it.

use crate::rules::Moment;

/// Timer ticks from midnight to midnight (IBM PC BIOS).
pub(crate) const TICKS_PER_DAY: u32 = 0x18_00B0;

/// A place where the game reads the clock. The original reads it at the same places and in the same order, so a
/// comparison can give the rewrite each time that the original saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClockSite {
    StepBegins,
    Rules(Moment),
    /// The rules read beyond the grid's edge, where the original's memory holds its count of timer ticks.
    Edge,
    /// Before a footstep, to see whether an effect is still playing. If so, the footstep is not heard.
    Footstep,
    /// A pause, question or dialog begins or ends.
    Interruption,
    Blink,
    /// A screen with a timeout begins, or checks whether its time is up.
    Timeout,
    Tune,
    Ending,
    BossScreen,
    /// The original starts a sound effect with three writes, and the timer may tick between any two. This site and the
    /// next two come before those writes, which in turn go back to the first note, choose the effect, and mark it as
    /// playing.
    EffectRewinds,
    EffectChanges,
    EffectStarts,
    /// The speaker is set outside the timer's handler, or sound is switched on or off.
    Speaker,
}

impl ClockSite {
    /// The name of the reading in the game's profile.
    pub fn name(self) -> &'static str {
        match self {
            Self::StepBegins => "step",
            Self::Rules(Moment::CrabTurn) => "crab",
            Self::Rules(Moment::Projection) => "projection",
            Self::Rules(Moment::Implosion) => "implosion",
            Self::Rules(Moment::Undo) => "undo",
            Self::Edge => "edge",
            Self::Footstep => "footstep",
            Self::Interruption => "interruption",
            Self::Blink => "blink",
            Self::Timeout => "patience",
            Self::Tune => "tune",
            Self::Ending => "ending",
            Self::BossScreen => "boss",
            Self::EffectRewinds => "effect_rewinds",
            Self::EffectChanges => "effect_changes",
            Self::EffectStarts => "effect_starts",
            Self::Speaker => "speaker",
        }
    }
}

/// The source of every reading. Only differences between readings matter.
pub trait Clock {
    /// The count of the PC's 18.2 Hz timer.
    fn ticks(&mut self, site: ClockSite) -> u32;

    /// The time in hundredths of a second.
    fn hundredths(&mut self, site: ClockSite) -> u32 {
        hundredths_at(self.ticks(site))
    }
}

/// A number is a clock that always shows this many ticks.
impl Clock for u32 {
    fn ticks(&mut self, _: ClockSite) -> u32 {
        *self
    }
}

/// The time that DOS reports after so many ticks.
pub fn hundredths_at(ticks: u32) -> u32 {
    (u64::from(ticks) * 6_553_600 / 1_193_180) as u32
}

/// The time from one reading to a later one. It is negative if the original's clock has jumped back between the two, as
/// it does at midnight.
pub(crate) fn elapsed(since: u32, now: u32) -> i32 {
    now.wrapping_sub(since) as i32
}
