//! The DOS program's rules. Positions are in quarters of a cell, and SI points at the actor being moved.

use iced_x86::code_asm::*;

use super::assembler::{Assembler, Assembly, code};
use super::data::*;
use crate::mazes::{BERRY, FLOOR, NEST, SPARK, START, WALL};

pub(super) const PARTS: &[fn(&mut Assembler) -> Assembly] =
    &[set_up, inputs, step, firefly, bat, bat_turn, geometry];

const GLOW_TICKS: i32 = 110;
const FIRST_NAP: i32 = 18;
const DAZZLED_NAP: i32 = 72;
const SPARK_POINTS: i32 = 10;
const BERRY_POINTS: i32 = 50;
const BAT_POINTS: i32 = 200;
/// Actors touch when they are no further apart than this on both axes.
const REACH: i32 = 2;
/// A random byte under this makes a bat wander instead of hunt.
const WANDER_BELOW: i32 = 64;
const MULTIPLIER: i32 = 25173;
const INCREMENT: i32 = 13849;

fn set_up(source: &mut Assembler) -> Assembly {
    code! { source;
    'load_maze:
        mov al, CELLS;
        mul byte_ptr(LEVEL);
        mov si, ax;
        xor bx, bx;
        mov byte_ptr(SPARKS), bl;
    '_copy:
        mov al, byte_ptr(bx + si + MAZES);
        mov byte_ptr(bx + GRID), al;
        cmp al, SPARK as i32;
        jne '_next;
        inc byte_ptr(SPARKS);
    '_next:
        inc bx;
        cmp bx, CELLS;
        jb '_copy;
        ret;

    'place_actors:
        mov byte_ptr(bp - OUTCOME), PLAYING;
        mov word_ptr(GLOW), 0;
        mov si, BATS_END;
    '_clear:
        sub si, ACTOR_SIZE;
        mov byte_ptr(si + PRESENT), 0;
        cmp si, BATS;
        ja '_clear;
        xor bx, bx;
        xor dl, dl;                     // the last bat's nap
    '_cell:
        mov byte_ptr(bx + DIRTY + COLUMNS), 1;
        mov ax, bx;
        mov cl, COLUMNS;
        div cl;
        xchg al, ah;
        shl ax, 1;
        shl ax, 1;                      // AL, AH: the cell's position
        cmp byte_ptr(bx + GRID), START as i32;
        jne '_not_start;
        mov byte_ptr(FLY + PRESENT), 1;
        mov word_ptr(FLY + X), ax;
        mov byte_ptr(FLY + HEADING), STILL;
        mov byte_ptr(FLY + WANTED), STILL;
    '_not_start:
        cmp byte_ptr(bx + GRID), NEST as i32;
        jne '_next;
        add dl, FIRST_NAP;
        mov byte_ptr(si + PRESENT), 1;
        mov word_ptr(si + X), ax;
        mov word_ptr(si + HOME), ax;
        mov byte_ptr(si + HEADING), UP;
        mov byte_ptr(si + NAP), dl;
        add si, ACTOR_SIZE;
    '_next:
        inc bx;
        cmp bx, CELLS;
        jb '_cell;
        ret;
    }
}

fn inputs(source: &mut Assembler) -> Assembly {
    code! { source;
    // DX is the timer count.
    'fade_glow:
        mov ax, dx;
        xchg word_ptr(bp - LAST_TICK), dx;
        sub ax, dx;
        sub word_ptr(GLOW), ax;
        jae '_done;
        mov word_ptr(GLOW), 0;
    '_done:
        ret;

    // AL is a make code.
    'steer:
        mov bx, STILL - 1;
    '_compare:
        cmp al, byte_ptr(bx + ARROW_KEYS);
        jne '_next;
        mov byte_ptr(FLY + WANTED), bl;
    '_next:
        dec bx;
        jns '_compare;
        ret;
    }
}

fn step(source: &mut Assembler) -> Assembly {
    code! { source;
    'move_all:
        inc byte_ptr(bp - BEAT);
        mov si, FLY;
        call 'move_fly;
    '_bat:
        add si, ACTOR_SIZE;
        cmp byte_ptr(si + PRESENT), 0;
        je '_next;
        call 'move_bat;
    '_next:
        cmp si, BATS_END - ACTOR_SIZE;
        jb '_bat;
        cmp byte_ptr(SPARKS), 0;
        jne '_sparks_left;
        mov byte_ptr(bp - OUTCOME), CLEARED;
        mov word_ptr(TUNE), CLEARED_TUNE;
    '_sparks_left:
        cmp byte_ptr(bp - OUTCOME), CAUGHT;
        je 'lose_life;
        ret;

    'lose_life:
        dec byte_ptr(LIVES);
        mov word_ptr(TUNE), CAUGHT_TUNE;
        ret;
    }
}

fn firefly(source: &mut Assembler) -> Assembly {
    code! { source;
    'move_fly:
        mov dl, byte_ptr(si + WANTED);
        mov al, byte_ptr(si + HEADING);
        xor al, REVERSE;
        cmp al, dl;
        je '_turn;
        call 'test_on_cell;
        jnz '_move;
        call 'test_wall;
        je '_move;
    '_turn:
        mov byte_ptr(si + HEADING), dl;
    '_move:
        call 'advance;
        call 'test_on_cell;
        jnz '_done;
        mov ax, word_ptr(si + X);
        call 'cell_at;
        cmp byte_ptr(bx + GRID), SPARK as i32;
        jne '_not_spark;
        mov byte_ptr(bx + GRID), FLOOR as i32;
        dec byte_ptr(SPARKS);
        add word_ptr(SCORE), SPARK_POINTS;
        mov word_ptr(TUNE), SPARK_TUNE;
    '_not_spark:
        cmp byte_ptr(bx + GRID), BERRY as i32;
        jne '_done;
        mov byte_ptr(bx + GRID), FLOOR as i32;
        mov word_ptr(GLOW), GLOW_TICKS;
        add word_ptr(SCORE), BERRY_POINTS;
        mov word_ptr(TUNE), BERRY_TUNE;
    '_done:
        ret;
    }
}

/// A bat rests on every fourth beat, and on every second while the firefly glows.
fn bat(source: &mut Assembler) -> Assembly {
    code! { source;
    'move_bat:
        cmp byte_ptr(si + NAP), 0;
        je '_awake;
        dec byte_ptr(si + NAP);
        ret;
    '_awake:
        mov al, 3;
        cmp word_ptr(GLOW), 0;
        je '_pace;
        mov al, 1;
    '_pace:
        test byte_ptr(bp - BEAT), al;
        jz '_touch;
        call 'test_on_cell;
        jnz '_move;
        call 'turn_bat;
    '_move:
        call 'advance;
    '_touch:
        mov ax, word_ptr(si + X);
        sub al, byte_ptr(FLY + X);
        sub ah, byte_ptr(FLY + Y);
        add al, REACH;
        add ah, REACH;
        cmp al, 2 * REACH;
        ja '_done;
        cmp ah, 2 * REACH;
        ja '_done;
        cmp word_ptr(GLOW), 0;
        jne '_dazzled;
        mov byte_ptr(bp - OUTCOME), CAUGHT;
        ret;
    '_dazzled:
        mov ax, word_ptr(si + HOME);
        mov word_ptr(si + X), ax;
        mov byte_ptr(si + NAP), DAZZLED_NAP;
        add word_ptr(SCORE), BAT_POINTS;
        mov word_ptr(TUNE), DAZZLE_TUNE;
    '_done:
        ret;
    }
}

/// Picks a direction, then goes round from it to the first that is open and not the way back.
fn bat_turn(source: &mut Assembler) -> Assembly {
    code! { source;
    'turn_bat:
        call 'random;
        mov dl, al;
        cmp al, WANDER_BELOW;
        jb '_search;
        mov dl, UP;
        mov cl, byte_ptr(FLY + Y);
        mov ch, byte_ptr(si + Y);
        test al, 1;
        jz '_hunt;
        mov dl, LEFT;
        mov cl, byte_ptr(FLY + X);
        mov ch, byte_ptr(si + X);
    '_hunt:
        cmp cl, ch;
        jb '_flee;
        xor dl, REVERSE;
    '_flee:
        cmp word_ptr(GLOW), 0;
        je '_search;
        xor dl, REVERSE;
    '_search:
        xor byte_ptr(si + HEADING), REVERSE;
        mov cx, 4;
    '_try:
        and dl, 3;
        cmp dl, byte_ptr(si + HEADING);
        je '_next;
        call 'test_wall;
        je '_next;
        mov byte_ptr(si + HEADING), dl;
        ret;
    '_next:
        inc dl;
        loop_ '_try;
        ret;

    // Returns bits 16-23 of the next seed in AL.
    'random:
        mov bx, MULTIPLIER;
        mov ax, word_ptr(SEED + 2);
        mul bx;
        mov cx, ax;
        mov ax, word_ptr(SEED);
        mul bx;
        add ax, INCREMENT;
        adc dx, cx;
        mov word_ptr(SEED), ax;
        mov word_ptr(SEED + 2), dx;
        mov al, dl;
        ret;
    }
}

fn geometry(source: &mut Assembler) -> Assembly {
    code! { source;
    'advance:
        mov dl, byte_ptr(si + HEADING);
        call 'test_on_cell;
        jnz '_move;
        call 'test_wall;
        je '_done;
    '_move:
        mov ax, word_ptr(si + X);
        call 'displace;
        mov word_ptr(si + X), ax;
    '_done:
        ret;

    // Sets ZF if the actor is exactly on a cell.
    'test_on_cell:
        test word_ptr(si + X), 0x0303;
        ret;

    // Sets ZF if the next cell in direction DL is a wall.
    'test_wall:
        mov ax, word_ptr(si + X);
        call 'displace;
        call 'displace;
        call 'displace;
        call 'displace;
        call 'cell_at;
        cmp byte_ptr(bx + GRID), WALL as i32;
        ret;

    // Moves the position AL, AH in direction DL.
    'displace:
        mov bl, dl;
        xor bh, bh;
        add al, byte_ptr(bx + X_MOVES);
        add ah, byte_ptr(bx + Y_MOVES);
        ret;

    // Returns in BX the cell that holds the position AL, AH.
    'cell_at:
        shr ax, 1;
        shr ax, 1;
        mov bx, ax;
        and bx, 0x3F;
        mov al, COLUMNS;
        mul ah;
        add bx, ax;
        ret;
    }
}
