//! `--machine 286`, and how a program gets one with no option.

use libtest_mimic::Trial;

use crate::support::Sandbox;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_program_gets_a_286_at_the_instruction_that_needs_one,
        a_program_that_refuses_an_8086_starts_on_a_286,
        a_program_that_refuses_an_8086_after_its_title_starts_on_a_286,
        a_program_that_only_tests_the_cpu_is_left_alone,
        a_program_that_a_286_cannot_run_stops_with_the_cause,
        the_286_is_kept_in_profiles_traces_and_states,
    ]
}

/// `mov dl, CHARACTER; mov ah, 2; int 21h` for each.
fn print(text: &str) -> Vec<u8> {
    text.bytes().flat_map(|character| [0xB2, character, 0xB4, 2, 0xCD, 0x21]).collect()
}

fn exit(code: u8) -> Vec<u8> {
    vec![0xB8, code, 0x4C, 0xCD, 0x21]
}

/// `push sp; pop ax; cmp ax, sp`, and then one of the two.
fn by_cpu(on_8086: &[Vec<u8>], on_286: &[Vec<u8>]) -> Vec<u8> {
    let on_8086 = on_8086.concat();
    [&[0x54, 0x58, 0x39, 0xE0, 0x74, on_8086.len() as u8][..], &on_8086, &on_286.concat()].concat()
}

/// The exit status, the output, the messages and the machine at the end.
fn outcome(code: &[u8], options: &str) -> (i32, String, String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", code);
    let json = sandbox.godmom(&format!("run A.COM --headless --json {options}")).json();
    let ran = sandbox.godmom(&format!("run A.COM --headless --record a.trace {options}"));
    sandbox.godmom("replay a.trace A.COM").exits(0);
    (ran.status.unwrap(), ran.stdout, ran.stderr, json["machine"].as_str().unwrap().to_owned())
}

#[track_caller]
fn assert_runs(code: &[u8], options: &str, (status, output, machine): (i32, &str, &str)) {
    assert_eq!(outcome(code, options), (status, output.into(), String::new(), machine.into()), "{code:02X?}");
}

fn a_program_gets_a_286_at_the_instruction_that_needs_one() {
    // mov al, 3; shl al, 4; mov ah, 4Ch; int 21h
    let code = [print("once"), vec![0xB0, 3, 0xC0, 0xE0, 4, 0xB4, 0x4C, 0xCD, 0x21]].concat();
    assert_runs(&code, "", (48, "once", "286"));
    assert_runs(&code, "--machine 286", (48, "once", "286"));
    let (status, _, messages, machine) = outcome(&code, "--machine 8086");
    assert!(status != 48 && messages.contains("needs the machine 286") && machine == "8086", "{messages}");

    // push 0F000h; pop ds; mov al, [0FFFEh]; mov ah, 4Ch; int 21h
    assert_runs(&[0x68, 0, 0xF0, 0x1F, 0xA0, 0xFE, 0xFF, 0xB4, 0x4C, 0xCD, 0x21], "", (0xFC, "", "286"));
}

fn a_program_that_refuses_an_8086_starts_on_a_286() {
    for refusal in [[print("no"), exit(1)], [print("needs a 286"), exit(0)]] {
        assert_runs(&by_cpu(&refusal, &[print("yes"), exit(0)]), "", (0, "yes", "286"));
    }
    assert_runs(&by_cpu(&[print("no"), exit(1)], &[exit(0)]), "--machine 8086", (1, "no", "8086"));
}

fn a_program_that_refuses_an_8086_after_its_title_starts_on_a_286() {
    for title in [
        // mov ah, 0; int 16h
        &[0xB4, 0, 0xCD, 0x16][..],
        // again: mov ah, 8; int 21h; cmp al, 'y'; jne again
        &[0xB4, 8, 0xCD, 0x21, 0x3C, b'y', 0x75, 0xF8],
        // again: inc bx; in al, 60h; cmp al, 39h; jne again
        &[0x43, 0xE4, 0x60, 0x3C, 0x39, 0x75, 0xF9],
        // Five seconds. again: mov ah, 0; int 1Ah; cmp dx, 91; jb again
        &[0xB4, 0, 0xCD, 0x1A, 0x83, 0xFA, 91, 0x72, 0xF7],
    ] {
        let machine_of = |on_8086: Vec<u8>| {
            let sandbox = Sandbox::new();
            sandbox.write("A.COM", [title.to_vec(), by_cpu(&[on_8086], &[exit(0)])].concat());
            sandbox.godmom("run A.COM --headless --json --seconds 0.1").json()["machine"].clone()
        };
        assert_eq!(machine_of(exit(1)), "286", "{title:02X?}");
        assert_eq!(machine_of(exit(0)), "8086", "{title:02X?}");
    }
}

fn a_program_that_only_tests_the_cpu_is_left_alone() {
    assert_runs(&by_cpu(&[print("8086"), exit(0)], &[print("286"), exit(0)]), "", (0, "8086", "8086"));
    assert_runs(&by_cpu(&[exit(1)], &[exit(2)]), "", (1, "", "8086"));
    for test in [
        // mov bx, sp; pusha; nop; mov sp, bx
        &[0x89, 0xE3, 0x60, 0x90, 0x89, 0xDC][..],
        // xor ax, ax; pusha; stc; jc +0
        &[0x31, 0xC0, 0x60, 0xF9, 0x72, 0],
        // mov bx, sp; push 0; cmp bx, sp; mov sp, bx
        &[0x89, 0xE3, 0x6A, 0, 0x39, 0xE3, 0x89, 0xDC],
        // mov ax, 107h; push ax; shl ax, 1, which an 8086 takes for ret
        &[0xB8, 7, 1, 0x50, 0xC1, 0xE0, 1],
    ] {
        let code = [test.to_vec(), exit(7)].concat();
        assert_runs(&code, "", (7, "", "8086"));
        assert_runs(&code, "--machine 5150", (7, "", "5150"));
    }
}

fn a_program_that_a_286_cannot_run_stops_with_the_cause() {
    for (code, cause) in [
        // xor eax, eax
        (&[0x66, 0x31, 0xC0][..], "needs an 80386"),
        // movzx ax, bl
        (&[0x0F, 0xB6, 0xC3], "needs an 80386"),
        // smsw ax; inc ax; lmsw ax
        (&[0x0F, 1, 0xE0, 0x40, 0x0F, 1, 0xF0], "needs protected mode"),
        // pusha; mov ax, [0FFFFh]
        (&[0x60, 0xA1, 0xFF, 0xFF], "past the end of a segment"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("A.COM", [code.to_vec(), exit(0)].concat());
        sandbox.godmom("run A.COM --headless").fails(125, &[cause]);
    }
}

fn the_286_is_kept_in_profiles_traces_and_states() {
    let sandbox = Sandbox::new();
    // jmp $, and the same after a pusha that comes only when a key is pressed.
    sandbox.write("IDLE.COM", [0xEB, 0xFE]).write("LATE.COM", [0xB4, 0, 0xCD, 0x16, 0x60, 0xEB, 0xFE]);
    sandbox.write("at.toml", "format = 1\nmachine = '286'").write("key.keys", "key a\nwait 1");
    let machine = |options: &str| {
        sandbox.godmom(&format!("run --headless --json {options}")).exits(0).json()["machine"].clone()
    };
    assert_eq!(machine("IDLE.COM --seconds 1 --profile at.toml"), "286");
    assert_eq!(machine("LATE.COM --seconds 1 --save-state before.state"), "8086");
    assert_eq!(
        machine("LATE.COM --script key.keys --load-state before.state --save-state after.state"),
        "286"
    );
    assert_eq!(machine("LATE.COM --seconds 1 --load-state after.state"), "286");

    sandbox.write("play.keys", "steps 1\ndown Left\nsteps 10");
    assert_eq!(machine("--demo --script play.keys --machine 286 --record a.trace"), "286");
    sandbox.godmom("map --trace a.trace --out map").exits(0);
    assert!(String::from_utf8(sandbox.read("map/profile.toml")).unwrap().contains("\nmachine = \"286\"\n"));
    sandbox.godmom("demo --headless --machine 286 --script play.keys").exits(0);
}
