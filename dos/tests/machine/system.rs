//! The small services, the joystick, and what the machine does not have.

use godmom_dos::{Adapter, Breakpoints, Event, Machine, PIT_HZ, Registers, Stop, flag};
use iced_x86::code_asm::*;

use crate::pc::{CLOCK_HZ, DATA, HANDLER, Pc, assemble, boot};

#[test]
fn programs_find_640_kb_and_no_8087() {
    let mut pc = Pc::new(Adapter::Ega);
    assert_eq!((pc.int(0x12, [0]).ax, pc.int(0x11, [0]).ax & 0x32), (640, 0x20));
    pc.put(DATA, &[0x5A, 0x5A]);
    let probe = assemble(0, |a| {
        a.fninit()?;
        a.wait()?;
        a.fnstcw(word_ptr(u32::from(DATA)))
    });
    pc.execute(&probe, pc.idle);
    assert_eq!(pc.word(DATA), 0x5A5A);
    assert!(pc.notices().is_empty());
}

#[test]
fn a_service_is_reached_through_its_vector_with_no_int_opcode() {
    let mut pc = Pc::new(Adapter::Ega);
    // pushf, then a far call.
    let code = [&[0x9C, 0x9A][..], &pc.peek::<4>(0x12 * 4)].concat();
    let after = pc.execute(&code, pc.idle);
    assert_eq!((after.ax, after.sp, after.flags), (640, pc.idle.sp, pc.idle.flags));
}

#[test]
fn a_division_that_overflows_reaches_the_programs_handler() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.poke(0, &pc.peek::<4>(0x1C * 4));
    pc.count_calls(0, DATA);
    for (dividend_high, faults) in [(54, 0), (55, 1)] {
        pc.execute(&assemble(0, |a| a.div(cx)), pc.registers([0, 0, 55, dividend_high]));
        assert_eq!(pc.word(DATA), faults);
    }
}

#[test]
fn an_unused_vector_returns_and_the_rom_ignores_writes() {
    let mut pc = Pc::new(Adapter::Ega);
    let given = pc.registers([1, 2, 3, 4]);
    let after = pc.execute(&[0xCD, 0x5C], given);
    assert_eq!(after, Registers { ip: after.ip, ..given });
    pc.poke(0xF_FFFE, &[0]);
    assert_eq!(pc.peek(0xF_FFFE), [0xFE]);
}

#[test]
fn an_unsupported_call_fails_and_is_noted_once_with_its_caller() {
    let mut pc = Pc::new(Adapter::Ega);
    let [after, _] = [(); 2].map(|()| pc.int(0x15, [0x8700]));
    assert!(after.flag(flag::CARRY) && after.ah() == 0x86);
    let caller = format!("{:04X}:{:04X}", after.cs, after.ip);
    assert_eq!(pc.notices(), [format!("INT 15h AH=87h is not supported (called from {caller})")]);
}

#[test]
fn code_for_a_later_cpu_gets_one_hint() {
    let mut pc = Pc::new(Adapter::Ega);
    // The 80186's `push 0`, twice.
    pc.execute(&[0x6A, 0, 0x6A, 0], pc.idle);
    assert!(matches!(&pc.notices()[..], [hint] if hint.contains("80186")));
}

#[test]
fn a_jump_to_the_reset_address_ends_the_run() {
    let mut machine = boot(Adapter::Ega, &[0xEA, 0x00, 0x00, 0xFF, 0xFF]);
    assert_eq!(machine.run(CLOCK_HZ, &Breakpoints::new()), Stop::Exited(0));
}

#[test]
fn the_joystick_answers_through_the_bios_and_its_port() {
    let mut pc = Pc::new(Adapter::Ega);
    assert!(pc.int(0x15, [0x8400, 0, 0, 1]).flag(flag::CARRY));
    pc.machine.joystick(-100, 100, [false, true]);
    let position = pc.int(0x15, [0x8400, 0, 0, 1]);
    assert_eq!([position.ax, position.bx, pc.int(0x15, [0x8400]).ax], [1, 255, 0xD0]);
    pc.output(0x201, &[0]);
    let readings = [0, 100, 1100].map(|wait| {
        pc.wait_us(wait);
        pc.input(0x201)
    });
    assert_eq!(readings, [0xDF, 0xDE, 0xDC]);
}

#[test]
fn video_memory_is_slower_than_ram() {
    let clocks = |segment| {
        let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
        let start = pc.machine.clock();
        let fill = assemble(HANDLER, |a| a.rep().stosb());
        pc.execute(&fill, Registers { es: segment, ..pc.registers([0, 0, 1000]) });
        (pc.machine.clock() - start) / 1000
    };
    // Two waits at 4.77 MHz are four clocks at 10.
    assert_eq!([clocks(0x8000), clocks(0xA000)], [10, 14]);
}

#[test]
fn code_that_has_run_is_noticed_to_change_however_that_happens() {
    const INC_BX: u8 = 0x43;
    type Change = fn(&mut Machine, u32);
    let changes: [Change; 3] = [
        |machine, at| machine.poke(at, INC_BX),
        |machine, at| {
            // Too many for the machine to keep a list of.
            (0x5_0000..0x6_0000).for_each(|address| machine.poke(address, 1));
            machine.poke(at, INC_BX);
        },
        |machine, at| {
            let mut snapshot = machine.clone();
            snapshot.poke(at, INC_BX);
            snapshot.run(snapshot.clock() + 1, &Breakpoints::new());
            machine.restore(&snapshot);
        },
    ];
    for change in changes {
        let mut pc = Pc::new(Adapter::Ega);
        // INC AX, and a jump back to it.
        let start = pc.begin(&[0x40, 0xEB, 0xFD], pc.registers([])) - 3;
        pc.wait_us(1000);
        change(&mut pc.machine, start);
        pc.wait_us(1000);
        assert!(pc.machine.registers().bx > 100);
    }
}

#[test]
fn an_event_wait_flags_its_byte_on_time_unless_it_is_cancelled() {
    let mut pc = Pc::new(Adapter::Ega);
    let start = pc.machine.clock();
    let carries =
        [0x8300, 0x8300, 0x8600].map(|ax_in| pc.int(0x15, [ax_in, DATA, 0, 20_000]).flag(flag::CARRY));
    assert_eq!(carries, [false, true, true]);
    let poll = assemble(0, |a| {
        let mut again = a.create_label();
        a.set_label(&mut again)?;
        a.cmp(byte_ptr(u32::from(DATA)), 0)?;
        a.je(again)
    });
    pc.execute(&poll, pc.idle);
    assert_eq!((pc.word(DATA), (pc.machine.clock() - start) * 1000 / CLOCK_HZ), (0x80, 20));

    assert!(!pc.int(0x15, [0x8300, DATA + 2, 0, 20_000]).flag(flag::CARRY));
    pc.int(0x15, [0x8301]);
    pc.wait_us(40_000);
    assert_eq!(pc.word(DATA + 2), 0);
}

#[test]
fn the_bell_sounds_for_a_quarter_of_a_second_and_loses_no_tick() {
    for (vector, words) in [(0x10, [0x0E07, 7, 8, 9]), (0x21, [0x0207, 7, 8, 7]), (0x29, [7, 7, 8, 9])] {
        let mut pc = Pc::new(Adapter::Ega);
        let after = pc.int(vector, words);
        assert_eq!(after, Registers { ip: after.ip, ..pc.registers(words) });
        let events = pc.machine.take_events();
        let [Event::Tone { at: on, divisor: Some(0x533) }, Event::Tone { at: off, divisor: None }] =
            events[..]
        else {
            panic!("{events:?}")
        };
        assert_eq!(((off - on) * 100 / PIT_HZ, pc.machine.ticks()), (25, 4));
    }
}

#[test]
fn dos_notes_the_callers_stack_in_its_psp() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.int(0x21, [0x1900]);
    let noted = [pc.idle.sp - 24, pc.idle.ss];
    assert_eq!([pc.word(0x2E), pc.word(0x30)], noted);
    pc.execute(&[0xCD, 0x21], Registers { sp: 0x8000, ..pc.registers([0x6200]) });
    assert_eq!([pc.word(0x2E), pc.word(0x30)], noted);
}

#[test]
fn a_forced_duplicate_returns_the_new_handle() {
    assert_eq!(Pc::new(Adapter::Ega).int(0x21, [0x4600, 1, 9]).ax, 9);
}
