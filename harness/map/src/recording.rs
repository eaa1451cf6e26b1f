//! A finished run, which can be repeated as often as the analysis needs.

use dos::{Machine, Stop};
use godmom_core::debug::ExternalChange;
use godmom_core::input::{Input, InputLog};

pub struct Recording {
    pub(crate) start: Machine,
    pub(crate) changes: Vec<(u64, ExternalChange)>,
    /// The clock at which the run stopped.
    pub(crate) end: u64,
    /// Whether `start` is at the program's first instruction.
    pub(crate) is_from_entry: bool,
}

impl Recording {
    /// A run from the machine `start` to the clock `end`.
    pub fn new(start: Machine, inputs: InputLog, end: u64) -> Recording {
        let changes =
            inputs.into_iter().map(|(clock, input)| (clock, ExternalChange::Input(input))).collect();
        Recording::of_changes(start, changes, end)
    }

    pub(crate) fn of_changes(start: Machine, changes: Vec<(u64, ExternalChange)>, end: u64) -> Recording {
        Recording { is_from_entry: start.clock() == 0, start, changes, end }
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = (u64, &Input)> {
        self.changes.iter().filter_map(|(clock, change)| match change {
            ExternalChange::Input(input) => Some((*clock, input)),
            ExternalChange::Registers(_) => None,
        })
    }

    /// Repeats the run on `machine`, a copy of `start`. `run` must advance it, and no further than the given clock. It can
    /// end the repetition by returning [`Stop::Exited`].
    pub(crate) fn repeat(&self, machine: &mut Machine, mut run: impl FnMut(&mut Machine, u64) -> Stop) {
        let mut inputs = self.changes.iter().peekable();
        while machine.clock() < self.end {
            while let Some((_, input)) = inputs.next_if(|(due, _)| *due <= machine.clock()) {
                input.apply(machine);
            }
            let deadline = inputs.peek().map_or(self.end, |(due, _)| self.end.min(*due));
            match run(machine, deadline) {
                Stop::Exited(_) => break,
                Stop::NeedsInput if deadline > machine.clock() => machine.end_input(),
                _ => {}
            }
            machine.take_events();
        }
    }

    pub(crate) fn clocks(&self) -> u64 {
        self.end.saturating_sub(self.start.clock())
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.clocks() as f64 / self.start.clock_hz() as f64
    }
}
