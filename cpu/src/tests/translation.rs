//! Machine code must do what the interpreter does. The random programs of the other tests run on it too, but they overwrite
//! most flags before anything looks at them. These stop straight after the instructions under test.

use proptest::prelude::*;

use super::board::{DEVICE_SEGMENT, TestBoard};
use super::fast_path::{run_until, step_until, work_once_warm};
use super::programs::{any_instruction, config, registers};
use crate::decode::{decode, has_modrm};
use crate::{AddressSet, Cache, Chip, Cpu, Registers, WaitStates, flag, linear};

const HLT: u8 = 0xF4;
/// Enough for a superblock of the slowest instructions to fit.
const CLOCKS: u64 = 4000;

/// Runs `code` and a HLT from each of `starts`, with one cache. Returns how often machine code was entered.
fn compare(
    chip: Chip,
    code: &[u8],
    starts: impl IntoIterator<Item = Registers>,
    boards: &mut [TestBoard; 2],
) -> u64 {
    let (mut cache, none) = (Cache::default(), AddressSet::new());
    for start in starts {
        boards
            .iter_mut()
            .for_each(|board| board.load(linear(start.cs, start.ip), &[code, &[HLT; 8]].concat()));
        let (mut fast, mut stepped) = (Cpu::of_chip(chip, &start), Cpu::of_chip(chip, &start));
        run_until(&mut fast, &mut boards[0], CLOCKS, &none, &mut cache);
        step_until(&mut stepped, &mut boards[1], CLOCKS, &none);
        assert_eq!(fast, stepped, "{chip:?}: {code:02X?} from {start:04X?}");
    }
    assert!(boards[0] == boards[1], "{chip:?}: {code:02X?}: memory or devices differ");
    cache.take_work().translations_entered
}

/// Memory holds bytes of every value, and nothing but HLT where a jump from the code is likely to land.
fn boards() -> ([TestBoard; 2], Registers) {
    let (mut board, start) = TestBoard::with_code(&vec![HLT; 1 << 16]);
    let noise: Vec<u8> = (0..1u32 << 16).map(|at| (at.wrapping_mul(0x9E37_79B9) >> 24) as u8).collect();
    board.load(0x3_0000, &noise);
    (board.wait_states, board.reads_differ) = (WaitStates { device: 3, port: 2 }, true);
    ([board.clone(), board], start)
}

#[test]
fn every_form_gives_the_same_on_awkward_values() {
    const VALUES: [u16; 9] = [0x0102, 0x0204, 0x0306, 0x0F10, 0, 0x8080, 0x7F7E, 0xFFFF, 0x0081];
    let mut untranslated = 0;
    for (chip, segment) in [(Chip::I8086, 0x3000), (Chip::I8086, DEVICE_SEGMENT), (Chip::I80286, 0x3000)] {
        let (mut boards, start) = boards();
        for opcode in 0..=0xFF {
            // With AH or SP, with BL or BX, and with [BX+SI+2].
            let modrms = (0..8).flat_map(|reg| [0xC4, 0xC3, 0x40].map(|rest| rest | reg << 3));
            for modrm in modrms.take(if has_modrm(opcode) { usize::MAX } else { 1 }) {
                // The CMC gives even an instruction that is interpreted a translation to follow.
                let mut code = vec![0xF5, opcode, modrm, 2, 0x83, 0x30, HLT, HLT];
                code.truncate(decode(chip, 1, |offset| code[usize::from(offset)]).next.into());
                let starts = (0..27).map(|turn: usize| {
                    let [ax, bx, dx, bp] = [turn, turn * 4 / 3, turn / 2, turn / 3].map(|at| VALUES[at % 9]);
                    let flags = (turn as u16).wrapping_mul(0x4D75) & !flag::TRAP;
                    let cx = [3, 3, 3, 3, 0, 1, 0x102, 8, 9, 16, 17, 31, 32, 33][turn % 14];
                    let (si, di, ds, es, ss) = (dx & !1, bp & !1, segment, segment, 0x3000);
                    Registers { ax, bx, cx, dx, bp, si, di, ds, es, ss, flags, ..start }
                });
                untranslated += u32::from(compare(chip, &code, starts, &mut boards) == 0);
            }
        }
    }
    assert_eq!(untranslated, 0);
}

proptest! {
    #![proptest_config(config(1500))]

    /// Flags pass from one instruction to the next in the host's, in the frame or through a handler.
    #[test]
    fn a_few_instructions_in_a_row_give_the_same(
        (chip, instructions) in prop::sample::select(vec![Chip::I8086, Chip::I80286])
            .prop_flat_map(|chip| (Just(chip), prop::collection::vec(any_instruction(chip), 2..5))),
        starts in prop::collection::vec(registers(), 6),
    ) {
        // Each start comes again once its case has been translated.
        compare(chip, &instructions.concat(), starts.iter().flat_map(|&start| [start; 4]), &mut boards().0);
    }
}

#[test]
fn a_loop_with_branches_and_returns_stays_in_machine_code() {
    // INC AX; TEST AL, 4; JZ over one CALL; another CALL; and back. The subroutine is INC BX and RET.
    let code = [0x40, 0xA8, 4, 0x74, 3, 0xE8, 5, 0, 0xE8, 2, 0, 0xEB, 0xF3, 0x43, 0xC3];
    assert!((1..20).contains(&work_once_warm(&code).translations_entered));
}
