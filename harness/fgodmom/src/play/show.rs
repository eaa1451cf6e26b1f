//! "Show me": the solver's way from where the fairy stands, played in the running game.
//!
//! The solver counts in steps of one length, while the game's timers run on a clock that ticks 18.2 times a second,
//! and options change the length of a step. So the timers are converted to whole steps for the solver, and each
//! solution is tried on the game's own clock. Where the two part, the solver plans again.

use std::iter;

use anyhow::{Result, bail, ensure};
use game::rules::{Event, Host, Keys, Moment, Requests, Time, World};
use game::solver::{SearchStatus, Solver};
use game::{Checkpoint, Wait};
use serde::{Deserialize, Serialize};

use super::clock::PlayClock;
use super::state::{LiveEvent, PlayState};
use crate::verify::STEP_TIME;

const ESCAPE: Keys = Keys::of(&[0x01]);
/// The keys for which a step of a [`Plan`] has a bit, from bit 0 up. Stored games depend on this order.
const PLAN_KEYS: [Keys; 6] = [Keys::LEFT, Keys::RIGHT, Keys::UP, Keys::DOWN, Keys::SCAN, Keys::PROJECT];
/// How many steps of search are spent on shortening the first solution.
const POLISH: u64 = 300_000;
/// How many times the search starts afresh, and how many plans one such attempt may use.
const ATTEMPTS: u64 = 10;
const PLANS_IN_AN_ATTEMPT: usize = 40;

/// The keys to hold in each step, one byte a step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan(pub Vec<u8>);

impl Plan {
    fn of(steps: &[Keys]) -> Plan {
        let byte = |keys: &Keys| {
            PLAN_KEYS.iter().rev().fold(0, |bits, it| bits << 1 | u8::from(*keys | *it == *keys))
        };
        Plan(steps.iter().map(byte).collect())
    }

    fn steps(&self) -> Vec<Keys> {
        let keys = |byte: &u8| {
            let held = (0..).zip(PLAN_KEYS).filter(|(bit, _)| byte >> bit & 1 == 1);
            held.fold(Keys::NONE, |all, (_, keys)| all | keys)
        };
        self.0.iter().map(keys).collect()
    }
}

/// A level as a step is about to begin. It is serialisable so that another thread or worker of the same release can
/// solve it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    world: World,
    clock: PlayClock,
    /// The least time for a step, in hundredths of a second.
    pace: u32,
}

impl Position {
    /// The position at which a plan would begin if it were shown now.
    pub(super) fn of(state: &PlayState) -> Result<Position> {
        let mut state = state.clone();
        state.apply(&LiveEvent::Show(Plan::default()));
        let mut at = state.at;
        while at != Some(Checkpoint::StepBegins) || has_requests(state.game.world()) {
            match at {
                _ if state.game.is_over() => bail!("the game is over"),
                Some(Checkpoint::Wait(Wait::Title)) => bail!("the game has not begun"),
                Some(at) if cannot_pass(at) => bail!("the game is waiting for an answer"),
                _ => at = Some(state.next_checkpoint()),
            }
        }
        let pace = state.game.setup().options.pace().0;
        Ok(Position { world: state.game.world().clone(), clock: state.clock, pace })
    }

    /// Searches for a plan that finishes the level, for at most `budget` steps of search, of which
    /// [`Solver::DEFAULT_BUDGET`] is the usual number. It calls `report` every 50,000 steps.
    pub fn solve(&self, budget: u64, mut report: impl FnMut(SearchStatus)) -> Result<Plan> {
        let mut searched = 0;
        for attempt in 0..ATTEMPTS {
            let (mut reached, mut played) = (self.clone(), Vec::new());
            for _ in 0..PLANS_IN_AN_ATTEMPT {
                let before = searched;
                let left = budget.saturating_sub(before);
                // A new plan from the middle may be hopeless, and must leave some of the budget for another attempt.
                let (left, polish) = if played.is_empty() { (left, POLISH) } else { (left / ATTEMPTS, 0) };
                let solver = reached.solver().variation(attempt).budget(left).polish(polish);
                let solution = solver.solve_with(|mut status| {
                    status.searched += before;
                    searched = status.searched;
                    report(status);
                });
                let Ok(solution) = solution else {
                    ensure!(!played.is_empty(), "no way through was found from here");
                    break;
                };
                played.extend(reached.follow(&solution.keys));
                if reached.is_won() {
                    return Ok(Plan::of(&played));
                }
                if reached.world.fairy.dead {
                    break;
                }
            }
        }
        bail!("no way through was found from here that works on the game's clock")
    }

    pub(super) fn is_won_by(&self, plan: &Plan) -> bool {
        self.after(&plan.steps()).is_won()
    }

    fn is_won(&self) -> bool {
        self.world.fairy.level_done && !self.world.fairy.dead
    }

    fn after(&self, steps: &[Keys]) -> Position {
        let mut position = self.clone();
        steps.iter().for_each(|keys| position.step(*keys));
        position
    }

    /// Plays all of `steps` if they win, and otherwise as far as the solver still expects them to. Returns those that
    /// were played.
    fn follow<'a>(&mut self, steps: &'a [Keys]) -> &'a [Keys] {
        let wins = self.after(steps).is_won();
        let stops = |(index, keys): (usize, &Keys)| {
            self.step(*keys);
            self.is_won() || !wins && !self.solver().is_solved_by(&steps[index + 1..])
        };
        steps.iter().enumerate().position(stops).map_or(steps, |last| &steps[..=last])
    }

    /// Plays a step as the running game would, unless the level is over.
    fn step(&mut self, keys: Keys) {
        if !self.world.fairy.dead && !self.world.fairy.level_done {
            let mut host = ClockedHost { keys, clock: self.clock };
            self.world.move_figures(&mut host);
            self.world.settle(&mut host);
            self.clock = self.clock_after_step(self.clock);
        }
    }

    fn clock_after_step(&self, clock: PlayClock) -> PlayClock {
        PlayClock { time: clock.end_of_step(clock.hundredths().wrapping_add(self.pace)), ..clock }
    }

    /// A solver on whose clock each timer ends in the same step as on the game's.
    fn solver(&self) -> Solver {
        // The time on the solver's clock of the first step in which `span` has passed since `since`.
        let due = |since: Time, span: Time| {
            let clocks = iter::successors(Some(self.clock), |clock| Some(self.clock_after_step(*clock)));
            let early = clocks.take_while(|clock| (clock.hundredths() as Time).wrapping_sub(since) < span);
            early.count() as Time * STEP_TIME
        };
        let (mut world, now) = (self.world.clone(), self.clock.hundredths() as Time);
        // A transformation ends when its time is reached, but a crab comes back only once its time is exceeded.
        let (change, absence) = (world.settings.transformation_time, world.settings.crab_absence + 1);
        let (solvers_change, solvers_absence) = (due(now, change), due(now, absence));
        (world.settings.transformation_time, world.settings.crab_absence) =
            (solvers_change, solvers_absence - 1);
        for transformation in &mut world.queue {
            transformation.since = due(transformation.since, change).min(solvers_change) - solvers_change;
        }
        for since in world.crabs.iter_mut().filter_map(|crab| crab.imploded_at.as_mut()) {
            *since = due(*since, absence) - solvers_absence;
        }
        Solver::new(world)
    }
}

/// Gives the rules one step's keys and time.
struct ClockedHost {
    keys: Keys,
    clock: PlayClock,
}

impl Host for ClockedHost {
    fn poll(&mut self) -> Keys {
        self.keys
    }

    fn now(&mut self, _: Moment) -> Time {
        self.clock.hundredths() as Time
    }

    fn ticks(&mut self) -> u16 {
        self.clock.ticks() as u16
    }

    fn emit(&mut self, _: Event) {}
}

/// A plan that is being played. It first closes any pause, menu or page, and lets pending requests be served.
#[derive(Clone, Debug)]
pub(super) struct Show {
    steps: std::vec::IntoIter<Keys>,
    has_begun: bool,
}

impl Show {
    pub fn new(plan: &Plan) -> Show {
        Show { steps: plan.steps().into_iter(), has_begun: false }
    }

    /// The keys to hold as the game goes on from the checkpoint `at`.
    pub fn keys_at(&mut self, at: Checkpoint, world: &World) -> Keys {
        match at {
            Checkpoint::StepBegins if self.has_begun || !has_requests(world) => {
                self.has_begun = true;
                self.steps.next().unwrap_or_default()
            }
            Checkpoint::Wait(wait) if wait != Wait::Release && !cannot_pass(at) => ESCAPE,
            _ => Keys::NONE,
        }
    }

    pub fn ends_at(&self, at: Checkpoint, world: &World) -> bool {
        let is_over = self.steps.len() == 0 || world.fairy.dead || world.fairy.level_done;
        cannot_pass(at) || self.has_begun && is_over && matches!(at, Checkpoint::StepEnds { .. })
    }
}

fn has_requests(world: &World) -> bool {
    world.requests != Requests::default()
}

/// Whether the game stops here for something that Esc would not simply close.
fn cannot_pass(at: Checkpoint) -> bool {
    use Wait::*;
    match at {
        Checkpoint::Wait(wait) => {
            !matches!(wait, Release | Pause | Menu | Page | Registration | Joystick | Freeze)
        }
        _ => at == Checkpoint::Exit,
    }
}
