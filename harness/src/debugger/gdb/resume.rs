//! What the machine does for each of GDB's ways of resuming it.

use anyhow::Result;
use dos::linear;
use gdbstub::common::Signal;
use gdbstub::stub::SingleThreadStopReason as Reason;
use godmom_core::debug::{Decoded, Frontend, Goal, StopReason};

use super::GdbServer;
use super::executable::FUNCTION_START;

#[derive(Clone, Copy)]
pub(super) enum ResumeMode {
    Step,
    /// Runs within the current routine until an instruction at or after this address. GDB's `until` and `next` use
    /// it.
    StepUpTo(u32),
    Continue,
    StepBack,
    ContinueBack,
}

impl GdbServer {
    /// Runs the machine as [`GdbServer::mode`] says. Returns `None` if GDB has interrupted it.
    pub(super) fn navigate(&mut self, ui: &mut dyn Frontend) -> Result<Option<Reason<u32>>> {
        let caller = self.stack.frames(self.debugger.machine()).first().copied();
        let was_at_function_start = std::mem::take(&mut self.stop).is_at_function_start;
        let awaits_function_start = self.owned.iter().any(|((address, ..), _)| *address == FUNCTION_START);
        let stopped = match (self.mode, caller) {
            (ResumeMode::Step, _) => self.step_into(ui)?,
            (ResumeMode::StepUpTo(end), _) => loop {
                let stopped = self.debugger.step_over(ui)?;
                if stopped != StopReason::Done {
                    break stopped;
                }
                let machine = self.debugger.machine();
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
            (ResumeMode::Continue, _) => self.debugger.run(Goal::EndOfInput, ui)?,
            // To get back to a call, GDB runs back to the start of the function and then takes one step back.
            // Function starts are unknown here, so the first request is reported as done without moving, and the
            // second goes back to the call.
            (ResumeMode::ContinueBack, Some(_)) if awaits_function_start => {
                self.stop.is_at_function_start = true;
                return Ok(Some(Reason::SwBreak(())));
            }
            (ResumeMode::StepBack, Some(caller)) if was_at_function_start => {
                let stopped = self.debugger.back_out_to(caller, ui)?;
                self.stack.returned(self.debugger.machine());
                stopped
            }
            (ResumeMode::StepBack, _) => {
                let stopped = self.debugger.back_and_watch(ui)?;
                self.stack.stepped_back(self.debugger.machine());
                stopped
            }
            (ResumeMode::ContinueBack, _) => self.debugger.back_to_breakpoint(ui)?,
        };
        Ok((stopped != StopReason::Interrupted).then(|| self.reason(&stopped)))
    }

    /// Runs one instruction. A hardware interrupt that is due first is run to its end, because GDB would otherwise
    /// count its entry as the step.
    fn step_into(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        let stopped = self.debugger.pass_interrupts(ui)?;
        if stopped != StopReason::Done {
            return Ok(stopped);
        }
        let decoded = Decoded::next(self.debugger.machine());
        let stopped = self.debugger.run(Goal::Instructions(1), ui)?;
        self.stack.stepped(&decoded, self.debugger.machine());
        Ok(stopped)
    }
}
