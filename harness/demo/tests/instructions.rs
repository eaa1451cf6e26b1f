//! The assembler knows later processors too, and must have used none of their forms.

use iced_x86::{CpuidFeature, Decoder, DecoderOptions, Register};

/// The instructions that an 8086 lacks, as offsets.
fn later_forms(code: &[u8]) -> Vec<u64> {
    const LATER_PREFIXES: [u8; 5] = [0x0F, 0x64, 0x65, 0x66, 0x67];
    let later = Decoder::new(16, code, DecoderOptions::NONE).into_iter().filter(|instruction| {
        instruction.is_invalid()
            || instruction.cpuid_features() != [CpuidFeature::INTEL8086]
            || LATER_PREFIXES.contains(&code[instruction.ip() as usize])
            || instruction.memory_base() > Register::DI
    });
    later.map(|instruction| instruction.ip()).collect()
}

#[test]
fn every_instruction_is_the_8086s() {
    let code = &godmom_demo::program()[env!("CODE_START").parse::<usize>().unwrap()..];
    assert!(code.len() > 1000);
    assert_eq!(later_forms(code), Vec::<u64>::new());
}

#[test]
fn later_forms_would_be_noticed() {
    // shl ax, 4; nop; push 1234h; jz near; mov al, [fs:bx]
    let code = [0xC1, 0xE0, 4, 0x90, 0x68, 0x34, 0x12, 0x0F, 0x84, 0, 1, 0x64, 0x8A, 0x07];
    assert_eq!(later_forms(&code), [0, 4, 7, 11]);
}
