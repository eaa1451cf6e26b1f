//! One round of the search: how it rates a position, and by which features it tells positions apart.

use std::rc::Rc;

use super::archive::{ByHash, Effort, KINDS, Position, Rating, Trail, View};
use super::dice::{Dice, hash};
use super::estimate::{Chart, Prices};
use super::moves::Heading;
use super::play::Play;
use super::stage::{Stage, Tiles, tile_of};
use crate::Object;
use crate::rules::{TILE, Transformation, World};

const VIEWS: usize = 8;
/// With the size of a chart, this bounds their memory.
const MAX_CHARTS: usize = 8000;
/// The charge for a transformation that is under way.
const PENDING: i32 = 4;
/// The charge for an implosion.
const IMPLOSION: i32 = 30;

/// The weights of a round. Each level has its own best ones, so they change from round to round.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The charge for each 16 steps played.
    haste: i32,
    /// The charge for each wall or ladder that is not where it was.
    tidiness: i32,
    /// How much the views that look for novelty mind the estimate, in sixteenths.
    greed: i32,
    /// The charges for effort spent on each kind of position.
    impatience: [i32; KINDS],
    /// How far the prices of tricks stray, in percent.
    spread: usize,
}

impl Style {
    pub const USUAL: Self = Self { haste: 8, tidiness: 10, greed: 2, impatience: [8, 6, 4, 4], spread: 30 };
    pub const HURRIED: Self = Self { haste: 26, greed: 4, impatience: [16, 12, 8, 8], ..Self::USUAL };

    pub fn random(dice: &mut Dice) -> Self {
        let impatience = dice.pick(&[1, 1, 2, 4]);
        Self {
            haste: dice.pick(&[0, 1, 2, 4]),
            tidiness: dice.pick(&[0, 5, 10, 30]),
            greed: dice.pick(&[0, 1, 2, 4]),
            impatience: Self::USUAL.impatience.map(|charge| charge * impatience),
            spread: dice.pick(&[30, 60, 90]),
        }
    }
}

pub(super) struct Round {
    style: Style,
    views: [View; VIEWS],
    effort: Effort,
    prices: Prices,
    first_tiles: Tiles,
    charts: ByHash<(Chart, Rebuilding)>,
}

impl Round {
    pub fn new(start: &Play, style: Style, dice: &mut Dice) -> Self {
        let stage = Stage::of(&start.world);
        // The first view presses on towards the door, and the second goes wherever she has seldom been.
        let greed = |view| [16, 0].get(view).copied().unwrap_or(style.greed);
        let mut round = Self {
            style,
            views: std::array::from_fn(|view| View::new(greed(view))),
            effort: Effort::new(style.impatience),
            prices: Prices::random(dice, style.spread),
            first_tiles: stage.tiles,
            charts: ByHash::default(),
        };
        round.offer(start, &stage, Rc::default);
        round
    }

    pub fn pick(&mut self, dice: &mut Dice) -> Rc<Position> {
        self.views[dice.below(VIEWS)].pick(&mut self.effort)
    }

    /// Which way to walk, if the chart knows.
    pub fn downhill(&mut self, play: &Play, stage: &Stage) -> Option<Heading> {
        let (chart, _) = self.charts.get_mut(&stage.id)?;
        chart.downhill(&stage.tiles, tile_of(play.world.fairy.body.at), &self.prices)
    }

    /// Offers a position to every view. `trail` is called only if one of them keeps it.
    pub fn offer(&mut self, play: &Play, stage: &Stage, mut trail: impl FnMut() -> Rc<Trail>) {
        if self.charts.len() == MAX_CHARTS {
            self.charts.clear();
        }
        let (chart, rebuilding) = self.charts.entry(stage.id).or_insert_with(|| {
            (
                Chart::new(stage, &play.world, &self.prices),
                Rebuilding::between(&self.first_tiles, &stage.tiles),
            )
        });
        let estimate = i32::from(chart.estimate(tile_of(play.world.fairy.body.at)));
        let charges = rebuilding.tiles * self.style.tidiness
            + pending(&play.world).count() as i32 * PENDING
            + pending(&play.world).next().map_or(0, |oldest| play.steps_since(oldest.since) / TILE)
            + play.implosions as i32 * IMPLOSION
            + play.steps as i32 * self.style.haste / 16;
        let features = Features::of(play, stage, *rebuilding);
        let rating =
            Rating { estimate, cost: estimate + charges, kinds: features.kinds().map(|it| it as u32) };
        let score = self.effort.score(&rating);

        let mut position = None;
        for (view, niche) in self.views.iter_mut().zip(features.niches()) {
            let make = || Rc::new(Position { play: play.clone(), trail: trail() });
            view.offer(niche, rating, score, || Rc::clone(position.get_or_insert_with(make)));
        }
    }
}

/// How a stage's walls and ladders differ from those at the start.
#[derive(Clone, Copy, Default)]
struct Rebuilding {
    tiles: i32,
    hash: u64,
}

impl Rebuilding {
    fn between(first: &Tiles, now: &Tiles) -> Self {
        let floor = |tile: Object| Some(tile).filter(|tile| tile.is_floor());
        let changed = (0..first.len()).filter(|&tile| floor(first[tile]) != floor(now[tile]));
        changed.fold(Self::default(), |all, tile| Self {
            tiles: all.tiles + 1,
            hash: hash([all.hash, tile as u64, now[tile].0.into()]),
        })
    }
}

fn pending(world: &World) -> impl DoubleEndedIterator<Item = &Transformation> {
    world.queue.iter().filter(|change| !change.cancelled)
}

/// Each is a small number or a hash.
struct Features {
    /// Where she is: exactly, to the tile, and to a block of four by three tiles.
    cell: u64,
    tile: u64,
    area: u64,
    pattern: u64,
    /// What she has to keep, and what she has for now.
    pennies: u64,
    keys: u64,
    purse: u64,
    haul: u64,
    stage: u64,
    rebuilding: u64,
    /// The transformations under way: all, the latest, and what those in her pocket were.
    spells: u64,
    latest_spell: u64,
    pocket: u64,
    /// Where the crabs are: all, and one of them in turn.
    crabs: u64,
    crab: u64,
}

impl Features {
    fn of(play: &Play, stage: &Stage, rebuilding: Rebuilding) -> Self {
        let (world, at) = (&play.world, play.world.fairy.body.at);
        let spell = |it: &Transformation| hash([tile_of(it.at) as u64, it.new.0.into(), it.picked_up.into()]);
        let pocketed = pending(world).filter(|it| it.picked_up);
        let crabs = world.crabs.each_ref().map(|crab| tile_of(crab.body.at) as u64);
        let turn = play.steps as usize % crabs.len();
        Self {
            cell: hash([at.x as u64, at.y as u64]),
            tile: tile_of(at) as u64,
            area: hash([((at.x + 1) / (4 * TILE)) as u64, ((at.y + 1) / (3 * TILE)) as u64]),
            pattern: world.wand.pattern.map_or(0, |it| if it.is_crab() { Object::CRAB } else { it }.0.into()),
            pennies: stage.pennies.into(),
            keys: stage.keys.into(),
            purse: hash([world.fairy.pennies.into(), world.fairy.keys.into()]),
            haul: stage.haul,
            stage: stage.id,
            rebuilding: rebuilding.hash,
            spells: pending(world).fold(0, |all, it| all ^ spell(it)),
            latest_spell: pending(world).next_back().map_or(0, spell),
            pocket: pocketed.fold(0, |all, it| hash([all, it.old.0.into(), it.new.0.into()])),
            crabs: hash(crabs),
            crab: hash([turn as u64, crabs[turn]]),
        }
    }

    fn kinds(&self) -> [u64; KINDS] {
        let situation = hash([self.stage, self.tile, self.pattern, self.spells]);
        [
            hash([self.haul, self.area]),
            hash([self.haul, self.tile, self.pattern]),
            situation,
            hash([situation, self.cell, self.crabs]),
        ]
    }

    /// Each view pairs only a few features, which keeps its niches few however many positions there are.
    fn niches(&self) -> [u64; VIEWS] {
        [
            hash([self.tile, self.pattern, self.pennies, self.keys]),
            hash([self.cell, self.keys]),
            hash([self.tile, self.pattern, self.pocket, self.keys]),
            hash([self.haul, self.area]),
            hash([self.tile, self.latest_spell]),
            self.rebuilding,
            hash([self.crab, self.area]),
            hash([self.tile, self.pennies, self.keys, self.purse]),
        ]
    }
}
