//! Files by file control block, as in CP/M and DOS 1.
//!
//! An FCB holds all that there is to know about its file, so it may be copied, dropped, or used after closing.

use super::error::{DosError, Served};
use super::find::{Found, is_wanted, list};
use super::handles::{Access, OpenFile};
use super::paths::Named;
use super::streams::{Device, Stream};
use super::{DRIVE_C, Kernel, directory, disk, ds_dx, report};
use crate::drive::{Name, NodeId, Pattern, Stamp, Status, attribute, upper_case};
use crate::service::{Call, Far};

const NAME: u16 = 0x01;
const CURRENT_BLOCK: u16 = 0x0C;
const RECORD_SIZE: u16 = 0x0E;
const FILE_SIZE: u16 = 0x10;
const NEW_NAME: u16 = 0x11;
const DATE: u16 = 0x14;
const TIME: u16 = 0x16;
/// Two double words that are reserved for DOS: the open file, and a search's place.
const STREAM: u16 = 0x18;
const BOOKMARK: u16 = 0x1C;
/// In a file's number: it has been created or written through this FCB since the last close.
const WRITTEN: u32 = 1 << 31;
const CURRENT_RECORD: u16 = 0x20;
const RANDOM_RECORD: u16 = 0x21;

const EXTENDED: u8 = 0xFF;
const EXTENSION_SIZE: u16 = 7;
const RECORDS_PER_BLOCK: u32 = 128;
const DEFAULT_RECORD_SIZE: u16 = 128;

/// Results of a transfer.
const COMPLETE: u8 = 0;
const NO_DATA_OR_ROOM: u8 = 1;
const SEGMENT_WRAP: u8 = 2;
const PARTIAL_RECORD: u8 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Records {
    /// The current record.
    Next,
    /// The random record.
    Random,
    /// CX records from the random record on.
    Block,
}

#[derive(Clone, Copy)]
struct Fcb {
    at: Far,
    /// From an extended FCB's prefix.
    attributes: Option<u8>,
}

impl Fcb {
    fn of(call: &mut Call) -> Self {
        let at = ds_dx(call);
        match call.read8(at) {
            EXTENDED => Self {
                at: at.plus(EXTENSION_SIZE),
                attributes: Some(call.read8(at.plus(EXTENSION_SIZE - 1))),
            },
            _ => Self { at, attributes: None },
        }
    }

    fn pattern(self, call: &mut Call, field: u16) -> Result<Pattern, DosError> {
        if !disk::exists(call.read8(self.at)) {
            return Err(DosError::PathNotFound);
        }
        let mut name =
            std::array::from_fn(|index| upper_case(call.read8(self.at.plus(field + index as u16))));
        let (stem, extension) = name.split_at_mut(8);
        for part in [stem, extension] {
            part.iter_mut().skip_while(|byte| **byte != b'*').for_each(|byte| *byte = b'?');
        }
        Ok(Pattern(name))
    }

    /// Devices are numbered down from the top, where no file's number comes.
    fn stream(self, call: &mut Call) -> Stream {
        let number = call.read32(self.at.plus(STREAM));
        Device::ALL
            .get(!number as usize)
            .map_or(Stream::File(NodeId(number & !WRITTEN)), |&device| Stream::Device(device))
    }

    /// Only for a file. Returns the old setting.
    fn set_written(self, call: &mut Call, written: bool) -> bool {
        let old = call.read32(self.at.plus(STREAM));
        call.write_bytes(
            self.at.plus(STREAM),
            &(if written { old | WRITTEN } else { old & !WRITTEN }).to_le_bytes(),
        );
        old & WRITTEN != 0
    }

    fn record_size(self, call: &mut Call) -> u32 {
        let size = Some(call.read16(self.at.plus(RECORD_SIZE)))
            .filter(|&size| size != 0)
            .unwrap_or(DEFAULT_RECORD_SIZE);
        call.write16(self.at.plus(RECORD_SIZE), size);
        size.into()
    }

    fn current_record(self, call: &mut Call) -> u32 {
        let block = u32::from(call.read16(self.at.plus(CURRENT_BLOCK)));
        block * RECORDS_PER_BLOCK + u32::from(call.read8(self.at.plus(CURRENT_RECORD)))
    }

    fn set_current_record(self, call: &mut Call, record: u32) {
        call.write16(self.at.plus(CURRENT_BLOCK), (record / RECORDS_PER_BLOCK) as u16);
        call.write8(self.at.plus(CURRENT_RECORD), (record % RECORDS_PER_BLOCK) as u8);
    }

    /// The field's fourth byte counts only for small records: in a PSP's first FCB it is the command tail.
    fn random_record_bytes(self, call: &mut Call) -> usize {
        if self.record_size(call) < 64 { 4 } else { 3 }
    }

    fn random_record(self, call: &mut Call) -> u32 {
        call.read32(self.at.plus(RANDOM_RECORD)) & (u32::MAX >> (32 - 8 * self.random_record_bytes(call)))
    }

    fn set_random_record(self, call: &mut Call, record: u32) {
        let length = self.random_record_bytes(call);
        call.write_bytes(self.at.plus(RANDOM_RECORD), &record.to_le_bytes()[..length]);
    }

    fn show_status(self, call: &mut Call, status: Status) {
        call.write_bytes(self.at.plus(FILE_SIZE), &status.size.to_le_bytes());
        call.write16(self.at.plus(DATE), status.stamp.date);
        call.write16(self.at.plus(TIME), status.stamp.time);
    }
}

impl Kernel {
    /// The functions that answer 0 or FFh in AL.
    pub(super) fn fcb_function(&mut self, call: &mut Call, function: u8) {
        let fcb = Fcb::of(call);
        let result = match function {
            0x0F => self.open_fcb(call, fcb, false),
            0x10 => self.close_fcb(call, fcb),
            0x11 => self.find_by_fcb(call, fcb, true),
            0x12 => self.find_by_fcb(call, fcb, false),
            0x13 => self.delete_by_fcb(call, fcb),
            0x16 => self.open_fcb(call, fcb, true),
            0x17 => self.rename_by_fcb(call, fcb),
            _ => self.size_by_fcb(call, fcb),
        };
        self.new_error = result.err();
        call.regs.set_al(if result.is_ok() { 0 } else { 0xFF });
    }

    /// The entries of the current directory that an FCB's name and attributes match; at least one.
    fn matches(&mut self, call: &mut Call, fcb: Fcb) -> Result<Vec<(Name, Status)>, DosError> {
        let pattern = fcb.pattern(call, NAME)?;
        let mut entries = list(call, &mut self.drive, &self.current_directory, pattern)?;
        entries.retain(|&(_, status)| is_wanted(status, fcb.attributes.unwrap_or(0)));
        if entries.is_empty() { Err(DosError::FileNotFound) } else { Ok(entries) }
    }

    fn open_fcb(&mut self, call: &mut Call, fcb: Fcb, create: bool) -> Result<(), DosError> {
        let (pattern, stamp) = (fcb.pattern(call, NAME)?, self.stamp(call));
        let named = match Device::named(pattern) {
            Some(device) => Named::Device(device),
            None if create => {
                Named::Entry(self.current_directory.join(pattern.name().ok_or(DosError::FileNotFound)?))
            }
            None => {
                let (first, _) = self.matches(call, fcb)?[0];
                Named::Entry(self.current_directory.join(first))
            }
        };
        let number = match named {
            Named::Device(device) => !(device as u32),
            Named::Entry(path) if create => {
                self.drive.create(&path, directory::settable(fcb.attributes.unwrap_or(0).into())?, stamp)?.0
            }
            Named::Entry(path) => self.drive.open(&path)?.0,
        };
        call.write8(fcb.at, DRIVE_C + 1);
        call.write16(fcb.at.plus(CURRENT_BLOCK), 0);
        call.write16(fcb.at.plus(RECORD_SIZE), DEFAULT_RECORD_SIZE);
        let written = if create { WRITTEN } else { 0 };
        call.write_bytes(fcb.at.plus(STREAM), &(number | written).to_le_bytes());
        fcb.show_status(
            call,
            self.drive.status(NodeId(number)).unwrap_or(Status { attributes: 0, stamp, size: 0 }),
        );
        Ok(())
    }

    /// If the file has been written, DOS makes its directory entry from the FCB's size, date and time, which is how
    /// programs cut files and dated them before DOS 2.
    fn close_fcb(&mut self, call: &mut Call, fcb: Fcb) -> Result<(), DosError> {
        if let Stream::File(id) = fcb.stream(call) {
            self.drive.status(id).ok_or(DosError::InvalidHandle)?;
            if fcb.set_written(call, false) {
                let stamp =
                    Stamp { date: call.read16(fcb.at.plus(DATE)), time: call.read16(fcb.at.plus(TIME)) };
                self.drive.resize(id, call.read32(fcb.at.plus(FILE_SIZE)) as usize, stamp);
                self.drive.set_stamp(id, stamp);
            }
            report(call, self.drive.save(id));
        }
        Ok(())
    }

    /// Leaves an unopened FCB, of the kind given, in the disk transfer area: a drive and a directory entry.
    fn find_by_fcb(&mut self, call: &mut Call, fcb: Fcb, first: bool) -> Result<(), DosError> {
        let (pattern, wanted) = (fcb.pattern(call, NAME)?, fcb.attributes.unwrap_or(0));
        let Found { name, status, bookmark } = if first {
            self.first_match(call, &self.current_directory.clone(), pattern, wanted)?
        } else {
            let bookmark = call.read32(fcb.at.plus(BOOKMARK));
            self.next_match(call, bookmark, pattern, wanted)?
        };
        call.write_bytes(fcb.at.plus(BOOKMARK), &bookmark.to_le_bytes());
        let prefix = fcb.attributes.map_or(Vec::new(), |wanted| vec![EXTENDED, 0, 0, 0, 0, 0, wanted]);
        let (reserved, first_cluster) = ([0; 10], [0; 2]);
        let fields = [
            &prefix[..],
            &[DRIVE_C + 1],
            &name.0,
            &[status.attributes],
            &reserved,
            &status.stamp.time.to_le_bytes(),
            &status.stamp.date.to_le_bytes(),
            &first_cluster,
            &status.size.to_le_bytes(),
        ];
        call.write_bytes(self.dta, &fields.concat());
        Ok(())
    }

    /// Succeeds if any file could be deleted.
    fn delete_by_fcb(&mut self, call: &mut Call, fcb: Fcb) -> Result<(), DosError> {
        let mut result = Err(DosError::AccessDenied);
        for (name, _) in self.matches(call, fcb)? {
            result = self.delete_file(call, &self.current_directory.join(name)).or(result);
        }
        result
    }

    /// A `?` in the new name keeps the old name's character.
    fn rename_by_fcb(&mut self, call: &mut Call, fcb: Fcb) -> Result<(), DosError> {
        let Pattern(template) = fcb.pattern(call, NEW_NAME)?;
        for (old, _) in self.matches(call, fcb)? {
            let new = Pattern(std::array::from_fn(|at| {
                if template[at] == b'?' { old.pattern().0[at] } else { template[at] }
            }));
            let new = new.name().filter(|_| Device::named(new).is_none()).ok_or(DosError::AccessDenied)?;
            self.rename_entry(call, &self.current_directory.join(old), &self.current_directory.join(new))?;
        }
        Ok(())
    }

    fn size_by_fcb(&mut self, call: &mut Call, fcb: Fcb) -> Result<(), DosError> {
        let (_, status) = self.matches(call, fcb)?[0];
        let records = status.size.div_ceil(fcb.record_size(call));
        fcb.set_random_record(call, records);
        Ok(())
    }

    /// 24h.
    pub(super) fn set_random_record(&self, call: &mut Call) {
        let fcb = Fcb::of(call);
        let record = fcb.current_record(call);
        fcb.set_random_record(call, record);
    }

    /// 14h, 15h, 21h, 22h, 27h and 28h.
    pub(super) fn transfer_records(
        &mut self,
        call: &mut Call,
        direction: Direction,
        records: Records,
    ) -> Served {
        let fcb = Fcb::of(call);
        let size = fcb.record_size(call);
        let first = if records == Records::Next { fcb.current_record(call) } else { fcb.random_record(call) };
        let wanted = if records == Records::Block { call.regs.cx.into() } else { 1 };
        let fitting = wanted.min((0x1_0000 - u32::from(self.dta.offset)) / size);

        let mut file = OpenFile::new(fcb.stream(call), Access::Both);
        file.position = first.saturating_mul(size);
        let length = (fitting * size) as usize;
        let moved = match direction {
            _ if fitting == 0 && wanted > 0 => 0,
            Direction::Read => {
                let mut bytes = self.read_stream(call, &mut file, length)?;
                let moved = bytes.len();
                bytes.resize(moved.next_multiple_of(size as usize), 0);
                call.write_bytes(self.dta, &bytes);
                moved
            }
            Direction::Write => self.write_records(call, fcb, file, length)?,
        } as u32;

        let count = moved.div_ceil(size);
        let next = first.wrapping_add(count);
        fcb.set_current_record(call, if records == Records::Random { first } else { next });
        if records == Records::Block {
            fcb.set_random_record(call, next);
            call.regs.cx = count as u16;
        }
        call.regs.set_al(match direction {
            Direction::Read if !moved.is_multiple_of(size) => PARTIAL_RECORD,
            _ if moved < fitting * size => NO_DATA_OR_ROOM,
            _ if fitting < wanted => SEGMENT_WRAP,
            _ => COMPLETE,
        });
        Ok(())
    }

    fn write_records(
        &mut self,
        call: &mut Call,
        fcb: Fcb,
        mut file: OpenFile,
        length: usize,
    ) -> Served<usize> {
        let stream = file.stream;
        let status =
            |kernel: &Self| if let Stream::File(id) = stream { kernel.drive.status(id) } else { None };
        if status(self).is_some_and(|status| status.attributes & attribute::READ_ONLY != 0) {
            return Ok(0);
        }
        let bytes = call.read_bytes(self.dta, length);
        let count = self.write_stream(call, &mut file, &bytes)?;
        if let Some(status) = status(self) {
            fcb.show_status(call, status);
            fcb.set_written(call, true);
        }
        Ok(count)
    }
}
