//! Command lines as this system's users type them. On Windows a backslash is part of a path, not an escape.

use std::process::Command;

use anyhow::{Context, Result};

/// The command that `line` stands for. No shell is started.
pub(crate) fn command(line: &str) -> Result<Command> {
    let unclosed = || format!("`{line}` has a quote that is not closed");
    #[cfg(windows)]
    {
        // A Windows program splits its own arguments.
        let (program, arguments) = split_off_program(line).with_context(unclosed)?;
        let mut command = Command::new(program);
        std::os::windows::process::CommandExt::raw_arg(&mut command, arguments);
        Ok(command)
    }
    #[cfg(not(windows))]
    {
        let words = shlex::split(line).with_context(unclosed)?;
        let (program, arguments) =
            words.split_first().with_context(|| format!("`{line}` names no program"))?;
        let mut command = Command::new(program);
        command.args(arguments);
        Ok(command)
    }
}

/// A line for the user to paste into a shell, which gives back these words.
pub(crate) fn join(words: &[String]) -> Result<String> {
    if cfg!(windows) {
        Ok(words.iter().map(|word| quote_for_windows(word)).collect::<Vec<_>>().join(" "))
    } else {
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }
}

/// Splits a line into the program and its arguments as `CreateProcess` does: the program is in double quotes, or
/// ends at the first space.
#[cfg(any(windows, test))]
fn split_off_program(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    match line.strip_prefix('"') {
        Some(rest) => rest.split_once('"').map(|(program, arguments)| (program, arguments.trim_start())),
        None => line.split_once([' ', '\t']).or(Some((line, ""))),
    }
}

/// Quotes for both PowerShell and cmd.exe where one spelling suits both, and otherwise for PowerShell.
fn quote_for_windows(word: &str) -> String {
    // PowerShell takes typographic quotes for plain ones.
    const SINGLE_QUOTES: &str = "'‘’‚‛";
    const ACTIVE_IN_DOUBLE_QUOTES: &str = "\"“”„$`%!";
    if !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || r"\/:._-".contains(it)) {
        word.to_owned()
    } else if !word.contains(|it| ACTIVE_IN_DOUBLE_QUOTES.contains(it)) && !word.ends_with('\\') {
        format!("\"{word}\"")
    } else {
        let doubled =
            word.chars().flat_map(|it| std::iter::repeat_n(it, 1 + usize::from(SINGLE_QUOTES.contains(it))));
        format!("'{}'", doubled.collect::<String>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        for (line, parts) in [
            (r"target\debug\game.exe", Some((r"target\debug\game.exe", ""))),
            (r" py C:\Users\O'Brien\game.py", Some(("py", r"C:\Users\O'Brien\game.py"))),
            (r#""C:\Program Files\py.exe" "a b\c.py""#, Some((r"C:\Program Files\py.exe", r#""a b\c.py""#))),
            (r#""C:\Program Files\py.exe"#, None),
        ] {
            assert_eq!(split_off_program(line), parts);
        }
    }

    #[test]
    fn words_for_windows_stay_text() {
        for (word, quoted) in [
            (r"C:\Temp\difference.keys", r"C:\Temp\difference.keys"),
            (r"C:\My Games\A&B.EXE", r#""C:\My Games\A&B.EXE""#),
            ("", r#""""#),
            (r"C:\My Games\", r"'C:\My Games\'"),
            ("it's $(calc) ’%PATH%", "'it''s $(calc) ’’%PATH%'"),
        ] {
            assert_eq!(quote_for_windows(word), quoted);
        }
    }

    #[cfg(not(windows))]
    #[test]
    fn a_joined_line_splits_into_the_same_words() {
        let words = ["my game", r"a\b", "it's", "$HOME", ""].map(String::from);
        let command = command(&join(&words).unwrap()).unwrap();
        assert_eq!(command.get_program(), "my game");
        assert!(command.get_args().eq(words[1..].iter().map(String::as_str)));
    }
}
