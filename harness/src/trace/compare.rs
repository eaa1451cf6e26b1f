//! Finds the first record at which two runs of the original differ.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::Trace;
use crate::formats::limits::Json;
use crate::formats::trace::{FrameHash, Header, Occasion, Record};
use crate::formats::{MachineId, ProgramId};
use crate::lockstep::{Coverage, Difference, Kind, Mismatch, compare};

/// How far two runs were compared. It serializes as `--json` prints it.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Verdict {
    pub steps: u64,
    /// Those that were not taken at points.
    pub frames: u64,
    pub seconds: f64,
    /// Whether a recording was cut short.
    pub cut: bool,
    pub diverged: Option<Difference>,
    /// The timing revisions of the two runs.
    pub timing: [u32; 2],
    #[serde(flatten)]
    pub coverage: Coverage,
    #[serde(skip)]
    in_step: bool,
    /// After the last finished step.
    #[serde(skip)]
    state: Arc<Json>,
}

impl Verdict {
    pub(super) fn new(trace: &Trace, other: &MachineId) -> Verdict {
        let timing = [trace.header.machine.timing, other.timing];
        Verdict { cut: trace.is_cut(), timing, ..Verdict::default() }
    }

    pub fn has_other_timing(&self) -> bool {
        self.timing[0] != self.timing[1]
    }

    /// Goes on to `expected`, a record of `trace`, and compares `found` with it.
    pub(super) fn compare(&mut self, trace: &Trace, expected: &Record, found: &Record) {
        self.steps += u64::from(expected.at.ends_step());
        self.frames += u64::from(expected.at.is_frame() && expected.frame.is_some());
        self.in_step = expected.at.begins_step() || self.in_step && !expected.at.ends_step();
        self.seconds = trace.time_at(expected.clock).as_secs_f64();
        self.coverage.compared_anything |= expected.state.is_some() || expected.frame.is_some();
        let [ours, theirs] = [expected, found].map(|record| record.state().unwrap_or(&Value::Null));
        let mut groups = vec![(Kind::State, compare::fields(ours, theirs, &self.state.0))];
        groups.extend(other_differences(expected, found));
        if let Some(kind) = groups.iter().find(|(_, fields)| !fields.is_empty()).map(|(kind, _)| *kind) {
            self.diverge(
                expected.at.name(),
                kind,
                groups.into_iter().flat_map(|(_, fields)| fields).collect(),
            );
        }
        if let Some(state) = &expected.state {
            self.state = state.clone();
        }
    }

    fn diverge(&mut self, point: &str, kind: Kind, fields: Vec<Mismatch>) {
        self.diverged = Difference::of(self.steps + u64::from(self.in_step), point, kind, fields);
        self.coverage.complete = true;
    }

    /// `sides` are the headings of the two runs.
    pub fn describe(&self, sides: [&str; 2]) -> String {
        let Verdict { steps, frames, seconds, timing: [first, second], .. } = self;
        let mut text = match &self.diverged {
            None => {
                let (count, unit) = if *steps > 0 { (*steps, "step") } else { (*frames, "frame") };
                let plural = if count == 1 { "" } else { "s" };
                let cut = if self.cut { ", up to the cut" } else { "" };
                format!("No difference in {count} {unit}{plural} ({seconds:.2} seconds){cut}.")
            }
            Some(difference) => {
                let Difference { step, point, fields, .. } = difference;
                let place = if *step > 0 { format!("Step {step}") } else { format!("Frame {frames}") };
                let (what, table) = (difference.what(), Mismatch::table(fields, sides));
                format!("{place}, at `{point}` ({seconds:.3} seconds): {what}{table}")
            }
        };
        if self.has_other_timing() {
            let ([a, b], unit) = (sides, if *steps > 0 { "step" } else { "frame" });
            text += &format!(
                "\nThe {a} run is of timing revision {first} and the {b} one of {second}, so they were compared \
                 {unit} by {unit}."
            );
        }
        text + &self.coverage.describe()
    }
}

/// All but the named state, causes before effects.
fn other_differences(a: &Record, b: &Record) -> Vec<(Kind, Vec<Mismatch>)> {
    fn field<T: PartialEq + Serialize>(
        kind: Kind,
        name: &str,
        a: &T,
        b: &T,
    ) -> Option<(Kind, Vec<Mismatch>)> {
        (a != b).then(|| (kind, values(name, a, b)))
    }
    let occasion = |record: &Record| match &record.at {
        Occasion::Point(name) => json!(name),
        other => json!(other),
    };
    let differences = [
        (a.at != b.at).then(|| (Kind::State, values("at", &occasion(a), &occasion(b)))),
        field(Kind::State, "inputs", &a.inputs, &b.inputs),
        (a.reads != b.reads).then(|| (Kind::State, values("reads", &read_summary(a), &read_summary(b)))),
        field(Kind::State, "own_reads", &a.own_reads, &b.own_reads),
        field(Kind::State, "clock", &a.clock, &b.clock),
        field(Kind::State, "ticks", &a.ticks, &b.ticks),
        field(Kind::State, "readings", &a.readings, &b.readings),
        field(Kind::State, "output hash", &a.output, &b.output),
        field(Kind::State, "writes", &a.writes, &b.writes),
        field(Kind::Pixels, "frame", &a.frame.map(FrameHash::text), &b.frame.map(FrameHash::text)),
        field(Kind::Sound, "tones", &a.tones, &b.tones),
        field(Kind::Sound, "waves", &a.waves, &b.waves),
        field(Kind::State, "register hash", &a.registers, &b.registers),
        field(Kind::State, "memory hash", &a.memory, &b.memory),
    ];
    differences.into_iter().flatten().collect()
}

/// A record's reads, with hashes in place of contents, which as JSON would take 72 times their size.
fn read_summary(record: &Record) -> Vec<Value> {
    use crate::formats::input::Read;
    let summary = |read: &Read| match read {
        Read::Contents { path, contents } => {
            json!({"path": path, "size": contents.len(), "crc": crc32fast::hash(contents)})
        }
        Read::Entry { .. } => json!(read),
    };
    record.reads.iter().map(summary).collect()
}

/// Where two values that are not equal differ.
fn values(name: &str, a: &impl Serialize, b: &impl Serialize) -> Vec<Mismatch> {
    let found = compare::fields(&json!({ name: a }), &json!({ name: b }), &Value::Null);
    if found.is_empty() { vec![Mismatch::new(name, json!(a), json!(b))] } else { found }
}

/// Compares two traces. With `steps_only`, only each step's state and frame count, so the machines may differ.
/// That is also how traces with steps are compared where their timing revisions differ.
pub(crate) fn compare(first: &Trace, second: &Trace, steps_only: bool) -> Result<Verdict> {
    let mut verdict = Verdict::new(first, &second.header.machine);
    verdict.cut |= second.is_cut();
    let other_timing = verdict.has_other_timing();
    // A built-in profile is not the user's choice. Where it matters, the records differ too.
    let [a, b] = [first, second].map(|trace| {
        let program = ProgramId { built_in_profile: None, ..trace.header.program.clone() };
        Header { program, machine: MachineId { timing: 0, ..trace.header.machine }, ..trace.header.clone() }
    });
    if !steps_only && a != b {
        verdict.diverge("header", Kind::State, values("header", &a, &b));
    }
    let steps_only =
        steps_only || other_timing && first.outline().map_while(Result::ok).any(|it| it.at.ends_step());
    if steps_only {
        verdict.coverage.miss(
            Kind::Sound,
            "sound, inputs and clocks",
            "only each step's state and frame count",
        );
    } else if other_timing {
        verdict.coverage.leave_out("registers and memory", "they depend on the timing revision");
    }

    let counts = |record: &Result<Record>| !steps_only || !record.as_ref().is_ok_and(|it| it.state.is_none());
    let [mut ours, mut theirs] = [first, second].map(|trace| trace.records().filter(counts));
    while verdict.diverged.is_none() {
        match [ours.next().transpose()?, theirs.next().transpose()?] {
            [None, None] => break,
            [Some(a), Some(Record { state, frame, .. })] if steps_only => {
                verdict.compare(first, &a, &Record { state, frame, ..a.clone() });
            }
            [Some(a), Some(mut b)] => {
                if other_timing {
                    (b.registers, b.memory) = (a.registers, a.memory);
                }
                if first.has_writes() != second.has_writes() {
                    b.writes.clone_from(&a.writes);
                }
                verdict.compare(first, &a, &b);
            }
            records => {
                let [a, b] =
                    records.each_ref().map(|record| record.as_ref().map_or("(no more)", |it| it.at.name()));
                verdict.diverge("stop", Kind::State, vec![Mismatch::new("at", a, b)]);
            }
        }
    }
    verdict.coverage.complete |= !verdict.cut;
    Ok(verdict)
}
