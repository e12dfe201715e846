//! Progress bars, on standard error.

use std::fmt::{Display, Write};
use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use textral_core::Progress;

use crate::console::print_message;

const TICK_INTERVAL: Duration = Duration::from_millis(120);
static SCANNED_PAGES: AtomicUsize = AtomicUsize::new(0);

/// Counts a page that OCR starts on. Without a terminal, it logs every twentieth page.
pub fn count_scan() {
    let pages = SCANNED_PAGES.fetch_add(1, Ordering::Relaxed) + 1;
    if pages == 1 {
        print_message(
            "reading scans and pictures with OCR, which takes seconds for a page: --no-ocr turns it off",
        );
    } else if pages.is_multiple_of(20) && !std::io::stderr().is_terminal() {
        print_message(format_args!("OCR is at page {pages}"));
    }
}

/// A progress bar, which is shown only on a terminal and is cleared on drop.
pub struct StatusBar(ProgressBar);

impl StatusBar {
    /// Counts documents, whose number is not known in advance.
    pub fn with_counter(stage: &'static str) -> Self {
        let bar = ProgressBar::no_length().with_message(stage);
        bar.set_style(create_style("{spinner} {msg}: {human_pos} documents, {scans}{elapsed}"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK_INTERVAL);
        }
        Self(bar)
    }

    /// Hides the bar while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    pub fn warn(&self, message: impl Display) {
        self.suspend(|| print_message(format_args!("warning: {message}")));
    }
}

impl Progress for StatusBar {
    fn begin(&self, stage: &'static str, steps: usize) {
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_message(stage);
        self.0.set_style(create_style("{spinner} {msg:21} [{bar:30}] {percent}%, {elapsed}"));
        self.0.enable_steady_tick(TICK_INTERVAL);
    }

    fn advance(&self, steps: usize) {
        self.0.inc(steps as u64);
    }
}

impl Drop for StatusBar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn create_style(template: &str) -> ProgressStyle {
    let scans = |_: &ProgressState, output: &mut dyn Write| {
        if let pages @ 1.. = SCANNED_PAGES.load(Ordering::Relaxed) {
            let _ = write!(output, "OCR at page {pages}, ");
        }
    };
    ProgressStyle::with_template(template)
        .expect("the templates are constants")
        .with_key("scans", scans)
        .progress_chars("=> ")
}
