//! The processor between instructions: its state, and what it does next.

use crate::bus_unit::BusUnit;
use crate::exact::Exact;
use crate::execute::{Signal, Vector};
use crate::register_file::RegisterFile;
use crate::{AddressSet, Bus, Cache, Observer, Registers, State, flag};

/// No wait goes past this clock, centuries in at any speed, so that sums of clocks cannot overflow.
pub(crate) const END_OF_TIME: u64 = 1 << 62;

/// Why [`Cpu::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The clock has reached the deadline.
    Deadline,
    /// The instruction at this breakpoint is next, and no interrupt is due. Running on executes it.
    Breakpoint(u32),
    /// The instruction at this [trap](Bus::is_trap) is next. Running on executes it.
    Trap(u32),
}

/// Which interrupts must wait for one more instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    None,
    Maskable,
    All,
}

impl Shadow {
    pub(crate) fn after(signal: Signal) -> Self {
        match signal {
            Signal::SegmentLoaded(_) => Self::All,
            Signal::InterruptsEnabled => Self::Maskable,
            Signal::FlagsLoaded | Signal::Interrupt(_) | Signal::Halt => Self::None,
        }
    }
}

/// Whether the host has been told of a breakpoint here. Breakpoints are the host's business, so this
/// makes no difference between two processors.
#[derive(Clone, Copy, Debug, Default, Eq)]
struct BreakpointReported(bool);

impl PartialEq for BreakpointReported {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// An 8086 between two instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cpu {
    pub(crate) registers: RegisterFile,
    pub(crate) bus_unit: BusUnit,
    pub(crate) shadow: Shadow,
    /// The trap flag was set when the last instruction began.
    pub(crate) single_step: bool,
    pub(crate) nmi: bool,
    pub(crate) halted: bool,
    trap_reported: bool,
    breakpoint_reported: BreakpointReported,
}

/// What the processor does next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Instruction,
    Internal(u8),
    External,
    Wait,
}

impl Cpu {
    /// A processor at clock 0 with an empty queue.
    pub fn new(registers: &Registers) -> Self {
        Self::with_queue(registers, &[])
    }

    /// A processor at clock 0 that has already fetched up to six bytes from CS:IP on.
    pub fn with_queue(registers: &Registers, queued: &[u8]) -> Self {
        Self {
            registers: (*registers).into(),
            bus_unit: BusUnit::new(registers.cs, registers.ip, queued),
            shadow: Shadow::None,
            single_step: false,
            nmi: false,
            halted: false,
            trap_reported: false,
            breakpoint_reported: BreakpointReported(false),
        }
    }

    pub fn state(&self) -> State {
        let Self {
            registers,
            bus_unit,
            shadow,
            single_step,
            nmi,
            halted,
            trap_reported,
            breakpoint_reported,
        } = *self;
        let (registers, bus_unit, breakpoint_reported) =
            (registers.into(), bus_unit.state(), breakpoint_reported.0);
        State { registers, bus_unit, shadow, single_step, nmi, halted, trap_reported, breakpoint_reported }
    }

    /// `None` for a state that no run could have left between two instructions.
    pub fn from_state(state: State) -> Option<Self> {
        let State {
            registers,
            bus_unit,
            shadow,
            single_step,
            nmi,
            halted,
            trap_reported,
            breakpoint_reported,
        } = state;
        let (registers, bus_unit) = (registers.into(), BusUnit::from_state(bus_unit)?);
        let breakpoint_reported = BreakpointReported(breakpoint_reported);
        Some(Self {
            registers,
            bus_unit,
            shadow,
            single_step,
            nmi,
            halted,
            trap_reported,
            breakpoint_reported,
        })
    }

    pub fn clock(&self) -> u64 {
        self.bus_unit.clock
    }

    pub fn registers(&self) -> Registers {
        self.registers.into()
    }

    /// Replaces the registers. A new CS:IP empties the queue and ends a halt.
    pub fn set_registers(&mut self, registers: &Registers) {
        let old = self.registers();
        self.registers = (*registers).into();
        if (old.cs, old.ip) != (registers.cs, registers.ip) {
            self.bus_unit.restart(registers.cs, registers.ip);
            self.halted = false;
            self.move_on();
        }
    }

    /// The linear address of the next instruction.
    pub fn address(&self) -> u32 {
        self.registers.address()
    }

    /// The bytes in the prefetch queue, next first, with any that a running fetch is bringing.
    pub fn queue(&self) -> Vec<u8> {
        self.bus_unit.queue()
    }

    /// Charges the cost of a service.
    pub fn spend(&mut self, clocks: u64) {
        self.bus_unit.clock += clocks;
    }

    /// Makes the trap just reported be reported again, for a service that could not be provided yet.
    pub fn repeat_trap(&mut self) {
        self.trap_reported = false;
    }

    /// Whether a trap has been reported, and the instruction there has yet to run.
    pub fn is_serving(&self) -> bool {
        self.trap_reported
    }

    /// Whether the processor is waiting in HLT.
    pub fn is_halted(&self) -> bool {
        self.halted
    }

    /// Gives a rising edge on NMI.
    pub fn raise_nmi(&mut self) {
        self.nmi = true;
    }

    /// Whether [`Cpu::step`] would now execute the instruction at CS:IP or report its trap, rather
    /// than enter an interrupt or wait.
    pub fn instruction_is_next(&self, bus: &mut impl Bus) -> bool {
        self.next(bus) == Next::Instruction
    }

    /// Does one thing: enters an interrupt that is due; or, when halted, waits for one, but not past
    /// `deadline`; or returns the address of a trap that is next; or executes an instruction.
    pub fn step<B: Bus, O: Observer + ?Sized>(
        &mut self,
        bus: &mut B,
        deadline: u64,
        observer: &mut O,
    ) -> Option<u32> {
        let next = self.next(bus);
        if next == Next::Instruction && B::is_trap(self.address()) && !self.trap_reported {
            self.trap_reported = true;
            return Some(self.address());
        }
        self.move_on();
        let mut core = Exact { cpu: self, bus, observer };
        match next {
            Next::Instruction => core.instruction(),
            Next::Internal(vector) => {
                core.cpu.nmi &= vector != Vector::NON_MASKABLE;
                core.internal_interrupt(vector);
            }
            Next::External => core.external_interrupt(),
            Next::Wait => {
                let enabled = self.registers.flags.control(flag::INTERRUPT);
                let wake = if enabled { bus.next_event().max(self.clock() + 1) } else { u64::MAX };
                self.bus_unit.clock = self.clock().max(wake.min(deadline).min(END_OF_TIME));
            }
        }
        None
    }

    /// Does what repeated [`Cpu::step`]s do while the clock is before `deadline`, only faster.
    pub fn run<B: Bus>(
        &mut self,
        bus: &mut B,
        deadline: u64,
        breakpoints: &AddressSet,
        cache: &mut Cache<B>,
    ) -> Stop {
        cache.begin(bus, breakpoints);
        let (deadline, mut plain_until) = (deadline.min(END_OF_TIME), 0);
        while self.clock() < deadline {
            if self.clock() >= plain_until && self.is_undisturbed() {
                plain_until = cache.follow_routes(self, bus, deadline);
                if self.clock() >= deadline {
                    break;
                }
            }
            let address = self.address();
            let executes = self.instruction_is_next(bus);
            let reported = self.breakpoint_reported.0 || self.trap_reported;
            if executes && !reported && breakpoints.contains(address) {
                self.breakpoint_reported.0 = true;
                return Stop::Breakpoint(address);
            }
            if self.step(bus, deadline, &mut cache.plain_step(executes.then_some(address))).is_some() {
                return Stop::Trap(address);
            }
        }
        Stop::Deadline
    }

    /// Whether nothing but INTR can keep the processor from executing one instruction after another.
    fn is_undisturbed(&self) -> bool {
        let stepping = self.single_step || self.registers.flags.control(flag::TRAP);
        !(stepping || self.nmi || self.halted || self.trap_reported || self.breakpoint_reported.0)
    }

    fn move_on(&mut self) {
        self.trap_reported = false;
        self.breakpoint_reported.0 = false;
    }

    /// Interrupts in Intel's order of priority. A service and the instruction at its trap are one
    /// step, or the service would be provided again when the interrupt returns.
    fn next(&self, bus: &mut impl Bus) -> Next {
        if self.shadow == Shadow::All || self.trap_reported {
            Next::Instruction
        } else if self.nmi {
            Next::Internal(Vector::NON_MASKABLE)
        } else if self.shadow == Shadow::None && self.accepts_request(bus) {
            Next::External
        } else if self.halted {
            Next::Wait
        } else if self.single_step {
            Next::Internal(Vector::SINGLE_STEP)
        } else {
            Next::Instruction
        }
    }

    pub(crate) fn accepts_request(&self, bus: &mut impl Bus) -> bool {
        self.registers.flags.control(flag::INTERRUPT) && bus.interrupt_requested(self.clock())
    }
}
