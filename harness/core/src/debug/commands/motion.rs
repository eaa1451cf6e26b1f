//! Commands that run the machine forwards or backwards.

use std::time::Duration;

use anyhow::{Result, bail};

use super::{DebugCommand, Invocation, command};
use crate::debug::address::{MemoryRegion, number};
use crate::debug::forward::{FRAMES_A_SECOND, Goal};
use crate::debug::timeline::StepBoundary;
use crate::debug::{Debugger, Frontend, StopReason};
use crate::time::{self, clock_at};

pub const FORWARDS: &[DebugCommand] = &[
    command(&["step", "s"], "[N]", "An instruction, into calls and interrupts", |call| {
        call.run(Goal::Instructions(call.count()?))
    }),
    command(&["next", "n"], "[N]", "An instruction, over calls and interrupts", |call| {
        call.repeat(Debugger::step_over)
    }),
    command(&["finish", "out"], "", "Until this routine has returned", |call| {
        call.navigate(Debugger::step_out)
    }),
    command(&["steps"], "[N]", "Until N game steps have finished", |call| {
        let (count, scope) = (if call.text == "0" { 0 } else { call.count()? }, call.debugger.scope());
        scope.require_steps()?;
        let end = StepBoundary::end(scope.boundary.map_or(0, StepBoundary::steps_finished) + count);
        if count == 0 { call.navigate(|_, _| Ok(StopReason::Done)) } else { call.run(Goal::Boundary(end)) }
    }),
    command(&["frame"], "[N]", "A frame, which is 1/60 s", |call| {
        call.run(Goal::Clock(call.frame_start(1)?))
    }),
    command(&["wait"], "SECONDS", "Let emulated time pass", |call| {
        call.wait(time::seconds(&call.arguments()?)?)
    }),
    command(&["until", "u"], "PLACE", "Until the instruction at PLACE is next", |call| {
        call.run(Goal::Arrival(call.debugger.scope().locate(&call.arguments()?)?, 0))
    }),
    command(&["continue", "c"], "", "Until a breakpoint or the end of the input", |call| {
        call.run(Goal::EndOfInput)
    }),
];

pub const BACKWARDS: &[DebugCommand] = &[
    command(&["back", "reverse-step", "rs"], "[N]", "An instruction back", |call| {
        let count = call.count()? as usize;
        call.navigate(|debugger, ui| debugger.back(count, ui))
    }),
    command(&["reverse-next", "rn"], "[N]", "An instruction back, over calls", |call| {
        call.repeat(Debugger::back_over)
    }),
    command(&["reverse-finish"], "", "Back to the call of this routine", |call| {
        call.navigate(Debugger::back_out)
    }),
    command(&["reverse-steps"], "[N]", "Back to an earlier end of a game step", |call| {
        let count = call.count()? as usize;
        call.navigate(|debugger, ui| debugger.back_steps(count, ui))
    }),
    command(&["reverse-frame"], "[N]", "A frame back", |call| call.jump(call.frame_start(-1)?)),
    command(&["reverse-continue", "rc"], "", "Back to the last breakpoint or watchpoint", |call| {
        call.navigate(Debugger::back_to_breakpoint)
    }),
    command(&["who"], "REGION", "Say what last wrote there", |call| last_write(call).map(drop)),
    command(&["writer"], "REGION", "Go back to the instruction that last wrote there", |call| {
        last_write(call)?.map_or(Ok(()), |clock| call.jump(clock))
    }),
    command(&["goto"], "MOMENT", "Jump to a moment, past or future", |call| {
        let clock = moment(&call.arguments()?, call)?;
        call.jump(clock)
    }),
];

impl Invocation<'_> {
    /// Moves the machine with `go`, and reports where and why it stopped.
    fn navigate(
        &mut self,
        go: impl FnOnce(&mut Debugger, &mut dyn Frontend) -> Result<StopReason>,
    ) -> Result<()> {
        let origin = self.debugger.machine().clone();
        let stopped = go(self.debugger, self.ui)?;
        self.debugger.previous = origin;
        self.debugger.describe_stop(&stopped, self.ui)
    }

    fn run(&mut self, goal: Goal) -> Result<()> {
        self.navigate(|debugger, ui| debugger.run(goal, ui))
    }

    fn jump(&mut self, clock: u64) -> Result<()> {
        self.navigate(|debugger, ui| debugger.jump(clock, ui))
    }

    pub(super) fn wait(&mut self, time: Duration) -> Result<()> {
        let machine = self.debugger.machine();
        self.run(Goal::Clock(machine.clock() + clock_at(time, machine.clock_hz())))
    }

    /// The first clock of the frame that is the command's count away, in the `direction` 1 or -1.
    fn frame_start(&self, direction: i64) -> Result<u64> {
        let (machine, count) = (self.debugger.machine(), self.count()? as i64);
        let period = machine.clock_hz() / FRAMES_A_SECOND;
        Ok((machine.clock() / period).saturating_add_signed(direction * count) * period)
    }

    fn repeat(&mut self, go: fn(&mut Debugger, &mut dyn Frontend) -> Result<StopReason>) -> Result<()> {
        let count = self.count()?;
        self.navigate(|debugger, ui| {
            let mut outcomes = (0..count).map(|_| go(debugger, ui));
            outcomes.find(|outcome| !matches!(outcome, Ok(StopReason::Done))).unwrap_or(Ok(StopReason::Done))
        })
    }
}

/// The clock of the moment that `text` names.
pub fn moment(text: &str, call: &mut Invocation) -> Result<u64> {
    let Invocation { debugger, ui, .. } = call;
    match text.split(' ').collect::<Vec<_>>()[..] {
        ["step", step] => debugger.find_boundary(StepBoundary::beginning(number(step)?), *ui),
        ["step", step, "end"] => debugger.find_boundary(StepBoundary::end(number(step)?), *ui),
        ["clock", clock] => number(clock),
        ["time", seconds] => Ok(clock_at(time::seconds(seconds)?, debugger.machine().clock_hz())),
        ["start"] => Ok(debugger.timeline.first_clock()),
        ["end"] if debugger.has_input => {
            let timeline = &mut debugger.timeline;
            timeline.record_ahead(u64::MAX, |it| it.history.input_ends.is_some(), *ui)?;
            Ok(timeline.history.input_ends.unwrap_or(u64::MAX))
        }
        ["end"] => bail!("there is no script or trace to go to the end of"),
        _ => bail!("`{text}` is not a moment: step N, step N end, clock N, time SECONDS, start or end"),
    }
}

/// Prints the last write to the command's REGION, and returns the clock of the instruction that made it.
fn last_write(call: &mut Invocation) -> Result<Option<u64>> {
    let region = MemoryRegion::parse(&call.arguments()?, &call.debugger.scope())?;
    let Some(hit) = call.debugger.last_write(region.clone(), call.ui)? else {
        call.ui.print(&format!("Nothing has written {} since the history began.", call.text))?;
        return Ok(None);
    };
    let account = call.debugger.explain_access(&hit, Some(&region))?;
    let time = call.debugger.scope_at(hit.clock(), &mut ())?.time();
    call.ui.print(&format!("{account}  [{time}]"))?;
    Ok(Some(hit.clock()))
}
