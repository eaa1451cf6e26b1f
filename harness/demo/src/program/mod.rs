//! The DOS program, in 8086 assembly.

mod assembler;
mod data;
mod drawing;
mod flow;
mod rules;
mod system;

use std::sync::LazyLock;

use iced_x86::IcedError;

use assembler::Source;

/// Where DOS loads a .COM file.
const ORIGIN: i32 = 0x100;
const JMP_NEAR: u8 = 0xE9;

pub(crate) struct Assembled {
    pub image: Vec<u8>,
    /// Names, and offsets into the image.
    pub symbols: Vec<(String, i32)>,
}

pub(crate) static ASSEMBLED: LazyLock<Assembled> = LazyLock::new(|| assemble().expect("the source is valid"));

fn assemble() -> Result<Assembled, IcedError> {
    let mut source = Source::new()?;
    for part in system::PARTS.iter().chain(flow::PARTS).chain(rules::PARTS).chain(drawing::PARTS) {
        part(&mut source)?;
    }
    let (code, labels) = source.assemble(data::CODE)?;

    let mut image = vec![JMP_NEAR];
    image.extend(((labels["start"] - data::VARIABLES) as u16).to_le_bytes());
    image.extend(data::bytes());
    image.extend(code);

    let symbols = data::SYMBOLS.iter().copied().chain(labels);
    let mut symbols: Vec<_> = symbols.map(|(name, at)| (name.to_lowercase(), at - ORIGIN)).collect();
    symbols.sort_by_key(|(_, at)| *at);
    Ok(Assembled { image, symbols })
}

#[cfg(test)]
mod tests {
    use iced_x86::{CpuidFeature, Decoder, DecoderOptions, Register};

    use super::*;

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
        let code = &ASSEMBLED.image[(data::CODE - ORIGIN) as usize..];
        assert!(code.len() > 1000);
        assert_eq!(later_forms(code), []);
    }

    #[test]
    fn later_forms_would_be_noticed() {
        // shl ax, 4; nop; push 1234h; jz near; mov al, [fs:bx]
        let code = [0xC1, 0xE0, 4, 0x90, 0x68, 0x34, 0x12, 0x0F, 0x84, 0, 1, 0x64, 0x8A, 0x07];
        assert_eq!(later_forms(&code), [0, 4, 7, 11]);
    }
}
