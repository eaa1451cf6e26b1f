//! The original's unpacked program, in which its texts and tables are looked up by address.

use std::sync::Arc;

/// Segment and offset in the load image.
pub(crate) type ImageAddress = (u16, u16);

/// The segment of the original's data.
pub(crate) const DATA: u16 = 0x283E;

/// The code of a `case` statement, each of whose arms picks a string.
struct CaseStatement {
    from: u16,
    to: u16,
}

const HINT_SEGMENT: u16 = 0x1A10;
const JOKES: CaseStatement = CaseStatement { from: 0x0203, to: 0x031D };
const BUILT_IN_HINTS: CaseStatement = CaseStatement { from: 0x0F13, to: 0x1472 };
const EXTRA_HINTS: CaseStatement = CaseStatement { from: 0x1472, to: 0x1774 };

/// How many jokes there are. A level without a hint gets one of them.
pub(crate) const JOKE_COUNT: u16 = 10;

/// The load image. An address outside it reads as nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoadImage(Arc<[u8]>);

impl LoadImage {
    pub(crate) fn from_bytes(image: &[u8]) -> Self {
        Self(image.into())
    }

    /// Everything from `address` on.
    pub(crate) fn bytes(&self, (segment, offset): ImageAddress) -> &[u8] {
        self.0.get(usize::from(segment) * 16 + usize::from(offset)..).unwrap_or_default()
    }

    /// The Pascal string at `address`, in code page 437.
    pub(crate) fn text(&self, address: ImageAddress) -> &[u8] {
        self.texts(address).next().unwrap_or_default()
    }

    /// The Pascal strings that follow one another from `address`.
    pub(crate) fn texts(&self, address: ImageAddress) -> impl Iterator<Item = &[u8]> {
        let mut rest = self.bytes(address);
        std::iter::from_fn(move || {
            let (&length, after) = rest.split_first()?;
            let text;
            (text, rest) = after.split_at_checked(length.into())?;
            Some(text)
        })
    }

    /// The pairs of words from `address` on.
    pub(crate) fn word_pairs(&self, address: ImageAddress) -> impl Iterator<Item = (u16, u16)> {
        let pairs = self.bytes(address).as_chunks().0.iter();
        pairs.map(|&[a, b, c, d]| (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d])))
    }

    /// The hint for a level, counted from 1. `^` breaks its lines.
    pub(crate) fn hint(&self, level: u8, extra_levels: bool) -> Option<&[u8]> {
        self.choose(if extra_levels { EXTRA_HINTS } else { BUILT_IN_HINTS }, level)
    }

    pub(crate) fn joke(&self, number: u8) -> &[u8] {
        self.choose(JOKES, number).unwrap_or_default()
    }

    /// The string that a `case` statement picks for `key`. Each arm begins `CMP AX,key; JNE next; MOV DI,string`.
    fn choose(&self, choice: CaseStatement, key: u8) -> Option<&[u8]> {
        let code = self.bytes((HINT_SEGMENT, choice.from)).get(..usize::from(choice.to - choice.from))?;
        code.windows(8).find_map(|arm| match *arm {
            [0x3D, case, 0, 0x75, _, 0xBF, low, high] if case == key => {
                Some(self.text((HINT_SEGMENT, u16::from_le_bytes([low, high]))))
            }
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_follow_one_another_until_one_is_cut_off() {
        let program = LoadImage::from_bytes(b"\x02ab\x00\x01c\x09d");
        assert_eq!(program.texts((0, 0)).collect::<Vec<_>>(), [&b"ab"[..], b"", b"c"]);
        assert_eq!(program.text((0x1000, 0)), b"");
    }

    #[test]
    fn a_hint_is_found_by_its_arm_in_its_own_set() {
        let mut image = vec![0; 0x20000];
        let base = usize::from(HINT_SEGMENT) * 16;
        image[base + 0x10..][..3].copy_from_slice(b"\x02up");
        image[base + 0x1500..][..8].copy_from_slice(&[0x3D, 7, 0, 0x75, 0x16, 0xBF, 0x10, 0]);
        let program = LoadImage::from_bytes(&image);
        assert_eq!(program.hint(7, true), Some(&b"up"[..]));
        assert_eq!((program.hint(7, false), program.hint(8, true)), (None, None));
    }
}
