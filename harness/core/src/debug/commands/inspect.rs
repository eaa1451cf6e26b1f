//! Commands that show the machine's state or save part of it to a file.

use anyhow::{Context, Result, bail, ensure};

use super::{DebugCommand, Invocation, command, file_name};
use crate::debug::address::{MemoryRegion, number};
use crate::debug::expression::Expression;
use crate::debug::views::{self, DebugView, VideoLayer, Viewport};
use crate::media::Picture;

pub const COMMANDS: &[DebugCommand] = &[
    command(&["where"], "", "The next instruction, and the time", |call| {
        call.ui.print(&call.debugger.position())
    }),
    command(&["print", "p"], "EXPR | FIELD | real[PLACE]", "A value", print),
    command(&["code", "disassemble"], "[PLACE [N]]", "Disassembly", code),
    command(&["registers", "r"], "", "Registers, prefetch queue and clock", |call| {
        show(call, &DebugView::Registers)
    }),
    command(&["stack", "bt"], "", "The call stack", |call| show(call, &DebugView::Stack)),
    command(&["memory", "x"], "REGION [to FILE]", "Bytes; * marks those that just changed", memory),
    command(&["state"], "[FIELD]", "The profile's fields", |call| {
        show(call, &DebugView::State(Some(call.text.clone()).filter(|path| !path.is_empty())))
    }),
    command(&["map"], "", "The profile's grid as a map", |call| show(call, &DebugView::Map)),
    command(&["video"], "[page N] [plane N] [to FILE]", "Pages and planes, or one of them as PNG", video),
    command(&["screen"], "", "The characters of a text mode", |call| {
        let rows = call.debugger.machine().text().context("this is not a text mode; try `video`")?;
        rows.join("\n").trim_end().lines().try_for_each(|row| call.ui.print(row))
    }),
    command(&["shot"], "FILE", "Save the frame as PNG", |call| {
        call.arguments()?;
        call.debugger.storage.save_picture(file_name(call.rest), &(&call.debugger.machine().picture()).into())
    }),
    command(&["devices"], "", "Interrupts, timer, keyboard, video, mouse", |call| {
        show(call, &DebugView::Devices)
    }),
    command(&["services"], "", "Recent BIOS and DOS calls", |call| show(call, &DebugView::Services)),
    command(&["file"], "NAME [to FILE]", "A file on drive C: as it is at this moment", file),
];

fn show(call: &mut Invocation, view: &DebugView) -> Result<()> {
    let lines = call.debugger.render(view, Viewport::PLAIN)?;
    if call.ui.show(view) {
        return Ok(());
    }
    lines.iter().try_for_each(|line| call.ui.print(line.to_string().trim_end()))
}

fn print(call: &mut Invocation) -> Result<()> {
    let (text, scope) = (call.arguments()?, call.debugger.scope());
    if let Some(place) = text.strip_prefix("real[").and_then(|rest| rest.strip_suffix(']')) {
        return call.ui.print(&format!("{text} = {}", scope.real(scope.locate(place)?.linear())));
    }
    let value = match Expression::parse(&text, &scope) {
        Ok(Expression::Field(_)) | Err(_) if scope.field_type(&text).is_ok() => scope.value(&text)?,
        expression => expression?.evaluate(&scope, None)?.into(),
    };
    let in_hex = value.as_u64().map(|number| format!(" (0x{number:X})"));
    call.ui.print(&format!("{text} = {value}{}", in_hex.unwrap_or_default()))
}

fn code(call: &mut Invocation) -> Result<()> {
    const MOST: u64 = 1 << 16;
    let scope = call.debugger.scope();
    let (place, count) = call.text.split_once(' ').map_or((call.text.as_str(), None), |(a, b)| (a, Some(b)));
    let start = (!place.is_empty()).then(|| scope.locate(place)).transpose()?;
    let count = count.map(number).transpose()?;
    ensure!(count.is_none_or(|count| count <= MOST), "at most {MOST} instructions can be shown");
    show(call, &DebugView::Code { start, count: count.map(|count| count as usize) })
}

fn memory(call: &mut Invocation) -> Result<()> {
    call.arguments()?;
    let ((text, file), scope) = (call.destination(), call.debugger.scope());
    let region = MemoryRegion::parse(&text, &scope)?;
    if let Some(file) = file {
        let bytes: Vec<u8> = region.addresses().map(|address| scope.machine.peek(address)).collect();
        call.debugger.storage.save_memory(&file, &bytes)?;
        return call.ui.print(&format!("Saved {} bytes.", bytes.len()));
    }
    let (first, last) =
        region.addresses().next().zip(region.addresses().last()).ok_or_else(|| call.misuse())?;
    // Show the addresses in the segment that the user typed, if there is one.
    let typed = text.split(' ').next().and_then(|word| word.split("..").next());
    let typed = typed.and_then(|word| scope.locate(word).ok());
    let start = typed.filter(|at| at.linear() == first).unwrap_or_else(|| scope.far(first));
    let has_length = region.path.is_some() || text.contains(' ') || text.contains("..");
    show(call, &DebugView::Memory { start, length: has_length.then_some(last - first + 1) })
}

fn video(call: &mut Invocation) -> Result<()> {
    let (text, file) = call.destination();
    let small = |word: &str| u8::try_from(number(word)?).ok().with_context(|| format!("{word} is too large"));
    let layer = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [] => None,
        ["page", page] => Some(VideoLayer { page: small(page)?, plane: None }),
        ["plane", plane] => Some(VideoLayer { page: 0, plane: Some(small(plane)?) }),
        ["page", page, "plane", plane] => Some(VideoLayer { page: small(page)?, plane: Some(small(plane)?) }),
        _ => return Err(call.misuse()),
    };
    let machine = call.debugger.machine();
    let Some(file) = file else { return show(call, &DebugView::Video(layer)) };
    let picture =
        layer.map_or_else(|| Ok(Picture::from(&machine.frame())), |layer| layer.picture(machine))?;
    call.debugger.storage.save_picture(&file, &picture)
}

fn file(call: &mut Invocation) -> Result<()> {
    const SHOWN: usize = 256;
    call.arguments()?;
    let (name, destination) = call.destination();
    let name = name.to_uppercase();
    let path = dos::drive::Path::new(&name).with_context(|| format!("`{name}` is not a DOS file name"))?;
    match (call.debugger.machine().drive().file(&path), destination) {
        (Some(contents), Some(file)) => call.debugger.storage.save_drive_file(&file, &contents),
        (None, Some(_)) => bail!("there is no file {name} on the drive"),
        (None, None) => call.ui.print(&format!("There is no file {name} on the drive.")),
        (Some(contents), None) => {
            call.ui.print(&format!("{name}: {} bytes", contents.len()))?;
            let rows = contents[..contents.len().min(SHOWN)].chunks(views::BYTES_A_ROW).enumerate();
            rows.map(|(row, bytes)| views::dump_row(format!("{:04X}", row * views::BYTES_A_ROW), bytes, &[]))
                .try_for_each(|line| call.ui.print(&line.to_string()))
        }
    }
}
