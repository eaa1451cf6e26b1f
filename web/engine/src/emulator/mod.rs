//! DOS programs on the emulator: by themselves, beside their rewrite, and from a trace.

mod archive;
mod comparison;
mod drive;
mod live;
mod program;
mod replay;
mod run;
mod verdict;
