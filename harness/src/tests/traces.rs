//! Properties of traces and save states, on the demo with random play.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dos::Config;
use godmom_core::compare::{DifferenceKind, Outcome};
use godmom_core::formats::TRACE;
use godmom_core::formats::archive::ArchiveWriter;
use godmom_core::formats::trace::{Deltas, Record};
use godmom_core::program::StartConditions;
use godmom_core::rewrite::Start;
use godmom_core::runner::Runner;
use godmom_core::script::Script;
use godmom_core::session::Session;
use godmom_core::standalone::Standalone;
use godmom_core::trace::{Replay, Trace, compare};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::TempDir;

use crate::driver::{self, WindowOptions};
use crate::host::output::{self, OutputFile};
use crate::load::{self, HostProgram};
use crate::options::{IoOptions, MachineOptions, ProgramOptions};
use crate::states::StateFile;

const DEMO: ProgramOptions = ProgramOptions { program: None, demo: true };

/// The demo on generated mazes, with a drive C: that holds a low best score.
struct Fixture {
    folder: TempDir,
    program: HostProgram,
    config: Config,
    seed: u32,
}

impl Fixture {
    fn new(seed: u32) -> Fixture {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(demo::BEST_FILE), [5, 0]).unwrap();
        let machine = MachineOptions { dir: Some(folder.path().to_owned()), ..MachineOptions::default() };
        let program = HostProgram::open(&DEMO, &machine).unwrap();
        Fixture { config: program.config_for(&machine).unwrap(), folder, program, seed }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn output(&self, name: &str) -> OutputFile {
        OutputFile::create(&self.path(name), output::OutputKind::Trace).unwrap()
    }

    /// Starts the demo. With `stepping`, keys wait for steps as in a comparison; otherwise they reach the machine
    /// at once.
    fn start(&self, trace: Option<&OutputFile>, stepping: bool) -> Standalone<()> {
        let levels =
            self.program.tiles(&self.program.built_in().unwrap().generate_levels(self.seed.into())).unwrap();
        let conditions = StartConditions { level: Some(1), seed: Some(self.seed), levels: Some(levels) };
        let mut session = Session::power_on(&self.program, &self.config, &[], conditions).unwrap();
        if let Some(trace) = trace {
            session.record(Box::new(trace.writer().unwrap()), &self.program, &self.config, &[]).unwrap();
        }
        if stepping {
            session.start_up().unwrap();
        }
        Standalone::new(session, ())
    }

    fn record(&self, name: &str, script: &str, stepping: bool) -> (Trace, Standalone<()>) {
        let output = self.output(name);
        let mut standalone = self.start(Some(&output), stepping);
        play(&mut standalone, script);
        driver::finish_recording(&mut standalone.session, Some(output)).unwrap();
        (load::trace(&self.path(name)).unwrap(), standalone)
    }

    /// A copy of `trace` with `change` made to the record where this step ends.
    fn altered(&self, trace: &Trace, step: usize, change: impl Fn(&mut Record)) -> Trace {
        let mut records: Vec<Record> = trace.records().map(Result::unwrap).collect();
        change(records.iter_mut().filter(|record| record.at.ends_step()).nth(step - 1).unwrap());
        let (mut writer, mut deltas) = (ArchiveWriter::new(Vec::new(), TRACE).unwrap(), Deltas::default());
        writer.push(&trace.header).unwrap();
        for mut record in records {
            deltas.encode(&mut record).unwrap();
            writer.push(&record).unwrap();
        }
        fs::write(self.path("altered"), writer.finish().unwrap()).unwrap();
        load::trace(&self.path("altered")).unwrap()
    }
}

fn play(runner: &mut impl Runner, script: &str) {
    let script = Script::parse("script", script).unwrap();
    let how = IoOptions { headless: true, ..IoOptions::default() };
    driver::drive(runner, Some(script), &how, WindowOptions::new(""), None).unwrap();
}

/// Replays a trace to its end, without access to the fixture's folder.
fn replayed(trace: &Trace) -> Replay<'_> {
    let mut replay = Replay::new(
        trace,
        &HostProgram::of_trace(trace, &ProgramOptions::default(), &MachineOptions::default()).unwrap(),
    )
    .unwrap();
    replay.pass_time(Duration::from_secs(3600)).unwrap();
    replay
}

fn checked(trace: &Trace) -> Outcome {
    let built_in = trace.profile.as_ref().unwrap().built_in.unwrap();
    trace.check(&|start| built_in.start(&[], start)).unwrap()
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
        let (trace, standalone) = Fixture::new(seed).record("trace", &script, stepping);
        let replay = replayed(&trace);
        prop_assert!(replay.outcome().diverged.is_none(), "{}", replay.outcome().describe(Replay::SIDES));
        prop_assert_eq!(replay.outcome().steps, standalone.session.state.steps);
        prop_assert!(replay.machine().registers() == standalone.session.machine.registers());
        prop_assert!(replay.machine().memory() == standalone.session.machine.memory());
        prop_assert_eq!(replay.machine().drive(), standalone.session.machine.drive());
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
        driver::finish_recording(&mut heard.session, Some(output)).unwrap();
        prop_assert!(fs::read(fixture.path("quiet"))? == fs::read(fixture.path("heard"))?);
    }

    #[test]
    fn the_twin_follows_a_trace(seed: u32, script in script(prop_oneof![steps(), waits()])) {
        let (trace, standalone) = Fixture::new(seed).record("trace", &script, true);
        let outcome = checked(&trace);
        prop_assert_eq!((outcome.diverged, outcome.coverage.not_compared.len()), (None, 0));
        prop_assert_eq!(outcome.steps, standalone.session.state.steps);
    }

    #[test]
    fn saving_loading_and_running_equals_running_on(
        seed: u32,
        before in script(prop_oneof![steps(), waits()]),
        after in script(prop_oneof![steps(), waits()]),
    ) {
        let fixture = Fixture::new(seed);
        let mut standalone = fixture.start(None, true);
        play(&mut standalone, &before);
        StateFile::save(&fixture.path("state"), &fixture.program, &standalone.session, None).unwrap();
        let session = StateFile::open(&fixture.path("state")).unwrap().resume(&fixture.program, None).unwrap();
        let mut loaded = Standalone::new(session, ());
        for standalone in [&mut standalone, &mut loaded] {
            play(standalone, &after);
        }
        prop_assert!(loaded.session.machine == standalone.session.machine);
        prop_assert_eq!(&loaded.session.state, &standalone.session.state);
    }
}

#[test]
fn a_state_holds_the_files_that_the_guest_wrote_by_then() {
    let fixture = Fixture::new(1);
    let best = |session: &Session| session.profile_files()[demo::BEST_FILE].to_vec();
    let mut standalone = fixture.start(None, true);
    let score = standalone.session.profile.symbols["score"];
    StateFile::save(&fixture.path("early"), &fixture.program, &standalone.session, None).unwrap();
    play(&mut standalone, &format!("poke {score} 34 12\ndown Esc\nsteps 1"));
    StateFile::save(&fixture.path("late"), &fixture.program, &standalone.session, None).unwrap();
    let load = |name| StateFile::open(&fixture.path(name)).unwrap().resume(&fixture.program, None).unwrap();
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
        (DifferenceKind::State, "readings", |record| record.readings.clear()),
        (DifferenceKind::State, "readings", |record| record.readings[0].times += 1),
        (DifferenceKind::State, "lives", other_lives),
        (DifferenceKind::Pixels, "frame", |record| record.frame.as_mut().unwrap().2 ^= 1),
        (DifferenceKind::Sound, "tones", |record| record.tones.push((0, Some(440)))),
    ];
    for (kind, field, change) in changes {
        let altered = fixture.altered(&trace, 5, change);
        let outcomes = [replayed(&altered).into_outcome(), compare(&altered, &trace, false).unwrap()];
        let mut found: Vec<_> = outcomes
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
    let departure = replayed(&altered).into_outcome().diverged.unwrap();
    assert_eq!(departure.step, 5);
    assert!(departure.fields.iter().any(|mismatch| mismatch.field == "at"), "{departure:?}");
}

#[test]
fn a_rewrite_gets_each_of_a_run_of_equal_readings() {
    let mut fixture = Fixture::new(1);
    let text = "format = 1\nextends = 'demo'\n[[clock]]\nname = 'cell'\nat = 'draw_cell'";
    fs::write(fixture.path("profile"), text).unwrap();
    fixture.program = fixture.program.clone().with_profile(&fixture.path("profile")).unwrap();
    let output = fixture.output("trace");
    let mut standalone = fixture.start(Some(&output), true);
    let taken = standalone.session.take_turn().readings;
    driver::finish_recording(&mut standalone.session, Some(output)).unwrap();

    let trace = load::trace(&fixture.path("trace")).unwrap();
    let stored: usize = trace.records().map(|record| record.unwrap().readings.len()).sum();
    assert!(stored < 10 && taken.len() > 200, "{stored} for {}", taken.len());
    let start = |start: &Start| {
        assert_eq!(start.readings, taken);
        fixture.program.built_in().unwrap().start(&[], start)
    };
    trace.check(&start).unwrap();
}

#[test]
fn a_recording_that_is_never_finished_replays_up_to_its_last_second() {
    let fixture = Fixture::new(3);
    let mut output = fixture.output("trace");
    play(&mut fixture.start(Some(&output), true), "wait 3.5");
    output.publish().unwrap();
    let trace = load::trace(&fixture.path("trace")).unwrap();
    let outcome = replayed(&trace).into_outcome();
    assert!(outcome.cut && outcome.diverged.is_none() && outcome.seconds >= 3.0, "{outcome:?}");
}
