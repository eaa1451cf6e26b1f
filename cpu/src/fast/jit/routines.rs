//! Machine code that belongs to no op: the way in from Rust, the ways back to it, and the way on to the next translation.
//! Each translation has its own copy of those that it uses, apart from [`entry`], and so can be put at any address.

use std::mem::offset_of;

use super::assembler::{Assembler, emit, host};
use super::chaining::{Entry, HASH_MULTIPLIER, Link, SET_BITS, TAINT_SHIFT};
use super::frame::at;
use crate::register_file::Reg;

fn general_registers() -> impl Iterator<Item = (u8, i8)> {
    (0..8).map(Reg::general).map(|reg| (host(reg, true), reg as i8))
}

fn load_pointers(a: &mut Assembler) {
    emit!(a; mov memory, [BYTE frame + at::MEMORY]; mov marks, [BYTE frame + at::MARKS]);
}

fn load_registers(a: &mut Assembler) {
    general_registers().for_each(|(host, slot)| emit!(a; mov Rd(host), [BYTE file + slot]));
    load_pointers(a);
}

fn store_registers(a: &mut Assembler) {
    general_registers().for_each(|(host, slot)| emit!(a; mov [BYTE file + slot], Rd(host)));
}

/// A System V function of the frame and the address of a translation. A translation ends with RET, and with the
/// [key](super::chaining::ExitKey) of its exit in `r9`. The function returns that.
pub(super) fn entry() -> Vec<u8> {
    let mut assembler = Assembler::new();
    let a = &mut assembler;
    // The seventh push aligns the stack for a routine's call of a helper.
    emit!(a
        ; push rbx; push rbp; push r12; push r13; push r14; push r15; push rax
        ; mov frame, rdi
        ; mov file, [BYTE frame + at::REGISTERS]
        ; mov r8, rsi
    );
    load_registers(a);
    emit!(a; call r8);
    store_registers(a);
    emit!(a
        ; pop rax; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
        ; mov rax, r9
        ; ret
    );
    assembler.finish()
}

/// Calls a helper that does not use the 8086's registers, with `ebp` and `r8d` as its arguments. The result is in `r9`.
pub(super) fn call_helper(a: &mut Assembler, helper: usize) {
    emit!(a; push rax; push rcx; push rdx; push rsi; push rdi; push r8; mov esi, ebp);
    call(a, helper);
    emit!(a; pop r8; pop rdi; pop rsi; pop rdx; pop rcx; pop rax);
    load_pointers(a);
    emit!(a; ret);
}

/// Has the ops of `block` that `r8d` names executed by their handlers. It clears the zero flag if they left the superblock.
pub(super) fn call_handlers(a: &mut Assembler, helper: usize, block: u32) {
    store_registers(a);
    emit!(a; mov esi, block as i32);
    call(a, helper);
    load_registers(a);
    emit!(a; test r9d, r9d; ret);
}

fn call(a: &mut Assembler, helper: usize) {
    emit!(a; mov rdi, frame; mov edx, r8d; mov rax, QWORD helper as i64; call rax; mov r9, rax);
}

/// Leaves a translation by the exit whose key is in `r9`. It goes on to the next in the cases in which
/// `Dispatcher::run_linked` would, and otherwise returns. One that `logs` also follows the taint.
pub(super) fn chain(a: &mut Assembler, logs: bool) {
    const _: () = assert!(size_of::<[Link; 2]>() == 1 << 5 && size_of::<Entry>() == 1 << 4);
    const KEY: i8 = offset_of!(Link, key) as i8;
    const CLOCKS: i8 = offset_of!(Link, clocks) as i8;
    const NEXT_BLOCK: i8 = offset_of!(Link, next_block) as i8;
    const TAINTED: i8 = offset_of!(Link, tainted) as i8;
    const MAX_CLOCKS: i8 = offset_of!(Entry, max_clocks) as i8;
    const CODE: i8 = offset_of!(Entry, code) as i8;
    if logs {
        emit!(a; movzx r8d, BYTE [BYTE frame + at::TAINTED]; shl r8, TAINT_SHIFT as i8; or r9, r8);
    }
    emit!(a
        ; mov r8, QWORD HASH_MULTIPLIER as i64
        ; imul r8, r9
        ; shr r8, (u64::BITS - SET_BITS) as i8
        ; shl r8, 5
        ; add r8, [BYTE frame + at::LINKS]
        ; cmp r9, [BYTE r8 + KEY]
        ; jne >second_link
        ; linked:
    );
    if logs {
        emit!(a; movzx ebp, BYTE [BYTE r8 + TAINTED]; mov [BYTE frame + at::SPARE], ebp);
    }
    emit!(a
        ; mov ebp, [BYTE r8 + NEXT_BLOCK]
        ; movzx r8d, WORD [BYTE r8 + CLOCKS]
        ; cmp ebp, [BYTE frame + at::SAMPLE_BLOCK]
        ; je >sampled
        ; not_idle:
        ; shl rbp, 4
        ; add rbp, [BYTE frame + at::ENTRIES]
        ; add r8, [BYTE frame + at::CLOCK]
        ; cmp r8, [BYTE frame + at::CHAIN_UNTIL]
        ; jae >to_dispatcher
        ; add r8, [BYTE rbp + MAX_CLOCKS]
        ; cmp r8, [BYTE frame + at::LIMIT]
        ; ja >to_dispatcher
        ; sub r8, [BYTE rbp + MAX_CLOCKS]
        ; mov [BYTE frame + at::CLOCK], r8
    );
    if logs {
        emit!(a; mov r8d, [BYTE frame + at::SPARE]; mov [BYTE frame + at::TAINTED], r8b);
    }
    emit!(a
        ; jmp QWORD [BYTE rbp + CODE]

        ; second_link:
        ; add r8, size_of::<Link>() as i32
        ; cmp r9, [BYTE r8 + KEY]
        ; je <linked
        ; to_dispatcher:
        ; ret

        // With the registers of the idle detector's sample, this may close an idle loop.
        ; sampled:
        ; mov marks, [BYTE frame + at::SAMPLE]
    );
    for (host, slot) in general_registers() {
        emit!(a; cmp Rd(host), [BYTE marks + slot]; jne BYTE >differs);
    }
    emit!(a; ret; differs:; mov marks, [BYTE frame + at::MARKS]; jmp <not_idle);
}
