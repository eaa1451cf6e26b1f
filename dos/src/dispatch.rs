//! What happens when the CPU arrives at a service's entry.

use cpu::Registers;

use crate::bios::{self, rom};
use crate::service::{Call, Outcome};
use crate::{Machine, Observer, ServiceCall, Stop};

/// What any service costs in CPU clocks, besides the INT and IRET: about that of a real BIOS's dispatcher.
const BASE_COST: u64 = 200;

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
        let outcome = match number {
            0x20..=0x2F => self.kernel.service(number, &mut call),
            rom::KERNEL_RESUME_ENTRY => self.kernel.resume(&mut call),
            _ => bios::service(number, &mut call),
        };

        if let Some((observer, accesses)) = observer.zip(call.accesses.take()) {
            let after = (outcome == Outcome::Done).then_some(call.regs);
            observer.service(&ServiceCall { vector: number, clock: call.clock(), before, after, accesses });
        }

        let retry_from = |offset| Registers { ip: on_arrival.ip.wrapping_add(offset), ..on_arrival };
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
        self.cpu.spend(BASE_COST + call.cost());
        Served { stop, repeatable: call.into_repeatable() }
    }
}
