//! The list of lists and the tables that it leads to, in DOS 3.3's layout (the Interrupt List, function 52h).
//!
//! They show the kernel's state to programs that walk them. The kernel never reads them back.

use super::handles::OpenFile;
use super::streams::{Device, Stream};
use super::{DRIVE_C, Kernel, disk, ioctl, layout, memory, write_asciiz};
use crate::drive::{Stamp, Status};
use crate::service::{Call, Far};

const END_OF_CHAIN: Far = Far::new(0xFFFF, 0xFFFF);

const DRIVER_SIZE: u16 = 18;
/// The drivers that follow NUL, with their attributes. In place of a name, the disk's has its number of drives.
const DRIVERS: [(u16, &[u8; 8]); 12] = [
    (0x8013, b"CON     "),
    (0x8000, b"AUX     "),
    (0xA040, b"PRN     "),
    (0x8008, b"CLOCK$  "),
    (0x0840, b"\x03\0\0\0\0\0\0\0"),
    (0x8000, b"COM1    "),
    (0xA040, b"LPT1    "),
    (0xA040, b"LPT2    "),
    (0xA040, b"LPT3    "),
    (0x8000, b"COM2    "),
    (0x8000, b"COM3    "),
    (0x8000, b"COM4    "),
];
const NUL_DRIVER: Far = layout::LIST_OF_LISTS.plus(0x22);
const CON_DRIVER: Far = driver(0);
const AUX_DRIVER: Far = driver(1);
const PRN_DRIVER: Far = driver(2);
const CLOCK_DRIVER: Far = driver(3);
pub(super) const DISK_DRIVER: Far = driver(4);

const DIRECTORY_SIZE: u16 = 0x51;
const FILE_SIZE: u16 = 0x35;
/// As with FILES=40. Further files can be opened, and are not shown.
const FILES_SHOWN: u8 = 40;

const fn driver(index: u16) -> Far {
    layout::DRIVERS.plus(index * DRIVER_SIZE)
}

fn directory(drive: u8) -> Far {
    layout::CURRENT_DIRECTORIES.plus(u16::from(drive) * DIRECTORY_SIZE)
}

fn file_entry(index: u8) -> Option<Far> {
    (index < FILES_SHOWN).then(|| layout::FILE_TABLE.plus(6 + u16::from(index) * FILE_SIZE))
}

pub(super) fn install(call: &mut Call) {
    let list = layout::LIST_OF_LISTS;
    call.write16(Far::new(list.segment, list.offset - 2), memory::FIRST_BLOCK);
    call.write_bytes(
        list,
        &[layout::DRIVE_PARAMETERS, layout::FILE_TABLE, CLOCK_DRIVER, CON_DRIVER].map(Far::to_bytes).concat(),
    );
    call.write16(list.plus(0x10), disk::SECTOR_SIZE);
    call.write_far(list.plus(0x16), layout::CURRENT_DIRECTORIES);
    call.write_bytes(list.plus(0x20), &[DRIVE_C + 1, layout::DRIVE_LETTERS]);
    install_drivers(call);
    install_directories(call);
    call.write_far(layout::FILE_TABLE, END_OF_CHAIN);
    call.write16(layout::FILE_TABLE.plus(4), FILES_SHOWN.into());
}

#[rustfmt::skip]
const DRIVER_CODE: [u8; 7] = [
    0x26, 0xC7, 0x47, 0x03, 0x03, 0x81, // strategy:  mov word [es:bx+3], 8103h, which means "unknown command"
    0xCB,                               // interrupt: retf
];

fn install_drivers(call: &mut Call) {
    call.write_bytes(layout::DRIVER_ROUTINES, &DRIVER_CODE);
    let strategy = layout::DRIVER_ROUTINES.offset;
    let mut at = NUL_DRIVER;
    for (next, (attributes, name)) in (0..).zip([(0x8004, b"NUL     ")].into_iter().chain(DRIVERS)) {
        call.write_far(at, if usize::from(next) < DRIVERS.len() { driver(next) } else { END_OF_CHAIN });
        call.write_bytes(at.plus(4), &[attributes, strategy, strategy + 6].map(u16::to_le_bytes).concat());
        call.write_bytes(at.plus(10), name);
        at = driver(next);
    }
}

fn install_directories(call: &mut Call) {
    const PHYSICAL_DRIVE: u16 = 0x4000;
    for drive in 0..layout::DRIVE_LETTERS {
        write_asciiz(call, directory(drive), &[b'A' + drive, b':', b'\\']);
        // Where the root's backslash is in the path.
        call.write16(directory(drive).plus(0x4F), 2);
    }
    call.write16(directory(DRIVE_C).plus(0x43), PHYSICAL_DRIVE);
    call.write_far(directory(DRIVE_C).plus(0x45), layout::DRIVE_PARAMETERS);
}

impl Kernel {
    pub(super) fn show_current_directory(&self, call: &mut Call) {
        write_asciiz(call, directory(DRIVE_C).plus(3), &self.current_directory.bytes());
    }

    /// Shows a file that the running process has just opened.
    pub(super) fn show_new_file(&self, call: &mut Call, index: u8) {
        let Some((entry, file)) = file_entry(index).zip(self.files[usize::from(index)]) else { return };
        let (source, name) = match file.stream {
            Stream::File(id) => {
                (layout::DRIVE_PARAMETERS, self.drive.name(id).map_or([b' '; 11], |name| name.pattern().0))
            }
            Stream::HostInput => (layout::DRIVE_PARAMETERS, *b"STDIN      "),
            Stream::HostOutput => (layout::DRIVE_PARAMETERS, *b"STDOUT     "),
            Stream::Device(Device::Console) => (CON_DRIVER, *b"CON        "),
            Stream::Device(Device::Null) => (NUL_DRIVER, *b"NUL        "),
            Stream::Device(Device::Printer) => (PRN_DRIVER, *b"PRN        "),
            Stream::Device(Device::Serial) => (AUX_DRIVER, *b"AUX        "),
        };
        call.write16(entry.plus(0x02), file.access as u16);
        call.write_far(entry.plus(0x07), source);
        call.write_bytes(entry.plus(0x20), &name);
        call.write16(entry.plus(0x31), self.psp);
        self.show_file(call, index, Some(file));
    }

    /// Shows what can change while a file is open. `None` is a free entry.
    pub(super) fn show_file(&self, call: &mut Call, index: u8, file: Option<OpenFile>) {
        let Some(entry) = file_entry(index) else { return };
        call.write16(entry, file.map_or(0, |file| file.handles as u16));
        let Some(file) = file else { return };
        let status = if let Stream::File(id) = file.stream { self.drive.status(id) } else { None };
        let status = status.unwrap_or(Status { attributes: 0, stamp: Stamp::EPOCH, size: 0 });
        let stamp = file.stamp.unwrap_or(status.stamp);
        call.write8(entry.plus(0x04), status.attributes);
        for (offset, word) in [(0x05, ioctl::information(file)), (0x0D, stamp.time), (0x0F, stamp.date)] {
            call.write16(entry.plus(offset), word);
        }
        call.write_bytes(entry.plus(0x11), [status.size, file.position].map(u32::to_le_bytes).as_flattened());
    }
}
