//! Encodes pictures as an animated PNG file, into any writer.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;

use super::Picture;

pub(crate) struct Animation<W: Write> {
    writer: png::Writer<BufWriter<W>>,
    size: (usize, usize),
    shown: Option<Picture>,
}

impl<W: Write> Animation<W> {
    pub fn new(file: W, size: (usize, usize), frames: usize) -> Result<Self> {
        let file = BufWriter::new(file);
        let mut encoder = png::Encoder::new(file, size.0.try_into()?, size.1.try_into()?);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_animated(frames.try_into()?, 0)?;
        Ok(Animation { writer: encoder.write_header()?, size, shown: None })
    }

    /// Adds a frame, of which only the rectangle that has changed is stored. A picture of another size, from
    /// another video mode, is stretched to fit.
    pub fn add(&mut self, picture: &Picture, duration: Duration) -> Result<()> {
        let (width, height) = self.size;
        let source =
            |x: usize, y: usize| y * picture.height / height * picture.width + x * picture.width / width;
        let whole = sample(0..width, 0..height, |x, y| picture.pixels[source(x, y)]);
        let (columns, rows) =
            self.shown.as_ref().map_or((0..width, 0..height), |shown| changed(shown, &whole));
        self.writer.reset_frame_position()?;
        self.writer.set_frame_dimension(columns.len().try_into()?, rows.len().try_into()?)?;
        self.writer.set_frame_position(columns.start.try_into()?, rows.start.try_into()?)?;
        match duration.as_millis().try_into() {
            Ok(milliseconds) => self.writer.set_frame_delay(milliseconds, 1000)?,
            Err(_) => self.writer.set_frame_delay(duration.as_secs().try_into().unwrap_or(u16::MAX), 1)?,
        }
        self.writer.write_image_data(&sample(columns, rows, |x, y| whole.pixels[y * width + x]).rgb())?;
        self.shown = Some(whole);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}

fn sample(columns: Range<usize>, rows: Range<usize>, pixel: impl Fn(usize, usize) -> u32) -> Picture {
    let (width, height) = (columns.len(), rows.len());
    let mut pixels = Vec::with_capacity(width * height);
    rows.for_each(|y| pixels.extend(columns.clone().map(|x| pixel(x, y))));
    Picture { width, height, pixels }
}

/// The smallest rectangle that holds every changed pixel. It is one pixel if nothing has changed, because a PNG
/// frame cannot be empty.
fn changed(old: &Picture, new: &Picture) -> (Range<usize>, Range<usize>) {
    let differing = (0..new.pixels.len()).filter(|index| old.pixels[*index] != new.pixels[*index]);
    let spots =
        differing.map(|index| (index % new.width, index / new.width)).map(|(x, y)| (x..x + 1, y..y + 1));
    let join = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
    spots.reduce(|a, b| (join(a.0, b.0), join(a.1, b.1))).unwrap_or((0..1, 0..1))
}
