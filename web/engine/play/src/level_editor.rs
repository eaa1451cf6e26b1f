//! What the level editor asks about a level: how its tiles look, what is wrong with it, and whether it can be won.

use engine::error::Result;
use engine::library;
use engine::output::Frame;
use game::level_file::{self, Problem};
use game::rules::PENNIES_FOR_DOOR;
use game::solver::{SearchStatus, Solver};
use game::{Level, Object};
use js_sys::Function;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::level_forms::to_level;

#[derive(Serialize, Tsify)]
pub struct TileFrames {
    /// A level with no tiles.
    background: Frame,
    /// By object number.
    objects: Vec<Frame>,
}

/// The EGA pictures of the user's copy, or without one our own.
#[wasm_bindgen(js_name = tileFrames)]
pub fn tile_frames(copy: Option<Vec<u8>>) -> Result<Ts<TileFrames>> {
    let art = library::assets(copy.as_deref())?.ega;
    let background = art.frame(&art.level_picture(&Level::empty())).into();
    let objects = (0..=u8::MAX).map_while(|number| art.object_picture(Object(number))).map(Frame::cut_out);
    Ok(TileFrames { background, objects: objects.collect() }.into_ts()?)
}

/// What `level check` finds in a level.
#[derive(Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LevelCheck {
    /// The names of the tiles that it must have and does not.
    missing: Vec<&'static str>,
    missing_pennies: usize,
    /// The column and row of each tile that is wrong, counted from 0, and the whole message.
    wrong_tiles: Vec<(usize, usize, String)>,
}

/// `number` counts from 1.
#[wasm_bindgen(js_name = checkLevel)]
pub fn check_level(number: usize, tiles: &[u8]) -> Result<Ts<LevelCheck>> {
    let mut check = LevelCheck::default();
    for problem in level_file::check(number, &to_level(tiles)?) {
        match problem {
            Problem::Missing(name) => check.missing.push(name),
            Problem::TooFewPennies(count) => check.missing_pennies = usize::from(PENNIES_FOR_DOOR) - count,
            Problem::ExtraCrab(at) | Problem::Second(at, _) | Problem::UnknownTile(at, _) => {
                check.wrong_tiles.push((at.column, at.row, problem.to_string()));
            }
            other => return Err(other.into()),
        }
    }
    Ok(check.into_ts()?)
}

/// How far a search has got.
#[derive(Serialize, Tsify)]
pub struct LevelSearch {
    searched: u64,
    /// What the best attempt has collected.
    pennies: u8,
    key: bool,
    /// The length of the solution, once there is one.
    steps: Option<usize>,
}

impl From<SearchStatus> for LevelSearch {
    fn from(SearchStatus { searched, pennies, key, shortest, .. }: SearchStatus) -> Self {
        LevelSearch { searched, pennies, key, steps: shortest }
    }
}

/// Looks for a way through the level, as the first of a game, for up to `budget` steps.
#[wasm_bindgen(js_name = searchLevel)]
pub fn search_level(
    tiles: &[u8],
    seed: u32,
    budget: u32,
    #[wasm_bindgen(unchecked_param_type = "(searched: number) => void")] report: &Function,
) -> Result<Ts<LevelSearch>> {
    let solver = Solver::for_level(0, &to_level(tiles)?, seed).budget(budget.into());
    let mut last = SearchStatus::default();
    let outcome = solver.solve_with(|status| {
        last = status;
        // A report that fails costs only an update of the progress bar.
        let _ = report.call1(&JsValue::NULL, &(status.searched as f64).into());
    });
    let search = match outcome {
        Ok(solution) => LevelSearch { steps: Some(solution.keys.len()), ..last.into() },
        Err(gave_up) => gave_up.progress.into(),
    };
    Ok(search.into_ts()?)
}
