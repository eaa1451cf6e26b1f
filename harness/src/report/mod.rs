//! The files that a difference leaves behind: a picture, a script that repeats it, and a page with both.
//!
//! They are written through [`output`], into the folder of `--out` or a new temporary one.

mod debug_commands;
mod page;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fgodmom::assets::Files;
use godmom_core::compare::Difference;
use godmom_core::lockstep::Lockstep;
use godmom_core::media::Picture;
use godmom_core::session::SessionRunner;
use serde::Serialize;

use crate::diff_options::DiffOptions;
use crate::host::files;
use crate::host::output::{self, OutputKind};
use crate::host::terminal::say;

const FILES: [&str; 3] = ["difference.png", "difference.keys", "difference.html"];
const LEVEL_FILE: &str = "difference.levels";

/// The levels that a comparison played.
#[derive(Clone, Copy)]
pub(crate) enum LevelFile<'a> {
    /// The user's file, or the program's own levels.
    Given(Option<&'a Path>),
    /// The bytes of a file that fuzzing made up, and that the report must therefore include.
    Generated(&'a [u8]),
}

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(skip)]
    pub difference: Difference,
    picture: PathBuf,
    script: PathBuf,
    page: PathBuf,
    /// The command that shows the difference again.
    repeat: String,
    /// The command that opens the debugger where the original did what differs.
    debug: String,
}

impl Report {
    /// Writes the files, if `lockstep` has found a difference. `title` is the program's.
    pub fn of(
        (diff, title): (&DiffOptions, &str),
        lockstep: &Lockstep,
        levels: LevelFile,
        out: Option<&Path>,
    ) -> Result<Option<Report>> {
        let Some(difference) = lockstep.difference() else { return Ok(None) };
        let write = |folder| Report::write(difference.clone(), (diff, title), lockstep, levels, folder);
        // If the folder cannot be written, a temporary one is used, so that the difference is not lost.
        let report = write(out).or_else(|error| {
            say!("{error:#}. The report goes to a temporary folder");
            write(None)
        });
        report.map(Some)
    }

    fn write(
        difference: Difference,
        (diff, title): (&DiffOptions, &str),
        lockstep: &Lockstep,
        levels: LevelFile,
        out: Option<&Path>,
    ) -> Result<Report> {
        let folder = files::output_folder(out)?;
        let mut files = Files::new();
        let levels = match levels {
            LevelFile::Given(path) => path.map(Path::to_owned),
            LevelFile::Generated(file) => {
                files.push((LEVEL_FILE.into(), file.to_vec()));
                Some(folder.join(LEVEL_FILE))
            }
        };
        let [picture, script, page] = FILES.map(|name| folder.join(name));

        let option = |flag: &str, path: &Path| [flag.to_owned(), path.display().to_string()];
        let mut options = option("--script", &script).to_vec();
        options.extend(levels.iter().flat_map(|levels| option("--levels", levels)));
        let commands = debug_commands::commands(&difference, lockstep.session().machine.clock());
        let commands = commands.into_iter().flat_map(|command| ["--do".to_owned(), command]);
        let debugging: Vec<String> =
            options.iter().cloned().chain(["--as-diff".to_owned()]).chain(commands).collect();
        let debug = diff.command_line("debug", &debugging)?;
        let against = diff.rewrite.against.iter();
        options.extend(against.flat_map(|command| ["--against".to_owned(), command.clone()]));
        options.push("--headless".to_owned());
        let report =
            Report { difference, picture, script, page, debug, repeat: diff.command_line("diff", &options)? };

        let (panels, script) =
            (lockstep.panels(), format!("# {}\n{}", report.difference.headline(), lockstep.script()));
        let page = page::render(&report, title, &panels, &script)?;
        let contents = [Picture::side_by_side(&panels).to_png()?, script.into_bytes(), page.into_bytes()];
        files.extend(FILES.map(PathBuf::from).into_iter().zip(contents));
        output::write_all(&folder, OutputKind::Report, &files)?;
        Ok(report)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.difference)?;
        writeln!(f, "Picture: {}", self.picture.display())?;
        writeln!(f, "Script:  {}", self.script.display())?;
        writeln!(f, "Page:    {}", self.page.display())?;
        writeln!(f, "Repeat:  {}", self.repeat)?;
        write!(f, "Debug:   {}", self.debug)
    }
}
