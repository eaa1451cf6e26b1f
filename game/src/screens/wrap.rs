//! Breaks a level author's text into lines that fit the dialog box.

/// As many characters as fit into the dialog box.
const WIDTH: usize = 37;

/// Lines break at line feeds, at spaces, and inside a word only if it is longer than a line.
pub(super) fn wrap(text: &[u8]) -> Vec<Vec<u8>> {
    let mut lines: Vec<Vec<u8>> = Vec::new();
    for paragraph in text.split(|&code| code == b'\n') {
        let first = lines.len();
        for word in paragraph.split(|&code| code == b' ').flat_map(|word| word.chunks(WIDTH)) {
            match lines[first..].last_mut().filter(|line| line.len() + word.len() < WIDTH) {
                Some(line) => line.extend([b" ", word].concat()),
                None => lines.push(word.to_vec()),
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_filled_up_to_their_width() {
        let text = format!("\na b\n{} c d {}", "x".repeat(35), "y".repeat(40));
        assert_eq!(wrap(text.as_bytes()).iter().map(Vec::len).collect::<Vec<_>>(), [3, 37, 1, 37, 3]);
    }
}
