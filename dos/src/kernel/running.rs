//! Which program is running, as its PSP and its environment tell. This is for tools, and changes nothing.

use cpu::{Memory, linear};

use super::loader::{MAX_ENVIRONMENT, image_segment};
use super::{Kernel, psp};
use crate::code_page;
use crate::drive::Path;
use crate::exe::Executable;

/// A program that DOS has loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub path: Path,
    psp: u16,
    /// The segment after the memory that it was given.
    end: u16,
}

impl Process {
    /// The segment at which its image starts. `program` is its file.
    pub fn load_segment(&self, program: &Executable) -> u16 {
        image_segment(program, self.psp, self.end)
    }

    /// The linear address of its first instruction.
    pub fn entry(&self, program: &Executable) -> u32 {
        let (segment, offset) = program.header().map_or((0, 0), |it| (it.entry.segment, it.entry.offset));
        linear(self.load_segment(program).wrapping_add(segment), offset)
    }
}

impl Kernel {
    /// `None` if the program has overwritten the path that follows its environment's variables.
    pub(crate) fn process(&self, memory: &Memory) -> Option<Process> {
        let word = |offset| {
            memory[linear(self.psp, offset) as usize..].first_chunk().copied().map(u16::from_le_bytes)
        };
        let environment = &memory[linear(word(psp::ENVIRONMENT)?, 0) as usize..];
        let variables =
            environment.windows(4).take(MAX_ENVIRONMENT.into()).position(|bytes| bytes == [0, 0, 1, 0])?;
        let text = environment[variables + 4..].iter().take_while(|&&byte| byte != 0);
        let path = Path::new(&text.map(|&byte| code_page::decode(byte)).collect::<String>())?;
        Some(Process { path, psp: self.psp, end: word(psp::MEMORY_END)? })
    }
}
