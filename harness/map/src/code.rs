//! Follows the code from everything that ran, and divides it into routines. Bytes that nothing leads to stay data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use godmom_core::debug::PROLOGUES;
use iced_x86::{Mnemonic, Register};

use crate::decode::{BIOS_START, Far, Flow, Op, word_at};
use crate::observe::{OVERLAY_VECTOR, Observations};

/// In a longer chain of calls that never ran, the last is taken to return.
const MAX_DEPTH: usize = 64;
const MAX_CASES: u16 = 256;

pub struct Routine {
    pub entry: Far,
    /// In the order of their addresses. Routines may share a tail.
    pub ops: Vec<Op>,
    /// The linear address of each instruction that calls or jumps to a routine, with that of the routine.
    pub calls: BTreeSet<(u32, u32)>,
}

/// By the linear address of the entry.
pub type Routines = BTreeMap<u32, Routine>;

impl Routine {
    pub fn callees(&self) -> BTreeSet<u32> {
        self.calls.iter().map(|(_, callee)| *callee).collect()
    }

    /// The stretches of memory that the instructions fill, each as its start and its length.
    pub fn extent(&self) -> impl Iterator<Item = (Far, u32)> {
        let stretches = self.ops.chunk_by(|op, next| op.address() + op.length() >= next.address());
        stretches.map(|ops| (ops[0].at, span(ops).len() as u32))
    }

    /// The instructions from the entry on. A tail that it shares with another routine may lie before them.
    pub fn ops_from_entry(&self) -> &[Op] {
        &self.ops[self.ops.partition_point(|op| op.address() < self.entry.linear())..]
    }

    /// Whether it returns with RETF, and how many bytes of arguments it pops. `None` if it has no return.
    pub fn convention(&self) -> Option<(bool, u16)> {
        let op = self
            .ops_from_entry()
            .iter()
            .chain(&self.ops)
            .find(|op| op.is(Mnemonic::Ret) || op.is(Mnemonic::Retf))?;
        Some((op.is(Mnemonic::Retf), op.immediate().unwrap_or(0)))
    }
}

/// The linear addresses from the first of `ops` to the end of the last.
pub fn span(ops: &[Op]) -> Range<u32> {
    ops.first().zip(ops.last()).map_or(0..0, |(first, last)| first.address()..last.address() + last.length())
}

/// The routines in `roots`, and all that they may call.
pub fn reachable(routines: &Routines, roots: impl IntoIterator<Item = u32>) -> BTreeSet<u32> {
    let (mut found, mut unvisited) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(entry) = unvisited.pop() {
        if let Some(routine) = routines.get(&entry).filter(|_| found.insert(entry)) {
            unvisited.extend(routine.callees());
        }
    }
    found
}

pub fn find(seen: &Observations) -> Routines {
    let mut finder = Finder {
        seen,
        entries: BTreeMap::new(),
        returns: BTreeMap::new(),
        is_code: vec![false; BIOS_START as usize],
    };
    let called = seen.tree.nodes.iter().skip(1).map(|node| node.entry);
    called.filter(|entry| entry.is_in_program()).for_each(|entry| finder.add(entry));
    for address in seen.covered.range(..BIOS_START).copied() {
        if !finder.is_code[address as usize] {
            let before = finder.entries.range(..=address).next_back();
            let guess = Far::within(before.map_or(seen.load_segment, |(_, entry)| entry.segment), address);
            finder.add(seen.sites.at(address).map_or(guess, |site| site.op.at));
        }
    }
    finder.add_prologues();
    finder.add_error_exits();
    let entries = finder.entries.clone();
    let routines = entries.into_iter().map(|(address, entry)| (address, finder.walk(entry, 0, true)));
    let mut routines: Routines = routines
        .filter(|(_, body)| !body.ops.is_empty())
        .map(|(address, body)| {
            let calls = body.calls.iter().map(|(site, callee)| (*site, callee.linear())).collect();
            (address, Routine { entry: body.entry, ops: body.ops.into_values().collect(), calls })
        })
        .collect();
    let known: BTreeSet<u32> = routines.keys().copied().collect();
    routines.values_mut().for_each(|routine| routine.calls.retain(|(_, callee)| known.contains(callee)));
    routines
}

struct Finder<'a> {
    seen: &'a Observations,
    entries: BTreeMap<u32, Far>,
    /// Whether each routine that has been followed can return to the instruction after its call.
    returns: BTreeMap<u32, bool>,
    /// Whether each byte is part of an instruction.
    is_code: Vec<bool>,
}

/// What following the code from one entry gives.
#[derive(Default)]
struct Body {
    entry: Far,
    ops: BTreeMap<u32, Op>,
    calls: Vec<(u32, Far)>,
    has_return: bool,
    /// Whether it leaves by a computed jump, which may or may not lead back to the caller.
    has_computed_exit: bool,
    terminates: bool,
    has_invalid: bool,
}

impl Finder<'_> {
    /// Adds a routine and all that it calls.
    fn add(&mut self, entry: Far) {
        let mut unvisited = vec![entry];
        while let Some(entry) = unvisited.pop() {
            if !entry.is_in_program() || self.entries.contains_key(&entry.linear()) {
                continue;
            }
            self.entries.insert(entry.linear(), entry);
            let body = self.walk(entry, 0, true);
            for op in body.ops.values() {
                let bytes = self.is_code.iter_mut().skip(op.address() as usize).take(op.length() as usize);
                bytes.for_each(|byte| *byte = true);
            }
            unvisited.extend(body.calls.iter().map(|(_, callee)| *callee));
        }
    }

    /// Adds the routines that only a pointer leads to, such as handlers that never ran. They must lie among the known
    /// code of a segment, set up a stack frame, and decode cleanly up to a return.
    fn add_prologues(&mut self) {
        let mut last_entries: BTreeMap<u16, u32> = BTreeMap::new();
        last_entries.extend(self.entries.iter().map(|(address, entry)| (entry.segment, *address)));
        for (segment, last) in last_entries {
            let first = segment.max(self.seen.load_segment);
            for address in u32::from(first) * 16..last {
                let bytes = &self.seen.memory[address as usize..];
                if !self.is_code[address as usize] && PROLOGUES.iter().any(|it| bytes.starts_with(it)) {
                    let body = self.walk(Far::within(segment, address), 0, true);
                    if body.has_return && !body.has_invalid {
                        self.add(body.entry);
                    }
                }
            }
        }
    }

    /// Makes a routine of each piece of code that never returns and that later routines jump back to. Otherwise a library's
    /// way of ending with an error would be part of every routine that checks for one.
    fn add_error_exits(&mut self) {
        for entry in self.entries.clone().into_values() {
            let body = self.walk(entry, 0, true);
            let targets = body.ops.range(entry.linear()..).filter_map(|(_, op)| op.jump_target());
            for target in targets.filter(|target| target.linear() < entry.linear()) {
                if !self.returns(target, 0) {
                    self.add(target);
                }
            }
        }
    }

    fn returns(&mut self, entry: Far, depth: usize) -> bool {
        if let Some(known) = self.returns.get(&entry.linear()) {
            return *known;
        }
        if depth > MAX_DEPTH || !entry.is_in_program() {
            return true;
        }
        // A recursive call is taken to return.
        self.returns.insert(entry.linear(), true);
        let body = self.walk(entry, depth, false);
        let returns = body.has_return || body.has_computed_exit && !body.terminates;
        self.returns.insert(entry.linear(), returns);
        returns
    }

    /// Follows the code from `entry`. With `stops_at_entries`, reaching another routine counts as calling it.
    fn walk(&mut self, entry: Far, depth: usize, stops_at_entries: bool) -> Body {
        let (seen, mut body) = (self.seen, Body { entry, ..Body::default() });
        // Each address comes with the instruction that led to it, and the value of AH if that is known.
        let mut unvisited: Vec<(Far, Option<Op>, Option<u8>)> = vec![(entry, None, None)];
        while let Some((at, previous, function)) = unvisited.pop() {
            let address = at.linear();
            if !at.is_in_program() || body.ops.contains_key(&address) {
                continue;
            }
            if let Some(from) = previous.filter(|_| stops_at_entries)
                && (self.entries.contains_key(&address) || from.at.segment != at.segment)
            {
                body.calls.push((from.address(), at));
                continue;
            }
            let site = seen.sites.at(address);
            let op = site.map_or_else(|| Op::decode(&seen.memory, at), |site| site.op);
            if op.flow == Flow::Invalid && !seen.covered.contains(&address) {
                body.has_invalid = true;
                continue;
            }
            body.ops.insert(address, op);
            let mut successors =
                Vec::from_iter(site.iter().flat_map(|site| site.continuations.iter().copied()));
            body.calls.extend(site.iter().flat_map(|site| &site.callees).map(|callee| (address, *callee)));
            let goes_on = match op.flow {
                Flow::Next | Flow::Invalid | Flow::IndirectCall => true,
                Flow::Branch(target) | Flow::Jump(target) => {
                    successors.push(target);
                    op.flow != Flow::Jump(target)
                }
                Flow::Call(target) => {
                    body.calls.push((address, target));
                    let has_returned = seen.covered.contains(&op.next().linear());
                    // A routine that returns to another address has skipped data that follows its call.
                    if !has_returned && !successors.is_empty() {
                        self.returns.insert(target.linear(), false);
                    }
                    has_returned || self.returns(target, depth + 1)
                }
                Flow::Interrupt(vector) => {
                    let terminates =
                        matches!((vector, function), (0x20 | 0x27, _) | (0x21, Some(0x31 | 0x4C)));
                    body.terminates |= terminates;
                    body.has_computed_exit |= vector == OVERLAY_VECTOR;
                    !terminates && vector != OVERLAY_VECTOR
                }
                Flow::Return if previous.is_none_or(|previous| !previous.is(Mnemonic::Push)) => {
                    body.has_return = true;
                    false
                }
                Flow::Return | Flow::IndirectJump => {
                    successors.extend(cases(&op, &body, &seen.memory));
                    body.has_computed_exit = true;
                    false
                }
            };
            successors.extend(goes_on.then(|| op.next()));
            let is_lost =
                op.flow != Flow::Next || matches!(op.register(0), Some(Register::AX | Register::AH));
            let function = op.loads_function().or(function.filter(|_| !is_lost));
            unvisited.extend(successors.into_iter().map(|successor| (successor, Some(op), function)));
        }
        body
    }
}

/// The targets of a `switch` that jumps through a table in the code segment, after comparing with its last index.
fn cases(jump: &Op, body: &Body, memory: &[u8]) -> Vec<Far> {
    let is_table = |op: &&Op| op.instruction.is_jmp_near_indirect();
    let table = Some(jump).filter(is_table).and_then(|op| op.operand).filter(|it| it.segment == Register::CS);
    let before = body.ops.range(..jump.address()).rev().take(6).map(|(_, op)| op);
    let last =
        before.filter(|op| op.is(Mnemonic::Cmp)).find_map(Op::immediate).filter(|last| *last < MAX_CASES);
    let Some((table, last)) = table.zip(last).filter(|(table, _)| !table.is_direct()) else {
        return Vec::new();
    };
    let slot = |index: u16| jump.at.with_offset(table.displacement.wrapping_add(2 * index)).linear();
    (0..=last).map(|index| jump.at.with_offset(word_at(memory, slot(index)))).collect()
}
