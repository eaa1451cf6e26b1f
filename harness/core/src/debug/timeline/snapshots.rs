//! A bounded store of snapshots, dense near the latest one taken, and evenly spread far from it.

use std::collections::BTreeMap;

/// Snapshots get no sparser beyond this fraction of the whole run from the latest, so no moment is slow to reach.
const NEAR_FRACTION: u64 = 16;

pub struct Snapshots<T> {
    /// By clock. The first is never dropped.
    kept: BTreeMap<u64, T>,
    capacity: usize,
    /// The distance in clocks between new snapshots. Older ones are thinned out.
    pub spacing: u64,
}

impl<T> Snapshots<T> {
    pub fn new(clock: u64, first: T, capacity: usize, spacing: u64) -> Self {
        let mut kept = BTreeMap::new();
        kept.insert(clock, first);
        Snapshots { kept, capacity, spacing }
    }

    /// The last snapshot that is not after `clock`, or else the first, with its clock.
    pub fn before(&self, clock: u64) -> (u64, &T) {
        let found = self.kept.range(..=clock).next_back().or(self.kept.first_key_value());
        found.map(|(clock, snapshot)| (*clock, snapshot)).expect("the first snapshot stays")
    }

    /// Takes a snapshot, unless there is a recent one.
    pub fn offer(&mut self, clock: u64, take: impl FnOnce() -> T) {
        if clock >= self.before(clock).0 + self.spacing {
            self.insert(clock, take);
        }
    }

    pub fn insert(&mut self, clock: u64, take: impl FnOnce() -> T) {
        self.kept.entry(clock).or_insert_with(take);
        if self.kept.len() > self.capacity {
            let clocks: Vec<u64> = self.kept.keys().copied().collect();
            // Drop the snapshot whose loss leaves the smallest gap relative to its distance from the new one.
            let far = (clocks[clocks.len() - 1] - clocks[0]) / NEAR_FRACTION;
            let harm = |three: &&[u64]| {
                let distance = three[1].abs_diff(clock).min(far);
                (u128::from(three[2] - three[0]) << u64::BITS) / u128::from(distance + 1)
            };
            if let Some(three) = clocks.windows(3).min_by_key(harm) {
                self.kept.remove(&three[1]);
            }
        }
    }

    /// Drops the snapshots at `clock` and later, except for the very first.
    pub fn drop_from(&mut self, clock: u64) {
        let first = self.before(0).0;
        self.kept.split_off(&clock.max(first + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_few_and_the_way_back_from_one_is_short() {
        const END: u64 = 100_000;
        let mut snapshots = Snapshots::new(0, (), 96, 1);
        (1..=END).for_each(|clock| snapshots.offer(clock, || ()));
        assert_eq!(snapshots.kept.len(), 96);
        for distance in 0..=END {
            let replayed = END - distance - snapshots.before(END - distance).0;
            assert!(replayed <= (distance / 2).min(END / 40), "{replayed} clocks to go back {distance}");
        }
        snapshots.drop_from(0);
        assert_eq!(snapshots.kept.keys().collect::<Vec<_>>(), [&0]);
    }
}
