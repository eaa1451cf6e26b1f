//! A battery-backed clock, reached only through the BIOS.

use crate::config::DateTime;
use crate::date::Date;
use crate::saved::{stored_struct, v1, v2};

const SECONDS_A_DAY: u64 = 24 * 60 * 60;

/// The clock stores the time that it was last set to, and adds the time since. Every `now` is in seconds since
/// power-on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rtc {
    set_at: u64,
    /// What it was set to.
    date: Date,
    second_of_day: u64,
}

stored_struct!(Rtc => v1::Rtc { set_at, date, second_of_day }, "the battery clock", |rtc| {
    rtc.second_of_day <= u32::MAX.into()
});
stored_struct!(Alarm => v2::Alarm { second_of_day, rung });

/// A time of day at which the BIOS calls INT 4Ah.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Alarm {
    pub second_of_day: u64,
    /// INT 4Ah has been called, and the alarm's second is not yet over.
    pub rung: bool,
}

/// Converts hours, minutes and seconds to seconds since midnight.
pub(crate) fn second_of_day(time: [u8; 3]) -> u64 {
    time.into_iter().fold(0, |sum, part| sum * 60 + u64::from(part))
}

impl Rtc {
    pub fn new(start: DateTime) -> Self {
        let mut rtc = Self { set_at: 0, date: Date::at_power_on(start), second_of_day: 0 };
        rtc.set_time([start.hour, start.minute, start.second], 0);
        rtc
    }

    pub fn second_of_day(&self, now: u64) -> u64 {
        self.seconds(now) % SECONDS_A_DAY
    }

    pub fn date(&self, now: u64) -> Date {
        (0..self.seconds(now) / SECONDS_A_DAY % Date::DAYS).fold(self.date, |date, _| date.next())
    }

    /// Takes hours, minutes and seconds.
    pub fn set_time(&mut self, time: [u8; 3], now: u64) {
        *self = Self { set_at: now, date: self.date(now), second_of_day: second_of_day(time) };
    }

    pub fn set_date(&mut self, date: Date, now: u64) {
        *self = Self { set_at: now, date, second_of_day: self.second_of_day(now) };
    }

    fn seconds(&self, now: u64) -> u64 {
        self.second_of_day + now.saturating_sub(self.set_at)
    }
}
