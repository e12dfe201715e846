//! The `textral` program.

/// A document takes dozens of small allocations, and large tables need large pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    textral::cli::run(std::env::args_os().collect(), None).into()
}
