; Sieve, ALU and data-dependent branches. No REP, no I/O, no self-modifying code.
        cpu  8086
        org  100h
%ifndef PASSES
%define PASSES 400
%endif
FLAGS   equ  2000h              ; data sits on other 4 KiB pages than the code
SIZE    equ  8190
passes  equ  1000h
sumhi   equ  1002h
        cld
        mov  word [passes],PASSES
        mov  word [sumhi],1234h
        mov  bp,0ACE1h
pass:   mov  di,FLAGS
        mov  cx,SIZE/2
        mov  ax,0101h
.fill:  mov  [di],ax
        inc  di
        inc  di
        loop .fill
        xor  si,si
        xor  dx,dx              ; prime count
.next:  cmp  byte [FLAGS+si],0
        je   .skip
        mov  ax,si
        add  ax,ax
        add  ax,3               ; the prime
        mov  bx,si
        add  bx,ax
.mark:  cmp  bx,SIZE
        jae  .done
        mov  byte [FLAGS+bx],0
        add  bx,ax
        jmp  .mark
.done:  inc  dx
        add  bp,ax
        adc  word [sumhi],0
.skip:  inc  si
        cmp  si,SIZE
        jb   .next
        add  dx,[sumhi]
        mov  bx,[passes]
        or   bx,8000h           ; LFSR seed, never zero
        mov  si,FLAGS
        mov  cx,SIZE*2
.mix:   shr  bx,1
        jnc  .even
        xor  bx,0B400h
.even:  mov  ax,bx
        and  ax,0FFFh
        mov  di,ax
        add  al,[FLAGS+di]
        adc  ah,bl
        sub  bp,ax
        sbb  dx,cx
        cmp  dx,bp
        jl   .less
        not  ax
        xchg al,ah
.less:  xor  dx,ax
        rol  bp,1
        loop .mix
        mov  [sumhi],dx
        dec  word [passes]
        jz   .end
        jmp  pass
.end:   mov  ax,bp
%include "common.inc"
