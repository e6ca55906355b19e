//! The mfrm program: many-facet Rasch measurement from a spreadsheet.

fn main() {}
