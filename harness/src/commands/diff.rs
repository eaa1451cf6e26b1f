//! `godmom diff`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::conclusion::Conclusion;
use crate::contest::{Contest, Opponent};
use crate::driver::{self, Look};
use crate::host::output::{self, Output};
use crate::host::signals;
use crate::host::terminal::eprint;
use crate::lockstep::{Factory, Lockstep, Outcome};
use crate::options::{Hardware, Outset, Pauses, Presentation, Target};
use crate::report::{LevelFile, Report};
use crate::script::Script;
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
    let played = comparison.play(&contest, comparison.presentation.load_script()?.as_ref())?;
    comparison.conclude(&contest, played)
}

/// A comparison that has stopped.
pub(super) struct Played {
    pub lockstep: Lockstep,
    /// Whether the script was played to its end, or the error that stopped it.
    ending: Result<bool>,
}

impl Comparison {
    pub fn contest(&self, target: &Target, rewrite: Option<Factory>) -> Result<Contest> {
        // It is made explicit so that the commands in a report, which have no window, repeat the same run.
        let pauses = self.hardware.pauses.or((!self.presentation.headless).then_some(Pauses::Full));
        Contest::new(target, &Hardware { pauses, ..self.hardware.clone() }, &self.opponent, rewrite)
    }

    pub fn play(&self, contest: &Contest, script: Option<&Script>) -> Result<Played> {
        signals::catch();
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
        let ending = driver::drive(&mut lockstep, script, &self.presentation, &look, trace.as_mut());
        // A comparison that failed before it began has nothing to put in place of an earlier trace.
        let outcome = lockstep.outcome(false);
        let has_begun = outcome.coverage.compared_anything
            || outcome.diverged.is_some()
            || ending.is_ok() && outcome.steps > 0;
        let recorded = lockstep.reference.session.finish_recording(trace.filter(|_| has_begun));
        Ok(Played { lockstep, ending: ending.and_then(|ended| recorded.map(|()| ended)) })
    }

    fn check(&self, path: &Path, target: &Target, rewrite: Option<Factory>) -> Result<u8> {
        let trace = Trace::open(path)?;
        let outcome = trace.check(&*self.opponent.factory(rewrite, || trace.program(target))?)?;
        let text = outcome.diverged.as_ref().map_or_else(|| agreement(&outcome), ToString::to_string);
        self.deliver(&outcome, serde_json::to_value(&outcome)?, text, None)
    }

    /// Prints the result, and gives the exit status.
    pub fn conclude(&self, contest: &Contest, Played { lockstep, ending }: Played) -> Result<u8> {
        let mut outcome = lockstep.outcome(matches!(ending, Ok(true)) && !signals::received());
        if !outcome.coverage.complete {
            outcome.coverage.leave_out("the rest of the play", "the comparison was stopped before its end");
        }
        let levels = LevelFile::Given(self.outset.levels.as_deref());
        let report = Report::of(contest, &lockstep, levels, self.out.as_deref())?;
        let mut json = serde_json::to_value(&outcome)?;
        if let Some(report) = report.as_ref().filter(|_| self.json) {
            json["report"] = serde_json::to_value(report)?;
            eprint(report);
        }
        let text = report.as_ref().map_or_else(|| agreement(&outcome), Report::to_string);
        self.deliver(&outcome, json, text, ending.err())
    }

    fn deliver(
        &self,
        outcome: &Outcome,
        json: Value,
        text: String,
        failure: Option<anyhow::Error>,
    ) -> Result<u8> {
        let hint = match outcome.steps {
            0 => "no step was played",
            _ => "the profile has no field in its [state], and the rewrite gave no frames or tones",
        };
        let (has_diverged, coverage) = (outcome.diverged.is_some(), &outcome.coverage);
        Conclusion { json, text, has_diverged, coverage, hint, failure }.deliver(self.json)
    }
}

fn agreement(outcome: &Outcome) -> String {
    let mut text = format!("No difference in {} steps.", outcome.steps);
    if !outcome.finished.is_empty() {
        let levels: Vec<String> = outcome.finished.iter().map(u64::to_string).collect();
        text += &format!(" Levels finished: {}.", levels.join(", "));
    }
    text + &outcome.coverage.describe()
}
