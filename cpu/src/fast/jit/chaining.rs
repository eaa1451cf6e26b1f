//! Block chaining: the tables by which machine code goes from an exit to the next translation without the dispatcher.
//! [`routines::chain`](super::routines::chain) reads them.
//!
//! An exit is looked up by its key in a hash table of [`Link`]s, which gives its clocks and the index of the next
//! superblock. That index leads to an [`Entry`]. So no machine code is ever changed: withdrawing a translation only
//! resets its entry. If anything is missing, machine code returns to the dispatcher with the key.

use std::num::NonZeroU64;

use crate::fast::guard::{GuardValue, TimingInputs, WORK_BITS};
use crate::fast::op::BlockExit;
use crate::fast::superblock::NEVER_FITS;

/// The table has two to this power sets, each of two links.
pub(super) const SET_BITS: u32 = 13;
/// For Fibonacci hashing (Knuth).
pub(super) const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The number of an [`ExitSite`], from 1, in the upper half. The lower half has what [varies](Destination) at that site.
pub(super) type ExitKey = NonZeroU64;
/// A logging translation puts the tainted registers into the highest byte of its keys. So a link exists only for a way
/// on that the dispatcher has found to be safe with that taint.
pub(super) const TAINT_SHIFT: u32 = 56;

/// A place where a translation can be left.
pub(super) struct ExitSite {
    pub block: u32,
    /// As in [`BlockExit`].
    pub ops_left: u32,
    pub destination: Destination,
}

/// What the guard value and the new IP are, on leaving by an [`ExitSite`].
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Fixed(GuardValue, u16),
    /// The key has the target of a jump, with CS in its upper half.
    Computed(TimingInputs),
    /// The key has the only timing input, which is the clocks of a shift.
    AfterWork(u16),
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Link {
    /// An [`ExitKey`], or 0 for none.
    pub key: u64,
    pub next_block: u32,
    /// From the superblock's entry to the exit.
    pub clocks: u16,
    /// For a logging translation: the tainted registers at the exit.
    pub tainted: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Entry {
    /// [`NEVER_FITS`] if there is no translation, so that machine code needs no other test.
    pub max_clocks: u64,
    pub code: usize,
}

const NO_ENTRY: Entry = Entry { max_clocks: NEVER_FITS, code: 0 };

pub(super) struct Chains {
    sites: Vec<ExitSite>,
    links: Box<[[Link; 2]]>,
    /// For plain and for logging translations, by the index of the superblock.
    entries: [Vec<Entry>; 2],
}

impl Chains {
    pub fn new() -> Self {
        let links = vec![[Link::default(); 2]; 1 << SET_BITS].into();
        Self { sites: Vec::new(), links, entries: Default::default() }
    }

    /// Returns the upper half of the keys of a new site.
    pub fn add_site(&mut self, site: ExitSite) -> u64 {
        self.sites.push(site);
        (self.sites.len() as u64) << 32
    }

    /// The superblock, the exit and the new IP that `key` stands for.
    #[inline]
    pub fn exit(&self, key: ExitKey) -> (u32, BlockExit, u16) {
        let site = (key.get() % (1 << TAINT_SHIFT)) >> 32;
        let ExitSite { block, ops_left, destination } = self.sites[site as usize - 1];
        let varying = key.get() as u32;
        let (actual, ip) = match destination {
            Destination::Fixed(actual, ip) => (actual, ip),
            Destination::Computed(inputs) => {
                let (cs, ip) = ((varying >> 16) as u16, varying as u16);
                (GuardValue::new(inputs, Some((cs, ip))), ip)
            }
            Destination::AfterWork(ip) => {
                let mut inputs = TimingInputs::EMPTY;
                inputs.push(varying, WORK_BITS);
                (GuardValue::new(inputs, None), ip)
            }
        };
        (block, BlockExit { actual, ops_left: ops_left as usize }, ip)
    }

    /// An exit that takes too many clocks for a link goes on returning to the dispatcher, which adds little to its time.
    #[inline]
    pub fn link(&mut self, key: ExitKey, clocks: u32, next_block: u32, tainted: u8) {
        let key = key.get();
        let set = (key.wrapping_mul(HASH_MULTIPLIER) >> (u64::BITS - SET_BITS)) as usize;
        if self.links[set].iter().all(|link| link.key != key)
            && let Ok(clocks) = clocks.try_into()
        {
            self.entries_of(next_block);
            self.links[set] = [Link { key, next_block, clocks, tainted }, self.links[set][0]];
        }
    }

    pub fn unlink(&mut self) {
        self.links.fill([Link::default(); 2]);
    }

    pub fn offer(&mut self, block: u32, logs: bool, code: usize, max_clocks: u64) {
        *self.entries_of(block)[usize::from(logs)] = Entry { max_clocks, code };
    }

    pub fn withdraw(&mut self, block: u32) {
        self.entries_of(block).into_iter().for_each(|entry| *entry = NO_ENTRY);
    }

    /// The address of a superblock's plain or logging translation.
    #[inline(always)]
    pub fn translation(&self, block: u32, logs: bool) -> Option<usize> {
        self.entries[usize::from(logs)].get(block as usize).map(|entry| entry.code).filter(|&code| code != 0)
    }

    #[inline(always)]
    pub fn tables(&self, logs: bool) -> (*const [Link; 2], *const Entry) {
        (self.links.as_ptr(), self.entries[usize::from(logs)].as_ptr())
    }

    /// Makes room for them if need be.
    fn entries_of(&mut self, block: u32) -> [&mut Entry; 2] {
        self.entries.each_mut().map(|entries| {
            entries.resize(entries.len().max(block as usize + 1), NO_ENTRY);
            &mut entries[block as usize]
        })
    }
}
