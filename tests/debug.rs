//! `godmom debug` from command files, and the logs of `godmom run`.

use std::fs::{self, File};

use libtest_mimic::Trial;

use crate::demo::address;
use crate::support::{Ran, Sandbox, game, project_file};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_watchpoint_and_a_step_back_find_what_takes_a_life,
        a_mistyped_line_is_named_and_ends_the_run,
        a_command_file_reads_the_same_however_it_is_saved,
        stopping_and_going_back_do_not_change_a_scripted_run,
        keys_from_commands_play_as_a_script_does,
        a_trace_opens_at_any_step,
        a_saved_state_opens_with_its_locals,
        a_failed_diff_leads_to_the_writer,
        the_guests_files_never_reach_the_host,
        a_users_symbols_are_known,
        a_run_that_nothing_stops_ends_at_the_limit,
        logs_keep_to_their_steps_and_addresses,
    ];
    trials.extend(trials![if game().is_some(); the_walk_through_is_what_happens]);
    trials
}

fn debug(sandbox: &Sandbox, options: &str, commands: &str) -> Ran {
    sandbox.write("commands", commands).godmom(&format!("debug --commands commands {options}"))
}

/// A folder with the demo's own script, which loses a life and clears a maze.
fn with_script() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("demo.keys", demo::SCRIPT);
    sandbox
}

fn last_line(ran: &Ran) -> &str {
    ran.stdout.lines().last().unwrap_or_default()
}

/// The output from the last command on.
fn last_output(ran: Ran) -> String {
    ran.exits(0).stdout.rsplit("\n> ").next().unwrap().to_owned()
}

fn a_watchpoint_and_a_step_back_find_what_takes_a_life() {
    let ran = debug(&with_script(), "--demo --script demo.keys", "watch lives\ncontinue\nback").exits(0);
    assert!(ran.stdout.contains("Watchpoint 1: lives written, 3 -> 2, by "), "{ran:?}");
    assert!(last_line(&ran).contains(" lose_life: dec byte ["), "{ran:?}");
}

fn a_mistyped_line_is_named_and_ends_the_run() {
    let sandbox = Sandbox::new();
    let ran = debug(&sandbox, "--demo", "step\n\n# a remark\nbreak lose_lif\necho not reached");
    assert!(!ran.stdout.contains("not reached"));
    ran.fails(2, &["commands: line 4", "`lose_lif`"]);
    debug(&sandbox, "--demo", "stpe").fails(2, &["line 1", "`stpe` is not a command"]);
    sandbox.godmom("debug --demo --commands missing").fails(2, &["missing"]);
    debug(&sandbox, "--demo --step 50 --script commands", "wait 1\nkey Esc")
        .fails(2, &["step 50 is not reached", "ends"]);
}

fn a_command_file_reads_the_same_however_it_is_saved() {
    let sandbox = Sandbox::new();
    let clean = debug(&sandbox, "--demo --level 2", "steps 2\nprint level\n").exits(0);
    assert_eq!(last_line(&clean), "level = 2 (0x2)");
    let messy = debug(&sandbox, "--demo --level 2", "\u{FEFF}  STEPS\t2 # two\r\n\r\nPrint  LEVEL").exits(0);
    assert_eq!(last_line(&messy), last_line(&clean));

    sandbox.write("piped", "steps 2\nprint level\n");
    let mut piped = sandbox.command(["debug", "--demo", "--level", "2"]);
    let piped: Ran = piped.stdin(File::open(sandbox.path("piped")).unwrap()).output().unwrap().into();
    assert_eq!(piped.exits(0).stdout, clean.stdout);
}

fn stopping_and_going_back_do_not_change_a_scripted_run() {
    let sandbox = with_script();
    let plain =
        sandbox.godmom("run --demo --headless --json --script demo.keys --screenshot a.png").exits(0).json();
    let commands = "steps 30\nback 500\nbreak keyboard_handler\nrc\nc\nc\nnext 20\nset ax = ax\ndelete all\n\
        reverse-steps 9\ncontinue\nshot b.png\nwhere";
    let ran = debug(&sandbox, "--demo --script demo.keys", commands).exits(0);
    let end = format!("[after step {}, clock {}", plain["steps"], plain["clocks"]);
    assert!(last_line(&ran).contains(&end), "{end} in {ran:?}");
    assert_eq!(sandbox.read("a.png"), sandbox.read("b.png"));
}

fn keys_from_commands_play_as_a_script_does() {
    let (sandbox, play) = (Sandbox::new(), "down Left\nsteps 12\nup Left\nkey Up\nsteps 9\n");
    sandbox.write("a.keys", play);
    let scripted = debug(&sandbox, "--demo --level 1 --seed 7 --script a.keys", "continue\nstate");
    let typed = debug(&sandbox, "--demo --level 1 --seed 7", &format!("{play}state"));
    let idle = debug(&sandbox, "--demo --level 1 --seed 7", "steps 22\nstate");
    let [scripted, typed, idle] = [scripted, typed, idle].map(|ran| last_output(ran).replace('*', ""));
    assert!(typed.split_whitespace().eq(scripted.split_whitespace()), "{typed}\n{scripted}");
    assert!(!typed.split_whitespace().eq(idle.split_whitespace()));

    let edited = debug(&sandbox, "--demo --level 1", "set seed = 99\nstep\nprint seed").exits(0);
    assert_eq!(last_line(&edited), "seed = 99 (0x63)");
}

fn a_trace_opens_at_any_step() {
    let sandbox = with_script();
    sandbox.godmom("diff --demo --headless --script demo.keys --record a.trace").exits(0);
    for commands in ["steps 1\nstate", "steps 1\nwriter score\nregisters", "continue\nwhere"] {
        let recorded = debug(&sandbox, "--trace a.trace --step 300", commands);
        let scripted = debug(&sandbox, "--demo --script demo.keys --step 300", commands);
        assert_eq!(last_output(recorded), last_output(scripted));
    }
    let ran = debug(&sandbox, "--trace a.trace --step 300", "print step").exits(0);
    assert_eq!(last_line(&ran), "step = 300 (0x12C)");
}

fn a_saved_state_opens_with_its_locals() {
    let sandbox = Sandbox::new();
    sandbox.write("a.keys", "steps 10\nwait 0.01\n");
    sandbox.godmom("run --demo --headless --script a.keys --save-state a.state").exits(0);
    let saved = debug(&sandbox, "--load-state a.state", "print beat\nsteps 3\nwho beat").exits(0);
    let scripted = debug(&sandbox, "--demo --script a.keys --do continue", "print beat\nsteps 3\nwho beat");
    assert!(scripted.exits(0).stdout.ends_with(&saved.stdout), "{saved:?}");
    let ran = debug(&sandbox, "--load-state a.state", "step\nback 2").exits(0);
    assert!(ran.stdout.contains("the beginning of the history"), "{ran:?}");
    debug(&sandbox, "--load-state a.state --step 3", "").fails(2, &["step 3 lies before"]);
}

fn a_failed_diff_leads_to_the_writer() {
    let sandbox = Sandbox::new();
    let poke = |symbol, offset, bytes: &str| format!("poke {} {bytes}", address(symbol, offset));
    for (script, expected) in [
        // A patched instruction, `dec byte [lives]` turned into `inc`, does what the twin does not.
        (
            format!("{}\nsteps 2000", poke("lose_life", 1, "06")),
            &["lives written, 3 -> 4", "lose_life: inc byte"][..],
        ),
        (format!("steps 5\n{}\nsteps 9", poke("grid", 22, "01")), &["grid[1][2] set to 1 by a poke"]),
        (
            format!("wait 0.1\n{}\nsteps 40", poke("sprites", 0, &"5A ".repeat(4000))),
            &["written to A000:", "show_cell"],
        ),
        (format!("steps 2\n{}\nsteps 9", poke("tune", 0, "00 02")), &["written to port", "play_note"]),
    ] {
        let ran = sandbox
            .write("a.keys", script)
            .godmom("diff --demo --headless --json --script a.keys --out 'o <t'");
        let command = ran.json()["report"]["debug"].as_str().unwrap().to_owned();
        assert!(ran.exits(1).stderr.contains(&format!("Debug:   {command}")));
        let page = String::from_utf8(sandbox.read("o <t/difference.html")).unwrap();
        assert!(page.contains(&command.replace('<', "&lt;")));
        let opened = sandbox.godmom(command.strip_prefix("godmom ").unwrap()).exits(0);
        assert!(expected.iter().all(|text| opened.stdout.contains(text)), "{opened:?}");
    }
}

fn the_guests_files_never_reach_the_host() {
    let sandbox = with_script();
    fs::create_dir(sandbox.path("c")).unwrap();
    let commands = "steps 50\nkey Esc\ncontinue\nfile firefly.hi\ngoto step 50\nfile firefly.hi";
    let ran = debug(&sandbox, "--demo --dir c --script demo.keys", commands).exits(0);
    assert!(ran.stdout.contains("FIREFLY.HI: 2 bytes"), "{ran:?}");
    assert_eq!(last_line(&ran), "There is no file FIREFLY.HI on the drive.");
    assert_eq!(fs::read_dir(sandbox.path("c")).unwrap().count(), 0);
}

fn a_users_symbols_are_known() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.toml", "format = 1\nextends = \"demo\"\n[symbols]\nMy_Place = \"move_bat\"\n");
    let ran =
        debug(&sandbox, "--demo --level 1 --profile mine.toml", "break my_place\ncontinue\nstack").exits(0);
    assert!(ran.stdout.contains("Breakpoint 1") && ran.stdout.contains(" move_all+"), "{ran:?}");
    sandbox.write("mine.toml", "format = 1\nextends = \"demo\"\n[map]\nfield = \"lives\"\n");
    debug(&sandbox, "--demo --profile mine.toml", "map").fails(2, &["mine.toml: line 3", "two dimensions"]);
}

fn a_run_that_nothing_stops_ends_at_the_limit() {
    let ran = debug(&Sandbox::new(), "--demo --seconds 2", "continue").exits(0);
    assert!(ran.stdout.contains("time limit") && last_line(&ran).contains("clock 160000"), "{ran:?}");
}

fn logs_keep_to_their_steps_and_addresses() {
    let sandbox = Sandbox::new();
    sandbox.write("a.keys", "steps 9\nkey Esc\nwait 1");
    let run = |options: &str| sandbox.godmom(&format!("run --demo --headless --script a.keys {options}"));
    let log = run("--log instructions --log-steps 3..5 --log-range move_fly").exits(0).stderr;
    assert!(log.lines().all(|line| line.contains(" move_fly")), "{log}");
    assert_eq!(log.matches(" move_fly ").count(), 3, "{log}");
    debug(&sandbox, "--demo --script a.keys", "log instructions steps 3..5 in move_fly to My Log\nc")
        .exits(0);
    assert_eq!(String::from_utf8(sandbox.read("My Log")).unwrap(), log);

    run("--log bus --log-range seed --log-file bus.log").exits(0);
    let log = String::from_utf8(sandbox.read("bus.log")).unwrap();
    assert!(log.contains("MEMW") && log.lines().all(|line| line.contains(" seed")), "{log}");
    let log = run("--log services").exits(0).stderr;
    assert!(log.contains("int 21 open file, from ") && log.contains("transfer_best+"), "{log}");
    assert!(log.lines().last().unwrap().contains("int 21 exit"), "{log}");

    run("--log bus --log-range nowhere --log-file no.log").fails(125, &["`nowhere`"]);
    assert!(!sandbox.path("no.log").exists());
}

/// Types the commands of the manual's session, and expects its output, clocks apart.
fn the_walk_through_is_what_happens() {
    let manual = fs::read_to_string(project_file("docs/guide/debugger.md")).unwrap();
    let session = manual.split("```console\n$ godmom debug ").nth(1).unwrap().split("```").next().unwrap();
    let (options, expected) = session.split_once('\n').unwrap();
    let commands: Vec<&str> = expected.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    let ran = debug(&Sandbox::with_game(), options, &commands.join("\n")).exits(0);
    let without_clock = |line: &str| line.split(", clock ").next().unwrap().to_owned();
    assert!(ran.stdout.lines().map(without_clock).eq(expected.lines().map(without_clock)), "{}", ran.stdout);
    assert!(expected.contains("fairy.lives written, 20 -> 19"));
}
