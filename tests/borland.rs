//! Each primitive of `bgi` against Borland's own code, which is called inside the running game.

use bgi::{Driver, Horizontal, Image, Mix, Point, SmallFont, StrokeFont, Surface, Vertical};
use dos::drive::Drive;
use dos::exe::Executable;
use dos::{Adapter, Breakpoints, Config, Machine, Stop, linear};
use libtest_mimic::Trial;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::support::game;

pub fn trials() -> Vec<Trial> {
    crate::trials![if game().is_some(); pixels, lines, rectangles, bars, polygons, images, small_text, stroke_text]
}

const CASES: usize = 150;

/// Where the game has set Graph up. Calls return here.
const READY: (u16, u16) = (0x07BE, 0x09B6);
/// Unused heap, for what is passed by address.
const SCRATCH: u16 = 0x6000;
const DRIVER_FILES: [usize; 2] = [0x66EA, 0x4E7D];
const GOTHIC_FILE: usize = 0x1490;
const GOTHIC: i32 = 4;
const SOLID: i32 = 1;

const GRAPH: u16 = 0x22EE;
const CLEAR_DEVICE: u16 = 0x104E;
const RECTANGLE: u16 = 0x118D;
const SET_FILL_STYLE: u16 = 0x11D6;
const SET_FILL_PATTERN: u16 = 0x1203;
const PUT_IMAGE: u16 = 0x1392;
const SET_TEXT_JUSTIFY: u16 = 0x14AF;
const SET_TEXT_STYLE: u16 = 0x14F3;
const SET_WRITE_MODE: u16 = 0x18EC;
const LINE: u16 = 0x1A8B;
const FILL_POLY: u16 = 0x1ABC;
const BAR: u16 = 0x1AD3;
const SET_COLOR: u16 = 0x1BC7;
const OUT_TEXT_XY: u16 = 0x1D17;
const GET_PIXEL: u16 = 0x1DD1;
const PUT_PIXEL: u16 = 0x1DE9;
const GET_IMAGE: u16 = 0x1E00;

/// The same picture, drawn by Borland's code and by ours.
struct Easels {
    machine: Machine,
    ours: Surface,
    random: Pcg32,
    fonts: (SmallFont, StrokeFont),
    calls: Vec<(u16, Vec<i32>)>,
}

impl Easels {
    fn new(driver: Driver) -> Easels {
        let program = Executable::parse("FGODMOM.EXE", &std::fs::read(game().unwrap()).unwrap()).unwrap();
        let mut config = Config::default();
        config.adapter = if driver == Driver::Ega { Adapter::Ega } else { Adapter::Cga };
        let driver_file = &program.image()[DRIVER_FILES[usize::from(driver == Driver::Cga)]..];
        let mut easels = Easels {
            machine: Machine::new(&config, Drive::empty(), &program, b"").unwrap(),
            ours: Surface::new(driver),
            random: Pcg32::seed_from_u64(1992),
            fonts: (
                SmallFont::read(driver, driver_file, &dos::builtin_font()).unwrap(),
                StrokeFont::read(&program.image()[GOTHIC_FILE..]).unwrap(),
            ),
            calls: Vec::new(),
        };
        easels.run();
        easels.call(CLEAR_DEVICE, &[]);
        easels
    }

    fn run(&mut self) {
        let ready = linear(self.machine.load_segment() + READY.0, READY.1);
        let deadline = self.machine.clock() + 60 * self.machine.clock_hz();
        let stop = self.machine.run(deadline, &Breakpoints::from_iter([ready]));
        assert_eq!(stop, Stop::Breakpoint(ready), "{:X?}", self.calls);
    }

    fn write(&mut self, address: u32, bytes: impl IntoIterator<Item = u8>) {
        (address..).zip(bytes).for_each(|(at, byte)| self.machine.poke(at, byte));
    }

    /// Makes a far call in Pascal's way, and returns AX.
    fn call(&mut self, routine: u16, arguments: &[i32]) -> u16 {
        self.calls.push((routine, arguments.to_vec()));
        let mut registers = self.machine.registers();
        let pushed = arguments.iter().map(|&word| word as u16).chain([registers.cs, registers.ip]);
        for word in pushed {
            registers.sp -= 2;
            self.write(linear(registers.ss, registers.sp), word.to_le_bytes());
        }
        (registers.cs, registers.ip) = (self.machine.load_segment() + GRAPH, routine);
        self.machine.set_registers(&registers);
        self.run();
        self.machine.registers().ax
    }

    /// Puts bytes where `[SCRATCH, 0]` points.
    fn lend(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.write(linear(SCRATCH, 0), bytes);
    }

    /// A point on the page, or up to `margin` outside it.
    fn point(&mut self, margin: i32) -> Point {
        let mut along = |length| self.random.random_range(-margin..length + margin);
        (along(self.ours.width()), along(self.ours.height()))
    }

    /// Two points, which are often in line or close together.
    fn ends(&mut self) -> (Point, Point) {
        let (a, b) = (self.point(60), self.point(60));
        let shapes = [b, b, (a.0, b.1), (b.0, a.1), (a.0 + b.0 % 9 - 4, a.1 + b.1 % 9 - 4)];
        (a, self.choose(&shapes).1)
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> (i32, T) {
        let index = self.random.random_range(0..choices.len());
        (index as i32, choices[index])
    }

    fn colour(&mut self) -> u8 {
        self.random.random_range(0..16)
    }

    fn pen(&mut self) -> (u8, Mix) {
        let (colour, (mode, mix)) = (self.colour(), self.choose(&[Mix::Copy, Mix::Xor]));
        self.call(SET_COLOR, &[colour.into()]);
        self.call(SET_WRITE_MODE, &[mode]);
        (colour, mix)
    }

    /// Has Graph write random text, and returns what was written where.
    fn write_text(&mut self, font: i32, size: usize, longest: u8) -> (Point, bgi::Justify, Vec<u8>) {
        let (across, horizontal) = self.choose(&[Horizontal::Left, Horizontal::Centre, Horizontal::Right]);
        let (down, vertical) = self.choose(&[Vertical::Bottom, Vertical::Centre, Vertical::Top]);
        let (at, length) = (self.point(12), self.random.random_range(1..=longest));
        let last_code = if font == GOTHIC { 0x82 } else { 0xFF };
        let text: Vec<u8> = (0..length).map(|_| self.random.random_range(1..=last_code)).collect();
        self.lend([length].into_iter().chain(text.clone()));
        self.call(SET_TEXT_STYLE, &[font, 0, size as i32]);
        self.call(SET_TEXT_JUSTIFY, &[across, down]);
        self.call(OUT_TEXT_XY, &[at.0, at.1, SCRATCH.into(), 0]);
        (at, (horizontal, vertical), text)
    }
}

/// Draws on both easels again and again with each driver, and compares them every time.
fn compare(draw: impl Fn(&mut Easels)) {
    for driver in [Driver::Ega, Driver::Cga] {
        let mut easels = Easels::new(driver);
        for case in 0..CASES {
            easels.calls.clear();
            draw(&mut easels);
            let theirs = easels.machine.frame();
            let wrong =
                theirs.pixels.iter().zip(easels.ours.pixels()).position(|(theirs, ours)| theirs != ours);
            let place = wrong.map(|index| (index % theirs.width, index / theirs.width));
            assert_eq!(place, None, "{driver:?}, case {case}: {:?}", easels.calls);
        }
        assert!(easels.ours.pixels().iter().any(|&colour| colour != 0), "nothing was drawn");
    }
}

fn pixels() {
    compare(|it| {
        let (at, colour) = (it.point(20), it.colour());
        it.call(PUT_PIXEL, &[at.0, at.1, colour.into()]);
        it.ours.put_pixel(at, colour);
        let at = (at.0.clamp(0, it.ours.width() - 1), at.1.clamp(0, it.ours.height() - 1));
        assert_eq!(it.call(GET_PIXEL, &[at.0, at.1]), u16::from(it.ours.pixel(at)));
    });
}

fn lines() {
    compare(|it| {
        for _ in 0..8 {
            let ((a, b), (colour, mix)) = (it.ends(), it.pen());
            it.call(LINE, &[a.0, a.1, b.0, b.1]);
            it.ours.line(a, b, colour, mix);
        }
    });
}

fn rectangles() {
    compare(|it| {
        let ((a, b), (colour, mix)) = (it.ends(), it.pen());
        it.call(RECTANGLE, &[a.0, a.1, b.0, b.1]);
        it.ours.rectangle(a, b, colour, mix);
    });
}

fn bars() {
    compare(|it| {
        let ((a, b), colour, pattern) = (it.ends(), it.colour(), it.random.random::<bgi::FillPattern>());
        if colour <= it.ours.driver().max_colour() && it.random.random() {
            it.lend(pattern);
            it.call(SET_FILL_PATTERN, &[SCRATCH.into(), 0, colour.into()]);
            it.ours.patterned_bar(a, b, colour, &pattern);
        } else {
            it.call(SET_FILL_STYLE, &[SOLID, colour.into()]);
            it.ours.bar(a, b, colour);
        }
        it.call(BAR, &[a.0, a.1, b.0, b.1]);
    });
}

fn polygons() {
    compare(|it| {
        let corners: Vec<Point> = (0..it.random.random_range(3..9)).map(|_| it.point(30)).collect();
        let (fill, (outline, mix)) = (it.colour(), it.pen());
        it.lend(corners.iter().flat_map(|&(x, y)| [x, y]).flat_map(|word| (word as u16).to_le_bytes()));
        it.call(SET_FILL_STYLE, &[SOLID, fill.into()]);
        it.call(FILL_POLY, &[corners.len() as i32, SCRATCH.into(), 0]);
        it.ours.fill_polygon(&corners, fill, outline, mix);
    });
}

/// Puts noise on the page, gets part of it back, and puts that elsewhere.
fn images() {
    compare(|it| {
        let (width, height) = (it.random.random_range(0..60), it.random.random_range(0..60));
        // Noise fills whole bytes, and CGA would show what lies past a row's end. Other widths come from GetImage.
        let noise = (0..2000).map(|_| it.random.random());
        let bytes: Vec<u8> = [width | 3, 0, height, 0].into_iter().chain(noise).collect();
        it.lend(bytes.clone());
        let put = |it: &mut Easels, image: &Image| {
            let (mode, mix) = it.choose(&[Mix::Copy, Mix::Xor, Mix::Or]);
            // Below the page Graph writes outside the screen's memory.
            let (x, y) = it.point(20);
            let at = (x, y.min(it.ours.height() - 1));
            it.call(PUT_IMAGE, &[at.0, at.1, SCRATCH.into(), 0, mode]);
            it.ours.put_image(at, image, mix);
        };
        put(it, &Image::decode(it.ours.driver(), &bytes).unwrap());

        let a = it.point(0);
        let b = ((a.0 - i32::from(width)).max(0), (a.1 - i32::from(height)).max(0));
        it.call(GET_IMAGE, &[a.0, a.1, b.0, b.1, SCRATCH.into(), 0]);
        put(it, &it.ours.get_image(a, b));
    });
}

fn small_text() {
    compare(|it| {
        let ((colour, _), (at, justify, text)) = (it.pen(), it.write_text(0, 1, 40));
        it.ours.small_text(&it.fonts.0, at, justify, &text, colour);
    });
}

fn stroke_text() {
    compare(|it| {
        let ((colour, mix), size) = (it.pen(), it.random.random_range(1..=10));
        let (at, justify, text) = it.write_text(GOTHIC, size, 6);
        it.ours.stroke_text((&it.fonts.1, size), at, justify, &text, colour, mix);
    });
}
