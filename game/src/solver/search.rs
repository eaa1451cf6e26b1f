//! The main loop, after Go-Explore: go back to a promising position in the archive, play a random rollout from
//! it, and keep the positions that are new or better.

use std::rc::Rc;

use super::moves::MacroMove;
use super::novelty::NoveltySearch;
use super::random::SearchRng;
use super::round::{Round, Weights};
use super::settled::SettledLevel;
use super::shorten::shorten;
use super::simulation::{InputPath, Simulation, StepInput};
use super::{SearchStatus, Solver};
use crate::rules::{PENNIES_FOR_DOOR, TILE};

/// The longest solution that is looked for: about a quarter of an hour of play.
const MAX_STEPS: usize = 8000;
/// In steps of search, as are the next three.
const FIRST_ROUND: u64 = 1_000_000;
const LONGEST_NOVELTY_SEARCH: u64 = 8_000_000;
const SHORTEST_POLISH: u64 = 300_000;
const REPORT_EVERY: u64 = 50_000;
const MOVES_IN_A_ROLLOUT: usize = 12;
/// Each rollout picks one of these as the percentage of its moves that follow the heuristic. The rest are random.
const GREEDY_PERCENTAGES: [usize; 4] = [0, 0, 60, 90];

/// One run of a [`Solver`].
pub(super) struct SolverRun<'a> {
    uses_wand: bool,
    rng: SearchRng,
    report: &'a mut dyn FnMut(SearchStatus),
    pub progress: SearchStatus,
}

impl<'a> SolverRun<'a> {
    pub fn new(solver: &Solver, report: &'a mut dyn FnMut(SearchStatus)) -> Self {
        Self {
            uses_wand: solver.uses_wand,
            rng: SearchRng(solver.variation),
            report,
            progress: SearchStatus::default(),
        }
    }

    /// Searches in rounds of growing length. Each restarts with an empty archive, because a round that has begun
    /// badly seldom recovers.
    ///
    /// The first round allows no implosions, whose timing on the original depends on the speed of the PC. The
    /// novelty search comes next, but only with a large budget: the daily puzzles were made without it on a small
    /// one, and must never change.
    pub fn find(&mut self, start: &Simulation, budget: u64) -> Option<Vec<StepInput>> {
        let mut round = Round::new(&start.with_most_implosions(0), Weights::DEFAULT, &mut self.rng);
        let mut found = self.explore(&mut round, FIRST_ROUND.min(budget - budget / 3));
        drop(round);
        if found.is_none() && budget > FIRST_ROUND {
            let mut novelty = NoveltySearch::new(start, self.uses_wand);
            let end = (FIRST_ROUND + LONGEST_NOVELTY_SEARCH).min(budget - budget / 4);
            while found.is_none() && !novelty.is_over() && self.progress.searched < end {
                found = self.reporting(|search| novelty.expand(&mut search.progress.searched));
            }
        }
        let (mut weights, mut length) = (Weights::DEFAULT, FIRST_ROUND);
        while found.is_none() && self.progress.searched < budget {
            length = length.saturating_add(length / 3);
            let mut round = Round::new(start, weights, &mut self.rng);
            found = self.explore(&mut round, budget.min(self.progress.searched.saturating_add(length)));
            weights = Weights::random(&mut self.rng);
        }
        found
    }

    /// Spends `budget` on looking for shorter solutions than `best` that have no more implosions than it has.
    pub fn polish(&mut self, start: &Simulation, mut best: Vec<StepInput>, budget: u64) -> Vec<StepInput> {
        let end = self.progress.searched.saturating_add(budget);
        let mut played = start.clone();
        played.perform(&best);
        let start = &start.with_most_implosions(played.implosions);
        let length = self.progress.searched.saturating_mul(3).max(SHORTEST_POLISH);
        self.note_solution(&best);
        while self.progress.searched < end {
            let mut round = Round::new(start, Weights::POLISH, &mut self.rng);
            let end = end.min(self.progress.searched.saturating_add(length));
            while let Some(shorter) = self.explore(&mut round, end) {
                self.note_solution(&shorter);
                best = shorter;
            }
        }
        shorten(start, best)
    }

    fn note_solution(&mut self, inputs: &[StepInput]) {
        self.progress.shortest = Some(inputs.len());
        (self.report)(self.progress);
    }

    /// Plays rollouts until one wins, or the count of steps searched reaches `end`.
    fn explore(&mut self, round: &mut Round, end: u64) -> Option<Vec<StepInput>> {
        while self.progress.searched < end {
            if let Some(inputs) = self.reporting(|search| search.rollout(round)) {
                return Some(inputs);
            }
        }
        None
    }

    /// Does some work, and reports if that is due.
    fn reporting(
        &mut self,
        work: impl FnOnce(&mut Self) -> Option<Vec<StepInput>>,
    ) -> Option<Vec<StepInput>> {
        let reports = self.progress.searched / REPORT_EVERY;
        let found = work(self);
        if found.is_none() && self.progress.searched / REPORT_EVERY > reports {
            (self.report)(self.progress);
        }
        found
    }

    /// Plays a few moves from a position in the archive, and offers each result to it. A move that fails is undone.
    fn rollout(&mut self, round: &mut Round) -> Option<Vec<StepInput>> {
        let from = round.pick(&mut self.rng);
        let (mut sim, mut before) = (from.sim.clone(), from.sim.clone());
        let (mut path, mut inputs) = (Rc::clone(&from.path), Vec::new());
        let (mut settled, mut heading) = (SettledLevel::of(&sim.world), (0, 0));
        let greedy = self.rng.pick(&GREEDY_PERCENTAGES);
        for _ in 0..MOVES_IN_A_ROLLOUT {
            let greedy_heading =
                self.rng.percent(greedy).then(|| round.greedy_heading(&sim, &settled)).flatten();
            let chosen = match greedy_heading {
                Some(heading) => MacroMove::Go { heading, cells: TILE as u8 },
                None => MacroMove::random(&sim.world, heading, self.uses_wand, &mut self.rng),
            };
            let kept = inputs.len();
            let made = chosen.make(&mut sim, &mut inputs);
            self.progress.searched += (inputs.len() - kept) as u64;
            if !made || sim.steps as usize >= self.progress.shortest.unwrap_or(MAX_STEPS) {
                sim.clone_from(&before);
                inputs.truncate(kept);
                heading = (0, 0);
                continue;
            }
            if sim.is_won() {
                return Some([path.all_inputs(), inputs].concat());
            }
            if let MacroMove::Go { heading: new, .. } = chosen {
                heading = new;
            }
            if sim.objects_differ_from(&before) {
                settled = SettledLevel::of(&sim.world);
                self.note_items(&settled);
            }
            round.offer(&sim, &settled, || InputPath::extend(&mut path, &mut inputs));
            before.clone_from(&sim);
        }
        None
    }

    fn note_items(&mut self, settled: &SettledLevel) {
        let (pennies, key) = (settled.pennies.min(PENNIES_FOR_DOOR), settled.keys > 0);
        if pennies + u8::from(key) > self.progress.pennies + u8::from(self.progress.key) {
            (self.progress.pennies, self.progress.key) = (pennies, key);
        }
    }
}
