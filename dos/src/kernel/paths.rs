//! From the text of a path to a place on the drive.

use super::error::{DosError, Served};
use super::streams::Device;
use super::{Kernel, read_until, write_asciiz};
use crate::drive::{Path, Pattern};
use crate::service::{Call, Far};

const MAX_TEXT: u16 = 128;
/// The longest directory that function 47h can return.
const MAX_DIRECTORY: usize = 63;

/// What a path names.
pub(super) enum Named {
    Device(Device),
    Entry(Path),
}

impl Kernel {
    /// Reads a path, and splits it into a directory and a last part that may have wildcards. The root has no
    /// last part. `..` goes by the text alone, and stops at the root as in DOSBox.
    pub(super) fn resolve(&self, call: &mut Call, at: Far) -> Result<(Path, Option<Pattern>), DosError> {
        let text = read_until(call, at, 0, MAX_TEXT).ok_or(DosError::PathNotFound)?;
        let text = match text.trim_ascii_end() {
            [] => return Err(DosError::FileNotFound),
            [b'C' | b'c', b':', rest @ ..] => rest,
            [_, b':', ..] => return Err(DosError::PathNotFound),
            // A device may be written with a colon, as in CON:.
            [name @ .., b':'] if Pattern::parse(name).and_then(Device::named).is_some() => name,
            text => text,
        };
        let is_separator = |byte: &u8| b"\\/".contains(byte);
        let start = if text.first().is_some_and(is_separator) { &[] } else { self.current_directory.names() };
        let mut parts: Vec<Option<Pattern>> = start.iter().map(|name| Some(name.pattern())).collect();
        for part in text.split(is_separator) {
            match part {
                b"" | b"." => {}
                b".." => drop(parts.pop()),
                _ => parts.push(Pattern::parse(part)),
            }
        }
        let last = parts.pop();
        let directory =
            parts.into_iter().try_fold(Path::default(), |path, part| Some(path.join(part?.name()?)));
        let directory = directory.filter(fits).ok_or(DosError::PathNotFound)?;
        Ok((directory, last.map(|pattern| pattern.ok_or(DosError::FileNotFound)).transpose()?))
    }

    /// A path without wildcards. Devices are in every directory that exists, and in `\DEV`.
    pub(super) fn named(&mut self, call: &mut Call, at: Far) -> Result<Named, DosError> {
        let (directory, Some(last)) = self.resolve(call, at)? else {
            return Ok(Named::Entry(Path::default()));
        };
        let device = Device::named(last);
        if device.is_none() || directory.bytes() != b"DEV" {
            self.drive.require_directory(&directory)?;
        }
        match device {
            Some(device) => Ok(Named::Device(device)),
            None => Ok(Named::Entry(directory.join(last.name().ok_or(DosError::FileNotFound)?))),
        }
    }

    /// A path for which a device will not do.
    pub(super) fn file_path(&mut self, call: &mut Call, at: Far) -> Result<Path, DosError> {
        match self.named(call, at)? {
            Named::Entry(path) => Ok(path),
            Named::Device(_) => Err(DosError::FileNotFound),
        }
    }

    /// 60h.
    pub(super) fn true_name(&self, call: &mut Call) -> Served {
        let (directory, last) = self.resolve(call, Far::new(call.regs.ds, call.regs.si))?;
        let parts = directory.names().iter().map(|name| name.pattern()).chain(last).map(Pattern::dotted);
        let text = [&b"C:\\"[..], &parts.collect::<Vec<_>>().join(&b'\\')].concat();
        write_asciiz(call, Far::new(call.regs.es, call.regs.di), &text);
        Ok(())
    }
}

/// Whether a directory's path is short enough for DOS.
pub(super) fn fits(directory: &Path) -> bool {
    directory.bytes().len() <= MAX_DIRECTORY
}
