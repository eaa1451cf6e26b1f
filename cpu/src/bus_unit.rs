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

use serde::{Deserialize, Serialize};

use crate::address::linear;
use crate::bus::{Bus, peek_byte};
use crate::observer::{BusCycle, CycleKind, Observer, QueueOp};

/// A halt or an idle loop never takes the clock past this, which is centuries away at any speed. That leaves
/// room to add clocks without overflow.
pub(crate) const END_OF_TIME: u64 = 1 << 62;

pub(crate) const QUEUE_BYTES: u8 = 6;
/// The clocks of a bus cycle without wait states: T1 to T4.
pub(crate) const CYCLE: u64 = 4;
/// From a cycle's T1 to its T3, when data moves.
pub(crate) const T1_TO_T3: u64 = 2;
/// From the decision to run a cycle to its T1.
const LEAD: u64 = 3;
/// How much later than an aborted fetch the execution unit's cycle starts.
const ABORT_PENALTY: u64 = 2;
/// From T2, when the next cycle is chosen, to the clock after T4.
const T2_TO_END: u64 = 3;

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
}

/// The state of a settled unit without its absolute clock, its address and the values of its bytes. Two units
/// in the same phase at the same address take the same clocks over the same instructions.
///
/// It packs four fields of three bits, lowest first: the queue's length, how many of those bytes are still
/// arriving, the clocks until the bus is free, and the clocks until a scheduled fetch starts (0 for none).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BusPhase(pub u16);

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
        };
        queued.iter().take(QUEUE_BYTES.into()).for_each(|&byte| unit.push(byte));
        unit
    }

    /// Whether a run could have left the unit like this between two instructions.
    pub(crate) fn is_possible(&self) -> bool {
        let Self { clock, free_at, scheduled, settled, arriving, length, .. } = *self;
        clock < END_OF_TIME + END_OF_TIME / 2
            && [free_at, settled, scheduled.unwrap_or(0)].into_iter().all(|time| time <= clock + CYCLE)
            && length <= if scheduled.is_some() { QUEUE_BYTES - 2 } else { QUEUE_BYTES }
            && arriving <= length.min(2)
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
                | scheduled << 9,
        )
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

    /// Takes a byte from the queue, waiting for it if need be.
    pub(crate) fn take<O: Observer + ?Sized>(
        &mut self,
        op: fn(u8) -> QueueOp,
        bus: &impl Bus,
        observer: &mut O,
    ) {
        self.await_byte(bus, observer);
        observer.queue(self.clock, op(self.bytes as u8));
        self.bytes >>= 8;
        self.length -= 1;
        self.clock += 1;
    }

    /// Lets time pass until the queue has a byte to give.
    #[inline]
    pub(crate) fn await_byte<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        self.settle(bus, observer);
        while self.length <= self.arriving {
            self.clock = if self.length > 0 { self.free_at } else { self.clock + 1 };
            self.suspended = false;
            self.settle(bus, observer);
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
        self.settle(bus, observer);
        let start = match self.scheduled.take() {
            Some(fetch) => fetch + ABORT_PENALTY,
            None if self.clock + T2_TO_END <= self.free_at => self.free_at,
            None => self.clock.max(self.free_at.saturating_sub(1)) + LEAD,
        };
        self.arriving = 0;
        self.free_at = start + clocks;
        self.settled = self.free_at - T2_TO_END;
        self.clock = self.free_at - 1 - u64::from(write);
        start
    }

    /// Stops fetching. It waits for a fetch that has begun, and cancels one that is only scheduled.
    pub(crate) fn suspend<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        self.settle(bus, observer);
        self.suspended = true;
        self.scheduled = None;
        if self.arriving > 0 {
            self.clock = self.free_at - 1;
        }
        self.clock += 1;
    }

    /// Empties the queue and fetches from `segment:offset`.
    pub(crate) fn flush<O: Observer + ?Sized>(&mut self, segment: u16, offset: u16, observer: &mut O) {
        observer.queue(self.clock, QueueOp::Flush);
        self.restart(segment, offset);
        // The hardware traces show that a flush decides a fetch even in T4. Mere room in the queue does so only in T2
        // or an idle clock.
        self.scheduled = Some(self.clock + LEAD);
        self.clock += 1;
    }

    /// A flush that takes no time, for when the host moves CS:IP.
    pub(crate) fn restart(&mut self, segment: u16, offset: u16) {
        *self = Self { clock: self.clock, free_at: self.free_at, ..Self::new(segment, offset, &[]) };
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
    #[inline]
    pub(crate) fn settle<O: Observer + ?Sized>(&mut self, bus: &impl Bus, observer: &mut O) {
        loop {
            if self.scheduled.is_none() {
                self.scheduled = self.next_decision().map(|decided| decided + LEAD);
            }
            match self.scheduled {
                Some(start) if start <= self.clock => self.fetch(start, bus, observer),
                _ => break,
            }
        }
        self.settled = self.settled.max(self.clock);
        if self.free_at <= self.clock {
            // How long the bus has been idle no longer matters. Dropping it makes equivalent units compare
            // equal.
            (self.arriving, self.free_at) = (0, self.clock);
        }
    }

    /// The clock in which the next fetch was decided, if that was after the last settling and before now.
    #[inline]
    fn next_decision(&self) -> Option<u64> {
        if self.suspended || self.length > QUEUE_BYTES - 2 {
            return None;
        }
        let in_t2 = self.settled + T2_TO_END <= self.free_at;
        let decided = if in_t2 { self.free_at - T2_TO_END } else { self.settled.max(self.free_at) };
        (decided < self.clock).then_some(decided)
    }

    #[inline]
    fn fetch<O: Observer + ?Sized>(&mut self, start: u64, bus: &impl Bus, observer: &mut O) {
        let address = linear(self.segment, self.offset);
        let mut data = u16::from(peek_byte(bus, address));
        self.push(data as u8);
        self.arriving = 1;
        if address.is_multiple_of(2) {
            let high = peek_byte(bus, address + 1);
            self.push(high);
            self.arriving = 2;
            data |= u16::from(high) << 8;
        }
        self.scheduled = None;
        self.free_at = start + CYCLE;
        self.settled = start;
        let (kind, bytes) = (CycleKind::Fetch, self.arriving);
        observer.bus_cycle(&BusCycle { kind, start, wait_states: 0, address, bytes, data });
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.bytes |= u64::from(byte) << (8 * self.length);
        self.length += 1;
        self.offset = self.offset.wrapping_add(1);
    }
}
