//! Converts the game's pictures to PNG files, and edited PNG files back to pictures.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bgi::{Driver, Image};
use game::{Art, Object, level_file};
use godmom_core::media::encode_png;

use super::edits::Edits;
use super::{Files, gallery};

const MAX_FILE_BYTES: u64 = 4 << 20;
const SHEET_COLUMNS: usize = 8;
const WAND_NAMES: [&str; 4] = ["halo-project", "halo-scan", "spark-right", "spark-left"];

fn folder_of(art: &Art) -> &'static Path {
    Path::new(if art.driver == Driver::Ega { "ega" } else { "cga" })
}

fn object_name(number: u8) -> String {
    let name = match Object(number) {
        Object::FLASH => "flash",
        object if object < Object::CRAB => "fairy",
        object => level_file::name_of(object).unwrap_or("emblem"),
    };
    format!("{number:02}-{}", name.replace(' ', "-"))
}

/// Every picture, with the name of its file.
fn named(art: &mut Art) -> impl Iterator<Item = (String, &mut Image)> {
    let objects = (0..).map(object_name).zip(&mut art.objects);
    let digits = (0..).map(|digit| format!("digit-{digit}")).zip(&mut art.digits);
    objects.chain(WAND_NAMES.map(str::to_owned).into_iter().zip(&mut art.wand)).chain(digits)
}

/// Adds each picture with its palette, so that an editor offers the right colours, and a contact sheet.
pub(super) fn add_files(art: &Art, files: &mut Files) -> Result<()> {
    let folder = folder_of(art);
    let mut cells = Vec::new();
    for (name, image) in named(&mut art.clone()) {
        files.push((folder.join(&name).with_extension("png"), encode(image, art.palette())?));
        cells.push((name, gallery::picture(image, art.palette())));
    }
    files.push((folder.with_extension("png"), gallery::sheet(&cells, SHEET_COLUMNS).to_png()?));
    Ok(())
}

/// Replaces the pictures that have a file.
pub(super) fn read(art: &mut Art, edits: &mut Edits) -> Result<()> {
    let (folder, palette) = (folder_of(art), art.palette());
    let notice = edits.notice;
    let read = |path: &Path, file: &[u8], old: &Image| {
        let (edited, inexact) = decode(file, old, palette)?;
        if inexact > 0 {
            notice(format!("{}: {inexact} pixels get the nearest of the game's colours", path.display()));
        }
        Ok(edited)
    };
    named(art).try_for_each(|(name, image)| {
        edits.apply((&folder.join(name).with_extension("png"), MAX_FILE_BYTES), image, read)
    })
}

/// Whether two files are PNGs with the same pixels in the same form, however they are compressed.
pub(super) fn look_alike(a: &[u8], b: &[u8]) -> bool {
    let compare = || -> Result<bool> {
        let (mut a, mut b) =
            (png::Decoder::new(Cursor::new(a)).read_info()?, png::Decoder::new(Cursor::new(b)).read_info()?);
        loop {
            match (a.next_row()?, b.next_row()?) {
                (Some(a), Some(b)) if a.data() == b.data() => {}
                rows => return Ok(matches!(rows, (None, None))),
            }
        }
    };
    compare().unwrap_or(false)
}

fn encode(image: &Image, palette: &[[u8; 3]]) -> Result<Vec<u8>> {
    encode_png((image.width(), image.height()), Some(palette), image.pixels())
}

/// The picture that replaces `old`, and how many of its pixels had a colour that the palette lacks.
fn decode(file: &[u8], old: &Image, palette: &[[u8; 3]]) -> Result<(Image, usize)> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let (size, (width, height)) = (reader.info().size(), (old.width(), old.height()));
    let fits = (size.0 as usize, size.1 as usize) == (width, height);
    ensure!(fits, "it is {}x{}, and must stay {width}x{height}", size.0, size.1);
    let mut samples = vec![0; reader.output_buffer_size().context("it is too large")?];
    let channels = reader.next_frame(&mut samples)?.color_type.samples();

    let mut inexact = 0;
    let image = Image::from_fn(width, height, |x, y| {
        let colour = match samples[(y * width + x) * channels..][..channels] {
            // Transparent pixels get colour 0, which leaves the background unchanged.
            [_, ..0x80] | [_, _, _, ..0x80] => palette[0],
            [red, green, blue, ..] => [red, green, blue],
            ref grey => [grey[0]; 3],
        };
        let distance = |known: &[u8; 3]| {
            known.iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        };
        let (error, index) = palette.iter().map(distance).zip(0..).min().unwrap_or_default();
        inexact += usize::from(error > 0);
        index
    });
    Ok((image, inexact))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_survives_as_written_and_as_true_colour() {
        let own = game::Assets::own();
        for palette in
            [game::palette(Driver::Ega), game::palette(Driver::Cga), own.ega.palette(), own.cga.palette()]
        {
            let image = Image::from_fn(9, 8, |x, y| ((y * 9 + x) % palette.len()) as u8);
            for file in
                [encode(&image, palette).unwrap(), gallery::picture(&image, palette).to_png().unwrap()]
            {
                assert_eq!(decode(&file, &image, palette).unwrap(), (image.clone(), 0));
            }
        }
    }

    #[test]
    fn a_foreign_colour_is_counted_and_another_size_is_refused() {
        let file = godmom_core::media::Picture::filled(2, 1, 0xF0_F8_FF).to_png().unwrap();
        let white = |width| Image::from_fn(width, 1, |_, _| 15);
        assert_eq!(decode(&file, &white(2), game::palette(Driver::Ega)).unwrap(), (white(2), 2));
        assert_eq!(
            decode(&file, &white(3), game::palette(Driver::Ega)).unwrap_err().to_string(),
            "it is 2x1, and must stay 3x1"
        );
    }
}
