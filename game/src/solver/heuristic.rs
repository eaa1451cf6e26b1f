//! The heuristic: an estimate of the steps that remain, made on a map of tiles with no crabs and no timers.
//!
//! On this map the fairy can go anywhere, but each move that would need a trick with the wand costs extra steps.

use super::moves::Heading;
use super::random::SearchRng;
use super::settled::{SettledLevel, Tiles, tile_of};
use crate::rules::{HALL_OF_DOORS, PENNIES_FOR_DOOR, TILE, World};
use crate::{Level, Object};

const ROWS: usize = Level::ROWS;
/// The cost of walking or climbing one tile.
const WALK: u16 = TILE as u16;
const IMPOSSIBLE: u16 = 10_000;
const HEADINGS: [Heading; 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// The cost of the cheapest path from each tile to one goal.
type Distances = [u16; Level::TILES];

// The costs of tricks, in steps.
/// Transforming a brick beside her, to walk through it.
const THROUGH_WALL: u16 = 24;
/// Transforming an item or a brick into a ladder.
const MAKE_LADDER: u16 = 30;
/// Transforming a brick above or below her, which has to be done from somewhere else.
const THROUGH_FLOOR: u16 = 70;
/// Bringing a ladder, a brick or a crab to where there is only air.
const CROSS_AIR: u16 = 120;
/// Removing iron with an implosion.
const THROUGH_IRON: u16 = 300;
/// Making a temporary penny or key with the wand, in place of fetching a real one.
const TEMPORARY_ITEM: i32 = 500;
/// Added for each item that she lacks, so that collecting one is progress even if it needs no detour.
const MISSING_ITEM: i32 = 40;

/// For each tile, a random percentage that scales the cost of the tricks that lead onto it. Each round of the
/// search draws new ones, and so prefers other tricks.
pub(super) struct TrickCosts([u16; Level::TILES]);

impl TrickCosts {
    /// Each percentage is within `spread` of 100.
    pub fn random(rng: &mut SearchRng, spread: usize) -> Self {
        Self(std::array::from_fn(|_| (100 - spread + rng.below(2 * spread + 1)) as u16))
    }

    /// The cost of going from one tile to its neighbour.
    fn of_move(&self, tiles: &Tiles, from: usize, to: usize, (dx, dy): Heading) -> u16 {
        let (here, there) = (tiles[from], tiles[to]);
        if dx != 0 && dy != 0 {
            let is_open = |tile: usize| !tiles[tile].is_wall();
            let clear =
                is_open(from.wrapping_add_signed(dy.into())) && is_open(to.wrapping_add_signed((-dy).into()));
            return if here.is_ladder() && there.is_ladder() && clear { WALK } else { IMPOSSIBLE };
        }
        let below = if from % ROWS == ROWS - 1 { Object::IRON_WALL } else { tiles[from + 1] };
        let can_change = |object: Object| object != Object::EMPTY && !object.is_iron();
        let footing = match dy {
            1 => 0,
            _ if here.is_ladder() => 0,
            0 if below.is_floor() => 0,
            _ if can_change(here) => MAKE_LADDER,
            0 if can_change(below) => MAKE_LADDER,
            _ => CROSS_AIR,
        };
        let entry = match there {
            Object::IRON_WALL => THROUGH_IRON,
            Object::BRICK if dy == 0 => THROUGH_WALL,
            Object::BRICK => THROUGH_FLOOR,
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

/// A penny or key that she could fetch.
struct TourItem {
    tile: usize,
    is_key: bool,
    distances: Distances,
}

/// The heuristic for one settled level, from every tile that the fairy could be on.
pub(super) struct Heuristic {
    items: Vec<TourItem>,
    door: Distances,
    /// The estimate from each tile, once it has been asked for.
    tours: [Option<u16>; Level::TILES],
    pennies_wanted: u8,
    wants_key: bool,
}

impl Heuristic {
    pub fn new(settled: &SettledLevel, world: &World, costs: &TrickCosts) -> Self {
        let graph = TileGraph::new(&settled.tiles, costs);
        let in_hall = world.level == HALL_OF_DOORS;
        let pennies_wanted = if in_hall { 0 } else { PENNIES_FOR_DOOR.saturating_sub(settled.pennies) };
        let wants_key = !in_hall && settled.keys == 0;
        let holding = |object| (0..Level::TILES).filter(move |&tile| settled.tiles[tile] == object);
        let items = (holding(Object::KEY).filter(|_| wants_key))
            .chain(holding(Object::PENNY).filter(|_| pennies_wanted > 0))
            .map(|tile| TourItem {
                tile,
                is_key: settled.tiles[tile] == Object::KEY,
                distances: graph.to([tile]),
            });
        let door = graph.to(holding(Object::DOOR).chain([tile_of(world.door)]));
        Self { items: items.collect(), door, tours: [None; Level::TILES], pennies_wanted, wants_key }
    }

    /// The heading that lowers the estimate most without a trick, if any does.
    pub fn greedy_heading(&mut self, tiles: &Tiles, from: usize, costs: &TrickCosts) -> Option<Heading> {
        let is_easy = |&(heading, to): &(Heading, usize)| costs.of_move(tiles, from, to, heading) == WALK;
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

    /// The cost of a tour from `start` to the door by way of the items that she needs, built by cheapest insertion:
    /// each item in turn is the one that lengthens the tour least.
    fn tour(&self, start: usize) -> u16 {
        let mut stops: Vec<&TourItem> = Vec::with_capacity(usize::from(PENNIES_FOR_DOOR) + 1);
        let mut left: Vec<&TourItem> = self.items.iter().collect();
        let mut total = i32::from(self.door[start]);
        for is_key in
            self.wants_key.then_some(true).into_iter().chain((0..self.pennies_wanted).map(|_| false))
        {
            let mut best = (TEMPORARY_ITEM, None);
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
            total += best.0 + MISSING_ITEM;
            if let Some((place, index)) = best.1 {
                stops.insert(place, left.swap_remove(index));
            }
        }
        total as u16
    }
}

/// For each tile, the neighbours from which it can be entered with the cost of each, and how many there are.
struct TileGraph([([(u8, u16); HEADINGS.len()], usize); Level::TILES]);

impl TileGraph {
    fn new(tiles: &Tiles, costs: &TrickCosts) -> Self {
        Self(std::array::from_fn(|to| {
            let (mut ways, mut count) = ([(0, 0); HEADINGS.len()], 0);
            for &(dx, dy) in &HEADINGS[..if tiles[to].is_ladder() { 8 } else { 4 }] {
                if let Some(from) = neighbour(to, (-dx, -dy)) {
                    ways[count] = (from as u8, costs.of_move(tiles, from, to, (dx, dy)));
                    count += usize::from(ways[count].1 < IMPOSSIBLE);
                }
            }
            (ways, count)
        }))
    }

    /// The distances to the nearest of `goals`, by Bellman-Ford with a queue. On so small a map that beats a heap.
    fn to(&self, goals: impl IntoIterator<Item = usize>) -> Distances {
        let (mut distances, mut queued) = ([IMPOSSIBLE; Level::TILES], [false; Level::TILES]);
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
