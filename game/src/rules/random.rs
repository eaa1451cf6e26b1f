//! Turbo Pascal 5's `Random`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Random {
    pub seed: u32,
}

impl Random {
    const MULTIPLIER: u32 = 0x0808_8405;
    /// A flip is bit 16 of the new seed, and no higher bit ever carries into that. So the seeds below this number
    /// give all the sequences of flips that there are.
    pub const FLIP_SEQUENCES: u32 = 1 << 17;

    /// The toss of a coin, which is all that the rules of play ask for.
    pub fn flip(&mut self) -> bool {
        self.below(2) == 0
    }

    /// A number below `limit`, or 0 if that is 0. Later versions of the compiler scale instead of dividing.
    pub fn below(&mut self, limit: u16) -> u16 {
        self.seed = self.seed.wrapping_mul(Self::MULTIPLIER).wrapping_add(1);
        ((self.seed >> 16) as u16).checked_rem(limit).unwrap_or(0)
    }
}
