//! A batch file has no code to map. So the map of its run is that of the program in which the run spent the most time.

use anyhow::{Context, Result};
use dos::{Breakpoints, Machine, Process, Stop};
use godmom_core::program::Program;

use crate::recording::Recording;

const SAMPLES_A_SECOND: u64 = 100;

/// A program that was running at some samples.
struct Sighting {
    process: Process,
    /// The clock of the sample before the first of them.
    since: u64,
    samples: u64,
}

/// That program, and the part of `recording` from its first instruction on.
pub fn main_program(batch: &Program, recording: &Recording) -> Result<(Program, Recording)> {
    let mut sightings = sample(recording);
    // The shell goes by the batch file's name, or is COMMAND.COM, which is not on the drive.
    let shell = recording.start.process();
    sightings.retain(|sighting| Some(&sighting.process) != shell.as_ref());
    sightings.sort_by_key(|sighting| std::cmp::Reverse(sighting.samples));
    let found = sightings.iter().find_map(|sighting| start_of(sighting, recording));
    let (program, start) =
        found.with_context(|| format!("{}: it ran no program for long enough to map", batch.name))?;
    let changes = recording.changes.iter().filter(|(clock, _)| *clock >= start.clock()).cloned().collect();
    Ok((program, Recording { start, changes, end: recording.end, is_from_entry: true }))
}

fn sample(recording: &Recording) -> Vec<Sighting> {
    let (mut sightings, period) =
        (Vec::<Sighting>::new(), recording.start.clock_hz().div_ceil(SAMPLES_A_SECOND));
    recording.repeat(&mut recording.start.clone(), |machine, deadline| {
        let since = machine.clock();
        let stop = machine.run(deadline.min(since + period), &Breakpoints::new());
        if let Some(process) = machine.process() {
            match sightings.iter_mut().find(|known| known.process == process) {
                Some(known) => known.samples += 1,
                None => sightings.push(Sighting { process, since, samples: 1 }),
            }
        }
        stop
    });
    sightings
}

/// The program's file, and the machine at its first instruction. With LZEXE, that is the first after unpacking.
fn start_of(Sighting { process, since, .. }: &Sighting, recording: &Recording) -> Option<(Program, Machine)> {
    let (mut program, mut start) = (None, None);
    let mut machine = recording.start.clone();
    recording.repeat(&mut machine, |machine, deadline| {
        if machine.clock() < *since {
            return machine.run(deadline.min(*since), &Breakpoints::new());
        }
        let name = process.path.to_string();
        let read = || Program::without_profile(&name, &name, &machine.drive().file(&process.path)?).ok();
        let Some(Program { executable, .. }) = program.get_or_insert_with(read) else {
            return Stop::Exited(0);
        };
        let stop = machine.run(deadline, &Breakpoints::from_iter([process.entry(executable)]));
        if matches!(stop, Stop::Breakpoint(_)) && machine.process().as_ref() == Some(process) {
            start.insert(machine.clone()).set_load_segment(process.load_segment(executable));
            return Stop::Exited(0);
        }
        stop
    });
    program.flatten().zip(start)
}
