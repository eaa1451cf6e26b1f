//! `godmom run`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::debugger::{LogOptions, Logbook};
use crate::driver::{self, Look};
use crate::host::output::{self, Kind, Output};
use crate::host::signals;
use crate::host::terminal::{print, say};
use crate::host_drive::LiveDrive;
use crate::options::{self, Hardware, Outset, Presentation, Target};
use crate::program::Program;
use crate::script::Script;
use crate::session::{Mode, Session};
use crate::solo::Solo;
use crate::state::{Slot, State};
use crate::subject::Subject;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    outset: Outset,
    #[command(flatten)]
    hardware: Hardware,
    /// Print how the run ended as one JSON object. The program's standard output is then the screen
    #[arg(long, help_heading = "Input and output")]
    json: bool,
    /// Write a trace
    #[arg(long, value_name = "FILE", help_heading = "Traces and states")]
    record: Option<PathBuf>,
    /// Save the machine when the run stops. In a window, F11 saves it at any time and F12 loads that
    #[arg(long, value_name = "FILE", help_heading = "Traces and states")]
    save_state: Option<PathBuf>,
    /// Go on from a saved state
    #[arg(long, value_name = "FILE", help_heading = "Traces and states")]
    #[arg(conflicts_with_all = ["record", "Outset", "video", "mhz", "font", "time", "args"])]
    load_state: Option<PathBuf>,
    #[command(flatten)]
    log: LogOptions,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let Args { presentation, json, record, save_state, load_state, .. } = args;
    let script = presentation.load_script()?;
    signals::catch();
    save_state.iter().try_for_each(|path| output::check(path, Kind::State))?;
    let mut trace = record.as_deref().map(|path| Output::create(path, Kind::Trace)).transpose()?;
    let (program, mut solo, logbook) = match load_state {
        Some(path) => resume(args, path, script.is_some())?,
        None => power_on(args, script.as_ref(), trace.as_ref())?,
    };
    // A log cannot follow a jump to another state.
    solo.slot = logbook.is_none().then(|| Slot::new(program.clone(), load_state.clone()));
    let look = Look { title: program.title(), auto_repeat: true };
    let start = solo.now();
    let outcome = driver::drive(&mut solo, script.as_ref(), presentation, &look, trace.as_mut());
    solo.flush_files();
    // A run that failed before it began has nothing to put in place of earlier files.
    let has_run = outcome.is_ok() || solo.now() > start;
    let recorded = solo.session.finish_recording(trace.filter(|_| has_run));
    let saved = match (save_state, solo.exit_code) {
        (Some(path), None) if outcome.is_ok() || signals::received() => {
            State::save(path, &program, &solo.session, solo.drive.as_mut())
        }
        (Some(path), Some(_)) => {
            say!("the program has ended, so {} is not written", path.display());
            Ok(())
        }
        _ => Ok(()),
    };
    let logged = logbook.filter(|_| has_run).map_or(Ok(()), |logbook| logbook.write(&mut solo.session));
    outcome.and(saved).and(recorded).and(logged)?;
    solo.drive.iter().try_for_each(LiveDrive::finish)?;
    if *json {
        print(serde_json::json!({
            "exit_code": solo.exit_code,
            "seconds": solo.now().as_secs_f64(),
            "clocks": solo.session.machine.clock(),
            "steps": solo.session.course.steps,
        }))?;
    }
    Ok(solo.exit_code.unwrap_or(0))
}

fn power_on(
    args: &Args,
    script: Option<&Script>,
    trace: Option<&Output>,
) -> Result<(Program, Solo, Option<Logbook>)> {
    let Args { target, presentation, outset, hardware, json, .. } = args;
    let program = Program::open(target, hardware)?;
    let conditions = program.conditions(&outset.or_from(script))?;
    let mut config = program.config(hardware)?;
    config.redirected = presentation.headless && script.is_none() && !json;
    if !presentation.headless && hardware.time.is_none() {
        config.start = options::dos_time(jiff::Zoned::now().datetime()).unwrap_or(config.start);
    }

    let (dos_args, drive) = (hardware.dos_args(), program.live_drive(conditions.levels.as_deref()));
    let mut session =
        Session::new(program.power_on(&config, &dos_args)?, program.profile.clone(), conditions);
    session.lengthen_delays(hardware.has_full_pauses(true));
    let logbook = Logbook::open(&args.log, &mut session)?;
    if let Some(trace) = trace {
        session.record(trace, &program, &config, &dos_args)?;
    }
    if session.profile.has_steps() && script.is_some_and(Script::starts_with_steps) {
        session.set_conditions(session.conditions().clone().fixed());
        session.start_up()?;
    } else if script.is_none() && outset.level.is_some() {
        session.start_up_for_player()?;
    }
    Ok((program, Solo::new(session, drive), logbook))
}

fn resume(args: &Args, path: &Path, scripted: bool) -> Result<(Program, Solo, Option<Logbook>)> {
    let state = State::open(path)?;
    let program = state.program(&args.target, &args.hardware)?;
    let mut drive = program.live_drive(None);
    let mut session = state.resume(&program, drive.as_mut())?;
    session.lengthen_delays(args.hardware.has_full_pauses(true));
    let logbook = Logbook::open(&args.log, &mut session)?;
    if !args.presentation.headless && !scripted {
        session.set_mode(Mode::Free);
        session.release_keys();
    }
    Ok((program, Solo::new(session, drive), logbook))
}
