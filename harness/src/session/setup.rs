//! Start conditions, and the profile's writes that establish them.

use anyhow::{Context, Result};

use super::{Mode, Session};
use crate::input::Input;
use crate::profile::address::{Location, displaced};
use crate::profile::{Condition, Setup, SetupValue};

const DEFAULT_LEVEL: u8 = 1;
const DEFAULT_SEED: u32 = 1;

/// Where to start. What is `None` is left to the program.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Conditions {
    pub level: Option<u8>,
    pub seed: Option<u32>,
    /// The tiles of a level file.
    pub levels: Option<Vec<u8>>,
}

impl Conditions {
    pub fn level(&self) -> u8 {
        self.level.unwrap_or(DEFAULT_LEVEL)
    }

    pub fn seed(&self) -> u32 {
        self.seed.unwrap_or(DEFAULT_SEED)
    }

    /// With a level and a seed, which a rewrite cannot be left to pick.
    pub fn fixed(self) -> Conditions {
        Conditions { level: Some(self.level()), seed: Some(self.seed()), ..self }
    }

    fn has(&self, condition: Condition) -> bool {
        match condition {
            Condition::Level => self.level.is_some(),
            Condition::Seed => self.seed.is_some(),
            Condition::Levels => self.levels.is_some(),
        }
    }

    fn numbers(&self, condition: Condition) -> Vec<i64> {
        match condition {
            Condition::Level => vec![self.level().into()],
            Condition::Seed => vec![self.seed().into()],
            Condition::Levels => self.levels.iter().flatten().map(|tile| i64::from(*tile)).collect(),
        }
    }
}

impl Session {
    pub fn conditions(&self) -> &Conditions {
        &self.course.conditions
    }

    /// Changes the conditions, which counts only before their writes are made.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.course.conditions = conditions;
        self.arm();
    }

    /// The writes that are still to be made, with their indices.
    pub(super) fn pending_setup(&self) -> impl Iterator<Item = (usize, &Setup)> {
        let course = &self.course;
        self.profile.setup.iter().enumerate().filter(move |(index, setup)| {
            let wanted = match setup.value {
                SetupValue::Numbers(_) => course.mode != Mode::Free,
                SetupValue::From(condition) => course.conditions.has(condition),
            };
            wanted && !course.spent_setup.contains(index)
        })
    }

    /// Makes the writes that are due at `address`.
    pub fn set_up(&mut self, address: u32) -> Result<()> {
        let base = self.machine.load_segment();
        if !self.profile.setup.iter().any(|setup| setup.at.linear(base) == address) {
            return Ok(());
        }
        let due = self.pending_setup().filter(|(_, setup)| setup.at.linear(base) == address);
        for (index, setup) in due.map(|(index, setup)| (index, setup.clone())).collect::<Vec<_>>() {
            let numbers = match setup.value {
                SetupValue::Numbers(numbers) => numbers,
                SetupValue::From(condition) => self.course.conditions.numbers(condition),
            };
            let pokes = self
                .pokes(&setup.field, &numbers)
                .with_context(|| format!("cannot set `{}`", setup.field))?;
            pokes.into_iter().for_each(|poke| self.apply(poke));
            if !setup.every {
                self.course.spent_setup.insert(index);
                self.arm();
            }
        }
        Ok(())
    }

    /// Whether the write that chooses the level has been made.
    pub(super) fn has_set_level(&self) -> bool {
        let mut spent = self.course.spent_setup.iter().map(|index| &self.profile.setup[*index]);
        spent.any(|setup| matches!(setup.value, SetupValue::From(Condition::Level)))
    }

    /// The writes that store `numbers` in a field.
    pub(super) fn pokes(&self, field: &str, numbers: &[i64]) -> Result<Vec<Input>> {
        let registers = self.machine.registers();
        let view = self.profile.view(&self.machine, &registers);
        let (kind, start) = view.locate(field)?;
        let mut bytes = kind.encode(numbers)?;
        bytes.sort_unstable();
        let poke = |run: &[(i64, u8)]| Input::Poke {
            at: Location::of(displaced(start, run[0].0), view.load_segment),
            bytes: run.iter().map(|(_, byte)| *byte).collect(),
        };
        Ok(bytes.chunk_by(|a, b| a.0 + 1 == b.0).map(poke).collect())
    }
}
