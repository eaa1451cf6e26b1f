//! A machine that follows the tape.

use dos::{Machine, Stop};
use godmom_core::address::displaced;
use godmom_core::input::Input;

use super::sighting::{Agent, Interest, Kind, Lookout, Sighting};
use super::tape::{Change, Tape};
use crate::debugger::log::Logs;

/// It rests only between moves, with all the changes up to its clock applied.
#[derive(Clone)]
pub(super) struct Reader {
    pub machine: Machine,
    /// How many of the tape's changes have been applied.
    applied: usize,
    pub exit_code: Option<u8>,
}

impl Reader {
    pub fn new(machine: Machine) -> Reader {
        Reader { machine, applied: 0, exit_code: None }
    }

    pub fn clock(&self) -> u64 {
        self.machine.clock()
    }

    pub fn restore(&mut self, snapshot: &Reader) {
        self.machine.restore(&snapshot.machine);
        (self.applied, self.exit_code) = (snapshot.applied, snapshot.exit_code);
    }

    /// Runs until something of interest happens. `None` once it has come to `until`, or to the program's end.
    pub fn advance(
        &mut self,
        tape: &Tape,
        until: u64,
        interest: &Interest,
        logs: Option<&mut Logs>,
    ) -> Option<Sighting> {
        let observed = interest.needs_observer() || logs.is_some();
        let start = self.clock();
        let mut lookout = Lookout::new(interest, logs, start);
        let mut moved = false;
        loop {
            self.apply_changes(tape, &mut lookout);
            let (clock, has_ended) = (self.clock(), self.exit_code.is_some());
            let serving = self.machine.cpu().is_serving() && !has_ended;
            if !serving {
                let next =
                    (!has_ended && !self.machine.interrupt_due()).then(|| self.machine.cpu().address());
                let is_over = has_ended || clock >= until;
                let has_news = clock > start && (moved || !interest.every_move) && lookout.has_news(next);
                if has_news || is_over && !lookout.sighting.calls.is_empty() {
                    return Some(Sighting { next, ..lookout.sighting });
                }
                if is_over {
                    return None;
                }
                if !self.machine.cpu().is_halted() {
                    lookout.sighting.began = clock;
                }
            }
            let due = tape.changes.get(self.applied).map_or(u64::MAX, |(due, _)| *due);
            let deadline = if serving { clock + 1 } else { until.min(due) };
            let stop = if !observed {
                self.machine.run(deadline, &interest.addresses)
            } else if lookout.is_idle {
                lookout.start_over();
                self.machine.run(deadline.min(self.machine.quiet_until()), &interest.addresses)
            } else {
                self.machine.run_observed(deadline, &mut lookout)
            };
            self.machine.take_events();
            moved |= stop != Stop::Deadline;
            match stop {
                Stop::Exited(code) => self.exit_code = Some(code),
                Stop::NeedsInput if due > self.clock() => self.machine.end_input(),
                _ => {}
            }
        }
    }

    fn apply_changes(&mut self, tape: &Tape, lookout: &mut Lookout) {
        while let Some((_, change)) = tape.changes.get(self.applied).filter(|(due, _)| *due <= self.clock()) {
            change.apply(&mut self.machine);
            self.applied += 1;
            lookout.start_over();
            if let Change::Input(Input::Poke { at, bytes }) = change {
                let start = at.linear(self.machine.load_segment());
                for (offset, byte) in (0..).zip(bytes) {
                    lookout.note(Kind::Write, displaced(start, offset), *byte, Agent::Poke);
                }
            }
        }
    }
}
