//! The rules against recordings of the original, which need no copy of it: in each, it plays a small level of ours
//! that isolates one rule. A test compares the whole state at every step, and then checks that the rule was at work.
//!
//! To record them again, set `GODMOM_RECORDER` to the `godmom` binary and run the tests.

mod crabs;
mod fairy;
mod quirks;
mod strip;
mod wand;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use game::rules::{Event, Host, Keys, Moment, Settings, Time, World};
use game::{Level, Object};
use godmom_core::compare;
use godmom_core::formats::input::Input;
use godmom_core::formats::trace::RecordKind;
use godmom_core::keys::KeyEvent;
use godmom_core::rewrite::Reading;
use godmom_core::trace::Trace;
use serde_json::Value;

const SEED: u32 = 1;

fn open(path: &Path) -> Trace {
    Trace::read(&path.display().to_string(), std::fs::File::open(path).unwrap(), &[&crate::FGodmom]).unwrap()
}

struct Scene {
    /// By their numbers, counted from 0. Play starts on the first.
    levels: Vec<(u8, Level)>,
    option: Option<&'static str>,
    mhz: Option<&'static str>,
}

/// A first level, from its bottom rows. They are separated by `/`.
fn scene(rows: &str) -> Scene {
    Scene { levels: Vec::new(), option: None, mhz: None }.with_level(0, rows)
}

impl Scene {
    fn with_level(mut self, number: u8, rows: &str) -> Self {
        let mut level = Level::empty();
        for (tiles, row) in rows.rsplit('/').zip((0..Level::ROWS).rev()) {
            tiles.chars().enumerate().for_each(|(column, tile)| level.set_tile(column, row, object(tile)));
        }
        self.levels.push((number, level));
        self
    }

    fn with_option(self, option: &'static str) -> Self {
        Self { option: Some(option), ..self }
    }

    fn at_mhz(self, mhz: &'static str) -> Self {
        Self { mhz: Some(mhz), ..self }
    }

    fn level(&self, number: u8) -> Level {
        self.levels.iter().find(|level| level.0 == number).map_or_else(Level::empty, |level| level.1.clone())
    }

    fn tiles(&self) -> Vec<u8> {
        (0..Level::COUNT as u8).flat_map(|number| *self.level(number).as_bytes()).collect()
    }

    /// The world after each step. `moves` are keys, each with the steps for which it is held: `Left3 Up+Right1 -2`.
    fn play(self, moves: &str) -> Steps {
        let test =
            std::thread::current().name().and_then(|name| name.rsplit("::").next()).unwrap().to_owned();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/rules/{test}.trace"));
        if let Some(godmom) = std::env::var_os("GODMOM_RECORDER") {
            self.record(godmom.into(), moves, &path);
        }
        let steps = self.follow(&open(&path));
        assert_eq!(
            steps.len(),
            holds(moves).map(|(_, steps)| steps).sum::<usize>(),
            "the recording is of other moves"
        );
        Steps(steps)
    }

    fn record(&self, godmom: PathBuf, moves: &str, trace: &Path) {
        let mut script = format!("level {}\nseed {SEED}\n", self.levels[0].0 + 1);
        for (keys, steps) in holds(moves) {
            let each = |verb| keys.iter().map(|key| format!("{verb} {key}\n")).collect::<String>();
            script += &format!("{}steps {steps}\n{}", each("down"), each("up"));
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("keys"), script).unwrap();
        std::fs::write(folder.path().join("levels"), self.tiles()).unwrap();
        let mut command = Command::new(godmom);
        command
            .current_dir(&folder)
            .args("diff --headless --script keys --levels levels --dir . --record".split(' '));
        command.arg("trace").args(self.mhz.map(|mhz| format!("--mhz={mhz}")));
        assert!(command.arg("--").args(self.option).status().unwrap().success());
        strip::save_state_only(&open(&folder.path().join("trace")), trace).unwrap();
    }

    fn follow(&self, trace: &Trace) -> Vec<World> {
        let mut settings = Settings::default();
        settings.crabs_flee = self.option == Some("SCARE");
        settings.slow_crabs = self.option == Some("SLOCRAB");
        settings.immortal = self.option == Some("IMMORT");
        let mut world = World::new(settings, SEED);
        world.fairy.warp_keys = (self.option == Some("AW")).into();
        world.start_level(self.levels[0].0, &self.levels[0].1);

        let (mut host, mut steps) = (Recorded::default(), Vec::new());
        for record in trace.records().map(Result::unwrap) {
            if let RecordKind::Lockstep(opening) = &record.at {
                assert!(opening.levels == Some(self.tiles().into()), "the recording is of other levels");
            }
            record.inputs.iter().for_each(|(_, input)| host.press(input));
            host.readings.extend(record.readings.iter().flat_map(|readings| readings.each()));
            let Some(original) = record.state().filter(|_| record.at.ends_step()) else { continue };
            world.move_figures(&mut host);
            world.settle(&mut host);
            host.readings.clear();
            let differences = compare::fields(original, &crate::fields::fields(&world), &Value::Null);
            assert!(differences.is_empty(), "step {}: {differences:#?}", steps.len() + 1);
            steps.push(world.clone());
            self.go_on(&mut world);
        }
        steps
    }

    /// Starts the next level, or this one again, if the step has ended it.
    fn go_on(&self, world: &mut World) {
        let next = if world.fairy.level_done {
            world.fairy.lives += u8::from(world.level != game::rules::HALL_OF_DOORS);
            world.finish_level()
        } else if world.fairy.action == game::rules::Action::Warp {
            Some(game::rules::HALL_OF_DOORS)
        } else {
            world.fairy.dead.then_some(world.level)
        };
        if let Some(next) = next {
            world.start_level(next, &self.level(next));
        }
    }
}

fn object(tile: char) -> Object {
    match tile {
        'F' => Object::FAIRY,
        'C' => Object::CRAB,
        '#' => Object::BRICK,
        'X' => Object::IRON_WALL,
        'H' => Object::LADDER,
        'I' => Object::IRON_LADDER,
        'o' => Object::PENNY,
        'k' => Object::KEY,
        'D' => Object::DOOR,
        'L' => Object::LIFE_COIN,
        _ => Object::EMPTY,
    }
}

fn holds(moves: &str) -> impl Iterator<Item = (Vec<&str>, usize)> {
    moves.split(' ').map(|hold| {
        let (keys, steps) = hold.split_at(hold.trim_end_matches(char::is_numeric).len());
        (keys.split('+').filter(|key| *key != "-").collect(), steps.parse().unwrap())
    })
}

/// The keys and the clock readings that the original had in a step.
#[derive(Default)]
struct Recorded {
    held: BTreeSet<u8>,
    readings: Vec<Reading>,
}

impl Recorded {
    fn press(&mut self, input: &Input) {
        if let Input::Key(event) = input {
            let event = KeyEvent::from(*event);
            let code = event.key.scan_code();
            _ = if event.pressed { self.held.insert(code) } else { self.held.remove(&code) };
        }
    }

    fn read(&mut self, name: &str) -> i64 {
        let index = self.readings.iter().position(|reading| reading.name == name);
        self.readings.remove(index.unwrap_or_else(|| panic!("the original took no reading `{name}`"))).value
    }
}

impl Host for Recorded {
    fn poll(&mut self) -> Keys {
        self.held.iter().copied().collect()
    }

    fn now(&mut self, moment: Moment) -> Time {
        self.read(game::ClockSite::Rules(moment).name()) as Time
    }

    fn ticks(&mut self) -> u16 {
        self.read(game::ClockSite::Edge.name()) as u16
    }

    fn emit(&mut self, _: Event) {}
}

struct Steps(Vec<World>);

impl Steps {
    /// Steps count from 1.
    fn after(&self, step: usize) -> &World {
        &self.0[step - 1]
    }

    fn last(&self) -> &World {
        self.after(self.0.len())
    }

    /// The first step after which `holds`.
    fn first(&self, holds: impl Fn(&World) -> bool) -> Option<usize> {
        self.0.iter().position(holds).map(|index| index + 1)
    }

    fn count(&self, holds: impl Fn(&World) -> bool) -> usize {
        self.0.iter().filter(|world| holds(world)).count()
    }

    fn fairy<const N: usize>(&self, steps: [usize; N]) -> [(i32, i32); N] {
        steps.map(|step| self.after(step).fairy.body.at).map(|at| (at.x, at.y))
    }

    fn crab<const N: usize>(&self, index: usize, steps: [usize; N]) -> [(i32, i32); N] {
        steps.map(|step| self.after(step).crabs[index].body.at).map(|at| (at.x, at.y))
    }

    /// What the bottom row of tiles holds in a column.
    fn tile<const N: usize>(&self, column: i32, steps: [usize; N]) -> [Object; N] {
        steps.map(|step| self.after(step).grid.at(game::rules::Cell { x: column * 4, y: 32 }))
    }
}
