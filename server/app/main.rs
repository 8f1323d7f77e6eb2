//! The `helm-layers` binary: the command line, the language server, and all access to the disk.

mod cli;
mod disk;
mod lsp;
mod panics;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Enough for values nested to their limit, in a debug build too. Only what is used is ever backed.
const STACK_SIZE: usize = 32 << 20;

fn main() -> std::process::ExitCode {
    panics::report_without_values();
    cli::run()
}
