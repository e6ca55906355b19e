//! Pairs of labels that were typed as one text.

use crate::Result;
use crate::error::RequestError;

/// A label may hold commas itself, as in "Lee, Kim", so each pair is cut afresh where most of its halves are labels.
pub(super) fn recut<Half>(pairs: &mut [[Half; 2]], is_label: impl Fn(&str) -> bool) -> Result<()>
where
    Half: AsRef<str> + for<'a> From<&'a str>,
{
    let strangers = |pair: &[&str; 2]| pair.iter().filter(|half| !is_label(half.trim())).count();
    for pair in pairs {
        let given = [pair[0].as_ref(), pair[1].as_ref()];
        if given[1].is_empty() {
            return Err(RequestError::ContrastNeedsTwo { text: given[0].into() }.into());
        }
        let text = given.join(",");
        let cuts = text.match_indices(',').map(|(comma, _)| [&text[..comma], &text[comma + 1..]]);
        let best = cuts.fold(given, |best, cut| std::cmp::min_by_key(best, cut, strangers));
        *pair = best.map(|half| half.trim().into());
    }
    Ok(())
}
