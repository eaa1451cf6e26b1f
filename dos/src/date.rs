//! Calendar dates in the range that DOS supports, 1980 to 2099.

use std::ops::RangeInclusive;

use crate::config::DateTime;
use crate::saved::{stored_struct, v1};

const YEARS: RangeInclusive<u16> = 1980..=2099;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

stored_struct!(Date => v1::Date { year, month, day }, "a date", |date| {
    Date::new(date.year, date.month, date.day).is_some()
});

impl Default for Date {
    fn default() -> Self {
        Self::FIRST
    }
}

impl Date {
    pub const FIRST: Self = Self { year: *YEARS.start(), month: 1, day: 1 };
    /// After this many days, [`Date::next`] comes back to where it started.
    pub const DAYS: u64 = 120 * 365 + 30;

    pub fn new(year: u16, month: u8, day: u8) -> Option<Self> {
        let valid =
            YEARS.contains(&year) && (1..=12).contains(&month) && (1..=days_in(year, month)).contains(&day);
        valid.then_some(Self { year, month, day })
    }

    pub fn at_power_on(start: DateTime) -> Self {
        Self::new(start.year, start.month, start.day).unwrap_or(Self::FIRST)
    }

    pub fn next(self) -> Self {
        Self::new(self.year, self.month, self.day + 1)
            .or(Self::new(self.year, self.month + 1, 1))
            .or(Self::new(self.year + 1, 1, 1))
            .unwrap_or(Self::FIRST)
    }

    /// The day of the week, where Sunday is 0. 1 January 1980 was a Tuesday.
    pub fn weekday(self) -> u8 {
        let years = u32::from(self.year - Self::FIRST.year);
        let months: u32 = (1..self.month).map(|month| u32::from(days_in(self.year, month))).sum();
        ((years * 365 + years.div_ceil(4) + months + u32::from(self.day) + 1) % 7) as u8
    }
}

fn days_in(year: u16, month: u8) -> u8 {
    match month {
        2 => 28 + u8::from(year.is_multiple_of(4)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
