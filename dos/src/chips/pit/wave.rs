//! The shape of a timer's output over time, from which the host can compute the speaker's samples.

/// The level of an output line as a function of the PIT clocks `t` since its event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wave {
    Steady(bool),
    /// High while `(phase + t) % period < high`.
    Periodic {
        period: u32,
        high: u32,
        phase: u32,
    },
    /// High, except while `after <= t < after + low_for`.
    Pulse {
        after: u32,
        low_for: u32,
    },
}

impl Wave {
    /// The level `elapsed` PIT clocks after the wave's event.
    pub fn level(self, elapsed: u64) -> bool {
        match self {
            Wave::Steady(level) => level,
            Wave::Periodic { period, high, phase } => {
                (u64::from(phase) + elapsed).checked_rem(period.into()).is_none_or(|at| at < high.into())
            }
            Wave::Pulse { after, low_for } => {
                elapsed.checked_sub(after.into()).is_none_or(|since| since >= low_for.into())
            }
        }
    }
}
