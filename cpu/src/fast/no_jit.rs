//! Takes the place of `jit/mod.rs` on a host for which there is no code generator. It never has a translation.

use super::context::RunContext;
use super::idle_loops::IdleDetector;
use super::op::BlockExit;
use super::superblock::{SideExit, Superblock};
use crate::chip::Chip;

#[derive(Default)]
pub(super) struct Jit {}

impl Jit {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn run<B>(
        &mut self,
        _: u32,
        _: &mut [Superblock<B>],
        _: &mut RunContext<B>,
        _: &IdleDetector,
        _: u64,
    ) -> Option<(u32, BlockExit)> {
        None
    }

    #[inline(always)]
    pub fn link(&mut self, _: &SideExit, _: u8) {}

    pub fn translate<B>(&mut self, _: u32, _: &Superblock<B>, _: Chip) {}

    pub fn turn_off(&mut self) {}

    pub fn withdraw(&mut self, _: u32) {}

    pub fn unlink(&mut self) {}

    pub fn clear(&mut self) {}
}
