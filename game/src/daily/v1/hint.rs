//! Writes a puzzle's hint from its solution.

use crate::level_file::{TilePosition, name_of};
use crate::rules::{Keys, TILE, Transformation, World};
use crate::{Level, Object};

/// Describes the spell that brought the key within reach. Each line fits the game's hint page.
pub(super) fn write(level: &Level, seed: u32, solution: &[Keys]) -> Option<String> {
    let mut world = World::at_level(0, level, seed);
    let mut last_spell: Option<Transformation> = None;
    let mut opening = None;
    for (step, keys) in (0..).zip(solution) {
        let had_key = world.fairy.keys > 0;
        world.step_unwatched(step, *keys);
        let bears_on_key = |spell: &&Transformation| spell.old == Object::BRICK || spell.new == Object::KEY;
        let newer = |spell: &&Transformation| last_spell.is_none_or(|last| spell.since > last.since);
        last_spell = world.queue.last().filter(bears_on_key).filter(newer).copied().or(last_spell);
        if world.fairy.keys > 0 && !had_key {
            opening = last_spell.map(|spell| (spell, world.fairy.pennies));
        }
    }
    let (spell, pennies) = opening?;
    let place = TilePosition { column: (spell.at.x / TILE) as usize, row: (spell.at.y / TILE) as usize };
    let when = match pennies {
        0 => "First of all".to_owned(),
        1 => "After one penny".to_owned(),
        _ => format!("After {pennies} pennies"),
    };
    let (pattern, target) = (name_of(spell.new)?, name_of(spell.old)?);
    Some(format!("{when}, go for the key.\nScan a {pattern}, and zap the {target}\nat {place}.\n"))
}
