//! Searches for differences with generated play.
//!
//! A campaign is a list of jobs, fixed by its seed and its steps. Each job explores one level by itself, so neither
//! the number of threads that a front end uses nor the way in which jobs are shared out changes what any of them finds.

mod explore;
mod plan;
mod rule_code;
mod shrink;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};

use crate::compare::Coverage;
use crate::lockstep::{DiffSetup, Lockstep};
use crate::program::StartConditions;
use crate::session::Session;
pub use explore::JobResult;
pub use plan::{Job, Plan, Shard};
pub use rule_code::{Routine, RuleCode};

/// What the jobs of one fuzzing run share. Jobs may be run on it from several threads.
pub struct Campaign {
    /// The original with the user's command line and levels.
    plain: Variant,
    /// The original with each command line in the profile's `variants`. Generated levels are played on these.
    variants: Vec<Variant>,
}

/// One way of starting the original.
struct Variant {
    setup: DiffSetup,
    /// The tiles of the user's level file.
    own_levels: Option<Vec<u8>>,
    /// A session that has run the part of the start-up that is the same for all jobs. The first job that needs it
    /// makes it, and the others clone it.
    warm: OnceLock<Result<Session>>,
}

impl Variant {
    fn power_on(&self) -> Result<Session> {
        let conditions = StartConditions { levels: self.own_levels.clone(), ..StartConditions::default() };
        self.setup.power_on(conditions.with_defaults())
    }

    fn warm(&self) -> Result<Session> {
        let warm_up = || self.power_on().and_then(|mut session| session.warm_up().map(|()| session));
        self.warm.get_or_init(warm_up).as_ref().cloned().map_err(|error| anyhow!("{error:#}"))
    }
}

/// A comparison that has stopped at a difference, and the job that found it.
pub struct Finding {
    pub job: Job,
    pub lockstep: Lockstep,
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
}

impl Campaign {
    pub fn new(setup: &DiffSetup, own_levels: Option<Vec<u8>>) -> Result<Self> {
        let profile = setup.program.require_profile()?;
        let has_keys = profile.fuzz_keys.values().any(|weight| *weight > 0);
        ensure!(has_keys, "the profile of {} lists no keys under [fuzz]", profile.name);
        let variant = |args: &[u8], own_levels| Variant {
            setup: DiffSetup { args: args.to_vec(), ..setup.clone() },
            own_levels,
            warm: OnceLock::new(),
        };
        let lines = profile.fuzz_variants.iter().filter(|_| setup.args.is_empty());
        let words = |line: &String| line.split_whitespace().collect::<Vec<_>>().join(" ");
        let variants = lines.map(|line| variant(words(line).as_bytes(), None)).collect();
        Ok(Campaign { plain: variant(&setup.args, own_levels), variants })
    }

    fn variant(&self, job: &Job) -> &Variant {
        let index = (job.seed >> u32::BITS).checked_rem(self.variants.len() as u64).filter(|_| job.generated);
        index.map_or(&self.plain, |index| &self.variants[index as usize])
    }

    /// The program, machine and DOS command line that `job` runs with.
    pub fn setup(&self, job: &Job) -> &DiffSetup {
        &self.variant(job).setup
    }

    /// Plays a job's steps, or up to a difference. `progress` is told of each few steps that are played, and can
    /// end the job early by returning `false`.
    pub fn run(&self, job: &Job, progress: &dyn Fn(u64) -> bool) -> Result<JobResult> {
        explore::explore(self.start(job)?, job, progress)
    }

    /// Brings the original and the rewrite to the beginning of the job's first step.
    fn start(&self, job: &Job) -> Result<Lockstep> {
        let variant = self.variant(job);
        let generated = self.level_file(job).map(|file| variant.setup.program.tiles(&file)).transpose()?;
        let levels = generated.or_else(|| variant.own_levels.clone());
        let mut session = variant.warm()?;
        let (level, seed) = (Some(job.level), Some(job.seed as u32));
        session.set_conditions(StartConditions { level, seed, levels });
        Lockstep::start(&variant.setup, session)
    }

    /// The level file that a job plays, if it is a generated one.
    pub fn level_file(&self, job: &Job) -> Option<Vec<u8>> {
        let built_in = self.plain.setup.program.built_in().filter(|_| job.generated);
        built_in.map(|built_in| built_in.generate_levels(job.seed))
    }

    /// A short run that ends in the same kind of difference. `progress` is told the steps and the lines of the
    /// shortest script so far.
    pub fn shrink(&self, finding: Finding, progress: &dyn Fn(u64, usize)) -> Result<Finding> {
        let lockstep = shrink::shrink(self.start(&finding.job)?, finding.lockstep, progress)?;
        Ok(Finding { lockstep, ..finding })
    }

    /// Works out how much of the original's rule code has run, by disassembling its memory at the first step. Every
    /// job runs the start-up too, so the instructions of that are added to `executed`.
    pub fn rule_code(&self, mut executed: BTreeSet<u32>) -> Result<RuleCode> {
        let mut session = self.plain.power_on()?;
        session.machine.note_coverage(true);
        session.start_up()?;
        executed.extend(session.machine.covered());
        Ok(RuleCode::analyse(&session.profile, &session.machine, &executed))
    }
}

impl CampaignTotals {
    pub fn add(&mut self, job: Job, result: JobResult) {
        self.steps += result.steps;
        if job.generated {
            self.generated_levels += 1;
        } else {
            self.levels.insert(job.level);
        }
        self.coverage.merge(result.coverage);
        self.executed.extend(result.covered);
        self.findings.extend(result.diverged.map(|lockstep| Finding { job, lockstep }));
    }
}
