//! The host's sound device, through cpal. It is opened and closed on a thread of its own, because doing either to a
//! failing device can block.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{SampleFormat, Stream, StreamConfig, StreamError};

use super::audio::{MAX_RATE_ADJUSTMENT, Queue, SharedQueue};
use super::terminal::say;

/// How often a device is looked for after one has failed.
const RETRY: Duration = Duration::from_secs(1);
/// How long the end of a run waits for the device to close.
const CLOSING: Duration = Duration::from_millis(500);
/// The most sound that a device may take ahead of time. It is more than any device's buffer holds.
const MAX_LEAD: Duration = Duration::from_secs(2);

enum Message {
    Failed(StreamError),
    Close,
}

/// Plays a queue on the default device, or on the one that takes its place, until it is dropped.
pub(super) struct AudioDevice {
    messages: Sender<Message>,
    /// Says whether the first device opened, and disconnects when the last has closed.
    status: Receiver<Result<()>>,
}

impl AudioDevice {
    pub fn open(queue: SharedQueue) -> Result<AudioDevice> {
        let ((messages, inbox), (report, status)) = (channel(), channel());
        let failures = messages.clone();
        std::thread::spawn(move || {
            silence_alsa();
            let open = || open_default(&queue, &failures);
            match open() {
                Ok(stream) => {
                    report.send(Ok(())).ok();
                    keep_playing(stream, open, &inbox);
                }
                Err(error) => _ = report.send(Err(error)),
            }
        });
        status.recv().context("the audio device cannot be opened")??;
        Ok(AudioDevice { messages, status })
    }
}

impl Drop for AudioDevice {
    fn drop(&mut self) {
        self.messages.send(Message::Close).ok();
        self.status.recv_timeout(CLOSING).ok();
    }
}

/// Replaces `stream` whenever it fails, until told to close.
fn keep_playing<S>(stream: S, mut open: impl FnMut() -> Result<S>, inbox: &Receiver<Message>) {
    let (mut stream, mut has_told) = (Some(stream), false);
    loop {
        match inbox.recv_timeout(RETRY) {
            Ok(Message::Failed(error)) => {
                if !std::mem::replace(&mut has_told, true) {
                    say!("the audio device failed ({error}); playing on without sound until one works");
                }
                stream = None;
            }
            Err(RecvTimeoutError::Timeout) => stream = stream.or_else(|| open().ok()),
            Ok(Message::Close) | Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Keeps ALSA from printing messages of its own from this thread: a page of them for a missing device.
fn silence_alsa() {
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler().ok();
}

fn open_default(queue: &SharedQueue, failures: &Sender<Message>) -> Result<Stream> {
    let device = cpal::default_host().default_output_device().context("there is no audio device")?;
    let config = device.default_output_config().ok().context("there is no audio device")?;
    *queue.lock() = Queue::new(config.sample_rate());
    play(&device, &config.config(), config.sample_format(), queue.clone(), failures.clone())
}

fn play(
    device: &cpal::Device,
    config: &StreamConfig,
    format: SampleFormat,
    queue: SharedQueue,
    failures: Sender<Message>,
) -> Result<Stream> {
    let build = match format {
        SampleFormat::I8 => build::<i8>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::I64 => build::<i64>,
        SampleFormat::U8 => build::<u8>,
        SampleFormat::U16 => build::<u16>,
        SampleFormat::U24 => build::<cpal::U24>,
        SampleFormat::U32 => build::<u32>,
        SampleFormat::U64 => build::<u64>,
        SampleFormat::F32 => build::<f32>,
        SampleFormat::F64 => build::<f64>,
        _ => bail!("the audio device takes {format}, which is not PCM"),
    };
    let stream = build(device, config, queue, failures)?;
    stream.play()?;
    Ok(stream)
}

fn build<T: cpal::SizedSample + cpal::FromSample<f32>>(
    device: &cpal::Device,
    config: &StreamConfig,
    queue: SharedQueue,
    failures: Sender<Message>,
) -> Result<Stream> {
    let channels = usize::from(config.channels);
    let fastest_rate = f64::from(config.sample_rate) * f64::from(1.0 + MAX_RATE_ADJUSTMENT);
    let (start, mut frames) = (Instant::now(), 0);
    let fill = move |output: &mut [T], _: &_| {
        if frames == 0 {
            silence_alsa();
        }
        // ALSA's null and file devices have no clock, and would take samples as fast as a core can make them.
        let taken = Duration::from_secs_f64(frames as f64 / fastest_rate);
        std::thread::sleep(taken.saturating_sub(start.elapsed() + MAX_LEAD));
        frames += (output.len() / channels) as u64;
        let mut queue = queue.lock();
        output.chunks_mut(channels).for_each(|frame| frame.fill(T::from_sample(queue.pop())));
    };
    // After an error cpal tries again at once, and after one in writing it does so even while being closed.
    // Sleeping here, twice as long each time, is the only way to keep that loop from taking a core.
    let (mut failures, mut pause) = (Some(failures), Duration::from_millis(10));
    let on_error = move |error| {
        // cpal recovers from an underrun by itself.
        if !matches!(error, StreamError::BufferUnderrun) {
            if let Some(failures) = failures.take() {
                failures.send(Message::Failed(error)).ok();
            }
            std::thread::sleep(pause);
            pause *= 2;
        }
    };
    Ok(device.build_output_stream(config, fill, on_error, None)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_that_fails_is_closed_and_then_replaced() {
        let (messages, inbox) = channel();
        let (first, first_is_open) = channel::<()>();
        messages.send(Message::Failed(StreamError::DeviceNotAvailable)).unwrap();
        let mut attempts = 0;
        let open = || {
            assert_eq!(first_is_open.try_recv(), Err(std::sync::mpsc::TryRecvError::Disconnected));
            attempts += 1;
            anyhow::ensure!(attempts > 1, "still unplugged");
            messages.send(Message::Close)?;
            Ok(channel().0)
        };
        keep_playing(first, open, &inbox);
        assert_eq!(attempts, 2);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn every_sample_format_of_alsa_is_played() {
        use SampleFormat::*;
        silence_alsa();
        let is_null = |device: &cpal::Device| device.id().is_ok_and(|id| id.1 == "null");
        let device = cpal::default_host().devices().unwrap().find(is_null).expect("ALSA has a null device");
        let config =
            StreamConfig { channels: 2, sample_rate: 48_000, buffer_size: cpal::BufferSize::Default };
        for format in [I8, I16, I24, I32, U8, U16, U24, U32, F32, F64] {
            let (queue, (failures, inbox)) = (SharedQueue::default(), channel());
            *queue.lock() = Queue::new(config.sample_rate);
            queue.lock().push(&[0.5; 4_000]);
            let _stream = play(&device, &config, format, queue.clone(), failures).unwrap();
            while queue.lock().len() == 4_000 {
                let failure = inbox.recv_timeout(Duration::from_millis(1));
                assert!(matches!(failure, Err(RecvTimeoutError::Timeout)), "{format}");
            }
        }
    }
}
