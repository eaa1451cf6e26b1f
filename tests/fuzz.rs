//! `fuzz`, on the built-in program.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::Sandbox;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_seed_gives_one_result,
        shards_share_out_the_steps,
        the_twin_follows_a_slow_original,
        a_corpus_is_kept_and_built_on,
        a_bad_corpus_file_is_named,
    ]
}

fn fuzz(options: &str) -> Value {
    Sandbox::new().godmom(&format!("fuzz --demo --json {options}")).exits(0).json()
}

fn a_seed_gives_one_result() {
    let result = fuzz("--seed 3 --steps 6000 --threads 1");
    assert_eq!(result, fuzz("--seed 3 --steps 6000 --threads 4"));
    assert_eq!([&result["steps"], &result["levels"], &result["generated_levels"]], [6000, 4, 2]);
    let coverage = |result: &Value| result["rule_coverage"].as_f64().unwrap();
    assert!(coverage(&result) > 0.9 && coverage(&fuzz("--steps 4")) < 0.7, "{result}");
}

fn shards_share_out_the_steps() {
    let steps = |shard| fuzz(&format!("--steps 1001 --shard {shard}/4"))["steps"].as_u64().unwrap();
    assert_eq!((1..=4).map(steps).sum::<u64>(), 1001);
}

fn the_twin_follows_a_slow_original() {
    assert_eq!(fuzz("--steps 1200 --mhz 0.5")["divergences"], 0);
}

/// The names of the files in the sandbox's folder `kept`.
fn corpus_files(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("kept")).unwrap();
    entries.map(|entry| format!("kept/{}", entry.unwrap().file_name().display())).collect()
}

fn a_corpus_is_kept_and_built_on() {
    let fuzz = |sandbox: &Sandbox, options| {
        sandbox.godmom(&format!("fuzz --demo --json --corpus kept {options}")).exits(0).json()
    };
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    let first = fuzz(&sandboxes[0], "--steps 1500 --threads 1");
    assert_eq!(first, fuzz(&sandboxes[1], "--steps 1500 --threads 3"));
    assert_eq!(corpus_files(&sandboxes[0]), corpus_files(&sandboxes[1]));
    assert!(first["corpus"]["read"] == 0 && first["corpus"]["added"].as_u64() > Some(5), "{first}");

    let second = fuzz(&sandboxes[0], "--steps 1500 --seed 2");
    assert_eq!([&second["corpus"]["read"], &second["steps"]], [&first["corpus"]["added"], &1500.into()]);
    assert_eq!(corpus_files(&sandboxes[0]).len(), 2);
}

fn a_bad_corpus_file_is_named() {
    let (sandbox, command) = (Sandbox::new(), "fuzz --demo --steps 60 --corpus kept");
    sandbox.godmom(command).exits(0);
    let name = corpus_files(&sandbox).remove(0);
    let file = sandbox.read(&name);
    let damaged = [&file[..40], &[!file[40]], &file[41..]].concat();
    for (bytes, cause) in
        [(&b"text"[..], "not a godmom corpus file"), (&file[..40], "cut off"), (&damaged, "damaged")]
    {
        sandbox.write(&name, bytes);
        sandbox.godmom(command).fails(2, &[&name[5..], cause]);
    }
}
