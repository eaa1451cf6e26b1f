//! Tests of reading and writing levels in each format.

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

const CODE: &str = "EAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAALAAAAAAAACgAAAAAAkAAAETERIiERQRAAAAMAAAAABAAAgFVVVVBgAEAAfN";

fn first(text: &str) -> Level {
    LevelSet::from_text(text).unwrap().levels.remove(0)
}

fn sets() -> impl Strategy<Value = LevelSet> {
    let tiles = prop::collection::vec(prop::sample::select(KINDS.map(|kind| kind.0).to_vec()), Level::TILES);
    prop::collection::vec((0..Level::COUNT, tiles), 0..6).prop_map(|levels| {
        let mut set = LevelSet::default();
        levels.into_iter().for_each(|(index, tiles)| set.levels[index] = level_of_rows(&tiles));
        set
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn typed_texts_are_read_back_as_they_are_written(text in "[a é;:#*_`~\"“”>\\-\n\t]{0,12}") {
        let mut set = LevelSet::default();
        set.put(2, first(GRID), Notes::new([&text; 4], Vec::new()));
        prop_assert_eq!(LevelSet::from_text(&set.to_grids().unwrap()).unwrap(), set);
    }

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
            prop_assert!(error == LevelFileError::Empty || error.to_string().contains("line "));
        }
    }

    #[test]
    fn a_level_put_into_a_text_changes_no_other(parts in prop::collection::vec(0..12_usize, 1..9), number in 1..4_usize, is_code: bool) {
        let (link, wrapped) = (format!("Try https://host/#/level/{CODE}!\n"), format!("{}\n{}\n", &CODE[..70], &CODE[70..]));
        let pieces = [GRID, GRID, &link, &wrapped, "level 2: Two ; c\n", "level 3\n", "hint: h\n", "title: t\n", "; note\n", "\n", "\n", "```\n"];
        let text: String = parts.iter().map(|&part| pieces[part]).collect();
        let Ok(before) = LevelSet::from_text(&text) else { return Ok(()) };
        let new = LevelSet::from_text(&format!("level 1: New\nhint: Other\n{}", GRID.replace('W', "o"))).unwrap();
        let spelling = if is_code { Spelling::Code } else { Spelling::Grid };
        let edited = put_into_text(&text, number, (&new.levels[0], &new.notes[0]), spelling).unwrap();
        let after = LevelSet::from_text(&edited).unwrap();
        for index in 0..4 {
            let (set, from) = if index + 1 == number { (&new, 0) } else { (&before, index) };
            prop_assert_eq!((&after.levels[index], &after.notes[index].fields), (&set.levels[from], &set.notes[from].fields), "{}", edited);
        }
        prop_assert_eq!(edited.matches(';').count(), text.matches(';').count());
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
    assert_eq!(check(Level::COUNT, &LevelSet::default().levels[Level::COUNT - 1]), []);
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

fn texts(set: &LevelSet, number: usize) -> [&str; 4] {
    NoteField::ALL.map(|field| set.notes[number - 1].get(field).unwrap_or_default())
}

#[test]
fn a_code_is_found_in_a_link_among_words_and_over_lines() {
    let wrap = |text: &str, width| {
        text.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\r\n")
    };
    let link = format!("https://example.org/godmom/#/level/{CODE}");
    let mut texts =
        vec![format!("Try <{link}>, it is hard."), format!("[mine]({link}?x=1)"), format!("`{CODE}`")];
    texts.extend([19, 20, 64, 76].into_iter().flat_map(|width| [wrap(CODE, width), wrap(&link, width)]));
    texts.extend([
        wrap(CODE, 72).replace("\r\n", " "),
        format!("> {}", wrap(CODE, 72).replace('\n', "\n> ")),
        link,
    ]);
    for text in texts {
        assert_eq!(first(&text), first(GRID), "{text}");
        assert!(is_code_or_link(&text) || text.starts_with('>'), "{text}");
    }
    let two = LevelSet::from_text(&format!("{0}\n{0}", wrap(CODE, 60))).unwrap();
    assert_eq!(two.levels[..2], [first(GRID), first(GRID)]);
    let cut = LevelSet::from_text(&format!("https://host/#/level/{}", &CODE[..90])).unwrap_err();
    assert_eq!(cut.to_string(), "line 1: a share code has 116 characters, and this one has 90");
    assert!(LevelSet::from_text("https://host/#/daily").unwrap_err().to_string().contains("no share code"));
    assert!(!is_code_or_link("levels/mine.txt"));
}

#[test]
fn a_heading_may_have_a_title_and_markdown() {
    let headings = [
        "Level 2: The Vault",
        "## Level 2 - The Vault",
        "**LEVEL 02.** The Vault ; new",
        "level #2 “The Vault”",
    ];
    for heading in headings {
        let set = LevelSet::from_text(&format!("Here is mine:\n\n{heading}\n```text\n{GRID}```\nHave fun!"))
            .unwrap();
        assert_eq!((&set.levels[1], texts(&set, 2)[0]), (&first(GRID), "The Vault"), "{heading}");
    }
    assert_eq!(first(&format!("# My levels\n{}\u{1A}", GRID.replace("...", "…"))), first(GRID));
}

#[test]
fn notes_go_to_their_level_and_survive_being_written() {
    let text = format!(
        "Author: Ann\nEnding: Bye\n\nlevel 1: One\n{GRID}Hint: Left; then up ; really\nhint: and on\n\n\
         ; second\ntitle: *Two*\nby Bo\n{}",
        GRID.replace("D\n", "D ; the door\n")
    );
    let set = LevelSet::from_text(&text).unwrap();
    assert_eq!(texts(&set, 1), ["One", "Ann", "Left; then up and on", ""]);
    assert_eq!(texts(&set, 2), ["*Two*", "Bo", "", "Bye"]);
    let written = set.to_grids().unwrap();
    assert!(["; really\n", "; second\n", "D  ; the door\n"].iter().all(|comment| written.contains(comment)));
    assert_eq!(LevelSet::from_text(&written).unwrap(), set);
}

#[test]
fn every_mistake_is_named_at_once() {
    let faulty = GRID.replace('W', "?").replace("+.", "+").replace('K', "Z").replace('D', "!");
    let text =
        format!("{faulty}what is this\nlevel 2\n{}level 3\nhint: {}\n{GRID}", &GRID[..40], "a".repeat(301));
    let Err(LevelFileError::Text(mistakes)) = LevelSet::from_text(&text) else { panic!() };
    assert_eq!(mistakes.iter().map(|mistake| mistake.line).collect::<Vec<_>>(), [5, 6, 9, 9, 10, 13, 15]);
}

#[test]
fn putting_a_level_into_a_text_keeps_the_rest_byte_for_byte() {
    let text = format!(
        "; mine\n## Level 1: Old ; a\nby Ann\n```\n{}```\n\nLEVEL 5\n{CODE}",
        GRID.replace("D\n", "D ; b\n")
    );
    let text = text.replace('\n', "\r\n");
    let new = LevelSet::from_text(&format!("level 1: New\n{}", GRID.replace('K', "o"))).unwrap();
    let put = |number| put_into_text(&text, number, (&new.levels[0], &new.notes[0]), Spelling::Grid).unwrap();
    assert_eq!(put(1), text.replace("Old", "New").replace(".K.", ".o."));
    assert_eq!(
        put(3),
        format!("{text}\r\n\r\nlevel 3: New\r\n{}", GRID.replace('K', "o").replace('\n', "\r\n"))
    );
}

#[test]
fn typed_texts_keep_their_words() {
    let notes = Notes::new([" The  Vault ", "", "Up ; then\ndown", &"e".repeat(301)], Vec::new());
    let longest = "e".repeat(300);
    let expected = [Some("The  Vault"), None, Some("Up; then down"), Some(&longest)];
    assert_eq!(NoteField::ALL.map(|field| notes.get(field)), expected);
}
