//! The archive of positions that the search can go back to, in the manner of MAP-Elites.
//!
//! A [`FeatureMap`] sorts positions into niches by a few of their features, and each niche keeps its best few
//! positions, the elites. [`VisitCounts`] steers the search away from the kinds of position that it has expanded often.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::simulation::SearchNode;

const ELITES_PER_NICHE: usize = 3;
/// With the size of a position, this bounds the memory of a search. Further niches share a place with earlier ones.
const MAX_NICHES: usize = 4000;
const COUNTS_PER_ABSTRACTION: usize = 1 << 16;
/// How many visits it counts as when a niche is picked. A rollout that only passes through it counts as one.
const VISITS_PER_PICK: u32 = 4;
/// How many descriptions of a position there are, from coarse to nearly exact.
pub(super) const ABSTRACTIONS: usize = 4;

/// What the archive knows of a position. Lower numbers are better.
#[derive(Clone, Copy)]
pub(super) struct Evaluation {
    /// The heuristic's estimate of the steps that remain.
    pub estimate: i32,
    /// The estimate plus small penalties, which break ties.
    pub cost: i32,
    /// Hashes of ever more exact descriptions of the position.
    pub abstractions: [u32; ABSTRACTIONS],
}

/// Twice the binary logarithm of `count + 1`, rounded down.
fn log_scale(count: u32) -> i32 {
    (u64::from(count) + 1).saturating_pow(2).ilog2() as i32
}

/// How often the search has expanded a position with each abstraction. Those whose hashes collide share a count.
pub(super) struct VisitCounts {
    counts: Vec<u32>,
    weights: [i32; ABSTRACTIONS],
}

impl VisitCounts {
    pub fn new(weights: [i32; ABSTRACTIONS]) -> Self {
        Self { counts: vec![0; ABSTRACTIONS * COUNTS_PER_ABSTRACTION], weights }
    }

    fn slots(value: &Evaluation) -> [usize; ABSTRACTIONS] {
        let size = COUNTS_PER_ABSTRACTION;
        std::array::from_fn(|table| table * size + value.abstractions[table] as usize % size)
    }

    /// The position's cost, plus a penalty that grows with the number of times that similar positions have been
    /// expanded. Without it the search would stay for ever in a dead end that has a low estimate.
    pub fn score(&self, value: &Evaluation) -> i32 {
        let penalties = Self::slots(value).into_iter().zip(self.weights);
        value.cost + penalties.map(|(slot, weight)| weight * log_scale(self.counts[slot])).sum::<i32>()
    }

    fn add_visit(&mut self, value: &Evaluation) {
        for slot in Self::slots(value) {
            self.counts[slot] = self.counts[slot].saturating_add(1);
        }
    }
}

struct Elite {
    node: Rc<SearchNode>,
    value: Evaluation,
    /// Its score when it was added, or when its niche was last at the head of the queue.
    score: i32,
}

struct Niche {
    elites: Vec<Elite>,
    /// The lowest estimate of any position that it has kept.
    best_estimate: i32,
    /// How often it has been visited since `best_estimate` last fell.
    visits: u32,
    /// Its key in the queue.
    priority: i32,
}

/// One way of sorting positions into niches, with a priority queue that says which niche to expand next.
#[derive(Default)]
pub(super) struct FeatureMap {
    /// From the hash of a niche's features to its index in `niches`.
    index: FxHashMap<u64, usize>,
    niches: Vec<Niche>,
    queue: BTreeSet<(i32, usize)>,
    /// How much a niche's best score counts in its priority, in sixteenths. At 0 only its visits count.
    score_weight: i32,
}

impl FeatureMap {
    pub fn new(score_weight: i32) -> Self {
        Self { score_weight, ..Self::default() }
    }

    /// Keeps a position if it is among the best of its niche. `node` is called only then.
    pub fn offer(
        &mut self,
        niche: u64,
        value: Evaluation,
        score: i32,
        node: impl FnOnce() -> Rc<SearchNode>,
    ) {
        let index = match self.index.get(&niche) {
            Some(&index) => index,
            None if self.niches.len() == MAX_NICHES => (niche % MAX_NICHES as u64) as usize,
            None => {
                self.index.insert(niche, self.niches.len());
                self.niches.push(Niche {
                    elites: Vec::new(),
                    best_estimate: i32::MAX,
                    visits: 0,
                    priority: 0,
                });
                self.niches.len() - 1
            }
        };
        let Niche { elites, best_estimate, visits, .. } = &mut self.niches[index];
        *visits = visits.saturating_add(1);
        // The position competes with an elite that is nearly the same, or else with the worst of a full niche.
        let finest = |value: Evaluation| value.abstractions[ABSTRACTIONS - 1];
        let duplicate = elites.iter().position(|elite| finest(elite.value) == finest(value));
        let worst = || (0..elites.len()).max_by_key(|&elite| elites[elite].score);
        let rival = duplicate.or_else(|| worst().filter(|_| elites.len() == ELITES_PER_NICHE));
        let is_best = elites.iter().all(|elite| score < elite.score);
        match rival {
            Some(rival) if duplicate.is_some() && elites[rival].value.cost <= value.cost => return,
            Some(rival) if duplicate.is_none() && elites[rival].score <= score => return,
            Some(rival) => elites[rival] = Elite { node: node(), value, score },
            None => elites.push(Elite { node: node(), value, score }),
        }
        if value.estimate < *best_estimate {
            (*best_estimate, *visits) = (value.estimate, 0);
        } else if !is_best {
            return;
        }
        self.requeue(index);
    }

    /// The best elite of the niche at the head of the queue.
    ///
    /// Scores only rise, so they are updated lazily: a niche whose priority turns out to be stale is queued again.
    pub fn pick(&mut self, counts: &mut VisitCounts) -> Rc<SearchNode> {
        loop {
            let &(queued_at, index) = self.queue.first().expect("the start is offered to every map");
            self.niches[index].elites.iter_mut().for_each(|elite| elite.score = counts.score(&elite.value));
            if self.requeue(index) > queued_at {
                continue;
            }
            let niche = &mut self.niches[index];
            let best = niche.elites.iter().min_by_key(|elite| elite.score).expect("no niche is empty");
            counts.add_visit(&best.value);
            niche.visits = niche.visits.saturating_add(VISITS_PER_PICK);
            return Rc::clone(&best.node);
        }
    }

    /// Works out a niche's priority afresh, moves it to that place in the queue, and returns the priority.
    fn requeue(&mut self, index: usize) -> i32 {
        let niche = &mut self.niches[index];
        let score = niche.elites.iter().map(|elite| elite.score).min().unwrap_or(0);
        let priority = score * self.score_weight / 16 + 16 * log_scale(niche.visits);
        if priority != niche.priority || niche.visits == 0 {
            self.queue.remove(&(niche.priority, index));
            self.queue.insert((priority, index));
            niche.priority = priority;
        }
        priority
    }
}
