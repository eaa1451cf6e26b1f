//! The hexadecimal dump of memory.

use dos::Machine;
use ratatui::text::{Line, Span};

use super::{CHANGED, HEADING, Lines};
use crate::debug::scope::Scope;
use crate::debug::symbols::Far;

pub const BYTES_A_ROW: usize = 16;

pub fn dump(scope: &Scope, previous: &Machine, start: Far, length: u32) -> Lines {
    let row = |distance: u32| {
        let (first, count) = (start.linear() + distance, (length - distance).min(BYTES_A_ROW as u32));
        let bytes = |machine: &Machine| (first..first + count).map(|at| machine.peek(at)).collect::<Vec<_>>();
        // Past the end of the segment, the addresses continue in the segment 64 KB higher.
        let offset = u32::from(start.offset) + distance;
        let at =
            Far { segment: start.segment.wrapping_add((offset >> 16 << 12) as u16), offset: offset as u16 };
        dump_row(scope.symbols.address(at), &bytes(scope.machine), &bytes(previous))
    };
    (0..length).step_by(BYTES_A_ROW).map(row).collect()
}

/// One row of a dump. A byte that differs from the one in `before` is marked with a star.
pub fn dump_row(label: String, bytes: &[u8], before: &[u8]) -> Line<'static> {
    let cell = |index: usize| match (bytes.get(index), before.get(index)) {
        (Some(byte), Some(old)) if byte != old => Span::styled(format!("{byte:02X}*"), CHANGED),
        (Some(byte), _) => format!("{byte:02X} ").into(),
        (None, _) => "   ".into(),
    };
    let character =
        |byte: &u8| if byte.is_ascii_graphic() || *byte == b' ' { char::from(*byte) } else { '.' };
    let text = format!(" {}", bytes.iter().map(character).collect::<String>());
    [Span::styled(label + "  ", HEADING)]
        .into_iter()
        .chain((0..BYTES_A_ROW).map(cell))
        .chain([text.into()])
        .collect()
}
