//! The code cache: every superblock, found by where it starts. It touches neither the processor nor memory.

use rustc_hash::FxHashMap;

use super::branches::BranchCoverage;
use super::coverage::Coverage;
use super::exclusions::Exclusions;
use super::history::PatchHistory;
use super::jit::Jit;
use super::superblock::{BlockKey, NO_BLOCK, Superblock};
use crate::address::AddressSet;

/// The cache is emptied when it holds this many ops, which is about 20 MB.
const MAX_OPS: usize = 1 << 18;

pub(super) struct CodeCache<B> {
    /// Side exits link to superblocks by index, so one that is recorded again keeps its index.
    pub blocks: Vec<Superblock<B>>,
    by_key: FxHashMap<BlockKey, u32>,
    /// For each [line](super::write_barrier::line_of), the superblocks that have depended on it.
    by_line: FxHashMap<u32, Vec<u32>>,
    /// The number of ops in all superblocks.
    ops: usize,
    pub jit: Jit,
    pub exclusions: Exclusions,
    pub history: PatchHistory,
    /// The addresses of the instructions that have run, if the host has asked for coverage.
    pub covered: Option<Coverage>,
    pub branches: BranchCoverage,
    #[cfg(test)]
    pub recordings: u64,
}

impl<B> CodeCache<B> {
    pub fn new() -> Self {
        let (blocks, by_key, by_line, ops, jit, exclusions, history, covered, branches) = Default::default();
        Self {
            blocks,
            by_key,
            by_line,
            ops,
            jit,
            exclusions,
            history,
            covered,
            branches,
            #[cfg(test)]
            recordings: 0,
        }
    }

    /// The index of the superblock that starts at `key`, or [`NO_BLOCK`].
    pub fn find(&self, key: BlockKey) -> u32 {
        self.by_key.get(&key).copied().unwrap_or(NO_BLOCK)
    }

    /// Adds a superblock that depends on `lines`, in place of any with the same key. Returns its index.
    pub fn insert(&mut self, block: Superblock<B>, lines: &AddressSet) -> u32 {
        #[cfg(test)]
        (self.recordings += u64::from(block.generation == 0));
        self.ops += block.ops.len();
        let index = *self.by_key.entry(block.key).or_insert(self.blocks.len() as u32);
        self.jit.withdraw(index);
        match self.blocks.get_mut(index as usize) {
            Some(old) => self.ops -= std::mem::replace(old, block).ops.len(),
            None => self.blocks.push(block),
        }
        for line in lines.iter() {
            let dependants = self.by_line.entry(line).or_default();
            if !dependants.contains(&index) {
                dependants.push(index);
            }
        }
        index
    }

    /// Has the superblocks that depend on `line` recorded afresh when they are next reached.
    pub fn invalidate_line(&mut self, line: u32) {
        for &index in self.by_line.get(&line).into_iter().flatten() {
            self.blocks[index as usize].invalidate();
            self.jit.withdraw(index);
        }
    }

    /// Does that, and forgets that any has depended on `line`. Returns whether one had.
    pub fn drop_line(&mut self, line: u32) -> bool {
        self.invalidate_line(line);
        self.by_line.remove(&line).is_some()
    }

    /// Makes every side exit go through the dispatcher once more.
    pub fn unlink(&mut self) {
        let side_exits = self.blocks.iter_mut().flat_map(|block| &mut block.side_exits);
        side_exits.for_each(|side_exit| side_exit.link = NO_BLOCK);
        self.jit.unlink();
    }

    pub fn is_full(&self) -> bool {
        self.ops >= MAX_OPS || self.jit.is_full()
    }

    /// Drops the superblocks, and keeps the exclusions, the history and the coverage.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.by_key.clear();
        self.by_line.clear();
        self.jit.clear();
        self.ops = 0;
    }
}
