//! Turns a column of labels into codes while it is read.

use crate::text::{natural_order, natural_prefix};
use mfrm_table::Label;
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The bytes and length of a label of up to 15 bytes. Looking one up follows no pointer, which is most of the
/// time saved on a large file.
type Packed = (u64, u64);

/// The distinct labels of a column, coded in the order in which they first came.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    pub labels: Vec<Label>,
    short: FxHashMap<Packed, u32>,
    long: FxHashMap<Label, u32>,
    /// Files come in runs of one person or rater, so the latest label is the likeliest.
    latest: Option<(Packed, u32)>,
}

impl Levels {
    #[inline(always)]
    pub fn code(&mut self, label: &str) -> u32 {
        let Some(packed) = pack(label.as_bytes()) else {
            return self.long_code(label);
        };
        if let Some((_, code)) = self.latest.filter(|latest| latest.0 == packed) {
            return code;
        }
        let code = self.short.get(&packed).copied().unwrap_or_else(|| self.insert(label));
        self.latest = Some((packed, code));
        code
    }

    #[inline(never)]
    fn long_code(&mut self, label: &str) -> u32 {
        self.long.get(label).copied().unwrap_or_else(|| self.insert(label))
    }

    #[inline(never)]
    fn insert(&mut self, text: &str) -> u32 {
        let code = if text.is_ascii() || is_nfc(text) {
            self.labels.push(text.into());
            self.labels.len() as u32 - 1
        } else {
            // An accent may be typed with its letter or after it. Both spellings are one label.
            self.code(&text.nfc().collect::<String>())
        };
        match pack(text.as_bytes()) {
            Some(packed) => self.short.insert(packed, code),
            None => self.long.insert(text.into(), code),
        };
        code
    }

    /// The labels in natural order, and the new position of each code.
    pub fn into_sorted(self) -> (Vec<Label>, Vec<u32>) {
        drop((self.short, self.long));
        let labels = self.labels;
        let mut order: Vec<_> = labels.iter().map(|label| natural_prefix(label)).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| natural_order(&labels[a.1], &labels[b.1])));
        let mut positions = vec![0; labels.len()];
        for (&(_, code), position) in order.iter().zip(0..) {
            positions[code] = position;
        }
        (order.iter().map(|&(_, code)| labels[code].clone()).collect(), positions)
    }
}

/// Reads from both ends, which may overlap, so that no length needs a loop.
#[inline(always)]
fn pack(bytes: &[u8]) -> Option<Packed> {
    let length = bytes.len();
    let (head, tail) = if length > 15 {
        return None;
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(first), u64::from_le_bytes(last) >> 8)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        (u16::from_le_bytes([first, bytes[length / 2]]).into(), last.into())
    } else {
        (0, 0)
    };
    Some((head, tail << 8 | length as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_that_differ_in_any_one_byte_get_different_codes() {
        let changed = |length: usize| {
            (0..=length).map(move |at| (0..length).map(|n| if n == at { 'b' } else { 'a' }).collect())
        };
        let labels: Vec<String> = (0..20).flat_map(changed).collect();
        let mut levels = Levels::default();
        for (label, code) in labels.iter().zip(0..).chain(labels.iter().zip(0..)) {
            assert_eq!(levels.code(label), code);
        }
    }

    #[test]
    fn the_quick_sort_key_agrees_with_natural_order() {
        let parts = ["", "0", "07", "7", "10", "a", "B", "-", "é", "123456789012345678"];
        let mut levels = Levels::default();
        for n in 0..1000 {
            levels.code(&[n % 10, n / 10 % 10, n / 100].map(|part| parts[part]).concat());
        }
        assert!(levels.into_sorted().0.is_sorted_by(|a, b| natural_order(a, b).is_lt()));
    }
}
