//! The speaker, which follows timer 2's output ANDed with a bit of port B.

use super::{Board, SPEAKER_TIMER};
use crate::chips::pit::Wave;
use crate::event::Event;

const TIMER_GATE: u8 = 0x01;
const SPEAKER_DATA: u8 = 0x02;
const CONNECTED: u8 = TIMER_GATE | SPEAKER_DATA;
const REFRESH_TOGGLE: u8 = 0x10;
const TIMER_OUTPUT: u8 = 0x20;
/// PIT clocks between memory refreshes, as the BIOS programs timer 1.
const REFRESH_PERIOD: u64 = 18;

impl Board {
    /// Bits 4 (the refresh toggle) and 5 (timer 2's output) read as on an AT. Programs use them for short
    /// delays.
    pub(super) fn read_port_b(&self, now: u64) -> u8 {
        let refresh = if now / REFRESH_PERIOD % 2 == 1 { REFRESH_TOGGLE } else { 0 };
        let output = if self.pit.counters[SPEAKER_TIMER].output(now) { TIMER_OUTPUT } else { 0 };
        self.port_b & !(REFRESH_TOGGLE | TIMER_OUTPUT) | refresh | output
    }

    pub(super) fn write_port_b(&mut self, value: u8, now: u64) {
        let before = std::mem::replace(&mut self.port_b, value);
        if (before ^ value) & CONNECTED != 0 {
            self.pit.counters[SPEAKER_TIMER].set_gate(value & TIMER_GATE != 0, now);
            self.report_speaker(now);
            if before & CONNECTED == CONNECTED {
                self.event_queue.push(Event::Tone { at: now, divisor: None });
            }
        }
    }

    pub(super) fn report_tone(&mut self, divisor: u16, now: u64) {
        if self.port_b & CONNECTED == CONNECTED {
            self.event_queue.push(Event::Tone { at: now, divisor: Some(divisor) });
        }
    }

    pub fn report_speaker(&mut self, now: u64) {
        if self.event_queue.listening {
            let on = self.port_b & SPEAKER_DATA != 0;
            let wave = if on { self.pit.counters[SPEAKER_TIMER].wave(now) } else { Wave::Steady(false) };
            self.event_queue.push(Event::Speaker { at: now, wave });
        }
    }
}
