//! Finds the first mark at which two runs differ.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::Trace;
use super::mark::{FrameHash, Mark, Place};
use crate::lockstep::{Kind, Mismatch, compare};

/// How far two runs were compared. It serializes as `--json` prints it.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Verdict {
    pub steps: u64,
    /// Those that were not taken at points.
    pub frames: u64,
    pub seconds: f64,
    /// Whether a recording was cut short.
    pub cut: bool,
    pub diverged: Option<Departure>,
    #[serde(skip)]
    in_step: bool,
    #[serde(skip)]
    state: Arc<Value>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Departure {
    /// The step in which it was found or, between steps, the last one finished.
    pub step: u64,
    pub kind: Kind,
    pub point: String,
    pub fields: Vec<Mismatch>,
}

impl Verdict {
    /// Goes on to `expected`, a mark of `trace`, and holds `found` against it.
    pub(super) fn judge(&mut self, trace: &Trace, expected: &Mark, found: &Mark) {
        self.steps += u64::from(expected.at.ends_step());
        self.frames += u64::from(expected.at.is_frame());
        self.in_step = expected.at.begins_step() || self.in_step && !expected.at.ends_step();
        self.seconds = trace.time_at(expected.clock).as_secs_f64();
        self.cut |= trace.is_cut();
        let state = |mark: &Mark| mark.state.clone().unwrap_or_default();
        let mut groups = vec![(Kind::State, compare::fields(&state(expected), &state(found), &self.state))];
        groups.extend(other_differences(expected, found));
        if let Some(kind) = groups.iter().find(|(_, fields)| !fields.is_empty()).map(|(kind, _)| *kind) {
            self.depart(
                expected.at.name(),
                kind,
                groups.into_iter().flat_map(|(_, fields)| fields).collect(),
            );
        }
        if let Some(state) = &expected.state {
            self.state = state.clone();
        }
    }

    fn depart(&mut self, point: &str, kind: Kind, fields: Vec<Mismatch>) {
        let step = self.steps + u64::from(self.in_step);
        self.diverged = Some(Departure { step, kind, point: point.to_owned(), fields });
    }

    /// `sides` are the headings of the two runs.
    pub fn describe(&self, sides: [&str; 2]) -> String {
        let Verdict { steps, frames, seconds, .. } = self;
        let Some(Departure { step, kind, point, fields }) = &self.diverged else {
            let (count, unit) = if *steps > 0 { (*steps, "step") } else { (*frames, "frame") };
            let plural = if count == 1 { "" } else { "s" };
            let cut = if self.cut { ", up to the cut" } else { "" };
            return format!("No difference in {count} {unit}{plural} ({seconds:.2} seconds){cut}.");
        };
        let place = if *step > 0 { format!("Step {step}") } else { format!("Frame {frames}") };
        let what = match kind {
            Kind::State => "the state differs",
            Kind::Pixels => "the frames differ",
            Kind::Sound => "the sound differs",
        };
        format!("{place}, at `{point}` ({seconds:.3} seconds): {what}{}", Mismatch::table(fields, sides))
    }
}

/// All but the named state, causes before effects.
fn other_differences(a: &Mark, b: &Mark) -> Vec<(Kind, Vec<Mismatch>)> {
    fn field<T: PartialEq + Serialize>(
        kind: Kind,
        name: &str,
        a: &T,
        b: &T,
    ) -> Option<(Kind, Vec<Mismatch>)> {
        (a != b).then(|| (kind, values(name, a, b)))
    }
    let place = |mark: &Mark| match &mark.at {
        Place::Point(name) => json!(name),
        other => json!(other),
    };
    let differences = [
        field(Kind::State, "at", &place(a), &place(b)),
        field(Kind::State, "inputs", &a.inputs, &b.inputs),
        field(Kind::State, "reads", &a.reads, &b.reads),
        field(Kind::State, "own_reads", &a.own_reads, &b.own_reads),
        field(Kind::State, "clock", &a.clock, &b.clock),
        field(Kind::State, "ticks", &a.ticks, &b.ticks),
        field(Kind::State, "readings", &a.readings, &b.readings),
        field(Kind::State, "output hash", &a.output, &b.output),
        field(Kind::Pixels, "frame", &a.frame.map(FrameHash::text), &b.frame.map(FrameHash::text)),
        field(Kind::Sound, "tones", &a.tones, &b.tones),
        field(Kind::Sound, "waves", &a.waves, &b.waves),
        field(Kind::State, "register hash", &a.registers, &b.registers),
        field(Kind::State, "memory hash", &a.memory, &b.memory),
    ];
    differences.into_iter().flatten().collect()
}

/// Where two values that are not equal differ.
fn values(name: &str, a: &impl Serialize, b: &impl Serialize) -> Vec<Mismatch> {
    let found = compare::fields(&json!({ name: a }), &json!({ name: b }), &Value::Null);
    if found.is_empty() { vec![Mismatch::new(name, json!(a), json!(b))] } else { found }
}

impl FrameHash {
    pub(super) fn text(self) -> String {
        format!("{}x{} {:08x}", self.0, self.1, self.2)
    }
}

/// Compares two traces. With `steps_only`, only each step's state and frame count, so the machines may differ.
pub(crate) fn compare(first: &Trace, second: &Trace, steps_only: bool) -> Result<Verdict> {
    let mut verdict = Verdict { cut: first.is_cut() || second.is_cut(), ..Verdict::default() };
    if !steps_only && first.header != second.header {
        verdict.depart("header", Kind::State, values("header", &first.header, &second.header));
    }
    let counts = |mark: &Result<Mark>| !steps_only || !mark.as_ref().is_ok_and(|mark| mark.state.is_none());
    let [mut ours, mut theirs] = [first, second].map(|trace| trace.marks().filter(counts));
    while verdict.diverged.is_none() {
        match [ours.next().transpose()?, theirs.next().transpose()?] {
            [None, None] => break,
            [Some(a), Some(Mark { state, frame, .. })] if steps_only => {
                verdict.judge(first, &a, &Mark { state, frame, ..a.clone() });
            }
            [Some(a), Some(b)] => verdict.judge(first, &a, &b),
            marks => {
                let [a, b] =
                    marks.each_ref().map(|mark| mark.as_ref().map_or("(no more)", |mark| mark.at.name()));
                verdict.depart("stop", Kind::State, vec![Mismatch::new("at", a, b)]);
            }
        }
    }
    ensure!(!steps_only || verdict.steps > 0 || verdict.diverged.is_some(), "neither trace has steps");
    Ok(verdict)
}
