//! The sound effects, and the form in which the original stores them.

/// The effects, in the order in which the game stores them.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[non_exhaustive]
pub enum Effect {
    #[default]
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
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// One note of an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beep {
    /// Its length, in timer ticks.
    pub ticks: u8,
    pub hz: u16,
}

/// Reads an effect: pairs of bytes, a length in timer ticks and a pitch in tens of hertz, ending with a length of 0.
pub(super) fn beeps(bytes: &[u8]) -> Vec<Beep> {
    let pairs = bytes.as_chunks().0.iter().take_while(|[ticks, _]| *ticks != 0);
    pairs.map(|&[ticks, pitch]| Beep { ticks, hz: u16::from(pitch) * 10 }).collect()
}
