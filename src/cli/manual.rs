//! `textral completions` and `textral man`, both made from the definitions of the flags.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap_complete::Shell;
use textral_readers::InputGuard;
use textral_store::atomic_file::Access;

use super::error::{CliError, Completion};
use crate::output::write_file_with_access;

#[derive(Args)]
pub struct Completions {
    /// The shell that will load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// Write textral.1 and a page for each command into this directory
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn print_completions(
    arguments: &Completions,
    mut command: clap::Command,
) -> Result<Completion, CliError> {
    // clap_complete panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    io::stdout().write_all(&script)?;
    Ok(Completion::Complete)
}

pub fn write_man_pages(arguments: &Man, command: clap::Command) -> Result<Completion, CliError> {
    match &arguments.output {
        Some(directory) => {
            let mut command = command.disable_help_subcommand(true);
            command.build();
            [&command]
                .into_iter()
                .chain(command.get_subcommands())
                .try_for_each(|command| write_page(command, directory))?;
        }
        None => clap_mangen::Man::new(command).render(&mut io::stdout())?,
    }
    Ok(Completion::Complete)
}

fn write_page(command: &clap::Command, directory: &Path) -> Result<(), CliError> {
    let (page, mut content) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut content)?;
    Ok(write_file_with_access(
        &directory.join(page.get_filename()),
        &content,
        &InputGuard::default(),
        Access::Umask,
    )?)
}
