//! The TOML of a profile file, exactly as users write it, so no field here may be renamed. `parse` checks these
//! types and turns them into those of the parent module. Spans let its errors name the line.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use crate::keys::Key;

pub(super) type Text = Spanned<String>;
pub(super) type Fields<At> = IndexMap<String, Spanned<Field<At>>>;

#[derive(Deserialize)]
pub(super) struct Version {
    pub format: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub format: u32,
    pub extends: Option<Text>,
    pub name: Option<Text>,
    pub sha256: Option<String>,
    pub mhz: Option<Spanned<f64>>,
    pub machine: Option<Text>,
    pub video: Option<super::Video>,
    pub levels: Option<u8>,
    pub startup: Option<Text>,
    pub files: Vec<String>,
    pub symbols: IndexMap<String, Text>,
    pub step: Option<Step>,
    pub points: Vec<Point>,
    pub records: IndexMap<String, Fields<u16>>,
    pub state: Fields<String>,
    #[serde(rename = "final")]
    pub summary: IndexMap<String, Text>,
    pub setup: Vec<Setup>,
    pub clock: Vec<Clock>,
    pub delays: Vec<Delay>,
    pub ignore: Vec<super::IgnoredRect>,
    pub map: Option<Spanned<super::map::Map>>,
    pub fuzz: Fuzz,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub begin: Text,
    pub end: Text,
    pub finished: Option<Spanned<Finished>>,
}

/// How to tell from the state that a step completed a level.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Finished {
    pub level: String,
    pub when: BTreeMap<String, Value>,
    #[serde(default)]
    pub unless: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Point {
    pub name: String,
    pub at: Text,
    #[serde(default)]
    pub outside_steps: bool,
    #[serde(default)]
    pub poll: bool,
    #[serde(default)]
    pub pass: Vec<Text>,
    #[serde(default)]
    pub release: bool,
    pub skip: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field<At> {
    pub at: At,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub plus: i32,
    pub strides: Option<Vec<i16>>,
    pub next: Option<u16>,
    pub into: Option<String>,
    pub only_if: Option<String>,
    pub skip: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Setup {
    pub at: Text,
    pub set: Text,
    pub to: Option<Value>,
    pub from: Option<super::Condition>,
    #[serde(default)]
    pub every: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Clock {
    pub name: String,
    pub at: Text,
    pub value: Option<Text>,
    #[serde(default)]
    pub in_loop: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Delay {
    pub at: Text,
    pub milliseconds: Text,
    pub most_clocks: std::num::NonZeroU32,
    #[serde(default)]
    pub tick_counters: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fuzz {
    pub keys: BTreeMap<Key, u16>,
    pub rules: Vec<[Text; 2]>,
    pub variants: Vec<String>,
}
