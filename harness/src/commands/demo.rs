//! `godmom demo`: `diff` on the built-in demo program, which plays itself if there is no window.

use anyhow::Result;
use godmom_core::lockstep::Factory;
use godmom_core::media::Picture;
use godmom_core::script::Script;

use super::diff::Comparison;
use crate::host::terminal::say;
use crate::host::{files, output, window};
use crate::load;
use crate::options::ProgramOptions;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    comparison: Comparison,
}

pub(super) fn run(Args { mut comparison }: Args, rewrite: Option<Factory>) -> Result<u8> {
    let io = &mut comparison.io;
    if !io.headless && !window::has_display() {
        say!("there is no display, so the demo plays by itself");
        io.headless = true;
    }
    let plays_itself = io.headless && io.script.is_none();
    let script = if plays_itself {
        Some(Script::parse("the demo's script", demo::SCRIPT)?)
    } else {
        load::script(io.script.as_deref())?
    };
    let options = comparison.options(ProgramOptions { program: None, demo: true });
    let run = comparison.play(&options, rewrite, script)?;
    if plays_itself && comparison.io.screenshot.is_none() {
        let path = files::output_folder(comparison.out.as_deref())?.join("demo.png");
        output::write_picture(&path, &Picture::side_by_side(&run.lockstep.panels()))?;
        say!("a picture of the original, the twin and their difference is in {}", path.display());
    }
    comparison.print_result(&options, run)
}
