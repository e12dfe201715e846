//! Progress reporting and cancellation.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};

/// Receives the progress of a build. `()` ignores it.
pub trait Progress: Sync {
    /// Starts a stage of `steps` steps, and ends the previous one.
    fn begin(&self, stage: &'static str, steps: usize);

    /// Records `steps` more completed steps. Any thread may call this.
    fn advance(&self, steps: usize);
}

impl Progress for () {
    fn begin(&self, _stage: &'static str, _steps: usize) {}

    fn advance(&self, _steps: usize) {}
}

/// Cancels a job from another thread. The job unwinds at its next progress report, without a panic message. Do not use
/// it for a job that writes files.
#[derive(Debug, Default)]
pub struct Interrupt(AtomicBool);

impl Interrupt {
    /// Requests cancellation.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Progress for Interrupt {
    fn begin(&self, _stage: &'static str, _steps: usize) {
        self.advance(0);
    }

    fn advance(&self, _steps: usize) {
        if self.0.load(Ordering::Relaxed) {
            resume_unwind(Box::new(()));
        }
    }
}
