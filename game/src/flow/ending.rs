//! The end of a game: the farewell, the freeing of the fairies and their dance.

use bgi::{Driver, Point};

use super::Task::{self, Await, AwaitRelease, Do, Stop, Timed};
use super::wait::{Blinking, KeyWait};
use super::{Checkpoint, Game, Wait};
use crate::Tune;
use crate::clock::{Clock, Reading, elapsed};
use crate::keyboard::letter;
use crate::screens::{Dancer, Farewell};

/// Times are in hundredths of a second.
pub(super) const FAREWELL_PATIENCE: i32 = 1500;
const FLASH_TIME: i32 = 40;
const CAPTIVES: u8 = 46;
const SILENCE: u8 = letter(b's');

/// Where the two scenes have got to.
#[derive(Clone, Debug, Default)]
pub(super) struct Ending {
    tune: Option<Tune>,
    /// 0 before the first note, then the note that sounds, counted from 1.
    note: usize,
    note_began: u32,
    silent: bool,
    /// The key that began the scene, and the key for silence, while they have not come up since.
    held: [Option<u8>; 2],
    over: bool,
    /// When the search for a place, or the move of the dance, began.
    move_began: u32,
    freed: u8,
    place: Option<Point>,
    dancers: Vec<Dancer>,
    phase: f64,
}

impl Game {
    pub(super) fn farewell(&mut self) {
        if self.keyboard.pressed().is_some() {
            return self.then([Stop(Checkpoint::Wait(Wait::Release)), Do(Self::farewell)]);
        }
        self.display.farewell(match (self.world.fairy.lives, self.won) {
            (0, _) => Farewell::GameOver,
            (_, true) => Farewell::Congratulations,
            (_, false) => Farewell::Goodbye,
        });
        if self.won {
            self.show_ending();
        }
        if self.won && !self.is_short_game() {
            self.then([Do(Self::freeing_and_dance)]);
        }
        self.then([Timed(|game, clock| game.linger(Wait::Farewell, FAREWELL_PATIENCE, clock))]);
    }

    pub(super) fn freeing_and_dance(&mut self) {
        self.display.announce_freeing();
        self.then([
            Do(Self::await_scene),
            Timed(Self::begin_freeing),
            Do(Self::await_scene),
            Timed(Self::begin_dance),
            Timed(|game, clock| game.speaker.hush(clock)),
        ]);
    }

    fn await_scene(&mut self) {
        self.display.clear_caption();
        let wait = KeyWait::any(Wait::Caption);
        match self.display.driver() {
            Driver::Ega => self.then([AwaitRelease, Await(wait.blinking(Blinking::Caption))]),
            Driver::Cga => {
                self.then([AwaitRelease, Do(|game| game.display.caption_key_to_continue(false)), Await(wait)])
            }
        }
    }

    fn begin_scene(&mut self, tune: Tune, clock: &mut dyn Clock) {
        self.ending = Ending {
            tune: Some(tune),
            note_began: clock.hundredths(Reading::Tune),
            silent: self.answer == SILENCE,
            held: [Some(self.answer), None],
            ..Ending::default()
        };
    }

    fn tune_is_over(&self) -> bool {
        self.ending.tune.is_none_or(|tune| self.ending.note > self.assets.tune(tune).len())
    }

    /// Goes on to the next note if this one has had its time.
    fn keep_tune(&mut self, clock: &mut dyn Clock) {
        let now = clock.hundredths(Reading::Tune);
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
            ending.note_began = clock.hundredths(Reading::Tune);
            self.then([Stop(Checkpoint::Note)]);
        }
    }

    /// A new key ends the scene, but the first press of the key for silence only stops the tune.
    fn heed_keys(&mut self) {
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

    fn begin_freeing(&mut self, clock: &mut dyn Clock) {
        self.display.empty_stage();
        self.display.toggle_freedom();
        self.display.caption_key_to_end();
        self.begin_scene(Tune::Freeing, clock);
        self.then(NEXT_CAPTIVE);
    }

    fn next_captive(&mut self, clock: &mut dyn Clock) {
        if self.ending.freed == CAPTIVES {
            return self.then([Timed(Self::keep_tune), Timed(Self::go_on_freeing)]);
        }
        (self.ending.move_began, self.ending.place) = (clock.hundredths(Reading::Ending), None);
        self.then(SEEK_PLACE);
    }

    fn seek_place(&mut self) {
        if self.ending.place.is_none() {
            self.ending.place = self.display.try_place(&mut |below| self.world.random.below(below));
        }
    }

    fn free_captive_in_time(&mut self, clock: &mut dyn Clock) {
        self.heed_keys();
        if elapsed(self.ending.move_began, clock.hundredths(Reading::Ending)) < FLASH_TIME {
            return self.then(SEEK_PLACE);
        }
        if let Some(place) = self.ending.place {
            self.display.free_fairy(place, self.world.random.below(4) as u8);
            self.ending.freed += 1;
        }
        self.then([Timed(Self::keep_tune), Timed(Self::keep_tune), Timed(Self::go_on_freeing)]);
    }

    fn go_on_freeing(&mut self, clock: &mut dyn Clock) {
        if self.tune_is_over() || self.ending.over {
            self.display.toggle_freedom();
            self.speaker.hush(clock);
        } else {
            self.then(NEXT_CAPTIVE);
        }
    }

    fn begin_dance(&mut self, clock: &mut dyn Clock) {
        let dancers = self.display.begin_dance();
        self.begin_scene(Tune::Dance, clock);
        (self.ending.dancers, self.ending.phase) = (dancers.into(), real(0.000_501));
        self.then([Timed(Self::next_move)]);
    }

    fn next_move(&mut self, clock: &mut dyn Clock) {
        if self.tune_is_over() {
            self.ending.note = 0;
        }
        self.ending.move_began = clock.hundredths(Reading::Ending);
        self.ending.phase = real(self.ending.phase + real(0.05));
        let [a, b] =
            [0.0, QUARTER_TURN].map(|lead| sway(real(self.ending.phase + real(lead)), self.display.driver()));
        self.then([
            Task::Dance { dancer: 0, to: (a, -b) },
            Timed(Self::keep_tune),
            Task::Dance { dancer: 1, to: (b, a) },
            Timed(Self::keep_tune),
            Task::Dance { dancer: 2, to: (-a, b) },
            Timed(Self::keep_tune),
            Task::Dance { dancer: 3, to: (-b, -a) },
            Do(|game| game.then(HOLD_MOVE)),
        ]);
    }

    pub(super) fn move_dancer(&mut self, dancer: usize, to: Point) {
        self.display.move_dancer(&mut self.ending.dancers[dancer], to);
    }

    fn end_move_in_time(&mut self, clock: &mut dyn Clock) {
        self.heed_keys();
        if elapsed(self.ending.move_began, clock.hundredths(Reading::Ending)) < self.options.pace().1 as i32 {
            self.then(HOLD_MOVE);
        } else if !self.ending.over {
            self.then([Timed(Self::next_move)]);
        }
    }
}

const NEXT_CAPTIVE: [Task; 2] = [Stop(Checkpoint::Wait(Wait::Freeing)), Timed(Game::next_captive)];
const SEEK_PLACE: [Task; 4] = [
    Stop(Checkpoint::Wait(Wait::Flash)),
    Do(Game::seek_place),
    Timed(Game::keep_tune),
    Timed(Game::free_captive_in_time),
];
const HOLD_MOVE: [Task; 3] =
    [Stop(Checkpoint::Wait(Wait::Dance)), Timed(Game::keep_tune), Timed(Game::end_move_in_time)];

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
