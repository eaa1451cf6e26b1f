//! Fits a path of rooms into the screen. Iron floors divide the screen into two or three storeys, and the path runs
//! along each in turn, with a ladder at the end that leads to the next.

use super::recipe::Recipe;
use super::rooms::{Move, PENNY_IN_WALL, Room};
use super::scenery::{FLOOR, SCENERY, YARDS};
use crate::daily::rng::PuzzleRng;
use crate::level_file::object_of_sign;
use crate::rules::{PENNIES_FOR_DOOR, Side};
use crate::{Level, Object};

/// The heights of the storeys, in the order in which she passes them.
const STOREYS: [&[usize]; 11] = [
    &[4, 4],
    &[3, 5],
    &[5, 3],
    &[2, 6],
    &[6, 2],
    &[3, 3, 1],
    &[3, 1, 3],
    &[1, 3, 3],
    &[2, 2, 3],
    &[2, 3, 2],
    &[3, 2, 2],
];
const MAX_CRABS: usize = 3;
const LAST_COLUMN: usize = Level::COLUMNS - 1;
const GROUND: usize = Level::ROWS - 1;

/// A tile's column and row.
pub(super) type Tile = (usize, usize);

/// A level, and the way through it.
pub(super) struct Design {
    pub level: Level,
    /// Each move has its place on the screen, and the side to which its room leads.
    pub route: Vec<(Move, Side)>,
}

struct Storey {
    top: usize,
    /// The row that she walks along.
    bottom: usize,
    rooms: Vec<&'static Room>,
    /// The columns that no room has taken yet.
    spare: usize,
}

impl Storey {
    fn height(&self) -> usize {
        self.bottom + 1 - self.top
    }

    fn insert(&mut self, index: usize, room: &'static Room) -> Option<()> {
        self.spare = self.spare.checked_sub(room.width()).filter(|_| room.height() <= self.height())?;
        self.rooms.insert(index, room);
        Some(())
    }

    /// The last index at which scenery may be put in. None goes after the door, or into the run up to it.
    fn last_place(&self) -> usize {
        self.rooms.iter().position(|room| room.is_at_the_end()).unwrap_or(self.rooms.len())
    }

    fn add_scenery(&mut self, room: &'static Room, rng: &mut PuzzleRng) -> Option<()> {
        self.insert(rng.roll(0..=self.last_place()), room)
    }

    /// The indices at which two rooms, or a room and an end of the storey, have no empty column between them.
    fn crowded_places(&self) -> impl Iterator<Item = usize> {
        (0..=self.last_place()).filter(|&place| {
            let (before, after) = (self.rooms.get(place.wrapping_sub(1)), self.rooms.get(place));
            before.is_none_or(|room| !room.is_empty_column(room.width() - 1))
                && after.is_none_or(|room| !room.is_empty_column(0))
        })
    }

    fn can_take(&self, room: &Room) -> bool {
        room.width() <= self.spare && room.height() <= self.height()
    }
}

/// One random attempt. `None` if the rooms do not fit where they fell.
pub(super) fn lay_out(path: &[&'static Room], recipe: &Recipe, rng: &mut PuzzleRng) -> Option<Design> {
    let yard = if rng.roll(0..=1) == 0 { rng.pick(&YARDS) } else { None };
    // After the yard come the ladder to the top storey, if she starts there, and the wall.
    let left = yard.map_or(0, |yard| 1 + yard.width() + usize::from(recipe.downwards) + 1);
    let mut storeys = divide(rng.pick(STOREYS)?, left, recipe.downwards);
    share_out(path, &mut storeys, rng)?;
    add_cages(&mut storeys, recipe.crabs, rng)?;
    storeys.iter_mut().try_for_each(|storey| fill(storey, rng))?;

    let mut site =
        Site { level: Level::empty(), route: Vec::new(), slots: Vec::new(), mirrored: recipe.mirrored };
    site.build(&storeys, yard, left);
    let rooms = || storeys.iter().flat_map(|storey| &storey.rooms);
    let count = |sign| rooms().map(|room| room.count(sign)).sum::<usize>();
    let borrowed = rooms().filter(|room| room.rows == PENNY_IN_WALL.rows).count();
    site.furnish(usize::from(PENNIES_FOR_DOOR) - borrowed - count('o'), count('K') == 0, rng)
}

/// The empty storeys, from column `left` to the edge. Each keeps a column at its start, for the fairy or the ladder
/// that she comes by, and all but the last keep one at the end.
fn divide(heights: &[usize], left: usize, downwards: bool) -> Vec<Storey> {
    let mut passed = 0;
    let storey = |(index, &height): (usize, &usize)| {
        let top = if downwards { passed } else { Level::ROWS - passed - height };
        passed += height + 1;
        let ends = if index + 1 == heights.len() { 1 } else { 2 };
        Storey { top, bottom: top + height - 1, rooms: Vec::new(), spare: Level::COLUMNS - left - ends }
    };
    heights.iter().enumerate().map(storey).collect()
}

/// Deals the rooms out to the storeys in order. The door, and the run up to it, are in the last.
fn share_out(path: &[&'static Room], storeys: &mut [Storey], rng: &mut PuzzleRng) -> Option<()> {
    let last = storeys.len() - 1;
    let mut numbers: Vec<usize> = path.iter().map(|_| rng.roll(0..=last)).collect();
    numbers.sort_unstable();
    for (&room, number) in path.iter().zip(numbers) {
        let storey = &mut storeys[if room.is_at_the_end() { last } else { number }];
        storey.insert(storey.rooms.len(), room)?;
    }
    Some(())
}

fn add_cages(storeys: &mut [Storey], wanted: usize, rng: &mut PuzzleRng) -> Option<()> {
    let crabs: usize = storeys.iter().flat_map(|storey| &storey.rooms).map(|room| room.count('C')).sum();
    for _ in crabs..wanted {
        let storey = rng.pick(storeys.iter_mut())?;
        let cage = rng.pick(SCENERY.iter().filter(|room| room.count('C') > 0 && storey.can_take(room)))?;
        storey.add_scenery(cage, rng)?;
    }
    (crabs <= MAX_CRABS).then_some(())
}

/// Fills a storey's spare columns with different scenery that reaches nearly to the ceiling, and with bare floor
/// that keeps the rooms apart.
fn fill(storey: &mut Storey, rng: &mut PuzzleRng) -> Option<()> {
    loop {
        let needed_as_floor = storey.crowded_places().count() + 1;
        let suits = |room: &&Room| {
            let is_new = storey.rooms.iter().all(|other| other.rows != room.rows);
            let fills_height = (room.height()..=room.height() + 1).contains(&storey.height());
            is_new && fills_height && room.width() + needed_as_floor <= storey.spare && room.count('C') == 0
        };
        let Some(room) = rng.pick(SCENERY.iter().filter(suits)) else { break };
        storey.add_scenery(room, rng)?;
    }
    while storey.spare > 0 {
        match rng.pick(storey.crowded_places()) {
            Some(place) => storey.insert(place, &FLOOR)?,
            None => storey.add_scenery(&FLOOR, rng)?,
        }
    }
    Some(())
}

/// A level that is being drawn. Its methods take columns as they are before mirroring.
struct Site {
    level: Level,
    route: Vec<(Move, Side)>,
    /// The tiles that may get an item, in order, each with the index of the move in `route` that it comes before.
    slots: Vec<(Tile, usize)>,
    mirrored: bool,
}

impl Site {
    fn on_screen(&self, (column, row): Tile) -> Tile {
        (if self.mirrored { LAST_COLUMN - column } else { column }, row)
    }

    fn set(&mut self, tile: Tile, object: Object) {
        let (column, row) = self.on_screen(tile);
        self.level.set_tile(column, row, object);
    }

    fn build(&mut self, storeys: &[Storey], yard: Option<&Room>, left: usize) {
        let first = &storeys[0];
        self.set((0, if yard.is_some() { GROUND } else { first.bottom }), Object::FAIRY);
        if let Some(yard) = yard {
            self.draw(yard, (1, GROUND), 0, Side::Right);
            let wall = (0..Level::ROWS).filter(|row| !(first.top..=first.bottom).contains(row));
            wall.for_each(|row| self.set((left - 1, row), Object::IRON_WALL));
            (first.bottom + 1..Level::ROWS).for_each(|row| self.set((left - 2, row), Object::IRON_LADDER));
        }
        for storey in storeys.iter().filter(|storey| storey.bottom < GROUND) {
            (left..Level::COLUMNS)
                .for_each(|column| self.set((column, storey.bottom + 1), Object::IRON_WALL));
        }
        for (index, storey) in storeys.iter().enumerate() {
            let (side, start, end) = if index % 2 == 0 {
                (Side::Right, left, LAST_COLUMN)
            } else {
                (Side::Left, LAST_COLUMN, left)
            };
            let mut passed = 1;
            for room in &storey.rooms {
                self.draw(room, (along(start, passed, side), storey.bottom), storey.top, side);
                passed += room.width();
            }
            if let Some(next) = storeys.get(index + 1) {
                let (upper, lower) = (storey.bottom.min(next.bottom), storey.bottom.max(next.bottom));
                (upper + 1..=lower).for_each(|row| self.set((end, row), Object::IRON_LADDER));
                self.slots.push((self.on_screen((end, upper)), self.route.len()));
            }
        }
    }

    /// Draws a room that she enters at `entry` and that leads to `side`, up to the row `ceiling`.
    fn draw(&mut self, room: &Room, entry: Tile, ceiling: usize, side: Side) {
        let top = entry.1 + 1 - room.height();
        let heading = if (side == Side::Right) == self.mirrored { Side::Left } else { Side::Right };
        for step in room.moves {
            let placed = |column, row| self.on_screen((along(entry.0, column, side), top + row));
            self.route.push((step.with_place(placed), heading));
        }
        for column in 0..room.width() {
            for row in (ceiling..=entry.1).rev() {
                let signs = row.checked_sub(top).map_or(room.above, |row| room.rows[row]);
                let tile = (along(entry.0, column, side), row);
                match signs.chars().nth(column).unwrap_or('.') {
                    '*' => self.slots.push((self.on_screen(tile), self.route.len())),
                    'm' | 's' => self.set(tile, Object::PENNY),
                    sign => self.set(tile, object_of_sign(sign).unwrap_or(Object::EMPTY)),
                }
            }
        }
    }

    /// Spreads the pennies, the life coin and the key evenly over the slots, and adds them to the route.
    fn furnish(mut self, pennies: usize, with_key: bool, rng: &mut PuzzleRng) -> Option<Design> {
        let mut items = vec![Object::PENNY; pennies];
        if with_key {
            items.insert(rng.roll(pennies / 2..=pennies), Object::KEY);
        }
        // It appears with the seventh penny, so it comes after that.
        items.push(Object::LIFE_COIN);
        // From the last, so that the indices into the route stay right.
        for (index, &item) in items.iter().enumerate().rev() {
            let share = self.slots.len() * index / items.len()..self.slots.len() * (index + 1) / items.len();
            let ((column, row), place) = *rng.pick(&self.slots[share])?;
            self.level.set_tile(column, row, item);
            if item != Object::LIFE_COIN {
                self.route.insert(place, (Move::Go(column, row), Side::Right));
            }
        }
        Some(Design { level: self.level, route: self.route })
    }
}

/// The column that is `distance` from `start`, towards `side`.
fn along(start: usize, distance: usize, side: Side) -> usize {
    if side == Side::Right { start + distance } else { start - distance }
}

/// A level with nothing but these rooms, on the ground under an open sky, and with a penny in every slot.
#[cfg(test)]
pub(super) fn side_by_side(rooms: Vec<&'static Room>) -> Level {
    let mut site = Site { level: Level::empty(), route: Vec::new(), slots: Vec::new(), mirrored: false };
    let end = 1 + rooms.iter().map(|room| room.width()).sum::<usize>();
    site.build(&[Storey { top: 0, bottom: GROUND, rooms, spare: 0 }], None, 0);
    site.slots.clone().into_iter().for_each(|(tile, _)| site.set(tile, Object::PENNY));
    (0..Level::ROWS).filter(|_| end < Level::COLUMNS).for_each(|row| site.set((end, row), Object::IRON_WALL));
    site.level
}
