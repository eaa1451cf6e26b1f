//! Machine code for operands in memory, and for the stack.
//!
//! An access has three parts. [`Translator::locate`] works out the address, and checks that the access is of the kind that
//! was recorded. [`Translator::open`] then makes `rbp` point at the operand, so that a host instruction can work on it.
//! For device memory that is a copy in the frame, which [`Translator::close`] writes back.

use std::ops::Range;

use super::assembler::{HostRegister, Place, R8, RBP, emit, host};
use super::frame::at;
use super::translator::Translator;
use crate::address::MEMORY_SIZE;
use crate::bus::{Bus, Region};
use crate::decode::Instruction;
use crate::fast::access_log::{TOUCHED, WRITTEN};
use crate::fast::properties::{OpcodeProperties, operand};
use crate::fast::write_barrier::LOGGED;
use crate::register_file::Reg;

/// The parts of [`Bus::region`] that machine code can test with one comparison. Handlers serve the rest.
#[derive(Clone)]
pub(super) struct MemoryMap {
    /// Everything below is RAM. It is at most [`MEMORY_SIZE`].
    ram_end: i32,
    /// The device memory that follows it.
    device: Range<i32>,
}

impl MemoryMap {
    pub fn of<B: Bus>() -> Self {
        let end_of = |region: Region, start: i32| {
            let end = MEMORY_SIZE as i32;
            (start..end).find(|&address| B::region(address as u32) != region).unwrap_or(end)
        };
        let ram_end = end_of(Region::Ram, 0);
        Self { ram_end, device: ram_end..end_of(Region::Device, ram_end) }
    }
}

/// An offset in a segment: the sum of up to two host registers and a constant.
#[derive(Clone, Copy)]
pub(super) struct Offset {
    pub base: Option<HostRegister>,
    pub index: Option<HostRegister>,
    pub displacement: u16,
}

impl Offset {
    pub fn effective(instruction: &Instruction) -> Self {
        let register = |reg: Reg| (reg != Reg::None).then(|| host(reg, true));
        let (base, index) = (register(instruction.base), register(instruction.index));
        Self { base, index, displacement: instruction.displacement }
    }

    pub fn from(reg: Reg, displacement: i16) -> Self {
        Self { base: Some(host(reg, true)), index: None, displacement: displacement as u16 }
    }

    pub fn constant(displacement: u16) -> Self {
        Self { base: None, index: None, displacement }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Byte = 1,
    Word = 2,
    /// Two words, as in a far pointer. Only in RAM.
    Pair = 4,
}

impl Size {
    pub fn of(word: bool) -> Self {
        if word { Self::Word } else { Self::Byte }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Read,
    /// A read that comes before another check. The handler may repeat it, so it must not be of a device.
    ReadRam,
    Write,
    /// A write that needs no [`Translator::close`], and so keeps `r8`.
    WriteRam,
    Modify,
}

/// An access whose checks have been made.
#[derive(Clone, Copy)]
pub(super) struct Access {
    size: Size,
    usage: Usage,
    is_device: bool,
}

impl Translator<'_> {
    /// Puts `offset` into all of a host register.
    pub fn load_offset(&mut self, to: HostRegister, Offset { base, index, displacement }: Offset) {
        let constant = i32::from(displacement as i16);
        match (base, index) {
            (None, _) => return emit!(self.a; mov Rd(to), displacement.into()),
            (Some(base), None) if constant == 0 => return emit!(self.a; mov Rd(to), Rd(base)),
            (Some(base), None) => emit!(self.a; lea Rd(to), [Rq(base) + constant]),
            (Some(base), Some(index)) => emit!(self.a; lea Rd(to), [Rq(base) + Rq(index) + constant]),
        }
        self.a.load(to, true, Place::Register(to));
    }

    /// Puts the linear address into `ebp`, or takes the slow path. It keeps `r8`.
    pub fn locate(&mut self, segment: Reg, offset: Offset, size: Size, usage: Usage) -> Access {
        let (slow, bytes) = (self.slow_path(), size as i32);
        let (split, device_bytes) = self.inputs.access(size != Size::Byte);
        let is_uniform = match size {
            Size::Pair => self.inputs.access(true) == (split, 0) && device_bytes == 0,
            _ => {
                device_bytes == 0
                    || i32::from(device_bytes) == bytes && !matches!(usage, Usage::ReadRam | Usage::WriteRam)
            }
        };
        // An access from a later offset wraps round within the segment.
        let last_offset = 0x1_0000 - bytes;
        if !is_uniform || offset.base.is_none() && i32::from(offset.displacement) > last_offset {
            emit!(self.a; jmp =>slow);
        }
        if offset.base.is_none() {
            emit!(self.a; mov ebp, [BYTE file + segment as i8]; shl ebp, 4; add ebp, offset.displacement.into());
        } else {
            self.load_offset(RBP, offset);
            match (size, split) {
                (Size::Byte, _) => {}
                (_, false) => emit!(self.a; test bpl, 1; jnz =>slow),
                (_, true) => emit!(self.a; test bpl, 1; jz =>slow),
            }
            if split || size == Size::Pair {
                emit!(self.a; cmp ebp, last_offset; ja =>slow);
            }
            emit!(self.a; mov r9d, [BYTE file + segment as i8]; shl r9d, 4; add ebp, r9d);
        }

        let (MemoryMap { ram_end, device }, is_device) = (self.target.map.clone(), device_bytes > 0);
        if is_device {
            emit!(self.a; cmp rbp, device.start; jl =>slow; cmp rbp, device.end - bytes; jg =>slow);
            // The handler ends the search for an idle loop.
            emit!(self.a; test BYTE [BYTE frame + at::WRITABLE_MARKS], LOGGED as i8; jnz =>slow);
        } else {
            emit!(self.a; cmp rbp, ram_end - bytes; jg =>slow);
        }
        if !is_device && !matches!(usage, Usage::Read | Usage::ReadRam) {
            emit!(self.a; mov r9d, [BYTE frame + at::WRITABLE_MARKS]);
            match size {
                Size::Byte => emit!(self.a; cmp [marks + rbp], r9b),
                Size::Word => emit!(self.a; cmp [marks + rbp], r9w),
                Size::Pair => emit!(self.a; cmp [marks + rbp], r9d),
            }
            emit!(self.a; jne =>slow);
        }
        Access { size, usage, is_device }
    }

    /// It keeps `r8`.
    pub fn open(&mut self, access: Access) {
        if !access.is_device {
            self.log(access);
            return emit!(self.a; add rbp, memory);
        } else if access.usage != Usage::Write {
            self.call_helper(self.target.helpers.read_device[usize::from(access.size == Size::Word)]);
            emit!(self.a; mov [BYTE frame + at::DEVICE_DATA], r9d);
        }
        emit!(self.a; mov [BYTE frame + at::DEVICE_ADDRESS], ebp; lea rbp, [BYTE frame + at::DEVICE_DATA]);
    }

    /// Logs an access to RAM, if this translation logs and the log's marks show that it is news.
    fn log(&mut self, Access { size, usage, .. }: Access) {
        let Some(helpers) = self.target.helpers.log_memory else { return };
        let [read, write] = helpers.map(|by_size| by_size[(size as u8).ilog2() as usize]);
        let (reads, writes) = (
            !matches!(usage, Usage::Write | Usage::WriteRam),
            !matches!(usage, Usage::Read | Usage::ReadRam),
        );
        let mark = if writes { WRITTEN } else { TOUCHED };
        let in_every_byte = i32::from_le_bytes([mark; 4]) >> (32 - 8 * size as i32);
        emit!(self.a; mov r9, [BYTE frame + at::LOG_MARKS]);
        match size {
            Size::Byte => emit!(self.a; movzx r9d, BYTE [r9 + rbp]),
            Size::Word => emit!(self.a; movzx r9d, WORD [r9 + rbp]),
            Size::Pair => emit!(self.a; mov r9d, [r9 + rbp]),
        }
        emit!(self.a; not r9d; test r9d, in_every_byte; jz BYTE >logged);
        if reads {
            self.call_helper(read);
        }
        if writes {
            self.call_helper(write);
        }
        emit!(self.a; logged:);
    }

    pub fn close(&mut self, access: Access) {
        if access.is_device && matches!(access.usage, Usage::Write | Usage::Modify) {
            let word = access.size == Size::Word;
            emit!(self.a; lea rbp, [BYTE frame + at::DEVICE_DATA]);
            self.a.load(R8, word, Place::Memory);
            emit!(self.a; mov ebp, [BYTE frame + at::DEVICE_ADDRESS]);
            self.call_helper(self.target.helpers.write_device[usize::from(word)]);
        }
    }

    /// A whole access, around `work` on [`Place::Memory`].
    pub fn access(
        &mut self,
        segment: Reg,
        offset: Offset,
        size: Size,
        usage: Usage,
        work: impl FnOnce(&mut Self),
    ) {
        let access = self.locate(segment, offset, size, usage);
        self.open(access);
        work(self);
        self.close(access);
    }

    /// Has `work` done on the instruction's r/m operand, wherever that is.
    pub fn with_operand(&mut self, work: impl FnOnce(&mut Self, Place)) {
        let instruction = self.op.instruction;
        let OpcodeProperties { word, reads, writes, .. } = OpcodeProperties::of(instruction.form);
        if !instruction.form.memory {
            return work(self, Place::Register(host(instruction.base, word)));
        }
        let usage = match (reads & operand::RM, writes & operand::RM) {
            (_, 0) => Usage::Read,
            (0, _) => Usage::Write,
            _ => Usage::Modify,
        };
        let offset = Offset::effective(&instruction);
        self.access(instruction.segment, offset, Size::of(word), usage, |t| work(t, Place::Memory));
    }

    /// Reads the r/m operand into `r8d`, as a word or a pair, ahead of further checks.
    pub fn read_operand(&mut self, size: Size) {
        let instruction = self.op.instruction;
        if instruction.form.memory {
            self.read(instruction.segment, Offset::effective(&instruction), size, Usage::ReadRam);
        } else {
            emit!(self.a; mov r8d, Rd(host(instruction.base, true)));
        }
    }

    /// Reads a word or a pair into `r8d`.
    pub fn read(&mut self, segment: Reg, offset: Offset, size: Size, usage: Usage) {
        self.access(segment, offset, size, usage, |t| match size {
            Size::Pair => emit!(t.a; mov r8d, [rbp]),
            _ => t.a.load(R8, true, Place::Memory),
        });
    }

    /// Pops a word or a pair into `r8d`.
    pub fn pop(&mut self, size: Size) {
        self.read(Reg::Ss, Offset::from(Reg::Sp, 0), size, Usage::Read);
        emit!(self.a; add stack, BYTE size as i8);
    }

    /// Pushes the word in a host register.
    pub fn push(&mut self, from: HostRegister) {
        let top = Offset::from(Reg::Sp, -2);
        self.access(Reg::Ss, top, Size::Word, Usage::Write, |t| t.a.store(Place::Memory, true, from));
        emit!(self.a; sub stack, BYTE 2);
    }
}
