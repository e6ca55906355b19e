//! Numbers and names as readers see them.

pub use mfrm_design::text::{list, list_up_to};
use mfrm_table::{Cell, Label, Level, Limit};

pub const MINUS: char = '−';
/// A number that needs more decimals than this is as good as zero.
const MOST_DECIMALS: usize = 5;

/// A number to so many decimals, with a true minus sign and no negative zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    let size = match value.abs() {
        f64::INFINITY => "∞".into(),
        size if decimals == 0 => grouped(size.round() as usize),
        size => format!("{size:.decimals$}"),
    };
    let is_zero = size.bytes().all(|byte| matches!(byte, b'0' | b'.'));
    if value < 0.0 && !is_zero { format!("{MINUS}{size}") } else { size }
}

/// A number with no more decimals than it needs, up to `most`.
pub fn short(value: f64, most: usize) -> String {
    fixed(value, decimals_for([value].into_iter(), most))
}

/// The fewest decimals, up to `most`, that show all the values exactly.
pub fn decimals_for(values: impl Iterator<Item = f64> + Clone, most: usize) -> usize {
    let is_exact = |value: f64, decimals: usize| {
        let scaled = value * 10f64.powi(decimals as i32);
        !scaled.is_finite() || (scaled - scaled.round()).abs() < 1e-9
    };
    (0..most).find(|&decimals| values.clone().all(|value| is_exact(value, decimals))).unwrap_or(most)
}

/// Two decimals, or as many as it takes to show two digits of the largest value. Logits on a long scale are small.
pub fn decimals_to_show(values: impl IntoIterator<Item = f64>) -> usize {
    let largest = values.into_iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    (2..=MOST_DECIMALS).find(|&decimals| largest * 10f64.powi(decimals as i32) >= 9.5).unwrap_or(2)
}

/// A count with commas between its thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// A count with its noun: `1 rating`, `1,440 ratings`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A share as a whole percentage. Only none and all are shown as 0% and 100%.
pub fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.005 => "under 1%".into(),
        _ if (0.995..1.0).contains(&share) => "over 99%".into(),
        _ => format!("{}%", fixed(100.0 * share, 0)),
    }
}

/// The name of an interval at this level: `95% interval`.
pub fn interval_name(level: Level) -> String {
    format!("{}% interval", short(100.0 * level.get(), 3))
}

/// Two limits, if both can be stated as numbers.
pub fn finite(lower: Limit, upper: Limit) -> Option<(f64, f64)> {
    lower.value().zip(upper.value()).filter(|(lower, upper)| lower.is_finite() && upper.is_finite())
}

/// A label, or a number such as a score written out.
pub fn written(cell: &Cell) -> Label {
    match cell {
        Cell::Text(text) => text.clone(),
        cell => cell.number().map(|number| short(number, 6).into()).unwrap_or_default(),
    }
}

/// The text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// One of our snake_case names as plain words.
pub fn words(name: &str) -> String {
    name.replace('_', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_print() {
        assert_eq!([-0.004, -1.236, f64::NEG_INFINITY].map(|value| fixed(value, 2)), ["0.00", "−1.24", "−∞"]);
        assert_eq!([short(2.5, 3), short(1200.0, 3), grouped(1_000_020)], ["2.5", "1,200", "1,000,020"]);
        assert_eq!(
            [1.3, -0.1, 0.0123, 0.004, 1e-9].map(|value| decimals_to_show([0.0, value])),
            [2, 2, 3, 4, 2]
        );
        assert_eq!([0.0, 0.001, 0.5, 0.999].map(percent), ["0%", "under 1%", "50%", "over 99%"]);
    }
}
