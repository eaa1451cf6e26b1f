//! What the services are called, for logs.

use cpu::Registers;

use crate::bios::{rom, vector};

/// Each list has its functions in order from 0, with an empty name for one that does not exist.
const VIDEO: &str = "set video mode|set cursor shape|move cursor|get cursor|read light pen|show page|scroll up|\
    scroll down|read character|write character and attribute|write character|set CGA colours|write pixel|\
    read pixel|teletype|get video mode|palette|character generator|video options|write string|||||||\
    display combination|video state|save or restore video state";
const KEYS: &str = "read key|check for key|get shift state|set repeat rate||store key";
const CLOCK: &str = "get ticks|set ticks|get clock time|set clock time|get clock date|set clock date|\
    set alarm|cancel alarm";
const MOUSE: &str = "reset mouse|show pointer|hide pointer|get mouse position|set mouse position|get presses|\
    get releases|set mouse x range|set mouse y range|set graphics pointer|set text pointer|get mouse motion|\
    set mouse handler";
const DOS: &str = "terminate|read character with echo|write character|read AUX|write AUX|print character|\
    direct console|read raw character|read character|write string|read line|check input|flush input and read|\
    reset disk|select drive|open FCB|close FCB|find first FCB|find next FCB|delete FCB|read FCB|write FCB|\
    create FCB|rename FCB||get drive|set DTA|get default drive data|get drive data|||get default DPB||\
    read FCB record|write FCB record|get FCB size|set FCB record|set vector|create PSP|read FCB block|\
    write FCB block|parse file name|get date|set date|get time|set time|set verify|get DTA|get version|\
    stay resident|get DPB|break checking|get InDOS flag|get vector|get free space|switch character|country|\
    make directory|remove directory|change directory|create file|open file|close file|read file|write file|\
    delete file|seek|file attributes|IOCTL|duplicate handle|redirect handle|get directory|allocate memory|\
    free memory|resize memory|execute|exit|get exit code|find first|find next|set PSP|get PSP|get list of lists||\
    get verify|create child PSP|rename file|file date|allocation strategy|get extended error|\
    create temporary file|create new file|lock file||||true name||get PSP|||extended country|code page|\
    set handle count|commit file";

pub(crate) fn name(number: u8, registers: &Registers) -> &'static str {
    let listed = |names: &'static str, function: u8, otherwise| {
        names.split('|').nth(function.into()).filter(|name| !name.is_empty()).unwrap_or(otherwise)
    };
    match number {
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
        rom::LINGER_ENTRY => "finish a long call",
        rom::CALLOUT_ENTRY => "call a hook",
        rom::BELL_ENTRY => "bell",
        rom::PAUSE_ENTRY => "pause",
        _ => "DOS",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_stay_in_step_with_the_function_numbers() {
        for (number, ax, expected) in [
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
