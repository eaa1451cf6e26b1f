; A program for the browser's tests: nasm jot.asm -o jot.bin
;
; It shows its command line in brackets, then NOTE.TXT, then a prompt. Typed characters are shown and kept. Enter saves
; them as NOTE.TXT and exits with code 3, and Tab writes them there without closing the file. A click shows L or R, and
; then a letter for the column and one for the row, from A.
cpu 8086
org 100h

        mov al, '['
        call show
        mov si, 81h
        mov cl, [80h]
        xor ch, ch
        call show_all
        mov al, ']'
        call show
        mov ax, 3D00h
        mov dx, name
        int 21h
        jc prompt
        mov bx, ax
        mov ah, 3Fh
        mov cx, 60
        mov dx, buffer
        int 21h
        mov cx, ax
        mov ah, 3Eh
        int 21h
        mov si, buffer
        call show_all
prompt: xor ax, ax
        int 33h
        mov al, '>'
        call show
        mov di, buffer
        xor bp, bp                      ; the mouse buttons that were down

next:   hlt
        mov ax, 3
        int 33h
        xchg bx, bp
        not bx
        and bx, bp
        jz key
        mov al, 'L'
        shr bx, 1
        jc .click
        mov al, 'R'
.click: call show
        mov ax, cx
        call show_cell
        mov ax, dx
        call show_cell
key:    mov ah, 1
        int 16h
        jz next
        xor ah, ah
        int 16h
        cmp al, 13
        je quit
        cmp al, 9
        je .tab
        stosb
        call show
        jmp key
.tab:   call write
        jmp key

quit:   call write
        mov ah, 3Eh
        int 21h
        mov ax, 4C03h
        int 21h

write:  mov ah, 3Ch
        xor cx, cx
        mov dx, name
        int 21h
        mov bx, ax
        mov ah, 40h
        mov dx, buffer
        mov cx, di
        sub cx, dx
        int 21h
        ret

show_all:
        jcxz .done
        lodsb
        call show
        loop show_all
.done:  ret

show_cell:
        mov cl, 3
        shr ax, cl
        add al, 'A'
show:   mov ah, 0Eh
        int 10h
        ret

name:   db "NOTE.TXT", 0
buffer:
