//! Searching a directory.
//!
//! A search keeps its place in the program's own buffer, so any number can be under way, and files can be deleted
//! as they are found.

use std::sync::Arc;

use super::error::{DosError, Served};
use super::streams::Device;
use super::{DRIVE_C, Kernel, ds_dx, write_asciiz};
use crate::drive::{Drive, Name, Path, Pattern, Stamp, Status, attribute};
use crate::service::Call;

/// Clocks for each name that a search may have to look at.
const ENTRY_CLOCKS: u64 = 50;
const DEVICE_ATTRIBUTE: u8 = 0x40;
const DOT_ENTRIES: [&[u8; 11]; 2] = [b".          ", b"..         "];

/// Fields of the disk transfer area.
const PATTERN: u16 = 0x01;
const WANTED_ATTRIBUTES: u16 = 0x0C;
const BOOKMARK: u16 = 0x0D;
const FOUND_ATTRIBUTES: u16 = 0x15;
const FOUND_NAME: u16 = 0x1E;

/// The order of a listing, which is DOSBox's: the dot entries, directories, then files, each by name.
type Rank = (u8, [u8; 11]);

/// Every place at which a search has stopped. A program's buffer has room for an index, and not for a path.
pub(super) type Searches = Arc<Vec<(Path, Rank)>>;

pub(super) struct Found {
    pub name: Pattern,
    pub status: Status,
    /// Where to go on from.
    pub bookmark: u32,
}

/// Hidden and system files and directories are found only by those who ask. The drive has no volume label.
pub(super) fn is_wanted(status: Status, wanted: u8) -> bool {
    let special = attribute::HIDDEN | attribute::SYSTEM | attribute::DIRECTORY;
    wanted != attribute::VOLUME && status.attributes & special & !wanted == 0
}

pub(super) fn list(
    call: &mut Call,
    drive: &mut Drive,
    directory: &Path,
    pattern: Pattern,
) -> Result<Vec<(Name, Status)>, DosError> {
    call.spend(ENTRY_CLOCKS * drive.names_seen() as u64);
    Ok(drive.list(directory, pattern)?)
}

impl Kernel {
    pub(super) fn first_match(
        &mut self,
        call: &mut Call,
        directory: &Path,
        pattern: Pattern,
        wanted: u8,
    ) -> Result<Found, DosError> {
        self.drive.require_directory(directory)?;
        if Device::named(pattern).is_some() {
            let status = Status { attributes: DEVICE_ATTRIBUTE, stamp: self.stamp(call), size: 0 };
            return Ok(Found { name: pattern, status, bookmark: u32::MAX });
        }
        self.search(call, directory, None, pattern, wanted)
    }

    pub(super) fn next_match(
        &mut self,
        call: &mut Call,
        bookmark: u32,
        pattern: Pattern,
        wanted: u8,
    ) -> Result<Found, DosError> {
        let place = bookmark.checked_sub(1).and_then(|index| self.searches.get(index as usize));
        let (directory, after) = place.cloned().ok_or(DosError::NoMoreFiles)?;
        self.search(call, &directory, Some(after), pattern, wanted)
    }

    fn search(
        &mut self,
        call: &mut Call,
        directory: &Path,
        after: Option<Rank>,
        pattern: Pattern,
        wanted: u8,
    ) -> Result<Found, DosError> {
        let entries = list(call, &mut self.drive, directory, pattern).map_err(|_| DosError::NoMoreFiles)?;
        let dot_status = Status { attributes: attribute::DIRECTORY, stamp: Stamp::EPOCH, size: 0 };
        let dots =
            DOT_ENTRIES.into_iter().filter(|name| !directory.names().is_empty() && pattern.matches(name));
        let (rank, status) = (dots.map(|&name| ((0, name), dot_status)))
            .chain(
                entries
                    .into_iter()
                    .map(|(name, status)| ((2 - u8::from(status.is_directory()), name.pattern().0), status)),
            )
            .filter(|&(rank, status)| Some(rank) > after && is_wanted(status, wanted))
            .min_by_key(|&(rank, _)| rank)
            .ok_or(DosError::NoMoreFiles)?;

        let place = (directory.clone(), rank);
        let known = self.searches.iter().position(|(path, other)| *other == rank && path == directory);
        let index = known.unwrap_or_else(|| {
            Arc::make_mut(&mut self.searches).push(place);
            self.searches.len() - 1
        });
        Ok(Found { name: Pattern(rank.1), status, bookmark: index as u32 + 1 })
    }

    /// 4Eh.
    pub(super) fn find_first(&mut self, call: &mut Call) -> Served {
        call.write_bytes(self.dta.plus(BOOKMARK), &[0; 4]);
        let (directory, pattern) = self.resolve(call, ds_dx(call))?;
        // A path that ends in a separator has an empty pattern, which nothing matches.
        let text = super::read_until(call, ds_dx(call), 0, u16::MAX).unwrap_or_default();
        let pattern = pattern
            .filter(|_| !matches!(text.last(), Some(b'\\' | b'/' | b':')))
            .ok_or(DosError::NoMoreFiles)?;
        call.write_bytes(self.dta, &[&[DRIVE_C + 1], &pattern.0[..], &[call.regs.cl()]].concat());
        let found = self.first_match(call, &directory, pattern, call.regs.cl())?;
        self.deliver(call, &found);
        Ok(())
    }

    /// 4Fh.
    pub(super) fn find_next(&mut self, call: &mut Call) -> Served {
        let pattern = Pattern(std::array::from_fn(|index| call.read8(self.dta.plus(PATTERN + index as u16))));
        let (bookmark, wanted) =
            (call.read32(self.dta.plus(BOOKMARK)), call.read8(self.dta.plus(WANTED_ATTRIBUTES)));
        let found = self.next_match(call, bookmark, pattern, wanted)?;
        self.deliver(call, &found);
        Ok(())
    }

    fn deliver(&self, call: &mut Call, found: &Found) {
        let Status { attributes, stamp, size } = found.status;
        call.write_bytes(self.dta.plus(BOOKMARK), &found.bookmark.to_le_bytes());
        let fields =
            [&[attributes][..], &stamp.time.to_le_bytes(), &stamp.date.to_le_bytes(), &size.to_le_bytes()];
        call.write_bytes(self.dta.plus(FOUND_ATTRIBUTES), &fields.concat());
        write_asciiz(call, self.dta.plus(FOUND_NAME), &found.name.dotted());
        call.regs.ax = 0;
    }
}
