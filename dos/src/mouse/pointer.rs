//! Draws the mouse pointer. It is laid over each frame and never written to video memory, so programs cannot
//! disturb it.

use super::{Mouse, VirtualScreen};
use crate::address::FarPtr;
use crate::bios::data;
use crate::bios::video::VideoLayout;
use crate::board::Board;
use crate::video::Frame;

const SIZE: usize = 16;

/// The arrow of Microsoft's manual: its AND mask, then its XOR mask.
#[rustfmt::skip]
pub(super) const ARROW: [u16; 2 * SIZE] = [
    0x3FFF, 0x1FFF, 0x0FFF, 0x07FF, 0x03FF, 0x01FF, 0x00FF, 0x007F,
    0x003F, 0x001F, 0x01FF, 0x00FF, 0x30FF, 0xF87F, 0xF87F, 0xFCFF,
    0x0000, 0x4000, 0x6000, 0x7000, 0x7800, 0x7C00, 0x7E00, 0x7F00,
    0x7F80, 0x7C00, 0x6C00, 0x4600, 0x0600, 0x0300, 0x0300, 0x0000,
];

impl Mouse {
    /// The screen with the pointer on it.
    pub fn frame(&self, board: &Board, clock: u64) -> Frame {
        let screen = VirtualScreen::of(board);
        if !self.shows_pointer() {
            board.video.frame(board.time, clock)
        } else if screen.mode.layout == VideoLayout::Text {
            self.frame_with_text_pointer(board, &screen, clock)
        } else {
            self.frame_with_graphics_pointer(board, &screen, clock)
        }
    }

    pub fn shows_pointer(&self) -> bool {
        let settings = &self.settings;
        let ([x, y], [left, top, right, bottom]) = (settings.position, settings.exclusion);
        settings.times_hidden == 0 && !((left..=right).contains(&x) && (top..=bottom).contains(&y))
    }

    fn frame_with_text_pointer(&self, board: &Board, screen: &VirtualScreen, clock: u64) -> Frame {
        let settings = &self.settings;
        let [column, row] = [0, 1]
            .map(|axis| (settings.position[axis].clamp(0, screen.size[axis] - 1) / screen.step[axis]) as u16);
        let page_start = board.peek16(data::PAGE_START);
        let offset = (row * u16::from(screen.mode.columns) + column) * 2;
        let cell = FarPtr::new(screen.mode.segment(), page_start).plus(offset);
        let [and, xor] = settings.text_masks.map(i16::to_le_bytes);
        let mut video = board.video.clone();
        for byte in [0, 1] {
            let address = cell.plus(byte as u16).linear();
            video.write(address, video.peek(address) & and[byte] ^ xor[byte]);
        }
        video.frame(board.time, clock)
    }

    fn frame_with_graphics_pointer(&self, board: &Board, screen: &VirtualScreen, clock: u64) -> Frame {
        let settings = &self.settings;
        let mut frame = board.video.frame(board.time, clock);
        let white = (frame.palette.len().min(16) - 1) as u8;
        let [left, top] = [0, 1].map(|axis| {
            isize::from(settings.position[axis] / screen.step[axis]) - isize::from(settings.hot_spot[axis])
        });
        let within = |at: Option<usize>, size: usize| at.filter(|&at| at < size);
        for (row, column) in (0..SIZE * SIZE).map(|dot| (dot / SIZE, dot % SIZE)) {
            let x = within(column.checked_add_signed(left), frame.width);
            let y = within(row.checked_add_signed(top), frame.height);
            if let (Some(x), Some(y)) = (x, y) {
                let [keeps, inverts] =
                    [row, SIZE + row].map(|word| u8::from(settings.shape[word] << column < 0));
                let pixel = &mut frame.pixels[y * frame.width + x];
                *pixel = (*pixel * keeps) ^ (white * inverts);
            }
        }
        frame
    }
}
