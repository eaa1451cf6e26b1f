//! Words that the window draws over its pictures: a banner such as "Paused", and messages that go away by
//! themselves. They are drawn on the window's own pixels, so no screenshot, trace or comparison can see them.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// How long a message stays: a fixed time, and more for each character.
const MESSAGE_TIME: (Duration, Duration) = (Duration::from_secs(2), Duration::from_millis(40));
const MOST_MESSAGES: usize = 3;
/// Longer messages are cut short. The terminal has the whole of them.
const MOST_CHARACTERS: usize = 300;
/// Sizes in pixels of the font, which are enlarged to suit the window.
const GLYPH: usize = 8;
const LINE: usize = 12;
const MARGIN: usize = 4;
const TEXT_COLOUR: u32 = 0xFF_FF_FF;

/// The messages that no window has taken yet, or `None` while there is no window.
static POSTED: Mutex<Option<Vec<String>>> = Mutex::new(None);

/// Shows a message in the window, if one is open.
pub(crate) fn post(message: impl ToString) {
    POSTED
        .lock()
        .iter_mut()
        .flat_map(|posted| posted.as_mut())
        .for_each(|posted| posted.push(message.to_string()));
}

/// Replaces what has been posted.
fn swap_posted(new: Option<Vec<String>>) -> Vec<String> {
    POSTED.lock().ok().and_then(|mut posted| std::mem::replace(&mut *posted, new)).unwrap_or_default()
}

pub(super) struct Overlay {
    font: [u8; 2048],
    banner: Option<String>,
    /// Oldest first, each with the time at which it goes.
    messages: Vec<(String, Instant)>,
}

impl Default for Overlay {
    /// From now on it gets the messages that are posted.
    fn default() -> Self {
        swap_posted(Some(Vec::new()));
        Overlay { font: dos::builtin_font(), banner: None, messages: Vec::new() }
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        swap_posted(None);
    }
}

impl Overlay {
    /// Returns whether that changes anything.
    pub fn set_banner(&mut self, banner: Option<String>) -> bool {
        std::mem::replace(&mut self.banner, banner) != self.banner
    }

    /// Takes in new messages and drops old ones. Returns whether that changes anything.
    pub fn update(&mut self, now: Instant) -> bool {
        let before = self.messages.clone();
        for message in swap_posted(Some(Vec::new())) {
            let message: String = message.chars().take(MOST_CHARACTERS).collect();
            let end = now + MESSAGE_TIME.0 + MESSAGE_TIME.1 * message.len() as u32;
            self.messages.retain(|(earlier, _)| *earlier != message);
            self.messages.push((message, end));
        }
        self.messages.retain(|(_, end)| now < *end);
        self.messages.drain(..self.messages.len().saturating_sub(MOST_MESSAGES));
        self.messages != before
    }

    pub fn is_empty(&self) -> bool {
        self.banner.is_none() && self.messages.is_empty()
    }

    /// Draws the banner at the top of a window's pixels, and the messages at the bottom.
    pub fn draw(&self, pixels: &mut [u32], (width, height): (usize, usize)) {
        let scale = (width / 480).min(height / 240).max(1);
        let columns = ((width / scale).saturating_sub(4 * MARGIN) / GLYPH).max(1);
        let banner = wrap(self.banner.as_deref().unwrap_or_default(), columns);
        if !banner.is_empty() {
            // A bar across the window keeps the banner from mixing with a program's own top line.
            let bar = (banner.len() * LINE + 2 * MARGIN) * scale * width;
            pixels.iter_mut().take(bar).for_each(|pixel| *pixel = 0);
        }
        let mut canvas = Canvas { pixels, width, scale, font: &self.font };
        for (row, line) in banner.iter().enumerate() {
            let left = (width / scale).saturating_sub(line.len() * GLYPH + 2 * MARGIN) / 2;
            canvas.draw_line(line, (left, MARGIN + row * LINE));
        }
        let lines = self.messages.iter().flat_map(|(message, _)| wrap(message, columns));
        for (row, line) in (1..).zip(lines.rev()) {
            let top = (height / scale).checked_sub(MARGIN + row * LINE);
            top.into_iter().for_each(|top| canvas.draw_line(&line, (MARGIN, top)));
        }
    }
}

/// Breaks text into lines of the font's characters, between words where it can.
fn wrap(text: &str, columns: usize) -> Vec<Vec<u8>> {
    let mut lines: Vec<Vec<u8>> = Vec::new();
    for word in text.split_whitespace() {
        let word: Vec<u8> =
            word.chars().map(|it| if it.is_ascii_graphic() { it as u8 } else { b'?' }).collect();
        for piece in word.chunks(columns) {
            match lines.last_mut().filter(|line| line.len() + 1 + piece.len() <= columns) {
                Some(line) => line.extend(b" ".iter().chain(piece)),
                None => lines.push(piece.to_vec()),
            }
        }
    }
    lines
}

struct Canvas<'a> {
    pixels: &'a mut [u32],
    width: usize,
    scale: usize,
    font: &'a [u8; 2048],
}

impl Canvas<'_> {
    /// Draws a line of text on a darkened box, whose corner is given in pixels of the font.
    fn draw_line(&mut self, line: &[u8], (left, top): (usize, usize)) {
        let is_ink = |x: usize, y: usize| {
            let (x, y) = (x.checked_sub(MARGIN)?, y.checked_sub((LINE - GLYPH) / 2).filter(|y| *y < GLYPH)?);
            Some(self.font[usize::from(*line.get(x / GLYPH)?) * GLYPH + y] << (x % GLYPH) & 0x80 != 0)
        };
        let rows = self.pixels.chunks_mut(self.width).skip(top * self.scale).take(LINE * self.scale);
        for (y, row) in rows.enumerate() {
            let row =
                row.iter_mut().skip(left * self.scale).take((line.len() * GLYPH + 2 * MARGIN) * self.scale);
            for (x, pixel) in row.enumerate() {
                let darkened = *pixel >> 3 & 0x1F_1F_1F;
                *pixel =
                    if is_ink(x / self.scale, y / self.scale) == Some(true) { TEXT_COLOUR } else { darkened };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_breaks_between_words_and_inside_one_that_is_too_long() {
        assert_eq!(wrap("saved to\n/home/zoë/a.state", 9), [&b"saved to"[..], b"/home/zo?", b"/a.state"]);
    }

    #[test]
    fn a_message_is_drawn_in_a_window_of_any_size_until_its_time_is_up() {
        let (mut overlay, now) = (Overlay::default(), Instant::now());
        let inked = |overlay: &Overlay, (width, height)| {
            let mut pixels = vec![0; width * height];
            overlay.draw(&mut pixels, (width, height));
            pixels.contains(&TEXT_COLOUR)
        };
        post("the disk is full");
        assert!(overlay.update(now) && inked(&overlay, (960, 720)) && inked(&overlay, (20, 20)));
        assert!(!inked(&overlay, (1, 1)));
        overlay.messages.retain(|(message, _)| message == "the disk is full");
        overlay.update(now + Duration::from_secs(5));
        assert!(overlay.messages.iter().all(|(message, _)| message != "the disk is full"));
    }
}
