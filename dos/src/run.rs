//! Running the machine at full speed.

use crate::Machine;

/// Linear addresses before whose instructions [`Machine::run`] stops.
pub type Breakpoints = cpu::AddressSet;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    Deadline,
    /// The instruction at this linear address is next. Running on executes it.
    Breakpoint(u32),
    /// The program has ended with this code, and the machine will run no further.
    Exited(u8),
    /// The program reads redirected input: call [`Machine::feed_input`] or [`Machine::end_input`].
    NeedsInput,
}

impl Machine {
    /// Runs until the clock reaches `deadline`, stopping only between instructions.
    /// How a run is cut into slices never changes its result.
    pub fn run(&mut self, deadline: u64, breakpoints: &Breakpoints) -> Stop {
        if let Some(code) = self.exit_code {
            return Stop::Exited(code);
        }
        let stop = loop {
            let stop = if self.cache.noting {
                self.run_noting(deadline, breakpoints)
            } else {
                self.cpu.run(&mut self.board, deadline, breakpoints, &mut self.cache.cpu)
            };
            match stop {
                cpu::Stop::Deadline => break Stop::Deadline,
                cpu::Stop::Breakpoint(address) => break Stop::Breakpoint(address),
                cpu::Stop::Trap(address) => {
                    if let Some(stop) = self.serve(address).stop {
                        break stop;
                    }
                }
            }
        };
        self.board.catch_up(self.cpu.clock());
        stop
    }

    /// Whether the CPU will enter an interrupt, or wait for one, before its next instruction.
    pub fn interrupt_due(&mut self) -> bool {
        !self.cpu.instruction_is_next(&mut self.board)
    }

    /// Takes a snapshot's state, and keeps what is not state: caches, coverage and whether it is listening.
    pub fn restore(&mut self, snapshot: &Machine) {
        let (cache, outbox) = (std::mem::take(&mut self.cache), std::mem::take(&mut self.board.outbox));
        *self = Machine { cache, ..snapshot.clone() };
        self.board.outbox = outbox;
    }

    /// Starts or stops noting which instructions run.
    pub fn note_coverage(&mut self, noting: bool) {
        self.cache.noting = noting;
    }

    /// The linear addresses of the instructions that ran while coverage was noted.
    pub fn covered(&self) -> impl Iterator<Item = u32> {
        self.cache.covered.iter().copied()
    }

    pub fn covered_count(&self) -> usize {
        self.cache.covered.len()
    }

    /// As `Cpu::run`, an instruction at a time.
    fn run_noting(&mut self, deadline: u64, breakpoints: &Breakpoints) -> cpu::Stop {
        while self.clock() < deadline {
            let (address, executes) = (self.cpu.address(), !self.interrupt_due());
            let next = self.clock() + 1;
            match self.cpu.run(&mut self.board, next, breakpoints, &mut self.cache.cpu) {
                cpu::Stop::Breakpoint(at) if self.clock() < next => return cpu::Stop::Breakpoint(at),
                stop => {
                    if executes {
                        self.cache.covered.insert(address);
                    }
                    if stop != cpu::Stop::Deadline {
                        return stop;
                    }
                }
            }
        }
        cpu::Stop::Deadline
    }
}

/// What the CPU remembers in order to be fast. No result depends on it, so all are equal.
#[derive(Clone, Default)]
pub(crate) struct Cache {
    cpu: cpu::Cache,
    noting: bool,
    covered: cpu::AddressSet,
}

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
