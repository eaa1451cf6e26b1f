//! The DOS program's main loop, and its pause after a lost life.

use iced_x86::code_asm::*;

use super::assembler::{Assembler, Assembly, code};
use super::data::*;
use super::system::{BREAK_BIT, ESC};
use crate::mazes;

pub(super) const PARTS: &[fn(&mut Assembler) -> Assembly] = &[play, pause];

const SPACE: i32 = 0x39;

/// Returns when Esc is pressed.
fn play(source: &mut Assembler) -> Assembly {
    code! { source;
    'play:
        push bp;
        mov bp, sp;
        xor ax, ax;
        push ax;                        // BEAT and OUTCOME
        push ax;                        // LAST_TICK
    'first_maze:
        nop;                            // reached once, unlike the next label
    'next_maze:
        call 'load_maze;
    'next_life:
        call 'place_actors;
        call 'draw;
    'next_step:
        call 'await_tick;
    'step_begins:
        call 'read_ticks;
    'clock_read:
        call 'fade_glow;
        xor al, al;
        xchg byte_ptr(KEY_PRESSED), al;
        cmp al, ESC;
        je 'quit;
        call 'steer;
        call 'mark_actors;
        call 'move_all;
        call 'mark_actors;
        call 'draw;
        call 'play_note;
    'step_ends:
        cmp byte_ptr(bp - OUTCOME), PLAYING;
        je 'next_step;
        call 'finish_tune;
        call 'save_best;
        cmp byte_ptr(bp - OUTCOME), CLEARED;
        jne '_caught;
        inc byte_ptr(LEVEL);
        and byte_ptr(LEVEL), mazes::COUNT as i32 - 1;
        jmp 'next_maze;
    '_caught:
        call 'pause;
        cmp byte_ptr(KEY_PRESSED), ESC;
        je 'quit;
        cmp byte_ptr(LIVES), 0;
        jne 'next_life;
        mov byte_ptr(LIVES), FULL_LIVES;
        mov byte_ptr(LEVEL), 0;
        mov word_ptr(SCORE), 0;
        jmp 'next_maze;
    'quit:
        mov sp, bp;
        pop bp;
        ret;
    }
}

/// Waits until Space is released or Esc is pressed.
fn pause(source: &mut Assembler) -> Assembly {
    code! { source;
    'pause:
        call 'draw_prompt;
        mov byte_ptr(KEY_RELEASED), 0;
    'pause_begins:
        jmp 'pause_poll;
    'pause_sleep:
        hlt;
    'pause_poll:
        cmp byte_ptr(KEY_PRESSED), ESC;
        je '_done;
        cmp byte_ptr(KEY_RELEASED), SPACE | BREAK_BIT;
        jne 'pause_sleep;
    '_done:
        ret;
    }
}
