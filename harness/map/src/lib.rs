//! Maps a DOS program from one recorded run: its routines, its runtime library, its main loop and its state. The manual
//! is `docs/guide/map.md`. Start at [`Map::of`].
//!
//! Nothing here touches the host. A module imports only from the rows above it.
//!
//! | Module | Job |
//! |---|---|
//! | `decode`, `recording`, [`symbols`] | One instruction; a run that can be repeated; a compiler's names |
//! | `batch` | Finds the program that a batch file's run was about |
//! | `observe` | Repeats the run, and counts instructions, calls and clocks |
//! | `code` | Follows the code from what ran, and divides it into routines |
//! | `references` | The globals, strings, ports and services of a routine |
//! | `runtime` | Names the routines of the compiler's library |
//! | `survey` | Runs all of the above, and gives each routine a name |
//! | `queries` | Answers the debugger's questions about the code |
//! | `timed_part` | Finds the frame in a main loop that spins |
//! | `step` | Chooses the main loop and its two points |
//! | `state` | Finds the variables that steps change |
//! | `analysis` | Runs all of the above |
//! | `profile`, `report` | Write the results |

mod analysis;
mod batch;
mod code;
mod decode;
mod observe;
mod profile;
mod queries;
mod recording;
mod references;
mod report;
mod runtime;
mod state;
mod step;
mod survey;
pub mod symbols;
mod timed_part;

use anyhow::Result;
use godmom_core::address::Symbol;
use godmom_core::program::Program;

use analysis::Analysis;
pub use queries::Analyser;
pub use recording::Recording;

/// The results for one run.
pub struct Map {
    /// The name and the text of each file.
    pub files: Vec<(&'static str, String)>,
    /// A few lines that say what was found.
    pub summary: String,
    /// What the user should change to get a better map.
    pub warnings: Vec<String>,
    pub has_steps: bool,
    /// Whether the program asked for a video mode that only a VGA has.
    pub needs_vga: bool,
}

impl Map {
    /// Maps `program` from a `recording` of it. Routines and variables take their names from `symbols`, where a later one
    /// counts, or else from its profile.
    pub fn of(program: &Program, recording: &Recording, symbols: &[Symbol]) -> Result<Map> {
        if program.executable.is_batch_file() {
            let (main, recording) = batch::main_program(program, recording)?;
            let map = Map::of(&main, &recording, symbols)?;
            let summary = format!("{} ran the longest, so this is its map\n{}", main.name, map.summary);
            return Ok(Map { summary, ..map });
        }
        let analysis = Analysis::of(program, recording, symbols)?;
        let report = report::Report::of(&analysis);
        let files = vec![
            ("map.json", report.json()?),
            ("profile.toml", profile::write(&analysis)),
            ("index.html", report.page(&analysis)?),
            ("ghidra_import.py", include_str!("../assets/ghidra_import.py").to_owned()),
        ];
        let (has_steps, needs_vga) = (analysis.step.is_some(), analysis.vga_mode().is_some());
        Ok(Map { files, summary: report.summary(), warnings: analysis.warnings(), has_steps, needs_vga })
    }
}
