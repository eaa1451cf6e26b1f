//! Plays the solver's plans on the emulated original, and has the solver plan again where the original's timing
//! breaks a plan.
//!
//! The solver assumes that every step lasts two timer ticks. The original takes longer when it draws an implosion,
//! by an amount that depends on the speed of the PC. Its timers run on meanwhile, so transformations may end some
//! steps earlier than the solver expected.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use game::hundredths_at;
use game::rules::{Event, Host, Keys, Moment, Time, World};
use game::solver::{GaveUp, Solution, Solver};
use godmom_core::input::Input;
use godmom_core::rewrite::{Reading, Turn};
use godmom_core::runner::{Progress, Runner};
use godmom_core::session::Session;

use super::playthrough::key_events;

const TICKS_IN_A_STEP: u32 = 2;
/// The length of a step on the solver's clock, in hundredths of a second.
pub(super) const STEP_TIME: Time = 11;
/// How long to wait for one step. It is far more than the pause between two levels takes.
const STEP_TIMEOUT: Duration = Duration::from_secs(120);
/// How many times a level is started afresh before giving up.
const ATTEMPTS: u64 = 10;
/// How many plans one such attempt may use.
const PLANS_IN_AN_ATTEMPT: usize = 40;

/// The emulated original, and the rewrite's world, which is kept in the same state.
#[derive(Clone)]
pub struct Verifier {
    session: Session,
    pub world: World,
    /// The timer count at which the next step begins.
    next_step: u32,
    held: Keys,
}

/// Finds a plan. The second argument is true if the plan is to start in the middle of a level, in place of one that
/// would no longer win.
pub type Planner<'a> = dyn FnMut(Solver, bool) -> Result<Solution, GaveUp> + 'a;

impl Verifier {
    /// `session` is at power-on, with the conditions from which `world` starts.
    pub fn start(mut session: Session, world: World) -> Result<Self> {
        session.start_up()?;
        Ok(Self { next_step: session.take_turn().ticks, session, world, held: Keys::NONE })
    }

    /// Plays the level that [`Self::world`] has just started, and returns the keys that finished it.
    pub fn play_level(&mut self, planner: &mut Planner) -> Result<Result<Vec<Keys>, GaveUp>> {
        for attempt in 0..ATTEMPTS {
            let plan = match planner(self.solver().variation(attempt), false) {
                Ok(solution) => solution.keys,
                Err(gave_up) => return Ok(Err(gave_up)),
            };
            let mut trial = self.clone();
            if let Some(played) = trial.follow(plan.into(), planner)? {
                *self = trial;
                return Ok(Ok(played));
            }
        }
        let level = self.world.level + 1;
        bail!(
            "level {level} was solved {ATTEMPTS} times, but never in a way that works on the original's clock"
        )
    }

    /// Plays `plan`, and plans again whenever the rest of it would no longer win. Returns the keys that were played
    /// if the level was finished.
    fn follow(&mut self, mut plan: VecDeque<Keys>, planner: &mut Planner) -> Result<Option<Vec<Keys>>> {
        let (mut played, mut plans) = (Vec::new(), 1);
        while let Some(keys) = plan.pop_front() {
            self.step(keys)?;
            played.push(keys);
            if self.world.fairy.dead {
                break;
            }
            if self.world.fairy.level_done {
                let state = self.session.read_fields();
                ensure!(
                    state["fairy"]["level_done"] == true,
                    "the original did not finish where the rewrite did"
                );
                self.hold(Keys::NONE);
                return Ok(Some(played));
            }
            let solver = self.solver();
            if !solver.is_solved_by(plan.make_contiguous()) {
                plans += 1;
                let replanned = (plans <= PLANS_IN_AN_ATTEMPT).then(|| planner(solver, true).ok()).flatten();
                plan = replanned.map_or_else(VecDeque::new, |solution| solution.keys.into());
            }
        }
        Ok(None)
    }

    /// A solver for the current world, with the world's timers converted to the solver's clock.
    fn solver(&self) -> Solver {
        let (mut world, now) = (self.world.clone(), hundredths_at(self.next_step) as Time);
        let transformations = world.queue.iter_mut().map(|transformation| &mut transformation.since);
        for since in
            transformations.chain(world.crabs.iter_mut().filter_map(|crab| crab.imploded_at.as_mut()))
        {
            *since = -on_solvers_clock(now - *since);
        }
        Solver::new(world)
    }

    fn hold(&mut self, keys: Keys) {
        for event in key_events(std::mem::replace(&mut self.held, keys), keys) {
            self.session.give(&Input::Key(event));
        }
    }

    fn step(&mut self, keys: Keys) -> Result<()> {
        self.hold(keys);
        let progress = self.session.advance(self.session.now() + STEP_TIMEOUT)?;
        ensure!(progress == Progress::Step, "the original did not finish a step");
        self.session.take_events();
        let Turn { readings, ticks, .. } = self.session.take_turn();
        let began = readings.iter().rfind(|reading| reading.name == "step").map_or(ticks, |step| step.ticks);
        self.next_step = ticks.max(began + TICKS_IN_A_STEP);
        let mut host = RecordedHost { keys, readings };
        self.world.move_figures(&mut host);
        self.world.settle(&mut host);
        Ok(())
    }
}

/// Converts a duration from the original's clock to the solver's, keeping the number of timer ticks the same.
fn on_solvers_clock(hundredths: Time) -> Time {
    const TICKS_IN_A_THOUSAND_SECONDS: i64 = 18_206;
    let ticks = (i64::from(hundredths) * TICKS_IN_A_THOUSAND_SECONDS + 50_000) / 100_000;
    ticks as Time * STEP_TIME / TICKS_IN_A_STEP as Time
}

/// Gives the rules what the original saw in one step.
struct RecordedHost {
    keys: Keys,
    readings: Vec<Reading>,
}

impl RecordedHost {
    fn take(&mut self, name: &str) -> i64 {
        let first = self.readings.iter().position(|reading| reading.name == name);
        first.map_or(0, |index| self.readings.remove(index).value)
    }
}

impl Host for RecordedHost {
    fn poll(&mut self) -> Keys {
        self.keys
    }

    fn now(&mut self, moment: Moment) -> Time {
        self.take(game::ClockSite::Rules(moment).name()) as Time
    }

    fn ticks(&mut self) -> u16 {
        self.take("edge") as u16
    }

    fn emit(&mut self, _: Event) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_keeps_its_number_of_ticks_whenever_it_began() {
        for (began, ticks) in (0..300).flat_map(|began| (0..100).map(move |ticks| (began, ticks))) {
            let span = hundredths_at(began + ticks) - hundredths_at(began);
            assert_eq!(on_solvers_clock(span as Time), ticks as Time * 11 / 2);
        }
    }
}
