//! Reads sounds that come without the folder that `extract` wrote: one text file, perhaps renamed, or a ZIP of them.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use godmom_core::limits::read_limited;
use godmom_core::text;
use zip::ZipArchive;

use super::sounds::{MAX_FILE_BYTES, Sound, TUNE, Tones};
use crate::container::Container;
use crate::levels;

/// The most text files that are read from one ZIP. `extract` writes 23.
const MAX_MEMBERS: usize = 100;

/// The notes of one text file.
#[derive(Debug, PartialEq, Eq)]
pub struct ImportedSound {
    pub path: String,
    pub notes: Tones,
    /// The sound that the file is named after, or else every sound that its notes would fit.
    pub candidates: Vec<Sound>,
}

/// Whether a file is for [`read`], which may still find mistakes in it.
pub fn recognises(name: &str, file: &[u8]) -> bool {
    if file.starts_with(b"PK") {
        let paths = ZipArchive::new(Cursor::new(file)).map(|zip| zip.paths()).unwrap_or_default();
        let is_program = |path: &String| [".exe", ".com"].iter().any(|it| file_name(path).ends_with(it));
        return paths.iter().any(|path| is_sound_text(path)) && !paths.iter().any(is_program);
    }
    // A level may be called `key.txt` too.
    let is_named = is_sound_text(name) && levels::parse(file).is_err();
    let has_notes = || TUNE.parse(&text::decode(file)).is_ok_and(|notes| !notes.is_empty());
    let is_small = file.len() as u64 <= MAX_FILE_BYTES;
    is_wav(file) || is_named || is_small && (text::decode(file).contains("One note a line") || has_notes())
}

/// Reads a text file, or each sound's text file in a ZIP. One with a mistake does not keep the others from being read.
pub fn read(name: &str, file: &[u8]) -> Vec<Result<ImportedSound>> {
    let read = match file.starts_with(b"PK") {
        true => read_zip(file).unwrap_or_else(|cause| vec![Err(cause)]),
        false => vec![read_text(name, file)],
    };
    read.into_iter().map(|sound| sound.context(name.to_owned())).collect()
}

fn read_zip(file: &[u8]) -> Result<Vec<Result<ImportedSound>>> {
    let mut zip = ZipArchive::new(Cursor::new(file)).context("this ZIP is damaged or cut off")?;
    let members: Vec<_> =
        zip.paths().into_iter().enumerate().filter(|(_, path)| is_sound_text(path)).collect();
    ensure!(!members.is_empty(), "it has no file with the name of a sound, such as effects/penny.txt");
    ensure!(members.len() <= MAX_MEMBERS, "it has more than the limit of {MAX_MEMBERS} sounds");
    let read = |(index, path): (usize, String)| {
        zip.read(index, MAX_FILE_BYTES).and_then(|file| read_text(&path, &file)).context(path)
    };
    Ok(members.into_iter().map(read).collect())
}

fn read_text(path: &str, file: &[u8]) -> Result<ImportedSound> {
    ensure!(!is_wav(file), "a WAV file is a recording and has no notes; open the sound's text file instead");
    let text = text::decode(&read_limited(file, MAX_FILE_BYTES)?);
    ensure!(!text.contains('\0'), "it is not a text file of notes");
    ensure!(!text.trim().is_empty(), "it is empty");
    // The heading names the unit, so that a tune's milliseconds are never taken for an effect's ticks.
    let has_heading_of = |sound: &Sound| text.contains(sound.kind().heading().trim_end());
    let has_heading = Sound::all().any(|sound| has_heading_of(&sound));
    let mut candidates: Vec<Sound> = Sound::all().filter(|it| !has_heading || has_heading_of(it)).collect();
    if let Some(named) = named_after(path).filter(|named| candidates.contains(named)) {
        candidates = vec![named];
    }
    let (mut notes, mut mistake) = (None, anyhow!("it fits no sound"));
    candidates.retain(|sound| {
        sound.parse(&text).map(|parsed| notes = Some(parsed)).map_err(|cause| mistake = cause).is_ok()
    });
    Ok(ImportedSound { path: path.to_owned(), notes: notes.ok_or(mistake)?, candidates })
}

fn is_wav(file: &[u8]) -> bool {
    file.starts_with(b"RIFF") && file.get(8..12) == Some(b"WAVE")
}

/// The last part of a path, in lower case.
fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase()
}

/// The sound whose name begins a file's name. Browsers and editors add to it, as in `penny (1).txt` or `Penny.txt.txt`.
fn named_after(path: &str) -> Option<Sound> {
    let name = file_name(path).replace([' ', '_'], "-");
    let begins = |sound: &Sound| {
        name.strip_prefix(&sound.name()).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    Sound::all().find(begins)
}

fn is_sound_text(path: &str) -> bool {
    [".txt", ".csv", ".tsv"].iter().any(|it| file_name(path).ends_with(it)) && named_after(path).is_some()
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::path::Path;

    use game::{Assets, Effect, Tune};

    use super::super::{read_back, sounds};
    use super::*;
    use crate::container::to_zip;

    const PENNY: Sound = Sound::Effect(Effect::Penny);
    const DANCE: Sound = Sound::Tune(Tune::Dance);

    fn candidates(name: &str, text: &str) -> Vec<Sound> {
        assert!(recognises(name, text.as_bytes()), "{name}");
        read(name, text.as_bytes()).remove(0).unwrap().candidates
    }

    fn mistake(name: &str, file: &[u8]) -> String {
        format!("{:#}", read(name, file).remove(0).unwrap_err())
    }

    #[test]
    fn a_file_is_for_the_sound_that_it_is_named_after() {
        for name in ["penny.txt", "PENNY.TXT", "penny (1).txt", "Penny - Copy.txt.txt", "penny.csv"] {
            assert_eq!(candidates(name, "440 1"), [PENNY], "{name}");
        }
    }

    #[test]
    fn any_other_file_is_for_the_sounds_that_it_fits() {
        let tunes = [Sound::Tune(Tune::Freeing), DANCE];
        assert_eq!(candidates("pennywhistle.txt", "440 1"), Sound::all().collect::<Vec<_>>());
        assert_eq!(candidates("song.txt", "440 300"), tunes);
        assert_eq!(candidates("penny.txt", &(TUNE.heading() + "440 100")), tunes);
    }

    #[test]
    fn levels_and_programs_are_not_taken_for_sounds() {
        let levels = game::level_file::LevelSet::own().to_grids().unwrap();
        assert!(!recognises("key.txt", levels.as_bytes()));
        let files = vec![("KEY.TXT".into(), b"440 1".to_vec()), ("GAME.EXE".into(), b"MZ".to_vec())];
        assert!(!recognises("game.zip", &to_zip(files.clone()).unwrap()));
    }

    #[test]
    fn mistakes_name_their_file_and_cause() {
        let files =
            vec![("a/key.txt".into(), b"440 1\nloud".to_vec()), ("a/undo.txt".into(), b"9 9".to_vec())];
        let zip = to_zip(files.clone()).unwrap();
        assert!(mistake("my.zip", &zip).starts_with("my.zip: a/key.txt: line 2: "));
        assert_eq!(read("my.zip", &zip)[1].as_ref().unwrap().notes, [(9, 9)]);
        assert!(mistake("my.zip", &zip[..zip.len() / 2]).contains("cut off"));
        assert!(mistake("penny.wav", &PENNY.to_wav(&Assets::own()).unwrap()).contains("a recording"));
        assert!(mistake("penny.txt", &b"440 1\n".repeat(50_000)).contains("larger than the limit"));
        assert!(mistake("penny.txt", b"").contains("empty"));
    }

    #[test]
    fn written_sounds_are_read_back_without_a_remark() {
        let mut edited = Assets::own();
        PENNY.replace(&mut edited, &vec![(440, 2), (10, 1)]).unwrap();
        DANCE.replace(&mut edited, &vec![(523, 150)]).unwrap();
        let zip = to_zip(sounds::files(&edited, [PENNY, DANCE].into_iter()).unwrap()).unwrap();
        assert!(recognises("sounds.zip", &zip));
        let notes: Vec<Tones> = read("sounds.zip", &zip).into_iter().map(|it| it.unwrap().notes).collect();
        assert_eq!(notes, [PENNY.notes(&edited), DANCE.notes(&edited)]);

        let (mut played, remarks) = (Assets::own(), RefCell::new(Vec::new()));
        let mut folder = ZipArchive::new(Cursor::new(zip)).unwrap();
        read_back(&mut played, &mut folder, Path::new("x"), &|it| remarks.borrow_mut().push(it)).unwrap();
        assert!(played == edited);
        assert_eq!(remarks.take(), [""; 0]);
    }
}
