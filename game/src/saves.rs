//! SAVEGAME.DAT: nine slots of ten bytes, each a row of bit fields under an XOR mask.

use crate::assets::{DATA, ImageAddress, LoadImage};

const SLOT_BYTES: usize = 10;
pub(crate) const SLOTS: usize = 9;
const MASK: ImageAddress = (DATA, 0x03D6);

/// Where a field's bits lie in a slot: the first bit and the length of each run, from the field's lowest bit up.
type BitField = &'static [(u32, u32)];
const LEVEL: BitField = &[(1, 8)];
const LIVES: BitField = &[(45, 3), (9, 5)];
const WARP_KEY: BitField = &[(28, 1)];
const FINISHED: BitField = &[(57, 21), (14, 14), (29, 16)];
const EXTRA_LEVELS: BitField = &[(78, 1)];

/// What a slot holds. Nothing inside a level is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct SavedProgress {
    /// Counted from 0.
    pub level: u8,
    pub lives: u8,
    pub warp_key: bool,
    /// A bit for each level.
    pub finished: u64,
    pub extra_levels: bool,
}

impl SavedProgress {
    /// What the game writes into the slots that nobody has saved in.
    pub const UNUSED: Self = Self { level: 0, lives: 20, warp_key: false, finished: 0, extra_levels: false };

    /// The slots of a SAVEGAME.DAT, as a game with these assets reads them.
    pub fn read_all(assets: &crate::Assets, file: &[u8]) -> Vec<Self> {
        let file = SaveFile::new(&assets.program, Some(file.to_vec()));
        (0..file.slots().len()).filter_map(|slot| file.read(slot)).collect()
    }

    fn pack(self) -> u128 {
        let fields = [
            (LEVEL, self.level.into()),
            (LIVES, self.lives.into()),
            (WARP_KEY, self.warp_key.into()),
            (FINISHED, self.finished),
            (EXTRA_LEVELS, self.extra_levels.into()),
        ];
        let set_bits = |(field, value): (BitField, u64)| {
            places(field).enumerate().map(move |(index, place)| u128::from(value >> index & 1) << place)
        };
        fields.into_iter().flat_map(set_bits).sum()
    }

    fn unpack(bits: u128) -> Self {
        let get = |field| {
            places(field).enumerate().map(|(index, place)| ((bits >> place & 1) as u64) << index).sum()
        };
        let [level, lives, warp_key, finished, extra]: [u64; 5] =
            [LEVEL, LIVES, WARP_KEY, FINISHED, EXTRA_LEVELS].map(get);
        Self {
            level: level as u8,
            lives: lives as u8,
            warp_key: warp_key == 1,
            finished,
            extra_levels: extra == 1,
        }
    }
}

fn places(field: BitField) -> impl Iterator<Item = u32> {
    field.iter().flat_map(|&(first, length)| first..first + length)
}

fn bits(slot: &[u8]) -> u128 {
    slot.iter().take(SLOT_BYTES).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct SaveFile {
    mask: u128,
    /// `None` while there is no file.
    bytes: Option<Vec<u8>>,
    changed: bool,
}

impl SaveFile {
    pub(crate) fn new(program: &LoadImage, bytes: Option<Vec<u8>>) -> Self {
        Self { mask: bits(program.bytes(MASK)), bytes, changed: false }
    }

    pub(crate) fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    /// A file too short for nine slots is from a version that had one.
    fn slots(&self) -> &[[u8; SLOT_BYTES]] {
        let slots = self.bytes.as_deref().unwrap_or_default().as_chunks().0;
        slots.get(..SLOTS).or(slots.get(..1)).unwrap_or_default()
    }

    /// `slot` counts from 0. An old file with only one slot gives that one, whichever is asked for.
    pub(crate) fn read(&self, slot: usize) -> Option<SavedProgress> {
        let slots = self.slots();
        slots.get(slot).or(slots.first()).map(|slot| SavedProgress::unpack(bits(slot) ^ self.mask))
    }

    pub(crate) fn write(&mut self, slot: usize, progress: SavedProgress) {
        let encode = |progress: SavedProgress| {
            std::array::from_fn(|at| (progress.pack() ^ self.mask).to_le_bytes()[at])
        };
        let mut slots = self.slots().to_vec();
        slots.resize(SLOTS, encode(SavedProgress::UNUSED));
        slots[slot] = encode(progress);
        (self.bytes, self.changed) = (Some(slots.concat()), true);
    }

    /// The file, if it was written since the last call.
    pub(crate) fn take_changed(&mut self) -> Option<&[u8]> {
        self.bytes.as_deref().filter(|_| std::mem::take(&mut self.changed))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn file(bytes: Option<Vec<u8>>) -> SaveFile {
        SaveFile { mask: 0x1234_5678_9ABC_DEF0_1357, bytes, changed: false }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_slot_reads_back_and_leaves_the_others_unused(
            slot in 0..SLOTS, level: u8, lives: u8, warp_key: bool, finished in 0..1u64 << 51, extra_levels: bool,
        ) {
            let progress = SavedProgress { level, lives, warp_key, finished, extra_levels };
            let mut saves = file(None);
            saves.write(slot, progress);
            let saves = file(saves.take_changed().map(<[u8]>::to_vec));
            prop_assert_eq!(saves.read(slot), Some(progress));
            prop_assert_eq!(saves.read((slot + 1) % SLOTS), Some(SavedProgress::UNUSED));
        }
    }

    #[test]
    fn lives_are_split_over_two_places() {
        assert_eq!(SavedProgress::UNUSED.pack(), 1 << 47 | 1 << 10);
    }

    #[test]
    fn an_old_file_answers_to_every_slot_and_survives_as_the_first() {
        let old = SavedProgress { level: 7, ..SavedProgress::UNUSED };
        let mut saves = file(None);
        saves.write(0, old);
        let mut saves = file(Some(saves.take_changed().unwrap()[..25].to_vec()));
        assert_eq!(saves.read(4), Some(old));
        saves.write(4, SavedProgress::UNUSED);
        assert_eq!([saves.read(0), saves.read(1)], [Some(old), Some(SavedProgress::UNUSED)]);
        assert_eq!(file(Some(vec![0; 9])).read(0), None);
    }
}
