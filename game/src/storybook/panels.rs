//! What is laid over a scene: cards with a message, lists to choose from, and pages of help.

use super::canvas::{Canvas, MIDDLE, PAGE_HEIGHT, TILE};
use super::field::{FIELD, GROUND_LINE};
use super::lettering::LINE;
use super::scenes::prompt_ink;
use super::words::{self, Margin, Page};
use crate::assets::Ink;
use crate::rules::{GROUND, World};
use crate::saves::SavedProgress;
use crate::screens::{Book, Farewell, MenuItem};
use crate::{Object, Texts};

const WIDEST: i32 = 304;
const PADDING: i32 = 8;
const HEADLINE_HEIGHT: i32 = 20;
const PROMPT_HEIGHT: i32 = 13;
const LIST_LINE: i32 = 12;

/// A message. Its texts are in code page 437, and each may be empty.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Card {
    /// A few words in large letters.
    headline: Vec<u8>,
    heading: Vec<u8>,
    body: Vec<u8>,
    waits_for_key: bool,
    /// Whether it keeps to the half of the level that the fairy is not in, and leaves the rest bright.
    is_beside_fairy: bool,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum Panel {
    Card(Card),
    List { heading: String, lines: Vec<Vec<u8>>, cursor: usize },
    Page(Book, usize),
    WarpKey,
    Homework,
}

impl Panel {
    /// The pause before a level, counted from 0.
    pub(crate) fn level_opens(level: u8, texts: &Texts, lesson: &[u8]) -> Self {
        let colon: &[u8] = if texts.title.is_empty() { b"" } else { b": " };
        let heading = [words::level_name(level).as_bytes(), colon, &texts.credits()].concat();
        let body = lesson.to_vec();
        Self::Card(Card { heading, body, waits_for_key: true, is_beside_fairy: true, ..Card::default() })
    }

    pub(crate) fn paused() -> Self {
        let heading = b"Paused".to_vec();
        Self::Card(Card { heading, waits_for_key: true, is_beside_fairy: true, ..Card::default() })
    }

    pub(crate) fn level_done(ending: &[u8]) -> Self {
        Self::Card(Card { body: ending.to_vec(), is_beside_fairy: true, ..Card::default() })
    }

    pub(crate) fn hint(texts: &Texts) -> Self {
        let body = if texts.hint.is_empty() { words::NO_HINT.into() } else { texts.hint.clone() };
        let heading =
            if texts.title.is_empty() { b"Hint".to_vec() } else { [b"Hint: ", &texts.title[..]].concat() };
        Self::Card(Card { heading, body, waits_for_key: true, ..Card::default() })
    }

    /// `ending` is the last level's, and is shown if the game is won.
    pub(crate) fn farewell(farewell: Farewell, ending: &[u8]) -> Self {
        let (headline, body): (&str, &[u8]) = match farewell {
            Farewell::GameOver => ("Game over", b"No lives are left, but a fairy can always begin again."),
            Farewell::Congratulations => ("You did it!", ending),
            Farewell::Goodbye => ("Good night", b"Come back soon."),
        };
        Self::Card(Card {
            headline: headline.into(),
            body: body.to_vec(),
            waits_for_key: true,
            ..Card::default()
        })
    }

    /// The words before the ending's first scene.
    pub(crate) fn last_door() -> Self {
        Self::Card(Card { body: words::LAST_DOOR.into(), waits_for_key: true, ..Card::default() })
    }

    pub(crate) fn menu(items: &[MenuItem], cursor: usize, slow_crabs: bool, sound: bool) -> Self {
        let lines = items.iter().map(|&item| words::menu_line(item, slow_crabs, sound).into()).collect();
        Self::List { heading: "Godmom".to_owned(), lines, cursor }
    }

    /// The save slots, and below them a line that chooses none.
    pub(crate) fn slots(is_saving: bool, slots: &[Option<SavedProgress>], cursor: usize) -> Self {
        let line = |(number, slot): (u8, &Option<SavedProgress>)| match slot {
            Some(SavedProgress { level, lives: 1, .. }) => {
                format!("{number}. {}, 1 life", words::level_name(*level))
            }
            Some(saved) => format!("{number}. {}, {} lives", words::level_name(saved.level), saved.lives),
            None => format!("{number}. Empty"),
        };
        let lines =
            (1..).zip(slots).map(line).chain(["Go back".to_owned()]).map(String::into_bytes).collect();
        let heading = if is_saving { "Save the game where?" } else { "Open which game?" };
        Self::List { heading: heading.to_owned(), lines, cursor }
    }

    /// The first line is no, and the second yes.
    pub(crate) fn quit(cursor: usize) -> Self {
        let lines = vec![b"No, play on".to_vec(), b"Yes, quit".to_vec()];
        Self::List { heading: "Quit the game?".to_owned(), lines, cursor }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, world: &World, ticks: u32) {
        if !matches!(self, Self::Card(Card { is_beside_fairy: true, .. })) {
            canvas.darken();
        }
        match self {
            Self::Card(card) => card.draw(canvas, world, ticks),
            Self::List { heading, lines, cursor } => list(canvas, heading, lines, *cursor),
            Self::Page(book, number) => {
                let pages = words::pages(*book);
                let turn = if number + 1 < pages.len() { words::NEXT_PAGE } else { words::LAST_PAGE };
                page(canvas, pages[*number], &format!("Page {} of {}.  {turn}", number + 1, pages.len()));
            }
            Self::WarpKey => page(canvas, words::WARP_KEY, words::ANY_KEY),
            Self::Homework => page(canvas, words::HOMEWORK, ""),
        }
    }
}

/// An empty panel in the middle of the page's width.
fn frame(canvas: &mut Canvas, top: i32, width: i32, height: i32) {
    let left = MIDDLE - width / 2;
    canvas.rounded((left - 1, top - 1, width + 2, height + 3), 8, Ink::OUTLINE);
    canvas.framed((left, top, width, height), 7, Ink::GOLD, Ink::PANEL);
    for x in [left + 7, left + width - 7] {
        canvas.sparkle((x, top + 7), 2, Ink::PINK);
    }
}

impl Card {
    fn draw(&self, canvas: &mut Canvas, world: &World, ticks: u32) {
        let wrapped =
            |text, ink| canvas.wrap(text, WIDEST - 4 * PADDING).into_iter().map(move |line| (line, ink));
        let (heading, body) = (wrapped(&self.heading, Ink::GOLD), wrapped(&self.body, Ink::CREAM));
        let gap = if heading.len() > 0 && body.len() > 0 { 3 } else { 0 };
        let (heading_lines, lines) = (heading.len(), heading.chain(body).collect::<Vec<_>>());
        let prompt = if self.waits_for_key { words::ANY_KEY.as_bytes() } else { b"" };

        let widths = lines.iter().map(|(line, _)| line).chain([&prompt]).map(|line| canvas.text_width(line));
        let width = widths.fold(2 * canvas.text_width(&self.headline), i32::max) + 4 * PADDING;
        let headline_height = if self.headline.is_empty() { 0 } else { HEADLINE_HEIGHT };
        let prompt_height = if self.waits_for_key { PROMPT_HEIGHT } else { 0 };
        let height = headline_height + LINE * lines.len() as i32 + gap + prompt_height + 10;
        let top = match (self.is_beside_fairy, world.fairy.body.at.y < GROUND / 2) {
            (false, _) => (PAGE_HEIGHT - height) / 2,
            (true, false) => FIELD.1 + 3,
            (true, true) => GROUND_LINE - 3 - height,
        };

        frame(canvas, top.max(0), width, height);
        let mut y = top.max(0) + 6;
        canvas.headline((MIDDLE, y), &self.headline, Ink::GOLD);
        y += headline_height;
        for (count, (line, ink)) in (1..).zip(lines) {
            canvas.centred((MIDDLE, y), line, ink);
            y += LINE + if count == heading_lines { gap } else { 0 };
        }
        canvas.centred((MIDDLE, y + 3), prompt, prompt_ink(ticks));
    }
}

fn list(canvas: &mut Canvas, heading: &str, lines: &[Vec<u8>], cursor: usize) {
    const WIDTH: i32 = 216;
    let height = LIST_LINE * lines.len() as i32 + 37;
    let (left, top) = (MIDDLE - WIDTH / 2, (PAGE_HEIGHT - height) / 2);
    frame(canvas, top, WIDTH, height);
    canvas.centred((MIDDLE, top + 6), heading.as_bytes(), Ink::GOLD);
    for (index, line) in lines.iter().enumerate() {
        let y = top + 20 + LIST_LINE * index as i32;
        if index == cursor {
            canvas.rounded((left + 25, y - 2, WIDTH - 35, LIST_LINE), 5, Ink::PINK);
            canvas.object(Object(15), (left + 7, y - 4));
        }
        canvas.text((left + 32, y), line, if index == cursor { Ink::NIGHT } else { Ink::CREAM });
    }
    canvas.centred((MIDDLE, top + height - 13), words::HOW_TO_CHOOSE.as_bytes(), Ink::TEAL);
}

fn page(canvas: &mut Canvas, (heading, paragraphs): Page, footer: &str) {
    const TOP: i32 = 5;
    const HEIGHT: i32 = PAGE_HEIGHT - 2 * TOP;
    const MARGIN: i32 = 54;
    frame(canvas, TOP, WIDEST, HEIGHT);
    canvas.headline((MIDDLE, TOP + 7), heading.as_bytes(), Ink::GOLD);
    let (left, spacing) = (MIDDLE - WIDEST / 2 + 4, (HEIGHT - 48) / paragraphs.len() as i32);
    for (index, &(margin, text)) in (0..).zip(paragraphs) {
        let middle = TOP + 29 + spacing * index + spacing / 2;
        match margin {
            Margin::Label(label) => {
                canvas.centred((left + MARGIN / 2, middle - 4), label.as_bytes(), Ink::PINK)
            }
            Margin::Pictures(objects) => {
                let first = left + (MARGIN - (TILE + 2) * objects.len() as i32) / 2;
                for (x, &object) in (first..).step_by(TILE as usize + 2).zip(objects) {
                    canvas.object(object, (x, middle - TILE / 2));
                }
            }
        }
        let lines = canvas.wrap(text.as_bytes(), WIDEST - MARGIN - 2 * PADDING);
        let top = middle + 1 - LINE * lines.len() as i32 / 2;
        for (y, line) in (top..).step_by(LINE as usize).zip(lines) {
            canvas.text((left + MARGIN, y), line, Ink::CREAM);
        }
    }
    canvas.centred((MIDDLE, TOP + HEIGHT - 14), footer.as_bytes(), Ink::TEAL);
}
