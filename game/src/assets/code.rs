//! Finds the game's data by the instructions that refer to it, so that no address of one build is needed.

use std::collections::BTreeSet;

/// `MOV AX,target; MOV DX,DS; MOV [slot],AX; MOV [slot+2],DX`
const POINTER_STORE_BYTES: usize = 12;

fn word(low: u8, high: u8) -> usize {
    u16::from_le_bytes([low, high]).into()
}

/// The data segment, which Turbo Pascal's start-up loads: `MOV DX,segment; MOV DS,DX; MOV [PrefixSeg],ES`.
pub(super) fn data_segment(image: &[u8]) -> Option<&[u8]> {
    image.windows(7).find_map(|code| match *code {
        [0xBA, low, high, 0x8E, 0xDA, 0x8C, 0x06] => image.get(word(low, high) * 16..),
        _ => None,
    })
}

/// Finds each table of pointers that the start-up code fills with a run of stores, and returns their targets.
pub(super) fn pointer_tables(image: &[u8]) -> Vec<Vec<usize>> {
    let mut tables = Vec::new();
    let mut at = 0;
    while at < image.len() {
        let mut run: Vec<_> = image[at..].as_chunks().0.iter().map_while(pointer_store).collect();
        at += (run.len() * POINTER_STORE_BYTES).max(1);
        if !run.is_empty() {
            run.sort_unstable();
            tables.push(run.into_iter().map(|(_, target)| target).collect());
        }
    }
    tables
}

fn pointer_store(code: &[u8; POINTER_STORE_BYTES]) -> Option<(usize, usize)> {
    match *code {
        [0xB8, target_low, target_high, 0x8C, 0xDA, 0xA3, low, high, 0x89, 0x16, _, _] => {
            Some((word(low, high), word(target_low, target_high)))
        }
        _ => None,
    }
}

/// The offsets of the packed levels, and of the table that turns their 4-bit codes into objects. They are found in
/// the unpacking routine, which divides a packed byte by 16 and looks the result up in the table.
pub(super) fn packed_levels(image: &[u8]) -> Option<(usize, usize)> {
    const DIVIDE: [u8; 10] = [0x30, 0xE4, 0x99, 0xB9, 0x10, 0x00, 0xF7, 0xF9, 0x8B, 0xF8];
    image.windows(DIVIDE.len() + 8).find_map(|code| match *code {
        [0x8A, 0x85, a, b, ref between @ .., 0x8A, 0x85, c, d] if between == DIVIDE => {
            Some((word(a, b), word(c, d)))
        }
        _ => None,
    })
}

/// The offset of every effect that is played. Each call passes the effect's address, one repeat and a tempo of one.
pub(super) fn effects(image: &[u8]) -> BTreeSet<usize> {
    const CALL: [u8; 12] = [0x8C, 0xDA, 0x52, 0x50, 0xB8, 0x01, 0x00, 0x50, 0xB0, 0x01, 0x50, 0x9A];
    let addresses = image.windows(CALL.len() + 3).filter_map(|code| match *code {
        [0xB8, low, high, ref rest @ ..] if rest == CALL => Some(word(low, high)),
        _ => None,
    });
    addresses.collect()
}
