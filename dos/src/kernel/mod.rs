//! DOS 3.3: INT 20h to 2Fh.
//!
//! What programs are known to read or patch lives in guest memory, laid out as DOS has it: memory control
//! blocks, PSPs with their handle tables, environments, FCBs. The rest is plain data in [`Kernel`].
//! Facts come from Ralf Brown's Interrupt List, unless a comment names DOSBox 0.74-3, observed as a black box.

mod calendar;
mod console;
mod critical_error;
mod directory;
mod disk;
mod error;
mod fcb;
mod fcb_names;
mod find;
mod functions;
mod handles;
pub(crate) mod in_dos;
mod ioctl;
mod keys;
mod layout;
mod line_editor;
mod loader;
mod memory;
mod national;
mod paths;
mod process;
mod psp;
mod running;
mod shell;
mod streams;
mod swappable_data;
mod system_tables;
mod terminal;
#[cfg(test)]
mod tests;

use crate::address::FarPtr;
use crate::bios::vector;
use crate::config::Config;
use crate::date::Date;
use crate::drive::{Change, Drive, Path};
use crate::event::Event;
use crate::exe::Executable;
use crate::rom;
use crate::saved::{stored_struct, v1};
use crate::service::{CallContext, Completion, ibm_pc_costs};
use error::{DosError, EarlyExit};
pub use loader::LoadError;
pub use running::Process;

/// The number of drive C:, where A: is 0.
const DRIVE_C: u8 = 2;

/// The vector through which DOS writes each character to the screen.
const FAST_CONSOLE_OUTPUT: u8 = 0x29;

/// Clocks that every call takes, and that each byte moved adds.
const CALL_CLOCKS: u64 = 500;
const BYTE_CLOCKS: u64 = 2;
/// A change to the drive takes 2 ms at any CPU speed. That limits how fast a program can make the host write
/// files.
const CHANGES_A_SECOND: u64 = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Kernel {
    pub drive: Drive,
    current_directory: Path,
    /// The system file table, which the handle table in each PSP indexes.
    files: Vec<Option<handles::OpenFile>>,
    searches: find::SearchPositions,
    pub input: streams::HostInput,
    /// Bytes sent to the host's standard output.
    output_size: u32,
    console: console::Console,
    date: Date,
    /// The running process.
    psp: u16,
    /// The disk transfer area.
    dta: FarPtr,
    /// Where the first program's image starts.
    pub load_segment: u16,
    /// Where INT 21h led before any program hooked it.
    entry: FarPtr,
    /// SP as the INT 23h handler will leave it if it returns by IRET.
    break_sp: u16,
    /// How the last child ended (high byte), and its exit code.
    child_status: u16,
    /// An error that is still to be written to the swappable data area.
    new_error: Option<DosError>,
    /// Numbers the next temporary file.
    temporary_files: u16,
    allocation_strategy: u16,
    check_break_always: bool,
    verify: bool,
    switch_character: u8,
}

stored_struct!(Kernel => v1::Kernel {
    drive, current_directory, files, searches, input, output_size, console, date, psp, dta, load_segment, entry,
    break_sp, child_status, new_error as last_error, temporary_files, allocation_strategy, check_break_always,
    verify, switch_character,
}, "the current directory", |kernel| paths::is_short_enough(&kernel.current_directory));

impl Kernel {
    /// Sets up DOS and loads the first program, whose registers are left in `call`.
    pub fn boot(
        config: &Config,
        drive: Drive,
        program: &Executable,
        args: &[u8],
        call: &mut CallContext,
    ) -> Result<Self, LoadError> {
        let (files, standard_handles) = handles::standard_files(config.redirected);
        let mut kernel = Self {
            drive,
            files,
            date: Date::at_power_on(config.start),
            psp: layout::SHELL_PSP,
            entry: call.vector(0x21),
            switch_character: b'/',
            ..Self::default()
        };
        layout::install(call, &standard_handles);
        call.write8(layout::HAS_EXTRAS, (!config.is_minimal_dos).into());
        kernel.publish_tables(call);
        kernel.start_first_program(call, program, args)?;
        kernel.write_swappable_data(call.board);
        Ok(kernel)
    }

    /// Writes the tables through which programs see the kernel's state.
    pub fn publish_tables(&mut self, call: &mut CallContext) {
        layout::install_ctrl_break_handler(call);
        disk::install(call);
        system_tables::install(call);
        self.publish_current_directory(call);
        (0..self.files.len()).for_each(|index| self.publish_new_file(call, index as u8));
        self.write_swappable_data(call.board);
    }

    /// Provides the service at an entry: a vector from 20h to 2Fh, the return from INT 23h or 24h, or the shell.
    pub fn service(&mut self, entry: u8, call: &mut CallContext) -> Completion {
        self.read_swappable_data(call.board);
        let outcome = match entry {
            rom::KERNEL_RESUME_ENTRY => self.resume(call),
            rom::CRITICAL_ERROR_RESUME_ENTRY => self.resume_after_critical_error(call),
            rom::SHELL_ENTRY => self.shell_step(call),
            _ => self.interrupt(entry, call),
        };
        self.write_swappable_data(call.board);
        outcome
    }

    fn interrupt(&mut self, vector: u8, call: &mut CallContext) -> Completion {
        call.spend(CALL_CLOCKS);
        match vector {
            0x20 => return self.terminate(call, process::Termination::Normal, 0),
            0x21 => return self.dos_function(call),
            0x25 | 0x26 => disk::refuse_sector_access(call, vector),
            0x27 => return self.stay_resident(call, call.regs.dx.div_ceil(16), 0),
            FAST_CONSOLE_OUTPUT => self.console.terminal.put(call, call.regs.al()),
            0x2E if layout::has_extras(call) => self.run_shell_command(call),
            0x2E => call.unsupported("INT 2Eh (run a shell command)"),
            // The multiplex interrupt: DOS itself is installed.
            0x2F if call.regs.ax == 0x1200 => call.regs.set_al(0xFF),
            _ => {}
        }
        Completion::Done
    }

    fn dos_function(&mut self, call: &mut CallContext) -> Completion {
        if self.input.is_full() {
            call.notice(&format!("standard input ends at the limit of {} bytes", streams::MAX_INPUT_SIZE));
        }
        let function = call.regs.ah();
        // In MS-DOS these few functions run on the caller's stack, and do not record it in the PSP.
        if !matches!(function, 0x33 | 0x50 | 0x51 | 0x62 | 0x64) {
            process::record_stack(call, self.psp);
        }
        if self.raise_critical_error(call) {
            return Completion::Done;
        }
        let result = self.dispatch(call);
        if call.awaited_result.is_none() {
            call.discard_hook_results(vector::KEYS);
            call.discard_hook_results(vector::CLOCK);
        }
        match result {
            Ok(()) => Completion::Done,
            Err(EarlyExit::Failed(error)) => {
                self.new_error = Some(error);
                call.regs.ax = error as u16;
                call.set_carry(true);
                Completion::Done
            }
            Err(EarlyExit::Break) => self.raise_break(call),
            Err(EarlyExit::Complete(Completion::Block)) => console::wait_for_key(call, function),
            Err(EarlyExit::Complete(outcome)) => outcome,
        }
    }
}

/// Tells the host what has changed on the drive.
fn report_changes(call: &mut CallContext, changes: impl IntoIterator<Item = Change>) {
    for change in changes {
        call.spend(call.clock_hz() / CHANGES_A_SECOND);
        call.spend_on_ibm_pc(ibm_pc_costs::DRIVE_CHANGE);
        call.emit(Event::Drive(change));
    }
}

fn ds_dx(call: &CallContext) -> FarPtr {
    FarPtr::new(call.regs.ds, call.regs.dx)
}

/// The bytes before `terminator`; `None` if there is none among the first `limit`.
fn read_until(call: &mut CallContext, at: FarPtr, terminator: u8, limit: u16) -> Option<Vec<u8>> {
    let length = (0..limit).position(|index| call.read8(at.plus(index)) == terminator);
    call.spend(BYTE_CLOCKS * length.map_or(limit.into(), |length| length as u64));
    Some(call.read_bytes(at, length?))
}

fn write_asciiz(call: &mut CallContext, at: FarPtr, text: &[u8]) {
    call.write_bytes(at, &[text, &[0]].concat());
}
