//! Drive C: from end to end: what a program does reaches the folder, and nothing beyond it.

use std::fs;

use iced_x86::code_asm::*;
use libtest_mimic::Trial;

use crate::support::{Sandbox, game};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_closed_file_replaces_the_hosts_whatever_its_case,
        a_run_that_stops_before_the_close_keeps_both_files,
        no_path_leads_out_of_the_folder,
    ];
    trials.extend(trials![if game().is_some();
the_original_restores_what_it_saved, the_original_prints_its_order_form_to_a_device]);
    #[cfg(unix)]
    trials.extend(trials![
        no_link_leads_out_of_the_folder,
        a_host_that_cannot_take_the_save_keeps_the_old_file
    ]);
    trials
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// With the DOS error code, if there was one.
    Exits,
    /// These leave the file open, and make a directory READY to show that they have got this far.
    Hangs,
    Reads,
}

/// Creates the file named by its argument and writes 2,000 bytes to it.
pub fn saver(ending: Ending) -> Result<Vec<u8>, IcedError> {
    let mut code = CodeAssembler::new(16)?;
    let mut end = code.create_label();
    code.xor(bx, bx)?;
    code.mov(bl, byte_ptr(0x80))?;
    code.mov(byte_ptr(bx + 0x81), bh)?;
    code.mov(dx, 0x82)?;
    code.xor(cx, cx)?;
    code.mov(ah, 0x3C)?;
    code.int(0x21)?;
    code.jc(end)?;
    code.mov(bx, ax)?;
    code.mov(cx, 2000)?;
    code.mov(ax, 0x4000)?;
    code.int(0x21)?;
    code.mov(al, 0)?;
    code.set_label(&mut end)?;
    if ending != Ending::Exits {
        for (offset, pair) in [(0x80, b"RE"), (0x82, b"AD"), (0x84, b"Y\0")] {
            code.mov(word_ptr(offset), i32::from(u16::from_le_bytes(*pair)))?;
        }
        code.mov(dx, 0x80)?;
        code.mov(ah, 0x39)?;
        code.int(0x21)?;
    }
    match ending {
        Ending::Exits => code.mov(ah, 0x4C).and_then(|()| code.int(0x21)),
        Ending::Hangs => code.db(&[0xEB, 0xFE]),
        Ending::Reads => {
            code.mov(ah, 0x08).and_then(|()| code.int(0x21)).and_then(|()| code.db(&[0xEB, 0xFE]))
        }
    }?;
    code.assemble(0x100)
}

fn sandbox(exits: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("c/saver.com", saver(if exits { Ending::Exits } else { Ending::Hangs }).unwrap())
        .write("c/Save.dat", "old")
        .write("OUTSIDE", "kept");
    sandbox
}

fn count_files(sandbox: &Sandbox, folder: &str) -> usize {
    fs::read_dir(sandbox.path(folder)).unwrap().count()
}

fn a_closed_file_replaces_the_hosts_whatever_its_case() {
    let sandbox = sandbox(true);
    sandbox.godmom("run c/saver.com --headless -- sAVE.DAT").exits(0);
    assert_eq!((sandbox.read("c/Save.dat").len(), count_files(&sandbox, "c")), (2000, 2));
}

fn a_run_that_stops_before_the_close_keeps_both_files() {
    let sandbox = sandbox(false);
    sandbox.godmom("run c/saver.com --headless --seconds 1 -- SAVE.DAT").exits(0);
    assert_eq!((sandbox.read("c/Save.dat").len(), sandbox.read("c/Save.1.dat")), (2000, b"old".to_vec()));
    sandbox
        .write("a.keys", "wait 1")
        .godmom("run c/saver.com --headless --script a.keys -- NEW.DAT")
        .exits(0);
    assert_eq!(sandbox.read("c/NEW.DAT").len(), 2000);
}

fn no_path_leads_out_of_the_folder() {
    let sandbox = sandbox(true);
    sandbox.godmom("run c/saver.com --headless -- ../OUTSIDE").exits(0);
    sandbox
        .godmom(&format!("run c/saver.com --headless -- '{}'", sandbox.path("OUTSIDE").display()))
        .exits(3);
    assert_eq!((sandbox.read("OUTSIDE"), sandbox.read("c/OUTSIDE").len()), (b"kept".to_vec(), 2000));
}

#[cfg(unix)]
fn no_link_leads_out_of_the_folder() {
    let sandbox = sandbox(true);
    std::os::unix::fs::symlink("../OUTSIDE", sandbox.path("c/file")).unwrap();
    std::os::unix::fs::symlink("..", sandbox.path("c/up")).unwrap();
    sandbox.godmom("run c/saver.com --headless -- FILE").exits(5);
    sandbox.godmom("run c/saver.com --headless -- UP/OUTSIDE").exits(3);
    assert_eq!((sandbox.read("OUTSIDE"), count_files(&sandbox, "c")), (b"kept".to_vec(), 4));
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
fn a_host_that_cannot_take_the_save_keeps_the_old_file() {
    let sandbox = sandbox(true);
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run c/saver.com --headless -- SAVE.DAT";
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_godmom")]).current_dir(sandbox.path("")).output();
    let message = crate::support::Ran::from(output.unwrap()).exits(125).stderr;
    assert!(message.contains("cannot save C:\\SAVE.DAT"), "{message}");
    assert_eq!((sandbox.read("c/Save.dat"), count_files(&sandbox, "c")), (b"old".to_vec(), 2));
}

fn the_original_restores_what_it_saved() {
    let sandbox = Sandbox::with_game();
    let play = |level: u8, keys: &str| {
        sandbox.write("play.keys", format!("steps 2\n{keys}key S\nwait 1\nkey 4\nwait 2\n"));
        sandbox.godmom(&format!("run --headless --level {level} --script play.keys")).exits(0);
        sandbox.read("SAVEGAME.DAT")
    };
    let on_level_6 = play(6, "");
    assert_eq!(play(1, "key R\nwait 1\nkey 4\nwait 3\nkey Space\nwait 0.5\n"), on_level_6);
    assert_ne!(play(1, ""), on_level_6);
}

fn the_original_prints_its_order_form_to_a_device() {
    let sandbox = Sandbox::with_game();
    sandbox.write(
        "order.keys",
        "steps 2\nkey Esc\nwait 2\nkey G\nwait 2\nkey P\nwait 2\nkey Esc\nwait 2\nkey P\nwait 1\nkey Space\nsteps 2\n",
    );
    let ran = sandbox.godmom("run --headless --level 1 --script order.keys").exits(0);
    assert!(ran.stderr.contains("there is no printer"), "{ran:?}");
    assert_eq!(count_files(&sandbox, ""), 2);
}
