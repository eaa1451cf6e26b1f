//! How much of a level is left to do, guessed on a map of tiles with no crabs and no clock.
//!
//! On this map she can go anywhere, but each trick with the wand that it would take has a price, in steps.

use super::dice::Dice;
use super::moves::Heading;
use super::stage::{Stage, Tiles, tile_of};
use crate::rules::{HALL_OF_DOORS, PENNIES_FOR_DOOR, TILE, World};
use crate::{Level, Object};

const ROWS: usize = Level::ROWS;
const WALK: u16 = TILE as u16;
const FAR: u16 = 10_000;
const HEADINGS: [Heading; 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// The cost of the way from each tile to one place.
type Distances = [u16; Level::TILES];

/// Changing a brick beside her, to walk through it.
const TUNNEL: u16 = 24;
/// Changing an item or a brick into a ladder.
const CONJURE: u16 = 30;
/// Changing a brick above or below her, which has to be done from somewhere else.
const SHAFT: u16 = 70;
/// Bringing a ladder, a brick or a crab to where there is only air.
const BUILD: u16 = 120;
/// Imploding iron.
const BLAST: u16 = 300;
/// Making do with a penny or a key that will not last.
const FORGERY: i32 = 500;
/// What each item that she lacks adds, so that collecting one is progress even if it lies on her way.
const ITEM: i32 = 40;

/// The prices of tricks in percent, tile by tile, so that each round of the search favours other ones.
pub(super) struct Prices([u16; Level::TILES]);

impl Prices {
    /// Within `spread` percent of the usual ones.
    pub fn random(dice: &mut Dice, spread: usize) -> Self {
        Self(std::array::from_fn(|_| (100 - spread + dice.below(2 * spread + 1)) as u16))
    }

    /// The cost of going from one tile to its neighbour.
    fn of_move(&self, tiles: &Tiles, from: usize, to: usize, (dx, dy): Heading) -> u16 {
        let (here, there) = (tiles[from], tiles[to]);
        if dx != 0 && dy != 0 {
            let is_open = |tile: usize| !tiles[tile].is_wall();
            let clear =
                is_open(from.wrapping_add_signed(dy.into())) && is_open(to.wrapping_add_signed((-dy).into()));
            return if here.is_ladder() && there.is_ladder() && clear { WALK } else { FAR };
        }
        let below = if from % ROWS == ROWS - 1 { Object::IRON_WALL } else { tiles[from + 1] };
        let can_change = |object: Object| object != Object::EMPTY && !object.is_iron();
        let footing = match dy {
            1 => 0,
            _ if here.is_ladder() => 0,
            0 if below.is_floor() => 0,
            _ if can_change(here) => CONJURE,
            0 if can_change(below) => CONJURE,
            _ => BUILD,
        };
        let entry = match there {
            Object::IRON_WALL => BLAST,
            Object::BRICK if dy == 0 => TUNNEL,
            Object::BRICK => SHAFT,
            _ => 0,
        };
        WALK + (u32::from(footing + entry) * u32::from(self.0[to]) / 100) as u16
    }
}

fn neighbour(tile: usize, (dx, dy): Heading) -> Option<usize> {
    let column = (tile / ROWS).checked_add_signed(dx.into()).filter(|&column| column < Level::COLUMNS)?;
    let row = (tile % ROWS).checked_add_signed(dy.into()).filter(|&row| row < ROWS)?;
    Some(column * ROWS + row)
}

struct Item {
    tile: usize,
    is_key: bool,
    distances: Distances,
}

/// The estimates for one stage.
pub(super) struct Chart {
    items: Vec<Item>,
    door: Distances,
    /// Worked out when first asked for.
    tours: [Option<u16>; Level::TILES],
    pennies_wanted: u8,
    wants_key: bool,
}

impl Chart {
    pub fn new(stage: &Stage, world: &World, prices: &Prices) -> Self {
        let ways = Ways::new(&stage.tiles, prices);
        let in_hall = world.level == HALL_OF_DOORS;
        let pennies_wanted = if in_hall { 0 } else { PENNIES_FOR_DOOR.saturating_sub(stage.pennies) };
        let wants_key = !in_hall && stage.keys == 0;
        let holding = |object| (0..Level::TILES).filter(move |&tile| stage.tiles[tile] == object);
        let items = (holding(Object::KEY).filter(|_| wants_key))
            .chain(holding(Object::PENNY).filter(|_| pennies_wanted > 0))
            .map(|tile| Item { tile, is_key: stage.tiles[tile] == Object::KEY, distances: ways.to([tile]) });
        let door = ways.to(holding(Object::DOOR).chain([tile_of(world.door)]));
        Self { items: items.collect(), door, tours: [None; Level::TILES], pennies_wanted, wants_key }
    }

    /// The way to the neighbouring tile with the lowest estimate, of those that take no trick.
    pub fn downhill(&mut self, tiles: &Tiles, from: usize, prices: &Prices) -> Option<Heading> {
        let is_easy = |&(heading, to): &(Heading, usize)| prices.of_move(tiles, from, to, heading) == WALK;
        let ways = HEADINGS.into_iter().filter_map(|heading| Some((heading, neighbour(from, heading)?)));
        let (heading, best) = ways.filter(is_easy).min_by_key(|&(_, to)| self.estimate(to))?;
        (self.estimate(best) < self.estimate(from)).then_some(heading)
    }

    /// The cost of finishing the level from `tile`.
    pub fn estimate(&mut self, tile: usize) -> u16 {
        let tour = self.tours[tile].unwrap_or_else(|| self.tour(tile));
        self.tours[tile] = Some(tour);
        tour
    }

    /// A way from `start` to the door, into which the items that she needs are put, cheapest first.
    fn tour(&self, start: usize) -> u16 {
        let mut stops: Vec<&Item> = Vec::with_capacity(usize::from(PENNIES_FOR_DOOR) + 1);
        let mut left: Vec<&Item> = self.items.iter().collect();
        let mut total = i32::from(self.door[start]);
        for is_key in
            self.wants_key.then_some(true).into_iter().chain((0..self.pennies_wanted).map(|_| false))
        {
            let mut best = (FORGERY, None);
            for place in 0..=stops.len() {
                let from = place.checked_sub(1).map_or(start, |before| stops[before].tile);
                let onward = stops.get(place).map_or(&self.door, |next| &next.distances);
                for (index, item) in left.iter().enumerate().filter(|(_, item)| item.is_key == is_key) {
                    let detour =
                        i32::from(item.distances[from] + onward[item.tile]) - i32::from(onward[from]);
                    if detour < best.0 {
                        best = (detour, Some((place, index)));
                    }
                }
            }
            total += best.0 + ITEM;
            if let Some((place, index)) = best.1 {
                stops.insert(place, left.swap_remove(index));
            }
        }
        total as u16
    }
}

/// For each tile, the neighbours from which it can be entered, and at what cost.
struct Ways([([(u8, u16); HEADINGS.len()], usize); Level::TILES]);

impl Ways {
    fn new(tiles: &Tiles, prices: &Prices) -> Self {
        Self(std::array::from_fn(|to| {
            let (mut ways, mut count) = ([(0, 0); HEADINGS.len()], 0);
            for &(dx, dy) in &HEADINGS[..if tiles[to].is_ladder() { 8 } else { 4 }] {
                if let Some(from) = neighbour(to, (-dx, -dy)) {
                    ways[count] = (from as u8, prices.of_move(tiles, from, to, (dx, dy)));
                    count += usize::from(ways[count].1 < FAR);
                }
            }
            (ways, count)
        }))
    }

    /// Shortest ways by Bellman-Ford with a queue, which on so small a map is quicker than keeping a heap.
    fn to(&self, goals: impl IntoIterator<Item = usize>) -> Distances {
        let (mut distances, mut queued) = ([FAR; Level::TILES], [false; Level::TILES]);
        let mut queue = std::collections::VecDeque::with_capacity(Level::TILES);
        for goal in goals {
            distances[goal] = 0;
            queue.push_back(goal);
        }
        while let Some(to) = queue.pop_front() {
            queued[to] = false;
            let (ways, count) = &self.0[to];
            for &(from, cost) in &ways[..*count] {
                let (from, distance) = (usize::from(from), distances[to] + cost);
                if distance < distances[from] {
                    distances[from] = distance;
                    match (std::mem::replace(&mut queued[from], true), cost) {
                        (true, _) => {}
                        (false, WALK) => queue.push_front(from),
                        (false, _) => queue.push_back(from),
                    }
                }
            }
        }
        distances
    }
}
