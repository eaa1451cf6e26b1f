//! A server for GDB's remote protocol. GDB knows no segments, so all addresses are linear, `eip` too.

mod arch;
mod executable;
mod frames;
mod link;
mod motion;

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
    SingleThreadBase, SingleThreadRangeStepping, SingleThreadRangeSteppingOps, SingleThreadResume,
    SingleThreadResumeOps, SingleThreadSingleStep, SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint,
    SwBreakpointOps, WatchKind,
};
use gdbstub::target::ext::exec_file::ExecFileOps;
use gdbstub::target::ext::host_io::HostIoOps;
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps};
use gdbstub::target::{Target, TargetError, TargetResult};

use super::place::Region;
use super::timeline::{Interruption, Kind};
use super::traps::{Hit, Trap, Trigger};
use super::{Console, Debugger, Stopped};
use crate::host::terminal::{self, say};
use arch::{EIP, GS, I8086, Words};
use executable::FUNCTION_START;
use frames::{CallStack, RECORD_BYTES, TABLE};
use link::Link;
use motion::Motion;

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
    let mut server = Server {
        debugger,
        motion: Motion::Continue,
        owned: Vec::new(),
        stack: CallStack::default(),
        is_at_function_start: false,
        has_new_eip: false,
        innermost_level: 0,
    };
    match GdbStub::new(Link(BufWriter::new(stream))).run_blocking::<Server>(&mut server) {
        Ok(_) => Ok(()),
        Err(error) if error.is_connection_error() => Err(anyhow!("GDB has gone without detaching")),
        Err(error) => Err(anyhow!("GDB: {error}")),
    }
}

/// Fills `buffer` from `offset` in `source`, as far as that goes, and gives the count.
fn read_at<'a>(source: &[u8], offset: u64, buffer: impl IntoIterator<Item = &'a mut u8>) -> usize {
    let rest = source.iter().skip(offset.try_into().unwrap_or(usize::MAX));
    buffer.into_iter().zip(rest).map(|(byte, value)| *byte = *value).count()
}

/// The address and length of one of GDB's watchpoints, with its kind, or of a breakpoint.
type Request = (u32, u32, Option<WatchKind>);

struct Server {
    debugger: Debugger,
    motion: Motion,
    /// GDB's traps, with their numbers. The others were set with `monitor`.
    owned: Vec<(Request, u64)>,
    stack: CallStack,
    /// Whether GDB has been told that the machine stands at [`FUNCTION_START`].
    is_at_function_start: bool,
    /// Whether GDB has set `eip` at this stop.
    has_new_eip: bool,
    /// GS, by which GDB counts frames. It is 0 unless `return` has copied a caller's registers at this stop.
    innermost_level: u16,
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
        match server.travel(console) {
            Ok(Some(reason)) => return Ok(Event::TargetStopped(reason)),
            Ok(None) => {}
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

    fn support_exec_file(&mut self) -> Option<ExecFileOps<'_, Self>> {
        Some(self)
    }

    fn support_host_io(&mut self) -> Option<HostIoOps<'_, Self>> {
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
        words.0[EIP] = if self.is_at_function_start { FUNCTION_START } else { linear(cs, ip) };
        words.0[GS] = self.innermost_level.into();
        Ok(())
    }

    /// A new `eip` keeps CS if it can. A new CS keeps IP, unless it follows a new `eip`, as in GDB's `return`.
    fn write_registers(&mut self, words: &Words) -> TargetResult<(), Self> {
        let (old, address) = (self.debugger.timeline.machine().registers(), words.0[EIP] % MEMORY_END);
        let [ax, cx, dx, bx, sp, bp, si, di, _, flags, cs, ss, ds, es, ..] = words.0.map(|word| word as u16);
        self.innermost_level = words.0[GS] as u16;
        self.has_new_eip |= address != linear(old.cs, old.ip);
        let (cs, ip) = match u16::try_from(address.wrapping_sub(linear(cs, 0))) {
            _ if !self.has_new_eip => (cs, old.ip),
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
        let first_record = TABLE + u32::from(self.innermost_level) * u32::from(RECORD_BYTES);
        let count = match start.checked_sub(first_record) {
            Some(offset) => read_at(&self.stack.table(machine), offset.into(), data),
            None => data.iter_mut().zip(start..MEMORY_END).map(|(byte, at)| *byte = machine.peek(at)).count(),
        };
        match count {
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

    fn support_range_step(&mut self) -> Option<SingleThreadRangeSteppingOps<'_, Self>> {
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

impl SingleThreadRangeStepping for Server {
    /// Another range is a line from the user's own symbols. A server may stop anywhere within one.
    fn resume_range_step(&mut self, start: u32, end: u32) -> Result<()> {
        self.start(if start == FUNCTION_START { Motion::StepUpTo(end) } else { Motion::Step })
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
        gdbstub::outputln!(self, "{}", godmom_core::text::printable(line));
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
