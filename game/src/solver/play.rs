//! A level being played, and the inputs that the solver plays it with.

use crate::rules::{Action, Keys, Spell, TILE, WIDTH, World};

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
    warp_keys: u8,
}

impl Play {
    pub fn new(world: World) -> Self {
        Self { warp_keys: world.fairy.warp_keys, world, steps: 0 }
    }

    pub fn is_won(&self) -> bool {
        self.world.fairy.level_done && !self.is_lost()
    }

    /// A warp key counts as a loss, because the page that explains it would take the script's keys.
    pub fn is_lost(&self) -> bool {
        self.world.fairy.dead || self.world.fairy.warp_keys != self.warp_keys
    }

    pub fn is_over(&self) -> bool {
        self.world.fairy.level_done || self.is_lost()
    }

    /// Whether the next step ignores the keys because a spell is under way.
    pub fn is_casting(&self) -> bool {
        matches!(self.world.fairy.action, Action::Fire(_) | Action::Finish(_))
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

    fn press(&mut self, keys: Keys) {
        self.world.step_unwatched(self.steps, keys);
        self.steps += 1;
    }

    /// Plays `keys` for as long as the level lasts, and returns those that it played.
    pub fn follow(&mut self, keys: &[Keys]) -> Vec<Keys> {
        let mut played = Vec::new();
        for &keys in keys {
            if self.is_over() {
                break;
            }
            self.press(keys);
            played.push(keys);
        }
        played
    }

    /// The keys that play `inputs` from here. They never change during a spell: the original would keep a
    /// press that it had not polled, and act on it later.
    pub fn held_keys(&self, inputs: &[Input]) -> Vec<Keys> {
        let (mut play, mut held) = (self.clone(), Keys::NONE);
        let step = |&input| {
            if !play.is_casting() {
                held = play.keys_for(input);
            }
            play.press(held);
            held
        };
        inputs.iter().map(step).collect()
    }
}
