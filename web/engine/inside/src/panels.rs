//! What the debugger's panels show, as plain data.

use dos::Machine;
use engine::output::Frame;
use godmom_core::debug::{Debugger, Far, Scope, Trigger, listing};
use godmom_core::media::Picture;
use godmom_core::profile::layout::Type;
use godmom_core::register::{FLAGS, WORDS};
use serde::Serialize;
use tsify::Tsify;

use crate::writes::RecentWrites;

pub const CODE_LINES: usize = 14;
const MEMORY_ROWS: u32 = 8;
const ROW_BYTES: u32 = 8;
/// Of a longer list, only the beginning is shown.
const LONGEST_LIST: usize = 64;
/// The colours that the EGA gives to planes 0 to 3 by default: blue, green, red and bright.
const PLANE_COLOURS: [[u8; 3]; 4] = [[0x7A, 0xA8, 0xFF], [0x6E, 0xE7, 0x87], [0xFF, 0x80, 0x78], [0xFF; 3]];

#[derive(Serialize, Tsify)]
pub struct CodeLine {
    address: String,
    label: Option<String>,
    bytes: String,
    text: String,
    next: bool,
    /// The number of a breakpoint on this instruction.
    breakpoint: Option<u64>,
}

#[derive(Serialize, Tsify)]
pub struct MemoryRow {
    address: String,
    /// Each byte, with the brightness of its last write.
    cells: Vec<(u8, u8)>,
}

/// A field of the profile, or a part of one.
#[derive(Serialize, Tsify)]
pub struct StateField {
    path: String,
    /// Its type, as a profile writes it.
    kind: String,
    /// Only a field that has no parts to show has a value.
    value: Option<String>,
    parts: Vec<StateField>,
}

/// The name and value of each register, and then of each flag.
pub fn registers(machine: &Machine) -> Vec<(&'static str, u16)> {
    let mut registers = machine.registers();
    let flags = FLAGS.map(|(name, bit)| (name, registers.flag(bit).into()));
    WORDS.map(|(name, word)| (name, *word(&mut registers))).into_iter().chain(flags).collect()
}

pub fn code(debugger: &Debugger, start: Far) -> Vec<CodeLine> {
    let (scope, registers) = (debugger.scope(), debugger.machine().registers());
    let lines = listing(scope.machine, start).take(CODE_LINES).map(|decoded| {
        let address = decoded.at.linear();
        let is_here = |trigger: &Trigger| matches!(trigger, Trigger::Address(at) if *at == address);
        let breakpoint = debugger.breakpoints.all.iter().find(|(_, it)| it.enabled && is_here(&it.trigger));
        CodeLine {
            address: scope.symbols.address(decoded.at),
            label: scope.symbols.label(address).map(str::to_owned),
            bytes: decoded.hex(),
            text: decoded.text(scope.symbols, scope.machine),
            next: address == Far::code(&registers).linear(),
            breakpoint: breakpoint.map(|(number, _)| *number),
        }
    });
    lines.collect()
}

pub fn memory(scope: &Scope, writes: &RecentWrites, start: u32) -> Vec<MemoryRow> {
    let row = |first: u32| MemoryRow {
        address: scope.address(first),
        cells: (first..first + ROW_BYTES).map(|at| (scope.machine.peek(at), writes.brightness(at))).collect(),
    };
    (0..MEMORY_ROWS).map(|index| row(start + index * ROW_BYTES)).collect()
}

/// The four planes, each in its own colour. There are none in a mode that is not planar.
pub fn planes(machine: &Machine) -> Vec<Frame> {
    let plane = |(plane, colour)| {
        let frame = dos::Frame { palette: vec![[0; 3], colour], ..machine.page(0, Some(plane))? };
        Some(Frame::from(&Picture::from(&frame)))
    };
    (0..).zip(PLANE_COLOURS).filter_map(plane).collect()
}

pub fn state(scope: &Scope) -> Vec<StateField> {
    scope.profile.state.iter().map(|it| field(scope, it.name.clone(), &it.kind)).collect()
}

fn field(scope: &Scope, path: String, kind: &Type) -> StateField {
    let elements =
        |count: usize, kind| (0..count).map(|at| field(scope, format!("{path}[{at}]"), kind)).collect();
    let parts = match kind {
        Type::Record(members) => {
            members.iter().map(|it| field(scope, format!("{path}.{}", it.name), &it.kind)).collect()
        }
        Type::Array { element, length, .. } if matches!(**element, Type::Record(_)) => {
            elements(*length, element)
        }
        Type::List { node, .. } => {
            let exists = |at: &usize| scope.field(&format!("{path}[{at}]")).is_ok();
            elements((0..LONGEST_LIST).take_while(exists).count(), node)
        }
        _ => Vec::new(),
    };
    let is_single = matches!(kind, Type::Integer { .. } | Type::Bool | Type::Far { .. });
    let value = is_single.then(|| scope.value(&path).unwrap_or_default().to_string());
    StateField { kind: type_name(kind), path, value, parts }
}

fn type_name(kind: &Type) -> String {
    match kind {
        Type::Integer { size, signed, .. } => format!("{}{}", if *signed { 'i' } else { 'u' }, size * 8),
        Type::Bool => "bool".to_owned(),
        Type::Far { .. } => "far".to_owned(),
        Type::Record(_) => "record".to_owned(),
        Type::List { .. } => "list".to_owned(),
        Type::Array { element, length, .. } => {
            let mut name = type_name(element);
            name.insert_str(name.find('[').unwrap_or(name.len()), &format!("[{length}]"));
            name
        }
    }
}
