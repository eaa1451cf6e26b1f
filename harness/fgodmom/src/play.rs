//! Runs the rewrite without the original, as `godmom play` does. It keeps its own emulated clock, and saved games
//! leave it only through a [`Host`].

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use dos::drive::{Change, Drive, Path};
use dos::{PIT_HZ, Wave};
use game::{Checkpoint, Game, Wait, hundredths_at};
use godmom_core::backend::{Host, Storage};
use godmom_core::input::Input;
use godmom_core::keys::{KeyEvent, KeyQueue};
use godmom_core::media::{Picture, square};
use godmom_core::runner::{Progress, Runner, StepStatus};
use godmom_core::time::{clock_at, time_at};

use super::adapter::{PASS_KEY, screen};
use super::setup::SAVE_FILE;

/// One tick of the BIOS timer. All times in this file are in clocks of the PC's timer chip.
const TICK: u64 = 1 << 16;
const MILLISECOND: u64 = PIT_HZ / 1000;
/// The time that one pass of a waiting loop takes.
const POLL_TIME: u64 = MILLISECOND;
/// The time that a step takes if the game does not wait at its end.
const SHORTEST_STEP: u64 = 10 * MILLISECOND;

pub struct StandaloneGame<H> {
    game: Game,
    /// Where saved games go.
    pub host: H,
    /// Drive C:, from which the game got its saved games.
    drive: Drive,
    storage: Arc<dyn Storage>,
    /// The timer count at the start.
    first_tick: u32,
    time: u64,
    at: Option<Checkpoint>,
    /// The time at which the game continues from the checkpoint `at`.
    wake: u64,
    /// The seed for the first step.
    seed: Option<u32>,
    /// Whether the run behaves as under `diff`: keys wait for a step or a poll, and pauses before levels are
    /// dismissed.
    stepping: bool,
    /// Whether the pause before a level is being dismissed.
    passing: bool,
    keys: KeyQueue,
    sound: Vec<(u64, Wave)>,
}

impl<H: Host> StandaloneGame<H> {
    pub fn new(
        game: Game,
        (host, drive, storage): (H, Drive, Arc<dyn Storage>),
        time_of_day: Duration,
        seed: Option<u32>,
    ) -> Self {
        StandaloneGame {
            game,
            host,
            drive,
            storage,
            first_tick: (clock_at(time_of_day, PIT_HZ) / TICK) as u32,
            time: 0,
            at: None,
            wake: 0,
            seed,
            stepping: false,
            passing: false,
            keys: KeyQueue::default(),
            sound: Vec::new(),
        }
    }

    /// Runs to the first step, for a script that begins there.
    pub fn start_stepping(&mut self) {
        self.stepping = true;
        while !matches!(self.at, Some(Checkpoint::StepBegins | Checkpoint::Exit)) {
            self.sleep(self.wake);
            self.run();
        }
    }

    fn ticks(&self) -> u32 {
        self.first_tick.wrapping_add((self.time / TICK) as u32)
    }

    fn deliver_keys(&mut self) {
        let events: Vec<KeyEvent> = match self.at {
            Some(Checkpoint::LevelOpens) if self.stepping => {
                self.passing = true;
                self.keys.releases().collect()
            }
            Some(Checkpoint::Wait(Wait::Pause)) if self.passing => return self.game.key(PASS_KEY, true),
            Some(Checkpoint::StepBegins) => {
                if std::mem::take(&mut self.passing) {
                    self.game.key(PASS_KEY, false);
                }
                self.keys.take_for_step()
            }
            Some(Checkpoint::Wait(wait)) => match self.keys.take_for_poll() {
                // After the game is over no more steps come, so a script that holds a key for some steps would hang
                // here. Its keys are released for it.
                None if wait == Wait::Release && self.stepping && self.game.is_over() => {
                    self.keys.releases().collect()
                }
                event => Vec::from_iter(event),
            },
            // In live play, keys are delivered during a delay, as on a PC. A tap is then over before the game next
            // looks at the keyboard.
            Some(Checkpoint::Delay(_) | Checkpoint::RulesDelay(_)) if !self.stepping => {
                self.keys.take_for_step()
            }
            _ => return,
        };
        for event in events {
            self.keys.note_delivered(event);
            self.game.key(event.key.scan_code(), event.pressed);
        }
    }

    /// Takes the game to its next checkpoint.
    fn run(&mut self) {
        self.deliver_keys();
        let at = self.game.advance(&mut self.ticks());
        if let Some(seed) = self.seed.take_if(|_| at == Checkpoint::StepBegins) {
            self.game.reseed(seed);
        }
        self.wake = match at {
            Checkpoint::StepEnds { until } => {
                let is_over =
                    |ticks: &u64| hundredths_at(self.first_tick.wrapping_add(*ticks as u32)) >= until;
                let tick = (self.time / TICK..).find(is_over).unwrap_or_default();
                (tick * TICK).max(self.time + SHORTEST_STEP)
            }
            Checkpoint::Delay(time) | Checkpoint::RulesDelay(time) => {
                self.time + u64::from(time) * MILLISECOND
            }
            Checkpoint::Wait(_) => self.time + POLL_TIME,
            _ => self.time,
        };
        self.at = Some(at);
        self.listen_now();
        self.save();
    }

    /// Lets time pass one timer tick at a time, because a sound effect may change its note at each tick.
    fn sleep(&mut self, until: u64) {
        while self.time < until {
            self.time = until.min((self.time / TICK + 1) * TICK);
            self.listen_now();
        }
    }

    fn listen_now(&mut self) {
        if let Some(tone) = self.game.take_tones(self.ticks()).pop() {
            self.sound.push((self.time, tone.map_or(Wave::Steady(false), square)));
        }
    }

    fn save(&mut self) {
        if let Some((file, path)) = self.game.take_save_file().zip(Path::new(SAVE_FILE)) {
            self.host.change_drive(&Change::Write { path, contents: file.to_vec().into() }, &self.drive);
        }
    }
}

impl<H: Host> Runner for StandaloneGame<H> {
    fn now(&self) -> Duration {
        time_at(self.time, PIT_HZ)
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        let until = clock_at(until, PIT_HZ);
        loop {
            self.sleep(self.wake.min(until));
            if self.time >= until {
                return Ok(Progress::Time);
            }
            self.run();
            match self.at {
                Some(Checkpoint::StepEnds { .. }) => return Ok(Progress::Step),
                Some(Checkpoint::Exit) => return Ok(Progress::Ended),
                _ => {}
            }
        }
    }

    fn input(&mut self, input: &Input) -> Result<()> {
        match input {
            Input::Key(event) => self.keys.push(*event),
            Input::Poke { .. } => {
                bail!("`poke` writes to the original's memory, and `play` runs only the rewrite")
            }
            _ => {}
        }
        Ok(())
    }

    fn picture(&self) -> Picture {
        screen(&self.game).into()
    }

    fn step_status(&self) -> StepStatus {
        if self.game.is_over() { StepStatus::Over } else { StepStatus::Expected }
    }

    fn storage(&self) -> &dyn Storage {
        &*self.storage
    }

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        std::mem::take(&mut self.sound)
    }

    fn hand_over(&mut self) {
        self.stepping = false;
    }
}
