//! INTR, NMI, the trap flag and HLT. The clock counts are those in Intel's manual.

use super::board::{BusLog, CODE_SEGMENT, NOP, SERVICE_VECTOR, STACK_TOP, TIMER_VECTOR, TestBoard, handler};
use super::sequences::prefetched;
use crate::execute::Vector;
use crate::{Cpu, CycleKind, flag, linear};

const STI: u8 = 0xFB;
const HLT: u8 = 0xF4;
const POP_SS: u8 = 0x17;
const MOV_SS_AX: [u8; 2] = [0x8E, 0xD0];

/// INTR rises once, at `request`.
fn boot(code: &[u8], flags: u16, request: u64) -> (Cpu, TestBoard) {
    let (mut board, mut registers) = TestBoard::with_code(code);
    (registers.flags, registers.ax, registers.cx, registers.di) = (flags, CODE_SEGMENT, 50, 0x2000);
    board.load(linear(CODE_SEGMENT, STACK_TOP), &CODE_SEGMENT.to_le_bytes());
    board.timer = (request, u64::MAX);
    (prefetched(&board, &registers), board)
}

#[test]
fn intr_is_acknowledged_twice_and_takes_61_clocks() {
    let (mut cpu, mut board) = boot(&[NOP], flag::INTERRUPT | flag::CARRY, 0);
    let log = BusLog::of_steps(&mut cpu, &mut board, 1);
    let [first, second] = log.cycles_of(CycleKind::InterruptAcknowledge)[..] else { panic!("{log:?}") };
    assert_eq!((second.start - first.start, second.data), (4 + 2, TIMER_VECTOR.into()));
    assert_eq!((cpu.address(), cpu.clock()), (handler(TIMER_VECTOR), 61));
    assert_eq!([6, 4, 2].map(|down| board.word(CODE_SEGMENT, STACK_TOP - down)), [0, CODE_SEGMENT, 0xF203]);
    assert!(!cpu.registers().flag(flag::INTERRUPT));
}

#[test]
fn intr_waits_for_the_interrupt_flag_and_one_instruction_after_sti() {
    let (mut cpu, mut board) = boot(&[NOP, STI, NOP, NOP], 0, 0);
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 6).interrupts, [(TIMER_VECTOR, 3)]);
}

#[test]
fn nmi_ignores_the_flag_comes_before_intr_and_takes_50_clocks() {
    for flags in [0, flag::INTERRUPT] {
        let (mut cpu, mut board) = boot(&[NOP], flags, 0);
        cpu.raise_nmi();
        let log = BusLog::of_steps(&mut cpu, &mut board, 1);
        assert_eq!((cpu.address(), cpu.clock()), (handler(Vector::NON_MASKABLE), 50));
        assert_eq!(log.cycles_of(CycleKind::InterruptAcknowledge), []);
        let later = BusLog::of_steps(&mut cpu, &mut board, 4).interrupts;
        assert_eq!(later, if flags == 0 { vec![] } else { vec![(TIMER_VECTOR, 0)] });
    }
}

#[test]
fn loading_a_segment_register_holds_off_every_interrupt_for_one_instruction() {
    for load in [&[POP_SS][..], &MOV_SS_AX] {
        let after_next = load.len() as u16 + 1;
        let (mut cpu, mut board) = boot(load, flag::INTERRUPT, 1);
        assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 3).interrupts, [(TIMER_VECTOR, after_next)]);

        let (mut cpu, mut board) = boot(load, flag::TRAP, u64::MAX);
        assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 3).interrupts, [(Vector::SINGLE_STEP, after_next)]);

        let (mut cpu, mut board) = boot(load, 0, u64::MAX);
        cpu.step(&mut board, u64::MAX, &mut ());
        cpu.raise_nmi();
        assert_eq!(
            BusLog::of_steps(&mut cpu, &mut board, 2).interrupts,
            [(Vector::NON_MASKABLE, after_next)]
        );
    }
}

#[test]
fn no_interrupt_comes_between_a_prefix_and_its_instruction() {
    let (mut cpu, mut board) = boot(&[0x26, 0x2E, NOP], flag::INTERRUPT, 1);
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 2).interrupts, [(TIMER_VECTOR, 3)]);
}

#[test]
fn the_trap_flag_acts_from_the_instruction_after_it_is_set_to_the_one_that_clears_it() {
    const POPF: u8 = 0x9D;
    let (mut cpu, mut board) = boot(&[POPF, NOP, POPF, NOP], 0, u64::MAX);
    board.load(linear(CODE_SEGMENT, STACK_TOP), &[0, (flag::TRAP >> 8) as u8, 0, 0]);
    let interrupts = BusLog::of_steps(&mut cpu, &mut board, 12).interrupts;
    assert_eq!(interrupts, [(Vector::SINGLE_STEP, 2), (Vector::SINGLE_STEP, 3)]);
}

#[test]
fn a_traced_int_traps_at_the_start_of_its_handler() {
    let (mut cpu, mut board) = boot(&[0xCD, 0x10], flag::TRAP, u64::MAX);
    let interrupts = BusLog::of_steps(&mut cpu, &mut board, 4).interrupts;
    assert_eq!(interrupts, [(0x10, 2), (Vector::SINGLE_STEP, handler(0x10) as u16)]);
}

#[test]
fn hlt_leaves_the_bus_idle_until_an_interrupt() {
    let (mut cpu, mut board) = boot(&[HLT], flag::INTERRUPT, 1000);
    let log = BusLog::of_steps(&mut cpu, &mut board, 2);
    assert_eq!(log.cycles.iter().map(|cycle| cycle.kind).collect::<Vec<_>>(), [CycleKind::Halt]);
    assert_eq!((cpu.is_halted(), cpu.clock()), (true, 1000));
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 1).interrupts, [(TIMER_VECTOR, 1)]);
    assert_eq!((cpu.is_halted(), cpu.clock()), (false, 1061));
}

#[test]
fn hlt_with_interrupts_off_ends_only_with_nmi() {
    let (mut cpu, mut board) = boot(&[HLT], 0, 0);
    cpu.run(&mut board, 5000, &Default::default(), &mut Default::default());
    assert_eq!((cpu.is_halted(), cpu.clock()), (true, 5000));
    cpu.raise_nmi();
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 1).interrupts, [(Vector::NON_MASKABLE, 1)]);
}

#[test]
fn sti_then_hlt_cannot_miss_an_interrupt() {
    let (mut cpu, mut board) = boot(&[STI, HLT], 0, 0);
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 3).interrupts, [(TIMER_VECTOR, 2)]);
}

#[test]
fn an_interrupted_rep_resumes_and_finishes() {
    let (mut cpu, mut board) = boot(&[0xF3, 0xAA], flag::INTERRUPT, 200);
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 2).interrupts, [(TIMER_VECTOR, 0)]);
    assert!((1..50).contains(&cpu.registers().cx));
    BusLog::of_steps(&mut cpu, &mut board, 2);
    let registers = cpu.registers();
    assert_eq!((registers.cx, registers.di, registers.ip), (0, 0x2000 + 50, 2));
}

#[test]
fn an_interrupted_rep_keeps_only_its_last_prefix() {
    let (mut cpu, mut board) = boot(&[0xF3, 0x26, 0xA4], flag::INTERRUPT, 200);
    assert_eq!(BusLog::of_steps(&mut cpu, &mut board, 2).interrupts, [(TIMER_VECTOR, 1)]);
    let interrupted = cpu.registers();
    BusLog::of_steps(&mut cpu, &mut board, 2);
    let resumed = cpu.registers();
    assert_eq!((resumed.cx, resumed.di, resumed.ip), (interrupted.cx, interrupted.di + 1, 3));
}

#[test]
fn a_trap_is_reported_once_even_if_an_interrupt_comes_during_its_service() {
    let (mut cpu, mut board) = boot(&[0xCD, SERVICE_VECTOR], 0, u64::MAX);
    let mut traps = 0;
    for _ in 0..8 {
        if cpu.step(&mut board, u64::MAX, &mut ()) == Some(handler(SERVICE_VECTOR)) {
            traps += 1;
            cpu.raise_nmi();
        }
    }
    assert_eq!((traps, cpu.registers().cs), (1, CODE_SEGMENT));
}
