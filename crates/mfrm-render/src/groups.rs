//! Rows gathered under labels.

use mfrm_table::Label;
use std::collections::HashMap;

pub type Groups<Row> = Vec<(Label, Vec<Row>)>;

/// Rows gathered by a label, in order of first appearance.
pub fn gathered<Row>(rows: impl IntoIterator<Item = Row>, label: impl Fn(&Row) -> Label) -> Groups<Row> {
    let (mut groups, mut positions) = (Groups::new(), HashMap::new());
    for row in rows {
        let position = *positions.entry(label(&row)).or_insert_with_key(|label| {
            groups.push((label.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(row);
    }
    groups
}

/// The rows of all the groups, in order.
pub fn members<Row: Copy>(groups: &Groups<Row>) -> Vec<Row> {
    groups.iter().flat_map(|group| &group.1).copied().collect()
}
