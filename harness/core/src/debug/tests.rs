//! The debugger against plain runs of a small program that waits, halts, draws and writes a file.

use dos::{Breakpoints, BusCycle, CycleKind, Observer, ServiceCall};
use iced_x86::code_asm::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::program::{Program, StartConditions};

const ROUNDS: u16 = 12;
const CLOCK_HZ: u64 = 4_000_000;
const PROFILE: &str = r#"
    format = 1
    symbols = { round = "0000:0310", scratch = "0000:0320", buffer = "0000:0330" }
    state.round = { at = "round", type = "u16" }
"#;

fn assemble() -> Result<Vec<u8>> {
    const NAME: u32 = 0x400;
    const ROUND: u32 = 0x410;
    const SCRATCH: u32 = 0x420;
    const BUFFER: u32 = 0x430;
    const BIOS_TICKS: u32 = 0x46C;
    let mut a = CodeAssembler::new(16)?;
    let [mut round, mut paint, mut inner, mut wait] = [(); 4].map(|()| a.create_label());
    let dos = |a: &mut CodeAssembler, function: u32, count: u32, address: u32| {
        a.mov(ax, function << 8)?;
        a.mov(cx, count)?;
        a.mov(dx, address)?;
        a.int(0x21)
    };
    a.mov(word_ptr(NAME), u32::from(b'F'))?;
    // A timer tick every 4,096 of its clocks.
    for (port, value) in [(0x43, 0x34), (0x40, 0x00), (0x40, 0x10)] {
        a.mov(al, value)?;
        a.out(port, al)?;
    }
    a.set_label(&mut round)?;
    a.inc(word_ptr(ROUND))?;
    dos(&mut a, 0x3C, 0, NAME)?;
    a.mov(bx, ax)?;
    dos(&mut a, 0x40, 2, ROUND)?;
    dos(&mut a, 0x42, 0, 0)?;
    dos(&mut a, 0x3F, 2, BUFFER)?;
    dos(&mut a, 0x3E, 0, 0)?;
    a.push(bx)?;
    a.call(paint)?;
    a.hlt()?;
    a.xor(ax, ax)?;
    a.mov(es, ax)?;
    a.mov(si, word_ptr(BIOS_TICKS).es())?;
    a.set_label(&mut wait)?;
    a.mov(word_ptr(SCRATCH), si)?;
    a.cmp(si, word_ptr(BIOS_TICKS).es())?;
    a.je(wait)?;
    a.cmp(word_ptr(ROUND), u32::from(ROUNDS))?;
    a.jb(round)?;
    dos(&mut a, 0x4C, 0, 0)?;

    a.set_label(&mut paint)?;
    a.push(bp)?;
    a.mov(bp, sp)?;
    a.sub(sp, 6)?;
    a.call(inner)?;
    a.mov(sp, bp)?;
    a.pop(bp)?;
    a.ret_1(2)?;
    a.set_label(&mut inner)?;
    a.push(es)?;
    a.mov(ax, 0xB800)?;
    a.mov(es, ax)?;
    a.mov(ax, word_ptr(ROUND))?;
    a.xor(di, di)?;
    a.mov(cx, 1500)?;
    a.rep().stosw()?;
    a.pop(es)?;
    a.ret()?;
    Ok(a.assemble(0x100)?)
}

fn session(clock_hz: u64) -> Session {
    let program = Program::parse("", "T.COM", &assemble().unwrap(), &[])
        .unwrap()
        .with_profile("", PROFILE, &[])
        .unwrap();
    let mut config = program.config();
    config.clock_hz = clock_hz;
    Session::power_on(&program, &config, &[], StartConditions::default()).unwrap()
}

impl Frontend for String {
    fn print(&mut self, line: &str) -> Result<()> {
        *self += &format!("{line}\n");
        Ok(())
    }
}

impl Debugger {
    /// With snapshots so close together that they have to be thinned.
    fn sample() -> Debugger {
        let mut debugger =
            Debugger::open(DebugTarget::new(session(CLOCK_HZ)), None, Some(Duration::from_secs(1))).unwrap();
        debugger.timeline.snapshot_every(5_000);
        debugger
    }

    /// The output of the last of the commands, which are separated by semicolons.
    #[track_caller]
    fn run_lines(&mut self, commands: &str) -> String {
        let mut output = String::new();
        for line in commands.split(';') {
            output.clear();
            self.execute(line, &mut output).unwrap_or_else(|error| panic!("{line}: {error:#}"));
        }
        output
    }

    fn guest_file(&self) -> Option<Vec<u8>> {
        Some(self.machine().drive().file(&dos::drive::Path::new("F")?)?.to_vec())
    }

    /// A new machine that has run straight to the present moment.
    fn straight_run(&self) -> Machine {
        let (mut machine, now) = (session(CLOCK_HZ).machine, self.timeline.clock());
        for (clock, change) in self.timeline.history.changes.iter().filter(|(clock, _)| *clock <= now) {
            machine.run(*clock, &Breakpoints::default());
            change.apply(&mut machine);
        }
        machine.run(now, &Breakpoints::default());
        machine
    }
}

/// The clock before each instruction or service that writes an address, found by looking at every one.
struct Writes {
    address: u32,
    began: u64,
    clocks: Vec<u64>,
}

impl Writes {
    fn to(place: &str, clock_hz: u64) -> Vec<u64> {
        let address = address::MemoryRegion::parse(place, &Debugger::sample().scope())
            .unwrap()
            .addresses()
            .next()
            .unwrap();
        let mut writes = Writes { address, began: 0, clocks: Vec::new() };
        session(clock_hz).machine.run_observed(u64::MAX, &mut writes);
        writes.clocks.dedup();
        writes.clocks
    }
}

impl Observer for Writes {
    fn instruction(&mut self, machine: &Machine) {
        self.began = machine.clock();
    }

    fn bus_cycle(&mut self, cycle: &BusCycle) {
        let bytes = cycle.address..cycle.address + u32::from(cycle.bytes);
        if cycle.kind == CycleKind::MemoryWrite && bytes.contains(&self.address) {
            self.clocks.push(self.began);
        }
    }

    fn service(&mut self, call: &ServiceCall) {
        if call.accesses.iter().any(|access| access.written && access.address == self.address) {
            self.clocks.push(self.began);
        }
    }
}

fn any_command() -> impl Strategy<Value = String> {
    prop_oneof![
        (1..300).prop_map(|count| format!("step {count}")),
        (1..300).prop_map(|count| format!("back {count}")),
        (1..20).prop_map(|count| format!("next {count}")),
        (1..20).prop_map(|count| format!("reverse-next {count}")),
        (0..600_000).prop_map(|clock| format!("goto clock {clock}")),
        (0..5).prop_map(|round| format!("set round = {round}")),
        any::<u16>().prop_map(|value| format!("set si = {value}")),
        prop::sample::select(
            &["key a", "down b", "frame", "reverse-frame", "writer buffer", "c", "rc", "services"][..]
        )
        .prop_map(str::to_owned),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(1992),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn forwards_then_backwards_restores_the_whole_machine(start in 0..300_000_u64, count in 1..1500) {
        let mut debugger = Debugger::sample();
        debugger.run_lines(&format!("down a; goto clock {start}; step"));
        let (before, file) = (debugger.machine().clone(), debugger.guest_file());
        debugger.run_lines(&format!("step {count}"));
        let after = debugger.machine().clone();
        debugger.run_lines(&format!("back {count}"));
        prop_assert!(*debugger.machine() == before && before != after);
        prop_assert_eq!(debugger.guest_file(), file);
        debugger.run_lines(&format!("step {count}"));
        prop_assert!(*debugger.machine() == after);
    }

    #[test]
    fn however_a_moment_is_reached_it_is_that_of_a_straight_run(commands in prop::collection::vec(any_command(), 1..12)) {
        let mut debugger = Debugger::sample();
        debugger.run_lines("watch 0xB8100");
        for command in commands {
            if debugger.timeline.exit_code().is_some() {
                debugger.run_lines("back");
            }
            debugger.run_lines(&command);
            prop_assert!(*debugger.machine() == debugger.straight_run(), "after {}", command);
        }
    }

    #[test]
    fn the_guests_file_rewinds(rounds in prop::collection::vec(1..ROUNDS, 1..4)) {
        let mut debugger = Debugger::sample();
        debugger.run_lines("continue");
        prop_assert_eq!(debugger.guest_file().unwrap(), ROUNDS.to_le_bytes());
        for round in rounds {
            debugger.run_lines(&format!("delete all; continue; watch round if round == {}; rc", round + 1));
            prop_assert_eq!(debugger.guest_file().unwrap(), round.to_le_bytes());
        }
        debugger.run_lines("goto start");
        prop_assert_eq!(debugger.guest_file(), None);
    }

    #[test]
    fn the_last_writer_is_the_one_that_a_search_of_everything_finds(
        clock in 0..600_000_u64,
        place in prop::sample::select(&["round", "scratch", "buffer", "0xB8800", "@0040:006c"][..]),
    ) {
        let mut debugger = Debugger::sample();
        debugger.run_lines(&format!("goto clock {clock}"));
        let now = debugger.timeline.clock();
        debugger.run_lines(&format!("writer {place}"));
        let expected = Writes::to(place, CLOCK_HZ).into_iter().rfind(|clock| *clock < now);
        prop_assert_eq!(debugger.timeline.clock(), expected.unwrap_or(now));
    }

    #[test]
    fn the_index_finds_what_watching_everything_finds(
        commands in prop::collection::vec(any_command(), 0..8),
        clock in 0..600_000_u64,
        stop in prop::sample::select(&[
            "watch buffer", "watch 0xB8800", "watch ds:400", "watch round", "watch @0040:001c", "break cs:100", "break cs:106",
        ][..]),
    ) {
        // No write reaches the ROM, but the index cannot tell, so watching that too turns it off.
        let [indexed, plain] = ["echo", "watch F000:0000"].map(|more| {
            let mut debugger = Debugger::sample();
            debugger.timeline.snapshot_every(2_000);
            for command in &commands {
                debugger.run_lines(&format!("back; {command}"));
            }
            debugger.run_lines(&format!("goto clock {clock}; {stop}; {more}"));
            [(); 3].map(|()| debugger.run_lines("rc"))
        });
        prop_assert_eq!(indexed, plain);
    }
}

#[test]
fn a_search_replays_only_the_periods_that_may_hold_a_match() {
    let mut debugger = Debugger::sample();
    debugger.timeline.snapshot_every(2_000);
    debugger.run_lines("continue");
    // The program writes its file's name once, with its first instruction.
    for (stop, expected) in [("watch ds:400", 1), ("break cs:106", 1), ("watch ds:500", 0)] {
        debugger.run_lines(&format!("delete all; goto start; {stop}"));
        assert_eq!(
            debugger.timeline.periods_to_search(&debugger.breakpoints.conditions()).len(),
            expected,
            "{stop}"
        );
    }
    debugger.run_lines("delete all; rwatch ds:500");
    assert!(debugger.timeline.periods_to_search(&debugger.breakpoints.conditions()).len() > 50);
}

#[test]
fn the_writes_between_two_moments_are_those_of_a_straight_run() {
    let mut debugger = Debugger::sample();
    debugger.run_lines("goto clock 20000");
    let from = debugger.timeline.clock();
    debugger.run_lines("goto clock 150000");
    let (to, before) = (debugger.timeline.clock(), debugger.machine().clone());
    // The wait loop writes the same value to `scratch` again and again.
    let region = MemoryRegion::parse("scratch", &debugger.scope()).unwrap();
    let expected = Writes::to("scratch", CLOCK_HZ).iter().filter(|clock| (from..to).contains(clock)).count();
    assert!(expected > usize::from(ROUNDS));
    assert_eq!(debugger.writes_between(from, to, region).unwrap().len(), expected);
    assert!(*debugger.machine() == before);
}

#[test]
fn a_watchpoint_sees_every_write_although_wait_loops_are_skipped() {
    const FAST: u64 = 5 * CLOCK_HZ;
    for (place, skips) in [("scratch", false), ("buffer", true), ("@0040:006c", true)] {
        let mut debugger = Debugger::open(DebugTarget::new(session(FAST)), None, None).unwrap();
        let output = debugger.run_lines(&format!("watch {place} log; continue"));
        assert_eq!(output.matches("Log 1").count(), Writes::to(place, FAST).len(), "{place}");
        assert_eq!(debugger.machine().clocks_skipped() > 0, skips, "{place}");
    }
}

#[test]
fn the_call_stack_is_the_one_that_calls_and_returns_have_built() {
    let (mut debugger, mut stack) = (Debugger::sample(), Vec::new());
    let mut deepest = 0;
    for _ in 0..400 {
        let (is_interrupted, machine) = (debugger.timeline.interrupt_due(), debugger.machine());
        let decoded = disassemble::Decoded::at(machine, symbols::Far::code(&machine.registers()));
        let found: Vec<_> = unwind::callers(machine).iter().rev().map(|frame| frame.resumes).collect();
        let in_rom = decoded.at.segment >= symbols::FIRST_FIXED_SEGMENT;
        assert!(found == stack || in_rom && found.starts_with(&stack), "{found:X?} at {:X?}", decoded.at);
        deepest = deepest.max(found.len());
        match is_interrupted || in_rom {
            false if decoded.is_call() => stack.push(decoded.following()),
            false if decoded.return_bytes().is_some() => _ = stack.pop(),
            _ => {}
        }
        debugger.run_lines("step");
    }
    assert!(deepest >= 3, "an interrupt came within the inner routine");
}

#[test]
fn stepping_over_and_out_is_undone_in_reverse() {
    let mut debugger = Debugger::sample();
    assert!(debugger.run_lines("watch 0xB8000; continue; delete 1; finish").contains("mov sp, bp"));
    assert!(debugger.run_lines("finish").contains("hlt"));
    let after = debugger.timeline.clock();
    assert!(debugger.run_lines("reverse-next").contains("call "));
    let before = debugger.timeline.clock();
    debugger.run_lines("next");
    assert_eq!(debugger.timeline.clock(), after);
    debugger.run_lines("back; reverse-finish");
    assert_eq!(debugger.timeline.clock(), before);
}

#[test]
fn breakpoints_on_interrupts_ports_and_reads_say_what_happened() {
    for (commands, expected) in [
        ("break int 21 if ah == 0x40", "Breakpoint 1: interrupt 21 entered by"),
        ("break int 8", "interrupt 08 entered by a hardware interrupt"),
        ("break out 40..41 if value != 0", "0x10 written to port 40 by"),
        ("rwatch buffer..buffer+f; break port 43", "Breakpoint 2: 0x34 written to port 43"),
        ("watch buffer", "buffer written, 0x00 -> 0x01, by the service `read file`"),
        ("awatch round if round == 3", "round written, 2 -> 3, by"),
        ("rwatch round+1; break in 40", "Watchpoint 1: round read as 1 by"),
        ("watch round if 1 / (round - 1)", "its condition failed: 1 / 0 has no value"),
        ("watch round; disable 1", "The program has ended with code 0."),
    ] {
        let output = Debugger::sample().run_lines(&format!("{commands}; continue"));
        assert!(output.contains(expected), "{commands}: {output}");
    }
}

#[test]
fn an_edit_is_part_of_the_history_until_an_earlier_one_replaces_it() {
    let mut debugger = Debugger::sample();
    debugger.run_lines("step 3; poke scratch 2A; step 3; back 4");
    assert_eq!(debugger.run_lines("p byte[scratch]"), "byte[scratch] = 0 (0x0)\n");
    assert!(debugger.run_lines("step; x scratch 2").contains(" 2A*00 "));
    assert!(debugger.run_lines("who scratch").contains("by a poke"));
    assert!(
        debugger.run_lines("back; set ch = -1; step 4; p cx >> 8 | byte[scratch] << 8").ends_with("(0xFF)\n")
    );
}

#[test]
fn searches_narrow_down_to_a_counter() {
    let mut debugger = Debugger::sample();
    debugger.run_lines("watch round; c; c; mark; c; changed up; step 5; narrow changed not");
    assert!(debugger.run_lines("c; narrow word 4").ends_with("04  round\nFound 1.\n"));
    assert!(debugger.run_lines("changed since start in round 2").contains("00 -> 04  round"));
    assert!(debugger.run_lines("find bytes cd ?? 89 c3 in cs:100 256").ends_with("Found 1.\n"));
    assert!(debugger.run_lines("find text \"F\" in ds:400..ds:40F").ends_with("Found 1.\n"));
}

#[test]
fn expressions_bind_as_in_rust() {
    let mut debugger = Debugger::sample();
    for (text, value) in [
        ("1 + 2 * 3 - 4", 3),
        ("6 & 3 == 2", 1),
        ("1 << 2 + 1 <= 8 && !0", 1),
        ("0 && 1 / 0 || ~0 < -0", 1),
        ("0x10 + 10h - (10 - 4 - 3)", 29),
        ("word[CS:IP] % 256 ^ if", 0xC6),
    ] {
        assert!(
            debugger.run_lines(&format!("print {text}")).ends_with(&format!("= {value} ({value:#X})\n")),
            "{text}"
        );
    }
}

#[test]
fn a_mistake_is_an_error_and_changes_nothing() {
    let mut debugger = Debugger::sample();
    for (line, message) in [
        ("cont", "`cont` is not a command"),
        ("break rond", "no symbol or field `rond`"),
        ("break 1234", "not an address"),
        ("break round iff 1", "not a place"),
        ("break round if", "a value is missing"),
        ("break round if ax = 1", "expected an operator at `= 1`"),
        ("break round if rond", "no register or field `rond`"),
        ("break int 100", "up to FF"),
        ("watch round.x", "no field `round.x`"),
        ("watch round.", "no field `round.`"),
        ("watch 0xFFFFF 2", "from 1 to 1"),
        ("watch buffer..round", "ends before it begins"),
        ("print scratch", "write byte[scratch]"),
        ("set al = 256", "256 is not from -128 to 255"),
        ("set clock = 1", "cannot be set"),
        ("poke F000:0000 00", "ROM"),
        ("step 0", "from 1 to"),
        ("finish now", "is written `finish`"),
        ("steps", "no profile that says where its steps are"),
        ("delete 1", "no breakpoint"),
        ("down Nokey", "Nokey"),
        ("log everything", "not instructions, bus or services"),
        ("who pixel 9999 0", "no pixel"),
        ("map", "[map]"),
    ] {
        let error = format!("{:#}", debugger.execute(line, &mut String::new()).unwrap_err());
        assert!(error.contains(message), "{line}: {error}");
    }
    assert!(debugger.breakpoints.all.is_empty() && *debugger.machine() == session(CLOCK_HZ).machine);
}

#[test]
fn help_and_the_manual_name_every_command() {
    let (help, manual) =
        (Debugger::sample().run_lines("help"), include_str!("../../../../docs/guide/debugger.md"));
    for name in commands::all().flat_map(|command| command.names) {
        assert!(help.contains(name), "{name}");
        assert!(["`", " "].iter().any(|end| manual.contains(&format!("`{name}{end}"))), "{name}");
    }
}
