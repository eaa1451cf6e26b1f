//! Memory for machine code. No page is ever writable and executable at once.

use std::io;

use memmap2::{Advice, Mmap, MmapMut};

/// One huge page. The code that a game runs in one frame is spread over more small pages than the host's TLB holds.
const CHUNK_BYTES: usize = 2 << 20;
/// Host processors fetch from aligned lines, so a jump to the start of one is quickest.
const ALIGNMENT: usize = 32;

#[derive(Default)]
pub(super) struct Arena {
    chunks: Vec<Mmap>,
    /// The bytes that are taken in the last chunk.
    used: usize,
}

impl Arena {
    /// Returns the address of a copy of `code`. After an error, earlier code may be gone.
    pub fn add(&mut self, code: &[u8]) -> io::Result<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        let (mut chunk, start) = match self.chunks.pop_if(|last| start + code.len() <= last.len()) {
            Some(last) => (last.make_mut()?, start),
            None => (new_chunk(CHUNK_BYTES.max(code.len()))?, 0),
        };
        self.used = start + code.len();
        chunk[start..self.used].copy_from_slice(code);
        let address = chunk[start..].as_ptr().expose_provenance();
        self.chunks.push(chunk.make_exec()?);
        Ok(address)
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.chunks.len() * CHUNK_BYTES
    }
}

fn new_chunk(bytes: usize) -> io::Result<MmapMut> {
    let chunk = MmapMut::map_anon(bytes)?;
    // A system without huge pages refuses this, which costs only speed.
    _ = chunk.advise(Advice::HugePage);
    Ok(chunk)
}
