//! A program that is under way.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dos::drive;
use godmom_core::media::Picture;
use godmom_core::profile::Role;
use godmom_core::runner::Runner;
use godmom_core::script::{Cursor, Script};
use godmom_core::session::{Session, SessionRunner, SessionStop};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::load::HostProgram;
use crate::states::StateFile;

/// A running program, from [`Program::run`](super::Program::run). It stands still between calls.
pub struct Run {
    program: HostProgram,
    now: Snapshot,
}

/// All of a [`Run`] at one moment, drive C: included.
#[derive(Clone)]
pub struct Snapshot(Watched);

/// A session, and what it showed when it last stopped at the end of a step or of the program.
#[derive(Clone)]
struct Watched {
    session: Session,
    fields: Option<Value>,
    exit_code: Option<u8>,
}

impl SessionRunner for Watched {
    fn session(&self) -> &Session {
        &self.session
    }

    fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    fn on_stop(&mut self, stop: SessionStop) -> Result<()> {
        // Nobody uses these, so they would pile up.
        self.session.take_turn();
        self.session.take_events();
        match stop {
            SessionStop::Exited(code) => self.exit_code = Some(code),
            SessionStop::Point(index) if self.session.profile.points[index].role == Role::StepEnds => {
                self.fields = Some(self.session.read_fields());
            }
            _ => {}
        }
        Ok(())
    }
}

impl Run {
    pub(super) fn new(program: HostProgram, session: Session) -> Run {
        Run { program, now: Snapshot(Watched { session, fields: None, exit_code: None }) }
    }

    pub(super) fn session_mut(&mut self) -> &mut Session {
        &mut self.now.0.session
    }

    /// Plays on with another input script. Keys that an earlier one left down stay down.
    pub fn play(&mut self, script: &str) -> Result<()> {
        let script = Script::parse("the script", script)?;
        ensure!(
            script.level.is_none() && script.seed.is_none(),
            "only the first script of a run can set its level or seed"
        );
        self.play_parsed(&script)
    }

    pub(super) fn play_parsed(&mut self, script: &Script) -> Result<()> {
        Cursor::new(self.now.0.now()).play(script, &mut self.now.0, Duration::MAX).map(drop)
    }

    /// How many of the game's steps have finished.
    pub fn steps(&self) -> u64 {
        self.now.0.session.state.steps
    }

    /// The program's exit code, once it has ended.
    pub fn exit_code(&self) -> Option<u8> {
        self.now.0.exit_code
    }

    /// The fields of the profile's `[state]`, as any type that serde can read from them.
    ///
    /// They are as the last step left them, because locals mean nothing between steps. Until this run has finished a
    /// step, they are read from memory as it is now.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Firefly { lives: u8, fly: Cell }
    ///
    /// #[derive(serde::Deserialize)]
    /// struct Cell { x: u8 }
    ///
    /// let mut run = godmom::Program::demo()?.run("steps 1")?;
    /// let before: Firefly = run.state()?;
    /// run.play("down Right\nsteps 8")?;
    /// let after: Firefly = run.state()?;
    /// assert!(after.fly.x > before.fly.x && after.lives == 3);
    /// # anyhow::Ok(())
    /// ```
    pub fn state<T: DeserializeOwned>(&self) -> Result<T> {
        self.program.require_profile()?;
        let Watched { session, fields, .. } = &self.now.0;
        serde_json::from_value(fields.clone().unwrap_or_else(|| session.read_fields()))
            .context("the state does not fit this type")
    }

    /// The screen.
    pub fn picture(&self) -> Picture {
        self.now.0.picture()
    }

    /// A file of drive C: as the program sees it, by its DOS path.
    pub fn file(&self, path: &str) -> Option<Vec<u8>> {
        Some(self.now.0.session.machine.drive().file(&drive::Path::new(path)?)?.to_vec())
    }

    /// Keeps this moment, to come back to it any number of times.
    ///
    /// ```
    /// let mut run = godmom::Program::demo()?.run("steps 3")?;
    /// let snapshot = run.snapshot();
    /// run.play("down Right\nsteps 20")?;
    /// let first = run.picture();
    ///
    /// run.restore(&snapshot);
    /// assert_eq!(run.steps(), 3);
    /// run.play("down Right\nsteps 20")?;
    /// assert!(run.picture() == first);
    /// # anyhow::Ok(())
    /// ```
    pub fn snapshot(&self) -> Snapshot {
        self.now.clone()
    }

    /// Goes back, or forward, to a snapshot of a run of the same program.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.now = snapshot.clone();
    }

    /// Writes a save state, for `--load-state` or [`Program::load_state`](super::Program::load_state).
    pub fn save_state(&self, path: impl AsRef<Path>) -> Result<()> {
        ensure!(self.exit_code().is_none(), "the program has ended, so there is no state to save");
        StateFile::save(path.as_ref(), &self.program, &self.now.0.session, None)
    }
}
