//! Translates one superblock. The code of its ops comes first, in a straight line. After that come the stubs that are
//! jumped to when a guard fails, and last the [`routines`] that it uses.
//!
//! An op's code first checks all that it assumes, and only then changes anything. So when a check fails, its *slow path*
//! can have the handler execute the op from the start, and then rejoin the code of the next op.

use std::ops::Range;

use dynasmrt::DynamicLabel;

use super::assembler::{Assembler, FlagState, emit};
use super::chaining::{Chains, Destination, ExitSite};
use super::frame::at;
use super::helpers::Helpers;
use super::operands::MemoryMap;
use super::routines;
use super::templates::{Template, template};
use crate::chip::Chip;
use crate::decode::Instruction;
use crate::fast::guard::{GuardValue, InputReader, WORK_BITS, settling_clocks};
use crate::fast::prologue::{self, RELOAD_CONSTANTS};
use crate::fast::superblock::Superblock;

/// A call of handlers costs about as much as translating this many ops saves.
const OPS_PER_CALL: usize = if cfg!(test) { 0 } else { 4 };

/// What there is to know of an op, without the type of the bus.
#[derive(Clone, Copy)]
pub(super) struct SourceOp {
    pub instruction: Instruction,
    pub cs: u16,
    pub ip: u16,
    pub guard: GuardValue,
    pub port_clock: u16,
    /// `None` if its handler has to execute it.
    template: Option<Template>,
}

impl SourceOp {
    /// The last is the one that ends the superblock.
    pub fn all_of<B>(block: &Superblock<B>, logs: bool) -> impl Iterator<Item = Self> {
        let mut constants_change = false;
        block.ops.iter().zip(&block.boundaries).map(move |(op, (before, _))| {
            let template = template(&op.instruction, logs).filter(|_| !constants_change);
            constants_change = prologue::kind(&op.instruction) == Some(RELOAD_CONSTANTS);
            let (instruction, cs) = (op.instruction, before.key.cs);
            Self { instruction, cs, ip: op.ip, guard: op.guard, port_clock: op.port_clock, template }
        })
    }
}

/// The ops before the end, in groups: each has either one op with a template, or all that follow one another without.
fn groups(ops: &[SourceOp]) -> impl Iterator<Item = &[SourceOp]> {
    ops[..ops.len() - 1].chunk_by(|op, next| op.template.is_none() && next.template.is_none())
}

/// One call of handlers is free, because leaving machine code for an untranslated superblock would cost as much.
pub(super) fn is_worth_translating(ops: &[SourceOp]) -> bool {
    let calls = groups(ops).filter(|group| group[0].template.is_none()).count();
    groups(ops).count() - calls >= calls.saturating_sub(1) * OPS_PER_CALL
}

/// The machine that the code is for.
pub(super) struct Target {
    pub chip: Chip,
    pub map: MemoryMap,
    pub helpers: Helpers,
}

/// Code that is out of the straight line.
enum Stub {
    /// `after` is where the next op expects the flags.
    SlowPath {
        op: usize,
        rejoin: DynamicLabel,
        after: FlagState,
    },
    /// If the destination `varies`, the lower half of the key is in `r8d`.
    Exit {
        key: u64,
        varies: bool,
        flags: FlagState,
    },
    CallHelper(usize),
}

pub(super) struct Translator<'c> {
    pub a: Assembler,
    pub target: Target,
    /// The op that is being translated, and what is left of its recorded timing inputs.
    pub op: SourceOp,
    pub inputs: InputReader,
    block: u32,
    ops_left: usize,
    /// The label of the op's slow path, if it has one.
    slow_path: Option<DynamicLabel>,
    stubs: Vec<(DynamicLabel, Stub)>,
    chains: &'c mut Chains,
}

/// The machine code for `ops`, which are those of the superblock at index `block`.
pub(super) fn translate(block: u32, ops: &[SourceOp], target: Target, chains: &mut Chains) -> Vec<u8> {
    let mut t = Translator {
        a: Assembler::new(),
        target,
        op: ops[0],
        inputs: InputReader::new(ops[0].guard.inputs()),
        block,
        ops_left: ops.len(),
        slow_path: None,
        stubs: Vec::new(),
        chains,
    };
    for group in groups(ops) {
        let index = ops.len() - t.ops_left;
        match group[0].template {
            Some(template) => t.translate_op(index, group[0], template),
            None => t.call_handlers(index..index + group.len()),
        }
        t.ops_left -= group.len();
    }
    let key = t.new_site(Destination::Fixed(GuardValue::NOT_RUN, ops[ops.len() - 1].ip));
    t.a.free_flags();
    emit!(t.a; mov r9, QWORD key as i64; ->chain:);
    let logs = t.logs();
    routines::chain(&mut t.a, logs);
    for (label, stub) in std::mem::take(&mut t.stubs) {
        emit!(t.a; =>label);
        t.emit_stub(stub);
    }
    emit!(t.a; ->handler_stopped:; xor r9d, r9d; ret; ->call_handlers:);
    routines::call_handlers(&mut t.a, t.target.helpers.run_handlers, block);
    t.a.finish()
}

impl Translator<'_> {
    /// Whether the translation is for use while a call is being memoised.
    pub fn logs(&self) -> bool {
        self.target.helpers.log_memory.is_some()
    }

    fn translate_op(&mut self, index: usize, op: SourceOp, template: Template) {
        (self.op, self.inputs) = (op, InputReader::new(op.guard.inputs()));
        template(self);
        if let Some(label) = self.slow_path.take() {
            let rejoin = self.a.code.new_dynamic_label();
            emit!(self.a; =>rejoin);
            self.stubs.push((label, Stub::SlowPath { op: index, rejoin, after: self.a.flags }));
        }
    }

    fn call_handlers(&mut self, ops: Range<usize>) {
        self.a.free_flags();
        emit!(self.a; mov r8d, (ops.end << 16 | ops.start) as i32; call ->call_handlers; jnz ->handler_stopped);
    }

    fn emit_stub(&mut self, stub: Stub) {
        match stub {
            Stub::SlowPath { op, rejoin, after } => {
                self.a.flags = FlagState::SAVED;
                self.call_handlers(op..op + 1);
                if after.in_host {
                    self.a.need_flags();
                }
                emit!(self.a; jmp =>rejoin);
            }
            Stub::Exit { key, varies, flags } => {
                self.a.flags = flags;
                self.a.free_flags();
                emit!(self.a; mov r9, QWORD key as i64);
                if varies {
                    emit!(self.a; or r9, r8);
                }
                emit!(self.a; jmp ->chain);
            }
            Stub::CallHelper(helper) => routines::call_helper(&mut self.a, helper),
        }
    }

    fn add_stub(&mut self, stub: Stub) -> DynamicLabel {
        let label = self.a.code.new_dynamic_label();
        self.stubs.push((label, stub));
        label
    }

    fn new_site(&mut self, destination: Destination) -> u64 {
        self.chains.add_site(ExitSite { block: self.block, ops_left: self.ops_left as u32, destination })
    }

    fn exit_to(&mut self, destination: Destination) -> DynamicLabel {
        let (key, varies) = (self.new_site(destination), !matches!(destination, Destination::Fixed(..)));
        self.add_stub(Stub::Exit { key, varies, flags: self.a.flags })
    }

    /// Frees the host's flags for a check. Returns where to jump if it fails, which must be before the op has any effect.
    pub fn slow_path(&mut self) -> DynamicLabel {
        self.a.free_flags();
        *self.slow_path.get_or_insert_with(|| self.a.code.new_dynamic_label())
    }

    /// Where to jump, with the flags as they are now, to leave after the op has had the guard value `actual`.
    pub fn exit(&mut self, actual: GuardValue, ip: u16) -> DynamicLabel {
        self.exit_to(Destination::Fixed(actual, ip))
    }

    /// Leaves unless the op has jumped to its recorded target. `r8d` has the real one, with CS in the upper half.
    pub fn guard_target(&mut self) {
        self.a.free_flags();
        let exit = self.exit_to(Destination::Computed(self.op.guard.inputs()));
        emit!(self.a; cmp r8d, self.op.guard.target() as i32; jne =>exit);
    }

    /// For an op whose only timing input is the clocks in `ebp`: does what a handler's `Core::work` and its guard do. The
    /// host's flags must be free.
    pub fn guard_work(&mut self) {
        let most = settling_clocks(self.target.chip, u32::MAX) as i32;
        let exit = self.exit_to(Destination::AfterWork(self.op.instruction.next));
        emit!(self.a
            ; mov r8d, most; cmp ebp, r8d; cmovb r8d, ebp
            ; sub ebp, r8d; add [BYTE frame + at::CLOCK], rbp
            ; cmp r8d, self.inputs.bits(WORK_BITS) as i32; jne =>exit
        );
    }

    /// See [`routines::call_helper`].
    pub fn call_helper(&mut self, helper: usize) {
        let known = self.stubs.iter().find(|(_, stub)| matches!(stub, &Stub::CallHelper(it) if it == helper));
        let label = known.map(|&(label, _)| label).unwrap_or_else(|| self.add_stub(Stub::CallHelper(helper)));
        self.a.free_flags();
        emit!(self.a; call =>label);
    }
}
