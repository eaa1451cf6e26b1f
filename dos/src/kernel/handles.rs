//! File handles. A handle indexes a table in the PSP, whose byte indexes the kernel's open files.

use super::directory::settable;
use super::error::{DosError, Served};
use super::paths::Named;
use super::streams::{Device, Stream};
use super::{Kernel, ds_dx, memory, psp, read_until, report, write_asciiz};
use crate::drive::{DriveError, NodeId, Stamp, attribute};
use crate::saved::{stored_enum, stored_struct, v1};
use crate::service::{Call, Far};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    Both,
}

/// Duplicated and inherited handles share one of these, and so its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OpenFile {
    pub stream: Stream,
    pub position: u32,
    /// For a device: no line editing, and no meaning for Ctrl-C or Ctrl-Z.
    pub binary: bool,
    pub written: bool,
    pub access: Access,
    inherited: bool,
    /// A date that the program has set, which later writes do not replace.
    pub stamp: Option<Stamp>,
    pub handles: u32,
}

stored_enum!(Access => v1::Access { Read, Write, Both });
stored_struct!(OpenFile => v1::OpenFile { stream, position, binary, written, access, inherited, stamp, handles });

impl OpenFile {
    pub fn new(stream: Stream, access: Access) -> Self {
        Self {
            stream,
            position: 0,
            binary: false,
            written: false,
            access,
            inherited: true,
            stamp: None,
            handles: 1,
        }
    }
}

/// The files that are open at the start, and which of them each of the first five handles leads to.
/// As in DOS, the handles that lead to CON share one file, and so its binary mode.
pub(super) fn standard_files(redirected: bool) -> (Vec<Option<OpenFile>>, [u8; 5]) {
    const AUX: u8 = 0;
    const CON: u8 = 1;
    const PRN: u8 = 2;
    let device = |device| OpenFile::new(Stream::Device(device), Access::Both);
    let console = OpenFile { handles: if redirected { 1 } else { 3 }, ..device(Device::Console) };
    let mut files = vec![Some(device(Device::Serial)), Some(console), Some(device(Device::Printer))];
    if !redirected {
        return (files, [CON, CON, CON, AUX, PRN]);
    }
    files.push(Some(OpenFile::new(Stream::HostInput, Access::Read)));
    files.push(Some(OpenFile::new(Stream::HostOutput, Access::Both)));
    (files, [3, 4, CON, AUX, PRN])
}

impl Kernel {
    fn handle_count(&self, call: &mut Call) -> u16 {
        call.read16(Far::new(self.psp, psp::HANDLE_COUNT))
    }

    /// Where a handle's byte is.
    fn slot(&self, call: &mut Call, handle: u16) -> Result<Far, DosError> {
        let table = call.read_far(Far::new(self.psp, psp::HANDLE_TABLE));
        (handle < self.handle_count(call)).then_some(table.plus(handle)).ok_or(DosError::InvalidHandle)
    }

    /// The index and the state of a handle's file.
    pub(super) fn file(&self, call: &mut Call, handle: u16) -> Result<(u8, OpenFile), DosError> {
        let slot = self.slot(call, handle)?;
        let index = call.read8(slot);
        Ok((index, self.files.get(usize::from(index)).copied().flatten().ok_or(DosError::InvalidHandle)?))
    }

    /// Works on a handle's file, and keeps the changes if that succeeds.
    pub(super) fn with_file<T>(
        &mut self,
        call: &mut Call,
        handle: u16,
        work: impl FnOnce(&mut Self, &mut Call, &mut OpenFile) -> Served<T>,
    ) -> Served<T> {
        let (index, mut file) = self.file(call, handle)?;
        let result = work(self, call, &mut file)?;
        self.set_file(call, index, Some(file));
        Ok(result)
    }

    fn set_file(&mut self, call: &mut Call, index: u8, file: Option<OpenFile>) {
        self.files[usize::from(index)] = file;
        self.show_file(call, index, file);
    }

    fn handle_table(&self, call: &mut Call) -> Vec<u8> {
        let (table, count) = (call.read_far(Far::new(self.psp, psp::HANDLE_TABLE)), self.handle_count(call));
        call.spend(super::BYTE_CLOCKS * u64::from(count));
        call.read_bytes(table, count.into())
    }

    fn free_handle(&self, call: &mut Call) -> Result<u16, DosError> {
        let handle = self.handle_table(call).iter().position(|&index| index == psp::CLOSED);
        handle.map(|handle| handle as u16).ok_or(DosError::TooManyOpenFiles)
    }

    /// Returns a new handle in AX. `open` runs only once there is a handle to give, since it may empty a file.
    fn open_with(
        &mut self,
        call: &mut Call,
        open: impl FnOnce(&mut Self, &mut Call) -> Served<OpenFile>,
    ) -> Served {
        let handle = self.free_handle(call)?;
        let slot = self.slot(call, handle)?;
        let index = self.files.iter().position(Option::is_none).unwrap_or(self.files.len());
        if index >= usize::from(psp::CLOSED) {
            return Err(DosError::TooManyOpenFiles.into());
        }
        let file = open(self, call)?;
        self.files.resize(self.files.len().max(index + 1), None);
        self.files[index] = Some(file);
        self.show_new_file(call, index as u8);
        call.write8(slot, index as u8);
        call.regs.ax = handle;
        Ok(())
    }

    /// 3Ch.
    pub(super) fn create(&mut self, call: &mut Call) -> Served {
        self.open_with(call, |kernel, call| {
            let named = kernel.named(call, ds_dx(call));
            let stream = match named.map_err(|_| DosError::PathNotFound)? {
                Named::Device(device) => Stream::Device(device),
                Named::Entry(path) => {
                    let stamp = kernel.stamp(call);
                    Stream::File(kernel.drive.create(&path, settable(call.regs.cx)?, stamp)?)
                }
            };
            Ok(OpenFile::new(stream, Access::Both))
        })
    }

    /// 5Bh.
    pub(super) fn create_new(&mut self, call: &mut Call) -> Served {
        if self.file_path(call, ds_dx(call)).is_ok_and(|path| self.drive.find(&path).is_ok()) {
            return Err(DosError::FileExists.into());
        }
        self.create(call)
    }

    /// 5Ah. DOS makes the name from the time; counting up gives the same names in every run.
    pub(super) fn create_temporary(&mut self, call: &mut Call) -> Served {
        let mut directory = read_until(call, ds_dx(call), 0, 128).ok_or(DosError::PathNotFound)?;
        if !matches!(directory.last(), None | Some(b'\\' | b'/' | b':')) {
            directory.push(b'\\');
        }
        for _ in 0..=u16::MAX {
            let number = self.temporary_files;
            self.temporary_files = number.wrapping_add(1);
            write_asciiz(call, ds_dx(call), &[&directory, format!("TMP{number:05}").as_bytes()].concat());
            let path = self.file_path(call, ds_dx(call))?;
            if self.drive.find(&path) == Err(DriveError::FileNotFound) {
                return self.create(call);
            }
        }
        Err(DosError::AccessDenied.into())
    }

    /// 3Dh. Sharing modes mean nothing without SHARE.
    pub(super) fn open(&mut self, call: &mut Call) -> Served {
        const PRIVATE: u8 = 0x80;
        let mode = call.regs.al();
        let access = *[Access::Read, Access::Write, Access::Both]
            .get(usize::from(mode & 7))
            .ok_or(DosError::InvalidAccess)?;
        self.open_with(call, |kernel, call| {
            let stream = match kernel.named(call, ds_dx(call))? {
                Named::Device(device) => Stream::Device(device),
                Named::Entry(path) => {
                    if access != Access::Read
                        && kernel.drive.find(&path)?.1.attributes & attribute::READ_ONLY != 0
                    {
                        return Err(DosError::AccessDenied.into());
                    }
                    Stream::File(kernel.drive.open(&path)?)
                }
            };
            Ok(OpenFile { inherited: mode & PRIVATE == 0, ..OpenFile::new(stream, access) })
        })
    }

    fn save(&mut self, call: &mut Call, file: OpenFile) {
        if let Stream::File(id) = file.stream {
            file.stamp.inspect(|&stamp| self.drive.set_stamp(id, stamp));
            report(call, self.drive.save(id));
        }
    }

    /// 3Eh. Closing any one of a file's handles saves it, which is how programs flushed before DOS 3.3.
    pub(super) fn close(&mut self, call: &mut Call, handle: u16) -> Result<(), DosError> {
        let (index, file) = self.file(call, handle)?;
        let slot = self.slot(call, handle)?;
        call.write8(slot, psp::CLOSED);
        self.set_file(
            call,
            index,
            (file.handles > 1).then(|| OpenFile { handles: file.handles - 1, ..file }),
        );
        self.save(call, file);
        if let Stream::File(id) = file.stream {
            self.release_if_closed(id);
        }
        Ok(())
    }

    pub(super) fn release_if_closed(&mut self, id: NodeId) {
        if !self.files.iter().flatten().any(|file| file.stream == Stream::File(id)) {
            self.drive.release(id);
        }
    }

    pub(super) fn close_all(&mut self, call: &mut Call) {
        for handle in 0..self.handle_table(call).len() {
            // Those that are not open fail, and need nothing.
            self.close(call, handle as u16).ok();
        }
    }

    /// 68h.
    pub(super) fn commit(&mut self, call: &mut Call) -> Served {
        let (_, file) = self.file(call, call.regs.bx)?;
        self.save(call, file);
        Ok(())
    }

    /// 3Fh.
    pub(super) fn read(&mut self, call: &mut Call) -> Served {
        let bytes = self.with_file(call, call.regs.bx, |kernel, call, file| match file.access {
            Access::Write => Err(DosError::AccessDenied.into()),
            _ => kernel.read_stream(call, file, call.regs.cx.into()),
        })?;
        // DOS normalises the pointer, so a transfer runs on past the end of its segment.
        call.write_linear(ds_dx(call).linear(), &bytes);
        call.regs.ax = bytes.len() as u16;
        Ok(())
    }

    /// 40h.
    pub(super) fn write(&mut self, call: &mut Call) -> Served {
        let start = ds_dx(call).linear();
        let addresses = (start..).take(call.regs.cx.into());
        let bytes: Vec<u8> =
            addresses.map(|at| call.read8(Far::new((at >> 4) as u16, at as u16 & 0xF))).collect();
        call.regs.ax = self.write_handle(call, call.regs.bx, &bytes)? as u16;
        Ok(())
    }

    pub(super) fn write_handle(&mut self, call: &mut Call, handle: u16, bytes: &[u8]) -> Served<usize> {
        self.with_file(call, handle, |kernel, call, file| match file.access {
            Access::Read => Err(DosError::AccessDenied.into()),
            _ => kernel.write_stream(call, file, bytes),
        })
    }

    /// 42h. A position before the start is no error; it wraps, and lies past the end.
    pub(super) fn seek(&mut self, call: &mut Call) -> Served {
        self.with_file(call, call.regs.bx, |kernel, call, file| {
            let origin = match call.regs.al() {
                0 => 0,
                1 => file.position,
                2 => kernel.size_of(file.stream)?,
                _ => return Err(DosError::InvalidFunction.into()),
            };
            let distance = u32::from(call.regs.cx) << 16 | u32::from(call.regs.dx);
            file.position =
                if matches!(file.stream, Stream::Device(_)) { 0 } else { origin.wrapping_add(distance) };
            (call.regs.dx, call.regs.ax) = ((file.position >> 16) as u16, file.position as u16);
            Ok(())
        })
    }

    /// 57h.
    pub(super) fn file_stamp(&mut self, call: &mut Call) -> Served {
        self.with_file(call, call.regs.bx, |kernel, call, file| {
            match call.regs.al() {
                0 => {
                    let status =
                        if let Stream::File(id) = file.stream { kernel.drive.status(id) } else { None };
                    let stamp = file
                        .stamp
                        .or(status.map(|status| status.stamp))
                        .unwrap_or_else(|| kernel.stamp(call));
                    (call.regs.cx, call.regs.dx) = (stamp.time, stamp.date);
                }
                1 => file.stamp = Some(Stamp { time: call.regs.cx, date: call.regs.dx }),
                _ => return Err(DosError::InvalidFunction.into()),
            }
            Ok(())
        })
    }

    fn share(&mut self, call: &mut Call, index: u8, slot: Far) {
        if let Some(file) = self.files[usize::from(index)] {
            self.set_file(call, index, Some(OpenFile { handles: file.handles.saturating_add(1), ..file }));
            call.write8(slot, index);
        }
    }

    /// 45h.
    pub(super) fn duplicate(&mut self, call: &mut Call) -> Served {
        let (index, _) = self.file(call, call.regs.bx)?;
        call.regs.ax = self.free_handle(call)?;
        let slot = self.slot(call, call.regs.ax)?;
        self.share(call, index, slot);
        Ok(())
    }

    /// 46h.
    pub(super) fn redirect(&mut self, call: &mut Call) -> Served {
        let (index, _) = self.file(call, call.regs.bx)?;
        let slot = self.slot(call, call.regs.cx)?;
        if call.regs.bx != call.regs.cx {
            self.close(call, call.regs.cx).ok();
            self.share(call, index, slot);
        }
        // Undocumented: like 45h, this returns the new handle (as DOSBox does).
        call.regs.ax = call.regs.cx;
        Ok(())
    }

    pub(super) fn inherit_handles(&mut self, call: &mut Call, child: u16) {
        for handle in 0..psp::DEFAULT_HANDLE_COUNT {
            if let Ok((index, OpenFile { inherited: true, .. })) = self.file(call, handle) {
                self.share(call, index, Far::new(child, psp::HANDLES + handle));
            }
        }
    }

    /// 67h. A table of more than 20 handles moves out of the PSP, into a block of its own.
    pub(super) fn set_handle_count(&mut self, call: &mut Call) -> Served {
        let count = call.regs.bx.max(psp::DEFAULT_HANDLE_COUNT);
        let mut table = self.handle_table(call);
        if table.iter().skip(count.into()).any(|&index| index != psp::CLOSED) {
            return Err(DosError::TooManyOpenFiles.into());
        }
        table.resize(count.into(), psp::CLOSED);
        let new = match count {
            psp::DEFAULT_HANDLE_COUNT => Far::new(self.psp, psp::HANDLES),
            _ => Far::new(self.allocate(call, count.div_ceil(16))?, 0),
        };
        let old = call.read_far(Far::new(self.psp, psp::HANDLE_TABLE));
        if old.offset == 0 {
            // It may be the program's own, and no block.
            memory::free(call, old.segment).ok();
        }
        call.write_bytes(new, &table);
        call.write16(Far::new(self.psp, psp::HANDLE_COUNT), count);
        call.write_far(Far::new(self.psp, psp::HANDLE_TABLE), new);
        Ok(())
    }
}
