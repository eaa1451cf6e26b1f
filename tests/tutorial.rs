//! Follows `docs/guide/tutorial.md`: runs its commands, saves its programs, and compares what it says is printed.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox, has_tool, project_file};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![if cfg!(unix) && has_tool("python3"); the_tutorial_works_as_written];
    trials.extend(crate::trials![if has_tool("nasm"); its_game_is_what_its_source_assembles_to]);
    trials
}

/// Separates the outputs of the page's blocks of commands.
const MARK: &str = "-- next block --";

fn the_tutorial_works_as_written() {
    let sandbox = Sandbox::new();
    for file in ["examples/catch/CATCH.EXE", "examples/routines.py"] {
        sandbox.write(file, fs::read(project_file(file)).unwrap());
    }
    let page = fs::read_to_string(project_file("docs/guide/tutorial.md")).unwrap();
    let (mut script, mut expected) = (String::new(), Vec::new());
    for (language, text) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    {
        match language {
            "sh" => {
                script += &format!("{text}echo '{MARK}'\n");
                expected.push("");
            }
            "text" => *expected.last_mut().unwrap() = text,
            "python" => {
                script += &format!("cat > {} <<'END'\n{text}END\n", &text.lines().next().unwrap()[2..])
            }
            _ => panic!("a block of {language} would not be checked"),
        }
    }
    let folder = Path::new(env!("CARGO_BIN_EXE_godmom")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let ran = Ran::from(sandbox.program("sh", ["-ec", &script]).env("PATH", path).output().unwrap()).exits(0);
    let printed: Vec<&str> = ran.stdout.split_terminator(&format!("{MARK}\n")).collect();
    assert!(printed == expected, "{}", ran.stdout);
    assert!(expected.len() > 8);
}

fn its_game_is_what_its_source_assembles_to() {
    let sandbox = Sandbox::new();
    let source = project_file("examples/catch/catch.asm");
    assert!(sandbox.program("nasm", ["-o", "A.EXE", &source]).status().unwrap().success());
    assert_eq!(sandbox.read("A.EXE"), fs::read(project_file("examples/catch/CATCH.EXE")).unwrap());
}
