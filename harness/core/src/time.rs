//! Emulated time: as users write it, and in CPU clocks.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

/// The longest time that a user may give: a year. The fastest CPU clock can still count that in 64 bits.
const MAX_SECONDS: f64 = 31_536_000.0;
const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// The time of a CPU clock since power-on. Up to 1 GHz, [`clock_at`] is its exact inverse.
pub fn time_at(clock: u64, clock_hz: u64) -> Duration {
    Duration::from_nanos((u128::from(clock) * NANOS_PER_SECOND / u128::from(clock_hz)) as u64)
}

/// The first clock that is not before `time`.
pub fn clock_at(time: Duration, clock_hz: u64) -> u64 {
    let clock = time.as_nanos().saturating_mul(clock_hz.into()).div_ceil(NANOS_PER_SECOND);
    clock.try_into().unwrap_or(u64::MAX)
}

/// A number of seconds, or a time with units, such as `2s`, `500 ms` or `1m 30s`.
pub fn seconds(text: &str) -> Result<Duration> {
    let zero = if text.starts_with('.') { "0" } else { "" };
    let with_units = || format!("{zero}{}", text.to_lowercase()).parse::<jiff::SignedDuration>().ok();
    let seconds = text.parse().ok().or_else(|| Some(with_units()?.as_secs_f64()));
    let seconds = seconds.filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds)).with_context(|| {
        format!("`{text}` is not a number of seconds from 0 to {MAX_SECONDS}, such as 2.5, 2s or 500ms")
    })?;
    Ok(Duration::from_secs_f64(seconds))
}

/// Converts a CPU speed from megahertz to hertz, and refuses one that is out of range.
pub fn clock_hz(mhz: f64) -> Result<u64> {
    ensure!((0.1..=10_000.0).contains(&mhz), "the clock must be from 0.1 to 10000 MHz");
    Ok((mhz * 1e6).round() as u64)
}
