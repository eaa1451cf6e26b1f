//! Text files that have one item a line.

use anyhow::{Result, bail};

const MOST_MISTAKES_SHOWN: usize = 20;

/// Calls `read` with each line and its number from 1. The error names every line for which that failed.
pub(crate) fn read_each(text: &str, mut read: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
    // DOS editors end a file with Ctrl-Z, and files that were joined keep their byte-order marks.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| {
        line.trim_matches(|it: char| it.is_whitespace() || "\u{1A}\u{FEFF}\u{200B}".contains(it))
    });
    let failures = (1..)
        .zip(lines)
        .filter_map(|(number, line)| Some(read(number, line).err()?.context(format!("line {number}"))));
    let mut mistakes: Vec<anyhow::Error> = failures.take(MOST_MISTAKES_SHOWN + 1).collect();
    if mistakes.len() <= 1 {
        return mistakes.pop().map_or(Ok(()), Err);
    }
    let shown: String = mistakes.iter().take(MOST_MISTAKES_SHOWN).map(|it| format!("\n  {it:#}")).collect();
    match mistakes.len() {
        count @ ..=MOST_MISTAKES_SHOWN => bail!("it has {count} mistakes:{shown}"),
        _ => bail!("it has many mistakes, of which these are the first {MOST_MISTAKES_SHOWN}:{shown}"),
    }
}
