//! Names the routines of the compiler's runtime library by what they do. No bytes of any library are compared.

mod c_library;
mod devices;
mod probe;
mod results;

use std::collections::{BTreeMap, BTreeSet};

use dos::Machine;

use crate::code::{Routine, Routines, reachable};
use crate::decode::{Far, Flow, Op};
use crate::observe::Observations;
use crate::references::References;
use probe::Bench;
pub use results::Seed;

/// A longer routine is not called with test arguments.
const MAX_PROBED: usize = 250;
/// A longer routine does more than give a random number.
const MAX_GENERATOR: usize = 60;
/// A segment is a unit of the library if this share of its routines has been recognised, and at least two.
const UNIT_SHARE: f64 = 0.1;

pub struct Runtime {
    /// By the linear address of the routine. Several routines may have the same name.
    pub names: BTreeMap<u32, &'static str>,
    pub seed: Option<Seed>,
    /// The routines that are not the game's own: those with a name, the rest of their units, and drivers.
    library: BTreeSet<u32>,
}

impl Runtime {
    pub fn find(
        routines: &Routines,
        references: &BTreeMap<u32, References>,
        seen: &Observations,
        start: &Machine,
    ) -> Runtime {
        let bench = Bench::new(start, seen);
        let mut names = devices::graphics(routines);
        let graphics: Vec<u32> = names.keys().copied().collect();
        let mut seeds = Vec::new();
        for (address, routine) in routines {
            let used = &references[address];
            let is_pure = used.services.is_empty()
                && used.ports.is_empty()
                && routine.ops.len() <= MAX_PROBED
                && !routine.entry.is_in_overlay();
            let seed = if is_pure { generator(&bench, routine, used) } else { None };
            seeds.extend(seed.map(|seed| (seen.count(*address) as u64, seed)));
            let name =
                seed.map(|seed| if results::is_rand(&bench, routine, seed) { "rand" } else { "next_random" });
            let name = name.or_else(|| devices::name(routine, used));
            if let Some(name) = name.or_else(|| is_pure.then(|| results::name(&bench, routine))?) {
                names.entry(*address).or_insert(name);
            }
        }
        let seed = seeds.into_iter().max_by_key(|(calls, _)| *calls).map(|(_, seed)| seed);
        let mut runtime = Runtime { names, seed, library: BTreeSet::new() };
        runtime.name_users_of_seed(routines, references);
        runtime.find_library(routines, references, &graphics, seen);
        runtime
    }

    pub fn is_library(&self, routine: u32) -> bool {
        self.library.contains(&routine)
    }

    fn name_users_of_seed(&mut self, routines: &Routines, references: &BTreeMap<u32, References>) {
        let Some(seed) = self.seed else { return };
        for (address, routine) in routines.iter().filter(|(_, routine)| routine.ops.len() <= MAX_GENERATOR) {
            let (used, name) = (&references[address], self.names.get(address).copied());
            let sets_seed = used.globals.iter().any(|access| access.writes && access.at == seed.at);
            // Turbo Pascal's Random begins by calling the generator.
            let first_callee =
                routine.calls.first().filter(|(site, _)| site == address).map(|(_, callee)| callee);
            let draws = first_callee.and_then(|callee| self.names.get(callee)) == Some(&"next_random");
            let name = match routine.convention() {
                Some((true, 2)) if draws => "random",
                Some((true, 0)) if draws => "random_real",
                _ if sets_seed && matches!(name, Some("get_time" | "read_ticks")) => "randomize",
                _ if sets_seed && name.is_none() && routine.ops.len() <= 8 => "set_seed",
                _ => continue,
            };
            self.names.insert(*address, name);
        }
    }

    fn find_library(
        &mut self,
        routines: &Routines,
        references: &BTreeMap<u32, References>,
        graphics: &[u32],
        seen: &Observations,
    ) {
        let mut segments: BTreeMap<u16, Vec<u32>> = BTreeMap::new();
        routines
            .iter()
            .for_each(|(address, it)| segments.entry(it.entry.segment).or_default().push(*address));
        self.library.extend(turbo_c_library(routines, seen));
        // The entry point's segment is never a unit of the library as a whole. Nor is one that is never called from
        // outside, such as that of a program which an unpacker jumps to, or which another program starts.
        let called = segments_called_from_outside(routines);
        segments
            .retain(|segment, _| *segment != seen.tree.nodes[1].entry.segment && called.contains(segment));
        for members in segments.values() {
            let named = members.iter().filter(|member| self.names.contains_key(member)).count();
            let terminates = |member: &u32| references[member].services.contains_key(&(0x21, 0x4C));
            let is_system = named > 0 && members.iter().any(terminates);
            let has = |name| members.iter().any(|member| self.names.get(member) == Some(&name));
            let is_crt = has("key_pressed") && has("read_key");
            if is_system || is_crt || named >= 2 && named as f64 >= UNIT_SHARE * members.len() as f64 {
                self.library.extend(members);
            }
        }
        self.library.extend(self.names.keys());
        self.library.extend(reachable(routines, graphics.iter().copied()));
        // A segment that only the library calls is a driver, or a lower layer of a unit.
        let mut callers: BTreeMap<u16, Vec<u32>> = BTreeMap::new();
        for (address, routine) in routines {
            let called = routine.callees().into_iter().map(|callee| routines[&callee].entry.segment);
            for segment in called.filter(|segment| *segment != routine.entry.segment) {
                callers.entry(segment).or_default().push(*address);
            }
        }
        let only_library_calls = |library: &BTreeSet<u32>, segment: &u16| {
            callers.get(segment).is_some_and(|callers| callers.iter().all(|it| library.contains(it)))
        };
        while let Some(segment) = segments.keys().copied().find(|it| only_library_calls(&self.library, it)) {
            self.library.extend(segments.remove(&segment).unwrap_or_default());
        }
    }
}

/// A jump does not count, and nor does asking DOS to run a program.
fn segments_called_from_outside(routines: &Routines) -> BTreeSet<u16> {
    let mut segments = BTreeSet::new();
    for routine in routines.values() {
        let hands_over = |site: &u32| {
            let index = routine.ops.binary_search_by_key(site, Op::address);
            index.is_ok_and(|index| {
                matches!(routine.ops[index].flow, Flow::Jump(_) | Flow::IndirectJump | Flow::Interrupt(0x21))
            })
        };
        let callees =
            routine.calls.iter().filter(|(site, _)| !hands_over(site)).map(|(_, callee)| &routines[callee]);
        segments.extend(callees.map(|it| it.entry.segment).filter(|it| *it != routine.entry.segment));
    }
    segments
}

/// The seed, if the routine is a random number generator. The seed is the lowest word that it writes.
fn generator(bench: &Bench, routine: &Routine, used: &References) -> Option<Seed> {
    let written: BTreeSet<Far> =
        used.globals.iter().filter(|it| it.writes && it.bytes == 2).map(|it| it.at).collect();
    let is_small = routine.ops.len() <= MAX_GENERATOR && written.len() <= 2;
    results::generator(bench, routine, *written.first().filter(|_| is_small)?)
}

/// The routines of Turbo C's library that are in the entry point's segment. The linker puts the start-up code first
/// there, then the program's own modules if they share that segment, and then the library. Of the routines that the
/// start-up code calls, `main` takes the longest, and those after it are the library's.
fn turbo_c_library(routines: &Routines, seen: &Observations) -> Vec<u32> {
    // The start-up code begins the data segment with the compiler's name.
    const COMPILERS: [&[u8]; 3] = [b"Turbo-C", b"Turbo C", b"Borland C"];
    let name = &seen.memory[dos::linear(seen.data_segment, 4) as usize..];
    let start = &seen.tree.nodes[1];
    let callees =
        || start.children.iter().map(|child| &seen.tree.nodes[*child]).filter(|it| it.entry.is_in_program());
    let main = callees().max_by(|a, b| a.clocks.total_cmp(&b.clocks));
    let Some(main) = main.filter(|_| COMPILERS.iter().any(|compiler| name.starts_with(compiler))) else {
        return Vec::new();
    };
    let first = match main.entry.segment == start.entry.segment {
        true => callees().map(|callee| callee.entry).filter(|entry| *entry > main.entry).min(),
        false => Some(start.entry.with_offset(start.entry.offset.saturating_add(1))),
    };
    let later = first.into_iter().flat_map(|first| routines.range(first.linear()..));
    later
        .filter(|(_, routine)| routine.entry.segment == start.entry.segment)
        .map(|(address, _)| *address)
        .collect()
}
