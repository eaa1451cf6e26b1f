//! What the harness knows about a program. The file format is in `docs/guide/profiles.md`.
//!
//! A profile is plain data that is parsed from text. It reads a machine's memory and registers, and only
//! [`ClockValue::write`] changes them.

mod deserializer;
pub mod layout;
pub mod map;
mod pack;
mod parse;
pub mod path;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

use anyhow::Result;
use cpu::Registers;
use dos::Machine;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::address::{Address, Location, displaced};
use crate::built_in::BuiltIn;
use crate::keys::{Key, KeyEvent};
use crate::packed::Packed;
use crate::register::Register;
use crate::script::Script;
use layout::{Field, Type, View};
pub use parse::BuiltInText;

/// A checked profile: where a program's steps, state and clock readings are, and how to start it.
#[derive(Clone, Default)]
pub struct Profile {
    pub name: String,
    /// The built-in program that this profile, or the one it extends, describes.
    pub built_in: Option<&'static dyn BuiltIn>,
    /// The text of a user's profile; `None` for a built-in one.
    pub source: Option<String>,
    /// The text of the built-in profile that this one is, or extends.
    pub built_in_source: Option<String>,
    /// The SHA-256 of the program's unpacked load image, in lower-case hexadecimal.
    pub sha256: Option<String>,
    pub clock_hz: Option<u64>,
    pub model: Option<dos::Model>,
    pub adapter: Option<dos::Adapter>,
    pub levels: Option<u8>,
    pub startup: Script,
    pub files: Vec<String>,
    pub symbols: BTreeMap<String, Location>,
    /// All points, including the beginning and the end of a step if the profile has steps.
    pub points: Vec<SyncPoint>,
    pub state: Vec<Field<Address>>,
    pub setup: Vec<SetupHook>,
    pub clock: Vec<ClockPoint>,
    pub delays: Vec<DelayHook>,
    pub ignore: Vec<IgnoredRect>,
    pub fuzz_keys: BTreeMap<Key, u16>,
    /// The DOS command lines with which generated levels are played.
    pub fuzz_variants: Vec<String>,
    pub rule_code: Vec<Range<Location>>,
    pub map: Option<map::Map>,
    records: BTreeMap<String, Type>,
    finished: Option<schema::Finished>,
    summary: IndexMap<String, String>,
}

/// An address at which the original stops, so that the rewrite can catch up and be compared. Profiles and the
/// manual call it a point.
#[derive(Clone, Debug, Default)]
pub struct SyncPoint {
    pub name: String,
    pub at: Location,
    pub role: Role,
    /// Whether the point is ignored when it is reached during a step.
    pub outside_steps: bool,
    /// The key events that the harness injects to dismiss a pause that starts here.
    pub pass: Vec<KeyEvent>,
    /// Whether the game is over at this point, so that the harness releases the held keys.
    pub release: bool,
    /// Why the frame is not compared here.
    pub skip: Option<String>,
}

impl SyncPoint {
    /// Whether frames are compared here. They never are where a step begins, because the end of that step comes
    /// next and shows any difference too.
    pub(crate) fn compares_frame(&self) -> bool {
        self.skip.is_none() && self.role != Role::StepBegins
    }
}

/// What a point means for counting steps and for delivering keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    StepBegins,
    StepEnds,
    /// Inside a loop that waits for keys.
    Poll,
    /// A point at which the two sides are only compared.
    #[default]
    Plain,
}

/// A write to a field that the harness makes when the program reaches `at`, to establish a start condition.
#[derive(Clone, Debug)]
pub struct SetupHook {
    pub at: Location,
    pub field: String,
    pub value: SetupValue,
    /// Whether the write is made each time that `at` is reached, and not only the first.
    pub every: bool,
}

#[derive(Clone, Debug)]
pub enum SetupValue {
    Numbers(Vec<i64>),
    From(Condition),
}

/// A start condition that the user can choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    Level,
    Seed,
    Levels,
}

/// An address at which the original has just read the time. The rewrite is given the same reading.
#[derive(Clone, Debug)]
pub struct ClockPoint {
    pub name: String,
    pub at: Location,
    pub value: ClockValue,
    /// Whether this is the first reading in each pass of an idle loop. Passes of such a loop change nothing as long
    /// as their readings stay the same, so they can be skipped.
    pub in_loop: bool,
}

#[derive(Clone, Debug)]
pub enum ClockValue {
    /// The registers that hold the value, the most significant first.
    Registers(Vec<Register>),
    Field(String),
}

impl ClockValue {
    pub fn read(&self, profile: &Profile, machine: &Machine) -> Result<i64> {
        let registers = machine.registers();
        match self {
            ClockValue::Registers(parts) => {
                Ok(parts.iter().fold(0, |high, part| high << 16 | i64::from(part.get(registers))))
            }
            ClockValue::Field(path) => profile.view(machine, &registers).read_number(path),
        }
    }

    /// Makes [`ClockValue::read`] give `value`.
    pub fn write(&self, profile: &Profile, machine: &mut Machine, value: i64) -> Result<()> {
        let mut registers = machine.registers();
        match self {
            ClockValue::Registers(parts) => {
                for (word, part) in parts.iter().rev().enumerate() {
                    part.set(&mut registers, (value >> (16 * word)) as u16);
                }
                machine.set_registers(&registers);
            }
            ClockValue::Field(path) => {
                let view = profile.view(machine, &registers);
                let (kind, start) = view.locate(path)?;
                let bytes = kind.encode(&[value])?;
                bytes.into_iter().for_each(|(offset, byte)| machine.poke(displaced(start, offset), byte));
            }
        }
        Ok(())
    }
}

/// A routine that waits by counting in a loop, and therefore returns too soon on a fast CPU.
#[derive(Clone, Debug)]
pub struct DelayHook {
    pub at: Location,
    /// Where its 16-bit argument is.
    pub milliseconds: Address,
    /// The most clocks that it can spend on each of those milliseconds.
    pub most_clocks: NonZeroU32,
    /// Fields that count timer ticks. The harness subtracts the ticks that it adds to a delay from them.
    pub tick_counters: Vec<String>,
}

/// An adapter, as a profile names it.
#[derive(Deserialize)]
#[serde(remote = "dos::Adapter", rename_all = "lowercase")]
enum AdapterName {
    Ega,
    Cga,
    Vga,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
struct Video(#[serde(with = "AdapterName")] dos::Adapter);

/// Pixels that are not compared.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IgnoredRect {
    /// x, y, width, height.
    pub rect: [u16; 4],
    video: Option<Video>,
    pub reason: String,
}

impl Profile {
    pub fn has_steps(&self) -> bool {
        self.points.iter().any(|point| point.role == Role::StepEnds)
    }

    pub(crate) fn ignores(&self, adapter: dos::Adapter) -> impl Iterator<Item = &IgnoredRect> {
        self.ignore.iter().filter(move |ignore| ignore.video.is_none_or(|video| adapter == video.0))
    }

    /// The rectangles whose pixels are not compared on this adapter.
    pub fn ignored(&self, adapter: dos::Adapter) -> Vec<[u16; 4]> {
        self.ignores(adapter).map(|ignore| ignore.rect).collect()
    }

    pub(crate) fn why_frame_is_skipped(&self, point: &str) -> Option<&str> {
        self.points.iter().find_map(|known| known.skip.as_deref().filter(|_| known.name == point))
    }

    /// The fields that are not compared, each with the reason. A record's are named after the record.
    pub(crate) fn skipped_fields(&self) -> Vec<(String, &str)> {
        let top = self.state.iter().map(|field| (field.name.clone(), &field.skip));
        let members = self.records.iter().flat_map(|(record, kind)| {
            let members = if let Type::Record(members) = kind { &members[..] } else { &[] };
            members.iter().map(move |field| (format!("{record}.{}", field.name), &field.skip))
        });
        top.chain(members).filter_map(|(name, reason)| Some((name, reason.as_deref()?))).collect()
    }

    /// The point at a linear address, with its index in `points`. No two points share an address.
    pub fn point_at(&self, address: u32, load_segment: u16) -> Option<(usize, &SyncPoint)> {
        self.points.iter().enumerate().find(|(_, point)| point.at.linear(load_segment) == address)
    }

    /// Whether a rewrite gets this reading with the value 0 once play has begun.
    ///
    /// If a reading's value is itself a compared field, a rewrite could copy it instead of computing it. A profile
    /// lists such a reading only for the harness's own use: to tell whether a loop is idle, or to pass on a seed
    /// before the first step.
    pub(crate) fn withholds(&self, point: &ClockPoint) -> bool {
        let ClockValue::Field(path) = &point.value else { return false };
        let is_seed = |setup: &SetupHook| {
            setup.field == *path && matches!(setup.value, SetupValue::From(Condition::Seed))
        };
        let name = path::parts(path).next();
        let is_compared =
            |field: &Field<Address>| name == Some(path::Part::Name(&field.name)) && field.skip.is_none();
        self.state.iter().any(is_compared) && (point.in_loop || self.setup.iter().any(is_seed))
    }

    /// The addresses at which the harness may write to the program's memory.
    pub(crate) fn hooks(&self) -> impl Iterator<Item = Location> {
        self.setup.iter().map(|setup| setup.at).chain(self.delays.iter().map(|delay| delay.at))
    }

    pub fn takes(&self, condition: Condition) -> bool {
        self.setup.iter().any(|setup| matches!(setup.value, SetupValue::From(from) if from == condition))
    }

    /// The compared fields in `machine`'s memory, with locals relative to `registers`.
    pub fn view<'a>(&'a self, machine: &'a Machine, registers: &'a Registers) -> View<'a> {
        let (memory, load_segment) = (machine.memory(), machine.load_segment());
        View { state: &self.state, memory, load_segment, registers, skipped_too: false }
    }

    /// The number of the level that was completed by the step that ended in `state`, if it completed one.
    pub(crate) fn finished_level(&self, state: &Packed) -> Option<u64> {
        let rule = self.finished.as_ref()?;
        let holds = |(field, value): (&String, &Value)| path::unpack(state, field) == *value;
        let finished = rule.when.iter().all(holds) && !rule.unless.iter().any(holds);
        path::unpack(state, &rule.level).as_u64().filter(|_| finished)
    }

    /// The fields that `[final]` picks from `state`.
    pub fn summary(&self, state: &Value) -> Value {
        self.summary.iter().map(|(name, field)| (name.clone(), path::get(state, field).clone())).collect()
    }
}
