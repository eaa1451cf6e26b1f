//! The BIOS and DOS call each other through the vector table, so that a program's hooks see those calls.

use godmom_dos::{Adapter, Registers, flag, linear};
use iced_x86::code_asm::*;

use crate::pc::{DATA, HANDLER, Pc, assemble};

const CTRL: u8 = 0x1D;
const SHIFT: u8 = 0x2A;
const A: u8 = 0x1E;
/// The number of bytes logged, and then the words.
const LOG: u16 = 0x3000;
const COUNTER: u16 = 0x2F00;

impl Pc {
    /// Puts `code` before the present handler of `vector`, which follows if the code runs off its end.
    fn hook(&mut self, vector: u8, code: impl FnOnce(&mut CodeAssembler) -> Result<(), IcedError>) {
        let slot = u32::from(vector) * 4;
        let is_second = self.peek(slot + 2) == self.idle.cs.to_le_bytes();
        let handler = HANDLER + 96 * u16::from(vector) + 48 * u16::from(is_second);
        self.put(handler, &[&assemble(handler, code)[..], &[0xEA], &self.peek::<4>(slot)].concat());
        self.poke(slot, [handler, self.idle.cs].map(u16::to_le_bytes).as_flattened());
    }

    /// Logs AX at each call of `vector`, or else the byte at `flag`.
    fn log(&mut self, vector: u8, flag: Option<(u16, u16)>) {
        self.hook(vector, |a| {
            a.push(ax)?;
            a.push(bx)?;
            if let Some((segment, offset)) = flag {
                a.push(ds)?;
                a.mov(ax, u32::from(segment))?;
                a.mov(ds, ax)?;
                a.mov(al, byte_ptr(u32::from(offset)))?;
                a.mov(ah, 0)?;
                a.pop(ds)?;
            }
            a.mov(bx, word_ptr(u32::from(LOG)).cs())?;
            a.mov(word_ptr(bx + i32::from(LOG + 2)).cs(), ax)?;
            a.add(word_ptr(u32::from(LOG)).cs(), 2)?;
            a.pop(bx)?;
            a.pop(ax)
        });
    }

    fn take_log(&mut self) -> Vec<u16> {
        let log = (0..self.word(LOG) / 2).map(|index| self.word(LOG + 2 + 2 * index)).collect();
        self.put(LOG, &[0; 2]);
        log
    }

    fn print(&mut self, text: &[u8]) -> Registers {
        self.put(DATA, text);
        self.int(0x21, [0x4000, 1, text.len() as u16, DATA])
    }

    fn chord(&mut self, keys: &[u8]) {
        keys.iter().for_each(|&key| self.machine.key(key, true));
        keys.iter().rev().for_each(|&key| self.machine.key(key, false));
        self.wait_us(5_000);
    }

    fn in_dos_flag(&mut self) -> (u16, u16) {
        let regs = self.int(0x21, [0x3400]);
        (regs.es, regs.bx)
    }
}

#[test]
fn dos_writes_through_int_29h_and_int_10h() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.log(0x29, None);
    pc.log(0x10, None);
    let regs = pc.print(b"a\r\n");
    assert_eq!(pc.take_log(), [0x61, 0x0E61, 0x0D, 0x0E0D, 0x0A, 0x0E0A]);
    assert_eq!(regs, Registers { ip: regs.ip, ..pc.registers([3, 1, 3, DATA]) });
}

#[test]
fn a_hook_that_only_watches_changes_nothing_on_the_screen() {
    let text = [&b"one\ttwo\n".repeat(30)[..], b"\x1B[1;31mred\x1B[2A\x1B[Kup"].concat();
    for adapter in [Adapter::Cga, Adapter::Vga] {
        let [mut plain, mut hooked] = [adapter; 2].map(Pc::new);
        hooked.count_calls(0x10, COUNTER);
        assert_eq!(plain.print(&text), hooked.print(&text));
        assert_eq!(plain.peek::<4000>(0xB_8000), hooked.peek(0xB_8000));
        assert!(usize::from(hooked.word(COUNTER)) > text.len());
    }
}

#[test]
fn the_cgas_teletype_calls_int_10h_again() {
    let mut pc = Pc::new(Adapter::Cga);
    pc.video([0x0200, 0, 0, 0x184F]);
    pc.log(0x10, None);
    pc.video([0x0E78]);
    assert_eq!(pc.take_log(), [0x0E78, 0x0A78, 0x0200, 0x0601]);
    assert_eq!(pc.machine.text().unwrap()[23].trim(), "x");
}

#[test]
fn dos_reads_keys_through_int_16h() {
    let mut pc = Pc::new(Adapter::Ega);
    // Offers a "z" as often as the counter says.
    pc.hook(0x16, |a| {
        let (mut chain, mut offer) = (a.create_label(), a.create_label());
        a.cmp(word_ptr(u32::from(COUNTER)).cs(), 0)?;
        a.je(chain)?;
        a.or(ah, ah)?;
        a.mov(ax, 0x2C7A)?;
        a.jnz(offer)?;
        a.dec(word_ptr(u32::from(COUNTER)).cs())?;
        a.set_label(&mut offer)?;
        a.retf_1(2)?;
        a.set_label(&mut chain)?;
        a.nop()
    });
    pc.put(COUNTER, &[1, 0]);
    assert_eq!([0x0B00, 0x0600, 0x0B00].map(|ax_in| pc.int(0x21, [ax_in, 0, 0, 0xFF]).al()), [0xFF, b'z', 0]);

    pc.put(COUNTER, &[2, 0]);
    pc.chord(&[A]);
    pc.chord(&[0x1C]);
    pc.put(DATA, &[9, 0]);
    pc.int(0x21, [0x0A00, 0, 0, DATA]);
    assert_eq!(&pc.peek(pc.address(DATA + 1)), b"\x03zza\r");

    pc.put(COUNTER, &[3, 0]);
    pc.int(0x21, [0x0C00]);
    assert_eq!(pc.word(COUNTER), 0);
}

#[test]
fn in_dos_is_set_while_a_call_waits_runs_long_or_is_in_a_hook() {
    let mut pc = Pc::new(Adapter::Ega);
    let (segment, offset) = pc.in_dos_flag();
    let in_dos = |pc: &Pc| pc.machine.peek(linear(segment, offset));
    let end = pc.begin(&[0xCD, 0x21], pc.registers([0x0800]));
    pc.wait_us(200_000);
    assert_eq!(in_dos(&pc), 1);
    pc.machine.key(A, true);
    assert!(pc.reaches(end) && in_dos(&pc) == 0);

    let end = pc.begin(&[0xCD, 0x21], pc.registers([0x4000, 3, 0xF000, 0]));
    pc.wait_us(5_000);
    assert_eq!(in_dos(&pc), 1);
    assert!(pc.reaches(end) && in_dos(&pc) == 0);

    pc.log(0x10, Some((segment, offset)));
    pc.print(b"x");
    pc.video([0x0F00]);
    assert_eq!(pc.take_log(), [1, 0]);
}

#[test]
fn int_28h_is_called_while_dos_is_idle_and_may_call_dos() {
    let mut pc = Pc::new(Adapter::Ega);
    let in_dos = pc.in_dos_flag();
    pc.log(0x28, Some(in_dos));
    pc.hook(0x28, |a| {
        a.mov(ah, 0x2C)?;
        a.int(0x21)
    });
    let end = pc.begin(&[0xCD, 0x21], pc.registers([0x0100, 1, 2, 3]));
    pc.wait_us(10_000);
    pc.machine.key(A, true);
    assert!(pc.reaches(end));
    let (regs, log) = (pc.machine.registers(), pc.take_log());
    assert_eq!([regs.ax, regs.cx, regs.dx, regs.sp], [0x0161, 2, 3, pc.idle.sp]);
    assert!(log.len() > 10 && log.iter().all(|&depth| depth == 1), "{log:?}");
    pc.int(0x21, [0x0B00]);
    assert_eq!(pc.take_log(), [1]);
}

#[test]
fn dos_reads_the_time_and_prints_through_the_bios() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.int(0x21, [0x2B00, 0, 1999, 0x0C1F]);
    pc.int(0x21, [0x2D00, 0, 0x0C22, 0x3800]);
    let [time, date] = [0x0200, 0x0400].map(|function| pc.int(0x1A, [function]));
    assert_eq!([time.cx, time.dx, date.cx, date.dx], [0x1234, 0x5600, 0x1999, 0x1231]);
    pc.hook(0x1A, |a| {
        a.mov(al, 0)?;
        a.mov(cx, 0)?;
        a.mov(dx, 19)?;
        a.iret()
    });
    assert_eq!(pc.int(0x21, [0x2C00]).dx, 0x0104);
    pc.log(0x17, None);
    pc.log(0x14, None);
    pc.int(0x21, [0x0500, 0, 0, 0x70]);
    pc.int(0x21, [0x0400, 0, 0, 0x73]);
    assert_eq!(pc.take_log(), [0x0070, 0x0173]);
}

#[test]
fn int_15h_can_change_and_drop_scan_codes() {
    let mut pc = Pc::new(Adapter::Ega);
    // Drops the press of A, and makes that of S a D.
    pc.hook(0x15, |a| {
        let (mut other, mut chain) = (a.create_label(), a.create_label());
        a.cmp(ax, 0x4F1E)?;
        a.jne(other)?;
        a.retf_1(2)?;
        a.set_label(&mut other)?;
        a.cmp(ax, 0x4F1F)?;
        a.jne(chain)?;
        a.inc(ax)?;
        a.set_label(&mut chain)?;
        a.nop()
    });
    pc.log(0x15, None);
    pc.chord(&[A, 0x1F]);
    assert_eq!(pc.take_log(), [0x4F1E, 0x4F1F, 0x9102, 0x4F9F, 0x4F9E]);
    assert_eq!(pc.int(0x16, [0]).ax, 0x2064);
    pc.begin(&[0xCD, 0x16], pc.registers([0]));
    pc.wait_us(1_000);
    assert_eq!(pc.take_log(), [0x9002]);
}

#[test]
fn ctrl_break_reaches_dos_only_through_int_1bh() {
    for (is_taken_over, key) in [(false, 0x03), (true, b'a')] {
        let mut pc = Pc::new(Adapter::Ega);
        if is_taken_over {
            pc.hook(0x1B, |a| a.iret());
        }
        pc.chord(&[CTRL, 0x46]);
        pc.chord(&[A]);
        assert_eq!(pc.int(0x21, [0x0700]).al(), key);
    }
}

#[test]
fn print_screen_calls_int_5_and_pause_holds_the_program() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.count_calls(5, COUNTER);
    pc.chord(&[SHIFT, 0x37]);
    assert_eq!(pc.word(COUNTER), 1);
    pc.chord(&[CTRL, 0x45]);
    pc.wait_us(200_000);
    assert_eq!((pc.machine.registers().cs, pc.machine.ticks()), (0xF000, 3));
    pc.chord(&[A]);
    assert_eq!(pc.machine.registers(), pc.idle);
    assert!(pc.int(0x16, [0x0100]).flag(flag::ZERO));
}

#[test]
fn the_tick_counts_the_motor_down_and_rings_the_alarm_once() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.count_calls(0x4A, COUNTER);
    assert_eq!([(); 2].map(|()| pc.int(0x1A, [0x0600, 0, 0, 0x0100]).flag(flag::CARRY)), [false, true]);
    pc.poke(0x43F, &[0x81, 10]);
    pc.wait_us(900_000);
    assert_eq!((pc.peek(0x43F), pc.word(COUNTER)), ([0x80, 250], 0));
    pc.wait_us(1_500_000);
    assert_eq!(pc.word(COUNTER), 1);
}

#[test]
fn int_1ch_is_called_with_ds_at_the_bios_data_area() {
    let mut pc = Pc::new(Adapter::Ega);
    pc.hook(0x1C, |a| a.mov(word_ptr(u32::from(COUNTER)).cs(), ds));
    pc.wait_us(70_000);
    assert_eq!((pc.word(COUNTER), pc.machine.registers()), (0x40, pc.idle));
}
