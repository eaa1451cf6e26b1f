//! Commands that change the machine, or give it input. Each becomes part of the history.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use dos::Registers;
use godmom_core::address::Location;
use godmom_core::input::Input;
use godmom_core::profile::layout::Type;
use godmom_core::script::{self, Script};
use godmom_core::time::clock_at;

use super::{Call, Command, command};
use crate::debugger::Debugger;
use crate::debugger::expression::{Expression, fitted};
use crate::debugger::forward::Goal;
use crate::debugger::place::{Place, hex};
use crate::debugger::timeline::{Action, Change};

const ROM: u32 = 0xC_0000;

pub(super) const COMMANDS: &[Command] = &[
    command(&["set"], "TARGET = EXPR", "Set a register, flag, field or byte[PLACE]", set),
    command(&["poke"], "PLACE BYTE ...", "Write bytes", poke),
    command(&["down"], "KEY", "Press a key, as an input script does", input),
    command(&["up"], "KEY", "Release it", input),
    command(&["key"], "KEY", "Press it, run for 60 ms and release it", input),
    command(&["mouse"], "X Y", "Move the pointer", input),
    command(&["click"], "X Y", "Move it and click, which takes 0.5 s", input),
    command(&["button"], "left|right|middle down|up", "Press or release a mouse button", input),
    command(&["joystick"], "X Y [1] [2]", "Hold the joystick", input),
];

impl Debugger {
    pub(in crate::debugger) fn intervene(&mut self, actions: Vec<(u64, Action)>) -> Result<()> {
        self.calls = None;
        self.timeline.intervene(actions)
    }

    pub(in crate::debugger) fn set_registers(&mut self, registers: Registers) -> Result<()> {
        self.edit(vec![Change::Registers(registers)])
    }

    /// Writes bytes at linear addresses.
    pub(in crate::debugger) fn write(&mut self, bytes: &[(u32, u8)]) -> Result<()> {
        ensure!(bytes.iter().all(|(address, _)| *address < ROM), "ROM cannot be written");
        let poke = |run: &[(u32, u8)]| {
            let at = Location::of(run[0].0, self.knowledge.names.load_segment);
            Change::Input(Input::Poke { at, bytes: run.iter().map(|(_, byte)| *byte).collect() })
        };
        self.edit(bytes.chunk_by(|a, b| a.0 + 1 == b.0).map(poke).collect())
    }

    fn edit(&mut self, changes: Vec<Change>) -> Result<()> {
        let before = self.timeline.machine().clone();
        self.intervene(changes.into_iter().map(|change| (0, Action::Force(change))).collect())?;
        self.previous = before;
        Ok(())
    }
}

fn set(call: &mut Call) -> Result<()> {
    let (target, value) = call.text.split_once('=').ok_or_else(|| call.misuse())?;
    let scope = call.debugger.scope();
    let value = Expression::parse(value, &scope)?.evaluate(&scope, None)?;
    let (at, size, value) = match Expression::parse(target, &scope)? {
        Expression::Register(register) => {
            let mut registers = scope.machine.registers();
            register.set(&mut registers, fitted(value, register.bits())? as u16);
            return call.debugger.set_registers(registers);
        }
        Expression::Memory(place, size) => (place.far(&scope)?, size, value),
        Expression::Field(path) => {
            let (kind, address) = scope.field(&path)?;
            let plus = if let Type::Integer { plus, .. } = kind { *plus } else { 0 };
            (scope.far(address), kind.size() as u16, value.saturating_sub(plus))
        }
        _ => bail!("`{}` cannot be set", target.trim()),
    };
    let addresses = (0..size).map(|offset| at.plus(offset).linear());
    let bytes: Vec<_> = addresses.zip(fitted(value, 8 * u32::from(size))?.to_le_bytes()).collect();
    call.debugger.write(&bytes)
}

fn poke(call: &mut Call) -> Result<()> {
    let (place, bytes) = call.text.split_once(' ').ok_or_else(|| call.misuse())?;
    let scope = call.debugger.scope();
    let at = Place::parse(place, &scope)?.far(&scope)?;
    let byte = |(offset, word)| {
        let offset = u16::try_from(offset).ok().context("a segment does not hold so many bytes")?;
        Ok((at.plus(offset).linear(), hex(word, u8::MAX.into())? as u8))
    };
    let bytes = bytes.split(' ').enumerate().map(byte).collect::<Result<Vec<_>>>()?;
    call.debugger.write(&bytes)
}

/// A line of an input script. All its inputs are laid down first, so that a breakpoint leaves no key held.
fn input(call: &mut Call) -> Result<()> {
    let line = format!("{} {}", call.command.names[0], call.rest);
    let script = Script::parse("", &line).map_err(|error| anyhow!("{}", error.root_cause()))?;
    let machine = call.debugger.timeline.machine();
    let (now, clock_hz) = (machine.clock(), machine.clock_hz());
    let (mut delay, mut actions) = (Duration::ZERO, Vec::new());
    for command in script.commands() {
        match command {
            script::Command::Wait(time) => delay += *time,
            script::Command::Input(input) => {
                actions.push((clock_at(delay, clock_hz), Action::Feed(input.clone())))
            }
            script::Command::Steps(_) | script::Command::Shot(_) => {}
        }
    }
    call.debugger.intervene(actions)?;
    if delay.is_zero() {
        return Ok(());
    }
    call.travel(|debugger, console| debugger.run(Goal::clock(now + clock_at(delay, clock_hz)), console))
}
