//! Block recording: builds a superblock while executing its instructions for the first time.
//!
//! Each instruction is decoded, [watched](super::watch), executed by its general handler and then
//! timed. The instructions really run, so recording changes the registers, memory and devices.

use super::bounds::{MAX_CLOCKS_FOR_TAKEN_JUMP, max_clocks, max_unrecorded_clocks};
use super::branches::Branch;
use super::code_cache::CodeCache;
use super::context::RunContext;
use super::guard::{GuardValue, TimingInputs};
use super::handler_table::handler;
use super::idle_loops::is_countdown;
use super::op::{Op, run_ops};
use super::properties::{OpcodeClass, OpcodeProperties, operand};
use super::specialised::{self, GENERAL};
use super::superblock::{BlockKey, Boundary, NEVER_FITS, Superblock};
#[cfg(switch_dispatch)]
use super::switch::arm;
use super::timing_pass::time_instruction;
use super::watch::Watch;
use crate::address::{MEMORY_SIZE, linear};
use crate::bus::{Bus, Region, peek_byte};
use crate::bus_unit::QUEUE_BYTES;
use crate::decode::{Instruction, decode, is_later_opcode};
use crate::register_file::Reg;

/// A first recording ends at the first jump after this many instructions. It is short because most code
/// runs too seldom to repay a long one.
const FIRST_LENGTH: usize = 24;
/// The same for later recordings.
const LENGTH: usize = 128;
/// The same for those that will be translated. Going from one translation to the next is cheap, and less machine code fits
/// the host's caches better.
const TRANSLATED_LENGTH: usize = 40;
/// A recording ends here even without a jump.
const MAX_LENGTH: usize = 256;
/// The early exits after which a first recording is replaced. The number doubles with each recording, so
/// that code whose branches are unpredictable is not recorded over and over.
const FIRST_EARLY_EXITS: u32 = if cfg!(test) { 2 } else { 2048 };
/// Takes the place of that number for a first recording if the next will be translated. A translation saves much more than
/// a longer superblock does, so it pays sooner.
const RUNS_BEFORE_TRANSLATION: u32 = if cfg!(test) { 2 } else { 128 };
const MAX_DOUBLINGS: u32 = 5;
const MAX_PREFIXES: u16 = 3;

/// Executes instructions from `key` on, and adds them to the code cache as one superblock. Returns the
/// boundary that it reached. `generation` is the number of earlier recordings from `key`.
#[cold]
pub(super) fn record<B: Bus>(
    key: BlockKey,
    generation: u32,
    code: &mut CodeCache<B>,
    run: &mut RunContext<B>,
) -> Boundary {
    let (mut ops, mut boundaries) =
        (Vec::with_capacity(2 * FIRST_LENGTH), Vec::with_capacity(2 * FIRST_LENGTH));
    let mut branches = Vec::new();
    let mut here = Boundary::start(key);
    // Upper bounds on the clocks so far: on all of them, and on those that `here.clocks` leaves out.
    let (mut bound, mut variable_bound) = (0, 0);
    let mut cut_short = false;
    let wanted_length = match generation {
        0 => FIRST_LENGTH,
        _ if code.jit.is_on() => TRANSLATED_LENGTH,
        _ => LENGTH,
    };
    let mut watch = Watch::new(&mut code.history, key);
    for length in 1..=MAX_LENGTH {
        let BlockKey { cs, ip, .. } = here.key;
        let byte_at = |offset| peek_byte(run.bus, linear(cs, offset));
        let instruction = decode(run.chip(), ip, byte_at);
        // The board must be told of these each time.
        let is_later = !run.is_80286 && is_later_opcode(byte_at(ip.wrapping_add(instruction.prefixes)));
        let properties = OpcodeProperties::of(instruction.form);
        let address = linear(cs, ip);
        if is_later
            || !can_be_recorded::<B>(&instruction, properties, here.key)
            || !here.key.is_reported && (B::is_trap(address) || code.exclusions.contains(address))
        {
            break;
        } else if run.saved_queue.is_stale(here.key, (instruction.next - ip).into(), run.bus.memory()) {
            cut_short = true;
            break;
        }
        let Some(port_clock) = port_clock(here, &instruction, properties, run) else { break };
        let Some(prologue) = watch.instruction(here.key, &instruction, properties, run) else { break };
        let op = |guard, case| Op {
            port_clock,
            #[cfg(switch_dispatch)]
            arm: arm(instruction.form, case),
            ..Op::new(handler(instruction.form, case), instruction, ip, guard)
        };
        let is_branch = code.branches.watches(address, run.bus.memory());
        let own_bound = max_clocks(run.chip(), &instruction, run.wait_states);
        let latest_end = u64::from(here.clocks) + own_bound + MAX_CLOCKS_FOR_TAKEN_JUMP;
        let Some(guard) = run_alone(op(GuardValue::NOT_RUN, GENERAL), latest_end, run) else {
            cut_short = true;
            break;
        };
        code.covered.iter_mut().for_each(|covered| covered.note(address));
        here.saves_queue = prologue.saves_queue;
        let (after, activity) = time_instruction(here, &instruction, guard.inputs(), run);
        let may_specialise = properties.class != OpcodeClass::Call || watch.call_target(after.key, run);
        let case = if may_specialise {
            specialised::choose(&instruction, properties.class, activity)
        } else {
            GENERAL
        };
        ops.extend(prologue.ops);
        if is_branch {
            let branch = Branch::to(address, linear(after.key.cs, after.key.ip));
            code.branches.note(branch);
            branches.push((ops.len(), branch));
            run.forbid_replay();
        }
        // NOP and near JMP need no op: their clocks are in the boundaries, and the next op is their target.
        if !matches!((properties.class, properties.writes), (OpcodeClass::Nop | OpcodeClass::Jump, 0)) {
            ops.push(op(guard, case));
        }
        boundaries.resize(ops.len(), (here, bound as u32));
        // An instruction that takes longer than its recording is the last to run, and may end after the limit, as in the
        // interpreter. But an interrupt may come between the iterations of a repeated one.
        variable_bound += max_unrecorded_clocks(run.chip(), properties.class);
        if properties.repeats(&instruction) {
            variable_bound += latest_end.saturating_sub(after.clocks.into());
        }
        bound = u64::from(after.clocks) + variable_bound;
        here = after;

        let long_enough = length >= wanted_length;
        if run.needs_interpreter
            || run.call_returned
            || here.after_indirect_call
            || activity.jumped && (long_enough || is_countdown(key, &ops, here))
        {
            break;
        }
    }
    run.needs_interpreter |= cut_short;
    // An empty superblock would send this address to the interpreter for good, though the obstacle may pass.
    if cut_short && here.clocks == 0 {
        return here;
    }

    ops.push(Op::end(here.key.ip));
    boundaries.push((here, bound as u32));
    let max_clocks = if here.clocks == 0 { NEVER_FITS } else { bound };
    let early_exits_left = match generation {
        0 if code.jit.is_on() => RUNS_BEFORE_TRANSLATION,
        _ => FIRST_EARLY_EXITS << generation.min(MAX_DOUBLINGS),
    };
    let (ops, boundaries, (side_exits, known_exits)) = (ops.into(), boundaries.into(), Default::default());
    let (Watch { lines, .. }, branches) = (watch, branches.into());
    let index = code.insert(
        Superblock {
            max_clocks,
            early_exits_left,
            generation,
            ops,
            side_exits,
            known_exits,
            key,
            boundaries,
            branches,
        },
        &lines,
    );
    if generation > 0 {
        code.jit.translate(index, &code.blocks[index as usize], run.chip());
    }
    here
}

/// The value for [`Op::port_clock`], or `None` if it is too large. A device needs the clock during the
/// access, so this timing pass comes before execution. That works because IN and OUT of a byte have no
/// timing inputs.
fn port_clock<B: Bus>(
    before: Boundary,
    instruction: &Instruction,
    properties: OpcodeProperties,
    run: &mut RunContext<B>,
) -> Option<u16> {
    if !properties.touches(operand::PORT) || properties.word {
        return Some(0);
    }
    time_instruction(before, instruction, TimingInputs::EMPTY, run).1.port_clock.try_into().ok()
}

/// Executes one op, which will have ended `latest_end` clocks after `run.clock`, and returns the value for
/// its guard. Returns `None` without executing it if that is past the limit or it needs the interpreter.
fn run_alone<B: Bus>(op: Op<B>, latest_end: u64, run: &mut RunContext<B>) -> Option<GuardValue> {
    run.repeat_limit = run.limit.checked_sub(latest_end).filter(|&latest| run.clock <= latest)?;
    let end = Op::end(op.instruction.next);
    // The op's guard is `NOT_RUN`, which no real value equals. So it exits with its value, unless it has
    // nothing to check and goes on to `end`.
    let exit = run_ops(run, &mut [op, end]);
    if exit.ops_left == 1 { Some(GuardValue::EMPTY) } else { exit.op_ran().then_some(exit.actual) }
}

fn can_be_recorded<B: Bus>(instruction: &Instruction, properties: OpcodeProperties, key: BlockKey) -> bool {
    // After MOV CS the queue holds bytes of the old segment, which a key cannot express.
    let loads_cs = properties.writes & operand::REG != 0 && instruction.reg == Reg::Cs;
    // The instruction, and the bytes that the queue can hold after it, must be in RAM or ROM without
    // wrapping. A prologue op reads eight bytes at a time.
    let first = linear(key.cs, key.ip);
    let span = u32::from(instruction.next.wrapping_sub(key.ip)) + u32::from(QUEUE_BYTES);
    properties.class != OpcodeClass::Interpreted
        && !loads_cs
        && instruction.prefixes <= MAX_PREFIXES
        && u32::from(key.ip) + span <= u16::MAX.into()
        && (first + span) as usize + size_of::<u64>() < MEMORY_SIZE
        && (first..first + span).all(|address| B::region(address) != Region::Device)
}
