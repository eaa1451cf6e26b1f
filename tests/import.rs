//! `import`, on the archives that the game is found in.

use libtest_mimic::Trial;

use crate::run::other_build;
use crate::support::{Sandbox, game};

const STORE: u16 = 0;
const SHRINK: u16 = 1;
const REDUCE: u16 = 5;
const IMPLODE: u16 = 6;

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        the_methods_before_deflate_are_read,
        a_zip_is_known_by_its_content_wherever_it_is,
        companions_come_only_from_the_games_folder,
        an_imported_build_is_never_lost,
        what_cannot_be_imported_is_named,
    ];
    trials.extend(crate::trials![if game().is_some(); the_known_build_is_preferred_under_any_name]);
    trials
}

/// Packs values of so many bits each, lowest bit first.
fn bits(values: impl Iterator<Item = (u16, usize)>) -> Vec<u8> {
    let bits: Vec<u8> =
        values.flat_map(|(value, count)| (0..count).map(move |bit| (value >> bit & 1) as u8)).collect();
    bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |all, bit| all << 1 | bit)).collect()
}

/// Each method's way of giving every byte as a literal (PKWARE's APPNOTE.TXT, 5.1 to 5.3).
fn compress(method: u16, data: &[u8]) -> Vec<u8> {
    let bytes = data.iter().map(|&byte| u16::from(byte));
    match method {
        SHRINK => bits(bytes.map(|byte| (byte, 9))),
        // 256 empty follower sets come first. 90h is the escape, and stands for itself before a 0.
        REDUCE => {
            let escaped =
                data.iter().flat_map(|&byte| [byte, 0].into_iter().take(1 + usize::from(byte == 0x90)));
            [0; 192].into_iter().chain(escaped).collect()
        }
        // Two trees of 64 codes of 6 bits come first.
        IMPLODE => {
            [[3, 0xF5, 0xF5, 0xF5, 0xF5].repeat(2), bits(bytes.map(|byte| (byte << 1 | 1, 9)))].concat()
        }
        _ => data.to_vec(),
    }
}

fn zip(method: u16, members: &[(&str, &[u8])]) -> Vec<u8> {
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let long = |number: usize| (number as u32).to_le_bytes();
    let (mut file, mut directory) = (Vec::new(), Vec::new());
    for (name, data) in members {
        let packed = compress(method, data);
        let sizes = [crc32fast::hash(data).to_le_bytes(), long(packed.len()), long(data.len())].concat();
        let header = [words(&[10, 0, method, 0, 0x1861]), sizes, words(&[name.len() as u16, 0])].concat();
        directory.extend(
            [&b"PK\x01\x02\x0A\0"[..], &header, &[0; 10], &long(file.len()), name.as_bytes()].concat(),
        );
        file.extend([&b"PK\x03\x04"[..], &header, name.as_bytes(), &packed].concat());
    }
    let count = members.len() as u16;
    let end = [
        &b"PK\x05\x06"[..],
        &words(&[0, 0, count, count]),
        &long(directory.len()),
        &long(file.len()),
        &[0; 2],
    ];
    [file.clone(), directory.clone(), end.concat()].concat()
}

#[track_caller]
fn imports(name: &str, file: &[u8], source: &str, expected: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, file).godmom(&format!("import {source}")).exits(0);
    assert!(sandbox.read("godmom/FGODMOM.EXE") == expected, "{name}");
    sandbox
}

fn the_methods_before_deflate_are_read() {
    let game = other_build(0x90);
    for method in [SHRINK, REDUCE, IMPLODE] {
        imports("a.zip", &zip(method, &[("FGODMOM.EXE", &game)]), "a.zip", &game);
    }
}

fn a_zip_is_known_by_its_content_wherever_it_is() {
    let game = other_build(1);
    let archive = zip(STORE, &[(r"GAMES\Fgodmom.exe", &game)]);
    // The extractor names the game too.
    let extractor = [other_build(2), archive.clone()].concat();
    // XMODEM pads a file to a multiple of 128 bytes.
    let padded = [archive.clone(), vec![0x1A; 100]].concat();
    let nested = zip(STORE, &[("SETUP.EXE", &other_build(3)), ("DISK1/FGM40.ZIP", &archive)]);
    for (name, file) in
        [("download", &archive), ("FGODMOM.EXE", &extractor), ("a.zip", &padded), ("cd.zip", &nested)]
    {
        imports(name, file, name, &game);
    }
    imports("downloads/fgodmom.exe", &extractor, "downloads", &game);
    imports("not-one.zip", &game, "not-one.zip", &game);
}

fn companions_come_only_from_the_games_folder() {
    let game = other_build(1);
    let members: [(&str, &[u8]); 5] = [
        ("SAVEGAME.DAT", b"of the menu"),
        (r"GAMES\FGM\FGODMOM.EXE", &game),
        ("games/fgm/fgscreen.dat", b"mine"),
        (r"GAMES\FGM\OLD\EXTRASCR.FGM", b"old"),
        (r"GAMES\OTHER\FGSCREEN.DAT", b"other"),
    ];
    let sandbox = imports("a.zip", &zip(STORE, &members), "a.zip", &game);
    assert_eq!(sandbox.read("godmom/FGSCREEN.DAT"), b"mine");
    assert!(!sandbox.path("godmom/SAVEGAME.DAT").exists() && !sandbox.path("godmom/EXTRASCR.FGM").exists());
}

fn an_imported_build_is_never_lost() {
    let sandbox = Sandbox::new();
    for code in [1, 2, 2, 1, 2] {
        sandbox.write("a.exe", other_build(code)).godmom("import a.exe").exits(0);
    }
    let kept =
        ["FGODMOM.EXE", "FGODMOM.1.EXE", "FGODMOM.2.EXE"].map(|name| sandbox.read(&format!("godmom/{name}")));
    assert_eq!(kept, [2, 1, 2].map(other_build));
    assert!(!sandbox.path("godmom/FGODMOM.3.EXE").exists());
}

fn what_cannot_be_imported_is_named() {
    let (sandbox, archive) = (Sandbox::new(), zip(STORE, &[("FGODMOM.EXE", &other_build(1))]));
    let mut damaged = archive.clone();
    damaged[60] ^= 1;
    let cases: [(&[u8], &str); 4] = [
        (&archive[..80], "cut off"),
        (&damaged, "FGODMOM.EXE"),
        (&zip(STORE, &[("SETUP.EXE", &other_build(1))]), "there is no FGODMOM.EXE"),
        (b"\x20\x00-lh5-", "LHA archive; unpack it"),
    ];
    for (file, cause) in cases {
        sandbox.write("given", file).godmom("import given").fails(2, &["given", cause]);
    }
    assert!(!sandbox.path("godmom/FGODMOM.EXE").exists());
}

fn the_known_build_is_preferred_under_any_name() {
    let real = std::fs::read(game().unwrap()).unwrap();
    let both = zip(IMPLODE, &[("FGODMOM.EXE", &other_build(1)), ("V4/FGODMOM.EXE", &real)]);
    imports("a.zip", &both, "a.zip", &real);
    imports("games/FAIRY.EXE", &real, "games", &real);
}
