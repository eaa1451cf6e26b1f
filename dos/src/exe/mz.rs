//! The MZ header, read and written (Ralf Brown's Interrupt List, table 01594).

use super::{ExeError, MAX_IMAGE_SIZE};
use crate::address::FarPtr;

const FIXED_SIZE: usize = 0x1C;
const PAGE: usize = 512;
pub(super) const PARAGRAPH: usize = 16;

/// The fields of an MZ header. Segments are relative to the start of the load image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MzHeader {
    pub entry: FarPtr,
    pub stack: FarPtr,
    /// Paragraphs that DOS sets aside for the image: whole pages, less the header.
    pub image_paragraphs: u32,
    /// Paragraphs that the program needs beyond those.
    pub min_extra: u16,
    /// Paragraphs that the program would like beyond those.
    pub max_extra: u16,
    pub relocations: Vec<FarPtr>,
    /// The four bytes after the fixed fields, where packers put their signature.
    pub signature: [u8; 4],
    /// What follows the image in the file, such as overlays.
    pub trailing: Vec<u8>,
}

pub(crate) fn has_signature(file: &[u8]) -> bool {
    file.starts_with(b"MZ") || file.starts_with(b"ZM")
}

/// The first `N` little-endian words, if there are that many.
pub(super) fn words<const N: usize>(bytes: &[u8]) -> Option<[u16; N]> {
    let (pairs, _) = bytes.get(..2 * N)?.as_chunks();
    Some(std::array::from_fn(|index| u16::from_le_bytes(pairs[index])))
}

pub(super) fn read(file: &[u8]) -> Result<(MzHeader, &[u8]), ExeError> {
    let size = file.len();
    let [_, last_page, pages, count, header_paragraphs, min_extra, max_extra, ss, sp, _, ip, cs, table, _] =
        words(file).ok_or(ExeError::HeaderPastEnd { needed: FIXED_SIZE, size })?;

    let start = usize::from(header_paragraphs) * PARAGRAPH;
    if start > size {
        return Err(ExeError::HeaderPastEnd { needed: start, size });
    }
    let table =
        if count == 0 { 0..0 } else { usize::from(table)..usize::from(table) + 4 * usize::from(count) };
    let entries = file.get(table.clone()).ok_or(ExeError::RelocationsPastEnd { needed: table.end, size })?;

    let paged_end = usize::from(pages) * PAGE;
    let end = paged_end.saturating_sub((PAGE - usize::from(last_page) % PAGE) % PAGE);
    if end >= size + PAGE {
        return Err(ExeError::ImageCutOff { needed: end, size });
    }
    let image = file.get(start..end.min(size)).filter(|image| !image.is_empty()).ok_or(ExeError::NoImage)?;
    if image.len() > MAX_IMAGE_SIZE {
        return Err(ExeError::TooLarge);
    }

    let header = MzHeader {
        entry: FarPtr { segment: cs, offset: ip },
        stack: FarPtr { segment: ss, offset: sp },
        image_paragraphs: ((paged_end - start) / PARAGRAPH) as u32,
        min_extra,
        max_extra,
        relocations: entries
            .chunks(4)
            .filter_map(words)
            .map(|[offset, segment]| FarPtr { segment, offset })
            .collect(),
        signature: file[FIXED_SIZE..].first_chunk().copied().unwrap_or_default(),
        trailing: file[end.min(size)..].to_vec(),
    };
    Ok((header, image))
}

pub(super) fn write(header: &MzHeader, image: &[u8]) -> Vec<u8> {
    let start = (FIXED_SIZE + 4 * header.relocations.len()).next_multiple_of(PAGE);
    let size = start + image.len();
    let fields = [
        u16::from_le_bytes(*b"MZ"),
        (size % PAGE) as u16,
        size.div_ceil(PAGE) as u16,
        header.relocations.len() as u16,
        (start / PARAGRAPH) as u16,
        header.min_extra,
        header.max_extra,
        header.stack.segment,
        header.stack.offset,
        0, // The checksum, which DOS ignores.
        header.entry.offset,
        header.entry.segment,
        FIXED_SIZE as u16,
        0, // The overlay number.
    ];
    let entries = header.relocations.iter().flat_map(|entry| [entry.offset, entry.segment]);
    let mut file: Vec<u8> = fields.into_iter().chain(entries).flat_map(u16::to_le_bytes).collect();
    file.resize(start, 0);
    file.extend_from_slice(image);
    file.extend_from_slice(&header.trailing);
    file
}

/// What [`MzHeader::image_paragraphs`] is for an image in a file from [`write`].
pub(super) fn paged_paragraphs(image: &[u8]) -> u32 {
    (image.len().next_multiple_of(PAGE) / PARAGRAPH) as u32
}
