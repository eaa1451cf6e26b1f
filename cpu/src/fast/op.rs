//! An instruction as it stands on a route, and how a pass along a route ends.

use super::handlers::stop_before;
use super::signature::Outcome;
use super::untimed::Run;
use crate::Bus;
use crate::decode::{Instruction, decode};

/// Runs `ops[0]`, and goes on while each op has the outcome that it expects. It leaves its [`Exit`] in the
/// run, since the compiler turns a call into a jump reliably only if it returns nothing.
pub(super) type Handler<B> = fn(&mut Run<B>, &[Op<B>]);

pub(super) struct Op<B> {
    pub instruction: Instruction,
    /// The offset of the instruction.
    pub ip: u16,
    pub expected: Outcome,
    pub handler: Handler<B>,
    /// The junction to try first for a pass that ends here.
    pub junction: u16,
    /// For IN or OUT of a byte: the clock of the access, counted as in a milestone.
    pub port_clock: u16,
}

impl<B: Bus> Op<B> {
    pub fn new(handler: Handler<B>, instruction: Instruction, ip: u16, expected: Outcome) -> Self {
        Self { instruction, ip, expected, handler, junction: u16::MAX, port_clock: 0 }
    }

    /// The op that closes a route. Its instruction never runs.
    pub fn end(ip: u16) -> Self {
        Self::new(stop_before, decode(ip, |_| 0), ip, Outcome::NOT_RUN)
    }
}

/// The op at which a pass ended, and what came of that op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Exit {
    pub outcome: Outcome,
    /// Including that op.
    pub ops_left: usize,
}

impl Exit {
    /// Whether the op ran, with another outcome than it expected.
    pub fn strayed(self) -> bool {
        self.outcome != Outcome::NOT_RUN
    }

    #[inline(always)]
    pub fn of<B>(run: &mut Run<B>, ops: &[Op<B>]) -> Self {
        (ops[0].handler)(run, ops);
        run.exit
    }
}
