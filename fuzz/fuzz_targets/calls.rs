//! Any text is a record of calls, or is refused with a message that names the file.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read = calls::record::read("the file", text)
        .and_then(|(_, mut calls)| calls.try_for_each(|it| it.map(drop)));
    if let Err(error) = read {
        assert!(format!("{error:#}").contains("the file"), "{error:#}");
    }
});
