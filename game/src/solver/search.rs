//! The search: go back to a promising position, play on at random, and keep what is new or better.

use std::rc::Rc;

use super::Progress;
use super::archive::Trail;
use super::dice::Dice;
use super::moves::Move;
use super::play::{Input, Play};
use super::round::{Round, Style};
use super::shorten::shorten;
use super::stage::Stage;
use super::sweep::Sweep;
use crate::rules::{PENNIES_FOR_DOOR, TILE};

/// The longest solution that is looked for: about a quarter of an hour of play.
const MAX_STEPS: usize = 8000;
/// In steps of search, as are the next three.
const FIRST_ROUND: u64 = 1_000_000;
const LONGEST_SWEEP: u64 = 8_000_000;
const SHORTEST_POLISH: u64 = 300_000;
const REPORT_EVERY: u64 = 50_000;
const MOVES_IN_AN_EXCURSION: usize = 12;
/// An excursion takes one of these as the percentage of its moves that follow the estimate downhill.
const PURPOSE: [usize; 4] = [0, 0, 60, 90];

pub(super) struct Search<'a> {
    uses_wand: bool,
    dice: Dice,
    report: &'a mut dyn FnMut(Progress),
    progress: Progress,
}

impl<'a> Search<'a> {
    pub fn new(uses_wand: bool, dice: Dice, report: &'a mut dyn FnMut(Progress)) -> Self {
        Self { uses_wand, dice, report, progress: Progress::default() }
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Searches in rounds of growing length. Each starts afresh, since a bad start is seldom made good.
    ///
    /// The first does without implosions, whose timing on the original depends on the speed of the PC. A sweep
    /// follows it, but not in a search as short as those of the daily puzzle, whose results must never change.
    pub fn find(&mut self, start: &Play, budget: u64) -> Option<Vec<Input>> {
        let mut round = Round::new(&start.with_most_implosions(0), Style::USUAL, &mut self.dice);
        let mut found = self.explore(&mut round, FIRST_ROUND.min(budget - budget / 3));
        drop(round);
        if found.is_none() && budget > FIRST_ROUND {
            let mut sweep = Sweep::new(start, self.uses_wand);
            let end = (FIRST_ROUND + LONGEST_SWEEP).min(budget - budget / 4);
            while found.is_none() && !sweep.is_over() && self.progress.searched < end {
                found = self.reporting(|search| sweep.expand(&mut search.progress.searched));
            }
        }
        let (mut style, mut length) = (Style::USUAL, FIRST_ROUND);
        while found.is_none() && self.progress.searched < budget {
            length = length.saturating_add(length / 3);
            let mut round = Round::new(start, style, &mut self.dice);
            found = self.explore(&mut round, budget.min(self.progress.searched.saturating_add(length)));
            style = Style::random(&mut self.dice);
        }
        found
    }

    /// Looks for ever shorter solutions than `best` with no more implosions, in rounds that mind every step.
    pub fn polish(&mut self, start: &Play, mut best: Vec<Input>, budget: u64) -> Vec<Input> {
        let end = self.progress.searched.saturating_add(budget);
        let mut played = start.clone();
        played.perform(&best);
        let start = &start.with_most_implosions(played.implosions);
        let length = self.progress.searched.saturating_mul(3).max(SHORTEST_POLISH);
        self.note_solution(&best);
        while self.progress.searched < end {
            let mut round = Round::new(start, Style::HURRIED, &mut self.dice);
            let end = end.min(self.progress.searched.saturating_add(length));
            while let Some(shorter) = self.explore(&mut round, end) {
                self.note_solution(&shorter);
                best = shorter;
            }
        }
        shorten(start, best)
    }

    fn note_solution(&mut self, inputs: &[Input]) {
        self.progress.shortest = Some(inputs.len());
        (self.report)(self.progress);
    }

    fn explore(&mut self, round: &mut Round, end: u64) -> Option<Vec<Input>> {
        while self.progress.searched < end {
            if let Some(inputs) = self.reporting(|search| search.excursion(round)) {
                return Some(inputs);
            }
        }
        None
    }

    /// Does some work, and reports if that is due.
    fn reporting(&mut self, work: impl FnOnce(&mut Self) -> Option<Vec<Input>>) -> Option<Vec<Input>> {
        let reports = self.progress.searched / REPORT_EVERY;
        let found = work(self);
        if found.is_none() && self.progress.searched / REPORT_EVERY > reports {
            (self.report)(self.progress);
        }
        found
    }

    /// A few random moves from one position in the archive. A move that kills her is taken back.
    fn excursion(&mut self, round: &mut Round) -> Option<Vec<Input>> {
        let from = round.pick(&mut self.dice);
        let (mut play, mut before) = (from.play.clone(), from.play.clone());
        let (mut trail, mut inputs) = (Rc::clone(&from.trail), Vec::new());
        let (mut stage, mut heading) = (Stage::of(&play.world), (0, 0));
        let purpose = self.dice.pick(&PURPOSE);
        for _ in 0..MOVES_IN_AN_EXCURSION {
            let downhill = self.dice.percent(purpose).then(|| round.downhill(&play, &stage)).flatten();
            let chosen = match downhill {
                Some(heading) => Move::Go { heading, cells: TILE as u8 },
                None => Move::random(&play.world, heading, self.uses_wand, &mut self.dice),
            };
            let kept = inputs.len();
            let made = chosen.make(&mut play, &mut inputs);
            self.progress.searched += (inputs.len() - kept) as u64;
            if !made || play.steps as usize >= self.progress.shortest.unwrap_or(MAX_STEPS) {
                play.clone_from(&before);
                inputs.truncate(kept);
                heading = (0, 0);
                continue;
            }
            if play.is_won() {
                return Some([trail.all_inputs(), inputs].concat());
            }
            if let Move::Go { heading: new, .. } = chosen {
                heading = new;
            }
            let (old, new) = (&before.world, &play.world);
            if old.grid.digest() != new.grid.digest() || old.queue != new.queue {
                stage = Stage::of(new);
                self.note(&stage);
            }
            round.offer(&play, &stage, || Trail::extend(&mut trail, &mut inputs));
            before.clone_from(&play);
        }
        None
    }

    fn note(&mut self, stage: &Stage) {
        let (pennies, key) = (stage.pennies.min(PENNIES_FOR_DOOR), stage.keys > 0);
        if pennies + u8::from(key) > self.progress.pennies + u8::from(self.progress.key) {
            (self.progress.pennies, self.progress.key) = (pennies, key);
        }
    }
}
