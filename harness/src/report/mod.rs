//! The files that a difference leaves behind: a picture, a script that repeats it, and a page with both.

mod culprit;
mod page;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::contest::Contest;
use crate::host::files;
use crate::lockstep::{Difference, Lockstep};
use crate::picture::Picture;
use crate::subject::Subject;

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
    /// Writes the files, if `lockstep` has found a difference. `levels` is the level file that it played.
    pub fn of(
        contest: &Contest,
        lockstep: &Lockstep,
        levels: Option<&Path>,
        out: Option<&Path>,
    ) -> Result<Option<Report>> {
        let Some(difference) = lockstep.outcome().diverged else { return Ok(None) };
        let folder = files::output_folder(out)?;
        let [picture, script, page] =
            ["png", "keys", "html"].map(|extension| folder.join("difference").with_extension(extension));

        let option = |flag: &str, path: &Path| [flag.to_owned(), path.display().to_string()];
        let mut options = option("--script", &script).to_vec();
        options.extend(levels.into_iter().flat_map(|levels| option("--levels", levels)));
        let commands = culprit::commands(&difference, lockstep.reference.session.machine.clock());
        let commands = commands.into_iter().flat_map(|command| ["--do".to_owned(), command]);
        let debugging: Vec<String> =
            options.iter().cloned().chain(["--as-diff".to_owned()]).chain(commands).collect();
        let debug = contest.command_line("debug", &debugging)?;
        options.extend(
            contest.opponent.against.iter().flat_map(|command| ["--against".to_owned(), command.clone()]),
        );
        options.push("--headless".to_owned());
        let report = Report {
            difference,
            picture,
            script,
            page,
            debug,
            repeat: contest.command_line("diff", &options)?,
        };

        let (panels, script) =
            (lockstep.panels(), format!("# {}\n{}", report.difference.headline(), lockstep.script()));
        Picture::side_by_side(&panels).save(&report.picture)?;
        files::write(&report.script, script.as_bytes())?;
        files::write(
            &report.page,
            page::render(&report, contest.program.title(), &panels, &script)?.as_bytes(),
        )?;
        Ok(Some(report))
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
