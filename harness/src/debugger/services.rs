//! Calls of BIOS and DOS services, in words.

use std::collections::VecDeque;

use dos::{Registers, ServiceCall, flag};

use super::names::{Far, Names};

const MOST_CALLS: usize = 100;
/// The vectors of IRQ 0 to 7.
const HARDWARE: std::ops::Range<u8> = 0x08..0x10;

/// The latest calls, oldest first. Of polls and hardware interrupts, which never stop, only the last is kept.
#[derive(Clone, Debug, Default)]
pub(super) struct Calls(VecDeque<ServiceCall>);

impl Calls {
    pub fn push(&mut self, call: &ServiceCall) {
        let is_hardware = HARDWARE.contains(&call.vector);
        if is_hardware || call.repeatable || call.after.is_none() {
            self.0.retain(|old| {
                let same_caller = Far::code(&old.before) == Far::code(&call.before);
                !(old.vector == call.vector && (is_hardware || same_caller && old.name() == call.name()))
            });
        }
        if self.0.len() == MOST_CALLS {
            self.0.pop_front();
        }
        self.0.push_back(call.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ServiceCall> {
        self.0.iter()
    }
}

/// What was called, and from where.
pub(super) fn headline(call: &ServiceCall, names: &Names) -> String {
    format!("int {:02X} {}, from {}", call.vector, call.name(), names.code(Far::code(&call.before)))
}

/// The registers that went in, and those that came back changed.
pub(super) fn exchange(call: &ServiceCall) -> String {
    let words = |r: &Registers| {
        let names = ["ax", "bx", "cx", "dx", "ds", "es", "si", "di"];
        let values = [r.ax, r.bx, r.cx, r.dx, r.ds, r.es, r.si, r.di];
        let words = names.into_iter().zip(values).map(|(name, value)| format!("{name}={value:04X}"));
        let flags = [("cf", flag::CARRY), ("zf", flag::ZERO)];
        words
            .chain(flags.map(|(name, flag)| format!("{name}={}", u8::from(r.flag(flag)))))
            .collect::<Vec<_>>()
    };
    const SHOWN_BEFORE: usize = 5;
    let before = words(&call.before);
    let result = call.after.as_ref().map_or("no return yet".to_owned(), |after| {
        let changed: Vec<String> = words(after).into_iter().filter(|word| !before.contains(word)).collect();
        if changed.is_empty() { "no change".to_owned() } else { changed.join(" ") }
    });
    format!("{} -> {result}", before[..SHOWN_BEFORE].join(" "))
}
