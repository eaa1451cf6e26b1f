//! Decodes a logic analyser's samples of an 8088's pins into bus cycles and queue operations.

use std::collections::VecDeque;

use cpu::{CycleKind, QueueOp};

/// Where each signal is in a sample of five bytes.
const CLOCK: u32 = 20;
const QUEUE_STATUS: u32 = 22;
const BUS_STATUS: u32 = 24;
const INTR: u32 = 28;
const DREQ0: u32 = 29;
const PASSIVE: u64 = 7;
const PREFIXES: [u8; 8] = [0x26, 0x2E, 0x36, 0x3E, 0xF0, 0xF1, 0xF2, 0xF3];

#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub kind: CycleKind,
    pub start: u64,
    pub waits: u64,
    /// A19 was not recorded.
    pub address: u32,
    pub data: u8,
}

/// The moment at which an instruction's first byte leaves the queue.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub clock: u64,
    /// The indices of that byte in `code`, and of that operation in `queue`.
    pub code: usize,
    pub queue: usize,
}

#[derive(Default)]
pub struct Recording {
    pub cycles: Vec<Cycle>,
    /// The bytes of all fetches.
    pub code: Vec<u8>,
    /// From the first flush on, because only then is the queue known.
    pub queue: Vec<(u64, QueueOp)>,
    pub boundaries: Vec<Boundary>,
    /// The level of INTR at each clock.
    pub intr: Vec<bool>,
    /// The clocks at which a request for refresh rose.
    pub requests: Vec<u64>,
}

impl Recording {
    pub fn decode(samples: &[u8]) -> Recording {
        let samples = samples
            .chunks_exact(5)
            .map(|bytes| bytes.iter().rfold(0, |high, byte| high << 8 | u64::from(*byte)));
        let clocks: Vec<u64> = samples.filter(|pins| pins >> CLOCK & 1 != 0).collect();
        let status = |clock: usize| clocks[clock] >> BUS_STATUS & 7;
        let mut recording = Recording {
            intr: clocks.iter().map(|pins| pins >> INTR & 1 != 0).collect(),
            ..Recording::default()
        };
        let (mut queued, mut is_known, mut follows_prefix) = (VecDeque::new(), false, false);
        for clock in 1..clocks.len() {
            // The queue's status is about the clock before.
            let (before, operation) = (clock as u64 - 1, clocks[clock] >> QUEUE_STATUS & 3);
            match operation {
                2 => {
                    queued.clear();
                    is_known = true;
                    recording.queue.push((before, QueueOp::Flush));
                }
                1 | 3 if is_known => {
                    let code: usize = queued.pop_front().expect("a byte has been fetched");
                    let byte = recording.code[code];
                    if operation == 1 && !std::mem::replace(&mut follows_prefix, PREFIXES.contains(&byte)) {
                        recording.boundaries.push(Boundary {
                            clock: before,
                            code,
                            queue: recording.queue.len(),
                        });
                    }
                    recording.queue.push((
                        before,
                        if operation == 1 { QueueOp::First(byte) } else { QueueOp::Subsequent(byte) },
                    ));
                }
                _ => {}
            }
            if (clocks[clock] & !clocks[clock - 1]) >> DREQ0 & 1 != 0 {
                recording.requests.push(clock as u64);
            }
            // The status goes passive in T3 or in the last wait state, when the data is on the bus.
            let end = (status(clock - 1) == PASSIVE)
                .then(|| (clock..clocks.len()).find(|end| status(*end) == PASSIVE));
            if let Some(end) = end.flatten().filter(|end| *end > clock) {
                use CycleKind::*;
                let kind = [InterruptAcknowledge, PortRead, PortWrite, Halt, Fetch, MemoryRead, MemoryWrite]
                    [status(clock) as usize];
                let (address, data) = (clocks[clock] as u32 & 0x7_FFFF, clocks[end] as u8);
                let waits = (end - clock).saturating_sub(2) as u64;
                recording.cycles.push(Cycle { kind, start: clock as u64, waits, address, data });
                if kind == Fetch {
                    queued.push_back(recording.code.len());
                    recording.code.push(data);
                }
            }
        }
        recording
    }
}
