//! The whole PC: a CPU, the board, the mouse driver and DOS. This file has the host's input and output methods.

mod dispatch;
mod inspect;
mod observe;
mod run;
mod save_state;
mod service_names;

use cpu::{Cpu, Registers};

use crate::bios::{self, data};
use crate::board::Board;
use crate::chips::card_event::CardEvent;
use crate::chips::joystick::Joystick;
use crate::chips::keyboard::{PREFIX, RELEASE};
use crate::config::{Config, Model, View};
use crate::drive::Drive;
use crate::event::Event;
use crate::exe::Executable;
use crate::kernel::{Kernel, LoadError, Process};
use crate::memory_drivers::MemoryDrivers;
use crate::mouse::{self, Mouse};
use crate::service::CallContext;
use crate::service::callout::Callouts;
use crate::video::{Frame, Monitor};
use run::CpuCache;

pub use inspect::Device;
pub use observe::{Observer, ServiceCall};
pub use run::{Breakpoints, Stop};

/// A PC with a program loaded. It is plain data, so a clone is a snapshot.
#[derive(Clone, PartialEq)]
pub struct Machine {
    cpu: Cpu,
    board: Board,
    mouse: Mouse,
    memory_drivers: Option<MemoryDrivers>,
    callouts: Callouts,
    kernel: Kernel,
    exit_code: Option<u8>,
    cache: CpuCache,
}

impl Machine {
    /// Powers on, and stops before the program's first instruction. `args` is its command line.
    pub fn new(config: &Config, drive: Drive, program: &Executable, args: &[u8]) -> Result<Self, LoadError> {
        let (mut board, mut mouse, mut callouts) =
            (Board::new(config), Mouse::default(), Callouts::default());
        let mut call = CallContext::new(&mut board, &mut callouts, Registers::default(), 0);
        bios::start(&mut call, config);
        mouse::driver::reset(&mut mouse, call.board);
        let has_drivers = !config.is_minimal_dos && config.model != Model::Ibm5150;
        let memory_drivers = has_drivers.then(|| MemoryDrivers::install(&mut call));
        let kernel = Kernel::boot(config, drive, program, args, &mut call)?;
        let cpu = Cpu::of_chip(config.model.chip(), &call.regs);
        Ok(Self {
            cpu,
            board,
            mouse,
            memory_drivers,
            callouts,
            kernel,
            exit_code: None,
            cache: CpuCache::default(),
        })
    }

    /// CPU clocks since power-on.
    pub fn clock(&self) -> u64 {
        self.cpu.clock()
    }

    pub fn clock_hz(&self) -> u64 {
        self.board.time.hz()
    }

    /// The BIOS's count of timer ticks since midnight.
    pub fn ticks(&self) -> u32 {
        u32::from(self.board.peek16(data::TICKS)) | u32::from(self.board.peek16(data::TICKS.plus(2))) << 16
    }

    /// Sets that count, as a program may by writing to the BIOS data area.
    pub fn set_ticks(&mut self, ticks: u32) {
        self.board.write_bytes(data::TICKS, &ticks.to_le_bytes());
    }

    pub fn registers(&self) -> Registers {
        self.cpu.registers()
    }

    pub fn set_registers(&mut self, registers: &Registers) {
        self.cpu.set_registers(registers);
    }

    /// What the CPU would read at a linear address, with no side effects.
    pub fn peek(&self, address: u32) -> u8 {
        self.board.peek(address)
    }

    /// Writes as the CPU would: ROM ignores it, and video memory takes it in the present write mode.
    pub fn poke(&mut self, address: u32, value: u8) {
        self.board.write(address % cpu::MEMORY_SIZE as u32, value);
    }

    /// The whole address space, except that video memory reads as zeros.
    pub fn memory(&self) -> &[u8] {
        &self.board.ram[..]
    }

    /// The segment at which the program's image starts.
    pub fn load_segment(&self) -> u16 {
        self.kernel.load_segment
    }

    /// Makes [`Machine::load_segment`] that of another program than the first, for tools that count addresses from it.
    pub fn set_load_segment(&mut self, segment: u16) {
        self.kernel.load_segment = segment;
    }

    /// The program that is running, if DOS's records still name it.
    pub fn process(&self) -> Option<Process> {
        self.kernel.process(&self.board.ram)
    }

    /// An [automatic](Model::Automatic) one gives [`Model::Intel80286`] once it has become that.
    pub fn model(&self) -> Model {
        self.board.model
    }

    pub fn adapter(&self) -> crate::Adapter {
        self.board.video.adapter()
    }

    pub fn drive(&self) -> &Drive {
        &self.kernel.drive
    }

    /// Lets the host attach the drive's base again after [`Machine::load`].
    pub fn drive_mut(&mut self) -> &mut Drive {
        &mut self.kernel.drive
    }

    /// Queues a key's press or release, by its scan code on the 83-key keyboard.
    /// Each gets its own IRQ 1, the first before the next instruction and the rest straight after.
    pub fn key(&mut self, scancode: u8, pressed: bool) {
        self.board.keyboard.send(if pressed { scancode } else { scancode | RELEASE });
        self.board.reschedule();
    }

    /// As [`Machine::key`], for a key that the 101-key keyboard added. It sends E0h, and then the code of the older key
    /// that does the same job. A 5150 gets only that code.
    pub fn extended_key(&mut self, scancode: u8, pressed: bool) {
        if self.model() != Model::Ibm5150 {
            self.board.keyboard.send(PREFIX);
        }
        self.key(scancode, pressed);
    }

    /// Whether any key is still queued, or its interrupt handler has not finished.
    pub fn keys_pending(&self) -> bool {
        self.board.keys_pending()
    }

    /// Whether the BIOS's buffer holds a key that the program has not taken.
    pub fn has_unread_key(&self) -> bool {
        self.board.peek16(data::KEY_HEAD) != self.board.peek16(data::KEY_TAIL)
    }

    /// Moves the pointer to a pixel of the [frame](Machine::frame).
    pub fn mouse_move(&mut self, x: i32, y: i32) {
        self.mouse.move_to(&mut self.board, [x, y]);
    }

    /// Button 0 is the left, 1 the right and 2 the middle. There are no others.
    pub fn mouse_button(&mut self, button: usize, pressed: bool) {
        self.mouse.press_button(&mut self.board, button, pressed);
    }

    /// Sets the joystick's position and buttons. Each axis runs from -100 (left, up) to 100. The first call
    /// plugs it in.
    pub fn joystick(&mut self, x: i8, y: i8, buttons: [bool; 2]) {
        self.board.game_port.stick = Some(Joystick { x, y, buttons });
    }

    /// Adds to redirected standard input.
    pub fn feed_input(&mut self, bytes: &[u8]) {
        self.kernel.input.feed(bytes);
    }

    /// Marks the end of redirected standard input.
    pub fn end_input(&mut self) {
        self.kernel.input.end();
    }

    pub fn set_view(&mut self, view: View) {
        self.board.beam.set_view(view);
    }

    /// What the monitor shows. That is the [frame](Machine::frame), unless the program changes the adapter's registers in
    /// the middle of every frame, or the [`View`] is not the default one.
    pub fn picture(&self) -> Frame {
        let Board { beam, video, time, .. } = &self.board;
        let swept = (!self.mouse.shows_pointer()).then(|| beam.picture(video, *time, self.clock()));
        swept.flatten().unwrap_or_else(|| self.frame().with_border(self.margins(), video.border_colour()))
    }

    /// Where the frame's first pixel is in the [picture](Machine::picture).
    pub fn margins(&self) -> [usize; 2] {
        self.board.beam.view().margins(self.board.video.size())
    }

    /// Draws the screen from memory and registers as they now stand. This is what comparisons and traces see.
    pub fn frame(&self) -> Frame {
        self.mouse.frame(&self.board, self.clock())
    }

    /// Starts or stops [`Event::Speaker`] events. On starting, one is sent at once with the speaker's present
    /// state.
    pub fn listen(&mut self, listening: bool) {
        self.board.event_queue.listening = listening;
        self.board.report_speaker(self.board.pit_time(self.clock()));
    }

    /// What a listener who begins now has missed of the sound cards' settings, as events at the present time.
    pub fn card_settings(&self) -> Vec<(u64, CardEvent)> {
        let now = self.board.microseconds(self.clock());
        self.board.card_settings().into_iter().map(|event| (now, event)).collect()
    }

    /// The events since this was last called, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.board.event_queue.events)
    }
}

impl Monitor {
    /// The same picture as [`Machine::frame`] gives.
    pub fn show(&mut self, machine: &Machine) -> &Frame {
        if machine.mouse.shows_pointer() {
            *self = Self::showing(machine.frame());
        } else {
            machine.board.video.draw(self, machine.board.time, machine.clock());
        }
        &self.frame
    }
}
