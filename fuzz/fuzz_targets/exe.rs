//! Any file is refused, or reads the same after it has been written out again.
#![no_main]

use dos::exe::Executable;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(program) = Executable::parse("A.COM", file) else { return };
    if let Some(written) = program.to_mz() {
        let again = Executable::parse_as_is("A.EXE", &written).unwrap();
        assert!(again.image().starts_with(program.image()));
        assert_eq!(again.relocation_count(), program.relocation_count());
    }
});
