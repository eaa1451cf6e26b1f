//! `godmom calls`: records the calls of one routine, or compares that routine with a rewrite.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use calls::capture::{MAX_CLOCKS, capture};
use calls::mutation::Slot;
use calls::record::{self, Header};
use calls::search::Search;
use dos::Machine;
use godmom_core::script::Script;
use godmom_core::session::Session;
use godmom_core::standalone::Standalone;
use godmom_core::time;
use serde_json::json;

use super::run::start_up;
use super::{DIFFERENT, SAME};
use crate::driver::{self, WindowOptions};
use crate::host::output::{self, OutputFile, OutputKind};
use crate::host::terminal::{print, say};
use crate::host::{files, signals};
use crate::load::{self, HostProgram};
use crate::options::{IoOptions, MachineOptions, ProgramOptions, StartOptions};
use crate::peer::RoutinePeer;

const MAX_RECORD_BYTES: u64 = 1 << 30;

#[derive(clap::Subcommand)]
pub(super) enum Args {
    /// Writes each call of a routine as a line of JSON: its arguments, reads, writes and result
    Record(RecordArgs),
    /// Compares a routine with a rewrite, on its real calls and on mutated ones
    Diff(DiffArgs),
}

#[derive(clap::Args)]
pub(super) struct RecordArgs {
    /// Where the calls go
    #[arg(long, value_name = "FILE", requires = "routine")]
    out: PathBuf,
    /// How many words of arguments are on the stack [default: as many as the return removes]
    #[arg(long, value_name = "N")]
    arguments: Option<u8>,
    #[command(flatten)]
    run: RunOptions,
}

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// The rewrite of the routine
    #[arg(long, value_name = "COMMAND")]
    against: String,
    /// How many seconds that command may take over one answer
    #[arg(long, value_name = "N", value_parser = time::seconds, default_value = "10")]
    timeout: Duration,
    /// Compare with these recorded calls, with no emulator running and no mutations
    #[arg(long, value_name = "FILE", required_unless_present = "routine")]
    #[arg(conflicts_with_all = ["routine", "program", "demo", "MachineOptions", "StartOptions", "script", "seconds"])]
    #[arg(conflicts_with_all = ["screenshot", "wav", "mutations", "mutation_seed", "keep"])]
    calls: Option<PathBuf>,
    /// How many mutations to try after the real calls
    #[arg(long, value_name = "N", default_value_t = 1000)]
    mutations: u64,
    /// Chooses the mutations
    #[arg(long, value_name = "N", default_value_t = 1)]
    mutation_seed: u64,
    /// Inputs not to mutate, such as pointers: si, argument0, or a byte as in seed+2
    #[arg(long, value_name = "INPUT", value_delimiter = ',')]
    keep: Vec<String>,
    /// Write a call that differs as a record, for --calls
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

/// The run whose calls are taken. What it writes stays on its own copy of drive C:.
#[derive(clap::Args)]
struct RunOptions {
    /// A name, or an address such as 0C04:491A
    #[arg(long, value_name = "ROUTINE", help_heading = "Routine")]
    routine: Option<String>,
    #[command(flatten)]
    program_options: ProgramOptions,
    #[command(flatten)]
    io: IoOptions,
    #[command(flatten)]
    start: StartOptions,
    #[command(flatten)]
    machine: MachineOptions,
}

pub(super) fn run(command: &Args) -> Result<u8> {
    match command {
        Args::Record(args) => record(args).map(|()| 0),
        Args::Diff(args) => diff(args),
    }
}

/// A program before its first instruction.
struct Run<'a> {
    options: &'a RunOptions,
    header: Header,
    script: Option<Script>,
    session: Session,
}

impl<'a> Run<'a> {
    fn open(options: &'a RunOptions) -> Result<Run<'a>> {
        let RunOptions { routine, program_options, io, start, machine } = options;
        let (script, program) =
            (load::script(io.script.as_deref())?, HostProgram::open(program_options, machine)?);
        let conditions = program.conditions_for(&start.or_from(script.as_ref()))?;
        let mut session =
            Session::power_on(&program, &program.config_for(machine)?, &machine.dos_args(), conditions)?;
        session.lengthen_delays(machine.has_full_pauses(true));
        let routine = routine.as_deref().context("name a routine with --routine")?;
        let header = Header::find(
            routine,
            &program,
            load::all_symbols(&program, None)?,
            session.machine.load_segment(),
        )?;
        Ok(Run { options, header, script, session })
    }

    /// Plays the run, and hands `state` to `on_call` as each call begins. Returns that state.
    fn play<State: Send + 'static>(
        self,
        state: State,
        on_call: impl Fn(&mut State, &Machine) -> Result<()> + Send + Sync + 'static,
    ) -> Result<State> {
        let Run { options, header, script, mut session } = self;
        let shared = Arc::new(Mutex::new(state));
        let state = shared.clone();
        let hook = move |machine: &mut Machine| {
            on_call(&mut state.lock().unwrap_or_else(PoisonError::into_inner), machine)
        };
        session.add_hook(header.address, Arc::new(hook));
        signals::catch();
        start_up(&mut session, script.as_ref(), &options.start)?;
        let window = WindowOptions::new(&header.routine);
        driver::drive(&mut Standalone::new(session, ()), script, &options.io, window, None)?;
        let state = Arc::into_inner(shared).context("the run has not ended")?;
        Ok(state.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

fn require_calls(routine: &str, returned: u64, unfinished: u64) -> Result<()> {
    ensure!(returned + unfinished > 0, "there was no call of `{routine}`");
    ensure!(returned > 0, "no call of `{routine}` returned; is that the first instruction of a routine?");
    Ok(())
}

fn record(args: &RecordArgs) -> Result<()> {
    let run = Run::open(&args.run)?;
    let output = OutputFile::create(&args.out, OutputKind::Calls)?;
    let (routine, cannot_write) = (run.header.routine.clone(), output.cannot_write());
    let (mut writer, words) = (BufWriter::new(output.writer()?), args.arguments.map(usize::from));
    writeln!(writer, "{}", json!(run.header)).with_context(|| output.cannot_write())?;
    let (mut writer, returned, unfinished) =
        run.play((writer, 0_u64, 0_u64), move |(writer, returned, unfinished), machine| {
            let Some(call) = capture(machine, *returned + *unfinished + 1, words, MAX_CLOCKS) else {
                *unfinished += 1;
                return Ok(());
            };
            *returned += 1;
            writeln!(writer, "{}", json!(call)).with_context(|| cannot_write.clone())
        })?;
    require_calls(&routine, returned, unfinished)?;
    output.fill(|_| Ok(writer.flush()?))?;
    say!("recorded {returned} calls of `{routine}` in {}", args.out.display());
    if unfinished > 0 {
        say!("left out {unfinished} calls that did not return");
    }
    Ok(())
}

fn diff(args: &DiffArgs) -> Result<u8> {
    args.out.iter().try_for_each(|path| output::check(path, OutputKind::Calls))?;
    let search = match &args.calls {
        Some(path) => search_recorded(args, path)?,
        None => search_live(args)?,
    };
    let (header, outcome) = (search.header(), &search.outcome);
    ensure!(outcome.diverged.is_some() || !signals::received(), "the comparison was stopped before its end");
    require_calls(&header.routine, outcome.calls, outcome.unfinished)?;
    print(if args.json { json!(outcome).to_string() } else { outcome.to_string() })?;
    let Some(difference) = &outcome.diverged else { return Ok(SAME) };
    if let Some(path) = &args.out {
        output::write(
            path,
            OutputKind::Calls,
            format!("{}\n{}\n", json!(header), json!(difference.record)).as_bytes(),
        )?;
    }
    Ok(DIFFERENT)
}

fn start_search(args: &DiffArgs, header: Header) -> Result<Search> {
    let kept = args.keep.iter().map(|input| Slot::parse(input, &header)).collect::<Result<BTreeSet<_>>>()?;
    let peer = RoutinePeer::start(&args.against, args.timeout, &header)?;
    Ok(Search::new(header, Box::new(peer), args.mutation_seed, kept))
}

fn search_recorded(args: &DiffArgs, path: &Path) -> Result<Search> {
    let (name, text) = (path.display().to_string(), files::read_text(path, MAX_RECORD_BYTES)?);
    let (header, mut calls) = record::read(&name, &text)?;
    let mut search = start_search(args, header)?;
    calls.try_for_each(|call| search.check_recorded(call?))?;
    Ok(search)
}

fn search_live(args: &DiffArgs) -> Result<Search> {
    let run = Run::open(&args.run)?;
    let search = start_search(args, run.header.clone())?;
    let mut search = run.play(search, Search::check_live)?;
    for _ in 0..args.mutations {
        if signals::received() || search.outcome.diverged.is_some() {
            break;
        }
        search.check_mutated()?;
    }
    Ok(search)
}
