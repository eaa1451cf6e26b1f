//! A game with its clock and its keys. It is plain data, so a clone is a snapshot, and the same events at the same
//! times always lead to the same state.

use dos::Wave;
use game::rules::Keys;
use game::{Checkpoint, Game, Level, Wait};
use godmom_core::keys::{KeyEvent, KeyQueue};
use godmom_core::media::square;
use godmom_core::runner::Progress;

use super::clock::{MILLISECOND, PlayClock};
use super::live_keys::LiveKeys;
use super::show::{Plan, Show};
use crate::adapter::PASS_KEY;

/// The time that one pass of a waiting loop takes.
pub(super) const POLL_TIME: u64 = MILLISECOND;

/// Something that reaches a game from outside in live play.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum LiveEvent {
    Key(KeyEvent),
    /// All keys are released, the events that were waiting are dropped, and "Show me" stops.
    ReleaseAll,
    SaveFile(Vec<u8>),
    Show(Plan),
}

/// Events in their order, each with its time.
pub(super) type EventLog = Vec<(u64, LiveEvent)>;

#[derive(Clone)]
pub(super) struct PlayState {
    pub game: Game,
    pub clock: PlayClock,
    pub at: Option<Checkpoint>,
    /// The time at which it came to that checkpoint.
    arrived: u64,
    /// The time at which the game continues from the checkpoint `at`.
    wake: u64,
    /// The seed for the first step.
    pub seed: Option<u32>,
    /// Whether the run behaves as under `diff`: keys wait for a step or a poll, and pauses before levels are
    /// dismissed.
    pub stepping: bool,
    /// Whether the pause before a level is being dismissed.
    passing: bool,
    pub script_keys: KeyQueue,
    /// `None` until the first live event.
    live_keys: Option<LiveKeys>,
    pub show: Option<Show>,
    /// Whether the last pass of a waiting loop changed nothing that a later pass could see.
    pub is_idle: bool,
    pub counts: Counts,
    /// The keys that counted in the last live step that read them.
    pub step_keys: Keys,
    /// SAVEGAME.DAT as the game has it, and whether the game has written it since that was last looked at.
    pub save_file: Option<Vec<u8>>,
    pub has_saved: bool,
    pub sound: Vec<(u64, Wave)>,
}

/// What has happened so far.
#[derive(Clone)]
pub(super) struct Counts {
    /// The steps that were played in each level.
    pub steps: [u32; Level::COUNT],
    /// Whether no step has begun since the pause before a level.
    pub is_opening: bool,
    pub openings: u32,
    /// The random seed as the first step began.
    pub first_seed: Option<u32>,
    pub was_shown: bool,
    pub finished_by_show: bool,
}

impl PlayState {
    pub fn new(game: Game, clock: PlayClock, seed: Option<u32>) -> PlayState {
        PlayState {
            save_file: game.setup().save_file.clone(),
            game,
            clock,
            at: None,
            arrived: 0,
            wake: 0,
            seed,
            stepping: false,
            passing: false,
            script_keys: KeyQueue::default(),
            live_keys: None,
            show: None,
            is_idle: false,
            counts: Counts {
                steps: [0; Level::COUNT],
                is_opening: false,
                openings: 0,
                first_seed: None,
                was_shown: false,
                finished_by_show: false,
            },
            step_keys: Keys::NONE,
            has_saved: false,
            sound: Vec::new(),
        }
    }

    pub fn apply(&mut self, event: &LiveEvent) {
        self.is_idle = false;
        match event {
            LiveEvent::Key(event) => {
                if event.pressed && self.show.is_some() {
                    self.release_all();
                }
                self.live_keys.get_or_insert_with(|| LiveKeys::after(&mut self.script_keys)).push(*event);
            }
            LiveEvent::ReleaseAll => self.release_all(),
            LiveEvent::SaveFile(file) => {
                self.game.set_save_file(file.clone());
                self.save_file = Some(file.clone());
            }
            LiveEvent::Show(plan) => {
                self.release_all();
                (self.show, self.counts.was_shown) = (Some(Show::new(plan)), true);
            }
        }
    }

    fn release_all(&mut self) {
        (self.live_keys, self.show) = (Some(LiveKeys::default()), None);
        self.game.hold_only(Keys::NONE);
    }

    /// Runs until the time `until`, or to the end of a step if that comes first.
    pub fn advance(&mut self, until: u64) -> Progress {
        loop {
            if self.is_idle {
                // Until the timer ticks or a key comes, more passes would do nothing. Skipping them is what makes a
                // long wait quick to replay.
                let next_pass = PlayClock { time: self.arrived, ..self.clock }.next_tick().min(until);
                self.wake += next_pass.saturating_sub(self.wake).next_multiple_of(POLL_TIME);
            }
            self.sleep(self.wake.min(until));
            if self.clock.time >= until {
                return Progress::Time;
            }
            match self.run() {
                Checkpoint::StepEnds { .. } => return Progress::Step,
                Checkpoint::Exit => return Progress::Ended,
                _ => {}
            }
        }
    }

    /// Repeats `events`, and runs on to the time `end`. It calls `after_step` at the end of each step, and leaves no
    /// sound and no saved game to be taken.
    pub fn replay(&mut self, events: &[(u64, LiveEvent)], end: u64, mut after_step: impl FnMut(&PlayState)) {
        let stops = events.iter().map(|(time, event)| (*time, Some(event))).chain([(end, None)]);
        for (time, event) in stops {
            while self.advance(time) == Progress::Step {
                self.sound.clear();
                after_step(self);
            }
            event.into_iter().for_each(|event| self.apply(event));
        }
        self.sound.clear();
        self.has_saved = false;
    }

    /// Lets the time pass that the game has asked for, and takes it to its next checkpoint.
    pub fn next_checkpoint(&mut self) -> Checkpoint {
        self.sleep(self.wake);
        self.run()
    }

    fn run(&mut self) -> Checkpoint {
        let has_new_keys = self.deliver_keys();
        let at = self.game.advance(&mut self.clock.ticks());
        if let Some(seed) = self.seed.take_if(|_| at == Checkpoint::StepBegins) {
            self.game.reseed(seed);
        }
        if self.show.as_ref().is_some_and(|show| show.ends_at(at, self.game.world())) {
            self.counts.finished_by_show |= self.game.world().fairy.level_done;
            self.release_all();
        }
        let time = self.clock.time;
        self.wake = match at {
            Checkpoint::StepEnds { until } => self.clock.end_of_step(until),
            Checkpoint::Delay(delay) | Checkpoint::RulesDelay(delay) => time + u64::from(delay) * MILLISECOND,
            // "Show me" answers a wait in no time, since the solver has allowed none for it.
            Checkpoint::Wait(_) if self.show.is_none() => time + POLL_TIME,
            _ => time,
        };
        self.is_idle = !has_new_keys && self.at == Some(at) && only_waits(at);
        (self.at, self.arrived) = (Some(at), time);
        self.count(at);
        self.listen_now();
        if let Some(file) = self.game.take_save_file() {
            (self.save_file, self.has_saved) = (Some(file.to_vec()), true);
        }
        at
    }

    fn count(&mut self, at: Checkpoint) {
        let (counts, world) = (&mut self.counts, self.game.world());
        match at {
            Checkpoint::LevelOpens => (counts.is_opening, counts.openings) = (true, counts.openings + 1),
            Checkpoint::StepBegins => {
                counts.is_opening = false;
                counts.first_seed.get_or_insert(world.random.seed);
            }
            Checkpoint::StepEnds { .. } => counts.steps[usize::from(world.level)] += 1,
            _ => {}
        }
    }

    /// Gives the game the keys that are due at its checkpoint. Returns false if it is sure to have got none.
    fn deliver_keys(&mut self) -> bool {
        let Some(at) = self.at else { return false };
        if at == Checkpoint::StepBegins && std::mem::take(&mut self.passing) {
            self.game.key(PASS_KEY, false);
        }
        if let Some(show) = &mut self.show {
            let keys = show.keys_at(at, self.game.world());
            self.hold_only(keys);
            return true;
        }
        let events = match (at, &mut self.live_keys) {
            (Checkpoint::Wait(Wait::Pause), _) if self.passing => {
                self.game.key(PASS_KEY, true);
                return true;
            }
            (_, None) => self.take_script_keys(at),
            (Checkpoint::StepBegins, Some(live)) if self.game.next_step_reads_keys() => {
                let keys = live.take_for_step();
                self.hold_only(keys);
                return true;
            }
            (Checkpoint::Wait(Wait::Pause), Some(live)) => Vec::from_iter(live.take_for_pause()),
            (Checkpoint::Wait(_), Some(live)) => Vec::from_iter(live.take_for_poll()),
            // Keys that are tapped while she dies or leaves a level must not end the pause that follows.
            (Checkpoint::Delay(_) | Checkpoint::RulesDelay(_), Some(live)) => {
                std::iter::from_fn(|| live.take_for_poll()).collect()
            }
            _ => Vec::new(),
        };
        events.iter().for_each(|event| self.game.key(event.key.scan_code(), event.pressed));
        !events.is_empty()
    }

    fn hold_only(&mut self, keys: Keys) {
        if self.at == Some(Checkpoint::StepBegins) && self.game.next_step_reads_keys() {
            self.step_keys = keys;
        }
        self.game.hold_only(keys);
    }

    fn take_script_keys(&mut self, at: Checkpoint) -> Vec<KeyEvent> {
        let keys = &mut self.script_keys;
        let events = match at {
            Checkpoint::LevelOpens if self.stepping => {
                self.passing = true;
                keys.releases().collect()
            }
            Checkpoint::StepBegins => keys.take_for_step(),
            Checkpoint::Wait(wait) => match keys.take_for_poll() {
                // After the game is over no more steps come, so a script that holds a key for some steps would hang
                // here. Its keys are released for it.
                None if wait == Wait::Release && self.stepping && self.game.is_over() => {
                    keys.releases().collect()
                }
                event => Vec::from_iter(event),
            },
            // Unless it is stepping, keys are delivered during a delay, as on a PC. A tap is then over before the
            // game next looks at the keyboard.
            Checkpoint::Delay(_) | Checkpoint::RulesDelay(_) if !self.stepping => keys.take_for_step(),
            _ => Vec::new(),
        };
        events.iter().for_each(|event| keys.note_delivered(*event));
        events
    }

    /// Lets time pass one timer tick at a time, because a sound effect may change its note at each tick.
    fn sleep(&mut self, until: u64) {
        while self.clock.time < until {
            self.clock.time = until.min(self.clock.next_tick());
            self.listen_now();
        }
    }

    fn listen_now(&mut self) {
        if let Some(tone) = self.game.take_tones(self.clock.ticks()).pop() {
            self.sound.push((self.clock.time, tone.map_or(Wave::Steady(false), square)));
        }
    }
}

/// Whether this is a loop whose passes depend only on the keys and the timer's count.
fn only_waits(at: Checkpoint) -> bool {
    use Wait::*;
    matches!(
        at,
        Checkpoint::Wait(
            Release
                | Title
                | Pause
                | Menu
                | Page
                | Registration
                | Joystick
                | Question
                | Boss
                | Farewell
                | Caption
        )
    )
}
