//! The program segment prefix: the 256 bytes before each program.

use crate::address::FarPtr;
use crate::service::CallContext;

pub(super) const PARAGRAPHS: u16 = 0x10;
pub(super) const SIZE: u16 = 0x100;

pub(super) const MEMORY_END: u16 = 0x02;
const CPM_CALL: u16 = 0x05;
/// INT 22h, 23h and 24h as they were when the process began. The first is where it returns to.
pub(super) const SAVED_VECTORS: u16 = 0x0A;
pub(super) const PARENT: u16 = 0x16;
pub(super) const HANDLES: u16 = 0x18;
pub(super) const ENVIRONMENT: u16 = 0x2C;
/// SS:SP during the process's latest call of DOS. It gets that stack back when a child ends.
pub(super) const SAVED_STACK: u16 = 0x2E;
pub(super) const HANDLE_COUNT: u16 = 0x32;
pub(super) const HANDLE_TABLE: u16 = 0x34;
const PREVIOUS_PSP: u16 = 0x38;
const FAR_CALL_ENTRY: u16 = 0x50;
pub(super) const FCBS: [u16; 2] = [0x5C, 0x6C];
pub(super) const COMMAND_TAIL: u16 = 0x80;

pub(super) const DEFAULT_HANDLE_COUNT: u16 = 20;
pub(super) const CLOSED: u8 = 0xFF;

/// Writes a PSP with no open handles and no arguments.
pub(super) fn build(call: &mut CallContext, psp: u16, memory_end: u16, parent: u16, environment: u16) {
    let field = |offset| FarPtr::new(psp, offset);
    call.write_bytes(field(0), &[0; SIZE as usize]);
    call.write_bytes(field(0), &[0xCD, 0x20]); // int 20h
    call.write16(field(MEMORY_END), memory_end);
    // A far call whose offset doubles as CP/M's "bytes in this segment". It wraps round to 0000:00C0.
    let paragraphs = memory_end.wrapping_sub(psp).min(0xFFF).saturating_sub(PARAGRAPHS);
    call.write8(field(CPM_CALL), 0x9A);
    call.write_far(field(CPM_CALL + 1), FarPtr::new(0x000C_u16.wrapping_sub(paragraphs), paragraphs << 4));
    save_vectors(call, psp);
    call.write16(field(PARENT), parent);
    call.write_bytes(field(HANDLES), &[CLOSED; DEFAULT_HANDLE_COUNT as usize]);
    call.write16(field(ENVIRONMENT), environment);
    call.write16(field(HANDLE_COUNT), DEFAULT_HANDLE_COUNT);
    call.write_far(field(HANDLE_TABLE), field(HANDLES));
    call.write_bytes(field(PREVIOUS_PSP), &[0xFF; 4]);
    call.write_bytes(field(FAR_CALL_ENTRY), &[0xCD, 0x21, 0xCB]); // int 21h; retf
    call.write8(field(COMMAND_TAIL + 1), b'\r');
}

fn vector_slots(psp: u16) -> impl Iterator<Item = (u8, FarPtr)> {
    (0x22..=0x24).zip((SAVED_VECTORS..).step_by(4).map(move |offset| FarPtr::new(psp, offset)))
}

pub(super) fn save_vectors(call: &mut CallContext, psp: u16) {
    for (vector, slot) in vector_slots(psp) {
        let handler = call.vector(vector);
        call.write_far(slot, handler);
    }
}

pub(super) fn restore_vectors(call: &mut CallContext, psp: u16) {
    for (vector, slot) in vector_slots(psp) {
        let handler = call.read_far(slot);
        call.set_vector(vector, handler);
    }
}
