//! The end of a game: the farewell, the freeing of the fairies and their dance. In the storybook, the fairy lights a
//! star where the original frees a fairy, and the dance is a party that needs no moves from here.

use bgi::{Driver, Point};

use super::screen::Screen;
use super::task::Task::{self, *};
use super::wait::{BlinkingText, KeyWait};
use super::{Checkpoint, Game, Wait};
use crate::Tune;
use crate::clock::{Clock, ClockSite, elapsed};
use crate::keyboard::letter;
use crate::screens::{Dancer, Display, Farewell};
use crate::storybook::{Panel, STARS_TO_LIGHT, Scene};

/// Times are in hundredths of a second.
pub(super) const FAREWELL_TIMEOUT: i32 = 1500;
const FLASH_TIME: i32 = 40;
const CAPTIVES: u8 = 46;
const SILENCE: u8 = letter(b's');

/// The state of the scene that is running: the freeing of the fairies, or their dance.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct SceneState {
    tune: Option<Tune>,
    /// 0 before the first note, then the note that sounds, counted from 1.
    note: usize,
    note_began: u32,
    silent: bool,
    /// The key that began the scene and the key for silence, each until it is released. Meanwhile no key is obeyed.
    held: [Option<u8>; 2],
    over: bool,
    /// When the current fairy's flash, or the current move of the dance, began.
    move_began: u32,
    freed: u8,
    place: Option<Point>,
    dancers: Vec<Dancer>,
    /// The bits of an `f64`. A text format may round a number in its last digit, which would change the dance.
    phase_bits: u64,
}

impl Game {
    pub(super) fn farewell(&mut self) {
        if self.keyboard.pressed().is_some() {
            return self.schedule([Stop(Checkpoint::Wait(Wait::Release)), SayFarewell]);
        }
        let farewell = match (self.world.fairy.lives, self.won) {
            (0, _) => Farewell::GameOver,
            (_, true) => Farewell::Congratulations,
            (_, false) => Farewell::Goodbye,
        };
        let ending = self.own_texts().filter(|_| self.won).unwrap_or_default().ending;
        self.screen.original(|display| {
            display.farewell(farewell);
            display.text_box(&ending);
        });
        self.screen.show(Panel::farewell(farewell, &ending));
        let has_ending = !self.is_short_game() || self.plays_teaching_levels();
        self.schedule((self.won && has_ending).then_some(BeginEnding));
        self.schedule([AwaitWithTimeout(Wait::Farewell, FAREWELL_TIMEOUT)]);
    }

    pub(super) fn freeing_and_dance(&mut self) {
        self.screen.original(Display::announce_freeing);
        self.show_scene(Scene::Stars(0));
        self.screen.show(Panel::last_door());
        self.schedule([AwaitScene, BeginFreeing, AwaitScene, BeginDance, Hush]);
    }

    fn show_scene(&mut self, scene: Scene) {
        self.screen.storybook(|storybook| (storybook.scene, storybook.panel) = (scene, None));
    }

    pub(super) fn await_scene(&mut self) {
        self.screen.original(Display::clear_caption);
        let wait = KeyWait::any(Wait::Caption);
        match self.setup.driver {
            Driver::Ega => self.schedule([AwaitRelease, Await(wait.blinking(BlinkingText::Caption))]),
            Driver::Cga => self.schedule([AwaitRelease, ShowCaption, Await(wait)]),
        }
    }

    fn begin_scene(&mut self, tune: Tune, clock: &mut dyn Clock) {
        self.ending = SceneState {
            tune: Some(tune),
            note_began: clock.hundredths(ClockSite::Tune),
            // The original plays its tunes even with sound off.
            silent: self.answer == SILENCE || self.screen.is_storybook() && !self.speaker.is_on(),
            held: [Some(self.answer), None],
            ..SceneState::default()
        };
    }

    fn tune_is_over(&self) -> bool {
        self.ending.tune.is_none_or(|tune| self.ending.note > self.assets.tune(tune).len())
    }

    /// Starts the next note of the tune, if the current one has lasted long enough.
    pub(super) fn update_tune(&mut self, clock: &mut dyn Clock) {
        let now = clock.hundredths(ClockSite::Tune);
        let Some(tune) = self.ending.tune.filter(|_| !self.tune_is_over()) else { return };
        let (notes, ending) = (self.assets.tune(tune), &mut self.ending);
        let milliseconds = ending.note.checked_sub(1).map_or(0, |note| notes[note].milliseconds);
        if i64::from(elapsed(ending.note_began, now)) * 10 < milliseconds.into() {
            return;
        }
        self.speaker.hush(clock);
        ending.note += 1;
        if let Some(note) = notes.get(ending.note - 1) {
            if !ending.silent {
                self.speaker.sound(note.hz, clock);
            }
            ending.note_began = clock.hundredths(ClockSite::Tune);
            self.schedule([Stop(Checkpoint::Note)]);
        }
    }

    /// A new key ends the scene, but the first press of the key for silence only stops the tune.
    fn check_scene_keys(&mut self) {
        let (keyboard, ending) = (&self.keyboard, &mut self.ending);
        ending.held = ending.held.map(|key| key.filter(|&key| keyboard.is_down(key)));
        if keyboard.pressed().is_none() || ending.held != [None; 2] {
            return;
        }
        if keyboard.is_down(SILENCE) && !ending.silent {
            (ending.silent, ending.held[1]) = (true, Some(SILENCE));
        } else {
            ending.over = true;
        }
    }

    pub(super) fn begin_freeing(&mut self, clock: &mut dyn Clock) {
        self.screen.original(|display| {
            display.empty_stage();
            display.toggle_freedom();
            display.caption_key_to_end();
        });
        self.show_scene(Scene::Stars(0));
        self.begin_scene(Tune::Freeing, clock);
        self.schedule(NEXT_CAPTIVE);
    }

    pub(super) fn next_captive(&mut self, clock: &mut dyn Clock) {
        if self.ending.freed == CAPTIVES {
            return self.schedule([UpdateTune, ContinueFreeing]);
        }
        (self.ending.move_began, self.ending.place) = (clock.hundredths(ClockSite::Ending), None);
        self.schedule(SEEK_PLACE);
    }

    pub(super) fn seek_place(&mut self) {
        if self.ending.place.is_none() {
            self.screen.original(|display| {
                self.ending.place = display.try_place(&mut |below| self.world.random.below(below));
            });
        }
    }

    pub(super) fn free_captive_in_time(&mut self, clock: &mut dyn Clock) {
        self.check_scene_keys();
        if elapsed(self.ending.move_began, clock.hundredths(ClockSite::Ending)) < FLASH_TIME {
            return self.schedule(SEEK_PLACE);
        }
        match (&mut self.screen, self.ending.place) {
            (Screen::Original(_), None) => {}
            (Screen::Original(display), Some(place)) => {
                display.free_fairy(place, self.world.random.below(4) as u8);
                self.ending.freed += 1;
            }
            (Screen::Storybook(storybook), _) => {
                // The last star is lit as the tune ends.
                self.ending.freed = (self.ending.freed + 1).min(STARS_TO_LIGHT - 1);
                storybook.scene = Scene::Stars(self.ending.freed);
            }
        }
        self.schedule([UpdateTune, UpdateTune, ContinueFreeing]);
    }

    pub(super) fn continue_freeing(&mut self, clock: &mut dyn Clock) {
        if self.tune_is_over() || self.ending.over {
            self.screen.original(Display::toggle_freedom);
            self.show_scene(Scene::Stars(STARS_TO_LIGHT));
            self.speaker.hush(clock);
        } else {
            self.schedule(NEXT_CAPTIVE);
        }
    }

    pub(super) fn begin_dance(&mut self, clock: &mut dyn Clock) {
        self.begin_scene(Tune::Dance, clock);
        self.screen.original(|display| self.ending.dancers = display.begin_dance().into());
        self.show_scene(Scene::Party);
        self.ending.phase_bits = real(0.000_501).to_bits();
        self.next_move(clock);
    }

    fn next_move(&mut self, clock: &mut dyn Clock) {
        if self.tune_is_over() {
            self.ending.note = 0;
        }
        self.ending.move_began = clock.hundredths(ClockSite::Ending);
        let phase = real(f64::from_bits(self.ending.phase_bits) + real(0.05));
        self.ending.phase_bits = phase.to_bits();
        let [a, b] = [0.0, QUARTER_TURN].map(|lead| sway(real(phase + real(lead)), self.setup.driver));
        self.schedule(HOLD_MOVE);
        // The original checks the tune between each dancer and the next.
        let moves = [(a, -b), (b, a), (-a, b), (-b, -a)].into_iter().enumerate();
        let tasks: Vec<_> = moves.flat_map(|(dancer, to)| [UpdateTune, MoveDancer(dancer, to)]).collect();
        self.schedule(tasks.into_iter().skip(1));
    }

    pub(super) fn move_dancer(&mut self, dancer: usize, to: Point) {
        self.screen.original(|display| display.move_dancer(&mut self.ending.dancers[dancer], to));
    }

    pub(super) fn end_move_in_time(&mut self, clock: &mut dyn Clock) {
        self.check_scene_keys();
        if elapsed(self.ending.move_began, clock.hundredths(ClockSite::Ending))
            < self.setup.options.pace().1 as i32
        {
            self.schedule(HOLD_MOVE);
        } else if !self.ending.over {
            self.next_move(clock);
        }
    }
}

const NEXT_CAPTIVE: [Task; 2] = [Stop(Checkpoint::Wait(Wait::Freeing)), NextCaptive];
const SEEK_PLACE: [Task; 4] = [Stop(Checkpoint::Wait(Wait::Flash)), SeekPlace, UpdateTune, FreeCaptive];
const HOLD_MOVE: [Task; 3] = [Stop(Checkpoint::Wait(Wait::Dance)), UpdateTune, EndMove];

#[expect(clippy::approx_constant, reason = "the dancers drift by the error of these digits")]
const QUARTER_TURN: f64 = 1.570_796_3;
#[expect(clippy::approx_constant, reason = "the dancers drift by the error of these digits")]
const HALF_TURN: f64 = 3.141_592_7;

/// Rounds to the 40 bits of a Turbo Pascal real, whose errors add up over a long dance.
fn real(number: f64) -> f64 {
    const SPARE_BITS: u32 = f64::MANTISSA_DIGITS - 40;
    f64::from_bits((number.to_bits() + (1 << (SPARE_BITS - 1))) >> SPARE_BITS << SPARE_BITS)
}

/// A dancer's distance from the middle along one axis: a quick swing, and a leap every half turn.
///
/// The leaps were surely meant to alternate, but only those of the second full turn go the other way.
fn sway(phase: f64, driver: Driver) -> i32 {
    let (swing, leap) = match driver {
        Driver::Ega => (53.0, 72.0),
        Driver::Cga => (27.0, 33.0),
    };
    let height = phase.sin().abs().powi(15);
    let side = if (phase / HALF_TURN) as u32 / 2 == 1 { -1.0 } else { 1.0 };
    (swing * (5.0 * phase).sin() + leap * side * height).round() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_keeps_forty_bits_and_rounds_half_up() {
        let last_bit = 0.5f64.powi(39);
        assert_eq!([real(1.0 + last_bit / 2.0), real(1.0 + last_bit / 4.0)], [1.0 + last_bit, 1.0]);
    }

    #[test]
    fn only_the_second_turn_leaps_the_other_way() {
        let peaks = [1.0, 3.0, 5.0, 7.0, 9.0].map(|quarters| sway(quarters * QUARTER_TURN, Driver::Ega));
        assert_eq!(peaks, [53 + 72, 72 - 53, 53 - 72, -53 - 72, 53 + 72]);
    }
}
