//! INT 33h.

use godmom_dos::{Adapter, Registers};
use iced_x86::code_asm::*;

use crate::pc::{DATA, HANDLER, Pc, assemble};

fn position(pc: &mut Pc) -> [u16; 2] {
    let regs = pc.int(0x33, [3]);
    [regs.cx, regs.dx]
}

#[test]
fn a_pixel_of_the_frame_becomes_the_drivers_coordinates() {
    for (mode, centre, moved) in [
        (0x03, [320, 96], [88, 24]),
        (0x04, [320, 100], [202, 51]),
        (0x10, [320, 175], [101, 51]),
        (0x13, [320, 100], [202, 51]),
    ] {
        let mut pc = Pc::in_mode(Adapter::Vga, mode);
        assert_eq!((pc.int(0x33, [0]).ax, position(&mut pc)), (0xFFFF, centre));
        pc.machine.mouse_move(101, 51);
        assert_eq!(position(&mut pc), moved, "mode {mode:X}");
    }
}

#[test]
fn limits_hold_the_pointer_but_not_the_motion_counters() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.int(0x33, [7, 0, 300, 100]);
    pc.int(0x33, [8, 0, 20, 50]);
    pc.machine.mouse_move(200, 30);
    pc.int(0x33, [0x0B]);
    pc.machine.mouse_move(400, 10);
    assert_eq!(position(&mut pc), [300, 20]);
    let motion = [(); 2].map(|()| pc.int(0x33, [0x0B])).map(|regs| [regs.cx as i16, regs.dx as i16]);
    assert_eq!(motion, [[200, -40], [0, 0]]);
}

#[test]
fn presses_and_releases_are_counted_until_asked_for() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.machine.mouse_move(10, 20);
    [true, false, true, true].into_iter().for_each(|pressed| pc.machine.mouse_button(1, pressed));
    pc.machine.mouse_move(30, 40);
    let tallies =
        [5, 6, 5].map(|function| pc.int(0x33, [function, 1])).map(|regs| [regs.ax, regs.bx, regs.cx]);
    assert_eq!(tallies, [[2, 2, 10], [2, 1, 10], [2, 0, 10]]);
}

#[test]
fn the_pointer_is_shown_once_for_each_time_it_was_hidden() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.machine.mouse_move(100, 50);
    let shown = [1, 1, 2, 2, 1, 1].map(|function| {
        pc.int(0x33, [function]);
        pc.pixels(100, 52) == [0, 15, 15, 0]
    });
    assert_eq!(shown, [true, true, false, false, false, true]);
}

#[test]
fn a_program_shapes_the_pointers() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.video([0x0C03, 0, 0, 0]);
    pc.put(DATA, &[0xFF; 64]);
    pc.int(0x33, [9, 15, 15, DATA]);
    pc.int(0x33, [4]);
    pc.int(0x33, [1]);
    assert_eq!(pc.pixels(0, 0), [12, 0]);

    pc.video([3]);
    pc.int(0x33, [0x0A, 0, 0x00FF, 0x4000]);
    pc.machine.mouse_move(17, 15);
    pc.int(0x33, [1]);
    assert_eq!(pc.pixels(15, 14), [0, 4]);
}

#[test]
fn the_handler_gets_each_event_it_asked_for_and_may_destroy_registers() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    let log = assemble(HANDLER, |a| {
        a.push(cs)?;
        a.pop(ds)?;
        a.mov(di, word_ptr(u32::from(DATA)))?;
        a.mov(word_ptr(di + i32::from(DATA + 2)), ax)?;
        a.mov(word_ptr(di + i32::from(DATA + 4)), cx)?;
        a.add(word_ptr(u32::from(DATA)), 4)?;
        a.xor(bp, bp)?;
        a.retf()
    });
    pc.put(HANDLER, &log);
    let before = pc.int(0x33, [0x0C, 0, 0b0111, HANDLER]);
    pc.machine.mouse_move(77, 5);
    [(0, true), (1, true), (0, false)]
        .into_iter()
        .for_each(|(button, down)| pc.machine.mouse_button(button, down));
    pc.wait_us(2_000);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|index| pc.word(DATA + 2 * index)), [12, 1, 77, 2, 77, 4]);
    assert_eq!(pc.machine.registers(), before);
    let old = pc.execute(&[0xCD, 0x33], Registers { es: 0, ..pc.registers([0x14]) });
    assert_eq!([old.cx, old.dx, old.es], [0b0111, HANDLER, pc.idle.cs]);
}

#[test]
fn the_drivers_state_is_saved_and_restored() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.int(0x33, [4, 0, 12, 34]);
    pc.int(0x33, [0x16, 0, 0, DATA]);
    pc.int(0x33, [0]);
    pc.int(0x33, [0x17, 0, 0, DATA]);
    assert_eq!(position(&mut pc), [12, 34]);
}

#[test]
fn all_of_a_range_that_is_larger_than_the_screen_can_be_reached() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.int(0x33, [7, 0, 0, 1279]);
    pc.int(0x33, [8, 0, -100i16 as u16, 30_000]);
    for (x, y, expected) in [(0, 0, [0, -100i16 as u16]), (639, 349, [1279, 30_000])] {
        pc.machine.mouse_move(x, y);
        assert_eq!(position(&mut pc), expected);
    }
    let screen = pc.int(0x33, [0x26]);
    assert_eq!([screen.cx, screen.dx], [639, 349]);
}

#[test]
fn a_range_just_past_the_edges_keeps_the_pointer_under_the_hosts() {
    let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
    pc.int(0x33, [7, 0, -1i16 as u16, 640]);
    pc.machine.mouse_move(100, 50);
    assert_eq!(position(&mut pc), [100, 50]);
}

#[test]
fn no_drivers_handler_begins_with_the_iret_that_means_no_driver() {
    let mut pc = Pc::in_mode(Adapter::Vga, 0x03);
    for vector in [0x2F, 0x33, 0x67] {
        let handler = pc.int(0x21, [0x3500 | vector]);
        assert_eq!(pc.machine.peek(godmom_dos::linear(handler.es, handler.bx)), 0x2E, "INT {vector:X}h");
    }
}

#[test]
fn a_drivers_call_takes_as_long_as_that_of_any_other_service() {
    // Neither does anything that adds to its cost.
    let [mouse, memory_size] = [0x33, 0x12].map(|vector| {
        let mut pc = Pc::in_mode(Adapter::Vga, 0x03);
        let start = pc.machine.clock();
        pc.int(vector, [3]);
        pc.machine.clock() - start
    });
    assert_eq!(mouse, memory_size);
}
