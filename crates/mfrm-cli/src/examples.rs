//! The examples that end each command's help.

/// The paragraph of `examples.txt` that ends with a use of this command.
pub fn of(command: &str) -> String {
    let is_own = |lines: &Vec<&str>| lines.last().and_then(|line| line.split(' ').nth(1)) == Some(command);
    let lines: Vec<&str> = include_str!("examples.txt").lines().collect();
    let own = lines.split(|line| line.is_empty()).map(<[_]>::to_vec).find(is_own).unwrap_or_default();
    format!("{}:\n  {}", if own.len() == 1 { "Example" } else { "Examples" }, own.join("\n  "))
}
