//! `godmom run`.

use anyhow::{Result, ensure};

use crate::driver::{self, Look};
use crate::options::{self, Hardware, Outset, Presentation, Target};
use crate::program::Program;
use crate::script::Script;
use crate::session::{Mode, Session};
use crate::solo::Solo;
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
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let Args { target, presentation, outset, hardware, json } = args;
    let program = Program::open(target, hardware)?;
    let script = presentation.load_script()?;
    let conditions = program.conditions(&outset.or_from(script.as_ref()))?;
    let mut config = program.config(hardware)?;
    config.redirected = presentation.headless && script.is_none() && !json;
    if !presentation.headless && hardware.time.is_none() {
        config.start = options::dos_time(jiff::Zoned::now().datetime()).unwrap_or(config.start);
    }

    let mut session =
        Session::new(program.power_on(&config, &hardware.dos_args())?, program.profile.clone(), conditions);
    if session.profile.has_steps() && script.as_ref().is_some_and(Script::starts_with_steps) {
        session.set_conditions(session.conditions().clone().fixed());
        session.start_up()?;
    } else if script.is_none() && outset.level.is_some() {
        session.start_up()?;
        session.set_mode(Mode::Free);
    }

    let mut solo = Solo::new(session, program.drive.clone());
    driver::drive(
        &mut solo,
        script.as_ref(),
        presentation,
        &Look { title: program.title(), auto_repeat: true },
    )?;
    ensure!(solo.unsaved == 0, "not all of the program's files could be saved");
    if *json {
        super::print(serde_json::json!({
            "exit_code": solo.exit_code,
            "seconds": solo.now().as_secs_f64(),
            "clocks": solo.session.machine.clock(),
            "steps": solo.session.course.steps,
        }))?;
    }
    Ok(solo.exit_code.unwrap_or(0))
}
