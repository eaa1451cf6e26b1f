//! `godmom fuzz`: runs a campaign's jobs on a thread pool, and writes a report of each difference.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use godmom_core::compare::ComparisonResult;
use godmom_core::fuzz::{Campaign, CampaignTotals, Finding, Job, Plan, Routine, Shard};
use godmom_core::lockstep::Factory;
use godmom_core::profile::Condition;
use godmom_core::program::Program;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::json;

use super::result;
use crate::diff_options::{DiffOptions, RewriteSource};
use crate::host::files;
use crate::host::terminal::eprint;
use crate::options::{MachineOptions, ProgramOptions, StartOptions};
use crate::report::{LevelFile, Report};

const MAX_STEPS: u64 = 10_000_000_000;
/// More differences than this are counted, but not shrunk and reported.
const MAX_REPORTS: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    program_options: ProgramOptions,
    /// Fixes all the play, and so the result
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The steps to play in all, spread over the levels
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = clap::value_parser!(u64).range(1..=MAX_STEPS))]
    steps: u64,
    /// Play only the I-th of N parts of the campaign
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Play only this level
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    level: Option<u8>,
    /// Play the levels of this file, share code or link
    #[arg(long, value_name = "FILE|CODE")]
    levels: Option<PathBuf>,
    /// Go on to the other levels after a difference
    #[arg(long)]
    keep_going: bool,
    /// Where to put the reports of differences [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Changes nothing: fuzzing never opens a window
    #[arg(long)]
    headless: bool,
    #[command(flatten)]
    rewrite_source: RewriteSource,
    #[command(flatten)]
    machine: MachineOptions,
}

pub(super) fn run(args: &Args, rewrite: Option<Factory>) -> Result<u8> {
    let (machine, rewrite_source) = (args.machine.clone(), args.rewrite_source.clone());
    let options = DiffOptions { program: args.program_options.clone(), machine, rewrite: rewrite_source };
    let (program, setup) = options.open(rewrite)?;
    let start = StartOptions { level: args.level, seed: None, levels: args.levels.clone() };
    let asked = program.conditions_for(&start)?;
    let jobs = args.plan(&program)?.jobs();
    ensure!(
        !jobs.is_empty(),
        "nothing was compared: this shard has no steps; give more --steps, or fewer shards"
    );

    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} steps, {eta} left")?;
    let progress = ProgressBar::new(jobs.iter().map(|job| job.steps).sum()).with_style(style);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?;
    let campaign = Campaign::new(&setup, asked.levels)?;
    let totals = pool.install(|| run_jobs(&campaign, &jobs, args.keep_going, &progress));
    progress.finish_and_clear();

    let CampaignTotals { steps, levels, generated_levels, executed, findings, mut coverage } = totals?;
    let (levels, divergences) = (levels.len(), findings.len());
    let reports = args.report(&options, &campaign, findings)?;
    let rule_code = campaign.rule_code(executed)?;
    let uncovered: Vec<&Routine> = rule_code.routines.iter().filter(|routine| routine.not_run > 0).collect();

    let mut json = json!({
        "steps": steps,
        "levels": levels,
        "generated_levels": generated_levels,
        "divergences": divergences,
        "rule_coverage": rule_code.coverage(),
        "reports": reports,
        "uncovered": uncovered,
    });
    coverage.complete = true;
    json_patch::merge(&mut json, &serde_json::to_value(&coverage)?);
    if args.json {
        reports.iter().for_each(|report| eprint(format_args!("{report}\n")));
    }

    let mut text =
        rule_code.coverage().map_or(Ok(String::new()), |share| describe_coverage(share, &uncovered))?;
    reports.iter().try_for_each(|report| writeln!(text, "{report}\n"))?;
    let found = match divergences {
        0 => "No difference".to_owned(),
        1 => "1 difference".to_owned(),
        many => format!("{many} differences"),
    };
    write!(text, "{found} in {steps} steps, on {levels} levels and {generated_levels} generated ones.")?;
    text += &coverage.describe();
    let hint = "the profile has no field in its [state], and the rewrite gave no frames or tones";
    let (has_diverged, coverage) = (divergences > 0, &coverage);
    result::print(ComparisonResult { json, text, has_diverged, coverage, hint, failure: None }, args.json)
}

impl Args {
    fn plan(&self, program: &Program) -> Result<Plan> {
        let profile = program.require_profile()?;
        let last = profile.levels.filter(|_| profile.takes(Condition::Level)).unwrap_or(1).max(1);
        let can_generate = program.built_in().is_some() && profile.takes(Condition::Levels);
        Ok(Plan {
            seed: self.seed,
            steps: self.steps,
            levels: self.level.map_or(1..=last, |level| level..=level),
            generate: can_generate && self.level.is_none() && self.levels.is_none(),
            shard: self.shard,
        })
    }

    /// Shrinks each finding, and writes its files into a numbered folder.
    fn report(
        &self,
        options: &DiffOptions,
        campaign: &Campaign,
        findings: Vec<Finding>,
    ) -> Result<Vec<Report>> {
        if findings.is_empty() {
            return Ok(Vec::new());
        }
        let out = files::output_folder(self.out.as_deref())?;
        let style = ProgressStyle::with_template("{spinner} shrinking a difference: {msg}")?;
        let mut reports = Vec::new();
        for (number, finding) in (1..=MAX_REPORTS).zip(findings) {
            let progress = ProgressBar::new_spinner().with_style(style.clone());
            let Finding { job, lockstep } = campaign.shrink(finding, &|steps, lines| {
                progress.set_message(format!("{steps} steps, {lines} lines"))
            })?;
            progress.finish_and_clear();
            let (folder, generated) = (out.join(number.to_string()), campaign.level_file(&job));
            let levels =
                generated.as_deref().map_or(LevelFile::Given(self.levels.as_deref()), LevelFile::Generated);
            let (setup, mut options) = (campaign.setup(&job), options.clone());
            if options.machine.args.is_empty() {
                // The job may have run with one of the profile's other command lines.
                options.machine.args =
                    String::from_utf8_lossy(&setup.args).split_whitespace().map(Into::into).collect();
            }
            reports.extend(Report::of((&options, setup.program.title()), &lockstep, levels, Some(&folder))?);
        }
        Ok(reports)
    }
}

/// Runs `jobs` on the current thread pool. Unless `keep_going`, jobs after the first one with a difference are
/// ignored even if they ran, so that the result does not depend on the number of threads.
fn run_jobs(
    campaign: &Campaign,
    jobs: &[Job],
    keep_going: bool,
    progress: &ProgressBar,
) -> Result<CampaignTotals> {
    let last_needed = AtomicUsize::new(usize::MAX);
    let wanted = |index| index <= last_needed.load(Ordering::Relaxed);
    let run_job = |(index, job): (usize, &Job)| {
        let result = campaign.run(job, &|steps| {
            progress.inc(steps);
            wanted(index)
        });
        if !result.as_ref().is_ok_and(|result| keep_going || result.diverged.is_none()) {
            last_needed.fetch_min(index, Ordering::Relaxed);
        }
        (index, result)
    };

    let mut totals = CampaignTotals::default();
    // Batches bound the memory that results take up before they are merged.
    let numbered: Vec<_> = jobs.iter().enumerate().collect();
    for batch in numbered.chunks(rayon::current_num_threads() * 128) {
        let queue = batch.iter().copied().take_while(|(index, _)| wanted(*index)).par_bridge();
        let mut results: Vec<_> = queue.map(run_job).collect();
        results.sort_by_key(|(index, _)| *index);
        for (index, result) in results.into_iter().filter(|(index, _)| wanted(*index)) {
            totals.add(jobs[index], result?);
        }
    }
    Ok(totals)
}

fn describe_coverage(share: f64, uncovered: &[&Routine]) -> Result<String> {
    let mut text = format!("{:.1}% of the instructions in the rule code have run.\n", share * 100.0);
    let width = uncovered.iter().map(|routine| routine.name.len()).max().unwrap_or(0);
    for Routine { name, instructions, not_run, gaps } in uncovered {
        let more = if gaps.len() > 3 { " ..." } else { "" };
        let first = gaps[..gaps.len().min(3)].join(" ");
        writeln!(text, "  {name:width$}  {not_run:4} of {instructions:4} have not, from {first}{more}")?;
    }
    Ok(text + "\n")
}
