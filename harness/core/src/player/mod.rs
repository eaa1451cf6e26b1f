//! Plays a [`Runner`] for a front end: first a script, then live input, up to a time limit. The user can pause it,
//! and rewind it if it is [`Rewindable`](crate::runner::Rewindable).

mod held;
mod history;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::Result;

use crate::controls::{ControlEvent, Hotkey};
use crate::input::Input;
use crate::runner::{Progress, Runner};
use crate::script::{Cursor, Script, Status};
use held::Held;
use history::History;

/// How many times faster than play time runs backwards.
const REWIND_SPEED: u32 = 2;

/// Feeds a script and live input to a runner. It never sleeps: the front end says how much time has passed, and
/// then takes the runner's pictures and sound.
pub struct Player {
    script: Option<(Script, Cursor)>,
    /// The emulated time that has been asked for so far. The runner may be an instruction beyond it.
    time: Duration,
    end: Duration,
    paused: bool,
    rewinding: bool,
    /// `None` unless rewinding is allowed.
    history: Option<History>,
    has_jumped: bool,
    /// What the user holds, and what the runner has been told. They differ after a pause or rewinding.
    held: Held,
    given: Held,
}

impl Player {
    /// `limit` counts from the runner's present time.
    pub fn new(runner: &dyn Runner, script: Option<Script>, limit: Option<Duration>) -> Player {
        let time = runner.now();
        Player {
            script: script.map(|script| (script, Cursor::new(time))),
            time,
            end: limit.map_or(Duration::MAX, |limit| time + limit),
            paused: false,
            rewinding: false,
            history: None,
            has_jumped: false,
            held: Held::default(),
            given: Held::default(),
        }
    }

    /// Keeps snapshots of live play, so that it can be rewound.
    pub fn with_rewind(self) -> Player {
        Player { history: Some(History::default()), ..self }
    }

    /// Lets `elapsed` of emulated time pass, or none while paused, or goes back while rewinding.
    /// [`Status::Finished`] comes once, when the script is over; to go on with live input after that, call
    /// [`Runner::hand_over`].
    pub fn tick(&mut self, runner: &mut dyn Runner, elapsed: Duration) -> Result<Status> {
        if self.rewinding {
            self.go_back(runner, elapsed.saturating_mul(REWIND_SPEED))?;
        }
        if self.is_stopped() {
            return Ok(Status::Playing);
        }
        self.give_held(runner)?;
        let is_remembered = !runner.rewindable().is_some_and(|it| it.is_idle()) && self.remember(runner);
        self.time = self.end.min(self.time.saturating_add(elapsed));
        let status = match &mut self.script {
            Some((script, cursor)) => cursor.play(script, runner, self.time)?,
            None if runner.pass_time(self.time)? == Progress::Ended => Status::Ended,
            None => Status::Playing,
        };
        if let Some(history) = self.history.as_mut().filter(|_| is_remembered) {
            history.extend_to(runner.now());
        }
        self.script.take_if(|_| status != Status::Playing);
        Ok(if status == Status::Playing && self.time == self.end { Status::Ended } else { status })
    }

    /// Whether there is a script that has not been played to its end.
    pub fn is_scripted(&self) -> bool {
        self.script.is_some()
    }

    /// Gives live input, which is dropped while a script plays. During a pause or rewinding it is only noted, and
    /// afterwards the runner is told which keys and buttons are then held.
    pub fn input(&mut self, runner: &mut dyn Runner, input: &Input) -> Result<()> {
        if self.is_scripted() {
            return Ok(());
        }
        if !self.is_stopped() {
            self.give_held(runner)?;
            self.give(runner, input)?;
        }
        self.held.note(input);
        Ok(())
    }

    /// Acts on a key, or on the hotkey for pausing or rewinding. The other hotkeys are the front end's to act on.
    pub fn control(&mut self, runner: &mut dyn Runner, event: ControlEvent) -> Result<()> {
        match event {
            ControlEvent::Key(event) => self.input(runner, &Input::Key(event))?,
            ControlEvent::Hotkey { hotkey: Hotkey::Pause, pressed } => self.paused ^= pressed,
            ControlEvent::Hotkey { hotkey: Hotkey::Rewind, pressed } => {
                self.rewinding = pressed && self.can_rewind(runner);
            }
            ControlEvent::Hotkey { .. } => {}
        }
        Ok(())
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn is_rewinding(&self) -> bool {
        self.rewinding
    }

    pub fn can_rewind(&self, runner: &mut dyn Runner) -> bool {
        self.history.is_some() && !self.is_scripted() && runner.rewindable().is_some()
    }

    /// Whether rewinding has moved the runner's time since the last call. The front end must then start its sound
    /// afresh from [`Runner::now`], before it takes any more. Rewinding itself is silent.
    pub fn take_jump(&mut self) -> bool {
        std::mem::take(&mut self.has_jumped)
    }

    /// Carries on from a state that has just been loaded, with all keys released. What came before it can no longer
    /// be rewound to.
    pub fn resync(&mut self, runner: &dyn Runner) {
        self.history.iter_mut().for_each(|history| *history = History::default());
        self.follow_jump(runner);
    }

    fn follow_jump(&mut self, runner: &dyn Runner) {
        (self.time, self.end) = (runner.now(), runner.now().saturating_add(self.end - self.time));
        self.given = Held::default();
    }

    fn is_stopped(&self) -> bool {
        self.paused || self.rewinding
    }

    fn give_held(&mut self, runner: &mut dyn Runner) -> Result<()> {
        self.given.changes_to(&self.held).iter().try_for_each(|input| self.give(runner, input))
    }

    fn give(&mut self, runner: &mut dyn Runner, input: &Input) -> Result<()> {
        self.remember(runner);
        self.given.note(input);
        runner.live_input(input)
    }

    /// Makes sure that the present can be rewound to. Returns false if no history is kept.
    fn remember(&mut self, runner: &mut dyn Runner) -> bool {
        let (now, is_live) = (runner.now(), !self.is_scripted());
        let both = self.history.as_mut().filter(|_| is_live).zip(runner.rewindable());
        both.map(|(history, runner)| history.prepare(runner, now)).is_some()
    }

    fn go_back(&mut self, runner: &mut dyn Runner, time: Duration) -> Result<()> {
        let now = runner.now();
        if let Some((history, rewindable)) = self.history.as_mut().zip(runner.rewindable())
            && history.go_back(rewindable, now, time)?
        {
            self.follow_jump(runner);
            self.has_jumped = true;
        }
        Ok(())
    }
}
