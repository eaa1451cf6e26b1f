//! Plays the rules as a game would, from level to level, and writes down the key events that do the same there.
//!
//! The clock is steady and the tick counter stays at 0, so now and then the original takes another course. The play is
//! then still a fair comparison, though not the one that was meant.

use super::situation::Importance::{High, Medium};
use super::situation::{Notes, Situation};
use super::{Outing, Stroke, magic, movement, progress};
use crate::keyboard::ESCAPE;
use crate::rules::{
    Action, Cell, Event, HALL_OF_DOORS, Host, Keys, Moment, Requests, STEP_TIME, Time, World,
};
use crate::solver::{Heading, Playable, StepInput, is_casting};
use crate::{Level, Object};

/// F6, which ends a wait and does nothing in play.
const HARMLESS_KEY: u8 = 0x40;
const FIRST_SLOT_KEY: u8 = 0x02;
/// The time that the original takes for these, counted in steps.
const LEVEL_COST: u32 = 20;
const IMPLOSION_COST: u32 = 20;
const DIALOG_COST: u32 = 15;
const PAUSE_COST: u32 = 5;
/// What a freeze adds to its step. The keys come five ticks after the last step's end, which is one tick late.
const FREEZE_TIME: Time = STEP_TIME / 2;
/// No play goes on once it costs this much.
const MOST_COST: u32 = 450;
/// Far more events and times than any step has.
const MOST_REQUESTS: u32 = 1 << 16;

/// A moment of a game.
#[derive(Clone)]
pub(super) struct Position {
    pub world: World,
    /// The time of the next step.
    pub now: Time,
    held: Keys,
    /// That of her last walk.
    pub heading: Heading,
    /// The steps and the overhead of the play so far.
    pub cost: u32,
    pub has_saved: bool,
    /// The play cannot go on, or is too long to.
    pub is_final: bool,
}

impl Position {
    pub fn start(outing: &Outing) -> Self {
        let mut world = crate::flow::new_world(outing.options, outing.seed);
        world.start_level(outing.level, &outing.levels[usize::from(outing.level)]);
        Self { world, now: 0, held: Keys::NONE, heading: (0, 0), cost: 0, has_saved: false, is_final: false }
    }
}

/// What the present move has done.
#[derive(Default)]
pub(super) struct Journal {
    pub strokes: Vec<Stroke>,
    pub situations: Vec<Situation>,
    pub overhead: u32,
    /// The steps of all moves so far.
    pub steps: u64,
}

impl Journal {
    pub fn begin_move(&mut self) {
        self.strokes.clear();
        self.situations.clear();
        self.overhead = 0;
    }
}

pub(super) struct Run<'a> {
    pub position: &'a mut Position,
    pub journal: &'a mut Journal,
    pub outing: &'a Outing<'a>,
    pub heartbeat: &'a dyn Fn(),
}

impl Playable for Run<'_> {
    fn world(&self) -> &World {
        &self.position.world
    }

    fn step(&mut self, input: StepInput) {
        self.press(input.keys());
    }

    fn is_over(&self) -> bool {
        self.position.is_final || self.has_left_level()
    }
}

impl Run<'_> {
    pub fn has_left_level(&self) -> bool {
        let World { fairy, requests, .. } = self.world();
        fairy.dead
            || fairy.action == Action::Warp
            || fairy.level_done && !requests.warp_message
            || requests.restart
    }

    /// Plays a step with `keys` held. They stay as they are during a spell, since the game would keep a press that it
    /// had not polled, and act on it later.
    pub fn press(&mut self, keys: Keys) {
        (self.heartbeat)();
        if !is_casting(self.world()) {
            self.hold(keys);
        }
        self.journal.strokes.push(Stroke::Step);
        self.journal.steps += 1;
        let (Position { world, now, held, cost, .. }, notes) =
            (&mut *self.position, &mut self.journal.situations);
        if *cost == 0 {
            progress::of_entering(notes, world, &self.outing.levels[usize::from(world.level)], None);
        }
        let (fairy, crabs, coin_given) = (world.fairy.clone(), world.crabs.clone(), world.coin_given);
        let mut host = Witness { keys: *held, now: *now, ..Witness::default() };
        movement::of_crabs(notes, world);
        magic::of_returning(notes, world, *now);
        magic::spell_in_flight(world).into_iter().for_each(|spell| magic::of_spell(notes, world, spell));
        world.move_figures(&mut host);
        movement::of_fairy(notes, &fairy, world, *held);
        let by_wand = host.centre.is_some();
        self.serve_requests();

        let (Position { world, now, .. }, notes) = (&mut *self.position, &mut self.journal.situations);
        magic::of_undoing(notes, world, *now);
        progress::of_contacts(notes, world);
        world.settle(&mut host);
        progress::of_rewards(notes, world, fairy.pennies, coin_given);
        if let Some(centre) = host.centre {
            magic::of_implosion(notes, world, &crabs, (centre, by_wand), &host.debris);
        }
        notes.note(Medium, "effects", host.effects);
        if host.centre.is_some() {
            self.add_overhead(IMPLOSION_COST);
        }
        if host.has_zapped || host.centre.is_some() {
            self.thaw(&host);
        }
        self.position.now += STEP_TIME;
        self.spend(1);
    }

    /// Goes on from a level that [has been left](Run::has_left_level) to the first step of the next.
    pub fn enter_next_level(&mut self) {
        (self.heartbeat)();
        self.hold(Keys::NONE);
        let (world, notes) = (&mut self.position.world, &mut self.journal.situations);
        progress::of_leaving(notes, world, self.outing.options.has("CGA"));
        let from = world.level;
        let next = match (world.fairy.level_done, world.fairy.action) {
            (true, _) => world.finish_level().map_or(from, |next| next.min(HALL_OF_DOORS)),
            (_, Action::Warp) => HALL_OF_DOORS,
            _ => from,
        };
        let tiles: &Level = &self.outing.levels[usize::from(next)];
        world.start_level(next, tiles);
        progress::of_entering(notes, world, tiles, Some(from));
        self.add_overhead(LEVEL_COST);
        self.press(Keys::NONE);
        // Playing the same level again would lead to nothing that a shorter play does not.
        self.position.is_final |= next == from;
    }

    /// Releases come first, because the game takes a release that follows a press for a tap.
    fn hold(&mut self, keys: Keys) {
        let old = std::mem::replace(&mut self.position.held, keys);
        if old != keys {
            let strokes = &mut self.journal.strokes;
            strokes.extend(old.scan_codes().filter(|code| !keys.has(*code)).map(Stroke::Release));
            strokes.extend(keys.scan_codes().filter(|code| !old.has(*code)).map(Stroke::Press));
        }
    }

    /// Gets through a pause, saving, and the page about the warp key. Any other dialog ends the play.
    fn serve_requests(&mut self) {
        let world = &mut self.position.world;
        let is_paused = std::mem::take(&mut world.requests.pause);
        let explains = !world.wand.beam_shown && std::mem::take(&mut world.requests.warp_message);
        let others = Requests { warp_message: false, restart: false, ..world.requests };
        if std::mem::take(&mut world.requests.save) {
            self.position.has_saved = true;
            self.journal.situations.note(High, "save", ());
            self.tap(&[FIRST_SLOT_KEY]);
            self.add_overhead(PAUSE_COST);
        } else if world.requests.restore && self.position.has_saved {
            let answer = [ESCAPE, FIRST_SLOT_KEY][self.position.cost as usize % 2];
            self.journal.situations.note(High, "restore", (answer, world.queue.is_empty()));
            self.tap(&[answer]);
            self.position.is_final = true;
            self.add_overhead(LEVEL_COST);
        } else if others != Requests::default() || matches!(world.fairy.action, Action::Menu | Action::Quit) {
            self.position.is_final = true;
            self.add_overhead(DIALOG_COST);
        } else if is_paused || explains {
            let imploded = world.crabs.iter().filter(|crab| crab.imploded_at.is_some()).count();
            let facts = (explains, world.queue.len().min(3), imploded, world.fairy.level_done);
            self.journal.situations.note(High, "pause", facts);
            // A page is followed by a pause, except in the hall.
            let waits = 1 + usize::from(explains && world.level != HALL_OF_DOORS);
            self.tap(&[HARMLESS_KEY; 2][..waits]);
            self.add_overhead(if explains { DIALOG_COST } else { PAUSE_COST });
        }
    }

    /// Gets through the stops that the options `FZAP` and `FIP` make.
    fn thaw(&mut self, host: &Witness) {
        let options = self.outing.options;
        let keys = match (host.has_zapped && options.has("FZAP"), host.centre.is_some() && options.has("FIP"))
        {
            (true, _) => vec![ESCAPE, HARMLESS_KEY],
            (_, true) => vec![HARMLESS_KEY; host.frames],
            _ => return,
        };
        self.journal.situations.note(
            High,
            "freeze",
            (host.has_zapped, host.debris.len().min(4), self.position.world.fairy.dead),
        );
        self.tap(&keys);
        self.position.now += FREEZE_TIME;
        self.add_overhead(PAUSE_COST);
    }

    /// Taps `keys` in a step that has stopped to wait for them, and lets it finish.
    fn tap(&mut self, keys: &[u8]) {
        self.hold(Keys::NONE);
        let taps = keys.iter().flat_map(|key| [Stroke::Press(*key), Stroke::Release(*key)]);
        self.journal.strokes.extend(taps.chain([Stroke::Step]));
    }

    fn add_overhead(&mut self, steps: u32) {
        self.journal.overhead += steps;
        self.spend(steps);
    }

    fn spend(&mut self, cost: u32) {
        self.position.cost += cost;
        self.position.is_final |= self.position.cost >= MOST_COST;
    }
}

/// The host of one step. It keeps what situations need of the events.
#[derive(Default)]
struct Witness {
    keys: Keys,
    now: Time,
    requests: u32,
    /// A bit for each sound effect.
    effects: u32,
    has_zapped: bool,
    /// Of the last implosion.
    centre: Option<Cell>,
    debris: Vec<(Cell, Object)>,
    frames: usize,
}

impl Witness {
    fn count_request(&mut self) {
        self.requests += 1;
        assert!(self.requests < MOST_REQUESTS, "the rules do not finish a step");
    }
}

impl Host for Witness {
    fn poll(&mut self) -> Keys {
        self.keys
    }

    fn now(&mut self, _: Moment) -> Time {
        self.count_request();
        self.now
    }

    fn ticks(&mut self) -> u16 {
        0
    }

    fn emit(&mut self, event: Event) {
        self.count_request();
        match event {
            Event::Effect(effect) => self.effects |= 1 << effect as u32,
            Event::Zap => self.has_zapped = true,
            Event::Picture { at, object: Object::FLASH } => self.centre = Some(at),
            Event::Debris { object, from, quarters: 0, .. } => self.debris.push((from, object)),
            Event::ImplosionFrame => self.frames += 1,
            _ => {}
        }
    }
}
