//! A breadth-first search, step by step, that keeps only positions with something new about them (width-based
//! planning).
//!
//! It follows no estimate and wastes no step. So in a small level it finds what the rounds miss: a way that begins
//! with a sacrifice, or that ends in a race against a spell.

use std::collections::VecDeque;
use std::rc::Rc;

use super::archive::{ByHash, Trail};
use super::dice::hash;
use super::moves::may_cast;
use super::play::{Input, Play};
use super::stage::{Stage, tile_of};
use crate::Object;
use crate::rules::{Cell, Crab, Spell, TILE, Transformation, World};

/// This bounds its memory. A level that needs more is left to the rounds.
const MAX_OPEN: usize = 40_000;
/// In cells. Within this distance of a crab, her exact place matters.
const NEAR: i32 = 3 * TILE;
const WALKS: [Input; 5] = [Input::Go(1, 0), Input::Go(-1, 0), Input::Go(0, -1), Input::Go(0, 1), Input::REST];

struct Node {
    play: Play,
    trail: Rc<Trail>,
    outline: u64,
}

pub(super) struct Sweep {
    uses_wand: bool,
    open: VecDeque<Node>,
    /// For each niche, the fewest steps for which she had carried a transformed item on getting there.
    seen: ByHash<i32>,
}

impl Sweep {
    pub fn new(start: &Play, uses_wand: bool) -> Self {
        let node = Node { play: start.clone(), trail: Rc::default(), outline: outline(&start.world) };
        Self { uses_wand, open: VecDeque::from([node]), seen: ByHash::default() }
    }

    pub fn is_over(&self) -> bool {
        self.open.is_empty() || self.open.len() > MAX_OPEN
    }

    /// Tries each input on the oldest open position, and adds the steps played to `searched`. Returns a solution.
    pub fn expand(&mut self, searched: &mut u64) -> Option<Vec<Input>> {
        let from = self.open.pop_front()?;
        let (old, uses_wand) = (&from.play.world, self.uses_wand);
        let spells = [Spell::Scan, Spell::Project].into_iter().filter(|&it| uses_wand && may_cast(old, it));
        let mut play = from.play.clone();
        for input in WALKS.into_iter().chain(spells.map(Input::Cast)) {
            play.clone_from(&from.play);
            play.step(input);
            while play.is_casting() && !play.is_over() {
                play.step(input);
            }
            let steps = (play.steps - from.play.steps) as usize;
            *searched += steps as u64;
            if play.is_won() {
                return Some([from.trail.all_inputs(), vec![input; steps]].concat());
            }
            let is_unchanged = old.grid.digest() == play.world.grid.digest() && old.queue == play.world.queue;
            let outline = if is_unchanged { from.outline } else { outline(&play.world) };
            if !play.is_lost() && self.is_new(&play, outline) {
                let trail = Trail::extend(&mut Rc::clone(&from.trail), &mut vec![input; steps]);
                self.open.push_back(Node { play: play.clone(), trail, outline });
            }
        }
        None
    }

    /// Enters the position in its niches: one for the fairy, and one for her and each crab. Returns whether it
    /// is the first in any, or has more time left than those before it.
    fn is_new(&mut self, play: &Play, outline: u64) -> bool {
        let (world, at) = (&play.world, play.world.fairy.body.at);
        let pending = || world.queue.iter().filter(|change| !change.cancelled);
        let pocketed = || pending().filter(|change| change.picked_up);
        let carried_for = pocketed().next().map(|oldest| play.steps_since(oldest.since));
        let pocket = pocketed().fold(0, |all, it| hash([all, it.old.0.into(), it.new.0.into()]));
        let pattern = world.wand.pattern.map_or(0, |it| if it.is_crab() { Object::CRAB } else { it }.0);
        let situation = hash([outline, pattern.into(), pocket]);
        let place = |at: Cell| hash([at.x as u64, at.y as u64]);

        let opens_a_way = |it: &&Transformation| it.crab.is_some() || it.old.is_floor() || it.new.is_floor();
        let spell = pending().next_back().filter(opens_a_way);
        let spell = spell.map_or(0, |it| hash([tile_of(it.at) as u64, it.new.0.into()]));
        let facing = world.fairy.pose.facing().map_or(0, |side| 1 + side as u64);
        let alone = hash([situation, place(at), facing, spell]);

        // In a race there is no time to wait for a crab.
        let is_watched =
            |crab: &Crab| carried_for.is_none() && (crab.is_walking() || crab.imploded_at.is_some());
        let with_crabs =
            world.crabs.iter().zip(0..).filter(|(crab, _)| is_watched(crab)).map(|(crab, number)| {
                let is_near = at.y == crab.body.at.y && (at.x - crab.body.at.x).abs() <= NEAR;
                let fairy = if is_near { place(at) } else { tile_of(at) as u64 };
                let absence = crab.imploded_at.map_or(-1, |since| play.steps_since(since));
                hash([situation, fairy, number, place(crab.body.at), crab.moved.into(), absence as u64])
            });

        let (carried_for, mut is_new) = (carried_for.unwrap_or(0), false);
        for niche in std::iter::once(alone).chain(with_crabs) {
            let best = self.seen.entry(niche).or_insert(i32::MAX);
            if carried_for < *best {
                (*best, is_new) = (carried_for, true);
            }
        }
        is_new
    }
}

/// A hash of what lasts: what she has, how many pennies and keys are left, and where the walls and ladders are.
fn outline(world: &World) -> u64 {
    let Stage { tiles, pennies, keys, .. } = Stage::of(world);
    let left = |item| tiles.iter().filter(|&&tile| tile == item).count() as u64;
    let items = hash([pennies.into(), keys.into(), left(Object::PENNY), left(Object::KEY)]);
    let floors = (0..).zip(tiles).filter(|(_, tile)| tile.is_floor());
    floors.fold(items, |all, (index, tile)| hash([all, index, tile.0.into()]))
}
