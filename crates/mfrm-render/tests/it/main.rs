//! Tests of figures, pages and the archive, on real results.

mod archive;
#[path = "../../../mfrm-io/tests/it/contents.rs"]
mod contents;
mod figures;
mod layout;
mod pages;

use mfrm_design::{Facet, Ratings};
use mfrm_report::{Digest, Plan};
use mfrm_table::{Cell, Table};
use std::sync::LazyLock;

/// Labels that mean something to HTML, a spreadsheet, Markdown, a file system or XML.
const HOSTILE: [&str; 8] = ["<script>", "=1+1", "a$b$", "../x", "[a](b)|*c*", "\"&'", "bell\u{7}", "con"];

/// The example, with every optional part.
static EXAMPLE: LazyLock<Digest> = LazyLock::new(|| {
    let plan = Plan::default().cuts([3.0]).dif("group").bootstrap(19);
    plan.run(&mfrm_simulate::example()).unwrap().tables()
});

/// The example with other labels for its raters, its criteria and its first persons.
fn relabelled(labels: &[&str]) -> Ratings {
    let example = mfrm_simulate::example();
    let relabel = |facet: &Facet, name: &str| {
        let levels = facet.levels().iter().enumerate();
        let levels =
            levels.map(|(position, own)| labels.get(position).map_or(own.clone(), |&new| new.into()));
        Facet::new(name, levels.collect(), facet.codes().to_vec())
    };
    let facets = vec![relabel(example.raters(), "rater"), relabel(&example.facets()[1], labels[0])];
    let (scale, categories) = (example.scale().clone(), example.categories().to_vec());
    Ratings::from_codes(relabel(example.persons(), "person"), facets, Vec::new(), scale, categories).unwrap()
}

fn texts<'a>(table: &'a Table, column: &str) -> Vec<&'a str> {
    table.column(column).unwrap().iter().map(|cell| Cell::text(cell).unwrap_or_default()).collect()
}
