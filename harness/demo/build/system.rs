//! The DOS program's start-up, keyboard handler, timer, speaker and best-score file.

use iced_x86::code_asm::*;

use super::assembler::{Assembler, Assembly, code};
use super::data::*;

/// The keyboard handler comes first, which makes its address a constant.
pub(super) const PARTS: &[fn(&mut Assembler) -> Assembly] =
    &[keyboard_handler, start, timer, speaker, best_score];
const KEYBOARD_HANDLER: i32 = CODE;

pub(super) const ESC: i32 = 0x01;
pub(super) const BREAK_BIT: i32 = 0x80;
const TIME_OF_DAY: i32 = 0x1A;
const VIDEO: i32 = 0x10;
const DOS: i32 = 0x21;
const VIDEO_SEGMENT: i32 = 0xA000;

const PIC: i32 = 0x20;
const END_OF_INTERRUPT: i32 = 0x20;
const TIMER_2: i32 = 0x42;
const TIMER_CONTROL: i32 = 0x43;
const SQUARE_WAVE_ON_2: i32 = 0xB6;
const KEYBOARD_DATA: i32 = 0x60;
const PORT_B: i32 = 0x61;
const SPEAKER_BITS: i32 = 0x03;
const KEYBOARD_CLEAR: i32 = 0x80;

/// The keyboard's interrupt handler. It keeps the last make code and the last break code, but never overwrites Esc.
fn keyboard_handler(source: &mut Assembler) -> Assembly {
    code! { source;
    'keyboard_handler:
        push ax;
        in_ al, KEYBOARD_DATA;
        test al, BREAK_BIT;
        jz '_pressed;
        mov byte_ptr(KEY_RELEASED).cs(), al;
        jmp '_acknowledge;
    '_pressed:
        cmp byte_ptr(KEY_PRESSED).cs(), ESC;
        je '_acknowledge;
        mov byte_ptr(KEY_PRESSED).cs(), al;
    '_acknowledge:
        in_ al, PORT_B;
        or al, KEYBOARD_CLEAR;
        out PORT_B, al;
        xor al, KEYBOARD_CLEAR;
        out PORT_B, al;
        mov al, END_OF_INTERRUPT;
        out PIC, al;
        pop ax;
        iret;
    }
}

/// The entry point. Once it has set the video mode, ES always points at video memory.
fn start(source: &mut Assembler) -> Assembly {
    code! { source;
    'start:
        cld;
        mov ah, 0x12;                   // EGA information: older adapters leave BL alone
        mov bl, 0x10;
        int VIDEO;
        cmp bl, 0x10;
        jne '_has_ega;
        mov ah, 0x09;                   // print
        mov dx, NO_EGA_TEXT;
        int DOS;
        mov ax, 0x4C01;                 // exit
        int DOS;
    '_has_ega:
        call 'load_best;
        mov ax, 0x3509;                 // get the keyboard's vector
        int DOS;
        mov word_ptr(OLD_HANDLER), bx;
        mov word_ptr(OLD_HANDLER + 2), es;
        mov ax, 0x2509;                 // set it
        mov dx, KEYBOARD_HANDLER;
        int DOS;
        mov al, SQUARE_WAVE_ON_2;
        out TIMER_CONTROL, al;
        mov ax, 0x000D;                 // 320x200 in 16 colours
        int VIDEO;
        mov ax, VIDEO_SEGMENT;
        mov es, ax;
        call 'read_ticks;
        mov word_ptr(SEED), dx;

        call 'play;

        call 'silence;
        call 'save_best;
        mov ax, 0x0003;                 // text
        int VIDEO;
        lds dx, dword_ptr(OLD_HANDLER);
        mov ax, 0x2509;
        int DOS;
        mov ax, 0x4C00;
        int DOS;
    }
}

fn timer(source: &mut Assembler) -> Assembly {
    code! { source;
    // Returns the count in CX:DX.
    'read_ticks:
        xor ah, ah;
        int TIME_OF_DAY;
        ret;

    'await_tick:
        call 'read_ticks;
        mov bx, dx;
    '_sleep:
        hlt;
        call 'read_ticks;
        cmp bx, dx;
        je '_sleep;
        ret;
    }
}

fn speaker(source: &mut Assembler) -> Assembly {
    code! { source;
    'play_note:
        mov si, word_ptr(TUNE);
        test si, si;
        jz '_done;
        lodsw;
        test ax, ax;
        jz 'silence;
        mov word_ptr(TUNE), si;
        mov bx, ax;
        in_ al, PORT_B;
        or al, SPEAKER_BITS;
        out PORT_B, al;
        mov al, bl;
        out TIMER_2, al;
        mov al, bh;
        out TIMER_2, al;
    '_done:
        ret;

    'silence:
        mov word_ptr(TUNE), 0;
        in_ al, PORT_B;
        and al, 0xFF - SPEAKER_BITS;
        out PORT_B, al;
        ret;

    'finish_tune:
        call 'await_tick;
        call 'play_note;
        cmp word_ptr(TUNE), 0;
        jne 'finish_tune;
        ret;
    }
}

fn best_score(source: &mut Assembler) -> Assembly {
    code! { source;
    'load_best:
        mov ax, 0x3D00;                 // open
        mov si, 0x3F00;                 // read
        jmp 'transfer_best;

    'save_best:
        mov ax, word_ptr(SCORE);
        cmp ax, word_ptr(BEST);
        ja '_beaten;
        ret;
    '_beaten:
        mov word_ptr(BEST), ax;
        mov ah, 0x3C;                   // create
        mov si, 0x4000;                 // write

    // Opens the file with the DOS function in AH, and then reads or writes the best score with the DOS function in the
    // high byte of SI.
    'transfer_best:
        xor cx, cx;
        mov dx, BEST_NAME;
        int DOS;
        jc '_done;
        mov bx, ax;
        mov ax, si;
        mov cx, 2;
        mov dx, BEST;
        int DOS;
        mov ah, 0x3E;                   // close
        int DOS;
    '_done:
        ret;
    }
}
