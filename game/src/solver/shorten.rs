//! Takes the dawdling and the idle spells out of a solution.

use std::iter::repeat_n;

use super::play::{Input, Play};
use crate::rules::Cell;

/// Keeps each change after which she still wins. It tries each place once, from the first step to the last.
pub(super) fn shorten(start: &Play, inputs: Vec<Input>) -> Vec<Input> {
    let mut route = Route::of(start, inputs);
    let (mut play, mut first) = (start.clone(), 0);
    while first < route.inputs.len() {
        let at = play.world.fairy.body.at;
        let returns = (first..route.places.len()).rev().filter(|&last| route.places[last] == at);
        let cuts = returns.map(|last| (0, last + 1));
        // Standing still for as long as a spell took keeps the crabs in step.
        let spell = route.inputs[first..].iter().take_while(|input| matches!(input, Input::Cast(_))).count();
        let stand_in = (spell > 0 && !play.is_casting()).then_some((spell, first + spell));
        let wins = |&(rests, next): &(usize, usize)| {
            rehearse(play.clone(), repeat_n((Input::REST, at), rests).chain(route.onward(next))).is_won()
        };
        if let Some((rests, next)) = cuts.chain(stand_in).find(wins) {
            route.inputs.splice(first..next, repeat_n(Input::REST, rests));
            route = Route::of(start, route.inputs);
        }
        play.step(route.inputs[first]);
        first += 1;
    }
    route.inputs
}

/// Plays each input, until the level ends or she strays from the place to which it should have led.
fn rehearse(mut play: Play, route: impl Iterator<Item = (Input, Cell)>) -> Play {
    for (input, place) in route {
        play.step(input);
        if play.is_over() || !play.world.fairy.body.at.overlaps(place) {
            break;
        }
    }
    play
}

struct Route {
    inputs: Vec<Input>,
    /// Where she is after each.
    places: Vec<Cell>,
}

impl Route {
    /// Up to the end of the level.
    fn of(start: &Play, mut inputs: Vec<Input>) -> Self {
        let (mut play, mut places) = (start.clone(), Vec::new());
        while places.len() < inputs.len() && !play.is_over() {
            play.step(inputs[places.len()]);
            places.push(play.world.fairy.body.at);
        }
        inputs.truncate(places.len());
        Self { inputs, places }
    }

    fn onward(&self, next: usize) -> impl Iterator<Item = (Input, Cell)> {
        self.inputs[next..].iter().copied().zip(self.places[next..].iter().copied())
    }
}
