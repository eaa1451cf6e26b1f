//! Implements [`Rewrite`] for the `game` crate: it runs the game from point to point on the original's keys and
//! clock readings. It never sees the original's memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail};
use game::{Assets, Checkpoint, ClockSite, Game, Wait};
use godmom_core::media::Screen;
use godmom_core::packed::Packed;
use godmom_core::rewrite::{BEGIN, END, EXIT, Rewrite, Start, Turn};
use serde_json::Value;

use super::replay_clock::ReplayClock;
use super::{fields, setup};

/// The scan code of F6, with which the profile dismisses the pause before a level.
pub(crate) const PASS_KEY: u8 = 0x40;

pub(crate) fn screen(game: &Game) -> Screen<'_> {
    let game::Frame { width, height, pixels, palette, .. } = game.frame();
    Screen { width, height, pixels, palette }
}

/// The readings that idle loops take. If a turn still has some when the rewrite reaches a wait, the original made
/// more passes of that loop without stopping at a point, and the rewrite must make them too.
const IDLE_LOOP_READINGS: [ClockSite; 4] =
    [ClockSite::Blink, ClockSite::Timeout, ClockSite::Tune, ClockSite::Ending];

#[derive(Clone)]
struct GameRewrite {
    game: Game,
    /// The timer count at the last point.
    ticks: u32,
    /// The names of the clock readings that the game asked for during the last turn.
    readings_used: Vec<&'static str>,
}

/// The assets in `image`. The last ones are kept, since fuzzing starts hundreds of games with the same.
fn assets(image: &[u8]) -> Result<Arc<Assets>> {
    static LAST: Mutex<Option<(Vec<u8>, Arc<Assets>)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, assets)) = last.as_ref().filter(|(known, _)| known == image) {
        return Ok(assets.clone());
    }
    Ok(last.insert((image.to_vec(), Arc::new(Assets::read(image)?))).1.clone())
}

pub(super) fn start(image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>> {
    let assets = assets(image)?;
    let file = |name: &str| start.files.get(name).cloned();
    let mut setup =
        setup::read(&assets, (start.video, *start.font), &start.args, start.levels.as_deref(), file)?;
    let grain = start.readings.iter().rfind(|reading| reading.name == "grain");
    (setup.level, setup.seed) = (Some(start.level), grain.map_or(0, |reading| reading.value as u32));

    let mut game = Game::new(assets, setup)?;
    let mut clock = ReplayClock::new(&start.readings, start.ticks);
    loop {
        match game.advance(&mut clock) {
            Checkpoint::StepBegins => break,
            Checkpoint::Wait(Wait::Pause) => game.key(PASS_KEY, true),
            Checkpoint::LevelOpens | Checkpoint::Delay(_) => {}
            other => bail!("the rewrite came to {other:?} before its first step"),
        }
    }
    game.reseed(start.seed);
    game.take_tones(start.ticks);
    Ok(Box::new(GameRewrite { game, ticks: start.ticks, readings_used: Vec::new() }))
}

impl Rewrite for GameRewrite {
    fn advance(&mut self, turn: &Turn) -> Result<&str> {
        for event in &turn.keys {
            self.game.key(event.key.scan_code(), event.pressed);
        }
        self.ticks = turn.ticks;
        let mut clock = ReplayClock::new(&turn.readings, turn.ticks);
        // Every pass of an idle loop uses a reading, so this bounds the loop even if the rewrite has diverged.
        let mut passes_left = turn.readings.len();
        loop {
            match self.game.advance(&mut clock) {
                Checkpoint::RulesDelay(_) => {}
                Checkpoint::Wait(_)
                    if passes_left > 0 && IDLE_LOOP_READINGS.into_iter().any(|site| clock.has(site)) =>
                {
                    passes_left -= 1;
                }
                checkpoint => {
                    self.readings_used = clock.used;
                    return Ok(point(checkpoint));
                }
            }
        }
    }

    fn state(&self) -> Value {
        fields::fields(self.game.world())
    }

    fn packed_state(&self) -> Option<Packed> {
        Some(fields::pack(self.game.world()))
    }

    /// The rewrite lacks the original's registration pages, and shows a stand-in for them. It gives no frame meanwhile,
    /// so a comparison that visits those pages reports that it did not compare all pixels.
    fn frame(&self) -> Option<Screen<'_>> {
        (!self.game.shows_stand_in()).then(|| screen(&self.game))
    }

    fn take_tones(&mut self) -> Option<Vec<Option<u16>>> {
        Some(self.game.take_tones(self.ticks))
    }

    fn readings_used(&self) -> Option<Vec<&str>> {
        Some(self.readings_used.clone())
    }

    fn take_files(&mut self) -> Option<BTreeMap<String, Option<Vec<u8>>>> {
        let file =
            self.game.take_save_file().map(|bytes| (setup::SAVE_FILE.to_owned(), Some(bytes.to_vec())));
        Some(BTreeMap::from_iter(file))
    }

    fn fork(&self) -> Option<Box<dyn Rewrite>> {
        Some(Box::new(self.clone()))
    }
}

/// The name of the profile's point that corresponds to a checkpoint, as in `assets/flow.toml`.
fn point(checkpoint: Checkpoint) -> &'static str {
    match checkpoint {
        Checkpoint::LevelOpens => "level_opens",
        Checkpoint::StepBegins => BEGIN,
        Checkpoint::StepEnds { .. } => END,
        Checkpoint::Delay(_) => "delay",
        Checkpoint::Note => "note",
        Checkpoint::Wait(Wait::Release) => "release",
        Checkpoint::Wait(Wait::Pause) => "pause",
        Checkpoint::Wait(Wait::Menu) => "menu",
        Checkpoint::Wait(Wait::Page) => "page",
        Checkpoint::Wait(Wait::Registration) => "registration",
        Checkpoint::Wait(Wait::Joystick) => "joystick",
        Checkpoint::Wait(Wait::Question) => "question",
        Checkpoint::Wait(Wait::Boss) => "boss",
        Checkpoint::Wait(Wait::Freeze) => "freeze",
        Checkpoint::Wait(Wait::Farewell) => "farewell",
        Checkpoint::Wait(Wait::Caption) => "caption",
        Checkpoint::Wait(Wait::Freeing) => "freeing",
        Checkpoint::Wait(Wait::Flash) => "flash",
        Checkpoint::Wait(Wait::Dance) => "dance",
        Checkpoint::Exit => EXIT,
        _ => "unknown",
    }
}
