//! Stops work that nobody waits for any more.
//!
//! A thread heeds at most one halt. Once that is called, the thread unwinds at its next checkpoint, and whatever it was
//! changing must be thrown away.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local!(static HEEDED: OnceCell<Halt> = const { OnceCell::new() });

#[derive(Debug, Clone, Default)]
pub struct Halt(Arc<AtomicBool>);

impl Halt {
    /// The one that this thread heeds, for the threads that it starts. Without one, a new one.
    pub fn heeded() -> Self {
        HEEDED.with(|heeded| heeded.get().cloned().unwrap_or_default())
    }

    /// For a thread that has just started.
    pub fn heed(&self) {
        HEEDED.with(|heeded| _ = heeded.set(self.clone()));
    }

    pub fn call(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether this thread is to stop.
    pub fn is_called() -> bool {
        HEEDED.with(|heeded| heeded.get().is_some_and(|halt| halt.0.load(Ordering::Relaxed)))
    }

    /// Unwinds without a message if this thread is to stop.
    pub fn checkpoint() {
        if Self::is_called() {
            std::panic::resume_unwind(Box::new("halted"));
        }
    }
}
