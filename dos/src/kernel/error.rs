//! DOS's error codes, and the other ways in which a function can stop short.

use serde::{Deserialize, Serialize};

use super::Kernel;
use crate::drive::DriveError;
use crate::service::{Call, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl Kernel {
    /// 59h.
    pub(super) fn extended_error(&self, call: &mut Call) {
        use DosError::*;
        let regs = &mut call.regs;
        let Some(error) = self.last_error else {
            (regs.ax, regs.bx) = (0, 0);
            return regs.set_ch(0);
        };
        let (class, action, locus) = match error {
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
        regs.ax = error as u16;
        regs.bx = u16::from_be_bytes([class as u8, action as u8]);
        regs.set_ch(locus as u8);
    }
}
