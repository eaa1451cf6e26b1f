//! The emulator's shortcuts change nothing: whole programs run the same with idle loops skipped, with
//! them run, and an instruction at a time on the interpreter.

use dos::drive::Drive;
use dos::exe::Executable;
use dos::{Breakpoints, Config, Machine, Observer};
use libtest_mimic::Trial;

use crate::support::game;
use crate::trials;

const CLOCK_HZ: u64 = 25_000_000;
const ENTER: u8 = 0x1C;
const UP: u8 = 0x48;
const LEFT: u8 = 0x4B;
const RIGHT: u8 = 0x4D;
const SPACE: u8 = 0x39;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![the_demo_runs_the_same_with_and_without_shortcuts];
    trials.extend(trials![if game().is_some(); the_game_runs_the_same_with_and_without_shortcuts]);
    trials
}

fn the_demo_runs_the_same_with_and_without_shortcuts() {
    let program = Executable::parse(demo::FILE_NAME, demo::program()).unwrap();
    play_three_ways(&program, &[RIGHT, UP, LEFT, SPACE, RIGHT, UP]);
}

/// Through the title screens, the menu and the pause, and into play.
fn the_game_runs_the_same_with_and_without_shortcuts() {
    let program = Executable::parse("FGODMOM.EXE", &std::fs::read(game().unwrap()).unwrap()).unwrap();
    let keys = [&[ENTER; 12][..], &[RIGHT, RIGHT, UP, SPACE, LEFT, RIGHT]].concat();
    let machine = play_three_ways(&program, &keys);
    assert!(machine.clocks_skipped() > machine.clock() / 2, "little of the waiting was skipped");
}

/// Holds each key for most of a second, comparing at each press and release. Returns the machine that skipped.
fn play_three_ways(program: &Executable, keys: &[u8]) -> Machine {
    struct Nobody;
    impl Observer for Nobody {}

    let mut config = Config::default();
    config.clock_hz = CLOCK_HZ;
    let [mut skipping, mut waiting, mut plain] =
        [(); 3].map(|()| Machine::new(&config, Drive::empty(), program, b"").unwrap());
    waiting.skip_waits(false);
    let (mut deadline, mut pictures) = (0, Vec::new());
    for (key, pressed) in keys.iter().flat_map(|&key| [(key, true), (key, false)]) {
        deadline += if pressed { CLOCK_HZ / 5 } else { CLOCK_HZ * 4 / 5 };
        plain.run_observed(deadline, &mut Nobody);
        let (picture, events) = (plain.frame().pixels, plain.take_events());
        for (name, machine) in [("skipping", &mut skipping), ("not skipping", &mut waiting)] {
            machine.run(deadline, &Breakpoints::default());
            assert_eq!((machine.clock(), machine.registers()), (plain.clock(), plain.registers()), "{name}");
            assert_eq!(machine.take_events(), events, "{name}");
            assert!(machine.memory() == plain.memory(), "{name}: memory differs at clock {deadline}");
            assert!(machine.frame().pixels == picture, "{name}: the frame differs at clock {deadline}");
            assert!(*machine == plain, "{name}: a device or the bus unit differs at clock {deadline}");
        }
        pictures.push(picture);
        for machine in [&mut skipping, &mut waiting, &mut plain] {
            machine.key(key, pressed);
        }
    }
    pictures.dedup();
    assert!(pictures.len() > keys.len() / 2, "the program hardly moved");
    assert_eq!(waiting.clocks_skipped(), 0);
    skipping
}
