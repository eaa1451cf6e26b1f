//! Connects the demo's twin to the harness.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use godmom_core::built_in::BuiltIn;
use godmom_core::media::Screen;
use godmom_core::rewrite::{BEGIN, END, Rewrite, Start, Turn};
use godmom_core::text;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

use crate::twin::{self, Bat, Twin, TwinPoint};

/// The length of the array `bats` in the profile's state. A maze with fewer bats leaves slots empty.
const BAT_SLOTS: usize = 3;

pub struct Demo;

impl BuiltIn for Demo {
    fn id(&self) -> &'static str {
        "demo"
    }

    fn profile(&self) -> String {
        crate::profile()
    }

    fn format_1_profile(&self) -> &'static str {
        include_str!("../assets/format-1.toml")
    }

    /// Users' traces and states name the demo by this hash, so its program must never change.
    fn sha256(&self) -> &'static str {
        "4c12c092b7ce2d1cb550b1d77ec207a7ba67ead41cff3b0142576d9fa55f2864"
    }

    fn start(&self, _image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>> {
        let best = start.files.get(crate::BEST_FILE).map_or(&[][..], Vec::as_slice);
        let twin = Twin::new(start.levels.clone(), start.level, start.seed, best);
        let twin = twin.with_context(|| format!("the demo has no level {}", start.level))?;
        Ok(Box::new(DemoRewrite { twin, pixels: OnceCell::new(), has_stepped: false }))
    }

    fn read_levels(&self, file: &[u8]) -> Result<Vec<u8>> {
        Ok(crate::mazes::parse(&text::decode(file))?)
    }

    fn generate_levels(&self, seed: u64) -> Vec<u8> {
        let mut random = Pcg32::seed_from_u64(seed);
        crate::mazes::generate(|limit| random.random_range(0..limit)).into_bytes()
    }
}

#[derive(Clone)]
struct DemoRewrite {
    twin: Twin,
    /// Painted when first asked for at a point.
    pixels: OnceCell<Vec<u8>>,
    /// Whether the last turn started at the beginning of a step. Only such a turn uses a clock reading.
    has_stepped: bool,
}

impl Rewrite for DemoRewrite {
    fn advance(&mut self, turn: &Turn) -> Result<&str> {
        self.pixels.take();
        for event in &turn.keys {
            self.twin.key(event.key.scan_code(), event.pressed);
        }
        let tick = turn
            .readings
            .iter()
            .find(|reading| reading.name == "step")
            .map_or(0, |reading| reading.value as u16);
        self.has_stepped = self.twin.point() == TwinPoint::StepBegins;
        Ok(match self.twin.advance(tick) {
            TwinPoint::StepBegins => BEGIN,
            TwinPoint::StepEnds => END,
            TwinPoint::PauseBegins => "pause",
            TwinPoint::PausePoll => "poll",
            TwinPoint::Exited => "exit",
        })
    }

    fn state(&self) -> Value {
        let world = self.twin.world();
        let fly = world.fly;
        json!({
            "level": world.level,
            "seed": world.seed,
            "score": world.score,
            "best": self.twin.best(),
            "lives": world.lives,
            "sparks": world.sparks(),
            "glow": world.glow,
            "fly": { "x": fly.at.x, "y": fly.at.y, "heading": fly.heading as u8, "wanted": fly.wanted as u8 },
            "bats": (0..BAT_SLOTS).map(|slot| bat_fields(world.bats.get(slot))).collect::<Value>(),
            "grid": world.rows().collect::<Value>(),
            "beat": world.beat,
            "outcome": world.outcome as u8,
        })
    }

    fn frame(&self) -> Option<Screen<'_>> {
        let pixels = self.pixels.get_or_init(|| self.twin.paint());
        Some(Screen { width: twin::WIDTH, height: twin::HEIGHT, pixels, palette: &twin::PALETTE })
    }

    fn take_tones(&mut self) -> Option<Vec<Option<u16>>> {
        Some(self.twin.take_tones())
    }

    fn readings_used(&self) -> Option<Vec<&str>> {
        Some(Vec::from_iter(self.has_stepped.then_some("step")))
    }

    fn take_files(&mut self) -> Option<BTreeMap<String, Option<Vec<u8>>>> {
        let file =
            self.twin.take_best_file().map(|bytes| (crate::BEST_FILE.to_owned(), Some(bytes.to_vec())));
        Some(BTreeMap::from_iter(file))
    }

    fn fork(&self) -> Option<Box<dyn Rewrite>> {
        Some(Box::new(self.clone()))
    }
}

fn bat_fields(bat: Option<&Bat>) -> Value {
    json!({
        "present": bat.is_some(),
        "x": bat.map(|bat| bat.at.x),
        "y": bat.map(|bat| bat.at.y),
        "heading": bat.map(|bat| bat.heading as u8),
        "nap": bat.map(|bat| bat.nap),
    })
}
