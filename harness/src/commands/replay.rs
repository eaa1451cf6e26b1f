//! `godmom replay`.

use std::path::PathBuf;

use anyhow::Result;

use super::{DIFFERENT, SAME};
use crate::driver::{self, Look};
use crate::host::terminal::{print, say};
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
    driver::drive(&mut replay, None, &presentation, &Look { title: &title, auto_repeat: false }, None)?;
    if !replay.is_over() {
        say!("the replay was stopped before the end of the trace");
    }
    conclude(&replay.verdict, Replay::SIDES, json)
}

/// Prints the result, and gives the exit status.
pub(super) fn conclude(verdict: &Verdict, sides: [&str; 2], json: bool) -> Result<u8> {
    print(if json { serde_json::to_string(verdict)? } else { verdict.describe(sides) })?;
    Ok(if verdict.diverged.is_some() { DIFFERENT } else { SAME })
}
