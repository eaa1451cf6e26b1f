//! The `godmom` command.

/// It asks Linux for huge pages, which the code cache and the snapshots gain from.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    godmom::main()
}
