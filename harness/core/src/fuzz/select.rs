//! Chooses which of a scout's plays to compare. It is a greedy set cover: the next play is always the one whose
//! situations are worth the most for each step that it adds to those already chosen.

use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::play::{Feature, Move, Play};
use super::scout::PlayTree;

/// Time in which no step is finished makes a campaign longer without using up its steps. So it counts this many times.
const OVERHEAD_WEIGHT: u32 = 4;
/// What getting to an opening's first step, and going back to a snapshot, count for in steps. They include that weight.
const OPENING_COST: u32 = 150;
const BRANCH_COST: u32 = 6;
/// Steps added to each play, in which an effect of its last situation can show.
const TAIL: usize = 1;
/// What a situation is worth, for each unit of its weight, once it has been chosen 0, 1, 2, or more times.
const WORTH: [u32; 4] = [64, 8, 2, 0];

struct Candidate<'a> {
    tree: &'a PlayTree,
    /// For each segment, the situations that none before it has: an index into the counts, and a weight.
    situations: Vec<Vec<(u32, u8)>>,
    steps: Vec<u32>,
    is_chosen: Vec<bool>,
    plays: Vec<Play>,
}

/// Plays of about `steps` steps in all. Those of a tree stay together, and the best trees come first. The `known`
/// situations count as chosen once.
pub(super) fn select(trees: &[PlayTree], known: &FxHashSet<Feature>, steps: u64) -> Vec<Play> {
    let mut numbers = FxHashMap::default();
    let mut candidates: Vec<_> = trees.iter().map(|tree| Candidate::new(tree, &mut numbers)).collect();
    let mut features = vec![0; numbers.len()];
    numbers.into_iter().for_each(|(feature, number)| features[number as usize] = feature);
    let mut counts: Vec<u8> = features.iter().map(|feature| known.contains(feature).into()).collect();

    // A tree's best play can only get worse when another tree's is chosen, so an old rating is an upper bound.
    let mut queue: BinaryHeap<_> = (0..trees.len()).map(|index| (u64::MAX, index)).collect();
    let (mut order, mut spent) = (Vec::new(), 0);
    while spent < steps
        && let Some((_, index)) = queue.pop()
    {
        let candidate = &mut candidates[index];
        let Some((rating, last)) = candidate.best(&counts).filter(|(rating, _)| *rating > 0) else {
            continue;
        };
        if queue.peek().is_some_and(|(next, _)| rating < *next) {
            queue.push((rating, index));
            continue;
        }
        order.extend(candidate.plays.is_empty().then_some(index));
        spent += candidate.choose(last, &mut counts, &features);
        queue.push((u64::MAX, index));
    }
    candidates.iter_mut().for_each(|candidate| Play::sort(&mut candidate.plays));
    order.into_iter().flat_map(|index| std::mem::take(&mut candidates[index].plays)).collect()
}

impl<'a> Candidate<'a> {
    /// Gives each situation that `numbers` lacks the next number.
    fn new(tree: &'a PlayTree, numbers: &mut FxHashMap<Feature, u32>) -> Self {
        let mut situations: Vec<Vec<(u32, u8)>> = Vec::new();
        let (mut on_path, mut path) = (FxHashSet::default(), Vec::new());
        for (index, segment) in tree.segments.iter().enumerate() {
            // A segment mostly follows its parent directly, and otherwise the path to it is gathered anew.
            if path.last().copied() != segment.parent {
                path = segment.parent.map_or(Vec::new(), |parent| path_to(tree, parent));
                on_path.clear();
                on_path
                    .extend(path.iter().flat_map(|before| &situations[*before]).map(|(number, _)| *number));
            }
            let numbered = segment.situations.iter().map(|&(feature, weight)| {
                let next = numbers.len() as u32;
                (*numbers.entry(feature).or_insert(next), weight)
            });
            situations.push(numbered.filter(|(number, _)| on_path.insert(*number)).collect());
            path.push(index);
        }
        let steps =
            tree.segments.iter().map(|it| it.moves.iter().filter(|it| **it == Move::Step).count() as u32);
        let is_chosen = vec![false; tree.segments.len()];
        Candidate { tree, situations, steps: steps.collect(), is_chosen, plays: Vec::new() }
    }

    /// The rating of the best play that is left, and its last segment.
    fn best(&self, counts: &[u8]) -> Option<(u64, usize)> {
        let start = (0, if self.plays.is_empty() { OPENING_COST } else { BRANCH_COST });
        let mut sums: Vec<(u32, u32)> = Vec::with_capacity(self.steps.len());
        for (index, segment) in self.tree.segments.iter().enumerate() {
            let (mut worth, mut cost) = segment.parent.map_or(start, |parent| sums[parent]);
            if !self.is_chosen[index] {
                let of = |&(number, weight): &(u32, u8)| {
                    WORTH[usize::from(counts[number as usize])] * u32::from(weight)
                };
                worth += self.situations[index].iter().map(of).sum::<u32>();
                cost += self.steps[index] + OVERHEAD_WEIGHT * segment.overhead;
            }
            sums.push((worth, cost));
        }
        sums.iter().map(|(worth, cost)| (u64::from(*worth) << 8) / u64::from(*cost)).zip(0..).max()
    }

    /// Adds the play that ends with the segment `last`, and returns the steps that this adds.
    fn choose(&mut self, last: usize, counts: &mut [u8], features: &[Feature]) -> u64 {
        let mut play = Play { opening: self.tree.opening.clone(), moves: Vec::new(), features: Vec::new() };
        let mut steps = TAIL as u64;
        for index in path_to(self.tree, last) {
            play.moves.extend(&self.tree.segments[index].moves);
            if std::mem::replace(&mut self.is_chosen[index], true) {
                continue;
            }
            steps += u64::from(self.steps[index]);
            for &(number, _) in &self.situations[index] {
                let count = &mut counts[number as usize];
                play.features.extend((*count == 0).then_some(features[number as usize]));
                *count = (*count + 1).min(WORTH.len() as u8 - 1);
            }
        }
        play.moves.extend([Move::Step; TAIL]);
        self.plays.push(play);
        steps
    }
}

/// The segments from the opening to `last`.
fn path_to(tree: &PlayTree, last: usize) -> Vec<usize> {
    let mut path: Vec<_> = std::iter::successors(Some(last), |index| tree.segments[*index].parent).collect();
    path.reverse();
    path
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::fuzz::{Opening, Segment};

    /// Each segment is its parent, its steps and its one situation.
    fn tree(segments: &[(Option<usize>, usize, Feature)]) -> PlayTree {
        let segment = |&(parent, steps, feature)| Segment {
            parent,
            moves: vec![Move::Step; steps],
            situations: vec![(feature, 1)],
            overhead: 0,
        };
        let opening = Arc::new(Opening { variant: None, level: 1, seed: 0, level_file: None });
        PlayTree { opening, segments: segments.iter().map(segment).collect() }
    }

    #[test]
    fn a_situation_is_reached_by_the_shortest_way_and_a_known_one_last() {
        let trees = [tree(&[(None, 90, 1)]), tree(&[(None, 5, 2), (Some(0), 5, 1)]), tree(&[(None, 50, 3)])];
        let chosen = |known: &[Feature], steps| {
            let plays = select(&trees, &known.iter().copied().collect(), steps);
            Vec::from_iter(plays.into_iter().map(|play| (play.moves.len() - TAIL, play.features)))
        };
        assert_eq!(chosen(&[], 60), [(10, vec![2, 1]), (50, vec![3])]);
        assert_eq!(chosen(&[1, 2], 1), [(50, vec![3])]);
    }
}
