//! Time, country data, and calls that DOS 3.3 does not have.

use super::*;

impl Dos {
    fn set_ticks(&mut self, ticks: u32) {
        (0x46C..).zip(ticks.to_le_bytes()).for_each(|(at, byte)| self.machine.poke(at, byte));
    }
}

#[test]
fn the_time_advances_in_whole_ticks() {
    let mut dos = Dos::new(&[]);
    for (ticks, cx, dx) in [(1, 0, 5), (2, 0, 10), (19, 0, 0x0104), (1_000_000, 0x0F0F, 0x1931)] {
        dos.set_ticks(ticks);
        dos.call(0x2C00, 0, 0, 0).unwrap();
        assert_eq!((dos.regs.cx, dos.regs.dx), (cx, dx), "{ticks}");
    }
    assert_eq!(dos.al(0x2D00, 0x1800, 0), 0xFF);
}

#[test]
fn the_date_is_checked_and_turns_over_at_midnight() {
    let mut dos = Dos::new(&[]);
    assert_eq!(
        [(1991, 0x021D), (1979, 0x0101), (1992, 0x021D)].map(|(cx, dx)| dos.al(0x2B00, cx, dx)),
        [0xFF, 0xFF, 0]
    );
    dos.al(0x2D00, 0x173B, 0x3B32);
    assert_eq!(dos.go_on(), Stop::Breakpoint(Dos::linear(dos.psp, START + 2)));
    dos.machine.run(dos.machine.clock() + Config::default().clock_hz, &Breakpoints::default());
    let sunday = 0;
    assert_eq!((dos.al(0x2A00, 0, 0), dos.regs.cx, dos.regs.dx), (sunday, 1992, 0x0301));
}

#[test]
fn country_data_is_american_and_its_case_map_can_be_called() {
    let mut dos = Dos::new(&[]);
    assert_eq!(dos.call(0x3800, 0, 0, BUFFER), Ok(1));
    assert_eq!(dos.peek(BUFFER, 18), b"\0\0$\0\0\0\0,\0.\0-\0:\0\0\x02\0");
    assert_eq!(dos.call(0x3831, 0, 0, BUFFER), Err(2));
    dos.poke(START, &[0xFF, 0x1F]); // call far [bx]
    let (a, u_umlaut, capital_u_umlaut) = (0x61, 0x81, 0x9A);
    for (letter, mapped) in [(a, a), (u_umlaut, capital_u_umlaut)] {
        assert_eq!(dos.call(letter, BUFFER + 18, 0, 0).unwrap_or_else(|ax| ax), mapped);
    }
}

#[test]
fn later_functions_fail_as_in_dos_3_3_and_are_logged_once() {
    let mut dos = Dos::new(&[]);
    assert_eq!(dos.call(0x3000, 0, 0, 0), Ok(0x1E03));
    assert_eq!([(); 2].map(|()| dos.call(0x714E, 0, 0, 0)), [Ok(0x7100); 2]);
    assert_eq!(dos.call(0x5C00, 1, 0, 0), Err(1));
    assert_eq!(dos.notices.len(), 2);
    assert!(dos.notices[0].contains("INT 21h AH=71h"), "{:?}", dos.notices);
}

#[test]
fn a_divide_overflow_ends_the_program() {
    let mut dos = Dos::new(&[]);
    dos.poke(START, &[0xF6, 0xF3]); // div bl
    dos.prepare(1, 0, 0, 0);
    assert_eq!(dos.begin(), Stop::Exited(0));
    assert_eq!(dos.peek_at(0xB800, 160, 12), b"D\x07i\x07v\x07i\x07d\x07e\x07");
}
