//! One instruction: where it leads, and which memory it names.

use dos::Registers;
use godmom_core::address::Location;
use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind,
    Register,
};

/// The end of conventional memory, where video memory begins.
pub const RAM_END: u32 = 0xA_0000;
/// The start of the ROMs, where video memory ends.
pub const ROM_START: u32 = 0xC_0000;
/// No code runs between the end of RAM and here, so the map puts overlays there.
pub const BIOS_START: u32 = 0xF_0000;
/// The longest instruction that is decoded, prefixes included.
const MAX_LENGTH: usize = 8;

/// A segment and an offset as the CPU has them, and so not relative to the load image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Far {
    pub segment: u16,
    pub offset: u16,
}

impl Far {
    pub fn of_code(registers: &Registers) -> Far {
        Far { segment: registers.cs, offset: registers.ip }
    }

    /// The linear `address` in `segment`, or in a segment of its own if that does not reach it.
    pub fn within(segment: u16, address: u32) -> Far {
        match u16::try_from(address.wrapping_sub(u32::from(segment) * 16)) {
            Ok(offset) => Far { segment, offset },
            Err(_) => Far { segment: (address >> 4) as u16, offset: address as u16 & 0xF },
        }
    }

    pub fn linear(self) -> u32 {
        dos::linear(self.segment, self.offset)
    }

    pub fn with_offset(self, offset: u16) -> Far {
        Far { offset, ..self }
    }

    /// Whether code here is the program's, in RAM or in an overlay, and not the BIOS's.
    pub fn is_in_program(self) -> bool {
        self.linear() < BIOS_START
    }

    pub fn is_in_overlay(self) -> bool {
        (RAM_END..BIOS_START).contains(&self.linear())
    }

    /// The address as profiles write it. A .COM file's segment begins before its image, whose first byte is 0000:0000.
    /// An overlay keeps the segment that the map has given it.
    pub fn location(self, load_segment: u16) -> Location {
        let load_segment = if self.is_in_overlay() { 0 } else { load_segment };
        let at = if self.segment < load_segment { Far::within(load_segment, self.linear()) } else { self };
        Location { segment: at.segment.wrapping_sub(load_segment), offset: at.offset }
    }
}

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To the target or to the next instruction.
    Branch(Far),
    Jump(Far),
    Call(Far),
    IndirectJump,
    IndirectCall,
    Return,
    Interrupt(u8),
    /// No compiler for the 8086 or the 80186 emits these bytes.
    Invalid,
}

/// An instruction's explicit memory operand.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub segment: Register,
    base: Register,
    index: Register,
    pub displacement: u16,
    pub size: u8,
    pub reads: bool,
    pub writes: bool,
}

impl Operand {
    /// Whether the offset is a constant.
    pub fn is_direct(&self) -> bool {
        self.base == Register::None && self.index == Register::None
    }

    pub fn address(&self, registers: &Registers) -> u32 {
        let value = |register| match register {
            Register::BX => registers.bx,
            Register::BP => registers.bp,
            Register::SI => registers.si,
            Register::DI => registers.di,
            Register::CS => registers.cs,
            Register::DS => registers.ds,
            Register::ES => registers.es,
            Register::SS => registers.ss,
            _ => 0,
        };
        let offset = self.displacement.wrapping_add(value(self.base)).wrapping_add(value(self.index));
        dos::linear(value(self.segment), offset)
    }
}

/// A decoded instruction.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub at: Far,
    pub instruction: Instruction,
    pub flow: Flow,
    pub operand: Option<Operand>,
}

impl Op {
    pub fn decode(memory: &[u8], at: Far) -> Op {
        let mut bytes = bytes_at(memory, at.linear()).to_le_bytes();
        let is_blank = bytes[..2] == [0, 0];
        // Borland's and Microsoft's 8087 emulators put an INT in place of the first bytes of an 8087 instruction.
        // Restoring the opcode, behind harmless prefixes, gives the length.
        let emulated = match bytes {
            [0xCD, vector @ 0x34..=0x3B, ..] => {
                bytes[..2].copy_from_slice(&[0x3E, vector - 0x34 + 0xD8]);
                Some(vector)
            }
            [0xCD, 0x3C, opcode, ..] => {
                bytes[..3].copy_from_slice(&[0x3E, 0x3E, opcode | 0xD8]);
                Some(0x3C)
            }
            _ => None,
        };
        let mut instruction = Decoder::with_ip(16, &bytes, at.offset.into(), DecoderOptions::NONE).decode();
        if bytes[..2] == [0xCD, 0x3E] {
            // Borland's emulator takes the number of a function, and a filler, from the next two bytes.
            instruction.set_len(4);
        }
        let flow = match emulated {
            _ if is_blank || instruction.is_invalid() || matches!(bytes[0], 0x0F | 0x63..=0x67) => {
                Flow::Invalid
            }
            Some(vector) => Flow::Interrupt(vector),
            None => flow(&instruction, at),
        };
        Op { at, instruction, flow, operand: operand(&instruction).filter(|_| emulated.is_none()) }
    }

    pub fn address(&self) -> u32 {
        self.at.linear()
    }

    pub fn length(&self) -> u32 {
        self.instruction.len().max(1) as u32
    }

    pub fn next(&self) -> Far {
        self.at.with_offset(self.at.offset.wrapping_add(self.length() as u16))
    }

    pub fn is(&self, mnemonic: Mnemonic) -> bool {
        self.instruction.mnemonic() == mnemonic
    }

    pub fn is_call(&self) -> bool {
        matches!(self.flow, Flow::Call(_) | Flow::IndirectCall)
    }

    /// The target of a jump, conditional or not.
    pub fn jump_target(&self) -> Option<Far> {
        match self.flow {
            Flow::Branch(target) | Flow::Jump(target) => Some(target),
            _ => None,
        }
    }

    /// The register that is operand number `index`.
    pub fn register(&self, index: u32) -> Option<Register> {
        let is_register =
            index < self.instruction.op_count() && self.instruction.op_kind(index) == OpKind::Register;
        is_register.then(|| self.instruction.op_register(index))
    }

    /// The last operand, if it is a constant.
    pub fn immediate(&self) -> Option<u16> {
        let last = self.instruction.op_count().checked_sub(1)?;
        self.instruction.try_immediate(last).ok().map(|value| value as u16)
    }

    /// The constant that `mov` or `xor` puts into `register`.
    pub fn loads(&self, register: Register) -> Option<u16> {
        match self.instruction.mnemonic() {
            _ if self.register(0) != Some(register) => None,
            Mnemonic::Mov => self.immediate(),
            Mnemonic::Xor | Mnemonic::Sub if self.register(1) == Some(register) => Some(0),
            _ => None,
        }
    }

    /// The constant that this puts into AH, which chooses the function of a service.
    pub fn loads_function(&self) -> Option<u8> {
        self.loads(Register::AH).or(self.loads(Register::AX).map(|value| value >> 8)).map(|value| value as u8)
    }
}

/// The eight bytes at a linear address, with zeros past the end of memory.
pub fn bytes_at(memory: &[u8], address: u32) -> u64 {
    let bytes = memory.get(address as usize..).and_then(<[u8]>::first_chunk::<MAX_LENGTH>);
    bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

pub fn word_at(memory: &[u8], address: u32) -> u16 {
    bytes_at(memory, address) as u16
}

fn flow(instruction: &Instruction, at: Far) -> Flow {
    let target = match instruction.op0_kind() {
        OpKind::FarBranch16 => {
            Far { segment: instruction.far_branch_selector(), offset: instruction.far_branch16() }
        }
        _ => at.with_offset(instruction.near_branch16()),
    };
    match instruction.flow_control() {
        FlowControl::Next => Flow::Next,
        FlowControl::ConditionalBranch => Flow::Branch(target),
        FlowControl::UnconditionalBranch => Flow::Jump(target),
        FlowControl::Call => Flow::Call(target),
        FlowControl::IndirectBranch => Flow::IndirectJump,
        FlowControl::IndirectCall => Flow::IndirectCall,
        FlowControl::Return => Flow::Return,
        FlowControl::Interrupt if instruction.mnemonic() == Mnemonic::Int => {
            Flow::Interrupt(instruction.immediate8())
        }
        FlowControl::Interrupt => Flow::Next,
        _ => Flow::Invalid,
    }
}

fn operand(instruction: &Instruction) -> Option<Operand> {
    let index = (0..instruction.op_count()).find(|index| instruction.op_kind(*index) == OpKind::Memory)?;
    let (reads, writes) = match InstructionInfoFactory::new().info(instruction).op_access(index) {
        OpAccess::Read | OpAccess::CondRead => (true, false),
        OpAccess::Write | OpAccess::CondWrite => (false, true),
        OpAccess::ReadWrite | OpAccess::ReadCondWrite => (true, true),
        _ => return None,
    };
    Some(Operand {
        segment: instruction.memory_segment(),
        base: instruction.memory_base(),
        index: instruction.memory_index(),
        displacement: instruction.memory_displacement32() as u16,
        size: instruction.memory_size().size().clamp(1, 10) as u8,
        reads,
        writes,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emulated_8087_instruction_includes_its_operand() {
        let cases: [(&[u8], u32); 4] = [
            (&[0xCD, 0x35, 0x46, 0xFC], 4),
            (&[0xCD, 0x3C, 0x9F, 0x06, 0x34, 0x12], 6),
            (&[0xCD, 0x3D], 2),
            (&[0xCD, 0x3E, 0xFA, 0x90], 4),
        ];
        for (bytes, length) in cases {
            let op = Op::decode(&[bytes, &[0x90; 8]].concat(), Far::default());
            assert_eq!((op.length(), op.flow), (length, Flow::Interrupt(bytes[1])));
        }
    }

    #[test]
    fn a_com_file_begins_at_zero() {
        assert_eq!(Far { segment: 0x90, offset: 0x123 }.location(0xA0).to_string(), "0000:0023");
        assert_eq!(Far { segment: 0xA5, offset: 0x123 }.location(0xA0).to_string(), "0005:0123");
    }
}
