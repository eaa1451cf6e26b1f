//! The entries of a trace.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use dos::drive::{self, Contents, Read};
use dos::{Config, Wave};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::patch;
use crate::input::Input;
use crate::lockstep::compare::Rect;
use crate::origin::Origin;
use crate::rewrite::{BEGIN, END, EXIT, Reading};

/// The first entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub program: Origin,
    pub config: Config,
    /// The DOS command line.
    pub args: Vec<u8>,
    /// What the profile leaves out of [`Mark::masked`].
    pub ignored: Vec<Rect>,
}

/// Why there is a mark.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    /// One of the profile's points.
    Point(String),
    /// It was time to look at the screen.
    #[default]
    Frame,
    /// From here on keys arrive only at points and clock readings are noted, so a rewrite can follow.
    Lockstep(Opening),
    /// That is over.
    Free,
    /// The program ended with this code.
    Exit(u8),
    /// The recording ended before the program did.
    Stop,
}

impl Place {
    pub fn name(&self) -> &str {
        match self {
            Place::Point(name) => name,
            Place::Frame => "frame",
            Place::Lockstep(_) => "lockstep",
            Place::Free => "free",
            Place::Exit(_) => EXIT,
            Place::Stop => "stop",
        }
    }

    /// Whether the frame here was taken by the clock, or as the last.
    pub fn is_frame(&self) -> bool {
        matches!(self, Place::Frame | Place::Exit(_) | Place::Stop)
    }

    pub fn begins_step(&self) -> bool {
        matches!(self, Place::Point(name) if name == BEGIN)
    }

    pub fn ends_step(&self) -> bool {
        matches!(self, Place::Point(name) if name == END)
    }
}

/// The start conditions that a rewrite needs besides the header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub level: u8,
    pub seed: u32,
    pub levels: Option<Contents>,
    pub files: BTreeMap<String, Contents>,
}

/// Equal clock readings in a row. A loop that watches the clock takes thousands a second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Readings {
    #[serde(flatten)]
    pub reading: Reading,
    pub times: u16,
}

impl Readings {
    pub fn each(&self) -> impl Iterator<Item = Reading> {
        std::iter::repeat_n(self.reading.clone(), self.times.into())
    }
}

/// A frame's width, height, and the CRC-32 of its pixels as RGBA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FrameHash(pub usize, pub usize, pub u32);

/// The machine at one moment, and what reached it or came from it since the mark before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mark {
    pub at: Place,
    /// CPU clocks since power-on.
    pub clock: u64,
    /// The BIOS timer count.
    pub ticks: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<(u64, Input)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Read>,
    /// Files that were read and are the program's own, each with its CRC-32.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_reads: Vec<(drive::Path, u32)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Readings>,
    /// With their times in PIT clocks, as are the waves.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tones: Vec<(u64, Option<u16>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waves: Vec<(u64, Wave)>,
    /// The CRC-32 of standard output so far, if there is more of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Arc<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<FrameHash>,
    /// The frame without the header's `ignored`, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub masked: Option<FrameHash>,
    /// The CRC-32 of the registers, away from points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registers: Option<u32>,
    /// The CRC-32 of the first 640 KB, in the last mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<u32>,
}

/// Stores each time and each state as its difference from the one before, which compresses far better.
#[derive(Default)]
pub(super) struct Deltas {
    clock: u64,
    ticks: u32,
    tone: u64,
    wave: u64,
    state: Arc<Value>,
}

impl Deltas {
    pub fn encode(&mut self, mark: &mut Mark) {
        self.convert_times(mark, |time, last| time.wrapping_sub(std::mem::replace(last, time)));
        mark.ticks = mark.ticks.wrapping_sub(std::mem::replace(&mut self.ticks, mark.ticks));
        for Readings { reading, .. } in &mut mark.readings {
            reading.ticks = self.ticks.wrapping_sub(reading.ticks);
        }
        if let Some(state) = mark.state.take() {
            mark.state = Some(Arc::new(patch::between(&self.state, &state)));
            self.state = state;
        }
    }

    pub fn decode(&mut self, mark: &mut Mark) -> Result<()> {
        self.convert_times(mark, |delta, last| {
            *last = last.wrapping_add(delta);
            *last
        });
        self.ticks = self.ticks.wrapping_add(mark.ticks);
        mark.ticks = self.ticks;
        for Readings { reading, .. } in &mut mark.readings {
            reading.ticks = self.ticks.wrapping_sub(reading.ticks);
        }
        if let Some(changes) = mark.state.take() {
            patch::apply(Arc::make_mut(&mut self.state), &changes)?;
            mark.state = Some(self.state.clone());
        }
        Ok(())
    }

    fn convert_times(&mut self, mark: &mut Mark, convert: impl Fn(u64, &mut u64) -> u64) {
        for clock in mark.inputs.iter_mut().map(|(clock, _)| clock).chain([&mut mark.clock]) {
            *clock = convert(*clock, &mut self.clock);
        }
        mark.tones.iter_mut().for_each(|(at, _)| *at = convert(*at, &mut self.tone));
        mark.waves.iter_mut().for_each(|(at, _)| *at = convert(*at, &mut self.wave));
    }
}
