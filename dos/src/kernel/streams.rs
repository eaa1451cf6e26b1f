//! What a handle can lead to, and moving bytes to and from it.

use super::error::{Served, Unfinished};
use super::handles::OpenFile;
use super::{BYTE_CLOCKS, Kernel};
use crate::Event;
use crate::bios::vector;
use crate::drive::{Contents, NodeId, Pattern};
use crate::saved::{stored_enum, stored_struct, v1};
use crate::service::{Call, Outcome};

pub(super) const END_OF_FILE: u8 = 0x1A;
/// Standard input ends here, so that asking for the size of an endless stream gets an answer.
pub(super) const MAX_INPUT_SIZE: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Device {
    Console,
    Null,
    Printer,
    Serial,
}

impl Device {
    pub const ALL: [Self; 4] = [Self::Console, Self::Null, Self::Printer, Self::Serial];

    /// A device's name is taken whatever the extension.
    pub fn named(name: Pattern) -> Option<Self> {
        match name.0[..8].trim_ascii_end() {
            b"CON" => Some(Self::Console),
            b"NUL" => Some(Self::Null),
            b"PRN" | b"LPT1" | b"LPT2" | b"LPT3" => Some(Self::Printer),
            b"AUX" | b"COM1" | b"COM2" | b"COM3" | b"COM4" => Some(Self::Serial),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stream {
    File(NodeId),
    Device(Device),
    /// The host's standard streams, which the guest takes for files.
    HostInput,
    HostOutput,
}

/// The host's standard input so far. It is all kept, since a file can be read twice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct HostInput {
    bytes: Contents,
    ended: bool,
}

stored_enum!(Device => v1::Device { Console, Null, Printer, Serial });
stored_enum!(Stream => v1::Stream { File(id), Device(device), HostInput, HostOutput });
stored_struct!(HostInput => v1::HostInput { bytes, ended });

impl HostInput {
    pub fn feed(&mut self, bytes: &[u8]) {
        if !self.ended {
            let room = MAX_INPUT_SIZE.saturating_sub(self.bytes.len());
            self.bytes.make_mut().extend_from_slice(&bytes[..room.min(bytes.len())]);
            self.ended = bytes.len() > room;
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= MAX_INPUT_SIZE
    }

    pub fn end(&mut self) {
        self.ended = true;
    }

    /// Comes short only at the end, so that the guest cannot tell in what pieces the host fed it.
    fn read(&self, position: u32, count: usize) -> Served<&[u8]> {
        let rest = self.bytes.get(position as usize..).unwrap_or_default();
        match rest.get(..count) {
            Some(all) => Ok(all),
            None if self.ended => Ok(rest),
            None => Err(Unfinished::Stopped(Outcome::NeedsInput)),
        }
    }
}

impl Kernel {
    pub(super) fn size_of(&self, stream: Stream) -> Served<u32> {
        Ok(match stream {
            Stream::File(file) => self.drive.status(file).map_or(0, |status| status.size),
            Stream::Device(_) => 0,
            Stream::HostInput => self.input.read(0, usize::MAX)?.len() as u32,
            Stream::HostOutput => self.output_size,
        })
    }

    /// The bytes at a file's position, which stays where it is. Devices have none.
    pub(super) fn bytes_ahead(&self, file: &OpenFile, count: usize) -> Served<&[u8]> {
        match file.stream {
            Stream::File(id) => Ok(self.drive.read(id, file.position, count)),
            Stream::HostInput => self.input.read(file.position, count),
            Stream::Device(_) | Stream::HostOutput => Ok(&[]),
        }
    }

    pub(super) fn read_stream(
        &mut self,
        call: &mut Call,
        file: &mut OpenFile,
        count: usize,
    ) -> Served<Vec<u8>> {
        let bytes = match file.stream {
            Stream::Device(Device::Console) if file.binary => self.console.read_binary(call, count)?,
            Stream::Device(Device::Console) => self.console.read_text(call, count)?,
            _ => self.bytes_ahead(file, count)?.to_vec(),
        };
        call.spend(BYTE_CLOCKS * bytes.len() as u64);
        file.position = file.position.wrapping_add(bytes.len() as u32);
        Ok(bytes)
    }

    /// Returns how many bytes were taken. Writing none to a file makes it end at its position.
    pub(super) fn write_stream(
        &mut self,
        call: &mut Call,
        file: &mut OpenFile,
        bytes: &[u8],
    ) -> Served<usize> {
        let count = match file.stream {
            Stream::File(id) => {
                let stamp = self.stamp(call);
                if bytes.is_empty() {
                    self.drive.resize(id, file.position as usize, stamp);
                }
                self.drive.write(id, file.position, bytes, stamp)
            }
            Stream::Device(Device::Console) => {
                let end = bytes.iter().position(|&byte| byte == END_OF_FILE && !file.binary);
                self.console.write_in_pieces(call, &bytes[..end.unwrap_or(bytes.len())])?;
                bytes.len()
            }
            Stream::Device(Device::Printer) if call.is_hooked(vector::PRINTER) => {
                bytes.iter().for_each(|&byte| call.call_out(vector::PRINTER, [byte.into(), 0, 0, 0]));
                bytes.len()
            }
            Stream::Device(Device::Serial) if call.is_hooked(vector::SERIAL) => {
                bytes
                    .iter()
                    .for_each(|&byte| call.call_out(vector::SERIAL, [0x0100 | u16::from(byte), 0, 0, 0]));
                bytes.len()
            }
            Stream::Device(Device::Printer) if !bytes.is_empty() => {
                call.notice("the program printed something, and there is no printer");
                bytes.len()
            }
            Stream::Device(_) => bytes.len(),
            Stream::HostInput => 0,
            Stream::HostOutput if bytes.is_empty() => 0,
            Stream::HostOutput => {
                if file.position != self.output_size {
                    call.unsupported("writing elsewhere than at the end of standard output");
                    file.position = self.output_size;
                }
                self.output_size = self.output_size.wrapping_add(bytes.len() as u32);
                call.emit(Event::Output(bytes.to_vec()));
                bytes.len()
            }
        };
        call.spend(BYTE_CLOCKS * bytes.len() as u64);
        file.position = file.position.wrapping_add(count as u32);
        file.written = true;
        Ok(count)
    }
}
