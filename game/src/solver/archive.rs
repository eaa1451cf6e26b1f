//! The positions worth going back to. Each view sorts them into niches, and each niche keeps its best few.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::rc::Rc;

use super::play::{Input, Play};

const MEMBERS: usize = 3;
/// With the size of a position, this bounds the memory of a search.
const MAX_NICHES: usize = 4000;
const EFFORT_SLOTS: usize = 1 << 16;
/// Passing through a niche wears it by 1.
const WEAR_OF_A_PICK: u32 = 4;
pub(super) const KINDS: usize = 4;

/// For keys that are hashes already.
#[derive(Default)]
pub(super) struct Unhashed(u64);

impl Hasher for Unhashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |bits, &byte| bits << 8 | u64::from(byte));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

pub(super) type ByHash<T> = HashMap<u64, T, BuildHasherDefault<Unhashed>>;

/// The inputs that lead to a position. Positions share the part that they have in common.
#[derive(Default)]
pub(super) struct Trail {
    before: Option<Rc<Trail>>,
    inputs: Box<[Input]>,
}

impl Trail {
    /// Moves `inputs` onto the end of `trail`.
    pub fn extend(trail: &mut Rc<Self>, inputs: &mut Vec<Input>) -> Rc<Self> {
        *trail = Rc::new(Self { before: Some(Rc::clone(trail)), inputs: std::mem::take(inputs).into() });
        Rc::clone(trail)
    }

    pub fn all_inputs(&self) -> Vec<Input> {
        let parts: Vec<_> = std::iter::successors(Some(self), |trail| trail.before.as_deref()).collect();
        parts.iter().rev().flat_map(|trail| &trail.inputs).copied().collect()
    }
}

impl Drop for Trail {
    /// A loop, since a long trail would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut before) = self.before.take().and_then(Rc::into_inner) {
            self.before = before.before.take();
        }
    }
}

pub(super) struct Position {
    pub play: Play,
    pub trail: Rc<Trail>,
}

/// What the archive knows of a position. Lower is better throughout.
#[derive(Clone, Copy)]
pub(super) struct Rating {
    pub estimate: i32,
    /// The estimate, with small charges that break ties.
    pub cost: i32,
    /// Hashes of ever narrower kinds of position that it belongs to.
    pub kinds: [u32; KINDS],
}

/// Twice the binary logarithm.
fn magnitude(count: u32) -> i32 {
    (u64::from(count) + 1).saturating_pow(2).ilog2() as i32
}

/// How often each kind of position has been searched from. Kinds whose hashes collide share a count.
pub(super) struct Effort {
    counts: Vec<u32>,
    weights: [i32; KINDS],
}

impl Effort {
    pub fn new(weights: [i32; KINDS]) -> Self {
        Self { counts: vec![0; KINDS * EFFORT_SLOTS], weights }
    }

    fn slots(rating: &Rating) -> [usize; KINDS] {
        std::array::from_fn(|kind| kind * EFFORT_SLOTS + rating.kinds[kind] as usize % EFFORT_SLOTS)
    }

    /// A position looks the worse, the more has been spent on its like. That is how dead ends are left.
    pub fn score(&self, rating: &Rating) -> i32 {
        let charges = Self::slots(rating).into_iter().zip(self.weights);
        rating.cost + charges.map(|(slot, weight)| weight * magnitude(self.counts[slot])).sum::<i32>()
    }

    pub fn spend(&mut self, rating: &Rating) {
        Self::slots(rating)
            .into_iter()
            .for_each(|slot| self.counts[slot] = self.counts[slot].saturating_add(1));
    }
}

struct Member {
    position: Rc<Position>,
    rating: Rating,
    /// As it was when the niche was last picked.
    score: i32,
}

struct Niche {
    members: Vec<Member>,
    /// The lowest estimate that it has seen.
    record: i32,
    /// How much it has been picked and passed through since then.
    wear: u32,
    /// Its place in the queue.
    priority: i32,
}

pub(super) struct View {
    index: ByHash<usize>,
    niches: Vec<Niche>,
    queue: BTreeSet<(i32, usize)>,
    /// How much a niche's score counts against its wear.
    greed: i32,
}

impl View {
    pub fn new(greed: i32) -> Self {
        Self { index: ByHash::default(), niches: Vec::new(), queue: BTreeSet::new(), greed }
    }

    /// Keeps the position if it is among the best of its niche.
    pub fn offer(&mut self, niche: u64, rating: Rating, score: i32, position: impl FnOnce() -> Rc<Position>) {
        let index = match self.index.get(&niche) {
            Some(&index) => index,
            None if self.niches.len() == MAX_NICHES => (niche % MAX_NICHES as u64) as usize,
            None => {
                self.index.insert(niche, self.niches.len());
                self.niches.push(Niche { members: Vec::new(), record: i32::MAX, wear: 0, priority: 0 });
                self.niches.len() - 1
            }
        };
        let Niche { members, record, wear, .. } = &mut self.niches[index];
        *wear = wear.saturating_add(1);
        let twin =
            members.iter().position(|member| member.rating.kinds[KINDS - 1] == rating.kinds[KINDS - 1]);
        let rival = twin.or_else(|| {
            (0..members.len())
                .max_by_key(|&member| members[member].score)
                .filter(|_| members.len() == MEMBERS)
        });
        let is_best = members.iter().all(|member| score < member.score);
        match rival {
            Some(rival) if twin.is_some() && members[rival].rating.cost <= rating.cost => return,
            Some(rival) if twin.is_none() && members[rival].score <= score => return,
            Some(rival) => members[rival] = Member { position: position(), rating, score },
            None => members.push(Member { position: position(), rating, score }),
        }
        if rating.estimate < *record {
            (*record, *wear) = (rating.estimate, 0);
        } else if !is_best {
            return;
        }
        self.requeue(index);
    }

    /// The best position of the niche whose turn it is.
    pub fn pick(&mut self, effort: &mut Effort) -> Rc<Position> {
        loop {
            let &(promised, index) = self.queue.first().expect("the start is offered to every view");
            self.niches[index]
                .members
                .iter_mut()
                .for_each(|member| member.score = effort.score(&member.rating));
            if self.requeue(index) > promised {
                continue;
            }
            let niche = &mut self.niches[index];
            let best = niche.members.iter().min_by_key(|member| member.score).expect("no niche is empty");
            effort.spend(&best.rating);
            niche.wear = niche.wear.saturating_add(WEAR_OF_A_PICK);
            return Rc::clone(&best.position);
        }
    }

    fn requeue(&mut self, index: usize) -> i32 {
        let niche = &mut self.niches[index];
        let score = niche.members.iter().map(|member| member.score).min().unwrap_or(0);
        let priority = score * self.greed / 16 + 16 * magnitude(niche.wear);
        if priority != niche.priority || niche.wear == 0 {
            self.queue.remove(&(niche.priority, index));
            self.queue.insert((priority, index));
            niche.priority = priority;
        }
        priority
    }
}
