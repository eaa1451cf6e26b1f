//! The call stack, as a table at an address beyond the 8086's memory. GDB reads it there, following the unwinding rules
//! that [`super::executable`] gives it.
//!
//! GDB steps over a call by comparing the frames before and after it, so they must agree from one stop to the
//! next. So each single step updates the list of frames from the call or return that it executed, which is exact. Only
//! after a longer run are the frames worked out again by following the program's code.

use dos::{Machine, Registers, linear};
use godmom_core::debug::{Decoded, Far, StackFrame, callers, calls_before};

/// The table has a record for each frame, innermost first. A record is 32-bit words: the frame's address,
/// which is 0 in the outermost, and then what its caller has in EIP, ESP, EBP and CS.
pub(super) const TABLE: u32 = 0x1000_0000;
pub(super) const RECORD_BYTES: u8 = 20;

#[derive(Default)]
pub(super) struct CallStack {
    /// Innermost first.
    frames: Vec<StackFrame>,
    /// The clock and the registers at which `frames` was last brought up to date.
    moment: Option<(u64, Registers)>,
}

impl CallStack {
    /// The callers of the present instruction, innermost first.
    pub fn frames(&mut self, machine: &Machine) -> &[StackFrame] {
        let registers = machine.registers();
        if self.moment != Some((machine.clock(), registers)) {
            let known = std::mem::take(&mut self.frames);
            let is_same_stack = self.moment.is_some_and(|(_, before)| before.ss == registers.ss);
            self.frames = unwind_onto(if is_same_stack { &known } else { &[] }, machine);
            self.moment = Some((machine.clock(), registers));
        }
        &self.frames
    }

    /// Updates the stack after the instruction `decoded` has run.
    pub fn stepped(&mut self, decoded: &Decoded, machine: &Machine) {
        let Some(before) = self.returned(machine) else { return };
        let now = machine.registers();
        let stack = |bytes| Far { segment: now.ss, offset: now.sp }.plus(bytes).word(machine);
        // A division error also enters an interrupt, which pushes 6 bytes. A call of the very next instruction is
        // only a way to read IP, and makes no frame.
        let size = before.sp.wrapping_sub(now.sp);
        if (decoded.is_call() || size == 6) && Far::code(&now) != decoded.following() {
            let resumes = Far { segment: if size == 2 { now.cs } else { stack(2) }, offset: stack(0) };
            let frame =
                StackFrame { resumes, slot: now.sp, interrupted: size == 6, sp: before.sp, bp: now.bp };
            self.frames.insert(0, frame);
        }
    }

    /// Updates the stack after going back one instruction, which may have undone a return.
    pub fn stepped_back(&mut self, machine: &Machine) {
        let Some(later) = self.returned(machine) else { return };
        let (now, resumes) = (machine.registers(), Far::code(&later));
        if let Some(size) = Decoded::at(machine, Far::code(&now)).return_bytes()
            && (Far { segment: now.ss, offset: now.sp }).word(machine) == resumes.offset
            && (size == 6 || calls_before(machine, resumes).next().is_some())
        {
            let frame =
                StackFrame { resumes, slot: now.sp, interrupted: size == 6, sp: later.sp, bp: later.bp };
            self.frames.insert(0, frame);
        }
    }

    /// Updates the stack after a run that has entered no routine, by dropping the frames that have returned.
    /// Returns the registers from before the run, unless SS has changed.
    pub fn returned(&mut self, machine: &Machine) -> Option<Registers> {
        let now = machine.registers();
        let before = self.moment.replace((machine.clock(), now)).map(|(_, before)| before);
        let before = before.filter(|before| before.ss == now.ss);
        self.frames.retain(|frame| before.is_some() && !frame.has_returned(now.sp));
        before
    }

    pub fn table(&mut self, machine: &Machine) -> Vec<u8> {
        let ss = machine.registers().ss;
        let records = self.frames(machine).iter().map(|&StackFrame { resumes, slot, sp, bp, .. }| {
            [linear(ss, slot) + 2, resumes.linear(), sp.into(), bp.into(), resumes.segment.into()]
        });
        records.chain([[0; 5]]).flatten().flat_map(u32::to_le_bytes).collect()
    }
}

/// Finds the current callers. Once it reaches a frame that is in `known`, it takes the outer frames from there,
/// since those may be exact.
fn unwind_onto(known: &[StackFrame], machine: &Machine) -> Vec<StackFrame> {
    let registers = machine.registers();
    let stack = |offset| Far { segment: registers.ss, offset }.word(machine);
    let are_intact =
        |frames: &[StackFrame]| frames.iter().all(|frame| stack(frame.slot) == frame.resumes.offset);
    let has_just_returned =
        |frame: &StackFrame| frame.resumes == Far::code(&registers) && frame.has_returned(registers.sp);
    if let Some(index) = known.iter().rposition(has_just_returned)
        && let outer = &known[index + 1..]
        && are_intact(outer)
        && !outer.iter().any(|frame| frame.has_returned(registers.sp))
    {
        return outer.to_vec();
    }
    let mut frames = Vec::new();
    for frame in callers(machine) {
        frames.push(frame);
        let index = known.iter().position(|it| (it.resumes, it.slot) == (frame.resumes, frame.slot));
        if let Some(outer) =
            index.map(|index| &known[index + 1..]).filter(|outer| !outer.is_empty() && are_intact(outer))
        {
            frames.extend(outer);
            break;
        }
    }
    frames
}
