//! Calls are memoised where the result equals stepping, and are not where it would differ.

use iced_x86::code_asm::*;
use proptest::prelude::*;

use super::board::{CODE_SEGMENT, DEVICE_SEGMENT, TestBoard};
use super::fast_path::{run_until, step_until};
use super::programs::{config, program};
use super::sequences::assemble;
use crate::{AddressSet, Cache, Cpu, linear};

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
    // The calls that are kept from here on are logged by machine code.
    #[cfg(jit)]
    for slice in 1..=8 {
        run_until(&mut fast, &mut fast_board, slice * 1500, &AddressSet::new(), &mut cache);
        cache.take_calls();
    }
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
fn a_byte_from_a_device_is_followed_from_one_superblock_to_the_next() {
    let used_after_a_loop = |a: &mut CodeAssembler| {
        a.mov(bl, byte_ptr(di).es())?;
        a.mov(cx, 30)?;
        // INC DX, and LOOP back to it.
        a.db(&[0x42, 0xE2, 0xFD])?;
        a.mov(al, bl)?;
        a.mov(bl, 0)
    };
    assert_eq!(percent_replayed(used_after_a_loop), 0);
}

#[test]
fn a_write_to_a_byte_that_the_call_has_read_is_replayed() {
    assert!(percent_replayed(|a| a.mov(al, byte_ptr(SLOW)).and_then(|()| a.mov(byte_ptr(SLOW), 1))) > 70);
}

#[cfg(jit)]
#[test]
fn a_subroutine_whose_calls_never_recur_is_given_up() {
    // MOV SI, 7; CALL SI; JMP to the CALL; and at 7: INC AX; PUSH AX; POP AX; RET.
    let (mut board, registers) =
        TestBoard::with_code(&[0xBE, 7, 0, 0xFF, 0xD6, 0xEB, 0xFC, 0x40, 0x50, 0x58, 0xC3]);
    let (mut cpu, mut cache) = (Cpu::new(&registers), Cache::default());
    run_until(&mut cpu, &mut board, DEADLINE, &AddressSet::new(), &mut cache);
    let kept = cache.take_calls().len();
    assert!(cpu.registers().ax > 1000 && (1..300).contains(&kept), "{kept} calls were kept");
}

#[test]
fn an_idle_loop_that_is_skipped_from_within_a_call_does_not_lengthen_the_call() {
    // MOV SI, 7; CALL SI; JMP to the CALL; and at 7: RET. The call is too short to be kept.
    const CODE: [u8; 8] = [0xBE, 7, 0, 0xFF, 0xD6, 0xEB, 0xFC, 0xC3];
    // The first deadline decides where the idle detector takes its sample, and the second how much is left after the skip.
    for (first, second) in
        (1..300).step_by(3).flat_map(|first| [5000, 5020, 5040].map(|second| (first, second)))
    {
        let (mut board, registers) = TestBoard::with_code(&CODE);
        let (mut fast, mut fast_board, mut cache) = (Cpu::new(&registers), board.clone(), Cache::default());
        cache.skip_idle_loops(false);
        for deadline in [first, second, 20_000] {
            run_until(&mut fast, &mut fast_board, deadline, &AddressSet::new(), &mut cache);
            cache.skip_idle_loops(true);
        }
        let mut stepped = Cpu::new(&registers);
        step_until(&mut stepped, &mut board, 20_000, &AddressSet::new());
        assert_eq!((fast, cache.clocks_replayed()), (stepped, 0), "with deadlines at {first} and {second}");
    }
}

#[test]
fn a_change_to_a_subroutine_is_noticed_after_its_neighbour_has_been_recorded_again() {
    const NEIGHBOUR: u32 = SUBROUTINE + 0x20;
    let mut code = assemble(|a| {
        let mut again = a.create_label();
        a.set_label(&mut again)?;
        a.call(u64::from(NEIGHBOUR))?;
        // The interpreter executes this, which ages the history of patches.
        a.in_(ax, dx)?;
        a.mov(si, SUBROUTINE)?;
        a.xor(ax, ax)?;
        a.call(si)?;
        a.add(word_ptr(0x5000), ax)?;
        a.jmp(again)
    });
    // MOV AL, 1; MOV CX, 9; LOOP to itself; RET. And the neighbour: MOV AL, 1; RET.
    for (at, routine) in
        [(SUBROUTINE, &[0xB0, 1, 0xB9, 9, 0, 0xE2, 0xFE, 0xC3][..]), (NEIGHBOUR, &[0xB0, 1, 0xC3])]
    {
        code.resize(at as usize, 0);
        code.extend(routine);
    }
    // A run that ends inside the subroutine records it again, so several ends are tried.
    for end in (400_000..400_400).step_by(40) {
        let (mut board, registers) = TestBoard::with_code(&code);
        let (mut fast, mut fast_board, mut cache) = (Cpu::new(&registers), board.clone(), Cache::default());
        let mut stepped = Cpu::new(&registers);
        let patches = [(3000, NEIGHBOUR), (6000, NEIGHBOUR), (end, SUBROUTINE), (end + 3000, SUBROUTINE)];
        for ((deadline, routine), value) in patches.into_iter().zip(2..) {
            run_until(&mut fast, &mut fast_board, deadline, &AddressSet::new(), &mut cache);
            step_until(&mut stepped, &mut board, deadline, &AddressSet::new());
            for board in [&mut board, &mut fast_board] {
                board.load(linear(CODE_SEGMENT, routine as u16 + 1), &[value]);
            }
        }
        assert!(fast == stepped && fast_board == board, "with a change at {end}");
        assert!(cache.clocks_replayed() > end / 4);
    }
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

    #[cfg(jit)]
    #[test]
    fn machine_code_logs_what_the_handlers_log(program in program()) {
        let [translated, handled] = [true, false].map(|translates| {
            let ((mut cpu, mut board), mut cache) = (program.boot_as_a_subroutine(), Cache::default());
            if !translates {
                cache.stop_generating_code();
            }
            // A replayed call is not executed, so the calls are forgotten until their code has been translated.
            let calls_in = |slice: u64| {
                run_until(&mut cpu, &mut board, slice * 2000, &AddressSet::new(), &mut cache);
                cache.take_calls()
            };
            Vec::from_iter((1..=8).map(calls_in))
        });
        // The two need not keep the same calls. But calls that begin alike and find the same in memory do the same.
        for (translated, handled) in translated.iter().zip(&handled) {
            for (call, other) in translated.iter().flat_map(|call| handled.iter().map(move |other| (call, other))) {
                let ((registers, ([reads, _], _)), (other_registers, ([other_reads, _], _))) = (call, other);
                let reads_agree = reads.iter().all(|(at, value)| other_reads.get(at).is_none_or(|other| other == value));
                if registers == other_registers && reads_agree {
                    prop_assert_eq!(call, other);
                }
            }
        }
    }
}
