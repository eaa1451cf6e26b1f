//! Upper bounds on clocks, which tell whether a route must end before the next interrupt.
//!
//! They allow for an empty queue and for every word being at an odd address. A loose bound costs only
//! speed; one too tight is caught by an assertion wherever a route is left, in a debug build.

use crate::WaitStates;
use crate::decode::{Form, Instruction};

/// What a conditional jump adds when it is taken.
pub(super) const MOST_CLOCKS_JUMPING: u64 = 24;

const PER_PREFIX: u64 = 8;
const IN_REGISTERS: u64 = 16;
const WITH_ONE_ACCESS: u64 = 36;
const WITH_OPERAND_IN_MEMORY: u64 = 72;
/// A division that ends in a divide error.
const LONGEST_BUT_SHIFTS: u64 = 320;
const SHIFTING: u64 = WITH_OPERAND_IN_MEMORY + 4 * 255;
const PER_TURN: u64 = 30;
/// That division reads an operand and a vector, and pushes three words.
const MOST_BYTES_MOVED: u64 = 12;

/// Includes the last turn of a repeat, but not the others.
pub(super) fn most_clocks(instruction: &Instruction, waits: WaitStates) -> u64 {
    let Form { opcode, extension, memory } = instruction.form;
    let (clocks, bytes_moved) = match (opcode, extension) {
        (0xD2 | 0xD3, _) => (SHIFTING, 4),
        (0xF6 | 0xF7, 4..) | (0xFE | 0xFF, 2..=5) | (0x9A | 0xCC..=0xCF | 0xD4 | 0xD5, _) => {
            (LONGEST_BUT_SHIFTS, MOST_BYTES_MOVED)
        }
        _ if memory => (WITH_OPERAND_IN_MEMORY, 4),
        (0xA4..=0xA7 | 0xAA..=0xAF | 0xC0..=0xC5 | 0xC8..=0xCB, _) => (WITH_OPERAND_IN_MEMORY, 4),
        (0x00..=0x3F, _) if opcode & 7 < 6 => (IN_REGISTERS, 0),
        (0x40..=0x4F | 0x70..=0x8E | 0x90..=0x99 | 0xA8 | 0xA9 | 0xB0..=0xBF | 0xD0 | 0xD1, _) => {
            (IN_REGISTERS, 0)
        }
        (0xE0..=0xE3 | 0xF5..=0xFD, _) | (0xFE | 0xFF, 0 | 1) => (IN_REGISTERS, 0),
        _ => (WITH_ONE_ACCESS, 2),
    };
    clocks + PER_PREFIX * u64::from(instruction.prefixes) + bytes_moved * u64::from(waits.slowest())
}

#[inline(always)]
pub(super) fn most_clocks_per_turn(waits: WaitStates) -> u64 {
    PER_TURN + 4 * u64::from(waits.device)
}

/// Whether the instruction may spend clocks that its signature does not show: a shift by CL, a
/// multiplication or a division.
pub(super) fn works_with_data(Form { opcode, extension, .. }: Form) -> bool {
    matches!((opcode, extension), (0xD2..=0xD5, _) | (0xF6 | 0xF7, 4..))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bus_unit::{BusUnit, Phase};
    use crate::decode::decode;
    use crate::tests::board::{Board, CODE_SEGMENT, DEVICE_SEGMENT};
    use crate::{Cpu, Registers, linear};

    /// Every phase that a unit can be in between instructions.
    fn phases(board: &Board, ip: u16) -> impl Iterator<Item = Phase> {
        let mut found = Vec::new();
        for (queued, idle) in (0..=6).flat_map(|queued| (0..16).map(move |idle| (queued, idle))) {
            let mut unit = BusUnit::new(CODE_SEGMENT, ip, &[0; 6][..queued]);
            unit.clock += idle;
            unit.await_byte(board, &mut ());
            found.push(unit.phase().0);
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(Phase)
    }

    #[test]
    fn no_instruction_outlasts_its_bound() {
        const MODRMS: [u8; 3] = [0xC3, 0x06, 0x81];
        let (mut board, start) = Board::with_code(&[]);
        board.wait_states = WaitStates { device: 9, port: 9 };
        let [ds, es, ss] = [DEVICE_SEGMENT; 3];
        let odd =
            Registers { ax: 0x7FFF, cx: 0xFF, dx: 1, bx: 0xFFFE, sp: 1, si: 1, di: 1, ds, es, ss, ..start };
        let modrms = || (0..8).flat_map(|extension| MODRMS.map(|modrm| modrm | extension << 3));
        for (ip, prefix) in [(0, &[][..]), (1, &[]), (0, &[0x26]), (1, &[0x26])] {
            let phases: Vec<_> = phases(&board, ip).collect();
            for (opcode, modrm) in (0..=0xFF).flat_map(|opcode| modrms().map(move |modrm| (opcode, modrm))) {
                let code = [prefix, &[opcode, modrm], &[1; 6]].concat();
                let instruction = decode(0, |offset| code[usize::from(offset)]);
                if matches!(opcode, 0xF2 | 0xF3) {
                    continue;
                }
                board.load(linear(CODE_SEGMENT, ip), &code);
                for &phase in &phases {
                    let mut cpu = Cpu::new(&Registers { ip, ..odd });
                    cpu.bus_unit = BusUnit::in_phase(phase, 0, CODE_SEGMENT, ip, &board);
                    cpu.step(&mut board, 0, &mut ());
                    let may_jump = matches!(instruction.form.opcode, 0x70..=0x7F | 0xE0..=0xE3);
                    let jumped = may_jump && cpu.registers().ip != ip + instruction.next;
                    let bound = most_clocks(&instruction, board.wait_states)
                        + MOST_CLOCKS_JUMPING * u64::from(jumped);
                    assert!(cpu.clock() <= bound, "{code:02X?} from {phase:?}: {} > {bound}", cpu.clock());
                }
            }
        }
    }
}
