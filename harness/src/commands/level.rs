//! `godmom level`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use game::level_file::{self, LevelSet};

use crate::host::files;
use crate::host::output::{self, Kind};
use crate::host::terminal::print;
use crate::workshop::{self, gallery, levels};

#[derive(clap::Subcommand)]
pub(super) enum Args {
    /// Converts between FGSCREEN.DAT, EXTRASCR.FGM, text grids and share codes, or draws a picture
    Convert {
        #[command(flatten)]
        source: Source,
        /// The file to write, in the form that its extension names [default: standard output]
        out: Option<PathBuf>,
        /// The form to write, whatever the extension
        #[arg(long, value_enum, ignore_case = true)]
        to: Option<Form>,
        /// Put the level in this place of the file OUT, and keep its other levels
        #[arg(long, value_name = "N", requires = "out", value_parser = level_number())]
        into: Option<u8>,
    },
    /// Says what is wrong with each level, and returns 1 if anything is
    Check {
        #[command(flatten)]
        source: Source,
    },
}

#[derive(clap::Args)]
pub(super) struct Source {
    /// A level file in any form, or a share code
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Take only this level
    #[arg(long, value_name = "N", value_parser = level_number())]
    level: Option<u8>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Form {
    /// FGSCREEN.DAT, for the editor
    Dat,
    /// EXTRASCR.FGM
    Fgm,
    /// Text grids
    #[value(alias = "text")]
    Txt,
    /// Share codes
    Code,
    Png,
}

fn level_number() -> impl clap::builder::TypedValueParser<Value = u8> {
    clap::value_parser!(u8).range(1..=game::Level::COUNT as i64)
}

pub(super) fn run(args: &Args) -> Result<u8> {
    match args {
        Args::Convert { source, out, to, into } => convert(source, out.as_deref(), *to, *into).map(|()| 0),
        Args::Check { source } => check(source),
    }
}

fn convert(source: &Source, out: Option<&Path>, to: Option<Form>, into: Option<u8>) -> Result<()> {
    let form = to.map_or_else(|| out.map_or(Ok(Form::Txt), form_of), Ok)?;
    let mut set = levels::load(&source.input)?;
    if let Some(number) = source.level {
        set = LevelSet::from_iter([set.levels()[usize::from(number - 1)].clone()]);
    }
    if let Some((number, out)) = into.zip(out) {
        let [(_, level)] = set.designed().collect::<Vec<_>>()[..] else {
            bail!("{}: --into takes one level; choose it with --level", source.input.display());
        };
        let mut whole = if out.exists() { levels::load(out)? } else { LevelSet::default() };
        whole.levels_mut()[usize::from(number - 1)] = level.clone();
        set = whole;
    }
    let bytes = encode(&set, form).with_context(|| source.input.display().to_string())?;
    match out {
        Some(out) if into.is_some() && out.exists() => files::replace(out, &bytes),
        Some(out) => {
            let is_input = same_file::is_same_file(out, &source.input).unwrap_or(false);
            ensure!(!is_input, "{}: this is the file to be converted; choose another name", out.display());
            output::write(out, if let Form::Png = form { Kind::Picture } else { Kind::Levels }, &bytes)
        }
        None => std::io::stdout().write_all(&bytes).context("cannot write to standard output"),
    }
}

fn form_of(path: &Path) -> Result<Form> {
    let form = Form::from_str(&path.extension().unwrap_or_default().to_string_lossy(), true);
    form.ok().with_context(|| {
        format!("{}: end its name in .dat, .fgm, .txt, .code or .png, or use --to", path.display())
    })
}

fn encode(set: &LevelSet, form: Form) -> Result<Vec<u8>> {
    Ok(match form {
        Form::Dat => set.to_editor_file(),
        Form::Fgm => set.to_extra_file(),
        Form::Txt => set.to_grids()?.into_bytes(),
        Form::Code => set.to_codes()?.into_bytes(),
        Form::Png => gallery::atlas(set, workshop::art_if_imported()?.as_ref()).to_png()?,
    })
}

fn check(source: &Source) -> Result<u8> {
    let set = levels::load(&source.input)?;
    let chosen: Vec<_> = match source.level.map(usize::from) {
        Some(number) => vec![(number, &set.levels()[number - 1])],
        None => set.designed().filter(|(_, level)| **level != game::Level::empty()).collect(),
    };
    ensure!(!chosen.is_empty(), "{}: all of its levels are blank", source.input.display());
    let problems = chosen.iter().flat_map(|(number, level)| {
        level_file::check(*number, level).into_iter().map(move |problem| format!("level {number}: {problem}"))
    });
    let problems: Vec<String> = problems.collect();
    if problems.is_empty() {
        let levels =
            if chosen.len() == 1 { "the level".to_owned() } else { format!("the {} levels", chosen.len()) };
        return print(format!("Nothing is wrong with {levels}. `godmom solve` looks for a way through."))
            .map(|()| 0);
    }
    print(problems.join("\n")).map(|()| 1)
}
