//! Recognises routines by their results for test arguments. The calling conventions are those in the Turbo Pascal
//! Programmer's Guide.

use dos::{Registers, flag};
use godmom_core::real;
use iced_x86::Register;

use super::c_library;
use super::probe::{Arguments, Bench, Outcome, SCRATCH};
use crate::code::Routine;
use crate::decode::{Far, Op};

/// The offsets of three buffers in the scratch segment.
const A: u16 = 0x100;
const B: u16 = 0x300;
const C: u16 = 0x500;
/// The mode of a Turbo Pascal file that has been assigned and is not open. It is the second word of the file's record.
const FILE_CLOSED: u16 = 0xD7B0;

/// The state of a random number generator.
#[derive(Clone, Copy)]
pub struct Seed {
    pub at: Far,
    pub bytes: u8,
}

/// The seed, if the routine is a linear congruential generator whose state is at `at`.
pub fn generator(bench: &Bench, routine: &Routine, at: Far) -> Option<Seed> {
    let next = |seed: u32| {
        let arguments = Arguments {
            stack: &[100],
            memory: &[(at.linear(), &seed.to_le_bytes())],
            ..Arguments::default()
        };
        Some(bench.call(routine, &arguments)?.long_at(at.linear()))
    };
    const TRIAL: u32 = 0x1234_5679;
    let increment = next(0)?;
    let multiplier = next(1)?.wrapping_sub(increment);
    // A counter is linear too. A full period needs a multiplier that is odd.
    if multiplier % 2 == 0 || multiplier < 5 || multiplier as u16 == u16::MAX {
        return None;
    }
    let wrong_bits = next(TRIAL)? ^ TRIAL.wrapping_mul(multiplier).wrapping_add(increment);
    (wrong_bits as u16 == 0).then_some(Seed { at, bytes: if wrong_bits == 0 { 4 } else { 2 } })
}

/// Whether a generator returns the high word of its new seed without the top bit, as C's `rand` does.
pub fn is_rand(bench: &Bench, routine: &Routine, seed: Seed) -> bool {
    let returns_high_word = |state: u32| {
        let memory = &[(seed.at.linear(), &state.to_le_bytes()[..])];
        let outcome = bench.call(routine, &Arguments { memory, ..Arguments::default() });
        outcome.is_some_and(|it| u32::from(it.registers.ax) == it.long_at(seed.at.linear()) >> 16 & 0x7FFF)
    };
    [1, 0x1234_5679, 0x9ABC_DEF1].into_iter().all(returns_high_word)
}

pub fn name(bench: &Bench, routine: &Routine) -> Option<&'static str> {
    let is_argument =
        |op: &Op| op.operand.is_some_and(|it| it.segment == Register::SS && it.displacement as i16 > 0);
    match routine.convention()? {
        (_, 0) if routine.ops.iter().any(is_argument) => {
            let in_c = || c_library::name(bench, routine).or_else(|| delay(bench, routine));
            real(bench, routine).or_else(in_c)
        }
        (_, 0) => real(bench, routine).or_else(|| long(bench, routine)),
        (true, 2) => up_case(bench, routine).or_else(|| delay(bench, routine)),
        (true, popped) => string(bench, routine, popped),
        _ => None,
    }
}

/// A Real's low, middle and high word.
fn to_real(value: f64) -> [u16; 3] {
    let bytes = real::encode(value);
    std::array::from_fn(|word| u16::from_le_bytes([bytes[2 * word], bytes[2 * word + 1]]))
}

/// The Real in DX:BX:AX.
fn real_result(outcome: &Outcome) -> f64 {
    let Registers { ax, bx, dx, .. } = outcome.registers;
    let bytes = [ax, bx, dx].map(u16::to_le_bytes);
    real::decode(std::array::from_fn(|index| bytes.as_flattened()[index]))
}

fn real(bench: &Bench, routine: &Routine) -> Option<&'static str> {
    let call = |x: f64, y: f64| {
        let ([ax, bx, dx], [cx, si, di]) = (to_real(x), to_real(y));
        let registers = Registers { ax, bx, dx, cx, si, di, ..Registers::default() };
        bench.call(routine, &Arguments { registers, ..Arguments::default() })
    };
    let (x, y) = (6.75_f64, 1.25_f64);
    let outcome = call(x, y)?;
    let functions = [
        ("real_add", x + y),
        ("real_subtract", x - y),
        ("real_multiply", x * y),
        ("real_divide", x / y),
        ("real_sqr", x * x),
        ("real_sqrt", x.sqrt()),
        ("real_int", x.trunc()),
        ("real_frac", x.fract()),
        ("real_sin", x.sin()),
        ("real_cos", x.cos()),
        ("real_ln", x.ln()),
        ("real_exp", x.exp()),
        ("real_arctan", x.atan()),
    ];
    let result = real_result(&outcome);
    if let Some((name, _)) = functions.iter().find(|(_, value)| (result / value - 1.0).abs() < 1e-8) {
        return Some(name);
    }
    match outcome.long() {
        6 if call(1234.75, y)?.long() == 1234 => Some("real_trunc"),
        7 if call(1234.75, y)?.long() == 1235 => Some("real_round"),
        _ => None,
    }
}

/// Arithmetic on DX:AX and BX:CX, as Turbo Pascal passes them, or CX:BX, as Turbo C does.
fn long(bench: &Bench, routine: &Routine) -> Option<&'static str> {
    const X: u32 = 1_000_003;
    let call = |bx, cx| {
        let registers = Registers { ax: X as u16, dx: (X >> 16) as u16, bx, cx, ..Registers::default() };
        bench.call(routine, &Arguments { registers, ..Arguments::default() })
    };
    let outcome = call(0, 7)?;
    match outcome.long() {
        _ if real_result(&outcome) == f64::from(X) => Some("long_to_real"),
        result if result == X * 7 => Some("long_multiply"),
        result if result == X / 7 => Some("long_divide"),
        result if result == X << 7 => Some("long_shift_left"),
        result if result == X >> 7 => Some("long_shift_right"),
        _ => (call(7, 0)?.long() == X * 7).then_some("long_multiply"),
    }
}

fn call_with_word(bench: &Bench, routine: &Routine, argument: u16) -> Option<Outcome> {
    bench.call(routine, &Arguments { stack: &[argument], ..Arguments::default() })
}

fn up_case(bench: &Bench, routine: &Routine) -> Option<&'static str> {
    let capital = |letter: u8| Some(call_with_word(bench, routine, letter.into())?.registers.al());
    (capital(b'q') == Some(b'Q') && capital(b'5') == Some(b'5')).then_some("up_case")
}

fn delay(bench: &Bench, routine: &Routine) -> Option<&'static str> {
    let clocks = |milliseconds| Some(call_with_word(bench, routine, milliseconds)?.clocks as f64);
    let [none, one, two] = [clocks(0)?, clocks(1)?, clocks(2)?];
    // A routine of the game's may loop as often as its argument says too, but it draws.
    let draws = routine.ops.iter().any(|op| bench.drawing.contains(&op.address()));
    (!draws && one > 5.0 * none && (1.8..2.1).contains(&(two / one))).then_some("delay")
}

/// Routines that take far pointers to strings or blocks. `popped` is how many bytes of arguments they remove.
fn string(bench: &Bench, routine: &Routine, popped: u16) -> Option<&'static str> {
    const S: u16 = SCRATCH;
    let [a, b, c] = [A, B, C].map(|offset| dos::linear(S, offset));
    let memory: [(u32, &[u8]); 3] = [(a, b"\x06planet"), (b, b"\x03net...."), (c, b"\x00........")];
    let call =
        |stack: &[u16]| bench.call(routine, &Arguments { stack, memory: &memory, ..Arguments::default() });
    let leaves = |stack: &[u16], at: u32, bytes: &[u8]| call(stack).is_some_and(|it| it.holds(at, bytes));
    let flags =
        |stack: &[u16]| call(stack).map(|it| [flag::ZERO, flag::CARRY].map(|bit| it.registers.flag(bit)));
    let compares = || {
        [flags(&[S, A, S, A]), flags(&[S, B, S, A]), flags(&[S, A, S, B])]
            == [Some([true, false]), Some([false, true]), Some([false, false])]
    };
    // Turbo C passes the operands of a long division on the stack.
    let divides = |result| call(&[0, 7, 0x000F, 0x4243]).is_some_and(|it| it.long() == result);
    match popped {
        4 if leaves(&[S, A, S, B], a, b"\x09planetnet") => Some("string_concat"),
        4 if leaves(&[S, C, S, A], c, b"\x06planet.") => Some("string_load"),
        8 if leaves(&[S, C, S, A, 2, 3], c, b"\x03lan") => Some("string_copy"),
        8 if leaves(&[S, A, 2, 3], a, b"\x03pet") => Some("string_delete"),
        8 if leaves(&[S, C, 3, 0x78], c, b"xxx.") => Some("fill_char"),
        8 if call(&[S, B, S, A]).is_some_and(|it| it.registers.ax == 4) => Some("string_pos"),
        8 if divides(1_000_003 / 7) => Some("long_divide"),
        8 if divides(1_000_003 % 7) => Some("long_modulo"),
        8 if leaves(&[S, C, S, B], dos::linear(S, C + 2), &FILE_CLOSED.to_le_bytes()) => Some("file_assign"),
        8 if compares() => Some("string_compare"),
        10 if leaves(&[S, A, S, C, 4], c, b"\x04plan.") => Some("string_store"),
        10 if leaves(&[S, A, S, C, 4], c, b"\x06pla.") => Some("move"),
        12 if leaves(&[S, B, S, A, 255, 2], a, b"\x09pnetlanet") => Some("string_insert"),
        _ => None,
    }
}
