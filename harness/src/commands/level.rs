//! `godmom level`: converts and checks level files.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use fgodmom::assets::gallery;
use fgodmom::levels;
use game::level_file::{self, LevelSet, NoteField, Notes, Spelling};

use crate::host::files;
use crate::host::output::{self, OutputKind};
use crate::host::terminal::{print, say};
use crate::load;

#[derive(clap::Subcommand)]
pub(super) enum Args {
    /// Converts between FGSCREEN.DAT, EXTRASCR.FGM, text grids and share codes, or draws a picture
    Convert {
        #[command(flatten)]
        source: LevelInput,
        /// The file to write, in the form that its extension names [default: standard output]
        out: Option<PathBuf>,
        /// The form to write, whatever the extension
        #[arg(long, value_enum, ignore_case = true)]
        to: Option<LevelFormat>,
        /// Put the level in this place of the file OUT, and keep the rest of that file
        #[arg(long, value_name = "N", requires = "out", value_parser = level_number())]
        into: Option<u8>,
    },
    /// Says what is wrong with each level, and returns 1 if anything is
    Check {
        #[command(flatten)]
        source: LevelInput,
    },
}

#[derive(clap::Args)]
pub(super) struct LevelInput {
    /// A level file in any form, a share code, or a link that holds one
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Take only this level
    #[arg(long, value_name = "N", value_parser = level_number())]
    level: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum LevelFormat {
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

fn convert(source: &LevelInput, out: Option<&Path>, to: Option<LevelFormat>, into: Option<u8>) -> Result<()> {
    let input = load::LevelSource::read(&source.input)?;
    let mut set = input.levels()?;
    if let Some(number) = source.level {
        set = set.only(number.into());
    }
    if let Some((place, out)) = into.zip(out) {
        let [(number, _)] = set.designed().collect::<Vec<_>>()[..] else {
            bail!("{}: --into takes one level that is not blank; choose it with --level", input.name);
        };
        return put_into(out, place.into(), &set.only(number), to);
    }
    let form = to.map_or_else(|| out.map_or(Ok(LevelFormat::Txt), form_of), Ok)?;
    let bytes = encode(&set, form).context(input.name)?;
    match out {
        Some(out) => {
            let is_input = same_file::is_same_file(out, &source.input).unwrap_or(false);
            ensure!(!is_input, "{}: this is the file to be converted; choose another name", out.display());
            output::write(
                out,
                if let LevelFormat::Png = form { OutputKind::Picture } else { OutputKind::Levels },
                &bytes,
            )?;
        }
        None if matches!(form, LevelFormat::Txt) => print(String::from_utf8(bytes)?.trim_end())?,
        None => std::io::stdout().write_all(&bytes).context("cannot write to standard output")?,
    }
    name_what_is_left_out(set.notes(), form);
    Ok(())
}

/// Replaces level `number` in the file `out` with the first level of `set`. The file keeps its format.
fn put_into(out: &Path, number: usize, set: &LevelSet, to: Option<LevelFormat>) -> Result<()> {
    let (name, level, notes) = (out.display(), &set.levels()[0], &set.notes()[0]);
    let old = if out.exists() { load::LevelSource::read(out)?.bytes } else { Vec::new() };
    let is_binary = levels::is_binary(&old);
    let named = to.map_or_else(|| form_of(out), Ok);
    let form = match named {
        _ if old.is_empty() => named?,
        _ if is_binary && old.len() > set.to_editor_file().len() => LevelFormat::Fgm,
        _ if is_binary => LevelFormat::Dat,
        Ok(LevelFormat::Code) => LevelFormat::Code,
        _ => LevelFormat::Txt,
    };
    ensure!(to.is_none_or(|to| to == form), "{name}: --into keeps the form of this file, so leave --to out");
    let bytes = match form {
        LevelFormat::Png => bail!("{name}: a level cannot be put into a picture"),
        LevelFormat::Dat | LevelFormat::Fgm => {
            let file = if old.is_empty() { encode(&LevelSet::default(), form)? } else { old.clone() };
            levels::parse(&file).and_then(|set| Ok(set.playable()?)).with_context(|| name.to_string())?;
            name_what_is_left_out(std::slice::from_ref(notes), form);
            level_file::put_into_binary(file, number, level)?
        }
        LevelFormat::Txt | LevelFormat::Code => {
            let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&old);
            ensure!(!is_damaged, "{name}: some of its characters would be lost; save it as UTF-8 first");
            let spelling = if form == LevelFormat::Code { Spelling::Code } else { Spelling::Grid };
            let text = level_file::put_into_text(&text, number, (level, notes), spelling);
            let mark = if encoding_rs::Encoding::for_bom(&old).is_some() { "\u{FEFF}" } else { "" };
            [mark, &text.with_context(|| name.to_string())?].concat().into_bytes()
        }
    };
    if old.is_empty() { output::write(out, OutputKind::Levels, &bytes) } else { files::replace(out, &bytes) }
}

fn name_what_is_left_out(notes: &[Notes], form: LevelFormat) {
    let holder = match form {
        LevelFormat::Txt => return,
        LevelFormat::Dat => levels::EDITOR_FILE,
        LevelFormat::Fgm => "EXTRASCR.FGM",
        LevelFormat::Code => "a share code",
        LevelFormat::Png => "a picture",
    };
    let fields = NoteField::ALL.into_iter().filter(|&field| notes.iter().any(|it| it.get(field).is_some()));
    let comments = notes.iter().any(Notes::has_comments).then_some("comments");
    let lost: Vec<&str> = fields.map(NoteField::name).chain(comments).collect();
    if !lost.is_empty() {
        say!("{holder} holds only tiles, so keep the text too. Left out: {}", lost.join(", "));
    }
}

fn form_of(path: &Path) -> Result<LevelFormat> {
    let form = LevelFormat::from_str(&path.extension().unwrap_or_default().to_string_lossy(), true);
    form.ok().with_context(|| {
        format!("{}: end its name in .dat, .fgm, .txt, .code or .png, or use --to", path.display())
    })
}

fn encode(set: &LevelSet, form: LevelFormat) -> Result<Vec<u8>> {
    Ok(match form {
        LevelFormat::Dat => set.to_editor_file(),
        LevelFormat::Fgm => set.to_extra_file(),
        LevelFormat::Txt => set.to_grids()?.into_bytes(),
        LevelFormat::Code => set.to_codes()?.into_bytes(),
        LevelFormat::Png => gallery::atlas(set, load::art_if_imported()?.as_ref()).to_png()?,
    })
}

fn check(source: &LevelInput) -> Result<u8> {
    let input = load::LevelSource::read(&source.input)?;
    let set = input.levels()?;
    let chosen: Vec<_> = match source.level.map(usize::from) {
        Some(number) => vec![(number, &set.levels()[number - 1])],
        None => set.designed().filter(|(_, level)| **level != game::Level::empty()).collect(),
    };
    ensure!(!chosen.is_empty(), "{}: all of its levels are blank", input.name);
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
