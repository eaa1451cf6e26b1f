//! Plays a design's route on the real rules, and notes the keys.

use std::collections::VecDeque;

use super::layout::{Design, Tile};
use super::rooms::Move;
use crate::Level;
use crate::rules::{Action, Cell, Keys, Pose, Side, TILE, World};

/// No walk to the next tile and no wait takes more steps than this, unless the route has gone wrong.
const LONGEST_MOVE: usize = 60;

/// The keys for each step, if the route wins. She stands still for `hesitation` steps after each projection, which
/// lets tests show that the timing need not be perfect.
pub(super) fn play(design: &Design, seed: u32, hesitation: usize) -> Option<Vec<Keys>> {
    let mut player = Player { world: World::at_level(0, &design.level, seed), keys: Vec::new() };
    // The last move never finishes, because the level ends as soon as she touches the door.
    design.route.iter().try_for_each(|&(step, side)| match step {
        Move::Go(column, row) => player.go((column, row)),
        Move::Scan => player.cast(Keys::SCAN, side),
        Move::Zap => {
            player.cast(Keys::PROJECT, side)?;
            (0..hesitation).try_for_each(|_| player.press(Keys::NONE))
        }
        Move::AwaitCrab(column, row) => player.wait_until(|world| {
            world.crabs.iter().any(|crab| crab.body.at == Cell::of_tile(column, row) && crab.body.blocked)
        }),
        Move::AwaitReturn => player.wait_until(|world| world.queue.is_empty()),
    });
    // An imploded crab comes back at the door. If it has yet to, it could meet a slower player there.
    let is_safe = player.world.crabs.iter().all(|crab| crab.imploded_at.is_none());
    (player.world.fairy.level_done && is_safe).then_some(player.keys)
}

/// Its methods return `None` once the level is over, or if she is stuck.
struct Player {
    world: World,
    keys: Vec<Keys>,
}

impl Player {
    fn press(&mut self, keys: Keys) -> Option<()> {
        self.world.step_unwatched(self.keys.len() as u32, keys);
        self.keys.push(keys);
        (!self.world.fairy.dead && !self.world.fairy.level_done).then_some(())
    }

    /// Presses what `choose` says at each step, until it says `None`.
    fn steer(&mut self, choose: impl Fn(&World) -> Option<Keys>) -> Option<()> {
        for _ in 0..LONGEST_MOVE {
            let Some(keys) = choose(&self.world) else { return Some(()) };
            self.press(keys)?;
        }
        None
    }

    fn wait_until(&mut self, is_time: impl Fn(&World) -> bool) -> Option<()> {
        self.steer(|world| (!is_time(world)).then_some(Keys::NONE))
    }

    fn go(&mut self, goal: Tile) -> Option<()> {
        let mut way = shortest_way(&self.world, goal)?;
        // She cannot steer while she falls.
        way.retain(|tile| *tile == goal || is_supported(&self.world, *tile));
        for (column, row) in way {
            let to = Cell::of_tile(column, row);
            self.steer(|world| {
                let at = world.fairy.body.at;
                match ((to.x - at.x).signum(), (to.y - at.y).signum()) {
                    (0, 0) => None,
                    (0, dy) => Some(if dy < 0 { Keys::UP } else { Keys::DOWN }),
                    (dx, _) => Some(if dx < 0 { Keys::LEFT } else { Keys::RIGHT }),
                }
            })?;
        }
        Some(())
    }

    /// The key stays down for the whole spell: the original would keep a press that it had not polled, and act on
    /// it later.
    fn cast(&mut self, key: Keys, side: Side) -> Option<()> {
        // Landing takes a step, in which no key does anything.
        self.wait_until(|world| world.fairy.action != Action::Fall)?;
        let fairy = &self.world.fairy;
        let wand_side = match fairy.pose {
            Pose::Wand(side) | Pose::Walking(side @ Side::Right, _) => side,
            _ => fairy.heading_side(),
        };
        if wand_side != side {
            self.press(if side == Side::Left { Keys::LEFT } else { Keys::RIGHT })?;
        }
        self.press(key)?;
        self.steer(|world| matches!(world.fairy.action, Action::Fire(_) | Action::Finish(_)).then_some(key))
    }
}

/// The tiles from hers to `goal`, by a breadth-first search of the level as it is now.
fn shortest_way(world: &World, goal: Tile) -> Option<Vec<Tile>> {
    let nearest = world.fairy.body.at + (TILE / 2, TILE / 2);
    let start = ((nearest.x / TILE) as usize, (nearest.y / TILE) as usize);
    let mut came_from = [[None; Level::ROWS]; Level::COLUMNS];
    let mut open = VecDeque::from([start]);
    while let Some(tile) = open.pop_front() {
        if tile == goal {
            let way = std::iter::successors(Some(goal), |tile| came_from[tile.0][tile.1]);
            let mut way: Vec<Tile> = way.take_while(|tile| *tile != start).collect();
            way.reverse();
            return Some(way);
        }
        for next in neighbours(world, tile) {
            if next != start && came_from[next.0][next.1].is_none() {
                came_from[next.0][next.1] = Some(tile);
                open.push_back(next);
            }
        }
    }
    None
}

fn is_supported(world: &World, (column, row): Tile) -> bool {
    let object = |row| world.grid.at(Cell::of_tile(column, row));
    object(row).is_ladder() || row + 1 == Level::ROWS || object(row + 1).is_floor()
}

/// The tiles that she can get to from this one by walking, climbing or falling. She keeps off the crabs.
fn neighbours(world: &World, (column, row): Tile) -> impl Iterator<Item = Tile> {
    let object = |column, row| world.grid.at(Cell::of_tile(column, row));
    let on_ladder = object(column, row).is_ladder();
    let supported = is_supported(world, (column, row));
    let moves = [
        (on_ladder, (column, row.wrapping_sub(1))),
        (supported, (column.wrapping_sub(1), row)),
        (supported, (column + 1, row)),
        (true, (column, row + 1)),
    ];
    let is_open = move |&(column, row): &Tile| {
        let has_crab = |at| world.crabs.iter().any(|crab| crab.is_walking() && crab.body.at.overlaps(at));
        column < Level::COLUMNS
            && row < Level::ROWS
            && !object(column, row).is_wall()
            && !has_crab(Cell::of_tile(column, row))
    };
    moves.into_iter().filter_map(|(possible, tile)| possible.then_some(tile)).filter(is_open)
}
