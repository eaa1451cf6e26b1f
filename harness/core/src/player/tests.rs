use std::rc::Rc;

use dos::Wave;

use super::*;
use crate::keys::{Key, KeyEvent};
use crate::media::Picture;
use crate::runner::{Rewindable, Snapshot};

const FRAME: Duration = Duration::from_millis(20);

/// A runner that has only a clock, and notes the keys that it gets.
#[derive(Default)]
struct Clock {
    now: Duration,
    idle: bool,
    earliest: Duration,
    keys: Vec<KeyEvent>,
    /// Each snapshot holds a copy of this, so its count says how many are kept.
    token: Rc<()>,
}

impl Runner for Clock {
    fn now(&self) -> Duration {
        self.now
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        self.now = until;
        Ok(Progress::Time)
    }

    fn input(&mut self, input: &Input) -> Result<()> {
        if let Input::Key(event) = input {
            self.keys.push(*event);
        }
        Ok(())
    }

    fn picture(&self) -> Picture {
        Picture::default()
    }

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        Vec::new()
    }

    fn rewindable(&mut self) -> Option<&mut dyn Rewindable> {
        Some(self)
    }
}

impl Rewindable for Clock {
    fn snapshot(&self) -> Snapshot {
        Box::new((self.now, self.token.clone()))
    }

    fn restore(&mut self, snapshot: &Snapshot, time: Duration) -> Result<()> {
        let (taken, _) = snapshot.downcast_ref::<(Duration, Rc<()>)>().unwrap();
        assert!(*taken <= time && time <= *taken + Duration::from_secs(2) && time < self.now);
        self.now = time;
        Ok(())
    }

    fn is_idle(&self) -> bool {
        self.idle
    }

    fn earliest(&self) -> Duration {
        self.earliest
    }
}

fn start() -> (Player, Clock) {
    let clock = Clock::default();
    (Player::new(&clock, None, None).with_rewind(), clock)
}

fn pass(player: &mut Player, clock: &mut Clock, seconds: u32) {
    (0..seconds * 50).for_each(|_| assert_eq!(player.tick(clock, FRAME).unwrap(), Status::Playing));
}

fn hold(player: &mut Player, clock: &mut Clock, hotkey: Hotkey, pressed: bool) {
    player.control(clock, ControlEvent::Hotkey { hotkey, pressed }).unwrap();
}

#[test]
fn a_pause_stops_time_and_ends_with_the_keys_that_are_then_held() {
    let (mut player, mut clock) = start();
    let [a, b, c] = ["a", "b", "c"].map(|name| name.parse::<Key>().unwrap());
    player.control(&mut clock, ControlEvent::Key(a.down())).unwrap();
    pass(&mut player, &mut clock, 1);
    [true, false].into_iter().for_each(|pressed| hold(&mut player, &mut clock, Hotkey::Pause, pressed));
    for event in [b.down(), a.up(), c.down(), c.up()] {
        player.control(&mut clock, ControlEvent::Key(event)).unwrap();
    }
    pass(&mut player, &mut clock, 5);
    assert_eq!((clock.now.as_secs(), &clock.keys[..]), (1, &[a.down()][..]));
    hold(&mut player, &mut clock, Hotkey::Pause, true);
    pass(&mut player, &mut clock, 1);
    assert_eq!((clock.now.as_secs(), clock.keys), (2, vec![a.down(), a.up(), b.down()]));
}

#[test]
fn rewinding_is_even_and_reaches_back_over_two_minutes_in_bounded_memory() {
    let (mut player, mut clock) = start();
    pass(&mut player, &mut clock, 600);
    assert!(Rc::strong_count(&clock.token) < 110);
    hold(&mut player, &mut clock, Hotkey::Rewind, true);
    for frame in 1..=3000 {
        player.tick(&mut clock, FRAME).unwrap();
        assert_eq!(clock.now, Duration::from_secs(600) - FRAME * REWIND_SPEED * frame);
        assert!(player.take_jump());
    }
    pass(&mut player, &mut clock, 60);
    let oldest = clock.now;
    player.take_jump();
    pass(&mut player, &mut clock, 1);
    assert!(clock.now == oldest && !player.take_jump());
    hold(&mut player, &mut clock, Hotkey::Rewind, false);
    pass(&mut player, &mut clock, 1);
    assert_eq!(clock.now, oldest + Duration::from_secs(1));
}

#[test]
fn idle_time_is_skipped_and_pushes_nothing_out() {
    let (mut player, mut clock) = start();
    for (idle, seconds) in [(false, 10), (true, 600), (false, 2)] {
        clock.idle = idle;
        pass(&mut player, &mut clock, seconds);
    }
    hold(&mut player, &mut clock, Hotkey::Rewind, true);
    pass(&mut player, &mut clock, 3);
    assert_eq!(clock.now, Duration::from_secs(6));
}

#[test]
fn rewinding_stops_at_what_cannot_be_undone_and_presses_held_keys_again() {
    let (mut player, mut clock) = start();
    let a: Key = "a".parse().unwrap();
    player.control(&mut clock, ControlEvent::Key(a.down())).unwrap();
    pass(&mut player, &mut clock, 10);
    clock.earliest = Duration::from_secs(6);
    for pressed in [true, false] {
        hold(&mut player, &mut clock, Hotkey::Rewind, pressed);
        pass(&mut player, &mut clock, 10);
    }
    assert_eq!((clock.now.as_secs(), clock.keys), (16, vec![a.down(), a.down()]));
}

#[test]
fn a_script_cannot_be_rewound() {
    let mut clock = Clock::default();
    let mut player = Player::new(&clock, Some(Script::parse("", "wait 9").unwrap()), None).with_rewind();
    pass(&mut player, &mut clock, 2);
    hold(&mut player, &mut clock, Hotkey::Rewind, true);
    pass(&mut player, &mut clock, 2);
    assert_eq!(clock.now, Duration::from_secs(4));
}
