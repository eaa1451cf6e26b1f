//! A level in play: its objects, the figures and the wand's magic.

use bgi::Point;

use super::View;
use super::canvas::{Canvas, PAGE_WIDTH, TILE};
use super::magic::{Beam, LIFETIME, Magic, Particle};
use crate::assets::Ink;
use crate::rules::{Cell, HALL_OF_DOORS, HEIGHT, PENNIES_FOR_DOOR, Pose, Side, Spell, WIDTH, World};
use crate::{Level, Object};

/// The level's top left corner.
pub(super) const FIELD: Point = (8, 11);
pub(super) const GROUND_LINE: i32 = FIELD.1 + Level::ROWS as i32 * TILE;
const CELL: i32 = 4;
/// The outline that marks where the door will appear.
pub(super) const HIDDEN_DOOR: Object = Object(32);
/// Eight directions, each about four units long.
const COMPASS: [Point; 8] = [(4, 0), (3, 3), (0, 4), (-3, 3), (-4, 0), (-3, -3), (0, -4), (3, -3)];

pub(super) fn place(Cell { x, y }: Cell) -> Point {
    (FIELD.0 + CELL * x, FIELD.1 + CELL * y)
}

fn middle(cell: Cell) -> Point {
    place(cell + (2, 2))
}

pub(super) fn draw(canvas: &mut Canvas, view: &View, magic: &Magic) {
    let world = view.world;
    designed_marks(canvas, view);
    objects(canvas, world);
    if view.level == HALL_OF_DOORS {
        door_numbers(canvas, world);
    }
    timers(canvas, view);
    magic.trail.iter().for_each(|&(at, object)| canvas.object(object, place(at)));
    // A crab that has been turned into something else is among the objects.
    for crab in
        world.crabs.iter().filter(|crab| crab.exists && crab.imploded_at.is_none() && crab.look.is_crab())
    {
        canvas.object(crab.look, place(crab.body.at));
    }
    let fairy = &world.fairy;
    if !fairy.imploded && !magic.fairy_is_gone {
        canvas.object(fairy.pose.picture(), place(fairy.body.at));
    }
    if let Some(beam) = magic.beam.filter(|_| !fairy.dead) {
        draw_beam(canvas, beam, magic.halo);
    }
    magic.particles.iter().for_each(|&(particle, age)| draw_particle(canvas, particle, age));
    if let Some(at) = magic.flash {
        canvas.object(Object::FLASH, place(at + (-1, -1)));
    }
    if fairy.dead {
        speech(canvas, fairy.body.at, b"Oops!", Ink::PINK);
    } else if fairy.level_done && view.level != HALL_OF_DOORS {
        speech(canvas, fairy.body.at, b"Hooray!", Ink::GOLD);
    }
}

/// What only the level's design tells: where the door will be, and any crabs beyond the three that walk.
fn designed_marks(canvas: &mut Canvas, View { world, level, tiles, .. }: &View) {
    let places_of = |wanted| {
        let tiles = tiles.iter().flat_map(|level| level.tiles());
        tiles.filter(move |&(.., tile)| tile == wanted).map(|(column, row, _)| Cell::of_tile(column, row))
    };
    let is_hidden = *level != HALL_OF_DOORS && world.fairy.pennies < PENNIES_FOR_DOOR;
    if is_hidden && places_of(Object::DOOR).any(|at| at == world.door) {
        canvas.object(HIDDEN_DOOR, place(world.door));
    }
    places_of(Object::CRAB).skip(world.crabs.len()).for_each(|at| canvas.object(Object::CRAB, place(at)));
}

/// Draws the grid cell by cell, since an object may lie off the tiles or have lost some of its cells.
fn objects(canvas: &mut Canvas, world: &World) {
    let side = CELL * canvas.scale();
    for cell in (0..WIDTH).flat_map(|x| (0..HEIGHT).map(move |y| Cell { x, y })) {
        let object = world.grid.at(cell);
        if let Some(image) = canvas.art.objects.get(usize::from(object.0)).filter(|_| object != Object::EMPTY)
        {
            let corner = world.grid.corner_of(cell);
            let from = ((cell.x - corner.x) * side, (cell.y - corner.y) * side);
            canvas.part(image, canvas.pixel(place(cell)), from, (side, side));
        }
    }
}

/// The hall has five rows of ten doors, on every other tile.
fn door_numbers(canvas: &mut Canvas, world: &World) {
    for level in 0..usize::from(HALL_OF_DOORS) {
        let at = Cell::of_tile(level % 10 * 2, level / 10 * 2);
        if world.grid.at(at) == Object::DOOR {
            let (number, (x, y)) = ((level + 1).to_string(), middle(at));
            let width = canvas.text_width(number.as_bytes()) + 3;
            canvas.rounded((x - width / 2, y - 1, width, 9), 2, Ink::OUTLINE);
            canvas.centred((x + 1, y), number.as_bytes(), Ink::CREAM);
        }
    }
}

/// A bar on each transformed object, which shrinks until the object changes back.
fn timers(canvas: &mut Canvas, View { world, now, .. }: &View) {
    const LENGTH: i32 = TILE - 2;
    let whole = world.settings.transformation_time.max(1);
    for change in world.pending().filter(|change| !change.picked_up) {
        let left = whole - now.wrapping_sub(change.since).clamp(0, whole);
        let (x, y) = place(change.at);
        canvas.rounded((x, y + TILE - 4, TILE, 4), 2, Ink::OUTLINE);
        let ink = if 3 * left < whole { Ink::PINK } else { Ink::TEAL };
        canvas.fill((x + 1, y + TILE - 3, (LENGTH * left + whole - 1) / whole, 2), ink);
    }
}

fn draw_beam(canvas: &mut Canvas, Beam { spell, fairy, pose, end }: Beam, halo: Option<(Spell, Cell)>) {
    let ((left, top), end) = (place(fairy), place(Cell { x: end.x, y: 0 }).0);
    let faces_left = pose == Pose::Wand(Side::Left);
    let tip = if faces_left { left + 2 } else { left + TILE - 2 };
    ray(canvas, spell, (tip, end), top + 2);
    if let Some(spark) = canvas.art.wand.get(2 + usize::from(faces_left)) {
        canvas.image(spark, (tip - CELL, top + 2 - CELL), 1);
    }
    let halo =
        halo.and_then(|(spell, at)| Some((canvas.art.wand.get(usize::from(spell == Spell::Scan))?, at)));
    if let Some((image, at)) = halo {
        canvas.image(image, place(at + (-1, -1)), 1);
    }
}

/// The light of a spell between two columns, around the row `y`.
pub(super) fn ray(canvas: &mut Canvas, spell: Spell, (from, to): (i32, i32), y: i32) {
    let ink = if spell == Spell::Scan { Ink::TEAL } else { Ink::PINK };
    let (left, length) = (from.min(to), (to - from).abs());
    canvas.fill((left, y - 1, length, 3), ink);
    canvas.fill((left, y, length, 1), Ink::CREAM);
    for (index, x) in (left + 5..left + length).step_by(11).enumerate() {
        canvas.sparkle((x, if index % 2 == 0 { y - 3 } else { y + 4 }), 1, ink);
    }
}

fn draw_particle(canvas: &mut Canvas, particle: Particle, age: i32) {
    match particle {
        Particle::Debris { object, from, centre } => {
            let (start, goal) = (place(from), place(centre));
            let along = |start, goal| start + (goal - start) * age / (LIFETIME - 2);
            if age < LIFETIME - 2 {
                canvas.object(object, (along(start.0, goal.0), along(start.1, goal.1)));
            }
            canvas.object(Object::FLASH, place(centre + (-1, -1)));
            sparks(canvas, middle(centre), 2 * (LIFETIME - age), 2);
        }
        Particle::Sparks(at) => sparks(canvas, middle(at), age + 2, if age < 2 { 2 } else { 1 }),
    }
}

/// A ring of sparkles, whose radius is three units for each of `spread`.
pub(super) fn sparks(canvas: &mut Canvas, (x, y): Point, spread: i32, size: i32) {
    for ((dx, dy), ink) in COMPASS.into_iter().zip([Ink::GOLD, Ink::CREAM].into_iter().cycle()) {
        canvas.sparkle((x + dx * spread * 3 / 4, y + dy * spread * 3 / 4), size, ink);
    }
}

/// A word from the fairy: above her, or below her at the top of the screen.
fn speech(canvas: &mut Canvas, fairy: Cell, word: &[u8], ink: Ink) {
    let ((x, y), width) = (middle(fairy), canvas.text_width(word) + 9);
    let left = (x - width / 2).clamp(1, PAGE_WIDTH - 1 - width);
    let top = if fairy.y < CELL { y + 10 } else { y - 24 };
    canvas.framed((left, top, width, 14), 5, ink, Ink::PANEL);
    canvas.text((left + 5, top + 3), word, ink);
}
