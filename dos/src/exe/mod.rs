//! DOS programs as files: .COM images, MZ executables, those packed by LZEXE, and batch files.

mod lzexe;
mod mz;
pub(crate) mod shell;
#[cfg(test)]
mod tests;

pub(crate) use mz::{MzHeader, has_signature};

/// The most bytes that a load image may have, packed or unpacked: all that an 8086 can address.
pub const MAX_IMAGE_SIZE: usize = 1 << 20;
/// A .COM file shares one segment with its PSP and the word that DOS pushes.
const MAX_COM_SIZE: usize = 0x1_0000 - 0x100 - 2;

/// Why a file is not a program that can be loaded or unpacked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExeError {
    #[error("the file is empty")]
    Empty,
    #[error("not a DOS executable: it does not start with MZ, and is not named .COM or .BAT")]
    NotMz,
    #[error("not a DOS program: it does not start with MZ, and {0} bytes are too many for a .COM file")]
    ComTooLarge(usize),
    #[error("the file is cut off: its header needs {needed} bytes, and the file has {size}")]
    HeaderPastEnd { needed: usize, size: usize },
    #[error("the file is cut off: its relocation table ends at byte {needed}, and the file has {size}")]
    RelocationsPastEnd { needed: usize, size: usize },
    #[error("the file is cut off: its header promises {needed} bytes, and the file has {size}")]
    ImageCutOff { needed: usize, size: usize },
    #[error("the header is damaged: it leaves no room for a program")]
    NoImage,
    #[error("the program is larger than the limit of {MAX_IMAGE_SIZE} bytes")]
    TooLarge,
    #[error("not packed by LZEXE 0.90 or 0.91")]
    NotLzexe,
    #[error("the LZEXE data is damaged: {0}")]
    Damaged(&'static str),
}

/// A program that is ready to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    name: String,
    /// `None` for a .COM file.
    header: Option<MzHeader>,
    image: Vec<u8>,
    /// The image is then COMMAND.COM's, which reads the batch file from the drive.
    is_batch_file: bool,
}

impl Executable {
    /// Reads a program, and unpacks it if it starts with an LZEXE stub that is known byte for byte. Any other
    /// packed program is left to its own stub.
    ///
    /// `file_name` is where the program believes it lies on drive C:, such as `GAME.EXE` or `BIN\TOOL.COM`.
    pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Self, ExeError> {
        let program = Self::parse_as_is(file_name, bytes)?;
        if program.has_known_lzexe_stub() { program.unpack() } else { Ok(program) }
    }

    /// Reads a program without unpacking it. As in DOS, a file that starts with MZ is an .EXE whatever its
    /// name. DOS takes any other for a .COM. Here it must be named so, or be named .EXE and begin as a .COM does, so that a
    /// foreign file is refused instead of executed.
    pub fn parse_as_is(file_name: &str, bytes: &[u8]) -> Result<Self, ExeError> {
        let is_named = |extension| file_name.to_uppercase().ends_with(extension);
        if !mz::has_signature(bytes) && is_named(".BAT") {
            return Ok(Self { is_batch_file: true, ..Self::shell(file_name) });
        }
        // These are a near jump, a short one, and a move from CS to a register.
        let begins_as_com = matches!(bytes, [0xE9 | 0xEB, ..] | [0x8C, 0xC8..=0xCF, ..]);
        let is_com = is_named(".COM") || is_named(".EXE") && begins_as_com;
        if !bytes.is_empty() && !mz::has_signature(bytes) && !is_com {
            return Err(ExeError::NotMz);
        }
        Self::parse_by_content(file_name, bytes)
    }

    /// Reads a program as EXEC does, where the name plays no part.
    pub(crate) fn parse_by_content(file_name: &str, bytes: &[u8]) -> Result<Self, ExeError> {
        let (header, image) = match bytes.len() {
            0 => return Err(ExeError::Empty),
            _ if mz::has_signature(bytes) => mz::read(bytes).map(|(header, image)| (Some(header), image))?,
            size if size > MAX_COM_SIZE => return Err(ExeError::ComTooLarge(size)),
            _ => (None, bytes),
        };
        Ok(Self { name: file_name.to_owned(), header, image: image.to_vec(), is_batch_file: false })
    }

    pub(crate) fn shell(name: &str) -> Self {
        Self { name: name.to_owned(), header: None, image: shell::image(), is_batch_file: false }
    }

    pub fn is_batch_file(&self) -> bool {
        self.is_batch_file
    }

    /// Whether the program starts with LZEXE's own unpacking code, unaltered.
    pub fn has_known_lzexe_stub(&self) -> bool {
        self.header.as_ref().is_some_and(|header| lzexe::known_stub(header, &self.image).is_some())
    }

    /// Undoes LZEXE 0.90 or 0.91, recognised by its stub or else by its signature.
    pub fn unpack(&self) -> Result<Self, ExeError> {
        let (header, image) = lzexe::unpack(self.header.as_ref().ok_or(ExeError::NotLzexe)?, &self.image)?;
        Ok(Self { name: self.name.clone(), header: Some(header), image, is_batch_file: false })
    }

    /// The name given to [`Executable::parse`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The load image, before relocation.
    pub fn image(&self) -> &[u8] {
        &self.image
    }

    /// What follows the image in the file, such as overlays or debug information. `None` for a .COM file.
    pub fn trailing(&self) -> Option<&[u8]> {
        self.header.as_ref().map(|header| &header.trailing[..])
    }

    /// How many words of the image DOS adjusts by the load segment.
    pub fn relocation_count(&self) -> usize {
        self.header.as_ref().map_or(0, |header| header.relocations.len())
    }

    /// The program as a plain MZ file, or `None` for a .COM file.
    pub fn to_mz(&self) -> Option<Vec<u8>> {
        self.header.as_ref().map(|header| mz::write(header, &self.image))
    }

    pub(crate) fn header(&self) -> Option<&MzHeader> {
        self.header.as_ref()
    }
}
