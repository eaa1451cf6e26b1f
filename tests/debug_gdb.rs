//! `godmom debug --gdb`, driven by the real GDB.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox, has_tool};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_run_can_be_interrupted, a_port_that_is_taken_is_trouble];
    trials.extend(trials![if has_tool("gdb"); gdb_runs_forwards_and_backwards]);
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
    sandbox.write("session.gdb", commands.join("\n"));
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-x"]).arg(sandbox.path("session.gdb")).env_remove("DEBUGINFOD_URLS");
    let ran = Ran::from(gdb.output().unwrap()).exits(0);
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
