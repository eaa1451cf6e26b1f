//! The sound device. Emulated time never waits for it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use anyhow::Result;

/// The seconds of sound that the queue aims to hold.
const LATENCY: f32 = 0.06;
/// The most that playback bends its speed to stay there. Half a per cent is too little to hear.
const MAX_BEND: f32 = 0.005;
/// The seconds over which sound fades in after a gap and out before one.
const FADE: f32 = 0.005;

pub(crate) struct Audio {
    pub rate: u32,
    queue: Arc<Mutex<Queue>>,
    /// Sound stops when this is dropped.
    _stream: Box<dyn std::any::Any>,
}

impl Audio {
    pub fn play(&self, samples: &[f32]) {
        if let Ok(mut queue) = self.queue.lock() {
            queue.push(samples);
        }
    }

    #[cfg(not(feature = "sound"))]
    pub fn open() -> Result<Audio> {
        anyhow::bail!("this build has no sound support")
    }

    #[cfg(feature = "sound")]
    pub fn open() -> Result<Audio> {
        use anyhow::Context;
        use cpal::SampleFormat;
        use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

        // Otherwise ALSA prints a page of its own about a missing device.
        #[cfg(target_os = "linux")]
        let _quiet = alsa::Output::local_error_handler();

        let device = cpal::default_host().default_output_device().context("there is no audio device")?;
        let config = device.default_output_config().ok().context("there is no audio device")?;
        let rate = config.sample_rate();
        let queue = Arc::new(Mutex::new(Queue::new(rate)));
        let stream = match config.sample_format() {
            SampleFormat::I16 => stream::<i16>(&device, &config.config(), queue.clone()),
            SampleFormat::I32 => stream::<i32>(&device, &config.config(), queue.clone()),
            _ => stream::<f32>(&device, &config.config(), queue.clone()),
        }?;
        stream.play()?;
        Ok(Audio { rate, queue, _stream: Box::new(stream) })
    }
}

#[cfg(feature = "sound")]
fn stream<T: cpal::SizedSample + cpal::FromSample<f32>>(
    device: &cpal::Device,
    config: &cpal::StreamConfig,
    queue: Arc<Mutex<Queue>>,
) -> Result<cpal::Stream> {
    use cpal::traits::DeviceTrait;

    let channels = config.channels.into();
    let fill = move |output: &mut [T], _: &_| {
        if let Ok(mut queue) = queue.lock() {
            output.chunks_mut(channels).for_each(|frame| frame.fill(T::from_sample(queue.pop())));
        }
    };
    Ok(device.build_output_stream(config, fill, |_| {}, None)?)
}

/// Samples on their way to a device whose clock is not quite ours.
struct Queue {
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
    fn new(rate: u32) -> Queue {
        let (target, fade_step) = ((rate as f32 * LATENCY) as usize, 1.0 / (rate as f32 * FADE));
        Queue {
            samples: VecDeque::new(),
            target,
            fade_step,
            fraction: 0.0,
            playing: false,
            gain: 0.0,
            last: 0.0,
        }
    }

    fn push(&mut self, samples: &[f32]) {
        self.samples.extend(samples);
        if self.samples.len() > self.target * 5 {
            self.samples.drain(..self.samples.len() - self.target);
            self.playing = false;
        }
    }

    fn pop(&mut self) -> f32 {
        let queued = self.samples.len();
        self.playing = if self.playing { queued > 2 } else { self.gain == 0.0 && queued >= self.target };
        if self.playing {
            self.last = self.samples[0] + (self.samples[1] - self.samples[0]) * self.fraction;
            self.fraction += 1.0 + MAX_BEND * (queued as f32 / self.target as f32 - 1.0).min(1.0);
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
