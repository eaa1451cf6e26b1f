//! Runs the rules with no display, sound or real clock, for the solver, tests and benchmarks.

use std::hash::{Hash, Hasher};

use super::{Action, Event, Host, Keys, Moment, Pose, Time, Transformation, World};

/// The length of a step in hundredths of a second: two timer ticks, rounded. With it a transformation and a crab's
/// absence last 46 steps, as they do on the real clock.
pub(crate) const STEP_TIME: Time = 11;

struct HeadlessHost {
    keys: Keys,
    now: Time,
}

impl Host for HeadlessHost {
    fn poll(&mut self) -> Keys {
        self.keys
    }

    fn now(&mut self, _: Moment) -> Time {
        self.now
    }

    fn ticks(&mut self) -> u16 {
        0
    }

    fn emit(&mut self, _: Event) {}
}

fn time_of(step: u32) -> Time {
    (step as Time).wrapping_mul(STEP_TIME)
}

impl World {
    /// Plays the step with this number, with `keys` held, on a steady clock and with nothing shown.
    ///
    /// The page that explains the warp key is taken as read. The tick counter stays at 0, so the quirk *the wall
    /// that comes and goes* never happens.
    pub fn step_unwatched(&mut self, step: u32, keys: Keys) {
        let mut host = HeadlessHost { keys, now: time_of(step) };
        self.move_figures(&mut host);
        self.requests.warp_message &= self.wand.beam_shown;
        self.settle(&mut host);
    }

    /// A hash of all that decides the rest of the level, for use in a transposition table. `step` is the number of
    /// the next step that [`World::step_unwatched`] will play.
    ///
    /// It leaves out what cannot change the outcome, such as the place in her stride, and counts timers from now.
    pub fn search_key(&self, step: u32) -> u64 {
        let age = |since: Time| time_of(step).wrapping_sub(since);
        let mut key = StableHasher(self.grid.digest());
        let fairy = &self.fairy;
        let pose = match fairy.pose {
            Pose::Walking(side, _) => Pose::standing(side),
            Pose::Falling(_) => Pose::Falling(false),
            Pose::Climbing(_) => Pose::Climbing(false),
            pose => pose,
        };
        let side = fairy.heading_side();
        (fairy.body.at, pose, side, self.wand.pattern, self.coin_given, self.random).hash(&mut key);
        (fairy.pennies, fairy.keys, fairy.dead, fairy.level_done).hash(&mut key);
        match fairy.action {
            Action::Fall | Action::Fire(_) => fairy.action.hash(&mut key),
            Action::Finish(spell) => (spell, self.wand.target, self.wand.reach).hash(&mut key),
            _ => {}
        }
        for crab in self.crabs.iter().filter(|crab| crab.exists) {
            let look = crab.look.crab_kind().unwrap_or(crab.look);
            let absence = crab.imploded_at.map(|since| age(since).min(self.settings.crab_absence + 1));
            let on_beat = crab.on_beat && self.settings.slow_crabs;
            (crab.body.at, crab.body.dx, crab.body.dy, look, absence).hash(&mut key);
            (crab.transformed, crab.held, crab.moved, on_beat).hash(&mut key);
        }
        for &transformation in &self.queue {
            Transformation { since: age(transformation.since), ..transformation }.hash(&mut key);
        }
        self.grid.off_grid().for_each(|corner| corner.hash(&mut key));
        key.finish()
    }
}

/// The finaliser of SplitMix64.
pub(super) fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// A quick hasher. Unlike the standard one it gives the same keys on every machine and with every compiler.
struct StableHasher(u64);

impl Hasher for StableHasher {
    fn finish(&self) -> u64 {
        scramble(self.0)
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (self.0.rotate_left(26) ^ number).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}
