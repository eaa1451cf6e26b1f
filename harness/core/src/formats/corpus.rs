//! What a file of a fuzzer's corpus holds: a [`Header`], and then a [`Group`] for each opening.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::limits::list;

/// Among a play's moves, this runs to the end of a step. Any other byte is a scan code.
pub const STEP: u8 = 0;
/// Added to a scan code for the key's release.
pub const RELEASE: u8 = 0x80;

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// The hash of the program's unpacked load image.
    pub sha256: String,
    /// The program's title, for messages.
    pub name: String,
}

/// Plays that begin in the same way.
#[derive(Serialize, Deserialize)]
pub struct Group {
    pub level: u8,
    pub seed: u32,
    /// One of the profile's `variants`, or none for the user's own command line.
    pub variant: Option<String>,
    /// A generated level file.
    pub levels: Option<ByteBuf>,
    #[serde(deserialize_with = "list")]
    pub plays: Vec<Play>,
}

#[derive(Serialize, Deserialize)]
pub struct Play {
    pub moves: ByteBuf,
    /// Hashes of what it was the first to reach. They only steer the search, so a release may hash differently.
    #[serde(deserialize_with = "list")]
    pub features: Vec<u32>,
}
