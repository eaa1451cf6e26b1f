//! The daily puzzle, and what a player's wins come to.

use bgi::Driver;
use engine::error::Result;
use engine::library;
use engine::output::Frame;
use fgodmom::daily::{self, Date, Help, Results, Win};
use game::level_file::LevelSet;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

/// A year, a month and a day.
#[derive(Deserialize, Tsify)]
pub struct DateParts(i16, i8, i8);

impl DateParts {
    fn date(&self) -> Result<Date> {
        Ok(Date::new(self.0, self.1, self.2).map_err(|_| "there is no such date")?)
    }
}

#[derive(Serialize, Tsify)]
pub struct DailyPuzzle {
    version: u32,
    difficulty: u8,
    tricks: Vec<&'static str>,
    /// One for each trick.
    hints: Vec<String>,
    par: usize,
    /// The level and its hint, as level text.
    levels: String,
    seed: u32,
    picture: Frame,
}

#[derive(Deserialize, Tsify)]
pub struct DailyWin {
    date: DateParts,
    steps: u32,
    #[tsify(type = "(\"hint\" | \"rewind\" | \"show_me\" | \"cheats\")[]")]
    help: Vec<Help>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DailyStanding {
    streak: usize,
    /// The index of the day's best win.
    #[tsify(optional)]
    best: Option<usize>,
    #[tsify(optional)]
    share_line: Option<String>,
}

/// The picture has the art of the user's `copy` of the game, or else our own.
#[wasm_bindgen]
pub fn daily_puzzle(date: Ts<DateParts>, copy: Option<Vec<u8>>) -> Result<Ts<DailyPuzzle>> {
    let puzzle = daily::puzzle(date.to_rust()?.date()?)?;
    let hints: Vec<_> = match puzzle.tricks.len() {
        1 => vec![puzzle.hint.trim_end().replace('\n', " ")],
        _ => puzzle.hint.lines().map(str::to_owned).collect(),
    };
    let assets = library::assets(copy.as_deref())?;
    let art = assets.art(Driver::Ega);
    let picture = Frame::from(art.frame(&art.level_picture(&puzzle.level)));
    let code = LevelSet::from_iter([puzzle.level]).to_codes()?;
    let puzzle = DailyPuzzle {
        version: puzzle.version,
        difficulty: puzzle.difficulty,
        tricks: puzzle.tricks.iter().map(|trick| trick.name()).collect(),
        levels: format!("level 1: Daily puzzle\nhint: {}\n{code}", hints.join(" ")),
        hints,
        par: puzzle.solution.keys.len(),
        seed: puzzle.seed,
        picture,
    };
    Ok(puzzle.into_ts()?)
}

/// Where `wins` leave the player on `date`, whose puzzle has this `par`.
#[wasm_bindgen]
pub fn daily_standing(wins: Vec<Ts<DailyWin>>, date: Ts<DateParts>, par: usize) -> Result<Ts<DailyStanding>> {
    let (date, mut results, mut best) = (date.to_rust()?.date()?, Results::default(), None);
    for (index, win) in wins.iter().enumerate() {
        let DailyWin { date: won_on, steps, help } = win.to_rust()?;
        let won_on = won_on.date()?;
        if results.add(won_on, Win { steps, help, script: None }) && won_on == date {
            best = Some(index);
        }
    }
    let standing =
        DailyStanding { streak: results.streak(date), best, share_line: results.share_line(date, par) };
    Ok(standing.into_ts()?)
}
