//! Offers the rewrite's [scout](game::scout) to the fuzzer.

use std::sync::Arc;

use game::level_file::LevelSet;
use game::scout::{self, Outing, Stroke};
use game::{Assets, Level, Options};
use godmom_core::built_in::BuiltIn;
use godmom_core::fuzz::{Heartbeat, Move, Opening, Play, PlayTree, Scout, ScoutTask, Segment, Survey};
use godmom_core::keys::Key;
use godmom_core::program::Program;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::{FGodmom, crowded, setup};

/// The scout for `program`, if that is F.Godmom.
pub fn scout_for(program: &Program) -> Option<Arc<dyn Scout>> {
    program.built_in().filter(|built_in| built_in.id() == FGodmom.id())?;
    Some(Arc::new(RulesScout { assets: Assets::read(program.executable.image()).ok()? }))
}

struct RulesScout {
    assets: Assets,
}

impl RulesScout {
    /// A random opening, and its levels.
    fn opening(&self, task: &ScoutTask, random: &mut Pcg32) -> (Opening, Vec<Level>) {
        let (levels, level) = match (&task.levels, &task.tiles) {
            (None, _) => {
                let (levels, first) = crowded::game(random);
                (levels, first + 1)
            }
            (Some(range), Some(tiles)) => (setup::levels(tiles), random.random_range(range.clone())),
            (Some(range), None) => (self.assets.levels.clone(), random.random_range(range.clone())),
        };
        let variant = task.variants.choose(random).cloned();
        (Opening { variant, level, seed: random.random(), level_file: None }, levels)
    }
}

impl Scout for RulesScout {
    fn explore(&self, task: &ScoutTask, heartbeat: &Heartbeat) -> Survey {
        let (mut random, mut scout) = (Pcg32::seed_from_u64(task.seed), scout::Scout::new(task.seed));
        let mut survey = Survey::default();
        while scout.steps() < task.steps && survey.failure.is_none() {
            let (opening, levels) = self.opening(task, &mut random);
            let line = opening.variant.as_ref().map_or(&task.args[..], String::as_bytes);
            // A command line that the rewrite refuses is reported when a comparison starts with it.
            let options = &Options::parse(line, &self.assets).unwrap_or_default();
            let outing = Outing { levels: &levels, level: opening.level - 1, seed: opening.seed, options };
            let found = heartbeat.guard(|| scout.explore(&outing, &|| heartbeat.beat()));
            if found.as_ref().is_ok_and(Vec::is_empty) {
                continue;
            }
            let level_file = task.levels.is_none().then(|| LevelSet::from_iter(levels).to_editor_file());
            let opening = Arc::new(Opening { level_file, ..opening });
            match found {
                Ok(segments) => {
                    survey.trees.push(PlayTree { opening, segments: segments.iter().map(segment).collect() })
                }
                Err(_) => {
                    let moves = moves(&scout.interrupted_play());
                    survey.failure = Some(Play { opening, moves, features: Vec::new() });
                }
            }
        }
        survey
    }
}

fn segment(found: &scout::Segment) -> Segment {
    let situations = found.situations.iter().map(|situation| (situation.0, situation.weight())).collect();
    Segment { parent: found.parent, moves: moves(&found.strokes), situations, overhead: found.overhead }
}

/// Faulty rules can make up scan codes that no key has, and those are left out.
fn moves(strokes: &[Stroke]) -> Vec<Move> {
    let convert = |stroke: &Stroke| match *stroke {
        Stroke::Step => Some(Move::Step),
        Stroke::Press(code) => Key::from_scan_code(code).map(Move::Press),
        Stroke::Release(code) => Key::from_scan_code(code).map(Move::Release),
    };
    strokes.iter().filter_map(convert).collect()
}
