//! The first difference between two runs, and its form as text.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::values::{self, Mismatch};
use crate::media::{Rect, Screen};
use crate::rewrite::END;

/// How many fields a message lists.
const SHOWN_FIELDS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    State,
    Pixels,
    Sound,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The step in which it was found or, between steps, the last one finished. Counted from 1.
    pub step: u64,
    pub kind: DifferenceKind,
    /// The point that the original had reached.
    pub point: String,
    pub fields: Vec<Mismatch>,
    /// How many pixels differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixels: Option<usize>,
}

impl Difference {
    /// The difference that consists of `fields`, or `None` if there are none.
    pub fn of(step: u64, point: &str, kind: DifferenceKind, fields: Vec<Mismatch>) -> Option<Difference> {
        (!fields.is_empty()).then(|| Difference { step, kind, point: point.to_owned(), fields, pixels: None })
    }

    /// The difference between two frames outside the `ignored` rectangles, if there is one. It names the first
    /// pixel that differs, and counts them all.
    pub(crate) fn of_frames(
        step: u64,
        point: &str,
        original: Screen,
        rewrite: Screen,
        ignored: &[Rect],
    ) -> Option<Self> {
        let size = |screen: Screen| format!("{}x{}", screen.width, screen.height);
        if (original.width, original.height) != (rewrite.width, rewrite.height) {
            let sizes = Mismatch::new("frame size", size(original), size(rewrite));
            return Difference::of(step, point, DifferenceKind::Pixels, vec![sizes]);
        }
        let positions = values::pixels(original, rewrite, ignored);
        let &(x, y) = positions.first()?;
        let colour = |screen: Screen| {
            format!("#{:06X}", screen.colours()[usize::from(screen.pixels[y * screen.width + x])])
        };
        let first = Mismatch::new(&format!("pixel ({x}, {y})"), colour(original), colour(rewrite));
        let difference = Difference::of(step, point, DifferenceKind::Pixels, vec![first])?;
        Some(Difference { pixels: Some(positions.len()), ..difference })
    }

    pub fn what(&self) -> String {
        match (self.kind, self.pixels) {
            (DifferenceKind::State, _) => "the state differs".to_owned(),
            (DifferenceKind::Pixels, None) => "the frames differ".to_owned(),
            (DifferenceKind::Pixels, Some(1)) => "1 pixel differs".to_owned(),
            (DifferenceKind::Pixels, Some(count)) => format!("{count} pixels differ"),
            (DifferenceKind::Sound, _) => "the sound differs".to_owned(),
        }
    }

    /// A summary on one line. Control characters in the point's name are escaped, because it comes from a profile.
    pub fn headline(&self) -> String {
        let what = self.what();
        let place =
            if self.point == END { String::new() } else { format!(", at `{}`", self.point.escape_debug()) };
        format!("Step {}{place}: {what}", self.step)
    }
}

impl Mismatch {
    pub const HEADINGS: [&str; 4] = ["field", "original", "rewrite", "before"];

    /// The texts under [`Mismatch::HEADINGS`].
    pub fn cells(&self) -> [String; 4] {
        let text = |value: &Value| {
            value.as_str().map_or_else(|| value.to_string(), |text| text.escape_debug().to_string())
        };
        let before = if self.before.is_null() { "-".to_owned() } else { text(&self.before) };
        [self.field.clone(), text(&self.original), text(&self.rewrite), before]
    }

    /// A table with a row for each field. Every row starts with a line break. `sides` are the headings of the two
    /// columns of values.
    pub fn table(fields: &[Mismatch], sides: [&str; 2]) -> String {
        let [field, .., before] = Mismatch::HEADINGS;
        let headings = [field, sides[0], sides[1], before].map(str::to_owned);
        let rows: Vec<_> =
            std::iter::once(headings).chain(fields.iter().take(SHOWN_FIELDS).map(Mismatch::cells)).collect();
        let [a, b, c] =
            [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0).min(40));
        let line = |[field, first, second, before]: [String; 4]| {
            format!("\n  {field:a$}  {first:b$}  {second:c$}  {before}")
        };
        let mut table: String = rows.into_iter().map(line).collect();
        if fields.len() > SHOWN_FIELDS {
            table += &format!("\n  and {} more, which --json lists", fields.len() - SHOWN_FIELDS);
        }
        table
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [_, original, rewrite, _] = Mismatch::HEADINGS;
        write!(f, "{}{}", self.headline(), Mismatch::table(&self.fields, [original, rewrite]))
    }
}
