//! Errands: whole calls of subroutines, remembered and done again from their [notes](super::notes).
//!
//! Called with the same registers, from the same bus phase, and finding the same bytes in RAM, a subroutine
//! does the same again in the same clocks, unless it [uses](super::taint) what it reads from a device.
//! Drawing a sprite is like that: it reads video memory only to load the adapter's latches.
//!
//! Taking notes is slow, so only calls through a pointer are tried, which is how drivers are reached, and
//! only for as long as it pays.

use rustc_hash::FxHashMap;

use super::notes::{Notebook, Notes};
use super::route::{Milestone, Place};
use super::taint::Tainted;
use super::untimed::Run;
use crate::register_file::RegisterFile;
use crate::{Bus, Registers};

/// Of the entries in all notes: 24 MB.
const MOST_ENTRIES: usize = 6 << 20;
/// Calls with the same registers that found other things in memory.
const MOST_ALIKE: usize = 32;
/// Anything shorter is run as soon as it is looked up.
const FEWEST_CLOCKS: u64 = if cfg!(test) { 0 } else { 2000 };
/// Notes cost a subroutine's credit `PRICE`. A call that is run earns 1, and one done from notes `REWARD`.
const PRICE: u32 = 8;
const REWARD: u32 = 2 * PRICE;
const FIRST_CREDIT: u32 = 64 * PRICE;
const MOST_CREDIT: u32 = 1024 * PRICE;
/// The attempts in a row that may come to nothing before a subroutine is given up.
const MOST_FAILURES: u8 = 8;

struct Errand {
    notes: Notes,
    registers: RegisterFile,
    end: Milestone,
}

struct Subroutine {
    errands: FxHashMap<Registers, Vec<Errand>>,
    credit: u32,
    failures: u8,
}

/// A call that notes are being taken of.
struct Attempt {
    start: Place,
    registers: Registers,
    clock: u64,
    tainted: Tainted,
}

pub(super) enum Call {
    /// The subroutine has returned to here.
    Done(Milestone),
    MustRun,
    /// It must run, and is not worth asking about again.
    Hopeless,
}

#[derive(Default)]
pub(super) struct Errands {
    subroutines: FxHashMap<Place, Subroutine>,
    attempt: Option<Attempt>,
    /// The run has it during an attempt.
    notebook: Option<Box<Notebook>>,
    entries: usize,
    pub clocks_recalled: u64,
}

impl Errands {
    /// For a subroutine that has just been called.
    pub fn call<B: Bus>(&mut self, start: Place, run: &mut Run<B>) -> Call {
        // Of calls within calls, the innermost is the likeliest to come again.
        self.give_up(run);
        let new = || Subroutine { errands: FxHashMap::default(), credit: FIRST_CREDIT, failures: 0 };
        let (subroutine, registers): (_, Registers) =
            (self.subroutines.entry(start).or_insert_with(new), run.registers.into());
        if subroutine.failures == MOST_FAILURES {
            return Call::Hopeless;
        }
        let mut known = subroutine.errands.get(&registers).into_iter().flatten().rev();
        if let Some(Errand { notes, registers, end }) = known.find(|errand| errand.notes.hold(run)) {
            // With INTR high, a subroutine that enables interrupts does not do the same again.
            if run.requested || run.clock + u64::from(end.clocks) > run.limit {
                return Call::MustRun;
            }
            notes.perform(run);
            run.registers = *registers;
            subroutine.credit = MOST_CREDIT.min(subroutine.credit + REWARD);
            self.clocks_recalled += u64::from(end.clocks);
            return Call::Done(*end);
        }
        if let Some(left) = subroutine.credit.checked_sub(PRICE) {
            subroutine.credit = left;
            subroutine.failures += 1;
            self.attempt = Some(Attempt { start, registers, clock: run.clock, tainted: Tainted::NOTHING });
            run.notebook = Some(self.notebook.take().unwrap_or_else(Notebook::new));
            run.callers_sp = Some(registers.sp);
        } else {
            subroutine.credit += 1;
        }
        Call::MustRun
    }

    /// To be told of every pass during an attempt, once its clocks have been added.
    pub fn passed<B: Bus>(&mut self, end: Milestone, run: &mut Run<B>) {
        let (Some(attempt), Some(notebook)) = (&mut self.attempt, &mut run.notebook) else { return };
        match end.taint.spread(attempt.tainted).filter(|_| !run.attention && !notebook.is_spoilt()) {
            Some(tainted) if !run.has_returned => return attempt.tainted = tainted,
            Some(Tainted::NOTHING) => {
                let clocks = u32::try_from(run.clock - attempt.clock).ok();
                if let Some(clocks) = clocks.filter(|&clocks| u64::from(clocks) > FEWEST_CLOCKS) {
                    let (notes, end) = (notebook.sum_up::<B>(run.bus.memory()), Milestone { clocks, ..end });
                    let (start, registers) = (attempt.start, attempt.registers);
                    self.keep(start, registers, Errand { notes, registers: run.registers, end });
                }
            }
            _ => {}
        }
        self.give_up(run);
    }

    fn keep(&mut self, start: Place, registers: Registers, errand: Errand) {
        self.entries += errand.notes.len();
        if self.entries > MOST_ENTRIES {
            self.subroutines.values_mut().for_each(|subroutine| subroutine.errands.clear());
            self.entries = errand.notes.len();
        }
        if let Some(subroutine) = self.subroutines.get_mut(&start) {
            subroutine.failures = 0;
            let alike = subroutine.errands.entry(registers).or_default();
            if alike.len() == MOST_ALIKE {
                self.entries -= alike.remove(0).notes.len();
            }
            alike.push(errand);
        }
    }

    /// Ends any attempt.
    pub fn give_up<B: Bus>(&mut self, run: &mut Run<B>) {
        if self.attempt.take().is_some() {
            self.notebook = run.notebook.take();
            (run.callers_sp, run.has_returned) = (None, false);
            self.notebook.iter_mut().for_each(|notebook| notebook.clear());
        }
    }

    pub fn forget(&mut self) {
        self.subroutines.clear();
        self.entries = 0;
    }
}
