//! `godmom diff`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{DIFFERENT, SAME};
use crate::contest::{Contest, Opponent};
use crate::driver::{self, Look};
use crate::lockstep::{Factory, Kind, Lockstep, Outcome};
use crate::options::{Hardware, Outset, Presentation, Target};
use crate::report::Report;
use crate::script::Script;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    comparison: Comparison,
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
    #[command(flatten)]
    outset: Outset,
    #[command(flatten)]
    opponent: Opponent,
    #[command(flatten)]
    hardware: Hardware,
}

pub(super) fn run(Args { target, comparison }: &Args, rewrite: Option<Factory>) -> Result<u8> {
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
        let mut lockstep = contest.start(contest.power_on(conditions)?)?;
        if !self.presentation.headless {
            lockstep.hold_frames();
        }
        let title = format!("{}: original, rewrite, difference", contest.program.title());
        driver::drive(
            &mut lockstep,
            script,
            &self.presentation,
            &Look { title: &title, auto_repeat: false },
        )?;
        Ok(lockstep)
    }

    /// Prints the result, and gives the exit status.
    pub fn conclude(&self, contest: &Contest, lockstep: &Lockstep) -> Result<u8> {
        let outcome = lockstep.outcome();
        let report = Report::of(contest, lockstep, self.outset.levels.as_deref(), self.out.as_deref())?;
        if self.json {
            let mut object = serde_json::to_value(&outcome)?;
            if let Some(report) = &report {
                object["report"] = serde_json::to_value(report)?;
                eprintln!("{report}");
            }
            super::print(object)?;
        } else {
            super::print(report.as_ref().map_or_else(|| agreement(&outcome), Report::to_string))?;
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
            text += &format!(" The rewrite reports no {what} to compare.");
        }
    }
    text
}
