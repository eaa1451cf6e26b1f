//! What traces and save states hold. `docs/formats.md` describes the files.
//!
//! The types here are frozen: users keep these files, so no name, order or meaning in them may change. They share no
//! type with the running harness, which is therefore free to change. To store more, add a field that has a default.
//! To store something differently, raise the format's version and migrate the older one as it is read.

pub(crate) mod archive;
pub(crate) mod input;
pub(crate) mod limits;
mod patch;
pub(crate) mod state;
pub(crate) mod trace;

use serde::{Deserialize, Serialize};

use archive::Format;

pub(crate) const TRACE: Format = Format { name: "trace", magic: b"GODMOM-T", version: 2 };
pub(crate) const STATE: Format = Format { name: "save state", magic: b"GODMOM-S", version: 2 };

/// Which program a file was made with, and what the harness knew about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ProgramId {
    /// Where the program lay on drive C:.
    pub name: String,
    /// Of the unpacked load image.
    pub sha256: String,
    /// The text of the user's profile, if one was given.
    pub profile: Option<String>,
    /// The text of the built-in profile that was used, or that the user's extends. Format 1 did not store it.
    #[serde(default)]
    pub built_in_profile: Option<String>,
}

/// Which machine a file was made on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MachineId {
    pub model: Model,
    /// The value that [`dos::TIMING_REVISION`] had.
    pub timing: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Model {
    #[serde(rename = "8086")]
    Intel8086,
}

impl MachineId {
    pub const CURRENT: MachineId = MachineId { model: Model::Intel8086, timing: dos::TIMING_REVISION };

    /// Format 1 names no machine, because there was only this one.
    fn of_format_1() -> MachineId {
        MachineId { model: Model::Intel8086, timing: 1 }
    }
}
