//! Repeats plays. Those that begin alike are walked as a tree, with a snapshot wherever they part.

use std::rc::Rc;

use anyhow::Result;

use super::driver::{Driver, Snapshot};
use super::play::Play;

/// Repeats `plays`, which have one opening and are [sorted](Play::sort). `at_end` is called after each, with whether
/// it has just finished a step, and can stop the rest by returning `false`.
pub(super) fn replay(
    driver: &mut Driver,
    plays: &[Play],
    at_end: &mut dyn FnMut(&Driver, bool) -> bool,
) -> Result<()> {
    let shared: Vec<usize> = plays.windows(2).map(|pair| pair[0].shared_moves(&pair[1])).collect();
    let mut stack: Vec<Rc<Snapshot>> = Vec::new();
    for (index, play) in plays.iter().enumerate() {
        // A later play has in common with this one the least of what each up to it shares with the next.
        let lowest = |least: &mut usize, next: &usize| {
            *least = (*least).min(*next);
            Some(*least)
        };
        let partings: Vec<usize> = shared[index..].iter().scan(usize::MAX, lowest).collect();
        let in_common = index.checked_sub(1).map_or(0, |before| shared[before]);
        stack.retain(|snapshot| snapshot.moves.len() <= in_common);
        let (mut made, mut finished_step) = (stack.last().map_or(0, |snapshot| snapshot.moves.len()), false);
        let is_needed_again = partings.iter().any(|parting| (made..=in_common).contains(parting));
        match if is_needed_again { stack.last().cloned() } else { stack.pop() } {
            Some(snapshot) => driver.restore(snapshot)?,
            None => {
                driver.open(&play.opening)?;
                stack.extend(is_needed_again.then(|| driver.snapshot()));
            }
        }
        while made < play.moves.len() && driver.can_move() {
            finished_step = driver.make(play.moves[made])?.finished_step;
            made += 1;
            if finished_step && partings.contains(&made) {
                stack.push(driver.snapshot());
            }
        }
        if made == play.moves.len() {
            driver.credit(&play.features);
        }
        if !at_end(driver, finished_step) || driver.is_done() {
            break;
        }
    }
    Ok(())
}
