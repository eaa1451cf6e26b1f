//! The levels that a game is played with, and the art that they are shown in.

use std::sync::Arc;

use anyhow::Result;
use bgi::Driver;
use engine::library;
use fgodmom::levels;
use game::level_file::{LevelSet, NoteField};
use game::{Assets, GameSetup, Level};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tsify::Tsify;

use crate::sounds;

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LevelSource {
    /// The user's copy of the game, for its art. Without it the art is our own.
    #[tsify(optional, type = "Uint8Array")]
    copy: Option<ByteBuf>,
    /// A level file in any of its forms. Without it the levels are those that come with the art.
    #[tsify(optional, type = "Uint8Array")]
    file: Option<ByteBuf>,
    /// Whether `file` is the publisher's EXTRASCR.FGM, whose hints are in the game.
    is_extra: bool,
    /// The changes from the sound editor.
    sounds: String,
}

#[derive(Serialize, Tsify)]
pub struct LevelEntry {
    /// Counted from 1.
    number: u8,
    title: String,
    hint: String,
}

pub struct Levels {
    pub assets: Arc<Assets>,
    /// `None` for the original's built-in levels.
    set: Option<LevelSet>,
    is_extra: bool,
    is_built_in: bool,
}

impl Levels {
    pub fn open(source: LevelSource) -> Result<Levels> {
        let mut assets = library::assets(source.copy.as_deref().map(Vec::as_slice))?;
        sounds::apply(&mut assets, &source.sounds)?;
        let set = match &source.file {
            Some(file) => Some(levels::parse(file)?.playable()?),
            None => assets.is_own().then(LevelSet::own),
        };
        Ok(Levels {
            assets: Arc::new(assets),
            set,
            is_extra: source.is_extra,
            is_built_in: source.file.is_none(),
        })
    }

    /// A game of these levels that starts on `level`, or else at the title screen.
    pub fn setup(&self, driver: Driver, level: Option<u8>) -> Result<GameSetup> {
        let mut setup = GameSetup::new(driver, dos::builtin_font());
        (setup.level, setup.extra_levels) = (level, self.is_extra);
        if let Some(set) = self.set.as_ref().filter(|_| !self.is_built_in) {
            levels::starting_level(set, level)?;
            setup.levels = Some(set.levels().to_vec());
            setup.texts = (!self.is_extra)
                .then(|| set.notes().iter().map(|notes| levels::texts_with(notes, in_ascii)).collect());
        }
        Ok(setup)
    }

    pub fn tiles(&self) -> &[Level] {
        self.set.as_ref().map_or(&self.assets.levels, LevelSet::levels)
    }

    /// Every level that is not blank.
    pub fn entries(&self) -> Vec<LevelEntry> {
        let designed = (1..).zip(self.tiles()).filter(|(_, tiles)| **tiles != Level::empty());
        designed.map(|(number, tiles)| self.entry(number, tiles)).collect()
    }

    fn entry(&self, number: u8, tiles: &Level) -> LevelEntry {
        let index = usize::from(number) - 1;
        let note = |field| Some(self.set.as_ref()?.notes().get(index)?.get(field)?.to_owned());
        let has_games_hint = self.is_extra || self.assets.levels.get(index) == Some(tiles);
        let games_hint =
            self.assets.hint(number, self.is_extra).filter(|_| has_games_hint).unwrap_or_default();
        let hint =
            note(NoteField::Hint).unwrap_or_else(|| String::from_utf8_lossy(games_hint).replace('^', " "));
        LevelEntry { number, title: note(NoteField::Title).unwrap_or_default(), hint }
    }
}

/// Spells what a phone's keyboard puts into plain text, and letters with accents. The command line also transliterates
/// other scripts, but the tables for that would be a third of this download, and the page shows a level's real texts.
fn in_ascii(character: char) -> Vec<u8> {
    let plain = match character {
        '‘' | '’' => "'".into(),
        '“' | '”' | '„' => "\"".into(),
        '–' | '—' => "-".into(),
        _ => String::from(js_sys::JsString::from(character).normalize("NFKD")),
    };
    let ascii: Vec<u8> = plain.bytes().filter(u8::is_ascii).collect();
    if ascii.is_empty() { b"?".to_vec() } else { ascii }
}
