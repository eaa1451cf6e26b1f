//! Between a session's state and its form in a save state.

use anyhow::{Context, Result};

use super::keys::Keys;
use super::{Conditions, Course, Mode};
use crate::formats::input::Location;
use crate::formats::state;
use crate::profile::Profile;

impl Course {
    pub fn store(&self, profile: &Profile) -> state::Session {
        let point = |index: usize| profile.points[index].at.into();
        let setup = |index: &usize| state::SetupWrite {
            at: profile.setup[*index].at.into(),
            set: profile.setup[*index].field.clone(),
        };
        let Conditions { level, seed, levels } = self.conditions.clone();
        state::Session {
            mode: match self.mode {
                Mode::Free => state::Mode::Free,
                Mode::Starting => state::Mode::Starting,
                Mode::Stepping => state::Mode::Stepping,
            },
            steps: self.steps,
            in_step: self.in_step,
            conditions: state::Conditions { level, seed, levels: levels.map(Into::into) },
            spent_setup: self.spent_setup.iter().map(setup).collect(),
            keys: self.keys.store(),
            at_point: self.at_point.map(point),
            idle_poll: self.idle_poll.map(point),
            interrupted: self.interrupted,
            game_over: self.game_over,
        }
    }

    /// `profile` need not be the one that the state was made with, as long as it has the point at which that stands.
    pub fn load(stored: state::Session, profile: &Profile) -> Result<Course> {
        let point = |at: Location| profile.points.iter().position(|point| Location::from(point.at) == at);
        let is_spent = |index: &usize| {
            let setup = &profile.setup[*index];
            stored.spent_setup.iter().any(|spent| spent.at == setup.at.into() && spent.set == setup.field)
        };
        let state::Conditions { level, seed, levels } = stored.conditions;
        Ok(Course {
            mode: match stored.mode {
                state::Mode::Free => Mode::Free,
                state::Mode::Starting => Mode::Starting,
                state::Mode::Stepping => Mode::Stepping,
            },
            steps: stored.steps.min(u64::MAX / 2),
            in_step: stored.in_step,
            conditions: Conditions { level, seed, levels: levels.map(|tiles| tiles.into_vec()) },
            spent_setup: (0..profile.setup.len()).filter(is_spent).collect(),
            keys: Keys::load(stored.keys),
            at_point: stored
                .at_point
                .map(|at| point(at).context("it was made with another profile"))
                .transpose()?,
            idle_poll: stored.idle_poll.and_then(point),
            interrupted: stored.interrupted,
            game_over: stored.game_over,
        })
    }
}
