//! A breadth-first search, one step at a time, that prunes every position without a novel combination of features
//! (width-based planning).
//!
//! It follows no heuristic and wastes no step. So in a small level it finds what the rollouts miss: a solution that
//! begins by giving something up, or that has to be finished before a transformation is undone.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::moves::may_cast;
use super::random::hash;
use super::settled::{SettledLevel, tile_of};
use super::simulation::{InputPath, SearchNode, Simulation, StepInput};
use crate::Object;
use crate::rules::{Cell, Crab, Spell, TILE, Transformation, World};

/// The search gives up when its open set grows past this, which bounds its memory.
const MAX_OPEN: usize = 40_000;
/// In cells. Within this distance of a crab, the fairy's exact place matters.
const NEAR: i32 = 3 * TILE;
const WALKS: [StepInput; 5] =
    [StepInput::Go(1, 0), StepInput::Go(-1, 0), StepInput::Go(0, -1), StepInput::Go(0, 1), StepInput::REST];

pub(super) struct NoveltySearch {
    uses_wand: bool,
    /// The open set, oldest first. Each node comes with its [`settled_summary`].
    open: VecDeque<(SearchNode, u64)>,
    /// The novelty table. For each combination of features that has been seen, it holds the age, in steps, of the
    /// temporary item that the fairy was carrying then, or 0 if she had none. If it was seen several times, the least
    /// age is kept. A temporary item is one that the wand has made, and that she loses when the transformation is
    /// undone.
    seen: FxHashMap<u64, i32>,
}

impl NoveltySearch {
    pub fn new(start: &Simulation, uses_wand: bool) -> Self {
        let node = SearchNode { sim: start.clone(), path: Rc::default() };
        Self { uses_wand, open: [(node, settled_summary(&start.world))].into(), seen: FxHashMap::default() }
    }

    pub fn is_over(&self) -> bool {
        self.open.is_empty() || self.open.len() > MAX_OPEN
    }

    /// Tries each input on the oldest open node, and adds the steps played to `searched`. Returns any solution.
    pub fn expand(&mut self, searched: &mut u64) -> Option<Vec<StepInput>> {
        let (from, old_summary) = self.open.pop_front()?;
        let (old, uses_wand) = (&from.sim.world, self.uses_wand);
        let spells = [Spell::Scan, Spell::Project].into_iter().filter(|&it| uses_wand && may_cast(old, it));
        let mut sim = from.sim.clone();
        for input in WALKS.into_iter().chain(spells.map(StepInput::Cast)) {
            sim.clone_from(&from.sim);
            sim.step(input);
            while sim.is_casting() && !sim.is_over() {
                sim.step(input);
            }
            let steps = (sim.steps - from.sim.steps) as usize;
            *searched += steps as u64;
            if sim.is_won() {
                return Some([from.path.all_inputs(), vec![input; steps]].concat());
            }
            let is_changed = sim.objects_differ_from(&from.sim);
            let summary = if is_changed { settled_summary(&sim.world) } else { old_summary };
            if !sim.is_lost() && self.is_novel(&sim, summary) {
                let path = InputPath::extend(&mut Rc::clone(&from.path), &mut vec![input; steps]);
                self.open.push_back((SearchNode { sim: sim.clone(), path }, summary));
            }
        }
        None
    }

    /// Enters the position in the novelty table: once for the fairy alone, and once for her with each crab. It is novel
    /// if any entry is new, or if her temporary item has more time left than in every earlier position with that entry.
    fn is_novel(&mut self, sim: &Simulation, summary: u64) -> bool {
        let (world, at) = (&sim.world, sim.world.fairy.body.at);
        let carried_for = world.pending().find(|it| it.picked_up).map(|it| sim.steps_since(it.since));
        let situation = hash([summary, sim.pattern_feature(), sim.carried_feature()]);
        let place = |at: Cell| hash([at.x as u64, at.y as u64]);

        let opens_a_way = |it: &&Transformation| it.crab.is_some() || it.old.is_floor() || it.new.is_floor();
        let spell = world.pending().next_back().filter(opens_a_way);
        let spell = spell.map_or(0, |it| hash([tile_of(it.at) as u64, it.new.0.into()]));
        let facing = world.fairy.pose.facing().map_or(0, |side| 1 + side as u64);
        let alone = hash([situation, place(at), facing, spell]);

        // While she carries a temporary item there is no time to wait for a crab, so their places are not features.
        let is_watched =
            |crab: &Crab| carried_for.is_none() && (crab.is_walking() || crab.imploded_at.is_some());
        let with_crabs =
            world.crabs.iter().zip(0..).filter(|(crab, _)| is_watched(crab)).map(|(crab, number)| {
                let is_near = at.y == crab.body.at.y && (at.x - crab.body.at.x).abs() <= NEAR;
                let fairy = if is_near { place(at) } else { tile_of(at) as u64 };
                let absence = crab.imploded_at.map_or(-1, |since| sim.steps_since(since));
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
fn settled_summary(world: &World) -> u64 {
    let SettledLevel { tiles, pennies, keys, .. } = SettledLevel::of(world);
    let left = |item| tiles.iter().filter(|&&tile| tile == item).count() as u64;
    let items = hash([pennies.into(), keys.into(), left(Object::PENNY), left(Object::KEY)]);
    let floors = (0..).zip(tiles).filter(|(_, tile)| tile.is_floor());
    floors.fold(items, |all, (index, tile)| hash([all, index, tile.0.into()]))
}
