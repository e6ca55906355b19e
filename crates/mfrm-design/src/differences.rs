//! Stores rising numbers, such as line numbers, as their differences, which take a digit each.

use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn serialize<S: Serializer>(numbers: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    let mut previous = 0;
    serializer.collect_seq(
        numbers.iter().map(|&number| number.wrapping_sub(std::mem::replace(&mut previous, number))),
    )
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    let mut numbers = Vec::<u32>::deserialize(deserializer)?;
    for position in 1..numbers.len() {
        numbers[position] = numbers[position].wrapping_add(numbers[position - 1]);
    }
    Ok(numbers)
}
