//! The container of traces and save states: CBOR entries in one deflate stream, cut into checksummed blocks.
//! The layout is in `docs/guide/formats.md`.
//!
//! It reads and writes only through the reader or writer that it is given.

use std::io::{BufRead, BufReader, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::read_limited;

const PROLOGUE_BYTES: usize = 16;
const TRAILER: &[u8; 8] = b"\xFFTHE END";
/// The bit in a block's length word that marks the last block of a file.
const LAST_BLOCK: u32 = 1 << 31;
/// An empty final block, which may follow any flush of a deflate stream (RFC 1951, 3.2.4).
const DEFLATE_END: [u8; 5] = [0x01, 0x00, 0x00, 0xFF, 0xFF];
pub const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_ENTRY_BYTES: u64 = 256 << 20;

/// Identifies one kind of archive: a trace or a save state.
#[derive(Clone, Copy)]
pub struct ArchiveFormat {
    /// What messages call it.
    pub name: &'static str,
    pub magic: &'static [u8; 8],
    /// The version that is written, and the newest that is read.
    pub version: u32,
}

/// The CRC-32 of `bytes`, continued from the checksum of all earlier bytes. Chaining reveals blocks that were
/// dropped or swapped.
fn checksum(earlier: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(earlier);
    hasher.update(bytes);
    hasher.finalize()
}

/// Writes an archive entry by entry.
pub struct ArchiveWriter<W> {
    sink: W,
    deflate: DeflateEncoder<Vec<u8>>,
    crc: u32,
    written: u64,
}

impl<W: Write> ArchiveWriter<W> {
    pub fn new(sink: W, format: ArchiveFormat) -> Result<ArchiveWriter<W>> {
        let deflate = DeflateEncoder::new(Vec::new(), Compression::default());
        let mut writer = ArchiveWriter { sink, deflate, crc: 0, written: 0 };
        writer.write_with_checksum(&[&format.magic[..], &format.version.to_le_bytes()].concat())?;
        Ok(writer)
    }

    pub fn push(&mut self, entry: &impl Serialize) -> Result<()> {
        let mut bytes = Vec::new();
        ciborium::into_writer(entry, &mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_ENTRY_BYTES,
            "an entry is larger than the limit of {MAX_ENTRY_BYTES} bytes"
        );
        Ok(self.deflate.write_all(&bytes)?)
    }

    /// Writes the entries so far as a complete block, which stays readable even if this process is then killed.
    pub(crate) fn end_block(&mut self) -> Result<()> {
        self.write_block(0)
    }

    pub fn finish(mut self) -> Result<W> {
        self.write_block(LAST_BLOCK)?;
        self.sink.write_all(TRAILER)?;
        Ok(self.sink)
    }

    fn write_block(&mut self, flag: u32) -> Result<()> {
        self.deflate.flush()?;
        let payload = std::mem::take(self.deflate.get_mut());
        self.write_with_checksum(&(u32::try_from(payload.len())? | flag).to_le_bytes())?;
        self.write_with_checksum(&payload)
    }

    fn write_with_checksum(&mut self, bytes: &[u8]) -> Result<()> {
        self.crc = checksum(self.crc, bytes);
        let checksummed = [bytes, &self.crc.to_le_bytes()].concat();
        self.written += checksummed.len() as u64;
        ensure!(self.written <= MAX_FILE_BYTES, "it has reached the limit of {MAX_FILE_BYTES} bytes");
        Ok(self.sink.write_all(&checksummed)?)
    }
}

/// An archive that has been read: the compressed data of all its complete blocks, with their checksums verified.
pub struct Archive {
    deflated: Vec<u8>,
    pub version: u32,
    /// Whether the file stops before its last block.
    pub cut: bool,
}

impl Archive {
    pub fn read(mut source: impl Read, format: ArchiveFormat) -> Result<Archive> {
        let mut prologue = Vec::new();
        source.by_ref().take(PROLOGUE_BYTES as u64).read_to_end(&mut prologue)?;
        ensure!(prologue.starts_with(format.magic), "this is not a godmom {}", format.name);
        let mut reader = ChecksumReader { rest: &prologue, crc: 0, offset: 0 };
        let opening =
            reader.next(PROLOGUE_BYTES - 4)?.context("the file is cut off before anything in it")?;
        let version = u32::from_le_bytes(opening[format.magic.len()..].try_into()?);
        let ArchiveFormat { name, version: newest, .. } = format;
        ensure!(
            version <= newest,
            "this {name} is of format {version}, newer than this release reads ({newest})"
        );

        let body = read_limited(source, MAX_FILE_BYTES)?;
        let mut reader = ChecksumReader { rest: &body, ..reader };
        let mut deflated = Vec::new();
        let mut cut = true;
        while cut && let Some((payload, last)) = reader.next_block()? {
            deflated.extend(payload);
            cut = !last;
        }
        // A file that has lost bytes in the middle also seems to end early. Unlike one that was cut off, it still
        // ends with the trailer.
        if if cut { body.ends_with(TRAILER) } else { !TRAILER.starts_with(reader.rest) } {
            bail!("the file is damaged after byte {}: it does not end as it should", reader.offset);
        }
        deflated.extend(DEFLATE_END);
        Ok(Archive { deflated, version, cut })
    }

    pub fn entries(&self) -> Entries<'_> {
        Entries(BufReader::new(DeflateDecoder::new(&self.deflated)))
    }
}

/// Reads runs of bytes that are each followed by a checksum, and verifies those.
struct ChecksumReader<'a> {
    rest: &'a [u8],
    crc: u32,
    offset: usize,
}

impl<'a> ChecksumReader<'a> {
    /// The next `length` bytes, or `None` if the file ends before their checksum does.
    fn next(&mut self, length: usize) -> Result<Option<&'a [u8]>> {
        let Some((bytes, rest)) = self.rest.split_at_checked(length) else { return Ok(None) };
        let Some((stored, rest)) = rest.split_first_chunk() else { return Ok(None) };
        let (crc, end) = (checksum(self.crc, bytes), self.offset + length + stored.len());
        ensure!(
            crc == u32::from_le_bytes(*stored),
            "the file is damaged: bytes {} to {end} fail their checksum",
            self.offset
        );
        *self = ChecksumReader { rest, crc, offset: end };
        Ok(Some(bytes))
    }

    /// The next block's payload, and whether it is the last block. The length has a checksum of its own, so that a
    /// damaged length is not mistaken for a file that was cut off.
    fn next_block(&mut self) -> Result<Option<(&'a [u8], bool)>> {
        let Some(length) = self.next(4)? else { return Ok(None) };
        let length = u32::from_le_bytes(length.try_into()?);
        Ok(self.next((length & !LAST_BLOCK) as usize)?.map(|payload| (payload, length & LAST_BLOCK != 0)))
    }
}

/// Decompresses and decodes an archive's entries in order.
pub struct Entries<'a>(BufReader<DeflateDecoder<&'a [u8]>>);

/// The bytes of an archive that has just one entry.
pub fn write_single(format: ArchiveFormat, entry: &impl Serialize) -> Result<Vec<u8>> {
    // Such an archive may be written every second, so speed matters more than size.
    let deflate = DeflateEncoder::new(Vec::new(), Compression::fast());
    let mut writer = ArchiveWriter { deflate, ..ArchiveWriter::new(Vec::new(), format)? };
    writer.push(entry)?;
    writer.finish()
}

/// The entry of an archive that [`write_single`] wrote.
pub fn read_single<T: DeserializeOwned>(file: &[u8], format: ArchiveFormat) -> Result<T> {
    Archive::read(file, format)?.entries().next()?.context("the file is cut off")
}

impl Entries<'_> {
    pub(crate) fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        if self.0.fill_buf().context("the file is damaged")?.is_empty() {
            return Ok(None);
        }
        let entry = ciborium::from_reader(self.0.by_ref().take(MAX_ENTRY_BYTES));
        entry.map(Some).map_err(|error| match error {
            ciborium::de::Error::Semantic(_, cause) => anyhow!("an entry cannot be read: {cause:.200}"),
            _ => anyhow!("an entry is damaged, or larger than the limit of {MAX_ENTRY_BYTES} bytes"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: ArchiveFormat = ArchiveFormat { name: "list", magic: b"TESTLIST", version: 3 };

    /// Five blocks of two entries.
    fn sample(format: ArchiveFormat) -> Vec<u8> {
        let mut writer = ArchiveWriter::new(Vec::new(), format).unwrap();
        for entry in 0..10 {
            writer.push(&(entry * 1000)).unwrap();
            if entry % 2 == 1 && entry < 9 {
                writer.end_block().unwrap();
            }
        }
        writer.finish().unwrap()
    }

    fn read(bytes: &[u8]) -> Result<(Vec<u32>, bool)> {
        let archive = Archive::read(bytes, FORMAT)?;
        let mut entries = archive.entries();
        Ok((std::iter::from_fn(|| entries.next().transpose()).collect::<Result<_>>()?, archive.cut))
    }

    #[test]
    fn every_cut_is_readable_up_to_its_last_whole_block() {
        let file = sample(FORMAT);
        let all: Vec<u32> = (0..10).map(|entry| entry * 1000).collect();
        let mut counts = Vec::new();
        for length in PROLOGUE_BYTES..=file.len() {
            let (entries, cut) = read(&file[..length]).unwrap();
            assert!(all.starts_with(&entries));
            assert_eq!(cut, entries != all);
            counts.push(entries.len());
        }
        counts.dedup();
        assert_eq!(counts, [0, 2, 4, 6, 8, 10]);
    }

    #[test]
    fn every_flipped_bit_is_refused() {
        let file = sample(FORMAT);
        for bit in 0..file.len() * 8 {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(read(&damaged).is_err(), "bit {bit}");
        }
    }

    #[test]
    fn missing_or_added_bytes_are_damage() {
        let file = sample(FORMAT);
        let body_end = file.len() - TRAILER.len();
        for (from, to) in
            (PROLOGUE_BYTES..body_end).flat_map(|from| (from + 1..=body_end).map(move |to| (from, to)))
        {
            let error = read(&[&file[..from], &file[to..]].concat()).unwrap_err();
            assert!(error.to_string().contains("damaged"), "{from}..{to}: {error}");
        }
        assert!(read(&[&file[..], b"\n"].concat()).unwrap_err().to_string().contains("damaged"));
    }

    #[test]
    fn newer_and_foreign_files_are_named_as_such() {
        let refusal = |format| read(&sample(format)).unwrap_err().to_string();
        assert_eq!(
            refusal(ArchiveFormat { version: 4, ..FORMAT }),
            "this list is of format 4, newer than this release reads (3)"
        );
        assert_eq!(refusal(ArchiveFormat { magic: b"ANOTHER!", ..FORMAT }), "this is not a godmom list");
        assert!(read(&sample(ArchiveFormat { version: 2, ..FORMAT })).is_ok());
    }
}
