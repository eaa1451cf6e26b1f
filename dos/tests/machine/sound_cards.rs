//! The AdLib, the Sound Blaster and its DMA, and the notice about devices that are missing.

use godmom_dos::{Adapter, Breakpoints, CardEvent, Config, Event, Machine, Model, Observer, Stop};
use iced_x86::IcedError;
use iced_x86::code_asm::*;

use crate::pc::{CLOCK_HZ, DATA, HANDLER, Pc, assemble, boot_with};

const IRQ_7: u8 = 0x0F;
const INTERRUPTS: u16 = 0x1F00;
/// The DMA's modes for channel 1.
const PLAY: u8 = 0x49;
const LOOP: u8 = 0x59;
const RECORD: u8 = 0x45;
const MODELS: [Model; 2] = [Model::Intel8086, Model::Ibm5150];

fn config(model: Model, clock_hz: u64) -> Config {
    let mut config = Config::default();
    config.clock_hz = clock_hz;
    config.set_model(model);
    config
}

fn out(a: &mut CodeAssembler, port: u16, bytes: &[u8]) -> Result<(), IcedError> {
    a.mov(dx, u32::from(port))?;
    bytes.iter().try_for_each(|byte| a.mov(al, u32::from(*byte)).and_then(|()| a.out(dx, al)))
}

/// A DSP that has been reset and set to 10 kHz, with a handler that counts and acknowledges its interrupts.
fn blaster(model: Model) -> Pc {
    let mut pc = Pc::with(&config(model, CLOCK_HZ));
    let handler = assemble(HANDLER, |a| {
        a.push(ax)?;
        a.push(dx)?;
        a.inc(word_ptr(u32::from(INTERRUPTS)).cs())?;
        a.mov(dx, 0x22E)?;
        a.in_(al, dx)?;
        out(a, 0x20, &[0x20])?;
        a.pop(dx)?;
        a.pop(ax)?;
        a.iret()
    });
    pc.put(HANDLER, &handler);
    pc.poke(u32::from(IRQ_7) * 4, [HANDLER, pc.idle.cs].map(u16::to_le_bytes).as_flattened());
    pc.output(0x21, &[0x78]);
    pc.output(0x226, &[1, 0]);
    assert_eq!(replies(&mut pc, &[0x40, 156, 0xD1]), [0xAA]);
    pc
}

fn replies(pc: &mut Pc, command: &[u8]) -> Vec<u8> {
    assert_eq!(pc.input(0x22C) & 0x80, 0);
    pc.output(0x22C, command);
    std::iter::from_fn(|| (pc.input(0x22E) & 0x80 != 0).then(|| pc.input(0x22A))).collect()
}

/// Points channel 1 at `bytes`, which it puts at [`DATA`].
fn open_dma(pc: &mut Pc, mode: u8, bytes: &[u8]) {
    pc.put(DATA, bytes);
    let [low, high, page, _] = pc.address(DATA).to_le_bytes();
    let count = (bytes.len() as u16 - 1).to_le_bytes();
    let writes: [(u16, &[u8]); 7] = [
        (0x0A, &[5]),
        (0x0C, &[0]),
        (0x0B, &[mode]),
        (2, &[low, high]),
        (3, &count),
        (0x83, &[page]),
        (0x0A, &[1]),
    ];
    writes.into_iter().for_each(|(port, bytes)| pc.output(port, bytes));
}

fn dma_word(pc: &mut Pc, port: u16) -> u16 {
    pc.output(0x0C, &[0]);
    u16::from_le_bytes([pc.input(port), pc.input(port)])
}

fn card_events(machine: &mut Machine) -> Vec<(u64, CardEvent)> {
    let card = |event| if let Event::Card { at, event } = event { Some((at, event)) } else { None };
    machine.take_events().into_iter().filter_map(card).collect()
}

/// The lengths of the blocks that have begun since the last call, and the samples that were played.
fn played(pc: &mut Pc) -> (Vec<u32>, Vec<u8>) {
    let (mut blocks, mut samples) = (Vec::new(), Vec::new());
    for (_, event) in card_events(&mut pc.machine) {
        match event {
            CardEvent::Block(length) => blocks.push(length),
            CardEvent::Samples { bytes, .. } => samples.extend(bytes),
            CardEvent::Direct(sample) => samples.push(sample),
            _ => {}
        }
    }
    (blocks, samples)
}

fn ramp(length: usize) -> Vec<u8> {
    (0..length).map(|index| index as u8).collect()
}

#[test]
fn the_adlib_is_detected_at_any_clock_and_at_each_address() {
    for (clock_hz, port) in
        [(1_000_000, 0x388), (40_000_000, 0x228), (10_000_000_000, 0x388), (CLOCK_HZ, 0x220)]
    {
        let mut pc = Pc::with(&config(Model::Intel8086, clock_hz));
        pc.indexed(port, &[(4, 0x60), (4, 0x80)]);
        assert_eq!(pc.input(port), 0x06);
        pc.indexed(port, &[(2, 0xFF), (4, 0x21)]);
        assert_eq!(pc.input(port), 0xC6);
        pc.indexed(port, &[(4, 0x60), (4, 0x80)]);
        assert_eq!(pc.input(port), 0x06);
    }
}

#[test]
fn the_adlibs_timers_keep_time_and_repeat() {
    for (preset, start, period, status) in [((2, 156), 0x01, 8000, 0xC6), ((3, 206), 0x02, 16_000, 0xA6)] {
        let mut pc = Pc::new(Adapter::Ega);
        pc.indexed(0x388, &[preset, (4, start)]);
        pc.wait_us(period / 10);
        for _ in 0..3 {
            pc.wait_us(period * 8 / 10);
            assert_eq!(pc.input(0x388), 0x06);
            pc.wait_us(period * 2 / 10);
            assert_eq!(pc.input(0x388), status);
            pc.indexed(0x388, &[(4, 0x80)]);
        }
        pc.indexed(0x388, &[(4, 0x60 | start)]);
        pc.wait_us(2 * period);
        assert_eq!(pc.input(0x388), 0x06, "a masked timer sets no flag");
    }
}

#[test]
fn fm_writes_are_events_and_outlast_a_save() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.indexed(0x388, &[(0xB0, 0x11), (0xA0, 0x44), (0xB0, 0x32)]);
    let fm = |register, value| CardEvent::Fm { register, value };
    let untimed = |events: Vec<(u64, CardEvent)>| Vec::from_iter(events.into_iter().map(|(_, event)| event));
    assert_eq!(untimed(card_events(&mut pc.machine)), [fm(0xB0, 0x11), fm(0xA0, 0x44), fm(0xB0, 0x32)]);
    let loaded = Machine::load(pc.machine.save()).unwrap();
    assert_eq!(untimed(loaded.card_settings()), [fm(0xA0, 0x44), fm(0xB0, 0x32)]);
    assert!(format!("{:?}", loaded.devices()).contains(r#"("B0-B8", "32 00"#));
}

#[test]
fn the_dsp_identifies_itself() {
    let mut pc = blaster(Model::Intel8086);
    assert_eq!(replies(&mut pc, &[0xE1]), [2, 1]);
    assert_eq!(replies(&mut pc, &[0xE0, 0x5A, 0xE4, 0x33, 0xE8, 0x20]), [0xA5, 0x33, 0x80]);
    assert_eq!(replies(&mut pc, &[0xD8, 0xD3, 0xD8]), [0xFF, 0x00]);
    pc.output(0x22C, &[0xF2]);
    pc.wait_us(100);
    assert_eq!(pc.word(INTERRUPTS), 1);
    open_dma(&mut pc, RECORD, &[0; 2]);
    pc.output(0x22C, &[0xE2, 0x94, 0xE2, 0xBA]);
    assert_eq!(pc.peek(pc.address(DATA)), [0xAC, 0xCB]);
    pc.output(0x22C, &[0x41, 0x10, 0x14, 0x10, 0x99]);
    assert!(pc.notices()[0].contains("Sound Blaster 16"));
    pc.output(0x22C, &[0x10, 0x42]);
    assert_eq!(played(&mut pc), (vec![], vec![0x42]));
}

#[test]
fn a_program_that_plays_with_irq_5_open_instead_of_7_gets_a_notice() {
    for (mask, [low, high], notices) in
        [(0xD8, [0, 4], 1), (0xD8, [0, 0], 0), (0x58, [0, 4], 0), (0xF8, [0, 4], 0)]
    {
        let mut pc = blaster(Model::Intel8086);
        pc.output(0x21, &[mask]);
        open_dma(&mut pc, PLAY, &[0x80; 0x401]);
        pc.output(0x22C, &[0x14, low, high]);
        pc.wait_us(20_000);
        pc.output(0x22C, &[0xD0]);
        assert_eq!(
            pc.notices().iter().filter(|it| it.contains("choose IRQ 7")).count(),
            notices,
            "{mask:02X}"
        );
    }
}

#[test]
fn a_block_plays_at_its_rate_and_then_interrupts() {
    for (model, command) in [(MODELS[0], &[0x14, 199, 0][..]), (MODELS[1], &[0x48, 199, 0, 0x91])] {
        let mut pc = blaster(model);
        open_dma(&mut pc, PLAY, &ramp(200));
        pc.output(0x22C, command);
        pc.wait_us(10_020);
        assert_eq!(dma_word(&mut pc, 3), 99);
        assert_eq!(dma_word(&mut pc, 2) - pc.address(DATA) as u16, 100);
        pc.wait_us(9_700);
        assert_eq!(pc.word(INTERRUPTS), 0);
        pc.wait_us(400);
        assert_eq!((pc.word(INTERRUPTS), dma_word(&mut pc, 3), pc.input(8) & 2), (1, 0xFFFF, 2));
        pc.wait_us(50_000);
        assert_eq!((pc.word(INTERRUPTS), played(&mut pc)), (1, (vec![200], ramp(200))));
    }
}

#[test]
fn auto_initialised_blocks_repeat_until_they_are_ended() {
    for command in [0x1C, 0x90] {
        let mut pc = blaster(Model::Intel8086);
        open_dma(&mut pc, LOOP, &ramp(200));
        pc.output(0x22C, &[0x48, 99, 0, command]);
        pc.wait_us(35_000);
        assert_eq!(pc.word(INTERRUPTS), 3);
        pc.output(0x22C, &[0xDA]);
        pc.wait_us(50_000);
        assert_eq!((pc.word(INTERRUPTS), played(&mut pc)), (4, (vec![100; 4], ramp(200).repeat(2))));
    }
}

#[test]
fn a_pause_or_a_mask_holds_a_block_and_a_reset_ends_it() {
    for (port, hold, release) in [(0x22C, 0xD0, 0xD4), (0x0A, 5, 1), (0x226, 1, 0)] {
        let mut pc = blaster(Model::Intel8086);
        open_dma(&mut pc, PLAY, &ramp(200));
        pc.output(0x22C, &[0x14, 199, 0]);
        pc.wait_us(5_020);
        pc.output(port, &[hold]);
        pc.wait_us(100_000);
        assert_eq!((pc.word(INTERRUPTS), played(&mut pc).1), (0, ramp(50)));
        pc.output(port, &[release]);
        pc.wait_us(14_800);
        assert_eq!(pc.word(INTERRUPTS), 0);
        pc.wait_us(400);
        let rest = if port == 0x226 { (0, vec![]) } else { (1, ramp(200)[50..].to_vec()) };
        assert_eq!((pc.word(INTERRUPTS), played(&mut pc).1), rest);
    }
}

#[test]
fn silence_takes_time_and_recording_gives_silence() {
    let mut pc = blaster(Model::Intel8086);
    for (interrupts, command) in [(1, 0x80), (2, 0x24)] {
        open_dma(&mut pc, RECORD, &[0; 20]);
        pc.output(0x22C, &[command, 9, 0]);
        pc.wait_us(900);
        assert_eq!(pc.word(INTERRUPTS), interrupts - 1);
        pc.wait_us(200);
        assert_eq!(pc.word(INTERRUPTS), interrupts);
    }
    assert_eq!(pc.peek::<20>(pc.address(DATA)), [[0x80; 10], [0; 10]].as_flattened());
    assert_eq!(played(&mut pc), (vec![], vec![]));
}

#[test]
fn adpcm_is_decoded() {
    let cases: [(u8, u8, &[u8]); 3] = [
        (0x75, 0x7B, &[100, 100, 107, 101]),
        (0x77, 0b0110_1011, &[100, 100, 100, 103, 107, 105]),
        (0x17, 0b0101_1100, &[100, 100, 100, 100, 104, 112, 96, 96]),
    ];
    for (command, byte, samples) in cases {
        let mut pc = blaster(Model::Intel8086);
        open_dma(&mut pc, PLAY, &[100, byte]);
        pc.output(0x22C, &[command, 1, 0]);
        pc.wait_us(2000);
        assert_eq!(
            (pc.word(INTERRUPTS), played(&mut pc)),
            (1, (vec![samples.len() as u32], samples.to_vec()))
        );
    }
}

struct Idle;

impl Observer for Idle {}

/// The program keeps changing the block that is playing, so the samples show exactly when each was read.
#[test]
fn the_samples_are_the_same_however_the_machine_is_run() {
    for (model, takes_interrupts) in [(MODELS[0], true), (MODELS[0], false), (MODELS[1], true)] {
        let mut pc = blaster(model);
        open_dma(&mut pc, LOOP, &[0; 64]);
        let code = assemble(0, |a| {
            let mut again = a.create_label();
            out(a, 0x22C, &[0x48, 255, 0, 0x1C])?;
            if !takes_interrupts {
                a.int(0x11)?;
                a.cli()?;
            }
            a.set_label(&mut again)?;
            a.inc(bx)?;
            a.and(bx, 63)?;
            a.inc(byte_ptr(bx + u32::from(DATA)))?;
            a.jmp(again)
        });
        pc.begin(&code, pc.idle);
        pc.machine.take_events();
        let (start, clocks, none) = (pc.machine.clock(), pc.machine.clock_hz() / 5, Breakpoints::new());
        let [mut whole, mut sliced, mut observed] = [(); 3].map(|()| pc.machine.clone());
        whole.run(start + clocks, &none);
        observed.run_observed(start + clocks, &mut Idle);
        let mut events = Vec::new();
        for slice in 1..=61 {
            sliced.run(start + clocks * slice / 61, &none);
            events.extend(card_events(&mut sliced));
            if slice % 20 == 0 {
                sliced = Machine::load(sliced.save()).unwrap();
            }
        }
        assert!(events.len() > 30, "{}", events.len());
        assert!(card_events(&mut whole) == events && card_events(&mut observed) == events);
        assert!(whole == sliced && whole == observed);
    }
}

#[test]
fn without_the_cards_the_ports_are_empty_and_the_program_is_in_the_same_place() {
    let mut config = Config::default();
    let with = Pc::with(&config);
    config.has_sound_cards = false;
    let mut without = Pc::with(&config);
    assert_eq!(with.idle, without.idle);
    assert_eq!([0x388, 0x22A, 0x22C, 0x03, 0x83].map(|port| without.input(port)), [0xFF; 5]);
    let has_blaster = |pc: &Pc| pc.machine.memory().windows(8).any(|bytes| bytes == b"BLASTER=");
    assert_eq!([&with, &without].map(has_blaster), [true, false]);
}

/// The notices from ten seconds of a program that reads `port` 65,536 times in a row, `rounds` times over, and waits for
/// a tick after every `burst` reads.
fn notices_of_reading(model: Model, port: u16, rounds: u16, burst: Option<u16>) -> Vec<String> {
    let program = assemble(0x100, |a| {
        let [mut round, mut read, mut idle] = [(); 3].map(|()| a.create_label());
        a.mov(dx, u32::from(port))?;
        a.mov(bx, u32::from(rounds))?;
        a.set_label(&mut round)?;
        a.mov(cx, u32::from(burst.unwrap_or(0)))?;
        a.set_label(&mut read)?;
        a.in_(al, dx)?;
        a.loop_(read)?;
        if burst.is_some() {
            a.hlt()?;
        }
        a.dec(bx)?;
        a.jnz(round)?;
        a.set_label(&mut idle)?;
        a.hlt()?;
        a.jmp(idle)
    });
    let mut machine = boot_with(&config(model, CLOCK_HZ), &program);
    for slice in 1..=100 {
        assert_eq!(machine.run(machine.clock_hz() * slice / 10, &Breakpoints::new()), Stop::Deadline);
    }
    let text = |event| if let Event::Notice(text) = event { Some(text) } else { None };
    machine.take_events().into_iter().filter_map(text).collect()
}

#[test]
fn a_spin_on_an_empty_port_gets_one_notice() {
    for (model, port, device) in [
        (MODELS[0], 0x331, "MPU-401"),
        (MODELS[0], 0x3BA, "Hercules"),
        (MODELS[0], 0x24E, "Sound Blaster"),
        (MODELS[1], 0x3FD, "serial port"),
    ] {
        let notices = notices_of_reading(model, port, u16::MAX, None);
        let parts = [device, &format!("port {port:X}h"), "near 0191:01"];
        assert!(notices.len() == 1 && parts.iter().all(|part| notices[0].contains(part)), "{notices:?}");
    }
}

#[test]
fn probes_and_delays_get_no_notice() {
    for (model, port, rounds, burst) in [
        (MODELS[0], 0x331, 4, None),
        (MODELS[1], 0x331, 2, None),
        (MODELS[0], 0xED, u16::MAX, Some(5000)),
        (MODELS[0], 0x389, 20, None),
    ] {
        assert_eq!(notices_of_reading(model, port, rounds, burst), [""; 0], "{port:X}");
    }
}
