//! Searches for differences with generated play. `docs/contributing/fuzzer.md` explains how.
//!
//! A campaign is a list of rounds, fixed by its seed and its steps. For each round, a front end runs the
//! [preparations](Campaign::preparations), has the scout's results [dealt](Campaign::deal) to families of jobs, and
//! [runs](Campaign::run) those. Tasks are independent of each other, and so are families, so neither the number of
//! threads nor the way in which they are shared out changes what any of them finds.

mod corpus;
mod deal;
mod driver;
mod explore;
mod feedback;
mod guard;
mod plan;
mod play;
mod prepare;
mod replay;
mod rule_code;
mod scout;
mod select;
mod shrink;
mod worker;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use crate::compare::{Coverage, DifferenceKind};
use crate::lockstep::{DiffSetup, Lockstep};
use crate::profile::Condition;
use crate::program::StartConditions;
use crate::script::Script;
use crate::session::Session;
pub use corpus::Corpus;
pub use deal::Family;
use driver::Driver;
use explore::Explorer;
pub use guard::Heartbeat;
use plan::Plan;
pub use plan::{Job, Round, Shard};
pub use play::{Feature, Move, Opening, Play};
pub use prepare::Preparation;
use prepare::Variant;
pub use rule_code::{Routine, RuleCode};
pub use scout::{PlayTree, Scout, ScoutTask, Segment, Survey};
pub use worker::Worker;

/// A job spends up to this part of its steps on repeating what an earlier job of its family found on its level.
const INHERITED_PART: u64 = 4;

/// What the user asks of a campaign.
#[derive(Default)]
pub struct CampaignOptions {
    pub seed: u64,
    pub steps: u64,
    /// The only level to play.
    pub level: Option<u8>,
    /// The tiles of the user's level file.
    pub own_levels: Option<Vec<u8>>,
    pub scout: Option<Arc<dyn Scout>>,
    /// The corpus of earlier campaigns.
    pub stored: Corpus,
}

/// What the jobs of one fuzzing run share. Jobs may be run on it from several threads.
pub struct Campaign {
    plan: Plan,
    scout: Option<Arc<dyn Scout>>,
    own_levels: Option<Vec<u8>>,
    stored: Corpus,
    /// The original with the user's command line.
    plain: Arc<Variant>,
    /// The original with each command line in the profile's `variants`. Generated levels are played on these.
    variants: Vec<(String, Arc<Variant>)>,
}

/// A comparison that has stopped at a difference.
pub struct Finding {
    pub opening: Arc<Opening>,
    pub lockstep: Lockstep,
    /// The difference is that the rewrite does not return. Each further try would cost a thread.
    pub is_endless: bool,
}

/// What one job found.
pub struct JobResult {
    job: Job,
    steps: u64,
    /// The instructions that have run on its [`Worker`], in this job or an earlier one.
    covered: Vec<u32>,
    coverage: Coverage,
    found: Vec<Play>,
    finding: Option<Finding>,
}

impl JobResult {
    /// Whether no job after this one is to be run.
    pub fn ends_campaign(&self, keep_going: bool) -> bool {
        self.finding.as_ref().is_some_and(|finding| !keep_going || finding.is_endless)
    }
}

/// The sum of some jobs' results.
#[derive(Default)]
pub struct CampaignTotals {
    pub steps: u64,
    /// The built-in levels played.
    pub levels: BTreeSet<u8>,
    pub generated_levels: usize,
    /// The addresses of the instructions that the original has run.
    pub executed: BTreeSet<u32>,
    pub findings: Vec<Finding>,
    /// What was compared, in any of the jobs.
    pub coverage: Coverage,
    /// The plays that reach something that the stored corpus does not.
    pub corpus: Corpus,
}

impl Campaign {
    pub fn new(setup: &DiffSetup, options: CampaignOptions) -> Result<Self> {
        let CampaignOptions { seed, steps, level, own_levels, scout, mut stored } = options;
        let profile = setup.program.require_profile()?;
        let has_keys = profile.fuzz_keys.values().any(|weight| *weight > 0);
        ensure!(has_keys, "the profile of {} lists no keys under [fuzz]", profile.name);
        let last = profile.levels.filter(|_| profile.takes(Condition::Level)).unwrap_or(1).max(1);
        let can_generate = setup.program.built_in().is_some() && profile.takes(Condition::Levels);
        let generated = can_generate && level.is_none() && own_levels.is_none();
        let levels = level.map_or(1..=last, |level| level..=level);
        let plan = Plan { seed, steps, levels, generated, scouted: scout.is_some() };

        let with_args =
            |args: &[u8]| Arc::new(Variant::new(DiffSetup { args: args.to_vec(), ..setup.clone() }));
        let plain = with_args(&setup.args);
        let variant = |line: &String| {
            let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
            let variant = if line.is_empty() { plain.clone() } else { with_args(line.as_bytes()) };
            (line, variant)
        };
        let variants = profile.fuzz_variants.iter().filter(|_| setup.args.is_empty()).map(variant).collect();
        Play::sort(&mut stored.plays);
        Ok(Campaign { plan, scout, own_levels, stored, plain, variants })
    }

    /// The rounds of which `shard` has a part.
    pub fn rounds(&self, shard: Shard) -> Vec<Round> {
        self.plan.rounds(shard)
    }

    fn variant(&self, opening: &Opening) -> &Variant {
        let named = self.variants.iter().find(|(line, _)| Some(line) == opening.variant.as_ref());
        named.map_or(&self.plain, |(_, variant)| variant)
    }

    /// The program, machine and DOS command line of a play.
    pub fn setup(&self, opening: &Opening) -> &DiffSetup {
        &self.variant(opening).setup
    }

    /// The original just before the first of the writes that set up `opening`.
    fn session(&self, opening: &Opening) -> Result<Session> {
        let variant = self.variant(opening);
        let mut session = self.warm(variant)?.session.clone();
        let generated =
            opening.level_file.as_ref().map(|file| variant.setup.program.tiles(file)).transpose()?;
        let levels = generated.or_else(|| self.own_levels.clone());
        session.set_conditions(StartConditions {
            level: Some(opening.level),
            seed: Some(opening.seed),
            levels,
        });
        Ok(session)
    }

    /// Where a job's random play begins.
    fn opening(&self, job: &Job) -> Opening {
        let index = (job.seed >> u32::BITS).checked_rem(self.variants.len() as u64).filter(|_| job.generated);
        let built_in = self.plain.setup.program.built_in().filter(|_| job.generated);
        Opening {
            variant: index.map(|index| self.variants[index as usize].0.clone()),
            level: job.level,
            seed: job.seed as u32,
            level_file: built_in.map(|built_in| built_in.generate_levels(job.seed)),
        }
    }

    /// Runs a family's jobs, up to one that [ends the campaign](JobResult::ends_campaign). `progress` is told of each
    /// few steps that are played, and can end the work early by returning `false`.
    pub fn run(
        &self,
        worker: &mut Worker,
        Family(jobs): &Family,
        keep_going: bool,
        progress: &dyn Fn(u64) -> bool,
    ) -> Result<Vec<JobResult>> {
        let (mut known, mut results) = (FxHashSet::default(), Vec::new());
        for (job, dealt) in jobs {
            let plays = [dealt.clone(), inherited(job, &results)].concat();
            let explorer = Explorer::new(*job, self.plain.setup.program.require_profile()?, progress)?;
            let mut driver = Driver::new(self, worker, &mut known, job)?;
            explorer.run(&mut driver, &plays)?;
            results.push(driver.finish(*job));
            if results.iter().any(|result| result.ends_campaign(keep_going)) || !progress(0) {
                break;
            }
        }
        Ok(results)
    }

    /// A shorter run than `script` that ends in the same kind of difference, if one can be found. `progress` is told the
    /// steps and the lines of the shortest script so far.
    pub fn shrink(
        &self,
        worker: &mut Worker,
        (opening, script, kind): (&Opening, &Script, DifferenceKind),
        progress: &dyn Fn(u64, usize),
    ) -> Result<Option<Lockstep>> {
        let (mut lockstep, heartbeat) = (worker.open(self, opening)?, worker.heartbeat.clone());
        let is_shorter = shrink::shrink(&mut lockstep, (script, kind), &heartbeat, progress)?;
        worker.close(&mut lockstep);
        Ok(is_shorter.then_some(lockstep))
    }

    /// Works out how much of the original's rule code has run, by disassembling its memory at the first step. Every
    /// job runs the start-up too, so the instructions of that are added to `executed`.
    pub fn rule_code(&self, mut executed: BTreeSet<u32>) -> Result<RuleCode> {
        let warm = self.warm(&self.plain)?;
        let mut session = warm.session.clone();
        session.machine.note_coverage(true);
        session.start_up()?;
        executed.extend(session.machine.covered().chain(warm.executed.iter().copied()));
        Ok(RuleCode::analyse(&session.profile, &session.machine, &executed))
    }
}

/// The play to go on from: the last that an earlier job found on `job`'s level, of those that are short enough.
fn inherited(job: &Job, earlier: &[JobResult]) -> Vec<Play> {
    let is_alike = |result: &&JobResult| {
        (result.job.level, result.job.generated) == (job.level, job.generated) && result.finding.is_none()
    };
    let mut plays = earlier.iter().filter(is_alike).flat_map(|result| &result.found);
    plays.rfind(|play| play.steps_after(None) <= job.steps / INHERITED_PART).cloned().into_iter().collect()
}

impl CampaignTotals {
    pub fn add(&mut self, campaign: &Campaign, result: JobResult) {
        self.steps += result.steps;
        if result.job.generated {
            self.generated_levels += 1;
        } else {
            self.levels.insert(result.job.level);
        }
        self.coverage.merge(result.coverage);
        self.executed.append(&mut BTreeSet::from_iter(result.covered));
        self.findings.extend(result.finding);
        for mut play in result.found {
            play.features.retain(|feature| !campaign.stored.features.contains(feature));
            self.corpus.add(play);
        }
    }
}
