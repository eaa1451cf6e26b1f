//! The hashes of files and frames in a trace. Users' traces store them, so the way they are computed must never
//! change.

use super::trace::{FileHash, FrameHash};
use crate::media::{Rect, Screen};

impl FileHash {
    pub(crate) fn of(bytes: &[u8]) -> FileHash {
        FileHash(bytes.len(), crc32fast::hash(bytes))
    }
}

impl FrameHash {
    /// Hashes each pixel's colour as RGBA, so that frames with different palettes can be equal. Ignored pixels
    /// count as four zero bytes.
    pub(crate) fn of(screen: Screen, ignored: &[Rect]) -> FrameHash {
        let colours = screen.colours().map(|rgb| (rgb << 8 | 0xFF).to_be_bytes());
        let mut hasher = crc32fast::Hasher::new();
        let mut line = vec![[0; 4]; screen.width];
        for (y, row) in screen.pixels.chunks(screen.width.max(1)).enumerate() {
            line.iter_mut().zip(row).for_each(|(pixel, index)| *pixel = colours[usize::from(*index)]);
            for [left, top, width, height] in ignored.iter().map(|rect| rect.map(usize::from)) {
                if (top..top + height).contains(&y) {
                    line.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = [0; 4]);
                }
            }
            hasher.update(line.as_flattened());
        }
        FrameHash(screen.width, screen.height, hasher.finalize())
    }

    pub(crate) fn text(self) -> String {
        format!("{}x{} {:08x}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_hash_is_the_crc_of_its_rgba_outside_ignored_rectangles() {
        let screen = Screen { width: 2, height: 1, pixels: &[1, 0], palette: &[[1, 2, 3], [4, 5, 6]] };
        assert_eq!(
            FrameHash::of(screen, &[]),
            FrameHash(2, 1, crc32fast::hash(&[4, 5, 6, 255, 1, 2, 3, 255]))
        );
        assert_eq!(FrameHash::of(screen, &[[1, 0, 9, 9]]).2, crc32fast::hash(&[4, 5, 6, 255, 0, 0, 0, 0]));
    }
}
