//! Any text is a script, or is refused with a message that names the file.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = godmom_core::script::Script::parse("the file", text) {
        assert!(format!("{error:#}").contains("the file"), "{error:#}");
    }
});
