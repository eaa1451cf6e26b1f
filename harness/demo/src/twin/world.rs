//! The rules of Firefly.

use crate::mazes::{BERRY, CELLS, COLUMNS, FLOOR, NEST, SPARK, START, WALL};
use crate::{mazes, tunes};

/// Positions are in quarters of a cell.
pub(super) const QUARTERS: u8 = 4;
const FULL_LIVES: u8 = 3;
const GLOW_TICKS: u16 = 110;
/// In steps: how long the first bat sleeps at the start (the second twice as long, and so on), and how long a bat
/// sleeps after the glowing firefly has touched it.
const FIRST_NAP: u8 = 18;
const DAZZLED_NAP: u8 = 72;
const SPARK_POINTS: u16 = 10;
const BERRY_POINTS: u16 = 50;
const BAT_POINTS: u16 = 200;
/// Actors touch when they are no further apart than this on both axes.
const REACH: u8 = 2;
/// A random byte under this makes a bat wander instead of hunt.
const WANDER_BELOW: u8 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    Up,
    Left,
    Down,
    Right,
    #[default]
    Still,
}

impl Direction {
    const ROUND: [Direction; 4] = [Direction::Up, Direction::Left, Direction::Down, Direction::Right];

    fn reversed(self) -> Direction {
        match self {
            Direction::Still => self,
            _ => Direction::ROUND[(self as usize + 2) % 4],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub x: u8,
    pub y: u8,
}

impl Position {
    fn of_cell(cell: usize) -> Position {
        Position { x: (cell % COLUMNS) as u8 * QUARTERS, y: (cell / COLUMNS) as u8 * QUARTERS }
    }

    /// The index of the cell that it is exactly on, or `None` between cells.
    fn cell(self) -> Option<usize> {
        let exact = self.x.is_multiple_of(QUARTERS) && self.y.is_multiple_of(QUARTERS);
        exact.then(|| usize::from(self.y / QUARTERS) * COLUMNS + usize::from(self.x / QUARTERS))
    }

    fn moved(self, direction: Direction, by: u8) -> Position {
        match direction {
            Direction::Up => Position { y: self.y - by, ..self },
            Direction::Left => Position { x: self.x - by, ..self },
            Direction::Down => Position { y: self.y + by, ..self },
            Direction::Right => Position { x: self.x + by, ..self },
            Direction::Still => self,
        }
    }

    fn touches(self, other: Position) -> bool {
        self.x.abs_diff(other.x) <= REACH && self.y.abs_diff(other.y) <= REACH
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Firefly {
    pub at: Position,
    pub heading: Direction,
    /// The last arrow key, which is followed as soon as the way is open.
    pub wanted: Direction,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bat {
    pub at: Position,
    pub heading: Direction,
    /// Steps until it wakes.
    pub nap: u8,
    nest: Position,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepResult {
    #[default]
    Playing,
    Cleared,
    Caught,
}

/// Everything that the rules read or change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct World {
    /// Counted from 1.
    pub level: u8,
    pub seed: u32,
    pub score: u16,
    pub lives: u8,
    /// Timer ticks for which bats are dazzled.
    pub glow: u16,
    pub fly: Firefly,
    pub bats: Vec<Bat>,
    /// A count of steps that wraps. It times the wings and the steps on which bats rest.
    pub beat: u8,
    pub outcome: StepResult,
    pub(super) grid: Vec<u8>,
    /// The notes still to be played.
    pub(super) tune: Option<&'static [u16]>,
    mazes: Vec<u8>,
    last_tick: u16,
}

impl World {
    pub(super) fn new(mazes: Vec<u8>, level: u8, seed: u32) -> World {
        let mut world = World { mazes, seed, lives: FULL_LIVES, ..World::default() };
        world.enter(level);
        world
    }

    /// The maze's tiles, row by row.
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.grid.chunks(COLUMNS)
    }

    pub fn sparks(&self) -> usize {
        self.cells_of(SPARK).count()
    }

    pub(super) fn step(&mut self, tick: u16) {
        self.glow = self.glow.saturating_sub(tick.wrapping_sub(self.last_tick));
        self.last_tick = tick;
        self.beat = self.beat.wrapping_add(1);
        self.move_fly();
        for index in 0..self.bats.len() {
            self.bats[index] = self.moved_bat(self.bats[index]);
        }
        if self.sparks() == 0 {
            self.outcome = StepResult::Cleared;
            self.tune = Some(tunes::CLEARED);
        } else if self.outcome == StepResult::Caught {
            self.lives -= 1;
            self.tune = Some(tunes::CAUGHT);
        }
    }

    /// Goes on to the next maze, the next life or a new game.
    pub(super) fn carry_on(&mut self) {
        if self.outcome == StepResult::Cleared {
            self.enter(self.level % mazes::COUNT as u8 + 1);
        } else if self.lives == 0 {
            (self.lives, self.score) = (FULL_LIVES, 0);
            self.enter(1);
        } else {
            self.place_actors();
        }
    }

    fn enter(&mut self, level: u8) {
        self.level = level;
        self.grid = self.mazes[usize::from(level - 1) * CELLS..][..CELLS].to_vec();
        self.place_actors();
    }

    fn place_actors(&mut self) {
        (self.outcome, self.glow) = (StepResult::Playing, 0);
        let at = self.cells_of(START).next().unwrap_or_default();
        self.fly = Firefly { at, ..Firefly::default() };
        let bat = |(nest, turn)| Bat { at: nest, heading: Direction::Up, nap: turn * FIRST_NAP, nest };
        self.bats = self.cells_of(NEST).zip(1..).map(bat).collect();
    }

    fn cells_of(&self, tile: u8) -> impl Iterator<Item = Position> {
        (0..CELLS).filter(move |cell| self.grid[*cell] == tile).map(Position::of_cell)
    }

    /// Whether a move from the middle of a cell is possible. Between cells there is no turning.
    fn is_open(&self, from: Position, direction: Direction) -> bool {
        from.cell()
            .and_then(|_| from.moved(direction, QUARTERS).cell())
            .is_some_and(|cell| self.grid[cell] != WALL)
    }

    fn advanced(&self, from: Position, direction: Direction) -> Position {
        if from.cell().is_none() || self.is_open(from, direction) { from.moved(direction, 1) } else { from }
    }

    fn award(&mut self, points: u16, tune: &'static [u16]) {
        self.score = self.score.wrapping_add(points);
        self.tune = Some(tune);
    }

    fn move_fly(&mut self) {
        let Firefly { at, heading, wanted } = self.fly;
        if wanted == heading.reversed() || self.is_open(at, wanted) {
            self.fly.heading = wanted;
        }
        self.fly.at = self.advanced(at, self.fly.heading);
        let Some(cell) = self.fly.at.cell() else { return };
        match self.grid[cell] {
            SPARK => self.award(SPARK_POINTS, tunes::SPARK),
            BERRY => {
                self.glow = GLOW_TICKS;
                self.award(BERRY_POINTS, tunes::BERRY);
            }
            _ => return,
        }
        self.grid[cell] = FLOOR;
    }

    fn moved_bat(&mut self, mut bat: Bat) -> Bat {
        if bat.nap > 0 {
            return Bat { nap: bat.nap - 1, ..bat };
        }
        let rests_every = if self.glow > 0 { 2 } else { 4 };
        if !self.beat.is_multiple_of(rests_every) {
            if bat.at.cell().is_some() {
                bat.heading = self.choose_way(bat);
            }
            bat.at = self.advanced(bat.at, bat.heading);
        }
        if bat.at.touches(self.fly.at) {
            if self.glow > 0 {
                self.award(BAT_POINTS, tunes::DAZZLE);
                return Bat { at: bat.nest, nap: DAZZLED_NAP, ..bat };
            }
            self.outcome = StepResult::Caught;
        }
        bat
    }

    fn choose_way(&mut self, bat: Bat) -> Direction {
        let roll = self.random();
        let hunting = match roll % 2 {
            0 if self.fly.at.y < bat.at.y => Direction::Up,
            0 => Direction::Down,
            _ if self.fly.at.x < bat.at.x => Direction::Left,
            _ => Direction::Right,
        };
        let first = match roll {
            ..WANDER_BELOW => usize::from(roll),
            _ if self.glow > 0 => hunting.reversed() as usize,
            _ => hunting as usize,
        };
        let back = bat.heading.reversed();
        let mut ways = (first..first + 4).map(|way| Direction::ROUND[way % 4]);
        ways.find(|way| *way != back && self.is_open(bat.at, *way)).unwrap_or(back)
    }

    fn random(&mut self) -> u8 {
        self.seed = self.seed.wrapping_mul(25173).wrapping_add(13849);
        (self.seed >> 16) as u8
    }
}
