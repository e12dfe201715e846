//! `textral serve`.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use clap::Args;
use textral_core::train::BuildOptions;
use textral_store::atomic_file::IfExists;
use textral_store::{StoreErrorKind, check_destination};

use super::arguments::ClassifierArgs;
use super::error::{CliError, Completion};
use super::input_args::ParserOptions;
use crate::console::print_message;
use crate::library::{Library, LibrarySource};
use crate::web::{App, Database, LiveLibrary, Queue, Token};

const TOKEN_VARIABLE: &str = "TEXTRAL_TOKEN";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    classifier: ClassifierArgs,
    /// Let the page change the library, whose file need not exist yet
    #[arg(long, requires = "path", conflicts_with = "precision")]
    edit: bool,
    /// The port to listen on. 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8040)]
    port: u16,
    /// The address to listen on. Any but a loopback one needs a token of your own
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = parse_address)]
    host: IpAddr,
    /// A file with the secret that clients must send [default: the variable TEXTRAL_TOKEN, or else a generated one]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Require no token, so that every user of this machine can read the texts. Only on loopback
    #[arg(long, conflicts_with = "token_file")]
    no_token: bool,
    /// The directory for results and their texts [default: textral in your data directory]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The largest request, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=256))]
    max_upload: u16,
    /// The most requests that are accepted and not yet answered
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..))]
    queue: u16,
    #[command(flatten)]
    parsing: ParserOptions,
}

fn parse_address(name: &str) -> Result<IpAddr, std::net::AddrParseError> {
    if name.eq_ignore_ascii_case("localhost") { Ok(Ipv4Addr::LOCALHOST.into()) } else { name.parse() }
}

pub fn run(arguments: &Arguments) -> Result<Completion, CliError> {
    let (address, token) = (SocketAddr::new(arguments.host, arguments.port), resolve_token(arguments)?);
    if token.is_none() && !address.ip().is_loopback() {
        return Err(CliError::Usage(format!(
            "other machines can reach {}, so it needs a token: set {TOKEN_VARIABLE}, or give --token-file",
            address.ip()
        )));
    }
    let token = match token {
        None if !arguments.no_token => Some(
            Token::generate()
                .map_err(|error| CliError::Usage(format!("no token could be generated: {error}")))?,
        ),
        token => token,
    };
    let fragment =
        token.as_ref().and_then(Token::get_generated_secret).map(|secret| format!("#token={secret}"));
    let live = open_live_library(arguments)?;
    let directory = arguments.data.clone().or_else(|| Some(dirs::data_local_dir()?.join("textral")));
    let directory = directory
        .ok_or_else(|| CliError::Usage("there is no default data directory: name one with --data".into()))?;
    let cannot_listen =
        |error| CliError::Usage(format!("{address}: {error}: choose another --port or --host"));
    let listener = TcpListener::bind(address).map_err(cannot_listen)?;
    let (address, data) =
        (listener.local_addr().map_err(cannot_listen)?, Database::open(&directory, &live.source)?);
    let unclaimed_libraries = data.list_unclaimed_libraries()?;
    let (name, results) = (arguments.classifier.get_name(), data.path.display().to_string());
    let queue = Queue::new(arguments.queue.into(), usize::from(arguments.max_upload) << 20);
    let print_url = || {
        let _ = writeln!(io::stdout(), "http://{address}/{}", fragment.unwrap_or_default());
        print_message(format_args!(
            "Serving {name}. Results and their texts are kept in {results}. Ctrl-C stops."
        ));
        if !address.ip().is_loopback() {
            print_message(
                "warning: the token and the documents are sent unencrypted: put an HTTPS proxy in front",
            );
        }
        if !unclaimed_libraries.is_empty() {
            print_message(format_args!(
                "That file also has an earlier release's results for {unclaimed_libraries:?}: serve a library of that name to see them."
            ));
        }
    };
    let (reader, caches) = (arguments.parsing.create_reader(), Default::default());
    let app = App { live, caches, data, queue, reader, token };
    app.migrate_history()
        .map_err(|error| CliError::Usage(format!("the history could not be migrated: {error}")))?;
    crate::web::serve(app, listener, print_url)
        .map_err(|error| CliError::Usage(format!("the server could not run: {error}")))?;
    Ok(Completion::Complete)
}

/// Never read from an argument, which any user of the machine can see.
fn resolve_token(arguments: &Arguments) -> Result<Option<Token>, CliError> {
    if arguments.no_token {
        return Ok(None);
    }
    if let Some(path) = &arguments.token_file {
        let token =
            textral_readers::read_plain_text(path).map_err(|error| CliError::with_path(path, error))?;
        return token.parse().map(Some).map_err(|reason| CliError::with_path(path, reason));
    }
    let token = std::env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().parse());
    token.transpose().map_err(|reason| CliError::Usage(format!("{TOKEN_VARIABLE}: {reason}")))
}

fn open_live_library(Arguments { classifier, edit, .. }: &Arguments) -> Result<LiveLibrary, CliError> {
    let library_path = classifier.library.path.as_deref();
    let is_new = *edit && library_path.is_some_and(|path| !path.exists());
    let source =
        LibrarySource { path: library_path.map(canonicalize_library_path), ..classifier.to_source() };
    let (file_version, library) =
        (source.get_file_version(), (!is_new).then(|| classifier.open()).transpose()?);
    if let Some(reject_rate) = classifier.reject_rate {
        BuildOptions { reject_rate, ..BuildOptions::default() }.check()?;
    }
    if let Some(path) = library_path.filter(|_| *edit) {
        check_editable(path, library.as_ref())?;
    }
    Ok(LiveLibrary::new(source, *edit, file_version, library))
}

/// A path that is independent of the working directory, and of whether the file exists.
fn canonicalize_library_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_canonical_directory = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    in_canonical_directory().unwrap_or(absolute)
}

/// Checked at startup, before the user uploads any examples.
fn check_editable(path: &Path, library: Option<&Library>) -> Result<(), CliError> {
    if library.is_some_and(|library| !library.holds_texts()) {
        return Err(CliError::with_path(path, StoreErrorKind::NoTexts));
    }
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(CliError::with_path(path, StoreErrorKind::ReadOnly));
    }
    Ok(check_destination(path, IfExists::Replace)?)
}
