//! Shortens a solution by cutting out loops and needless spells.

use std::iter::repeat_n;

use super::simulation::{Simulation, StepInput};
use crate::rules::Cell;

/// Goes through the solution once, from the first step to the last. At each step it tries to skip ahead to a later
/// visit of the same cell, or to stand still in place of a spell, and keeps the change if she still wins.
pub(super) fn shorten(start: &Simulation, inputs: Vec<StepInput>) -> Vec<StepInput> {
    let mut trajectory = Trajectory::of(start, inputs);
    let (mut sim, mut first) = (start.clone(), 0);
    while first < trajectory.inputs.len() {
        let at = sim.world.fairy.body.at;
        let returns = (first..trajectory.places.len()).rev().filter(|&last| trajectory.places[last] == at);
        let cuts = returns.map(|last| (0, last + 1));
        // Standing still for as long as the spell took leaves the crabs where the rest of the solution expects them.
        let spell =
            trajectory.inputs[first..].iter().take_while(|input| matches!(input, StepInput::Cast(_))).count();
        let stand_in = (spell > 0 && !sim.is_casting()).then_some((spell, first + spell));
        let wins = |&(rests, next): &(usize, usize)| {
            replay(sim.clone(), repeat_n((StepInput::REST, at), rests).chain(trajectory.onward(next)))
                .is_won()
        };
        if let Some((rests, next)) = cuts.chain(stand_in).find(wins) {
            trajectory.inputs.splice(first..next, repeat_n(StepInput::REST, rests));
            trajectory = Trajectory::of(start, trajectory.inputs);
        }
        sim.step(trajectory.inputs[first]);
        first += 1;
    }
    trajectory.inputs
}

/// Plays each input, until the level ends or she is no longer near the cell that the input led to before.
fn replay(mut sim: Simulation, trajectory: impl Iterator<Item = (StepInput, Cell)>) -> Simulation {
    for (input, place) in trajectory {
        sim.step(input);
        if sim.is_over() || !sim.world.fairy.body.at.overlaps(place) {
            break;
        }
    }
    sim
}

struct Trajectory {
    inputs: Vec<StepInput>,
    /// Where she is after each input.
    places: Vec<Cell>,
}

impl Trajectory {
    /// Plays `inputs`, and drops those that come after the end of the level.
    fn of(start: &Simulation, mut inputs: Vec<StepInput>) -> Self {
        let (mut sim, mut places) = (start.clone(), Vec::new());
        while places.len() < inputs.len() && !sim.is_over() {
            sim.step(inputs[places.len()]);
            places.push(sim.world.fairy.body.at);
        }
        inputs.truncate(places.len());
        Self { inputs, places }
    }

    fn onward(&self, next: usize) -> impl Iterator<Item = (StepInput, Cell)> {
        self.inputs[next..].iter().copied().zip(self.places[next..].iter().copied())
    }
}
