//! Callouts: the interrupts that a service makes through the vector table, so that a program's hooks see them.
//!
//! A service is a Rust function, so it cannot run 8086 code part of the way through. While a vector still points
//! into the ROM, the service does that interrupt's work itself, at no cost in clocks. Once a program has hooked
//! the vector, the service queues a [`Callout`] instead, and the CPU makes the queued interrupts after the
//! service and before it returns to the caller. A service that needs a hook's result ends with
//! `Completion::Retry`, and finds the [`HookResult`] when it is called again.

use cpu::{Registers, flag};

use super::CallContext;
use crate::address::FarPtr;
use crate::rom;
use crate::saved::{stored_struct, v2};

/// Means that the service awaits no result. No service calls INT 0, so the value is free.
const NO_RESULT_AWAITED: u16 = 0;

/// A software interrupt that is still to be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Callout {
    vector: u8,
    /// AX, BX, CX and DX.
    registers: [u16; 4],
}

stored_struct!(Callout => v2::Callout { vector, registers });

/// The registers that a hook returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HookResult {
    vector: u8,
    /// The AH that it was called with.
    function: u8,
    pub registers: Registers,
}

stored_struct!(HookResult => v2::Answer { vector, function, registers });

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Callouts {
    /// A stack, with the next callout last. A hook may call a service that pushes its own, and those are made
    /// first.
    pending: Vec<Callout>,
    answers: Vec<HookResult>,
}

stored_struct!(Callouts => v2::Callouts { pending, answers });

impl CallContext<'_> {
    /// Whether a program has pointed a vector away from the service that it had at power-on.
    pub fn is_hooked(&self, vector: u8) -> bool {
        self.board.peek_far(FarPtr::vector_slot(vector)) != rom::entry(vector)
    }

    /// Queues an interrupt for after this service, with AX, BX, CX and DX as given.
    pub fn call_out(&mut self, vector: u8, registers: [u16; 4]) {
        self.new_callouts.push(Callout { vector, registers });
    }

    /// Sounds the bell after this service, since it takes a while and interrupts must run meanwhile.
    pub fn ring_bell(&mut self) {
        self.call_out(rom::BELL_ENTRY, [0; 4]);
    }

    /// Queues an interrupt whose default handler does nothing, but only if a program has hooked it.
    pub fn notify(&mut self, vector: u8, ax: u16) {
        if self.is_hooked(vector) {
            self.call_out(vector, [ax, 0, 0, 0]);
        }
    }

    /// The result of an earlier [query](Self::query_hook), unless it has been discarded since.
    pub fn hook_result(&self, vector: u8, function: u8) -> Option<Registers> {
        let found = self.callouts.answers.iter().find(|it| (it.vector, it.function) == (vector, function));
        found.map(|result| result.registers)
    }

    /// Returns the hook's result for the function in AH if there is one. Otherwise it queues the callout and
    /// returns `None`, and the service must end with `Completion::Retry`.
    pub fn query_hook(&mut self, vector: u8, ax: u16) -> Option<Registers> {
        let [function, _] = ax.to_be_bytes();
        let hook_result = self.hook_result(vector, function);
        if hook_result.is_none() {
            self.call_out(vector, [ax, 0, 0, 0]);
            self.awaited_result = Some(u16::from_be_bytes([vector, function]));
        }
        hook_result
    }

    pub fn discard_hook_results(&mut self, vector: u8) {
        self.callouts.answers.retain(|hook_result| hook_result.vector != vector);
    }
}

/// Sends the CPU to make the callouts that a service has queued, and then to continue with the present
/// registers.
///
/// The program's stack holds what is needed meanwhile: those registers, which result is awaited, and how many of
/// the pending callouts belong to other services.
pub(crate) fn begin(call: &mut CallContext) {
    let pending = &mut call.callouts.pending;
    if pending.len() + call.new_callouts.len() > v2::MOST_CALLOUTS {
        // So many can be pending only if hooks have failed to return. Nothing will ever come back to make those
        // callouts, so they are dropped.
        pending.clear();
    }
    let others = pending.len() as u32;
    pending.extend(call.new_callouts.iter().rev());
    call.push_frame();
    call.push_registers();
    for word in [call.awaited_result.unwrap_or(NO_RESULT_AWAITED), (others >> 16) as u16, others as u16] {
        call.push(word);
    }
    call.regs.set_flag(flag::TRAP, false);
    call.jump(rom::entry(rom::CALLOUT_ENTRY));
}

/// Makes the service's next callout. Its handler returns to `rom::CALLOUT_ENTRY`, so that this function runs again.
/// When none is left, restores the registers that [`begin`] saved and returns `true`.
pub(crate) fn resume(call: &mut CallContext) -> bool {
    let others = call.read32(call.ss_sp()) as usize;
    let pending = &mut call.callouts.pending;
    if pending.len() > others
        && let Some(Callout { vector, registers }) = pending.pop()
    {
        [call.regs.ax, call.regs.bx, call.regs.cx, call.regs.dx] = registers;
        // INT 15h 4Fh needs the carry set, and no other call looks at it.
        call.regs.set_flag(flag::INTERRUPT | flag::CARRY, true);
        call.regs.set_flag(flag::DIRECTION, false);
        if vector == rom::BELL_ENTRY {
            call.finish_in(rom::entry(vector));
        } else {
            call.interrupt(vector);
        }
        return false;
    }
    let registers = call.regs;
    call.regs.sp = call.regs.sp.wrapping_add(4);
    let awaited_result = call.pop();
    let answers = &mut call.callouts.answers;
    if awaited_result != NO_RESULT_AWAITED {
        let [vector, function] = awaited_result.to_be_bytes();
        answers.insert(0, HookResult { vector, function, registers });
        answers.truncate(v2::MOST_ANSWERS);
    }
    call.pop_registers();
    call.pop_frame();
    true
}
