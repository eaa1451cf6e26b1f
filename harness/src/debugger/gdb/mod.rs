//! A server for GDB's remote protocol. GDB knows no segments, so all addresses are linear, `eip` too.

mod arch;
mod link;

use std::io::{self, BufWriter};
use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use cpu::MEMORY_SIZE;
use dos::{Registers, linear};
use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{GdbStub, SingleThreadStopReason as Reason};
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::reverse_exec::{
    ReplayLogPosition, ReverseCont, ReverseContOps, ReverseStep, ReverseStepOps,
};
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep,
    SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint,
    SwBreakpointOps, WatchKind,
};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps};
use gdbstub::target::{Target, TargetError, TargetResult};

use super::forward::Goal;
use super::place::Region;
use super::timeline::{Interruption, Kind};
use super::traps::{Hit, Trap, Trigger};
use super::{Console, Debugger, Stopped};
use crate::host::terminal::{self, say};
use arch::{EIP, I8086, Words};
use link::Link;

/// How often a run looks for GDB's interrupt.
const POLL: Duration = Duration::from_millis(20);
const MEMORY_END: u32 = MEMORY_SIZE as u32;

/// Serves one GDB, until it detaches or the program ends. Port 0 is any free one.
pub(crate) fn serve(debugger: Debugger, port: u16) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}"))?;
    say!("waiting for GDB: target remote {}", listener.local_addr()?);
    let (stream, _) = listener.accept()?;
    drop(listener);
    stream.set_nodelay(true)?;
    let mut server = Server { debugger, motion: Motion::Continue, owned: Vec::new() };
    match GdbStub::new(Link(BufWriter::new(stream))).run_blocking::<Server>(&mut server) {
        Ok(_) => Ok(()),
        Err(error) if error.is_connection_error() => Err(anyhow!("GDB has gone without detaching")),
        Err(error) => Err(anyhow!("GDB: {error}")),
    }
}

#[derive(Clone, Copy)]
enum Motion {
    Step,
    Continue,
    StepBack,
    ContinueBack,
}

/// The address and length of one of GDB's watchpoints, with its kind, or of a breakpoint.
type Request = (u32, u32, Option<WatchKind>);

struct Server {
    debugger: Debugger,
    motion: Motion,
    /// GDB's traps, with their numbers. The others were set with `monitor`.
    owned: Vec<(Request, u64)>,
}

impl Server {
    fn add(&mut self, request @ (address, length, kind): Request) -> TargetResult<bool, Self> {
        let Some(last) =
            length.checked_sub(1).and_then(|more| address.checked_add(more)).filter(|it| *it < MEMORY_END)
        else {
            return Ok(false);
        };
        let region = Region { text: format!("{address:#X}"), extent: vec![address..=last], path: None };
        let trigger = match kind {
            None => Trigger::Address(address),
            Some(WatchKind::Write) => Trigger::Memory(&[Kind::Write], region),
            Some(WatchKind::Read) => Trigger::Memory(&[Kind::Read], region),
            Some(WatchKind::ReadWrite) => Trigger::Memory(&[Kind::Read, Kind::Write], region),
        };
        self.owned.push((request, self.debugger.traps.add(Trap::new("set by GDB".to_owned(), trigger))));
        Ok(true)
    }

    fn remove(&mut self, request: Request) -> TargetResult<bool, Self> {
        let index = self.owned.iter().position(|(known, _)| *known == request);
        Ok(index.map(|index| self.debugger.traps.all.remove(&self.owned.swap_remove(index).1)).is_some())
    }

    fn reason(&self, stopped: &Stopped) -> Reason<u32> {
        match stopped {
            Stopped::Hits { hits, .. } => {
                let own = |hit: &Hit| Some((self.owned.iter().find(|it| it.1 == hit.number)?.0, hit.event));
                match hits.iter().filter_map(own).max_by_key(|(_, event)| event.is_some()) {
                    Some(((.., Some(kind)), Some(event))) => {
                        Reason::Watch { tid: (), kind, addr: event.address }
                    }
                    Some(_) => Reason::SwBreak(()),
                    None => Reason::Signal(Signal::SIGTRAP),
                }
            }
            Stopped::Done => Reason::DoneStep,
            Stopped::Beginning => Reason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin },
            Stopped::InputEnded => Reason::ReplayLog { tid: None, pos: ReplayLogPosition::End },
            Stopped::Limit | Stopped::Interrupted => Reason::Signal(Signal::SIGINT),
            Stopped::Exited(code) => Reason::Exited(*code),
        }
    }

    fn start(&mut self, motion: Motion) -> Result<()> {
        self.motion = motion;
        Ok(())
    }
}

/// The console while the machine runs: logs go to standard output, and a byte from GDB interrupts.
struct Running<'a> {
    link: &'a mut Link,
    polled: Instant,
}

impl Console for Running<'_> {
    fn print(&mut self, line: &str) -> Result<()> {
        terminal::print(line)
    }

    fn interrupted(&mut self) -> bool {
        let is_due = self.polled.elapsed() >= POLL;
        if is_due {
            self.polled = Instant::now();
        }
        is_due && !matches!(self.link.peek(), Ok(None))
    }
}

impl BlockingEventLoop for Server {
    type Target = Self;
    type Connection = Link;
    type StopReason = Reason<u32>;

    fn wait_for_stop_reason(
        server: &mut Self,
        link: &mut Link,
    ) -> Result<Event<Reason<u32>>, WaitForStopReasonError<anyhow::Error, io::Error>> {
        let console = &mut Running { link, polled: Instant::now() };
        let outcome = match server.motion {
            Motion::Step => server.debugger.run(Goal::moves(1), console),
            Motion::Continue => server.debugger.run(Goal::end_of_input(), console),
            Motion::StepBack => server.debugger.back_and_watch(console),
            Motion::ContinueBack => server.debugger.back_to_trap(console),
        };
        match outcome {
            Ok(Stopped::Interrupted) => {}
            Ok(stopped) => return Ok(Event::TargetStopped(server.reason(&stopped))),
            Err(error) if error.is::<Interruption>() => {}
            Err(error) => return Err(WaitForStopReasonError::Target(error)),
        }
        link.read().map(Event::IncomingData).map_err(WaitForStopReasonError::Connection)
    }

    fn on_interrupt(_: &mut Self) -> Result<Option<Reason<u32>>> {
        Ok(Some(Reason::Signal(Signal::SIGINT)))
    }
}

impl Target for Server {
    type Arch = I8086;
    type Error = anyhow::Error;

    fn base_ops(&mut self) -> BaseOps<'_, I8086, anyhow::Error> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Server {
    fn read_registers(&mut self, words: &mut Words) -> TargetResult<(), Self> {
        let Registers { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip, flags } =
            self.debugger.timeline.machine().registers();
        words.0 = [ax, cx, dx, bx, sp, bp, si, di, ip, flags, cs, ss, ds, es, 0, 0].map(u32::from);
        words.0[EIP] = linear(cs, ip);
        Ok(())
    }

    /// A new `eip` keeps CS if it can.
    fn write_registers(&mut self, words: &Words) -> TargetResult<(), Self> {
        let (old, address) = (self.debugger.timeline.machine().registers(), words.0[EIP] % MEMORY_END);
        let [ax, cx, dx, bx, sp, bp, si, di, _, flags, cs, ss, ds, es, ..] = words.0.map(|word| word as u16);
        let (cs, ip) = match u16::try_from(address.wrapping_sub(linear(cs, 0))) {
            _ if address == linear(old.cs, old.ip) => (cs, old.ip),
            Ok(ip) => (cs, ip),
            Err(_) => ((address >> 4) as u16, address as u16 & 0xF),
        };
        let registers = Registers { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip, flags };
        if registers == old {
            return Ok(());
        }
        self.debugger.set_registers(registers).map_err(|_| TargetError::NonFatal)
    }

    fn read_addrs(&mut self, start: u32, data: &mut [u8]) -> TargetResult<usize, Self> {
        let machine = self.debugger.timeline.machine();
        match data.iter_mut().zip(start..MEMORY_END).map(|(byte, at)| *byte = machine.peek(at)).count() {
            0 => Err(TargetError::NonFatal),
            count => Ok(count),
        }
    }

    fn write_addrs(&mut self, start: u32, data: &[u8]) -> TargetResult<(), Self> {
        let bytes: Vec<_> = (start..MEMORY_END).zip(data.iter().copied()).collect();
        match bytes.len() {
            count if count < data.len() => Err(TargetError::NonFatal),
            0 => Ok(()),
            _ => self.debugger.write(&bytes).map_err(|_| TargetError::NonFatal),
        }
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for Server {
    fn resume(&mut self, _: Option<Signal>) -> Result<()> {
        self.start(Motion::Continue)
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_reverse_step(&mut self) -> Option<ReverseStepOps<'_, (), Self>> {
        Some(self)
    }

    fn support_reverse_cont(&mut self) -> Option<ReverseContOps<'_, (), Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Server {
    fn step(&mut self, _: Option<Signal>) -> Result<()> {
        self.start(Motion::Step)
    }
}

impl ReverseStep<()> for Server {
    fn reverse_step(&mut self, (): ()) -> Result<()> {
        self.start(Motion::StepBack)
    }
}

impl ReverseCont<()> for Server {
    fn reverse_cont(&mut self) -> Result<()> {
        self.start(Motion::ContinueBack)
    }
}

impl Breakpoints for Server {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Server {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.add((address, 1, None))
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.remove((address, 1, None))
    }
}

impl HwBreakpoint for Server {
    fn add_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for Server {
    fn add_hw_watchpoint(&mut self, address: u32, length: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        self.add((address, length, Some(kind)))
    }

    fn remove_hw_watchpoint(
        &mut self,
        address: u32,
        length: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        self.remove((address, length, Some(kind)))
    }
}

impl Console for ConsoleOutput<'_> {
    fn print(&mut self, line: &str) -> Result<()> {
        gdbstub::outputln!(self, "{}", terminal::printable(line));
        // GDB takes a packet of limited size.
        self.flush();
        Ok(())
    }
}

impl MonitorCmd for Server {
    fn handle_monitor_cmd(&mut self, line: &[u8], mut output: ConsoleOutput<'_>) -> Result<()> {
        match self.debugger.execute(&String::from_utf8_lossy(line), &mut output) {
            Ok(()) => Ok(()),
            Err(error) => output.print(&format!("Error: {error:#}")),
        }
    }
}
