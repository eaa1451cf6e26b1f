//! Views of the machine for a debugger. None of them changes it.

use crate::bios::video::Layout;
use crate::bios::{data, font};
use crate::service::Far;
use crate::video::common::{self, START_ADDRESS};
use crate::video::ega::registers::attribute;
use crate::video::{Video, colour};
use crate::{Frame, Machine};

/// A device's state, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    pub name: &'static str,
    /// Names and values. Registers are in hexadecimal, counts and positions in decimal.
    pub fields: Vec<(&'static str, String)>,
}

impl Machine {
    /// For what [`Machine::registers`] leaves out, such as the prefetch queue.
    pub fn cpu(&self) -> &cpu::Cpu {
        &self.cpu
    }

    /// The clock before which no device acts, unless the program or the host stirs it.
    pub fn quiet_until(&self) -> u64 {
        self.board.next_event
    }

    /// The whole of one of the EGA's or VGA's four planes.
    pub fn plane(&self, plane: u8) -> Option<Vec<u8>> {
        match &self.board.video {
            Video::Ega(ega) if plane < 4 => {
                Some(ega.memory[plane.into()..].iter().step_by(4).copied().collect())
            }
            _ => None,
        }
    }

    /// A page of the present mode, whether shown or not; or, in a planar mode, one plane of it in
    /// black and white. `None` if there is no such page or plane.
    pub fn page(&self, page: u8, plane: Option<u8>) -> Option<Frame> {
        let mode = self.board.video_mode();
        if page >= mode.pages || plane.is_some_and(|plane| plane >= 4 || mode.layout != Layout::Planar) {
            return None;
        }
        let start = mode.start_address(self.board.peek16(data::PAGE_SIZE).wrapping_mul(page.into()));
        let mut video = self.board.video.clone();
        video.crtc_mut()[START_ADDRESS..][..2].copy_from_slice(&start.to_be_bytes());
        if let Some((ega, plane)) = video.ega().zip(plane) {
            ega.attribute.values[attribute::PLANE_ENABLE] = 1 << plane;
        }
        let mut frame = video.frame(self.board.time, self.clock());
        if plane.is_some() {
            frame.pixels.iter_mut().for_each(|pixel| *pixel = u8::from(*pixel != 0));
            frame.palette = vec![colour::rgbi(0), colour::rgbi(15)];
        }
        Some(frame)
    }

    /// The linear addresses of the video memory behind a pixel of the [frame](Machine::frame): one
    /// byte, or in text a character and its attribute.
    pub fn pixel_source(&self, x: usize, y: usize) -> Option<std::ops::Range<u32>> {
        let [width, height] = self.board.video.size();
        (x < width && y < height).then(|| match &self.board.video {
            Video::Cga(cga) => cga.pixel_source(x, y),
            Video::Ega(ega) => ega.pixel_source(x, y),
        })
    }

    /// The rows of the page shown, without trailing spaces, if the mode is a text mode.
    pub fn text(&self) -> Option<Vec<String>> {
        let mode = self.board.video_mode();
        let first = Far::new(mode.segment(), self.board.peek16(data::PAGE_START));
        let (columns, last_row) = (self.board.peek16(data::COLUMNS) & 0xFF, u16::from(self.board.last_row()));
        let row = |row: u16| {
            let cells = (0..columns).map(|column| first.plus((row * columns + column).wrapping_mul(2)));
            cells
                .map(|cell| font::character(self.peek(cell.linear())))
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        (mode.layout == Layout::Text).then(|| (0..=last_row).map(row).collect())
    }

    pub fn devices(&self) -> Vec<Device> {
        let (board, now) = (&self.board, self.board.pit_time(self.clock()));
        let timers = ["0 (tick)", "1 (refresh)", "2 (speaker)"].into_iter().zip(&board.pit.counters);
        let timers = timers.map(|(name, counter)| {
            let count = counter.written().map_or("none".into(), |count| count.to_string());
            let (mode, value, output) =
                (counter.mode() as u8, counter.value(now), u8::from(counter.output(now)));
            (name, format!("mode {mode}, count {count}, now {value}, out {output}"))
        });
        let stick = board
            .game_port
            .stick
            .map(|stick| format!("{}, {}, buttons {:?}", stick.x, stick.y, stick.buttons));
        let pic = vec![
            ("mask", hex(&[board.pic.mask])),
            ("requested", hex(&[board.pic.requested])),
            ("in service", hex(&[board.pic.in_service])),
            ("first vector", hex(&[board.pic.vector_base])),
        ];
        let keyboard = vec![
            ("port 60h", hex(&[board.keyboard.code])),
            ("port 61h", hex(&[board.port_b])),
            ("waiting", hex(&Vec::from(board.keyboard.queue.clone()))),
            ("shift state", format!("{:04X}", self.board.peek16(data::SHIFT_STATE))),
        ];
        [
            ("Interrupts", pic),
            ("Timer", timers.chain([("BIOS ticks", self.ticks().to_string())]).collect()),
            ("Keyboard", keyboard),
            ("Video", self.video_fields()),
            ("Mouse", board.mouse.summary()),
            ("Joystick", vec![("stick", stick.unwrap_or("unplugged".into()))]),
        ]
        .map(|(name, fields)| Device { name, fields })
        .into()
    }

    fn video_fields(&self) -> Vec<(&'static str, String)> {
        let video = &self.board.video;
        let [width, height] = video.size();
        let adapter = format!("{:?}", video.adapter()).to_uppercase();
        let mut fields =
            vec![("mode", format!("{adapter} {:02X}h, {width}x{height}", self.board.video_mode().number))];
        let crtc: &[u8] = match video {
            Video::Cga(cga) => {
                fields.extend([
                    ("mode control", hex(&[cga.mode])),
                    ("colour select", hex(&[cga.colour_select])),
                ]);
                &cga.crtc
            }
            Video::Ega(ega) => {
                fields.extend([
                    ("latches", hex(&ega.latches.to_le_bytes())),
                    ("sequencer", hex(&ega.sequencer.values)),
                    ("graphics", hex(&ega.graphics.values)),
                    ("palette", hex(&ega.attribute.values[..attribute::MODE])),
                    ("attribute", hex(&ega.attribute.values[attribute::MODE..])),
                    ("miscellaneous", hex(&[ega.misc])),
                ]);
                &ega.crtc.values
            }
        };
        fields.extend([
            ("start", format!("{:04X}", common::address(crtc, START_ADDRESS))),
            ("CRTC", hex(crtc)),
        ]);
        fields
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}
