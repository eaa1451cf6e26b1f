//! Upper bounds on the clocks of instructions. They tell whether a superblock is sure to end before the next
//! interrupt or the deadline. Everything here is a pure function.
//!
//! The bounds allow for an empty queue and for every word being at an odd address. A loose one costs only
//! speed. One that is too tight fails the test below.

use super::properties::operand::{ANY_MEMORY, DESTINATION, SECOND_WORD, SOURCE};
use super::properties::{OpcodeClass, OpcodeProperties};
use crate::bus::WaitStates;
use crate::bus_unit::REFILL_ON_80286;
use crate::chip::Chip;
use crate::decode::Instruction;
use crate::execute::clocks_286;

/// What a conditional jump adds to its [`max_clocks`] when it is taken.
pub(super) const MAX_CLOCKS_FOR_TAKEN_JUMP: u64 = 24;

const PER_PREFIX: u64 = 8;
const IN_REGISTERS: u64 = 16;
const WITH_ONE_ACCESS: u64 = 36;
/// Also enough for one access with an effective address to work out.
const WITH_TWO_ACCESSES: u64 = 72;
/// A division that ends in a divide error: the slowest instruction but for shifts by CL.
const WITH_INTERRUPT: u64 = 320;
/// That division reads an operand and a vector, and pushes three words.
const BYTES_MOVED_WITH_INTERRUPT: u64 = 12;
const BYTES_MOVED_BY_PUSHA: u64 = 16;
const SHIFT_BY_255: u64 = WITH_TWO_ACCESSES + 4 * 255;
const SHIFT_BY_31_ON_80286: u64 = 31;
const PER_ITERATION: u64 = 30;

/// The most clocks that an instruction can take. For a repeated string instruction, this includes the last iteration
/// but not the others.
pub(super) fn max_clocks(chip: Chip, instruction: &Instruction, waits: WaitStates) -> u64 {
    use OpcodeClass::*;
    let properties = OpcodeProperties::of(instruction.form);
    let (clocks, bytes_moved) = match properties.class {
        ShiftByCount => (SHIFT_BY_255, 4),
        Frame => (WITH_TWO_ACCESSES, BYTES_MOVED_BY_PUSHA),
        MultiplyDivide | IndirectCall | Interrupt => (WITH_INTERRUPT, BYTES_MOVED_WITH_INTERRUPT),
        Return => (WITH_TWO_ACCESSES, 4),
        _ if instruction.form.memory => (WITH_TWO_ACCESSES, 4),
        _ if properties.touches(SOURCE | DESTINATION | SECOND_WORD | ANY_MEMORY) => (WITH_TWO_ACCESSES, 4),
        class if class == Jump || properties.on_bus != 0 => (WITH_ONE_ACCESS, 2),
        _ => (IN_REGISTERS, 0),
    };
    let waits = bytes_moved * u64::from(waits.slowest());
    if chip != Chip::I80286 {
        return clocks + PER_PREFIX * u64::from(instruction.prefixes) + waits;
    }
    let added = match properties.class {
        ShiftByCount => SHIFT_BY_31_ON_80286,
        MultiplyDivide | Interrupt => u64::from(clocks_286::INTERRUPT) + REFILL_ON_80286,
        _ if properties.repeats(instruction) => PER_ITERATION,
        _ => REFILL_ON_80286,
    };
    // A word at an odd address takes two more clocks, which is one for each byte.
    u64::from(clocks_286::of(instruction.form, instruction)) + added + bytes_moved + waits
}

/// The most of those clocks that the instruction's timing inputs leave out. See [`super::guard::settling_clocks`].
pub(super) fn max_unrecorded_clocks(chip: Chip, class: OpcodeClass) -> u64 {
    match (class, chip) {
        (OpcodeClass::ShiftByCount, Chip::I80286) => SHIFT_BY_31_ON_80286,
        (_, Chip::I80286) => 0,
        (OpcodeClass::ShiftByCount, _) => SHIFT_BY_255,
        (OpcodeClass::MultiplyDivide, _) => WITH_INTERRUPT,
        _ => 0,
    }
}

/// The most clocks that one iteration of a repeated string instruction can take.
#[inline(always)]
pub(super) fn max_clocks_per_iteration(waits: WaitStates) -> u64 {
    PER_ITERATION + 4 * u64::from(waits.device)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bus_unit::{BusPhase, BusUnit};
    use crate::decode::decode;
    use crate::fast::segment_end::may_reach_segment_end;
    use crate::tests::board::{CODE_SEGMENT, DEVICE_SEGMENT, TestBoard};
    use crate::{Cpu, Registers, linear};

    /// Every phase that a unit can be in between instructions.
    fn phases(chip: Chip, board: &TestBoard, ip: u16) -> impl Iterator<Item = BusPhase> {
        let mut found = Vec::new();
        for (queued, idle) in (0..=6).flat_map(|queued| (0..16).map(move |idle| (queued, idle))) {
            let mut unit = BusUnit { chip, ..BusUnit::new(CODE_SEGMENT, ip, &[0; 6][..queued]) };
            unit.clock += idle;
            unit.await_byte(board, &mut ());
            found.push(unit.phase().0);
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(BusPhase)
    }

    #[test]
    fn no_instruction_outlasts_its_bound() {
        for chip in [Chip::I8086, Chip::I80286] {
            [0, 9].into_iter().for_each(|waits| check_bounds(chip, waits));
        }
    }

    fn check_bounds(chip: Chip, waits: u16) {
        const MODRMS: [u8; 3] = [0xC3, 0x06, 0x81];
        let (mut board, start) = TestBoard::with_code(&[]);
        board.wait_states = WaitStates { device: waits, port: waits };
        let [ds, es, ss] = [DEVICE_SEGMENT; 3];
        let odd = Registers {
            ax: 0x7FFF,
            cx: 0xFF,
            dx: 1,
            bx: 0xFFFE,
            sp: 0x101,
            si: 0x101,
            di: 0x101,
            ds,
            es,
            ss,
            ..start
        };
        let modrms = || (0..8).flat_map(|extension| MODRMS.map(|modrm| modrm | extension << 3));
        for (ip, prefix) in [(0, &[][..]), (1, &[]), (0, &[0x26]), (1, &[0x26])] {
            let phases: Vec<_> = phases(chip, &board, ip).collect();
            for (opcode, modrm) in (0..=0xFF).flat_map(|opcode| modrms().map(move |modrm| (opcode, modrm))) {
                let code = [prefix, &[opcode, modrm], &[1; 6]].concat();
                let instruction = decode(chip, 0, |offset| code[usize::from(offset)]);
                // What an 80286 leaves to the interpreter needs no bound.
                let properties = OpcodeProperties::of(instruction.form);
                let is_interpreted = properties.class == OpcodeClass::Interpreted
                    || instruction.form.opcode == 0xC8
                    || may_reach_segment_end(&odd.into(), properties, instruction.form.memory, &instruction);
                if matches!(opcode, 0xF2 | 0xF3) || chip == Chip::I80286 && is_interpreted {
                    continue;
                }
                board.load(linear(CODE_SEGMENT, ip), &code);
                for &phase in &phases {
                    let mut cpu = Cpu::new(&Registers { ip, ..odd });
                    cpu.bus_unit = BusUnit::in_phase(phase, 0, CODE_SEGMENT, ip, &board);
                    cpu.step(&mut board, 0, &mut ());
                    let may_jump = matches!(instruction.form.opcode, 0x70..=0x7F | 0xE0..=0xE3);
                    let jumped = may_jump && cpu.registers().ip != ip + instruction.next;
                    let bound = max_clocks(chip, &instruction, board.wait_states)
                        + MAX_CLOCKS_FOR_TAKEN_JUMP * u64::from(jumped);
                    assert!(cpu.clock() <= bound, "{code:02X?} from {phase:?}: {} > {bound}", cpu.clock());
                }
            }
        }
    }
}
