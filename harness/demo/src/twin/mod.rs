//! Firefly in Rust: a pure function of its start conditions, keys and clock readings.

mod view;
mod world;

pub use view::{HEIGHT, PALETTE, WIDTH};
pub use world::{Bat, Direction, Firefly, Position, StepResult, World};

use crate::mazes;

const ESC: u8 = 0x01;
const SPACE: u8 = 0x39;
const ARROWS: [(u8, Direction); 4] =
    [(0x48, Direction::Up), (0x4B, Direction::Left), (0x50, Direction::Down), (0x4D, Direction::Right)];

/// Where the twin stops. Each corresponds to a point in the DOS program's profile, at which the two are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwinPoint {
    StepBegins,
    StepEnds,
    PauseBegins,
    PausePoll,
    Exited,
}

/// The running game.
#[derive(Clone, Debug)]
pub struct Twin {
    world: World,
    best: u16,
    best_is_saved: bool,
    point: TwinPoint,
    pressed: Option<u8>,
    released: Option<u8>,
    tones: Vec<Option<u16>>,
}

impl Twin {
    /// The game as its first step begins, or `None` if there is no such level. `mazes` comes from
    /// [`mazes::parse`], and `best_file` is what [`BEST_FILE`](crate::BEST_FILE) holds.
    pub fn new(mazes: Option<Vec<u8>>, level: u8, seed: u32, best_file: &[u8]) -> Option<Twin> {
        let mazes = mazes.unwrap_or_else(mazes::built_in);
        let exists = mazes.len() == mazes::COUNT * mazes::CELLS && (1..=mazes::COUNT).contains(&level.into());
        exists.then(|| Twin {
            world: World::new(mazes, level, seed),
            best: u16::from_le_bytes([0, 1].map(|at| best_file.get(at).copied().unwrap_or(0))),
            best_is_saved: true,
            point: TwinPoint::StepBegins,
            pressed: None,
            released: None,
            tones: Vec::new(),
        })
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn point(&self) -> TwinPoint {
        self.point
    }

    pub fn best(&self) -> u16 {
        self.best
    }

    pub fn key(&mut self, scan_code: u8, pressed: bool) {
        if !pressed {
            self.released = Some(scan_code);
        } else if self.pressed != Some(ESC) {
            self.pressed = Some(scan_code);
        }
    }

    /// Runs to the next point. A step looks at `tick`, the low word of the timer count.
    pub fn advance(&mut self, tick: u16) -> TwinPoint {
        self.point = match self.point {
            TwinPoint::StepBegins | TwinPoint::PausePoll if self.pressed == Some(ESC) => {
                self.keep_best();
                TwinPoint::Exited
            }
            TwinPoint::StepBegins => self.step(tick),
            TwinPoint::StepEnds if self.world.outcome == StepResult::Playing => TwinPoint::StepBegins,
            TwinPoint::StepEnds => self.end_round(),
            TwinPoint::PausePoll if self.released == Some(SPACE) => self.carry_on(),
            TwinPoint::PauseBegins | TwinPoint::PausePoll => TwinPoint::PausePoll,
            TwinPoint::Exited => TwinPoint::Exited,
        };
        self.point
    }

    /// Draws the frame, and returns its pixels row by row as indices into [`PALETTE`].
    pub fn paint(&self) -> Vec<u8> {
        let paused = matches!(self.point, TwinPoint::PauseBegins | TwinPoint::PausePoll);
        view::paint(&self.world, (!paused).then_some(self.best))
    }

    /// The tones sent to the speaker since the last call, each as a timer divisor or `None` for silence.
    pub fn take_tones(&mut self) -> Vec<Option<u16>> {
        std::mem::take(&mut self.tones)
    }

    /// The bytes of [`BEST_FILE`](crate::BEST_FILE), if the best score was beaten since the last call.
    pub fn take_best_file(&mut self) -> Option<[u8; 2]> {
        (!std::mem::replace(&mut self.best_is_saved, true)).then_some(self.best.to_le_bytes())
    }

    fn keep_best(&mut self) {
        if self.world.score > self.best {
            (self.best, self.best_is_saved) = (self.world.score, false);
        }
    }

    fn step(&mut self, tick: u16) -> TwinPoint {
        let key = self.pressed.take();
        if let Some((_, direction)) = ARROWS.iter().find(|(arrow, _)| key == Some(*arrow)) {
            self.world.fly.wanted = *direction;
        }
        self.world.step(tick);
        self.play_note();
        TwinPoint::StepEnds
    }

    fn play_note(&mut self) {
        if let Some(notes) = self.world.tune {
            self.tones.push(notes.first().copied());
            self.world.tune = notes.get(1..);
        }
    }

    fn end_round(&mut self) -> TwinPoint {
        while self.world.tune.is_some() {
            self.play_note();
        }
        self.keep_best();
        if self.world.outcome == StepResult::Cleared {
            return self.carry_on();
        }
        self.released = None;
        TwinPoint::PauseBegins
    }

    fn carry_on(&mut self) -> TwinPoint {
        self.world.carry_on();
        TwinPoint::StepBegins
    }
}
