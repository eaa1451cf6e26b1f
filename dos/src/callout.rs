//! Calls that a service makes through the vector table, so that a program's hooks see them.
//!
//! A service is a Rust function, and cannot run 8086 code in its middle. While a vector still leads to the ROM,
//! the service does that work itself, at no cost. Once a program has hooked the vector, the service lists the
//! calls, and the CPU makes them after the service and before it goes on. A service that needs a result ends with
//! [`Outcome::Spin`], and finds the [`Answer`] when it is called again.

use cpu::{Registers, flag};

use crate::bios::{self, rom};
use crate::kernel::in_dos;
use crate::saved::{stored_struct, v2};
use crate::service::{Call, Far, Outcome};

/// Nothing is asked of INT 0, so this can stand for no question.
const NO_QUESTION: u16 = 0;

/// A software interrupt that is still to be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Callout {
    vector: u8,
    /// AX, BX, CX and DX.
    registers: [u16; 4],
}

stored_struct!(Callout => v2::Callout { vector, registers });

/// What a hook returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    vector: u8,
    /// The AH that it was called with.
    function: u8,
    pub registers: Registers,
}

stored_struct!(Answer => v2::Answer { vector, function, registers });

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Callouts {
    /// The next is last. A hook may call a service that adds its own, and those come first.
    pending: Vec<Callout>,
    answers: Vec<Answer>,
}

stored_struct!(Callouts => v2::Callouts { pending, answers });

impl Call<'_> {
    /// Whether a program has pointed a vector away from the service that it had at power-on.
    pub fn is_hooked(&self, vector: u8) -> bool {
        self.board.peek_far(Far::new(0, u16::from(vector) * 4)) != rom::entry(vector)
    }

    /// Has the CPU make an interrupt after this service, with AX, BX, CX and DX as given.
    pub fn call_out(&mut self, vector: u8, registers: [u16; 4]) {
        self.callouts.push(Callout { vector, registers });
    }

    /// Sounds the bell after this service, since it takes a while and interrupts must run meanwhile.
    pub fn ring_bell(&mut self) {
        self.call_out(rom::BELL_ENTRY, [0; 4]);
    }

    /// Makes an interrupt that exists only to be hooked.
    pub fn notify(&mut self, vector: u8, ax: u16) {
        if self.is_hooked(vector) {
            self.call_out(vector, [ax, 0, 0, 0]);
        }
    }

    /// Calls a BIOS function that never waits and whose result is not needed.
    pub fn call_bios(&mut self, vector: u8, registers: [u16; 4]) {
        if self.is_hooked(vector) {
            return self.call_out(vector, registers);
        }
        let caller = self.regs;
        [self.regs.ax, self.regs.bx, self.regs.cx, self.regs.dx] = registers;
        bios::service(vector, self);
        self.regs = caller;
    }

    /// What a hook returned for a function, if it has been asked since its answers were last forgotten.
    pub fn answer(&self, vector: u8, function: u8) -> Option<Registers> {
        let mut answers = self.board.callouts.answers.iter();
        Some(answers.find(|answer| (answer.vector, answer.function) == (vector, function))?.registers)
    }

    /// The same, but asks if there is no answer yet. The service must then end with [`Outcome::Spin`].
    pub fn ask(&mut self, vector: u8, ax: u16) -> Option<Registers> {
        let [function, _] = ax.to_be_bytes();
        let answer = self.answer(vector, function);
        if answer.is_none() {
            self.call_out(vector, [ax, 0, 0, 0]);
            self.question = Some(u16::from_be_bytes([vector, function]));
        }
        answer
    }

    pub fn forget_answers(&mut self, vector: u8) {
        self.board.callouts.answers.retain(|answer| answer.vector != vector);
    }
}

/// Sends the CPU to make the calls that a service has listed, and then to go on with the registers as they are.
/// Those wait on the program's stack, under the question and the number of calls that belong to other services.
pub(crate) fn begin(call: &mut Call) {
    let pending = &mut call.board.callouts.pending;
    if pending.len() + call.callouts.len() > v2::MOST_CALLOUTS {
        // Only hooks that never return can leave so many behind.
        pending.clear();
    }
    let others = pending.len() as u32;
    pending.extend(call.callouts.iter().rev());
    call.push_frame();
    call.push_registers();
    for word in [call.question.unwrap_or(NO_QUESTION), (others >> 16) as u16, others as u16] {
        call.push(word);
    }
    call.regs.set_flag(flag::TRAP, false);
    call.jump(rom::entry(rom::CALLOUT_ENTRY));
}

/// Makes the next call, which returns here, or goes back to where the service left off.
pub(crate) fn resume(call: &mut Call) -> Outcome {
    let others = call.read32(Far::new(call.regs.ss, call.regs.sp)) as usize;
    let pending = &mut call.board.callouts.pending;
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
        return Outcome::Done;
    }
    let registers = call.regs;
    call.regs.sp = call.regs.sp.wrapping_add(4);
    let question = call.pop();
    let answers = &mut call.board.callouts.answers;
    if question != NO_QUESTION {
        let [vector, function] = question.to_be_bytes();
        answers.insert(0, Answer { vector, function, registers });
        answers.truncate(v2::MOST_ANSWERS);
    }
    call.pop_registers();
    call.pop_frame();
    in_dos::leave(call);
    Outcome::Done
}
