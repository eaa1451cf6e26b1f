//! Tells the crate whether it is being optimised.
//!
//! The fast path inlines the whole opcode map into hundreds of handlers, and relies on the optimiser to
//! drop all but one instruction from each. With no optimiser, that would take gigabytes to compile.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
