//! Multiplication and division in a translation. Their flags and clocks follow from the microcode's path, so machine code
//! calls a helper that runs their one definition in [`crate::execute`]. That is much quicker than a handler, as it is given
//! only the three registers that matter.

use super::assembler::{Place, R8, RBP, emit, host};
use super::frame::{Shared, status_of};
use super::operands::{Offset, Size, Usage};
use super::translator::Translator;
use crate::chip::Chip;
use crate::decode::{Form, Instruction, Repeat};
use crate::execute::{Core, execute};
use crate::fast::guard::{WORK_BITS, settling_clocks};
use crate::register_file::{Reg, RegisterFile};
use crate::registers::Registers;
use crate::width::Width;

/// The bit that the helper sets in its result if it has left the instruction to its handler.
const DECLINED: i8 = 32;

/// `MUL`, `IMUL`, `DIV` and `IDIV r/m`.
pub(super) fn multiply_or_divide(t: &mut Translator) {
    let (instruction @ Instruction { form, .. }, chip) = (t.op.instruction, t.target.chip);
    let (slow, word) = (t.slow_path(), form.opcode & 1 != 0);
    if form.memory {
        let load = |t: &mut Translator| t.a.load(R8, word, Place::Memory);
        t.access(instruction.segment, Offset::effective(&instruction), Size::of(word), Usage::ReadRam, load);
    } else {
        t.a.load(RBP, word, Place::Register(host(instruction.base, word)));
        emit!(t.a; mov r8d, ebp);
    }
    let has_settled = chip == Chip::I80286 || t.inputs.bits(WORK_BITS) == settling_clocks(chip, u32::MAX);
    let had_divide_error = form.extension >= 6 && t.inputs.bit();
    if !has_settled || had_divide_error {
        return emit!(t.a; jmp =>slow);
    }
    emit!(t.a; mov ebp, edx; shl ebp, 16; or ebp, eax);
    t.call_helper(helper(chip, form) as usize);
    emit!(t.a; bt r9, DECLINED; jc =>slow; movzx eax, r9w; mov edx, r9d; shr edx, 16);
}

type Helper = extern "sysv64" fn(&mut Shared, u32, u32) -> u64;

fn helper(chip: Chip, form: Form) -> Helper {
    fn by_extension<const IS_80286: bool, const OPCODE: u8, const MEMORY: bool>() -> [Helper; 4] {
        [
            calculate::<IS_80286, OPCODE, 4, MEMORY>,
            calculate::<IS_80286, OPCODE, 5, MEMORY>,
            calculate::<IS_80286, OPCODE, 6, MEMORY>,
            calculate::<IS_80286, OPCODE, 7, MEMORY>,
        ]
    }
    // An 80286's clocks are all in the superblock's recorded timing, so there it makes no difference where the operand is.
    let helpers = match (chip, form.opcode, form.memory) {
        (Chip::I80286, 0xF6, _) => by_extension::<true, 0xF6, false>(),
        (Chip::I80286, ..) => by_extension::<true, 0xF7, false>(),
        (_, 0xF6, false) => by_extension::<false, 0xF6, false>(),
        (_, 0xF6, true) => by_extension::<false, 0xF6, true>(),
        (_, _, false) => by_extension::<false, 0xF7, false>(),
        (_, _, true) => by_extension::<false, 0xF7, true>(),
    };
    helpers[usize::from(form.extension - 4)]
}

/// Takes and returns AX, with DX above it. It sets the status flags and adds the clocks that the guard leaves out.
extern "sysv64" fn calculate<
    const IS_80286: bool,
    const OPCODE: u8,
    const EXTENSION: u8,
    const MEMORY: bool,
>(
    shared: &mut Shared,
    dx_ax: u32,
    operand: u32,
) -> u64 {
    let form = Form { opcode: OPCODE, extension: EXTENSION, memory: MEMORY };
    let instruction = Instruction {
        form,
        reg: Reg::None,
        base: Reg::Bx,
        index: Reg::None,
        segment: Reg::Ds,
        repeat: Repeat::Never,
        displacement_bytes: 0,
        immediate_bytes: 0,
        displacement: 0,
        immediate: 0,
        prefixes: 0,
        next: 0,
    };
    let (ax, dx, bx) = (dx_ax as u16, (dx_ax >> 16) as u16, operand as u16);
    let chip = if IS_80286 { Chip::I80286 } else { Chip::I8086 };
    let registers = Registers { ax, dx, bx, ..Registers::default() }.into();
    let mut core = ArithmeticCore { chip, registers, clocks: 0, jumped: false };
    execute(&mut core, form, &instruction);
    let settling = settling_clocks(chip, core.clocks);
    if core.jumped || settling != settling_clocks(chip, u32::MAX) {
        return 1 << DECLINED;
    }
    shared.status = status_of(&core.registers.flags);
    shared.clock += u64::from(core.clocks - settling);
    u64::from(core.registers.word(Reg::Dx)) << 16 | u64::from(core.registers.word(Reg::Ax))
}

/// A core with no bus. Its operand is in BX, whether it is read from there or from memory.
struct ArithmeticCore {
    chip: Chip,
    registers: RegisterFile,
    clocks: u32,
    /// There was a divide error, so all else is to be thrown away.
    jumped: bool,
}

impl Core for ArithmeticCore {
    #[inline(always)]
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.registers
    }

    #[inline(always)]
    fn chip(&self) -> Chip {
        self.chip
    }

    #[inline(always)]
    fn work(&mut self, clocks: u32) {
        self.clocks += clocks;
    }

    #[inline(always)]
    fn read<W: Width>(&mut self, _: Reg, _: u16) -> u16 {
        self.registers.word(Reg::Bx)
    }

    #[inline(always)]
    fn write<W: Width>(&mut self, _: Reg, _: u16, _: u16) {}

    fn input<W: Width>(&mut self, _: u16) -> u16 {
        unreachable!("arithmetic uses no port")
    }

    fn output<W: Width>(&mut self, _: u16, _: u16) {
        unreachable!("arithmetic uses no port")
    }

    #[inline(always)]
    fn flush(&mut self, _: u16) {
        self.jumped = true;
    }
}
