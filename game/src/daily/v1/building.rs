//! Lays out a puzzle's floors, vaults and ladders. All of it is mirrored about the middle column.

use std::ops::RangeInclusive;

use super::{PuzzleRng, Recipe};
use crate::{Level, Object};

pub(super) const MIDDLE: usize = Level::COLUMNS / 2;
pub(super) const GROUND: usize = Level::ROWS - 1;

/// The outlines of buildings. Their count is no multiple of 7, so each weekday gets them all in turn.
#[derive(Clone, Copy)]
enum BuildingShape {
    Pyramid,
    Towers,
    Tree,
    Terraces,
    Arena,
    Bridge,
}

const SHAPES: [BuildingShape; 6] = [
    BuildingShape::Pyramid,
    BuildingShape::Towers,
    BuildingShape::Tree,
    BuildingShape::Terraces,
    BuildingShape::Arena,
    BuildingShape::Bridge,
];

impl BuildingShape {
    /// The columns, up to the middle one, of a floor. `storey` counts from 0 at the bottom to `top`.
    fn spans(self, storey: usize, top: usize, size: usize) -> Vec<RangeInclusive<usize>> {
        let rise = storey * 6 / top;
        match self {
            BuildingShape::Pyramid => vec![rise + size.min(1)..=MIDDLE],
            BuildingShape::Tree => vec![5 + size.min(1) - rise * 5 / 6..=MIDDLE],
            BuildingShape::Towers if storey == size.min(top - 1) => vec![0..=MIDDLE],
            BuildingShape::Towers => vec![0..=4 + size % 2],
            BuildingShape::Terraces if (storey + size).is_multiple_of(2) => vec![0..=4, 7..=MIDDLE],
            BuildingShape::Terraces => vec![2..=7],
            BuildingShape::Arena if storey == top => vec![0..=1, 4 + size..=MIDDLE],
            BuildingShape::Arena => vec![0..=7 - rise * 2 / 3],
            BuildingShape::Bridge if storey == top => vec![size..=MIDDLE],
            BuildingShape::Bridge => vec![1 + storey % 2..=5 + storey % 2],
        }
    }
}

/// A run of tiles in one row on which the fairy can stand.
#[derive(Clone)]
pub(super) struct Walkway {
    pub row: usize,
    pub columns: RangeInclusive<usize>,
}

pub(super) struct Building {
    pub level: Level,
}

impl Building {
    pub fn raise(day: i32, recipe: Recipe, rng: &mut PuzzleRng) -> Option<Building> {
        let mut building = Building { level: Level::empty() };
        let shape = SHAPES[day.rem_euclid(SHAPES.len() as i32) as usize];
        let floors = rng.pick([&[7, 5, 3, 1][..], &[7, 5, 3, 1], &[6, 4, 2], &[7, 4, 1], &[7, 5, 2]])?;
        let size = rng.roll(0..=2);
        for (storey, &row) in floors.iter().enumerate() {
            let columns = shape.spans(storey, floors.len() - 1, size).into_iter().flatten();
            columns.for_each(|column| building.mirror(column, row, Object::BRICK));
        }
        building.wall_in_key(recipe.key_walls, rng)?;
        (0..recipe.vaults).try_for_each(|_| building.wall_in_pennies(rng))?;
        building.hang_ladders(recipe.iron_ladders, rng)?;
        (0..recipe.barriers).try_for_each(|_| building.bar_walkway(rng))?;
        Some(building)
    }

    pub fn mirror(&mut self, column: usize, row: usize, object: Object) {
        self.level.set_tile(column, row, object);
        self.level.set_tile(Level::COLUMNS - 1 - column, row, object);
    }

    fn has_floor(&self, column: usize, row: usize) -> bool {
        row == GROUND || self.level.tile(column, row + 1).is_floor()
    }

    /// Whether something can be put there, on solid ground.
    pub fn is_free(&self, column: usize, row: usize) -> bool {
        self.level.tile(column, row) == Object::EMPTY
            && (row == GROUND || self.level.tile(column, row + 1).is_wall())
    }

    /// The column and row of each tile up to the middle column.
    fn places() -> impl Iterator<Item = (usize, usize)> {
        (0..Level::ROWS).flat_map(|row| (0..=MIDDLE).map(move |column| (column, row)))
    }

    /// The walkways that begin in the left half, cut at the middle column.
    pub fn walkways(&self) -> Vec<Walkway> {
        let walkable = |&(column, row): &(usize, usize)| {
            let tile = self.level.tile(column, row);
            !tile.is_wall() && !tile.is_collectable() && self.has_floor(column, row)
        };
        let places: Vec<_> = Self::places().filter(walkable).collect();
        let runs = places.chunk_by(|a, b| (a.0 + 1, a.1) == *b);
        let walkways = runs.map(|run| Walkway { row: run[0].1, columns: run[0].0..=run[run.len() - 1].0 });
        // The top of a ladder where it passes through a floor is no walkway.
        walkways
            .filter(|way| way.columns.clone().any(|column| self.level.tile(column, way.row) == Object::EMPTY))
            .collect()
    }

    pub fn has_ladder(&self, way: &Walkway) -> bool {
        way.row == GROUND
            || way.columns.clone().any(|column| self.level.tile(column, way.row + 1).is_ladder())
    }

    /// Gives the tiles from `left` on, in `row`, an iron roof and an iron floor.
    fn build_vault(&mut self, left: usize, row: usize, tiles: &[Object]) {
        for (column, &tile) in (left..).zip(tiles) {
            self.mirror(column, row, tile);
            for lid in [row - 1, row + 1].into_iter().filter(|lid| *lid <= GROUND) {
                self.mirror(column, lid, Object::IRON_WALL);
            }
        }
    }

    /// Whether a vault fits, with a place to stand at its side.
    fn has_room(&self, columns: RangeInclusive<usize>, row: usize) -> bool {
        let roofable = |column| {
            [Object::EMPTY, Object::BRICK, Object::IRON_WALL].contains(&self.level.tile(column, row - 1))
        };
        row > 0 && columns.into_iter().all(|column| self.is_free(column, row) && roofable(column))
    }

    fn wall_in_key(&mut self, thickness: usize, rng: &mut PuzzleRng) -> Option<()> {
        let left = MIDDLE - thickness;
        let row = rng.pick((0..Level::ROWS).filter(|row| self.has_room(left - 1..=MIDDLE, *row)))?;
        self.build_vault(left, row, &[vec![Object::BRICK; thickness], vec![Object::KEY]].concat());
        Some(())
    }

    /// A vault stands with its back to the outer end of a floor, so that it cuts no walkway in two.
    fn wall_in_pennies(&mut self, rng: &mut PuzzleRng) -> Option<()> {
        let tiles = |column| &[Object::IRON_WALL, Object::PENNY, Object::BRICK][usize::from(column == 0)..];
        let fits = |&(column, row): &(usize, usize)| {
            let step = column + tiles(column).len();
            step < MIDDLE
                && self.has_room(column..=step + 1, row)
                && (column == 0 || !self.has_floor(column - 1, row))
        };
        let (column, row) = rng.pick(Self::places().filter(fits))?;
        self.build_vault(column, row, tiles(column));
        Some(())
    }

    /// The rows that a ladder would take from the floor under this tile down to the next floor, if there is room.
    fn ladder_rows(&self, column: usize, row: usize) -> Option<RangeInclusive<usize>> {
        let bottom = (row + 2..=GROUND).find(|row| self.has_floor(column, *row))?;
        let is_clear = (row + 2..=bottom).all(|row| self.level.tile(column, row) == Object::EMPTY);
        let beside =
            [column.wrapping_sub(1), column + 1].into_iter().filter(|column| *column < Level::COLUMNS);
        let crowded = beside.flat_map(|column| (row + 1..=bottom).map(move |row| (column, row)));
        let is_alone = !crowded.into_iter().any(|(column, row)| self.level.tile(column, row).is_ladder());
        (is_clear && is_alone && self.level.tile(column, row + 1) == Object::BRICK)
            .then_some(row + 1..=bottom)
    }

    fn hang_ladders(&mut self, mostly_iron: bool, rng: &mut PuzzleRng) -> Option<()> {
        let ways: Vec<_> = self.walkways().into_iter().filter(|way| way.row < GROUND).collect();
        let wooden = rng.pick(0..ways.len())?;
        for (index, way) in ways.iter().enumerate().rev() {
            let choices =
                way.columns.clone().filter_map(|column| Some((column, self.ladder_rows(column, way.row)?)));
            let is_floor =
                way.columns.clone().any(|column| self.level.tile(column, way.row + 1) == Object::BRICK);
            match rng.pick(choices) {
                Some((column, rows)) => {
                    let ladder =
                        if mostly_iron && index != wooden { Object::IRON_LADDER } else { Object::LADDER };
                    rows.for_each(|row| self.mirror(column, row, ladder));
                }
                // The roof of a vault may be out of reach.
                None if is_floor && way.columns.clone().count() > 2 => return None,
                None => {}
            }
        }
        self.level.tiles().any(|tile| tile.2 == Object::LADDER).then_some(())
    }

    fn bar_walkway(&mut self, rng: &mut PuzzleRng) -> Option<()> {
        let ways = self.walkways().into_iter().filter(|way| self.has_ladder(way));
        let inner = ways.flat_map(|way| {
            (way.columns.start() + 1..*way.columns.end()).map(move |column| (column, way.row))
        });
        let (column, row) = rng.pick(inner.filter(|(column, row)| self.is_free(*column, *row)))?;
        self.mirror(column, row, Object::BRICK);
        Some(())
    }
}
