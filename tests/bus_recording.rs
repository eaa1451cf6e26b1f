//! The 8088 and the IBM PC's wait states against a recording of a real PC's bus.
//!
//! The recording is `bus_sniffer/captures/area5150/area5150_lake_effect_final_02.sr` in dbalsom/marty_tools, by Daniel
//! Balsom. `GODMOM_BUS_RECORDING` names it. It has the pins of every clock, but no registers and no memory. So the CPU is
//! given the recorded bytes in their order, whatever addresses it asks for, and its registers soon hold the real values.

mod pins;
mod replay;

use std::io::Read;

use libtest_mimic::Trial;

const VARIABLE: &str = "GODMOM_BUS_RECORDING";

pub fn trials() -> Vec<Trial> {
    crate::trials![if std::env::var_os(VARIABLE).is_some(); the_8088_takes_the_recorded_clocks]
}

fn the_8088_takes_the_recorded_clocks() {
    let file = std::fs::File::open(std::env::var_os(VARIABLE).unwrap()).unwrap();
    let mut samples = Vec::new();
    zip::ZipArchive::new(file).unwrap().by_name("logic-1-1").unwrap().read_to_end(&mut samples).unwrap();
    let totals = replay::replay(&pins::Recording::decode(&samples));
    println!("{totals}");
    // `docs/guide/ibm-pc.md` explains each of these.
    let clocks: Vec<u64> = totals.differences.iter().map(|difference| difference.clock).collect();
    assert_eq!((totals.instructions, &clocks[..]), (33_136, &[647, 729, 904, 1022, 408_229][..]));
}
