//! The timer, the interrupt controller and the speaker.

use godmom_dos::{Adapter, Event, PIT_HZ, Wave, flag};

use crate::pc::{CLOCK_HZ, DATA, Pc};

const TICK_US: u64 = 54_925;

fn program(pc: &mut Pc, control: u8, count: u16) {
    pc.output(0x43, &[control]);
    pc.output(0x40 + u16::from(control >> 6), &count.to_le_bytes());
}

fn latched(pc: &mut Pc, channel: u8) -> u16 {
    pc.output(0x43, &[channel << 6]);
    u16::from_le_bytes([(); 2].map(|()| pc.input(0x40 + u16::from(channel))))
}

fn interrupts_in(pc: &mut Pc, microseconds: u64) -> u16 {
    pc.put(DATA, &[0, 0]);
    pc.wait_us(microseconds);
    pc.word(DATA)
}

fn counting_interrupts() -> Pc {
    let mut pc = Pc::new(Adapter::Ega);
    pc.count_calls(0x08, DATA);
    pc
}

fn last_wave(pc: &mut Pc) -> Wave {
    let wave = |event| if let Event::Speaker { wave, .. } = event { Some(wave) } else { None };
    pc.machine.take_events().into_iter().filter_map(wave).next_back().unwrap()
}

#[test]
fn each_tick_runs_a_chained_hook_and_the_user_hook_once() {
    let mut pc = counting_interrupts();
    pc.count_calls(0x1C, DATA + 2);
    pc.wait_us(10_000_000);
    assert_eq!([pc.word(DATA), pc.word(DATA + 2), pc.machine.ticks() as u16], [182; 3]);
}

#[test]
fn the_periodic_modes_and_their_aliases_follow_the_divisor() {
    for mode in [2, 3, 6, 7] {
        let mut pc = counting_interrupts();
        program(&mut pc, 0x30 | mode << 1, 0x4000);
        assert_eq!(interrupts_in(&mut pc, 10 * TICK_US + 1000), 40, "mode {mode}");
    }
}

#[test]
fn modes_0_and_4_interrupt_once() {
    for mode in [0, 4] {
        let mut pc = counting_interrupts();
        program(&mut pc, 0x30 | mode << 1, 11_932);
        assert_eq!([9_900, 200, 200_000].map(|wait| interrupts_in(&mut pc, wait)), [0, 1, 0], "mode {mode}");
    }
}

#[test]
fn a_count_written_in_mid_period_waits_for_its_end() {
    let mut pc = counting_interrupts();
    program(&mut pc, 0x34, 11_932);
    pc.output(0x40, &1193u16.to_le_bytes());
    assert_eq!([9_500, 5_000].map(|wait| interrupts_in(&mut pc, wait)), [0, 5]);
}

#[test]
fn counts_fall_by_one_or_by_two_in_a_square_wave() {
    for (control, per_clock) in [(0x34, 1), (0x36, 2)] {
        let mut pc = Pc::new(Adapter::Ega);
        program(&mut pc, control, 0);
        let (start, first) = (pc.machine.clock(), latched(&mut pc, 0));
        pc.wait_us(10_000);
        let elapsed = (pc.machine.clock() - start) * PIT_HZ / CLOCK_HZ;
        let fallen = u64::from(first.wrapping_sub(latched(&mut pc, 0)));
        assert!(fallen.abs_diff(elapsed * per_clock) <= 4, "{fallen} in {elapsed} clocks");
    }
}

#[test]
fn a_latched_count_keeps_until_it_is_read() {
    let mut pc = Pc::new(Adapter::Ega);
    program(&mut pc, 0x34, 50_000);
    pc.output(0x43, &[0]);
    pc.wait_us(20_000);
    assert!(latched(&mut pc, 0) > 49_900);
    assert!(latched(&mut pc, 0) < 30_000);
}

#[test]
fn bcd_counts_and_the_status_can_be_read_back() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.output(0x61, &[1]);
    program(&mut pc, 0xB1, 0x2000);
    pc.wait_us(1_050);
    assert_eq!(latched(&mut pc, 2) >> 8, 0x07, "2000 less about 1250");
    pc.output(0x43, &[0xE8]);
    assert_eq!(pc.input(0x42), 0x31);
    pc.wait_us(1_000);
    pc.output(0x43, &[0xE8]);
    assert_eq!(pc.input(0x42), 0xB1);
}

#[test]
fn the_gate_pauses_mode_0_and_triggers_modes_1_and_5() {
    let mut pc = Pc::new(Adapter::Ega);
    program(&mut pc, 0xB0, 5000);
    pc.wait_us(10_000);
    assert_eq!((latched(&mut pc, 2), pc.input(0x61) & 0x20), (5000, 0));
    pc.output(0x61, &[1]);
    pc.wait_us(5_000);
    assert_eq!(pc.input(0x61) & 0x20, 0x20);

    pc.machine.listen(true);
    for (control, pulse) in [(0xB2, (0, 100)), (0xBA, (100, 1))] {
        pc.output(0x61, &[2]);
        program(&mut pc, control, 100);
        assert_eq!(last_wave(&mut pc), Wave::Steady(true));
        pc.output(0x61, &[3]);
        assert_eq!(last_wave(&mut pc), Wave::Pulse { after: pulse.0, low_for: pulse.1 });
    }
}

#[test]
fn the_speaker_follows_tones_bits_and_pulse_widths() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.machine.listen(true);
    for level in [true, false] {
        pc.output(0x61, &[u8::from(level) << 1]);
        assert_eq!(last_wave(&mut pc), Wave::Steady(level));
    }
    pc.output(0x61, &[3]);
    program(&mut pc, 0xB6, 2711);
    assert_eq!(last_wave(&mut pc), Wave::Periodic { period: 2711, high: 1356, phase: 0 });
    pc.output(0x42, &1000u16.to_le_bytes());
    pc.wait_us(2_000);
    assert_eq!(last_wave(&mut pc), Wave::Periodic { period: 1000, high: 500, phase: 500 });
    pc.output(0x43, &[0x90]);
    pc.output(0x42, &[40]);
    assert_eq!(last_wave(&mut pc), Wave::Pulse { after: 0, low_for: 40 });
}

#[test]
fn tones_are_reported_only_while_the_speaker_is_connected() {
    let mut pc = Pc::new(Adapter::Ega);
    program(&mut pc, 0xB6, 100);
    pc.output(0x61, &[3]);
    program(&mut pc, 0xB6, 200);
    pc.output(0x61, &[0x83, 3, 0, 0]);
    let events = pc.machine.take_events();
    assert!(matches!(
        events[..],
        [Event::Tone { divisor: Some(200), .. }, Event::Tone { divisor: None, .. }]
    ));
}

#[test]
fn a_masked_request_waits_and_is_taken_once() {
    let mut pc = counting_interrupts();
    pc.output(0x21, &[0xFF]);
    assert_eq!(interrupts_in(&mut pc, 3 * TICK_US + 1000), 0);
    assert_eq!(pc.input(0x20), 0x01);
    pc.output(0x21, &[0xFE]);
    assert_eq!(pc.word(DATA), 1);
}

#[test]
fn an_interrupt_in_service_holds_back_lower_ones_until_it_is_ended() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.poke(0x08 * 4, &pc.peek::<4>(0x1C * 4));
    pc.count_calls(0x09, DATA);
    pc.wait_us(TICK_US + 1000);
    pc.machine.key(0x1E, true);
    pc.output(0x20, &[0x0B]);
    assert_eq!((pc.input(0x20), pc.word(DATA)), (0x01, 0));
    pc.output(0x20, &[0x60]);
    assert_eq!((pc.input(0x20), pc.word(DATA)), (0x00, 1));
}

#[test]
fn the_controller_can_be_moved_and_set_to_end_interrupts_itself() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.count_calls(0x50, DATA);
    pc.output(0x20, &[0x13]);
    pc.output(0x21, &[0x50, 0x03]);
    assert_eq!(interrupts_in(&mut pc, 3 * TICK_US + 1000), 3);
}

#[test]
fn midnight_is_reported_once() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.int(0x1A, [0x0100, 0, 0x18, 0xAF]);
    pc.wait_us(2 * TICK_US + 1000);
    let readings = [(); 2].map(|()| pc.int(0x1A, [0])).map(|regs| (regs.al(), regs.cx, regs.dx));
    assert_eq!(readings, [(1, 0, 1), (0, 0, 1)]);
}

#[test]
fn the_battery_clock_rolls_over_into_a_leap_day() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.int(0x1A, [0x0500, 0, 0x1992, 0x0228]);
    pc.int(0x1A, [0x0300, 0, 0x2359, 0x5800]);
    pc.wait_us(3_000_000);
    let (time, date) = (pc.int(0x1A, [0x0200]), pc.int(0x1A, [0x0400]));
    assert_eq!([time.cx, time.dx, date.cx, date.dx], [0x0000, 0x0100, 0x1992, 0x0229]);
    assert!(!time.flag(flag::CARRY));
}

#[test]
fn waits_and_long_calls_lose_no_tick() {
    for (vector, words) in [(0x15, [0x8600, 0, 0x0007, 0xA120]), (0x10, [0x0941, 1, 4000, 0])] {
        let mut pc = Pc::in_mode(Adapter::Ega, 0x10);
        let after = pc.int(vector, words);
        let elapsed_us = pc.machine.clock() * 1_000_000 / CLOCK_HZ;
        assert!((380_000..510_000).contains(&elapsed_us), "{elapsed_us}");
        assert_eq!(u64::from(pc.machine.ticks()), elapsed_us / TICK_US);
        assert_eq!((after.cx, after.sp, after.flags), (words[2], pc.idle.sp, pc.idle.flags));
    }
}

#[test]
fn a_square_wave_with_a_count_of_1_runs_all_the_way_round() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.output(0x43, &[0x36]);
    pc.output(0x40, &[1, 0]);
    let before = pc.machine.ticks();
    pc.wait_us(1_000_000);
    assert_eq!(pc.machine.ticks() - before, 18);
}
