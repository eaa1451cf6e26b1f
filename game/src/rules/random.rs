//! Turbo Pascal 5's `Random`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Random {
    pub seed: u32,
}

impl Random {
    const MULTIPLIER: u32 = 0x0808_8405;

    /// A number below `limit`, or 0 if that is 0. Later versions of the compiler scale instead of dividing.
    pub fn below(&mut self, limit: u16) -> u16 {
        self.seed = self.seed.wrapping_mul(Self::MULTIPLIER).wrapping_add(1);
        ((self.seed >> 16) as u16).checked_rem(limit).unwrap_or(0)
    }
}
