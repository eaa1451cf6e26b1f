//! The disassembler. iced-x86 decodes for later processors, where some of the 8086's undocumented opcodes have new
//! meanings. Those opcodes are first replaced by the documented ones that the 8086 treats them as (source: the
//! hardware traces), unless the machine has an 80286 or would get one.

use dos::{Machine, Model};
use iced_x86::{Code, Decoder, DecoderOptions, Formatter, Instruction, NasmFormatter, OpKind, Register};

use super::symbols::{Far, SymbolTable};

/// Opcode, ModRM, displacement and immediate.
const LONGEST_BODY: usize = 6;
/// The 8086 accepts any number of prefixes, but a listing has to stop somewhere.
const MOST_PREFIXES: usize = 15;
const REG_FIELD: u8 = 0b111 << 3;
const POP_ES: u8 = 0x07;
const MOV_FROM_MEMORY: u8 = 0x8B;

/// One decoded instruction.
pub struct Decoded {
    pub at: Far,
    pub bytes: Vec<u8>,
    /// Decoded without its LOCK and REP prefixes, because later processors give those other meanings.
    pub instruction: Instruction,
    /// A name to use in place of iced-x86's.
    mnemonic: Option<&'static str>,
    lock: bool,
    repeat: Option<&'static str>,
}

/// The instructions from `start` on.
pub fn listing(machine: &Machine, start: Far) -> impl Iterator<Item = Decoded> {
    std::iter::successors(Some(Decoded::at(machine, start)), |last| {
        Some(Decoded::at(machine, last.following()))
    })
}

/// The address of the instruction that is `count` instructions before `end`. Code cannot be decoded backwards, but
/// a disassembly that starts far enough back soon finds the true instruction boundaries.
pub fn listing_start(machine: &Machine, end: Far, count: usize) -> Far {
    const LONGEST_INSTRUCTION: usize = 7;
    let furthest = usize::from(end.offset).min((count + 4) * LONGEST_INSTRUCTION) as u16;
    let leads_to_end = |distance: u16| {
        let start = end.plus(distance.wrapping_neg());
        let before = |it: &Decoded| (start.offset..end.offset).contains(&it.at.offset);
        let run: Vec<Decoded> = listing(machine, start).take_while(before).take(distance.into()).collect();
        (run.last()?.following() == end)
            .then(|| run.get(run.len().saturating_sub(count)).map_or(end, |it| it.at))
    };
    (1..=furthest).rev().find_map(leads_to_end).unwrap_or(end)
}

impl Decoded {
    pub fn at(machine: &Machine, at: Far) -> Decoded {
        Decoded::from_bytes(at, machine.model(), |offset| machine.peek(at.plus(offset as u16).linear()))
    }

    /// The instruction at CS:IP.
    pub fn next(machine: &Machine) -> Decoded {
        Decoded::at(machine, Far::code(&machine.registers()))
    }

    fn from_bytes(at: Far, model: Model, byte: impl Fn(usize) -> u8) -> Decoded {
        let (mut prefixes, mut segment, mut lock, mut repeat) = (0, None, false, None);
        while prefixes < MOST_PREFIXES {
            match byte(prefixes) {
                prefix @ (0x26 | 0x2E | 0x36 | 0x3E) => segment = Some(prefix),
                0xF0 | 0xF1 => lock = true,
                0xF2 => repeat = Some("repne"),
                0xF3 => repeat = Some("rep"),
                _ => break,
            }
            prefixes += 1;
        }
        let mut body: [u8; LONGEST_BODY] = std::array::from_fn(|index| byte(prefixes + index));
        let is_later = cpu::is_later_opcode(body[0]);
        let has_aliases = model != Model::Intel80286 && !(is_later && model.has_later_opcodes());
        let names_cs = has_aliases && (body[0] == 0x0F || body[0] == 0x8E && body[1] >> 3 & 3 == 1);
        let mut mnemonic = if has_aliases { unalias(&mut body) } else { None };
        let decode = |body: &[u8]| {
            let bytes: Vec<u8> = segment.into_iter().chain(body.iter().copied()).collect();
            let ip = at.plus((prefixes - usize::from(segment.is_some())) as u16).offset;
            Decoder::with_ip(16, &bytes, ip.into(), DecoderOptions::NO_INVALID_CHECK).decode()
        };
        let mut instruction = decode(&body);
        if instruction.is_invalid() {
            // Each opcode that is still invalid has a ModRM byte and no immediate, so it can be decoded as a MOV.
            mnemonic = Some(if matches!(body[0], 0xD8..=0xDF) { "esc" } else { "undefined" });
            body[0] = MOV_FROM_MEMORY;
            instruction = decode(&body);
        }
        if names_cs {
            instruction.set_op0_register(Register::CS);
        }
        let length = prefixes + instruction.len() - usize::from(segment.is_some());
        Decoded { at, bytes: (0..length).map(byte).collect(), instruction, mnemonic, lock, repeat }
    }

    pub fn following(&self) -> Far {
        self.at.plus(self.bytes.len() as u16)
    }

    /// Where a direct jump or call goes.
    pub fn target(&self) -> Option<Far> {
        let instruction = &self.instruction;
        match instruction.op0_kind() {
            OpKind::NearBranch16 => Some(Far { offset: instruction.near_branch16(), ..self.at }),
            OpKind::FarBranch16 => {
                Some(Far { segment: instruction.far_branch_selector(), offset: instruction.far_branch16() })
            }
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        self.instruction.mnemonic() == iced_x86::Mnemonic::Call
    }

    pub fn is_interrupt(&self) -> bool {
        matches!(self.instruction.code(), Code::Int_imm8 | Code::Int3 | Code::Into)
    }

    /// Whether it is a repeated string instruction, which starts again at its own address after an interrupt.
    pub fn repeats(&self) -> bool {
        self.repeat.is_some() && self.instruction.is_string_instruction()
    }

    /// For a return instruction, the size of the return address on the stack, including the flags for IRET.
    pub fn return_bytes(&self) -> Option<u16> {
        match self.instruction.code() {
            Code::Retnw | Code::Retnw_imm16 => Some(2),
            Code::Retfw | Code::Retfw_imm16 => Some(4),
            Code::Iretw => Some(6),
            _ => None,
        }
    }

    pub fn hex(&self) -> String {
        self.bytes.iter().map(|byte| format!("{byte:02X}")).collect()
    }

    /// The instruction in NASM's syntax, with symbols for jump targets and for variables in the machine's present DS.
    pub fn text(&self, symbols: &SymbolTable, machine: &Machine) -> String {
        let text =
            self.format(|target| symbols.routine(target, machine).unwrap_or_else(|| symbols.address(target)));
        let variable =
            self.variable(machine.registers().ds).and_then(|at| symbols.data(at.linear(), machine));
        variable.map(|name| format!("{text} ; {name}")).unwrap_or(text)
    }

    fn format(&self, name_of: impl Fn(Far) -> String) -> String {
        let (mut formatter, instruction) = (NasmFormatter::new(), &self.instruction);
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_show_branch_size(false);
        let mut text = String::new();
        formatter.format(instruction, &mut text);
        let operands = text.split_once(' ').map_or("", |(_, operands)| operands);
        if let Some(mnemonic) = self.mnemonic {
            text = format!("{mnemonic} {operands}");
        } else if let Some(target) = self.target() {
            let far = if instruction.op0_kind() == OpKind::FarBranch16 { " far" } else { "" };
            let name = name_of(target);
            text = format!("{}{far} {name}", text.rsplit_once(' ').map_or("", |(mnemonic, _)| mnemonic));
        }
        let words = [self.lock.then_some("lock"), self.repeat, Some(&text)];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The address in a memory operand that has no register.
    fn variable(&self, ds: u16) -> Option<Far> {
        let instruction = &self.instruction;
        let direct = instruction.op_kinds().any(|kind| kind == OpKind::Memory)
            && instruction.memory_base() == Register::None;
        let segment = match instruction.memory_segment() {
            Register::DS if direct => ds,
            Register::CS if direct => self.at.segment,
            _ => return None,
        };
        Some(Far { segment, offset: instruction.memory_displacement32() as u16 })
    }
}

/// Rewrites an opcode and its ModRM byte to the encoding that later processors use for the same operation. Returns
/// the mnemonic if they have no such operation.
fn unalias([opcode, modrm, ..]: &mut [u8; LONGEST_BODY]) -> Option<&'static str> {
    let reg = (*modrm & REG_FIELD) >> 3;
    let mut set_reg = |reg: u8| *modrm = *modrm & !REG_FIELD | reg << 3;
    match (*opcode, reg) {
        (0x0F, _) => *opcode = POP_ES,
        (0x60..=0x6F, _) => *opcode += 0x10,
        (0xC0 | 0xC1 | 0xC8 | 0xC9, _) => *opcode += 2,
        // iced-x86 refuses a move to CS, so the caller puts that name back.
        (0x8E, 1 | 5) | (0x8F | 0xC6 | 0xC7, _) => set_reg(0),
        (0x8C | 0x8E, _) => set_reg(reg & 3),
        (0xFF, 7) => set_reg(6),
        (0xD0 | 0xD1, 6) => return Some("setmo"),
        (0xD2 | 0xD3, 6) => return Some("setmoc"),
        _ => {}
    }
    None
}

#[cfg(test)]
mod tests {
    use cpu::{Bus, Cpu, Memory, Observer, QueueOp, Registers};

    use super::*;
    use crate::profile::Profile;

    fn decode(bytes: &[u8]) -> Decoded {
        decode_for(Model::Intel8086, bytes)
    }

    #[test]
    fn later_opcodes_read_as_an_80286_runs_them() {
        for (bytes, text) in
            [(&[0x60][..], "pusha"), (&[0xC1, 0xE0, 4], "shl ax, 4"), (&[0x0F, 1, 0xE0], "smsw ax")]
        {
            for decoded in [Model::Intel80286, Model::Automatic].map(|model| decode_for(model, bytes)) {
                assert_eq!((decoded.format(|_| String::new()).as_str(), &decoded.bytes[..]), (text, bytes));
            }
        }
    }

    fn decode_for(model: Model, bytes: &[u8]) -> Decoded {
        Decoded::from_bytes(Far { segment: 0, offset: 0x100 }, model, |index| {
            bytes.get(index).copied().unwrap_or(0)
        })
    }

    #[test]
    fn aliases_read_as_the_8086_runs_them() {
        let symbols = SymbolTable::new(&Profile::default(), 0);
        for (bytes, text) in [
            (&[0x0F][..], "pop cs"),
            (&[0x64, 0x10], "je 0000:0112"),
            (&[0x2E, 0x2E, 0xEB, 0xFC], "jmp 0000:0100"),
            (&[0xC1], "ret"),
            (&[0xC8, 4, 0], "retf 4"),
            (&[0xF1, 0x40], "lock inc ax"),
            (&[0xD0, 0xF0], "setmo al, 1"),
            (&[0xFF, 0x3F], "push word [bx]"),
            (&[0x8E, 0xC8], "mov cs, ax"),
            (&[0x8C, 0xF8], "mov ax, ds"),
            (&[0xF3, 0x90], "rep nop"),
            (&[0x9A, 0x34, 0x12, 0x78, 0x56], "call far 5678:1234"),
        ] {
            let decoded = decode(bytes);
            assert_eq!(
                (decoded.format(|at| symbols.address(at)).as_str(), decoded.bytes.as_slice()),
                (text, bytes)
            );
        }
    }

    struct Ram(Box<Memory>);

    impl Bus for Ram {
        fn memory(&self) -> &Memory {
            &self.0
        }

        fn memory_mut(&mut self) -> &mut Memory {
            &mut self.0
        }
    }

    struct Taken(usize);

    impl Observer for Taken {
        fn queue(&mut self, _: u64, op: QueueOp) {
            self.0 += usize::from(op != QueueOp::Flush);
        }
    }

    #[test]
    fn every_length_is_what_the_processor_takes_from_its_queue() {
        let mut ram = Ram(vec![0; cpu::MEMORY_SIZE].try_into().unwrap());
        for code in (0..=u16::MAX).map(u16::to_be_bytes) {
            let bytes = [code[0], code[1], 0, 0, 0, 0, 0, 0];
            ram.0[0x100..][..bytes.len()].copy_from_slice(&bytes);
            let (mut cpu, mut taken) = (Cpu::new(&Registers { ip: 0x100, ..Registers::default() }), Taken(0));
            cpu.step(&mut ram, u64::MAX, &mut taken);
            assert_eq!(decode(&bytes).bytes.len(), taken.0, "{code:02X?}");
        }
    }
}
