//! Runs a service when the CPU traps at its entry point, charges its clocks, and sets the CPU to continue.

use cpu::{Registers, flag};

use super::{Machine, Observer, ServiceCall, Stop};
use crate::bios::{self, vector};
use crate::config::Model;
use crate::kernel::{Kernel, in_dos};
use crate::memory_drivers::{MemoryDrivers, expanded, extended};
use crate::mouse::{Mouse, driver};
use crate::rom;
use crate::service::{CallContext, Completion, callout, ibm_pc_costs};

/// What any service costs in CPU clocks, except on a 5150, besides the INT and IRET: about that of a real BIOS's dispatcher.
const BASE_COST: u64 = 200;
/// The part of that which the CPU spends on the prefix at a [driver's entry point](rom::DRIVER_ENTRIES).
const PREFIX_CLOCKS: u64 = 2;

const DOS_FUNCTION: u8 = 0x21;
const MULTIPLEX: u8 = 0x2F;

/// No service keeps interrupts out for more than a hundredth of a second.
const SLICES_A_SECOND: u64 = 100;

/// What a service did, as far as the run loop needs to know.
pub(super) struct ServiceEffects {
    /// Why the machine cannot go on.
    pub stop: Option<Stop>,
    /// If the call was [repeatable](CallContext::mark_repeatable), the bytes it changed, with their old values.
    pub repeatable: Option<Vec<(u32, u8)>>,
}

impl Machine {
    /// Provides the service whose trap the CPU has just reported.
    pub(super) fn serve(&mut self, trap: u32, observer: Option<&mut dyn Observer>) -> ServiceEffects {
        let number = rom::entry_at(trap);
        let on_arrival = self.cpu.registers();
        let mut call = CallContext::new(&mut self.board, &mut self.callouts, on_arrival, self.cpu.clock());
        if number < rom::KERNEL_RESUME_ENTRY {
            call.enter();
        }
        let before = call.regs;
        call.accesses = observer.is_some().then(Vec::new);
        if number == DOS_FUNCTION {
            in_dos::lower(&mut call);
        }
        let mut outcome =
            provide(number, &mut call, &mut self.kernel, &mut self.mouse, self.memory_drivers.as_mut());
        let calls_out = !call.new_callouts.is_empty();
        if calls_out && outcome == Completion::NeedsInput {
            // The callouts must run before the machine stops, or text that was echoed would not reach the
            // screen.
            outcome = Completion::Retry;
        }

        if let Some((observer, accesses)) = observer.zip(call.accesses.take()) {
            let after = (outcome == Completion::Done).then_some(call.regs);
            let (clock, repeatable) = (call.clock, call.is_repeatable());
            observer.service(&ServiceCall { vector: number, clock, before, after, accesses, repeatable });
        }

        let (least, mut cost) = cost_of(number, &before, &call);
        let is_long = outcome == Completion::Done && cost > longest_slice(&call);
        if number == DOS_FUNCTION {
            match outcome {
                Completion::Done if is_long || calls_out => in_dos::raise(call.board, &call.regs),
                Completion::Block | Completion::Retry => in_dos::raise(call.board, &before),
                _ => {}
            }
        }
        if is_long {
            begin_long_call(&mut call, std::mem::take(&mut cost));
        }

        let retry_from = |offset| Registers { ip: on_arrival.ip.wrapping_add(offset), ..on_arrival };
        if calls_out && !matches!(outcome, Completion::Exit(_)) {
            call.regs = match outcome {
                Completion::Block => retry_from(rom::BLOCK),
                Completion::Retry => retry_from(rom::RETRY),
                _ => call.regs,
            };
            callout::begin(&mut call);
            outcome = Completion::Done;
        }
        let (registers, stop) = match outcome {
            Completion::Done => {
                // The next instruction is the IRET at the service's entry point. Pushing the CS:IP and flags that the
                // service wants makes that IRET continue there.
                call.push_frame();
                let Registers { cs, ip, flags, .. } = on_arrival;
                (Registers { cs, ip, flags, ..call.regs }, None)
            }
            Completion::Block => (retry_from(rom::BLOCK), None),
            Completion::Retry => (retry_from(rom::RETRY), None),
            Completion::NeedsInput => {
                self.cpu.repeat_trap();
                return ServiceEffects { stop: Some(Stop::NeedsInput), repeatable: None };
            }
            Completion::Exit(code) => {
                self.exit_code = Some(code);
                (retry_from(0), Some(Stop::Exited(code)))
            }
        };
        self.cpu.set_registers(&registers);
        self.cpu.spend(least + cost);
        call.board.begin_fetches(self.cpu.clock());
        ServiceEffects { stop, repeatable: call.into_repeatable() }
    }
}

/// Hands a call to whichever of DOS, the drivers and the BIOS owns its entry point.
fn provide(
    entry: u8,
    call: &mut CallContext,
    kernel: &mut Kernel,
    mouse: &mut Mouse,
    memory: Option<&mut MemoryDrivers>,
) -> Completion {
    match entry {
        MULTIPLEX if call.regs.ah() == 0x43 && memory.is_some() => extended::multiplex(call),
        expanded::VECTOR => memory.into_iter().for_each(|memory| memory.expanded.service(call)),
        rom::XMS_ENTRY => memory.into_iter().for_each(|memory| memory.extended.service(call)),
        0x20..=0x2F | rom::KERNEL_RESUME_ENTRY | rom::SHELL_ENTRY | rom::CRITICAL_ERROR_RESUME_ENTRY => {
            return kernel.service(entry, call);
        }
        rom::LONG_CALL_ENTRY => return continue_long_call(call),
        rom::CALLOUT_ENTRY => {
            if callout::resume(call) {
                in_dos::lower(call);
            }
        }
        vector::MOUSE => driver::service(mouse, call),
        rom::MOUSE_RESUME_ENTRY => driver::resume(mouse, call),
        // The battery clock and the mouse share IRQ 2.
        vector::MOUSE_EVENT => {
            bios::system::post_event_flag(call);
            driver::interrupt(mouse, call);
        }
        // A real mouse driver hooks INT 10h to learn of new modes.
        vector::VIDEO if bios::video::is_mode_set(call) => {
            bios::service(entry, call);
            driver::mode_changed(mouse, call.board);
        }
        _ => return bios::service(entry, call),
    }
    Completion::Done
}

/// The clocks that any call takes, and those that this one has added.
fn cost_of(entry: u8, before: &Registers, call: &CallContext) -> (u64, u64) {
    if call.board.model != Model::Ibm5150 {
        let prefix = if rom::DRIVER_ENTRIES.contains(&entry) { PREFIX_CLOCKS } else { 0 };
        return (BASE_COST - prefix, call.cost);
    }
    let mut cost = call.ibm_pc_cost;
    if entry == DOS_FUNCTION {
        let moved = if call.regs.flag(flag::CARRY) { 0 } else { call.regs.ax };
        cost += ibm_pc_costs::dos_call(before, cost > 0, moved);
    }
    (ibm_pc_costs::LEAST, cost.saturating_sub(ibm_pc_costs::LEAST))
}

fn longest_slice(call: &CallContext) -> u64 {
    (call.clock_hz() / SLICES_A_SECOND).max(BASE_COST)
}

/// Makes a finished call spend its cost in slices with interrupts between them, so that no timer tick is lost.
/// The clocks still to spend are kept on the program's stack, since an interrupt handler may make long calls
/// too.
fn begin_long_call(call: &mut CallContext, clocks: u64) {
    let owed = u32::try_from(clocks).unwrap_or(u32::MAX);
    call.finish_in(rom::entry(rom::LONG_CALL_ENTRY));
    call.push((owed >> 16) as u16);
    call.push(owed as u16);
}

fn continue_long_call(call: &mut CallContext) -> Completion {
    let top = call.ss_sp();
    let owed = u64::from(call.read32(top));
    let paid = owed.min(longest_slice(call));
    call.wait(paid);
    if paid < owed {
        call.write32(top, (owed - paid) as u32);
        return Completion::Retry;
    }
    call.regs.sp = call.regs.sp.wrapping_add(4);
    call.pop_frame();
    in_dos::lower(call);
    Completion::Done
}
