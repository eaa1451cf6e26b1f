//! Whatever a program does, the machine neither panics nor hangs, and is the same however it is run.

use godmom_dos::{Breakpoints, Machine, Monitor, Observer, Registers, Stop};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::pc::{ADAPTERS, CLOCK_HZ, Pc, boot};

const VECTORS: &[u8] =
    &[8, 9, 0x0A, 0x10, 0x10, 0x10, 0x10, 0x11, 0x13, 0x14, 0x15, 0x16, 0x17, 0x1A, 0x33, 0x33];

#[derive(Clone, Debug)]
enum Action {
    Call(u8, [u16; 8]),
    SetMode(u8),
    /// A word, so that an index and its data go together.
    Output(u16, u16),
    Input(u16),
    PokeBiosData(u8, u8),
    Key(u8, bool),
    Mouse(i32, i32, usize, bool),
}

/// Mostly bytes that mean something, as function numbers and indices do, or that are at a limit.
fn word() -> impl Strategy<Value = u16> {
    let byte = || prop_oneof![3 => 0..5u8, 4 => 0..0x38u8, 2 => any::<u8>(), 1 => select(&[0x7F, 0x80, 0x84, 0x86, 0xFF])];
    [byte(), byte()].prop_map(u16::from_le_bytes)
}

fn action() -> impl Strategy<Value = Action> {
    let port = || {
        prop_oneof![0x20..0x22u16, 0x40..0x44u16, 0x60..0x65u16, 0x3B4..0x3DBu16, Just(0x3D4), any::<u16>()]
    };
    let coordinate = || prop_oneof![-10..700, any::<i32>()];
    prop_oneof![
        8 => (select(VECTORS), prop::array::uniform8(word())).prop_map(|(vector, words)| Action::Call(vector, words)),
        1 => (0..0x14u8).prop_map(Action::SetMode),
        6 => (port(), word()).prop_map(|(port, value)| Action::Output(port, value)),
        1 => port().prop_map(Action::Input),
        2 => (0x10..0xA1u8, word()).prop_map(|(offset, value)| Action::PokeBiosData(offset, value as u8)),
        1 => any::<(u8, bool)>().prop_map(|(key, pressed)| Action::Key(key, pressed)),
        1 => (coordinate(), coordinate(), 0..5usize, any::<bool>()).prop_map(|(x, y, n, down)| Action::Mouse(x, y, n, down)),
    ]
}

/// Something that bears on the picture, and a byte of video memory to write.
fn change_of_picture() -> impl Strategy<Value = (Action, u32, u8)> {
    // The start address, the pitch, the addressing and the split; the planes shown and the panning.
    let crtc = (select(&[0x0C, 0x0D, 0x13, 0x17, 0x18]), any::<u8>());
    let action = prop_oneof![
        4 => crtc.prop_map(|(index, value)| Action::Output(0x3D4, u16::from_le_bytes([index, value]))),
        4 => (0x12..0x14u16, 0..16u16).prop_map(|(index, value)| Action::Call(0x10, [0x1000, value << 8 | index, 0, 0, 0, 0, 0, 0])),
        1 => (1..3u16).prop_map(|show_or_hide| Action::Call(0x33, [show_or_hide; 8])),
        1 => select(&[0x83, 0x84, 0x8D, 0x8E]).prop_map(Action::SetMode),
        2 => Just(Action::Input(0x3DA)),
    ];
    (action, 0..400u32, any::<u8>())
}

/// A port of the sound cards or their DMA, and a value. The DMA never writes over the program's code.
fn sound_write() -> impl Strategy<Value = (u16, u8)> {
    let starts =
        select(&[0x14, 0x17, 0x1C, 0x24, 0x2C, 0x48, 0x75, 0x7F, 0x80, 0x90, 0xD0, 0xD4, 0xE2, 0xF2]);
    prop_oneof![
        4 => (Just(0x22C), starts),
        4 => (Just(0x22C), 0..4u8),
        2 => (0x220..0x230u16, any::<u8>()),
        2 => (select(&[0x0A, 0x21]), Just(1)),
        1 => (Just(0x0B), select(&[0x49, 0x59, 0x79])),
        1 => (2..4u16, any::<u8>()),
    ]
}

fn perform(pc: &mut Pc, action: &Action) {
    match *action {
        Action::Call(vector, [ax, bx, cx, dx, si, di, bp, es]) => {
            let ax = if vector == 0x33 { ax & 0xFF } else { ax };
            pc.begin(&[0xCD, vector], Registers { ax, bx, cx, dx, si, di, bp, es, ..pc.idle });
        }
        Action::SetMode(mode) => _ = pc.begin(&[0xCD, 0x10], pc.registers([mode.into()])),
        Action::Output(port, value) => _ = pc.begin(&[0xEF], pc.registers([value, 0, 0, port])),
        Action::Input(port) => _ = pc.begin(&[0xED], pc.registers([0, 0, 0, port])),
        Action::PokeBiosData(offset, value) => pc.machine.poke(0x400 + u32::from(offset), value),
        Action::Key(key, pressed) => pc.machine.key(key, pressed),
        Action::Mouse(x, y, button, pressed) => {
            pc.machine.mouse_move(x, y);
            pc.machine.mouse_button(button, pressed);
        }
    }
}

struct Idle;

impl Observer for Idle {}

/// Runs whole, in slices and observed, and requires the same machine from each.
fn run_three_ways(machine: &mut Machine, clocks: u64) {
    let (start, none) = (machine.clock(), Breakpoints::new());
    let (mut sliced, mut observed) = (machine.clone(), machine.clone());
    let stop = machine.run(start + clocks, &none);
    assert!(matches!(stop, Stop::Exited(_)) || machine.clock() >= start + clocks);
    for slice in 1..=7 {
        sliced.run(start + clocks * slice / 7, &none);
    }
    assert_eq!(observed.run_observed(start + clocks, &mut Idle), stop);
    for (way, other) in [("slicing", sliced), ("observing", observed)] {
        assert_eq!((other.cpu(), other.devices()), (machine.cpu(), machine.devices()), "{way}");
        assert!(other == *machine, "{way} changed the run");
    }
}

fn look_at(machine: &Machine) {
    let frame = machine.frame();
    assert_eq!(frame.pixels.len(), frame.width * frame.height);
    assert!(frame.pixels.iter().all(|&pixel| usize::from(pixel) < frame.palette.len()));
    assert!(machine.pixel_source(frame.width - 1, frame.height - 1).is_some());
    assert!(machine.page(0, None).is_some() && !machine.devices().is_empty());
    assert!(machine.text().is_none_or(|rows| !rows.is_empty()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(8086),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_calls_ports_and_input(adapter in select(&ADAPTERS), actions in vec(action(), 120)) {
        let mut pc = Pc::new(adapter);
        pc.machine.listen(true);
        for (index, action) in actions.iter().enumerate() {
            perform(&mut pc, action);
            if index % 40 == 39 {
                run_three_ways(&mut pc.machine, 20_000);
                look_at(&pc.machine);
            } else {
                pc.machine.run(pc.machine.clock() + 2_000, &Breakpoints::new());
            }
        }
    }

    #[test]
    fn any_use_of_the_sound_cards(writes in vec(sound_write(), 60)) {
        let mut pc = Pc::new(ADAPTERS[0]);
        for (index, (port, value)) in writes.into_iter().enumerate() {
            pc.begin(&[0xEE, 0xEC], pc.registers([value.into(), 0, 0, port]));
            if index % 30 == 29 {
                run_three_ways(&mut pc.machine, 120_000);
            } else {
                pc.machine.run(pc.machine.clock() + 2_000, &Breakpoints::new());
            }
        }
    }

    #[test]
    fn a_monitor_shows_what_is_drawn_afresh(adapter in select(&ADAPTERS), changes in vec(change_of_picture(), 12)) {
        let (mut pc, mut monitor) = (Pc::in_mode(adapter, 0x0D), Monitor::default());
        for (action, offset, byte) in changes {
            pc.poke(0xA_0000 + offset, &[byte]);
            perform(&mut pc, &action);
            pc.wait_us(300);
            prop_assert!(*monitor.show(&pc.machine) == pc.machine.frame());
            // Twins have had equally many writes to the same place, and the first has one more while it is shown.
            let mut twins = [(); 2].map(|()| pc.machine.clone());
            for (twin, value) in [(1, byte), (0, !byte), (0, byte ^ 1)] {
                twins[twin].poke(0xA_0000 + 20 * offset, value);
                prop_assert!(*monitor.show(&twins[twin]) == twins[twin].frame());
            }
        }
    }

    #[test]
    fn any_bytes_as_a_program(adapter in select(&ADAPTERS), bytes in vec(any::<u8>(), 1..2000)) {
        prop_assume!(!matches!(bytes[..], [b'M', b'Z', ..] | [b'Z', b'M', ..]));
        let mut machine = boot(adapter, &bytes);
        run_three_ways(&mut machine, CLOCK_HZ / 15);
        look_at(&machine);
    }
}
