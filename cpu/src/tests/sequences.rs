//! Instructions and situations that have no trace.

use iced_x86::code_asm::*;

use super::board::{BusLog, CODE_SEGMENT, DEVICE_SEGMENT, NOP, TestBoard};
use crate::{Cpu, CycleKind, Registers, WaitStates, flag, linear};

pub fn assemble(program: impl FnOnce(&mut CodeAssembler) -> Result<(), IcedError>) -> Vec<u8> {
    let mut assembler = CodeAssembler::new(16).unwrap();
    program(&mut assembler).unwrap();
    assembler.assemble(0).unwrap()
}

/// A processor that starts as the traces do, with a full queue.
pub fn prefetched(board: &TestBoard, registers: &Registers) -> Cpu {
    Cpu::with_queue(registers, &board.memory[linear(registers.cs, registers.ip) as usize..][..6])
}

fn after_steps(
    code: &[u8],
    steps: usize,
    set_up: impl FnOnce(&mut Registers, &mut TestBoard),
) -> (Cpu, TestBoard, BusLog) {
    let (mut board, mut registers) = TestBoard::with_code(code);
    set_up(&mut registers, &mut board);
    let mut cpu = prefetched(&board, &registers);
    let log = BusLog::of_steps(&mut cpu, &mut board, steps);
    (cpu, board, log)
}

#[test]
fn movsw_takes_as_long_as_movsb_plus_four_for_each_odd_address() {
    for (source, target, clocks) in
        [(0x100, 0x200, 18), (0x101, 0x200, 22), (0x100, 0x201, 22), (0x101, 0x201, 26)]
    {
        let (cpu, board, _) = after_steps(&[0xA5], 1, |registers, board| {
            (registers.si, registers.di) = (source, target);
            board.load(linear(CODE_SEGMENT, source), &[0x34, 0x12]);
        });
        assert_eq!(board.word(CODE_SEGMENT, target), 0x1234);
        assert_eq!((cpu.registers().si, cpu.registers().di, cpu.clock()), (source + 2, target + 2, clocks));
    }
}

#[test]
fn rep_movsw_runs_backwards_and_past_the_counts_in_the_traces() {
    let (cpu, board, _) = after_steps(&[0xF3, 0xA5], 1, |registers, board| {
        (registers.si, registers.di, registers.cx, registers.flags) = (0x1000, 0x3000, 300, flag::DIRECTION);
        board.load(linear(CODE_SEGMENT, 0x1000 - 598), &[0x34, 0x12]);
    });
    assert_eq!(board.word(CODE_SEGMENT, 0x3000 - 598), 0x1234);
    assert_eq!((cpu.registers().di, cpu.registers().cx, cpu.clock()), (0x3000 - 600, 0, 11 + 300 * 17));
}

#[test]
fn a_shift_uses_all_of_cl() {
    let (cpu, ..) = after_steps(&[0xD3, 0xD0], 1, |registers, _| (registers.ax, registers.cx) = (1, 254));
    // RCL AX goes round 17 bits.
    assert_eq!((cpu.registers().ax, cpu.registers().flag(flag::CARRY), cpu.clock()), (0, true, 8 + 4 * 254));
}

#[test]
fn rep_negates_a_signed_product() {
    let (cpu, ..) = after_steps(&[0xF3, 0xF6, 0xEB], 1, |registers, _| (registers.ax, registers.bx) = (6, 7));
    assert_eq!(cpu.registers().ax as i16, -42);
}

#[test]
fn a_write_to_a_queued_byte_does_not_change_what_executes() {
    const INC_BX: u16 = 0x43;
    const STOSB: u8 = 0xAA;
    // STOSB's write begins with bytes 1 to 5 queued, and the fetch of byte 6 not yet decided.
    for (target, executed) in [(1, 0), (5, 0), (6, 1), (9, 1)] {
        let (cpu, board, _) =
            after_steps(&[STOSB], 12, |registers, _| (registers.ax, registers.di) = (INC_BX, target));
        assert_eq!(board.word(CODE_SEGMENT, target) & 0xFF, INC_BX);
        assert_eq!(cpu.registers().bx, executed, "byte {target}");
    }
}

#[test]
fn pop_cs_runs_on_through_the_queue() {
    const OTHER: u16 = 0x2000;
    let (cpu, ..) = after_steps(&[0x0F, 0x40, 0x40, 0x40, 0x40, 0x40, 0x40], 9, |registers, board| {
        board.load(linear(CODE_SEGMENT, registers.sp), &OTHER.to_le_bytes());
        board.load(linear(OTHER, 0), &[0x43; 16]);
    });
    let registers = cpu.registers();
    assert_eq!((registers.cs, registers.ax, registers.bx), (OTHER, 5, 3));
}

#[test]
fn a_word_at_the_end_of_a_segment_wraps_within_it() {
    let (_, board, _) = after_steps(&[0x26, 0xA3, 0xFF, 0xFF], 1, |registers, _| {
        (registers.ax, registers.es) = (0x1234, 0x3000)
    });
    assert_eq!([0x3FFFF, 0x30000, 0x40000].map(|address| board.memory[address]), [0x34, 0x12, NOP]);
}

#[test]
fn wait_states_stretch_a_cycle_by_the_byte() {
    let clocks = |code: &[u8], wait_states| {
        let (cpu, _, log) = after_steps(code, 1, |registers, board| {
            (registers.ds, board.wait_states) = (DEVICE_SEGMENT, wait_states);
        });
        let waited: u32 = log.cycles.iter().map(|cycle| cycle.wait_states).sum();
        (cpu.clock(), waited)
    };
    let slow = WaitStates { device: 5, port: 3 };
    let cases: [(&[u8], u32); 7] = [
        (&[0xA0, 0, 0], 5),
        (&[0xA1, 0, 0], 10),
        (&[0xA3, 1, 0], 10),
        (&[0x80, 0x07, 1], 10),
        (&[0xEC], 3),
        (&[0xEF], 6),
        (&[0x50], 0),
    ];
    for (code, waited) in cases {
        let (unhindered, _) = clocks(code, WaitStates::default());
        assert_eq!(clocks(code, slow), (unhindered + u64::from(waited), waited), "{code:02X?}");
    }
}

#[test]
fn lock_is_a_two_clock_prefix_and_wait_finds_no_coprocessor() {
    for (code, ip, clocks) in [(&[0xF0, 0x40][..], 2, 4), (&[0xF1, 0x40], 2, 4), (&[0x9B], 1, 3)] {
        let (cpu, ..) = after_steps(code, 1, |_, _| {});
        assert_eq!((cpu.registers().ip, cpu.clock()), (ip, clocks));
    }
}

#[test]
fn rom_ignores_writes() {
    let (_, board, log) = after_steps(&[0xA2, 0, 0], 1, |registers, _| registers.ds = 0xF000);
    assert_eq!((log.cycles_of(CycleKind::MemoryWrite).len(), board.memory[0xF0000]), (1, NOP));
}

#[test]
fn a_segment_full_of_prefixes_still_reaches_the_deadline() {
    let (mut board, registers) = TestBoard::with_code(&[0x26; 0x10000]);
    let stop = Cpu::new(&registers).run(&mut board, 1000, &Default::default(), &mut Default::default());
    assert_eq!(stop, crate::Stop::Deadline);
}

#[test]
fn a_stored_processor_with_an_impossible_bus_unit_is_refused() {
    let state = Cpu::new(&Registers::default()).state();
    let unit = state.bus_unit;
    assert!(Cpu::from_state(state).is_some());
    for bus_unit in [
        crate::BusUnit { length: 7, ..unit },
        crate::BusUnit { length: 6, scheduled: Some(0), ..unit },
        crate::BusUnit { arriving: 1, ..unit },
        crate::BusUnit { free_at: 1000, ..unit },
        crate::BusUnit { clock: u64::MAX, ..unit },
    ] {
        assert_eq!(Cpu::from_state(crate::State { bus_unit, ..state }), None, "{bus_unit:?}");
    }
}
