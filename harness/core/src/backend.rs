//! What the core needs of a host. A front end implements these; tests can use the ones here that do nothing.
//!
//! The files of drive C: are read through one more trait, [`dos::drive::Base`].

use anyhow::{Result, bail};
use dos::drive::{Change, Drive};

use crate::media::Picture;

/// Where the files go that a script or a debugger command asks for by name.
pub trait Storage: Send + Sync {
    fn save_picture(&self, name: &str, _picture: &Picture) -> Result<()> {
        refuse(name)
    }

    /// Saves a copy of a file of drive C:.
    fn save_drive_file(&self, name: &str, _bytes: &[u8]) -> Result<()> {
        refuse(name)
    }

    /// Saves a stretch of the machine's memory.
    fn save_memory(&self, name: &str, _bytes: &[u8]) -> Result<()> {
        refuse(name)
    }

    fn create_log(&self, name: &str) -> Result<Box<dyn LogFile>> {
        refuse(name)
    }
}

fn refuse<T>(name: &str) -> Result<T> {
    bail!("{name}: no files can be saved here")
}

/// Storage that refuses every file.
pub struct NoStorage;

impl Storage for NoStorage {}

/// A log that is being written. Dropping it closes it.
pub trait LogFile {
    /// Adds text to the log. It is also called with empty text after the machine has run, so that the file is
    /// created even if nothing was logged.
    fn append(&mut self, text: &str) -> Result<()>;
}

/// What a [`Standalone`](crate::standalone::Standalone) program's streams and drive are connected to. With the
/// default methods its input is empty, and its output and its changes to files are discarded.
pub trait Host {
    /// A remark for the user, such as a call that is not supported.
    fn notice(&mut self, _text: &str) {}

    /// Bytes of redirected standard output.
    fn write_output(&mut self, _bytes: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Waits for more of redirected standard input. An empty vector means the end of the input, and `None` stops
    /// the run.
    fn read_input(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(Some(Vec::new()))
    }

    /// The program has changed drive C:, which is now `drive`.
    fn change_drive(&mut self, _change: &Change, _drive: &Drive) {}
}

impl Host for () {}
