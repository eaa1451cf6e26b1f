//! What a running machine tells its host.

/// The rate of the timer chip's input, which is the unit of time in sound events.
pub const PIT_HZ: u64 = 1_193_182;

/// Something that the host may want to show, play or store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Bytes written to redirected standard output.
    Output(Vec<u8>),
    /// Drive C: changed in a way that a live run should repeat on the host.
    Drive(crate::drive::Change),
    /// A remark for the user, such as an unsupported call. Each is made once.
    Notice(String),
    /// The speaker's line from `at` on, in PIT clocks since power-on. Only while listening.
    Speaker { at: u64, wave: Wave },
    /// A count was loaded into timer 2 with the speaker connected, or (`None`) it was disconnected.
    Tone { at: u64, divisor: Option<u16> },
}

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
