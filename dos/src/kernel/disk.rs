//! The functions that describe drive C: as a disk. It has a size and a parameter block, but no sectors to read.

use super::{DRIVE_C, Kernel, layout, system_tables};
use crate::drive::MAX_WRITTEN_BYTES;
use crate::service::CallContext;

pub(super) const SECTOR_SIZE: u16 = 512;
const SECTORS_PER_CLUSTER: u16 = 16;
const CLUSTER_SIZE: usize = SECTOR_SIZE as usize * SECTORS_PER_CLUSTER as usize;
/// One less than a power of two. With the power itself, a program that counts sectors in 16 bits would get 0.
const CLUSTERS: u16 = (MAX_WRITTEN_BYTES / CLUSTER_SIZE - 1) as u16;
const FIXED_DISK: u8 = 0xF8;
const MEDIA_BYTE: u16 = 0x16;

/// Whether a drive number, where 0 is the default and A: is 1, means C:.
pub(super) fn exists(drive: u8) -> bool {
    drive == 0 || drive == DRIVE_C + 1
}

/// Writes the drive parameter block.
pub(super) fn install(call: &mut CallContext) {
    let at = layout::DRIVE_PARAMETERS;
    call.write8(at, DRIVE_C);
    call.write16(at.plus(0x02), SECTOR_SIZE);
    call.write_bytes(at.plus(0x04), &[SECTORS_PER_CLUSTER as u8 - 1, SECTORS_PER_CLUSTER.ilog2() as u8]);
    call.write16(at.plus(0x0D), CLUSTERS + 1);
    call.write_far(at.plus(0x12), system_tables::DISK_DRIVER);
    call.write8(at.plus(MEDIA_BYTE), FIXED_DISK);
    call.write_bytes(at.plus(0x18), &[0xFF; 4]); // No next block.
}

/// Functions 1Bh and 1Ch: get a drive's allocation figures.
pub(super) fn allocation_info(call: &mut CallContext, drive: u8) {
    let regs = &mut call.regs;
    if !exists(drive) {
        return regs.set_al(0xFF);
    }
    let media = layout::DRIVE_PARAMETERS.plus(MEDIA_BYTE);
    regs.set_al(SECTORS_PER_CLUSTER as u8);
    (regs.cx, regs.dx, regs.ds, regs.bx) = (SECTOR_SIZE, CLUSTERS, media.segment, media.offset);
}

/// Functions 1Fh and 32h: get a drive's parameter block.
pub(super) fn parameter_block(call: &mut CallContext, drive: u8) {
    if exists(drive) {
        (call.regs.ds, call.regs.bx) = layout::DRIVE_PARAMETERS.parts();
    }
    call.regs.set_al(if exists(drive) { 0 } else { 0xFF });
}

/// INT 25h and 26h, which leave the caller's flags on its stack.
pub(super) fn refuse_sector_access(call: &mut CallContext, vector: u8) {
    const NO_RESPONSE_NOT_READY: u16 = 0x8002;
    call.unsupported(&format!("INT {vector:02X}h (disk sectors)"));
    call.push(call.regs.flags);
    call.regs.ax = NO_RESPONSE_NOT_READY;
    call.set_carry(true);
}

impl Kernel {
    /// Function 36h: get the free space.
    pub(super) fn free_space(&self, call: &mut CallContext) {
        let regs = &mut call.regs;
        if exists(regs.dl()) {
            let free = CLUSTERS.min((self.drive.free_bytes() / CLUSTER_SIZE) as u16);
            (regs.ax, regs.bx, regs.cx, regs.dx) = (SECTORS_PER_CLUSTER, free, SECTOR_SIZE, CLUSTERS);
        } else {
            regs.ax = 0xFFFF;
        }
    }
}
