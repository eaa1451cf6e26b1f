//! The search: go back to a promising position, play on at random, and keep what is new or better.

use std::rc::Rc;

use super::archive::{ByHash, Effort, Position, Rating, Trail, View};
use super::dice::{Dice, hash, mix};
use super::estimate::{Chart, Prices};
use super::moves::Move;
use super::play::{Input, Play};
use super::stage::{Stage, Tiles, tile_of};
use super::{MAX_STEPS, Progress};
use crate::Object;
use crate::rules::{PENNIES_FOR_DOOR, World};

const FIRST_ROUND: u64 = 4_000_000;
const REPORT_EVERY: u64 = 100_000;
const MAX_CHARTS: usize = 10_000;
const VIEWS: usize = 8;

pub(super) struct Search<'a> {
    start: &'a Play,
    dice: Dice,
    progress: Progress,
    best_attempt: Rc<Trail>,
}

impl<'a> Search<'a> {
    pub fn new(start: &'a Play) -> Self {
        Self { start, dice: Dice::new(0), progress: Progress::default(), best_attempt: Rc::default() }
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    pub fn best_attempt(&self) -> Vec<Input> {
        self.best_attempt.all_inputs()
    }

    /// Searches in rounds of growing length. Each starts afresh, since a bad start is seldom made good.
    pub fn run(&mut self, budget: u64, report: &mut impl FnMut(Progress)) -> Option<Vec<Input>> {
        if self.start.is_over() {
            return self.start.is_won().then(Vec::new);
        }
        let mut length = FIRST_ROUND;
        while self.progress.searched < budget {
            let end = budget.min(self.progress.searched.saturating_add(length));
            let mut round = Round::new(self.start, &mut self.dice);
            while self.progress.searched < end {
                let reports = self.progress.searched / REPORT_EVERY;
                if let Some(inputs) = self.excursion(&mut round) {
                    return Some(inputs);
                }
                if self.progress.searched / REPORT_EVERY > reports {
                    report(self.progress);
                }
            }
            length += length / 2;
        }
        None
    }

    /// A few random moves from one position in the archive.
    fn excursion(&mut self, round: &mut Round) -> Option<Vec<Input>> {
        let from = round.views[self.dice.below(VIEWS)].pick(&mut round.effort)?;
        let (mut play, mut trail) = (from.play.clone(), Rc::clone(&from.trail));
        let mut before = play.clone();
        let (mut inputs, mut heading) = (Vec::new(), (0, 0));
        let mut stage = Stage::of(&play.world);
        for _ in 0..round.moves {
            let (chosen, kept) = (Move::random(&play.world, heading, &mut self.dice), inputs.len());
            let made = chosen.make(&mut play, &mut inputs);
            self.progress.searched += (inputs.len() - kept) as u64;
            if play.is_won() {
                return Some([trail.all_inputs(), inputs].concat());
            }
            if !made || play.steps > self.start.steps + MAX_STEPS {
                play.clone_from(&before);
                inputs.truncate(kept);
                heading = (0, 0);
                continue;
            }
            if let Move::Go { dx, dy, .. } = chosen {
                heading = (dx, dy);
            }
            if play.world.grid.digest() != before.world.grid.digest()
                || play.world.queue != before.world.queue
            {
                stage = Stage::of(&play.world);
            }
            before.clone_from(&play);
            let mut extend = || {
                if !inputs.is_empty() {
                    trail = Rc::new(Trail {
                        before: Some(Rc::clone(&trail)),
                        inputs: inputs.drain(..).collect(),
                    });
                }
                Rc::clone(&trail)
            };
            let (pennies, key) = (stage.pennies.min(PENNIES_FOR_DOOR), stage.keys > 0);
            if pennies + u8::from(key) > self.progress.pennies + u8::from(self.progress.key) {
                (self.progress.pennies, self.progress.key, self.best_attempt) = (pennies, key, extend());
            }
            round.offer(&play, &stage, extend);
        }
        None
    }
}

struct Round {
    views: [View; VIEWS],
    effort: Effort,
    prices: Prices,
    charts: ByHash<(Chart, Damage)>,
    first_tiles: Tiles,
    moves: i32,
    t: [i32; 4],
}

/// How a stage's walls and ladders differ from those at the start.
#[derive(Clone, Copy)]
struct Damage {
    tiles: i32,
    hash: u64,
}

impl Round {
    fn new(start: &Play, dice: &mut Dice) -> Self {
        let stage = Stage::of(&start.world);
        let g = 2;
        let mut round = Self {
            views: [16, 0, g, g, g, g, g, g].map(View::new),
            effort: Effort::new([8, 6, 4, 4]),
            prices: Prices::new(dice, 30),
            charts: ByHash::default(),
            first_tiles: stage.tiles,
            moves: 12,
            t: [10, 4, 32, 0],
        };
        round.offer(start, &stage, Rc::default);
        round
    }

    fn offer(&mut self, play: &Play, stage: &Stage, mut trail: impl FnMut() -> Rc<Trail>) {
        let world = &play.world;
        if self.charts.len() == MAX_CHARTS {
            self.charts.clear();
        }
        let (chart, damage) = self.charts.entry(stage.id).or_insert_with(|| {
            let solid = |tile: Object| if tile.is_floor() { tile } else { Object::EMPTY };
            let mut damage = Damage { tiles: 0, hash: 0 };
            for (index, (&old, &new)) in self.first_tiles.iter().zip(&stage.tiles).enumerate() {
                if solid(old) != solid(new) {
                    damage.tiles += 1;
                    damage.hash = hash([damage.hash, index as u64, new.0.into()]);
                }
            }
            (Chart::new(stage, world, &self.prices), damage)
        });
        let estimate = i32::from(chart.estimate(world, &self.prices));

        let at = world.fairy.body.at;
        let (tile, cell) = (tile_of(at) as u64, (at.x << 8 | at.y) as u64);
        let area = (((at.x + 1) / 16) << 8 | (at.y + 1) / 12) as u64;
        let pattern = world.wand.pattern.map_or(0, |it| it.crab_kind().map_or(it, |_| Object::CRAB).0.into());
        let changes = || world.queue.iter().filter(|it| !it.cancelled);
        let name = |it: &crate::rules::Transformation| {
            hash([tile_of(it.at) as u64, it.new.0.into(), it.picked_up.into()])
        };
        let pending = changes().fold(0, |all, it| all ^ name(it));
        let latest = changes().next_back().map_or(0, name);
        let carried = changes()
            .filter(|it| it.picked_up)
            .fold(0, |all, it| hash([all, it.old.0.into(), it.new.0.into()]));
        let crab_tiles = crab_tiles(world);
        let crabs = hash(crab_tiles);
        let age = changes().next().map_or(0, |it| (play.steps as i32 * 11 - it.since) / 44);
        let cost = estimate
            + damage.tiles * self.t[0]
            + changes().count() as i32 * self.t[1]
            + age
            + play.steps as i32 / self.t[2];
        let spot = hash([stage.id, tile, pattern]);
        let kinds = [
            hash([stage.haul, area]),
            hash([stage.haul, tile, pattern]),
            mix(spot, pending),
            hash([spot, pending, cell, crabs]),
        ];
        let rating = Rating { estimate, cost, kinds: kinds.map(|kind| kind as u32) };
        let score = self.effort.score(&rating);

        let count = hash([stage.pennies.into(), stage.keys.into()]);
        let crab = play.steps as usize % 3;
        let niches = [
            hash([tile, pattern, count]),
            hash([cell, stage.keys.into()]),
            hash([tile, pattern, carried, stage.keys.into()]),
            hash([stage.haul, area]),
            hash([tile, latest]),
            hash([damage.hash]),
            hash([crab as u64, crab_tiles[crab], area]),
            hash([tile, count, world.fairy.pennies.into(), world.fairy.keys.into()]),
        ];
        let mut position = None;
        for (view, niche) in self.views.iter_mut().zip(niches) {
            let keep = || {
                Rc::clone(
                    position.get_or_insert_with(|| Rc::new(Position { play: play.clone(), trail: trail() })),
                )
            };
            view.offer(niche, rating, score, keep);
        }
    }
}

fn crab_tiles(world: &World) -> [u64; 3] {
    world.crabs.each_ref().map(|crab| tile_of(crab.body.at) as u64)
}
