//! Turbo Pascal 5's `Random`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Random {
    pub seed: u32,
}

impl Random {
    const MULTIPLIER: u32 = 0x0808_8405;
    /// How many different sequences of flips there are. A flip is bit 16 of the new seed, which no higher bit of
    /// the old seed affects, so the seeds below this number give them all.
    pub const FLIP_SEQUENCES: u32 = 1 << 17;

    /// A coin flip, which is the only random choice that the rules of play make.
    pub fn flip(&mut self) -> bool {
        self.below(2) == 0
    }

    /// A number below `limit`, or 0 if that is 0. Later versions of the compiler scale instead of dividing.
    pub fn below(&mut self, limit: u16) -> u16 {
        self.seed = self.seed.wrapping_mul(Self::MULTIPLIER).wrapping_add(1);
        ((self.seed >> 16) as u16).checked_rem(limit).unwrap_or(0)
    }
}
