//! `godmom diff`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{DIFFERENT, SAME};
use crate::contest::{Contest, Opponent};
use crate::driver::{self, Look};
use crate::host::output::{self, Output};
use crate::host::terminal::{eprint, print};
use crate::lockstep::{Factory, Kind, Lockstep, Outcome};
use crate::options::{Hardware, Outset, Presentation, Target};
use crate::report::{LevelFile, Report};
use crate::script::Script;
use crate::subject::Subject;
use crate::trace::Trace;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    comparison: Comparison,
    /// Hold the rewrite against this recording, with no emulator running
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["Hardware", "Outset", "script", "seconds", "screenshot", "wav", "record", "out"])]
    trace: Option<PathBuf>,
}

/// The options that `diff` and `demo` share.
#[derive(clap::Args)]
pub(super) struct Comparison {
    #[command(flatten)]
    pub presentation: Presentation,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Where to put the picture, script and page of a difference [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write a trace of the original
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    outset: Outset,
    #[command(flatten)]
    opponent: Opponent,
    #[command(flatten)]
    hardware: Hardware,
}

pub(super) fn run(Args { target, comparison, trace }: &Args, rewrite: Option<Factory>) -> Result<u8> {
    if let Some(path) = trace {
        return comparison.check(path, target, rewrite);
    }
    let Presentation { headless, script, seconds, .. } = &comparison.presentation;
    let contest = comparison.contest(target, rewrite)?;
    ensure!(
        !headless || script.is_some() || seconds.is_some(),
        "a headless diff needs --script or --seconds"
    );
    let lockstep = comparison.play(&contest, comparison.presentation.load_script()?.as_ref())?;
    comparison.conclude(&contest, &lockstep)
}

impl Comparison {
    pub fn contest(&self, target: &Target, rewrite: Option<Factory>) -> Result<Contest> {
        Contest::new(target, &self.hardware, &self.opponent, rewrite)
    }

    pub fn play(&self, contest: &Contest, script: Option<&Script>) -> Result<Lockstep> {
        let conditions = contest.program.conditions(&self.outset.or_from(script))?;
        let mut session = contest.power_on(conditions)?;
        let mut trace =
            self.record.as_deref().map(|path| Output::create(path, output::Kind::Trace)).transpose()?;
        if let Some(trace) = &trace {
            session.record(trace, &contest.program, &contest.config, &self.hardware.dos_args())?;
        }
        let mut lockstep = contest.start(session)?;
        if !self.presentation.headless {
            lockstep.hold_frames();
        }
        let title = format!("{}: original, rewrite, difference", contest.program.title());
        let look = Look { title: &title, auto_repeat: false };
        let start = lockstep.now();
        let outcome = driver::drive(&mut lockstep, script, &self.presentation, &look, trace.as_mut());
        let trace = trace.filter(|_| lockstep.now() > start);
        let recorded = lockstep.reference.session.finish_recording(trace);
        outcome.and(recorded)?;
        Ok(lockstep)
    }

    fn check(&self, path: &Path, target: &Target, rewrite: Option<Factory>) -> Result<u8> {
        let trace = Trace::open(path)?;
        let outcome = trace.check(&*self.opponent.factory(rewrite, || trace.program(target))?)?;
        print(match &outcome.diverged {
            _ if self.json => serde_json::to_string(&outcome)?,
            Some(difference) => difference.to_string(),
            None => agreement(&outcome),
        })?;
        Ok(if outcome.diverged.is_some() { DIFFERENT } else { SAME })
    }

    /// Prints the result, and gives the exit status.
    pub fn conclude(&self, contest: &Contest, lockstep: &Lockstep) -> Result<u8> {
        let outcome = lockstep.outcome();
        let report = Report::of(
            contest,
            lockstep,
            LevelFile::Given(self.outset.levels.as_deref()),
            self.out.as_deref(),
        )?;
        if self.json {
            let mut object = serde_json::to_value(&outcome)?;
            if let Some(report) = &report {
                object["report"] = serde_json::to_value(report)?;
                eprint(report);
            }
            print(object)?;
        } else {
            print(report.as_ref().map_or_else(|| agreement(&outcome), Report::to_string))?;
        }
        Ok(if report.is_some() { DIFFERENT } else { SAME })
    }
}

fn agreement(outcome: &Outcome) -> String {
    let mut text = format!("No difference in {} steps.", outcome.steps);
    if !outcome.finished.is_empty() {
        let levels: Vec<String> = outcome.finished.iter().map(u64::to_string).collect();
        text += &format!(" Levels finished: {}.", levels.join(", "));
    }
    for (kind, what) in [(Kind::Pixels, "frames"), (Kind::Sound, "sound")] {
        if outcome.not_compared.contains(&kind) {
            text += &format!(" At some or all points the rewrite gave no {what} to compare.");
        }
    }
    text
}
