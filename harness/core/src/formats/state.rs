//! The stored forms of a save state's header and session. Those of its machine are in [`dos::saved`].

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::input::{KeyEvent, Location};
use super::{MachineId, ProgramId};
use crate::keys::Key;
use crate::limits::list;
use crate::profile::Profile;

/// The first entry. The second is a [`Session`], and the third the machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub program: ProgramId,
    pub machine: MachineId,
    /// Which names drive C: had, if it was a folder of the host.
    pub drive: Option<Listing>,
}

/// The names on a drive. Each path is stored as the first eight bytes of its SHA-256, so that a state that is
/// passed on does not show what else its maker keeps in that folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The directories that were listed in full, in ascending order.
    #[serde(deserialize_with = "list")]
    pub directories: Vec<u64>,
    /// The files and subdirectories in those directories, in ascending order.
    #[serde(deserialize_with = "list")]
    pub entries: Vec<u64>,
}

/// The stored form of [`SessionState`](crate::session::SessionState). The type parameters are how the profile's
/// points and set-up writes are identified: by address in format 2, and by index in format 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "Point: Deserialize<'de>, Setup: Deserialize<'de>"))]
pub struct Session<Point = Location, Setup = SetupWrite> {
    pub mode: Mode,
    pub steps: u64,
    pub in_step: bool,
    pub conditions: Conditions,
    #[serde(deserialize_with = "list")]
    pub spent_setup: Vec<Setup>,
    pub keys: Keys,
    pub at_point: Option<Point>,
    pub idle_poll: Option<Point>,
    /// The linear address to which the keyboard handler is about to return.
    pub interrupted: Option<u32>,
    #[serde(default)]
    pub game_over: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Free,
    Starting,
    Stepping,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    pub level: Option<u8>,
    pub seed: Option<u32>,
    pub levels: Option<ByteBuf>,
}

/// One of a profile's `[[setup]]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetupWrite {
    pub at: Location,
    pub set: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub held: Vec<Key>,
    pub waiting: Vec<KeyEvent>,
    pub passing: Option<Vec<KeyEvent>>,
    pub deferred: bool,
}

/// The only entry of format 1. It refers to the profile's points and set-up writes by their positions.
#[derive(Deserialize)]
pub struct Format1<Machine> {
    pub program: ProgramId,
    pub course: Session<usize, usize>,
    pub machine: Machine,
}

impl Header {
    pub(crate) fn of_format_1(program: ProgramId) -> Header {
        Header { program, machine: MachineId::of_format_1(), drive: None }
    }
}

impl Session<usize, usize> {
    /// Converts from format 1, by looking its indices up in `profile`, which is the one that the state was made
    /// with.
    pub(crate) fn migrate(self, profile: &Profile) -> Result<Session> {
        const WRONG_PROFILE: &str = "it does not fit its own profile";
        let point =
            |index: usize| profile.points.get(index).map(|point| point.at.into()).context(WRONG_PROFILE);
        let setup = |index: usize| {
            let setup = profile.setup.get(index).context(WRONG_PROFILE)?;
            Ok(SetupWrite { at: setup.at.into(), set: setup.field.clone() })
        };
        let Session { mode, steps, in_step, conditions, keys, interrupted, game_over, .. } = self;
        Ok(Session {
            spent_setup: self.spent_setup.into_iter().map(setup).collect::<Result<_>>()?,
            at_point: self.at_point.map(point).transpose()?,
            idle_poll: self.idle_poll.map(point).transpose()?,
            mode,
            steps,
            in_step,
            conditions,
            keys,
            interrupted,
            game_over,
        })
    }
}
