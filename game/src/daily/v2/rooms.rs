//! The rooms of the tricks, of the patterns that they need, and of the door.
//!
//! The fairy comes into a room at the bottom left and leaves it at the bottom right. Rooms stand side by side with
//! no walls between them, so each drawing keeps these rules, which are what makes its trick needed:
//!
//! - Being anywhere in its first column is no help, because a neighbour's ladder or platform may lead there.
//! - A wooden ladder could be carried off as a penny and used anywhere. So it is out of reach, or in a trench that
//!   it cannot be lifted out of. All other ladders are iron.
//! - A crab could be imploded wherever it overlaps something. So it is in a pen that it cannot leave, and which is
//!   empty unless an implosion is the trick. No item lies where it could be made into a way out of the pen.
//! - The door cannot be scanned from before the last trick, because it could then be projected on any brick.

use self::Move::{AwaitCrab, AwaitReturn, Go, Scan, Zap};
use crate::Object;
use crate::daily::Trick;

/// A part of the way through a room. Places are a column and a row of the drawing, not counting its `above` row.
#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Go(usize, usize),
    /// Spells are cast to the right.
    Scan,
    Zap,
    /// Until a crab stands on that tile.
    AwaitCrab(usize, usize),
    /// Until everything that was transformed has changed back.
    AwaitReturn,
}

impl Move {
    /// The same move, with its column and row converted by `place`.
    pub fn with_place(self, place: impl Fn(usize, usize) -> (usize, usize)) -> Self {
        match self {
            Go(column, row) => Go(place(column, row).0, place(column, row).1),
            AwaitCrab(column, row) => AwaitCrab(place(column, row).0, place(column, row).1),
            other => other,
        }
    }
}

#[derive(Debug)]
pub(super) struct Room {
    /// The row that is repeated from the top of the drawing up to the ceiling.
    pub above: &'static str,
    /// The signs are those of level text, and three more. `*` may get a penny, the key or the life coin, and is
    /// visited after the moves. `m` is a penny that is there to be zapped, and `s` one that cannot be reached.
    pub rows: &'static [&'static str],
    pub moves: &'static [Move],
    /// The pattern that the wand must hold when she comes in.
    pub needs: Option<Object>,
    /// The pattern that she scans in it.
    pub gives: Option<Object>,
}

impl Room {
    pub const fn new(above: &'static str, rows: &'static [&'static str], moves: &'static [Move]) -> Self {
        Self { above, rows, moves, needs: None, gives: None }
    }

    const fn needing(self, pattern: Object) -> Self {
        Self { needs: Some(pattern), ..self }
    }

    const fn giving(self, pattern: Object) -> Self {
        Self { gives: Some(pattern), ..self }
    }

    pub fn width(&self) -> usize {
        self.rows[0].len()
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn count(&self, sign: char) -> usize {
        self.rows.iter().map(|row| row.matches(sign).count()).sum()
    }

    pub fn is_empty_column(&self, column: usize) -> bool {
        self.rows.iter().all(|row| b".*".contains(&row.as_bytes()[column]))
    }

    /// Whether it has the door, or the door must come straight after it because she leaves with a borrowed item.
    pub fn is_at_the_end(&self) -> bool {
        self.count('D') > 0 || [KEY_IN_WALL.rows, PENNY_IN_WALL.rows].contains(&self.rows)
    }
}

/// The rooms for a trick, of which a puzzle gets one.
pub(super) fn of_trick(trick: Trick) -> Vec<&'static Room> {
    match trick {
        Trick::OpenWall => vec![&WALL, &THICK_WALL, &HIGH_WALL],
        Trick::MadeLadder => vec![&STEP, &STAIRS],
        Trick::TimedBridge => vec![&BRIDGE, &BRIDGE_TO_LADDERS],
        Trick::BorrowedKey => vec![&KEY_IN_WALL],
        Trick::HarmlessCrab => vec![&TUNNEL],
        Trick::Trapdoor => vec![&TRAPDOOR],
        Trick::CrabStep => vec![&CRAB_ON_PILLAR, &CRAB_UNDER_LADDERS],
        Trick::BorrowedPenny => vec![&PENNY_IN_WALL],
        Trick::MovingLadder => vec![&TRENCH],
        Trick::PocketCrab => vec![&GUARDED_DOOR],
        Trick::Implosion => vec![&PENNY_IN_PEN],
        Trick::CrabTrap => vec![&BRICK_IN_PEN],
    }
}

/// The room in which a pattern is scanned.
pub(super) fn source_of(pattern: Object) -> &'static Room {
    match pattern {
        Object::LADDER => &LADDER_ON_SHELF,
        Object::KEY => &KEY_ON_SHELF,
        Object::BRICK => &STILE,
        _ => &PENNY,
    }
}

#[rustfmt::skip]
mod drawings {
    use super::*;

    pub static LADDER_ON_SHELF: Room = Room::new("...X", &[
        "..HX",
        "I.XX",
        "I..*",
    ], &[Go(0, 0), Scan]).giving(Object::LADDER);

    pub static KEY_ON_SHELF: Room = Room::new("...X", &[
        "..KX",
        "I.XX",
        "I..*",
    ], &[Go(0, 0), Scan]).giving(Object::KEY);

    pub static STILE: Room = Room::new("...", &[
        ".*.",
        "I#I",
    ], &[Go(0, 1), Scan]).giving(Object::BRICK);

    pub static PENNY: Room = Room::new("..", &[
        ".o",
    ], &[Go(0, 0), Scan, Go(1, 0)]).giving(Object::PENNY);

    pub static WALL: Room = Room::new(".X.", &[
        ".#*",
    ], &[Go(0, 0), Zap, Go(2, 0)]).needing(Object::LADDER);

    pub static THICK_WALL: Room = Room::new(".XX.", &[
        ".##*",
    ], &[Go(0, 0), Zap, Go(1, 0), Zap, Go(3, 0)]).needing(Object::LADDER);

    pub static HIGH_WALL: Room = Room::new("..X..", &[
        "..#*.",
        "IXXXI",
    ], &[Go(1, 0), Zap, Go(3, 0)]).needing(Object::LADDER);

    pub static STEP: Room = Room::new(".....", &[
        "...*.",
        "..mXI",
    ], &[Go(0, 1), Zap, Go(3, 0)]).needing(Object::LADDER);

    pub static STAIRS: Room = Room::new(".......", &[
        ".....*.",
        "....mXI",
        "..mXXXI",
    ], &[Go(0, 2), Zap, Go(3, 1), Zap, Go(5, 0)]).needing(Object::LADDER);

    pub static BRIDGE: Room = Room::new(".....", &[
        "II.*.",
        "I.mXI",
        "I..XI",
    ], &[Go(0, 1), Zap, Go(3, 0)]).needing(Object::BRICK);

    pub static BRIDGE_TO_LADDERS: Room = Room::new("......", &[
        "II.I*.",
        "I.m.XI",
        "I...XI",
    ], &[Go(0, 1), Zap, Go(3, 0)]).needing(Object::BRICK);

    pub static TRAPDOOR: Room = Room::new("....X", &[
        "III.X",
        "I..#X",
        "I.X.*",
    ], &[Go(0, 1), Zap, Go(0, 0), Go(3, 0), Go(3, 2)]).needing(Object::LADDER);

    pub static TUNNEL: Room = Room::new("...XX.", &[
        "II.XX.",
        "I...C.",
        "I.XXX.",
    ], &[Go(0, 1), AwaitCrab(2, 1), Zap, Go(5, 2)]).needing(Object::LADDER);

    pub static CRAB_ON_PILLAR: Room = Room::new(".....", &[
        "II.*.",
        "I.CXI",
        "I.XXI",
    ], &[Go(0, 1), Zap, Go(3, 0)]).needing(Object::BRICK);

    pub static CRAB_UNDER_LADDERS: Room = Room::new("......", &[
        "II.I*.",
        "I..CXI",
        "I.XXXI",
    ], &[Go(0, 1), AwaitCrab(2, 1), Zap, Go(4, 0)]).needing(Object::BRICK);

    pub static TRENCH: Room = Room::new(".........", &[
        ".......*.",
        "IX..oH.XI",
    ], &[Go(2, 1), Scan, Go(4, 1), Zap, Go(6, 1), AwaitReturn, Go(7, 0)]).giving(Object::PENNY);

    pub static PENNY_IN_PEN: Room = Room::new("..XXX", &[
        "..XXX",
        "I.sCX",
        "I.XX*",
    ], &[Go(0, 1), AwaitCrab(2, 1), Zap, Go(4, 2)]).needing(Object::BRICK);

    pub static BRICK_IN_PEN: Room = Room::new("..XXX", &[
        "..XXX",
        "I.#CX",
        "I.XX*",
    ], &[Go(0, 1), Zap, AwaitReturn, Go(4, 2)]).needing(Object::PENNY);

    /// There is no way back over the step. Otherwise she could carry the door to the key, and use it to reach that.
    pub static KEY_IN_WALL: Room = Room::new("...X", &[
        "...X",
        "IX.#",
    ], &[Go(2, 1), Zap]).needing(Object::KEY);

    pub static PENNY_IN_WALL: Room = Room::new("..XXX", &[
        "..XsX",
        "..XXX",
        ".o.#.",
    ], &[Go(0, 2), Scan, Go(2, 2), Zap]).giving(Object::PENNY);

    /// Like [`DOOR_OVER_PIT`], it has a pit for a crab that comes back after an implosion.
    pub static GUARDED_DOOR: Room = Room::new("...XX", &[
        "II.XX",
        "I..CD",
        "I.XX.",
    ], &[Go(0, 1), AwaitCrab(2, 1), Zap, Go(0, 0), Go(1, 0), Go(2, 1), Go(4, 1)]).needing(Object::PENNY);

    pub static DOOR: Room = Room::new("..", &[
        ".D",
    ], &[Go(1, 0)]);

    /// An imploded crab comes back at the door. Here it falls into the pit, where it does no harm.
    pub static DOOR_OVER_PIT: Room = Room::new("...", &[
        "I.D",
        "IX.",
    ], &[Go(1, 0), Go(2, 0)]);
}
pub(super) use drawings::*;
