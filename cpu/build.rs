//! Tells the crate whether it is being optimised, and how the fast path is to dispatch ops.
//!
//! The fast path inlines the whole opcode map into hundreds of handlers, and relies on the optimiser to
//! drop all but one instruction from each. With no optimiser, that would take gigabytes to compile.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
    println!("cargo::rustc-check-cfg=cfg(switch_dispatch)");
    let is_wasm = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    if is_wasm || cfg!(feature = "switch-dispatch") {
        println!("cargo::rustc-cfg=switch_dispatch");
    }
}
