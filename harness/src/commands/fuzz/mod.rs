//! `godmom fuzz`: runs a campaign's jobs on a thread pool, and writes a report of each difference.

mod corpus_folder;
mod pool;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use godmom_core::compare::ComparisonResult;
use godmom_core::fuzz::{
    Campaign, CampaignOptions, CampaignTotals, Finding, JobResult, Round, Routine, Shard,
};
use godmom_core::lockstep::Factory;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::result;
use crate::diff_options::{DiffOptions, RewriteSource};
use crate::host::files;
use crate::host::terminal::eprint;
use crate::options::{MachineOptions, ProgramOptions, StartOptions};
use crate::report::{LevelFile, Report};
use pool::Pool;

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
    /// Start from the plays that earlier campaigns have kept in this folder, and add to them
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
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
    let own_levels = program.conditions_for(&start)?.levels;
    let stored = args.corpus.as_deref().map(|folder| corpus_folder::read(folder, &program)).transpose()?;
    let (scout, stored) = (fgodmom::scout_for(&program), stored.unwrap_or_default());
    let (&Args { seed, steps, level, .. }, stored_plays) = (args, stored.len());
    let campaign = Campaign::new(&setup, CampaignOptions { seed, steps, level, own_levels, scout, stored })?;
    let (rounds, campaign) = (campaign.rounds(args.shard), Arc::new(campaign));
    ensure!(
        !rounds.is_empty(),
        "nothing was compared: this shard has no steps; give more --steps, or fewer shards"
    );

    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} steps, {eta} left")?;
    let planned = rounds.iter().flat_map(Round::own_jobs).map(|job| job.steps).sum();
    let progress = ProgressBar::new(planned).with_style(style);
    // A rewrite in another process has a time limit of its own, which must run out first.
    let timeout =
        args.rewrite_source.timeout.saturating_mul(if args.rewrite_source.against.is_some() { 3 } else { 1 });
    let mut pool = Pool::new(args.threads, timeout);
    let totals = run_rounds(&mut pool, &campaign, &rounds, args.keep_going, &progress);
    progress.finish_and_clear();

    let CampaignTotals { steps, levels, generated_levels, executed, findings, mut coverage, corpus } =
        totals?;
    let (levels, divergences) = (levels.len(), findings.len());
    let reports = args.report(&options, &mut pool, &campaign, findings)?;
    args.corpus.iter().try_for_each(|folder| corpus_folder::add(folder, &corpus, &program))?;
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
    if args.corpus.is_some() {
        json["corpus"] = json!({"read": stored_plays, "added": corpus.len()});
    }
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
    if args.corpus.is_some() {
        write!(text, " The corpus had {stored_plays} plays, and has gained {}.", corpus.len())?;
    }
    text += &coverage.describe();
    let hint = "the profile has no field in its [state], and the rewrite gave no frames or tones";
    let (has_diverged, coverage) = (divergences > 0, &coverage);
    result::print(ComparisonResult { json, text, has_diverged, coverage, hint, failure: None }, args.json)
}

impl Args {
    /// Shrinks each finding, and writes its files into a numbered folder.
    fn report(
        &self,
        options: &DiffOptions,
        pool: &mut Pool,
        campaign: &Arc<Campaign>,
        findings: Vec<Finding>,
    ) -> Result<Vec<Report>> {
        if findings.is_empty() {
            return Ok(Vec::new());
        }
        let out = files::output_folder(self.out.as_deref())?;
        let mut reports = Vec::new();
        for (number, finding) in (1..=MAX_REPORTS).zip(findings) {
            let Finding { opening, lockstep, .. } = shrink(pool, campaign, finding)?;
            let (folder, generated) = (out.join(number.to_string()), opening.level_file.as_deref());
            let levels = generated.map_or(LevelFile::Given(self.levels.as_deref()), LevelFile::Generated);
            let (setup, mut options) = (campaign.setup(&opening), options.clone());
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

/// Jobs after the first one that ends the campaign are ignored even if they ran, so that the result does not depend on
/// the number of threads.
fn run_rounds(
    pool: &mut Pool,
    campaign: &Arc<Campaign>,
    rounds: &[Round],
    keep_going: bool,
    progress: &ProgressBar,
) -> Result<CampaignTotals> {
    let mut totals = CampaignTotals::default();
    for round in rounds {
        let (shared, tasks) = (campaign.clone(), campaign.preparations(round));
        let prepared = pool.map(tasks, |_| false, move |worker, task, _| shared.prepare(worker, task))?;
        let surveys = prepared.into_iter().flatten().collect();
        let ends = |results: &Vec<JobResult>| results.iter().any(|result| result.ends_campaign(keep_going));
        let (shared, bar) = (campaign.clone(), progress.clone());
        let families = pool.map(campaign.deal(round, surveys), ends, move |worker, family, is_wanted| {
            shared.run(worker, family, keep_going, &|steps| {
                bar.inc(steps);
                is_wanted()
            })
        })?;
        let has_ended = families.iter().any(ends);
        families.into_iter().flatten().for_each(|result| totals.add(campaign, result));
        if has_ended {
            break;
        }
    }
    Ok(totals)
}

fn shrink(pool: &mut Pool, campaign: &Arc<Campaign>, finding: Finding) -> Result<Finding> {
    if finding.is_endless {
        return Ok(finding);
    }
    let style = ProgressStyle::with_template("{spinner} shrinking a difference: {msg}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    let (progress, campaign) = (spinner.clone(), campaign.clone());
    let kind = finding.lockstep.difference().context("a finding has a difference")?.kind;
    let task = vec![(finding.opening.clone(), finding.lockstep.script())];
    let shorter = pool.map(
        task,
        |_| false,
        move |worker, (opening, script), _| {
            let report = |steps, lines| progress.set_message(format!("{steps} steps, {lines} lines"));
            campaign.shrink(worker, (opening, script, kind), &report)
        },
    )?;
    spinner.finish_and_clear();
    Ok(Finding { lockstep: shorter.into_iter().flatten().next().unwrap_or(finding.lockstep), ..finding })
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
