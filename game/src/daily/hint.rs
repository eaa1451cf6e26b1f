//! Writes a hint from the spells of a solution: what to scan, what to zap and where, and what to do next.

use super::Trick;
use super::spells::Projection;
use crate::Object;
use crate::level_file::name_of;
use crate::rules::{Cell, HEIGHT, TILE, WIDTH};

/// One line for each trick. A trick that takes several spells in a row is described by the first.
pub(super) fn write(spells: &[Projection]) -> Option<String> {
    let mut hint = String::new();
    let mut held = None;
    for run in spells.chunk_by(|a, b| a.trick() == b.trick()) {
        let spell = run[0];
        if held.replace(spell.pattern) != Some(spell.pattern) {
            let article = if matches!(spell.pattern, Object::LADDER | Object::KEY) { "the" } else { "a" };
            hint += &format!("Scan {article} {}. ", noun(spell.pattern)?);
        }
        let (target, place) = (noun(spell.target)?, place(spell.at));
        let which = match spell.trick()? {
            _ if run.len() > 1 => "each",
            Trick::TimedBridge => "the floating",
            _ => "the",
        };
        hint += &format!("Zap {which} {target} {place}{}.\n", sequel(spell.trick()?));
    }
    Some(hint)
}

fn noun(object: Object) -> Option<&'static str> {
    // Most ladders are iron, and the wand does nothing to those.
    if object == Object::LADDER { Some("wooden ladder") } else { name_of(object) }
}

/// Which ninth of the screen the middle of an object is in.
fn place(at: Cell) -> &'static str {
    const PLACES: [[&str; 3]; 3] = [
        ["at top left", "at the top", "at top right"],
        ["on the left", "in the middle", "on the right"],
        ["at bottom left", "at the bottom", "at bottom right"],
    ];
    let middle = at + (TILE / 2, TILE / 2);
    PLACES[(middle.y * 3 / HEIGHT) as usize][(middle.x * 3 / WIDTH) as usize]
}

fn sequel(trick: Trick) -> &'static str {
    match trick {
        Trick::OpenWall | Trick::HarmlessCrab => " and walk through it",
        Trick::MadeLadder => " to climb the step",
        Trick::TimedBridge | Trick::CrabStep => " and run over it",
        Trick::Trapdoor => " and climb down it",
        Trick::BorrowedKey | Trick::BorrowedPenny | Trick::PocketCrab => ", grab it and run to the door",
        Trick::MovingLadder => ", carry it to the step and wait",
        Trick::Implosion => " when the crab is on it",
        Trick::CrabTrap => ", stay back and wait",
    }
}
