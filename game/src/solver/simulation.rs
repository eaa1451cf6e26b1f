//! A level being played by the solver, the inputs that it is played with, and the nodes of the search tree.

use std::rc::Rc;

use super::random::hash;
use crate::Object;
use crate::rules::{Action, Keys, STEP_TIME, Spell, TILE, Time, WIDTH, World};

/// What is pressed in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepInput {
    /// Each is -1, 0 or 1.
    Go(i8, i8),
    Cast(Spell),
}

impl StepInput {
    pub const REST: Self = Self::Go(0, 0);

    pub fn keys(self) -> Keys {
        let axis = |heading: i8, less, more| [less, Keys::NONE, more][(heading + 1) as usize];
        match self {
            Self::Go(dx, dy) => axis(dx, Keys::LEFT, Keys::RIGHT) | axis(dy, Keys::UP, Keys::DOWN),
            Self::Cast(Spell::Scan) => Keys::SCAN,
            Self::Cast(Spell::Project) => Keys::PROJECT,
        }
    }
}

/// Whether the next step ignores the keys because a spell is under way.
pub(crate) fn is_casting(world: &World) -> bool {
    matches!(world.fairy.action, Action::Fire(_) | Action::Finish(_))
}

/// The inputs that lead to a position, as a linked list of pieces. Positions share the pieces that they have in common.
#[derive(Default)]
pub(super) struct InputPath {
    before: Option<Rc<InputPath>>,
    inputs: Box<[StepInput]>,
}

impl InputPath {
    /// Moves `inputs` onto the end of `path`, and returns the longer path.
    pub fn extend(path: &mut Rc<Self>, inputs: &mut Vec<StepInput>) -> Rc<Self> {
        *path = Rc::new(Self { before: Some(Rc::clone(path)), inputs: std::mem::take(inputs).into() });
        Rc::clone(path)
    }

    pub fn all_inputs(&self) -> Vec<StepInput> {
        let pieces: Vec<_> = std::iter::successors(Some(self), |path| path.before.as_deref()).collect();
        pieces.iter().rev().flat_map(|path| &path.inputs).copied().collect()
    }
}

impl Drop for InputPath {
    /// Frees the list in a loop, because the default recursion would overflow the stack on a long path.
    fn drop(&mut self) {
        while let Some(mut before) = self.before.take().and_then(Rc::into_inner) {
            self.before = before.before.take();
        }
    }
}

/// A position, and how it was reached.
pub(super) struct SearchNode {
    pub sim: Simulation,
    pub path: Rc<InputPath>,
}

/// A world, with the counts that decide whether the solver accepts how it got there.
#[derive(Clone, Debug)]
pub(super) struct Simulation {
    pub world: World,
    /// The steps played so far.
    pub steps: u32,
    pub implosions: u32,
    /// More implosions than this count as a loss.
    most_implosions: u32,
    /// How many warp keys she had at the start.
    warp_keys: u8,
}

impl Simulation {
    pub fn new(world: World) -> Self {
        Self { warp_keys: world.fairy.warp_keys, world, steps: 0, implosions: 0, most_implosions: u32::MAX }
    }

    pub fn with_most_implosions(&self, most_implosions: u32) -> Self {
        Self { most_implosions, ..self.clone() }
    }

    pub fn is_won(&self) -> bool {
        self.world.fairy.level_done && !self.is_lost()
    }

    /// Getting a warp key counts as a loss, because the page that explains it would swallow the script's keys.
    pub fn is_lost(&self) -> bool {
        let fairy = &self.world.fairy;
        fairy.dead || fairy.warp_keys != self.warp_keys || self.implosions > self.most_implosions
    }

    pub fn is_over(&self) -> bool {
        self.world.fairy.level_done || self.is_lost()
    }

    pub fn is_casting(&self) -> bool {
        is_casting(&self.world)
    }

    pub fn steps_since(&self, time: Time) -> i32 {
        self.steps as i32 - time / STEP_TIME
    }

    /// The wand's pattern as a feature of the position. All crabs count as the same pattern.
    pub fn pattern_feature(&self) -> u64 {
        self.world.wand.pattern.map_or(0, |it| if it.is_crab() { Object::CRAB } else { it }.0.into())
    }

    /// A hash of the temporary items that she carries, and of what each will turn back into.
    pub fn carried_feature(&self) -> u64 {
        let carried = self.world.pending().filter(|it| it.picked_up);
        carried.fold(0, |all, it| hash([all, it.old.0.into(), it.new.0.into()]))
    }

    /// Whether any object or transformation differs from those in `other`.
    pub fn objects_differ_from(&self, other: &Self) -> bool {
        self.world.grid.digest() != other.world.grid.digest() || self.world.queue != other.world.queue
    }

    pub fn step(&mut self, input: StepInput) {
        self.press(self.keys_for(input));
    }

    /// Never pushes against the right edge, where the quirk *the wall that comes and goes* depends on the clock.
    fn keys_for(&self, input: StepInput) -> Keys {
        match input {
            StepInput::Go(1, dy) if self.world.fairy.body.at.x == WIDTH - TILE => StepInput::Go(0, dy).keys(),
            _ => input.keys(),
        }
    }

    pub fn press(&mut self, keys: Keys) {
        self.world.step_unwatched(self.steps, keys);
        // Every implosion that she survives takes a crab, so a crab that has just gone marks one.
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
    pub fn perform(&mut self, inputs: &[StepInput]) -> Vec<Keys> {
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
