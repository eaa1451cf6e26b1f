//! Functions that take a path and open nothing: directories, deleting, renaming, attributes.

use super::error::{DosError, Served};
use super::paths::{Named, fits};
use super::{Kernel, disk, ds_dx, report, write_asciiz};
use crate::drive::{Path, attribute};
use crate::service::{Call, Far};

/// The attributes that a program may give to a file.
pub(super) fn settable(attributes: u16) -> Result<u8, DosError> {
    let allowed = attribute::READ_ONLY | attribute::HIDDEN | attribute::SYSTEM | attribute::ARCHIVE;
    Some(attributes as u8).filter(|attributes| attributes & !allowed == 0).ok_or(DosError::AccessDenied)
}

impl Kernel {
    fn directory_path(&mut self, call: &mut Call) -> Result<Path, DosError> {
        self.file_path(call, ds_dx(call)).ok().filter(fits).ok_or(DosError::PathNotFound)
    }

    /// 39h.
    pub(super) fn make_directory(&mut self, call: &mut Call) -> Served {
        let (path, stamp) = (self.directory_path(call)?, self.stamp(call));
        report(call, [self.drive.make_directory(&path, stamp)?]);
        Ok(())
    }

    /// 3Ah.
    pub(super) fn remove_directory(&mut self, call: &mut Call) -> Served {
        let path = self.directory_path(call)?;
        if path == self.current_directory {
            return Err(DosError::CurrentDirectory.into());
        }
        report(call, [self.drive.remove_directory(&path)?]);
        Ok(())
    }

    /// 3Bh.
    pub(super) fn change_directory(&mut self, call: &mut Call) -> Served {
        let path = self.directory_path(call)?;
        self.drive.require_directory(&path)?;
        self.current_directory = path;
        self.show_current_directory(call);
        Ok(())
    }

    /// 47h.
    pub(super) fn get_directory(&self, call: &mut Call) -> Served {
        if !disk::exists(call.regs.dl()) {
            return Err(DosError::InvalidDrive.into());
        }
        write_asciiz(call, Far::new(call.regs.ds, call.regs.si), &self.current_directory.bytes());
        call.regs.ax = 0x0100; // Undocumented, and relied on.
        Ok(())
    }

    /// 41h.
    pub(super) fn delete(&mut self, call: &mut Call) -> Served {
        let path = self.file_path(call, ds_dx(call))?;
        Ok(self.delete_file(call, &path)?)
    }

    pub(super) fn delete_file(&mut self, call: &mut Call, path: &Path) -> Result<(), DosError> {
        let (file, change) = self.drive.delete(path)?;
        self.release_if_closed(file);
        report(call, [change]);
        Ok(())
    }

    /// 43h.
    pub(super) fn file_attributes(&mut self, call: &mut Call) -> Served {
        if call.regs.al() > 1 {
            return Err(DosError::InvalidFunction.into());
        }
        let path = self.file_path(call, ds_dx(call))?;
        if call.regs.al() == 0 {
            let is_root = path.names().is_empty();
            let attributes =
                if is_root { attribute::DIRECTORY } else { self.drive.find(&path)?.1.attributes };
            (call.regs.ax, call.regs.cx) = (attributes.into(), attributes.into());
        } else {
            let (file, _) = self.drive.find(&path)?;
            self.drive.set_attributes(file, settable(call.regs.cx)?);
        }
        Ok(())
    }

    /// 56h.
    pub(super) fn rename(&mut self, call: &mut Call) -> Served {
        let from = self.file_path(call, ds_dx(call))?;
        match self.named(call, Far::new(call.regs.es, call.regs.di))? {
            Named::Entry(to) => Ok(self.rename_entry(call, &from, &to)?),
            Named::Device(_) => Err(DosError::AccessDenied.into()),
        }
    }

    pub(super) fn rename_entry(&mut self, call: &mut Call, from: &Path, to: &Path) -> Result<(), DosError> {
        if self.current_directory.starts_with(from) {
            return Err(DosError::AccessDenied);
        }
        report(call, self.drive.rename(from, to)?);
        Ok(())
    }
}
