//! Names, directories and searches.

use super::*;
use crate::drive::{Entry, Read};

#[test]
fn case_is_ignored_and_long_names_are_cut() {
    let mut dos = Dos::new(&[]);
    for name in ["casetest.tmp", "CaseTest.Tmp", "c:/casetesting.tmpx", ".\\CASETEST.TMP  "] {
        dos.create(name);
    }
    assert_eq!(dos.find("caset*.t?p", 0), ["CASETEST.TMP"]);
    assert_eq!(dos.error(0x4100, "cASEtEST.tMP"), None);
    assert_eq!(dos.error(0x3D00, "casetest.tmp"), Some(2));
}

#[test]
fn no_path_climbs_above_the_root() {
    let mut dos = Dos::new(&[("SUB/A", b"")]);
    for text in ["..\\X", "\\..\\X", "./../X", "SUB\\..\\..\\X", "C:..\\..\\X", "//X"] {
        assert_eq!(dos.error(0x6000, text), None);
        assert_eq!(dos.text(SECOND_TEXT), "C:\\X", "{text}");
    }
    dos.with_path(0x3B00, 0, "..").unwrap();
    dos.call(0x4700, 0, 0, 0).unwrap();
    assert_eq!(dos.text(TEXT), "");
    assert_eq!(["D:\\X", "...\\X", "/etc/passwd"].map(|text| dos.error(0x3D00, text)), [Some(3); 3]);
}

#[test]
fn a_reserved_name_is_neither_seen_nor_usable() {
    let link = Read::Entry { path: path("SUB/LINK"), entry: Entry::Reserved };
    let mut dos = Dos::with(true, [link].into_iter().collect());
    assert!(dos.find("SUB\\*.*", 0).is_empty());
    assert_eq!(
        [0x3D00, 0x3C00, 0x3900].map(|function| dos.error(function, "SUB\\LINK")),
        [2, 5, 5].map(Some)
    );
    assert_eq!(dos.error(0x3A00, "SUB"), Some(5));
    assert_eq!(dos.changes, []);
}

#[test]
fn each_failure_has_its_code() {
    let mut dos = Dos::new(&[("SUB/A", b""), ("B", b"")]);
    dos.poke(SECOND_TEXT, b"SUB\\A\0");
    let cases = [
        (0x3D00, "NONE", 2),
        (0x3D00, "B*", 2),
        (0x3D00, "NONE\\A", 3),
        (0x3D00, "B\\A", 3),
        (0x3D00, "SUB", 5),
        (0x3D03, "B", 0x0C),
        (0x3C00, "SUB", 5),
        (0x3C00, "A?", 3),
        (0x3900, "SUB", 5),
        (0x3900, "NONE\\NEW", 3),
        (0x3A00, "SUB", 5),
        (0x3A00, "NONE", 3),
        (0x3A00, ".", 0x10),
        (0x3B00, "B", 3),
        (0x4100, "SUB", 5),
        (0x4300, "NONE", 2),
        (0x4E00, "NONE", 0x12),
        (0x4E00, "NONE\\*.*", 3),
        (0x5600, "B", 5),
        (0x5600, "NONE", 2),
    ];
    for (function, text, code) in cases {
        assert_eq!(dos.error(function, text), Some(code), "{function:04X} {text}");
    }
    assert_eq!(dos.call(0x5900, 0, 0, 0), Ok(2));
    assert_eq!((dos.regs.bx, dos.regs.ch()), (0x0803, 2));
}

#[test]
fn directories_are_made_entered_and_removed() {
    let mut dos = Dos::new(&[]);
    for (function, text) in [(0x3900, "one"), (0x3B00, "one"), (0x3900, "two"), (0x3B00, "two")] {
        assert_eq!(dos.error(function, text), None);
    }
    dos.call(0x4700, 0, 0, 3).unwrap();
    assert_eq!(dos.text(TEXT), "ONE\\TWO");
    assert_eq!((dos.error(0x3B00, ".."), dos.error(0x3A00, "two")), (None, None));
    assert_eq!(dos.changes.last(), Some(&Change::RemoveDirectory { path: path("ONE/TWO") }));
}

#[test]
fn searches_match_as_dos_does() {
    let mut dos = Dos::new(&[("A", b""), ("AB.C", b""), ("B.C", b""), ("Z/Y", b"")]);
    assert_eq!(dos.find("*.*", 0x10), ["Z", "A", "AB.C", "B.C"]);
    assert_eq!(dos.find("*", 0), ["A"]);
    assert_eq!(dos.find("a?.*", 0), ["A", "AB.C"]);
    assert_eq!(dos.find("*x.c", 0), ["AB.C", "B.C"]);
    assert_eq!(dos.find("z\\*.*", 0x10), [".", "..", "Y"]);
    assert!(dos.find("*.*", 0x08).is_empty());
}

#[test]
fn a_search_goes_on_after_deletions_and_other_searches() {
    let mut dos = Dos::new(&[("A", b""), ("B", b""), ("Z/Y", b"")]);
    dos.with_path(0x4E00, 0, "*").unwrap();
    let outer = dos.peek(DTA, 43);
    assert_eq!((dos.error(0x4100, "A"), dos.find("Z\\*", 0).len()), (None, 1));
    dos.poke(DTA, &outer);
    dos.call(0x4F00, 0, 0, 0).unwrap();
    assert_eq!(dos.text(DTA + 0x1E), "B");
}
