//! Pictures and sound, in the forms that a canvas and Web Audio take.

use std::time::Duration;

use godmom_core::media::{Picture, Synth, pit_clocks};
use godmom_core::runner::Runner;
use js_sys::Float32Array;
use serde::Serialize;
use tsify::Tsify;

/// The page makes its audio context at this rate.
pub const SAMPLE_RATE: u32 = 48_000;

#[derive(Serialize, Tsify)]
pub struct Frame {
    width: usize,
    height: usize,
    #[serde(with = "serde_bytes")]
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    rgba: Vec<u8>,
}

impl From<&Picture> for Frame {
    fn from(picture: &Picture) -> Self {
        let pixels: Vec<[u8; 4]> =
            picture.pixels.iter().map(|pixel| (pixel << 8 | 0xFF).to_be_bytes()).collect();
        Frame { width: picture.width, height: picture.height, rgba: pixels.into_flattened() }
    }
}

/// What there is to see and hear after some time has passed.
#[derive(Serialize, Tsify)]
pub struct Output {
    /// The pictures to show side by side. It is empty if they have not changed.
    panels: Vec<Frame>,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Float32Array<ArrayBuffer>")]
    sound: Float32Array,
}

/// Takes a runner's pictures and sound. Make a new one when the runner's time jumps, as it does when a state is loaded.
pub struct Capture {
    synth: Synth,
}

impl Capture {
    pub fn new(runner: &mut dyn Runner) -> Self {
        runner.listen();
        Capture { synth: Synth::new(SAMPLE_RATE, pit_clocks(runner.now())) }
    }

    pub fn take(&mut self, runner: &mut dyn Runner) -> Output {
        let samples = self.synth.render(&runner.take_sound(), pit_clocks(runner.now()));
        let panels = runner.new_panels().iter().flatten().map(Frame::from).collect();
        Output { panels, sound: samples[..].into() }
    }
}

/// A length of time as JavaScript gives it.
pub fn milliseconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count / 1000.0).unwrap_or_default()
}
