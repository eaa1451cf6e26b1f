//! The corpus: the plays that were the first to reach some feature, and its form as a file.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::play::{Feature, Move, Opening, Play};
use crate::formats::CORPUS;
use crate::formats::archive::{Archive, ArchiveWriter};
use crate::formats::corpus::{self as stored, Group, Header, RELEASE, STEP};
use crate::keys::Key;
use crate::program::Program;

#[derive(Default)]
pub struct Corpus {
    pub(super) plays: Vec<Play>,
    /// Those of all its plays.
    pub(super) features: FxHashSet<Feature>,
}

impl Corpus {
    pub fn len(&self) -> usize {
        self.plays.len()
    }

    pub fn is_empty(&self) -> bool {
        self.plays.is_empty()
    }

    /// Keeps `play` if it has a feature that the corpus lacks.
    pub(super) fn add(&mut self, mut play: Play) {
        play.features.retain(|feature| self.features.insert(*feature));
        if !play.features.is_empty() {
            self.plays.push(play);
        }
    }

    /// Adds the plays of a file that [`Corpus::write`] made for `program`.
    pub fn read(&mut self, file: &[u8], program: &Program) -> Result<()> {
        let archive = Archive::read(file, CORPUS)?;
        ensure!(!archive.cut, "the file is cut off");
        let mut entries = archive.entries();
        let Header { sha256, name } = entries.next()?.context("the file has no header")?;
        ensure!(sha256 == program.sha256, "it was made with another program, {name:.80}");
        while let Some(Group { level, seed, variant, levels, plays }) = entries.next()? {
            let level_file = levels.map(|file| file.into_vec());
            if let Some(file) = &level_file {
                program.tiles(file).context("one of its level files cannot be played")?;
            }
            let opening = Arc::new(Opening { variant, level, seed, level_file });
            for stored::Play { moves, features } in plays {
                let moves = moves.iter().map(|byte| load_move(*byte)).collect::<Result<_>>()?;
                self.add(Play { opening: opening.clone(), moves, features });
            }
        }
        Ok(())
    }

    pub fn write(&self, program: &Program) -> Result<Vec<u8>> {
        let mut plays = self.plays.clone();
        Play::sort(&mut plays);
        let mut writer = ArchiveWriter::new(Vec::new(), CORPUS)?;
        writer.push(&Header { sha256: program.sha256.clone(), name: program.title().to_owned() })?;
        for plays in plays.chunk_by(Play::opens_like) {
            let Opening { variant, level, seed, level_file } = Opening::clone(&plays[0].opening);
            let store = |play: &Play| stored::Play {
                moves: Vec::from_iter(play.moves.iter().copied().map(store_move)).into(),
                features: play.features.clone(),
            };
            let (levels, plays) = (level_file.map(Into::into), plays.iter().map(store).collect());
            writer.push(&Group { level, seed, variant, levels, plays })?;
        }
        writer.finish()
    }
}

fn store_move(it: Move) -> u8 {
    match it {
        Move::Step => STEP,
        Move::Press(key) => key.scan_code(),
        Move::Release(key) => key.scan_code() | RELEASE,
    }
}

fn load_move(byte: u8) -> Result<Move> {
    Ok(match Key::from_scan_code(byte & !RELEASE) {
        _ if byte == STEP => Move::Step,
        Some(key) if byte & RELEASE == 0 => Move::Press(key),
        Some(key) => Move::Release(key),
        None => bail!("one of its plays has the scan code {byte:02X}h, which no key has"),
    })
}
