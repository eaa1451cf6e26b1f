//! Looks for keys that lead to rare situations, by playing the rules alone. The fuzzer then compares those plays with
//! the original. `docs/contributing/fuzzer.md` explains the method.
//!
//! | Module | What it holds |
//! |---|---|
//! | `run` | A game being played, from level to level, and the key events that would play the original alike |
//! | `moves` | The choice of the next move: mostly one of the solver's |
//! | `situation` | What a situation is, and the terms in which it is described |
//! | `movement`, `magic`, `progress` | The situations of the figures, of the wand, and of items and levels |

mod magic;
mod movement;
mod moves;
mod progress;
mod run;
mod situation;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::solver::SearchRng;
use crate::{Level, Options};
use run::{Journal, Position, Run};
pub use situation::Situation;

/// The steps that an outing gets to begin with, and at most.
const FIRST_BUDGET: u64 = 800;
const MOST_STEPS: u64 = 12_000;
/// The steps that it gains for each unit of weight of a situation that no outing has had before.
const REWARD: u64 = 25;
/// The most moves between two choices of a position to go on from.
const ROLLOUT_MOVES: usize = 10;
/// How many positions compete in such a choice.
const TOURNAMENT: usize = 4;
/// Plays to a situation are reported from this many outings. After that, only a much shorter one is.
const EXAMPLES: u32 = 3;
/// A position is kept if its new situations are at least this interesting. See [`Scout::judge`].
const LEAST_INTEREST: u32 = 24;

/// A game to explore.
pub struct Outing<'a> {
    /// All [`Level::COUNT`] of them.
    pub levels: &'a [Level],
    /// The one to start on, counted from 0.
    pub level: u8,
    pub seed: u32,
    pub options: &'a Options,
}

/// What a player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Lets the game run to the end of a step, or until it waits for a key.
    Step,
    /// Each has a scan code.
    Press(u8),
    Release(u8),
}

/// One move of a play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// The index of the segment before, or `None` at the start of the game.
    pub parent: Option<usize>,
    pub strokes: Vec<Stroke>,
    pub situations: Vec<Situation>,
    /// What takes the original time without finishing a step, such as drawing a level, counted in steps.
    pub overhead: u32,
    /// A play that is worth reporting ends with it.
    is_wanted: bool,
}

/// What is known of a situation.
#[derive(Clone, Copy)]
struct Sightings {
    /// How many outings have had it.
    outings: u32,
    /// The last outing and the last move that had it.
    outing: u32,
    last_move: u32,
    /// The least cost of a reported play that has it.
    cost: u32,
}

/// A position to go on from.
struct Node {
    position: Position,
    segment: Option<usize>,
    interest: u32,
    rollouts: u32,
}

/// A search that remembers, from one outing to the next, which situations are rare.
pub struct Scout {
    rng: SearchRng,
    sightings: FxHashMap<Situation, Sightings>,
    outings: u32,
    moves: u32,
    /// Those of the present outing.
    segments: Vec<Segment>,
    /// The segment after which the move in `journal` is being made.
    parent: Option<usize>,
    journal: Journal,
}

impl Scout {
    pub fn new(seed: u64) -> Self {
        let (sightings, segments, journal) = Default::default();
        Self { rng: SearchRng(seed), sightings, outings: 0, moves: 0, segments, parent: None, journal }
    }

    /// How many steps it has played.
    pub fn steps(&self) -> u64 {
        self.journal.steps
    }

    /// The plays that reach situations which earlier outings have seldom had, as a tree in which each segment comes
    /// after its parent. `heartbeat` is called before each step.
    pub fn explore(&mut self, outing: &Outing, heartbeat: &dyn Fn()) -> Vec<Segment> {
        (self.outings, self.parent) = (self.outings + 1, None);
        self.segments.clear();
        self.journal.begin_move();
        let start = self.steps();
        let root = Node { position: Position::start(outing), segment: None, interest: 1024, rollouts: 0 };
        let (mut nodes, mut budget) = (vec![root], FIRST_BUDGET);
        while self.steps() - start < budget.min(MOST_STEPS) {
            let rivals = [(); TOURNAMENT].map(|()| self.rng.below(nodes.len()));
            let promise = |index: &usize| nodes[*index].interest / (1 + nodes[*index].rollouts);
            let chosen = rivals.into_iter().max_by_key(promise).unwrap_or_default();
            nodes[chosen].rollouts += 1;
            self.parent = nodes[chosen].segment;
            budget += self.roll_out(nodes[chosen].position.clone(), outing, heartbeat, &mut nodes);
        }
        wanted_only(std::mem::take(&mut self.segments))
    }

    /// The play that was being made, after a panic in [`Scout::explore`].
    pub fn interrupted_play(&self) -> Vec<Stroke> {
        let path: Vec<_> = std::iter::successors(self.parent, |index| self.segments[*index].parent).collect();
        let before = path.into_iter().rev().flat_map(|index| &self.segments[index].strokes);
        before.chain(&self.journal.strokes).copied().chain([Stroke::Step]).collect()
    }

    /// Makes random moves from `position`, and keeps those up to the last that was interesting. Returns the steps that
    /// the outing has earned.
    fn roll_out(
        &mut self,
        mut position: Position,
        outing: &Outing,
        heartbeat: &dyn Fn(),
        nodes: &mut Vec<Node>,
    ) -> u64 {
        let (mut kept, mut earned) = (self.segments.len(), 0);
        for _ in 0..ROLLOUT_MOVES {
            self.journal.begin_move();
            let mut run = Run { position: &mut position, journal: &mut self.journal, outing, heartbeat };
            moves::make_one(&mut run, &mut self.rng);
            let (interest, is_wanted) = self.judge(position.cost, &mut earned);
            let Journal { strokes, situations, overhead, .. } = &self.journal;
            let (strokes, situations) = (strokes.clone(), situations.clone());
            self.segments.push(Segment {
                parent: self.parent,
                strokes,
                situations,
                overhead: *overhead,
                is_wanted,
            });
            self.parent = Some(self.segments.len() - 1);
            if is_wanted || interest >= LEAST_INTEREST {
                kept = self.segments.len();
            }
            if position.is_final {
                break;
            } else if interest >= LEAST_INTEREST {
                nodes.push(Node { position: position.clone(), segment: self.parent, interest, rollouts: 0 });
            }
        }
        self.parent = None;
        self.segments.truncate(kept);
        earned
    }

    /// Counts the situations of the last move, and drops those that it had twice. Returns how interesting it was, and
    /// whether to report it. Interest comes from situations that are new in this outing, and falls with the number of
    /// outings that have had them.
    fn judge(&mut self, cost: u32, earned: &mut u64) -> (u32, bool) {
        self.moves += 1;
        let (mut interest, mut is_wanted) = (0, false);
        self.journal.situations.retain(|&situation| {
            let unseen = Sightings { outings: 0, outing: 0, last_move: 0, cost: u32::MAX };
            let seen = self.sightings.entry(situation).or_insert(unseen);
            if std::mem::replace(&mut seen.last_move, self.moves) == self.moves {
                return false;
            }
            let is_new_here = std::mem::replace(&mut seen.outing, self.outings) != self.outings;
            if is_new_here {
                seen.outings += 1;
                interest += 256 * situation.promise() / seen.outings;
                *earned += if seen.outings == 1 { REWARD * u64::from(situation.weight()) } else { 0 };
            }
            let is_example = is_new_here && seen.outings <= EXAMPLES || cost < seen.cost / 3 * 2;
            if is_example && situation.weight() > 0 {
                (seen.cost, is_wanted) = (seen.cost.min(cost), true);
            }
            situation.weight() > 0
        });
        (interest, is_wanted)
    }
}

/// Drops the segments that lead to no wanted one.
fn wanted_only(mut segments: Vec<Segment>) -> Vec<Segment> {
    for index in (0..segments.len()).rev() {
        if let Some(parent) = segments[index].parent.filter(|_| segments[index].is_wanted) {
            segments[parent].is_wanted = true;
        }
    }
    let (mut kept, mut new_indices) = (Vec::new(), Vec::new());
    for segment in segments {
        new_indices.push(kept.len());
        if segment.is_wanted {
            kept.push(Segment { parent: segment.parent.map(|parent| new_indices[parent]), ..segment });
        }
    }
    kept
}
