//! Reads and writes the file name of a `shot` command. Unlike other arguments it may contain spaces, quotes and
//! `#`.

use anyhow::{Result, ensure};

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// The name at the start of `text`, without its quotes or the comment after it.
pub(super) fn parse(text: &str) -> Result<&str> {
    let text = text.trim();
    for (open, close) in QUOTES {
        let Some(rest) = text.strip_prefix(open) else { continue };
        let ends_line = |&(at, quote): &(usize, &str)| {
            rest[at + quote.len()..].trim_start().chars().next().is_none_or(|next| next == '#')
        };
        if let Some((end, _)) = rest.match_indices(close).find(ends_line) {
            return Ok(&rest[..end]);
        }
        ensure!(open != '"', "a quoted file name ends with a quote, and only a comment may follow it");
    }
    let end =
        text.match_indices('#').map(|(at, _)| at).find(|&at| starts_comment(&text[..at], &text[at + 1..]));
    Ok(text[..end.unwrap_or(text.len())].trim_end())
}

/// Whether a `#` between `before` and `after` starts a comment. It does not within a name such as `level#1.png` or
/// `level #1.png`, but it does once the name has ended in `.png`.
fn starts_comment(before: &str, after: &str) -> bool {
    let is_complete = |name: &str| name.trim_end().to_ascii_lowercase().ends_with(".png");
    let word = after.split(char::is_whitespace).next().unwrap_or_default();
    let begins_word = before.is_empty() || before.ends_with(char::is_whitespace);
    is_complete(before) || word.is_empty() || begins_word && !is_complete(word)
}

/// `name`, in quotes if [`parse`] would not give it back without them.
pub(super) fn quote(name: &str) -> String {
    let quoted = QUOTES.map(|(open, close)| format!("{open}{name}{close}"));
    let reads_back = |text: &String| parse(text).is_ok_and(|read| read == name);
    std::iter::once(name.to_owned()).chain(quoted).find(reads_back).unwrap_or_else(|| name.to_owned())
}
