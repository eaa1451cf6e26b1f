//! The level's number and title above it, and below it the lives, pennies, keys and the wand's pattern.

use super::canvas::{Canvas, PAGE_WIDTH, TILE};
use super::field::{FIELD, GROUND_LINE};
use super::{Notice, View, words};
use crate::Object;
use crate::assets::Ink;
use crate::rules::{PENNIES_FOR_DOOR, World};

/// The top of the pictures below the level.
const ROW: i32 = GROUND_LINE + 4;
const TEXT_ROW: i32 = ROW + 5;
const PENNY_SPACING: i32 = 13;

pub(super) fn draw(canvas: &mut Canvas, view: &View, notice: Option<Notice>) {
    heading(canvas, view, notice);
    let fairy = &view.world.fairy;
    canvas.object(Object::LIFE_COIN, (FIELD.0, ROW));
    canvas.text((FIELD.0 + 18, TEXT_ROW), fairy.lives.to_string().as_bytes(), Ink::CREAM);
    pennies(canvas, view.world, 52);
    let key = (fairy.keys > 0).then_some(Object::KEY);
    pocket(canvas, 164, b"Key", key);
    pocket(canvas, 220, b"Wand", view.world.wand.pattern);
    if fairy.warp_keys > 0 {
        canvas.object(Object::WARP_KEY, (PAGE_WIDTH - FIELD.0 - TILE, ROW));
    }
}

fn heading(canvas: &mut Canvas, view: &View, notice: Option<Notice>) {
    let (y, right) = (canvas.pick(2, 0), PAGE_WIDTH - FIELD.0);
    let name = words::level_name(view.level);
    canvas.text((FIELD.0, y), name.as_bytes(), Ink::GOLD);
    let left = FIELD.0 + canvas.text_width(name.as_bytes()) + 7;
    let (aside, ink) = notice.map_or((words::MENU_KEY, Ink::FAINT), |notice| (notice.text(), Ink::TEAL));
    let aside_left = right - canvas.text_width(aside.as_bytes());
    // A long title takes the place of the menu's key, but gives way to a notice.
    let has_aside = notice.is_some() || left + canvas.text_width(view.title) + 6 < aside_left;
    if has_aside {
        canvas.text((aside_left, y), aside.as_bytes(), ink);
    }
    let title = canvas.shortened(view.title, if has_aside { aside_left - 6 } else { right } - left);
    canvas.text((left, y), &title, Ink::CREAM);
}

/// Seven places, filled from the left. Pennies that will change back come last, and are underlined.
fn pennies(canvas: &mut Canvas, world: &World, left: i32) {
    let count = i32::from(world.fairy.pennies);
    let borrowed = world.pending().filter(|it| it.picked_up && it.new == Object::PENNY).count() as i32;
    for index in 0..PENNIES_FOR_DOOR.into() {
        let x = left + index * PENNY_SPACING;
        if index >= count {
            canvas.framed((x + 3, ROW + 3, 10, 10), 5, canvas.pick(Ink::HIGHLIGHT, Ink::TEAL), Ink::NIGHT);
            continue;
        }
        canvas.object(Object::PENNY, (x, ROW));
        if index >= count - borrowed {
            canvas.fill((x + 3, ROW + TILE - 2, 10, 2), Ink::PINK);
        }
    }
}

/// A label, and a box for one object.
fn pocket(canvas: &mut Canvas, left: i32, label: &[u8], object: Option<Object>) {
    canvas.text((left, TEXT_ROW), label, if object.is_some() { Ink::CREAM } else { Ink::FAINT });
    let x = left + canvas.text_width(label) + 3;
    match object {
        Some(object) => canvas.object(object, (x, ROW)),
        None => {
            canvas.framed((x + 1, ROW + 1, 14, 14), 3, canvas.pick(Ink::HIGHLIGHT, Ink::TEAL), Ink::NIGHT)
        }
    }
}
