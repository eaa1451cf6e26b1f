//! What the machine does for each of GDB's ways of resuming it.

use anyhow::Result;
use dos::linear;
use gdbstub::common::Signal;
use gdbstub::stub::SingleThreadStopReason as Reason;

use super::Server;
use super::executable::FUNCTION_START;
use crate::debugger::disassemble::Decoded;
use crate::debugger::forward::Goal;
use crate::debugger::names::Far;
use crate::debugger::{Console, Stopped};

#[derive(Clone, Copy)]
pub(super) enum Motion {
    Step,
    /// On in this routine, until an instruction at or after this address. It is how `until` and `next` run.
    StepUpTo(u32),
    Continue,
    StepBack,
    ContinueBack,
}

impl Server {
    /// Carries out [`Server::motion`]. `None` means that GDB has interrupted it.
    pub(super) fn travel(&mut self, console: &mut dyn Console) -> Result<Option<Reason<u32>>> {
        let caller = self.stack.frames(self.debugger.timeline.machine()).first().copied();
        let was_at_function_start = std::mem::take(&mut self.is_at_function_start);
        let awaits_function_start = self.owned.iter().any(|((address, ..), _)| *address == FUNCTION_START);
        (self.has_new_eip, self.innermost_level) = (false, 0);
        let stopped = match (self.motion, caller) {
            (Motion::Step, _) => self.step_into(console)?,
            (Motion::StepUpTo(end), _) => loop {
                let stopped = self.debugger.step_over(console)?;
                if stopped != Stopped::Done {
                    break stopped;
                }
                let machine = self.debugger.timeline.machine();
                let registers = machine.registers();
                self.stack.returned(machine);
                if linear(registers.cs, registers.ip) >= end {
                    break stopped;
                }
                if caller.is_some_and(|caller| caller.has_returned(registers.sp)) {
                    // To GDB this is still the same function, and only a signal keeps it from stepping on.
                    return Ok(Some(Reason::Signal(Signal::SIGZERO)));
                }
            },
            (Motion::Continue, _) => self.debugger.run(Goal::end_of_input(), console)?,
            // To get back to a call, GDB runs back to the start of the function and then takes one step back.
            // The first is only reported as done, and the second goes all the way.
            (Motion::ContinueBack, Some(_)) if awaits_function_start => {
                self.is_at_function_start = true;
                return Ok(Some(Reason::SwBreak(())));
            }
            (Motion::StepBack, Some(caller)) if was_at_function_start => {
                let stopped = self.debugger.back_out_to(caller, console)?;
                self.stack.returned(self.debugger.timeline.machine());
                stopped
            }
            (Motion::StepBack, _) => {
                let stopped = self.debugger.back_and_watch(console)?;
                self.stack.stepped_back(self.debugger.timeline.machine());
                stopped
            }
            (Motion::ContinueBack, _) => self.debugger.back_to_trap(console)?,
        };
        Ok((stopped != Stopped::Interrupted).then(|| self.reason(&stopped)))
    }

    /// One instruction. A hardware interrupt that comes first is run through, or GDB would take it for the step.
    fn step_into(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        let stopped = self.debugger.pass_interrupts(console)?;
        if stopped != Stopped::Done {
            return Ok(stopped);
        }
        let machine = self.debugger.timeline.machine();
        let decoded = Decoded::at(machine, Far::code(&machine.registers()));
        let stopped = self.debugger.run(Goal::moves(1), console)?;
        self.stack.stepped(&decoded, self.debugger.timeline.machine());
        Ok(stopped)
    }
}
