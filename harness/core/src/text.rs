//! Text that comes from users, and text that goes to them.

use std::fmt::Display;

use anyhow::{Result, bail};

const MOST_MISTAKES_SHOWN: usize = 20;

/// Decodes a text file, as UTF-8 unless a byte-order mark says otherwise.
#[cfg(not(target_family = "wasm"))]
pub fn decode(file: &[u8]) -> String {
    encoding_rs::UTF_8.decode(file).0.into_owned()
}

/// The same, by the browser's own decoder, which follows the same standard. `encoding_rs` would add its tables for
/// Chinese, Japanese and Korean to every download. It works in a worker only.
#[cfg(target_family = "wasm")]
pub fn decode(file: &[u8]) -> String {
    use web_sys::js_sys::{Array, Uint8Array};
    let blob = web_sys::Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(file)));
    let text = blob.and_then(|blob| web_sys::FileReaderSync::new()?.read_as_text(&blob));
    text.expect("a worker can read bytes that are in its memory")
}

/// Calls `read` with each line and its number from 1. The error names every line for which that failed.
pub fn read_each(text: &str, mut read: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
    // DOS editors end a file with Ctrl-Z, and files that were joined keep their byte-order marks.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| {
        line.trim_matches(|it: char| it.is_whitespace() || "\u{1A}\u{FEFF}\u{200B}".contains(it))
    });
    let failure = |(number, line)| Some(read(number, line).err()?.context(format!("line {number}")));
    let mut mistakes: Vec<_> = (1..).zip(lines).filter_map(failure).take(MOST_MISTAKES_SHOWN + 1).collect();
    if mistakes.len() <= 1 {
        return mistakes.pop().map_or(Ok(()), Err);
    }
    let shown: String = mistakes.iter().take(MOST_MISTAKES_SHOWN).map(|it| format!("\n  {it:#}")).collect();
    match mistakes.len() {
        count @ ..=MOST_MISTAKES_SHOWN => bail!("it has {count} mistakes:{shown}"),
        _ => bail!("it has many mistakes, of which these are the first {MOST_MISTAKES_SHOWN}:{shown}"),
    }
}

/// Escapes every control character but line feed and tab, so that a terminal does not obey it. The escapes are
/// JSON's, so JSON stays valid.
pub fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\r\u{9b}\x7f\tz\n"), "é\\u001b[2J\\u000d\\u009b\\u007f\tz\n");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let value = serde_json::json!({"point": "\x1b\u{9b}\\\x7f"});
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printable(&value)).unwrap(), value);
    }
}
