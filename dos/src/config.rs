//! The choices that are fixed when a machine is built: its adapter, clock rate, font and start time.

/// The video adapter, with a colour monitor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Adapter {
    Cga,
    /// With 256 KB and an enhanced display.
    #[default]
    Ega,
    Vga,
}

/// A date and a time of day, in no time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateTime {
    pub year: u16,
    /// From 1.
    pub month: u8,
    /// From 1.
    pub day: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
}

impl Default for DateTime {
    fn default() -> Self {
        Self { year: 1992, month: 1, day: 1, hour: 0, minute: 0, second: 0 }
    }
}

/// Everything that is fixed at power-on. Start from [`Config::default`] and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    pub adapter: Adapter,
    /// The CPU's clock.
    pub clock_hz: u64,
    /// 256 8x8 glyphs to use in place of the built-in ones.
    pub font: Option<[u8; 2048]>,
    pub start: DateTime,
    /// Whether handles 0 and 1 are files, fed and drained by the host, rather than CON.
    pub redirected: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            adapter: Adapter::default(),
            clock_hz: 40_000_000,
            font: None,
            start: DateTime::default(),
            redirected: false,
        }
    }
}
