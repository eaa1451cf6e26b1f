//! The first minute of a port of the demo: it counts steps, and `diff` says which field to write next.
//!
//! `cargo run --example own_rewrite -- demo --headless`

use godmom::{BEGIN, END, Rewrite, Turn};
use serde_json::{Value, json};

#[derive(Clone)]
struct Firefly {
    level: u8,
    seed: u32,
    beat: u8,
    in_step: bool,
}

impl Rewrite for Firefly {
    fn advance(&mut self, _turn: &Turn) -> anyhow::Result<&str> {
        self.beat = self.beat.wrapping_add(self.in_step.into());
        self.in_step = !self.in_step;
        Ok(if self.in_step { BEGIN } else { END })
    }

    fn state(&self) -> Value {
        json!({"level": self.level, "seed": self.seed, "beat": self.beat})
    }

    fn fork(&self) -> Option<Box<dyn Rewrite>> {
        Some(Box::new(self.clone()))
    }
}

fn main() -> std::process::ExitCode {
    godmom::main_with(|start| {
        Ok(Box::new(Firefly { level: start.level, seed: start.seed, beat: 0, in_step: true }))
    })
}
