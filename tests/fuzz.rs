//! `fuzz`, on the built-in program.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::Sandbox;

pub fn trials() -> Vec<Trial> {
    crate::trials![a_seed_gives_one_result, shards_share_out_the_steps, the_twin_follows_a_slow_original]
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
