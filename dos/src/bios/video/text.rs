//! Characters on the screen, in text and graphics modes: reading, writing, scrolling, the teletype.

use super::screen::{Cell, Screen};
use super::{Layout, cursor};
use crate::Adapter;
use crate::bios::{rom, vector};
use crate::service::{Call, Far};

const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;
const STRING_MOVES_CURSOR: u8 = 0x01;
const STRING_HAS_ATTRIBUTES: u8 = 0x02;
/// A run cannot stop inside a call, so this bounds the host's work on one that prints thousands of lines.
const MOST_CLOCKS_SCROLLING: u64 = 500_000_000;
const CLOCKS_A_CHARACTER: u64 = 40;

#[derive(Clone, Copy)]
pub(super) enum Ink {
    Attribute(u8),
    /// A colour for graphics. Text keeps the attribute that is there.
    GraphicsOnly(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// Attribute high and character low. In graphics, the character is recognised by its glyph.
pub(super) fn read(call: &mut Call, screen: &Screen, cell: Cell) -> u16 {
    if screen.is_text() {
        return call.read16(screen.text_address(cell));
    }
    let (left, top) = corner(screen, cell);
    let shape: Vec<u8> = (top..top + u16::from(screen.cell_height))
        .map(|y| (left..left + 8).fold(0, |dots, x| dots << 1 | u8::from(screen.pixel(call, x, y) != 0)))
        .collect();
    (0..=u8::MAX).find(|&character| glyph(call, screen, character) == shape).unwrap_or(0).into()
}

/// Writes `count` copies from the cursor on, and leaves the cursor where it is.
pub(super) fn repeat(call: &mut Call, screen: &Screen, character: u8, ink: Ink, count: u16) {
    let mut cell = cursor::position(call, screen.page);
    for _ in 0..count {
        write(call, screen, cell, character, ink);
        cell = next_cell(screen, cell);
    }
}

/// What the teletype does with a character.
struct Typing {
    /// The character is shown at the cursor, and is not a control code.
    prints: bool,
    cursor: Cell,
    scrolls: bool,
}

impl Typing {
    /// `None` for the bell.
    fn of(screen: &Screen, mut cursor: Cell, character: u8) -> Option<Self> {
        let mut prints = false;
        match character {
            BELL => return None,
            BACKSPACE => cursor.column = cursor.column.saturating_sub(1),
            b'\r' => cursor.column = 0,
            b'\n' => cursor.row = cursor.row.wrapping_add(1),
            _ => (prints, cursor) = (true, next_cell(screen, cursor)),
        }
        let scrolls = cursor.row == screen.last_row.wrapping_add(1);
        if scrolls {
            cursor.row = screen.last_row;
        }
        Some(Self { prints, cursor, scrolls })
    }

    /// The attribute of the row that scrolls in.
    fn blank(&self, call: &mut Call, screen: &Screen) -> u8 {
        if screen.is_text() { call.read8(screen.text_address(self.cursor).plus(1)) } else { 0 }
    }
}

pub(super) fn teletype(call: &mut Call, screen: &Screen, character: u8, ink: Ink) {
    let cell = cursor::position(call, screen.page);
    let Some(typing) = Typing::of(screen, cell, character) else { return call.ring_bell() };
    if typing.prints {
        write(call, screen, cell, character, ink);
    }
    if typing.scrolls {
        let attribute = typing.blank(call, screen);
        scroll(call, screen, [Cell::from(0), Cell::from(u16::MAX)], Direction::Up, 1, attribute);
    }
    cursor::set_position(call, screen.page, typing.cursor);
}

/// The PC's own BIOS writes, moves the cursor and scrolls by calling INT 10h again (its listing, WRITE_TTY).
pub(super) fn teletype_through_hook(call: &mut Call, screen: &Screen, character: u8, colour: u8) {
    let cell = cursor::position(call, screen.page);
    let Some(typing) = Typing::of(screen, cell, character) else { return call.ring_bell() };
    let word = |high, low| u16::from_be_bytes([high, low]);
    if typing.prints {
        call.call_out(vector::VIDEO, [word(0x0A, character), word(screen.page, colour), 1, 0]);
    }
    let Cell { row, column } = typing.cursor;
    call.call_out(vector::VIDEO, [0x0200, word(screen.page, 0), 0, word(row, column)]);
    if typing.scrolls {
        let blank = word(typing.blank(call, screen), 0);
        call.call_out(vector::VIDEO, [0x0601, blank, 0, word(screen.last_row, screen.columns - 1)]);
    }
}

pub(super) fn write_string(call: &mut Call) {
    let regs = call.regs;
    let screen = Screen::page(call, regs.bh());
    let before = cursor::position(call, screen.page);
    cursor::set_position(call, screen.page, regs.dx.into());
    let mut at = Far::new(regs.es, regs.bp);
    let paired = regs.al() & STRING_HAS_ATTRIBUTES != 0;
    for _ in 0..regs.cx {
        let [character, following] = call.read16(at).to_le_bytes();
        teletype(call, &screen, character, Ink::Attribute(if paired { following } else { regs.bl() }));
        at = at.plus(1 + u16::from(paired));
    }
    if regs.al() & STRING_MOVES_CURSOR == 0 {
        cursor::set_position(call, screen.page, before);
    }
}

/// Scrolls the window between two corners. No lines, or more than it has, clears it.
pub(super) fn scroll(
    call: &mut Call,
    screen: &Screen,
    [first, last]: [Cell; 2],
    direction: Direction,
    lines: u8,
    attribute: u8,
) {
    if call.cost() > MOST_CLOCKS_SCROLLING {
        return call
            .notice("one call scrolled the screen too often, and the rest of its scrolling was dropped");
    }
    let mut rows: Vec<u8> = (first.row..=last.row.min(screen.last_row)).collect();
    if direction == Direction::Down {
        rows.reverse();
    }
    for (index, &row) in rows.iter().enumerate() {
        let source = rows.get(index + usize::from(lines)).filter(|_| lines != 0);
        for column in first.column..=last.column.min(screen.columns - 1) {
            match source {
                Some(&from) => screen.copy_cell(call, Cell { column, row: from }, Cell { column, row }),
                None => screen.clear_cell(call, Cell { column, row }, attribute),
            }
        }
    }
}

fn write(call: &mut Call, screen: &Screen, cell: Cell, character: u8, ink: Ink) {
    call.spend(CLOCKS_A_CHARACTER);
    match ink {
        Ink::Attribute(attribute) if screen.is_text() => {
            call.write_bytes(screen.text_address(cell), &[character, attribute]);
        }
        Ink::GraphicsOnly(_) if screen.is_text() => call.write8(screen.text_address(cell), character),
        Ink::Attribute(colour) | Ink::GraphicsOnly(colour) => draw(call, screen, cell, character, colour),
    }
}

fn draw(call: &mut Call, screen: &Screen, cell: Cell, character: u8, colour: u8) {
    // In two colours, text is always drawn in the second.
    let colour = if screen.mode.layout == Layout::Banked(1) { colour | 1 } else { colour };
    let (left, top) = corner(screen, cell);
    for (y, dots) in (top..).zip(glyph(call, screen, character)) {
        for x in 0..8 {
            if dots << x & 0x80 != 0 {
                screen.set_pixel(call, left + x, y, colour);
            } else if !screen.is_xor(colour) {
                screen.set_pixel(call, left + x, y, 0);
            }
        }
    }
}

fn glyph(call: &mut Call, screen: &Screen, character: u8) -> Vec<u8> {
    call.spend(CLOCKS_A_CHARACTER);
    let (table, index) = match (screen.mode.layout, character) {
        (Layout::Banked(_), 0x80..) => (call.vector(vector::HIGH_GLYPHS), character - 0x80),
        _ if call.board.video.adapter() == Adapter::Cga => (rom::LOW_GLYPHS, character),
        _ => (call.vector(vector::GRAPHICS_FONT), character),
    };
    call.read_bytes(table.plus(u16::from(index) * u16::from(screen.cell_height)), screen.cell_height.into())
}

fn corner(screen: &Screen, cell: Cell) -> (u16, u16) {
    (u16::from(cell.column) * 8, u16::from(cell.row) * u16::from(screen.cell_height))
}

fn next_cell(screen: &Screen, cell: Cell) -> Cell {
    match cell.column.wrapping_add(1) {
        column if column == screen.columns => Cell { column: 0, row: cell.row.wrapping_add(1) },
        column => Cell { column, ..cell },
    }
}

impl Call<'_> {
    /// The cursor's column and row on the page shown.
    pub fn cursor(&mut self) -> (u8, u8) {
        let page = Screen::current(self).page;
        let cell = cursor::position(self, page);
        (cell.column, cell.row)
    }
}
