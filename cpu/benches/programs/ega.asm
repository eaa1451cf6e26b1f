; EGA mode 10h planar blits: write modes 0/1/2, map mask, set/reset, rotate,
; AND/OR/XOR, bit mask, latches, read modes 0/1. Checksum = planes read back each pass.
; Only INT 10h AX=0010h / AX=0003h and ports 3C4/3C5/3CE/3CF are used. No status polling.
        cpu  8086
        org  100h
%ifndef PASSES
%define PASSES 240
%endif
passes  equ  1000h
rng     equ  1002h
sumlo   equ  1004h
sumhi   equ  1006h
count   equ  1008h
sprite  equ  2000h              ; 32x32, 4 planes, 512 bytes
VISIBLE equ  80*350
%macro GC 2
        mov  dx,3CEh
        mov  ax,(%2)<<8|%1
        out  dx,ax
%endmacro
%macro MAPMASK 1
        mov  dx,3C4h
        mov  ax,(%1)<<8|2
        out  dx,ax
%endmacro
        cld
        mov  ax,10h
        int  10h
        mov  ax,0A000h
        mov  es,ax
        mov  word [passes],PASSES
        mov  word [rng],0ACE1h
        mov  word [sumlo],0
        mov  word [sumhi],0
        GC 0,0
        GC 1,0
        GC 3,0
        GC 5,0
        GC 8,0FFh
        MAPMASK 15
        xor  di,di
        xor  ax,ax
        mov  cx,VISIBLE/2
        rep  stosw
pass:   mov  si,sprite
        mov  cx,256
.gen:   call rand
        mov  [si],ax
        inc  si
        inc  si
        loop .gen
; write mode 0: PutImage plane by plane with rotate, ALU function and bit mask
        mov  word [count],48
put:    call rand
        mov  bx,ax
        mov  dx,3CEh
        and  ah,1Fh
        mov  al,3
        out  dx,ax
        mov  ah,bl
        or   ah,3Ch
        mov  al,8
        out  dx,ax
        call place
        mov  si,sprite
        mov  bp,32
.row:   mov  bx,0102h
.plane: mov  dx,3C4h
        mov  ax,bx
        out  dx,ax
        mov  cx,4
.byte:  mov  ah,[es:di]         ; load latches
        lodsb
        stosb
        loop .byte
        sub  di,4
        shl  bh,1
        cmp  bh,16
        jb   .plane
        add  di,80
        dec  bp
        jnz  .row
        dec  word [count]
        jnz  put
        MAPMASK 15
        GC 3,0
; write mode 0 with set/reset: patterned bars
        GC 1,0Fh
        mov  word [count],48
bar:    call rand
        mov  bx,ax
        mov  dx,3CEh
        and  ah,15
        mov  al,0
        out  dx,ax
        call place
        mov  cx,32
.row:   mov  dx,3CEh
        mov  ah,bl
        mov  al,8
        out  dx,ax
        xchg al,[es:di]         ; read (latch) then write
        and  [es:di+1],al
        ror  bl,1
        add  di,80
        loop .row
        dec  word [count]
        jnz  bar
        GC 1,0
        GC 8,0FFh
; write mode 1: latch copies
        GC 5,1
        mov  word [count],96
copy:   call place
        mov  si,di
        call place
        push ds
        push es
        pop  ds
        mov  bp,32
.row:   mov  cx,4
        rep  movsb
        add  si,76
        add  di,76
        dec  bp
        jnz  .row
        pop  ds
        dec  word [count]
        jnz  copy
; write mode 2: diagonal lines pixel by pixel, index and data written separately
        GC 5,2
        mov  word [count],256
line:   call rand
        mov  bx,ax
        and  bh,15
        mov  dx,3CEh
        and  al,18h
        mov  ah,al
        mov  al,3
        out  dx,ax
        call place
        mov  bl,80h
        mov  cx,32
        mov  dx,3CEh
.px:    mov  al,8
        out  dx,al
        inc  dx
        mov  al,bl
        out  dx,al
        dec  dx
        mov  al,[es:di]
        mov  [es:di],bh
        ror  bl,1
        adc  di,80
        loop .px
        dec  word [count]
        jnz  line
        GC 3,0
        GC 8,0FFh
; read back: four planes in read mode 0, then a colour compare in read mode 1
        GC 5,0
        mov  bx,[sumlo]
        mov  bp,[sumhi]
        mov  di,0004h
back:   mov  dx,3CEh
        mov  ax,di
        out  dx,ax
        call sumplane
        add  di,100h
        cmp  di,404h
        jb   back
        GC 5,8
        GC 7,0Fh
        mov  ah,[passes]
        and  ah,15
        mov  al,2
        out  dx,ax
        call sumplane
        GC 5,0
        mov  [sumlo],bx
        mov  [sumhi],bp
        dec  word [passes]
        jz   .end
        jmp  pass
.end:   mov  ax,3
        int  10h
        mov  ax,[sumlo]
        mov  dx,[sumhi]
%include "common.inc"
sumplane:
        xor  si,si
        mov  cx,VISIBLE/2
.w:     es lodsw
        add  bx,ax
        adc  bp,bx
        rol  bx,1
        loop .w
        ret
rand:   mov  ax,25173           ; AX = next value; clobbers DX
        mul  word [rng]
        add  ax,13849
        mov  [rng],ax
        xor  al,ah
        ret
place:  call rand               ; DI = offset with room for 32 rows; clobbers AX,DX
        mov  di,VISIBLE-33*80
        mul  di
        mov  di,dx
        ret
