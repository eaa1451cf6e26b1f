; Copies standard input to standard output and to the screen in capitals, then copies IN.TXT to OUT.TXT, beeps,
; and exits with code 5.
cpu 8086
org 100h
next:   mov ah, 3Fh
        xor bx, bx
        mov cx, 1
        mov dx, buffer
        int 21h
        or ax, ax
        jz files
        and byte [buffer], 0DFh
        mov ah, 40h
        inc bx
        int 21h
        mov al, [buffer]
        mov ah, 0Eh
        int 10h
        mov cx, 20000
        loop $
        jmp next
files:  mov ax, 3D00h
        mov dx, in_name
        int 21h
        mov bx, ax
        mov ah, 3Fh
        mov cx, 100
        mov dx, buffer
        int 21h
        push ax
        mov ah, 3Ch
        xor cx, cx
        mov dx, out_name
        int 21h
        mov bx, ax
        pop cx
        mov ah, 40h
        mov dx, buffer
        int 21h
        mov ah, 3Eh
        int 21h
        mov ax, 0E07h
        int 10h
        mov ax, 4C05h
        int 21h
in_name:  db "IN.TXT", 0
out_name: db "OUT.TXT", 0
buffer:
