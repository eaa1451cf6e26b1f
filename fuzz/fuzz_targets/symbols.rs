//! Any file is refused, or gives symbols that a profile can hold.
#![no_main]

use dos::exe::Executable;
use godmom_core::profile::Profile;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let program = Executable::parse("A.COM", &[0xC3]).unwrap();
    let Ok(symbols) = godmom_map::symbols::read(file, &program) else { return };
    let lines: String = symbols.iter().map(|(name, at)| format!("{name} = \"{at}\"\n")).collect();
    let profile = Profile::parse("the file", &format!("format = 1\n[symbols]\n{lines}"), &[]).unwrap();
    assert_eq!(profile.symbols.len(), symbols.len());
});
