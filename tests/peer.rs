//! Rewrites in other processes.

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{Ran, Sandbox, has_tool, project_file};

pub fn trials() -> Vec<Trial> {
    crate::trials![if has_tool("python3");
        the_python_example_agrees_with_the_demo,
        a_fault_is_found_and_shrunk_on_any_number_of_threads,
        frames_and_tones_are_compared,
        a_broken_peer_gets_a_clear_error,
    ]
}

fn the_python_example_agrees_with_the_demo() {
    let against = format!("--json --against \"python3 '{}'\"", project_file("examples/firefly.py"));
    let result = Sandbox::new().godmom(&format!("demo --headless {against}")).exits(0).json();
    assert_eq!((&result["finished"], &result["not_compared"]), (&json!([1]), &json!(["pixels", "sound"])));
    assert_eq!(
        Sandbox::new().godmom(&format!("fuzz --demo --steps 3000 {against}")).exits(0).json()["steps"],
        3000
    );
}

fn a_fault_is_found_and_shrunk_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let example = std::fs::read_to_string(project_file("examples/firefly.py")).unwrap();
    sandbox.write(
        "examples/faulty.py",
        example.replace(
            "10 if tile == SPARK",
            "11 if tile == SPARK and self.score == 30 else 10 if tile == SPARK",
        ),
    );
    sandbox.write(
        "harness/demo/assets/mazes.txt",
        std::fs::read(project_file("harness/demo/assets/mazes.txt")).unwrap(),
    );
    let fuzz = |threads| {
        let options = "--steps 6000 --json --out out --against 'python3 examples/faulty.py'";
        let result = sandbox.godmom(&format!("fuzz --demo --threads {threads} {options}")).exits(1).json();
        (result, String::from_utf8(sandbox.read("out/1/difference.keys")).unwrap())
    };
    let (result, script) = fuzz(1);
    assert_eq!(fuzz(3), (result.clone(), script.clone()));
    assert!(script.lines().count() <= 9, "{script}");

    let repeat = result["reports"][0]["repeat"].as_str().unwrap().strip_prefix("godmom ").unwrap();
    let field = &sandbox.godmom(&format!("{repeat} --json")).exits(1).json()["diverged"]["fields"][0];
    assert_eq!(field, &json!({"field": "score", "original": 40, "rewrite": 41, "before": 30}));
}

/// Runs the demo against a Python program.
fn against(source: &str) -> Ran {
    let sandbox = Sandbox::new();
    let stateless: String = demo::profile().lines().map(skip_field).collect();
    sandbox.write("peer.py", source).write("a.toml", stateless).write("a.keys", "down Left\nsteps 20");
    sandbox.godmom(
        "demo --headless --json --script a.keys --profile a.toml --timeout 2 --against 'python3 -u peer.py'",
    )
}

/// A line of a profile, with any field on it marked as not compared.
fn skip_field(line: &str) -> String {
    let is_field = line.contains("at = \"") && line.contains("type = ") && !line.contains("skip");
    format!("{}\n", if is_field { line.replace(" }", ", skip = 'test' }") } else { line.to_owned() })
}

fn frames_and_tones_are_compared() {
    let peer = |reports: &str, extra: &str| {
        let greeting =
            format!("import base64, json\ninput(); print(json.dumps({{'reports': ['{reports}']}}))");
        let turn = format!("input(); print(json.dumps({{'point': point, 'state': {{}}, {extra}}}))");
        against(&format!("{greeting}\nfor point in ['end', 'begin'] * 20: {turn}")).exits(1).json()["diverged"].take()
    };
    let black =
        "'frame': dict(width=320, height=200, palette=[], pixels=base64.b64encode(bytes(64000)).decode())";
    assert_eq!(peer("pixels", black)["kind"], "pixels");
    assert_eq!(peer("sound", "'tones': [7, None]")["fields"][0]["rewrite"], json!([7, null]));
}

fn a_broken_peer_gets_a_clear_error() {
    let greets = "input(); print('{\"reports\": [\"pixels\"]}'); input()\n";
    let cases = [
        ("raise SystemExit(3)".to_owned(), "ended (exit status: 3) without answering"),
        ("import time; time.sleep(60)".to_owned(), "gave no answer in 2 seconds"),
        ("print('Hello'); input(); input()".to_owned(), "answered `Hello`"),
        (format!("{greets}print('{{\"error\": \"no such level\"}}')"), "says: \"no such level\""),
        (format!("{greets}print('{{\"point\": \"end\"}}')"), "without a `state`"),
        (format!("{greets}print('{{\"point\": \"end\", \"state\": {{}}}}')"), "no `frame`"),
    ];
    for (source, cause) in cases {
        against(&source).fails(2, &["`python3 -u peer.py`", cause]);
    }
    Sandbox::new().godmom("demo --headless --against ./nothing").fails(2, &["cannot start `./nothing`"]);
}
