//! Emulated clocks per second on small loops, by the fast path (`run`), by that without its JIT compiler (`handlers`), and by
//! the interpreter (`step`).
//!
//!     cargo bench -p godmom-cpu

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use godmom_cpu::{AddressSet, Bus, Cache, Cpu, MEMORY_SIZE, Memory, Registers};
use iced_x86::code_asm::*;

const CLOCKS: u64 = 1_000_000;

struct Ram(Box<Memory>);

impl Bus for Ram {
    fn memory(&self) -> &Memory {
        &self.0
    }

    fn memory_mut(&mut self) -> &mut Memory {
        &mut self.0
    }
}

type LoopBody = fn(&mut CodeAssembler) -> Result<(), IcedError>;

/// A shift register that picks bytes to sum, so that branches cannot be predicted.
fn arithmetic(a: &mut CodeAssembler) -> Result<(), IcedError> {
    let mut even = a.create_label();
    a.shr(bx, 1)?;
    a.jnc(even)?;
    a.xor(bx, 0xB400)?;
    a.set_label(&mut even)?;
    a.mov(di, bx)?;
    a.and(di, 0xFFF)?;
    a.add(al, byte_ptr(di))?;
    a.adc(byte_ptr(di + 0x1000), al)?;
    a.sbb(dx, ax)
}

/// A procedure with a stack frame, as a Pascal compiler makes them.
fn calls(a: &mut CodeAssembler) -> Result<(), IcedError> {
    let (mut procedure, mut done) = (a.create_label(), a.create_label());
    a.push(bx)?;
    a.push(cs)?;
    a.call(procedure)?;
    a.jmp(done)?;
    a.set_label(&mut procedure)?;
    a.push(bp)?;
    a.mov(bp, sp)?;
    a.mov(ax, 25173)?;
    a.mul(word_ptr(bp + 6))?;
    a.pop(bp)?;
    a.retf_1(2)?;
    a.set_label(&mut done)?;
    a.lea(bx, word_ptr(bx + 1))
}

fn strings(a: &mut CodeAssembler) -> Result<(), IcedError> {
    a.inc(bx)?;
    a.mov(cx, 40)?;
    a.rep().movsw()
}

fn idle_loop(a: &mut CodeAssembler) -> Result<(), IcedError> {
    a.cmp(ax, word_ptr(0))
}

fn polling(a: &mut CodeAssembler) -> Result<(), IcedError> {
    a.in_(al, dx)?;
    a.test(al, 8)
}

fn changing_operand(a: &mut CodeAssembler) -> Result<(), IcedError> {
    a.add(ax, 0x1234)?;
    a.inc(word_ptr(1).cs())
}

/// Changes its own INC AX into INC BX and back.
fn changing_opcode(a: &mut CodeAssembler) -> Result<(), IcedError> {
    a.inc(ax)?;
    a.xor(byte_ptr(0).cs(), 3)
}

/// Increments the word after the closing jump, which is in the prefetch queue at the time.
fn variable_in_queue(a: &mut CodeAssembler) -> Result<(), IcedError> {
    a.inc(word_ptr(7).cs())
}

fn boot(body: LoopBody) -> Result<(Cpu, Ram), IcedError> {
    let mut assembler = CodeAssembler::new(16)?;
    let mut top = assembler.create_label();
    assembler.set_label(&mut top)?;
    body(&mut assembler)?;
    assembler.jmp(top)?;
    let mut memory = assembler.assemble(0)?;
    memory.resize(MEMORY_SIZE, 0);
    let registers = Registers { bx: 1, ds: 0x1000, es: 0x2000, ss: 0x3000, ..Registers::default() };
    Ok((Cpu::new(&registers), Ram(memory.try_into().expect("the length is right"))))
}

fn loops(criterion: &mut Criterion) {
    let bodies: [(_, LoopBody); 8] = [
        ("arithmetic", arithmetic),
        ("calls", calls),
        ("strings", strings),
        ("idle_loop", idle_loop),
        ("polling", polling),
        ("changing_operand", changing_operand),
        ("changing_opcode", changing_opcode),
        ("variable_in_queue", variable_in_queue),
    ];
    for (name, body) in bodies {
        let (mut cpu, mut ram) = boot(body).expect("the loop assembles");
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(CLOCKS));
        for way in ["run", "handlers"] {
            let (mut cache, breakpoints) = (Cache::default(), AddressSet::new());
            cache.skip_idle_loops(name == "idle_loop");
            if way == "handlers" {
                cache.stop_generating_code();
            }
            group.bench_function(way, |bencher| {
                bencher.iter(|| cpu.run(&mut ram, cpu.clock() + CLOCKS, &breakpoints, &mut cache));
            });
        }
        group.bench_function("step", |bencher| {
            bencher.iter(|| {
                let deadline = cpu.clock() + CLOCKS;
                while cpu.clock() < deadline {
                    cpu.step(&mut ram, deadline, &mut ());
                }
            });
        });
    }
}

criterion_group!(benches, loops);
criterion_main!(benches);
