//! Puts a program in memory: its environment, its PSP and its relocated image.

use cpu::{Registers, flag};

use super::error::DosError;
use super::{Kernel, disk, fcb_names, layout, memory, psp, read_until};
use crate::address::FarPtr;
use crate::drive::{Name, Path};
use crate::exe::Executable;
use crate::service::CallContext;

/// A command tail is a length, a space, the arguments and a carriage return, in 128 bytes.
const MAX_ARGUMENTS: usize = 125;
pub(super) const MAX_ENVIRONMENT: u16 = 0x8000;
/// Room after the variables for a count of strings and the program's path.
const PATH_ROOM: usize = 83;

/// Why the first program cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    #[error("the program needs {needed} bytes of memory, and DOS has {free}")]
    TooLarge { needed: u32, free: u32 },
    #[error("the arguments take {0} bytes, and DOS has room for {MAX_ARGUMENTS}")]
    ArgumentsTooLong(usize),
}

/// What a parent hands to its child.
pub(super) struct ExecParameters {
    /// The segment of the variables to copy; 0 for the parent's own.
    pub environment: u16,
    pub path: Path,
    pub fcbs: [Vec<u8>; 2],
    pub tail: Vec<u8>,
}

/// The fewest and the most paragraphs that a program wants, with its PSP.
fn memory_wanted(program: &Executable) -> (u32, u32) {
    let prefix = u32::from(psp::PARAGRAPHS);
    let Some(header) = program.header() else {
        return (prefix + (program.image().len() as u32 + 2).div_ceil(16), u32::MAX);
    };
    let with = |extra: u16| prefix + header.image_paragraphs + u32::from(extra);
    let most = if header.max_extra == 0 { u32::MAX } else { with(header.max_extra.max(header.min_extra)) };
    (with(header.min_extra), most)
}

/// Copies the image to `segment`, and adds `base` to each segment that it mentions.
pub(super) fn place_image(call: &mut CallContext, program: &Executable, segment: u16, base: u16) {
    let start = FarPtr::new(segment, 0).linear();
    call.write_linear(start, program.image());

    let Some(header) = program.header() else { return };
    // DOS loads whole pages. Files from the first linkers, which always gave 4 as the last page's size, rely on it.
    let rest_of_page = (header.image_paragraphs as usize * 16).saturating_sub(program.image().len());
    call.write_linear(
        start + program.image().len() as u32,
        &header.trailing[..rest_of_page.min(header.trailing.len())],
    );
    for entry in &header.relocations {
        let at = FarPtr::new(segment.wrapping_add(entry.segment), entry.offset);
        let relocated = call.read16(at).wrapping_add(base);
        call.write16(at, relocated);
    }
}

/// Where a program's image goes in the memory from the segment of its PSP to `end`.
pub(super) fn image_segment(program: &Executable, psp: u16, end: u16) -> u16 {
    match program.header() {
        // DOS looks only at the maximum in deciding to load a program as high as it can go.
        Some(header) if header.max_extra == 0 => end.wrapping_sub(header.image_paragraphs as u16),
        _ => psp.wrapping_add(psp::PARAGRAPHS),
    }
}

/// The path that the first program is told it has.
fn own_path(name: &str) -> Path {
    Path::new(name).unwrap_or_else(|| Path::default().join(Name::alias(name, 1)))
}

impl Kernel {
    pub(super) fn start_first_program(
        &mut self,
        call: &mut CallContext,
        program: &Executable,
        args: &[u8],
    ) -> Result<(), LoadError> {
        if args.len() > MAX_ARGUMENTS {
            return Err(LoadError::ArgumentsTooLong(args.len()));
        }
        let text = if args.is_empty() { Vec::new() } else { [b" ", args].concat() };
        let tail = [&[text.len() as u8], &text[..], b"\r"].concat();
        let (path, fcbs) = (own_path(program.name()), fcb_names::from_arguments(args));
        let launch = ExecParameters { environment: 0, path, fcbs, tail };
        let loaded = self.load(call, program, &launch);
        (call.regs, self.load_segment) = loaded.map_err(|_| LoadError::TooLarge {
            needed: memory_wanted(program).0 * 16,
            free: u32::from(memory::largest_free(call).unwrap_or(0)) * 16,
        })?;
        Ok(())
    }

    /// Makes the program the running process. Returns the registers that it starts with, and its load segment.
    pub(super) fn load(
        &mut self,
        call: &mut CallContext,
        program: &Executable,
        launch: &ExecParameters,
    ) -> Result<(Registers, u16), DosError> {
        let environment = self.copy_environment(call, launch)?;
        let (least, most) = memory_wanted(program);
        let size = u32::from(memory::largest_free(call)?).min(most) as u16;
        if u32::from(size) < least {
            memory::free(call, environment)?;
            return Err(DosError::OutOfMemory);
        }
        let child = self.allocate(call, size)?;
        memory::set_owner(call, child, child)?;
        memory::set_owner(call, environment, child)?;

        psp::build(call, child, child + size, self.psp, environment);
        self.inherit_handles(call, child);
        for (offset, fcb) in psp::FCBS.into_iter().zip(&launch.fcbs) {
            call.write_bytes(FarPtr::new(child, offset), fcb);
        }
        (self.psp, self.dta) = (child, FarPtr::new(child, psp::COMMAND_TAIL));
        call.write_bytes(self.dta, &launch.tail);

        let segment = image_segment(program, child, child + size);
        place_image(call, program, segment, segment);
        let (entry, stack) = match program.header() {
            Some(header) => [header.entry, header.stack]
                .map(|at| FarPtr::new(segment.wrapping_add(at.segment), at.offset))
                .into(),
            None => {
                // A RET pops this zero, and so jumps to the INT 20h at the start of the PSP.
                let stack = FarPtr::new(child, ((u32::from(size) * 16).min(0x1_0000) - 2) as u16);
                call.write16(stack, 0);
                (FarPtr::new(child, psp::SIZE), stack)
            }
        };
        let bad_drives = launch.fcbs.each_ref().map(|fcb| if disk::exists(fcb[0]) { 0 } else { 0xFF });
        Ok((first_registers(child, entry, stack, u16::from_le_bytes(bad_drives)), segment))
    }

    fn copy_environment(&mut self, call: &mut CallContext, launch: &ExecParameters) -> Result<u16, DosError> {
        let source = match launch.environment {
            0 => call.read16(FarPtr::new(self.psp, psp::ENVIRONMENT)),
            given => given,
        };
        let mut block = Vec::new();
        while source != 0 && call.read8(FarPtr::new(source, block.len() as u16)) != 0 {
            let used = block.len() as u16;
            block.extend(
                read_until(call, FarPtr::new(source, used), 0, MAX_ENVIRONMENT - used)
                    .ok_or(DosError::InvalidEnvironment)?,
            );
            block.push(0);
        }
        // Programs find the path by looking for two zeros, even when there are no variables.
        block.resize(block.len().max(1) + 1, 0);
        let path = [&[1, 0][..], b"C:\\", &launch.path.bytes(), &[0]].concat();
        // BLASTER comes out of the spare room, so that programs have the same addresses with and without sound cards.
        let room = PATH_ROOM - layout::blaster(call).len();
        let segment = self.allocate(call, (block.len() + room.max(path.len())).div_ceil(16) as u16)?;
        call.write_bytes(FarPtr::new(segment, 0), &[block, path].concat());
        Ok(segment)
    }
}

/// The registers with which a program starts. Only AX and the segments are documented. The rest are what MS-DOS
/// happens to leave, which DOSBox copies and small programs rely on.
fn first_registers(psp: u16, entry: FarPtr, stack: FarPtr, ax: u16) -> Registers {
    Registers {
        ax,
        bx: ax,
        cx: 0x00FF,
        dx: psp,
        si: entry.offset,
        di: stack.offset,
        bp: 0x091C,
        sp: stack.offset,
        cs: entry.segment,
        ds: psp,
        es: psp,
        ss: stack.segment,
        ip: entry.offset,
        flags: 0xF002 | flag::INTERRUPT,
    }
}
