//! A bar on standard error, for any job that takes over a second.

use crate::print;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mfrm::Observer;
use mfrm::table::Progress;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

/// Runs a job with an observer that prints its notes and, on a terminal, draws its progress.
pub fn watch<T>(job: impl FnOnce(&Observer) -> T) -> T {
    if !io::stderr().is_terminal() {
        return job(&Observer::default().on_note(print::note));
    }
    // The job's threads only leave word of where they are, and a thread of ours draws it.
    let (bar, latest) = (ProgressBar::hidden(), Arc::new(Mutex::new(None)));
    let (paused, heard) = (bar.clone(), Arc::clone(&latest));
    let observer = Observer::new(move |progress| {
        *heard.lock().expect("nothing panics under this lock") = Some(progress);
        ControlFlow::Continue(())
    });
    let observer = observer.on_note(move |note| paused.suspend(|| print::note(note)));
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut wait = PATIENCE;
            while ended.recv_timeout(std::mem::replace(&mut wait, REDRAW)) == Err(RecvTimeoutError::Timeout) {
                let progress = *latest.lock().expect("nothing panics under this lock");
                progress.into_iter().for_each(|progress| draw(&bar, progress));
            }
            bar.finish_and_clear();
        });
        job(&observer)
    })
}

fn draw(bar: &ProgressBar, Progress { stage, done, total, .. }: Progress) {
    let template = match total {
        Some(_) => "{spinner} {msg} {bar:30} {human_pos}/{human_len} {elapsed}",
        None => "{spinner} {msg} {elapsed}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the templates are well formed"));
    bar.update(|state| {
        state.set_len(total.unwrap_or(0));
        state.set_pos(done);
    });
    bar.set_message(stage);
    if bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
        bar.tick();
    }
}
