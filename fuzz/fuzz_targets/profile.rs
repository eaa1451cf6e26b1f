//! Any text is a profile, or is refused with a message that names the file.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = godmom_core::profile::Profile::parse("the file", text, &[&demo::Demo]) {
        assert!(format!("{error:#}").contains("the file"), "{error:#}");
    }
});
