//! Runs the rules for the game: gives them keys and times, and turns their events into pictures and sound.
//!
//! The rules cannot stop half-way, yet the options `FIP` and `FZAP` freeze the game inside them. So everything that
//! the rules are told is logged. If a phase reaches a freeze, the world is rolled back to the start of the phase.
//! After the freeze the phase runs again: it is answered from the log, and goes on live where the log ends.

use super::task::Task::*;
use super::wait::KeyWait;
use super::{Checkpoint, Game, Wait};
use crate::Options;
use crate::clock::{Clock, ClockSite};
use crate::keyboard::{ESCAPE, KeyState};
use crate::rules::{Event, Host, Keys, Moment, Pose, Time};
use crate::screens::{Setting, StatusCounter};
use crate::storybook::{Notice, Storybook};

/// Far more events and times than any phase has. Rules that loop by mistake would fill the memory with them.
const MOST_REQUESTS: usize = 1 << 16;

/// One call into the rules.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum RulesPhase {
    /// The first half of a step.
    Figures,
    /// The second half.
    Consequences,
    /// The dead fairy takes her dying pose.
    Collapse,
    /// Her beam and halo are taken down.
    WandOut,
}

/// The keys and times that the rules were given in the current phase, and the events that they emitted.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct RulesLog {
    keys: Option<Keys>,
    times: Vec<u32>,
    /// How many events have been accepted. A second run of the phase emits them again, and they are then skipped.
    events: usize,
}

/// The [`Host`] for one run of a phase. Once `frozen`, it reads no clock and accepts no event.
struct LoggingHost<'a> {
    log: &'a mut RulesLog,
    keyboard: &'a mut KeyState,
    clock: &'a mut dyn Clock,
    options: &'a Options,
    /// The events that no earlier run has emitted.
    new_events: Vec<Event>,
    /// How many times this run has asked for, and how many events it has emitted.
    times: usize,
    events: usize,
    frozen: bool,
}

fn freezes(event: Event, options: &Options) -> bool {
    event == Event::ImplosionFrame && options.has("FIP") || event == Event::Zap && options.has("FZAP")
}

impl LoggingHost<'_> {
    fn time(&mut self, read: impl FnOnce(&mut dyn Clock) -> u32) -> u32 {
        if self.times == self.log.times.len() && !self.frozen {
            self.log.times.push(read(self.clock));
        }
        self.times += 1;
        assert!(self.times < MOST_REQUESTS, "the rules keep asking for the time");
        self.log.times.get(self.times - 1).copied().unwrap_or_default()
    }
}

impl Host for LoggingHost<'_> {
    fn poll(&mut self) -> Keys {
        *self.log.keys.get_or_insert_with(|| self.keyboard.poll())
    }

    fn now(&mut self, moment: Moment) -> Time {
        self.time(|clock| clock.hundredths(ClockSite::Rules(moment))) as Time
    }

    fn ticks(&mut self) -> u16 {
        self.time(|clock| clock.ticks(ClockSite::Edge)) as u16
    }

    fn emit(&mut self, event: Event) {
        if self.events == self.log.events && !self.frozen {
            self.log.events += 1;
            self.new_events.push(event);
            self.frozen = freezes(event, self.options);
        }
        self.events += 1;
        assert!(self.events < MOST_REQUESTS, "the rules keep emitting events");
    }
}

impl Game {
    pub(super) fn run_rules(&mut self, phase: RulesPhase, clock: &mut dyn Clock) {
        let Self { world, rules_log: log, keyboard, setup, .. } = self;
        let options = &setup.options;
        let before = (options.has("FIP") || options.has("FZAP")).then(|| world.clone());
        let mut host = LoggingHost {
            log,
            keyboard,
            clock,
            options,
            new_events: Vec::new(),
            times: 0,
            events: 0,
            frozen: false,
        };
        match phase {
            RulesPhase::Figures => world.move_figures(&mut host),
            RulesPhase::Consequences => world.settle(&mut host),
            RulesPhase::Collapse => world.fairy.set_pose(Pose::DYING, &mut host),
            RulesPhase::WandOut => world.put_wand_out(&mut host),
        }
        let LoggingHost { new_events, frozen, .. } = host;
        if let Some(before) = before.filter(|_| frozen) {
            self.world = before;
            self.schedule([Rules(phase)]);
        } else {
            (log.keys, log.events) = (None, 0);
            log.times.clear();
        }
        self.schedule(new_events.into_iter().map(Present));
    }

    /// Shows or plays an event, or makes the game wait if the event asks for that.
    pub(super) fn present(&mut self, event: Event, clock: &mut dyn Clock) {
        match event {
            Event::Delay(time) => self.schedule([Stop(Checkpoint::RulesDelay(time))]),
            Event::ImplosionFrame if freezes(event, &self.setup.options) => {
                self.screen.storybook(Storybook::next_picture);
                self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Freeze)), ForgetLastKey]);
            }
            Event::Zap if freezes(event, &self.setup.options) => {
                self.schedule([Await(KeyWait::held(Wait::Freeze, ESCAPE))])
            }
            Event::Effect(effect) => self.speaker.play(effect, clock),
            Event::Footstep(effect) => self.speaker.play_if_idle(effect, clock),
            Event::SwitchSound => {
                self.speaker.switch(clock);
                self.speaker.hush(clock);
                let is_on = self.speaker.is_on();
                self.screen.original(|display| display.notice(Setting::Sound(is_on)));
                self.screen.storybook(|storybook| storybook.notice(Notice::Sound(is_on)));
            }
            _ => self.draw(event),
        }
    }

    /// Shows an event, on the level or in the status bar.
    pub(super) fn draw(&mut self, event: Event) {
        self.screen.original(|display| match event {
            Event::SlowCrabs(slow) => display.notice(Setting::SlowCrabs(slow)),
            Event::Lives(count) => display.counter(StatusCounter::Lives, count),
            Event::Pennies(count) => display.counter(StatusCounter::Pennies, count),
            Event::Pattern(object) => display.wand_pattern(object),
            Event::ScanEnds(object) => display.mend_wand_pattern(object),
            Event::Key(held) => display.key(held),
            Event::WarpKey(held) => display.warp_key(held),
            _ => display.draw(event),
        });
        self.screen.storybook(|storybook| match event {
            Event::SlowCrabs(slow) => storybook.notice(Notice::SlowCrabs(slow)),
            _ => storybook.observe(event, &self.world),
        });
    }
}
