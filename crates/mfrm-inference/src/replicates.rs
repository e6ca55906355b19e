//! Replicates on the current thread pool, under an observer.

use mfrm_table::{Cancelled, Observer};
use rayon::prelude::*;

/// The result of each of `count` replicates, in order, as one stage.
///
/// `replicate` gets its number and an observer for its refit. Whatever it gives after a cancellation is
/// dropped here, so it may take a cancelled refit for a failed one.
pub(crate) fn run<T: Send>(
    stage: &'static str,
    count: usize,
    observer: &Observer,
    replicate: impl Fn(u64, &Observer) -> T + Send + Sync,
) -> impl IndexedParallelIterator<Item = Result<T, Cancelled>> {
    let (stage, quiet) = (observer.stage(stage, Some(count as u64)), observer.quiet());
    (0..count).into_par_iter().map(move |number| {
        quiet.check()?;
        let result = replicate(number as u64, &quiet);
        stage.advance(1).map(|()| result)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replicate_that_is_cancelled_midway_gives_no_result_and_no_other_starts() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let replicate = |number, observer: &Observer| match number {
            0 => {}
            1 => observer.cancel(),
            _ => panic!("replicate {number} was started"),
        };
        let found: Vec<_> = pool.install(|| run("test", 3, &Observer::default(), replicate).collect());
        assert_eq!(found, [Ok(()), Err(Cancelled), Err(Cancelled)]);
    }
}
