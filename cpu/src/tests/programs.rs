//! Random programs that loop, so that caches are reused, and that often write over themselves.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::board::{CODE_SEGMENT, DEVICE_SEGMENT, NOP, SERVICE_VECTOR, STACK_TOP, TestBoard};
use crate::decode::decode;
use crate::{Chip, Cpu, Registers, WaitStates, flag, linear};

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |_| ProptestConfig::default().cases);
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(8086),
        failure_persistence: None,
        // The default is a total, which a long run reaches.
        max_local_rejects: u32::MAX,
        ..ProptestConfig::default()
    }
}

#[derive(Clone, Debug)]
pub struct RandomProgram {
    instructions: Vec<Vec<u8>>,
    registers: Registers,
    wait_states: WaitStates,
    timer_period: u64,
    chip: Chip,
}

impl RandomProgram {
    fn on(self, chip: Chip) -> Self {
        Self { chip, ..self }
    }

    pub fn boot(&self) -> (Cpu, TestBoard) {
        let mut code = self.instructions.concat();
        let back_to_start = (code.len() as u16 + 3).wrapping_neg().to_le_bytes();
        code.extend([0xE9, back_to_start[0], back_to_start[1]]);
        let (mut board, _) = TestBoard::with_code(&code);
        board.wait_states = self.wait_states;
        board.timer = (self.timer_period, self.timer_period);
        board.reads_differ = true;
        (Cpu::of_chip(self.chip, &self.registers), board)
    }

    /// With the first few instructions as a subroutine, which is called through a pointer for ever, with
    /// the same registers.
    pub fn boot_as_a_subroutine(&self) -> (Cpu, TestBoard) {
        const CALLER: u16 = 0x2000;
        const POINTER: u16 = 0x2100;
        let (_, mut board) = self.boot();
        let body = self.instructions[..self.instructions.len().div_ceil(6)].concat();
        board.load(linear(CODE_SEGMENT, 0), &[&body[..], &[0xC3]].concat());
        let Registers { ax, cx, dx, bx, sp, bp, si, di, .. } = self.registers;
        let loads = (0xB8..).zip([ax, cx, dx, bx, sp, bp, si, di]);
        let mut caller: Vec<u8> =
            loads.flat_map(|(opcode, value)| [opcode, value as u8, (value >> 8) as u8]).collect();
        // CMP AX, AX; CALL [CS:POINTER]; and back.
        caller.extend([0x39, 0xC0, 0x2E, 0xFF, 0x16, POINTER as u8, (POINTER >> 8) as u8]);
        caller.extend([0xEB, (caller.len() as u8 + 2).wrapping_neg()]);
        board.load(linear(CODE_SEGMENT, CALLER), &caller);
        board.load(linear(CODE_SEGMENT, POINTER), &[0, 0]);
        (Cpu::of_chip(self.chip, &Registers { ip: CALLER, ..self.registers }), board)
    }
}

/// Any bytes at all, cut to the length of one instruction.
pub fn any_instruction(chip: Chip) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![2 => any::<u8>(), 1 => 0..2u8];
    (any::<[u8; 2]>(), prop::array::uniform4(byte)).prop_map(move |(head, tail)| {
        let mut bytes = [&head[..], &tail, &[NOP; 6]].concat();
        bytes.truncate(decode(chip, 0, |offset| bytes[usize::from(offset)]).next.into());
        bytes
    })
}

fn stays_in_line(chip: Chip, bytes: &[u8]) -> bool {
    let form = decode(chip, 0, |offset| bytes.get(usize::from(offset)).copied().unwrap_or(NOP)).form;
    match (form.opcode, form.extension) {
        (0x0F | 0x62..=0x65 | 0x70..=0x7F | 0x8E | 0x9A | 0xC2 | 0xC3 | 0xCA | 0xCB | 0xCF, _) => false,
        (0xE0..=0xE3 | 0xE8..=0xEB | 0xF4, _) | (0xFE | 0xFF, 2..=5) => false,
        // An 80286's divide error returns to the division.
        (0xF6 | 0xF7, 6..) | (0xD4, _) => chip != Chip::I80286,
        _ => true,
    }
}

fn in_line_on(chip: Chip) -> impl Strategy<Value = Vec<u8>> {
    any_instruction(chip).prop_filter("a jump", move |bytes| stays_in_line(chip, bytes))
}

/// Any instruction of the 8086 that is not a jump.
pub fn instruction_in_line() -> impl Strategy<Value = Vec<u8>> {
    in_line_on(Chip::I8086)
}

fn instruction(chip: Chip) -> impl Strategy<Value = Vec<u8>> {
    let string = prop_oneof![0xA4..=0xA7u8, 0xAA..=0xAFu8];
    prop_oneof![
        40 => in_line_on(chip),
        1 => any_instruction(chip),
        // A conditional jump or a LOOP over a NOP, or back to itself.
        5 => prop_oneof![0x70..=0x7Fu8, 0xE0..=0xE3u8].prop_map(|opcode| vec![opcode, 1, NOP]),
        1 => (0..40u8).prop_map(|count| vec![0xB9, count, 0, 0xE2, 0xFE]),
        // MOV CX, then a repeated string instruction.
        4 => (0..12u8, 0xF2..=0xF3u8, string).prop_map(|(count, rep, opcode)| vec![0xB9, count, 0, rep, opcode]),
        // CALL to the next instruction, near or far; and a service.
        2 => Just(vec![0xE8, 0, 0]),
        1 => Just(vec![0x0E, 0xE8, 2, 0, 0xEB, 1, 0xCB]),
        1 => Just(vec![0xCD, SERVICE_VECTOR]),
        // Finds its own address in DI, and flips NOP to XCHG and back a few bytes on, in or near the queue.
        2 => (0..8u8).prop_map(|ahead| [&[0xE8, 0, 0, 0x5F, 0x2E, 0x80, 0x75, 6 + ahead, 3], &[NOP; 8][..]].concat()),
        // Finds its own address in DI, and adds to one of the last bytes of an instruction in or near the
        // queue.
        3 => (in_line_on(chip), 0..8u8, 0..3u8, any::<u8>())
            .prop_map(|(patched, gap, back, addend)| {
                let last = 5 + gap + patched.len() as u8;
                let patch = [0xE8, 0, 0, 0x5F, 0x2E, 0x80, 0x45, last - back.min(last - 6), addend];
                [&patch[..], &vec![NOP; gap.into()], &patched].concat()
            }),
        // STI, and IN or OUT with each kind of port.
        2 => Just(vec![0xFB]),
        4 => (prop_oneof![0..16u8, 14..16u8], 0xE4..=0xE7u8).prop_map(|(port, opcode)| vec![opcode, port]),
    ]
}

pub fn registers() -> impl Strategy<Value = Registers> {
    let word = || prop_oneof![4 => any::<u16>(), 2 => 0..0x60u16, 1 => 0xFFFC..=0xFFFFu16];
    let segment =
        || prop::sample::select(vec![CODE_SEGMENT, 0x3000, DEVICE_SEGMENT, DEVICE_SEGMENT - 2, 0xFFFE]);
    let sp = prop_oneof![4 => STACK_TOP..STACK_TOP + 2, 1 => 0..0x60u16];
    let flags = prop_oneof![20 => any::<u16>().prop_map(|flags| flags & !flag::TRAP), 1 => any::<u16>()];
    (prop::array::uniform7(word()), segment(), segment(), sp, flags).prop_map(
        |([ax, cx, dx, bx, bp, si, di], ds, es, sp, flags)| {
            let (cs, ss) = (CODE_SEGMENT, CODE_SEGMENT);
            Registers { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip: 0, flags }
        },
    )
}

pub fn program() -> impl Strategy<Value = RandomProgram> {
    program_for(Chip::I8086)
}

pub fn program_for(chip: Chip) -> impl Strategy<Value = RandomProgram> {
    program_of(prop::collection::vec(instruction(chip), 1..40)).prop_map(move |program| program.on(chip))
}

/// For either of the chips that have a fast path.
pub fn any_program() -> impl Strategy<Value = RandomProgram> {
    prop_oneof![program_for(Chip::I8086), program_for(Chip::I80286)]
}

/// A loop of `instructions`, with random registers and devices.
pub fn program_of(instructions: impl Strategy<Value = Vec<Vec<u8>>>) -> impl Strategy<Value = RandomProgram> {
    let timer_period = prop_oneof![1 => 150..3000u64, 2 => 3000..90_000u64, 1 => Just(u64::MAX)];
    (instructions, registers(), 0..7u16, 0..7u16, timer_period).prop_map(
        |(instructions, registers, device, port, timer_period)| RandomProgram {
            instructions,
            registers,
            wait_states: WaitStates { device, port },
            timer_period,
            chip: Chip::I8086,
        },
    )
}
