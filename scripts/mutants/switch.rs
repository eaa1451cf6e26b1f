//! Chooses among the mutants that `scripts/fuzz-mutants` has compiled into a copy of the rules.

use std::cell::Cell;

thread_local! {
    /// 0 for the rules as they are.
    pub static ACTIVE: Cell<u32> = Cell::new(std::env::var("MUTANT").map_or(0, |number| number.parse().unwrap()));
    /// How many more calls the rules may make. It ends a mutant's endless loop.
    pub static CALLS_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
}

#[inline]
pub fn active() -> u32 {
    CALLS_LEFT.set(CALLS_LEFT.get().checked_sub(1).expect("the rules loop"));
    ACTIVE.get()
}
