//! The apostrophe that keeps a spreadsheet from running a label in a CSV file as a formula.

use std::borrow::Cow;

pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

#[inline]
pub(crate) fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Text that already looks guarded gets another apostrophe, so that it too reads back unchanged.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches(['\'', ' ']);
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_guarded_and_read_back() {
        let labels = ["=1+1", "@home", "-A1", "'=x", "-1", "'t Hart"];
        assert_eq!(labels.map(guard), ["'=1+1", "'@home", "'-A1", "''=x", "-1", "'t Hart"]);
        assert_eq!(labels.map(|label| unguard(&guard(label)).to_owned()), labels);
    }
}
