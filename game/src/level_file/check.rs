//! Checks a level for the problems that counting its tiles can find.

use super::{KINDS, TilePosition};
use crate::rules::{HALL_OF_DOORS, PENNIES_FOR_DOOR};
use crate::{Level, Object};

const MAX_CRABS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    #[error("there is no {0}")]
    Missing(&'static str),
    #[error("too few pennies: there are {0}, and the door needs {PENNIES_FOR_DOOR}")]
    TooFewPennies(usize),
    #[error("{0}: too many crabs, since only {MAX_CRABS} can move")]
    ExtraCrab(TilePosition),
    #[error("{0}: a second {1}, and only the last one counts")]
    Second(TilePosition, &'static str),
    #[error("{0}: unknown tile {1}")]
    UnknownTile(TilePosition, u8),
}

/// The problems of level `number`, counted from 1. The hall of doors needs no key or pennies, and has many doors.
pub fn check(number: usize, level: &Level) -> Vec<Problem> {
    let places = |object| {
        level
            .tiles()
            .filter(move |tile| tile.2 == object)
            .map(|(column, row, _)| TilePosition { column, row })
    };
    let is_hall = number == usize::from(HALL_OF_DOORS) + 1;
    let mut problems = Vec::new();
    for (object, _, name) in KINDS {
        let (needed, single) = match object {
            Object::FAIRY => (true, true),
            Object::DOOR => (true, !is_hall),
            Object::KEY => (!is_hall, false),
            Object::LIFE_COIN => (false, true),
            _ => (false, false),
        };
        problems.extend((needed && places(object).next().is_none()).then_some(Problem::Missing(name)));
        problems.extend(places(object).skip(1).filter(|_| single).map(|place| Problem::Second(place, name)));
    }
    let pennies = places(Object::PENNY).count();
    problems
        .extend((!is_hall && pennies < PENNIES_FOR_DOOR.into()).then_some(Problem::TooFewPennies(pennies)));
    problems.extend(places(Object::CRAB).skip(MAX_CRABS).map(Problem::ExtraCrab));
    let unknown = level.tiles().filter(|tile| KINDS.iter().all(|kind| kind.0 != tile.2));
    problems.extend(
        unknown.map(|(column, row, tile)| Problem::UnknownTile(TilePosition { column, row }, tile.0)),
    );
    problems
}
