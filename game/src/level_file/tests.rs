use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const GRID: &str = "\
...................
...................
...................
...................
.........W.........
....+..........C...
..##H###XXX###I##..
....H.........I....
F.ooooooo.K...I...D
";

fn first(text: &str) -> Level {
    LevelSet::from_text(text).unwrap().0.remove(0)
}

fn sets() -> impl Strategy<Value = LevelSet> {
    let tiles = prop::collection::vec(prop::sample::select(KINDS.map(|kind| kind.0).to_vec()), Level::TILES);
    prop::collection::vec((0..Level::COUNT, tiles), 0..6).prop_map(|levels| {
        let mut set = LevelSet::default();
        levels.into_iter().for_each(|(index, tiles)| set.0[index] = level_of_rows(&tiles));
        set
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn binary_files_round_trip(set in sets()) {
        let (editor, extra) = (set.to_editor_file(), set.to_extra_file());
        prop_assert_eq!((editor.len(), extra.len()), (8722, 9965));
        for file in [&editor[..], &editor[1..], &extra[..], &extra[1..], &[&extra[..], b"\x1A"].concat()] {
            prop_assert_eq!(&LevelSet::from_binary(file).unwrap(), &set);
        }
    }

    #[test]
    fn grids_round_trip_however_they_are_saved(set in sets()) {
        let text = set.to_grids().unwrap();
        let messy = text.replace('\n', " \t\r\n\r\n");
        for text in [text.replace('\n', "\r"), text, messy.to_uppercase(), messy.to_lowercase()] {
            prop_assert_eq!(&LevelSet::from_text(&text).unwrap(), &set);
        }
    }

    #[test]
    fn share_codes_round_trip_and_are_safe_in_a_url(set in sets()) {
        let text = set.to_codes().unwrap();
        prop_assert_eq!(&LevelSet::from_text(&text).unwrap(), &set);
        for code in text.lines().filter(|line| !line.starts_with("level ")) {
            prop_assert!(code.len() == 116 && code.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it)));
        }
    }

    #[test]
    fn any_text_is_read_or_refused(text in "([.#XHoé;]{17,20}\n|level ?[0-9]{0,3}\n|[-A-Za-z0-9é]{114,117}\n){0,12}") {
        if let Err(error) = LevelSet::from_text(&text) {
            prop_assert!(error == LevelFileError::Empty || error.to_string().starts_with("line "));
        }
    }
}

#[test]
fn a_grid_is_stored_column_by_column() {
    let file = LevelSet::from_text(&format!("level 2\n{GRID}")).unwrap().to_editor_file();
    let tile = |column: usize, row: usize| file[1 + Level::TILES + column * 9 + row];
    assert_eq!([tile(0, 8), tile(4, 5), tile(4, 6), tile(15, 5), tile(18, 8)], [1, 33, 27, 19, 23]);
}

#[test]
fn a_share_code_keeps_its_meaning() {
    const CODE: &str = "EAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAALAAAAAAAACgAAAAAAkAAAETERIiERQRAAAAMAAAAABAAAgFVVVVBgAEAAfN";
    assert_eq!(first(CODE), first(GRID));
    for (damaged, cause) in [(CODE.to_lowercase(), "mistyped"), (CODE[..100].to_owned(), "this one has 100")]
    {
        assert!(LevelSet::from_text(&damaged).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_faulty_grid_is_named_by_line_row_and_column() {
    let cases = [
        (GRID.replace('W', "?"), "line 5: level 1, row 5, column 10: '?' is not a tile"),
        (GRID.replace("+.", "+ "), "line 6: level 1, row 6: it has 18 tiles"),
        (format!("{GRID}{}", &GRID[..40]), "line 11: level 2 ends after 2 of its 9 rows"),
        (format!("{GRID}level 1\n{GRID}"), "line 19: level 1 is there twice"),
        (format!("level 52\n{GRID}"), "line 1: a heading is"),
        ("; nothing".to_owned(), "it holds no level"),
    ];
    for (text, message) in cases {
        let error = LevelSet::from_text(&text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn the_check_names_each_problem() {
    assert_eq!(check(1, &first(GRID)), []);
    assert_eq!(check(Level::COUNT, &LevelSet::default().0[Level::COUNT - 1]), []);
    let mut level = first(&GRID.replace("F.ooooooo.K...I...D", "CCC.oooooo+........"));
    level.set_tile(1, 2, Object(99));
    let expected = [
        "there is no key",
        "there is no door",
        "there is no fairy",
        "row 9, column 11: a second life coin, and only the last one counts",
        "too few pennies: there are 6, and the door needs 7",
        "row 6, column 16: too many crabs, since only 3 can move",
        "row 3, column 2: unknown tile 99",
    ];
    assert_eq!(check(1, &level).iter().map(Problem::to_string).collect::<Vec<_>>(), expected);
    assert!(
        LevelSet::from_iter([level])
            .playable()
            .unwrap_err()
            .to_string()
            .starts_with("level 1, row 3, column 2")
    );
}
