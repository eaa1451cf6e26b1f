//! Every hardware trace, one test for each file: clock by clock on the interpreter, and by its final
//! state and clock on the fast path.
//!
//! The traces are looked for in `$GODMOM_VECTORS`, else in `../shared/cpu/vectors` beside the checkout.

#[path = "support/moo.rs"]
mod moo;
#[path = "support/replay.rs"]
mod replay;

use std::path::{Path, PathBuf};

use godmom_cpu::{Bus, Cache, Cpu, MEMORY_SIZE, Memory, linear};
use libtest_mimic::{Arguments, Failed, Trial};
use moo::HardwareTrace;
use replay::{Rig, TraceMismatch};

fn main() {
    let beside_checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/cpu/vectors");
    let chosen = std::env::var_os("GODMOM_VECTORS").map(PathBuf::from);
    let folder = chosen.clone().unwrap_or(beside_checkout);
    let trials = match moo::files(&folder) {
        Ok(files) if !files.is_empty() => files.into_iter().map(trial).collect(),
        _ => {
            let missing = move || Err(format!("no *.MOO.gz traces in {}", folder.display()).into());
            vec![Trial::test("hardware_traces", missing).with_ignored_flag(chosen.is_none())]
        }
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(path: PathBuf) -> Trial {
    let name = format!("hardware_traces::{}", path.file_name().unwrap_or_default().display());
    Trial::test(name, move || {
        let (mut rig, mut cache) = (Rig::new(), Cache::default());
        let mut ram = Ram(vec![0; MEMORY_SIZE].try_into().expect("the length is right"));
        moo::read(&path)?.iter().enumerate().try_for_each(|(index, trace)| {
            let stepped =
                rig.replay(trace).map_err(|(TraceMismatch::State(why) | TraceMismatch::Cycles(why))| why);
            // The first run records a superblock, and the second executes it.
            let both = stepped.and_then(|()| (0..2).try_for_each(|_| run_fast(trace, &mut ram, &mut cache)));
            both.map_err(|why| Failed::from(format!("test {index}, `{}`: {why}", trace.name)))
        })
    })
}

struct Ram(Box<Memory>);

impl Bus for Ram {
    fn memory(&self) -> &Memory {
        &self.0
    }

    fn memory_mut(&mut self) -> &mut Memory {
        &mut self.0
    }
}

/// A breakpoint on the next instruction leaves the traced one in a superblock of its own.
fn run_fast(trace: &HardwareTrace, ram: &mut Ram, cache: &mut Cache<Ram>) -> Result<(), String> {
    let (before, after) = (&trace.before, &trace.after);
    for &(address, byte) in &before.memory {
        ram.0[address as usize] = byte;
    }
    let mut cpu = Cpu::with_queue(&before.registers, &before.queue);
    let next = [linear(after.registers.cs, after.registers.ip)].into_iter().collect();
    // A jump to itself is at the breakpoint before it has run.
    while cpu.clock() == 0 {
        cpu.run(ram, 1_000_000, &next, cache);
    }
    let (chip, ours) = ((trace.clocks.len() as u64, after.registers), (cpu.clock(), cpu.registers()));
    if chip != ours {
        return Err(format!(
            "on the fast path, clocks or registers differ\n  chip {chip:04X?}\n  ours {ours:04X?}"
        ));
    }
    match after.memory.iter().find(|&&(address, byte)| ram.0[address as usize] != byte) {
        Some((address, _)) => Err(format!("on the fast path, memory at {address:05X} differs")),
        None => Ok(()),
    }
}
