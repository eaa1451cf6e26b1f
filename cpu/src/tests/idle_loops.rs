//! Idle loops are skipped, loops that only look like them are not, and either way the result equals stepping.

use iced_x86::code_asm::*;

use super::board::{DEVICE_SEGMENT, IRET, SERVICE_VECTOR, TIMER_VECTOR, TestBoard, handler};
use super::fast_path::{run_until, step_until};
use super::sequences::assemble;
use crate::{AddressSet, Cache, Cpu, Stop, flag};

const TICK: u64 = 500_003;
const DEADLINE: u64 = 4 * TICK + 12_345;
/// A word that the timer's handler counts in.
const TICKS: u32 = 0x4000;

/// Runs with skipping, without it and by steps. Returns the percentage of clocks that were skipped.
fn percent_skipped(program: impl FnOnce(&mut CodeAssembler) -> Result<(), IcedError>) -> u64 {
    let (mut board, mut registers) = TestBoard::with_code(&assemble(program));
    board.load(handler(TIMER_VECTOR), &[&assemble(|a| a.inc(word_ptr(TICKS)))[..], &[IRET]].concat());
    board.timer = (TICK, TICK);
    registers.flags = flag::INTERRUPT;

    let (mut stepped, mut stepped_board) = (Cpu::new(&registers), board.clone());
    step_until(&mut stepped, &mut stepped_board, DEADLINE, &AddressSet::new());
    let [without, with] = [false, true].map(|skipping| {
        let (mut cpu, mut board, mut cache) = (Cpu::new(&registers), board.clone(), Cache::default());
        cache.skip_idle_loops(skipping);
        run_until(&mut cpu, &mut board, DEADLINE, &AddressSet::new(), &mut cache);
        assert_eq!(cpu, stepped);
        assert!(board == stepped_board, "memory or devices differ");
        cache.clocks_skipped()
    });
    assert_eq!(without, 0);
    100 * with / DEADLINE
}

/// Assembles a loop that repeats `body` while it waits for each timer tick, and counts the ticks in DX.
fn each_tick(
    a: &mut CodeAssembler,
    body: impl FnOnce(&mut CodeAssembler) -> Result<(), IcedError>,
) -> Result<(), IcedError> {
    let (mut next, mut wait) = (a.create_label(), a.create_label());
    a.set_label(&mut next)?;
    a.inc(dx)?;
    a.mov(bp, word_ptr(TICKS))?;
    a.set_label(&mut wait)?;
    body(a)?;
    a.cmp(bp, word_ptr(TICKS))?;
    a.je(wait)?;
    a.jmp(next)
}

#[test]
fn a_spin_on_memory_is_skipped() {
    assert!(percent_skipped(|a| each_tick(a, |a| a.nop())) > 90);
}

#[test]
fn a_loop_with_inner_loops_scratch_memory_and_a_service_is_skipped() {
    let body = |a: &mut CodeAssembler| {
        let mut again = a.create_label();
        a.int(u32::from(SERVICE_VECTOR))?;
        a.mov(word_ptr(0x5000), 1)?;
        a.mov(cx, 200)?;
        a.set_label(&mut again)?;
        a.push(cx)?;
        a.add(word_ptr(0x5000), cx)?;
        a.pop(ax)?;
        a.loop_(again)
    };
    assert!(percent_skipped(|a| each_tick(a, body)) > 80);
}

#[test]
fn a_loop_that_masks_interrupts_for_part_of_each_iteration_is_skipped() {
    let body = |a: &mut CodeAssembler| {
        a.cli()?;
        a.mov(ax, word_ptr(TICKS))?;
        a.sti()
    };
    assert!(percent_skipped(|a| each_tick(a, body)) > 90);
}

#[test]
fn a_write_by_the_interpreter_is_taken_into_account() {
    // So many prefixes keep an instruction out of superblocks.
    let force_interpreter = |a: &mut CodeAssembler| a.db(&[0x3E; 4]);
    let scratch = |a: &mut CodeAssembler| {
        a.push(ax)?;
        a.pop(ax)?;
        force_interpreter(a)?;
        a.push(bx)?;
        a.pop(bx)
    };
    assert!(percent_skipped(|a| each_tick(a, scratch)) > 80);
    let count = |a: &mut CodeAssembler| force_interpreter(a).and_then(|()| a.inc(word_ptr(0x5000)));
    assert_eq!(percent_skipped(|a| each_tick(a, count)), 0);
}

#[test]
fn a_wait_that_follows_much_drawing_is_found_soon() {
    // The drawing takes a fifth of each tick.
    let draw_and_wait = |a: &mut CodeAssembler| {
        let (mut frame, mut draw, mut wait) = (a.create_label(), a.create_label(), a.create_label());
        a.mov(ax, u32::from(DEVICE_SEGMENT))?;
        a.mov(es, ax)?;
        a.set_label(&mut frame)?;
        a.mov(bp, word_ptr(TICKS))?;
        a.mov(cx, 3500)?;
        a.set_label(&mut draw)?;
        a.stosb()?;
        a.loop_(draw)?;
        a.set_label(&mut wait)?;
        a.cmp(bp, word_ptr(TICKS))?;
        a.je(wait)?;
        a.jmp(frame)
    };
    assert!(percent_skipped(draw_and_wait) > 65);
}

#[test]
fn a_counted_delay_is_skipped_and_still_sees_the_tick() {
    let delay = |a: &mut CodeAssembler| {
        let (mut start, mut again) = (a.create_label(), a.create_label());
        a.set_label(&mut start)?;
        a.add(dx, cx)?;
        a.mov(al, byte_ptr(TICKS))?;
        a.mov(cx, 1191)?;
        a.set_label(&mut again)?;
        a.cmp(al, byte_ptr(TICKS))?;
        a.jne(start)?;
        a.loop_(again)?;
        a.inc(bx)?;
        a.jmp(start)
    };
    assert!(percent_skipped(delay) > 90);
}

#[test]
fn a_counted_loop_that_looks_at_its_count_is_not_skipped() {
    let search = |a: &mut CodeAssembler| {
        let (mut start, mut again) = (a.create_label(), a.create_label());
        a.set_label(&mut start)?;
        a.inc(bx)?;
        a.set_label(&mut again)?;
        a.cmp(ch, bl)?;
        a.je(start)?;
        a.loop_(again)?;
        a.jmp(start)
    };
    assert_eq!(percent_skipped(search), 0);
}

#[test]
fn a_loop_that_counts_in_memory_is_not_skipped() {
    assert_eq!(percent_skipped(|a| each_tick(a, |a| a.inc(word_ptr(0x5000)))), 0);
}

#[test]
fn loops_that_touch_a_device_are_not_skipped() {
    let read_device = |a: &mut CodeAssembler| {
        a.mov(ax, u32::from(DEVICE_SEGMENT))?;
        a.mov(es, ax)?;
        a.mov(al, byte_ptr(0).es())
    };
    assert_eq!(percent_skipped(|a| each_tick(a, read_device)), 0);
    for port in [0, 8] {
        assert_eq!(percent_skipped(|a| each_tick(a, |a| a.out(port, al))), 0);
    }
}

#[test]
fn a_request_that_comes_while_an_iteration_has_it_masked_is_not_skipped_over() {
    const END: u64 = 100_000;
    let (mut board, registers) = TestBoard::with_code(&assemble(|a| {
        let (mut top, mut masked) = (a.create_label(), a.create_label());
        a.set_label(&mut top)?;
        a.sti()?;
        a.mov(ax, 290)?;
        a.cli()?;
        a.set_label(&mut masked)?;
        a.dec(ax)?;
        a.jnz(masked)?;
        a.jmp(top)
    }));
    for request in (0..END / 4).step_by(499) {
        board.timer = (request, u64::MAX);
        let (mut fast, mut stepped) = (Cpu::new(&registers), Cpu::new(&registers));
        run_until(&mut fast, &mut board.clone(), END, &AddressSet::new(), &mut Cache::default());
        step_until(&mut stepped, &mut board.clone(), END, &AddressSet::new());
        assert_eq!(fast, stepped, "INTR at {request}");
    }
}

#[test]
fn a_loop_is_not_skipped_if_its_service_counts_in_memory_or_is_not_declared_repeatable() {
    const COUNTER: u32 = 0x5000;
    for counts in [true, false] {
        let (mut board, registers) = TestBoard::with_code(&[0xCD, SERVICE_VECTOR, 0xEB, 0xFC]);
        board.memory[COUNTER as usize] = 0;
        let (mut cpu, mut cache) = (Cpu::new(&registers), Cache::default());
        // Too few iterations for the byte to wrap round to its first value.
        while let Stop::Trap(_) = cpu.run(&mut board, 20_000, &AddressSet::new(), &mut cache) {
            if counts {
                board.memory[COUNTER as usize] += 1;
                cache.service_was_repeatable(&[(COUNTER, board.memory[COUNTER as usize] - 1)]);
            }
        }
        assert_eq!(cache.clocks_skipped(), 0);
    }
}
