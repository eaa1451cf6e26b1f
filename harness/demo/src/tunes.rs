//! The sound effects, as timer divisors. Each note lasts one step.

const TIMER_HZ: u32 = 1_193_182;

const fn notes<const N: usize>(hertz: [u32; N]) -> [u16; N] {
    let mut divisors = [0; N];
    let mut note = 0;
    while note < N {
        divisors[note] = (TIMER_HZ / hertz[note]) as u16;
        note += 1;
    }
    divisors
}

pub(crate) const SPARK: &[u16] = &notes([880]);
pub(crate) const BERRY: &[u16] = &notes([523, 659, 784, 1047]);
pub(crate) const DAZZLE: &[u16] = &notes([1568, 1175, 1568, 2093]);
pub(crate) const CAUGHT: &[u16] = &notes([494, 466, 440, 415, 392, 330, 262, 196, 147, 131, 131]);
pub(crate) const CLEARED: &[u16] = &notes([523, 523, 659, 659, 784, 784, 1047, 1047, 784, 1047, 1047, 1047]);
