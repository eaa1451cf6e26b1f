//! The Rust library, used as a porter's tests use it, and the Rust calls that the manual shows.

use std::fs;

use dos::drive::Drive;
use dos::exe::Executable;
use dos::{Breakpoints, Config, Machine};
use game::rules::{Keys, Settings, World};
use game::solver::Solver;
use godmom::{BEGIN, END, Program, Rewrite, Trace, Turn};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{game, project_file};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials!(
        a_saved_state_goes_on_as_the_run_did,
        a_run_writes_none_of_the_users_files,
        a_comparison_of_nothing_is_an_error,
        a_trace_and_lockstep_give_the_same_first_difference,
        mistakes_are_named,
        a_machine_and_its_cpu_can_be_serialised,
        the_rules_and_the_solver_are_called_as_the_manual_shows,
    );
    trials.extend(crate::trials!(if game().is_some(); the_game_agrees_with_its_rewrite));
    trials
}

const WALK: &str = "down Right\nsteps 25\nup Right\ndown Up\nsteps 9";

fn a_saved_state_goes_on_as_the_run_did() {
    let (folder, demo) = (tempfile::tempdir().unwrap(), Program::demo().unwrap());
    let mut run = demo.run("seed 5\nsteps 4").unwrap();
    run.save_state(folder.path().join("state")).unwrap();
    let mut loaded = demo.load_state(folder.path().join("state")).unwrap();
    [&mut run, &mut loaded].into_iter().for_each(|run| run.play(WALK).unwrap());
    assert_eq!((loaded.steps(), loaded.state::<Value>().unwrap()), (38, run.state().unwrap()));
    assert!(loaded.picture() == run.picture());
}

fn a_run_writes_none_of_the_users_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(demo::FILE_NAME);
    fs::write(&path, demo::program()).unwrap();
    let program = Program::open(&path).unwrap();
    let run = program.run(&format!("{WALK}\ndown Esc\nsteps 1\nwait 1")).unwrap();
    assert_eq!(run.exit_code(), Some(0));
    assert_eq!(
        run.file(demo::BEST_FILE).unwrap(),
        run.state::<Value>().unwrap()["score"].as_u64().unwrap().to_le_bytes()[..2]
    );
    assert!(program.record("steps 1", &path).is_err());
    assert_eq!((fs::read_dir(&folder).unwrap().count(), &fs::read(&path).unwrap()[..]), (1, demo::program()));
}

fn a_comparison_of_nothing_is_an_error() {
    let error = Program::demo().unwrap().compare("", |_| Ok(Box::new(Idle(true)))).unwrap_err();
    assert!(error.to_string().starts_with("nothing was compared"), "{error}");
}

/// A rewrite with no fields. It holds whether it is in a step.
struct Idle(bool);

impl Rewrite for Idle {
    fn advance(&mut self, _: &Turn) -> anyhow::Result<&str> {
        self.0 = !self.0;
        Ok(if self.0 { BEGIN } else { END })
    }

    fn state(&self) -> Value {
        json!({})
    }
}

fn a_trace_and_lockstep_give_the_same_first_difference() {
    let (folder, demo) = (tempfile::tempdir().unwrap(), Program::demo().unwrap());
    demo.record(WALK, folder.path().join("trace")).unwrap();
    let other_seed = || {
        let start_twin = demo.built_in_rewrite().unwrap();
        move |start: &godmom::Start| {
            let mut start = start.clone();
            start.seed += 1;
            start_twin(&start)
        }
    };
    let recorded = Trace::open(folder.path().join("trace")).unwrap().compare(other_seed()).unwrap();
    let [recorded, live] =
        [recorded, demo.compare(WALK, other_seed()).unwrap()].map(|it| it.diverged.unwrap());
    assert_eq!((recorded.step, &recorded.fields[0].field), (live.step, &live.fields[0].field));
    assert!(live.fields.iter().any(|it| it.field == "seed"), "{live}");
}

fn mistakes_are_named() {
    let demo = Program::demo().unwrap();
    for (error, part) in [
        (Program::open("NOWHERE.EXE").err(), "NOWHERE.EXE"),
        (Trace::open(project_file("README.md")).err(), "not a godmom trace"),
        (demo.run("steps 1\njump").err(), "line 2"),
        (demo.run("level 99").err(), "no level 99"),
        (demo.run("steps 1").unwrap().play("seed 2").err(), "first script"),
        (demo.run("steps 1").unwrap().state::<Vec<u8>>().err(), "does not fit"),
    ] {
        let message = format!("{:#}", error.unwrap());
        assert!(message.contains(part), "{message}");
    }
}

fn a_machine_and_its_cpu_can_be_serialised() {
    let program = Executable::parse("GAME.COM", demo::program()).unwrap();
    let mut machine = Machine::new(&Config::default(), Drive::empty(), &program, b"").unwrap();
    machine.key(0x1C, true);
    machine.run(machine.clock() + machine.clock_hz(), &Breakpoints::new());
    let mut bytes = Vec::new();
    ciborium::into_writer(&(&machine, machine.cpu()), &mut bytes).unwrap();
    let (copy, cpu): (Machine, cpu::Cpu) = ciborium::from_reader(&bytes[..]).unwrap();
    assert!(copy == machine && copy.frame() == machine.frame() && cpu == *machine.cpu());
}

fn the_rules_and_the_solver_are_called_as_the_manual_shows() {
    let puzzle = game::daily::Puzzle::of_day(20_000).unwrap();
    let (level, seed) = (puzzle.level, puzzle.seed);
    let mut world = World::new(Settings::default(), seed);
    world.start_level(0, &level);
    let mut moved = world.clone();
    for step in 0..12 {
        moved.step_unwatched(step, Keys::RIGHT);
    }
    assert!(moved.search_key(12) != world.search_key(0));
    let solution = Solver::for_level(0, &level, seed).budget(5_000_000).polish(100_000).solve().unwrap();
    for (step, keys) in (0..).zip(solution.keys) {
        world.step_unwatched(step, keys);
    }
    assert!(world.fairy.level_done);
}

fn the_game_agrees_with_its_rewrite() {
    let program = Program::open(game().unwrap()).unwrap().with_video(godmom::Adapter::Cga);
    let script = "level 3\ndown Left\nsteps 30";
    let outcome = program.compare(script, program.built_in_rewrite().unwrap()).unwrap();
    assert_eq!((outcome.steps, outcome.diverged), (30, None));
    let run = program.run(script).unwrap();
    assert_eq!((run.picture().width, run.steps()), (320, 30));
}
