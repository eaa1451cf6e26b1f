//! Parses a file name into a file control block, for function 29h and for the two FCBs in a new PSP.

use super::disk;
use crate::address::FarPtr;
use crate::drive::{fill_field, is_name_byte};
use crate::service::CallContext;

const SKIP_SEPARATOR: u8 = 0x01;
const KEEP_DRIVE: u8 = 0x02;
const KEEP_NAME: u8 = 0x04;
const KEEP_EXTENSION: u8 = 0x08;

/// The drive, the name, the extension, and the current block and record size, which parsing clears.
type FcbHeader = [u8; 16];

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn ends_name(byte: u8) -> bool {
    !is_name_byte(byte) && !b"*?".contains(&byte)
}

fn skip_while(text: &mut &[u8], skip: impl Fn(u8) -> bool) {
    *text = &text[text.iter().take_while(|&&byte| skip(byte)).count()..];
}

/// Fills a field from the text, whose extra characters are dropped. With no text, `keep` leaves it alone.
fn parse_field(text: &mut &[u8], field: &mut [u8], keep: bool) {
    let length = text.iter().take_while(|&&byte| !ends_name(byte)).count();
    let word = &text[..length];
    *text = &text[length..];
    if length > 0 || !keep {
        fill_field(field, word);
    }
}

/// Returns what function 29h does in AL: FFh for a drive that does not exist, else 1 for wildcards, else 0.
fn parse(text: &mut &[u8], options: u8, head: &mut FcbHeader) -> u8 {
    skip_while(text, is_blank);
    if options & SKIP_SEPARATOR != 0 && text.first().is_some_and(|byte| b":;,=+".contains(byte)) {
        *text = &text[1..];
        skip_while(text, is_blank);
    }
    let mut drive_exists = true;
    if let [letter, b':', rest @ ..] = *text
        && !ends_name(*letter)
    {
        head[0] = letter.to_ascii_uppercase().wrapping_sub(b'@');
        drive_exists = head[0] != 0 && disk::exists(head[0]);
        *text = rest;
    } else if options & KEEP_DRIVE == 0 {
        head[0] = 0;
    }
    parse_field(text, &mut head[1..9], options & KEEP_NAME != 0);
    match text.strip_prefix(b".") {
        Some(rest) => {
            *text = rest;
            parse_field(text, &mut head[9..12], false);
        }
        None if options & KEEP_EXTENSION == 0 => head[9..12].fill(b' '),
        None => {}
    }
    head[12..].fill(0);
    if drive_exists { head[1..].contains(&b'?').into() } else { 0xFF }
}

/// Function 29h: parse a file name into an FCB.
pub(super) fn parse_function(call: &mut CallContext) {
    const LONGEST_TEXT: usize = 256;
    let fcb = FarPtr::new(call.regs.es, call.regs.di);
    let mut head: FcbHeader = std::array::from_fn(|index| call.read8(fcb.plus(index as u16)));
    let text = call.read_bytes(FarPtr::new(call.regs.ds, call.regs.si), LONGEST_TEXT);
    let mut rest = &text[..];
    let result = parse(&mut rest, call.regs.al(), &mut head);
    call.write_bytes(fcb, &head);
    call.regs.si = call.regs.si.wrapping_add((text.len() - rest.len()) as u16);
    call.regs.set_al(result);
}

/// The first two arguments of a command, as COMMAND.COM hands them over.
pub(super) fn from_arguments(mut text: &[u8]) -> [Vec<u8>; 2] {
    [(); 2].map(|()| {
        let mut head = FcbHeader::default();
        parse(&mut text, SKIP_SEPARATOR, &mut head);
        skip_while(&mut text, |byte| !is_blank(byte) && !b",;=/".contains(&byte));
        head.to_vec()
    })
}
