//! Compares a rewrite with its original at each of the profile's points. The original may run live or come from a
//! trace: either way it reaches this module as [`Observation`]s.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dos::CardEvent;
use serde::Serialize;
use serde_json::Value;

use super::cards::CardComparator;
use super::values::{self, MISSING};
use super::{Coverage, Difference, DifferenceKind, Mismatch};
use crate::formats::trace::{FileHash, FrameHash};
use crate::media::{Rect, Screen};
use crate::packed::Packed;
use crate::profile::Profile;
use crate::rewrite::{BEGIN, END, Rewrite, Turn};

/// What a comparison found. It serializes as `diff --json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Outcome {
    /// How many steps the original finished.
    pub steps: u64,
    /// The levels completed, in order.
    pub finished: Vec<u64>,
    pub diverged: Option<Difference>,
    /// The profile's `[final]` fields in the original, after its last finished step.
    #[serde(rename = "final")]
    pub summary: Value,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// The original at one point, and what it has done since the point before.
pub(crate) struct Observation<'a> {
    pub point: &'a str,
    /// `Some` only where a step ends.
    pub state: Option<Packed>,
    pub frame: Option<OriginalFrame<'a>>,
    pub tones: Vec<Option<u16>>,
    pub cards: Vec<CardEvent>,
    /// The files that were saved or removed. `None` for a trace of format 1, which does not record them.
    pub files: Option<FileChanges>,
}

/// Files by their paths on drive C:, each with the hash of its new contents, or `None` if it was removed.
type FileChanges = BTreeMap<String, Option<FileHash>>;

/// The original's screen. A live run has its pixels, and a trace only a hash of them.
#[derive(Clone, Copy)]
pub(crate) enum OriginalFrame<'a> {
    Pixels(Screen<'a>),
    Hash(FrameHash),
}

/// Advances a rewrite from point to point, compares it with the original, and accumulates the [`Outcome`].
#[derive(Clone)]
pub(crate) struct Comparator {
    profile: Arc<Profile>,
    pub ignored: Vec<Rect>,
    /// The names of the clock readings that the rewrite gets with the value 0: see `Profile::withholds`.
    withheld: BTreeSet<String>,
    in_step: bool,
    cards: CardComparator,
    /// The original's state after its last finished step.
    pub state: Packed,
    /// All but the summary, which [`Comparator::finish`] adds.
    pub outcome: Outcome,
}

impl Comparator {
    /// The comparison begins where the first step does, with the original in `state`.
    pub fn new(profile: Arc<Profile>, adapter: dos::Adapter, state: Packed) -> Comparator {
        let mut outcome = Outcome::default();
        for (field, reason) in profile.skipped_fields() {
            outcome.coverage.leave_out_quietly(&format!("field {field}"), reason);
        }
        for ignore in profile.ignores(adapter) {
            let [x, y, width, height] = ignore.rect;
            outcome.coverage.leave_out(&format!("{width}x{height} pixels at ({x}, {y})"), &ignore.reason);
        }
        let withheld = profile.clock.iter().filter(|point| profile.withholds(point));
        let withheld = withheld.map(|point| point.name.clone()).collect();
        let (ignored, cards) = (profile.ignored(adapter), CardComparator::default());
        Comparator { ignored, withheld, profile, in_step: true, cards, state, outcome }
    }

    /// Advances the rewrite to the point that the original has reached, and compares them there. Withheld values
    /// are set to 0 in `turn` itself, so that the caller can replay exactly what the rewrite got.
    pub fn compare(
        &mut self,
        rewrite: &mut dyn Rewrite,
        turn: &mut Turn,
        mut original: Observation,
    ) -> Result<()> {
        let point = original.point;
        self.in_step = point == BEGIN || self.in_step && point != END;
        self.outcome.steps += u64::from(point == END);
        let step = self.outcome.steps + u64::from(self.in_step);
        let before = original.state.take().map(|state| std::mem::replace(&mut self.state, state));
        if before.is_some() {
            self.outcome.finished.extend(self.profile.finished_level(&self.state));
        }

        let withheld = turn.readings.iter_mut().filter(|reading| self.withheld.contains(&reading.name));
        withheld.for_each(|reading| reading.value = 0);
        if !turn.devices.is_empty() && !rewrite.takes_devices() {
            self.outcome.coverage.leave_out("mouse and joystick", "the rewrite does not take them");
        }
        let reached = rewrite.advance(turn).with_context(|| format!("the rewrite failed in step {step}"))?;
        let mut state = Vec::from_iter((reached != point).then(|| Mismatch::new("point", point, reached)));
        state.extend(self.compare_states(rewrite, point, before));
        let mut difference = Difference::of(step, point, DifferenceKind::State, state);
        if difference.is_none() {
            difference = self.compare_frames(rewrite, &original, step)?;
        }
        let mut sound = Vec::from_iter(self.compare_tones(rewrite, original.tones));
        sound.extend(self.compare_cards(rewrite, &original.cards));
        let side_effects =
            [self.compare_readings(rewrite, turn), self.compare_files(rewrite, original.files)];
        self.outcome.diverged = difference
            .or_else(|| Difference::of(step, point, DifferenceKind::Sound, sound))
            .or_else(|| Difference::of(step, point, DifferenceKind::State, side_effects.concat()));
        Ok(())
    }

    /// The outcome so far. `complete` says whether all that was asked for has been played.
    pub fn finish(&self, complete: bool) -> Outcome {
        let mut outcome =
            Outcome { summary: self.profile.summary(&self.state.unpack()), ..self.outcome.clone() };
        outcome.coverage.complete = complete || outcome.diverged.is_some();
        if outcome.steps == 0 {
            outcome.coverage.miss(DifferenceKind::State, "state", "no step was finished");
        }
        outcome
    }

    /// `before` is the original's state after the previous step, if another has just ended.
    fn compare_states(
        &mut self,
        rewrite: &dyn Rewrite,
        point: &str,
        before: Option<Packed>,
    ) -> Vec<Mismatch> {
        let Some(before) = before.filter(|_| self.state.root().fields().next().is_some()) else {
            if point == END {
                let reason = "the profile has no field to compare";
                self.outcome.coverage.miss(DifferenceKind::State, "state", reason);
            }
            return Vec::new();
        };
        self.outcome.coverage.compared_anything = true;
        if rewrite.packed_state().is_some_and(|actual| actual == self.state) {
            return Vec::new();
        }
        let (expected, actual) = (self.state.unpack(), rewrite.state());
        if values::fields(&expected, &actual, &Value::Null).is_empty() {
            return Vec::new();
        }
        values::fields(&expected, &actual, &before.unpack())
    }

    fn compare_frames(
        &mut self,
        rewrite: &dyn Rewrite,
        original: &Observation,
        step: u64,
    ) -> Result<Option<Difference>> {
        let (point, coverage) = (original.point, &mut self.outcome.coverage);
        let Some(expected) = original.frame else {
            if let Some(reason) = self.profile.why_frame_is_skipped(point) {
                coverage.miss(DifferenceKind::Pixels, &format!("frames at `{point}`"), reason);
            } else if point == END {
                coverage.miss(DifferenceKind::Pixels, "frames", "the trace has none");
            }
            return Ok(None);
        };
        let Some(actual) = rewrite.frame() else {
            coverage.miss(DifferenceKind::Pixels, "frames", "the rewrite gave none at some or all points");
            return Ok(None);
        };
        let Screen { width, height, pixels, .. } = actual;
        ensure!(
            actual.is_whole(),
            "the rewrite's {width}x{height} frame has {} pixels in step {step}",
            pixels.len()
        );
        coverage.compared_anything = true;
        Ok(match expected {
            OriginalFrame::Pixels(expected) => {
                Difference::of_frames(step, point, expected, actual, &self.ignored)
            }
            OriginalFrame::Hash(expected) => {
                let actual = FrameHash::of(actual, &self.ignored);
                let mismatch =
                    (expected != actual).then(|| Mismatch::new("frame", expected.text(), actual.text()));
                Difference::of(step, point, DifferenceKind::Pixels, Vec::from_iter(mismatch))
            }
        })
    }

    fn compare_tones(&mut self, rewrite: &mut dyn Rewrite, expected: Vec<Option<u16>>) -> Option<Mismatch> {
        let Some(actual) = rewrite.take_tones() else {
            self.outcome.coverage.miss(DifferenceKind::Sound, "sound", "the rewrite reports none");
            return None;
        };
        self.outcome.coverage.compared_anything |= !expected.is_empty();
        (expected != actual).then(|| Mismatch::new("tones", expected, actual))
    }

    fn compare_cards(&mut self, rewrite: &mut dyn Rewrite, expected: &[CardEvent]) -> Option<Mismatch> {
        let coverage = &mut self.outcome.coverage;
        let is_heard = expected.iter().any(|event| !matches!(event, CardEvent::Speaker(_)));
        let Some(actual) = rewrite.take_card_sound() else {
            if is_heard {
                coverage.miss(DifferenceKind::Sound, "sound cards", "the rewrite does not report them");
            }
            return None;
        };
        coverage.compared_anything |= is_heard;
        self.cards.compare(expected, &actual)
    }

    /// Checks that the rewrite read the clock as often as the original did, for each name of a reading.
    fn compare_readings(&mut self, rewrite: &dyn Rewrite, turn: &Turn) -> Vec<Mismatch> {
        let Some(used) = rewrite.readings_used() else {
            if !turn.readings.is_empty() {
                self.outcome.coverage.leave_out("clock readings", "the rewrite does not say which it used");
            }
            return Vec::new();
        };
        if turn.readings.iter().map(|reading| &reading.name).eq(&used) {
            return Vec::new();
        }
        let mut counts = BTreeMap::<&str, [usize; 2]>::new();
        turn.readings.iter().for_each(|reading| counts.entry(&reading.name).or_default()[0] += 1);
        used.into_iter().for_each(|name| counts.entry(name).or_default()[1] += 1);
        counts.retain(|name, [expected, actual]| expected != actual && !self.withheld.contains(*name));
        let mismatch = |(name, [taken, used]): (_, [usize; 2])| {
            Mismatch::new(&format!("readings of {name}"), taken, used)
        };
        counts.into_iter().map(mismatch).collect()
    }

    fn compare_files(&mut self, rewrite: &mut dyn Rewrite, expected: Option<FileChanges>) -> Vec<Mismatch> {
        let (expected, actual) = match (expected, rewrite.take_files()) {
            (Some(expected), Some(actual)) => (expected, actual),
            (Some(expected), None) if !expected.is_empty() => {
                self.outcome.coverage.leave_out("files", "the rewrite does not report what it writes");
                return Vec::new();
            }
            (None, Some(actual)) if !actual.is_empty() => {
                self.outcome.coverage.leave_out("files", "a trace of format 1 does not say what was written");
                return Vec::new();
            }
            _ => return Vec::new(),
        };
        let describe = |file: Option<FileHash>| {
            file.map_or("removed".to_owned(), |FileHash(size, crc)| format!("{size} bytes, CRC-32 {crc:08x}"))
        };
        let mut files = BTreeMap::<String, [Option<String>; 2]>::new();
        for (path, file) in expected {
            files.entry(path).or_default()[0] = Some(describe(file));
        }
        for (path, bytes) in actual {
            let path = path.to_uppercase().replace('/', "\\");
            files.entry(path).or_default()[1] = Some(describe(bytes.as_deref().map(FileHash::of)));
        }
        let mismatch = |(path, sides): (String, [Option<String>; 2])| {
            let [expected, actual] = sides.map(|side| side.unwrap_or(MISSING.to_owned()));
            Mismatch::new(&format!("file {path}"), expected, actual)
        };
        files.into_iter().filter(|(_, [expected, actual])| expected != actual).map(mismatch).collect()
    }
}
