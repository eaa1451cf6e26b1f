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
    fn whatever_parses_survives_a_round_trip(line in "(wait|steps|up|key|poke|click|shot|joystick)( [-0-9a-f:.é]{1,5}){0,3}") {
        if let Ok(script) = Script::parse("", &line) {
            prop_assert!(Script::parse("", &script.to_string()).unwrap().commands().eq(script.commands()));
        }
    }
}
