//! An op, which is a decoded instruction in a superblock, and the way that a sequence of them is run.

use super::context::RunContext;
use super::guard::GuardValue;
use super::handlers::exit_before;
use crate::bus::Bus;
use crate::chip::Chip;
use crate::decode::{Instruction, decode};

/// Whether each handler calls the next one. If not, it returns to a loop.
pub(super) const THREADED: bool = !cfg!(switch_dispatch);

/// Executes `ops[0]` and, if its guard holds, calls the handler of `ops[1]`. The last handler to run stores a
/// [`BlockExit`] in the context. It is not returned, because the compiler reliably turns a tail call into
/// a jump only in a function that returns nothing.
///
/// Unless the code is [`THREADED`], a handler whose guard holds sets [`BlockExit::ops_left`] to 0 and returns.
pub(super) type Handler<B> = fn(&mut RunContext<B>, &mut [Op<B>]);

pub(super) struct Op<B> {
    pub instruction: Instruction,
    /// The instruction's offset in CS.
    pub ip: u16,
    /// The timing inputs and jump target that it had when it was recorded.
    pub guard: GuardValue,
    pub handler: Handler<B>,
    /// For IN or OUT of a byte: the clock at which the port is accessed, from the superblock's entry.
    pub port_clock: u16,
    /// The [arm of the switch](super::switch) that is tried before the handler.
    #[cfg(switch_dispatch)]
    pub arm: u16,
}

impl<B: Bus> Op<B> {
    pub fn new(handler: Handler<B>, instruction: Instruction, ip: u16, guard: GuardValue) -> Self {
        Self {
            instruction,
            ip,
            guard,
            handler,
            port_clock: 0,
            #[cfg(switch_dispatch)]
            arm: super::switch::NO_ARM,
        }
    }

    /// The op that ends every superblock. It only exits, with IP at `ip`; its instruction is a placeholder.
    pub fn end(ip: u16) -> Self {
        Self::new(exit_before, decode(Chip::I8086, ip, |_| 0), ip, GuardValue::NOT_RUN)
    }
}

/// Where and why the handlers stopped.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct BlockExit {
    /// The timing inputs and jump target of the op that they stopped at, the version that it found, or
    /// [`GuardValue::NOT_RUN`].
    pub actual: GuardValue,
    /// The number of ops from that one to the end, inclusive.
    pub ops_left: usize,
}

impl BlockExit {
    /// Whether they stopped after executing the op, as when its guard fails, rather than before it.
    pub fn op_ran(self) -> bool {
        self.actual != GuardValue::NOT_RUN && !self.actual.is_version()
    }
}

/// Executes `ops` in turn until one exits. The last is never executed: it only gives the IP to exit with.
#[inline(always)]
pub(super) fn run_ops<B>(run: &mut RunContext<B>, mut ops: &mut [Op<B>]) -> BlockExit {
    loop {
        (ops[0].handler)(run, ops);
        if THREADED || run.exit.ops_left > 0 {
            return run.exit;
        }
        ops = &mut ops[1..];
    }
}
