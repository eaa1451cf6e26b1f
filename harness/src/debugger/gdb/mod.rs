//! A server for GDB's remote protocol. GDB knows no segments, so all addresses are linear, `eip` too.

/// Implements a method by which gdbstub asks for a protocol extension, all of which the server provides itself.
macro_rules! supports {
    ($method:ident: $ops:ty) => {
        fn $method(&mut self) -> Option<$ops> {
            Some(self)
        }
    };
}

mod arch;
mod connection;
mod executable;
mod frames;
mod resume;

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
use godmom_core::debug::{
    AccessFilter, AccessKind, Breakpoint, Debugger, Frontend, Hit, Interruption, MemoryRegion, StopReason,
    Trigger,
};

use crate::host::terminal::{self, say};
use arch::{EIP, GS, GdbRegisters, I8086};
use connection::GdbConnection;
use executable::FUNCTION_START;
use frames::{CallStack, RECORD_BYTES, TABLE};
use resume::ResumeMode;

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
    let mut server = GdbServer {
        debugger,
        mode: ResumeMode::Continue,
        owned: Vec::new(),
        stack: CallStack::default(),
        stop: StopState::default(),
    };
    match GdbStub::new(GdbConnection(BufWriter::new(stream))).run_blocking::<GdbServer>(&mut server) {
        Ok(_) => Ok(()),
        Err(error) if error.is_connection_error() => Err(anyhow!("GDB has gone without detaching")),
        Err(error) => Err(anyhow!("GDB: {error}")),
    }
}

/// Copies from `offset` in `source` into `buffer`, and returns how many bytes were copied.
fn read_at<'a>(source: &[u8], offset: u64, buffer: impl IntoIterator<Item = &'a mut u8>) -> usize {
    let rest = source.iter().skip(offset.try_into().unwrap_or(usize::MAX));
    buffer.into_iter().zip(rest).map(|(byte, value)| *byte = *value).count()
}

/// A breakpoint or watchpoint as GDB describes it: an address, a length and, for a watchpoint, its kind.
type GdbRequest = (u32, u32, Option<WatchKind>);

struct GdbServer {
    debugger: Debugger,
    mode: ResumeMode,
    /// The breakpoints that GDB has set, each with its number in the debugger. Any others were set with `monitor`.
    owned: Vec<(GdbRequest, u64)>,
    stack: CallStack,
    stop: StopState,
}

/// What GDB has been told or has changed since the machine last stopped.
#[derive(Default)]
struct StopState {
    /// Whether GDB has been told that the machine stands at [`FUNCTION_START`].
    is_at_function_start: bool,
    /// Whether GDB has set `eip` at this stop.
    has_new_eip: bool,
    /// GS, by which GDB counts frames. It is 0 unless `return` has copied a caller's registers at this stop.
    innermost_level: u16,
}

impl GdbServer {
    fn add(&mut self, request @ (address, length, kind): GdbRequest) -> TargetResult<bool, Self> {
        if length == 0 || address.saturating_add(length) > MEMORY_END {
            return Ok(false);
        }
        let watch = |kinds| {
            Trigger::Access(AccessFilter { kinds, region: MemoryRegion::of(address..=address + length - 1) })
        };
        let trigger = match kind {
            None => Trigger::Address(address),
            Some(WatchKind::Write) => watch(&[AccessKind::Write]),
            Some(WatchKind::Read) => watch(&[AccessKind::Read]),
            Some(WatchKind::ReadWrite) => watch(&[AccessKind::Read, AccessKind::Write]),
        };
        self.owned.push((
            request,
            self.debugger.breakpoints.add(Breakpoint::new("set by GDB".to_owned(), trigger)),
        ));
        Ok(true)
    }

    fn remove(&mut self, request: GdbRequest) -> TargetResult<bool, Self> {
        let index = self.owned.iter().position(|(known, _)| *known == request);
        Ok(index
            .map(|index| self.debugger.breakpoints.all.remove(&self.owned.swap_remove(index).1))
            .is_some())
    }

    fn reason(&self, stopped: &StopReason) -> Reason<u32> {
        match stopped {
            StopReason::Hits(hits) => {
                let own = |hit: &Hit| Some((self.owned.iter().find(|it| it.1 == hit.number)?.0, hit.event));
                match hits.iter().filter_map(own).max_by_key(|(_, event)| event.is_some()) {
                    Some(((.., Some(kind)), Some(event))) => {
                        Reason::Watch { tid: (), kind, addr: event.address }
                    }
                    Some(_) => Reason::SwBreak(()),
                    None => Reason::Signal(Signal::SIGTRAP),
                }
            }
            StopReason::Done => Reason::DoneStep,
            StopReason::Beginning => Reason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin },
            StopReason::InputEnded => Reason::ReplayLog { tid: None, pos: ReplayLogPosition::End },
            StopReason::Limit | StopReason::Interrupted => Reason::Signal(Signal::SIGINT),
            StopReason::Exited(code) => Reason::Exited(*code),
        }
    }

    fn start(&mut self, mode: ResumeMode) -> Result<()> {
        self.mode = mode;
        Ok(())
    }
}

/// The front end while the machine runs. Logs go to standard output, and any byte from GDB interrupts the run.
struct Running<'a> {
    connection: &'a mut GdbConnection,
    polled: Instant,
}

impl Frontend for Running<'_> {
    fn print(&mut self, line: &str) -> Result<()> {
        terminal::print(line)
    }

    fn interrupted(&mut self) -> bool {
        let is_due = self.polled.elapsed() >= POLL;
        if is_due {
            self.polled = Instant::now();
        }
        is_due && !matches!(self.connection.peek(), Ok(None))
    }
}

impl BlockingEventLoop for GdbServer {
    type Target = Self;
    type Connection = GdbConnection;
    type StopReason = Reason<u32>;

    fn wait_for_stop_reason(
        server: &mut Self,
        connection: &mut GdbConnection,
    ) -> Result<Event<Reason<u32>>, WaitForStopReasonError<anyhow::Error, io::Error>> {
        let ui = &mut Running { connection, polled: Instant::now() };
        match server.navigate(ui) {
            Ok(Some(reason)) => return Ok(Event::TargetStopped(reason)),
            Ok(None) => {}
            Err(error) if error.is::<Interruption>() => {}
            Err(error) => return Err(WaitForStopReasonError::Target(error)),
        }
        connection.read().map(Event::IncomingData).map_err(WaitForStopReasonError::Connection)
    }

    fn on_interrupt(_: &mut Self) -> Result<Option<Reason<u32>>> {
        Ok(Some(Reason::Signal(Signal::SIGINT)))
    }
}

impl Target for GdbServer {
    type Arch = I8086;
    type Error = anyhow::Error;

    fn base_ops(&mut self) -> BaseOps<'_, I8086, anyhow::Error> {
        BaseOps::SingleThread(self)
    }

    supports!(support_breakpoints: BreakpointsOps<'_, Self>);
    supports!(support_exec_file: ExecFileOps<'_, Self>);
    supports!(support_host_io: HostIoOps<'_, Self>);
    supports!(support_monitor_cmd: MonitorCmdOps<'_, Self>);
}

impl SingleThreadBase for GdbServer {
    fn read_registers(&mut self, words: &mut GdbRegisters) -> TargetResult<(), Self> {
        let Registers { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip, flags } =
            self.debugger.machine().registers();
        words.0 = [ax, cx, dx, bx, sp, bp, si, di, ip, flags, cs, ss, ds, es, 0, 0].map(u32::from);
        words.0[EIP] = if self.stop.is_at_function_start { FUNCTION_START } else { linear(cs, ip) };
        words.0[GS] = self.stop.innermost_level.into();
        Ok(())
    }

    /// Converts GDB's linear `eip` to CS:IP. A new `eip` keeps CS if the address is within that segment. A new CS
    /// keeps IP, unless `eip` was set first, as GDB's `return` does.
    fn write_registers(&mut self, words: &GdbRegisters) -> TargetResult<(), Self> {
        let (old, address) = (self.debugger.machine().registers(), words.0[EIP] % MEMORY_END);
        let [ax, cx, dx, bx, sp, bp, si, di, _, flags, cs, ss, ds, es, ..] = words.0.map(|word| word as u16);
        self.stop.innermost_level = words.0[GS] as u16;
        self.stop.has_new_eip |= address != linear(old.cs, old.ip);
        let (cs, ip) = match u16::try_from(address.wrapping_sub(linear(cs, 0))) {
            _ if !self.stop.has_new_eip => (cs, old.ip),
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
        let machine = self.debugger.machine();
        let first_record = TABLE + u32::from(self.stop.innermost_level) * u32::from(RECORD_BYTES);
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

    supports!(support_resume: SingleThreadResumeOps<'_, Self>);
}

impl SingleThreadResume for GdbServer {
    fn resume(&mut self, _: Option<Signal>) -> Result<()> {
        self.start(ResumeMode::Continue)
    }

    supports!(support_single_step: SingleThreadSingleStepOps<'_, Self>);
    supports!(support_range_step: SingleThreadRangeSteppingOps<'_, Self>);
    supports!(support_reverse_step: ReverseStepOps<'_, (), Self>);
    supports!(support_reverse_cont: ReverseContOps<'_, (), Self>);
}

impl SingleThreadSingleStep for GdbServer {
    fn step(&mut self, _: Option<Signal>) -> Result<()> {
        self.start(ResumeMode::Step)
    }
}

impl SingleThreadRangeStepping for GdbServer {
    /// A range that is not the whole-memory function is a source line from the user's own symbols. The protocol
    /// lets the server stop anywhere within a range, so one instruction is enough.
    fn resume_range_step(&mut self, start: u32, end: u32) -> Result<()> {
        self.start(if start == FUNCTION_START { ResumeMode::StepUpTo(end) } else { ResumeMode::Step })
    }
}

impl ReverseStep<()> for GdbServer {
    fn reverse_step(&mut self, (): ()) -> Result<()> {
        self.start(ResumeMode::StepBack)
    }
}

impl ReverseCont<()> for GdbServer {
    fn reverse_cont(&mut self) -> Result<()> {
        self.start(ResumeMode::ContinueBack)
    }
}

impl Breakpoints for GdbServer {
    supports!(support_sw_breakpoint: SwBreakpointOps<'_, Self>);
    supports!(support_hw_breakpoint: HwBreakpointOps<'_, Self>);
    supports!(support_hw_watchpoint: HwWatchpointOps<'_, Self>);
}

impl SwBreakpoint for GdbServer {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.add((address, 1, None))
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.remove((address, 1, None))
    }
}

impl HwBreakpoint for GdbServer {
    fn add_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for GdbServer {
    fn add_hw_watchpoint(&mut self, address: u32, length: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        self.add((address, length, Some(kind)))
    }

    fn remove_hw_watchpoint(&mut self, addr: u32, len: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        self.remove((addr, len, Some(kind)))
    }
}

/// The front end for `monitor` commands, which print in GDB.
struct MonitorOutput<'a>(ConsoleOutput<'a>);

impl Frontend for MonitorOutput<'_> {
    fn print(&mut self, line: &str) -> Result<()> {
        gdbstub::outputln!(self.0, "{}", godmom_core::text::printable(line));
        // GDB takes a packet of limited size.
        self.0.flush();
        Ok(())
    }
}

impl MonitorCmd for GdbServer {
    fn handle_monitor_cmd(&mut self, line: &[u8], output: ConsoleOutput<'_>) -> Result<()> {
        let ui = &mut MonitorOutput(output);
        let outcome = self.debugger.execute(&String::from_utf8_lossy(line), ui);
        outcome.or_else(|error| ui.print(&format!("Error: {error:#}")))
    }
}
