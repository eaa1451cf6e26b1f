//! Collects and formats calls of BIOS and DOS services.

use dos::{Registers, ServiceCall, flag};

use super::scope::Scope;
use super::symbols::Far;

const MOST_CALLS: usize = 100;
/// The vectors of IRQ 0 to 7.
const HARDWARE: std::ops::Range<u8> = 0x08..0x10;

/// Adds `call` to the recent calls, which are oldest first. Polls and hardware interrupts never stop coming, so each
/// replaces the earlier ones of its kind.
pub fn remember(calls: &mut Vec<ServiceCall>, call: &ServiceCall) {
    let is_hardware = HARDWARE.contains(&call.vector);
    if is_hardware || call.repeatable || call.after.is_none() {
        calls.retain(|old| {
            let same_caller = Far::code(&old.before) == Far::code(&call.before);
            !(old.vector == call.vector && (is_hardware || same_caller && old.name() == call.name()))
        });
    }
    if calls.len() == MOST_CALLS {
        calls.remove(0);
    }
    calls.push(call.clone());
}

/// What was called, and from where.
pub fn headline(call: &ServiceCall, scope: &Scope) -> String {
    format!("int {:02X} {}, from {}", call.vector, call.name(), scope.code(Far::code(&call.before)))
}

/// The registers at the call, followed by those that the service changed.
pub fn exchange(call: &ServiceCall) -> String {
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
