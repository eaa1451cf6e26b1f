//! Divides the scouting for a round into tasks, and deals the scout's plays and the stored ones out to the jobs.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::play::Play;
use super::scout::{ScoutTask, Survey};
use super::{Campaign, Job, Round, select};

/// The steps that the scout tries for each step of the jobs that follow it. Twice as many catch about as many mutants.
const SCOUT_EFFORT: u64 = 20;
/// The most steps in one of its tasks. Tasks can run at once, but each builds only on what it has found itself.
const MAX_TASK_STEPS: u64 = 700_000;
/// The percentage of any job's steps that may go to stored plays, and of a scouted job's that may go to plays at all.
const STORED_PERCENT: u64 = 50;
const SCOUTED_PERCENT: u64 = 90;

/// Jobs that run one after the other, each with the plays that it repeats first.
pub struct Family(pub(super) Vec<(Job, Vec<Play>)>);

struct Hand {
    job: Job,
    plays: Vec<Play>,
    steps: u64,
}

impl Hand {
    /// Takes plays from the end of `deck`, as long as they fit into `percent` of the job's steps. Those that would not
    /// fit even alone are passed over.
    fn draw(&mut self, deck: &mut Vec<Play>, percent: u64) {
        let (limit, mut too_long) = (self.job.steps * percent / 100, Vec::new());
        while let Some(play) = deck.pop() {
            let steps = self.steps + play.steps_after(self.plays.last());
            if steps <= limit {
                self.plays.push(play);
                self.steps = steps;
            } else if play.steps_after(None) > limit {
                too_long.push(play);
            } else {
                deck.push(play);
                break;
            }
        }
        deck.extend(too_long.into_iter().rev());
    }
}

impl Campaign {
    /// What the scout must explore before the round's families can be [dealt](Campaign::deal).
    pub(super) fn scout_tasks(&self, round: &Round) -> Vec<ScoutTask> {
        let scouted = round.families.iter().flatten().filter(|job| job.scouted);
        let steps = SCOUT_EFFORT * scouted.map(|job| job.steps).sum::<u64>();
        let count = if round.own_jobs().any(|job| job.scouted) { steps.div_ceil(MAX_TASK_STEPS) } else { 0 };
        let (mut rng, generates) = (Pcg64::seed_from_u64(round.seed), self.plan.generated);
        let task = |_| ScoutTask {
            seed: rng.random(),
            steps: steps / count,
            args: self.plain.setup.args.clone(),
            variants: self.variants.iter().filter(|_| generates).map(|(line, _)| line.clone()).collect(),
            levels: (!generates).then(|| self.plan.levels.clone()),
            tiles: self.own_levels.clone(),
        };
        (0..count).map(task).collect()
    }

    /// The shard's families in `round`. All of the round's are dealt to, so that each gets the same in any shard.
    pub fn deal(&self, round: &Round, surveys: Vec<Survey>) -> Vec<Family> {
        let hand = |job: &Job| Hand { job: *job, plays: Vec::new(), steps: 0 };
        let mut hands: Vec<Hand> = round.families.iter().flatten().map(hand).collect();
        let mut stored = self.shuffle_stored(round.seed);
        hands.iter_mut().for_each(|hand| hand.draw(&mut stored, STORED_PERCENT));

        let known =
            hands.iter().flat_map(|hand| &hand.plays).flat_map(|play| &play.features).copied().collect();
        let mut scouted: Vec<&mut Hand> = hands.iter_mut().filter(|hand| hand.job.scouted).collect();
        let room = scouted.iter().map(|hand| hand.job.steps * SCOUTED_PERCENT / 100 - hand.steps).sum();
        let (failures, trees): (Vec<_>, Vec<_>) =
            surveys.into_iter().map(|it| (it.failure, it.trees)).unzip();
        let mut deck = select::select(&Vec::from_iter(trees.into_iter().flatten()), &known, room);
        deck.reverse();
        // A tree that is split between two jobs takes more steps than it was chosen for. The last jobs make up for it.
        scouted.iter_mut().for_each(|hand| hand.draw(&mut deck, SCOUTED_PERCENT));
        scouted.iter_mut().rev().for_each(|hand| hand.draw(&mut deck, 100));
        scouted
            .iter_mut()
            .zip(failures.into_iter().flatten())
            .for_each(|(hand, play)| hand.plays.insert(0, play));

        let mut hands = hands.into_iter().map(|hand| (hand.job, hand.plays));
        let families = round.families.iter().map(|jobs| Family(hands.by_ref().take(jobs.len()).collect()));
        families.collect::<Vec<_>>().drain(round.own.clone()).collect()
    }

    /// The stored plays that suit this campaign, as a deck. Those with one opening stay together.
    fn shuffle_stored(&self, seed: u64) -> Vec<Play> {
        let suits = |plays: &&[Play]| {
            let opening = &plays[0].opening;
            self.plan.levels.contains(&opening.level)
                && (self.plan.generated || opening.level_file.is_none())
                && opening.variant.iter().all(|line| self.variants.iter().any(|(known, _)| known == line))
        };
        let mut groups: Vec<_> = self.stored.plays.chunk_by(Play::opens_like).filter(suits).collect();
        groups.shuffle(&mut Pcg64::seed_from_u64(seed));
        groups.into_iter().flatten().rev().cloned().collect()
    }
}
