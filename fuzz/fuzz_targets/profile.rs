//! Any text is a profile, or is refused with a message that names the file.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = godmom::fuzzing::parse_profile("the file", text) {
        assert!(format!("{error:#}").contains("the file"), "{error:#}");
    }
});
