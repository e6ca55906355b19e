//! How a caller hears of a long job's progress, and stops it.

use crate::Note;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The time between looks at the observer, while [`Stage::wait_for`] waits.
const GLANCE: Duration = Duration::from_millis(20);

type Listener = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;
type Reader = dyn Fn(&Note) + Send + Sync;

/// Hears of progress from any thread, and can cancel the job. Cloning shares it. The default hears nothing.
///
/// A job looks at it between passes over the ratings, and then ends with an error.
///
/// ```
/// use mfrm_table::{Cancelled, Observer};
/// use std::ops::ControlFlow;
///
/// let observer = Observer::new(|now| if now.done < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) });
/// let stage = observer.stage("bootstrap", Some(499));
/// assert_eq!([stage.advance(1), stage.advance(1), observer.check()], [Ok(()), Err(Cancelled), Err(Cancelled)]);
/// ```
#[derive(Clone, Default)]
pub struct Observer {
    listener: Option<Arc<Listener>>,
    reader: Option<Arc<Reader>>,
    cancelled: Arc<AtomicBool>,
}

/// How far one stage of a job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// A word for the stage, such as `fit` or `bootstrap`.
    pub stage: &'static str,
    /// The units of work that are done.
    pub done: u64,
    /// How many there are. A search does not know.
    pub total: Option<u64>,
}

/// One stage of a job, which any number of threads may advance.
#[derive(Debug)]
pub struct Stage {
    observer: Observer,
    name: &'static str,
    done: AtomicU64,
    total: Option<u64>,
}

/// The observer stopped the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl Observer {
    /// Calls `listener` as the work goes on, often and from any thread. A `Break` cancels the job.
    pub fn new(listener: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..Self::default() }
    }

    /// Calls `reader` with what is worth knowing before the job ends, and even if it fails: what was read.
    #[must_use]
    pub fn on_note(self, reader: impl Fn(&Note) + Send + Sync + 'static) -> Self {
        Self { reader: Some(Arc::new(reader)), ..self }
    }

    /// Passes on such a note.
    pub fn note(&self, note: &Note) {
        self.reader.iter().for_each(|reader| reader(note));
    }

    /// Cancels every job that has this observer, now or later.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether to go on.
    ///
    /// # Errors
    /// The job is cancelled.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// The same without a listener, for a small job within a stage, such as one refit. It is cancelled with this one.
    #[must_use]
    pub fn quiet(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), ..Self::default() }
    }

    /// Starts a stage, and tells the listener.
    pub fn stage(&self, name: &'static str, total: Option<u64>) -> Stage {
        self.tell(Progress { stage: name, done: 0, total });
        Stage { observer: self.clone(), name, done: AtomicU64::new(0), total }
    }

    fn tell(&self, progress: Progress) {
        if self.listener.as_ref().is_some_and(|listener| listener(progress).is_break()) {
            self.cancel();
        }
    }
}

impl Stage {
    /// Counts some units of work as done.
    ///
    /// # Errors
    /// The job is cancelled.
    pub fn advance(&self, units: u64) -> Result<(), Cancelled> {
        let done = self.done.fetch_add(units, Ordering::Relaxed) + units;
        self.observer.tell(Progress { stage: self.name, done, total: self.total });
        self.observer.check()
    }

    /// Runs a long step that cannot look at the observer on a thread of its own, and looks in its place.
    ///
    /// Once cancelled, the step is left to finish unheeded, so it must have no effect but its result. It runs
    /// outside the caller's rayon pool, so it should not use one.
    ///
    /// # Errors
    /// The job is cancelled.
    pub fn wait_for<T, F>(&self, step: F) -> Result<T, Cancelled>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        self.advance(0)?;
        let ((give, take), (running, ended)) = (mpsc::channel::<F>(), mpsc::channel::<()>());
        let work = move || {
            let _running = running;
            take.recv().expect("the step is sent")()
        };
        // Some platforms have no threads.
        let Ok(thread) = std::thread::Builder::new().spawn(work) else { return Ok(step()) };
        give.send(step).expect("the thread waits for it");
        while ended.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
            self.advance(0)?;
        }
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_never_looks_is_left_behind() {
        let observer = Observer::default();
        let stage = observer.stage("pack", None);
        assert_eq!(stage.wait_for(|| 6 * 7), Ok(42));
        let (_held, released) = mpsc::channel::<()>();
        let endless = move || {
            observer.cancel();
            released.recv()
        };
        assert_eq!(stage.wait_for(endless), Err(Cancelled));
    }
}
