//! `call`: runs a routine with chosen arguments on a copy of the machine, and shows what it did.

use anyhow::{Context, Result, bail, ensure};
use dos::{Breakpoints, Machine, Registers, Stop, linear};

use super::Invocation;
use crate::debug::expression::{Expression, fitted};
use crate::debug::symbols::{END_OF_RAM, Far};
use crate::debug::{FRAMES_A_SECOND, Frontend, Interruption, Scope};
use crate::register::{FLAGS, Register};

/// A routine that has not returned after this many emulated seconds is given up.
const MOST_SECONDS: u64 = 10;
const MOST_ARGUMENTS: usize = 64;
/// Changes within this many bytes below SP are taken to be the routine's own stack frames.
const STACK_DEPTH: u16 = 0x1000;
const SHOWN: usize = 40;

pub fn run(call: &mut Invocation) -> Result<()> {
    let (text, scope) = (call.arguments()?.replace(',', " "), call.debugger.scope());
    let mut words = text.split_whitespace();
    let entry = scope.locate(words.next().ok_or_else(|| call.misuse())?)?;
    let (mut registers, mut arguments) = (scope.machine.registers(), Vec::new());
    for word in words {
        arguments.extend(argument(word, &mut registers, &scope)?);
    }
    ensure!(arguments.len() <= MOST_ARGUMENTS, "a call may have {MOST_ARGUMENTS} arguments");

    let pushed = 2 * arguments.iter().map(Vec::len).sum::<usize>() as u16;
    // A routine with no return in sight is usually an overlay's stub, which is far and hides how much it removes.
    let (return_bytes, removed) = scope.symbols.extent(entry, scope.machine).returns.unwrap_or((4, pushed));
    ensure!(
        removed == 0 || removed == pushed,
        "this routine takes {} words of arguments, and {} were given",
        removed / 2,
        pushed / 2
    );
    if removed == 0 {
        // The caller removes the arguments, as in C, which pushes the last one first.
        arguments.reverse();
    }
    // The routine returns to its own first instruction, where SP tells that from a recursive call.
    let frame = [registers.flags, entry.segment, entry.offset];
    let stack =
        arguments.concat().into_iter().chain(frame[3 - usize::from(return_bytes / 2)..].iter().copied());
    let mut machine = scope.machine.clone();
    for byte in stack.flat_map(u16::to_be_bytes) {
        registers.sp = registers.sp.wrapping_sub(1);
        machine.poke(linear(registers.ss, registers.sp), byte);
    }
    machine.set_registers(&Registers { cs: entry.segment, ip: entry.offset, ..registers });
    run_until_return(&mut machine, entry, call.ui)?;
    describe(&scope, &machine).iter().try_for_each(|line| call.ui.print(line))
}

/// The words that one argument pushes, in order. `REGISTER=EXPR` sets that register, and pushes nothing.
fn argument(text: &str, registers: &mut Registers, scope: &Scope) -> Result<Option<Vec<u16>>> {
    let value = |text: &str, bits| fitted(Expression::parse(text, scope)?.evaluate(scope, None)?, bits);
    if let Some(place) = text.strip_prefix('&') {
        return scope.locate(place).map(|at| Some(vec![at.segment, at.offset]));
    }
    match text.split_once('=') {
        None => Ok(Some(vec![value(text, 16)? as u16])),
        Some(("long", text)) => value(text, 32).map(|long| Some(vec![(long >> 16) as u16, long as u16])),
        Some((name, text)) => {
            let register = Register::named(name).with_context(|| format!("there is no register `{name}`"))?;
            register.set(registers, value(text, register.bits())? as u16);
            Ok(None)
        }
    }
}

fn run_until_return(machine: &mut Machine, entry: Far, ui: &mut dyn Frontend) -> Result<()> {
    let (stops, sp) = (Breakpoints::from_iter([entry.linear()]), machine.registers().sp);
    let end = machine.clock() + MOST_SECONDS * machine.clock_hz();
    while machine.clock() < end {
        ensure!(!ui.interrupted(), Interruption);
        match machine.run(machine.clock() + machine.clock_hz() / FRAMES_A_SECOND, &stops) {
            Stop::Breakpoint(_) if machine.registers().sp.wrapping_sub(sp) as i16 > 0 => return Ok(()),
            Stop::Exited(code) => bail!("the routine ended the program, with code {code}"),
            Stop::NeedsInput => machine.end_input(),
            _ => {}
        }
    }
    bail!("the routine has not returned after {MOST_SECONDS} emulated seconds")
}

/// The results, and the program's bytes that differ from those of the machine in `scope`.
fn describe(scope: &Scope, after: &Machine) -> Vec<String> {
    let (before, result) = (scope.machine, after.registers());
    let Registers { ax, bx, cx, dx, si, di, .. } = result;
    let flags: Vec<&str> = FLAGS.iter().filter(|(_, bit)| result.flag(*bit)).map(|(name, _)| *name).collect();
    let mut lines = vec![
        format!("Returned {ax} in ax, after {} clocks.", after.clock() - before.clock()),
        format!(
            "ax={ax:04X} bx={bx:04X} cx={cx:04X} dx={dx:04X} si={si:04X} di={di:04X} {}",
            flags.join(" ")
        ),
    ];
    let Registers { ss, sp, .. } = before.registers();
    let top = linear(ss, sp.wrapping_sub(1));
    let frames = top.saturating_sub(sp.wrapping_sub(1).min(STACK_DEPTH).into())..=top;
    let changed: Vec<u32> = (linear(before.load_segment(), 0)..END_OF_RAM)
        .filter(|at| before.memory()[*at as usize] != after.memory()[*at as usize] && !frames.contains(at))
        .collect();
    let shown = &changed[..changed.len().min(SHOWN)];
    for (at, name) in shown.iter().zip(scope.name_bytes(shown)) {
        let (old, new, name) = (before.peek(*at), after.peek(*at), name.or_else(|| scope.on_stack(*at)));
        let line =
            format!("{:>10}  {old:02X} -> {new:02X}  {}", scope.address(*at), name.unwrap_or_default());
        lines.push(line.trim_end().to_owned());
    }
    lines.extend((changed.len() > SHOWN).then(|| format!("{} more bytes changed.", changed.len() - SHOWN)));
    lines
}
