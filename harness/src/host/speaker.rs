//! Plays the emulated PC speaker on the host's sound device.

use std::time::Duration;

use dos::Wave;
use godmom_core::media::{Synth, pit_clocks};

use super::audio::{self, SharedQueue};
use super::terminal::say;

pub(crate) struct LiveSpeaker {
    synth: Synth,
    /// The rate for which `synth` was made.
    rate: u32,
    queue: SharedQueue,
    /// Sound stops when this is dropped.
    _device: Box<dyn std::any::Any>,
}

impl LiveSpeaker {
    /// Opens the sound device. If there is none, it tells the user and returns `None`.
    pub fn open(start: Duration) -> Option<LiveSpeaker> {
        let queue = SharedQueue::default();
        let _device =
            audio::play(queue.clone()).inspect_err(|cause| say!("{cause}; playing on without sound")).ok()?;
        let rate = queue.lock().rate;
        Some(LiveSpeaker { synth: Synth::new(rate, pit_clocks(start)), rate, queue, _device })
    }

    pub fn play(&mut self, waves: &[(u64, Wave)], now: Duration) {
        let samples = self.synth.render(waves, pit_clocks(now));
        self.queue.lock().push(&samples);
        if self.queue.lock().rate != self.rate {
            self.restart(now);
        }
    }

    /// Carries on from another time, as after loading a state.
    pub fn restart(&mut self, now: Duration) {
        self.rate = self.queue.lock().rate;
        self.synth = Synth::new(self.rate, pit_clocks(now));
    }
}
