; Catch, the game that docs/guide/tutorial.md ports. A star falls, and Left and Right move the basket under it.
; It is laid out as Turbo Pascal would: far routines that remove their own arguments, and a data segment.
;
;     nasm -o CATCH.EXE catch.asm

cpu 8086

COLUMNS     equ 40
BOTTOM      equ 12                  ; the basket's row
LEFT        equ 4Bh                 ; scan codes
RIGHT       equ 4Dh
ESCAPE      equ 01h
STACK_BYTES equ 400h

section header start=0
    db "MZ"
    dw FILE_BYTES % 512, (FILE_BYTES + 511) / 512
    dw 1, 2                         ; one relocation, and a header of two paragraphs
    dw STACK_BYTES / 16, 0FFFFh     ; the least and the most memory after the image
    dw (CODE_BYTES + DATA_BYTES) / 16, STACK_BYTES
    dw 0, start, 0                  ; no checksum, and the entry point
    dw 1Ch, 0                       ; where the relocation is, and no overlay
    dw data_segment, 0

section code follows=header vstart=0

%macro call_far 1
    push cs
    call %1
%endmacro

start:
    mov ax, CODE_BYTES / 16
data_segment equ $ - 2
    mov ds, ax
    mov ax, 0001h                   ; 40 columns of text
    int 10h
.step:
    call_far read_keys
    call_far move_star
    call_far draw
    call_far await_tick
    cmp byte [has_quit], 0
    je .step
    mov ax, 4C00h
    int 21h

; function random(limit: word): word
random:
    push bp
    mov bp, sp
    mov ax, 25173
    mul word [seed]
    add ax, 13849
    mov [seed], ax
    mul word [bp+6]
    mov ax, dx
    pop bp
    retf 2

; function clamp(column: integer): integer
clamp:
    push bp
    mov bp, sp
    mov ax, [bp+6]
    cmp ax, 1
    jge .not_too_low
    mov ax, 1
.not_too_low:
    cmp ax, COLUMNS - 2
    jle .done
    mov ax, COLUMNS - 2
.done:
    pop bp
    retf 2

read_keys:
    mov ah, 1
    int 16h
    jz .done
    mov ah, 0
    int 16h
    cmp ah, ESCAPE
    jne .not_escape
    mov byte [has_quit], 1
.not_escape:
    mov bx, -3
    cmp ah, LEFT
    je .move
    mov bx, 3
    cmp ah, RIGHT
    jne read_keys
.move:
    add bx, [basket]
    push bx
    call_far clamp
    mov [basket], ax
    jmp read_keys
.done:
    retf

move_star:
    inc word [star_row]
    cmp word [star_row], BOTTOM
    jb .done
    mov ax, [star_column]
    sub ax, [basket]
    inc ax
    cmp ax, 2
    ja .missed
    inc word [score]
.missed:
    mov word [star_row], 0
    mov ax, COLUMNS
    push ax
    call_far random
    mov [star_column], ax
.done:
    retf

draw:
    mov ax, 0B800h
    mov es, ax
    xor di, di
    mov cx, COLUMNS * (BOTTOM + 1)
    mov ax, 0100h + " "
    rep stosw
    mov al, COLUMNS
    mul byte [star_row]
    add ax, [star_column]
    shl ax, 1
    mov di, ax
    mov word [es:di], 0E00h + "*"
    mov di, [basket]
    shl di, 1
    add di, 2 * (COLUMNS * BOTTOM - 1)
    mov cx, 3
    mov ax, 0A00h + "="
    rep stosw
    mov di, 2 * COLUMNS * (BOTTOM + 2)
    mov cx, [score]                 ; a star for each point, as far as the screen has room
    and cx, 0FFh
    mov ax, 0E00h + "*"
    rep stosw
    retf

await_tick:
    xor ax, ax
    mov es, ax
    mov ax, [es:46Ch]               ; the BIOS's count of timer ticks
.wait:
    mov bx, [es:46Ch]
    sub bx, ax
    cmp bx, 2
    jb .wait
    retf

    align 16, db 0
CODE_BYTES equ $ - $$

section data follows=code vstart=0
seed        dw 1
basket      dw 20
star_column dw 20
star_row    dw 0
score       dw 0
has_quit    db 0
    align 16, db 0
DATA_BYTES equ $ - $$

FILE_BYTES equ 32 + CODE_BYTES + DATA_BYTES
