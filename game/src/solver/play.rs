//! A level being played, and the inputs that the solver plays it with.

use crate::rules::{Action, Keys, Spell, TILE, Time, WIDTH, World};

/// That of [`World::step_unwatched`].
const STEP_TIME: Time = 11;

/// What is pressed in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// Each is -1, 0 or 1.
    Go(i8, i8),
    Cast(Spell),
}

impl Input {
    pub const REST: Self = Self::Go(0, 0);

    fn keys(self) -> Keys {
        let axis = |heading: i8, less, more| [less, Keys::NONE, more][(heading + 1) as usize];
        match self {
            Self::Go(dx, dy) => axis(dx, Keys::LEFT, Keys::RIGHT) | axis(dy, Keys::UP, Keys::DOWN),
            Self::Cast(Spell::Scan) => Keys::SCAN,
            Self::Cast(Spell::Project) => Keys::PROJECT,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Play {
    pub world: World,
    /// The steps played so far.
    pub steps: u32,
    pub implosions: u32,
    /// One more counts as a loss.
    most_implosions: u32,
    warp_keys: u8,
}

impl Play {
    pub fn new(world: World) -> Self {
        Self { warp_keys: world.fairy.warp_keys, world, steps: 0, implosions: 0, most_implosions: u32::MAX }
    }

    pub fn with_most_implosions(&self, most_implosions: u32) -> Self {
        Self { most_implosions, ..self.clone() }
    }

    pub fn is_won(&self) -> bool {
        self.world.fairy.level_done && !self.is_lost()
    }

    /// A warp key counts as a loss, because the page that explains it would take the script's keys.
    pub fn is_lost(&self) -> bool {
        let fairy = &self.world.fairy;
        fairy.dead || fairy.warp_keys != self.warp_keys || self.implosions > self.most_implosions
    }

    pub fn is_over(&self) -> bool {
        self.world.fairy.level_done || self.is_lost()
    }

    /// Whether the next step ignores the keys because a spell is under way.
    pub fn is_casting(&self) -> bool {
        matches!(self.world.fairy.action, Action::Fire(_) | Action::Finish(_))
    }

    pub fn steps_since(&self, time: Time) -> i32 {
        self.steps as i32 - time / STEP_TIME
    }

    pub fn step(&mut self, input: Input) {
        self.press(self.keys_for(input));
    }

    /// She never pushes against the right edge, where the original's answer depends on the time of day.
    fn keys_for(&self, input: Input) -> Keys {
        match input {
            Input::Go(1, dy) if self.world.fairy.body.at.x == WIDTH - TILE => Input::Go(0, dy).keys(),
            _ => input.keys(),
        }
    }

    pub fn press(&mut self, keys: Keys) {
        self.world.step_unwatched(self.steps, keys);
        // Every implosion that she survives takes a crab.
        let now = Some(self.steps as Time * STEP_TIME);
        self.implosions += u32::from(self.world.crabs.iter().any(|crab| crab.imploded_at == now));
        self.steps += 1;
    }

    /// Whether holding these keys, one set a step, wins the level by the last step.
    pub fn wins_with(&mut self, keys: &[Keys]) -> bool {
        let ends = |&keys: &Keys| {
            self.press(keys);
            self.is_over()
        };
        keys.iter().any(ends) && self.is_won()
    }

    /// Plays `inputs`, and returns the keys to hold for them. Those never change during a spell: the original
    /// would keep a press that it had not polled, and act on it later.
    pub fn perform(&mut self, inputs: &[Input]) -> Vec<Keys> {
        let mut held = Keys::NONE;
        let step = |&input| {
            if !self.is_casting() {
                held = self.keys_for(input);
            }
            self.press(held);
            held
        };
        inputs.iter().map(step).collect()
    }
}
