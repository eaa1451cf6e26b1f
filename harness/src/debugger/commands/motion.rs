//! Commands that move through time.

use anyhow::{Result, bail};
use godmom_core::time::{self, clock_at};

use super::{Call, Command, command};
use crate::debugger::forward::{FRAMES_A_SECOND, Goal};
use crate::debugger::place::{Place, Region, number};
use crate::debugger::timeline::Edge;
use crate::debugger::{Console, Debugger, Stopped, narrate};

pub(super) const FORWARDS: &[Command] = &[
    command(&["step", "s"], "[N]", "An instruction, into calls and interrupts", |call| {
        let count = call.count()?;
        call.travel(|debugger, console| debugger.run(Goal::moves(count), console))
    }),
    command(&["next", "n"], "[N]", "An instruction, over calls and interrupts", |call| {
        call.repeat(Debugger::step_over)
    }),
    command(&["finish", "out"], "", "Until this routine has returned", |call| {
        call.no_arguments()?;
        call.travel(Debugger::step_out)
    }),
    command(&["steps"], "[N]", "Until N game steps have finished", |call| {
        let count = if call.text == "0" { 0 } else { call.count()? };
        call.travel(|debugger, console| debugger.run_steps(count, console))
    }),
    command(&["frame"], "[N]", "A frame, which is 1/60 s", |call| {
        let (machine, count) = (call.debugger.timeline.machine(), call.count()?);
        let period = machine.clock_hz() / FRAMES_A_SECOND;
        let end = (machine.clock() / period + count) * period;
        call.travel(|debugger, console| debugger.run(Goal::clock(end), console))
    }),
    command(&["wait"], "SECONDS", "Let emulated time pass", |call| {
        let machine = call.debugger.timeline.machine();
        let end = machine.clock() + clock_at(time::seconds(&call.arguments()?)?, machine.clock_hz());
        call.travel(|debugger, console| debugger.run(Goal::clock(end), console))
    }),
    command(&["until", "u"], "PLACE", "Until the instruction at PLACE is next", |call| {
        let scope = call.debugger.scope();
        let at = Place::parse(&call.arguments()?, &scope)?.far(&scope)?;
        call.travel(|debugger, console| debugger.run(Goal::arrival(at, 0), console))
    }),
    command(&["continue", "c"], "", "Until a breakpoint or the end of the input", |call| {
        call.no_arguments()?;
        call.travel(|debugger, console| debugger.run(Goal::end_of_input(), console))
    }),
];

pub(super) const BACKWARDS: &[Command] = &[
    command(&["back", "reverse-step", "rs"], "[N]", "An instruction back", |call| {
        let count = call.count()? as usize;
        call.travel(|debugger, console| debugger.back(count, console))
    }),
    command(&["reverse-next", "rn"], "[N]", "An instruction back, over calls", |call| {
        call.repeat(Debugger::back_over)
    }),
    command(&["reverse-finish"], "", "Back to the call of this routine", |call| {
        call.no_arguments()?;
        call.travel(Debugger::back_out)
    }),
    command(&["reverse-steps"], "[N]", "Back to an earlier end of a game step", |call| {
        let count = call.count()? as usize;
        call.travel(|debugger, console| debugger.back_steps(count, console))
    }),
    command(&["reverse-frame"], "[N]", "A frame back", |call| {
        let (machine, count) = (call.debugger.timeline.machine(), call.count()?);
        let period = machine.clock_hz() / FRAMES_A_SECOND;
        let clock = (machine.clock() / period).saturating_sub(count) * period;
        call.travel(|debugger, console| debugger.jump(clock, console))
    }),
    command(&["reverse-continue", "rc"], "", "Back to the last breakpoint or watchpoint", |call| {
        call.no_arguments()?;
        call.travel(Debugger::back_to_trap)
    }),
    command(&["who"], "REGION", "Say what last wrote there", |call| last_write(call).map(drop)),
    command(&["writer"], "REGION", "Go back to the instruction that last wrote there", |call| {
        last_write(call)?
            .map_or(Ok(()), |clock| call.travel(|debugger, console| debugger.jump(clock, console)))
    }),
    command(&["goto"], "MOMENT", "Jump to a moment, past or future", |call| {
        let clock = moment(&call.arguments()?, call)?;
        call.travel(|debugger, console| debugger.jump(clock, console))
    }),
];

impl Call<'_> {
    pub(super) fn travel(
        &mut self,
        go: impl FnOnce(&mut Debugger, &mut dyn Console) -> Result<Stopped>,
    ) -> Result<()> {
        let origin = self.debugger.timeline.machine().clone();
        let stopped = go(self.debugger, self.console)?;
        self.debugger.previous = origin;
        self.debugger.narrate(&stopped, self.console)
    }

    fn repeat(&mut self, go: fn(&mut Debugger, &mut dyn Console) -> Result<Stopped>) -> Result<()> {
        let count = self.count()?;
        self.travel(|debugger, console| {
            let mut outcomes = (0..count).map(|_| go(debugger, console));
            outcomes.find(|outcome| !matches!(outcome, Ok(Stopped::Done))).unwrap_or(Ok(Stopped::Done))
        })
    }
}

/// The clock of the moment that `text` names.
pub(super) fn moment(text: &str, call: &mut Call) -> Result<u64> {
    let Call { debugger, console, .. } = call;
    match text.split(' ').collect::<Vec<_>>()[..] {
        ["step", step] => debugger.find_edge(Edge::beginning(number(step)?), *console),
        ["step", step, "end"] => debugger.find_edge(Edge::end(number(step)?), *console),
        ["clock", clock] => number(clock),
        ["time", seconds] => Ok(clock_at(time::seconds(seconds)?, debugger.timeline.machine().clock_hz())),
        ["start"] => Ok(debugger.timeline.first_clock()),
        ["end"] if debugger.has_input => {
            let timeline = &mut debugger.timeline;
            timeline.explore(u64::MAX, |tape| tape.input_ends.is_some(), &mut || console.interrupted())?;
            Ok(timeline.tape().input_ends.unwrap_or(u64::MAX))
        }
        ["end"] => bail!("there is no script or trace to go to the end of"),
        _ => bail!("`{text}` is not a moment: step N, step N end, clock N, time SECONDS, start or end"),
    }
}

/// Prints the last write, and gives the clock at which to see it.
fn last_write(call: &mut Call) -> Result<Option<u64>> {
    let region = Region::parse(&call.arguments()?, &call.debugger.scope())?;
    let Some((clock, write)) = call.debugger.last_write(&region, call.console)? else {
        call.console.print(&format!("Nothing has written {} since the history began.", region.text))?;
        return Ok(None);
    };
    let account = call.debugger.account(&write.event, Some(&region), write.span)?;
    let time = narrate::time(&call.debugger.scope_at(clock, &mut || false)?);
    call.console.print(&format!("{account}  [{time}]"))?;
    Ok(Some(clock))
}
