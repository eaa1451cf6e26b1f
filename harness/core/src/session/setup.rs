//! The profile's set-up writes, which establish the start conditions.

use anyhow::{Context, Result};

use super::{Mode, Session};
use crate::address::{Location, displaced};
use crate::input::Input;
use crate::profile::{Condition, SetupHook, SetupValue};
use crate::program::StartConditions;

impl Session {
    pub fn conditions(&self) -> &StartConditions {
        &self.state.conditions
    }

    /// Changes the start conditions. This has no effect on set-up writes that have been made already.
    pub(crate) fn set_conditions(&mut self, conditions: StartConditions) {
        self.state.conditions = conditions;
        self.set_breakpoints();
    }

    /// The writes that are still to be made, with their indices.
    pub(super) fn pending_setup(&self) -> impl Iterator<Item = (usize, &SetupHook)> {
        let state = &self.state;
        self.profile.setup.iter().enumerate().filter(move |(index, setup)| {
            let wanted = match setup.value {
                SetupValue::Numbers(_) => state.mode != Mode::Free,
                SetupValue::From(condition) => state.conditions.has(condition),
            };
            wanted && !state.spent_setup.contains(index)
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
                SetupValue::From(condition) => self.state.conditions.numbers(condition),
            };
            self.set_field(&setup.field, &numbers)?;
            if !setup.every {
                self.state.spent_setup.insert(index);
                self.set_breakpoints();
            }
        }
        Ok(())
    }

    /// Whether the write that chooses the level has been made.
    pub(super) fn has_set_level(&self) -> bool {
        let mut spent = self.state.spent_setup.iter().map(|index| &self.profile.setup[*index]);
        spent.any(|setup| matches!(setup.value, SetupValue::From(Condition::Level)))
    }

    /// Stores `numbers` in a field of the state. The writes are inputs, so that a trace records them.
    pub(super) fn set_field(&mut self, field: &str, numbers: &[i64]) -> Result<()> {
        let pokes = self.pokes(field, numbers).with_context(|| format!("cannot set `{field}`"))?;
        pokes.into_iter().for_each(|poke| self.apply(poke));
        Ok(())
    }

    /// The writes that add `amount` to a number in the state. A field on the stack can only be found where a step
    /// begins or ends.
    pub fn pokes_to_add(&self, field: &str, amount: i64) -> Result<Vec<Input>> {
        let number = self.profile.view(&self.machine, &self.machine.registers()).read_number(field)?;
        self.pokes(field, &[number + amount])
    }

    /// The writes that store `numbers` in a field: one for each run of adjacent bytes.
    fn pokes(&self, field: &str, numbers: &[i64]) -> Result<Vec<Input>> {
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
