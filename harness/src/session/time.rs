//! Between CPU clocks and emulated time. Up to 1 GHz, a clock survives the round trip.

use std::time::Duration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

pub(crate) fn time_at(clock: u64, clock_hz: u64) -> Duration {
    Duration::from_nanos((u128::from(clock) * NANOS_PER_SECOND / u128::from(clock_hz)) as u64)
}

/// The first clock that is not before `time`.
pub(crate) fn clock_at(time: Duration, clock_hz: u64) -> u64 {
    let clock = time.as_nanos().saturating_mul(clock_hz.into()).div_ceil(NANOS_PER_SECOND);
    clock.try_into().unwrap_or(u64::MAX)
}
