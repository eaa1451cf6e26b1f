//! INT 10h.

use godmom_dos::{Adapter, Registers, builtin_font};

use crate::pc::{ADAPTERS, DATA, Pc};

const GRAPHICS_MODES: [u16; 9] = [0x04, 0x05, 0x06, 0x0D, 0x0E, 0x10, 0x11, 0x12, 0x13];

fn print(pc: &mut Pc, text: &[u8]) {
    for &character in text {
        pc.video([0x0E00 | u16::from(character), 1]);
    }
}

fn character_at(pc: &mut Pc, row_and_column: u16) -> u8 {
    pc.video([0x0200, 0, 0, row_and_column]);
    pc.video([0x0800]).al()
}

#[test]
fn each_mode_has_its_size_and_a_missing_one_changes_nothing() {
    for (adapter, mode, size) in [
        (Adapter::Cga, 0x01, (320, 200)),
        (Adapter::Cga, 0x06, (640, 200)),
        (Adapter::Cga, 0x0D, (640, 200)),
        (Adapter::Ega, 0x04, (320, 200)),
        (Adapter::Ega, 0x0D, (320, 200)),
        (Adapter::Ega, 0x0E, (640, 200)),
        (Adapter::Ega, 0x0F, (640, 350)),
        (Adapter::Ega, 0x13, (640, 350)),
        (Adapter::Vga, 0x03, (720, 400)),
        (Adapter::Vga, 0x06, (640, 200)),
        (Adapter::Vga, 0x10, (640, 350)),
        (Adapter::Vga, 0x12, (640, 480)),
        (Adapter::Vga, 0x13, (320, 200)),
    ] {
        let frame = Pc::in_mode(adapter, mode).machine.frame();
        assert_eq!((frame.width, frame.height), size, "{adapter:?} mode {mode:X}");
    }
}

#[test]
fn the_adapters_can_be_told_apart() {
    let answers = ADAPTERS.map(|adapter| {
        let mut pc = Pc::new(adapter);
        (pc.video([0x1200, 0xFF10]).bx, pc.video([0x1A00]).al(), pc.peek(0x487))
    });
    assert_eq!(answers, [(0xFF10, 0, [0]), (0x0003, 0, [0x60]), (0x0003, 0x1A, [0x60])]);
}

#[test]
fn pixels_are_plotted_xored_and_kept_by_a_mode_set_that_asks() {
    for (mode, colour) in [(0x04, 3), (0x06, 1), (0x0D, 13), (0x10, 13), (0x12, 13)] {
        let mut pc = Pc::in_mode(Adapter::Vga, mode);
        pc.video([0x0C00 | colour, 0, 101, 51]);
        assert_eq!(pc.pixels(100, 51), [0, colour as u8, 0]);
        pc.video([0x0C81, 0, 101, 51]);
        pc.video([0x0C81, 0, 102, 51]);
        pc.video([0x80 | mode]);
        assert_eq!([101, 102].map(|x| pc.video([0x0D00, 0, x, 51]).al()), [colour as u8 ^ 1, 1]);
        pc.video([mode]);
        assert_eq!(pc.pixels(101, 51), [0, 0]);
    }
}

#[test]
fn the_teletype_wraps_and_scrolls_in_every_mode() {
    for mode in GRAPHICS_MODES.into_iter().chain([0x01, 0x03, 0x07]) {
        let mut pc = Pc::in_mode(Adapter::Vga, mode);
        let ([columns], [last_row]) = (pc.peek(0x44A), pc.peek(0x484));
        let corner = u16::from_be_bytes([last_row, columns - 1]);
        pc.video([0x0200, 0, 0, corner]);
        print(&mut pc, b"A\x9Cx\x08y\x07\r\n");
        assert_eq!(pc.video([0x0300]).dx, corner & 0xFF00);
        let above = (corner & 0xFF00) - 0x100;
        let found = [corner - 0x200, above, above + 1].map(|cell| character_at(&mut pc, cell));
        assert_eq!(&found, b"A\x9Cy", "mode {mode:X}");
    }
}

#[test]
fn a_call_that_would_scroll_for_ever_is_cut_short() {
    let mut pc = Pc::in_mode(Adapter::Vga, 0x12);
    pc.poke(0x8_0000, &vec![b'\n'; 0x1_0000]);
    let end = pc.begin(&[0xCD, 0x10], Registers { es: 0x8000, ..pc.registers([0x1300, 0, 0xFFFF]) });
    assert!(!pc.reaches(end));
    assert!(matches!(&pc.notices()[..], [notice] if notice.contains("scrolled")));
}

#[test]
fn a_window_scrolls_either_way_and_leaves_the_rest() {
    for adapter in ADAPTERS {
        let mut pc = Pc::new(adapter);
        print(&mut pc, b"abcd\r\nefgh\r\nijkl");
        pc.video([0x0601, 0x1F00, 0x0001, 0x0201]);
        pc.video([0x0702, 0x0700, 0x0002, 0x0202]);
        pc.video([0x0600, 0x0700, 0x0103, 0x01FF]);
        assert_eq!(pc.machine.text().unwrap()[..3], ["af d", "ej", "i cl"]);
        assert_eq!(pc.peek(0xB_8000 + 2 * 161), [b' ', 0x1F]);
    }
}

#[test]
fn strings_and_pages_have_their_own_cursors() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.put(DATA, b"o\x1Ek\x2F");
    pc.video([0x1303, 0x0100, 2, 0x0203]);
    assert_eq!(pc.peek(0xB_9000 + 2 * 163), *b"o\x1Ek\x2F");
    assert_eq!([0x0000, 0x0100].map(|page| pc.video([0x0300, page]).dx), [0, 0x0205]);
    pc.video([0x0501]);
    assert_eq!((pc.machine.text().unwrap()[2].as_str(), pc.pixels(24, 28)), ("   ok", [1]));
}

#[test]
fn cga_palettes_look_the_same_on_every_adapter() {
    for adapter in ADAPTERS {
        let mut pc = Pc::in_mode(adapter, 4);
        assert_eq!(pc.machine.frame().palette[1..4], [[85, 255, 255], [255, 85, 255], [255; 3]]);
        pc.video([0x0B00, 0x0100]);
        pc.video([0x0B00, 0x0001]);
        assert_eq!(pc.machine.frame().palette[..4], [[0, 0, 170], [0, 170, 0], [170, 0, 0], [170, 85, 0]]);
    }
}

#[test]
fn palette_registers_and_dac_blocks_are_set_and_read() {
    let mut pc = Pc::in_mode(Adapter::Vga, 0x10);
    pc.video([0x1000, 0x2709]);
    assert_eq!((pc.machine.frame().palette[9], pc.video([0x1007, 9]).bh()), ([255, 170, 170], 0x27));
    pc.put(DATA, &[63, 0, 0]);
    pc.video([0x1012, 0x27, 1, DATA]);
    pc.video([0x101B, 0x27, 1]);
    let grey = pc.video([0x1015, 0x27]);
    assert_eq!((grey.dh(), grey.cx), (19, 0x1313));
}

#[test]
fn a_smaller_font_gives_more_rows_and_a_users_glyph_is_shown() {
    for (adapter, rows) in [(Adapter::Ega, 43), (Adapter::Vga, 50)] {
        let mut pc = Pc::new(adapter);
        pc.video([0x1112]);
        let font = pc.video([0x1130]);
        assert_eq!((font.cx, font.dl() + 1), (8, rows));
        pc.put(DATA, &[0xA0; 8]);
        pc.video([0x1100, 0x0800, 1, b'x'.into()]);
        print(&mut pc, b"\nx");
        assert_eq!(pc.pixels(0, 8), [7, 0, 7, 0]);
    }
}

#[test]
fn the_vgas_state_is_saved_and_restored() {
    let mut pc = Pc::in_mode(Adapter::Vga, 0x13);
    let before = pc.machine.frame();
    pc.video([0x1C01, DATA, 7]);
    pc.video([0x92]);
    pc.video([0x1C02, DATA, 7]);
    assert!(pc.machine.frame() == before && pc.video([0x0F00]).al() == 0x13);
}

#[test]
fn every_font_has_a_glyph_for_every_character() {
    let mut pc = Pc::new(Adapter::Vga);
    for (table, height) in [(0x0300, 8), (0x0200, 14), (0x0600, 16)] {
        let at = pc.video([0x1130, table]);
        let glyphs = &pc.machine.memory()[godmom_dos::linear(at.es, at.bp) as usize..][..256 * height];
        let blank = (0..256).filter(|code| glyphs[code * height..][..height].iter().all(|&dots| dots == 0));
        assert_eq!(blank.collect::<Vec<_>>(), [0x00, 0x20, 0xFF], "8x{height}");
    }
    assert_eq!(pc.peek::<1024>(0xF_FA6E), builtin_font()[..1024]);
}
