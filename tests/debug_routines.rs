//! What the debugger knows of routines and names, on the tutorial's game.

use std::fs;

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox, project_file};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        routines_references_and_coverage_are_those_of_the_run_so_far,
        a_name_is_kept_until_it_is_replaced_or_forgotten,
        a_map_file_names_routines_and_variables,
        a_label_ends_where_its_routine_does,
        a_call_is_tried_on_a_copy,
        clocks_are_split_by_instruction_and_by_routine,
        the_stack_is_shown_by_bp_and_segments_by_the_image,
        memory_is_saved_and_reals_are_found,
        mistakes_are_named,
    ]
}

const MAP: &str =
    "  Address  Publics by Value\r\n\r\n 0000:0026  Random\r\n 0000:003F  _clamp\r\n 0012:0002  Basket\r\n";

fn catch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("CATCH.EXE", fs::read(project_file("examples/catch/CATCH.EXE")).unwrap())
        .write("CATCH.MAP", MAP);
    sandbox
}

/// Runs commands that are separated by semicolons.
fn debug(sandbox: &Sandbox, options: &str, commands: &str) -> Ran {
    sandbox.write("commands", commands.replace("; ", "\n"));
    sandbox.godmom(&format!("debug CATCH.EXE --commands commands {options}"))
}

/// The output of the last command, with single spaces between its words.
fn last(sandbox: &Sandbox, options: &str, commands: &str) -> Vec<String> {
    last_output(debug(sandbox, options, commands))
}

fn last_output(ran: Ran) -> Vec<String> {
    let stdout = ran.exits(0).stdout;
    let lines = stdout.rsplit("\n> ").next().unwrap().lines().skip(1);
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn routines_references_and_coverage_are_those_of_the_run_so_far() {
    let sandbox = catch();
    let last = |commands| last(&sandbox, "", commands);
    assert_eq!(last("functions").len(), 7);
    assert_eq!(last("wait 3; functions random"), ["0000:0026 next_random 25 bytes 2 calls library"]);
    assert_eq!(last("wait 1; xref sub_0000_003f"), ["0000:0083 sub_0000_0059+2A: call, has not run"]);
    assert_eq!(
        last("wait 1; functions; key Left; wait 1; xref sub_0000_003f"),
        ["0000:0083 sub_0000_0059+2A: call"]
    );
    assert_eq!(
        last("wait 2; xref ds:8 2"),
        ["0000:00A4 sub_0000_008c+18: write", "0000:00F1 sub_0000_00ba+37: read"]
    );
    assert_eq!(
        last("wait 1; key Left; wait 1; coverage 0000:0042"),
        [
            "0000:003F sub_0000_003f 81% 9 of 11 instructions",
            "Not run: 0000:004A..0000:004A",
            "Not run: 0000:0052..0000:0052"
        ]
    );
    // An edit at the same moment is another past.
    assert_eq!(
        last("until 0000:008C; coverage; set ip = 0x3F; step; coverage 0000:003F")[1],
        "Not run: 0000:0040..0000:0056"
    );
    assert!(
        last("wait 1; key Left; wait 1; coverage; goto start; coverage")
            .last()
            .unwrap()
            .contains(" 0% 0 of ")
    );
}

fn a_name_is_kept_until_it_is_replaced_or_forgotten() {
    let sandbox = catch();
    let last = |commands| last(&sandbox, "", commands);
    assert_eq!(last("name 0000:003F Limit"), ["0000:003F is `limit`."]);
    assert_eq!(last("name 0012:0002 basket; symbols"), ["0000:003F limit", "0012:0002 basket"]);
    assert_eq!(last("name limit clamp; functions clamp"), ["0000:003F clamp 26 bytes 0 calls"]);
    assert_eq!(last("unname basket; symbols"), ["0000:003F clamp"]);
    assert_eq!(last("symbols"), ["0000:003F clamp"]);
    sandbox.write("commands", "symbols clamp");
    assert!(sandbox.godmom("debug --demo --commands commands").exits(0).stdout.contains("There are none"));

    let file = fs::read_dir(sandbox.path("godmom/names")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(fs::read_to_string(&file).unwrap(), "format = 1\n\n[symbols]\nclamp = \"0000:003F\"\n");
    fs::write(&file, "format = 1\n[symbols]\nclamp = 5").unwrap();
    debug(&sandbox, "", "name 0000:0026 random").fails(2, &[".toml: line 3"]);
    assert!(fs::read_to_string(&file).unwrap().ends_with("clamp = 5"));
}

fn a_map_file_names_routines_and_variables() {
    let sandbox = catch();
    assert_eq!(last(&sandbox, "--symbols CATCH.MAP", "wait 1; key Left; wait 1; xref clamp").len(), 1);
    assert_eq!(last(&sandbox, "--symbols CATCH.MAP", "step 9; p word[basket]"), ["word[basket] = 20 (0x14)"]);
    sandbox.write("play.keys", "wait 1\nkey Left\nwait 2");
    sandbox.godmom("map CATCH.EXE --symbols CATCH.MAP --script play.keys --out out").exits(0);
    let profile: toml::Table = String::from_utf8(sandbox.read("out/profile.toml")).unwrap().parse().unwrap();
    assert_eq!(profile["symbols"]["random"].as_str(), Some("0000:0026"));
    assert_eq!(profile["state"]["basket"]["at"].as_str(), Some("0012:0002"));
    sandbox.godmom("run CATCH.EXE --headless --script play.keys --profile out/profile.toml").exits(0);

    sandbox.write("BAD.MAP", MAP.replace("0000:003F", "0000:00G3"));
    debug(&sandbox, "--symbols BAD.MAP", "").fails(2, &["BAD.MAP: line 4", "address"]);
    debug(&sandbox, "--symbols CATCH.EXE", "").fails(2, &["CATCH.EXE", "no debug information"]);
    debug(&sandbox, "--symbols NONE.MAP", "").fails(2, &["NONE.MAP"]);
}

fn a_label_ends_where_its_routine_does() {
    let sandbox = catch();
    let last = |commands| last(&sandbox, "--do 'name 0000:0026 random'", commands).join("\n");
    assert!(last("until 0000:003C").starts_with("0000:003C random+16: retf 2"));
    assert!(last("until 0000:008C").starts_with("0000:008C: inc word [6] [clock"));
    assert_eq!(last("step 9; find word 20 in ds:0 4"), "0012:0002 14\nFound 1.");
    let log = last("log instructions in random; wait 2");
    assert_eq!(log.lines().filter(|line| line.contains(" ax=")).count(), 10, "{log}");
}

fn a_call_is_tried_on_a_copy() {
    let sandbox = catch();
    let last = |commands| last(&sandbox, "--symbols CATCH.MAP --do 'step 9'", commands);
    assert!(last("call clamp -5")[0].starts_with("Returned 1 in ax, after "));
    assert!(last("call clamp word[basket]+1 si=7")[1].starts_with("ax=0015 bx=0000 "));
    // The next seed is 25173 + 13849.
    let random = last("call random 40");
    assert!(random[0].starts_with("Returned 23 in ax"));
    assert_eq!(random[2..], ["0012:0000 01 -> 6E", "0012:0001 00 -> 98"]);
    assert_eq!(last("call random 40; p word[ds:0]"), ["word[ds:0] = 1 (0x1)"]);
}

fn clocks_are_split_by_instruction_and_by_routine() {
    let sandbox = Sandbox::new();
    // A loop that calls a routine of 1,000 shifts, and reads a port.
    let code = [&[0xFA, 0xE8, 4, 0, 0xE4, 0x21, 0xEB, 0xF9][..], &[0xD1, 0xE8].repeat(1000), &[0xC3]];
    sandbox.write("A.COM", code.concat());
    let last = |machine: &str, commands: &str| {
        sandbox.write("commands", commands.replace("; ", "\n"));
        last_output(sandbox.godmom(&format!("debug A.COM --commands commands --machine {machine}")))
    };
    let numbers = |line: &str| Vec::from_iter(line.split(' ').take(5).map(|it| it.parse::<u64>().unwrap()));
    let lines = last("5150", "step 10; clocks 900");
    assert_eq!((lines.len(), &*lines[0]), (902, "clocks execution fetch waits refresh"));
    // Each takes two clocks, and the eight of its two fetches. Abrash measured 1,810 µs, or 8,639 clocks, for 1,000.
    let [total, execution, fetch, waits, refresh] = numbers(&lines[901])[..] else { panic!() };
    assert!(total.abs_diff(8639 * 9 / 10) < 20 && (execution, waits) == (1800, 0), "{}", lines[901]);
    assert!(fetch.abs_diff(5400) < 120 && refresh.abs_diff(total - 7200) < 120, "{}", lines[901]);
    let lines = last("5150", "step 1003; clocks");
    assert!(lines[1].ends_with("in al, 21h") && numbers(&lines[1])[3] == 1, "{lines:?}");
    assert_eq!(numbers(&last("8086", "step 10; clocks 900")[901])[4], 0);

    let lines = last("5150", "hotspots 0.1");
    assert!(lines.len() == 4 && lines[1].contains(" 99.") && lines[1].ends_with(":0108"), "{lines:?}");
    assert!(numbers(&lines[3])[0].abs_diff(477_273) < 50, "{lines:?}");
}

fn the_stack_is_shown_by_bp_and_segments_by_the_image() {
    let sandbox = catch();
    let last = |commands| last(&sandbox, "--do 'until 0000:0029'", commands);
    assert_eq!(last("find word 40 in ss:sp 8"), ["0013:03FA 28 ss:bp+6", "Found 1."]);
    assert_eq!(last("set sp = sp - 4; watch ss:bp-2"), ["1: watch ss:bp-2 (1 byte at 0013:03F2 ss:bp-2)"]);
    assert!(last("poke ss:bp+6 05; who ss:bp+6")[0].starts_with("0013:03FA ss:bp+6 set to 0x05"));
    assert_eq!(last("registers")[5..7], ["image cs 0000 ds 0012", "es ---- ss 0013"]);
}

fn memory_is_saved_and_reals_are_found() {
    let sandbox = catch();
    let last = |commands| last(&sandbox, "--do 'step 9' --do 'poke ds:100 82 00 00 00 00 A0'", commands);
    assert_eq!(last("memory ds:0 6 to My Data.bin"), ["Saved 6 bytes."]);
    assert_eq!(sandbox.read("My Data.bin"), [1, 0, 20, 0, 20, 0]);
    assert_eq!(last("find real -2.5"), ["0012:0100 -2.5", "Found 1."]);
    assert_eq!(last("find real -3..-2 in ds:100 1; narrow real -2.4"), ["Found 0."]);
    assert_eq!(last("print real[ds:100]"), ["real[ds:100] = -2.5"]);
    debug(&sandbox, "", "memory ds:0 6 to CATCH.MAP").fails(2, &["CATCH.MAP", "not replaced"]);
}

fn mistakes_are_named() {
    let sandbox = catch();
    for (command, message) in [
        ("name 0000:0026", "is written `name PLACE NAME`"),
        ("name 0000:0026 a-b", "letters, digits and underscores"),
        ("name 0000:0059 random", "is the name of 0000:0026 already"),
        ("name F000:1000 bios", "outside the program"),
        ("unname random", "not a name that `name` gave"),
        ("xref", "is written `xref REGION`"),
        ("coverage basket", "not an instruction of any routine"),
        ("call clamp", "takes 1 words of arguments, and 0 were given"),
        ("call clamp 70000", "70000 is not from"),
        ("call clamp 1 qx=2", "no register `qx`"),
        ("call 0000:0021", "ended the program"),
        ("poke ds:100 EB FE; call ds:100", "has not returned"),
        ("find real nan", "not a number"),
    ] {
        debug(&sandbox, "--symbols CATCH.MAP --do 'step 9'", command).fails(2, &[message]);
    }
}
