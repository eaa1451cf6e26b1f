//! Properties of traces and save states, on the demo with random play.

use std::fs;
use std::path::PathBuf;

use dos::Config;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::driver::{self, Look};
use crate::formats::archive::Writer;
use crate::host::output::{self, Output};
use crate::lockstep::{Kind, Outcome};
use crate::options::Presentation;
use crate::profile::Profile;
use crate::rewrite::Start;
use crate::script::Script;
use crate::session::{Conditions, Session};
use crate::solo::Solo;
use crate::state::State;
use crate::subject::Subject;

const DEMO: Target = Target { program: None, demo: true };

/// The demo on generated mazes, with a drive C: that holds a low best score.
struct Fixture {
    folder: TempDir,
    program: Program,
    config: Config,
    seed: u32,
}

impl Fixture {
    fn new(seed: u32) -> Fixture {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(demo::BEST_FILE), [5, 0]).unwrap();
        let hardware = Hardware { dir: Some(folder.path().to_owned()), ..Hardware::default() };
        let program = Program::open(&DEMO, &hardware).unwrap();
        Fixture { config: program.config(&hardware).unwrap(), folder, program, seed }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn output(&self, name: &str) -> Output {
        Output::create(&self.path(name), output::Kind::Trace).unwrap()
    }

    /// In lockstep's manner if `stepping`, and otherwise with keys that go straight in.
    fn start(&self, trace: Option<&Output>, stepping: bool) -> Solo {
        let levels =
            self.program.tiles(&self.program.port().unwrap().generate_levels(self.seed.into())).unwrap();
        let conditions = Conditions { level: Some(1), seed: Some(self.seed), levels: Some(levels) };
        let machine = self.program.power_on(&self.config, &[]).unwrap();
        let mut session = Session::new(machine, self.program.profile.clone(), conditions);
        if let Some(trace) = trace {
            session.record(trace, &self.program, &self.config, &[]).unwrap();
        }
        if stepping {
            session.start_up().unwrap();
        }
        Solo::new(session, None)
    }

    fn record(&self, name: &str, script: &str, stepping: bool) -> (Trace, Solo) {
        let output = self.output(name);
        let mut solo = self.start(Some(&output), stepping);
        play(&mut solo, script);
        solo.session.finish_recording(Some(output)).unwrap();
        (Trace::open(&self.path(name)).unwrap(), solo)
    }

    /// A copy of `trace` with `change` made to the record where this step ends.
    fn altered(&self, trace: &Trace, step: usize, change: impl Fn(&mut Record)) -> Trace {
        let mut records: Vec<Record> = trace.records().map(Result::unwrap).collect();
        change(records.iter_mut().filter(|record| record.at.ends_step()).nth(step - 1).unwrap());
        let (mut writer, mut deltas) = (Writer::new(Vec::new(), TRACE).unwrap(), Deltas::default());
        writer.push(&trace.header).unwrap();
        for mut record in records {
            deltas.encode(&mut record).unwrap();
            writer.push(&record).unwrap();
        }
        fs::write(self.path("altered"), writer.finish().unwrap()).unwrap();
        Trace::open(&self.path("altered")).unwrap()
    }
}

fn play(subject: &mut dyn Subject, script: &str) {
    let script = Script::parse("script", script).unwrap();
    let how = Presentation { headless: true, ..Presentation::default() };
    driver::drive(subject, Some(&script), &how, &Look { title: "", auto_repeat: false }, None).unwrap();
}

/// Without the fixture's folder.
fn replayed(trace: &Trace) -> Replay<'_> {
    let mut replay = Replay::new(trace, &trace.program(&Target::default()).unwrap()).unwrap();
    replay.pass_time(Duration::from_secs(3600)).unwrap();
    replay
}

fn checked(trace: &Trace) -> Outcome {
    let port = trace.profile.as_ref().unwrap().port.unwrap();
    trace.check(&|start| port.start(&[], start)).unwrap()
}

/// Arrow keys and Space, with `pause` between them.
fn script(pause: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let key = prop::sample::select(&["Up", "Down", "Left", "Right", "Space"]);
    let moves = prop::collection::vec((key, pause), 5..25);
    moves.prop_map(|moves| {
        moves.iter().map(|(key, pause)| format!("down {key}\n{pause}\nup {key}\n")).collect()
    })
}

fn waits() -> impl Strategy<Value = String> {
    (0.0..0.7).prop_map(|seconds: f64| format!("wait {seconds:.4}"))
}

fn steps() -> impl Strategy<Value = String> {
    (1..12).prop_map(|count| format!("steps {count}"))
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1992),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_replay_is_identical_to_its_recording(seed: u32, stepping: bool, script in script(waits())) {
        let (trace, solo) = Fixture::new(seed).record("trace", &script, stepping);
        let replay = replayed(&trace);
        prop_assert!(replay.verdict().diverged.is_none(), "{}", replay.verdict().describe(Replay::SIDES));
        prop_assert_eq!(replay.verdict().steps, solo.session.course.steps);
        prop_assert!(replay.run.machine.registers() == solo.session.machine.registers());
        prop_assert!(replay.run.machine.memory() == solo.session.machine.memory());
        prop_assert_eq!(replay.run.machine.drive(), solo.session.machine.drive());
    }

    #[test]
    fn recording_changes_nothing_and_listening_changes_no_byte(seed: u32, script in script(waits())) {
        let fixture = Fixture::new(seed);
        let (_, recorded) = fixture.record("quiet", &script, true);
        let mut plain = fixture.start(None, true);
        play(&mut plain, &script);
        prop_assert!(plain.session.machine == recorded.session.machine);

        let output = fixture.output("heard");
        let mut heard = fixture.start(Some(&output), true);
        heard.listen();
        play(&mut heard, &script);
        heard.session.finish_recording(Some(output)).unwrap();
        prop_assert!(fs::read(fixture.path("quiet"))? == fs::read(fixture.path("heard"))?);
    }

    #[test]
    fn the_twin_follows_a_trace(seed: u32, script in script(prop_oneof![steps(), waits()])) {
        let (trace, solo) = Fixture::new(seed).record("trace", &script, true);
        let outcome = checked(&trace);
        prop_assert_eq!((outcome.diverged, outcome.coverage.not_compared.len()), (None, 0));
        prop_assert_eq!(outcome.steps, solo.session.course.steps);
    }

    #[test]
    fn saving_loading_and_running_equals_running_on(
        seed: u32,
        before in script(prop_oneof![steps(), waits()]),
        after in script(prop_oneof![steps(), waits()]),
    ) {
        let fixture = Fixture::new(seed);
        let mut solo = fixture.start(None, true);
        play(&mut solo, &before);
        State::save(&fixture.path("state"), &fixture.program, &solo.session, None).unwrap();
        let session = State::open(&fixture.path("state")).unwrap().resume(&fixture.program, None).unwrap();
        let mut loaded = Solo::new(session, None);
        for solo in [&mut solo, &mut loaded] {
            play(solo, &after);
        }
        prop_assert!(loaded.session.machine == solo.session.machine);
        prop_assert_eq!(&loaded.session.course, &solo.session.course);
    }
}

#[test]
fn a_state_holds_the_files_that_the_guest_wrote_by_then() {
    let fixture = Fixture::new(1);
    let best = |session: &Session| session.profile_files()[demo::BEST_FILE].to_vec();
    let mut solo = fixture.start(None, true);
    let score = solo.session.profile.symbols["score"];
    State::save(&fixture.path("early"), &fixture.program, &solo.session, None).unwrap();
    play(&mut solo, &format!("poke {score} 34 12\ndown Esc\nsteps 1"));
    State::save(&fixture.path("late"), &fixture.program, &solo.session, None).unwrap();
    let load = |name| State::open(&fixture.path(name)).unwrap().resume(&fixture.program, None).unwrap();
    assert_eq!([best(&load("early")), best(&load("late"))], [[5, 0], [0x34, 0x12]]);
}

#[test]
fn each_kind_of_difference_is_found_at_its_step() {
    let fixture = Fixture::new(7);
    let (trace, _) = fixture.record("trace", "steps 9", true);
    let other_lives =
        |record: &mut Record| Arc::make_mut(record.state.as_mut().unwrap()).0["lives"] = json!(9);
    type Change = fn(&mut Record);
    let changes: [(_, _, Change); 5] = [
        (Kind::State, "readings", |record| record.readings.clear()),
        (Kind::State, "readings", |record| record.readings[0].times += 1),
        (Kind::State, "lives", other_lives),
        (Kind::Pixels, "frame", |record| record.frame.as_mut().unwrap().2 ^= 1),
        (Kind::Sound, "tones", |record| record.tones.push((0, Some(440)))),
    ];
    for (kind, field, change) in changes {
        let altered = fixture.altered(&trace, 5, change);
        let verdicts = [replayed(&altered).into_verdict(), compare(&altered, &trace, false).unwrap()];
        let mut found: Vec<_> = verdicts
            .into_iter()
            .filter_map(|it| it.diverged)
            .map(|it| (it.step, it.kind, it.fields))
            .collect();
        found.extend(checked(&altered).diverged.map(|it| (it.step, it.kind, it.fields)));
        assert_eq!(found.len(), 3, "{field}");
        for (step, found_kind, fields) in found {
            assert_eq!((step, found_kind), (5, kind));
            assert!(fields[0].field.starts_with(field), "{fields:?}");
        }
    }
}

#[test]
fn a_replay_notices_that_a_point_came_at_another_time() {
    let fixture = Fixture::new(7);
    let (trace, _) = fixture.record("trace", "steps 9", true);
    let altered = fixture.altered(&trace, 5, |record| record.clock += 1);
    let departure = replayed(&altered).into_verdict().diverged.unwrap();
    assert_eq!(departure.step, 5);
    assert!(departure.fields.iter().any(|mismatch| mismatch.field == "at"), "{departure:?}");
}

#[test]
fn a_rewrite_gets_each_of_a_run_of_equal_readings() {
    let mut fixture = Fixture::new(1);
    let text = "format = 1\nextends = 'demo'\n[[clock]]\nname = 'cell'\nat = 'draw_cell'";
    fixture.program.profile = Some(Arc::new(Profile::parse("profile", text).unwrap()));
    let output = fixture.output("trace");
    let mut solo = fixture.start(Some(&output), true);
    let taken = solo.session.take_turn().readings;
    solo.session.finish_recording(Some(output)).unwrap();

    let trace = Trace::open(&fixture.path("trace")).unwrap();
    let stored: usize = trace.records().map(|record| record.unwrap().readings.len()).sum();
    assert!(stored < 10 && taken.len() > 200, "{stored} for {}", taken.len());
    let start = |start: &Start| {
        assert_eq!(start.readings, taken);
        fixture.program.port().unwrap().start(&[], start)
    };
    trace.check(&start).unwrap();
}

#[test]
fn a_recording_that_is_never_finished_replays_up_to_its_last_second() {
    let fixture = Fixture::new(3);
    let mut output = fixture.output("trace");
    play(&mut fixture.start(Some(&output), true), "wait 3.5");
    output.publish().unwrap();
    let trace = Trace::open(&fixture.path("trace")).unwrap();
    let verdict = replayed(&trace).into_verdict();
    assert!(verdict.cut && verdict.diverged.is_none() && verdict.seconds >= 3.0, "{verdict:?}");
}
