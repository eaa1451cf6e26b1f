//! The 8086 as GDB sees it: an i386 in 16-bit mode.

use gdbstub::arch::Arch;

pub(super) enum I8086 {}

/// eax, ecx, edx, ebx, esp, ebp, esi, edi, eip, eflags, cs, ss, ds, es, fs, gs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct GdbRegisters(pub [u32; 16]);

pub(super) const EIP: usize = 8;
pub(super) const GS: usize = 15;

impl Arch for I8086 {
    type Usize = u32;
    type Registers = GdbRegisters;
    type BreakpointKind = usize;
    type RegId = ();

    fn target_description_xml() -> Option<&'static str> {
        Some(r#"<target version="1.0"><architecture>i8086</architecture><osabi>none</osabi></target>"#)
    }
}

impl gdbstub::arch::Registers for GdbRegisters {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.0[EIP]
    }

    fn gdb_serialize(&self, write: impl FnMut(Option<u8>)) {
        self.0.iter().flat_map(|word| word.to_le_bytes()).map(Some).for_each(write);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        let words = bytes.as_chunks().0.first_chunk().ok_or(())?;
        self.0 = words.map(u32::from_le_bytes);
        Ok(())
    }
}
