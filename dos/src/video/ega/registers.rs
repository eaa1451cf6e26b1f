//! The names of the EGA's and VGA's ports, registers and bits (IBM's EGA and PS/2 manuals).

pub(crate) mod port {
    pub const ATTRIBUTE: u16 = 0x3C0;
    pub const ATTRIBUTE_READ: u16 = 0x3C1;
    /// Reads as input status 0.
    pub const MISC_WRITE: u16 = 0x3C2;
    pub const SEQUENCER_INDEX: u16 = 0x3C4;
    pub const SEQUENCER_DATA: u16 = 0x3C5;
    pub const DAC_MASK: u16 = 0x3C6;
    /// Reads as the DAC's state.
    pub const DAC_READ_INDEX: u16 = 0x3C7;
    pub const DAC_WRITE_INDEX: u16 = 0x3C8;
    pub const DAC_DATA: u16 = 0x3C9;
    pub const MISC_READ: u16 = 0x3CC;
    pub const GRAPHICS_INDEX: u16 = 0x3CE;
    pub const GRAPHICS_DATA: u16 = 0x3CF;
    /// How far below their colour addresses the CRT controller and status are in monochrome modes.
    pub const MONO_DISTANCE: u16 = 0x20;
}

pub(crate) mod misc {
    pub const COLOUR_PORTS: u8 = 0x01;
    pub const CLOCK_SHIFT: u8 = 2;
    /// Tells an enhanced display to show 350 lines.
    pub const NEGATIVE_VERTICAL_SYNC: u8 = 0x80;
}

pub(crate) mod sequencer {
    pub const COUNT: usize = 5;

    pub const CLOCKING: usize = 1;
    pub const EIGHT_DOTS: u8 = 0x01;
    pub const HALF_CLOCK: u8 = 0x08;
    pub const SCREEN_OFF: u8 = 0x20;

    pub const MAP_MASK: usize = 2;
    pub const CHARACTER_MAPS: usize = 3;

    pub const MEMORY_MODE: usize = 4;
    pub const SEQUENTIAL: u8 = 0x04;
    pub const CHAIN_4: u8 = 0x08;
}

pub(crate) mod graphics {
    pub const COUNT: usize = 9;

    pub const SET_RESET: usize = 0;
    pub const ENABLE_SET_RESET: usize = 1;
    pub const COLOUR_COMPARE: usize = 2;

    pub const ROTATE: usize = 3;
    /// Both together mean XOR.
    pub const AND: u8 = 0x08;
    pub const OR: u8 = 0x10;

    pub const READ_MAP: usize = 4;

    pub const MODE: usize = 5;
    pub const READ_COMPARES: u8 = 0x08;
    pub const SHIFT_PAIRS: u8 = 0x20;
    pub const SHIFT_BYTES: u8 = 0x40;

    pub const MISC: usize = 6;
    pub const CHAIN_ODD_EVEN: u8 = 0x02;
    pub const MEMORY_MAP: u8 = 0x0C;
    pub const MAP_64K_AT_A000: u8 = 0x04;

    pub const COLOUR_CARE: usize = 7;
    pub const BIT_MASK: usize = 8;
}

pub(crate) mod crtc {
    pub const COUNT: usize = 25;

    pub const HORIZONTAL_TOTAL: usize = 0x00;
    pub const HORIZONTAL_END: usize = 0x01;
    pub const VERTICAL_TOTAL: usize = 0x06;
    pub const OVERFLOW: usize = 0x07;
    pub const LINE_COMPARE_BIT_8: u8 = 0x10;
    pub const PRESET_ROW_SCAN: usize = 0x08;

    /// In the maximum scan line register.
    pub const DOUBLE_SCAN: u8 = 0x80;
    pub const LINE_COMPARE_BIT_9: u8 = 0x40;
    /// In the cursor start register.
    pub const CURSOR_OFF: u8 = 0x20;

    pub const RETRACE_START: usize = 0x10;
    pub const RETRACE_END: usize = 0x11;
    /// The vertical interrupt needs the first set and the second clear. Clearing the first withdraws it.
    pub const KEEP_INTERRUPT: u8 = 0x10;
    pub const NO_INTERRUPT: u8 = 0x20;
    pub const PROTECT: u8 = 0x80;
    pub const VERTICAL_END: usize = 0x12;
    pub const OFFSET: usize = 0x13;

    pub const UNDERLINE: usize = 0x14;
    pub const DOUBLE_WORDS: u8 = 0x40;

    pub const MODE: usize = 0x17;
    pub const KEEP_BIT_13: u8 = 0x01;
    pub const KEEP_BIT_14: u8 = 0x02;
    pub const WRAP_AT_BIT_15: u8 = 0x20;
    pub const BYTES: u8 = 0x40;

    pub const LINE_COMPARE: usize = 0x18;
}

pub(crate) mod attribute {
    pub const COUNT: usize = 21;
    /// A bit of the index register (palette address source). While it is clear, the screen is blank.
    pub const DISPLAY_ON: u8 = 0x20;

    pub const MODE: usize = 0x10;
    pub const GRAPHICS: u8 = 0x01;
    pub const MONOCHROME: u8 = 0x02;
    pub const LINE_GRAPHICS: u8 = 0x04;
    pub const BLINK: u8 = 0x08;
    pub const SPLIT_STOPS_PANNING: u8 = 0x20;
    pub const EIGHT_BIT: u8 = 0x40;
    pub const SIXTEEN_PAGES: u8 = 0x80;

    pub const OVERSCAN: usize = 0x11;
    pub const PLANE_ENABLE: usize = 0x12;
    pub const PANNING: usize = 0x13;
    pub const COLOUR_SELECT: usize = 0x14;
}
