//! A run that can be visited at any moment.
//!
//! A [head](head) runs a little ahead and writes every input on a [tape](tape). The machine that the user sees
//! is a [reader](reader) of that tape, so stopping it anywhere cannot change what happens. To go back, it takes an
//! earlier [snapshot](snapshots) and reads on. A moment is named by its clock.

mod head;
mod idling;
mod reader;
mod sighting;
mod snapshots;
mod tape;

use anyhow::{Result, ensure};
use dos::Machine;
use godmom_core::input::Input;
use godmom_core::script::Script;
use godmom_core::session::Session;

use super::log::Logs;
use super::services::Calls;
pub(super) use head::Action;
use head::{Appointment, Head, Writer};
use reader::Reader;
pub(super) use sighting::{Agent, Event, Filter, Interest, Kind, Sighting};
use snapshots::Snapshots;
pub(super) use tape::{Change, Edge, Mark, Tape};

/// Each snapshot takes about 1.3 MB.
const SNAPSHOTS: usize = 64;
/// Some milliseconds of the host's time.
const SNAPSHOT_CLOCKS: u64 = 10_000_000;
/// A fast machine spends most of its clocks in wait loops, which cost next to nothing to run again.
const MOST_SNAPSHOTS_A_SECOND: u64 = 4;
/// The head goes back only for an edit, so it needs fewer.
const CHECKPOINTS: usize = 16;
const SNAPSHOTS_PER_CHECKPOINT: u64 = 4;
/// A search backwards looks at this many clocks first, and then at ever more.
const FIRST_WINDOW: u64 = 1 << 10;
const WINDOW_GROWTH: u64 = 16;

/// Asked now and then during long work. `true` ends it.
pub(super) type Interrupted<'a> = &'a mut dyn FnMut() -> bool;

/// Says which sightings a search is for, and at which clock each one puts its find.
pub(super) type Judge<'a, T> = &'a mut dyn FnMut(&Machine, &Tape, &Sighting) -> Option<(u64, T)>;

/// The error of work that the user cut short.
#[derive(Debug)]
pub(super) struct Interruption;

impl std::fmt::Display for Interruption {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

pub(super) struct Timeline {
    head: Head,
    checkpoints: Snapshots<Head>,
    agenda: Vec<Appointment>,
    past: Past,
    /// The tape has everything up to this clock, and at it.
    known: Option<u64>,
    cursor: Reader,
    /// A second reader, for looking at other moments.
    scout: Reader,
    pub notices: Vec<String>,
}

struct Past {
    tape: Tape,
    snapshots: Snapshots<Reader>,
}

impl Past {
    /// Brings `reader` to the first moment that is not before `clock`.
    fn seek(&mut self, reader: &mut Reader, clock: u64, interrupted: Interrupted) -> Result<()> {
        let (taken, snapshot) = self.snapshots.before(clock);
        if !(taken..=clock).contains(&reader.clock()) {
            reader.restore(snapshot);
        }
        reader.advance(&self.tape, 0, &Interest::default(), None);
        while reader.clock() < clock && reader.exit_code.is_none() {
            ensure!(!interrupted(), Interruption);
            let until = clock.min(reader.clock() + self.snapshots.spacing);
            reader.advance(&self.tape, until, &Interest::default(), None);
            self.snapshots.offer(reader.clock(), || reader.clone());
        }
        Ok(())
    }
}

impl Timeline {
    /// With `starting`, the harness passes the screens before the first step, and the script begins there.
    pub fn new(session: Session, script: Option<Script>, starting: bool) -> Timeline {
        let (clock, reader) = (session.machine.clock(), Reader::new(session.machine.clone()));
        let spacing = SNAPSHOT_CLOCKS.max(session.machine.clock_hz() / MOST_SNAPSHOTS_A_SECOND);
        let head = Head::new(session, script, starting);
        let snapshots = Snapshots::new(clock, reader.clone(), SNAPSHOTS, spacing);
        Timeline {
            checkpoints: Snapshots::new(clock, head.clone(), CHECKPOINTS, spacing * SNAPSHOTS_PER_CHECKPOINT),
            head,
            agenda: Vec::new(),
            past: Past { tape: Tape::default(), snapshots },
            known: None,
            cursor: reader.clone(),
            scout: reader,
            notices: Vec::new(),
        }
    }

    /// Gives a new timeline the inputs of a run that ended at the clock `end`.
    pub fn load_recording(&mut self, inputs: Vec<(u64, Input)>, end: u64) {
        let actions = inputs.into_iter().map(|(due, input)| (due, Action::Force(Change::Input(input))));
        let actions = actions.chain([(end, Action::EndOfRecording)]);
        self.agenda = actions.map(|(due, action)| Appointment { made: 0, due, action }).collect();
    }

    /// Makes small programs exercise what long runs do.
    #[cfg(test)]
    pub fn snapshot_every(&mut self, clocks: u64) {
        (self.past.snapshots.spacing, self.checkpoints.spacing) = (clocks, clocks);
    }

    pub fn machine(&self) -> &Machine {
        &self.cursor.machine
    }

    pub fn clock(&self) -> u64 {
        self.cursor.clock()
    }

    /// How many clocks to run at once where nobody is watching.
    pub fn slice(&self) -> u64 {
        self.past.snapshots.spacing
    }

    pub fn first_clock(&self) -> u64 {
        self.past.snapshots.before(0).0
    }

    pub fn tape(&self) -> &Tape {
        &self.past.tape
    }

    pub fn exit_code(&self) -> Option<u8> {
        self.cursor.exit_code
    }

    pub fn interrupt_due(&mut self) -> bool {
        self.cursor.machine.interrupt_due()
    }

    pub fn is_starting(&self) -> bool {
        self.head.is_starting()
    }

    /// Whether nothing after this moment has been seen yet.
    pub fn is_at_latest(&self) -> bool {
        self.known.is_none_or(|known| self.clock() >= known)
    }

    /// Writes the tape up to `clock`. Returns the clock that it reaches to, or `None` if the program has ended.
    pub fn cover(&mut self, clock: u64) -> Option<u64> {
        if self.known.is_none_or(|known| known < clock) {
            self.reach(clock);
            self.known = Some(self.head.clock());
            // The profile and the script act on a moment only as the head leaves it.
            self.reach(self.head.clock() + 1);
            self.checkpoints.offer(self.head.clock(), || self.head.clone());
        }
        self.known.filter(|_| !self.head.exited)
    }

    /// Writes the tape until `done`, the clock `limit` or the program's end.
    pub fn explore(&mut self, limit: u64, done: impl Fn(&Tape) -> bool, stop: Interrupted) -> Result<()> {
        let mut known = self.cover(self.clock());
        while let Some(clock) = known.filter(|clock| *clock < limit && !done(self.tape())) {
            ensure!(!stop(), Interruption);
            known = self.cover(limit.min(clock + self.slice()));
        }
        Ok(())
    }

    /// Runs until something of interest happens. `None` once it has come to `until`, or to the program's end.
    pub fn advance(&mut self, until: u64, interest: &Interest, logs: Option<&mut Logs>) -> Option<Sighting> {
        self.cover(until);
        self.past.snapshots.offer(self.cursor.clock(), || self.cursor.clone());
        self.cursor.advance(&self.past.tape, until, interest, logs)
    }

    /// Goes to the first moment that is not before `clock`.
    pub fn seek(&mut self, clock: u64, interrupted: Interrupted) -> Result<()> {
        self.explore(clock, |_| false, interrupted)?;
        self.past.seek(&mut self.cursor, clock, interrupted)
    }

    /// The machine at another moment, without going there.
    pub fn visit(&mut self, clock: u64, interrupted: Interrupted) -> Result<(&mut Machine, &Tape)> {
        self.explore(clock, |_| false, interrupted)?;
        self.past.seek(&mut self.scout, clock, interrupted)?;
        Ok((&mut self.scout.machine, &self.past.tape))
    }

    /// The service calls from the clock `start` until now.
    pub fn calls_since(&mut self, start: u64, mut calls: Calls, interrupted: Interrupted) -> Result<Calls> {
        self.past.seek(&mut self.scout, start, interrupted)?;
        let interest = Interest { services: true, ..Interest::default() };
        if let Some(sighting) = self.scout.advance(&self.past.tape, self.cursor.clock(), &interest, None) {
            sighting.calls.iter().for_each(|call| calls.push(call));
        }
        Ok(calls)
    }

    /// The latest `count` finds before now, oldest first.
    pub fn search_back<T>(
        &mut self,
        count: usize,
        interest: &Interest,
        judge: Judge<T>,
        interrupted: Interrupted,
    ) -> Result<Vec<(u64, T)>> {
        let floor = self.first_clock();
        let (mut found, mut window) = (Vec::new(), FIRST_WINDOW);
        let (mut start, mut end) = (self.clock(), self.clock());
        while start > floor && found.len() < count {
            ensure!(!interrupted(), Interruption);
            start = start.saturating_sub(window).max(floor);
            window = (window * WINDOW_GROWTH).min(self.past.snapshots.spacing);
            self.past.seek(&mut self.scout, start, interrupted)?;
            let landing = self.scout.clock();
            let mut finds = std::collections::VecDeque::new();
            while let Some(sighting) = self.scout.advance(&self.past.tape, end, interest, None) {
                finds.extend(judge(&self.scout.machine, &self.past.tape, &sighting));
                if finds.len() + found.len() > count {
                    finds.pop_front();
                }
            }
            found.splice(..0, finds);
            end = end.min(landing);
        }
        Ok(found)
    }

    /// Does each action so many clocks from now. The future that had been is forgotten.
    pub fn intervene(&mut self, actions: impl IntoIterator<Item = (u64, Action)>) -> Result<()> {
        ensure!(self.exit_code().is_none(), "the program has ended; go back first");
        let now = self.clock();
        self.head = self.checkpoints.before(now).1.clone();
        self.head.cut(&mut self.past.tape);
        self.agenda.retain(|appointment| appointment.made <= now);
        self.reach(now);
        self.checkpoints.drop_from(now + 1);
        self.checkpoints.insert(now, || self.head.clone());
        for (delay, action) in actions {
            self.appoint(now + delay, action);
        }
        self.known = None;
        self.cover(now);
        self.past.snapshots.drop_from(now);
        self.scout.restore(self.past.snapshots.before(0).1);
        self.cursor.restore(self.past.snapshots.before(now).1);
        self.past.seek(&mut self.cursor, now, &mut || false)
    }

    /// Gives an input as soon as the tape has room for it, which at the latest moment is in an instruction or two.
    pub fn feed_soon(&mut self, input: Input) {
        self.appoint(self.head.clock() + 1, Action::Feed(input));
    }

    fn appoint(&mut self, due: u64, action: Action) {
        let index = self.agenda.partition_point(|appointment| appointment.due <= due);
        self.agenda.insert(index, Appointment { made: self.clock(), due, action });
    }

    fn reach(&mut self, clock: u64) {
        let Timeline { head, past, agenda, notices, .. } = self;
        Writer { head, tape: &mut past.tape, agenda, notices }.reach(clock);
    }
}
