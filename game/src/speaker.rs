//! The PC speaker: effects, which the timer's handler plays a tick at a time, and the notes of tunes.

use crate::assets::Attached;
use crate::clock::{Clock, ClockSite, TICKS_PER_DAY};
use crate::{Assets, Effect};

/// What Turbo Pascal's `Sound` divides by the pitch.
const TIMER_HERTZ: u32 = 1_193_181;

/// Effects are played lazily: each call first catches up with the timer ticks that have passed since the last.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct SoundPlayer {
    #[serde(skip)]
    pub(crate) assets: Attached<Assets>,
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

impl SoundPlayer {
    pub(crate) fn new(on: bool) -> Self {
        Self { on, ..Self::default() }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.on
    }

    /// Switches sound on or off. That does not end a note that is sounding, so in the menu the note goes on.
    pub(crate) fn switch(&mut self, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(ClockSite::Speaker));
        self.on = !self.on;
    }

    pub(crate) fn play_if_idle(&mut self, effect: Option<Effect>, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(ClockSite::Footstep));
        if let Some(effect) = effect.filter(|_| !self.playing) {
            self.play(effect, clock);
        }
    }

    pub(crate) fn stop_effect(&mut self, clock: &mut dyn Clock) {
        self.play(Effect::Silence, clock);
    }

    /// Starts an effect at the next tick, in place of any other.
    ///
    /// The original leaves interrupts enabled here. If the timer ticks after the position is reset but before the
    /// effect is changed, the old effect's first note is played in place of the new one's.
    pub(crate) fn play(&mut self, effect: Effect, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(ClockSite::EffectRewinds));
        (self.next_note, self.ticks_left) = (0, 1);
        self.catch_up(clock.ticks(ClockSite::EffectChanges));
        self.effect = effect;
        self.catch_up(clock.ticks(ClockSite::EffectStarts));
        self.playing = true;
    }

    /// Starts a note of a tune. Tunes play even with sound off.
    pub(crate) fn sound(&mut self, hertz: u16, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(ClockSite::Speaker));
        self.start_tone(hertz);
    }

    /// Ends the note that is sounding. An effect goes on with its next one.
    pub(crate) fn hush(&mut self, clock: &mut dyn Clock) {
        self.catch_up(clock.ticks(ClockSite::Speaker));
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
