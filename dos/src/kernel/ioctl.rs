//! Function 44h (IOCTL), which describes handles and drives and sets a device's binary mode.

use super::error::{DosError, DosResult, unsupported};
use super::handles::OpenFile;
use super::streams::{CharDevice, Stream};
use super::{DRIVE_C, Kernel, disk};
use crate::service::CallContext;

const BINARY: u16 = 0x20;
const NOT_WRITTEN: u16 = 0x40;

pub(super) fn information(file: OpenFile) -> u16 {
    let Stream::Device(device) = file.stream else {
        return u16::from(DRIVE_C) | if file.written { 0 } else { NOT_WRITTEN };
    };
    let kind = match device {
        CharDevice::Console => 0x80D3,
        CharDevice::Null => 0x8084,
        CharDevice::Printer | CharDevice::Serial => 0x80C0,
    };
    kind | if file.binary { BINARY } else { 0 }
}

impl Kernel {
    pub(super) fn ioctl(&mut self, call: &mut CallContext) -> DosResult {
        let (function, handle) = (call.regs.al(), call.regs.bx);
        if matches!(function, 0x04 | 0x05 | 0x08 | 0x09 | 0x0D..=0x0F) && !disk::exists(call.regs.bl()) {
            return Err(DosError::InvalidDrive.into());
        }
        match function {
            0x00 => {
                let word = information(self.file(call, handle)?.1);
                (call.regs.ax, call.regs.dx) = (word, word);
            }
            0x01 => self.with_file(call, handle, |_, call, file| match file.stream {
                _ if call.regs.dh() != 0 => Err(DosError::InvalidData.into()),
                Stream::Device(_) => {
                    file.binary = call.regs.dx & BINARY != 0;
                    Ok(())
                }
                _ => Err(DosError::InvalidFunction.into()),
            })?,
            0x06 => {
                let (_, file) = self.file(call, handle)?;
                let ready = self.peek_byte(call, &file)?.is_some();
                call.regs.set_al(if ready { 0xFF } else { 0 });
            }
            0x07 => {
                self.file(call, handle)?;
                call.regs.set_al(0xFF);
            }
            0x08 => call.regs.ax = 1,      // Not removable.
            0x09 => call.regs.dx = 0x0800, // Local.
            0x0A => call.regs.dx = information(self.file(call, handle)?.1) & 0x7FFF, // Local.
            0x0B => {}                     // The retry count for sharing violations, of which there are none.
            0x0E | 0x0F => call.regs.set_al(0), // The drive has only one letter.
            // No driver takes control strings.
            0x02..=0x05 => return Err(DosError::InvalidFunction.into()),
            _ => unsupported(call)?,
        }
        Ok(())
    }
}
