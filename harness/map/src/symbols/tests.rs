use super::*;

const MAP: &str = "
 Start  Stop   Length Name               Class

 00000H 0270FH 02710H _TEXT              CODE

  Address         Publics by Name

 0000:0000  Abs  __cvtfak
 0000:0E13       _main

  Address         Publics by Value

 0000:0000       @
 0000:0207 idle  Ship::draw(int,char far*)
 0000:0E13       _main
 0012:0004       Init
 0034:0004       Init
 0271:0194       Abs

Line numbers for GAME(GAME.PAS) segment GAME

    12 0000:0020    13 0000:002E

Program entry point at 0000:0000
";

fn exe(trailing: &[u8]) -> Vec<u8> {
    let header = [0x5A4D_u16, 48, 1, 0, 2, 0, 0, 0, 0, 0, 0, 0, 28, 0, 0, 0];
    [header.map(u16::to_le_bytes).as_flattened(), &[0x90; 16], trailing].concat()
}

fn debug_info() -> Vec<u8> {
    let names = b"_score\0i\0_main\0";
    let mut header = [0_u16; 24];
    (header[0], header[1], header[2], header[4], header[7], header[23]) = (0x52FB, 0x208, 15, 3, 3, 2);
    #[rustfmt::skip]
    let symbols = [
        3, 0, 7, 0, 0x13, 0x0E, 0, 0, 0x18,
        2, 0, 2, 0, 0xFE, 0xFF, 0, 0, 0x02,
        1, 0, 2, 0, 0x94, 0x01, 0x71, 0x02, 0,
    ];
    [header.map(u16::to_le_bytes).as_flattened(), &[0; 2], &symbols, b"other tables", names].concat()
}

fn listed(file: &[u8], program: &str) -> Result<String> {
    let program = Executable::parse(program, &if program == "A.COM" { vec![0x90] } else { exe(&[]) })?;
    Ok(read(file, &program)?.iter().map(|(name, at)| format!("{name}={at} ")).collect())
}

#[test]
fn a_map_file_gives_each_public_once_under_a_name_of_its_own() {
    let expected =
        "_main=0000:0E13 ship__draw=0000:0207 init=0012:0004 init_0034_0004=0034:0004 abs=0271:0194 ";
    for text in [MAP.to_owned(), MAP.replace('\n', "\r\n") + "\x1A??", MAP.replace('\n', "\r")] {
        assert_eq!(listed(text.as_bytes(), "A.EXE").unwrap(), expected);
    }
}

#[test]
fn a_com_files_addresses_count_from_its_psp() {
    let program = Executable::parse("A.COM", &[0x90]).unwrap();
    let symbols = read(b"Address Publics by Value\n0000:0100 start", &program).unwrap();
    assert_eq!(symbols[0].1.linear(0x1000), 0x1_0000);
}

#[test]
fn debug_information_gives_routines_and_globals_wherever_it_lies() {
    let overlays = [&b"FBOV"[..], &3_u32.to_le_bytes(), &[0; 8], &[1, 2, 3], &debug_info()].concat();
    for file in [debug_info(), exe(&debug_info()), exe(&overlays)] {
        assert_eq!(listed(&file, "A.EXE").unwrap(), "_main=0000:0E13 _score=0271:0194 ");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let changed = |at: usize, byte: u8| [&debug_info()[..at], &[byte], &debug_info()[at + 1..]].concat();
    for (file, cause) in [
        (b"level 1".to_vec(), "nor a MAP file"),
        (b"Address Publics by Value\n".to_vec(), "empty"),
        (MAP.replace("0012:0004", "0012-0004").into_bytes(), "line 16: a public must begin with an address"),
        (MAP.replace("       Init", "").into_bytes(), "line 16: the address has no name"),
        (exe(&[]), "no debug information"),
        (changed(3, 4), "version 4"),
        (changed(14, 200), "cut off"),
        (changed(50, 9), "not among its names"),
    ] {
        let error = format!("{:#}", listed(&file, "A.EXE").unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
    for length in 2..debug_info().len() {
        assert!(listed(&debug_info()[..length], "A.EXE").is_err(), "{length}");
    }
}
