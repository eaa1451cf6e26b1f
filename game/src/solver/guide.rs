//! A known solution, which a search for shorter ones joins wherever it has found a quicker way there.

use std::rc::Rc;

use super::archive::{ByHash, Trail};
use super::dice::{Dice, hash};
use super::play::{Input, Play};
use super::round::Round;
use super::shorten::Route;
use super::stage::Stage;
use crate::rules::Action;

/// The crabs may let a later arrival through where they stopped an earlier one.
const SECOND_CHANCE_PERCENT: usize = 2;

pub(super) struct Guide {
    route: Route,
    junctions: ByHash<Junction>,
}

/// Both are in steps from the start.
struct Junction {
    /// When the solution last passes here.
    passed: usize,
    /// The earliest arrival since.
    reached: usize,
}

/// The second is for positions that differ in walls and ladders, since the solution may move some for nothing.
fn names(play: &Play, stage: &Stage) -> [u64; 2] {
    let (world, at) = (&play.world, play.world.fairy.body.at);
    let pattern = world.wand.pattern.map_or(0, |it| it.0.into());
    let place = hash([at.x as u64, at.y as u64]);
    [hash([place, stage.id, pattern, world.queue.len() as u64]), hash([place, stage.haul])]
}

fn can_decide(play: &Play) -> bool {
    !play.is_over() && !play.is_casting() && play.world.fairy.action != Action::Fall
}

impl Guide {
    pub fn new(start: &Play, route: Route) -> Self {
        let (mut play, mut junctions) = (start.clone(), ByHash::default());
        for (passed, &input) in (1..).zip(&route.inputs) {
            play.step(input);
            if can_decide(&play) {
                let names = names(&play, &Stage::of(&play.world));
                junctions.extend(names.map(|name| (name, Junction { passed, reached: passed })));
            }
        }
        Self { route, junctions }
    }

    /// The input from which to follow the solution, if she has come onto it ahead of time.
    pub fn shortcut(&mut self, play: &Play, stage: &Stage, dice: &mut Dice) -> Option<usize> {
        let steps = play.steps as usize;
        names(play, stage).into_iter().find_map(|name| {
            let junction = self.junctions.get_mut(&name).filter(|junction| steps < junction.passed)?;
            let is_worth_a_try = steps < junction.reached || dice.percent(SECOND_CHANCE_PERCENT);
            junction.reached = junction.reached.min(steps);
            is_worth_a_try.then_some(junction.passed)
        })
    }

    /// Plays on from input `next` for as long as she keeps to the route, and offers `round` what she passes.
    /// Returns all her inputs if she wins.
    pub fn follow(
        &self,
        next: usize,
        mut play: Play,
        mut trail: Rc<Trail>,
        round: &mut Round,
        searched: &mut u64,
    ) -> Option<Vec<Input>> {
        let mut inputs = Vec::new();
        for (input, place) in self.route.from(next) {
            play.step(input);
            inputs.push(input);
            *searched += 1;
            let at = play.world.fairy.body.at;
            if play.is_over() || !at.overlaps(place) {
                break;
            }
            if can_decide(&play) && at.is_aligned() {
                round.offer(&play, &Stage::of(&play.world), || Trail::extend(&mut trail, &mut inputs));
            }
        }
        play.is_won().then(|| [trail.all_inputs(), inputs].concat())
    }
}
