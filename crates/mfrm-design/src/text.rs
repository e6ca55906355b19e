//! Labels, names and numbers as people type them, and as messages quote them.

use mfrm_table::Label;
use std::cmp::Ordering;
use std::fmt::Display;
use unicode_normalization::UnicodeNormalization;

/// How many examples a message shows before it counts the rest.
pub(crate) const SHOWN: usize = 5;
const LONGEST_QUOTE: usize = 60;

/// The text without padding, including the invisible kinds that come with pasting.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        [only] if only.is_ascii_graphic() => text,
        _ => trim_slowly(text),
    }
}

#[inline(never)]
fn trim_slowly(text: &str) -> &str {
    text.trim_matches(is_padding)
}

pub(crate) fn is_padding(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '\u{1a}' | '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'
                ..='\u{202e}' | '\u{2060}' | '\u{feff}'
        )
}

/// A failed look-up in a spreadsheet would otherwise merge many persons or raters into one.
#[inline]
pub(crate) fn is_formula_error(label: &str) -> bool {
    label.starts_with('#')
        && matches!(label, "#N/A" | "#REF!" | "#VALUE!" | "#NAME?" | "#DIV/0!" | "#NUM!" | "#NULL!")
}

/// Whether a `name` means the persons, whose column is called `column`.
pub fn names_persons(name: &str, column: &str) -> bool {
    [column, "person"].map(fold).contains(&fold(name))
}

/// The form in which names are compared: lower case, with single spaces, not underscores, between words.
pub fn fold(name: &str) -> String {
    trim(name)
        .replace('_', " ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .nfc()
        .collect()
}

/// A finite number, written with a decimal point or a decimal comma.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = trim(text);
    let plain = |c: char| match c {
        ',' => '.',
        '\u{2212}' | '\u{2013}' => '-',
        // East Asian keyboards type full-width digits.
        '\u{ff01}'..='\u{ff5e}' => c.nfkc().next().unwrap_or(c),
        _ => c,
    };
    let number = text.parse().or_else(|_| text.chars().map(plain).collect::<String>().parse::<f64>());
    number.ok().filter(|number| number.is_finite())
}

/// What stands before the first comma, and what after it. Only the ratings can tell whether that is the comma
/// between two labels, so this parser refuses nothing.
#[cfg(feature = "clap")]
pub fn halves<Half: for<'a> From<&'a str>>(text: &str) -> Result<[Half; 2], std::convert::Infallible> {
    Ok(<[&str; 2]>::from(text.split_once(',').unwrap_or((text, ""))).map(Half::from))
}

/// Orders labels as people do: R2 before R10. Only identical labels are equal.
pub fn natural_order(first: &str, second: &str) -> Ordering {
    let (mut a, mut b) = (first.as_bytes(), second.as_bytes());
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let (x, y) = (take_digits(&mut a), take_digits(&mut b));
            x.len().cmp(&y.len()).then_with(|| x.cmp(y))
        } else {
            (a, b) = (&a[1..], &b[1..]);
            x.to_ascii_lowercase().cmp(&y.to_ascii_lowercase())
        };
        if order.is_ne() {
            return order;
        }
    }
    a.len().cmp(&b.len()).then_with(|| first.cmp(second))
}

/// A key that sorts as [`natural_order`] does, except that labels which begin alike may tie.
pub(crate) fn natural_prefix(label: &str) -> [u64; 2] {
    let (mut rest, mut key, mut room) = (label.as_bytes(), 0u128, u128::BITS);
    let mut push = |byte: u8| {
        if room > 0 {
            room -= 8;
            key |= u128::from(byte) << room;
        }
    };
    while let Some(byte) = rest.first() {
        if byte.is_ascii_digit() {
            let digits = take_digits(&mut rest);
            let length = digits.len().min(u8::MAX.into()) as u8;
            [b'0', length].into_iter().for_each(&mut push);
            if length == u8::MAX {
                break;
            }
            digits.iter().copied().for_each(&mut push);
        } else {
            push(byte.to_ascii_lowercase());
            rest = &rest[1..];
        }
    }
    [(key >> 64) as u64, key as u64]
}

/// Takes the leading run of digits, and returns it without its leading zeros.
fn take_digits<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *text = rest;
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

/// The label that is most like `text`, case and spacing aside. The first wins a tie.
pub fn nearest<'a>(text: &str, labels: impl IntoIterator<Item = &'a Label>) -> Option<&'a Label> {
    let text = fold(text);
    let unlikeness = labels.into_iter().map(|label| (1.0 - strsim::jaro_winkler(&fold(label), &text), label));
    unlikeness.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, label)| label)
}

/// The user's text in quotes, cut if it is long and with control characters made visible.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars().take(LONGEST_QUOTE) {
        if c.is_control() { quoted.extend(c.escape_default()) } else { quoted.push(c) }
    }
    quoted + if text.chars().nth(LONGEST_QUOTE).is_some() { "...\"" } else { "\"" }
}

/// The first few items, and a count of the rest: `a, b, c, d, e and 7 more`.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list_up_to(SHOWN, items)
}

/// As [`list`], showing up to `shown` items.
pub fn list_up_to<T: Display>(shown: usize, items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first: Vec<T> = items.by_ref().take(shown).collect();
    list_of(first.len() + items.count(), &first)
}

/// As [`list`], given the first few of `count` items.
pub(crate) fn list_of(count: usize, first: &[impl Display]) -> String {
    let mut words: Vec<String> = first.iter().map(ToString::to_string).collect();
    let last = match count.saturating_sub(words.len()) {
        0 => words.pop().unwrap_or_default(),
        rest => format!("{rest} more"),
    };
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}

/// A count with its noun: `1 rating`, `3 ratings`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_inside_labels_sort_by_value() {
        let mut labels = ["R10", "r3", "R2", "7", "R02", "007", "A", "10"];
        labels.sort_by(|a, b| natural_order(a, b));
        assert_eq!(labels, ["007", "7", "10", "A", "R02", "R2", "r3", "R10"]);
    }

    #[test]
    fn numbers_are_read_as_typed() {
        let read = ["2,5", " 2.50\u{a0}", "\u{2212}1", "+3", "inf", "NaN", "1,2,3"].map(parse_number);
        assert_eq!(read, [Some(2.5), Some(2.5), Some(-1.0), Some(3.0), None, None, None]);
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!([list(1..2), list(1..4), list(1..9)], ["1", "1, 2 and 3", "1, 2, 3, 4, 5 and 3 more"]);
    }
}
