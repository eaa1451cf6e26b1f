; Turbo-Pascal-style code: far calls between two CS values, BP frames, stack
; checks, LES/LDS, MUL/IMUL/DIV/IDIV, length-prefixed strings with REP.
; The checksum does not depend on the load segment. Needs SP >= 8000h at entry.
        cpu  8086
        org  100h
%ifndef PASSES
%define PASSES 400
%endif
seed    equ  1000h              ; dword
sum     equ  1004h              ; dword
outer   equ  1008h
inner   equ  100Ah
vecs    equ  1010h              ; far pointers into the "unit" (CS+10h)
strA    equ  1100h
strB    equ  1200h
grid    equ  2000h              ; array[0..75,0..35] of integer
%define U(x) (x-100h)           ; offset of x seen from CS+10h
%define StackChk far [vecs]
%define Random   far [vecs+4]
%define IntToStr far [vecs+8]
%define Concat   far [vecs+12]
%define Hash     far [vecs+16]
%define Cell     far [vecs+20]
%define Fib      far [vecs+24]
%macro ENTERF 1
        push bp
        mov  bp,sp
        mov  ax,%1
        call StackChk
        sub  sp,%1
%endmacro
%macro LEAVEF 1
        mov  sp,bp
        pop  bp
        retf %1
%endmacro
%macro PUSHPTR 1
        mov  di,%1
        push ds
        push di
%endmacro
%macro MIX 0
        add  [sum],ax
        adc  word [sum+2],0
        shl  word [sum],1
        rcl  word [sum+2],1
        adc  word [sum],0
%endmacro
        cld
        mov  di,1000h
        mov  cx,2000h
        xor  ax,ax
        rep  stosw
        mov  si,table
        mov  di,vecs
        mov  dx,cs
        add  dx,10h
        mov  cx,7
.vec:   movsw
        mov  ax,dx
        stosw
        loop .vec
        mov  word [seed],1992
        mov  word [outer],PASSES
pass:   mov  word [inner],400
step:   mov  ax,60000
        push ax
        call Random
        push ax
        PUSHPTR strB
        call IntToStr
        PUSHPTR strA
        PUSHPTR strB
        call Concat
        PUSHPTR strA
        call Hash
        MIX
        mov  ax,76
        push ax
        call Random
        push ax
        mov  ax,36
        push ax
        call Random
        push ax
        push word [sum]
        call Cell
        MIX
        mov  ax,7
        push ax
        call Random
        inc  ax
        push ax
        call Fib
        MIX
        dec  word [inner]
        jz   .out
        jmp  step
.out:   dec  word [outer]
        jz   .end
        jmp  pass
.end:   mov  ax,[sum]
        mov  dx,[sum+2]
%include "common.inc"
table:  dw U(fStackChk),U(fRandom),U(fIntToStr),U(fConcat),U(fHash),U(fCell),U(fFib)
fStackChk:
        add  ax,200h
        jc   .bad
        sub  ax,sp
        jnc  .bad
        neg  ax
        cmp  ax,6000h
        jb   .bad
        retf
.bad:   mov  ax,4CCAh
        int  21h
fRandom:                        ; function Random(n:word):word; seed:=seed*$08088405+1
        ENTERF 2
        mov  ax,[seed]
        mov  cx,0808h
        mul  cx
        mov  bx,ax
        mov  ax,[seed+2]
        mov  cx,8405h
        mul  cx
        add  bx,ax
        mov  ax,[seed]
        mul  cx
        add  dx,bx
        add  ax,1
        adc  dx,0
        mov  [seed],ax
        mov  [seed+2],dx
        mov  ax,dx
        xor  dx,dx
        div  word [bp+6]
        mov  [bp-2],dx
        mov  ax,[bp-2]
        LEAVEF 2
fIntToStr:                      ; procedure IntToStr(n:word; var s:string)
        ENTERF 8
        mov  ax,[bp+10]
        mov  si,bp
        xor  cx,cx
        mov  bx,10
.d:     xor  dx,dx
        div  bx
        add  dl,'0'
        dec  si
        mov  [ss:si],dl
        inc  cx
        or   ax,ax
        jnz  .d
        les  di,[bp+6]
        mov  al,cl
        stosb
        rep  movsb
        LEAVEF 6
fConcat:                        ; procedure Concat(var a,b:string); a is cleared past 40
        ENTERF 0
        push ds
        les  di,[bp+10]
        lds  si,[bp+6]
        mov  bl,[es:di]
        cmp  bl,40
        jbe  .fits
        xor  bl,bl
.fits:  xor  bh,bh
        lodsb
        cbw
        mov  cx,ax
        add  al,bl
        stosb
        add  di,bx
        rep  movsb
        pop  ds
        LEAVEF 8
fHash:                          ; function Hash(s:string):word; value parameter is copied
        ENTERF 66
        push ds
        lds  si,[bp+6]
        push ss
        pop  es
        lea  di,[bp-66]
        lodsb
        stosb
        xor  ah,ah
        mov  cx,ax
        rep  movsb
        pop  ds
        mov  word [bp-2],0
        lea  si,[bp-66]
        lodsb
        mov  cx,ax
        mov  bx,31
.h:     mov  ax,[bp-2]
        mul  bx
        mov  dx,ax
        lodsb
        cbw
        add  ax,dx
        mov  [bp-2],ax
        loop .h
        lea  di,[bp-65]
        mov  cl,[bp-66]
        mov  al,'7'
        repne scasb             ; Pos('7',s)
        add  [bp-2],cx
        lea  si,[bp-65]
        mov  di,strB+1
        mov  cl,[strB]
        repe cmpsb
        adc  [bp-2],cx
        mov  ax,[bp-2]
        LEAVEF 4
fCell:                          ; function Cell(x,y,v:integer):integer
        ENTERF 2
        mov  ax,[bp+10]
        mov  dx,72
        mul  dx
        mov  di,[bp+8]
        shl  di,1
        add  di,ax
        mov  ax,[bp+6]
        xor  ax,[grid+di]
        mov  cx,-123
        imul cx
        mov  cx,1009
        idiv cx                 ; |quotient| < 4000: cannot overflow
        add  ax,dx
        mov  [grid+di],ax
        cwd
        mov  cx,7
        idiv cx
        mov  bx,ax
        mov  al,dl
        imul bl
        add  ax,bx
        LEAVEF 6
fFib:                           ; function Fib(n:word):word
        ENTERF 2
        mov  ax,[bp+6]
        cmp  ax,2
        jb   .r
        dec  ax
        push ax
        call Fib
        mov  [bp-2],ax
        mov  ax,[bp+6]
        sub  ax,2
        push ax
        push cs                 ; TP's same-unit far call
        call fFib
        add  ax,[bp-2]
.r:     LEAVEF 2
