//! Save states of every format go on where they stopped.
//!
//! The samples were made by the release that wrote their format, and are never made again. Each is `RESUME.COM`
//! 0.6 s after its start, in a folder like [`folder`]'s, and is named for the program's argument and the format.

use std::fs;

use libtest_mimic::Trial;

use crate::support::{Sandbox, project_file};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    trials![
        a_wait_in_the_bios_on_a_cga_goes_on,
        a_half_typed_line_on_an_ega_goes_on,
        a_child_process_on_a_vga_goes_on,
        a_repeated_move_goes_on,
        a_timed_wait_and_a_long_call_go_on,
    ]
}

/// A click, and then the keys that end each kind of wait.
const INPUT: &str = "click 10 10\nkey b\nkey Enter\nwait 10";

fn folder() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("RESUME.COM", fs::read(project_file("tests/samples/resume/RESUME.COM")).unwrap());
    sandbox.write("INPUT.TXT", "abcdefgh").write("A1.DAT", "").write("B2.DAT", "").write("input.keys", INPUT);
    sandbox
}

/// `result` is what the program's pause gives, and `in_dos` whether it pauses inside DOS.
fn assert_resumes(sample: &str, result: u16, in_dos: bool) {
    let (sandbox, state) = (folder(), project_file(&format!("tests/samples/resume/{sample}.state")));
    // The state has this file, since the program had opened it.
    fs::remove_file(sandbox.path("INPUT.TXT")).unwrap();
    // By way of a state of the present format, which must lose nothing.
    sandbox.write("none.keys", "");
    let options = format!("--script none.keys --load-state '{state}' --save-state migrated.state");
    sandbox.godmom(&format!("run RESUME.COM --headless {options}")).exits(0);
    sandbox.godmom("run RESUME.COM --headless --script input.keys --load-state migrated.state").exits(7);
    let in_dos = u8::from(in_dos);
    assert_eq!(
        String::from_utf8(sandbox.read("REPORT.TXT")).unwrap(),
        format!(
            "result={result:04X} indos={in_dos:04X} after=0000 clicks=0001 error=0003 next=3242 pixel=0002 mode=5003 "
        ),
        "{sample}"
    );
    assert_eq!(sandbox.read("OUTPUT.TXT"), b"abcdefgh", "{sample}");
    assert_eq!(sandbox.read("RECORDS.BIN"), [b'r'; 130], "{sample}");
}

fn a_wait_in_the_bios_on_a_cga_goes_on() {
    assert_resumes("K-1", 0x3062, false);
}

fn a_half_typed_line_on_an_ega_goes_on() {
    assert_resumes("L-1", u16::from_le_bytes(*b"ab"), true);
    assert_resumes("L-2", u16::from_le_bytes(*b"ab"), true);
}

fn a_child_process_on_a_vga_goes_on() {
    assert_resumes("C-1", b'b'.into(), true);
    assert_resumes("C-2", b'b'.into(), true);
}

fn a_repeated_move_goes_on() {
    assert_resumes("R-1", 0, false);
}

fn a_timed_wait_and_a_long_call_go_on() {
    // Half the ticks in two seconds.
    assert_resumes("W-1", 18, false);
    assert_resumes("S-1", 300, false);
}
