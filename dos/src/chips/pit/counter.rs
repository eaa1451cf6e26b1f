//! One of the timer's three counters.

use self::CounterMode::*;
use super::Wave;
use crate::saved::{stored_struct, v1};

const CONTROL_BITS: u8 = 0x3F;
const COUNTS: std::ops::RangeInclusive<u32> = 1..=0x1_0001;
const BCD: u8 = 0x01;
const STATUS_NULL_COUNT: u8 = 0x40;
const STATUS_OUTPUT: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CounterMode {
    TerminalCount,
    OneShot,
    Rate,
    Square,
    SoftwareStrobe,
    HardwareStrobe,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ReadWriteMode {
    Low,
    High,
    Both,
}

/// A count that has been loaded and is running down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Countdown {
    count: u32,
    since: u64,
    /// Clocks already counted at `since`.
    head_start: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counter {
    control: u8,
    gate_low: bool,
    /// The count register: what was last written in full, with 0 taken as the largest count.
    pub written: Option<u32>,
    run: Option<Countdown>,
    /// The value that the counter reads while it is stopped.
    resting_value: u16,
    /// A count that was written in mid-period. It takes over at the end of that period, or half of a square
    /// wave.
    next_run: Option<Countdown>,
    written_low: Option<u8>,
    reads_high_next: bool,
    latched_count: Option<u16>,
    latched_status: Option<u8>,
}

stored_struct!(Countdown => v1::Countdown { count, since, head_start }, "the timer", |run| {
    COUNTS.contains(&run.count) && run.since.max(run.head_start) < 1 << 62
});
stored_struct!(Counter => v1::Counter {
    control, gate_low, written, run, resting_value, next_run, written_low, reads_high_next, latched_count,
    latched_status,
}, "the timer", |counter| counter.written.is_none_or(|count| COUNTS.contains(&count)));

impl Counter {
    pub fn mode(&self) -> CounterMode {
        match self.control >> 1 & 7 {
            0 => TerminalCount,
            1 => OneShot,
            2 | 6 => Rate,
            3 | 7 => Square,
            4 => SoftwareStrobe,
            _ => HardwareStrobe,
        }
    }

    pub fn program(&mut self, control: u8, now: u64) {
        let (gate_low, resting_value) = (self.gate_low, self.value(now));
        *self = Self { control: control & CONTROL_BITS, gate_low, resting_value, ..Self::default() };
    }

    /// Writes a byte of the count. Returns the whole count once its last byte has been written.
    pub fn write(&mut self, byte: u8, now: u64) -> Option<u16> {
        let bytes = match (self.access(), self.written_low.take()) {
            (ReadWriteMode::Low, _) => [byte, 0],
            (ReadWriteMode::High, _) => [0, byte],
            (ReadWriteMode::Both, Some(low)) => [low, byte],
            (ReadWriteMode::Both, None) => {
                self.written_low = Some(byte);
                if self.mode() == TerminalCount {
                    self.stop(now);
                }
                return None;
            }
        };
        let raw = u16::from_le_bytes(bytes);
        self.load(raw, now);
        Some(raw)
    }

    pub fn read(&mut self, now: u64) -> u8 {
        if let Some(status) = self.latched_status.take() {
            return status;
        }
        let [low, high] = self.latched_count.unwrap_or_else(|| self.value(now)).to_le_bytes();
        let access = self.access();
        let byte = if access == ReadWriteMode::High || self.reads_high_next { high } else { low };
        self.reads_high_next = access == ReadWriteMode::Both && !self.reads_high_next;
        if !self.reads_high_next {
            self.latched_count = None;
        }
        byte
    }

    pub fn latch_count(&mut self, now: u64) {
        self.latched_count = self.latched_count.or(Some(self.value(now)));
    }

    pub fn latch_status(&mut self, now: u64) {
        let output = if self.output(now) { STATUS_OUTPUT } else { 0 };
        let loaded = self.run.is_some() && self.reload_time().is_none_or(|time| time <= now);
        let null_count = if loaded { 0 } else { STATUS_NULL_COUNT };
        self.latched_status = self.latched_status.or(Some(output | null_count | self.control));
    }

    pub fn set_gate(&mut self, high: bool, now: u64) {
        if self.gate_low != high {
            return;
        }
        match (self.mode(), high) {
            (TerminalCount | SoftwareStrobe, _) => {
                self.run =
                    self.run.map(|run| Countdown { since: now, head_start: self.elapsed(run, now), ..run });
            }
            (Rate | Square, false) => self.stop(now),
            (OneShot | HardwareStrobe, false) => {}
            (_, true) => self.start(now),
        }
        self.gate_low = !high;
    }

    /// When a count written in mid-period takes over, changing [`Counter::wave`].
    pub fn reload_time(&self) -> Option<u64> {
        self.next_run.map(|run| run.since)
    }

    /// Lets a count written in mid-period take over, if its time has come.
    pub fn settle(&mut self, now: u64) {
        if let Some(run) = self.next_run.take_if(|run| run.since <= now) {
            self.run = Some(run);
        }
    }

    pub fn output(&self, now: u64) -> bool {
        self.wave(now).level(0)
    }

    /// The output from `now` on.
    pub fn wave(&self, now: u64) -> Wave {
        let mode = self.mode();
        let Some(run) = self.run_at(now) else { return Wave::Steady(mode != TerminalCount) };
        let (count, elapsed) = (run.count, self.elapsed(run, now));
        let left = u64::from(count).checked_sub(elapsed).map(|left| left as u32);
        let phase = (elapsed % u64::from(count)) as u32;
        match (mode, left) {
            // A count of 1 is illegal here, and gives no wave.
            (Rate, _) if count == 1 => Wave::Steady(true),
            (Rate, _) => Wave::Periodic { period: count, high: count - 1, phase },
            (Square, _) => Wave::Periodic { period: count, high: count.div_ceil(2), phase },
            (TerminalCount, Some(1..)) if self.gate_low => Wave::Steady(false),
            (TerminalCount | OneShot, Some(low_for @ 1..)) => Wave::Pulse { after: 0, low_for },
            (SoftwareStrobe, _) if self.gate_low => Wave::Steady(true),
            (SoftwareStrobe | HardwareStrobe, Some(after)) => Wave::Pulse { after, low_for: 1 },
            _ => Wave::Steady(true),
        }
    }

    /// When the output next rises, unless the counter is reloaded first.
    pub fn next_rise(&self, now: u64) -> Option<u64> {
        match self.wave(now) {
            Wave::Steady(_) => None,
            Wave::Periodic { period, phase, .. } => Some(now + u64::from(period - phase)),
            Wave::Pulse { after, low_for } => Some(now + u64::from(after + low_for)),
        }
    }

    /// The counting element, in BCD if so programmed.
    pub fn value(&self, now: u64) -> u16 {
        let Some(run) = self.run_at(now) else { return self.resting_value };
        let (count, elapsed, modulus) =
            (u64::from(run.count), self.elapsed(run, now), u64::from(self.modulus()));
        let value = match self.mode() {
            Rate => count - elapsed % count,
            // Each half of the wave counts the whole count down, by twos.
            Square => (count & !1) - 2 * (elapsed % count % count.div_ceil(2)),
            _ => count + modulus - elapsed % modulus,
        };
        let value = (value % modulus) as u16;
        if self.control & BCD == 0 {
            return value;
        }
        (0..4).map(|place| (value / 10u16.pow(place) % 10) << (4 * place)).sum()
    }

    fn load(&mut self, raw: u16, now: u64) {
        let base: u32 = if self.control & BCD == 0 { 16 } else { 10 };
        let count = match (0..4).map(|place| u32::from(raw >> (4 * place) & 15) * base.pow(place)).sum() {
            0 => self.modulus(),
            // A square wave counts down by twos, so it misses the end of a count of 1 and runs all the way
            // round. Intel only forbids the count; MAME's authors found the effect by experiment.
            1 if self.mode() == Square => self.modulus() + 1,
            count => count,
        };
        self.settle(now);
        self.written = Some(count);
        match (self.mode(), self.wave(now)) {
            (OneShot | HardwareStrobe, _) => {}
            (Square, Wave::Periodic { high, phase, .. }) if phase < high => {
                let since = now + u64::from(high - phase);
                self.next_run = Some(Countdown { count, since, head_start: count.div_ceil(2).into() });
            }
            (_, Wave::Periodic { period, phase, .. }) => {
                self.next_run =
                    Some(Countdown { count, since: now + u64::from(period - phase), head_start: 0 });
            }
            (Rate | Square, _) if self.gate_low => self.resting_value = raw,
            _ => self.start(now),
        }
    }

    fn start(&mut self, now: u64) {
        self.run = self.written.map(|count| Countdown { count, since: now, head_start: 0 });
        self.next_run = None;
    }

    fn stop(&mut self, now: u64) {
        self.resting_value = self.value(now);
        (self.run, self.next_run) = (None, None);
    }

    fn run_at(&self, now: u64) -> Option<Countdown> {
        self.next_run.filter(|run| run.since <= now).or(self.run)
    }

    fn elapsed(&self, run: Countdown, now: u64) -> u64 {
        let paused = self.gate_low && matches!(self.mode(), TerminalCount | SoftwareStrobe);
        run.head_start + if paused { 0 } else { now.saturating_sub(run.since) }
    }

    fn access(&self) -> ReadWriteMode {
        match self.control >> 4 {
            1 => ReadWriteMode::Low,
            2 => ReadWriteMode::High,
            _ => ReadWriteMode::Both,
        }
    }

    fn modulus(&self) -> u32 {
        if self.control & BCD == 0 { 0x1_0000 } else { 10_000 }
    }
}
