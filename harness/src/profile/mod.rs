//! What the harness knows about a program. The file format is in `docs/profiles.md`.

pub(crate) mod address;
pub(crate) mod layout;
pub(crate) mod map;
mod parse;
pub(crate) mod path;
mod schema;
#[cfg(test)]
mod tests;
pub(crate) mod tracker;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use cpu::Registers;
use dos::Machine;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::keys::{Key, KeyEvent};
use crate::ports::{PORTS, Port};
use crate::script::Script;
use address::{Address, Location, Register};
use layout::{Field, Type, View};

#[derive(Clone, Default)]
pub(crate) struct Profile {
    pub name: String,
    /// The built-in rewrite that this profile, or the one it extends, describes.
    pub port: Option<&'static dyn Port>,
    /// The text of a user's profile; `None` for a built-in one.
    pub source: Option<String>,
    /// Of the unpacked load image, in lower-case hexadecimal.
    pub sha256: Option<String>,
    pub clock_hz: Option<u64>,
    pub levels: Option<u8>,
    pub startup: Script,
    pub files: Vec<String>,
    pub symbols: BTreeMap<String, Location>,
    /// With the step's beginning and end, where the profile has steps.
    pub points: Vec<Point>,
    pub state: Vec<Field<Address>>,
    pub setup: Vec<Setup>,
    pub clock: Vec<ClockPoint>,
    pub ignore: Vec<Ignore>,
    pub fuzz_keys: BTreeMap<Key, u16>,
    /// The DOS command lines with which generated levels are played.
    pub fuzz_variants: Vec<String>,
    pub rule_code: Vec<Range<Location>>,
    pub map: Option<map::Map>,
    records: BTreeMap<String, Type>,
    finished: Option<schema::Finished>,
    summary: IndexMap<String, String>,
}

/// A place where the original and the rewrite meet.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub name: String,
    pub at: Location,
    pub role: Role,
    pub outside_steps: bool,
    /// The key events that get through the pause which starts here.
    pub pass: Vec<KeyEvent>,
    /// Whether the harness lets go of the held keys here.
    pub release: bool,
    pub compare_frame: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    StepBegins,
    StepEnds,
    /// Inside a loop that waits for keys.
    Poll,
    Plain,
}

/// A write that establishes a start condition.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub at: Location,
    pub field: String,
    pub value: SetupValue,
    pub every: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum SetupValue {
    Numbers(Vec<i64>),
    From(Condition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Condition {
    Level,
    Seed,
    Levels,
}

/// A place where the original looks at the time.
#[derive(Clone, Debug)]
pub(crate) struct ClockPoint {
    pub name: String,
    pub at: Location,
    pub value: ClockValue,
    /// Opens the passes of a loop, which change nothing while their readings stay the same.
    pub in_loop: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum ClockValue {
    /// Most significant first.
    Registers(Vec<Register>),
    Field(String),
}

/// Pixels that are not compared.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ignore {
    /// x, y, width, height.
    pub rect: [u16; 4],
    pub video: Option<crate::options::Video>,
    pub reason: String,
}

impl Profile {
    /// The built-in profile for the load image with this hash.
    pub fn built_in(sha256: &str) -> Result<Option<Profile>> {
        for port in PORTS {
            let profile = Profile::of_port(*port)?;
            if profile.sha256.as_deref() == Some(sha256) {
                return Ok(Some(profile));
            }
        }
        Ok(None)
    }

    pub fn has_steps(&self) -> bool {
        self.points.iter().any(|point| point.role == Role::StepEnds)
    }

    /// The rectangles whose pixels are not compared on this adapter.
    pub fn ignored(&self, adapter: dos::Adapter) -> Vec<[u16; 4]> {
        let applies = |ignore: &&Ignore| ignore.video.is_none_or(|video| adapter == video.into());
        self.ignore.iter().filter(applies).map(|ignore| ignore.rect).collect()
    }

    pub fn takes(&self, condition: Condition) -> bool {
        self.setup.iter().any(|setup| matches!(setup.value, SetupValue::From(from) if from == condition))
    }

    /// The compared fields in `machine`'s memory, with locals relative to `registers`.
    pub fn view<'a>(&'a self, machine: &'a Machine, registers: &'a Registers) -> View<'a> {
        let (memory, load_segment) = (machine.memory(), machine.load_segment());
        View { state: &self.state, memory, load_segment, registers, skipped_too: false }
    }

    /// The level that the step which ended in `state` completed.
    pub fn finished_level(&self, state: &Value) -> Option<u64> {
        let rule = self.finished.as_ref()?;
        let holds = |(field, value): (&String, &Value)| path::get(state, field) == value;
        let finished = rule.when.iter().all(holds) && !rule.unless.iter().any(holds);
        path::get(state, &rule.level).as_u64().filter(|_| finished)
    }

    /// The fields that `[final]` picks from `state`.
    pub fn summary(&self, state: &Value) -> Value {
        self.summary.iter().map(|(name, field)| (name.clone(), path::get(state, field).clone())).collect()
    }
}
