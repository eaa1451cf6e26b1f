//! The files, devices and host streams that a handle can refer to, and reading and writing them.

use super::error::{DosResult, EarlyExit};
use super::handles::OpenFile;
use super::{BYTE_CLOCKS, Kernel};
use crate::bios::vector;
use crate::drive::{Contents, FileStatus, NamePattern, NodeId};
use crate::event::Event;
use crate::saved::{stored_enum, stored_struct, v1};
use crate::service::{CallContext, Completion};

pub(super) const END_OF_FILE: u8 = 0x1A;
/// Standard input ends here, so that asking for the size of an endless stream gets an answer.
pub(super) const MAX_INPUT_SIZE: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CharDevice {
    Console,
    Null,
    Printer,
    Serial,
}

impl CharDevice {
    pub const ALL: [Self; 4] = [Self::Console, Self::Null, Self::Printer, Self::Serial];

    /// The device that a name refers to. The extension is ignored, so `NUL.TXT` is NUL.
    pub fn named(name: NamePattern) -> Option<Self> {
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
    Device(CharDevice),
    /// The host's standard input and output, which the guest sees as files.
    HostInput,
    HostOutput,
}

/// The host's standard input so far. It is all kept, since a file can be read twice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct HostInput {
    bytes: Contents,
    ended: bool,
}

stored_enum!(CharDevice => v1::Device { Console, Null, Printer, Serial });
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

    /// Returns fewer than `count` bytes only at the end of input, so that the guest cannot tell in what pieces
    /// the host fed it.
    fn read(&self, position: u32, count: usize) -> DosResult<&[u8]> {
        let rest = self.bytes.get(position as usize..).unwrap_or_default();
        match rest.get(..count) {
            Some(all) => Ok(all),
            None if self.ended => Ok(rest),
            None => Err(EarlyExit::Complete(Completion::NeedsInput)),
        }
    }
}

impl Kernel {
    /// The directory entry of a stream that is a file on the drive.
    pub(super) fn status_of(&self, stream: Stream) -> Option<FileStatus> {
        if let Stream::File(id) = stream { self.drive.status(id) } else { None }
    }

    pub(super) fn size_of(&self, stream: Stream) -> DosResult<u32> {
        Ok(match stream {
            Stream::File(_) | Stream::Device(_) => self.status_of(stream).map_or(0, |status| status.size),
            Stream::HostInput => self.input.read(0, usize::MAX)?.len() as u32,
            Stream::HostOutput => self.output_size,
        })
    }

    /// The bytes at a file's position, which stays where it is. Devices have none.
    pub(super) fn bytes_ahead(&self, file: &OpenFile, count: usize) -> DosResult<&[u8]> {
        match file.stream {
            Stream::File(id) => Ok(self.drive.read(id, file.position, count)),
            Stream::HostInput => self.input.read(file.position, count),
            Stream::Device(_) | Stream::HostOutput => Ok(&[]),
        }
    }

    pub(super) fn read_stream(
        &mut self,
        call: &mut CallContext,
        file: &mut OpenFile,
        count: usize,
    ) -> DosResult<Vec<u8>> {
        let bytes = match file.stream {
            Stream::Device(CharDevice::Console) if file.binary => self.console.read_binary(call, count)?,
            Stream::Device(CharDevice::Console) => self.console.read_text(call, count)?,
            _ => self.bytes_ahead(file, count)?.to_vec(),
        };
        call.spend(BYTE_CLOCKS * bytes.len() as u64);
        file.position = file.position.wrapping_add(bytes.len() as u32);
        Ok(bytes)
    }

    /// Returns how many bytes were written. Writing none to a file truncates or extends it to the present
    /// position.
    pub(super) fn write_stream(
        &mut self,
        call: &mut CallContext,
        file: &mut OpenFile,
        bytes: &[u8],
    ) -> DosResult<usize> {
        let count = match file.stream {
            Stream::File(id) => {
                let stamp = self.stamp(call);
                if bytes.is_empty() {
                    self.drive.resize(id, file.position as usize, stamp);
                }
                self.drive.write(id, file.position, bytes, stamp)
            }
            Stream::Device(CharDevice::Console) => {
                let end = bytes.iter().position(|&byte| byte == END_OF_FILE && !file.binary);
                self.console.write_in_pieces(call, &bytes[..end.unwrap_or(bytes.len())])?;
                bytes.len()
            }
            Stream::Device(CharDevice::Printer) if call.is_hooked(vector::PRINTER) => {
                bytes.iter().for_each(|&byte| call.call_out(vector::PRINTER, [byte.into(), 0, 0, 0]));
                bytes.len()
            }
            Stream::Device(CharDevice::Serial) if call.is_hooked(vector::SERIAL) => {
                bytes
                    .iter()
                    .for_each(|&byte| call.call_out(vector::SERIAL, [0x0100 | u16::from(byte), 0, 0, 0]));
                bytes.len()
            }
            Stream::Device(CharDevice::Printer) if !bytes.is_empty() => {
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
