//! The tables and variables through which programs steer the video BIOS.

use godmom_dos::{Adapter, linear};

use crate::pc::{DATA, Pc};

const SAVE_POINTERS: u32 = 0x4A8;

impl Pc {
    fn follow(&self, pointer: u32) -> u32 {
        let [offset, segment] = [pointer, pointer + 2].map(|at| u16::from_le_bytes(self.peek(at)));
        linear(segment, offset)
    }

    fn pointer_to(&self, offset: u16) -> Vec<u8> {
        [offset, self.idle.cs].map(u16::to_le_bytes).concat()
    }

    /// Copies the save pointers to [`DATA`], with the one at `index` leading to `target`.
    fn replace_save_pointer(&mut self, index: u16, target: u16) {
        self.put(DATA, &self.peek::<28>(self.follow(SAVE_POINTERS)));
        self.put(DATA + 4 * index, &self.pointer_to(target));
        self.poke(SAVE_POINTERS, &self.pointer_to(DATA));
    }
}

#[test]
fn the_parameter_table_has_ibms_order() {
    for (adapter, index, start) in [
        (Adapter::Ega, 0x03, [80, 24, 8]),
        (Adapter::Ega, 0x0D, [40, 24, 8]),
        (Adapter::Ega, 0x12, [80, 24, 14]),
        (Adapter::Ega, 0x13, [40, 24, 14]),
        (Adapter::Vga, 0x18, [80, 24, 16]),
        (Adapter::Vga, 0x1B, [80, 29, 16]),
        (Adapter::Vga, 0x1C, [40, 24, 8]),
    ] {
        let pc = Pc::new(adapter);
        let pointers = pc.follow(SAVE_POINTERS);
        assert_eq!((pc.peek(pc.follow(pointers) + 64 * index), pc.follow(pointers + 4)), (start, 0));
    }
    assert_eq!(Pc::new(Adapter::Cga).follow(SAVE_POINTERS), 0);
}

#[test]
fn a_mode_is_set_from_a_programs_copy_of_the_parameters() {
    let mut pc = Pc::new(Adapter::Ega);
    let mut table = pc.peek::<{ 14 * 64 }>(pc.follow(pc.follow(SAVE_POINTERS)));
    table[13 * 64 + 0x0A + 0x12] = 99; // The last line shown.
    pc.put(DATA + 0x100, &table);
    pc.replace_save_pointer(0, DATA + 0x100);
    pc.video([0x0D]);
    assert_eq!(pc.machine.frame().height, 100);

    let mut pc = Pc::new(Adapter::Cga);
    let mut table = pc.peek::<64>(pc.follow(0x1D * 4));
    table[16 + 6] = 20; // The rows shown with 80 columns.
    pc.put(DATA, &table);
    pc.poke(0x1D * 4, &pc.pointer_to(DATA));
    pc.video([3]);
    assert_eq!(pc.machine.frame().height, 160);
}

#[test]
fn the_save_area_follows_the_palette() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.replace_save_pointer(1, DATA + 0x100);
    pc.video([3]);
    pc.video([0x1000, 0x2A01]);
    pc.video([0x1001, 0x0900]);
    assert_eq!(
        pc.peek(pc.address(DATA + 0x100)),
        [0, 0x2A, 2, 3, 4, 5, 0x14, 7, 56, 57, 58, 59, 60, 61, 62, 63, 9]
    );
}

#[test]
fn a_mode_set_loads_the_fonts_that_a_program_names() {
    let mut pc = Pc::new(Adapter::Ega);
    let glyphs = pc.pointer_to(DATA + 0x200);
    pc.put(DATA + 0x200, &[0xFF; 10]);
    pc.put(DATA + 0x100, &[&[10, 0, 1, 0, b' ', 0][..], &glyphs, &[0xFF, 3, 0xFF]].concat());
    pc.put(DATA + 0x120, &[&[43, 8, 0][..], &glyphs, &[0x10, 0xFF]].concat());
    pc.replace_save_pointer(2, DATA + 0x100);
    pc.replace_save_pointer(3, DATA + 0x120);
    pc.video([3]);
    assert_eq!((pc.peek(0x484), pc.pixels(16, 0)), ([34, 10], [7]));
    pc.video([0x10]);
    assert_eq!((pc.peek(0x484), pc.follow(0x43 * 4)), ([42, 8], pc.address(DATA + 0x200)));
    pc.video([2]);
    assert_eq!(pc.peek(0x484), [24, 14]);
}

#[test]
fn the_cgas_bios_neither_sets_nor_reads_the_egas_variables() {
    let mut pc = Pc::in_mode(Adapter::Cga, 6);
    assert_eq!(pc.peek(0x484), [0; 7]);
    pc.poke(0x484, &[0, 0x40, 0, 0xFF]);
    pc.put(DATA, &[0xFF; 64]);
    pc.poke(0x1F * 4, &pc.pointer_to(DATA));
    pc.video([0x0E0A]);
    pc.video([0x0980, 1, 1]);
    assert_eq!([7, 8, 15, 16].map(|y| pc.pixels::<1>(0, y)[0]), [0, 1, 1, 0]);
    assert_eq!(pc.video([0x0F00]).ax, 0x5006);
}

#[test]
fn a_palette_call_leaves_the_attribute_controller_waiting_for_an_index() {
    let mut pc = Pc::in_mode(Adapter::Vga, 0x12);
    pc.output(0x3C0, &[0x01]);
    pc.video([0x1000, 0x0502]);
    pc.output(0x3C0, &[0x22]);
    assert_eq!(pc.input(0x3C1), 5);
}
