//! Undoes Fabrice Bellard's LZEXE, as its stubs do when they run.
//!
//! A packed image is the compressed program, then a segment with parameters, the stub and the relocations.

use super::mz::{self, MzHeader, PARAGRAPH};
use super::{ExeError, MAX_IMAGE_SIZE};
use crate::address::FarPtr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LzexeVersion {
    V090,
    V091,
}

impl LzexeVersion {
    /// Where the relocations start in the stub's segment.
    pub fn table_offset(self) -> usize {
        match self {
            Self::V090 => 0x19D,
            Self::V091 => 0x158,
        }
    }
}

/// Each stub's entry point, after its parameters, and the CRC-32 of its bytes from there to the relocations.
const KNOWN_STUBS: [(LzexeVersion, u16, u32); 3] = [
    (LzexeVersion::V090, 0x12, 0x654D_A332),
    (LzexeVersion::V091, 0x0E, 0xC8D9_5C4D),
    (LzexeVersion::V091, 0x0E, 0x9CA8_3CEC), // 0.91e, which keeps AX.
];
/// Paragraphs that the packer adds for the stub's stack.
const STUB_STACK: u16 = 9;

pub(super) fn known_stub(header: &MzHeader, image: &[u8]) -> Option<LzexeVersion> {
    let segment = stub_segment(header, image).filter(|_| header.relocations.is_empty())?;
    let (version, ..) = KNOWN_STUBS.into_iter().find(|&(version, entry, crc)| {
        let code = segment.get(usize::from(entry)..version.table_offset());
        entry == header.entry.offset && code.is_some_and(|code| crc32fast::hash(code) == crc)
    })?;
    Some(version)
}

fn stub_segment<'a>(header: &MzHeader, image: &'a [u8]) -> Option<&'a [u8]> {
    image.get(usize::from(header.entry.segment) * PARAGRAPH..)
}

pub(super) fn unpack(packed: &MzHeader, image: &[u8]) -> Result<(MzHeader, Vec<u8>), ExeError> {
    let version = match (known_stub(packed, image), &packed.signature) {
        (Some(version), _) => version,
        (None, b"LZ09") => LzexeVersion::V090,
        (None, b"LZ91") => LzexeVersion::V091,
        (None, _) => return Err(ExeError::NotLzexe),
    };
    let segment = stub_segment(packed, image).unwrap_or_default();
    let [ip, cs, sp, ss, compressed_paragraphs, growth, stub_size] =
        mz::words(segment).ok_or(ExeError::Damaged("the stub lies past the end of the file"))?;
    let start = (packed.entry.segment.checked_sub(compressed_paragraphs))
        .ok_or(ExeError::Damaged("the compressed program starts before the file"))?;

    let unpacked = decompress(ByteReader(&image[usize::from(start) * PARAGRAPH..]))?;
    let table = ByteReader(segment.get(version.table_offset()..).unwrap_or_default());
    let relocations = match version {
        LzexeVersion::V090 => relocations_by_segment(table)?,
        LzexeVersion::V091 => relocations_by_distance(table)?,
    };
    if relocations.len() > usize::from(u16::MAX) {
        return Err(ExeError::Damaged("it has more relocations than an executable can hold"));
    }

    // The packer raised the minimum and maximum allocation by the memory that its stub needs, so that is taken
    // off again.
    let added =
        growth.saturating_add(stub_size.div_ceil(PARAGRAPH as u16) + STUB_STACK).min(packed.min_extra);
    let (min_extra, max_extra) = match packed.max_extra {
        0 => (packed.min_extra, 0),
        u16::MAX => (packed.min_extra - added, u16::MAX),
        max_extra => (packed.min_extra - added, max_extra.saturating_sub(added).max(1)),
    };
    let header = MzHeader {
        entry: FarPtr { segment: cs, offset: ip },
        stack: FarPtr { segment: ss, offset: sp },
        image_paragraphs: mz::paged_paragraphs(&unpacked),
        min_extra,
        max_extra,
        relocations,
        signature: [0; 4],
        trailing: packed.trailing.clone(),
    };
    Ok((header, unpacked))
}

struct ByteReader<'a>(&'a [u8]);

impl ByteReader<'_> {
    fn byte(&mut self) -> Result<u8, ExeError> {
        self.0.split_off_first().copied().ok_or(ExeError::Damaged("it runs past the end of the file"))
    }

    fn word(&mut self) -> Result<u16, ExeError> {
        Ok(u16::from_le_bytes([self.byte()?, self.byte()?]))
    }
}

/// Control bits come in words that are interleaved with the data bytes.
struct BitReader {
    word: u16,
    left: u8,
}

impl BitReader {
    fn load(input: &mut ByteReader) -> Result<Self, ExeError> {
        Ok(Self { word: input.word()?, left: 16 })
    }

    /// The next word is fetched as soon as this one is used up, before any data that its last bit calls for.
    fn next(&mut self, input: &mut ByteReader) -> Result<bool, ExeError> {
        let bit = self.word & 1 != 0;
        *self = if self.left == 1 {
            Self::load(input)?
        } else {
            Self { word: self.word >> 1, left: self.left - 1 }
        };
        Ok(bit)
    }
}

fn decompress(mut input: ByteReader) -> Result<Vec<u8>, ExeError> {
    const END: u8 = 0;
    /// Tells the stub to normalise its pointers, which means nothing in flat memory.
    const NEW_SEGMENT: u8 = 1;

    let input = &mut input;
    let mut bits = BitReader::load(input)?;
    let mut output = Vec::new();
    while output.len() <= MAX_IMAGE_SIZE {
        if bits.next(input)? {
            output.push(input.byte()?);
            continue;
        }
        let (distance, length) = if bits.next(input)? {
            let [low, high] = input.word()?.to_le_bytes();
            let length = match high & 7 {
                0 => match input.byte()? {
                    END if output.is_empty() => return Err(ExeError::Damaged("it unpacks to nothing")),
                    END => return Ok(output),
                    NEW_SEGMENT => continue,
                    long => usize::from(long) + 1,
                },
                short => usize::from(short) + 2,
            };
            (0x2000 - usize::from(u16::from_le_bytes([low, high >> 3])), length)
        } else {
            let length = 2 + 2 * usize::from(bits.next(input)?) + usize::from(bits.next(input)?);
            (0x100 - usize::from(input.byte()?), length)
        };
        let from = (output.len().checked_sub(distance))
            .ok_or(ExeError::Damaged("it copies from before the start of the program"))?;
        for index in from..from + length {
            output.push(output[index]);
        }
    }
    Err(ExeError::TooLarge)
}

/// Version 0.90: for each 64 KB of the address space, a count and that many offsets.
fn relocations_by_segment(mut table: ByteReader) -> Result<Vec<FarPtr>, ExeError> {
    let mut relocations = Vec::new();
    for segment in (0..=u16::MAX).step_by(0x1000) {
        for _ in 0..table.word()? {
            relocations.push(match table.word()? {
                // The stub carries into the next segment, where DOS would wrap round.
                0xFFFF => FarPtr { segment: segment + 1, offset: 0xFFEF },
                offset => FarPtr { segment, offset },
            });
        }
    }
    Ok(relocations)
}

/// Version 0.91: each entry is the distance from the one before, as a byte, or as a zero and a word.
fn relocations_by_distance(mut table: ByteReader) -> Result<Vec<FarPtr>, ExeError> {
    const SKIP: u16 = 0;
    const SKIPPED_PARAGRAPHS: u16 = 0x0FFF;
    const END: u16 = 1;

    let mut relocations = Vec::new();
    let mut at = FarPtr::default();
    loop {
        let distance = match table.byte()? {
            0 => match table.word()? {
                SKIP => {
                    at.segment = at.segment.wrapping_add(SKIPPED_PARAGRAPHS);
                    continue;
                }
                END => return Ok(relocations),
                far => far,
            },
            near => near.into(),
        };
        let offset = at.offset.wrapping_add(distance);
        at = FarPtr { segment: at.segment.wrapping_add(offset >> 4), offset: offset & 0xF };
        relocations.push(at);
    }
}
