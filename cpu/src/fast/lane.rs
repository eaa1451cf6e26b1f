//! Narrow versions of the commonest handlers.
//!
//! A general handler allows for any access, so it makes calls, and has to save the host's registers first.
//! A narrow one begins by checking that its instruction is about to do the usual thing, and otherwise
//! passes it to the general one. It then runs the same code, on a core that takes that for granted.

use super::rehearsal::Remarks;
use super::untimed::Run;
use crate::decode::{Form, Instruction, Repeat};
use crate::register_file::Reg;
use crate::width::{Byte, Width, Word};
use crate::{Bus, MEMORY_SIZE, Region, linear};

pub(super) type Lane = u8;
pub(super) const GENERAL: Lane = 0;
/// Every access is to ordinary RAM, every word at an even address. A conditional jump is not taken.
pub(super) const USUAL: Lane = 1;
/// The one access is to a byte of device memory.
pub(super) const DEVICE: Lane = 2;
/// A conditional jump is taken.
pub(super) const TAKEN: Lane = 3;

pub(super) const fn exists(lane: Lane, Form { opcode, extension, memory }: Form) -> bool {
    match (lane, opcode) {
        (DEVICE, 0x86 | 0x88 | 0x8A) => memory,
        (DEVICE, 0xAA) | (USUAL | TAKEN, 0x70..=0x7F) => true,
        (USUAL, 0x00..=0x3F) if opcode & 7 < 4 => memory,
        (USUAL, 0x80 | 0x81 | 0x83..=0x8C | 0x8E | 0xC4..=0xC7) => memory,
        (USUAL, 0xF6 | 0xF7) => memory && extension < 4,
        (USUAL, 0xFE | 0xFF) => memory && extension < 2 || opcode == 0xFF && extension == 6,
        (USUAL, 0x06 | 0x07 | 0x0E | 0x16 | 0x1E | 0x1F | 0x50..=0x5F | 0xA0..=0xA3 | 0xAA..=0xAD) => true,
        (USUAL, 0x9A | 0xC2 | 0xC3 | 0xCA | 0xCB | 0xE8 | 0xEE | 0xEF) => true,
        _ => false,
    }
}

/// The lane for an instruction that is likely to do again what its rehearsal remarked on.
pub(super) fn choose(instruction: &Instruction, remarks: Remarks) -> Lane {
    match instruction.form.opcode {
        _ if instruction.repeat != Repeat::Never || remarks.split => GENERAL,
        _ if remarks.device => DEVICE,
        0x70..=0x7F if remarks.jumped => TAKEN,
        _ => USUAL,
    }
}

#[inline(always)]
pub(super) fn admits<B: Bus, const LANE: Lane>(run: &Run<B>, form: Form, instruction: &Instruction) -> bool {
    let registers = &run.registers;
    match (LANE, form.opcode) {
        (GENERAL, _) => true,
        (_, opcode @ 0x70..=0x7F) => registers.flags.satisfy(opcode) == (LANE == TAKEN),
        (_, opcode @ (0xEE | 0xEF)) => {
            // A word is written to a pair of ports.
            let port = registers.word(Reg::Dx);
            (opcode == 0xEE || port & 1 == 0) && run.bus.is_usual_port(port) && !run.watch.is_logging()
        }
        (DEVICE, opcode) => {
            let address = match opcode {
                0xAA => linear(registers.word(Reg::Es), registers.word(Reg::Di)),
                _ => linear(registers.word(instruction.segment), instruction.offset(registers)),
            };
            B::region(address) == Region::Device && !run.watch.is_logging()
        }
        (_, opcode) if opcode & 1 == 0 => stays_in_ram::<B, Byte>(run, form, instruction),
        _ => stays_in_ram::<B, Word>(run, form, instruction),
    }
}

/// `W` is what bit 0 of the opcode says.
#[inline(always)]
fn stays_in_ram<B: Bus, W: Width>(run: &Run<B>, form: Form, instruction: &Instruction) -> bool {
    let (registers, segment) = (&run.registers, instruction.segment);
    let operand = instruction.offset(registers);
    let stack = |bytes: i16| registers.word(Reg::Sp).wrapping_add_signed(bytes);
    let (reads, writes) = (can_read::<B, W>, can_write::<B, W>);
    let (reads_word, writes_word) = (can_read::<B, Word>, can_write::<B, Word>);
    match (form.opcode, form.extension) {
        // A direct call's target has been marked, so a push onto it is not ordinary.
        (0x06 | 0x0E | 0x16 | 0x1E | 0x50..=0x57 | 0xE8, _) => writes_word(run, Reg::Ss, stack(-2)),
        (0x9A, _) => writes_word(run, Reg::Ss, stack(-2)) && writes_word(run, Reg::Ss, stack(-4)),
        (0x07 | 0x1F | 0x58..=0x5F | 0xC2 | 0xC3, _) => reads_word(run, Reg::Ss, stack(0)),
        (0xCA | 0xCB, _) => reads_word(run, Reg::Ss, stack(0)) && reads_word(run, Reg::Ss, stack(2)),
        (0xFF, 6) => (!form.memory || reads(run, segment, operand)) && writes(run, Reg::Ss, stack(-2)),
        (0xA0 | 0xA1, _) => reads(run, segment, instruction.immediate),
        (0xA2 | 0xA3, _) => writes(run, segment, instruction.immediate),
        (0xAA | 0xAB, _) => writes(run, Reg::Es, registers.word(Reg::Di)),
        (0xAC | 0xAD, _) => reads(run, segment, registers.word(Reg::Si)),
        (0xC4 | 0xC5, _) => {
            reads_word(run, segment, operand) && reads_word(run, segment, operand.wrapping_add(2))
        }
        (0x8C, _) => writes_word(run, segment, operand),
        (0x8E, _) => reads_word(run, segment, operand),
        (0x38..=0x3B | 0x84 | 0x85 | 0x8A | 0x8B, _) | (0x80..=0x83, 7) | (0xF6 | 0xF7, 0 | 1) => {
            reads(run, segment, operand)
        }
        (opcode @ 0x00..=0x37, _) if opcode & 2 != 0 => reads(run, segment, operand),
        // What can be written can be read.
        _ => writes(run, segment, operand),
    }
}

#[inline(always)]
fn can_read<B: Bus, W: Width>(run: &Run<B>, segment: Reg, offset: u16) -> bool {
    aligned_address::<B, W>(run, segment, offset).is_some_and(Run::<B>::is_ram::<W>)
}

#[inline(always)]
fn can_write<B: Bus, W: Width>(run: &Run<B>, segment: Reg, offset: u16) -> bool {
    aligned_address::<B, W>(run, segment, offset).is_some_and(|address| run.watch.is_plain(address, W::WORD))
}

#[inline(always)]
fn aligned_address<B: Bus, W: Width>(run: &Run<B>, segment: Reg, offset: u16) -> Option<usize> {
    let address = 16 * usize::from(run.registers.word(segment)) + usize::from(offset);
    ((!W::WORD || offset & 1 == 0) && address + usize::from(W::BYTES) <= MEMORY_SIZE).then_some(address)
}
