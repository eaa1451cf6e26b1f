//! The daily puzzle as both front ends offer it: its date, the player's results, streaks, and the line to share.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use game::daily::Puzzle;
pub use jiff::civil::Date;
use serde::{Deserialize, Serialize};

const EPOCH: Date = Date::constant(1970, 1, 1);
const FILE_VERSION: u32 = 1;

/// The number by which [`game::daily`] knows a date.
pub fn day_of(date: Date) -> i32 {
    (date.duration_since(EPOCH).as_hours() / 24) as i32
}

/// YYYY-MM-DD. `Date`'s own printer would add to the browser's download.
fn name_of(date: Date) -> String {
    format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day())
}

pub fn puzzle(date: Date) -> Result<Puzzle> {
    Puzzle::of_day(day_of(date)).with_context(|| format!("no puzzle could be made for {}", name_of(date)))
}

/// What a player had help from. The names are those of the stored form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Help {
    Hint,
    Rewind,
    /// "Show me" played a part of the run, but not its end.
    ShowMe,
    Cheats,
}

impl Help {
    fn phrase(self) -> &'static str {
        match self {
            Help::Hint => "the hint",
            Help::Rewind => "rewind",
            Help::ShowMe => "Show me",
            Help::Cheats => "cheats",
        }
    }
}

/// A run that won a puzzle, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Win {
    pub steps: u32,
    pub help: Vec<Help>,
    /// An input script that repeats the run, if one could be written.
    pub script: Option<String>,
}

impl Win {
    /// Fewer steps are better, and with as many steps, less help.
    pub fn beats(&self, other: &Win) -> bool {
        (self.steps, self.help.len()) < (other.steps, other.help.len())
    }
}

/// A player's best win for each day, by its date as YYYY-MM-DD.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Results(BTreeMap<String, Win>);

#[derive(Serialize, Deserialize)]
struct ResultsFile<Days> {
    version: u32,
    days: Days,
}

impl Results {
    pub fn from_file(text: &str) -> Result<Results> {
        let file: ResultsFile<serde_json::Value> =
            serde_json::from_str(text).context("it is not a file of daily results")?;
        ensure!(
            file.version <= FILE_VERSION,
            "it is from a newer godmom (version {} of the file)",
            file.version
        );
        serde_json::from_value(file.days).context("one of its results is damaged")
    }

    pub fn to_file(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&ResultsFile { version: FILE_VERSION, days: self })? + "\n")
    }

    pub fn best(&self, date: Date) -> Option<&Win> {
        self.0.get(&name_of(date))
    }

    /// Keeps `win` if it is the day's first or best, and returns whether it was.
    pub fn add(&mut self, date: Date, win: Win) -> bool {
        let is_best = self.best(date).is_none_or(|best| win.beats(best));
        if is_best {
            self.0.insert(name_of(date), win);
        }
        is_best
    }

    /// How many days in a row have been won, in the run of days that includes `date`. While `date` is still to be
    /// won, it is the run that ends the day before. A missed day can be made up later.
    pub fn streak(&self, date: Date) -> usize {
        let won_from = |first: Option<Date>, next: fn(Date) -> Result<Date, jiff::Error>| {
            let dates = std::iter::successors(first, |date| next(*date).ok());
            dates.take_while(|date| self.best(*date).is_some()).count()
        };
        won_from(date.yesterday().ok(), Date::yesterday) + won_from(Some(date), Date::tomorrow)
    }

    /// One line about the day's best win, which gives nothing of the puzzle away. `par` is the length of the
    /// puzzle's own solution.
    pub fn share_line(&self, date: Date, par: usize) -> Option<String> {
        let Win { steps, help, .. } = self.best(date)?;
        let phrases: Vec<_> = help.iter().map(|help| help.phrase()).collect();
        let help =
            if phrases.is_empty() { String::new() } else { format!(", with {}", phrases.join(" and ")) };
        let (difficulty, streak) = (game::daily::difficulty(day_of(date)), days(self.streak(date)));
        let date = name_of(date);
        Some(format!(
            "godmom daily {date}, difficulty {difficulty}/7: won in {steps} steps (par {par}){help}. Streak: {streak}."
        ))
    }
}

/// "1 day", "2 days" and so on.
pub fn days(count: usize) -> String {
    format!("{count} day{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn win(steps: u32, help: &[Help]) -> Win {
        Win { steps, help: help.to_vec(), script: None }
    }

    #[test]
    fn the_best_win_is_kept() {
        let (mut results, day) = (Results::default(), date(2027, 1, 1));
        let wins = [win(300, &[]), win(301, &[]), win(290, &[Help::Hint]), win(290, &[]), win(290, &[])];
        assert_eq!(wins.map(|win| results.add(day, win)), [true, false, true, true, false]);
        assert_eq!(results.best(day), Some(&win(290, &[])));
    }

    #[test]
    fn a_streak_lasts_until_a_day_is_missed_and_can_be_mended() {
        let mut results = Results::default();
        for day in [date(2026, 12, 30), date(2026, 12, 31), date(2027, 1, 1), date(2027, 1, 3)] {
            results.add(day, win(300, &[]));
        }
        assert_eq!([1, 2, 3, 4, 5].map(|day| results.streak(date(2027, 1, day))), [3, 3, 1, 1, 0]);
        results.add(date(2027, 1, 2), win(300, &[]));
        assert_eq!(results.streak(date(2027, 1, 2)), 5);
    }

    #[test]
    fn version_1_of_the_file_is_read_and_written() {
        let text = r#"{"version": 1, "days": {"2026-12-30":
            {"steps": 300, "help": ["hint", "rewind"], "script": "level 1\n"}}}"#;
        let results = Results::from_file(text).unwrap();
        assert_eq!(
            results.share_line(date(2026, 12, 30), 260).unwrap(),
            "godmom daily 2026-12-30, difficulty 3/7: won in 300 steps (par 260), with the hint and rewind. \
             Streak: 1 day."
        );
        assert_eq!(Results::from_file(&results.to_file().unwrap()).unwrap(), results);
        let newer = Results::from_file(r#"{"version": 2, "days": []}"#).unwrap_err();
        assert!(newer.to_string().contains("newer godmom"));
    }
}
