//! Reads the game's own pictures from their text grids. The top of `assets/ega.txt` describes the format.

use bgi::{Driver, Image};

use crate::assets::Ink;
use crate::{Art, Object};

const EGA: &str = include_str!("../../assets/ega.txt");
const CGA: &str = include_str!("../../assets/cga.txt");

pub(super) fn art(driver: Driver) -> Art {
    let text = match driver {
        Driver::Ega => EGA,
        Driver::Cga => CGA,
    };
    let mut objects: Vec<Image> = Vec::new();
    for section in text.split("\n= ").skip(1) {
        let mut lines = section.lines();
        let heading = lines.next().unwrap_or_default();
        let rows: Vec<&[u8]> = lines.map(str::as_bytes).filter(|row| !row.is_empty()).collect();
        objects.push(match heading.split_once(", mirror of ") {
            Some((_, number)) => mirrored(&objects[number.parse::<usize>().expect("a picture's number")]),
            None => Image::from_fn(rows[0].len(), rows.len(), |x, y| Ink::of(rows[y][x]).number(driver)),
        });
    }
    let wand = objects.split_off(Object::COUNT);
    Art { driver, objects, wand, digits: Vec::new(), is_own: true }
}

fn mirrored(image: &Image) -> Image {
    let width = image.width();
    Image::from_fn(width, image.height(), |x, y| image.pixels()[y * width + width - 1 - x])
}
