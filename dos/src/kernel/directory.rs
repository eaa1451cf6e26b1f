//! Functions that take a path and open nothing: directories, deleting, renaming, attributes.

use super::error::{DosError, DosResult};
use super::paths::{PathTarget, is_short_enough};
use super::{Kernel, disk, ds_dx, report_changes, write_asciiz};
use crate::address::FarPtr;
use crate::drive::{Path, attribute};
use crate::service::CallContext;

/// The attributes that a program may give to a file.
pub(super) fn settable(attributes: u16) -> Result<u8, DosError> {
    let allowed = attribute::READ_ONLY | attribute::HIDDEN | attribute::SYSTEM | attribute::ARCHIVE;
    Some(attributes as u8).filter(|attributes| attributes & !allowed == 0).ok_or(DosError::AccessDenied)
}

impl Kernel {
    fn directory_path(&mut self, call: &mut CallContext) -> Result<Path, DosError> {
        self.file_path(call, ds_dx(call)).ok().filter(is_short_enough).ok_or(DosError::PathNotFound)
    }

    /// Function 39h: make a directory.
    pub(super) fn make_directory(&mut self, call: &mut CallContext) -> DosResult {
        let (path, stamp) = (self.directory_path(call)?, self.stamp(call));
        report_changes(call, [self.drive.make_directory(&path, stamp)?]);
        Ok(())
    }

    /// Function 3Ah: remove a directory.
    pub(super) fn remove_directory(&mut self, call: &mut CallContext) -> DosResult {
        let path = self.directory_path(call)?;
        if path == self.current_directory {
            return Err(DosError::CurrentDirectory.into());
        }
        report_changes(call, [self.drive.remove_directory(&path)?]);
        Ok(())
    }

    /// Function 3Bh: change the current directory.
    pub(super) fn change_directory(&mut self, call: &mut CallContext) -> DosResult {
        let path = self.directory_path(call)?;
        self.drive.require_directory(&path)?;
        self.current_directory = path;
        self.publish_current_directory(call);
        Ok(())
    }

    /// Function 47h: get the current directory.
    pub(super) fn get_directory(&self, call: &mut CallContext) -> DosResult {
        if !disk::exists(call.regs.dl()) {
            return Err(DosError::InvalidDrive.into());
        }
        write_asciiz(call, FarPtr::new(call.regs.ds, call.regs.si), &self.current_directory.bytes());
        call.regs.ax = 0x0100; // Undocumented, but programs rely on it.
        Ok(())
    }

    /// Function 41h: delete a file.
    pub(super) fn delete(&mut self, call: &mut CallContext) -> DosResult {
        let path = self.file_path(call, ds_dx(call))?;
        Ok(self.delete_file(call, &path)?)
    }

    pub(super) fn delete_file(&mut self, call: &mut CallContext, path: &Path) -> Result<(), DosError> {
        let (file, change) = self.drive.delete(path)?;
        self.release_if_closed(file);
        report_changes(call, [change]);
        Ok(())
    }

    /// Function 43h: get or set a file's attributes.
    pub(super) fn file_attributes(&mut self, call: &mut CallContext) -> DosResult {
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

    /// Function 56h: rename a file or directory.
    pub(super) fn rename(&mut self, call: &mut CallContext) -> DosResult {
        let from = self.file_path(call, ds_dx(call))?;
        match self.named(call, FarPtr::new(call.regs.es, call.regs.di))? {
            PathTarget::Entry(to) => Ok(self.rename_entry(call, &from, &to)?),
            PathTarget::Device(_) => Err(DosError::AccessDenied.into()),
        }
    }

    pub(super) fn rename_entry(
        &mut self,
        call: &mut CallContext,
        from: &Path,
        to: &Path,
    ) -> Result<(), DosError> {
        if self.current_directory.starts_with(from) {
            return Err(DosError::AccessDenied);
        }
        report_changes(call, self.drive.rename(from, to)?);
        Ok(())
    }
}
