//! File control blocks.

use super::*;

const FCB: u16 = SECOND_TEXT;

impl Dos {
    fn name_fcb(&mut self, text: &str) -> u8 {
        self.poke(FCB, &[0; 37]);
        self.with_path(0x2901, 0, text).unwrap() as u8
    }
}

#[test]
fn names_are_parsed_up_to_their_end() {
    let mut dos = Dos::new(&[]);
    let cases = [
        (" , c:a.b x", 0, b"\x03A       B  ", 8),
        ("longfilename.text/x", 0, b"\0LONGFILETEX", 17),
        ("a*.?", 1, b"\0A????????  ", 4),
        ("a:x", 0xFF, b"\x01X          ", 3),
        ("sub\\x", 0, b"\0SUB        ", 3),
    ];
    for (text, result, fields, length) in cases {
        assert_eq!(
            (dos.name_fcb(text), dos.peek(FCB, 12), dos.regs.si - TEXT),
            (result, fields.to_vec(), length)
        );
    }
    dos.with_path(0x290E, 0, ".q").unwrap();
    assert_eq!(dos.peek(FCB, 12), b"\0SUB     Q  ");
}

#[test]
fn sequential_reads_pad_the_last_record() {
    let mut dos = Dos::new(&[("A", &[7; 200])]);
    dos.name_fcb("a");
    assert_eq!(dos.al(0x0F00, 0, FCB), 0);
    assert_eq!(dos.peek(FCB + 0x0C, 8), [0, 0, 128, 0, 200, 0, 0, 0]);
    assert_eq!([(); 3].map(|()| dos.al(0x1400, 0, FCB)), [0, 3, 1]);
    assert_eq!(dos.peek(DTA, 128), [[7; 72].as_slice(), &[0; 56]].concat());
    assert_eq!(dos.peek(FCB + 0x20, 1), [2]);
}

#[test]
fn random_transfers_use_the_record_size_and_only_blocks_advance() {
    let mut dos = Dos::new(&[]);
    dos.name_fcb("a");
    assert_eq!(dos.al(0x1600, 0, FCB), 0);
    dos.poke(FCB + 0x0E, &[2, 0]);
    dos.poke(FCB + 0x21, &[1]);
    dos.poke(DTA, b"abcd");
    assert_eq!((dos.al(0x2200, 0, FCB), dos.peek(FCB + 0x20, 2)), (0, vec![1, 1]));
    assert_eq!((dos.al(0x2800, 2, FCB), dos.peek(FCB + 0x20, 2)), (0, vec![3, 3]));
    assert_eq!(dos.al(0x1000, 0, FCB), 0);
    assert_eq!(dos.changes, [saved("A", b"\0\0abcd")]);

    dos.poke(FCB + 0x21, &[1]);
    assert_eq!((dos.al(0x2700, 5, FCB), dos.regs.cx), (1, 2));
    dos.poke(FCB + 0x21, &[1]);
    assert_eq!((dos.al(0x2800, 0, FCB), dos.file("A").unwrap().len()), (0, 2));
    dos.al(0x1A00, 0, 0xFFFF);
    assert_eq!(dos.al(0x2100, 0, FCB), 2);
}

#[test]
fn wildcards_find_rename_and_delete() {
    let mut dos = Dos::new(&[("A.C", b"abc"), ("B.C", b""), ("C.H", b"")]);
    dos.name_fcb("*.c");
    assert_eq!(
        (dos.al(0x1100, 0, FCB), dos.peek(DTA, 12), dos.peek(DTA + 29, 1)),
        (0, b"\x03A       C  ".to_vec(), vec![3])
    );
    assert_eq!([(); 2].map(|()| dos.al(0x1200, 0, FCB)), [0, 0xFF]);
    dos.poke(FCB + 0x11, b"????????BAK");
    assert_eq!(dos.al(0x1700, 0, FCB), 0);
    assert_eq!(dos.find("*.*", 0), ["A.BAK", "B.BAK", "C.H"]);
    dos.name_fcb("*.bak");
    assert_eq!([(); 2].map(|()| dos.al(0x1300, 0, FCB)), [0, 0xFF]);
    assert_eq!(dos.find("*.*", 0), ["C.H"]);
}

#[test]
fn a_file_that_is_never_closed_is_saved_at_the_end() {
    let mut dos = Dos::new(&[]);
    dos.name_fcb("a");
    assert_eq!((dos.al(0x1600, 0, FCB), dos.al(0x1500, 0, FCB)), (0, 0));
    dos.prepare(0, 0, 0, 0);
    assert_eq!(dos.begin(), Stop::Exited(0));
    assert_eq!(dos.changes, [saved("A", &[0; 128])]);
}

#[test]
fn an_fcb_that_cannot_be_written_to_still_has_a_record_size() {
    let mut dos = Dos::new(&[]);
    let zeros_in_rom = (0xF000..0xFFF0).find(|&segment| dos.peek_at(segment, 0, 40) == [0; 40]).unwrap();
    dos.prepare(0x1400, 0, 0, 0);
    dos.regs.ds = zeros_in_rom;
    assert_eq!(dos.finish(), Ok(0x1401));
}

#[test]
fn closing_takes_the_size_and_date_from_an_fcb_that_was_written() {
    for (writes, size, stamp) in [(true, 5, [0x1234, 0x5678]), (false, 200, [0x0021, 0])] {
        let mut dos = Dos::new(&[("A", &[7; 200])]);
        dos.name_fcb("a");
        dos.al(0x0F00, 0, FCB);
        dos.al(if writes { 0x1500 } else { 0x1400 }, 0, FCB);
        dos.poke(FCB + 0x10, &[5, 0, 0, 0, 0x34, 0x12, 0x78, 0x56]);
        assert_eq!((dos.al(0x1000, 0, FCB), dos.file("A").unwrap().len()), (0, size));
        dos.with_path(0x4E00, 0, "A").unwrap();
        assert_eq!([0x18, 0x16].map(|field| dos.word_at(dos.psp, DTA + field)), stamp);
    }
}
