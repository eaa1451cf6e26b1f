//! Takes traces apart and puts them together again, from the manual's description of the format alone.

use std::io::{Read, Write};

use ciborium::Value;

const LAST_BLOCK: u32 = 1 << 31;

pub struct Trace {
    pub version: u32,
    pub header: Value,
    pub records: Vec<Value>,
}

impl Trace {
    pub fn parse(file: &[u8]) -> Trace {
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap());
        let (mut at, mut deflated, mut is_last) = (16, Vec::new(), false);
        while !is_last {
            let length = (word(at) & !LAST_BLOCK) as usize;
            is_last = word(at) & LAST_BLOCK != 0;
            deflated.extend(&file[at + 8..][..length]);
            at += length + 12;
        }
        deflated.extend([1, 0, 0, 0xFF, 0xFF]);
        let mut bytes = Vec::new();
        flate2::read::DeflateDecoder::new(&deflated[..]).read_to_end(&mut bytes).unwrap();
        let mut rest = &bytes[..];
        let mut entries =
            std::iter::from_fn(|| (!rest.is_empty()).then(|| ciborium::from_reader(&mut rest).unwrap()));
        Trace { version: word(8), header: entries.next().unwrap(), records: entries.collect() }
    }

    /// The file, with `more` bytes of CBOR after the records. Unless it is `whole`, it is cut short there.
    pub fn build(&self, more: &[u8], whole: bool) -> Vec<u8> {
        let mut deflate = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
        for entry in [&self.header].into_iter().chain(&self.records) {
            ciborium::into_writer(entry, &mut deflate).unwrap();
        }
        deflate.write_all(more).unwrap();
        deflate.flush().unwrap();
        let payload = deflate.get_ref();
        let length = payload.len() as u32 | if whole { LAST_BLOCK } else { 0 };
        let (mut file, mut crc) = (Vec::new(), crc32fast::Hasher::new());
        for part in
            [&[b"GODMOM-T", &self.version.to_le_bytes()[..]].concat(), &length.to_le_bytes()[..], payload]
        {
            crc.update(part);
            file.extend([part, &crc.clone().finalize().to_le_bytes()].concat());
        }
        file.extend(whole.then_some(b"\xFFTHE END").into_iter().flatten());
        file
    }

    pub fn file(&self) -> Vec<u8> {
        self.build(&[], true)
    }

    /// The record where this step ends.
    pub fn step(&mut self, number: usize) -> &mut Value {
        self.records.iter_mut().filter(|record| has(record, "state")).nth(number - 1).unwrap()
    }
}

pub fn has(map: &Value, key: &str) -> bool {
    map.as_map().unwrap().iter().any(|(name, _)| name.as_text() == Some(key))
}

pub fn member<'a>(map: &'a mut Value, key: &str) -> &'a mut Value {
    let members = map.as_map_mut().unwrap();
    &mut members
        .iter_mut()
        .find(|(name, _)| name.as_text() == Some(key))
        .unwrap_or_else(|| panic!("no {key}"))
        .1
}
