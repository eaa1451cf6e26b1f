//! The globals, strings, ports and services that a routine's own instructions use. They come from the run where an
//! instruction ran, and from its constants where it did not.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use iced_x86::{Mnemonic, Register};

use crate::code::Routine;
use crate::decode::{Far, Flow, Op, RAM_END};
use crate::observe::Observations;

/// Code page 437 from 80h on.
const HIGH_HALF: &str = concat!(
    "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐",
    "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}",
);
/// A string with no length byte must be this long, or any small constant would pass for the address of one.
const TERMINATED_LENGTHS: Range<usize> = 4..1024;
/// Where an instruction has not run, one of these added to a register is taken to be the address of an array, and any
/// other to be the offset of a record's field.
const ARRAY_OFFSETS: Range<u16> = 0x100..0xFF00;
/// How many instructions before an INT, IN or OUT are searched for the constant that it uses.
const LOOK_BACK: usize = 8;

/// One instruction's use of a global.
pub struct Access {
    /// The linear address of the instruction.
    pub site: u32,
    pub at: Far,
    pub bytes: u32,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Default)]
pub struct References {
    pub globals: Vec<Access>,
    pub strings: BTreeMap<Far, String>,
    pub ports: BTreeSet<u16>,
    /// Each vector and function, with its name if it was called in the run.
    pub services: BTreeMap<(u8, u8), Option<&'static str>>,
}

impl References {
    pub fn of(routine: &Routine, seen: &Observations) -> References {
        let mut references = References::default();
        for (index, op) in routine.ops.iter().enumerate() {
            references.globals.extend(global(op, seen));
            references.strings.extend(string(&routine.ops[index..], seen));
            if let Some(site) = seen.sites.at(op.address()) {
                references.ports.extend(&site.ports);
                references.services.extend(site.services.iter().map(|(call, name)| (*call, Some(*name))));
                continue;
            }
            // The nearest instruction that sets one of `registers`, unless a call comes between.
            let setter = |registers: &[Register]| {
                let before = routine.ops[..index].iter().rev().take(LOOK_BACK);
                let mut before = before.take_while(|op| matches!(op.flow, Flow::Next | Flow::Branch(_)));
                before.find(|op| {
                    !op.is(Mnemonic::Push) && op.register(0).is_some_and(|it| registers.contains(&it))
                })
            };
            if let Flow::Interrupt(vector @ 0x10..=0x33) = op.flow {
                let function = match vector {
                    0x11 | 0x12 | 0x20 => Some(0),
                    0x33 => setter(&[Register::AX]).and_then(|op| op.loads(Register::AX)).map(|ax| ax as u8),
                    _ => setter(&[Register::AX, Register::AH]).and_then(Op::loads_function),
                };
                if let Some(function) = function {
                    references.services.entry((vector, function)).or_default();
                }
            } else if op.is(Mnemonic::In) || op.is(Mnemonic::Out) {
                references.ports.extend(match op.register(u32::from(op.is(Mnemonic::In))) {
                    Some(_) => setter(&[Register::DX, Register::DL]).and_then(|op| op.loads(Register::DX)),
                    None => Some(op.instruction.immediate8().into()),
                });
            }
        }
        references
    }
}

fn global(op: &Op, seen: &Observations) -> Option<Access> {
    let operand = op.operand.filter(|operand| operand.segment != Register::SS)?;
    let segment = if operand.segment == Register::CS { op.at.segment } else { seen.data_segment };
    let is_own_segment = matches!(operand.segment, Register::CS | Register::DS);
    let range = match seen.sites.at(op.address()) {
        Some(site) => {
            // What is reached through a far pointer may be a local or on the heap, and is no global of this routine.
            let is_global =
                operand.is_direct() || operand.segment == Register::CS || site.data_segment == segment;
            site.touched.clone().filter(|_| is_global && (is_own_segment || operand.is_direct()))?
        }
        None if is_own_segment && (operand.is_direct() || ARRAY_OFFSETS.contains(&operand.displacement)) => {
            let start = dos::linear(segment, operand.displacement);
            start..start + u32::from(operand.size)
        }
        None => return None,
    };
    (range.start >= u32::from(seen.load_segment) * 16 && range.end <= RAM_END).then(|| Access {
        site: op.address(),
        at: Far::within(segment, range.start),
        bytes: range.end - range.start,
        reads: operand.reads,
        writes: operand.writes,
    })
}

/// The string whose address the first of `ops` loads.
fn string(ops: &[Op], seen: &Observations) -> Option<(Far, String)> {
    let op = ops.first()?;
    let is_load =
        op.is(Mnemonic::Push) || op.is(Mnemonic::Mov) && op.register(0).is_some_and(Register::is_gpr16);
    let offset = op.immediate().filter(|_| is_load)?;
    let pushed = ops.get(1).filter(|next| next.is(Mnemonic::Push)).and_then(|next| next.register(0));
    let segment = if pushed == Some(Register::CS) { op.at.segment } else { seen.data_segment };
    let at = Far { segment, offset };
    let (before, from) = seen.memory.split_at_checked(at.linear() as usize).filter(|_| at.is_in_program())?;
    let text = if op.register(0) == Some(Register::DI) && pushed.is_some_and(Register::is_segment_register) {
        // Turbo Pascal passes a constant string, which begins with its length, by pushing CS and then DI.
        let (length, rest) = from.split_first()?;
        let is_constant = pushed == Some(Register::CS);
        rest.get(..usize::from(*length)).filter(|_| is_constant)?
    } else {
        let length = from.iter().take(TERMINATED_LENGTHS.end).position(|byte| matches!(byte, 0 | b'$'))?;
        let (text, starts) =
            (&from[..length], before.last().is_none_or(|byte| !byte.is_ascii_graphic() || *byte == b'$'));
        let is_wordy = text.iter().filter(|byte| byte.is_ascii_alphanumeric() || **byte == b' ').count() * 3
            > length * 2;
        let is_passed =
            op.is(Mnemonic::Push) || pushed == op.register(0) || op.register(0) != Some(Register::AX);
        let starts = starts && before.last() != Some(&b' ');
        Some(text).filter(|_| starts && is_wordy && is_passed && TERMINATED_LENGTHS.contains(&length))?
    };
    let is_text = text.iter().all(|byte| *byte >= b' ' || b"\t\n\r".contains(byte));
    (is_text && !text.is_empty()).then(|| (at, decode(text)))
}

fn decode(text: &[u8]) -> String {
    let high = |byte: u8| HIGH_HALF.chars().nth(usize::from(byte.checked_sub(0x80)?));
    text.iter().map(|byte| high(*byte).unwrap_or(char::from(*byte))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_in_code_page_437() {
        assert_eq!(super::decode(b"\x80a \x82t\x82 \xC9\xCD\xBB \xE1\xFE"), "Ça été ╔═╗ ß■");
    }
}
