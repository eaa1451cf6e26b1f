//! `godmom demo`.

use anyhow::Result;

use super::diff::Comparison;
use crate::host::terminal::say;
use crate::host::{files, window};
use crate::lockstep::Factory;
use crate::options::Target;
use crate::picture::Picture;
use crate::script::Script;
use crate::subject::Subject;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    comparison: Comparison,
}

pub(super) fn run(Args { mut comparison }: Args, rewrite: Option<Factory>) -> Result<u8> {
    let presentation = &mut comparison.presentation;
    if !presentation.headless && !window::has_display() {
        say!("there is no display, so the demo plays by itself");
        presentation.headless = true;
    }
    let plays_itself = presentation.headless && presentation.script.is_none();
    let script = if plays_itself {
        Some(Script::parse("the demo's script", demo::SCRIPT)?)
    } else {
        presentation.load_script()?
    };
    let contest = comparison.contest(&Target { program: None, demo: true }, rewrite)?;
    let played = comparison.play(&contest, script.as_ref())?;
    if plays_itself && comparison.presentation.screenshot.is_none() {
        let path = files::output_folder(comparison.out.as_deref())?.join("demo.png");
        Picture::side_by_side(&played.lockstep.panels()).save(&path)?;
        say!("a picture of the original, the twin and their difference is in {}", path.display());
    }
    comparison.conclude(&contest, played)
}
