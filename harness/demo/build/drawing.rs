//! The DOS program's drawing routines. Changed cells are composed on a hidden page and then copied to the visible
//! one through the EGA's latches, so nothing flickers.

use iced_x86::code_asm::*;

use super::assembler::{Assembler, Assembly, code};
use super::data::*;
use crate::art::{sprite, tile};
use crate::mazes::{FLOOR, SPARK, WALL};

pub(super) const PARTS: &[fn(&mut Assembler) -> Assembly] = &[screen, status, cells, actors, planes];

const SEQUENCER: i32 = 0x3C4;
const MAP_MASK: i32 = 0x02;
const GRAPHICS: i32 = 0x3CE;
const READ_MAP: i32 = 0x04;
const WRITE_DATA: i32 = 0x0005;
const WRITE_LATCHES: i32 = 0x0105;

const LINE: i32 = 40;
const TOP: i32 = 4 * LINE;
const CELL_LINES: i32 = 16;
const HIDDEN_PAGE: i32 = 0x2000;

// Columns of the status row.
const SCORE_COLUMN: i32 = 0;
const BEST_COLUMN: i32 = 7;
const LEVEL_COLUMN: i32 = 14;
const LIVES_COLUMN: i32 = 17;

/// With less glow than this left, the bats blink.
const GLOW_WARNING: i32 = 32;
const BLINK_BIT: i32 = 4;

fn screen(source: &mut Assembler) -> Assembly {
    code! { source;
    'draw:
        call 'update_status;
    'redraw:
        xor bx, bx;
    '_compose:
        cmp byte_ptr(bx + DIRTY), 0;
        je '_composed;
        call 'draw_cell;
    '_composed:
        inc bx;
        cmp bx, SCREEN_CELLS;
        jb '_compose;
        call 'draw_actors;
        mov dx, SEQUENCER;
        mov ax, 0x0F00 | MAP_MASK;
        out dx, ax;
        mov dx, GRAPHICS;
        mov ax, WRITE_LATCHES;
        out dx, ax;
        xor bx, bx;
    '_show:
        cmp byte_ptr(bx + DIRTY), 0;
        je '_shown;
        mov byte_ptr(bx + DIRTY), 0;
        call 'show_cell;
    '_shown:
        inc bx;
        cmp bx, SCREEN_CELLS;
        jb '_show;
        mov dx, GRAPHICS;
        mov ax, WRITE_DATA;
        out dx, ax;
        ret;

    // Puts "SPACE" in place of the best score.
    'draw_prompt:
        mov bx, BEST_COLUMN;
        mov al, FLOOR as i32;
        call 'put_status;
        mov al, tile::PROMPT as i32;
    '_letter:
        call 'put_status;
        inc al;
        cmp al, (tile::PROMPT + tile::PROMPT_LENGTH) as i32;
        jb '_letter;
        call 'mark_actors;
        jmp 'redraw;

    // Marks the cells under every actor for redrawing. An actor covers two cells at most.
    'mark_actors:
        mov si, FLY;
    '_actor:
        cmp byte_ptr(si + PRESENT), 0;
        je '_next;
        mov ax, word_ptr(si + X);
        call 'cell_at;
        mov byte_ptr(bx + DIRTY + COLUMNS), 1;
        mov ax, word_ptr(si + X);
        add ax, 0x0303;
        call 'cell_at;
        mov byte_ptr(bx + DIRTY + COLUMNS), 1;
    '_next:
        add si, ACTOR_SIZE;
        cmp si, BATS_END;
        jb '_actor;
        ret;
    }
}

fn status(source: &mut Assembler) -> Assembly {
    code! { source;
    'update_status:
        mov bx, SCORE_COLUMN;
        mov al, SPARK as i32;
        mov si, word_ptr(SCORE);
        call 'put_number;
        mov bx, BEST_COLUMN;
        mov al, tile::CROWN as i32;
        mov si, word_ptr(BEST);
        call 'put_number;
        mov bx, LEVEL_COLUMN;
        mov al, tile::STAR as i32;
        call 'put_status;
        mov al, byte_ptr(LEVEL);
        add al, tile::DIGITS as i32 + 1;
        call 'put_status;
        mov bx, LIVES_COLUMN;
        mov cl, byte_ptr(LIVES);
    '_life:
        mov al, tile::HEART as i32;
        dec cl;
        jns '_put;
        mov al, FLOOR as i32;
    '_put:
        call 'put_status;
        cmp bx, COLUMNS;
        jb '_life;
        ret;

    // Puts the tile AL, then SI in five digits, from column BX on.
    'put_number:
        call 'put_status;
        mov ax, si;
        mov si, 10;
        mov cx, 5;
    '_divide:
        xor dx, dx;
        div si;
        push dx;
        loop_ '_divide;
        mov cx, 5;
    '_digit:
        pop ax;
        add al, tile::DIGITS as i32;
        call 'put_status;
        loop_ '_digit;
        ret;

    // Puts the tile AL in column BX, and moves BX on.
    'put_status:
        cmp al, byte_ptr(bx + STATUS);
        je '_same;
        mov byte_ptr(bx + STATUS), al;
        mov byte_ptr(bx + DIRTY), 1;
    '_same:
        inc bx;
        ret;
    }
}

/// The routines for one cell of the screen. Each takes the cell's index in BX and preserves it.
fn cells(source: &mut Assembler) -> Assembly {
    code! { source;
    // A wall with no wall below it shows its bricks.
    'draw_cell:
        mov al, byte_ptr(bx + STATUS);
        cmp al, WALL as i32;
        jne '_chosen;
        cmp bx, SCREEN_CELLS - COLUMNS;
        jae '_bricks;
        cmp al, byte_ptr(bx + STATUS + COLUMNS);
        je '_chosen;
    '_bricks:
        mov al, tile::BRICKS as i32;
    '_chosen:
        mov ah, TILE_SIZE;
        mul ah;
        add ax, TILES;
        mov si, ax;
        call 'locate_cell;
        add di, HIDDEN_PAGE;
        push bx;
        xor bl, bl;
    '_plane:
        call 'select_plane;
    '_line:
        movsw;
        add di, LINE - 2;
        loop_ '_line;
        call 'next_plane;
        jb '_plane;
        pop bx;
        ret;

    'show_cell:
        call 'locate_cell;
        mov cx, CELL_LINES;
    '_line:
        mov al, byte_ptr(di + HIDDEN_PAGE).es();
        stosb;
        mov al, byte_ptr(di + HIDDEN_PAGE).es();
        stosb;
        add di, LINE - 2;
        loop_ '_line;
        ret;

    // Returns the cell's place on the visible page in DI.
    'locate_cell:
        mov ax, bx;
        mov cl, COLUMNS;
        div cl;
        mov cl, ah;
        xor ch, ch;
        mov ah, ch;
        mov dx, CELL_LINES * LINE;
        mul dx;
        add ax, cx;
        add ax, cx;
        add ax, TOP;
        mov di, ax;
        ret;
    }
}

fn actors(source: &mut Assembler) -> Assembly {
    code! { source;
    'draw_actors:
        mov si, BATS;
    '_bat:
        cmp byte_ptr(si + PRESENT), 0;
        je '_next;
        cmp byte_ptr(si + NAP), 0;
        je '_awake;
        mov al, sprite::SLEEPING_BAT as i32;
        call 'draw_sprite;
        jmp '_next;
    '_awake:
        mov al, sprite::DAZZLED_BAT as i32;
        test word_ptr(GLOW), (0x1_0000 - GLOW_WARNING) | BLINK_BIT;
        jnz '_flap;
        mov al, sprite::BAT as i32;
    '_flap:
        call 'draw_flapping;
    '_next:
        add si, ACTOR_SIZE;
        cmp si, BATS_END;
        jb '_bat;
        mov si, FLY;
        mov al, sprite::CAUGHT_FLY as i32;
        cmp byte_ptr(bp - OUTCOME), CAUGHT;
        je 'draw_sprite;
        mov al, sprite::FLY as i32;
        cmp word_ptr(GLOW), 0;
        je 'draw_flapping;
        mov al, sprite::GLOWING_FLY as i32;

    'draw_flapping:
        test byte_ptr(bp - BEAT), 2;
        jz 'draw_sprite;
        inc al;

    // Draws sprite AL where the actor at SI is.
    'draw_sprite:
        push si;
        xor ah, ah;
        mov bl, byte_ptr(si + X);
        mov bh, ah;
        shr bx, 1;
        adc ax, ax;                     // odd positions use the shifted form
        mov dx, SPRITE_SIZE;
        mul dx;
        mov cx, ax;
        mov al, CELL_LINES / 4 * LINE;
        mul byte_ptr(si + Y);
        lea di, ptr(bx + (HIDDEN_PAGE + TOP + CELL_LINES * LINE));
        add di, ax;
        mov si, SPRITES;
        add si, cx;
        xor bl, bl;
    '_plane:
        call 'select_plane;
    '_line:
        mov dl, 3;
    '_byte:
        lodsw;
        and al, byte_ptr(di).es();
        or al, ah;
        stosb;
        dec dl;
        jnz '_byte;
        add di, LINE - 3;
        loop_ '_line;
        call 'next_plane;
        jb '_plane;
        pop si;
        ret;
    }
}

fn planes(source: &mut Assembler) -> Assembly {
    code! { source;
    // Reads and writes plane BL from now on. Returns the lines of a picture in CX.
    'select_plane:
        mov dx, GRAPHICS;
        mov al, READ_MAP;
        mov ah, bl;
        out dx, ax;
        mov dx, SEQUENCER;
        mov ax, 0x0100 | MAP_MASK;
        mov cl, bl;
        shl ah, cl;
        out dx, ax;
        mov cx, CELL_LINES;
        ret;

    // Takes DI back to the picture's top. Sets CF if there is another plane.
    'next_plane:
        sub di, CELL_LINES * LINE;
        inc bl;
        cmp bl, PLANES;
        ret;
    }
}
