//! What happens when the CPU arrives at a service's entry.

use crate::bios::{self, rom};
use crate::service::{Call, Outcome, Regs};
use crate::{Machine, Stop};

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
        let number = rom::entry_at(trap);
        let on_arrival = self.cpu.registers();
        let mut call = Call::new(&mut self.board, on_arrival.into(), self.cpu.clock());
        if number < rom::KERNEL_RESUME_ENTRY {
            call.enter();
        }
        let outcome = match number {
            0x20..=0x2F => self.kernel.service(number, &mut call),
            rom::KERNEL_RESUME_ENTRY => self.kernel.resume(&mut call),
            _ => bios::service(number, &mut call),
        };

        let retry_from = |offset| Regs { ip: on_arrival.ip.wrapping_add(offset), ..on_arrival.into() };
        let (registers, stop) = match outcome {
            Outcome::Done => {
                // The IRET at the entry takes the CPU to wherever the service has sent it.
                call.push_frame();
                (Regs { cs: on_arrival.cs, ip: on_arrival.ip, flags: on_arrival.flags, ..call.regs }, None)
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
        self.cpu.set_registers(&registers.into());
        self.cpu.spend(BASE_COST + call.cost());
        Served { stop, repeatable: call.into_repeatable() }
    }
}
