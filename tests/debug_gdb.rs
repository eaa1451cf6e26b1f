//! `godmom debug --gdb`, driven by the real GDB.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox, has_tool};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_run_can_be_interrupted, a_port_that_is_taken_is_trouble];
    trials.extend(trials![if has_tool("gdb");
        gdb_runs_forwards_and_backwards,
        gdb_steps_over_calls,
        gdb_finds_the_true_frames,
        gdb_steps_through_timer_ticks,
    ]);
    trials
}

/// Counts to three, and ends with that as its code.
#[rustfmt::skip]
const COUNTER: [u8; 18] = [
    0xB9, 0x03, 0x00,       //       mov cx, 3
    0xFF, 0x06, 0x00, 0x02, // turn: inc word [200h]
    0xE2, 0xFA,             //       loop turn
    0xA1, 0x00, 0x02,       //       mov ax, [200h]
    0xB4, 0x4C,             //       mov ah, 4Ch
    0xCD, 0x21,             //       int 21h
    0xEB, 0xFE,             //       jmp $
];

/// Calls of every kind, some within others.
#[rustfmt::skip]
const CALLER: [u8; 56] = [
    0x8C, 0x0E, 0x32, 0x01, // 00        mov [pointer+2], cs
    0xBD, 0x34, 0x12,       // 04        mov bp, 1234h
    0xE8, 0x17, 0x00,       // 07        call outer
    0xFF, 0x1E, 0x30, 0x01, // 0A        call far [pointer]
    0xB4, 0x30,             // 0E        mov ah, 30h
    0xCD, 0x21,             // 10        int 21h
    0xB9, 0x03, 0x00,       // 12        mov cx, 3
    0xE8, 0x07, 0x00,       // 15 again: call leaf
    0xE2, 0xFB,             // 18        loop again
    0xB8, 0x05, 0x4C,       // 1A        mov ax, 4C05h
    0xCD, 0x21,             // 1D        int 21h
    0x46,                   // 1F leaf:  inc si
    0xC3,                   // 20        ret
    0x55,                   // 21 outer: push bp
    0x89, 0xE5,             // 22        mov bp, sp
    0x50,                   // 24        push ax
    0xE8, 0x02, 0x00,       // 25        call inner
    0x5D,                   // 28        pop bp
    0xC3,                   // 29        ret
    0xE8, 0xF2, 0xFF,       // 2A inner: call leaf
    0xC2, 0x02, 0x00,       // 2D        ret 2
    0x34, 0x01, 0x00, 0x00, // 30 pointer: dw far, 0
    0xE8, 0xE8, 0xFF,       // 34 far:   call leaf
    0xCB,                   // 37        retf
];

/// Ends the server if a test fails.
struct Server {
    child: Child,
    address: String,
}

impl Server {
    /// Its standard input stays open, so a server that read it would hang.
    fn start(sandbox: &Sandbox, program: &[u8]) -> Server {
        let mut command = sandbox.write("A.COM", program).command(["debug", "A.COM", "--gdb", "0"]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let server = Server { child, address: line.split_whitespace().last().unwrap_or_default().to_owned() };
        assert!(server.address.starts_with("127.0.0.1:"), "{line}");
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn gdb(sandbox: &Sandbox, commands: &str) -> Ran {
    sandbox.write("session.gdb", commands);
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-x"]).arg(sandbox.path("session.gdb")).env_remove("DEBUGINFOD_URLS");
    Ran::from(gdb.output().unwrap()).exits(0)
}

/// Runs `program` under GDB. After each group of commands, `bt` must show frames at just these offsets.
fn check_frames(program: &[u8], session: &[(&str, &[u32])]) {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, program);
    let mut commands = format!("target remote {}\nset $start = (int) $pc\n", server.address);
    for (group, _) in [("", &[][..])].iter().chain(session) {
        commands += &format!("{}\necho <bt>\nbt\necho </bt>\n", group.replace("; ", "\n"));
    }
    let output = gdb(&sandbox, &commands).stdout;
    let frames = |text: &str| -> Vec<u32> {
        let lines = text.split_once("</bt>").unwrap().0.lines().filter(|line| line.starts_with('#'));
        let addresses = lines.map(|line| line.split_whitespace().nth(1).unwrap().trim_start_matches("0x"));
        addresses.map(|address| u32::from_str_radix(address, 16).unwrap()).collect()
    };
    let traces: Vec<Vec<u32>> = output.split("<bt>").skip(1).map(frames).collect();
    assert_eq!(traces.len(), session.len() + 1);
    for ((group, expected), found) in session.iter().zip(&traces[1..]) {
        let offsets: Vec<u32> = found.iter().map(|address| address.wrapping_sub(traces[0][0])).collect();
        assert_eq!(offsets, *expected, "{group}\n{output}");
    }
    assert!(!output.contains("corrupt") && !output.contains("Cannot access"), "{output}");
}

fn gdb_steps_over_calls() {
    check_frames(
        &CALLER,
        &[
            ("nexti 3", &[0x0A]),
            ("nexti", &[0x0E]),
            ("nexti 2", &[0x12]),
            ("reverse-nexti", &[0x10]),
            ("reverse-nexti 2", &[0x0A]),
            ("reverse-nexti", &[0x07]),
            ("stepi; nexti 4", &[0x28, 0x0A]),
            ("next", &[0x0A]),
            ("tbreak *$start + 0x1F; nexti", &[0x1F, 0x37, 0x0E]),
            ("advance *$start + 0x37", &[0x37, 0x0E]),
            ("nexti 6", &[0x15]),
            ("nexti; until", &[0x1A]),
        ],
    );
}

fn gdb_finds_the_true_frames() {
    check_frames(
        &CALLER,
        &[
            ("tbreak *$start + 0x1F; continue", &[0x1F, 0x2D, 0x28, 0x0A]),
            ("stepi", &[0x20, 0x2D, 0x28, 0x0A]),
            ("reverse-finish", &[0x2A, 0x28, 0x0A]),
            ("stepi; finish", &[0x2D, 0x28, 0x0A]),
            ("reverse-stepi", &[0x20, 0x2D, 0x28, 0x0A]),
            ("up 3; if $ebp != 0x1234 || $esp != 0xFFFE; quit 1; end; down; finish", &[0x0A]),
            ("stepi", &[0x34, 0x0E]),
            ("return", &[0x0E]),
            ("stepi 2; finish", &[0x12]),
        ],
    );
}

/// The routine never returns, so only the step into it can tell its caller.
fn gdb_steps_through_timer_ticks() {
    #[rustfmt::skip]
    const SLEEPER: [u8; 7] = [
        0xE8, 0x01, 0x00, // 0        call sleep
        0x90,             // 3        nop
        0xF4,             // 4 sleep: hlt
        0xEB, 0xFD,       // 5        jmp sleep
    ];
    check_frames(&SLEEPER, &[("stepi 2", &[5, 3]), ("nexti", &[4, 3]), ("stepi 5", &[5, 3])]);
}

fn gdb_runs_forwards_and_backwards() {
    let sandbox = Sandbox::new();
    let mut server = Server::start(&sandbox, &COUNTER);
    let show = r#"printf "at %x: cx=%d count=%d\n", $pc - $start, $ecx, *(short *) $count"#;
    let session = [
        (format!("target remote {}", server.address), ""),
        ("set $start = (int) $pc\nset $count = $ds * 16 + 0x200\nx/i $pc".to_owned(), "mov    $0x3,%cx"),
        (format!("stepi 2\n{show}"), "at 7: cx=3 count=1"),
        (format!("reverse-stepi\n{show}"), "at 3: cx=3 count=0"),
        (format!("break *$start + 9\ncontinue\n{show}"), "at 9: cx=0 count=3"),
        (format!("watch *(short *) $count\nreverse-continue\n{show}"), "at 3: cx=1 count=2"),
        (format!("reverse-continue\n{show}"), "at 3: cx=2 count=1"),
        (format!("continue\n{show}"), "at 7: cx=2 count=2"),
        ("delete\nreverse-continue".to_owned(), "No more reverse-execution history"),
        (
            format!(
                "stepi\nset $ecx = 5\nset *(short *) $count = 2\nrwatch *(char *) $count if $pc > $start + 9\ncontinue\n{show}"
            ),
            "at c: cx=0 count=7",
        ),
        ("monitor who ds:200".to_owned(), "written, 0x06 -> 0x07, by"),
        ("delete\ncontinue".to_owned(), "exited with code 07"),
    ];
    let commands: Vec<&str> = session.iter().map(|(commands, _)| commands.as_str()).collect();
    let ran = gdb(&sandbox, &commands.join("\n"));
    // What `monitor` prints goes to standard error.
    let output = format!("{}{}", ran.stdout, ran.stderr);
    for (commands, expected) in &session {
        assert!(output.contains(expected), "{commands}: no `{expected}` in\n{output}");
    }
    assert!(server.child.wait().unwrap().success());
}

fn a_run_can_be_interrupted() {
    const CONTINUE_THEN_CTRL_C: &[u8] = b"+$c#63\x03";
    let server = Server::start(&Sandbox::new(), &COUNTER[16..]);
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.write_all(CONTINUE_THEN_CTRL_C).unwrap();
    let mut reply = [0; 5];
    stream.read_exact(&mut reply).unwrap();
    assert_eq!(&reply, b"+$S02");
}

fn a_port_that_is_taken_is_trouble() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    Sandbox::new().godmom(&format!("debug --demo --gdb {port}")).fails(2, &["cannot listen on port", &port]);
}
