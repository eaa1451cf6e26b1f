//! The executable file that GDB fetches when it connects. It holds no code, only what GDB needs to find frames.
//!
//! Left to itself GDB looks for 32-bit return addresses at ESP and EBP, which here are offsets of 16-bit ones.
//! This file's DWARF call frame information sends it to the table in [`super::frames`] instead. The formats are
//! those of the System V ABI for the i386 and of DWARF 3; what is said of GDB was seen in version 13.

use gdbstub::common::Pid;
use gdbstub::target::TargetResult;
use gdbstub::target::ext::exec_file::ExecFile;
use gdbstub::target::ext::host_io::{
    HostIo, HostIoClose, HostIoCloseOps, HostIoErrno, HostIoError, HostIoOpen, HostIoOpenFlags,
    HostIoOpenMode, HostIoOpenOps, HostIoPread, HostIoPreadOps, HostIoResult,
};

use super::frames::{RECORD_BYTES, TABLE};
use super::{GdbServer, MEMORY_END, read_at};

/// The only file that GDB can open. It is made in memory, and no file of the host is ever read.
const PATH: &[u8] = b"/godmom-frames";

/// GDB goes back over a call only in a function whose start it knows, so all of memory is one function that
/// starts here. No instruction does: it is the middle of an interrupt vector.
pub(super) const FUNCTION_START: u32 = 1;
const FUNCTION_BYTES: u32 = MEMORY_END - FUNCTION_START;

// DWARF's numbers for the i386's registers.
const ESP: u8 = 4;
const EBP: u8 = 5;
const EIP: u8 = 8;
/// The server never sends this one, the FPU's control word.
const UNAVAILABLE: u8 = 37;
const CS: u8 = 41;
/// The 8086 has no GS, so it is free to count frames: it is one more in each caller.
const LEVEL: u8 = 45;

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn with_length(bytes: Vec<u8>) -> Vec<u8> {
    [words(&[bytes.len() as u32]), bytes].concat()
}

/// One rule for all of memory: a caller's registers are in the table's record for the present level.
fn debug_frame() -> Vec<u8> {
    const DEF_CFA_EXPRESSION: u8 = 0x0F;
    const VAL_EXPRESSION: u8 = 0x16;
    const DEREF: u8 = 0x06;
    const CONST1U: u8 = 0x08;
    const CONST4U: u8 = 0x0C;
    const DUP: u8 = 0x12;
    const MUL: u8 = 0x1E;
    const PLUS: u8 = 0x22;
    const BRA: u8 = 0x28;
    const BREGX: u8 = 0x92;
    let field = |index: u32| {
        let record = [BREGX, LEVEL, 0, CONST1U, RECORD_BYTES, MUL, CONST4U];
        [&record[..], &words(&[TABLE + 4 * index]), &[PLUS, DEREF]].concat()
    };
    let rule = |head: &[u8], expression: Vec<u8>| [head, &[expression.len() as u8], &expression].concat();
    // Where the frame's address is 0, this reads a register that has no value, which ends a backtrace. DWARF's
    // own mark for the outermost frame depends on the instruction's address alone.
    let frame_address = [field(0), vec![DUP, BRA, 3, 0, BREGX, UNAVAILABLE, 0]].concat();
    let mut rules = rule(&[DEF_CFA_EXPRESSION], frame_address);
    for (index, register) in (1..).zip([EIP, ESP, EBP, CS]) {
        rules.extend(rule(&[VAL_EXPRESSION, register], field(index)));
    }
    rules.extend(rule(&[VAL_EXPRESSION, LEVEL], vec![BREGX, LEVEL, 1]));

    // Version 1, no augmentation, code and data aligned to 1, and the register with the return address.
    let mut common = [words(&[u32::MAX]), vec![1, 0, 1, 1, EIP], rules].concat();
    common.resize(common.len().next_multiple_of(4), 0);
    [with_length(common), with_length(words(&[0, FUNCTION_START, FUNCTION_BYTES]))].concat()
}

/// `.debug_abbrev` and `.debug_info`, for one compilation unit that covers memory. At a RET instruction GDB
/// ignores call frame information, unless the unit's producer is GCC 4.5 or later.
fn compilation_unit() -> [Vec<u8>; 2] {
    const COMPILE_UNIT: u8 = 0x11;
    const NAME: [u8; 2] = [0x03, 0x08];
    const PRODUCER: [u8; 2] = [0x25, 0x08];
    const LOW_PC: [u8; 2] = [0x11, 0x01];
    const HIGH_PC: [u8; 2] = [0x12, 0x01];
    let abbreviations = [&[1, COMPILE_UNIT, 0][..], &NAME, &PRODUCER, &LOW_PC, &HIGH_PC, &[0; 3]].concat();
    // Version 3, abbreviations at offset 0, addresses of 4 bytes, and an entry of abbreviation 1.
    let header = [3, 0, 0, 0, 0, 0, 4, 1];
    let unit = [&header[..], b"memory\0GNU C 4.5.0\0", &words(&[FUNCTION_START, MEMORY_END])].concat();
    [abbreviations, with_length(unit)]
}

/// The symbol table, with the one function. It has the name that GDB gives to unknown ones. As an indirect
/// function of no size outside a code section, it is also left out of listings, where it would follow every address.
fn symbols(name: u32, section: u32) -> Vec<u8> {
    const GLOBAL_INDIRECT_FUNCTION: u32 = 0x1A;
    words(&[0, 0, 0, 0, name, FUNCTION_START, 0, GLOBAL_INDIRECT_FUNCTION | section << 16])
}

fn elf() -> Vec<u8> {
    const HEADER_BYTES: u16 = 52;
    const SECTION_HEADER_BYTES: u16 = 40;
    const PROGBITS: u32 = 1;
    const SYMTAB: u32 = 2;
    const STRTAB: u32 = 3;
    const NOBITS: u32 = 8;
    const WRITABLE_MEMORY: u32 = 3;
    const STRINGS: &str = "\0??\0.strtab\0.bss\0.symtab\0.debug_abbrev\0.debug_info\0.debug_frame\0";
    // The numbers of two of the sections below.
    const STRINGS_SECTION: u16 = 1;
    const MEMORY_SECTION: u32 = 2;
    let string = |text| STRINGS.find(text).unwrap_or(0) as u32;
    let [abbreviations, unit] = compilation_unit();
    let sections = [
        (".strtab", STRTAB, STRINGS.as_bytes().to_vec()),
        (".bss", NOBITS, Vec::new()),
        (".symtab", SYMTAB, symbols(string("??"), MEMORY_SECTION)),
        (".debug_abbrev", PROGBITS, abbreviations),
        (".debug_info", PROGBITS, unit),
        (".debug_frame", PROGBITS, debug_frame()),
    ];

    let count = sections.len() as u16 + 1;
    let halves = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    // 32 bits, little-endian, version 1, with GNU extensions; an executable for no machine, since GDB
    // would prefer an i386 named here to the 8086 that the server names.
    let mut file = [&b"\x7FELF\x01\x01\x01\x03"[..], &[0; 8], &halves(&[2, 0])].concat();
    file.extend(words(&[1, 0, 0, HEADER_BYTES.into(), 0]));
    file.extend(halves(&[HEADER_BYTES, 0, 0, SECTION_HEADER_BYTES, count, STRINGS_SECTION]));
    file.extend(words(&[0; 10]));
    let mut offset = u32::from(HEADER_BYTES + SECTION_HEADER_BYTES * count);
    for (name, kind, contents) in &sections {
        let (name, size) = (string(name), contents.len() as u32);
        let (flags, address, bytes) =
            if *kind == NOBITS { (WRITABLE_MEMORY, FUNCTION_START, FUNCTION_BYTES) } else { (0, 0, size) };
        let (link, info, entry_bytes) =
            if *kind == SYMTAB { (STRINGS_SECTION.into(), 1, 16) } else { (0, 0, 0) };
        // A section header, with an alignment of 1.
        file.extend(words(&[name, *kind, flags, address, offset, bytes, link, info, 1, entry_bytes]));
        offset += size;
    }
    file.extend(sections.into_iter().flat_map(|(.., contents)| contents));
    file
}

impl ExecFile for GdbServer {
    fn get_exec_file(
        &self,
        _: Option<Pid>,
        offset: u64,
        length: usize,
        buffer: &mut [u8],
    ) -> TargetResult<usize, Self> {
        Ok(read_at(PATH, offset, buffer.iter_mut().take(length)))
    }
}

impl HostIo for GdbServer {
    supports!(support_open: HostIoOpenOps<'_, Self>);
    supports!(support_pread: HostIoPreadOps<'_, Self>);
    supports!(support_close: HostIoCloseOps<'_, Self>);
}

impl HostIoOpen for GdbServer {
    fn open(&mut self, path: &[u8], _: HostIoOpenFlags, _: HostIoOpenMode) -> HostIoResult<u32, Self> {
        if path == PATH { Ok(1) } else { Err(HostIoError::Errno(HostIoErrno::ENOENT)) }
    }
}

impl HostIoPread for GdbServer {
    fn pread(&mut self, _: u32, length: usize, offset: u64, buffer: &mut [u8]) -> HostIoResult<usize, Self> {
        Ok(read_at(&elf(), offset, buffer.iter_mut().take(length)))
    }
}

impl HostIoClose for GdbServer {
    fn close(&mut self, _: u32) -> HostIoResult<(), Self> {
        Ok(())
    }
}
