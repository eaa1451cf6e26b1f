//! A file of calls: JSON Lines with a [`Header`] and then one [`Call`] to a line. The format is in
//! `docs/guide/routines.md`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, ensure};
use dos::Registers;
use godmom_core::address::{Address, Symbol};
use godmom_core::program::Program;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::memory::{self, Block, Bytes};

/// The version of the file, and of the line protocol for routines.
pub const VERSION: u32 = 1;
const MAX_LINE_BYTES: usize = 16 << 20;

/// Which routine of which program. It is also the first message to a rewrite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub calls_version: u32,
    /// As the user named it.
    pub routine: String,
    /// The linear address of its first instruction.
    pub address: u32,
    pub sha256: String,
    pub load_segment: u16,
    /// The known symbols, with their linear addresses.
    pub symbols: BTreeMap<String, u32>,
}

impl Header {
    /// Finds a routine by a symbol, of the profile or among `more`, or by an address relative to the load image.
    pub fn find(routine: &str, program: &Program, more: Vec<Symbol>, load_segment: u16) -> Result<Header> {
        let mut symbols = BTreeMap::from_iter(more);
        symbols.extend(program.profile.iter().flat_map(|profile| profile.symbols.clone()));
        let at = Address::parse(&routine.to_lowercase(), &symbols).and_then(Address::fixed);
        Ok(Header {
            calls_version: VERSION,
            routine: routine.to_owned(),
            address: at.with_context(|| format!("cannot find the routine `{routine}`"))?.linear(load_segment),
            sha256: program.sha256.clone(),
            load_segment,
            symbols: symbols.iter().map(|(name, at)| (name.clone(), at.linear(load_segment))).collect(),
        })
    }

    /// An address for people: its number as in a record, and a symbol if one is shortly before it.
    pub(crate) fn describe(&self, address: u32) -> String {
        const REACH: u32 = 256;
        let distances = self.symbols.iter().filter_map(|(name, at)| Some((address.checked_sub(*at)?, name)));
        match distances.min().filter(|(distance, _)| *distance < REACH) {
            Some((0, name)) => format!("byte {address} ({name})"),
            Some((distance, name)) => format!("byte {address} ({name}+{distance})"),
            None => format!("byte {address}"),
        }
    }
}

/// One call, from the routine's first instruction to its return. What it does in its own stack frame is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Which call of the run it is, counted from 1.
    pub call: u64,
    pub registers: Registers,
    /// The words above the return address, lowest address first.
    pub arguments: Vec<u16>,
    /// The bytes that it read before it had written them.
    pub reads: Vec<Block>,
    /// The bytes that it wrote, as it left them.
    pub writes: Vec<Block>,
    /// What those bytes held before.
    pub overwritten: Vec<Block>,
    /// The registers after the return.
    pub result: Registers,
    pub far: bool,
    /// How many bytes of arguments the return removes.
    pub pops: u16,
    pub clocks: u64,
    /// What else it used, such as ports and interrupts.
    pub effects: BTreeSet<String>,
}

impl Call {
    /// All that the record tells of memory as the call begins.
    pub(crate) fn memory_before(&self) -> Bytes {
        let arguments = self.arguments.iter().flat_map(|word| word.to_le_bytes()).enumerate();
        let first = memory::return_bytes(self.far);
        let arguments = arguments
            .map(|(index, byte)| (memory::on_stack(&self.registers, first.wrapping_add(index as u16)), byte));
        memory::each_byte(&self.overwritten).chain(memory::each_byte(&self.reads)).chain(arguments).collect()
    }

    /// Whether `address` is in an argument. The caller never looks at those again, so writes there do not count.
    pub(crate) fn is_argument(&self, address: u32) -> bool {
        let first = memory::on_stack(&self.registers, memory::return_bytes(self.far));
        (first..first + u32::from(self.pops).max(2 * self.arguments.len() as u32)).contains(&address)
    }
}

/// Reads a file's header. Each call is read when it is asked for. Messages call the file `name`.
pub fn read<'a>(name: &'a str, text: &'a str) -> Result<(Header, impl Iterator<Item = Result<Call>> + 'a)> {
    let mut lines = text.lines().zip(1_usize..).filter(|(line, _)| !line.trim().is_empty());
    let (first, number) = lines.next().with_context(|| format!("{name}: the file is empty"))?;
    let header = read_header(first).with_context(|| format!("{name}:{number}"))?;
    Ok((header, lines.map(move |(line, number)| read_call(line).with_context(|| format!("{name}:{number}")))))
}

fn read_header(line: &str) -> Result<Header> {
    #[derive(Deserialize)]
    struct Versioned {
        calls_version: u32,
    }
    let Versioned { calls_version } = parse(line).context("this is not a record of calls")?;
    ensure!(
        calls_version == VERSION,
        "the record is of version {calls_version}, and this godmom reads {VERSION}"
    );
    parse(line)
}

fn read_call(line: &str) -> Result<Call> {
    let call: Call = parse(line)?;
    [&call.reads, &call.writes, &call.overwritten].into_iter().try_for_each(|it| memory::check_blocks(it))?;
    Ok(call)
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    ensure!(line.len() <= MAX_LINE_BYTES, "the line has more than {MAX_LINE_BYTES} bytes");
    // Each line is parsed by itself, so the parser's own line number is always 1.
    serde_json::from_str(line)
        .map_err(|error| anyhow!(error.to_string().replace("at line 1 column", "at column")))
}
