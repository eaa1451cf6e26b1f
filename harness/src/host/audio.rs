//! The queue of samples between the emulator and the sound device. The emulator never waits for the device:
//! playback adjusts its speed slightly instead, and fades out and in around gaps.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

/// The seconds of sound that the queue aims to hold.
const LATENCY: f32 = 0.06;
/// The largest fraction by which playback changes its speed to keep the queue at that length. Half a per cent is
/// too little to hear.
pub(super) const MAX_RATE_ADJUSTMENT: f32 = 0.005;
/// The seconds over which sound fades in after a gap and out before one.
const FADE: f32 = 0.005;

/// Starts to play `queue` on the default device. Sound stops when the result is dropped.
#[cfg(feature = "sound")]
pub(super) fn play(queue: SharedQueue) -> Result<Box<dyn Any>> {
    Ok(Box::new(super::audio_device::AudioDevice::open(queue)?))
}

#[cfg(not(feature = "sound"))]
pub(super) fn play(_: SharedQueue) -> Result<Box<dyn Any>> {
    anyhow::bail!("this build has no sound support")
}

/// The queue as the emulator's thread and the device's thread share it.
#[derive(Clone, Default)]
pub(super) struct SharedQueue(Arc<Mutex<Queue>>);

impl SharedQueue {
    pub fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Samples for a device whose clock runs at a slightly different rate from the emulator's.
#[derive(Default)]
pub(super) struct Queue {
    /// Samples a second. It changes when another device takes the place of one that has failed.
    pub rate: u32,
    samples: VecDeque<f32>,
    target: usize,
    fade_step: f32,
    /// How far playback is between the first two samples.
    fraction: f32,
    playing: bool,
    gain: f32,
    last: f32,
}

#[cfg_attr(not(feature = "sound"), allow(dead_code, reason = "only a device drains the queue"))]
impl Queue {
    pub fn new(rate: u32) -> Queue {
        let (target, fade_step) = ((rate as f32 * LATENCY) as usize, 1.0 / (rate as f32 * FADE));
        Queue { rate, target, fade_step, ..Queue::default() }
    }

    #[cfg(all(test, target_os = "linux"))]
    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn push(&mut self, samples: &[f32]) {
        self.samples.extend(samples);
        if self.samples.len() > self.target * 5 {
            self.samples.drain(..self.samples.len() - self.target);
            self.playing = false;
        }
    }

    pub fn pop(&mut self) -> f32 {
        let queued = self.samples.len();
        self.playing = if self.playing { queued > 2 } else { self.gain == 0.0 && queued >= self.target };
        if self.playing {
            self.last = self.samples[0] + (self.samples[1] - self.samples[0]) * self.fraction;
            self.fraction += 1.0 + MAX_RATE_ADJUSTMENT * (queued as f32 / self.target as f32 - 1.0).min(1.0);
            self.samples.drain(..self.fraction as usize);
            self.fraction = self.fraction.fract();
        }
        self.gain = (self.gain + if self.playing { self.fade_step } else { -self.fade_step }).clamp(0.0, 1.0);
        self.last * self.gain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_dry_and_overflowing_make_no_click() {
        let mut queue = Queue::new(48_000);
        let mut heard = vec![0.0];
        for (level, pushed, popped) in [(0.5, 4_000, 6_000), (-0.5, 4_000, 1_000), (0.5, 48_000, 4_000)] {
            queue.push(&vec![level; pushed]);
            heard.extend((0..popped).map(|_| queue.pop()));
        }
        assert!(heard.contains(&0.5) && heard.contains(&-0.5));
        assert!(heard.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.01));
    }
}
