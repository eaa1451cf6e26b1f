//! The system board: memory, the chips, and the wires between them.
//!
//! Devices are not stepped on every clock. They catch up when a port is accessed and when [`Board::next_event`]
//! is due, and at no other time, so the state depends only on the clock and not on where the host paused the
//! run.

mod bus;
mod event_queue;
mod host_writes;
mod ports;
mod speaker;
mod write_record;

use cpu::MEMORY_SIZE;

use crate::address::{FarPtr, VIDEO_MEMORY};
use crate::chips::joystick::GamePort;
use crate::chips::keyboard::Keyboard;
use crate::chips::pic::Pic;
use crate::chips::pit::Pit;
use crate::chips::rtc::{Alarm, Rtc};
use crate::config::Config;
use crate::heap_bytes::HeapBytes;
use crate::time::{PIT_HZ, Timebase};
use crate::video::Video;

use event_queue::EventQueue;
use host_writes::HostWrites;
pub(crate) use ports::port;
use write_record::WriteRecord;

pub(crate) mod irq {
    pub const TIMER: u8 = 0;
    pub const KEYBOARD: u8 = 1;
    /// A bus mouse can be jumpered to IRQ 2. Programs leave that line unmasked, because on an AT it carries the
    /// second interrupt controller.
    pub const MOUSE: u8 = 2;
    /// The battery clock shares the mouse's line, which is the one that brings its interrupt on an AT too.
    pub const CLOCK: u8 = 2;
    pub const FIRST_VECTOR: u8 = 8;
}

/// The expansion bus keeps the PC's clock when the CPU is faster, so its waits are fixed in real time.
const EXPANSION_BUS_HZ: u64 = 4 * PIT_HZ;
/// No real PC of this kind had a faster CPU. Above this rate the bus speeds up with the CPU, so that a wait
/// takes no more CPU clocks than it does here.
const FASTEST_REAL_CPU_HZ: u64 = 40_000_000;
/// The PC/XT adds one wait state to every port access (IBM's Technical Reference).
const PORT_WAIT_STATES: u64 = 1;
/// An estimate. Real adapters make the CPU wait for a free memory cycle, which often takes longer.
const VIDEO_WAIT_STATES: u64 = 2;

const SYSTEM_TIMER: usize = 0;
const SPEAKER_TIMER: usize = 2;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Board {
    /// RAM and ROM. The part behind [`VIDEO_MEMORY`] is unused.
    pub ram: HeapBytes<MEMORY_SIZE>,
    pub video: Video,
    pub pic: Pic,
    pub pit: Pit,
    pub rtc: Rtc,
    pub alarm: Option<Alarm>,
    /// The CPU clock at which the battery clock interrupts, to end a wait begun by INT 15h 83h.
    pub interval_ends: Option<u64>,
    pub keyboard: Keyboard,
    pub game_port: GamePort,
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
            let cpu_hz = config.clock_hz.min(FASTEST_REAL_CPU_HZ);
            ((waits * cpu_hz + EXPANSION_BUS_HZ / 2) / EXPANSION_BUS_HZ) as u16
        };
        let mut pit = Pit::default();
        pit.counters[SPEAKER_TIMER].set_gate(false, 0);
        Self {
            ram: HeapBytes::default(),
            video: Video::new(config.adapter),
            pic: Pic::new(irq::FIRST_VECTOR, only_ours),
            pit,
            rtc: Rtc::new(config.start),
            alarm: None,
            interval_ends: None,
            keyboard: Keyboard::default(),
            game_port: GamePort::default(),
            port_b: 0,
            time: Timebase::new(config.clock_hz),
            port_wait: in_cpu_clocks(PORT_WAIT_STATES),
            video_wait: in_cpu_clocks(VIDEO_WAIT_STATES),
            next_event: u64::MAX,
            next_tick: None,
            event_queue: EventQueue::default(),
            host_writes: HostWrites::default(),
            write_record: WriteRecord::default(),
        }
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
    pub fn write(&mut self, address: u32, value: u8) {
        self.write_record.note(address);
        if address < VIDEO_MEMORY.start {
            if std::mem::replace(&mut self.ram[address as usize], value) != value {
                self.host_writes.record(address);
            }
        } else if address < VIDEO_MEMORY.end {
            self.video.write(address, value);
        }
    }

    pub fn write_bytes(&mut self, at: FarPtr, bytes: &[u8]) {
        (0..).zip(bytes).for_each(|(index, &byte)| self.write(at.plus(index).linear(), byte));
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
        if self.next_tick.is_some_and(|tick| tick <= now) {
            self.pic.raise(irq::TIMER);
            self.schedule_tick(now);
        }
        if let Some(reload) = self.pit.counters[SPEAKER_TIMER].reload_time().filter(|&time| time <= now) {
            self.pit.counters[SPEAKER_TIMER].settle(reload);
            self.report_speaker(reload);
        }
        if self.interval_ends.take_if(|due| *due <= clock).is_some() {
            self.pic.raise(irq::CLOCK);
        }
        if self.next_key_at().is_some_and(|due| due <= clock) {
            self.keyboard.latch_next();
            self.pic.raise(irq::KEYBOARD);
        }
        self.reschedule();
    }

    /// Works out [`Board::next_event`] again, after anything that may have moved it.
    pub fn reschedule(&mut self) {
        let timers = [self.next_tick, self.pit.counters[SPEAKER_TIMER].reload_time()];
        let timer = timers.into_iter().flatten().min().map(|time| self.time.clock(time, PIT_HZ));
        self.next_event =
            [timer, self.next_key_at(), self.interval_ends].into_iter().flatten().min().unwrap_or(u64::MAX);
    }

    pub fn pit_time(&self, clock: u64) -> u64 {
        self.time.periods(clock, PIT_HZ)
    }

    fn schedule_tick(&mut self, now: u64) {
        let counter = &mut self.pit.counters[SYSTEM_TIMER];
        counter.settle(now);
        self.next_tick = match (counter.next_rise(now), counter.reload_time()) {
            (Some(rise), Some(reload)) if reload < rise => counter.next_rise(reload),
            (rise, _) => rise,
        };
    }

    pub fn keys_pending(&self) -> bool {
        let interrupting = self.pic.is_requested(irq::KEYBOARD) || self.pic.is_in_service(irq::KEYBOARD);
        interrupting || !self.keyboard.queue.is_empty()
    }

    fn next_key_at(&self) -> Option<u64> {
        self.keyboard.next_code_at().filter(|_| !self.pic.is_in_service(irq::KEYBOARD))
    }
}
