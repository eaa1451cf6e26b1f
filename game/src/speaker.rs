//! The PC speaker: effects, which the timer's handler plays a tick at a time, and the notes of tunes.

use std::sync::Arc;

use crate::clock::{Clock, Reading, TICKS_PER_DAY};
use crate::{Assets, Effect};

/// What Turbo Pascal's `Sound` divides by the pitch.
const TIMER_HERTZ: u32 = 1_193_181;

/// The ticks that have passed are played only when something could notice them.
#[derive(Clone, Debug)]
pub(crate) struct Speaker {
    assets: Arc<Assets>,
    on: bool,
    sounding: bool,
    /// The last tick played.
    tick: u32,
    effect: Effect,
    playing: bool,
    next_note: usize,
    ticks_left: u8,
    tones: Vec<Option<u16>>,
}

impl Speaker {
    pub(crate) fn new(assets: Arc<Assets>, on: bool) -> Self {
        let tones = Vec::new();
        Self {
            assets,
            on,
            sounding: false,
            tick: 0,
            effect: Effect::Silence,
            playing: false,
            next_note: 0,
            ticks_left: 0,
            tones,
        }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.on
    }

    /// Switching off does not end the note that is sounding, which the menu therefore leaves to drone on.
    pub(crate) fn switch(&mut self, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(Reading::Speaker));
        self.on = !self.on;
    }

    pub(crate) fn play_if_idle(&mut self, effect: Option<Effect>, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(Reading::Footstep));
        if let Some(effect) = effect.filter(|_| !self.playing) {
            self.play(effect, clock);
        }
    }

    pub(crate) fn stop_effect(&mut self, clock: &mut dyn Clock) {
        self.play(Effect::Silence, clock);
    }

    /// Starts an effect at the next tick, in place of any other.
    ///
    /// The original leaves interrupts on here. A tick half-way plays the old effect's first note for the new one's.
    pub(crate) fn play(&mut self, effect: Effect, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(Reading::EffectRewinds));
        (self.next_note, self.ticks_left) = (0, 1);
        self.catch_up(clock.ticks(Reading::EffectChanges));
        self.effect = effect;
        self.catch_up(clock.ticks(Reading::EffectStarts));
        self.playing = true;
    }

    /// Tunes play even with sound off.
    pub(crate) fn sound(&mut self, hertz: u16, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(Reading::Speaker));
        self.start_tone(hertz);
    }

    /// Ends the note that is sounding. An effect goes on with its next one.
    pub(crate) fn hush(&mut self, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(Reading::Speaker));
        self.stop_tone();
    }

    pub(crate) fn take_tones(&mut self, ticks: u32) -> Vec<Option<u16>> {
        self.catch_up(ticks);
        std::mem::take(&mut self.tones)
    }

    /// A pitch too low for the timer changes nothing.
    fn start_tone(&mut self, hertz: u16) {
        if let Some(Ok(divisor)) = TIMER_HERTZ.checked_div(hertz.into()).map(u16::try_from) {
            self.sounding = true;
            self.tones.push(Some(divisor));
        }
    }

    fn stop_tone(&mut self) {
        if std::mem::take(&mut self.sounding) {
            self.tones.push(None);
        }
    }

    fn catch_up(&mut self, ticks: u32) {
        // The BIOS starts its count again at midnight.
        let mut due = (i64::from(ticks) - i64::from(self.tick)).rem_euclid(TICKS_PER_DAY.into());
        self.tick = ticks;
        while due > 0 && self.playing {
            self.play_tick();
            due -= 1;
        }
    }

    fn play_tick(&mut self) {
        self.ticks_left = self.ticks_left.saturating_sub(1);
        self.playing = self.on;
        if !self.on || self.ticks_left > 0 {
            return;
        }
        self.stop_tone();
        match self.assets.effect(self.effect).get(self.next_note).copied() {
            Some(note) => {
                (self.next_note, self.ticks_left) = (self.next_note + 1, note.ticks);
                self.start_tone(note.hz);
            }
            None => self.playing = false,
        }
    }
}
