//! The `godmom` command.

fn main() -> std::process::ExitCode {
    godmom::main()
}
