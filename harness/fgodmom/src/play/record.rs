//! A game in progress, stored as its setup and its events. Replaying those resumes it at the very step.
//! `docs/guide/formats.md` describes the file.
//!
//! The types here are frozen, as those in [`godmom_core::formats`] are. So is what an event does: if the game or
//! the delivery of keys ever changes, the version must be raised and older records played the older way.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use bgi::Driver;
use dos::PIT_HZ;
use game::{Assets, Game, GameSetup, Level, Options, SavedProgress, Texts};
use godmom_core::formats::archive::{self, ArchiveFormat};
use godmom_core::keys::{Key, KeyEvent};
use godmom_core::limits::{MAX_ITEMS, list};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::StandaloneGame;
use super::clock::PlayClock;
use super::show::Plan;
use super::state::{EventLog, LiveEvent, PlayState};

const FORMAT: ArchiveFormat = ArchiveFormat { name: "game in progress", magic: b"GODMOM-G", version: 1 };
const MOST_HOURS: u64 = 240;

// An event's code is a key's scan code, with this bit set for a release, or one of the three after it.
const RELEASED: u8 = 0x80;
const RELEASE_ALL: u8 = 0x7D;
const SAVE_FILE: u8 = 0x7E;
const SHOW: u8 = 0x7F;

/// A stored game that has been read and found whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameRecord {
    assets: String,
    setup: StoredSetup,
    /// The timer count at the start, and the seed that was set at the first step.
    first_tick: u32,
    first_seed: Option<u32>,
    /// Eight bytes an event: its code, then the time since the event before, little-endian, in clocks of the timer.
    events: ByteBuf,
    /// The contents of those events that have some, in their order.
    #[serde(deserialize_with = "list")]
    contents: Vec<ByteBuf>,
    /// The time that the game had reached.
    time: u64,
    reached: Outcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredSetup {
    cga: bool,
    #[serde(with = "serde_bytes")]
    font: [u8; 2048],
    options: String,
    registered: bool,
    /// The tiles of all levels. The built-in ones are stored too, because a later release may have others.
    levels: ByteBuf,
    built_in_levels: bool,
    extra_levels: bool,
    /// Each level's title, author, hint and ending.
    texts: Option<Vec<[ByteBuf; 4]>>,
    save_file: Option<ByteBuf>,
    level: Option<u8>,
    /// The level, lives, warp key and finished levels that were taken over from an earlier game.
    progress: Option<(u8, u8, bool, u64)>,
    seed: u32,
}

/// Enough of a state to notice that a replay has gone another way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Outcome {
    steps: u32,
    level: u8,
    place: (i32, i32),
    lives: u8,
    pennies: u8,
    keys: u8,
}

impl Outcome {
    pub fn of(state: &PlayState) -> Outcome {
        let (level, fairy) = (state.game.world().level, &state.game.world().fairy);
        let (steps, place) = (state.counts.steps.iter().sum(), (fairy.body.at.x, fairy.body.at.y));
        Outcome { steps, level, place, lives: fairy.lives, pennies: fairy.pennies, keys: fairy.keys }
    }
}

impl GameRecord {
    pub(super) fn write(assets: &str, start: &PlayState, log: &EventLog, now: &PlayState) -> Result<Vec<u8>> {
        let (mut events, mut contents, mut last) = (Vec::with_capacity(log.len() * 8), Vec::new(), 0);
        for (time, event) in log {
            let (code, content) = match event {
                LiveEvent::Key(event) => {
                    (event.key.scan_code() | if event.pressed { 0 } else { RELEASED }, None)
                }
                LiveEvent::ReleaseAll => (RELEASE_ALL, None),
                LiveEvent::SaveFile(file) => (SAVE_FILE, Some(file)),
                LiveEvent::Show(plan) => (SHOW, Some(&plan.0)),
            };
            events
                .extend(((time - std::mem::replace(&mut last, *time)) << 8 | u64::from(code)).to_le_bytes());
            contents.extend(content.cloned().map(ByteBuf::from));
        }
        let record = GameRecord {
            assets: assets.to_owned(),
            setup: StoredSetup::of(&start.game),
            first_tick: start.clock.first_tick,
            first_seed: start.seed,
            events: events.into(),
            contents,
            time: now.clock.time,
            reached: Outcome::of(now),
        };
        record.check_limits()?;
        archive::write_single(FORMAT, &record)
    }

    /// Reads what [`StandaloneGame::record`] wrote, in this release or an earlier one.
    pub fn read(file: &[u8]) -> Result<GameRecord> {
        let record: GameRecord = archive::read_single(file, FORMAT)?;
        record.check_limits()?;
        Ok(record)
    }

    fn check_limits(&self) -> Result<()> {
        ensure!(
            self.time <= MOST_HOURS * 3600 * PIT_HZ,
            "the game is longer than the limit of {MOST_HOURS} hours"
        );
        ensure!(
            self.events.len() / 8 <= MAX_ITEMS,
            "the game has more than the limit of {MAX_ITEMS} key events"
        );
        Ok(())
    }

    /// The name that was given for the assets with which the game was played.
    pub fn assets(&self) -> &str {
        &self.assets
    }

    /// The game where it was left, with all keys released. It saves no game again and makes no sound on the way.
    pub fn resume(&self, assets: Arc<Assets>) -> Result<StandaloneGame<()>> {
        let setup = self.setup.load(&assets)?;
        let clock = PlayClock { first_tick: self.first_tick, time: 0 };
        let mut play =
            StandaloneGame::alone(PlayState::new(Game::new(assets, setup)?, clock, self.first_seed));
        play.log = self.log().context("the file is damaged")?;
        play.state.replay(&play.log, self.time, |_| {});
        ensure!(
            Outcome::of(&play.state) == self.reached,
            "the stored game does not play as it did before; was it played with another copy of the game?"
        );
        play.apply(LiveEvent::ReleaseAll);
        Ok(play)
    }

    fn log(&self) -> Result<EventLog> {
        let (mut contents, mut time) = (self.contents.iter().map(|bytes| bytes.to_vec()), 0);
        let mut content = || contents.next().context("an event has lost its contents");
        let read = |bytes: &[u8; 8]| {
            time += u64::from_le_bytes(*bytes) >> 8;
            ensure!(time <= self.time, "an event comes after the end");
            let event = match bytes[0] {
                RELEASE_ALL => LiveEvent::ReleaseAll,
                SAVE_FILE => LiveEvent::SaveFile(content()?),
                SHOW => LiveEvent::Show(Plan(content()?)),
                code if (0x01..=0x58).contains(&(code & !RELEASED)) => LiveEvent::Key(KeyEvent {
                    key: Key::with_scan_code(code & !RELEASED),
                    pressed: code & RELEASED == 0,
                }),
                code => bail!("no event has the code {code:02X}h"),
            };
            Ok((time, event))
        };
        self.events.as_chunks().0.iter().map(read).collect()
    }
}

impl StoredSetup {
    fn of(game: &Game) -> StoredSetup {
        let setup = game.setup();
        let texts =
            |it: &Texts| [&it.title, &it.author, &it.hint, &it.ending].map(|text| text.clone().into());
        StoredSetup {
            cga: setup.driver == Driver::Cga,
            font: setup.font,
            options: setup.options.to_line(),
            registered: setup.options.is_registered(),
            levels: game.levels().iter().flat_map(Level::as_bytes).copied().collect::<Vec<_>>().into(),
            built_in_levels: setup.levels.is_none(),
            extra_levels: setup.extra_levels,
            texts: setup.texts.as_ref().map(|all| all.iter().map(texts).collect()),
            save_file: setup.save_file.clone().map(ByteBuf::from),
            level: setup.level,
            progress: setup.progress.map(|it| (it.level, it.lives, it.warp_key, it.finished)),
            seed: setup.seed,
        }
    }

    fn load(&self, assets: &Assets) -> Result<GameSetup> {
        let texts = |texts: &[ByteBuf; 4]| {
            let [title, author, hint, ending] = texts.clone().map(ByteBuf::into_vec);
            Texts { title, author, hint, ending }
        };
        let mut setup = GameSetup::new(if self.cga { Driver::Cga } else { Driver::Ega }, self.font);
        setup.options = Options::from_line(&self.options, self.registered)?;
        setup.levels = Some(crate::setup::levels(&self.levels));
        setup.levels.take_if(|levels| self.built_in_levels && *levels == assets.levels);
        setup.extra_levels = self.extra_levels;
        setup.texts = self.texts.as_ref().map(|all| all.iter().map(texts).collect());
        setup.save_file = self.save_file.clone().map(ByteBuf::into_vec);
        (setup.level, setup.seed) = (self.level, self.seed);
        setup.progress = self.progress.map(|stored| {
            let mut progress = SavedProgress::UNUSED;
            (progress.level, progress.lives, progress.warp_key, progress.finished) = stored;
            progress
        });
        Ok(setup)
    }
}
