use serde_json::json;

use super::*;

fn parse(name: &str, text: &str) -> Result<Profile> {
    Profile::parse(name, text, &[])
}

const SAMPLE: &str = r#"format = 1
name = "Sample"

[symbols]
crabs = "0000:0020"

[records.crab]
x = { at = 0, type = "i8", plus = 1 }
away = { at = 1, type = "bool" }
since = { at = 2, type = "u16", only_if = "away" }

[records.node]
crab = { at = 0, type = "far", into = "crabs" }

[state]
grid = { at = "0000:0000", type = "u8[2][3]", strides = [1, 2] }
crabs = { at = "crabs+4", type = "crab[2]", strides = [-4] }
queue = { at = "ss:bp-2", type = "node", next = 4 }
noise = { at = "0000:0010", type = "u32", skip = "it is noise" }
"#;

fn read(profile: &Profile) -> Value {
    let mut memory = vec![0; 0x200];
    let mut put = |at: usize, bytes: &[u8]| memory[at..][..bytes.len()].copy_from_slice(bytes);
    put(0x100, &[1, 2, 3, 4, 5, 6]);
    put(0x120, &[0xFE, 1, 0x34, 0x12, 7, 0, 0xFF, 0xFF]);
    put(0x30, &[0x40, 0, 0, 0]);
    put(0x40, &[0x20, 0, 0x10, 0, 0x50, 0, 0, 0]);
    let registers = Registers { bp: 0x32, ..Registers::default() };
    View {
        state: &profile.state,
        memory: &memory,
        load_segment: 0x10,
        registers: &registers,
        skipped_too: false,
    }
    .read_state()
}

#[test]
fn fields_are_read_by_their_types() {
    let expected = json!({
        "grid": [[1, 3, 5], [2, 4, 6]],
        "crabs": [{"x": 8, "away": false, "since": null}, {"x": -1, "away": true, "since": 0x1234}],
        "queue": [{"crab": 1}, {"crab": null}],
    });
    assert_eq!(read(&parse("a.toml", SAMPLE).unwrap()), expected);
}

#[test]
fn case_and_line_ends_do_not_matter() {
    let messy = SAMPLE.to_uppercase().replace('\n', " \t\r\n");
    assert_eq!(read(&parse("", &messy).unwrap()), read(&parse("", SAMPLE).unwrap()));
}

#[test]
fn an_array_is_written_as_it_is_read() {
    let profile = parse("", SAMPLE).unwrap();
    let grid = &profile.state[0].kind;
    assert_eq!(grid.encode(&[1, 3, 5, 2, 4, 6]).unwrap(), [(0, 1), (2, 3), (4, 5), (1, 2), (3, 4), (5, 6)]);
    assert!(grid.encode(&[1; 5]).is_err() && grid.encode(&[1; 7]).is_err());
}

#[test]
fn a_fault_is_named_with_its_line() {
    let cases = [
        ("crabs+4", "crobs+4", "line 17: there is no symbol `crobs`"),
        ("crab[2]", "crob[2]", "line 17: there is no type `crob`"),
        ("strides = [1, 2]", "stride = 1", "line 16: unknown field `stride`"),
        ("u8[2][3]", "u8[9999][9999]", "line 16: a field may hold 262144 values"),
        ("only_if = \"away\"", "only_if = \"gone\"", "line 10: there is no field `gone`"),
        ("into = \"crabs\"", "into = \"crobs\"", "line 13: there is no field `crobs`"),
        ("name = \"Sample\"", "extends = \"doom\"", "line 2: there is no built-in profile `doom`"),
        ("format = 1", "format = 2\nnovelty = 1992-01-01", "this is format 2"),
        ("name = \"Sample\"", "name = 1992-01-01", "line 2: a profile holds no dates or times"),
        ("name = \"Sample\"", "name = 7", "line 2: invalid type: integer `7`, expected a string"),
        ("name = \"Sample\"", "name = ", "line 2: "),
        ("name = \"Sample\"", "levels = 0x100", "line 2: invalid value: integer `256`"),
        ("name = \"Sample\"", "levels = 99999999999999999999", "line 2: this number is too large"),
        ("name = \"Sample\"", "files = [\n\"a\",\ntrue]", "line 4: invalid type: boolean"),
        ("name = \"Sample\"", "step = { begin = \"0:0\" }", "line 2: missing field `end`"),
        ("name = \"Sample\"", "map = { order = \"up\" }", "line 2: unknown variant `up`"),
    ];
    for (good, bad, cause) in cases {
        let message = format!("{:#}", parse("a.toml", &SAMPLE.replace(good, bad)).err().unwrap());
        assert!(message.starts_with(&format!("a.toml: {cause}")), "{message}");
    }
}

#[test]
fn the_packed_state_is_the_state_whatever_memory_holds() {
    let profile = parse("", &format!("{SAMPLE}local = {{ at = \"ss:bp+8\", type = \"crab\" }}\n")).unwrap();
    let (mut memory, mut registers) = (vec![0; 0x200], Registers::default());
    for turn in 0..3 * memory.len() {
        memory[turn % 0x200] += 1;
        registers.bp = turn as u16 / 16;
        let (state, memory, registers) = (&profile.state[..], &memory[..], &registers);
        let view = View { state, memory, load_segment: 0x10, registers, skipped_too: false };
        let (packed, state) = (view.pack_state(), view.read_state());
        assert_eq!(packed.unpack(), state);
        for path in ["local.x", "crabs[1].x", "local.none", "none.x"] {
            assert_eq!(&path::unpack(&packed, path), path::get(&state, path));
        }
    }
}
