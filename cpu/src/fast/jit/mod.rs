//! The JIT compiler: translates superblocks that run often into x86-64 code, and runs them.
//!
//! A translation does what the superblock's handlers would do, in the case that its guards describe. The 8086's
//! registers live in the host's, so most instructions become the same instruction on the host. It keeps no time, since the
//! superblock already knows its clocks. Whatever is unusual is left to the op's handler, which the translation calls:
//! a rare instruction, a write that the barrier must see, or a word at an address of the other parity.
//!
//! A translated superblock that runs while a call is being memoised gets a second, *logging* translation, which adds its
//! accesses to the log.
//!
//! | File | Job |
//! |---|---|
//! | [`assembler`] | The use of the host's registers and flags, and the encoding of an instruction's operands |
//! | [`translator`] | One superblock: the order of its code, its slow paths and its exits |
//! | [`templates`] | Which instructions are translated, and by which function |
//! | [`data`], [`arithmetic`], [`multiply`], [`control`] | Those functions |
//! | [`operands`] | Their accesses to memory |
//! | [`routines`] | Machine code that the ops of a translation share |
//! | [`frame`] | The data that machine code uses |
//! | [`helpers`] | The Rust functions that it calls |
//! | [`chaining`] | The tables by which one translation jumps to the next |
//! | [`arena`] | Executable memory |
//!
//! Other hosts have the empty [`Jit`] of `no_jit.rs`.

#![allow(clippy::useless_conversion, reason = "dynasm converts the number of every register")]

mod arena;
mod arithmetic;
mod assembler;
mod chaining;
mod control;
mod data;
mod frame;
mod helpers;
mod multiply;
mod operands;
mod routines;
mod templates;
mod translator;

use std::io;

use arena::Arena;
use chaining::{Chains, ExitKey};
use frame::{Frame, Shared};
use helpers::Helpers;
use operands::MemoryMap;
use translator::{SourceOp, Target, is_worth_translating, translate};

use super::context::RunContext;
use super::idle_loops::IdleDetector;
use super::op::BlockExit;
use super::superblock::{SideExit, Superblock};
use crate::bus::Bus;
use crate::chip::Chip;

/// The code cache is emptied when its translations take this much memory.
const MAX_CODE_BYTES: usize = 24 << 20;

/// The translations of one code cache.
#[derive(Default)]
pub(super) struct Jit {
    /// Made with the first translation.
    code: Option<Code>,
    /// The host has asked for handlers alone, or its system refuses to make memory executable.
    is_off: bool,
    /// The exit by which machine code has just returned, unless a handler stopped it.
    last_exit: Option<ExitKey>,
    #[cfg(test)]
    pub entries: u64,
}

struct Code {
    arena: Arena,
    /// The address of [`routines::entry`].
    entry: usize,
    chains: Chains,
    map: MemoryMap,
}

impl Code {
    fn new<B: Bus>() -> io::Result<Self> {
        let mut arena = Arena::default();
        let entry = arena.add(&routines::entry())?;
        Ok(Self { arena, entry, chains: Chains::new(), map: MemoryMap::of::<B>() })
    }
}

impl Jit {
    pub fn is_on(&self) -> bool {
        !self.is_off
    }

    pub fn turn_off(&mut self) {
        (self.code, self.is_off) = (None, true);
    }

    /// Translates the superblock at `index`, unless it would spend its time in handlers anyway.
    pub fn translate<B: Bus>(&mut self, index: u32, block: &Superblock<B>, chip: Chip) {
        self.add_translation(index, block, chip, false);
    }

    #[cold]
    fn add_translation<B: Bus>(&mut self, index: u32, block: &Superblock<B>, chip: Chip, logs: bool) {
        if self.is_on() && self.try_to_translate(index, block, chip, logs).is_err() {
            self.turn_off();
        }
    }

    fn try_to_translate<B: Bus>(
        &mut self,
        index: u32,
        block: &Superblock<B>,
        chip: Chip,
        logs: bool,
    ) -> io::Result<()> {
        let ops: Vec<SourceOp> = SourceOp::all_of(block, logs).collect();
        if !logs && !is_worth_translating(&ops) {
            return Ok(());
        }
        let code = match &mut self.code {
            Some(code) => code,
            none => none.insert(Code::new::<B>()?),
        };
        let helpers = if logs { Helpers::of::<B, true>() } else { Helpers::of::<B, false>() };
        let target = Target { chip, map: code.map.clone(), helpers };
        let address = code.arena.add(&translate(index, &ops, target, &mut code.chains))?;
        code.chains.offer(index, logs, address, block.max_clocks);
        Ok(())
    }

    /// Must be called when the superblock at `index` is invalidated or replaced.
    pub fn withdraw(&mut self, index: u32) {
        self.code.iter_mut().for_each(|code| code.chains.withdraw(index));
    }

    /// Makes every exit return to the dispatcher once more.
    pub fn unlink(&mut self) {
        self.code.iter_mut().for_each(|code| code.chains.unlink());
    }

    pub fn clear(&mut self) {
        self.code = None;
    }

    pub fn is_full(&self) -> bool {
        self.code.as_ref().is_some_and(|code| code.arena.bytes() >= MAX_CODE_BYTES)
    }

    /// If the superblock at `index` has a translation, runs it and those chained to it that start before `chain_until`. Returns
    /// the last superblock and its exit, whose clocks are yet to be added.
    #[inline(always)]
    pub fn run<B: Bus>(
        &mut self,
        index: u32,
        blocks: &mut [Superblock<B>],
        run: &mut RunContext<B>,
        idle: &IdleDetector,
        chain_until: u64,
    ) -> Option<(u32, BlockExit)> {
        self.last_exit = None;
        let (chains, logs) = (&self.code.as_ref()?.chains, run.access_log.is_some());
        if logs && chains.translation(index, true).is_none() && chains.translation(index, false).is_some() {
            self.add_translation(index, &blocks[index as usize], run.chip(), true);
        }
        let code = self.code.as_ref()?;
        let translation = code.chains.translation(index, logs)?;
        #[cfg(test)]
        (self.entries += 1);
        let mut frame = Frame::new(run, blocks, &code.chains, idle, chain_until);
        self.last_exit = code.call(translation, &mut frame);
        let (index, exit) = frame.finish(self.last_exit, &code.chains);
        if blocks[index as usize].early_exits_left == 0 {
            // It is due to be recorded again, which only the dispatcher does.
            self.withdraw(index);
        }
        Some((index, exit))
    }

    /// Has the exit by which [`Self::run`] has just returned lead straight to the superblock after `side_exit`.
    /// While a call is being logged, `tainted` is the taint there.
    #[inline(always)]
    pub fn link(&mut self, side_exit: &SideExit, tainted: u8) {
        if let (Some(key), Some(code)) = (self.last_exit, &mut self.code) {
            code.chains.link(key, side_exit.end.clocks, side_exit.link, tainted);
        }
    }
}

impl Code {
    /// This is the crate's only `unsafe`. `docs/contributing/fast-path.md` shows what it buys.
    #[allow(unsafe_code)]
    #[inline(always)]
    fn call<B>(&self, translation: usize, frame: &mut Frame<B>) -> Option<ExitKey> {
        type Entry = unsafe extern "sysv64" fn(*mut Shared, usize) -> Option<ExitKey>;
        // SAFETY: both addresses are of code in `self.arena`, which stays mapped while `self` is borrowed, and so are all
        // that `self.chains` leads to. `routines::entry` keeps the calling convention. Of a program's bytes, the code
        // holds only constants, and the opcodes that `templates` lists. It uses only this memory:
        // - fixed offsets in the frame, the register file and the saved queue;
        // - the emulated memory and the marks of the barrier and of the log, at an address that `Translator::locate` has compared with
        //   `MemoryMap::ram_end`, or at a constant one. Each helper renews the pointer, since a bus may move its memory;
        // - the chaining tables, at an index that is reduced to their length or that `Chains::link` made room for.
        unsafe {
            let entry = std::mem::transmute::<usize, Entry>(self.entry);
            entry(std::ptr::from_mut(frame).cast(), translation)
        }
    }
}
