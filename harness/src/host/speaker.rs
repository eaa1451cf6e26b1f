//! The PC speaker, heard live.

use std::time::Duration;

use dos::Wave;
use godmom_core::media::{Synth, pit_clocks};

use super::audio::Audio;
use super::terminal::say;

pub(crate) struct LiveSpeaker {
    synth: Synth,
    /// The rate for which `synth` was made.
    rate: u32,
    audio: Audio,
}

impl LiveSpeaker {
    /// Says so, and returns `None`, where there is nothing to play on.
    pub fn open(start: Duration) -> Option<LiveSpeaker> {
        let audio = Audio::open().inspect_err(|cause| say!("{cause}; playing on without sound")).ok()?;
        let rate = audio.rate();
        Some(LiveSpeaker { synth: Synth::new(rate, pit_clocks(start)), rate, audio })
    }

    pub fn play(&mut self, waves: &[(u64, Wave)], now: Duration) {
        self.audio.play(&self.synth.render(waves, pit_clocks(now)));
        if self.audio.rate() != self.rate {
            self.restart(now);
        }
    }

    /// Carries on from another time, as after loading a state.
    pub fn restart(&mut self, now: Duration) {
        self.rate = self.audio.rate();
        self.synth = Synth::new(self.rate, pit_clocks(now));
    }
}
