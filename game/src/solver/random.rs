//! The search's own hashing and random numbers. They are the same on every machine, and unrelated to the game's.

/// Folds `value` into `hash`.
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ 0xA076_1D64_78BD_642F) * 0xE703_7ED1_A0B4_28DB;
    (product >> 64) as u64 ^ product as u64
}

pub(super) fn hash<const N: usize>(values: [u64; N]) -> u64 {
    values.into_iter().fold(0, mix)
}

pub(crate) struct SearchRng(pub u64);

impl SearchRng {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        (((mix(self.0, 0) >> 32) * limit as u64) >> 32) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
