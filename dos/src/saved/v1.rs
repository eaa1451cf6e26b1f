//! State format 1. Frozen: see [the module above](super).
//!
//! Times are CPU clocks since power-on unless a field says otherwise.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::bounded::{List, Table};

/// Of names, files or searches on the drive.
pub(crate) const MOST_NAMES: usize = 1 << 20;

/// A PC/XT with an 8086. Convert it to a [`v2::Machine`](super::v2::Machine) to load it.
#[derive(Serialize, Deserialize)]
pub struct Machine {
    pub(crate) cpu: Cpu,
    pub(crate) board: Board,
    pub(crate) kernel: Kernel,
    pub(crate) exit_code: Option<u8>,
}

/// Files also have the wait states and the time of the next event, which follow from the rest.
#[derive(Serialize, Deserialize)]
pub(crate) struct Board {
    /// The whole megabyte, with the ROM.
    pub ram: ByteBuf,
    pub video: Video,
    pub pic: Pic,
    pub pit: Pit,
    pub rtc: Rtc,
    pub keyboard: Keyboard,
    pub game_port: GamePort,
    pub mouse: Mouse,
    pub port_b: u8,
    pub time: Timebase,
    pub next_tick: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Timebase {
    pub hz: NonZeroU64,
}

/// An 8086 between two instructions.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cpu {
    pub registers: Registers,
    pub bus_unit: BusUnit,
    pub shadow: Shadow,
    /// The trap flag was set when the last instruction began.
    pub single_step: bool,
    pub nmi: bool,
    pub halted: bool,
    /// The service at CS:IP has run, and the instruction there has not.
    pub trap_reported: bool,
    pub breakpoint_reported: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Registers {
    pub ax: u16,
    pub cx: u16,
    pub dx: u16,
    pub bx: u16,
    pub sp: u16,
    pub bp: u16,
    pub si: u16,
    pub di: u16,
    pub es: u16,
    pub cs: u16,
    pub ss: u16,
    pub ds: u16,
    pub ip: u16,
    pub flags: u16,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BusUnit {
    pub clock: u64,
    /// The clock after the latest bus cycle's T4.
    pub free_at: u64,
    /// The T1 of a fetch that is decided and has not begun.
    pub scheduled: Option<u64>,
    /// Fetches have been worked out for the clocks before this one.
    pub settled: u64,
    /// How many of the queue's bytes belong to the fetch that ends at `free_at`.
    pub arriving: u8,
    pub suspended: bool,
    /// The prefetch queue, next byte lowest.
    pub length: u8,
    pub bytes: u64,
    /// Where the next fetch reads.
    pub segment: u16,
    pub offset: u16,
}

/// Which interrupts must wait for one more instruction.
#[derive(Serialize, Deserialize)]
pub(crate) enum Shadow {
    None,
    Maskable,
    All,
}

/// The 8259A.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pic {
    pub requested: u8,
    pub in_service: u8,
    pub mask: u8,
    pub vector_base: u8,
    pub highest_priority: u8,
    pub icw1: u8,
    pub expecting: PicWord,
    pub auto_eoi: bool,
    pub rotate_on_auto_eoi: bool,
    pub special_mask: bool,
    pub reads_in_service: bool,
    pub polling: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum PicWord {
    Mask,
    Icw2,
    Icw3,
    Icw4,
}

/// The 8253. Its times are in its own clocks.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pit {
    pub counters: [Counter; 3],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Counter {
    pub control: u8,
    pub gate_low: bool,
    /// The count register, with 0 taken as the largest count.
    pub written: Option<u32>,
    pub run: Option<Countdown>,
    /// What it reads while it does not run.
    pub resting_value: u16,
    /// Takes over from `run` at its time.
    pub next_run: Option<Countdown>,
    pub written_low: Option<u8>,
    pub reads_high_next: bool,
    pub latched_count: Option<u16>,
    pub latched_status: Option<u8>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Countdown {
    pub count: u32,
    pub since: u64,
    /// Clocks already counted at `since`.
    pub head_start: u64,
}

/// The battery clock: what it was set to, and when, in seconds since power-on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rtc {
    pub set_at: u64,
    pub date: Date,
    pub second_of_day: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Keyboard {
    pub queue: List<u8, 4096>,
    /// What port 60h reads.
    pub code: u8,
    pub latch: Latch,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Latch {
    Free,
    Unread,
    HeldUntil(u64),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GamePort {
    pub stick: Option<Joystick>,
    /// In microseconds since power-on.
    pub pulse_ends: [u64; 2],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Joystick {
    pub x: i8,
    pub y: i8,
    pub buttons: [bool; 2],
}

/// The mouse and its driver. Pairs are an x and a y.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mouse {
    pub settings: MouseSettings,
    pub buttons: u16,
    /// The presses and releases of each button.
    pub tallies: [[Tally; 2]; 3],
    pub host_position: Option<[i16; 2]>,
    pub mickeys: [i16; 2],
    /// Calls that the program's handler is owed: the conditions, and the buttons.
    pub events: List<(u16, u16), 32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MouseSettings {
    pub position: [i16; 2],
    pub least: [i16; 2],
    pub most: [i16; 2],
    pub mickeys_in_8_pixels: [i16; 2],
    pub times_hidden: i16,
    pub hot_spot: [i16; 2],
    pub shape: [i16; 32],
    pub text_masks: [i16; 2],
    pub exclusion: [i16; 4],
    pub handler_conditions: i16,
    /// Offset and segment.
    pub handler: [i16; 2],
    pub page: i16,
    pub sensitivity: [i16; 3],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tally {
    pub count: u16,
    pub position: [i16; 2],
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Video {
    Cga(Cga),
    Ega(Ega),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cga {
    pub memory: ByteBuf,
    pub font: ByteBuf,
    pub crtc: [u8; 16],
    pub crtc_index: u8,
    pub mode: u8,
    pub colour_select: u8,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ega {
    pub is_vga: bool,
    /// The four planes of each address side by side.
    pub memory: ByteBuf,
    /// Plane 0 lowest.
    pub latches: u32,
    pub misc: u8,
    pub sequencer: Indexed,
    pub graphics: Indexed,
    pub crtc: Indexed,
    pub attribute: Indexed,
    pub attribute_takes_data: bool,
    pub display_on: bool,
    pub dac: Dac,
}

/// Registers behind an index port and a data port.
#[derive(Serialize, Deserialize)]
pub(crate) struct Indexed {
    pub index: u8,
    pub values: ByteBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Dac {
    pub levels: ByteBuf,
    pub mask: u8,
    pub read_index: u8,
    pub write_index: u8,
    pub reading: bool,
    pub component: u8,
    pub staged: [u8; 3],
}

/// What DOS keeps outside the guest's memory.
#[derive(Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub drive: Drive,
    pub current_directory: Path,
    /// The system file table.
    pub files: List<Option<OpenFile>, 255>,
    /// Where searches have stopped: a directory, a kind of entry and a name. Programs hold indices into this.
    pub searches: List<(Path, (u8, [u8; 11])), MOST_NAMES>,
    pub input: HostInput,
    pub output_size: u32,
    pub console: Console,
    pub date: Date,
    pub psp: u16,
    pub dta: Far,
    pub load_segment: u16,
    /// INT 21h's first handler.
    pub entry: Far,
    /// SP after an INT 23h handler's IRET.
    pub break_sp: u16,
    pub child_status: u16,
    /// Unless it is in DOS's data in the guest's memory.
    pub last_error: Option<DosError>,
    pub temporary_files: u16,
    pub allocation_strategy: u16,
    pub check_break_always: bool,
    pub verify: bool,
    pub switch_character: u8,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Far {
    pub segment: u16,
    pub offset: u16,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum DosError {
    InvalidFunction,
    FileNotFound,
    PathNotFound,
    TooManyOpenFiles,
    AccessDenied,
    InvalidHandle,
    ArenaDestroyed,
    OutOfMemory,
    InvalidBlock,
    InvalidEnvironment,
    InvalidFormat,
    InvalidAccess,
    InvalidData,
    InvalidDrive,
    CurrentDirectory,
    NoMoreFiles,
    FileExists,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OpenFile {
    pub stream: Stream,
    pub position: u32,
    pub binary: bool,
    pub written: bool,
    pub access: Access,
    pub inherited: bool,
    /// A date that the program has set.
    pub stamp: Option<Stamp>,
    pub handles: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Stream {
    /// A key of [`Tree::nodes`].
    File(u32),
    Device(Device),
    HostInput,
    HostOutput,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Device {
    Console,
    Null,
    Printer,
    Serial,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Access {
    Read,
    Write,
    Both,
}

/// Redirected standard input so far.
#[derive(Serialize, Deserialize)]
pub(crate) struct HostInput {
    pub bytes: ByteBuf,
    pub ended: bool,
}

/// CON, with the progress of a call that is waiting.
#[derive(Serialize, Deserialize)]
pub(crate) struct Console {
    pub terminal: Terminal,
    pub written: u64,
    pub scan_code: Option<u8>,
    pub editor: Option<LineEditor>,
    pub last_line: List<u8, 255>,
    pub unread: List<u8, 0x2_0000>,
    pub flushed: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Terminal {
    pub parsing: EscapeSequence,
    pub attribute: Option<u8>,
    /// Column and row.
    pub saved_cursor: (u8, u8),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum EscapeSequence {
    Text,
    Escape,
    Parameters(List<u8, 16>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LineEditor {
    pub capacity: u8,
    pub start_column: u8,
    pub text: List<u8, 255>,
    pub template: List<u8, 255>,
    pub template_at: u64,
    pub inserting: bool,
    pub expecting: EditorKey,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum EditorKey {
    Character,
    ScanCode,
    CopyTarget,
    SkipTarget,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Drive {
    pub tree: Tree,
}

/// All that the program has seen of drive C: or changed on it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree {
    /// `None` hides a name that the host may still have.
    pub names: Table<Path, Option<u32>, MOST_NAMES>,
    pub nodes: Table<u32, Node, MOST_NAMES>,
    pub reserved: List<Path, MOST_NAMES>,
    pub next_id: u32,
    /// What it has learned from the host, in order.
    pub reads: List<Read, MOST_NAMES>,
    pub written_bytes: u64,
    pub traffic_bytes: u64,
    pub created_entries: u64,
}

/// A file or directory.
#[derive(Serialize, Deserialize)]
pub(crate) struct Node {
    /// `None` once deleted.
    pub path: Option<Path>,
    pub status: Status,
    /// `None` until they are read from the host.
    pub contents: Option<ByteBuf>,
    /// The host has yet to be given these contents.
    pub unsaved: bool,
    /// Its share of [`Tree::written_bytes`].
    pub charged: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Status {
    pub attributes: u8,
    pub stamp: Stamp,
    pub size: u32,
}

/// As in a directory entry.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub date: u16,
    pub time: u16,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Read {
    Entry { path: Path, entry: Entry },
    Contents { path: Path, contents: ByteBuf },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Entry {
    Directory,
    File { size: u32, read_only: bool },
    Reserved,
}

/// Names such as `NAME.EXT`, from the root down.
pub(crate) type Path = List<String, 40>;
