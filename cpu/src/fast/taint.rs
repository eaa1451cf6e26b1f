//! Taint tracking: tells whether a byte read from a device can affect anything. It is pure bookkeeping.
//!
//! A call may be [memoised](super::memoisation) even though it reads device memory, provided that it ignores
//! what it reads, as code does that reads video memory only to load the adapter's latches. Only that usual
//! pattern is recognised: the byte is moved into a register, which is overwritten before it is read.
//!
//! Every `u8` here is a set of [byte registers](super::properties::byte_registers). One is *tainted* while it
//! holds a byte from a device.

use super::properties::{OpcodeClass, OpcodeProperties};
use crate::decode::Instruction;

/// The effect of a sequence of instructions on taint, whatever was tainted before it.
#[derive(Clone, Copy, Default)]
pub(super) struct TaintSummary {
    /// The registers whose earlier values the sequence uses: it reads them before it overwrites them.
    live_in: u8,
    overwritten: u8,
    /// Tainted by the sequence itself, and still so at its end.
    tainted: u8,
    /// A byte that the sequence read from a device has been used, or has gone where it is not tracked.
    escaped: bool,
}

impl TaintSummary {
    /// The summary with one more instruction at the end.
    #[inline]
    pub fn after(self, instruction: &Instruction, properties: OpcodeProperties, read_device: bool) -> Self {
        let (reads, overwrites) = properties.registers_used(instruction);
        let loads_byte_register =
            properties.class == OpcodeClass::Move && !properties.word && overwrites != 0;
        Self {
            live_in: self.live_in | reads & !self.overwritten,
            overwritten: self.overwritten | overwrites,
            tainted: if read_device { self.tainted | overwrites } else { self.tainted & !overwrites },
            escaped: self.escaped || reads & self.tainted != 0 || read_device && !loads_byte_register,
        }
    }

    /// The registers that are tainted after the sequence, given those tainted `before` it. `None` if a byte
    /// from a device may have affected something.
    #[inline]
    pub fn apply(self, before: u8) -> Option<u8> {
        (!self.escaped && self.live_in & before == 0).then_some(before & !self.overwritten | self.tainted)
    }
}
