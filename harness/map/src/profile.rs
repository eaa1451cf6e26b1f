//! Writes what was found as a profile. The format is in `docs/guide/profiles.md`.

use std::collections::{BTreeMap, BTreeSet};

use godmom_core::address::{Address, Location};
use godmom_core::input::Input;
use godmom_core::keys::Key;
use godmom_core::profile::layout::Type;
use godmom_core::profile::{Condition, SetupValue};
use godmom_core::script::Command;
use godmom_core::time::time_at;
use iced_x86::{Mnemonic, Register};

use crate::analysis::Analysis;
use crate::code::span;
use crate::decode::{Far, Op};
use crate::state::Place;
use crate::step::Step;

/// The keys that a program knows by a code that is not a letter or a digit, as `read_key` returns it.
const KEY_CODES: [(u16, &str); 6] =
    [(13, "Enter"), (32, "Space"), (72, "Up"), (75, "Left"), (77, "Right"), (80, "Down")];
/// A profile may be 1 MiB long, and these bounds keep it well below that.
const MAX_VARIABLES: usize = 2000;
const MAX_SYMBOLS: usize = 10_000;

/// Adds a line to a `Vec<String>`, with the arguments of `format!`.
macro_rules! put {
    ($lines:expr, $($format:tt)+) => { $lines.push(format!($($format)+)) };
}

pub fn write(analysis: &Analysis) -> String {
    let (program, mut lines) = (analysis.program, Vec::new());
    put!(lines, "# Written by `godmom map`.\nformat = 1\nname = {}", quoted(analysis.title()));
    put!(lines, "sha256 = \"{}\"", program.sha256);
    match &analysis.recording.start {
        machine if machine.model() == dos::Model::Ibm5150 => put!(lines, "machine = \"5150\""),
        machine => put!(lines, "mhz = {}", machine.clock_hz() as f64 / 1e6),
    }
    if analysis.recording.start.model() == dos::Model::Intel80286 {
        put!(lines, "machine = \"286\"");
    }
    put!(lines, "video = \"{}\"", analysis.video());
    if let Some(step) = &analysis.step {
        for part in [startup, points, state, setup, clock, fuzz] {
            part(analysis, step, &mut lines);
        }
    }
    put!(lines, "\n[symbols]");
    // An overlay's routines have no fixed address, but the entries of its stub have.
    let routines = analysis.routines.iter().filter(|(_, routine)| !routine.entry.is_in_overlay());
    let routines =
        routines.map(|(address, routine)| (&analysis.names[address], analysis.location(routine.entry)));
    let others = analysis.symbols.iter().map(|(name, at)| (name, *at)).filter(|(name, at)| {
        let address = at.linear(analysis.seen.load_segment);
        analysis.known.get(&address) == Some(name) && !analysis.routines.contains_key(&address)
    });
    let mut listed = BTreeSet::new();
    for (name, at) in routines.chain(others).filter(|(name, _)| listed.insert(*name)).take(MAX_SYMBOLS) {
        put!(lines, "{} = \"{at}\"", if is_word(name) { name.clone() } else { quoted(name) });
    }
    lines.join("\n") + "\n"
}

fn is_word(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The inputs that came before the first step, at their times.
fn startup(analysis: &Analysis, _: &Step, lines: &mut Vec<String>) {
    let (recording, mut script, mut now) =
        (analysis.recording, String::new(), analysis.recording.start.clock());
    let early = recording.inputs().take_while(|(clock, _)| Some(*clock) < analysis.state.first_step);
    let time = |clock| time_at(clock, recording.start.clock_hz());
    // Writes to memory are left out, because most are start conditions that the next run chooses for itself.
    for (clock, input) in early.filter(|(_, input)| !matches!(input, Input::Poke { .. } | Input::Stdin(_))) {
        if clock > now {
            script += &format!("{}\n", Command::Wait(time(clock) - time(now)));
        }
        script += &format!("{}\n", Command::Input(input.clone()));
        now = clock;
    }
    if !script.is_empty() {
        put!(lines, "startup = \"\"\"\n{script}\"\"\"");
    }
}

fn points(analysis: &Analysis, step: &Step, lines: &mut Vec<String>) {
    let at = |at: Far| analysis.location(at);
    put!(lines, "\n# The run had {} steps.\n[step]", analysis.state.steps);
    put!(lines, "begin = \"{}\"\nend = \"{}\"", at(step.begin), at(step.end));
    for (begin, end, passes) in &step.alternatives {
        put!(
            lines,
            "# Another loop, with about {passes} passes: begin = \"{}\", end = \"{}\"",
            at(*begin),
            at(*end)
        );
    }
}

/// The address and the type of the level, and where it is set, if the run's own profile says so. A run cannot show which
/// variable that is, and a script that chooses a level must still work.
fn level(analysis: &Analysis) -> Option<(String, Location)> {
    let profile = analysis.program.profile.as_ref()?;
    let setup = profile.setup.iter().find(|it| matches!(it.value, SetupValue::From(Condition::Level)))?;
    let field = profile.state.iter().find(|field| field.name == setup.field)?;
    let (Address::Fixed(at), Type::Integer { size, plus, .. }) = (field.at, &field.kind) else { return None };
    Some((format!("at = \"{at}\", type = \"u{}\", plus = {plus}", size * 8), setup.at))
}

fn state(analysis: &Analysis, _: &Step, lines: &mut Vec<String>) {
    put!(lines, "\n# Candidates: what the steps changed. The types are guesses.\n[state]");
    if let Some(seed) = analysis.runtime.seed {
        put!(lines, "seed = {{ at = \"{}\", type = \"u{}\" }}", analysis.location(seed.at), seed.bytes * 8);
    }
    if let Some((field, _)) = level(analysis) {
        put!(lines, "level = {{ {field} }}");
    }
    let is_generated = |name: &str| {
        name == "seed" && analysis.runtime.seed.is_some()
            || name == "level" && level(analysis).is_some()
            || name.starts_with("var_")
            || name.starts_with("local_")
    };
    for variable in analysis.state.variables.iter().take(MAX_VARIABLES) {
        let (name, at) = match variable.place {
            Place::Global(at) => {
                let is_free = |name: &&String| is_word(name) && !is_generated(name);
                let (name, at) = (analysis.known.get(&at.linear()).filter(is_free), analysis.location(at));
                (name.cloned().unwrap_or_else(|| format!("var_{:04x}", at.offset)), at.to_string())
            }
            Place::Local(offset @ ..0) => (format!("local_{:02x}", -offset), format!("ss:bp-{:X}", -offset)),
            Place::Local(offset) => (format!("local_above_{offset:02x}"), format!("ss:bp+{offset:X}")),
        };
        let skip = variable.skip.map(|reason| format!(", skip = \"{reason}\"")).unwrap_or_default();
        put!(lines, "{name} = {{ at = \"{at}\", type = \"{}\"{skip} }}", variable.kind);
    }
}

fn setup(analysis: &Analysis, step: &Step, lines: &mut Vec<String>) {
    let seed = analysis.runtime.seed.map(|_| ("seed", analysis.location(step.begin)));
    for (name, at) in seed.into_iter().chain(level(analysis).map(|(_, at)| ("level", at))) {
        put!(lines, "\n[[setup]]\nat = \"{at}\"\nset = \"{name}\"\nfrom = \"{name}\"");
    }
    // The times of the start-up script hold only if delays are as long as they were in the run.
    for delay in analysis.program.profile.iter().flat_map(|profile| &profile.delays) {
        if analysis.runtime.names.get(&delay.at.linear(analysis.seen.load_segment)) == Some(&"delay") {
            put!(lines, "\n[[delays]]\nat = \"{}\"\nmilliseconds = \"ss:sp+4\"", delay.at);
            put!(lines, "most_clocks = {}", delay.most_clocks);
        }
    }
}

fn clock(analysis: &Analysis, step: &Step, lines: &mut Vec<String>) {
    let readings: BTreeMap<_, _> = step.readings.iter().map(|reading| (reading.at, reading.value)).collect();
    for (number, (at, value)) in (1..).zip(readings) {
        put!(lines, "\n[[clock]]\nname = \"clock_{number}\"\nat = \"{}\"", analysis.location(at));
        lines.extend(value.map(|value| format!("value = \"{value}\"")));
    }
}

fn fuzz(analysis: &Analysis, step: &Step, lines: &mut Vec<String>) {
    let weights = keys(analysis, step).into_iter().map(|(key, weight)| format!("{key} = {weight}"));
    put!(lines, "\n[fuzz]\nkeys = {{ {} }}\nrules = [", Vec::from_iter(weights).join(", "));
    // Each range is a run of routines with no other routine between them.
    let routines = Vec::from_iter(&analysis.routines);
    let is_rule =
        |address: &u32| step.rules.contains(address) && !analysis.routines[address].entry.is_in_overlay();
    let runs =
        routines.chunk_by(|a, b| is_rule(a.0) == is_rule(b.0) && a.1.entry.segment == b.1.entry.segment);
    let mut ranges = Vec::new();
    for run in runs.filter(|run| is_rule(run[0].0)) {
        let (first, end) = (run[0].1.entry, run.iter().map(|(_, routine)| span(&routine.ops).end).max());
        ranges.extend(end.map(|end| (first, Far::within(first.segment, end))));
    }
    // A game may have all its rules in the routine of its main loop.
    let routine = &analysis.routines[&step.routine];
    if ranges.is_empty() && !routine.entry.is_in_overlay() {
        ranges.push((routine.entry, Far::within(routine.entry.segment, span(&routine.ops).end)));
    }
    for (start, end) in ranges {
        put!(lines, "    [\"{}\", \"{}\"],", analysis.location(start), analysis.location(end));
    }
    put!(lines, "]");
}

/// The keys that were pressed during play, weighted by how often, and those that the steps test for after `read_key`.
/// Esc is left out, because it usually ends the game.
fn keys(analysis: &Analysis, step: &Step) -> BTreeMap<Key, u16> {
    let mut weights: BTreeMap<Key, u16> = BTreeMap::new();
    for (clock, input) in analysis.recording.inputs() {
        if let Input::Key(event) = input
            && event.pressed
            && Some(clock) >= analysis.state.first_step
        {
            let weight = weights.entry(event.key).or_insert(1);
            *weight = weight.saturating_add(1);
        }
    }
    let reads_key = |callee: &u32| analysis.runtime.names.get(callee) == Some(&"read_key");
    let routines = step.rules.iter().chain([&step.routine]).map(|address| &analysis.routines[address]);
    for routine in routines.filter(|routine| routine.callees().iter().any(reads_key)) {
        let is_byte = |op: &&Op| {
            op.register(0) == Some(Register::AL) || op.operand.is_some_and(|operand| operand.size == 1)
        };
        let tests = routine.ops.iter().filter(|op| op.is(Mnemonic::Cmp)).filter(is_byte);
        for code in tests.filter_map(|op| op.immediate()) {
            let letter =
                u8::try_from(code).ok().filter(u8::is_ascii_alphabetic).map(|it| char::from(it).to_string());
            let name = KEY_CODES.iter().find(|(known, _)| *known == code).map(|(_, name)| (*name).to_owned());
            if let Some(key) = name.or(letter).and_then(|name| name.parse().ok()) {
                weights.entry(key).or_insert(1);
            }
        }
    }
    weights.retain(|key, _| key.to_string() != "Esc");
    weights
}
