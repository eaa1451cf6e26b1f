//! Commands that show something.

use anyhow::{Context, Result, bail, ensure};
use godmom_core::media::Picture;

use super::{Call, Command, command, file_name};
use crate::debugger::expression::Expression;
use crate::debugger::place::{Place, Region, number};
use crate::debugger::views::{self, Canvas, Layer, View};
use crate::host::output::{self, OutputKind};

pub(super) const COMMANDS: &[Command] = &[
    command(&["where"], "", "The next instruction, and the time", |call| {
        call.no_arguments()?;
        call.console.print(&call.debugger.position())
    }),
    command(&["print", "p"], "EXPR | FIELD", "A value", print),
    command(&["code", "disassemble"], "[PLACE [N]]", "Disassembly", code),
    command(&["registers", "r"], "", "Registers, prefetch queue and clock", |call| {
        plain(call, View::Registers)
    }),
    command(&["stack", "bt"], "", "The call stack", |call| plain(call, View::Stack)),
    command(&["memory", "x"], "REGION", "Bytes; * marks those that just changed", memory),
    command(&["state"], "[FIELD]", "The profile's fields", |call| {
        show(call, &View::State(Some(call.text.clone()).filter(|path| !path.is_empty())))
    }),
    command(&["map"], "", "The profile's grid as a map", |call| plain(call, View::Map)),
    command(&["video"], "[page N] [plane N] [to FILE]", "Pages and planes, or one of them as PNG", video),
    command(&["screen"], "", "The characters of a text mode", |call| {
        call.no_arguments()?;
        let rows = call.debugger.timeline.machine().text().context("this is not a text mode; try `video`")?;
        rows.join("\n").trim_end().lines().try_for_each(|row| call.console.print(row))
    }),
    command(&["shot"], "FILE", "Save the frame as PNG", |call| {
        call.arguments()?;
        output::write_picture(
            &file_name(call.rest),
            &Picture::from(&call.debugger.timeline.machine().frame()),
        )
    }),
    command(&["devices"], "", "Interrupts, timer, keyboard, video, mouse", |call| plain(call, View::Devices)),
    command(&["services"], "", "Recent BIOS and DOS calls", |call| plain(call, View::Services)),
    command(&["symbols"], "[PREFIX]", "The profile's symbols", symbols),
    command(&["file"], "NAME [to FILE]", "A file on drive C: as it is at this moment", file),
];

fn show(call: &mut Call, view: &View) -> Result<()> {
    let lines = call.debugger.render(view, Canvas::PLAIN)?;
    if call.console.show(view) {
        return Ok(());
    }
    lines.iter().try_for_each(|line| call.console.print(line.to_string().trim_end()))
}

fn plain(call: &mut Call, view: View) -> Result<()> {
    call.no_arguments()?;
    show(call, &view)
}

fn print(call: &mut Call) -> Result<()> {
    let (text, scope) = (call.arguments()?, call.debugger.scope());
    let value = match Expression::parse(&text, &scope) {
        Ok(Expression::Field(_)) | Err(_) if scope.field_type(&text).is_ok() => scope.value(&text)?,
        expression => expression?.evaluate(&scope, None)?.into(),
    };
    let in_hex = value.as_u64().map(|number| format!(" (0x{number:X})"));
    call.console.print(&format!("{text} = {value}{}", in_hex.unwrap_or_default()))
}

fn code(call: &mut Call) -> Result<()> {
    const MOST: u64 = 1 << 16;
    let scope = call.debugger.scope();
    let (place, count) = call.text.split_once(' ').map_or((call.text.as_str(), None), |(a, b)| (a, Some(b)));
    let start = (!place.is_empty()).then(|| Place::parse(place, &scope)?.far(&scope)).transpose()?;
    let count = count.map(number).transpose()?;
    ensure!(count.is_none_or(|count| count <= MOST), "at most {MOST} instructions can be shown");
    show(call, &View::Code { start, count: count.map(|count| count as usize) })
}

fn memory(call: &mut Call) -> Result<()> {
    let (text, scope) = (call.arguments()?, call.debugger.scope());
    let region = Region::parse(&text, &scope)?;
    let (first, last) =
        region.addresses().next().zip(region.addresses().last()).ok_or_else(|| call.misuse())?;
    // The segment that was typed reads best.
    let typed = text.split(' ').next().and_then(|word| word.split("..").next());
    let typed = typed.and_then(|word| Place::parse(word, &scope).and_then(|place| place.far(&scope)).ok());
    let start = typed.filter(|at| at.linear() == first).unwrap_or_else(|| scope.far(first));
    let has_length = region.path.is_some() || text.contains(' ') || text.contains("..");
    show(call, &View::Memory { start, length: has_length.then_some(last - first + 1) })
}

fn video(call: &mut Call) -> Result<()> {
    let (text, file) = call.destination();
    let small = |word: &str| u8::try_from(number(word)?).ok().with_context(|| format!("{word} is too large"));
    let layer = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [] => None,
        ["page", page] => Some(Layer { page: small(page)?, plane: None }),
        ["plane", plane] => Some(Layer { page: 0, plane: Some(small(plane)?) }),
        ["page", page, "plane", plane] => Some(Layer { page: small(page)?, plane: Some(small(plane)?) }),
        _ => return Err(call.misuse()),
    };
    let machine = call.debugger.timeline.machine();
    match (file, layer) {
        (Some(file), Some(layer)) => output::write_picture(&file, &layer.picture(machine)?),
        (Some(file), None) => output::write_picture(&file, &Picture::from(&machine.frame())),
        (None, _) => show(call, &View::Video(layer)),
    }
}

fn symbols(call: &mut Call) -> Result<()> {
    let names = &call.debugger.knowledge.names;
    let mut found = names.starting_with(&call.text).peekable();
    if found.peek().is_none() {
        return call.console.print("There are none.");
    }
    found.try_for_each(|(name, at)| call.console.print(&format!("{}  {name}", names.address(*at))))
}

fn file(call: &mut Call) -> Result<()> {
    const SHOWN: usize = 256;
    call.arguments()?;
    let (name, destination) = call.destination();
    let name = name.to_uppercase();
    let path = dos::drive::Path::new(&name).with_context(|| format!("`{name}` is not a DOS file name"))?;
    match (call.debugger.timeline.machine().drive().file(&path), destination) {
        (Some(contents), Some(file)) => output::write(&file, OutputKind::DriveFile, &contents),
        (None, Some(_)) => bail!("there is no file {name} on the drive"),
        (None, None) => call.console.print(&format!("There is no file {name} on the drive.")),
        (Some(contents), None) => {
            call.console.print(&format!("{name}: {} bytes", contents.len()))?;
            let rows = contents[..contents.len().min(SHOWN)].chunks(views::BYTES_A_ROW).enumerate();
            rows.map(|(row, bytes)| views::dump_row(format!("{:04X}", row * views::BYTES_A_ROW), bytes, &[]))
                .try_for_each(|line| call.console.print(&line.to_string()))
        }
    }
}
