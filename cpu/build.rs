//! Tells the crate whether it is being optimised, how the fast path is to dispatch ops, and whether it can translate them.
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
    if target_is("ARCH", "wasm32") || cfg!(feature = "switch-dispatch") {
        println!("cargo::rustc-cfg=switch_dispatch");
    }
    println!("cargo::rustc-check-cfg=cfg(jit)");
    let is_tested_host =
        target_is("ARCH", "x86_64") && target_is("OS", "linux") && target_is("POINTER_WIDTH", "64");
    if is_tested_host && !cfg!(feature = "switch-dispatch") {
        println!("cargo::rustc-cfg=jit");
    }
}

fn target_is(property: &str, value: &str) -> bool {
    std::env::var(format!("CARGO_CFG_TARGET_{property}")).is_ok_and(|actual| actual == value)
}
