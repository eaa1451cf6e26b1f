//! Named labels and an assembly-like notation on top of iced-x86's assembler.

use std::collections::BTreeMap;

use iced_x86::BlockEncoderOptions;
use iced_x86::code_asm::{CodeAssembler, CodeLabel, IcedError};

pub(super) type Assembly = Result<(), IcedError>;

/// Adds instructions, each ending in `;`. `'name:` is a label, which becomes a symbol of the profile, and
/// `'_name:` one that is local to the last symbol.
macro_rules! code {
    ($source:ident;) => { Ok(()) };
    ($source:ident; $label:lifetime: $($rest:tt)*) => {{
        $source.place(stringify!($label))?;
        code!($source; $($rest)*)
    }};
    ($source:ident; $branch:ident $label:lifetime; $($rest:tt)*) => {{
        let target = $source.label(stringify!($label));
        $source.iced.$branch(target)?;
        code!($source; $($rest)*)
    }};
    ($source:ident; $mnemonic:ident $($operand:expr),*; $($rest:tt)*) => {{
        $source.iced.$mnemonic($($operand),*)?;
        code!($source; $($rest)*)
    }};
}
pub(super) use code;

pub(super) struct Assembler {
    pub iced: CodeAssembler,
    /// Each label by its scope and name. A local label's scope is the symbol before it; a symbol's is empty.
    labels: BTreeMap<(&'static str, &'static str), CodeLabel>,
    scope: &'static str,
}

/// Machine code, and the address of each symbol.
pub(super) type MachineCode = (Vec<u8>, BTreeMap<&'static str, i32>);

impl Assembler {
    pub fn new() -> Result<Assembler, IcedError> {
        Ok(Assembler { iced: CodeAssembler::new(16)?, labels: BTreeMap::new(), scope: "" })
    }

    pub fn label(&mut self, written: &'static str) -> CodeLabel {
        *self.labels.entry(self.key(written)).or_insert_with(|| self.iced.create_label())
    }

    pub fn place(&mut self, written: &'static str) -> Assembly {
        let mut label = self.label(written);
        self.iced.set_label(&mut label)?;
        let key = self.key(written);
        self.labels.insert(key, label);
        if let ("", symbol) = key {
            self.scope = symbol;
        }
        // An instruction can carry only one label, so each label gets an empty one of its own.
        self.iced.zero_bytes()
    }

    pub fn assemble(mut self, origin: i32) -> Result<MachineCode, IcedError> {
        let result =
            self.iced.assemble_options(origin as u64, BlockEncoderOptions::RETURN_NEW_INSTRUCTION_OFFSETS)?;
        let symbols = self.labels.iter().filter(|((scope, _), _)| scope.is_empty());
        let symbols = symbols.map(|((_, name), label)| Ok((*name, result.label_ip(label)? as i32)));
        let symbols = symbols.collect::<Result<_, IcedError>>()?;
        Ok((result.inner.code_buffer, symbols))
    }

    fn key(&self, written: &'static str) -> (&'static str, &'static str) {
        let name = written.trim_start_matches('\'');
        (if name.starts_with('_') { self.scope } else { "" }, name)
    }
}
