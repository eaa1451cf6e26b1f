use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SAMPLE: &str = "level 5\nseed 1234\nwait 2.5\nsteps 4\ndown Right\nup Right\nmouse 500 150\n\
    button right down\njoystick -100 20 2\npoke 283E:B074 16 FF\nshot My Frame.png\n";

fn text_of(source: &str) -> String {
    Script::parse("a.keys", source).unwrap().to_string()
}

#[test]
fn a_script_displays_as_it_was_written() {
    assert_eq!(text_of(SAMPLE), SAMPLE);
}

#[test]
fn key_and_click_are_shorthands() {
    assert_eq!(text_of("key enter"), "down Enter\nwait 0.06\nup Enter\n");
    assert_eq!(text_of("click 1 2"), "mouse 1 2\nwait 0.3\nbutton left down\nwait 0.2\nbutton left up\n");
}

#[test]
fn spelling_and_spacing_do_not_matter_outside_file_names() {
    let messy = "# note\r\n\r\n\tLEVEL\t5  \r\nDown  RIGHT # go\rPOKE 283e:b074 fF\r\nSHOT  A b.png \r\n";
    assert_eq!(text_of(messy), "level 5\ndown Right\npoke 283E:B074 FF\nshot A b.png\n");
}

#[test]
fn a_file_name_is_told_from_its_quotes_and_its_comment() {
    let cases = [
        ("level#1.png", "level#1.png"),
        ("level #1.png # the first", "level #1.png"),
        ("#1.png", "#1.png"),
        ("a.png#note", "a.png"),
        ("a# note", "a"),
        ("a #note on b.png", "a"),
        ("\"my shot.png\" # \"note\"", "my shot.png"),
        ("'a.png #2'", "a.png #2"),
        ("“my shot.png”", "my shot.png"),
        ("'90s Ann's.png", "'90s Ann's.png"),
        (r"shots\new.png", r"shots\new.png"),
    ];
    for (written, name) in cases {
        for text in [format!("shot {written}"), text_of(&format!("shot {written}"))] {
            let script = Script::parse("", &text).unwrap();
            assert_eq!(script.commands().collect::<Vec<_>>(), [&Command::Shot(name.to_owned())], "{text}");
        }
    }
}

#[test]
fn numbers_may_have_units_and_points_commas() {
    for time in ["1.5", "1.5s", "1.5 S", "1.5 seconds", "1500ms", "1500 ms#note", "1s 500ms", ".025min"] {
        assert_eq!(text_of(&format!("wait {time}")), "wait 1.5\n", "{time}");
    }
    assert_eq!(
        text_of("mouse (1, 2)\nstep 1\ndown ,\npoke 0:0 0x1F 2Ah\n\u{1A}"),
        "mouse 1 2\nsteps 1\ndown Comma\npoke 0000:0000 1F 2A\n"
    );
}

#[test]
fn all_bad_lines_are_named_at_once() {
    let message = format!("{:#}", Script::parse("a.keys", "jump\nsteps 1\nshot \"a\nwait 2 3").unwrap_err());
    assert!(
        ["3 mistakes", "line 1: ", "line 3: ", "line 4: "].iter().all(|part| message.contains(part)),
        "{message}"
    );
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let cases = [
        ("jump 3", "`jump` is not a command"),
        ("wait", "`wait` is written like `wait 2.5`"),
        ("wait -1", "`-1` is not a number of seconds"),
        ("wait nan", "`nan` is not a number of seconds"),
        ("steps 1.5", "`1.5` is not a whole number"),
        ("down Rihgt", "`Rihgt` is not a key"),
        ("poke 283E 16", "`283E` is not an address"),
        ("poke 0:0 100", "`100` is not a hexadecimal byte"),
        ("seed 3", "`seed` must come before all other commands"),
    ];
    for (line, cause) in cases {
        let message = format!("{:#}", Script::parse("a.keys", &format!("steps 1\n\n{line}")).unwrap_err());
        assert!(message.starts_with(&format!("a.keys: line 3: {cause}")), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_wait_is_written_to_the_nanosecond(nanos in 0..100_000_000_000_000_u64) {
        let wait = Command::Wait(Duration::from_nanos(nanos));
        let script = Script::parse("", &wait.to_string()).unwrap();
        prop_assert_eq!(script.commands().next(), Some(&wait));
    }

    #[test]
    fn whatever_parses_survives_a_round_trip(line in "(wait|steps|up|key|poke|click|shot|joystick)( [-0-9a-f:.é#'\"]{1,5}){0,3}") {
        if let Ok(script) = Script::parse("", &line) {
            prop_assert!(Script::parse("", &script.to_string()).unwrap().commands().eq(script.commands()));
        }
    }
}
