//! `godmom unpack`, and our unpacker against the original's own stub.

use dos::drive::Drive;
use dos::exe::Executable;
use dos::{Config, Machine, Registers, Stop, linear};
use libtest_mimic::Trial;
use sha2::{Digest, Sha256};

use crate::support::{Sandbox, game};
use crate::trials;

const IMAGE_SHA256: &str = "89993587a1d34d1ecdc2374406dc5bd4bd7d6b70089c98c56c0cec3a3f2eeb40";

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_file_that_is_not_packed_is_refused_and_nothing_is_written];
    trials.extend(trials![if game().is_some();
        the_original_unpacks_to_its_known_image,
        our_unpacker_and_the_stub_give_the_same_memory_and_registers,
        an_altered_stub_is_left_to_run,
    ]);
    trials
}

fn a_file_that_is_not_packed_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.com", [0xC3]).write("cut.exe", "MZ cut off");
    sandbox.godmom("unpack a.com out.exe").fails(2, &["a.com", "not packed by LZEXE"]);
    sandbox.godmom("unpack cut.exe out.exe").fails(2, &["cut.exe", "cut off"]);
    assert!(!sandbox.path("out.exe").exists());
}

fn the_original_unpacks_to_its_known_image() {
    let sandbox = Sandbox::with_game();
    sandbox.godmom("unpack FGODMOM.EXE PLAIN.EXE").exits(0);
    let plain = Executable::parse_as_is("A.EXE", &sandbox.read("PLAIN.EXE")).unwrap();
    assert_eq!(format!("{:x}", Sha256::digest(plain.image())), IMAGE_SHA256);
    assert_eq!(plain.relocation_count(), 3579);
}

/// Runs a packed form of the original up to the entry point at which the unpacked one starts, and compares them.
fn assert_stub_agrees(packed: &Executable, plain: &Executable) {
    let boot = |program| Machine::new(&Config::default(), Drive::empty(), program, b"ARG").unwrap();
    let (mut by_stub, by_us) = (boot(packed), boot(plain));
    let entry = linear(by_us.registers().cs, by_us.registers().ip);
    assert_ne!(by_stub.registers().cs, by_us.registers().cs);
    assert_eq!(by_stub.run(1 << 30, &[entry].into_iter().collect()), Stop::Breakpoint(entry));

    // The registers that DOS defines for a program. The stub leaves its scratch values in the others.
    let defined = |Registers { cs, ip, ss, sp, ds, es, .. }| [cs, ip, ss, sp, ds, es];
    assert_eq!(defined(by_stub.registers()), defined(by_us.registers()));
    // All of DOS's memory, the PSP and the image. Beyond lies what the stub worked in.
    let compared = linear(0x70, 0) as usize..linear(by_us.load_segment(), 0) as usize + plain.image().len();
    assert_eq!(compared.into_iter().find(|&at| by_stub.memory()[at] != by_us.memory()[at]), None);
}

fn our_unpacker_and_the_stub_give_the_same_memory_and_registers() {
    let file = Sandbox::with_game().read("FGODMOM.EXE");
    assert_stub_agrees(
        &Executable::parse_as_is("A.EXE", &file).unwrap(),
        &Executable::parse("A.EXE", &file).unwrap(),
    );
}

fn an_altered_stub_is_left_to_run() {
    let mut file = Sandbox::with_game().read("FGODMOM.EXE");
    let plain = Executable::parse("A.EXE", &file).unwrap();
    let packers_mark = file.windows(5).position(|bytes| bytes == b"*FAB*").unwrap();
    file[packers_mark] = b'?';
    assert_stub_agrees(&Executable::parse("A.EXE", &file).unwrap(), &plain);
}
