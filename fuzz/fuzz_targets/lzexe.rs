//! Any file with LZEXE's signature is refused, or unpacks to a sound executable within the limit.
#![no_main]

use dos::exe::{Executable, MAX_IMAGE_SIZE};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(plain) = Executable::parse_as_is("A.EXE", file).and_then(|packed| packed.unpack()) else { return };
    assert!(plain.image().len() <= MAX_IMAGE_SIZE);
    let again = Executable::parse_as_is("A.EXE", &plain.to_mz().unwrap()).unwrap();
    assert!(again.image() == plain.image());
});
