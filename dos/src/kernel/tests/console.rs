//! Standard input and output, as the host's streams and as the keyboard and screen.

use super::*;

/// Scan codes.
const A: u8 = 0x1E;
const B: u8 = 0x30;
const C: u8 = 0x2E;
const BACKSPACE: u8 = 0x0E;
const ENTER: u8 = 0x1C;
const CONTROL: u8 = 0x1D;
const F3: u8 = 0x3D;
const F6: u8 = 0x40;

impl Dos {
    fn at_the_console() -> Self {
        Self::with(false, base(&[]))
    }

    fn type_keys(&mut self, keys: &[u8]) {
        keys.iter()
            .for_each(|&key| [true, false].into_iter().for_each(|pressed| self.machine.key(key, pressed)));
    }

    fn type_control_c(&mut self) {
        self.machine.key(CONTROL, true);
        self.type_keys(&[C]);
        self.machine.key(CONTROL, false);
    }

    fn screen_row(&self, row: u16) -> String {
        let cells = self.peek_at(0xB800, row * 160, 160);
        cells.into_iter().step_by(2).map(char::from).collect::<String>().trim_end().to_owned()
    }
}

#[test]
fn redirected_output_is_byte_for_byte_and_only_from_handle_1() {
    let mut dos = Dos::new(&[]);
    let all: Vec<u8> = (0..=u8::MAX).collect();
    dos.write(1, &all).unwrap();
    all.iter().for_each(|&byte| {
        assert_eq!(dos.al(0x0200, 0, byte.into()), if byte == b'\t' { b' ' } else { byte })
    });
    dos.with_path(0x0900, 0, "\ta\n$b").unwrap();
    assert_eq!((dos.write(2, b"error"), dos.write(0, b"input")), (Ok(5), Err(5)));
    assert_eq!(dos.output, [&all[..], &all, b"\ta\n"].concat());
    assert_eq!(dos.screen_row(0), "error");
    assert_eq!([0, 1, 2].map(|handle| dos.call(0x4400, handle, 0, 0).unwrap() & 0x80), [0, 0, 0x80]);
}

#[test]
fn redirected_input_waits_for_the_host_and_acts_as_a_file() {
    let mut dos = Dos::new(&[]);
    dos.machine.feed_input(b"\x03\x1A");
    dos.prepare(0x3F00, 0, 3, BUFFER);
    assert_eq!(dos.begin(), Stop::NeedsInput);
    dos.machine.feed_input(b"\r\n");
    assert!(matches!(dos.go_on(), Stop::Breakpoint(_)));
    assert_eq!(dos.peek(BUFFER, dos.regs.ax.into()), b"\x03\x1A\r");
    dos.machine.end_input();
    assert_eq!(
        [0x0B00, 0x0800, 0x0B00, 0x0800].map(|function| dos.al(function, 0, 0)),
        [0xFF, b'\n', 0, 0x1A]
    );
    assert_eq!((dos.seek(0, 2, 0), dos.seek(0, 0, 0), dos.al(0x0100, 0, 0)), (4, 0, 3));
}

#[test]
fn character_functions_follow_a_redirected_handle() {
    let mut dos = Dos::new(&[]);
    let file = dos.create("A");
    dos.call(0x4600, file, 1, 0).unwrap();
    dos.al(0x0200, 0, b'x'.into());
    assert_eq!((dos.file("A").unwrap(), dos.output.len()), (b"x".to_vec(), 0));
}

#[test]
fn lines_from_a_file_end_at_cr_lf_or_at_its_end() {
    let mut dos = Dos::new(&[]);
    dos.machine.feed_input(b"one\r\nthree\r\nx");
    dos.machine.end_input();
    dos.poke(BUFFER, &[5]);
    for expected in [&b"\x03one\r"[..], b"\x04thre\r", b"\x01x\r", b"\x01\x1A\r"] {
        dos.al(0x0A00, 0, BUFFER);
        assert_eq!(dos.peek(BUFFER + 1, expected.len()), expected);
    }
}

#[test]
fn a_typed_line_is_edited_echoed_and_kept_as_a_template() {
    let mut dos = Dos::at_the_console();
    dos.prepare(0x3F00, 0, 3, BUFFER);
    assert_eq!(dos.begin(), Stop::Deadline);
    dos.type_keys(&[A, C, BACKSPACE, B, ENTER, F3, C, ENTER, F6, ENTER]);
    assert!(matches!(dos.go_on(), Stop::Breakpoint(_)));
    assert_eq!(dos.peek(BUFFER, dos.regs.ax.into()), b"ab\r");
    assert_eq!([(); 3].map(|()| dos.read(0, 80)), [&b"\n"[..], b"abc\r\n", b""]);
    assert_eq!([0, 1, 2].map(|row| dos.screen_row(row)), ["ab", "abc", "^Z"]);
}

#[test]
fn a_function_key_is_a_zero_and_a_scan_code() {
    let mut dos = Dos::at_the_console();
    assert_eq!((dos.al(0x0600, 0, 0xFF), dos.regs.flag(flag::ZERO)), (0, true));
    dos.type_keys(&[F3, A]);
    assert_eq!([0x0700, 0x0800, 0x0100].map(|function| dos.al(function, 0, 0)), [0, F3, b'a']);
    assert_eq!(dos.screen_row(0), "a");
}

#[test]
fn flushing_drops_earlier_keys_and_not_the_one_awaited() {
    let mut dos = Dos::at_the_console();
    dos.type_keys(&[A]);
    dos.prepare(0x0C08, 0, 0, 0);
    assert_eq!(dos.begin(), Stop::Deadline);
    dos.type_keys(&[B]);
    dos.go_on();
    assert_eq!(dos.regs.al(), b'b');
}

#[test]
fn control_c_ends_the_program_unless_its_handler_says_otherwise() {
    let mut dos = Dos::at_the_console();
    dos.type_control_c();
    assert_eq!(dos.al(0x0700, 0, 0), 3);
    dos.type_control_c();
    dos.prepare(0x0800, 0, 0, 0);
    assert_eq!((dos.begin(), dos.screen_row(0)), (Stop::Exited(0), "^C".into()));

    // Each handler does INC BX, then IRET, or CLC and RETF.
    for handler in [&[0x43, 0xCF][..], &[0x43, 0xF8, 0xCB]] {
        let mut dos = Dos::at_the_console();
        dos.poke(BUFFER, handler);
        dos.al(0x2523, 0, BUFFER);
        dos.type_control_c();
        dos.type_keys(&[A]);
        assert_eq!((dos.al(0x0800, 0, 0), dos.regs.bx, dos.regs.sp), (b'a', 1, STACK));
    }
}

#[test]
fn a_long_text_reaches_the_screen_once() {
    let mut dos = Dos::at_the_console();
    let lines: Vec<String> = (0..20).map(|number| format!("{number}\tis a number\r\n")).collect();
    assert_eq!(dos.write(1, lines.concat().as_bytes()), Ok(lines.concat().len() as u16));
    assert_eq!(
        [0, 19, 20].map(|row| dos.screen_row(row)),
        ["0       is a number", "19      is a number", ""]
    );
}

#[test]
fn escape_sequences_move_erase_and_colour() {
    let mut dos = Dos::at_the_console();
    dos.write(1, b"gone\x1B[2J\x1B[1;31mx\x1B[0my\x1B[44;33mzgone\x1B[4D\x1B[K\x1B[3;5Ha\x1B[A\nb").unwrap();
    assert_eq!(dos.peek_at(0xB800, 0, 8), b"x\x0Cy\x07z\x16 \x16");
    assert_eq!([0, 1, 2].map(|row| dos.screen_row(row)), ["xyz", "", "b   a"]);
}

#[test]
fn endless_input_ends_at_its_limit() {
    let mut dos = Dos::new(&[]);
    dos.prepare(0x4202, 0, 0, 0);
    dos.machine.set_registers(&dos.regs);
    while dos.go_on() == Stop::NeedsInput {
        dos.machine.feed_input(&vec![b'y'; 50 << 20]);
    }
    assert_eq!((dos.regs.dx, dos.regs.ax), (128 << 4, 0));
    assert_eq!(dos.notices, ["standard input ends at the limit of 134217728 bytes"]);
}
