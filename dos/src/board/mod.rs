//! The system board: memory, the chips, and the wires between them.
//!
//! Devices are not stepped on every clock. They catch up when a port is accessed and when [`Board::next_event`]
//! is due, and at no other time, so the state depends only on the clock and not on where the host paused the
//! run.

mod bus;
mod display;
mod empty_ports;
mod event_queue;
mod host_writes;
mod later_opcodes;
mod ports;
mod refresh;
mod sound_cards;
mod sound_dma;
mod speaker;
mod write_record;

use cpu::MEMORY_SIZE;

use crate::address::{FarPtr, PAGE_FRAME, VIDEO_MEMORY};
use crate::chips::joystick::GamePort;
use crate::chips::keyboard::Keyboard;
use crate::chips::pic::Pic;
use crate::chips::pit::{Pit, Wave};
use crate::chips::rtc::{Alarm, Rtc};
use crate::config::{Config, Model, PC_CLOCK_HZ};
use crate::heap_bytes::HeapBytes;
use crate::time::{PIT_HZ, Timebase};
use crate::video::cga::Counters;
use crate::video::{Beam, Video};
use crate::waits;

use event_queue::EventQueue;
use host_writes::HostWrites;
pub(crate) use ports::port;
pub(crate) use refresh::Refresh;
pub(crate) use sound_cards::SoundCards;
use write_record::WriteRecord;

pub(crate) mod irq {
    pub const TIMER: u8 = 0;
    pub const KEYBOARD: u8 = 1;
    /// A bus mouse can be jumpered to IRQ 2. Programs leave that line unmasked, because on an AT it carries the
    /// second interrupt controller.
    pub const MOUSE: u8 = 2;
    /// The battery clock shares the mouse's line, which is the one that brings its interrupt on an AT too.
    pub const CLOCK: u8 = 2;
    /// So does the EGA.
    pub const RETRACE: u8 = 2;
    pub const SOUND_BLASTER: u8 = 7;
    pub const FIRST_VECTOR: u8 = 8;
}

/// The expansion bus keeps the PC's clock when the CPU is faster, so its waits are fixed in real time.
const EXPANSION_BUS_HZ: u64 = PC_CLOCK_HZ;
/// No real PC of this kind had a faster CPU. Above this rate the bus speeds up with the CPU, so that a wait
/// takes no more CPU clocks than it does here.
const FASTEST_REAL_CPU_HZ: u64 = 40_000_000;
/// The PC/XT adds one wait state to every port access (IBM's Technical Reference).
const PORT_WAIT_STATES: u64 = 1;
/// An estimate. Real adapters make the CPU wait for a free memory cycle, which often takes longer.
const VIDEO_WAIT_STATES: u64 = 2;

/// On a 5150, a timer's edge reaches the interrupt and DMA controllers this many CPU clocks after the timer's clock, and a
/// count starts this many timer clocks after the one in which it is written. Both are from a recording of its bus.
const EDGE_DELAY: u64 = 1;
const LOAD_DELAY: u64 = 2;

const SYSTEM_TIMER: usize = 0;
const REFRESH_TIMER: usize = 1;
const SPEAKER_TIMER: usize = 2;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Board {
    pub model: Model,
    /// RAM and ROM. The part behind [`VIDEO_MEMORY`] is unused.
    pub ram: HeapBytes<MEMORY_SIZE>,
    pub video: Video,
    pub beam: Beam,
    /// The CPU clock of the EGA's next vertical interrupt, and whether it has raised one that is not yet cleared.
    pub retrace_due: Option<u64>,
    pub retrace_is_raised: bool,
    pub pic: Pic,
    pub pit: Pit,
    /// Only a 5150 has it.
    pub refresh: Option<Refresh>,
    pub rtc: Rtc,
    pub alarm: Option<Alarm>,
    /// The CPU clock at which the battery clock interrupts, to end a wait begun by INT 15h 83h.
    pub interval_ends: Option<u64>,
    pub keyboard: Keyboard,
    pub game_port: GamePort,
    pub cards: Option<SoundCards>,
    /// The system control port: timer 2's gate and the speaker's data bit.
    pub port_b: u8,
    pub time: Timebase,
    pub port_wait: u16,
    pub video_wait: u16,
    /// The CPU clock of the next thing that a device does by itself, such as raising an interrupt.
    pub next_event: u64,
    /// The PIT clock of timer 0's next rising edge.
    pub next_tick: Option<u64>,
    pub event_queue: EventQueue,
    pub host_writes: HostWrites,
    pub write_record: WriteRecord,
}

impl Board {
    pub fn new(config: &Config) -> Self {
        let only_ours = !(1 << irq::TIMER | 1 << irq::KEYBOARD | 1 << irq::MOUSE);
        let in_cpu_clocks = |waits: u64| {
            let cpu_hz = config.cpu_hz().min(FASTEST_REAL_CPU_HZ);
            ((waits * cpu_hz + EXPANSION_BUS_HZ / 2) / EXPANSION_BUS_HZ) as u16
        };
        let mut pit = Pit::default();
        pit.counters[SPEAKER_TIMER].set_gate(false, 0);
        Self {
            model: config.model,
            ram: HeapBytes::default(),
            video: Video::new(config.adapter),
            beam: Beam::new(Counters::default(), config.view),
            retrace_due: None,
            retrace_is_raised: false,
            pic: Pic::new(irq::FIRST_VECTOR, only_ours),
            pit,
            refresh: (config.model == Model::Ibm5150).then(Refresh::new),
            rtc: Rtc::new(config.start),
            alarm: None,
            interval_ends: None,
            keyboard: Keyboard::default(),
            game_port: GamePort::default(),
            cards: config.has_sound_cards.then(SoundCards::new),
            port_b: 0,
            time: Timebase::new(config.cpu_hz()),
            port_wait: in_cpu_clocks(PORT_WAIT_STATES),
            video_wait: in_cpu_clocks(VIDEO_WAIT_STATES),
            next_event: u64::MAX,
            next_tick: None,
            event_queue: EventQueue::default(),
            host_writes: HostWrites::default(),
            write_record: WriteRecord::default(),
        }
    }

    /// The CPU clocks from an edge of timer 0 until the CPU can act on its interrupt.
    fn tick_latency(&self) -> u64 {
        if self.model == Model::Ibm5150 { EDGE_DELAY + waits::INTR_TO_CPU } else { 0 }
    }

    /// Reads memory with no side effects.
    pub fn peek(&self, address: u32) -> u8 {
        let address = address % MEMORY_SIZE as u32;
        if VIDEO_MEMORY.contains(&address) { self.video.peek(address) } else { self.ram[address as usize] }
    }

    pub fn peek16(&self, at: FarPtr) -> u16 {
        u16::from_le_bytes([at, at.plus(1)].map(|byte| self.peek(byte.linear())))
    }

    pub fn peek_far(&self, at: FarPtr) -> FarPtr {
        FarPtr { offset: self.peek16(at), segment: self.peek16(at.plus(2)) }
    }

    pub fn read(&mut self, address: u32) -> u8 {
        if VIDEO_MEMORY.contains(&address) { self.video.read(address) } else { self.peek(address) }
    }

    /// Writes memory on behalf of a service or the host, and records the address for the CPU's code cache.
    #[inline]
    pub fn write(&mut self, address: u32, value: u8) {
        self.write_record.note(address);
        if address < VIDEO_MEMORY.start || PAGE_FRAME.contains(&address) {
            if std::mem::replace(&mut self.ram[address as usize], value) != value {
                self.host_writes.record(address);
            }
        } else if address < VIDEO_MEMORY.end {
            self.video.write(address, value);
        }
    }

    #[inline]
    pub fn write_bytes(&mut self, at: FarPtr, bytes: &[u8]) {
        if !self.is_redundant_write(at, bytes) {
            (0..).zip(bytes).for_each(|(index, &byte)| self.write(at.plus(index).linear(), byte));
        }
    }

    /// Whether writing `bytes` can be left out, because RAM holds them and writes are not being recorded. Most of what a
    /// service writes is such: the frame that it has just popped, and DOS's variables.
    #[inline(always)]
    pub fn is_redundant_write(&self, at: FarPtr, bytes: &[u8]) -> bool {
        let (ram, start) = (&self.ram[..VIDEO_MEMORY.start as usize], at.linear() as usize);
        let wraps = usize::from(at.offset) + bytes.len() > 1 << u16::BITS;
        ram.get(start..start + bytes.len()) == Some(bytes) && !wraps && !self.write_record.is_started()
    }

    /// As [`Board::write`] for many bytes of RAM, but quicker where they are there already.
    pub fn write_block(&mut self, start: u32, bytes: &[u8]) {
        const PIECE: usize = 64;
        for (start, piece) in (start..).step_by(PIECE).zip(bytes.chunks(PIECE)) {
            let old = &mut self.ram[start as usize..][..piece.len()];
            if old != piece {
                old.copy_from_slice(piece);
                self.host_writes.record_range(start..start + piece.len() as u32);
            }
        }
    }

    /// Runs the device events that are due at or before `clock`.
    #[inline]
    pub fn catch_up(&mut self, clock: u64) {
        if clock >= self.next_event {
            self.run_events(clock);
        }
    }

    #[cold]
    fn run_events(&mut self, clock: u64) {
        let now = self.pit_time(clock);
        self.raise_tick(self.pit_time(clock.saturating_sub(self.tick_latency())));
        if let Some(reload) = self.pit.counters[SPEAKER_TIMER].reload_time().filter(|&time| time <= now) {
            self.pit.counters[SPEAKER_TIMER].settle(reload);
            self.report_speaker(reload);
        }
        if self.interval_ends.take_if(|due| *due <= clock).is_some() {
            self.pic.raise(irq::CLOCK);
        }
        self.raise_retrace(clock);
        if self.dsp_interrupt_due().is_some_and(|due| due <= clock) {
            self.set_dsp_interrupt(true);
        }
        if self.next_key_at().is_some_and(|due| due <= clock) {
            self.keyboard.latch_next();
            self.pic.raise(irq::KEYBOARD);
        }
        self.reschedule();
    }

    /// Works out [`Board::next_event`] again, after anything that may have moved it.
    pub fn reschedule(&mut self) {
        let clock = |time: u64| self.time.clock(time, PIT_HZ);
        let tick = self.next_tick.map(|time| clock(time).saturating_add(self.tick_latency()));
        let reload = self.pit.counters[SPEAKER_TIMER].reload_time().map(clock);
        let dsp = self.dsp_interrupt_due();
        self.next_event = [tick, reload, self.next_key_at(), self.interval_ends, self.retrace_due, dsp]
            .into_iter()
            .flatten()
            .min()
            .unwrap_or(u64::MAX);
    }

    pub fn pit_time(&self, clock: u64) -> u64 {
        self.time.periods(clock, PIT_HZ)
    }

    /// Raises the timer's interrupt if its edge has come by the timer's clock `now`.
    fn raise_tick(&mut self, now: u64) {
        if self.next_tick.is_some_and(|tick| tick <= now) {
            self.pic.raise(irq::TIMER);
            self.next_tick = self.next_rise(SYSTEM_TIMER, now);
        }
    }

    /// The timer's clock at which a counter's output next rises.
    fn next_rise(&mut self, timer: usize, now: u64) -> Option<u64> {
        let counter = &mut self.pit.counters[timer];
        counter.settle(now);
        match (counter.next_rise(now), counter.reload_time()) {
            (Some(rise), Some(reload)) if reload < rise => counter.next_rise(reload),
            (rise, _) => rise,
        }
    }

    /// Works out the requests for refresh again, after timer 1 has been written at the CPU's `clock`.
    fn schedule_refresh(&mut self, clock: u64, now: u64) {
        let in_clocks = |time: u64| time.saturating_mul(PC_CLOCK_HZ / PIT_HZ);
        let next = self.next_rise(REFRESH_TIMER, now).map(|rise| in_clocks(rise).saturating_add(EDGE_DELAY));
        let counter = &self.pit.counters[REFRESH_TIMER];
        let repeats = matches!(counter.wave(counter.reload_time().unwrap_or(now)), Wave::Periodic { .. });
        if let Some(refresh) = &mut self.refresh {
            refresh.catch_up(clock);
            refresh.schedule(next, counter.written.filter(|_| repeats).map(|count| in_clocks(count.into())));
        }
    }

    pub fn keys_pending(&self) -> bool {
        let interrupting = self.pic.is_requested(irq::KEYBOARD) || self.pic.is_in_service(irq::KEYBOARD);
        interrupting || !self.keyboard.queue.is_empty()
    }

    fn next_key_at(&self) -> Option<u64> {
        self.keyboard.next_code_at().filter(|_| !self.pic.is_in_service(irq::KEYBOARD))
    }
}
