//! `godmom replay`.

use std::path::PathBuf;

use anyhow::Result;

use super::conclusion::Conclusion;
use crate::driver::{self, Look};
use crate::host::window;
use crate::options::{Presentation, Target};
use crate::trace::{Replay, Trace, Verdict};

#[derive(clap::Args)]
#[command(mut_arg("script", |script| script.hide(true).conflicts_with("trace")))]
pub(super) struct Args {
    /// A file that --record wrote
    trace: PathBuf,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    presentation: Presentation,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { trace, target, mut presentation, json }: Args) -> Result<u8> {
    let trace = Trace::open(&trace)?;
    let program = trace.program(&target)?;
    let mut replay = Replay::new(&trace, &program)?;
    presentation.headless |= !window::has_display();
    let title = format!("{}: replay", program.title());
    let driven =
        driver::drive(&mut replay, None, &presentation, &Look { title: &title, auto_repeat: false }, None);
    conclude(replay.into_verdict(), Replay::SIDES, driven.err(), json)
}

/// Prints the result, and gives the exit status.
pub(super) fn conclude(
    verdict: Verdict,
    sides: [&str; 2],
    failure: Option<anyhow::Error>,
    json: bool,
) -> Result<u8> {
    Conclusion {
        json: serde_json::to_value(&verdict)?,
        text: verdict.describe(sides),
        has_diverged: verdict.diverged.is_some(),
        coverage: &verdict.coverage,
        hint: "there was no step or frame to compare",
        failure,
    }
    .deliver(json)
}
