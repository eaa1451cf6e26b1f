//! `godmom map` on programs that are built as compilers build them: with overlays, with a C library, for a VGA,
//! packed, with a main loop that spins, and with BASIC's GOSUB.

use iced_x86::code_asm::*;
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::Sandbox;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        overlays_that_share_a_buffer_are_told_apart,
        c_routines_are_recognised_with_near_and_far_pointers,
        a_program_that_needs_a_vga_gets_one,
        a_loop_that_spins_has_a_step_for_each_tick,
        a_loop_that_waits_for_no_clock_has_a_step_for_each_pass,
        a_loop_with_a_wait_keeps_its_steps_although_a_part_of_it_is_timed,
        a_loop_that_draws_nothing_is_doubted,
        the_segment_that_an_unpacker_jumps_to_is_not_the_library,
        gosub_is_a_call_and_on_goto_is_a_jump,
    ]
}

type Assembled = Result<(), IcedError>;

/// Puts code at an offset of a .COM file's segment.
fn put(program: &mut Vec<u8>, offset: usize, write: impl FnOnce(&mut CodeAssembler) -> Assembled) {
    let mut a = CodeAssembler::new(16).unwrap();
    write(&mut a).unwrap();
    assert!(program.len() <= offset - 0x100);
    program.resize(offset - 0x100, 0);
    program.extend(a.assemble(offset as u64).unwrap());
}

fn map(sandbox: &Sandbox, program: Vec<u8>) -> Value {
    sandbox.write("A.COM", program).godmom("map A.COM --headless --seconds 1 --out out").exits(0);
    serde_json::from_slice(&sandbox.read("out/map.json")).unwrap()
}

fn routine<'a>(map: &'a Value, at: &str) -> &'a Value {
    let found = map["routines"].as_array().unwrap().iter().find(|routine| routine["at"] == at);
    found.unwrap_or_else(|| panic!("there is no routine at {at}: {map}"))
}

/// Two overlays, each with one routine, and a manager that copies the one that is called into the buffer.
fn overlaid_program() -> Vec<u8> {
    const STUBS: [u32; 2] = [0x300, 0x340];
    const MANAGER: u32 = 0x200;
    const BUFFER: u32 = 0x800;
    let mut program = Vec::new();
    put(&mut program, 0x100, |a| {
        a.mov(dx, MANAGER)?;
        a.mov(ax, 0x253F)?;
        a.int(0x21)?;
        for (stub, pointer) in STUBS.into_iter().zip([0x700, 0x704]) {
            a.mov(ax, cs)?;
            a.add(ax, stub >> 4)?;
            a.mov(word_ptr(pointer), 0x20)?;
            a.mov(word_ptr(pointer + 2), ax)?;
        }
        // Far calls through those pointers: the first overlay twice, the second, and the first again.
        [0, 0, 4, 0].into_iter().try_for_each(|pointer| a.db(&[0xFF, 0x1E, pointer, 0x07]))?;
        a.int(0x20)
    });
    put(&mut program, MANAGER as usize, |a| {
        // Unload both. An entry is then INT 3Fh and the routine's offset, which is 0.
        for stub in STUBS {
            a.mov(word_ptr(stub + 0x10), 0)?;
            a.mov(word_ptr(stub + 0x20), 0x3FCD)?;
            a.mov(word_ptr(stub + 0x22), 0)?;
        }
        a.mov(bp, sp)?;
        a.sub(word_ptr(bp), 2)?;
        a.mov(ds, word_ptr(bp + 2))?;
        a.mov(si, word_ptr(4))?;
        a.mov(ax, cs)?;
        a.add(ax, BUFFER >> 4)?;
        a.mov(word_ptr(0x10), ax)?;
        a.mov(word_ptr(0x20), 0xEA)?;
        a.mov(word_ptr(0x23), ax)?;
        a.push(cs)?;
        a.pop(ds)?;
        a.mov(di, BUFFER)?;
        a.mov(cx, 0x20)?;
        a.rep().movsb()?;
        a.iret()
    });
    for (stub, code) in STUBS.into_iter().zip([0x400, 0x440]) {
        put(&mut program, stub as usize, |a| {
            a.dw(&[0x3FCD, 0, code, 0, 0x20, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x3FCD, 0, 0])
        });
    }
    put(&mut program, 0x400, |a| {
        a.inc(word_ptr(0x710))?;
        a.retf()
    });
    // This loop is long enough for the map to let it run free.
    put(&mut program, 0x440, |a| {
        let mut again = a.create_label();
        a.mov(cx, 20_000)?;
        a.set_label(&mut again)?;
        a.in_(al, 0x61)?;
        a.loop_(again)?;
        a.dec(word_ptr(0x720))?;
        a.retf()
    });
    program
}

fn overlays_that_share_a_buffer_are_told_apart() {
    let sandbox = Sandbox::new();
    let map = map(&sandbox, overlaid_program());
    assert_eq!(map["overlays"][1], json!({"at": "A002:0000", "bytes": 32, "stub": "0024:0000", "ran": true}));
    let [first, second] = ["A000:0000", "A002:0000"].map(|at| routine(&map, at));
    let summary = |it: &Value| {
        json!([it["calls"], it["instructions"], it["instructions_run"], it["ports"], it["callers"]])
    };
    assert_eq!(summary(first), json!([3, 2, 2, [], ["0020:0020"]]));
    assert_eq!(summary(second), json!([1, 5, 5, ["61"], ["0024:0020"]]));
    assert_eq!(routine(&map, "0020:0020")["callers"], json!(["0000:0000"]));
    assert!(map["routines"].as_array().unwrap().iter().all(|it| it["at"] != "0070:0000"));
    sandbox.godmom("run A.COM --headless --profile out/profile.toml").exits(0);
}

fn c_routines_are_recognised_with_near_and_far_pointers() {
    let mut program = Vec::new();
    let mut function = |offset, body: &dyn Fn(&mut CodeAssembler) -> Assembled| {
        put(&mut program, offset, |a| {
            a.push(bp)?;
            a.mov(bp, sp)?;
            body(a)?;
            a.pop(bp)?;
            a.ret()
        });
    };
    // The calls are never made. Following the code finds them.
    function(0x100, &|a| {
        let mut end = a.create_label();
        a.xor(ax, ax)?;
        a.jz(end)?;
        [0x200, 0x240, 0x280].into_iter().try_for_each(|target| a.call(target))?;
        a.set_label(&mut end)?;
        a.int(0x20)
    });
    function(0x200, &|a| {
        a.les(di, ptr(bp + 4))?;
        a.mov(cx, -1)?;
        a.xor(ax, ax)?;
        a.repne().scasb()?;
        a.mov(ax, -2)?;
        a.sub(ax, cx)
    });
    let copy = |a: &mut CodeAssembler, extra: i32| {
        a.push(ds)?;
        a.pop(es)?;
        a.mov(di, ptr(bp + 4))?;
        a.mov(si, ptr(bp + 6))?;
        a.mov(cx, ptr(bp + 8))?;
        a.add(cx, extra)?;
        a.rep().movsb()
    };
    function(0x240, &|a| copy(a, 0));
    function(0x280, &|a| copy(a, 1));
    let map = map(&Sandbox::new(), program);
    let found = ["0000:0100", "0000:0140", "0000:0180"].map(|at| routine(&map, at)["runtime"].clone());
    assert_eq!(found, [json!("strlen"), json!("memcpy"), Value::Null]);
}

fn a_program_that_needs_a_vga_gets_one() {
    let (sandbox, mut program) = (Sandbox::new(), Vec::new());
    put(&mut program, 0x100, |a| {
        a.mov(ax, 0x13)?;
        a.int(0x10)?;
        a.int(0x20)
    });
    assert_eq!(map(&sandbox, program)["video"], "vga");
    let size = |options: &str| {
        sandbox
            .godmom(&format!("run A.COM --headless --profile out/profile.toml --screenshot a.png {options}"))
            .exits(0);
        sandbox.png_size("a.png")
    };
    assert_eq!(size(""), (320, 200));
    assert_ne!(size("--video ega"), (320, 200));
    let ran = sandbox.godmom("map A.COM --video ega --headless --seconds 1 --out out").exits(0);
    assert!(ran.stderr.contains("mode 13h"), "{}", ran.stderr);
}

/// A main loop that polls the keyboard, and calls the routine at 200h unless `test` sets the zero flag. It hooks the
/// timer with a handler that counts at 704h.
fn spinning_program(test: impl FnOnce(&mut CodeAssembler) -> Assembled) -> Vec<u8> {
    let mut program = Vec::new();
    put(&mut program, 0x100, |a| {
        let [mut again, mut skip] = [(); 2].map(|()| a.create_label());
        a.mov(dx, 0x240)?;
        a.mov(ax, 0x251C)?;
        a.int(0x21)?;
        a.set_label(&mut again)?;
        a.mov(ah, 1)?;
        a.int(0x16)?;
        test(a)?;
        a.jz(skip)?;
        a.mov(word_ptr(0x700), dx)?;
        a.call(0x200)?;
        a.set_label(&mut skip)?;
        a.jmp(again)
    });
    put(&mut program, 0x200, |a| {
        a.inc(word_ptr(0x710))?;
        a.ret()
    });
    put(&mut program, 0x240, |a| {
        a.inc(word_ptr(0x704).cs())?;
        a.iret()
    });
    program
}

fn a_loop_that_spins_has_a_step_for_each_tick() {
    let asks_the_bios = spinning_program(|a| {
        a.mov(ah, 0)?;
        a.int(0x1A)?;
        a.cmp(dx, word_ptr(0x700))
    });
    let reads_its_own_count = spinning_program(|a| {
        a.mov(dx, word_ptr(0x704))?;
        a.cmp(dx, word_ptr(0x700))
    });
    for program in [asks_the_bios, reads_its_own_count] {
        let sandbox = Sandbox::new();
        let map = map(&sandbox, program);
        assert_eq!(map["step"]["end"], "0000:0104");
        assert!((18..=19).contains(&map["step"]["steps"].as_u64().unwrap()), "{}", map["step"]);
        let ran = sandbox.godmom("run A.COM --headless --seconds 1 --json --profile out/profile.toml");
        assert_eq!(ran.exits(0).json()["steps"], map["step"]["steps"]);
    }
}

fn a_loop_that_waits_for_no_clock_has_a_step_for_each_pass() {
    let program = spinning_program(|a| {
        a.inc(byte_ptr(0x708))?;
        a.cmp(byte_ptr(0x708), 1)?;
        a.sbb(dx, dx)
    });
    let map = map(&Sandbox::new(), program);
    let calls = routine(&map, "0000:0100")["calls"].as_u64().unwrap();
    assert!(calls > 20 && map["step"]["steps"].as_u64().unwrap() > 200 * calls, "{}", map["step"]);
}

fn a_loop_with_a_wait_keeps_its_steps_although_a_part_of_it_is_timed() {
    // Each pass waits for the start of a retrace, and every fourth tick runs the part.
    let program = spinning_program(|a| {
        let [mut in_retrace, mut in_picture] = [(); 2].map(|()| a.create_label());
        a.mov(dx, 0x3DA)?;
        a.set_label(&mut in_retrace)?;
        a.in_(al, dx)?;
        a.test(al, 8)?;
        a.jnz(in_retrace)?;
        a.set_label(&mut in_picture)?;
        a.in_(al, dx)?;
        a.test(al, 8)?;
        a.jz(in_picture)?;
        a.mov(dx, word_ptr(0x704))?;
        a.and(dx, -4)?;
        a.cmp(dx, word_ptr(0x700))
    });
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", program).godmom("map A.COM --headless --seconds 4 --out out").exits(0);
    let map: Value = serde_json::from_slice(&sandbox.read("out/map.json")).unwrap();
    assert!((235..=240).contains(&map["step"]["steps"].as_u64().unwrap()), "{}", map["step"]);
}

fn a_loop_that_draws_nothing_is_doubted() {
    for (vector, is_doubted) in [(0x10, false), (0x11, true)] {
        let program = spinning_program(|a| {
            a.mov(ax, 0x0E2A)?;
            a.int(vector)
        });
        let sandbox = Sandbox::new();
        let ran = sandbox.write("A.COM", program).godmom("map A.COM --headless --seconds 1 --out out");
        assert_eq!(ran.exits(0).stderr.contains("drew nothing"), is_doubted);
    }
}

fn the_segment_that_an_unpacker_jumps_to_is_not_the_library() {
    let mut program = Vec::new();
    put(&mut program, 0x100, |a| {
        a.mov(ax, cs)?;
        a.add(ax, 0x10)?;
        a.mov(word_ptr(0x700), 0x100)?;
        a.mov(word_ptr(0x702), ax)?;
        // A far jump through that pointer.
        a.db(&[0xFF, 0x2E, 0x00, 0x07])
    });
    // Like Turbo Pascal's System, this segment can end the program, and has a routine that is recognised.
    put(&mut program, 0x200, |a| {
        let mut again = a.create_label();
        a.set_label(&mut again)?;
        a.inc(word_ptr(0x710))?;
        a.call(0x240)?;
        a.hlt()?;
        a.jz(again)?;
        a.mov(ax, 0x4C00)?;
        a.int(0x21)
    });
    put(&mut program, 0x240, |a| {
        a.mov(ah, 1)?;
        a.int(0x16)?;
        a.ret()
    });
    let map = map(&Sandbox::new(), program);
    assert_eq!(routine(&map, "0000:0140")["runtime"], "key_pressed");
    assert_eq!(routine(&map, "0000:0100")["library"], false);
    assert_eq!(map["step"]["begin"], "0000:0100");
}

fn gosub_is_a_call_and_on_goto_is_a_jump() {
    const GOSUB: u64 = 0x500;
    const RETURN: u64 = 0x520;
    const ON_GOTO: u64 = 0x540;
    let far_call = |a: &mut CodeAssembler, routine: u64, operands: &[u16]| {
        a.push(cs)?;
        a.call(routine)?;
        operands.iter().try_for_each(|operand| a.dw(&[*operand]))
    };
    let mut program = Vec::new();
    put(&mut program, 0x100, |a| {
        a.inc(word_ptr(0x710))?;
        far_call(a, GOSUB, &[0x400])?;
        far_call(a, ON_GOTO, &[0x300])
    });
    put(&mut program, 0x300, |a| {
        a.hlt()?;
        a.jmp(0x100)
    });
    put(&mut program, 0x400, |a| {
        a.mov(ah, 1)?;
        a.int(0x16)?;
        far_call(a, RETURN, &[])
    });
    put(&mut program, GOSUB as usize, |a| {
        a.pop(si)?;
        a.pop(dx)?;
        a.lodsw()?;
        [si, dx, ax].into_iter().try_for_each(|register| a.push(register))?;
        a.retf()
    });
    put(&mut program, RETURN as usize, |a| {
        [ax, dx, ax].into_iter().try_for_each(|register| a.pop(register))?;
        a.push(dx)?;
        a.push(ax)?;
        a.retf()
    });
    put(&mut program, ON_GOTO as usize, |a| {
        a.pop(si)?;
        a.push(word_ptr(si))?;
        a.retf()
    });
    let map = map(&Sandbox::new(), program);
    let (main, subroutine) = (routine(&map, "0000:0000"), routine(&map, "0000:0300"));
    let extent = [("0000:0000", 8), ("0000:000A", 4), ("0000:0200", 4)];
    assert_eq!(main["extent"], json!(extent.map(|(at, bytes)| json!({"at": at, "bytes": bytes}))));
    assert_eq!(subroutine["callers"], json!(["0000:0000"]));
    assert_eq!(subroutine["extent"], json!([{"at": "0000:0300", "bytes": 8}]));
    assert_eq!(map["step"]["begin"], "0000:0000");
    assert!((18..=20).contains(&map["step"]["steps"].as_u64().unwrap()), "{}", map["step"]);
}
