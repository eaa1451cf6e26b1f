//! Calls are memoised where the result equals stepping, and are not where it would differ.

use iced_x86::code_asm::*;
use proptest::prelude::*;

use super::board::{DEVICE_SEGMENT, TestBoard};
use super::fast_path::{run_until, step_until};
use super::programs::{config, program};
use super::sequences::assemble;
use crate::{AddressSet, Cache, Cpu};

const DEADLINE: u64 = 100_000;
const SUBROUTINE: u32 = 0x100;
/// A byte that the caller changes on every eighth call.
const SLOW: u32 = 0x4000;

/// Calls `body` over and over, with the same registers. Returns the percentage of clocks replayed.
fn percent_replayed(body: impl FnOnce(&mut CodeAssembler) -> Result<(), IcedError>) -> u64 {
    let mut code = assemble(|a| {
        let mut again = a.create_label();
        a.set_label(&mut again)?;
        a.add(word_ptr(SLOW - 1), 32)?;
        a.and(byte_ptr(SLOW), 1)?;
        a.mov(ax, u32::from(DEVICE_SEGMENT))?;
        a.mov(es, ax)?;
        a.mov(si, SUBROUTINE)?;
        [bx, cx, dx, di].into_iter().try_for_each(|reg| a.xor(reg, reg))?;
        a.call(si)?;
        a.add(word_ptr(0x5000), ax)?;
        a.jmp(again)
    });
    code.resize(SUBROUTINE as usize, 0);
    code.extend(assemble(|a| {
        body(a)?;
        a.mov(cx, 60)?;
        a.db(&[0xE2, 0xFE])?;
        a.ret()
    }));
    let (mut board, registers) = TestBoard::with_code(&code);
    board.reads_differ = true;
    let (mut fast, mut fast_board, mut cache) = (Cpu::new(&registers), board.clone(), Cache::default());
    let mut stepped = Cpu::new(&registers);
    run_until(&mut fast, &mut fast_board, DEADLINE, &AddressSet::new(), &mut cache);
    step_until(&mut stepped, &mut board, DEADLINE, &AddressSet::new());
    assert_eq!(fast, stepped);
    assert!(fast_board == board, "memory or devices differ");
    100 * cache.clocks_replayed() / DEADLINE
}

#[test]
fn drawing_that_only_loads_the_latches_is_replayed_for_each_read_set() {
    let draw = |a: &mut CodeAssembler| {
        a.mov(al, byte_ptr(SLOW))?;
        a.out(dx, al)?;
        a.mov(ah, byte_ptr(di).es())?;
        a.stosb()?;
        a.xor(ah, ah)
    };
    assert!(percent_replayed(draw) > 70);
}

#[test]
fn drawing_the_same_at_two_places_is_replayed_at_each() {
    let draw = |a: &mut CodeAssembler| {
        a.mov(bl, byte_ptr(SLOW))?;
        a.mov(byte_ptr(bx + 9).es(), 7)?;
        a.mov(byte_ptr(bx + 2).es(), 8)
    };
    assert!(percent_replayed(draw) > 70);
}

#[test]
fn a_call_is_not_replayed_if_it_uses_a_byte_from_a_device() {
    type Use = fn(&mut CodeAssembler) -> Result<(), IcedError>;
    let uses: [Use; 7] = [
        |a| a.mov(al, bl),
        |a| a.mov(byte_ptr(0x6000), bl),
        |a| a.cmp(bl, 128),
        |a| a.push(bx).and_then(|()| a.pop(ax)),
        |a| a.mov(al, byte_ptr(bx)),
        |a| a.xlatb(),
        |a| a.add(al, byte_ptr(di).es()),
    ];
    for then in uses {
        let body = |a: &mut CodeAssembler| {
            a.mov(bl, byte_ptr(di).es())?;
            then(a)?;
            a.mov(bl, 0)
        };
        assert_eq!(percent_replayed(body), 0);
    }
    assert_eq!(percent_replayed(|a| a.mov(al, byte_ptr(di).es())), 0);
}

#[test]
fn a_call_that_counts_in_memory_is_not_replayed() {
    assert_eq!(percent_replayed(|a| a.inc(word_ptr(0x6000))), 0);
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn calling_anything_again_and_again_equals_stepping(program in program()) {
        let (mut fast, mut fast_board) = program.boot_as_a_subroutine();
        let (mut stepped, mut stepped_board) = program.boot_as_a_subroutine();
        run_until(&mut fast, &mut fast_board, 15_000, &AddressSet::new(), &mut Cache::default());
        step_until(&mut stepped, &mut stepped_board, 15_000, &AddressSet::new());
        prop_assert_eq!(fast, stepped);
        prop_assert!(fast_board == stepped_board, "memory or devices differ");
    }
}
