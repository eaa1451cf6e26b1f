//! Specialised handlers: which instructions have one, and what each must check. It only reads the
//! [`RunContext`].
//!
//! A general handler allows for any kind of access, so it contains calls to slow paths, and must save host
//! registers on entry. A specialised handler first checks that one [case](HandlerCase) applies, such as
//! "every access is to aligned RAM". Its [core](super::handler_core) then assumes the case, and so needs no
//! calls and collects no timing inputs.

use super::context::{RunContext, flat_address, is_ram, is_split};
use super::properties::operand::{DESTINATION, DIRECT, DX, PORT, RM, SECOND_WORD, SOURCE, STACK};
use super::properties::{OpcodeClass, OpcodeProperties};
use super::timing_pass::BusActivity;
use crate::address::linear;
use crate::bus::{Bus, Region};
use crate::decode::{Form, Instruction, Repeat};
use crate::register_file::Reg;

/// What a handler assumes. It is not an enum because it is used as a `const` parameter.
pub(super) type HandlerCase = u8;
/// Nothing: the general handler.
pub(super) const GENERAL: HandlerCase = 0;
/// Every memory access is to RAM that the write barrier does not guard, and every word is at an even address.
/// A port is [hot](Bus::is_hot_port). A conditional jump is not taken.
pub(super) const USUAL: HandlerCase = 1;
/// The instruction's only access is to one byte of device memory.
pub(super) const DEVICE: HandlerCase = 2;
/// A conditional jump is taken.
pub(super) const TAKEN: HandlerCase = 3;

/// Whether `form` has a handler for `case`. One that keeps to the registers needs none: its general handler
/// has no slow paths.
pub(super) const fn has_handler(case: HandlerCase, form: Form) -> bool {
    use OpcodeClass::*;
    let OpcodeProperties { class, word, reads, writes, on_bus } = OpcodeProperties::of(form);
    match (case, class) {
        (USUAL | TAKEN, ConditionalJump) => true,
        (USUAL, Move | Arithmetic | Difference | Compare | Call | Return) => on_bus != 0,
        (USUAL, InOut) => writes == PORT && reads & DX != 0,
        (DEVICE, Move) => !word && on_bus.is_power_of_two(),
        _ => false,
    }
}

/// The case that gives the timing inputs which `instruction` had when it was recorded, doing `activity`.
pub(super) fn choose(instruction: &Instruction, class: OpcodeClass, activity: BusActivity) -> HandlerCase {
    match class {
        _ if instruction.repeat != Repeat::Never || activity.split => GENERAL,
        _ if activity.device => DEVICE,
        OpcodeClass::ConditionalJump if activity.jumped => TAKEN,
        _ => USUAL,
    }
}

/// Whether `CASE` applies to the instruction that is about to be executed. `opcode` and `properties` are
/// constants, so in each handler only the checks for its own operands remain.
#[inline(always)]
pub(super) fn case_applies<B: Bus, const CASE: HandlerCase>(
    run: &RunContext<B>,
    opcode: u8,
    properties: OpcodeProperties,
    instruction: &Instruction,
) -> bool {
    let (registers, segment) = (&run.registers, instruction.segment);
    if matches!(properties.class, OpcodeClass::ConditionalJump) {
        return registers.flags.satisfy(opcode) == (CASE == TAKEN);
    } else if properties.touches(PORT) {
        let port = registers.word(Reg::Dx);
        return !is_split(properties.word, port) && run.bus.is_hot_port(port) && !run.barrier.has_undo_log();
    }
    // A direct call needs no check for pushing onto its own target: it gets this handler only if that is marked in
    // the barrier.
    let (sp, offset, pushes) =
        (registers.word(Reg::Sp), instruction.offset(registers), properties.writes & STACK != 0);
    let (first, second) = if pushes { (-2, -4) } else { (0, 2) };
    let (second_segment, second_offset) = if properties.touches(STACK) {
        (Reg::Ss, sp.wrapping_add_signed(second))
    } else {
        (segment, offset.wrapping_add(2))
    };
    let fits = operand_fits::<B, CASE>;
    fits(run, properties, RM, segment, offset)
        && fits(run, properties, DIRECT, segment, instruction.immediate)
        && fits(run, properties, SOURCE, segment, registers.word(Reg::Si))
        && fits(run, properties, DESTINATION, Reg::Es, registers.word(Reg::Di))
        && fits(run, properties, STACK, Reg::Ss, sp.wrapping_add_signed(first))
        && fits(run, properties, SECOND_WORD, second_segment, second_offset)
}

/// Whether `operand`, at `segment:offset`, is as `CASE` assumes. True if the instruction has no such operand
/// in memory.
#[inline(always)]
fn operand_fits<B: Bus, const CASE: HandlerCase>(
    run: &RunContext<B>,
    OpcodeProperties { word, writes, on_bus, .. }: OpcodeProperties,
    operand: u16,
    segment: Reg,
    offset: u16,
) -> bool {
    let segment = run.registers.word(segment);
    if on_bus & operand == 0 {
        return true;
    } else if CASE == DEVICE {
        // The general handler ends the search for an idle loop on any use of a device. This one leaves that
        // out.
        return B::region(linear(segment, offset)) == Region::Device && !run.barrier.has_undo_log();
    } else if is_split(word, offset) {
        return false;
    }
    let Some(address) = flat_address(word, segment, offset) else { return false };
    // The barrier allows writes only to RAM, so its check also covers an operand that is read first.
    if writes & operand != 0 { run.barrier.allows(address, word) } else { is_ram::<B>(address, word) }
}
