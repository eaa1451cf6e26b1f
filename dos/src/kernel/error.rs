//! DOS's error codes, and the other ways in which a function can end early.

use crate::drive::DriveError;
use crate::saved::{stored_enum, v1};
use crate::service::{CallContext, Completion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DosError {
    InvalidFunction = 0x01,
    FileNotFound = 0x02,
    PathNotFound = 0x03,
    TooManyOpenFiles = 0x04,
    AccessDenied = 0x05,
    InvalidHandle = 0x06,
    ArenaDestroyed = 0x07,
    OutOfMemory = 0x08,
    InvalidBlock = 0x09,
    InvalidEnvironment = 0x0A,
    InvalidFormat = 0x0B,
    InvalidAccess = 0x0C,
    InvalidData = 0x0D,
    InvalidDrive = 0x0F,
    CurrentDirectory = 0x10,
    NoMoreFiles = 0x12,
    FileExists = 0x50,
}

stored_enum!(DosError => v1::DosError {
    InvalidFunction, FileNotFound, PathNotFound, TooManyOpenFiles, AccessDenied, InvalidHandle,
    ArenaDestroyed, OutOfMemory, InvalidBlock, InvalidEnvironment, InvalidFormat, InvalidAccess,
    InvalidData, InvalidDrive, CurrentDirectory, NoMoreFiles, FileExists,
});

impl From<DriveError> for DosError {
    fn from(error: DriveError) -> Self {
        match error {
            DriveError::FileNotFound => Self::FileNotFound,
            DriveError::PathNotFound => Self::PathNotFound,
            DriveError::Denied => Self::AccessDenied,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EarlyExit {
    /// Return with the carry set and this code in AX.
    Failed(DosError),
    /// Ctrl-C was typed.
    Break,
    Complete(Completion),
}

impl<Error: Into<DosError>> From<Error> for EarlyExit {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) type DosResult<T = ()> = Result<T, EarlyExit>;

/// Ends a function that has [queried a hook](CallContext::query_hook). It is called again once the hook has
/// returned.
pub(super) const AWAIT_HOOK: EarlyExit = EarlyExit::Complete(Completion::Retry);

/// Fails a function that MS-DOS has and this kernel lacks, and tells the user.
pub(super) fn unsupported(call: &mut CallContext) -> DosResult {
    call.unsupported(&format!("INT 21h AX={:04X}h", call.regs.ax));
    Err(DosError::InvalidFunction.into())
}

const CLASS_OUT_OF_RESOURCE: u8 = 1;
const CLASS_AUTHORIZATION: u8 = 3;
const CLASS_APPLICATION: u8 = 7;
const CLASS_NOT_FOUND: u8 = 8;
const CLASS_BAD_FORMAT: u8 = 9;
const CLASS_ALREADY_EXISTS: u8 = 12;

const ASK_USER: u8 = 3;
const ABORT: u8 = 4;
const ABORT_AT_ONCE: u8 = 5;

const LOCUS_UNKNOWN: u8 = 1;
const LOCUS_DISK: u8 = 2;
const LOCUS_MEMORY: u8 = 5;

impl DosError {
    /// The class, the action and the locus, as function 59h gives them.
    pub fn classify(self) -> [u8; 3] {
        use DosError::*;
        match self {
            InvalidFunction | InvalidHandle | InvalidAccess => [CLASS_APPLICATION, ABORT, LOCUS_UNKNOWN],
            FileNotFound | PathNotFound | InvalidDrive | NoMoreFiles => {
                [CLASS_NOT_FOUND, ASK_USER, LOCUS_DISK]
            }
            TooManyOpenFiles => [CLASS_OUT_OF_RESOURCE, ABORT, LOCUS_UNKNOWN],
            AccessDenied | CurrentDirectory => [CLASS_AUTHORIZATION, ASK_USER, LOCUS_DISK],
            ArenaDestroyed => [CLASS_APPLICATION, ABORT_AT_ONCE, LOCUS_MEMORY],
            OutOfMemory => [CLASS_OUT_OF_RESOURCE, ABORT, LOCUS_MEMORY],
            InvalidBlock | InvalidEnvironment => [CLASS_APPLICATION, ABORT, LOCUS_MEMORY],
            InvalidFormat => [CLASS_BAD_FORMAT, ASK_USER, LOCUS_UNKNOWN],
            InvalidData => [CLASS_BAD_FORMAT, ABORT, LOCUS_UNKNOWN],
            FileExists => [CLASS_ALREADY_EXISTS, ASK_USER, LOCUS_DISK],
        }
    }
}
