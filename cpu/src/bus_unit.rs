//! The bus interface unit: the prefetch queue, and when each bus cycle runs. It fetches code from the board,
//! and only schedules the cycles that move data; its caller makes those accesses.
//!
//! The unit is not stepped clock by clock. It keeps a few timestamps, and *settles*, which is to say works
//! out the fetches that have happened by now, only when the execution unit next takes a byte or wants the
//! bus. The rules all come from traces of a real chip, which `docs/contributing/cpu.md` describes:
//!
//! - A fetch is decided in T2 or in an idle clock, if the queue has room for a word and no other
//!   cycle is scheduled. If the execution unit asks for the bus in that same clock, it gets the bus and no fetch is
//!   decided.
//! - Any cycle starts three clocks after it is decided, so a decision in T2 leaves no gap. If the execution unit asks
//!   for the bus in T3, the three clocks are counted from T4.
//! - A request between a fetch's decision and its T1 aborts the fetch, and starts two clocks later
//!   than the fetch would have.
//!
//! The 8088's unit follows the same rules with a queue of four bytes, which it fills a byte at a time. A recording of
//! an IBM PC's bus adds two more, about cases that the 8086's traces do not have:
//!
//! - Wait states do not move the decision in T2. The next cycle then starts straight after T4.
//! - A fetch can be decided in T4 too, unless that is the T4 of a fetch which leaves three bytes in the queue.
//!
//! Intel's clock counts for the 80286 assume that fetching never holds an instruction up. So its queue is always full, and
//! its fetches take no time and are not reported. Only jumps, wait states and words at odd addresses add clocks here.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::address::linear;
use crate::bus::{Bus, Region, peek_byte};
use crate::chip::Chip;
use crate::observer::{BusCycle, CycleKind, Observer, QueueOp};

/// A halt or an idle loop never takes the clock past this, which is centuries away at any speed. That leaves
/// room to add clocks without overflow.
pub(crate) const END_OF_TIME: u64 = 1 << 62;

pub(crate) const QUEUE_BYTES: u8 = 6;
/// The clocks of a bus cycle without wait states: T1 to T4.
pub(crate) const CYCLE: u64 = Chip::I8086.cycle_clocks();
/// From a cycle's T1 to its T3, when data moves.
pub(crate) const T1_TO_T3: u64 = 2;
/// From the decision to run a cycle to its T1.
const LEAD: u64 = 3;
/// How much later than an aborted fetch the execution unit's cycle starts.
const ABORT_PENALTY: u64 = 2;
/// From T2, when the next cycle is chosen, to the clock after T4.
const T2_TO_END: u64 = 3;

/// After a jump, an 80286 takes a clock for each byte of the next instruction (Intel). This is a usual length.
pub(crate) const REFILL_ON_80286: u64 = 2;

/// No board holds an 8088's cycle up for longer than this.
const MOST_WAIT_STATES: u64 = 64;

impl Chip {
    /// A fetch is decided only if the queue holds no more bytes than this, which leaves room for what it brings.
    #[inline(always)]
    fn most_queued_for_fetch(self) -> u8 {
        match self {
            Chip::I8086 | Chip::I80286 => QUEUE_BYTES - 2,
            Chip::I8088 => 3,
        }
    }
}

/// The bus interface unit and its prefetch queue. Its fields are public so that a board can store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BusUnit {
    /// The clock in which the execution unit acts next.
    pub clock: u64,
    /// The clock after the latest cycle's T4.
    pub free_at: u64,
    /// The T1 of a fetch that is decided but has not begun.
    pub scheduled: Option<u64>,
    /// Fetches are settled for the clocks before this one.
    pub settled: u64,
    /// How many of the queue's bytes belong to a fetch that ends at `free_at`.
    pub arriving: u8,
    pub suspended: bool,
    /// Queued bytes, those arriving included.
    pub length: u8,
    /// The queue's bytes. The least significant is the next to be taken.
    pub bytes: u64,
    /// Where the next fetch reads.
    pub segment: u16,
    pub offset: u16,
    #[serde(default)]
    pub chip: Chip,
    /// The T1 of an 8088's latest cycle, and the clock after its T4. An 8086 leaves them at 0.
    #[serde(default)]
    pub last_cycle: [u64; 2],
}

/// The state of a settled unit without its absolute clock, its address and the values of its bytes. Two units
/// in the same phase at the same address take the same clocks over the same instructions.
///
/// It packs four fields of three bits, lowest first: the queue's length, how many of those bytes are still
/// arriving, the clocks until the bus is free, and the clocks until a scheduled fetch starts (0 for none). The bit above
/// them is set for an 80286.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BusPhase(pub u16);

const PHASE_OF_80286: u16 = 1 << 12;

impl BusUnit {
    /// An idle unit whose queue holds `queued`, the bytes from `segment:offset` on.
    pub(crate) fn new(segment: u16, offset: u16, queued: &[u8]) -> Self {
        let mut unit = Self {
            clock: 0,
            free_at: 0,
            scheduled: None,
            settled: 0,
            arriving: 0,
            suspended: false,
            length: 0,
            bytes: 0,
            segment,
            offset,
            chip: Chip::I8086,
            last_cycle: [0; 2],
        };
        queued.iter().take(QUEUE_BYTES.into()).for_each(|&byte| unit.push(byte));
        unit
    }

    /// Whether a run could have left the unit like this between two instructions.
    pub(crate) fn is_possible(&self) -> bool {
        let Self { clock, free_at, scheduled, settled, arriving, length, chip, last_cycle, .. } = *self;
        let (fetch_bytes, longest_cycle) = match chip {
            Chip::I8086 | Chip::I80286 => (2, CYCLE),
            Chip::I8088 => (1, CYCLE + MOST_WAIT_STATES),
        };
        let times = [free_at, settled, scheduled.unwrap_or(0), last_cycle[0], last_cycle[1]];
        clock < END_OF_TIME + END_OF_TIME / 2
            && times.into_iter().all(|time| time <= clock + longest_cycle)
            && length <= chip.most_queued_for_fetch() + if scheduled.is_some() { 0 } else { fetch_bytes }
            && arriving <= length.min(fetch_bytes)
    }

    /// A unit in `phase` at `clock`, whose queue holds what is in memory at `segment:offset`.
    pub(crate) fn in_phase(phase: BusPhase, clock: u64, segment: u16, offset: u16, bus: &impl Bus) -> Self {
        let [length, arriving, busy, scheduled] = [0, 3, 6, 9].map(|shift| (phase.0 >> shift & 7) as u8);
        let mut unit = Self {
            clock,
            free_at: clock + u64::from(busy),
            scheduled: (scheduled > 0).then_some(clock + u64::from(scheduled)),
            settled: clock,
            arriving,
            chip: if phase.0 & PHASE_OF_80286 == 0 { Chip::I8086 } else { Chip::I80286 },
            ..Self::new(segment, offset, &[])
        };
        for _ in 0..length {
            unit.push(peek_byte(bus, linear(segment, unit.offset)));
        }
        unit
    }

    /// A settled unit with all its timestamps shifted, so that its clock is `clock`.
    pub(crate) fn moved_to(self, clock: u64) -> Self {
        let moved = |time: u64| time - self.clock + clock;
        Self {
            clock,
            free_at: moved(self.free_at),
            scheduled: self.scheduled.map(moved),
            settled: clock,
            ..self
        }
    }

    /// The unit's [`BusPhase`]. The unit must be settled and not suspended.
    pub(crate) fn phase(&self) -> BusPhase {
        let ahead = |clock: u64| (clock - self.clock) as u16;
        let scheduled = self.scheduled.map_or(0, ahead);
        BusPhase(
            u16::from(self.length)
                | u16::from(self.arriving) << 3
                | ahead(self.free_at) << 6
                | scheduled << 9
                | if self.is_80286() { PHASE_OF_80286 } else { 0 },
        )
    }

    #[inline(always)]
    pub(crate) fn is_80286(&self) -> bool {
        self.chip == Chip::I80286
    }

    /// Spends clocks of the 8086's microcode, which an 80286 does not have.
    #[inline(always)]
    pub(crate) fn idle(&mut self, clocks: u32) {
        self.clock += if self.is_80286() { 0 } else { clocks.into() };
    }

    /// Spends clocks that only an 80286 does.
    #[inline(always)]
    pub(crate) fn idle_on_80286(&mut self, clocks: u32) {
        self.clock += if self.is_80286() { clocks.into() } else { 0 };
    }

    pub(crate) fn queue(&self) -> Vec<u8> {
        self.bytes.to_le_bytes().into_iter().take(self.length.into()).collect()
    }

    /// The byte that the execution unit will get `ahead` bytes from now, unless memory changes first.
    #[inline]
    pub(crate) fn peek(&self, ahead: u16, bus: &impl Bus) -> u8 {
        match ahead.checked_sub(self.length.into()) {
            None => (self.bytes >> (8 * ahead)) as u8,
            Some(beyond) => peek_byte(bus, linear(self.segment, self.offset.wrapping_add(beyond))),
        }
    }

    /// The first eight of those bytes, least significant first.
    #[inline]
    pub(crate) fn peek_eight<B: Bus>(&self, bus: &B) -> u64 {
        let address = linear(self.segment, self.offset);
        let is_plain = self.offset <= u16::MAX - 7
            && B::region(address) == Region::Ram
            && B::region(address + 7) == Region::Ram;
        match is_plain.then(|| bus.memory()[address as usize..].first_chunk()).flatten() {
            Some(unfetched) => self.bytes | u64::from_le_bytes(*unfetched) << (8 * self.length),
            None => (0..8).rev().fold(0, |bytes, ahead| bytes << 8 | u64::from(self.peek(ahead, bus))),
        }
    }

    /// Takes a byte from the queue, waiting for it if need be. `is_first` is for a prefix or an opcode.
    #[inline(never)]
    pub(crate) fn take<O: Observer + ?Sized>(&mut self, is_first: bool, bus: &impl Bus, observer: &mut O) {
        // An instruction's first byte has usually been waited for already.
        if self.settled < self.clock || self.length <= self.arriving || self.is_80286() {
            self.await_byte(bus, observer);
        }
        let byte = self.bytes as u8;
        observer.queue(self.clock, if is_first { QueueOp::First(byte) } else { QueueOp::Subsequent(byte) });
        self.bytes >>= 8;
        self.length -= 1;
        self.idle(1);
    }

    /// Lets time pass until the queue has a byte to give.
    #[inline(always)]
    pub(crate) fn await_byte<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        let since = self.clock;
        loop {
            // If the next byte is on its way, nothing can happen to the queue before it has come.
            if self.length > 0 && self.length == self.arriving && !self.suspended {
                self.clock = self.clock.max(self.free_at);
            }
            self.settle(bus, observer);
            if self.length > self.arriving {
                break;
            }
            if self.length == 0 {
                self.clock = self.scheduled.unwrap_or(0).max(self.clock + 1);
            }
            self.suspended = false;
        }
        if self.clock > since {
            observer.queue_empty(since..self.clock);
        }
    }

    /// Reserves the bus for the execution unit's cycles, which take `clocks` in all, and returns the first
    /// T1. The clock moves to when the execution unit resumes: the last T4 of a read, or the last T3 of a
    /// write.
    pub(crate) fn transfer<O: Observer + ?Sized>(
        &mut self,
        clocks: u64,
        write: bool,
        bus: &impl Bus,
        observer: &mut O,
    ) -> u64 {
        if self.is_80286() {
            self.fill(bus);
            let start = self.clock;
            // The instruction's count includes the first cycle.
            self.clock += clocks - self.chip.cycle_clocks();
            return start;
        }
        let start = self.request(bus, observer);
        self.occupy_until(start + clocks, write);
        start
    }

    /// The first half of [`BusUnit::transfer`]: asks for the bus, and returns the first T1.
    pub(crate) fn request<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) -> u64 {
        self.settle(bus, observer);
        match self.scheduled.take() {
            Some(fetch) => fetch + ABORT_PENALTY,
            None if self.decision_clock(self.chip).is_some_and(|t2| self.clock <= t2) => self.free_at,
            None => self.clock.max(self.free_at.saturating_sub(1)) + LEAD,
        }
    }

    /// The second half, once the clock after the last T4 is known.
    pub(crate) fn occupy_until(&mut self, end: u64, write: bool) {
        self.arriving = 0;
        self.free_at = end;
        self.settled = self.decision_clock(self.chip).unwrap_or(0);
        self.clock = end - 1 - u64::from(write);
    }

    /// Asks the board for the wait states of one of an 8088's cycles, and remembers that cycle.
    #[inline(always)]
    pub(crate) fn begin_byte_cycle(
        &mut self,
        kind: CycleKind,
        address: u32,
        start: u64,
        bus: &impl Bus,
    ) -> u64 {
        let previous: Range<u64> = self.last_cycle[0]..self.last_cycle[1];
        let waits = bus.waits_of_cycle(kind, address, start, previous).min(MOST_WAIT_STATES);
        self.last_cycle = [start, start + CYCLE + waits];
        waits
    }

    /// Stops fetching. It waits for a fetch that has begun, and cancels one that is only scheduled.
    pub(crate) fn suspend<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        self.settle(bus, observer);
        self.suspended = true;
        self.scheduled = None;
        if self.arriving > 0 {
            self.clock = self.free_at - 1;
        }
        self.idle(1);
    }

    /// Empties the queue and fetches from `segment:offset`.
    pub(crate) fn flush<O: Observer + ?Sized>(&mut self, segment: u16, offset: u16, observer: &mut O) {
        observer.queue(self.clock, QueueOp::Flush);
        self.restart(segment, offset);
        if self.is_80286() {
            return self.clock += REFILL_ON_80286;
        }
        // The hardware traces show that a flush decides a fetch even in T4. Mere room in the queue does so only in T2
        // or an idle clock.
        self.scheduled = Some(self.clock + LEAD);
        self.clock += 1;
    }

    /// A flush that takes no time, for when the host moves CS:IP.
    pub(crate) fn restart(&mut self, segment: u16, offset: u16) {
        let Self { clock, free_at, chip, last_cycle, .. } = *self;
        *self = Self { clock, free_at, chip, last_cycle, ..Self::new(segment, offset, &[]) };
        self.settled = self.clock;
    }

    /// Makes later fetches use a new CS. Bytes already queued still execute.
    pub(crate) fn change_segment<O: Observer + ?Sized>(
        &mut self,
        segment: u16,
        bus: &impl Bus,
        observer: &mut O,
    ) {
        self.settle(bus, observer);
        self.segment = segment;
    }

    /// Runs the fetches that begin by now, and schedules one that was decided before now.
    #[inline(always)]
    pub(crate) fn settle<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        if self.chip == Chip::I8088 {
            while let Some(start) = self.due_fetch(Chip::I8088) {
                self.fetch_byte(start, bus, observer);
            }
        } else if self.scheduled.is_none_or(|start| start <= self.clock) {
            self.run_fetches(bus, observer);
        }
        self.settled = self.settled.max(self.clock);
        if self.free_at <= self.clock {
            // How long the bus has been idle no longer matters. Dropping it makes equivalent units compare
            // equal.
            (self.arriving, self.free_at) = (0, self.clock);
        }
    }

    #[inline(never)]
    fn run_fetches<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        if self.is_80286() {
            return self.fill(bus);
        }
        while let Some(start) = self.due_fetch(Chip::I8086) {
            self.fetch(Chip::I8086, start, bus, observer);
        }
    }

    /// An 8088 is always interpreted, and fetches for most bytes that it takes. Outside a loop, the compiler loads only what
    /// one fetch needs of the board.
    #[inline(never)]
    fn fetch_byte<O: Observer + ?Sized>(&mut self, start: u64, bus: &impl Bus, observer: &mut O) {
        self.fetch(Chip::I8088, start, bus, observer);
    }

    /// Schedules a fetch that was decided before now. Returns its T1 if that has come. `chip` is a constant, so that each
    /// chip's code has no tests for the other.
    #[inline(always)]
    fn due_fetch(&mut self, chip: Chip) -> Option<u64> {
        if self.scheduled.is_none() {
            self.scheduled = self.next_decision(chip).map(|decided| self.free_at.max(decided + LEAD));
        }
        self.scheduled.filter(|&start| start <= self.clock)
    }

    /// Settles an 80286's unit.
    fn fill(&mut self, bus: &impl Bus) {
        while self.length < QUEUE_BYTES {
            self.push(peek_byte(bus, linear(self.segment, self.offset)));
        }
        (self.free_at, self.settled, self.scheduled, self.arriving) = (self.clock, self.clock, None, 0);
    }

    /// The clock in which the next fetch was decided, if that was after the last settling and before now.
    #[inline(always)]
    fn next_decision(&self, chip: Chip) -> Option<u64> {
        if self.suspended || self.length > chip.most_queued_for_fetch() {
            return None;
        }
        let may_be_in_t4 = chip == Chip::I8088 && self.length + self.arriving <= 3;
        let later = self.settled.max(self.free_at.saturating_sub(may_be_in_t4.into()));
        let decided = self.decision_clock(chip).filter(|t2| self.settled <= *t2).unwrap_or(later);
        (decided < self.clock).then_some(decided)
    }

    /// The clock of the latest cycle in which the next one is chosen: its T2.
    #[inline(always)]
    fn decision_clock(&self, chip: Chip) -> Option<u64> {
        match chip {
            Chip::I8086 | Chip::I80286 => self.free_at.checked_sub(T2_TO_END),
            Chip::I8088 => Some(self.last_cycle[0] + 1),
        }
    }

    #[inline(always)]
    fn fetch<O: Observer + ?Sized>(&mut self, chip: Chip, start: u64, bus: &impl Bus, observer: &mut O) {
        let address = linear(self.segment, self.offset);
        let mut data = u16::from(peek_byte(bus, address));
        self.push(data as u8);
        self.arriving = 1;
        let mut waits = 0;
        if chip == Chip::I8088 {
            waits = self.begin_byte_cycle(CycleKind::Fetch, address, start, bus);
        } else if address.is_multiple_of(2) {
            let high = peek_byte(bus, address + 1);
            self.push(high);
            self.arriving = 2;
            data |= u16::from(high) << 8;
        }
        self.scheduled = None;
        self.free_at = start + CYCLE + waits;
        self.settled = start;
        let (kind, bytes) = (CycleKind::Fetch, self.arriving);
        observer.bus_cycle(&BusCycle { kind, start, wait_states: waits as u32, address, bytes, data });
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.bytes |= u64::from(byte) << (8 * self.length);
        self.length += 1;
        self.offset = self.offset.wrapping_add(1);
    }
}
