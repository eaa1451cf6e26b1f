//! Whatever a program asks of DOS, and whatever the program is, the machine neither panics nor outruns its time.

use proptest::prelude::*;

use super::*;
use crate::drive::tests::seeded;

/// Two emulated milliseconds.
const SLICE: u64 = 80_000;
/// One timer tick.
const LONGEST_CALL: u64 = 2_200_000;

/// Mostly values that mean something: small numbers, the buffers, the extremes.
fn word() -> impl Strategy<Value = u16> {
    let special = vec![TEXT, SECOND_TEXT, DTA, BUFFER, 0x5C, 0x18, 0x191, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF];
    prop_oneof![3 => 0..8u16, 4 => prop::sample::select(special), 1 => any::<u16>()]
}

fn text() -> impl Strategy<Value = Vec<u8>> {
    let parts = [
        "A",
        "B.EXE",
        "SUB",
        "\\",
        "..",
        ".",
        "*",
        "?",
        "C:",
        "CON",
        "NUL",
        " ",
        "\0A          ",
        "\0???????????",
    ];
    let path = prop::collection::vec(prop::sample::select(parts.to_vec()), 0..4)
        .prop_map(|parts| (parts.concat() + "\0").into_bytes());
    prop_oneof![4 => path, 1 => prop::collection::vec(any::<u8>(), 0..48)]
}

fn run_slice(machine: &mut Machine, stops: &Breakpoints) -> Stop {
    let deadline = machine.clock() + SLICE;
    let stop = machine.run(deadline, stops);
    assert!(machine.clock() < deadline + LONGEST_CALL);
    machine.take_events();
    stop
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_calls_with_any_registers_end(
        redirected: bool,
        calls in prop::collection::vec(
            (
                prop_oneof![30 => Just(0x21u8), 1 => 0x20..=0x2Fu8],
                1..=0x6Cu8,
                prop::array::uniform6(word()),
                prop::option::weighted(0.1, (word(), word())),
                prop::option::weighted(0.3, (text(), text())),
                prop::option::weighted(0.05, (0..0x60u16, any::<u8>())),
            ),
            200,
        ),
    ) {
        let mut dos = Dos::with(redirected, base(&[("A", &[0xC3; 300]), ("B.EXE", b"MZ"), ("SUB/A", b"")]));
        dos.call(0x4A00, 0x1000, 0, 0).unwrap();
        dos.machine.feed_input(b"some\r\ninput");
        dos.machine.end_input();
        let start = dos.machine.clone();
        let after_call = [Dos::linear(dos.psp, START + 2)].into_iter().collect();
        for (vector, function, [al, bx, cx, dx, si, di], segments, texts, damage) in calls {
            if let Some((first, second)) = texts {
                dos.poke(TEXT, &first);
                dos.poke(SECOND_TEXT, &second);
            }
            if let Some((offset, byte)) = damage {
                dos.poke(offset, &[byte]);
            }
            dos.poke(START, &[0xCD, vector]);
            dos.prepare(u16::from_be_bytes([function, al as u8]), bx, cx, dx);
            let (ds, es) = segments.unwrap_or((dos.psp, dos.psp));
            dos.machine.set_registers(&Registers { si, di, ds, es, ..dos.regs });
            if matches!(run_slice(&mut dos.machine, &after_call), Stop::Exited(_)) {
                dos.machine.restore(&start);
            }
        }
    }

    #[test]
    fn any_bytes_load_and_run_or_are_refused(
        header in prop::option::of(prop::array::uniform13(word())),
        body in prop::collection::vec(prop_oneof![8 => any::<u8>(), 1 => Just(0xCD), 1 => Just(0x21)], 0..2000),
    ) {
        let header = header.map(|mut words| {
            words[1..4].iter_mut().for_each(|size| *size %= 4);
            [b"MZ".to_vec(), words.map(u16::to_le_bytes).concat()].concat()
        });
        let program = Executable::parse("A.COM", &[header.unwrap_or_default(), body].concat()).ok();
        if let Some(mut machine) = program.and_then(|program| Machine::new(&Config::default(), Drive::empty(), &program, b"").ok()) {
            (0..10).for_each(|_| _ = run_slice(&mut machine, &Breakpoints::default()));
        }
    }
}
