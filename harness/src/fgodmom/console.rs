//! The rewrite by itself, on a clock of its own.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use anyhow::{Result, bail};
use dos::drive::{Change, Path};
use dos::{PIT_HZ, Wave};
use game::{Checkpoint, Game, Wait, hundredths_at};

use super::setup::SAVE_FILE;
use super::{PASS_KEY, screen};
use crate::host_drive::LiveDrive;
use crate::input::Input;
use crate::picture::Picture;
use crate::session::{clock_at, time_at};
use crate::sound;
use crate::subject::{Progress, Subject};

/// Times are in clocks of the PC's timer.
const TICK: u64 = 1 << 16;
const MILLISECOND: u64 = PIT_HZ / 1000;
/// What a pass of a waiting loop takes, and a step that waits for nothing.
const POLL_TIME: u64 = MILLISECOND;
const SHORTEST_STEP: u64 = 10 * MILLISECOND;

pub(crate) struct Console {
    game: Game,
    /// Where saved games go.
    pub drive: Option<LiveDrive>,
    /// The timer count at the start.
    first_tick: u32,
    time: u64,
    at: Option<Checkpoint>,
    /// When the game goes on from there.
    wake: u64,
    /// The seed for the first step.
    seed: Option<u32>,
    /// Keys wait for a step or a poll and pauses before levels are passed, as under `diff`.
    stepping: bool,
    passing: bool,
    waiting: VecDeque<(u8, bool)>,
    held: BTreeSet<u8>,
    sound: Vec<(u64, Wave)>,
}

impl Console {
    pub fn new(game: Game, drive: Option<LiveDrive>, time_of_day: Duration, seed: Option<u32>) -> Console {
        Console {
            game,
            drive,
            first_tick: (clock_at(time_of_day, PIT_HZ) / TICK) as u32,
            time: 0,
            at: None,
            wake: 0,
            seed,
            stepping: false,
            passing: false,
            waiting: VecDeque::new(),
            held: BTreeSet::new(),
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

    fn key(&mut self, scancode: u8, pressed: bool) {
        if pressed {
            self.held.insert(scancode);
        } else {
            self.held.remove(&scancode);
        }
        self.game.key(scancode, pressed);
    }

    fn deliver(&mut self, most: usize) {
        for _ in 0..most {
            let Some((scancode, pressed)) = self.waiting.pop_front() else { break };
            self.key(scancode, pressed);
        }
    }

    fn deliver_keys(&mut self) {
        match self.at {
            Some(Checkpoint::LevelOpens) if self.stepping => {
                self.passing = true;
                self.held.clone().into_iter().for_each(|scancode| self.key(scancode, false));
            }
            Some(Checkpoint::Wait(Wait::Pause)) if self.passing => self.key(PASS_KEY, true),
            Some(Checkpoint::StepBegins) => {
                if std::mem::take(&mut self.passing) {
                    self.key(PASS_KEY, false);
                }
                self.deliver(usize::MAX);
            }
            // A script that holds a key and counts steps would never get to let go.
            Some(Checkpoint::Wait(Wait::Release))
                if self.stepping && self.game.is_over() && self.waiting.is_empty() =>
            {
                self.held.clone().into_iter().for_each(|scancode| self.key(scancode, false));
            }
            Some(Checkpoint::Wait(_)) => self.deliver(1),
            // Keys that come during a delay are up again before anything looks.
            Some(Checkpoint::Delay(_) | Checkpoint::RulesDelay(_)) if !self.stepping => {
                self.deliver(usize::MAX)
            }
            _ => {}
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

    /// Lets time pass a tick at once, which is when effects change their note.
    fn sleep(&mut self, until: u64) {
        while self.time < until {
            self.time = until.min((self.time / TICK + 1) * TICK);
            self.listen_now();
        }
    }

    fn listen_now(&mut self) {
        if let Some(tone) = self.game.take_tones(self.ticks()).pop() {
            self.sound.push((self.time, tone.map_or(Wave::Steady(false), sound::square)));
        }
    }

    fn save(&mut self) {
        if let (Some(file), Some(drive), Some(path)) =
            (self.game.take_save_file(), &mut self.drive, Path::new(SAVE_FILE))
        {
            drive.apply(&Change::Write { path, contents: file.to_vec().into() });
        }
    }
}

impl Subject for Console {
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
            Input::Key(event) => self.waiting.push_back((event.key.scan_code(), event.pressed)),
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

    fn has_steps(&self) -> bool {
        true
    }

    fn is_game_over(&self) -> bool {
        self.game.is_over()
    }

    fn listen(&mut self) {}

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        std::mem::take(&mut self.sound)
    }

    fn hand_over(&mut self) {
        self.stepping = false;
    }
}
