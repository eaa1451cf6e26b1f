//! Runs the CPU on a recording's bytes, and compares each instruction's bus cycles and queue operations with it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Range;

use cpu::{
    Bus, BusCycle, BusUnit, Chip, Cpu, CycleKind, Memory, Observer, QueueOp, Region, Registers, State, flag,
};
use dos::waits;

use super::pins::{Boundary, Cycle, Recording};

/// The CGA's memory, as it reads without A19.
const CGA: Range<u32> = 0x3_8000..0x4_0000;

/// Both the board and the observer. It follows the CPU through the recording.
struct Playback<'a> {
    recording: &'a Recording,
    /// The indices of the next cycle, fetch and queue operation.
    cycle: Cell<usize>,
    code: Cell<usize>,
    queue: Cell<usize>,
    /// An address at which the CPU fetches, and the index of that byte. A flush forgets it.
    anchor: Cell<Option<(u32, usize)>>,
    /// The latest clock at which the CPU has looked at INTR.
    now: Cell<u64>,
    difference: RefCell<Option<String>>,
}

impl Playback<'_> {
    fn next_cycle(&self) -> Cycle {
        self.recording.cycles[self.cycle.get().min(self.recording.cycles.len() - 1)]
    }

    fn compare<T: PartialEq + fmt::Debug>(&self, ours: T, real: T) {
        if ours != real {
            self.difference.borrow_mut().get_or_insert_with(|| format!("ours {ours:?}, real {real:?}"));
        }
    }

    /// Puts the bus unit into the recorded state at the start of an instruction. The registers stay as they are.
    fn synchronise(&self, cpu: &Cpu, Boundary { clock, code, queue }: Boundary) -> Cpu {
        let Recording { cycles, code: bytes, .. } = self.recording;
        let started = cycles.partition_point(|cycle| cycle.start <= clock);
        let fetched = cycles[..started].iter().filter(|cycle| cycle.kind == CycleKind::Fetch).count();
        let (last, next, Registers { cs, ip, .. }) = (cycles[started - 1], cycles[started], cpu.registers());
        let end = last.start + 4 + last.waits;
        self.cycle.set(started);
        self.code.set(fetched);
        self.queue.set(queue);
        self.anchor.set(Some((cpu.address(), code)));
        let bus_unit = BusUnit {
            clock,
            free_at: end.max(clock),
            scheduled: Some(next.start).filter(|start| {
                next.kind == CycleKind::Fetch
                    && (*start <= clock + 2 || *start == end && last.start + 1 < clock)
            }),
            settled: clock,
            arriving: (last.kind == CycleKind::Fetch && end > clock).into(),
            suspended: false,
            length: (fetched - code) as u8,
            bytes: bytes[code..fetched].iter().rfold(0, |high, byte| high << 8 | u64::from(*byte)),
            segment: cs,
            offset: ip.wrapping_add((fetched - code) as u16),
            chip: Chip::I8088,
            last_cycle: [last.start, end],
        };
        // This instruction ran, so no interrupt came before it.
        Cpu::from_state(State { bus_unit, halted: false, shadow: cpu::Shadow::All, ..cpu.state() }).unwrap()
    }
}

impl Bus for &Playback<'_> {
    fn memory(&self) -> &Memory {
        unreachable!("all memory is a device")
    }

    fn memory_mut(&mut self) -> &mut Memory {
        unreachable!("all memory is a device")
    }

    fn region(_: u32) -> Region {
        Region::Device
    }

    fn peek_device(&self, address: u32) -> u8 {
        let (first, index) = self.anchor.get().unwrap_or((address, self.code.get()));
        self.anchor.set(Some((first, index)));
        self.recording.code.get(index + usize::from(address.wrapping_sub(first) as u16)).copied().unwrap_or(0)
    }

    fn read_device(&mut self, _: u32) -> u8 {
        self.next_cycle().data
    }

    fn input(&mut self, _: u16, _: u64) -> u8 {
        self.next_cycle().data
    }

    fn waits_of_cycle(&self, kind: CycleKind, _: u32, start: u64, previous: Range<u64>) -> u64 {
        let requests = &self.recording.requests;
        let request = requests[..requests.partition_point(|it| it + waits::REQUEST_TO_GRANT <= start)].last();
        let refresh = request.map_or(0, |request| waits::refresh(*request, start, previous));
        refresh
            + match kind {
                CycleKind::PortRead | CycleKind::PortWrite => waits::PORT,
                CycleKind::MemoryRead | CycleKind::MemoryWrite
                    if CGA.contains(&self.next_cycle().address) =>
                {
                    waits::cga(start + refresh)
                }
                _ => 0,
            }
    }

    fn interrupt_requested(&mut self, clock: u64) -> bool {
        self.now.set(clock);
        self.recording.intr.get((clock - waits::INTR_TO_CPU) as usize) == Some(&true)
    }

    fn next_event(&self) -> u64 {
        self.now.get() + 1
    }
}

impl Observer for &Playback<'_> {
    fn bus_cycle(&mut self, ours: &BusCycle) {
        let real = self.next_cycle();
        self.compare(
            (ours.kind, ours.start, u64::from(ours.wait_states)),
            (real.kind, real.start, real.waits),
        );
        self.cycle.update(|cycle| cycle + 1);
        self.code.update(|code| code + usize::from(ours.kind == CycleKind::Fetch));
    }

    fn queue(&mut self, clock: u64, operation: QueueOp) {
        self.compare(Some(&(clock, operation)), self.recording.queue.get(self.queue.get()));
        self.queue.update(|queue| queue + 1);
        if operation == QueueOp::Flush {
            self.anchor.set(None);
        }
    }
}

pub struct Difference {
    pub clock: u64,
    pub bytes: Vec<u8>,
    pub what: String,
}

#[derive(Default)]
pub struct Totals {
    pub instructions: usize,
    pub clocks: u64,
    /// The clocks of the instructions that are right in every clock. An interrupt counts with the instruction before it.
    pub matching_clocks: u64,
    pub differences: Vec<Difference>,
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Difference { clock, bytes, what } in &self.differences {
            writeln!(f, "{clock} {bytes:02X?}: {what}")?;
        }
        let Totals { instructions, clocks, matching_clocks, differences } = self;
        let matching = instructions - differences.len();
        write!(
            f,
            "{matching} of {instructions} instructions match, with {matching_clocks} of {clocks} clocks"
        )
    }
}

pub fn replay(recording: &Recording) -> Totals {
    let playback = Playback {
        recording,
        cycle: Cell::default(),
        code: Cell::default(),
        queue: Cell::default(),
        anchor: Cell::default(),
        now: Cell::default(),
        difference: RefCell::default(),
    };
    let (mut totals, mut bus) = (Totals::default(), &playback);
    let first = Cpu::new(&Registers { flags: flag::INTERRUPT, ..Registers::default() });
    let mut cpu = playback.synchronise(&first, recording.boundaries[0]);
    // The last instructions may run past the end of the recording.
    for pair in recording.boundaries[..recording.boundaries.len() - 2].windows(2) {
        let (this, next) = (pair[0], pair[1]);
        cpu.step(&mut bus, u64::MAX, &mut &playback);
        while cpu.clock() <= next.clock && !cpu.instruction_is_next(&mut bus) {
            cpu.step(&mut bus, next.clock + 1, &mut &playback);
        }
        playback.compare(("the next instruction at", cpu.clock()), ("the next instruction at", next.clock));
        totals.instructions += 1;
        totals.clocks += next.clock - this.clock;
        match playback.difference.take() {
            None => totals.matching_clocks += next.clock - this.clock,
            Some(what) => {
                let bytes = recording.code[this.code..][..2].to_vec();
                totals.differences.push(Difference { clock: this.clock, bytes, what });
                cpu = playback.synchronise(&cpu, next);
            }
        }
    }
    totals
}
