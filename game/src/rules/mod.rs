//! The rules of play. They need no art and draw nothing: they ask a [`Host`] for keys and times, and tell it
//! what to show. `docs/guide/rules.md` describes them, and each quirk that is named here in italics.

mod body;
mod crab;
mod fairy;
mod grid;
mod headless;
mod host;
mod implosion;
mod input;
mod items;
mod pose;
mod random;
#[cfg(test)]
mod tests;
mod undo;
mod wand;

use crate::{Effect, Level, Object};
pub use body::Body;
use crab::CRABS;
pub use crab::Crab;
pub use fairy::{Action, Fairy};
pub use grid::{Cell, Grid};
pub(crate) use grid::{GROUND, HEIGHT, TILE, WIDTH};
pub(crate) use headless::STEP_TIME;
pub use host::{BeamEnd, Event, Host, Moment, Spell, Time};
pub use input::{Keys, Requests};
pub use items::PENNIES_FOR_DOOR;
pub use pose::{Pose, Side};
pub use random::Random;
pub use undo::Transformation;
pub use wand::{BeamTarget, Wand};

/// The level, counted from 0, that has a door to each of the others.
pub const HALL_OF_DOORS: u8 = Level::COUNT as u8 - 1;

/// The options that change the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// At the start of a game.
    pub lives: u8,
    /// `IMMORT`: dying costs no life.
    pub immortal: bool,
    /// `SCARE`: crabs run from the fairy.
    pub crabs_flee: bool,
    /// `SLOCRAB`, or F7: crabs on the ground act only every second step.
    pub slow_crabs: bool,
    pub transformation_time: Time,
    /// How long a crab stays away after an implosion.
    pub crab_absence: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lives: 20,
            immortal: false,
            crabs_flee: false,
            slow_crabs: false,
            transformation_time: 500,
            crab_absence: 500,
        }
    }
}

/// A game in progress. It lasts from level to level, since the original clears only part of it between them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct World {
    pub settings: Settings,
    pub random: Random,
    /// Counted from 0.
    pub level: u8,
    #[serde(with = "serde_big_array::BigArray")]
    pub finished: [bool; Level::COUNT],
    pub grid: Grid,
    pub fairy: Fairy,
    pub wand: Wand,
    pub crabs: [Crab; CRABS],
    /// The transformations that have yet to be undone, oldest first.
    pub queue: Vec<Transformation>,
    pub requests: Requests,
    /// Where the door appears and imploded crabs come back.
    pub door: Cell,
    /// Where the life coin appears.
    pub coin: Cell,
    pub coin_given: bool,
}

impl World {
    /// A game before its first level has been set up.
    pub fn new(settings: Settings, seed: u32) -> Self {
        Self {
            settings,
            random: Random { seed },
            level: 0,
            finished: [false; Level::COUNT],
            grid: Grid::empty(),
            // The original never sets her last direction before she moves. Here it starts as right.
            fairy: Fairy { lives: settings.lives, ..Fairy::default() },
            wand: Wand::default(),
            crabs: std::array::from_fn(Crab::absent),
            queue: Vec::new(),
            requests: Requests::default(),
            door: Cell::default(),
            coin: Cell::default(),
            coin_given: false,
        }
    }

    /// A game with the default settings, at the start of level `number`, counted from 0.
    pub(crate) fn at_level(number: u8, tiles: &Level, seed: u32) -> Self {
        let mut world = Self::new(Settings::default(), seed);
        world.start_level(number, tiles);
        world
    }

    /// Sets `tiles` up as level `number`, counted from 0.
    ///
    /// Quirk, *the inherited door*: a level without a door or a life coin has them where the last one did.
    pub fn start_level(&mut self, number: u8, tiles: &Level) {
        self.level = number;
        self.clear_level();
        let mut crabs = 0;
        for (column, row, tile) in tiles.tiles() {
            let at = Cell::of_tile(column, row);
            if let Some(pose) = Pose::of_picture(tile) {
                (self.fairy.body.at, self.fairy.pose) = (at, pose);
            } else if tile.crab_kind() == Some(Object::CRAB) {
                // Quirk, *the fourth crab*: it is only a picture.
                if let Some(crab) = self.crabs.get_mut(crabs) {
                    crab.exists = true;
                    let first_picture = Object::crab_of_level(number, crabs);
                    crab.restore(at, Object(first_picture.0 + tile.0 - Object::CRAB.0));
                }
                crabs += 1;
            } else if tile == Object::DOOR {
                self.door = at;
                if self.has_open_door(at) {
                    self.grid.fill(at, tile);
                }
            } else if tile == Object::LIFE_COIN {
                self.coin = at;
            } else if (Object::BRICK..Object::EMPTY).contains(&tile) {
                self.grid.fill(at, tile);
            }
        }
    }

    fn clear_level(&mut self) {
        self.grid = Grid::empty();
        self.queue.clear();
        self.coin_given = false;
        self.requests =
            Requests { restore: self.requests.restore, boss: self.requests.boss, ..Requests::default() };
        (self.wand.pattern, self.wand.beam_shown, self.wand.halo_shown) = (None, false, false);
        let fairy = &mut self.fairy;
        (fairy.body.at, fairy.body.blocked, fairy.action) = (Cell::of_tile(0, 2), false, Action::Idle);
        (fairy.pennies, fairy.keys) = (0, 0);
        (fairy.dead, fairy.imploded, fairy.level_done) = (false, false, false);
        for (index, crab) in self.crabs.iter_mut().enumerate() {
            let (blocked, moved) = (crab.body.blocked, crab.moved);
            *crab = Crab::absent(index);
            (crab.body.blocked, crab.moved) = (blocked, moved);
        }
    }

    /// Whether a door tile at `at` is there from the start, as those to unfinished levels are in the hall.
    pub(crate) fn has_open_door(&self, at: Cell) -> bool {
        self.level == HALL_OF_DOORS && !self.finished[usize::from(level_behind(at))]
    }

    /// The first half of a step: the crabs, then the fairy. Requests are served before the second half.
    pub fn move_figures(&mut self, host: &mut impl Host) {
        for index in 0..CRABS {
            self.crab_turn(index, host);
        }
        self.requests.restore = false;
        if !self.fairy.dead && self.fairy.action != Action::Warp {
            self.fairy_turn(host);
        }
        self.banish_imploded_crabs();
    }

    /// The second half of a step: transformations end, items are picked up, and the fairy may die or leave.
    pub fn settle(&mut self, host: &mut impl Host) {
        self.undo_expired(host);
        self.pick_up(host);
        if self.level != HALL_OF_DOORS {
            self.show_rewards(host);
        }
        let (at, fairy) = (self.fairy.body.at, &mut self.fairy);
        fairy.dead |= at.corners().into_iter().any(|corner| self.grid.at(corner).is_wall())
            || self.crabs.iter().any(|crab| !crab.transformed && crab.body.at.overlaps(at));
        if fairy.dead {
            host.emit(Event::Effect(Effect::Death));
            if !self.settings.immortal {
                fairy.lose(Object::LIFE_COIN, host);
            }
        } else if (fairy.keys > 0 || self.level == HALL_OF_DOORS)
            && self.grid.any(at, |it| it == Object::DOOR)
        {
            host.emit(Event::Effect(Effect::LevelDone));
            fairy.level_done = true;
        }
    }

    /// Moves every timer on, so that the time of a pause does not count.
    pub fn delay_timers(&mut self, by: Time) {
        let transformations = self.queue.iter_mut().map(|transformation| &mut transformation.since);
        for since in transformations.chain(self.crabs.iter_mut().filter_map(|crab| crab.imploded_at.as_mut()))
        {
            *since = since.wrapping_add(by);
        }
    }

    /// Marks the level finished, and returns the one to play next, or `None` if the game is won.
    pub fn finish_level(&mut self) -> Option<u8> {
        self.finished[usize::from(self.level)] = true;
        if self.level == HALL_OF_DOORS {
            let corners = self.fairy.body.at.corners();
            let door = corners.into_iter().rfind(|&corner| self.grid.at(corner) == Object::DOOR);
            // By now the original has forgotten which objects are off the tiles, so the door's own corner is lost.
            return Some(level_behind(door.unwrap_or(corners[0])));
        }
        (1..HALL_OF_DOORS)
            .map(|ahead| (self.level + ahead) % HALL_OF_DOORS)
            .find(|&next| !self.finished[usize::from(next)])
    }
}

/// The level that a door in the hall leads to. The hall has five rows of ten doors, on every other tile.
fn level_behind(door: Cell) -> u8 {
    (door.y / (2 * TILE) * 10 + door.x / (2 * TILE)) as u8
}
