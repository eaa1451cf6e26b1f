//! Every hardware trace, one test for each file.
//!
//! The traces are looked for in `$GODMOM_VECTORS`, else in `../shared/cpu/vectors` beside the checkout.

#[path = "support/moo.rs"]
mod moo;
#[path = "support/replay.rs"]
mod replay;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use replay::{Mismatch, Rig};

fn main() {
    let beside_checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/cpu/vectors");
    let chosen = std::env::var_os("GODMOM_VECTORS").map(PathBuf::from);
    let folder = chosen.clone().unwrap_or(beside_checkout);
    let trials = match moo::files(&folder) {
        Ok(files) if !files.is_empty() => files.into_iter().map(trial).collect(),
        _ => {
            let missing = move || Err(format!("no *.MOO.gz traces in {}", folder.display()).into());
            vec![Trial::test("hardware_traces", missing).with_ignored_flag(chosen.is_none())]
        }
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(path: PathBuf) -> Trial {
    let name = format!("hardware_traces::{}", path.file_name().unwrap_or_default().display());
    Trial::test(name, move || {
        let mut rig = Rig::new();
        moo::read(&path)?.iter().enumerate().try_for_each(|(index, trace)| {
            rig.replay(trace).map_err(|(Mismatch::State(why) | Mismatch::Cycles(why))| {
                Failed::from(format!("test {index}, `{}`: {why}", trace.name))
            })
        })
    })
}
