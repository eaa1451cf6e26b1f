//! Sound effects.

/// The effects, in the order in which the game stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    Silence,
    ScanHit,
    ProjectionHit,
    ScanBeam,
    ProjectionBeam,
    Undo,
    Death,
    Key,
    Penny,
    Implosion,
    FirstFootstep,
    SecondFootstep,
    ExtraLife,
    Landing,
    Flash,
    WarpArrival,
    WarpDeparture,
    CrabReturns,
    DoorAppears,
    LevelDone,
    Falling,
}

impl Effect {
    pub const ALL: &[Self] = &[
        Self::Silence,
        Self::ScanHit,
        Self::ProjectionHit,
        Self::ScanBeam,
        Self::ProjectionBeam,
        Self::Undo,
        Self::Death,
        Self::Key,
        Self::Penny,
        Self::Implosion,
        Self::FirstFootstep,
        Self::SecondFootstep,
        Self::ExtraLife,
        Self::Landing,
        Self::Flash,
        Self::WarpArrival,
        Self::WarpDeparture,
        Self::CrabReturns,
        Self::DoorAppears,
        Self::LevelDone,
        Self::Falling,
    ];
}

/// One note of an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beep {
    /// Its length, in timer ticks.
    pub ticks: u8,
    pub hz: u16,
}

/// Pairs of bytes, timer ticks and tens of hertz, up to one that lasts no time.
pub(super) fn beeps(bytes: &[u8]) -> Vec<Beep> {
    let pairs = bytes.as_chunks().0.iter().take_while(|[ticks, _]| *ticks != 0);
    pairs.map(|&[ticks, pitch]| Beep { ticks, hz: u16::from(pitch) * 10 }).collect()
}
