//! The conventions of the machine code, and an assembler that keeps to them. The encodings are from volume 2 of Intel's
//! Software Developer's Manual.
//!
//! | Host register | Holds |
//! |---|---|
//! | `rax`, `rcx`, `rdx`, `rbx`, `rsi`, `rdi` | AX, CX, DX, BX, SI and DI, with zeros above them |
//! | `stack`, `base` | SP and BP, likewise |
//! | `rbp` | The address of an operand in memory. It needs no REX prefix, which would put AH to BH out of reach |
//! | `r8` | A value on its way. Routines keep it |
//! | `r9` | Anything, for a few instructions |
//! | `memory`, `marks` | The emulated memory, and the write barrier's marks |
//! | `frame`, `file` | The [frame](super::frame), and the register file, in which the segment registers stay |
//!
//! The 8086's status flags are the host's own after an instruction that sets them. They are saved in the frame only when a
//! check is about to spoil them.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, VecAssembler};

use super::frame::at;
use crate::register_file::Reg;
use crate::registers::flag;

/// Appends instructions to an [`Assembler`].
macro_rules! emit {
    ($assembler:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        let code = &mut $assembler.code;
        dynasmrt::dynasm!(code
            ; .arch x64
            ; .alias memory, r10
            ; .alias marks, r11
            ; .alias stack, r12w
            ; .alias base, r13w
            ; .alias frame, r14
            ; .alias file, r15
            ; $($instructions)*
        )
    }};
}
pub(super) use emit;

/// A host register, by its number in an instruction. As a byte, 4 to 7 are AH to BH.
pub(super) type HostRegister = u8;
pub(super) const RBP: HostRegister = 5;
pub(super) const R8: HostRegister = 8;
pub(super) const R9: HostRegister = 9;

/// The host register that holds a general register, or with `word` false, half of one.
pub(super) fn host(reg: Reg, word: bool) -> HostRegister {
    match (reg, word) {
        (Reg::Ax, _) => 0,
        (Reg::Cx, _) => 1,
        (Reg::Dx, _) => 2,
        (Reg::Bx, _) => 3,
        (Reg::Ah, false) => 4,
        (Reg::Ch, false) => 5,
        (Reg::Dh, false) | (Reg::Si, true) => 6,
        (Reg::Bh, false) | (Reg::Di, true) => 7,
        (Reg::Sp, true) => 12,
        (Reg::Bp, true) => 13,
        _ => unreachable!("the decoder gives no such operand"),
    }
}

/// The r/m operand of a host instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Register(HostRegister),
    /// At `rbp`.
    Memory,
}

/// Where the 8086's status flags are at some point in the code. At least one place has them.
#[derive(Clone, Copy)]
pub(super) struct FlagState {
    pub in_host: bool,
    pub in_frame: bool,
    /// The value of the auxiliary flag, after an instruction for which the host leaves it undefined.
    pub auxiliary: Option<bool>,
}

impl FlagState {
    /// As they are on entering and leaving a translation, and around a call of handlers.
    pub const SAVED: Self = Self { in_host: false, in_frame: true, auxiliary: None };
}

pub(super) struct Assembler {
    pub code: VecAssembler<X64Relocation>,
    pub flags: FlagState,
}

impl Assembler {
    pub fn new() -> Self {
        Self { code: VecAssembler::new(0), flags: FlagState::SAVED }
    }

    pub fn finish(self) -> Vec<u8> {
        self.code.finalize().expect("every label is defined")
    }

    /// An instruction with a ModR/M byte, whose operands are words or else what `opcode` says. `reg` is a register, or
    /// the opcode's extension.
    pub fn encode(&mut self, word: bool, opcode: &[u8], reg: HostRegister, rm: Place) {
        const OPERAND_SIZE: u8 = 0x66;
        const REX: u8 = 0x40;
        let (mode, number, displacement) = match rm {
            Place::Register(number) => (0xC0, number, None),
            Place::Memory => (0x40, RBP, Some(0)),
        };
        let rex = REX | (reg >> 3) << 2 | number >> 3;
        self.code.extend(word.then_some(OPERAND_SIZE));
        self.code.extend((rex != REX).then_some(rex));
        self.code.extend(opcode);
        self.code.push(mode | (reg & 7) << 3 | number & 7);
        self.code.extend(displacement);
    }

    /// Appends an immediate of one or two bytes.
    pub fn immediate(&mut self, value: u16, bytes: u8) {
        self.code.extend(&value.to_le_bytes()[..bytes.into()]);
    }

    /// MOVZX. It replaces the whole host register, and so does not wait for its old value as a 16-bit MOV would.
    pub fn load(&mut self, to: HostRegister, word: bool, from: Place) {
        self.encode(false, &[0x0F, 0xB6 | u8::from(word)], to, from);
    }

    /// MOV, of a byte or a word.
    pub fn store(&mut self, to: Place, word: bool, from: HostRegister) {
        self.encode(word, &[0x88 | u8::from(word)], from, to);
    }

    /// The last instruction has set the status flags, except perhaps the auxiliary one.
    pub fn flags_were_set(&mut self, auxiliary: Option<bool>) {
        self.flags = FlagState { in_host: true, in_frame: false, auxiliary };
    }

    /// Makes the host's flags free for other uses. It spoils `r9`.
    pub fn free_flags(&mut self) {
        if !self.flags.in_frame {
            let auxiliary = i32::from(flag::AUXILIARY) << 8;
            emit!(self; mov r9, rax; lahf; seto al);
            match self.flags.auxiliary {
                Some(true) => emit!(self; or eax, auxiliary),
                Some(false) => emit!(self; and eax, !auxiliary),
                None => {}
            }
            emit!(self; mov [BYTE frame + at::STATUS], eax; mov rax, r9);
        }
        self.flags = FlagState::SAVED;
    }

    /// Puts the status flags into the host's. It spoils `r9`.
    pub fn need_flags(&mut self) {
        if !self.flags.in_host {
            // Adding 127 overflows if AL is 1.
            emit!(self; mov r9, rax; mov eax, [BYTE frame + at::STATUS]; add al, 127; sahf; mov rax, r9);
            self.flags.in_host = true;
        }
    }

    /// Puts the carry flag into the host's, for an instruction that sets all the others.
    pub fn need_carry(&mut self) {
        if !self.flags.in_host {
            emit!(self; bt DWORD [BYTE frame + at::STATUS], 8);
        }
    }
}
