//! One round of the search, which runs from one restart to the next: how it evaluates a position, and by which
//! features it tells positions apart.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::archive::{ABSTRACTIONS, Evaluation, FeatureMap, VisitCounts};
use super::heuristic::{Heuristic, TrickCosts};
use super::moves::Heading;
use super::random::{SearchRng, hash};
use super::settled::{SettledLevel, Tiles, tile_of};
use super::simulation::{InputPath, SearchNode, Simulation};
use crate::Object;
use crate::rules::{TILE, Transformation};

const FEATURE_MAPS: usize = 8;
/// The cache of heuristics is emptied when it holds this many, which bounds its memory.
const MAX_HEURISTICS: usize = 8000;
/// For each transformation that has yet to be undone.
const PENDING_PENALTY: i32 = 4;
const IMPLOSION_PENALTY: i32 = 30;

/// The parameters of a round. No one set suits every level, so they change from round to round.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    /// The penalty for each 16 steps played.
    steps: i32,
    /// The penalty for each wall or ladder that differs from the start.
    terrain: i32,
    /// How much a niche's score counts against its novelty in most feature maps, in sixteenths.
    score: i32,
    /// The penalty for visits to similar positions, for each abstraction.
    visits: [i32; ABSTRACTIONS],
    /// How far the heuristic's costs of tricks vary at random, in percent.
    noise: usize,
}

impl Weights {
    pub const DEFAULT: Self = Self { steps: 8, terrain: 10, score: 2, visits: [8, 6, 4, 4], noise: 30 };
    /// For finding a shorter solution than one that is known.
    pub const POLISH: Self = Self { steps: 26, score: 4, visits: [16, 12, 8, 8], ..Self::DEFAULT };

    pub fn random(rng: &mut SearchRng) -> Self {
        let factor = rng.pick(&[1, 1, 2, 4]);
        Self {
            steps: rng.pick(&[0, 1, 2, 4]),
            terrain: rng.pick(&[0, 5, 10, 30]),
            score: rng.pick(&[0, 1, 2, 4]),
            visits: Self::DEFAULT.visits.map(|penalty| penalty * factor),
            noise: rng.pick(&[30, 60, 90]),
        }
    }
}

pub(super) struct Round {
    weights: Weights,
    maps: [FeatureMap; FEATURE_MAPS],
    counts: VisitCounts,
    costs: TrickCosts,
    first_tiles: Tiles,
    /// What has been worked out for each settled level, by its hash.
    cache: FxHashMap<u64, (Heuristic, TerrainChanges)>,
}

impl Round {
    pub fn new(start: &Simulation, weights: Weights, rng: &mut SearchRng) -> Self {
        let settled = SettledLevel::of(&start.world);
        // The first map is greedy, and follows the score. The second ignores it, and follows novelty alone.
        let score_weight = |map| [16, 0].get(map).copied().unwrap_or(weights.score);
        let mut round = Self {
            weights,
            maps: std::array::from_fn(|map| FeatureMap::new(score_weight(map))),
            counts: VisitCounts::new(weights.visits),
            costs: TrickCosts::random(rng, weights.noise),
            first_tiles: settled.tiles,
            cache: FxHashMap::default(),
        };
        round.offer(start, &settled, Rc::default);
        round
    }

    /// The position to expand next, from a feature map chosen at random.
    pub fn pick(&mut self, rng: &mut SearchRng) -> Rc<SearchNode> {
        self.maps[rng.below(FEATURE_MAPS)].pick(&mut self.counts)
    }

    /// The heading that lowers the heuristic most, if one does and the heuristic is in the cache.
    pub fn greedy_heading(&mut self, sim: &Simulation, settled: &SettledLevel) -> Option<Heading> {
        let (heuristic, _) = self.cache.get_mut(&settled.id)?;
        heuristic.greedy_heading(&settled.tiles, tile_of(sim.world.fairy.body.at), &self.costs)
    }

    /// Offers a position to every feature map. `path` is called only if one of them keeps it.
    pub fn offer(
        &mut self,
        sim: &Simulation,
        settled: &SettledLevel,
        mut path: impl FnMut() -> Rc<InputPath>,
    ) {
        if self.cache.len() == MAX_HEURISTICS {
            self.cache.clear();
        }
        let (heuristic, terrain) = self.cache.entry(settled.id).or_insert_with(|| {
            let terrain = TerrainChanges::between(&self.first_tiles, &settled.tiles);
            (Heuristic::new(settled, &sim.world, &self.costs), terrain)
        });
        let estimate = i32::from(heuristic.estimate(tile_of(sim.world.fairy.body.at)));
        let penalties = terrain.tiles * self.weights.terrain
            + sim.world.pending().count() as i32 * PENDING_PENALTY
            + sim.world.pending().next().map_or(0, |oldest| sim.steps_since(oldest.since) / TILE)
            + sim.implosions as i32 * IMPLOSION_PENALTY
            + sim.steps as i32 * self.weights.steps / 16;
        let (abstractions, niches) = classify(sim, settled, terrain.hash);
        let value = Evaluation { estimate, cost: estimate + penalties, abstractions };
        let score = self.counts.score(&value);

        let mut node = None;
        for (map, niche) in self.maps.iter_mut().zip(niches) {
            let make = || Rc::new(SearchNode { sim: sim.clone(), path: path() });
            map.offer(niche, value, score, || Rc::clone(node.get_or_insert_with(make)));
        }
    }
}

/// The tiles whose wall or ladder differs from the start: how many there are, and a hash of them.
#[derive(Clone, Copy, Default)]
struct TerrainChanges {
    tiles: i32,
    hash: u64,
}

impl TerrainChanges {
    fn between(first: &Tiles, now: &Tiles) -> Self {
        let floor = |tile: Object| Some(tile).filter(|tile| tile.is_floor());
        let changed = (0..first.len()).filter(|&tile| floor(first[tile]) != floor(now[tile]));
        changed.fold(Self::default(), |all, tile| Self {
            tiles: all.tiles + 1,
            hash: hash([all.hash, tile as u64, now[tile].0.into()]),
        })
    }
}

/// Describes a position by its features. Returns its abstractions, and its niche in each feature map.
fn classify(
    sim: &Simulation,
    settled: &SettledLevel,
    terrain: u64,
) -> ([u32; ABSTRACTIONS], [u64; FEATURE_MAPS]) {
    let (world, at) = (&sim.world, sim.world.fairy.body.at);
    // Where the fairy is: exactly, to the tile, and to a block of four by three tiles.
    let (cell, tile) = (hash([at.x as u64, at.y as u64]), tile_of(at) as u64);
    let area = hash([((at.x + 1) / (4 * TILE)) as u64, ((at.y + 1) / (3 * TILE)) as u64]);
    // The pennies and keys that she will keep, and those that she has now, temporary ones included.
    let (pennies, keys) = (settled.pennies.into(), settled.keys.into());
    let held_now = hash([world.fairy.pennies.into(), world.fairy.keys.into()]);
    // The wand's pattern, and the transformations that have yet to be undone.
    let pattern = sim.pattern_feature();
    let spell = |it: &Transformation| hash([tile_of(it.at) as u64, it.new.0.into(), it.picked_up.into()]);
    let spells = world.pending().fold(0, |all, it| all ^ spell(it));
    // Where the crabs are. One feature map looks at a single crab, a different one at each step.
    let crabs = world.crabs.each_ref().map(|crab| tile_of(crab.body.at) as u64);
    let one_crab = sim.steps as usize % crabs.len();

    let items_and_area = hash([settled.items_hash, area]);
    let situation = hash([settled.id, tile, pattern, spells]);
    let exact = hash([situation, cell, hash(crabs)]);
    let abstractions = [items_and_area, hash([settled.items_hash, tile, pattern]), situation, exact];
    // Each map combines only a few features, which keeps its niches few however many positions there are.
    let niches = [
        hash([tile, pattern, pennies, keys]),
        hash([cell, keys]),
        hash([tile, pattern, sim.carried_feature(), keys]),
        items_and_area,
        hash([tile, world.pending().next_back().map_or(0, spell)]),
        terrain,
        hash([hash([one_crab as u64, crabs[one_crab]]), area]),
        hash([tile, pennies, keys, held_now]),
    ];
    (abstractions.map(|it| it as u32), niches)
}
