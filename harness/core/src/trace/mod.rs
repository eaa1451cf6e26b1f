//! Reads traces. A trace records everything that reached a program, and hashes of what it showed, so that the run
//! can be repeated and verified. The stored types are in [`crate::formats`].

mod check;
mod compare;
pub mod export;
mod replay;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dos::drive::{self, Drive, MemoryBase};
use dos::{Config, Machine};

use crate::built_in::Catalog;
use crate::formats::archive::{Archive, Entries};
use crate::formats::trace::{Deltas, Header, Record};
use crate::formats::{TRACE, input};
use crate::profile::Profile;
use crate::program::Program;
use crate::time::time_at;
pub use compare::{TraceOutcome, compare};
pub use replay::Replay;

/// A longer gap between two records means that the file is damaged. Records come several times a second, and even
/// the longest BIOS or DOS call on the slowest clock takes less than this.
const MAX_GAP_SECONDS: u64 = 600;
/// The most memory that the files and the inputs in a trace may take, since a replay needs all of them at once.
const MAX_HELD_BYTES: usize = 256 << 20;

/// A trace whose checksums have been verified. Its records are decoded on demand.
pub struct Trace {
    /// What messages call it.
    pub name: String,
    pub header: Header,
    pub config: Config,
    /// The profile as it was when the trace was made.
    pub profile: Option<Arc<Profile>>,
    archive: Archive,
}

impl Trace {
    /// `name` is what messages call the `file`.
    pub fn read(name: &str, file: impl Read, catalog: Catalog) -> Result<Trace> {
        let read = || -> Result<_> {
            let archive = Archive::read(file, TRACE)?;
            let header: Header =
                archive.entries().next()?.context("the file is cut off before anything in it")?;
            let (config, profile) =
                (header.config.load(header.machine.model.into())?, header.program.profile(catalog)?);
            Ok(Trace { name: name.to_owned(), header, config, profile, archive })
        };
        read().context(name.to_owned())
    }

    /// Whether the recording was cut short. It is then read up to the cut.
    pub fn is_cut(&self) -> bool {
        self.archive.cut
    }

    /// What to tell the user on opening the trace, if it was cut short.
    pub fn warning(&self) -> Option<String> {
        self.is_cut()
            .then(|| format!("{}: the recording was cut short, and is read up to the cut", self.name))
    }

    /// Whether the trace says which files the program wrote.
    pub(crate) fn has_writes(&self) -> bool {
        self.archive.version > 1
    }

    pub fn time_at(&self, clock: u64) -> Duration {
        time_at(clock, self.config.clock_hz)
    }

    pub fn records(&self) -> Records<'_> {
        Records::new(self, true)
    }

    /// The records with `state` left empty, which is much quicker than [`Trace::records`].
    pub fn records_without_states(&self) -> Records<'_> {
        Records::new(self, false)
    }

    /// Whether any record before the end, or before the first damage, passes `test`. States are not decoded.
    fn has_record(&self, test: impl Fn(Record) -> bool) -> bool {
        self.records_without_states().map_while(Result::ok).any(test)
    }

    /// The machine as the recording began. Drive C: holds what the program read, and never reaches the host.
    ///
    /// To repeat the run, apply each of the records' inputs when the machine has reached its clock. Set-up writes
    /// are among them.
    pub fn power_on(&self, program: &Program) -> Result<Machine> {
        let mut reads = Vec::new();
        for record in self.records_without_states() {
            let record = record?;
            for read in record.reads {
                reads.push(read.load().context(self.name.clone())?);
            }
            for (path, crc) in record.own_reads {
                ensure!(
                    crc == crc32fast::hash(&program.file),
                    "{}: the program read its own file, and {} is not the same file",
                    self.name,
                    program.name
                );
                reads.push(drive::Read::Contents { path: path.load()?, contents: program.file.clone() });
            }
        }
        let drive = Drive::new(Arc::new(MemoryBase::from_iter(reads)));
        Machine::new(&self.config, drive, &program.executable, &self.header.args).context(self.name.clone())
    }
}

/// Iterates over a trace's records. It yields an error if they are inconsistent, for instance if the clock goes
/// backwards or the last record is missing.
pub struct Records<'a> {
    trace: &'a Trace,
    entries: Entries<'a>,
    deltas: Deltas,
    with_states: bool,
    /// The clock of the latest record, or `None` before the first, when the header has yet to be skipped.
    clock: Option<u64>,
    held_bytes: usize,
    has_ended: bool,
}

impl<'a> Records<'a> {
    fn new(trace: &'a Trace, with_states: bool) -> Self {
        let (entries, deltas) = (trace.archive.entries(), Deltas::default());
        Records { trace, entries, deltas, with_states, clock: None, held_bytes: 0, has_ended: false }
    }

    fn read(&mut self) -> Result<Option<Record>> {
        if self.clock.is_none() {
            self.entries.next::<Header>()?;
        }
        let Some(mut record) = self.entries.next::<Record>()? else {
            ensure!(self.has_ended || self.trace.is_cut(), "the file is damaged: its last record is missing");
            return Ok(None);
        };
        ensure!(!self.has_ended, "the file is damaged: it goes on after its last record");
        self.has_ended = record.at.is_last();
        record.state.take_if(|_| !self.with_states);
        self.deltas.decode(&mut record, self.trace.archive.version)?;

        let before = self.clock.replace(record.clock).unwrap_or(0);
        let clocks = std::iter::once(before).chain(record.inputs.iter().map(|(clock, _)| *clock));
        ensure!(
            clocks.chain([record.clock]).is_sorted()
                && record.clock - before <= MAX_GAP_SECONDS * self.trace.config.clock_hz,
            "the file is damaged: its clock jumps after {before}"
        );
        self.held_bytes += held_bytes(&record);
        ensure!(
            self.held_bytes <= MAX_HELD_BYTES,
            "its files and inputs are larger than the limit of {MAX_HELD_BYTES} bytes"
        );
        Ok(Some(record))
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        self.read().with_context(|| self.trace.name.clone()).transpose()
    }
}

/// About how much memory a record's files and inputs take.
fn held_bytes(record: &Record) -> usize {
    let read = |read: &input::Read| match read {
        input::Read::Contents { contents, .. } => size_of::<input::Read>() + contents.len(),
        input::Read::Entry { .. } => size_of::<input::Read>(),
    };
    let input = |entry: &(u64, input::Input)| match &entry.1 {
        input::Input::Poke { bytes, .. } | input::Input::Stdin(bytes) => size_of_val(entry) + bytes.len(),
        _ => size_of_val(entry),
    };
    size_of_val(&record.own_reads[..])
        + record.reads.iter().map(read).chain(record.inputs.iter().map(input)).sum::<usize>()
}
