//! The names of the services and their functions, for logs.

use cpu::Registers;

use crate::bios::vector;
use crate::rom;

/// The functions of INT 10h, by AH.
#[rustfmt::skip]
const VIDEO: &[(u8, &str)] = &[
    (0x00, "set video mode"), (0x01, "set cursor shape"), (0x02, "move cursor"), (0x03, "get cursor"),
    (0x04, "read light pen"), (0x05, "show page"), (0x06, "scroll up"), (0x07, "scroll down"),
    (0x08, "read character"), (0x09, "write character and attribute"), (0x0A, "write character"),
    (0x0B, "set CGA colours"), (0x0C, "write pixel"), (0x0D, "read pixel"), (0x0E, "teletype"),
    (0x0F, "get video mode"), (0x10, "palette"), (0x11, "character generator"), (0x12, "video options"),
    (0x13, "write string"), (0x1A, "display combination"), (0x1B, "video state"),
    (0x1C, "save or restore video state"),
];

/// The functions of INT 16h, by AH. The enhanced functions, from 10h on, have the same names.
#[rustfmt::skip]
const KEYS: &[(u8, &str)] = &[
    (0x00, "read key"), (0x01, "check for key"), (0x02, "get shift state"), (0x03, "set repeat rate"),
    (0x05, "store key"),
];

/// The functions of INT 1Ah, by AH.
#[rustfmt::skip]
const CLOCK: &[(u8, &str)] = &[
    (0x00, "get ticks"), (0x01, "set ticks"), (0x02, "get clock time"), (0x03, "set clock time"),
    (0x04, "get clock date"), (0x05, "set clock date"), (0x06, "set alarm"), (0x07, "cancel alarm"),
];

/// The functions of INT 33h, by AL.
#[rustfmt::skip]
const MOUSE: &[(u8, &str)] = &[
    (0x00, "reset mouse"), (0x01, "show pointer"), (0x02, "hide pointer"), (0x03, "get mouse position"),
    (0x04, "set mouse position"), (0x05, "get presses"), (0x06, "get releases"), (0x07, "set mouse x range"),
    (0x08, "set mouse y range"), (0x09, "set graphics pointer"), (0x0A, "set text pointer"),
    (0x0B, "get mouse motion"), (0x0C, "set mouse handler"),
];

/// The functions of INT 21h, by AH.
#[rustfmt::skip]
const DOS: &[(u8, &str)] = &[
    (0x00, "terminate"), (0x01, "read character with echo"), (0x02, "write character"), (0x03, "read AUX"),
    (0x04, "write AUX"), (0x05, "print character"), (0x06, "direct console"), (0x07, "read raw character"),
    (0x08, "read character"), (0x09, "write string"), (0x0A, "read line"), (0x0B, "check input"),
    (0x0C, "flush input and read"), (0x0D, "reset disk"), (0x0E, "select drive"), (0x0F, "open FCB"),
    (0x10, "close FCB"), (0x11, "find first FCB"), (0x12, "find next FCB"), (0x13, "delete FCB"),
    (0x14, "read FCB"), (0x15, "write FCB"), (0x16, "create FCB"), (0x17, "rename FCB"), (0x19, "get drive"),
    (0x1A, "set DTA"), (0x1B, "get default drive data"), (0x1C, "get drive data"), (0x1F, "get default DPB"),
    (0x21, "read FCB record"), (0x22, "write FCB record"), (0x23, "get FCB size"), (0x24, "set FCB record"),
    (0x25, "set vector"), (0x26, "create PSP"), (0x27, "read FCB block"), (0x28, "write FCB block"),
    (0x29, "parse file name"), (0x2A, "get date"), (0x2B, "set date"), (0x2C, "get time"), (0x2D, "set time"),
    (0x2E, "set verify"), (0x2F, "get DTA"), (0x30, "get version"), (0x31, "stay resident"),
    (0x32, "get DPB"), (0x33, "break checking"), (0x34, "get InDOS flag"), (0x35, "get vector"),
    (0x36, "get free space"), (0x37, "switch character"), (0x38, "country"), (0x39, "make directory"),
    (0x3A, "remove directory"), (0x3B, "change directory"), (0x3C, "create file"), (0x3D, "open file"),
    (0x3E, "close file"), (0x3F, "read file"), (0x40, "write file"), (0x41, "delete file"), (0x42, "seek"),
    (0x43, "file attributes"), (0x44, "IOCTL"), (0x45, "duplicate handle"), (0x46, "redirect handle"),
    (0x47, "get directory"), (0x48, "allocate memory"), (0x49, "free memory"), (0x4A, "resize memory"),
    (0x4B, "execute"), (0x4C, "exit"), (0x4D, "get exit code"), (0x4E, "find first"), (0x4F, "find next"),
    (0x50, "set PSP"), (0x51, "get PSP"), (0x52, "get list of lists"), (0x54, "get verify"),
    (0x55, "create child PSP"), (0x56, "rename file"), (0x57, "file date"), (0x58, "allocation strategy"),
    (0x59, "get extended error"), (0x5A, "create temporary file"), (0x5B, "create new file"),
    (0x5C, "lock file"), (0x60, "true name"), (0x62, "get PSP"), (0x65, "extended country"),
    (0x66, "code page"), (0x67, "set handle count"), (0x68, "commit file"),
];

pub(crate) fn name(number: u8, registers: &Registers) -> &'static str {
    let listed = |names: &[(u8, &'static str)], function: u8, otherwise| {
        names.iter().find(|(number, _)| *number == function).map_or(otherwise, |&(_, name)| name)
    };
    match number {
        vector::INVALID_OPCODE => "invalid opcode",
        vector::SEGMENT_OVERRUN => "segment overrun",
        vector::TIMER => "timer tick",
        vector::KEYBOARD => "key interrupt",
        vector::MOUSE_EVENT => "mouse interrupt",
        vector::VIDEO => listed(VIDEO, registers.ah(), "video"),
        vector::EQUIPMENT => "get equipment",
        vector::MEMORY_SIZE => "get memory size",
        vector::DISK => "disk",
        vector::SERIAL => "serial port",
        vector::SYSTEM if registers.ah() == 0x84 => "read joystick",
        vector::SYSTEM => "system",
        vector::KEYS => listed(KEYS, registers.ah() & !0x10, "keyboard"),
        vector::PRINTER => "printer",
        vector::BASIC | vector::BOOT => "restart",
        vector::CLOCK => listed(CLOCK, registers.ah(), "clock"),
        0x20 => "terminate",
        0x21 => listed(DOS, registers.ah(), "DOS"),
        vector::MOUSE => listed(MOUSE, registers.al(), "mouse"),
        rom::MOUSE_RESUME_ENTRY => "return from mouse handler",
        rom::LONG_CALL_ENTRY => "finish a long call",
        rom::CALLOUT_ENTRY => "call a hook",
        rom::BELL_ENTRY => "bell",
        rom::PAUSE_ENTRY => "pause",
        rom::SHELL_ENTRY => "COMMAND.COM",
        rom::CRITICAL_ERROR_RESUME_ENTRY => "return from critical error handler",
        rom::XMS_ENTRY => "XMS",
        crate::memory_drivers::expanded::VECTOR => "EMS",
        _ => "DOS",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_named_by_its_vector_and_function() {
        for (number, ax, expected) in [
            (0x06, 0x0000, "invalid opcode"),
            (0x10, 0x1300, "write string"),
            (0x10, 0x1400, "video"),
            (0x10, 0x1C00, "save or restore video state"),
            (0x16, 0x1100, "check for key"),
            (0x21, 0x1A00, "set DTA"),
            (0x21, 0x2C00, "get time"),
            (0x21, 0x3D02, "open file"),
            (0x21, 0x4C00, "exit"),
            (0x21, 0x5600, "rename file"),
            (0x21, 0x6000, "true name"),
            (0x21, 0x6800, "commit file"),
            (0x33, 0x000C, "set mouse handler"),
        ] {
            assert_eq!(name(number, &Registers { ax, ..Registers::default() }), expected);
        }
    }
}
