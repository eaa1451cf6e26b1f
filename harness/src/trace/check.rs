//! Holds a rewrite against a trace, with no emulator and no program.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Trace;
use super::mark::{FrameHash, Mark, Opening, Place, Readings};
use crate::host::terminal::say;
use crate::input::Input;
use crate::lockstep::{Difference, Kind, Mismatch, Outcome, compare};
use crate::rewrite::{Rewrite, Start, Turn};

impl Trace {
    /// Compares as lockstep does, frames by their hashes. `factory` makes the rewrite.
    pub fn check(&self, factory: &dyn Fn(&Start) -> Result<Box<dyn Rewrite>>) -> Result<Outcome> {
        let mut marks = self.marks();
        let start = self.find_start(&mut marks)?.with_context(|| {
            let how = "record it with `diff`, or with `run` and a script that starts with `steps`";
            format!(
                "{}: a rewrite cannot follow this trace, because its keys did not wait for steps; {how}",
                self.name
            )
        })?;
        let profile = self.header.program.profile().context(self.name.clone())?.unwrap_or_default();
        let mut checker = Checker {
            trace: self,
            rewrite: factory(&start)?,
            turn: Turn::default(),
            tones: Vec::new(),
            in_step: true,
            state: Arc::default(),
            outcome: Outcome::default(),
        };
        for mark in marks {
            let mark = mark?;
            if mark.at == Place::Free {
                say!("{}: the keyboard took over here, and a rewrite can follow no further", self.name);
                break;
            }
            checker
                .outcome
                .finished
                .extend(mark.state.as_ref().and_then(|state| profile.finished_level(state)));
            checker.follow(&mark)?;
            if checker.outcome.diverged.is_some() {
                break;
            }
        }
        Ok(Outcome { summary: profile.summary(&checker.state), ..checker.outcome })
    }

    fn find_start(&self, marks: &mut impl Iterator<Item = Result<Mark>>) -> Result<Option<Start>> {
        let mut readings = Vec::new();
        for mark in marks.by_ref() {
            let mark = mark?;
            readings.extend(mark.readings.iter().flat_map(Readings::each));
            let Place::Lockstep(Opening { level, seed, levels, files }) = mark.at else { continue };
            let config = &self.header.config;
            return Ok(Some(Start {
                level,
                seed,
                levels: levels.map(|tiles| tiles.to_vec()),
                video: config.adapter,
                font: Box::new(config.font.unwrap_or_else(dos::builtin_font)),
                args: self.header.args.clone(),
                files: files.into_iter().map(|(name, contents)| (name, contents.to_vec())).collect(),
                readings,
                ticks: mark.ticks,
            }));
        }
        Ok(None)
    }
}

struct Checker<'a> {
    trace: &'a Trace,
    rewrite: Box<dyn Rewrite>,
    /// Since the last point, as are the tones.
    turn: Turn,
    tones: Vec<Option<u16>>,
    in_step: bool,
    /// After the last finished step.
    state: Arc<Value>,
    outcome: Outcome,
}

impl Checker<'_> {
    fn follow(&mut self, mark: &Mark) -> Result<()> {
        for (_, input) in &mark.inputs {
            if let Input::Key(event) = input {
                self.turn.keys.push(*event);
            }
        }
        self.turn.readings.extend(mark.readings.iter().flat_map(Readings::each));
        self.tones.extend(mark.tones.iter().map(|(_, divisor)| *divisor));
        if matches!(mark.at, Place::Point(_) | Place::Exit(_)) {
            self.in_step = mark.at.begins_step() || self.in_step && !mark.at.ends_step();
            self.outcome.steps += u64::from(mark.at.ends_step());
            self.outcome.diverged = self.meet(mark)?;
        }
        Ok(())
    }

    fn meet(&mut self, mark: &Mark) -> Result<Option<Difference>> {
        let (step, point) = (self.outcome.steps + u64::from(self.in_step), mark.at.name());
        let turn = Turn { ticks: mark.ticks, ..std::mem::take(&mut self.turn) };
        let reached =
            self.rewrite.advance(&turn).with_context(|| format!("the rewrite failed in step {step}"))?;
        let mut fields = Vec::from_iter((reached != point).then(|| Mismatch::new("point", point, reached)));
        if let Some(state) = &mark.state {
            fields.extend(compare::fields(state, &self.rewrite.state(), &self.state));
            self.state = state.clone();
        }
        let found =
            [(Kind::State, Some(fields)), (Kind::Pixels, self.frames(mark)), (Kind::Sound, self.sound())];
        for (kind, _) in found.iter().filter(|(_, fields)| fields.is_none()) {
            if !self.outcome.not_compared.contains(kind) {
                self.outcome.not_compared.push(*kind);
            }
        }
        Ok(found.into_iter().find_map(|(kind, fields)| Difference::of(step, point, kind, fields?)))
    }

    /// `None` from a rewrite that draws nothing.
    fn frames(&self, mark: &Mark) -> Option<Vec<Mismatch>> {
        let recorded = mark.masked.or(mark.frame).filter(|_| matches!(mark.at, Place::Point(_)));
        let Some(recorded) = recorded else { return Some(Vec::new()) };
        let drawn = FrameHash::of(self.rewrite.frame()?, &self.trace.header.ignored);
        Some(Vec::from_iter(
            (drawn != recorded).then(|| Mismatch::new("frame", recorded.text(), drawn.text())),
        ))
    }

    /// `None` from a rewrite without sound.
    fn sound(&mut self) -> Option<Vec<Mismatch>> {
        let (recorded, played) = (std::mem::take(&mut self.tones), self.rewrite.take_tones()?);
        Some(Vec::from_iter((played != recorded).then(|| Mismatch::new("tones", recorded, played))))
    }
}
