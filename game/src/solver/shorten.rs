//! Takes the dawdling out of a solution.

use super::play::{Input, Play};

const BUDGET: u64 = 1_500_000;

/// Cuts out each stretch that ends where it began, if the level is still won without it.
pub(super) fn shorten(start: &Play, mut inputs: Vec<Input>) -> Vec<Input> {
    let (mut play, mut spent) = (start.clone(), 0);
    let mut from = 0;
    while from < inputs.len() && spent < BUDGET {
        let (mut ahead, at) = (play.clone(), play.world.fairy.body.at);
        let mut returns = Vec::new();
        for (index, &input) in inputs.iter().enumerate().skip(from) {
            ahead.step(input);
            if ahead.world.fairy.body.at == at {
                returns.push(index + 1);
            }
        }
        spent += (inputs.len() - from) as u64;
        for to in returns.into_iter().rev() {
            let mut trial = play.clone();
            let length = inputs[to..].iter().position(|&input| {
                trial.step(input);
                spent += 1;
                trial.is_over()
            });
            if let Some(last) = length.filter(|_| trial.is_won()) {
                inputs.truncate(to + last + 1);
                inputs.drain(from..to);
                break;
            }
        }
        play.step(inputs[from]);
        from += 1;
    }
    inputs
}
