//! The code cache: every superblock, found by where it starts. It touches neither the processor nor memory.

use rustc_hash::FxHashMap;

use super::exclusions::Exclusions;
use super::superblock::{BlockKey, NO_BLOCK, Superblock};
use crate::address::AddressSet;

/// The cache is emptied when it holds this many ops, which is about 15 MB.
const MAX_OPS: usize = 1 << 18;

pub(super) struct CodeCache<B> {
    /// Side exits link to superblocks by index, so one that is recorded again keeps its index.
    pub blocks: Vec<Superblock<B>>,
    by_key: FxHashMap<BlockKey, u32>,
    /// The number of ops in all superblocks.
    ops: usize,
    pub exclusions: Exclusions,
    /// The addresses of the instructions that have run, if the host has asked for coverage.
    pub covered: Option<AddressSet>,
}

impl<B> CodeCache<B> {
    pub fn new() -> Self {
        let (blocks, by_key, ops, exclusions, covered) = Default::default();
        Self { blocks, by_key, ops, exclusions, covered }
    }

    /// The index of the superblock that starts at `key`, or [`NO_BLOCK`].
    pub fn find(&self, key: BlockKey) -> u32 {
        self.by_key.get(&key).copied().unwrap_or(NO_BLOCK)
    }

    /// Adds a superblock, in place of any with the same key.
    pub fn insert(&mut self, block: Superblock<B>) {
        self.ops += block.ops.len();
        let index = *self.by_key.entry(block.key).or_insert(self.blocks.len() as u32);
        match self.blocks.get_mut(index as usize) {
            Some(old) => self.ops -= std::mem::replace(old, block).ops.len(),
            None => self.blocks.push(block),
        }
    }

    /// Adds an instruction's address to the coverage, if that is being collected.
    pub fn cover(&mut self, address: u32) {
        if let Some(covered) = &mut self.covered {
            covered.insert(address);
        }
    }

    pub fn is_full(&self) -> bool {
        self.ops >= MAX_OPS
    }

    /// Drops the superblocks, and keeps the exclusions and the coverage.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.by_key.clear();
        self.ops = 0;
    }
}
