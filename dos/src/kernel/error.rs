//! DOS's error codes, and the other ways in which a function can stop short.

use crate::drive::DriveError;
use crate::saved::{stored_enum, v1};
use crate::service::{Call, Outcome};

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
pub(super) enum Unfinished {
    /// Return with the carry set and this code in AX.
    Failed(DosError),
    /// Ctrl-C was typed.
    Break,
    Stopped(Outcome),
}

impl<Error: Into<DosError>> From<Error> for Unfinished {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) type Served<T = ()> = Result<T, Unfinished>;

/// A hook has been [asked](Call::ask), and the function starts again once it has answered.
pub(super) const ASKING: Unfinished = Unfinished::Stopped(Outcome::Spin);

/// Fails a call that DOS has and we do not, and tells the user.
pub(super) fn unsupported(call: &mut Call) -> Served {
    call.unsupported(&format!("INT 21h AX={:04X}h", call.regs.ax));
    Err(DosError::InvalidFunction.into())
}

enum Class {
    OutOfResource = 1,
    Authorization = 3,
    Application = 7,
    NotFound = 8,
    BadFormat = 9,
    AlreadyExists = 12,
}

enum Action {
    AskUser = 3,
    Abort = 4,
    AbortAtOnce = 5,
}

enum Locus {
    Unknown = 1,
    Disk = 2,
    Memory = 5,
}

impl DosError {
    /// The class, the action and the locus, as function 59h gives them.
    pub fn classify(self) -> [u8; 3] {
        use DosError::*;
        let (class, action, locus) = match self {
            InvalidFunction | InvalidHandle | InvalidAccess => {
                (Class::Application, Action::Abort, Locus::Unknown)
            }
            FileNotFound | PathNotFound | InvalidDrive | NoMoreFiles => {
                (Class::NotFound, Action::AskUser, Locus::Disk)
            }
            TooManyOpenFiles => (Class::OutOfResource, Action::Abort, Locus::Unknown),
            AccessDenied | CurrentDirectory => (Class::Authorization, Action::AskUser, Locus::Disk),
            ArenaDestroyed => (Class::Application, Action::AbortAtOnce, Locus::Memory),
            OutOfMemory => (Class::OutOfResource, Action::Abort, Locus::Memory),
            InvalidBlock | InvalidEnvironment => (Class::Application, Action::Abort, Locus::Memory),
            InvalidFormat => (Class::BadFormat, Action::AskUser, Locus::Unknown),
            InvalidData => (Class::BadFormat, Action::Abort, Locus::Unknown),
            FileExists => (Class::AlreadyExists, Action::AskUser, Locus::Disk),
        };
        [class as u8, action as u8, locus as u8]
    }
}
