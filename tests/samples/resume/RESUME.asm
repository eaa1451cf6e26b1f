; The program of the sample states in this folder. It sets up all that a state has to carry, pauses in the way that
; its argument names, and then uses each thing and reports in REPORT.TXT.
;
;   K  waits in INT 16h            L  waits in DOS's line input    C  waits in a child process
;   R  runs REP MOVSW for 2 s      W  waits 2 s in INT 15h         S  prints a long string, which lingers
;
; nasm RESUME.asm -o RESUME.COM. The states name that file by its hash, so it must not change.
cpu 8086
org 100h

%macro dos 1
        mov ax, %1
        int 21h
%endmacro
%macro report 1                 ; a label, then AX
        call field
        db %1, "=", 0
%endmacro

start:  cmp byte [82h], 'c'
        jne parent
        dos 0800h               ; the child: its exit code is the key
        mov ah, 4Ch
        int 21h

parent: mov sp, 2000h
        mov bx, 200h
        dos 4A00h
        mov ax, 0004h           ; each adapter stays in the last of these modes that it has
        int 10h
        mov ax, 000Dh
        int 10h
        mov ax, 0013h
        int 10h
        mov ax, 0C02h
        xor bx, bx
        mov cx, 300
        mov dx, 190
        int 10h

        dos 3400h
        mov [in_dos], bx
        mov [in_dos+2], es
        push cs
        pop es
        mov dx, tick
        dos 251Ch
        mov ax, 0Ch
        mov cx, 2
        mov dx, click
        int 33h

        mov dx, input
        dos 3D00h
        mov [source], ax
        call read
        mov dx, output
        xor cx, cx
        dos 3C00h
        mov [target], ax
        call copy
        mov dx, fcb
        dos 1600h
        mov dx, record
        dos 1A00h
        mov dx, fcb
        dos 1500h
        mov dx, found
        dos 1A00h
        mov dx, pattern
        xor cx, cx
        dos 4E00h
        mov dx, missing
        dos 3D00h

        mov al, [82h]
        mov bx, pauses - 3
.next:  add bx, 3
        cmp al, [bx]
        jne .next
        call [bx+1]
        report "result"

        mov al, [most_in_dos]
        mov ah, 0
        report "indos"
        les bx, [in_dos]
        mov al, [es:bx]
        report "after"
        mov ax, [clicks]
        report "clicks"
        xor bx, bx
        dos 5900h
        report "error"
        mov dx, found
        dos 1A00h
        dos 4F00h
        mov ax, [found+1Eh]
        report "next"
        mov ax, 0D00h
        xor bx, bx
        mov cx, 300
        mov dx, 190
        int 10h
        mov ah, 0
        report "pixel"
        mov ax, 0003h
        int 10h
        mov ah, 0Fh
        int 10h
        report "mode"

        call read
        call copy
        dos 3E00h
        mov dx, record
        dos 1A00h
        mov dx, fcb
        dos 1500h
        mov word [fcb+10h], 130
        dos 1000h
        mov dx, name
        xor cx, cx
        dos 3C00h
        mov bx, ax
        mov dx, text
        mov cx, [used]
        dos 4000h
        dos 4C07h

pauses: db 'K'
        dw bios_key
        db 'L'
        dw line
        db 'C'
        dw child
        db 'R'
        dw repeat
        db 'W'
        dw sleep
        db 'S'
        dw scroll

bios_key:
        mov ah, 0
        int 16h
        ret

line:   mov dx, buffer
        dos 0A00h
        mov ax, [buffer+2]
        ret

child:  mov [block+4], cs
        mov dx, self
        mov bx, block
        dos 4B00h
        dos 4D00h
        ret

repeat: mov ax, 3000h           ; each pass spreads a new number over a segment; returns what the last one missed
        mov ds, ax
        mov es, ax
.pass:  inc word [0]
        xor si, si
        mov di, 2
        mov cx, 7FFFh
        rep movsw
        mov ax, [0]
        sub ax, [0FFFEh]
        jnz .done
        cmp word [cs:ticks], 37
        jb .pass
.done:  push cs
        pop ds
        ret

sleep:  mov cx, 1Eh
        mov dx, 8480h
        mov ax, 8600h
        int 15h
        mov ax, [ticks]
        shr ax, 1
        ret

scroll: mov ax, 4000h
        mov es, ax
        xor di, di
        mov cx, 40
        mov al, 10
        rep stosb
        mov ax, 1301h
        mov bx, 1
        mov cx, 40
        mov dx, 1800h
        xor bp, bp
        int 10h
        mov ax, 0C02h           ; the pixel has scrolled away
        xor bx, bx
        mov cx, 300
        mov dx, 190
        int 10h
        mov ax, cx
        ret

read:   mov bx, [source]
        mov cx, 4
        mov dx, piece
        dos 3F00h
        ret

copy:   mov bx, [target]
        mov cx, 4
        mov dx, piece
        dos 4000h
        ret

tick:   push ds
        push bx
        inc word [cs:ticks]
        lds bx, [cs:in_dos]
        mov bl, [bx]
        or [cs:most_in_dos], bl
        pop bx
        pop ds
        iret

click:  inc word [cs:clicks]
        retf

field:  pop si
        push ax
        push cs
        pop es
        mov dx, ax
        mov di, [used]
        add di, text
.label: lodsb
        stosb
        cmp byte [si], 0
        jne .label
        mov cx, 0404h
.digit: rol dx, cl
        mov al, dl
        and al, 15
        add al, 90h
        daa
        adc al, 40h
        daa
        stosb
        dec ch
        jnz .digit
        mov al, ' '
        stosb
        sub di, text
        mov [used], di
        pop ax
        inc si
        jmp si

self:   db "RESUME.COM", 0
input:  db "INPUT.TXT", 0
output: db "OUTPUT.TXT", 0
name:   db "REPORT.TXT", 0
missing: db "NO\FILE", 0
pattern: db "*.DAT", 0
tail:   db 2, " c", 13
block:  dw 0, tail, 0, 0, 0, 0, 0
fcb:    db 0, "RECORDS BIN"
        times 25 db 0
record: times 128 db 'r'
buffer: db 10, 0
        times 10 db 0
in_dos: dw 0, 0
source: dw 0
target: dw 0
ticks:  dw 0
clicks: dw 0
used:   dw 0
most_in_dos: db 0
piece:  times 4 db 0
found:  times 43 db 0
text:
