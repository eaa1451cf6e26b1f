//! Assembles the DOS program, whose 8086 source is in this folder, and completes its profile.

mod assembler;
mod data;
mod drawing;
mod flow;
mod rules;
mod system;

#[path = "../src/art.rs"]
mod art;
#[path = "../src/mazes.rs"]
#[expect(dead_code, reason = "only the library generates mazes")]
mod mazes;
#[path = "../src/tunes.rs"]
mod tunes;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use iced_x86::IcedError;
use sha2::{Digest, Sha256};

use assembler::Assembler;

/// Where DOS loads a .COM file.
const ORIGIN: i32 = 0x100;
const JMP_NEAR: u8 = 0xE9;
const BEST_FILE: &str = "FIREFLY.HI";

struct Assembled {
    image: Vec<u8>,
    /// Names, and offsets into the image.
    symbols: Vec<(String, i32)>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Assembled { image, symbols } = assemble()?;
    let symbols: String = symbols.iter().map(|(name, at)| format!("{name} = \"0000:{at:04X}\"\n")).collect();
    let (hash, written) = (Sha256::digest(&image), include_str!("../assets/profile.toml"));
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("profile.toml"), format!("sha256 = \"{hash:x}\"\n{written}\n[symbols]\n{symbols}"))?;
    fs::write(out.join("program"), image)?;
    println!("cargo::rustc-env=BEST_FILE={BEST_FILE}");
    println!("cargo::rustc-env=CODE_START={}", data::CODE - ORIGIN);
    println!("cargo::rerun-if-changed=build");
    Ok(())
}

fn assemble() -> Result<Assembled, IcedError> {
    let mut source = Assembler::new()?;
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
