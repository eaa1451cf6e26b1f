//! What happens when the CPU arrives at a service's entry.

use cpu::Registers;

use crate::bios::{self, rom};
use crate::kernel::in_dos;
use crate::service::{Call, Far, Outcome};
use crate::{Machine, Observer, ServiceCall, Stop, callout};

/// What any service costs in CPU clocks, besides the INT and IRET: about that of a real BIOS's dispatcher.
const BASE_COST: u64 = 200;

const DOS_FUNCTION: u8 = 0x21;

/// No service keeps interrupts out for more than a hundredth of a second.
const SLICES_A_SECOND: u64 = 100;

/// What a service did, as far as the run loop needs to know.
pub(crate) struct Served {
    /// Why the machine cannot go on.
    pub stop: Option<Stop>,
    /// If the call was [repeatable](Call::mark_repeatable), the bytes it changed, with their old values.
    pub repeatable: Option<Vec<(u32, u8)>>,
}

impl Machine {
    /// Provides the service whose trap the CPU has just reported.
    pub(crate) fn serve(&mut self, trap: u32) -> Served {
        self.serve_observed(trap, None)
    }

    pub(crate) fn serve_observed(&mut self, trap: u32, observer: Option<&mut dyn Observer>) -> Served {
        let number = rom::entry_at(trap);
        let on_arrival = self.cpu.registers();
        let mut call = Call::new(&mut self.board, on_arrival, self.cpu.clock());
        if number < rom::KERNEL_RESUME_ENTRY {
            call.enter();
        }
        let before = call.regs;
        call.accesses = observer.is_some().then(Vec::new);
        if number == DOS_FUNCTION {
            in_dos::leave(&mut call);
        }
        let mut outcome = match number {
            0x20..=0x2F | rom::KERNEL_RESUME_ENTRY => self.kernel.service(number, &mut call),
            rom::LINGER_ENTRY => linger(&mut call),
            rom::CALLOUT_ENTRY => callout::resume(&mut call),
            _ => bios::service(number, &mut call),
        };
        let calls_out = !call.callouts.is_empty();
        if calls_out && outcome == Outcome::NeedsInput {
            // What has been echoed so far must reach the screen before the machine stops.
            outcome = Outcome::Spin;
        }

        if let Some((observer, accesses)) = observer.zip(call.accesses.take()) {
            let after = (outcome == Outcome::Done).then_some(call.regs);
            let (clock, repeatable) = (call.clock(), call.is_repeatable());
            observer.service(&ServiceCall { vector: number, clock, before, after, accesses, repeatable });
        }

        let mut cost = call.cost();
        let lingers = outcome == Outcome::Done && cost > longest_slice(&call);
        if number == DOS_FUNCTION {
            match outcome {
                Outcome::Done if lingers || calls_out => in_dos::stay(call.board, &call.regs),
                Outcome::Block | Outcome::Spin => in_dos::stay(call.board, &before),
                _ => {}
            }
        }
        if lingers {
            begin_to_linger(&mut call, std::mem::take(&mut cost));
        }

        let retry_from = |offset| Registers { ip: on_arrival.ip.wrapping_add(offset), ..on_arrival };
        if calls_out && !matches!(outcome, Outcome::Exit(_)) {
            call.regs = match outcome {
                Outcome::Block => retry_from(rom::BLOCK),
                Outcome::Spin => retry_from(rom::SPIN),
                _ => call.regs,
            };
            callout::begin(&mut call);
            outcome = Outcome::Done;
        }
        let (registers, stop) = match outcome {
            Outcome::Done => {
                // The IRET at the entry takes the CPU to wherever the service has sent it.
                call.push_frame();
                (
                    Registers { cs: on_arrival.cs, ip: on_arrival.ip, flags: on_arrival.flags, ..call.regs },
                    None,
                )
            }
            Outcome::Block => (retry_from(rom::BLOCK), None),
            Outcome::Spin => (retry_from(rom::SPIN), None),
            Outcome::NeedsInput => {
                self.cpu.repeat_trap();
                return Served { stop: Some(Stop::NeedsInput), repeatable: None };
            }
            Outcome::Exit(code) => {
                self.exit_code = Some(code);
                (retry_from(0), Some(Stop::Exited(code)))
            }
        };
        self.cpu.set_registers(&registers);
        self.cpu.spend(BASE_COST + cost);
        Served { stop, repeatable: call.into_repeatable() }
    }
}

fn longest_slice(call: &Call) -> u64 {
    (call.clock_hz() / SLICES_A_SECOND).max(BASE_COST)
}

/// Sends a finished call to use up its cost in slices, so that no timer tick is lost to it.
/// The clocks still owed wait on the stack, since an interrupt handler may make calls of its own.
fn begin_to_linger(call: &mut Call, clocks: u64) {
    let owed = u32::try_from(clocks).unwrap_or(u32::MAX);
    call.finish_in(rom::entry(rom::LINGER_ENTRY));
    call.push((owed >> 16) as u16);
    call.push(owed as u16);
}

fn linger(call: &mut Call) -> Outcome {
    let top = Far::new(call.regs.ss, call.regs.sp);
    let owed = u64::from(call.read32(top));
    let paid = owed.min(longest_slice(call));
    call.spend(paid);
    if paid < owed {
        call.write_bytes(top, &((owed - paid) as u32).to_le_bytes());
        return Outcome::Spin;
    }
    call.regs.sp = call.regs.sp.wrapping_add(4);
    call.pop_frame();
    in_dos::leave(call);
    Outcome::Done
}
