//! Recognises routines of a C library by their results for test arguments. The last argument is pushed first, and the
//! caller removes them. A pointer is near or far, as the memory model has it (Turbo C User's Guide, "Advanced
//! programming").

use super::probe::{Arguments, Bench, Outcome, SCRATCH};
use crate::code::Routine;

/// The offsets of three buffers.
const A: u16 = 0x100;
const B: u16 = 0x120;
const C: u16 = 0x140;

#[derive(Clone, Copy)]
enum Argument {
    Number(u16),
    Pointer(u16),
}

use Argument::{Number, Pointer};

struct Caller<'a> {
    bench: &'a Bench,
    routine: &'a Routine,
    has_far_pointers: bool,
}

pub fn name(bench: &Bench, routine: &Routine) -> Option<&'static str> {
    let caller = |has_far_pointers| Caller { bench, routine, has_far_pointers };
    caller(false).name().or_else(|| caller(true).name())
}

impl Caller<'_> {
    fn segment(&self) -> u16 {
        if self.has_far_pointers { SCRATCH } else { self.bench.data_segment }
    }

    fn call(&self, arguments: &[Argument]) -> Option<Outcome> {
        let words = arguments.iter().rev().flat_map(|argument| match *argument {
            Pointer(offset) => [self.has_far_pointers.then_some(SCRATCH), Some(offset)],
            Number(number) => [None, Some(number)],
        });
        let [a, b, c] = [A, B, C].map(|offset| dos::linear(self.segment(), offset));
        let memory: [(u32, &[u8]); 3] = [(a, b"planet\0xyz"), (b, b"1234\0"), (c, b"Ab\0.........")];
        let stack = &Vec::from_iter(words.flatten());
        self.bench.call(self.routine, &Arguments { stack, memory: &memory, ..Arguments::default() })
    }

    fn result(&self, arguments: &[Argument]) -> Option<i16> {
        self.call(arguments).map(|outcome| outcome.registers.ax as i16)
    }

    fn name(&self) -> Option<&'static str> {
        let target = dos::linear(self.segment(), C);
        let first = self.call(&[Pointer(C), Pointer(A), Number(8)])?;
        let copies: [(&[u8], &str); 6] = [
            (b"planet\0x.", "memcpy"),
            (b"planet\0\0.", "strncpy"),
            (b"planet\0.", "strcpy"),
            (b"Abplanet\0.", "strcat"),
            (b"AB\0.", "strupr"),
            (b"ab\0.", "strlwr"),
        ];
        if let Some((_, name)) = copies.iter().find(|(left, _)| first.holds(target, left)) {
            return Some(name);
        }
        let fills =
            |arguments: &[Argument]| self.call(arguments).is_some_and(|it| it.holds(target, b"xxxx."));
        let order = |a, b| self.result(&[Pointer(a), Pointer(b), Number(8)]).map(i16::signum);
        let of_number = |number: i16| self.result(&[Number(number as u16)]);
        match first.registers.ax as i16 {
            2 if self.result(&[Pointer(A)]) == Some(6) => Some("strlen"),
            0 if self.result(&[Pointer(B)]) == Some(1234) => Some("atoi"),
            ..0 if order(A, A) == Some(0) && order(A, C) == Some(1) && order(B, A) == Some(-1) => {
                Some("strcmp")
            }
            _ if fills(&[Pointer(C), Number(0x78), Number(4)]) => Some("memset"),
            _ if fills(&[Pointer(C), Number(4), Number(0x78)]) => Some("setmem"),
            _ if self.has_far_pointers => None,
            _ => match of_number(0x71)? {
                0x51 if of_number(0x35) == Some(0x35) => Some("toupper"),
                0x71 if of_number(0x51) == Some(0x71) => Some("tolower"),
                0x71 if of_number(-7) == Some(7) => Some("abs"),
                _ => None,
            },
        }
    }
}
