//! From keys to what the fairy sets out to do.

use std::ops::BitOr;

use super::body::leading_edge;
use super::grid::{TILE, WIDTH};
use super::{Action, Cell, Event, Host, Pose, Side, Spell, World};
use crate::Object;

/// A set of keys, by scan code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Keys(u128);

impl Keys {
    pub const NONE: Self = Self(0);
    pub const LEFT: Self = Self::of(&[0x4B]);
    pub const RIGHT: Self = Self::of(&[0x4D]);
    pub const UP: Self = Self::of(&[0x48]);
    pub const DOWN: Self = Self::of(&[0x50]);
    /// Space.
    pub const PROJECT: Self = Self::of(&[0x39]);
    /// Z.
    pub const SCAN: Self = Self::of(&[0x2C]);

    /// Every key that casts a spell.
    pub const SPELLS: Self = Self(ALT_OR_SPACE.0 | CTRL_OR_BOTTOM_ROW.0);
    /// Every key that moves her.
    pub const MOVES: Self = KEYPAD;

    /// Codes count modulo 128.
    pub const fn of(scan_codes: &[u8]) -> Self {
        match scan_codes {
            [] => Self::NONE,
            [code, rest @ ..] => Self(1 << (*code % 128) | Self::of(rest).0),
        }
    }

    pub fn scan_codes(self) -> impl Iterator<Item = u8> {
        let without_lowest = |bits: &u128| Some(bits & bits.wrapping_sub(1));
        let sets = std::iter::successors(Some(self.0), without_lowest).take_while(|bits| *bits != 0);
        sets.map(|bits| bits.trailing_zeros() as u8)
    }

    pub fn has(self, scan_code: u8) -> bool {
        self.0 >> (scan_code % 128) & 1 == 1
    }

    const fn range(first: u8, last: u8) -> Self {
        Self((2 << last) - (1 << first))
    }

    fn has_any(self, keys: Self) -> bool {
        self.0 & keys.0 != 0
    }

    /// -1, 0 or 1. With both held, `less` wins.
    fn axis(self, less: Self, more: Self) -> i32 {
        if self.has_any(less) { -1 } else { self.has_any(more).into() }
    }
}

impl BitOr for Keys {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<u8> for Keys {
    fn from_iter<T: IntoIterator<Item = u8>>(scan_codes: T) -> Self {
        scan_codes.into_iter().fold(Self::NONE, |keys, code| keys | Self::of(&[code]))
    }
}

const ALT_OR_SPACE: Keys = Keys::of(&[0x38, 0x39]);
const CTRL_OR_BOTTOM_ROW: Keys = Keys(Keys::of(&[0x1D]).0 | Keys::range(0x2C, 0x35).0);
const KEYPAD: Keys = Keys::range(0x47, 0x51);
const KEYPAD_LEFT: Keys = Keys::of(&[0x47, 0x4B, 0x4F]);
const KEYPAD_RIGHT: Keys = Keys::of(&[0x49, 0x4D, 0x51]);
const KEYPAD_TOP: Keys = Keys::range(0x47, 0x49);
const KEYPAD_BOTTOM: Keys = Keys::range(0x4F, 0x51);

/// What the player has asked for that the rules do not handle themselves. Whoever serves a request clears it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Requests {
    pub save: bool,
    /// Unlike the others, this is cleared by the rules at the next step.
    pub restore: bool,
    pub pause: bool,
    pub help: bool,
    pub boss: bool,
    pub joystick: bool,
    pub restart: bool,
    /// The help page for the first level.
    pub first_level_help: bool,
    pub controls: bool,
    /// The page that explains the warp key, which she has just found.
    pub warp_message: bool,
}

/// The row of the column beyond the grid where the original keeps its count of timer ticks.
const TICK_COUNTER_ROW: i32 = 18;

impl World {
    pub(super) fn read_input(&mut self, host: &mut impl Host) {
        let keys = host.poll();
        let fairy = &mut self.fairy;
        (fairy.body.dx, fairy.body.dy) = (0, 0);
        let cast = if matches!(fairy.pose, Pose::Wand(_)) { Action::Fire } else { Action::RaiseWand };
        if keys.has_any(ALT_OR_SPACE) {
            fairy.action = cast(Spell::Project);
        } else if keys.has_any(CTRL_OR_BOTTOM_ROW) {
            fairy.action = cast(Spell::Scan);
        } else if keys.has_any(KEYPAD) {
            fairy.body.dx = keys.axis(KEYPAD_LEFT, KEYPAD_RIGHT);
            fairy.body.dy = keys.axis(KEYPAD_TOP, KEYPAD_BOTTOM);
            let looks_back = fairy.pose.facing().map(Side::dx) == Some(-fairy.body.dx);
            fairy.action = if looks_back { Action::Turn } else { Action::Move };
            self.round_corners(host);
            self.snap_to_ladder();
        } else {
            fairy.action = Action::Idle;
            self.obey_command(keys, host);
        }
    }

    /// Obeys the first command, in this order, whose key is held.
    fn obey_command(&mut self, keys: Keys, host: &mut impl Host) {
        let (fairy, requests) = (&mut self.fairy, &mut self.requests);
        match keys {
            Keys::NONE => {}
            _ if keys.has(0x44) || keys.has(0x10) => fairy.action = Action::Quit, // F10, Q
            _ if keys.has(0x11) && fairy.warp_keys > 0 => fairy.action = Action::Warp, // W
            _ if keys.has(0x1F) => requests.save = true,                          // S
            _ if keys.has(0x13) => requests.restore = true,                       // R
            _ if keys.has(0x19) => requests.pause = true,                         // P
            _ if keys.has(0x23) || keys.has(0x3B) => requests.help = true,        // H, F1
            _ if keys.has(0x02) => requests.boss = true,                          // 1
            _ if keys.has(0x3C) => requests.controls = true,                      // F2
            _ if keys.has(0x3D) => requests.first_level_help = true,              // F3
            _ if keys.has(0x3E) => requests.restart = true,                       // F4
            // F7
            _ if keys.has(0x41) => {
                self.settings.slow_crabs ^= true;
                host.emit(Event::SlowCrabs(self.settings.slow_crabs));
            }
            _ if keys.has(0x42) => host.emit(Event::SwitchSound), // F8
            _ if keys.has(0x43) => requests.joystick = true,      // F9
            _ if keys.has(0x01) => fairy.action = Action::Menu,   // Esc
            _ => {}
        }
    }

    /// Steers her round a wall that only one outer cell of her leading edge would hit.
    fn round_corners(&mut self, host: &mut impl Host) {
        let at = self.fairy.body.at;
        let ahead = leading_edge(self.fairy.body.dx);
        if let Some(dy) = sidestep(|y| self.feels_wall(at + (ahead, y), host)) {
            self.fairy.body.dy = dy;
        }
        let ahead = leading_edge(self.fairy.body.dy);
        if let Some(dx) = sidestep(|x| self.grid.at(at + (x, ahead)).is_wall()) {
            self.fairy.body.dx = dx;
        }
    }

    /// Whether cornering sees a wall at `cell`.
    ///
    /// Quirk, *the wall that comes and goes*: at the right edge the original reads the variables that follow the
    /// grid in memory. Of those, only the two bytes of the tick counter ever hold the number of a wall. At the left
    /// edge it reads the variables before the grid, which never do.
    fn feels_wall(&self, cell: Cell, host: &mut impl Host) -> bool {
        // The profile records a clock reading for each such test, on the grid or not, so the rewrite asks each time.
        let counter = host.ticks().to_le_bytes();
        if cell.x < WIDTH {
            return self.grid.at(cell).is_wall();
        }
        counter.get((cell.y - TICK_COUNTER_ROW) as usize).is_some_and(|&byte| Object(byte).is_wall())
    }

    /// Going straight up or down with a ladder at only one of her sides, she also moves towards it.
    fn snap_to_ladder(&mut self) {
        let (body, grid) = (&mut self.fairy.body, &self.grid);
        if body.dx == 0 && body.dy != 0 {
            let ladder_in = |x| i32::from((0..TILE).any(|y| grid.at(body.at + (x, y)).is_ladder()));
            let dx = ladder_in(TILE - 1) - ladder_in(0);
            let to = body.at + (dx, body.dy);
            if to.fits() && !grid.any(to, Object::is_wall) {
                body.dx = dx;
            }
        }
    }
}

/// Which way to step to get round a wall that meets only the first or only the last of four cells in a line.
fn sidestep(mut is_wall: impl FnMut(i32) -> bool) -> Option<i32> {
    if is_wall(0) && !is_wall(1) {
        Some(1)
    } else if is_wall(TILE - 1) && !is_wall(TILE - 2) {
        Some(-1)
    } else {
        None
    }
}
