//! Between the rules and the rest: keys and times go in, and events come out to be shown and heard.
//!
//! The rules cannot stop half-way, yet the options `FIP` and `FZAP` freeze the game inside them. So a part of
//! a step that meets a freeze is thrown away from there on, and run again after it with the answers it was given.

use std::collections::VecDeque;

use super::Task::{self, Await, AwaitRelease, Do, Stop, Timed};
use super::wait::KeyWait;
use super::{Checkpoint, Game, Wait};
use crate::Options;
use crate::clock::{Clock, Reading};
use crate::keyboard::{ESCAPE, Keyboard};
use crate::rules::{Event, Host, Keys, Moment, Pose, Time};
use crate::screens::{Counter, Notice};

#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    /// The two halves of a step.
    Figures,
    Consequences,
    /// What follows a death.
    Collapse,
    WandOut,
}

/// What has passed between the rules and the game in this part.
#[derive(Clone, Debug, Default)]
pub(super) struct Exchange {
    keys: Option<Keys>,
    times: Vec<u32>,
    /// How many events have been taken. Those not yet shown are `unshown`.
    events: usize,
    unshown: VecDeque<Event>,
}

struct Relay<'a> {
    exchange: &'a mut Exchange,
    keyboard: &'a mut Keyboard,
    clock: &'a mut dyn Clock,
    options: &'a Options,
    /// How many times and events this run has got through.
    times: usize,
    events: usize,
    frozen: bool,
}

fn freezes(event: Event, options: &Options) -> bool {
    event == Event::ImplosionFrame && options.has("FIP") || event == Event::Zap && options.has("FZAP")
}

impl Relay<'_> {
    fn time(&mut self, read: impl FnOnce(&mut dyn Clock) -> u32) -> u32 {
        if self.times == self.exchange.times.len() && !self.frozen {
            self.exchange.times.push(read(self.clock));
        }
        self.times += 1;
        self.exchange.times.get(self.times - 1).copied().unwrap_or_default()
    }
}

impl Host for Relay<'_> {
    fn poll(&mut self) -> Keys {
        *self.exchange.keys.get_or_insert_with(|| self.keyboard.poll())
    }

    fn now(&mut self, moment: Moment) -> Time {
        self.time(|clock| clock.hundredths(Reading::Rules(moment))) as Time
    }

    fn ticks(&mut self) -> u16 {
        self.time(|clock| clock.ticks(Reading::Edge)) as u16
    }

    fn emit(&mut self, event: Event) {
        if self.events == self.exchange.events && !self.frozen {
            self.exchange.events += 1;
            self.exchange.unshown.push_back(event);
            self.frozen = freezes(event, self.options);
        }
        self.events += 1;
    }
}

impl Game {
    pub(super) fn run_rules(&mut self, part: Part, clock: &mut dyn Clock) {
        let Self { world, exchange, keyboard, options, .. } = self;
        let before = (options.has("FIP") || options.has("FZAP")).then(|| world.clone());
        let mut relay = Relay { exchange, keyboard, clock, options, times: 0, events: 0, frozen: false };
        match part {
            Part::Figures => world.move_figures(&mut relay),
            Part::Consequences => world.settle(&mut relay),
            Part::Collapse => world.fairy.strike(Pose::DYING, &mut relay),
            Part::WandOut => world.put_wand_out(&mut relay),
        }
        if let Some(before) = before.filter(|_| relay.frozen) {
            self.world = before;
            self.then([Task::Rules(part)]);
        } else {
            (exchange.keys, exchange.events) = (None, 0);
            exchange.times.clear();
        }
        self.show_events(clock);
    }

    fn show_events(&mut self, clock: &mut dyn Clock) {
        while let Some(event) = self.exchange.unshown.pop_front() {
            match event {
                Event::Delay(time) => {
                    return self.then([Stop(Checkpoint::RulesDelay(time)), Timed(Self::show_events)]);
                }
                Event::ImplosionFrame if freezes(event, &self.options) => {
                    let forget = Do(|game| game.keyboard.forget_last());
                    self.then([AwaitRelease, Await(KeyWait::any(Wait::Freeze)), forget]);
                }
                Event::Zap if freezes(event, &self.options) => {
                    self.then([Await(KeyWait::held(Wait::Freeze, ESCAPE))])
                }
                Event::Effect(effect) => self.speaker.play(effect, clock),
                Event::Footstep(effect) => self.speaker.play_if_idle(effect, clock),
                Event::SwitchSound => {
                    self.speaker.switch(clock);
                    self.speaker.hush(clock);
                    self.display.notice(Notice::Sound(self.speaker.is_on()));
                }
                Event::SlowCrabs(slow) => self.display.notice(Notice::SlowCrabs(slow)),
                Event::Lives(count) => self.display.counter(Counter::Lives, count),
                Event::Pennies(count) => self.display.counter(Counter::Pennies, count),
                Event::Pattern(object) => self.display.wand_pattern(object),
                Event::ScanEnds(object) => self.display.mend_wand_pattern(object),
                Event::Key(held) => self.display.key(held),
                Event::WarpKey(held) => self.display.warp_key(held),
                _ => self.display.draw(event),
            }
        }
    }
}
