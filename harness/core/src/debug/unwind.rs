//! Finds the call stack. DOS programs have no unwind tables and need not keep a chain of BP values. So each
//! routine's code is followed from its current instruction to a return, tracking SP and BP on the way.

use std::collections::{BTreeSet, VecDeque};

use dos::Machine;
use iced_x86::{Code, FlowControl, Mnemonic, OpKind, Register};

use super::disassemble::Decoded;
use super::symbols::Far;

const MOST_FRAMES: usize = 64;
const MOST_INSTRUCTIONS: usize = 40_000;
/// In a loop that pushes, SP depends on the number of iterations, so each instruction is tried with up to this many
/// values of SP.
const MOST_VISITS: usize = 4;
/// How many levels of calls are followed to learn how many bytes of arguments a callee pops.
const CALL_DEPTH: u8 = 1;
/// The lengths of call instructions, from `call bx` to `call far [es:bx+1234h]`.
const CALL_LENGTHS: std::ops::RangeInclusive<u16> = 2..=5;
/// The bits of FLAGS that no instruction changes. A word on the stack is taken for the FLAGS that an interrupt pushed
/// only if these bits match.
const FIXED_FLAGS: u16 = 0xF02A;

/// A caller on the call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// The return address.
    pub resumes: Far,
    /// The offset in the stack segment at which the return address is stored.
    pub slot: u16,
    pub interrupted: bool,
    /// The caller's SP and BP after the return.
    pub sp: u16,
    pub bp: u16,
}

impl StackFrame {
    /// Whether a stack pointer of `sp` is past the return address. A stack of the full 64 KB is empty at 0.
    pub fn has_returned(&self, sp: u16) -> bool {
        sp > self.slot || sp == 0
    }
}

#[derive(Clone, Copy)]
struct UnwindState {
    at: Far,
    sp: u16,
    bp: u16,
    /// The stack offset and value of a BP that the followed code pushes. That push has not run yet, so memory does
    /// not hold it.
    pushed_bp: Option<(u16, u16)>,
}

/// The callers of the current instruction, innermost first, as far as they can be determined.
pub fn callers(machine: &Machine) -> Vec<StackFrame> {
    let registers = machine.registers();
    let stack = |offset| Far { segment: registers.ss, offset }.word(machine);
    let mut path =
        UnwindState { at: Far::code(&registers), sp: registers.sp, bp: registers.bp, pushed_bp: None };
    let mut frames = Vec::new();
    while frames.len() < MOST_FRAMES {
        let found = returns(machine, path, CALL_DEPTH).find_map(|(end, instruction)| {
            let size = instruction.return_bytes()?;
            let segment = if size == 2 { end.at.segment } else { stack(end.sp.wrapping_add(2)) };
            let resumes = Far { segment, offset: stack(end.sp) };
            let top = u32::from(end.sp) + instruction.instruction.stack_pointer_increment() as u32;
            let sp = (top <= 1 << 16).then_some(top as u16)?;
            let frame = StackFrame { resumes, slot: end.sp, interrupted: size == 6, sp, bp: end.bp };
            let was_entered = match frame.interrupted {
                true => (stack(end.sp.wrapping_add(4)) ^ registers.flags) & FIXED_FLAGS == 0,
                false => calls_before(machine, resumes).next().is_some(),
            };
            let is_plausible = !frame.has_returned(path.sp) && was_entered;
            is_plausible.then_some((frame, UnwindState { at: resumes, sp, bp: end.bp, pushed_bp: None }))
        });
        let Some((frame, caller)) = found else { break };
        frames.push(frame);
        path = caller;
    }
    frames
}

/// The addresses of the instructions that could be the call whose return address is `at`.
pub fn calls_before(machine: &Machine, at: Far) -> impl Iterator<Item = u32> {
    let before = CALL_LENGTHS.map(move |length| Decoded::at(machine, at.plus(length.wrapping_neg())));
    before
        .filter(move |it| (it.is_call() || it.is_interrupt()) && it.following() == at)
        .map(|it| it.at.linear())
}

/// The return instructions that can be reached from `start`, nearest first, each with SP and BP as they are there.
fn returns(machine: &Machine, start: UnwindState, depth: u8) -> impl Iterator<Item = (UnwindState, Decoded)> {
    let (mut paths, mut seen) = (VecDeque::from([start]), BTreeSet::new());
    std::iter::from_fn(move || {
        while let Some(path) = paths.pop_front().filter(|_| seen.len() < MOST_INSTRUCTIONS) {
            let address = path.at.linear();
            let visits = seen.range((address, 0)..=(address, u16::MAX)).count();
            if visits == MOST_VISITS || !seen.insert((address, path.sp)) {
                continue;
            }
            let decoded = Decoded::at(machine, path.at);
            let onward = match decoded.instruction.flow_control() {
                FlowControl::Return => return Some((path, decoded)),
                FlowControl::UnconditionalBranch => [decoded.target(), None],
                FlowControl::ConditionalBranch => [decoded.target(), Some(decoded.following())],
                FlowControl::IndirectBranch => [None, None],
                _ => [Some(decoded.following()), None],
            };
            let after = execute(machine, path, &decoded, depth);
            paths.extend(onward.into_iter().flatten().map(|at| UnwindState { at, ..after }));
        }
        None
    })
}

/// Applies an instruction's effect on SP and BP.
fn execute(machine: &Machine, mut path: UnwindState, decoded: &Decoded, depth: u8) -> UnwindState {
    let instruction = &decoded.instruction;
    let register = |operand| instruction.op_register(operand);
    let has_number = matches!(instruction.op1_kind(), OpKind::Immediate16 | OpKind::Immediate8to16);
    let number = if has_number { instruction.immediate(1) as u16 } else { 0 };
    let mut change = instruction.stack_pointer_increment() as u16;
    match (instruction.mnemonic(), register(0), register(1)) {
        (Mnemonic::Mov, Register::SP, Register::BP) => path.sp = path.bp,
        (Mnemonic::Mov, Register::BP, Register::SP) => path.bp = path.sp,
        (Mnemonic::Add, Register::SP, _) => change = number,
        (Mnemonic::Sub, Register::SP, _) => change = number.wrapping_neg(),
        (Mnemonic::Inc, Register::SP, _) => change = 1,
        (Mnemonic::Dec, Register::SP, _) => change = u16::MAX,
        (Mnemonic::Push, Register::BP, _) => {
            path.pushed_bp = path.pushed_bp.or(Some((path.sp.wrapping_add(change), path.bp)));
        }
        (Mnemonic::Pop, Register::BP, _) => {
            let in_memory = Far { segment: machine.registers().ss, offset: path.sp }.word(machine);
            path.bp = path.pushed_bp.filter(|(slot, _)| *slot == path.sp).map_or(in_memory, |(_, bp)| bp);
        }
        (Mnemonic::Call, ..) => {
            let callee = decoded.target().filter(|_| depth > 0);
            let end = callee.and_then(|at| returns(machine, UnwindState { at, ..path }, depth - 1).next());
            change = end
                .map_or(0, |(_, end)| change.wrapping_add(end.instruction.stack_pointer_increment() as u16));
        }
        _ if decoded.is_interrupt() || instruction.code() == Code::INVALID => change = 0,
        _ => {}
    }
    UnwindState { sp: path.sp.wrapping_add(change), ..path }
}
