//! `godmom` with a recorder, for `scripts/fuzz-mutants`. It runs its command line, and records every turn that the
//! rewrite is given. If that finds no difference, what the rewrite did is what the original did. It then gives the same
//! turns to each mutant whose number is on standard input, and prints the steps until one differs, or `survived`.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::Result;
use game::switch::{ACTIVE, CALLS_LEFT};
use godmom::{BEGIN, END, Program, Rewrite, Screen, Start, Turn};
use godmom_core::packed::Packed;
use serde_json::Value;

/// Hashing a frame takes longer than a step, so only some are compared. That can only make a mutant survive.
const TURNS_BETWEEN_FRAMES: usize = 7;
/// The points at which the profile compares no frame.
const UNSEEN: [&str; 3] = [BEGIN, "boss", "registration"];
const MOST_CALLS: u64 = 10_000_000;

enum Event {
    Start(Start),
    Turn(Turn),
}

/// The events, each with the indices of those that follow it. There are several where the fuzzer went back.
static TREE: Mutex<Vec<(Event, Vec<usize>)>> = Mutex::new(Vec::new());

fn record(event: Event, before: Option<usize>) -> usize {
    let mut tree = TREE.lock().unwrap();
    let index = tree.len();
    tree.push((event, Vec::new()));
    before.into_iter().for_each(|before| tree[before].1.push(index));
    index
}

/// A rewrite, and the index of its last event.
struct Recorder(Box<dyn Rewrite>, usize);

impl Rewrite for Recorder {
    fn advance(&mut self, turn: &Turn) -> Result<&str> {
        self.1 = record(Event::Turn(turn.clone()), Some(self.1));
        self.0.advance(turn)
    }

    fn state(&self) -> Value {
        self.0.state()
    }

    fn packed_state(&self) -> Option<Packed> {
        self.0.packed_state()
    }

    fn frame(&self) -> Option<Screen<'_>> {
        self.0.frame()
    }

    fn take_tones(&mut self) -> Option<Vec<Option<u16>>> {
        self.0.take_tones()
    }

    fn readings_used(&self) -> Option<Vec<&str>> {
        self.0.readings_used()
    }

    fn take_files(&mut self) -> Option<BTreeMap<String, Option<Vec<u8>>>> {
        self.0.take_files()
    }

    fn fork(&self) -> Option<Box<dyn Rewrite>> {
        Some(Box::new(Recorder(self.0.fork()?, self.1)))
    }
}

/// Plays a turn. Returns a hash of what a comparison sees after it, and whether it ended a step.
fn observe(rewrite: &mut dyn Rewrite, turn: &Turn, with_frame: bool) -> Result<(u64, bool)> {
    let (point, mut hasher) = (rewrite.advance(turn)?.to_owned(), DefaultHasher::new());
    (&point, rewrite.take_tones(), rewrite.take_files()).hash(&mut hasher);
    let mut readings = rewrite.readings_used().unwrap_or_default();
    readings.sort_unstable();
    readings.hash(&mut hasher);
    let mut checksum = crc32fast::Hasher::new();
    (point == END).then(|| rewrite.packed_state()).hash(&mut checksum);
    let is_seen = (with_frame || point != END) && !UNSEEN.contains(&&*point);
    rewrite.frame().filter(|_| is_seen).map(|frame| frame.pixels).hash(&mut checksum);
    Ok((hasher.finish() ^ u64::from(checksum.finalize()), point == END))
}

/// Plays the whole tree, until `agrees` rejects the hash of a turn. Counts the `steps` on the way.
fn walk(
    tree: &[(Event, Vec<usize>)],
    start: &dyn Fn(&Start) -> Result<Box<dyn Rewrite>>,
    steps: &mut u64,
    agrees: &mut dyn FnMut(usize, u64) -> bool,
) -> Result<()> {
    for (event, followers) in tree {
        let Event::Start(conditions) = event else { continue };
        CALLS_LEFT.set(MOST_CALLS);
        let mut stack = vec![(start(conditions)?, &followers[..])];
        while let Some((mut rewrite, followers)) = stack.pop() {
            let Some((&index, others)) = followers.split_first() else { continue };
            stack.extend((!others.is_empty()).then(|| (rewrite.fork().unwrap(), others)));
            let (Event::Turn(turn), followers) = &tree[index] else { unreachable!() };
            CALLS_LEFT.set(MOST_CALLS);
            let with_frame = index % TURNS_BETWEEN_FRAMES == 0 || followers.is_empty();
            let (hash, ends_step) = observe(&mut *rewrite, turn, with_frame)?;
            *steps += u64::from(ends_step);
            anyhow::ensure!(agrees(index, hash));
            stack.push((rewrite, followers));
        }
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let make = || Program::open(godmom::find_game()?)?.built_in_rewrite();
    let (recorded, start) = (make()?, make()?);
    let record = move |conditions: &Start| -> Result<Box<dyn Rewrite>> {
        Ok(Box::new(Recorder(recorded(conditions)?, record(Event::Start(conditions.clone()), None))))
    };
    if godmom::main_with(record) != ExitCode::SUCCESS {
        return Ok(ExitCode::FAILURE);
    }
    let tree = &TREE.lock().unwrap();
    let mut expected = vec![0; tree.len()];
    walk(tree, &start, &mut 0, &mut |index, hash| std::mem::replace(&mut expected[index], hash) == 0)?;
    std::panic::set_hook(Box::new(|_| {}));
    for line in std::io::stdin().lines() {
        let (number, mut steps) = (line?.parse()?, 0);
        ACTIVE.set(number);
        let replay = || walk(tree, &start, &mut steps, &mut |index, hash| expected[index] == hash);
        match catch_unwind(AssertUnwindSafe(replay)) {
            Ok(Ok(())) => println!("mutant {number} survived"),
            _ => println!("mutant {number} {steps}"),
        }
    }
    Ok(ExitCode::SUCCESS)
}
