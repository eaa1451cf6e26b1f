//! Tests of the game's own pictures, sounds and levels. Those of playing with them are in `flow`.

use std::collections::BTreeSet;

use super::*;
use crate::{Level, Object, Options, level_file};

#[test]
fn every_object_has_a_picture_of_the_right_size_on_both_adapters() {
    let assets = Assets::own();
    for art in [&assets.ega, &assets.cga] {
        assert_eq!((art.objects.len(), art.wand.len()), (Object::COUNT, 4));
        for object in (0..Object::COUNT as u8).map(Object) {
            let picture = art.object_picture(object).unwrap();
            let side = if object == Object::FLASH { art.tile_size() * 3 / 2 } else { art.tile_size() };
            assert_eq!((picture.width, picture.height), (side, side), "{object:?}");
            assert_eq!(
                picture.pixels.iter().all(|&colour| colour == 0),
                object == Object::EMPTY,
                "{object:?}"
            );
        }
        let tiles = &art.objects[Object::CRAB.0.into()..];
        assert_eq!(tiles.iter().map(|image| image.pixels()).collect::<BTreeSet<_>>().len(), tiles.len());
    }
}

#[test]
fn a_levels_picture_has_each_tile_in_its_place_even_one_that_is_no_object() {
    let (assets, mut level) = (Assets::own(), Level::empty());
    level.set_tile(18, 8, Object::BRICK);
    level.set_tile(0, 0, Object(200));
    for art in [&assets.ega, &assets.cga] {
        let (side, picture) = (art.tile_size(), art.level_picture(&level));
        assert_eq!((picture.width(), picture.height()), (19 * side, 9 * side));
        let pixel = |image: &bgi::Image, x, y| image.pixels()[y * image.width() + x];
        let (brick, flash) = (&art.objects[Object::BRICK.0 as usize], &art.objects[Object::FLASH.0 as usize]);
        assert_eq!(pixel(&picture, 18 * side + 2, 8 * side + 2), pixel(brick, 2, 2));
        assert_eq!(pixel(&picture, side / 2, side / 2), pixel(flash, side * 3 / 4, side * 3 / 4));
    }
}

#[test]
fn every_effect_but_silence_has_notes_and_the_pitches_are_in_tune() {
    let assets = Assets::own();
    for &effect in Effect::ALL {
        assert_eq!(assets.effect(effect).is_empty(), effect == Effect::Silence, "{effect:?}");
    }
    // G4, C5 and E5.
    assert_eq!(
        assets.tune(Tune::Freeing)[..3].iter().map(|note| note.hz).collect::<Vec<_>>(),
        [392, 523, 659]
    );
}

#[test]
fn the_twelve_levels_and_the_hall_are_sound_and_have_their_words() {
    let (assets, set) = (Assets::own(), LevelSet::own());
    assert!(set.designed().map(|(number, _)| number).eq((1..=12).chain([51])));
    assert!(LEVELS.is_ascii());
    for (number, level) in set.designed() {
        let texts = &assets.level_texts()[number - 1];
        assert!(level_file::check(number, level).is_empty(), "level {number}");
        assert!(!texts.title.is_empty() && (20..=125).contains(&texts.lesson().len()), "level {number}");
        assert_eq!(assets.hint(number as u8, false), Some(&texts.hint[..]));
    }
}

#[test]
fn no_option_needs_a_keyword() {
    assert!(Options::parse(b"ML SK", &Assets::own()).unwrap().has("ML"));
}
