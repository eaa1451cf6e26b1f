//! Turbo Pascal's six-byte Real. The first byte is the exponent, with a bias of 129, and is 0 for zero. The other five
//! are the fraction's 39 bits and then the sign (Turbo Pascal Programmer's Guide, "Internal data formats").

pub const REAL_BYTES: usize = 6;
/// The bias of an `f64`'s exponent, less that of a Real's.
const BIAS_DIFFERENCE: u64 = 1023 - 129;
/// How many more bits of fraction an `f64` has.
const EXTRA_BITS: u32 = 52 - 39;
const FRACTION: u64 = (1 << 39) - 1;

pub fn decode(bytes: [u8; REAL_BYTES]) -> f64 {
    let [exponent, rest @ ..] = bytes.map(u64::from);
    let rest = rest.iter().rev().fold(0, |high, byte| high << 8 | byte);
    let bits = rest >> 39 << 63 | (exponent + BIAS_DIFFERENCE) << 52 | (rest & FRACTION) << EXTRA_BITS;
    if exponent == 0 { 0.0 } else { f64::from_bits(bits) }
}

/// `value` must not be zero, and must be within a Real's range. Bits that do not fit are cut off.
pub fn encode(value: f64) -> [u8; REAL_BYTES] {
    let bits = value.to_bits();
    let exponent = (bits >> 52 & 0x7FF).wrapping_sub(BIAS_DIFFERENCE) & 0xFF;
    let real = bits >> 63 << 47 | (bits >> EXTRA_BITS & FRACTION) << 8 | exponent;
    std::array::from_fn(|index| real.to_le_bytes()[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponent_comes_first_and_the_sign_last() {
        for (value, bytes) in [(1.0, [0x81, 0, 0, 0, 0, 0]), (-10.0, [0x84, 0, 0, 0, 0, 0xA0])] {
            assert_eq!((encode(value), decode(bytes)), (bytes, value));
        }
        assert_eq!(decode([0, 1, 2, 3, 4, 5]), 0.0);
        assert!((decode([0x82, 0x21, 0xA2, 0xDA, 0x0F, 0x49]) - std::f64::consts::PI).abs() < 1e-11);
    }
}
