//! Views of the processor and the devices.

use dos::{Breakpoints, Machine};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use super::{CHANGED, HEADING, Lines, flow};
use crate::debug::disassemble::{listing, listing_start};
use crate::debug::scope::Scope;
use crate::debug::symbols::{FIRST_FIXED_SEGMENT, Far};
use crate::debug::unwind;
use crate::register::{FLAGS, WORDS};

/// In a narrower view, the bytes of instructions are left out.
const WIDTH_WITH_BYTES: usize = 64;

pub fn code(scope: &Scope, start: Option<Far>, count: usize, stops: &Breakpoints, width: usize) -> Lines {
    let (machine, registers) = (scope.machine, scope.machine.registers());
    let here = Far::code(&registers);
    let mut lines = Lines::new();
    for decoded in
        listing(machine, start.unwrap_or_else(|| listing_start(machine, here, count / 4))).take(count)
    {
        let address = decoded.at.linear();
        lines.extend(scope.symbols.label(address).map(|label| Line::styled(format!("{label}:"), HEADING)));
        let is_next = address == here.linear();
        let marks = [if stops.contains(address) { '*' } else { ' ' }, if is_next { '>' } else { ' ' }];
        let bytes = if width >= WIDTH_WITH_BYTES { format!(" {:12}", decoded.hex()) } else { String::new() };
        let (at, text) = (scope.symbols.address(decoded.at), decoded.text(scope.symbols, machine));
        let style = if is_next { Style::new().add_modifier(Modifier::REVERSED) } else { Style::new() };
        lines.push(Line::styled(format!("{}{at}{bytes} {text}", String::from_iter(marks)), style));
    }
    lines
}

pub fn registers(scope: &Scope, previous: &Machine, status: Option<&str>) -> Lines {
    let (machine, mut now, mut before) = (scope.machine, scope.machine.registers(), previous.registers());
    let style = |changed| if changed { CHANGED } else { Style::new() };
    let words = WORDS.map(|(name, word)| {
        let value = *word(&mut now);
        Span::styled(format!("{name}={value:04X} "), style(value != *word(&mut before)))
    });
    let mut lines: Lines = words.chunks(4).map(|row| row.to_vec().into()).collect();
    let flag = |(name, bit): (&str, u16)| {
        let name = if now.flag(bit) { name.to_uppercase() } else { "--".to_owned() };
        Span::styled(name + " ", style(now.flag(bit) != before.flag(bit)))
    };
    lines.push(FLAGS.map(flag).to_vec().into());
    // Everywhere else, a segment within the program counts from the load image.
    let in_program = scope.symbols.load_segment..FIRST_FIXED_SEGMENT;
    let [cs, ds, es, ss] =
        [now.cs, now.ds, now.es, now.ss].map(|segment| match in_program.contains(&segment) {
            true => format!("{:04X}", segment - in_program.start),
            false => "----".to_owned(),
        });
    lines.extend([format!("image cs {cs}  ds {ds}").into(), format!("      es {es}  ss {ss}").into()]);
    let queue: Vec<String> = machine.cpu().queue().iter().map(|byte| format!("{byte:02X}")).collect();
    lines.push(
        format!("queue {}", if queue.is_empty() { "empty".to_owned() } else { queue.join(" ") }).into(),
    );
    let passed = i128::from(machine.clock()) - i128::from(previous.clock());
    lines.push(format!("clock {}", machine.clock()).into());
    lines.push(format!("moved {passed:+}").into());
    let seconds = machine.clock() as f64 / machine.clock_hz() as f64;
    lines.push(format!("time  {seconds:.4} s {}", status.unwrap_or_default()).into());
    lines
}

pub fn stack(scope: &Scope) -> Lines {
    let line =
        |depth: usize, at: Far, remark: &str| Line::from(format!("#{depth} {}{remark}", scope.code(at)));
    let callers = (1..).zip(unwind::callers(scope.machine));
    let callers =
        callers.map(|(depth, it)| line(depth, it.resumes, if it.interrupted { " (int)" } else { "" }));
    [line(0, Far::code(&scope.machine.registers()), "")].into_iter().chain(callers).collect()
}

pub fn devices(machine: &Machine, width: usize) -> Lines {
    const NAME_WIDTH: usize = 10;
    let device = |device: dos::Device| {
        let fields = device.fields.iter().map(|(name, value)| format!("{name}: {value}"));
        // A field that is too long for one line is broken at a space.
        let pieces = fields.flat_map(|field| {
            let room = width.saturating_sub(NAME_WIDTH + 3);
            let cut = field.get(..room).and_then(|start| start.rfind(' ')).unwrap_or(field.len());
            [field[..cut].to_owned(), field[cut..].to_owned()]
        });
        flow(
            format!("{:NAME_WIDTH$}", device.name),
            pieces.filter(|it| !it.is_empty()).map(Span::raw).collect(),
            width,
        )
    };
    machine.devices().into_iter().flat_map(device).collect()
}
