//! Shows how far a search has got: as a bar on a terminal, and elsewhere as a line now and then.

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::host::terminal::say;

/// Without a terminal, the first line is printed after this many searched steps, and each later one after twice as
/// many as the one before.
const FIRST_LINE: u64 = 1_000_000;

pub(super) struct SearchProgress {
    bar: ProgressBar,
    next_line: u64,
}

impl SearchProgress {
    pub fn new(label: String) -> SearchProgress {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {msg:36}");
        let bar = ProgressBar::new(1).with_style(style.expect("the template is fixed")).with_prefix(label);
        SearchProgress { bar, next_line: FIRST_LINE }
    }

    /// Shows that `done` of `whole` is complete, after `searched` steps of search.
    pub fn show(&mut self, searched: u64, (done, whole): (u64, u64), state: String) {
        if self.bar.is_hidden() && searched >= self.next_line {
            say!("{}: {} steps tried; {state}", self.bar.prefix(), HumanCount(searched));
            self.next_line = self.next_line.saturating_mul(2);
        }
        self.bar.set_length(whole);
        self.bar.set_position(done);
        self.bar.set_message(state);
    }
}

impl Drop for SearchProgress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
