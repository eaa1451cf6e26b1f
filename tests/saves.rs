//! Nothing that was saved on drive C: is lost, by a second copy of a program or by a run from a state.

use iced_x86::code_asm::*;
use libtest_mimic::Trial;

use crate::support::{Sandbox, game};
use crate::trials;
use crate::whole_game::script;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_file_that_changed_since_it_was_read_is_kept,
        every_run_from_a_state_finds_the_same_drive,
        a_state_does_not_name_the_files_beside_the_program,
    ];
    trials.extend(trials![if game().is_some();
        a_run_from_a_state_keeps_the_slots_saved_since,
        the_daily_puzzle_has_saved_games_of_its_own,
        own_levels_keep_the_game_whose_slot_they_take,
    ]);
    trials
}

#[derive(Clone, Copy)]
enum Step {
    /// Copies the file to standard output, or prints nothing if it cannot be opened.
    Type(&'static str),
    Write(&'static str, u8),
    Delete(&'static str),
    /// For about a second.
    Wait,
}

fn program(steps: &[Step]) -> Result<Vec<u8>, IcedError> {
    const NAMES: usize = 0x300;
    const BUFFER: i32 = 0x400;
    let (mut code, mut names) = (CodeAssembler::new(16)?, Vec::new());
    let dos = |code: &mut CodeAssembler, function: i32| code.mov(ax, function).and_then(|()| code.int(0x21));
    for step in steps {
        if let Step::Type(name) | Step::Write(name, _) | Step::Delete(name) = step {
            code.mov(dx, (NAMES + names.len()) as i32)?;
            names.extend(name.bytes().chain([0]));
        }
        let mut next = code.create_label();
        match *step {
            Step::Type(_) => {
                dos(&mut code, 0x3D00)?;
                code.jc(next)?;
                code.mov(bx, ax)?;
                code.mov(cx, 99)?;
                code.mov(dx, BUFFER)?;
                dos(&mut code, 0x3F00)?;
                code.mov(cx, ax)?;
                dos(&mut code, 0x3E00)?;
                code.mov(bx, 1)?;
                dos(&mut code, 0x4000)?;
            }
            Step::Write(_, byte) => {
                code.xor(cx, cx)?;
                dos(&mut code, 0x3C00)?;
                code.mov(bx, ax)?;
                code.mov(byte_ptr(BUFFER), i32::from(byte))?;
                code.mov(cx, 1)?;
                code.mov(dx, BUFFER)?;
                dos(&mut code, 0x4000)?;
                dos(&mut code, 0x3E00)?;
            }
            Step::Delete(_) => dos(&mut code, 0x4100)?,
            Step::Wait => (0..18).try_for_each(|_| code.hlt())?,
        }
        code.set_label(&mut next)?;
        code.nop()?;
    }
    dos(&mut code, 0x4C00)?;
    let mut program = code.assemble(0x100)?;
    program.resize(NAMES - 0x100, 0);
    Ok([program, names].concat())
}

/// With the program, and a state that was saved while it waited.
fn halfway(steps: &[Step], files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c/A.COM", program(steps).unwrap());
    files.iter().for_each(|(name, text)| _ = sandbox.write(&format!("c/{name}"), text));
    sandbox.godmom("run c/A.COM --headless --seconds 0.5 --save-state s").exits(0);
    sandbox
}

const RESUME: &str = "run c/A.COM --headless --load-state s";

fn a_file_that_changed_since_it_was_read_is_kept() {
    use Step::*;
    let steps = [Type("A.DAT"), Type("B.DAT"), Type("C.DAT"), Type("D.DAT"), Wait];
    let changes = [Write("A.DAT", b'1'), Write("B.DAT", b'2'), Delete("C.DAT"), Write("D.DAT", b'4')];
    let sandbox =
        halfway(&[&steps[..], &changes].concat(), &[("A.DAT", "a"), ("b.dat", "b"), ("C.DAT", "c")]);
    sandbox.write("c/b.dat", "B").write("c/C.DAT", "C").write("c/D.DAT", "D");
    let ran = sandbox.godmom(RESUME).exits(0);
    assert_eq!(ran.stderr.matches("The other version is kept as").count(), 3, "{ran:?}");
    let kept = ["A.DAT", "b.dat", "b.1.dat", "C.1.DAT", "D.DAT", "D.1.DAT"]
        .map(|name| sandbox.read(&format!("c/{name}")));
    assert_eq!(kept.concat(), b"12BC4D");
    assert_eq!(std::fs::read_dir(sandbox.path("c")).unwrap().count(), 1 + kept.len());
}

fn every_run_from_a_state_finds_the_same_drive() {
    use Step::*;
    let look = [Wait, Type("NEW.DAT"), Type("OLD.DAT"), Type("SUB\\GONE.DAT")];
    let changes = [Write("NEW.DAT", b'n'), Write("OLD.DAT", b'O'), Delete("SUB\\GONE.DAT")];
    let sandbox = halfway(&[&look[..], &changes].concat(), &[("old.dat", "o"), ("sub/gone.dat", "g")]);
    for _ in 0..3 {
        assert_eq!(sandbox.godmom(RESUME).exits(0).stdout, "og");
    }
    assert_eq!(sandbox.godmom("run c/A.COM --headless").exits(0).stdout, "nO");
}

fn a_state_does_not_name_the_files_beside_the_program() {
    let sandbox = halfway(&[Step::Wait], &[("DIARY.TXT", "a secret")]);
    let state = crate::forge::Trace::parse(&sandbox.read("s"));
    let text = format!("{:?}{:?}", state.header, state.records);
    assert!(text.contains("A.COM") && !text.contains("DIARY"));
}

/// The level that restoring each slot leads to.
fn slots(sandbox: &Sandbox, slots: &[u8]) -> Vec<u64> {
    let level = |slot| {
        sandbox.write("restore.keys", script(&format!("1: r {slot} 2:")));
        let result =
            sandbox.godmom("diff --headless --json --level 40 --script restore.keys").exits(0).json();
        result["final"]["level"].as_u64().unwrap()
    };
    slots.iter().map(level).collect()
}

fn save(sandbox: &Sandbox, command: &str, slot: u8) -> String {
    sandbox.write("save.keys", script(&format!("1: s {slot} 1:")));
    sandbox.godmom(&format!("{command} --headless --script save.keys")).exits(0).stderr
}

fn a_run_from_a_state_keeps_the_slots_saved_since() {
    let sandbox = Sandbox::with_game();
    save(&sandbox, "run --level 5 --save-state s", 1);
    save(&sandbox, "play --level 6", 2);
    assert_eq!(save(&sandbox, "run --load-state s", 3), "");
    assert_eq!(slots(&sandbox, &[1, 2, 3]), [5, 6, 5]);

    let before = sandbox.read("SAVEGAME.DAT");
    assert!(save(&sandbox, "run --load-state s", 2).contains("SAVEGAME.1.DAT"));
    assert_eq!((slots(&sandbox, &[2, 3]), sandbox.read("SAVEGAME.1.DAT")), (vec![5, 5], before));
}

fn the_daily_puzzle_has_saved_games_of_its_own() {
    let sandbox = Sandbox::with_game();
    save(&sandbox, "play --level 6", 1);
    let campaign = sandbox.read("SAVEGAME.DAT");
    save(&sandbox, "play --daily --date 2026-12-21", 1);
    assert_eq!((sandbox.read("SAVEGAME.DAT"), sandbox.read("SAVEGAME-2026-12-21.DAT").len()), (campaign, 90));
}

fn own_levels_keep_the_game_whose_slot_they_take() {
    let sandbox = Sandbox::with_game();
    sandbox.write("easy.dat", crate::whole_game::easy_levels());
    save(&sandbox, "play --level 6", 1);
    assert_eq!(save(&sandbox, "play --level 2 --levels easy.dat", 2), "");
    let before = sandbox.read("SAVEGAME.DAT");
    save(&sandbox, "run --level 2 --levels easy.dat", 1);
    assert_eq!(sandbox.read("SAVEGAME.1.DAT"), before);
}
