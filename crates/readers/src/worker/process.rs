//! Runs a parser in another process or on a thread, so that its failure affects one file.
//!
//! A request is a line of JSON, `[request, length]`, and then the file's bytes. The response is a line of JSON for each
//! [`Message`].

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{panic, thread};

use crate::entry::ParseError;
use crate::format::{Message, Request};

const STACK_BYTES: usize = 64 << 20;
/// A file's total timeout, as a multiple of the timeout of one page.
const MAX_TOTAL_STEPS: u64 = 20;
/// The timeout of an OCR page, as a multiple of the same. OCR time does not count towards the total.
const MAX_SCAN_STEPS: u64 = 4;

/// A pool of parser processes, with one for each calling thread. They start on demand.
///
/// ```no_run
/// # mod textral { pub use textral_readers as document; }
/// use textral::document::{Reader, Workers, serve_as_worker};
///
/// if std::env::args().nth(1).as_deref() == Some("worker") {
///     return serve_as_worker();
/// }
/// let reader = Reader::with_workers(Workers::new(std::env::current_exe()?, ["worker"]));
/// println!("{:?}", reader.read_file("report.pdf"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Workers {
    program: PathBuf,
    arguments: Vec<OsString>,
    seconds: u64,
    idle: Arc<Mutex<Vec<Worker>>>,
}

impl Workers {
    /// The default of [`Self::time_limit`], in seconds.
    pub const DEFAULT_TIME_LIMIT: u64 = 30;

    /// `program`, given these arguments, must call [`serve_as_worker`].
    pub fn new(
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { program: program.into(), arguments, seconds: Self::DEFAULT_TIME_LIMIT, idle: Arc::default() }
    }

    /// Sets the timeout for a file, or for one page of a PDF. Each MiB of the file adds a second, and a whole PDF has
    /// twenty times as long.
    pub fn time_limit(self, seconds: u64) -> Self {
        Self { seconds, ..self }
    }

    pub(super) fn start(&self, request: Request, bytes: &[u8]) -> io::Result<ParseStream> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let running =
            idle.and_then(|mut worker| matches!(worker.child.try_wait(), Ok(None)).then_some(worker));
        let mut worker = running.map_or_else(|| self.spawn(), Ok)?;
        if let Some(input) = &mut worker.child.stdin {
            // If the worker dies meanwhile, `receive` detects that and reports the cause.
            let _ = write_line(input, &(request, bytes.len())).and_then(|()| input.write_all(bytes));
        }
        let seconds = self.seconds.saturating_add(bytes.len() as u64 >> 20);
        Ok(ParseStream::new(Runner::Process { worker, pool: self.clone(), seconds, elapsed_steps: 0 }))
    }

    fn spawn(&self) -> io::Result<Worker> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C signals the terminal's whole process group, and a server must still finish its files.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .spawn()
            .map_err(|error| io::Error::other(format!("the worker process could not be started: {error}")))?;
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let (sender, messages) = mpsc::sync_channel(1);
        let worker = Worker { child, messages };
        thread::Builder::new().spawn(move || {
            let mut replies = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            replies.try_for_each(|message| sender.send(message))
        })?;
        Ok(worker)
    }
}

#[derive(Debug)]
struct Worker {
    child: Child,
    messages: Receiver<Message>,
}

impl Worker {
    /// Kills the process group, which includes Tesseract. After `wait`, the PID may have been reused.
    fn kill(&mut self) {
        #[cfg(unix)]
        if let Ok(None) = self.child.try_wait() {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
    }

    /// Rust's runtime writes the cause of an abort to standard error.
    fn get_exit_error(&mut self) -> ParseError {
        self.kill();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut stderr_text = String::new();
        if let Some(errors) = &mut self.child.stderr {
            let _ = errors.read_to_string(&mut stderr_text);
        }
        match stderr_text.trim() {
            words if words.contains("memory allocation of") => ParseError::OutOfMemory,
            words if words.contains("overflowed its stack") => ParseError::Crashed("stack overflow".into()),
            "" => ParseError::Crashed(status),
            words => ParseError::Crashed(words.chars().take(200).collect()),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// Yields a running parser's output chunks. An error is the last item, and dropping this stops the parser.
pub(crate) struct ParseStream {
    runner: Option<Runner>,
    is_scanning: bool,
    /// Called for each page that OCR starts on.
    pub on_scan: Option<fn()>,
    /// The messages about the parts that were not read.
    pub omissions: Vec<String>,
}

enum Runner {
    Thread(Receiver<Message>),
    Process { worker: Worker, pool: Workers, seconds: u64, elapsed_steps: u64 },
}

impl ParseStream {
    fn new(runner: Runner) -> Self {
        Self { runner: Some(runner), is_scanning: false, on_scan: None, omissions: Vec::new() }
    }

    pub fn spawn_thread(request: Request, bytes: Vec<u8>) -> io::Result<Self> {
        let (sender, messages) = mpsc::sync_channel(1);
        spawn_parser([(request, bytes)], move |message| sender.send(message).is_ok())?;
        Ok(Self::new(Runner::Thread(messages)))
    }
}

impl Runner {
    fn receive(&mut self, is_scanning: bool) -> Result<Message, ParseError> {
        let (worker, seconds, elapsed_steps) = match self {
            Self::Thread(messages) => {
                return messages.recv().map_err(|_| ParseError::Crashed("a panic".into()));
            }
            Self::Process { worker, seconds, elapsed_steps, .. } => (worker, *seconds, elapsed_steps),
        };
        // Polls each second, so that time spent suspended does not count towards the timeout.
        let allowed = seconds.saturating_mul(if is_scanning { MAX_SCAN_STEPS } else { 1 });
        for _ in 0..allowed {
            match worker.messages.recv_timeout(Duration::from_secs(1)) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Disconnected) => return Err(worker.get_exit_error()),
                Err(RecvTimeoutError::Timeout) => *elapsed_steps += u64::from(!is_scanning),
            }
            if *elapsed_steps >= seconds.saturating_mul(MAX_TOTAL_STEPS) {
                return Err(ParseError::TimeLimit(*elapsed_steps));
            }
        }
        Err(ParseError::TimeLimit(allowed))
    }
}

impl Iterator for ParseStream {
    type Item = Result<String, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let message = self.runner.as_mut()?.receive(self.is_scanning);
            self.is_scanning = matches!(message, Ok(Message::Scanning));
            match message {
                Ok(Message::Heartbeat) => {}
                Ok(Message::Scanning) => self.on_scan.iter().for_each(|listener| listener()),
                Ok(Message::Omission(omission)) => self.omissions.push(omission),
                Ok(Message::Chunk(chunk)) => return Some(Ok(chunk)),
                Ok(Message::Done(result)) => {
                    if let Some(Runner::Process { worker, pool, .. }) = self.runner.take() {
                        pool.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
                    }
                    return result.err().map(Err);
                }
                Err(failure) => {
                    self.runner = None;
                    return Some(Err(failure));
                }
            }
        }
    }
}

/// Makes this process one of [`Workers`]: limits its memory, and parses the files that arrive on
/// standard input until that closes.
pub fn serve_as_worker() -> io::Result<()> {
    set_resource_limits();
    panic::set_hook(Box::new(|panic| {
        let _ = write!(io::stderr(), "{}", panic.payload_as_str().unwrap_or("a panic"));
        process::exit(101);
    }));
    // This thread only reads requests, so the process exits when its parent closes the pipe, even if the parser hangs.
    let (sender, files) = mpsc::channel();
    spawn_parser(files, |message| write_line(&mut io::stdout().lock(), &message).is_ok())?;
    let (mut input, mut line) = (io::stdin().lock(), String::new());
    while input.read_line(&mut line)? > 0 {
        let (request, length) = serde_json::from_str(&std::mem::take(&mut line))?;
        let mut bytes = vec![0; length];
        input.read_exact(&mut bytes)?;
        sender.send((request, bytes)).map_err(io::Error::other)?;
    }
    Ok(())
}

fn spawn_parser(
    files: impl IntoIterator<Item = (Request, Vec<u8>)> + Send + 'static,
    send: impl Fn(Message) -> bool + Send + 'static,
) -> io::Result<()> {
    let parse =
        move || files.into_iter().all(|(request, bytes)| send(Message::Done(run(request, bytes, &send))));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).map(drop)
}

fn write_line(output: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    output.write_all(&line)
}

fn set_resource_limits() {
    // A core dump would hold the user's document.
    #[cfg(unix)]
    for (resource, limit) in
        [(rlimit::Resource::DATA, crate::entry::MAX_WORKER_BYTES), (rlimit::Resource::CORE, 0)]
    {
        // Some systems reject the limit. The timeout and the process isolation still apply there.
        let _ = resource.get().and_then(|(soft, hard)| resource.set(soft.min(limit), hard));
    }
}

#[cfg(feature = "parsers")]
fn run(request: Request, bytes: Vec<u8>, send: &dyn Fn(Message) -> bool) -> Result<(), ParseError> {
    crate::parser::run(request, bytes, send)
}

#[cfg(not(feature = "parsers"))]
fn run(_: Request, _: Vec<u8>, _: &dyn Fn(Message) -> bool) -> Result<(), ParseError> {
    Err(ParseError::NoReaders)
}
