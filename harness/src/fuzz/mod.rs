//! Searches for differences with generated play.
//!
//! A campaign is a list of jobs, fixed by its seed and its steps. Each job explores one level by itself, so
//! neither the number of threads nor the way in which jobs are shared out changes what any of them finds.

mod explore;
mod plan;
mod rule_code;
mod shrink;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::contest::Contest;
use crate::lockstep::{Coverage, Lockstep};
use crate::session::{Conditions, Session};
pub(crate) use plan::{Job, Plan, Shard};
pub(crate) use rule_code::{Routine, RuleCode};

pub(crate) struct Campaign {
    /// As the user asked for it.
    plain: Variant,
    /// With each of the profile's other command lines, for the generated levels.
    variants: Vec<Variant>,
    /// The tiles of the user's level file.
    own_levels: Option<Vec<u8>>,
}

/// One way of starting the original.
struct Variant {
    contest: Contest,
    /// The original, as far into its start-up as all jobs have in common.
    warm: Session,
}

impl Variant {
    fn new(contest: Contest, levels: Option<Vec<u8>>) -> Result<Variant> {
        let mut warm = contest.power_on(Conditions { levels, ..Conditions::default() }.fixed())?;
        warm.warm_up()?;
        Ok(Variant { contest, warm })
    }
}

/// A difference, and the job that came upon it.
pub(crate) struct Finding {
    pub job: Job,
    pub lockstep: Lockstep,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub steps: u64,
    /// The built-in levels played.
    pub levels: BTreeSet<u8>,
    pub generated_levels: usize,
    /// The addresses of the instructions that the original has run.
    pub covered: BTreeSet<u32>,
    pub findings: Vec<Finding>,
    /// What was compared, in any of the jobs.
    pub coverage: Coverage,
}

impl Campaign {
    pub fn new(contest: &Contest, own_levels: Option<Vec<u8>>, jobs: &[Job]) -> Result<Self> {
        let profile = contest.program.require_profile()?;
        let has_keys = profile.fuzz_keys.values().any(|weight| *weight > 0);
        ensure!(has_keys, "the profile of {} lists no keys under [fuzz]", profile.name);
        let varies = contest.hardware.args.is_empty() && jobs.iter().any(|job| job.generated);
        let lines = profile.fuzz_variants.par_iter().filter(|_| varies);
        let variants =
            lines.map(|line| Variant::new(contest.with_args(line), None)).collect::<Result<_>>()?;
        Ok(Campaign { plain: Variant::new(contest.clone(), own_levels.clone())?, variants, own_levels })
    }

    fn variant(&self, job: &Job) -> &Variant {
        let index = (job.seed >> u32::BITS).checked_rem(self.variants.len() as u64).filter(|_| job.generated);
        index.map_or(&self.plain, |index| &self.variants[index as usize])
    }

    /// What a job runs, with its command line.
    pub fn contest(&self, job: &Job) -> &Contest {
        &self.variant(job).contest
    }

    /// Runs `jobs` on the current thread pool. Unless `keep_going`, those after the first difference do not count.
    pub fn run(&self, jobs: &[Job], keep_going: bool, progress: &ProgressBar) -> Result<Tally> {
        let last_needed = AtomicUsize::new(usize::MAX);
        let wanted = |index| index <= last_needed.load(Ordering::Relaxed);
        let run_job = |(index, job): (usize, &Job)| {
            let explored =
                self.start(job).and_then(|root| explore::explore(root, job, progress, || wanted(index)));
            if !explored.as_ref().is_ok_and(|explored| keep_going || explored.diverged.is_none()) {
                last_needed.fetch_min(index, Ordering::Relaxed);
            }
            (index, explored)
        };

        let mut tally = Tally::default();
        // Batches bound the memory that results take up before they are merged.
        let numbered: Vec<_> = jobs.iter().enumerate().collect();
        for batch in numbered.chunks(rayon::current_num_threads() * 128) {
            let queue = batch.iter().copied().take_while(|(index, _)| wanted(*index)).par_bridge();
            let mut results: Vec<_> = queue.map(run_job).collect();
            results.sort_by_key(|(index, _)| *index);
            for (index, explored) in results.into_iter().filter(|(index, _)| wanted(*index)) {
                tally.add(jobs[index], explored?);
            }
        }
        Ok(tally)
    }

    /// Both sides as a job's first step begins.
    fn start(&self, job: &Job) -> Result<Lockstep> {
        let Variant { contest, warm } = self.variant(job);
        let generated = self.level_file(job).map(|file| contest.program.tiles(&file)).transpose()?;
        let levels = generated.or_else(|| self.own_levels.clone());
        let mut session = warm.clone();
        session.set_conditions(Conditions { level: Some(job.level), seed: Some(job.seed as u32), levels });
        contest.start(session)
    }

    /// The level file that a job plays, if it is a generated one.
    pub fn level_file(&self, job: &Job) -> Option<Vec<u8>> {
        self.plain.contest.program.port().filter(|_| job.generated).map(|port| port.generate_levels(job.seed))
    }

    /// A short run that ends in the same kind of difference.
    pub fn shrink(&self, finding: Finding, progress: &ProgressBar) -> Result<Finding> {
        let lockstep = shrink::shrink(self.start(&finding.job)?, finding.lockstep, progress)?;
        Ok(Finding { lockstep, ..finding })
    }

    /// The original's rule code, found in its memory as the first step begins.
    /// What runs on the way there has run for every job, and is added to `covered`.
    pub fn rule_code(&self, mut covered: BTreeSet<u32>) -> Result<RuleCode> {
        let mut session = self.plain.contest.power_on(self.plain.warm.conditions().clone())?;
        session.machine.note_coverage(true);
        session.start_up()?;
        covered.extend(session.machine.covered());
        Ok(RuleCode::survey(&session.profile, &session.machine, &covered))
    }
}

impl Tally {
    fn add(&mut self, job: Job, explored: explore::Explored) {
        self.steps += explored.steps;
        if job.generated {
            self.generated_levels += 1;
        } else {
            self.levels.insert(job.level);
        }
        self.coverage.merge(explored.coverage);
        self.covered.extend(explored.covered);
        self.findings.extend(explored.diverged.map(|lockstep| Finding { job, lockstep }));
    }
}
