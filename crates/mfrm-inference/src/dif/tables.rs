//! A DIF analysis as tables.

use super::{Dif, DifMean, DifRow, DifSize};
use mfrm_table::{Cell, Label, Reason, Table, TableBuilder, Tables, note};
use rustc_hash::FxHashMap;
use std::borrow::Borrow;

/// With fewer replicates, a probability near 0.05 is too coarse to act on.
const FEW_REPLICATES: usize = 99;

impl DifMean {
    /// Adds the columns of `dif_means` to a table of these.
    pub fn columns<Row: Borrow<Self>>(table: TableBuilder<'_, Row>) -> TableBuilder<'_, Row> {
        table
            .column("item", |row| &row.borrow().item)
            .column("factor", |row| &row.borrow().factor)
            .column("group", |row| &row.borrow().group)
            .column("interval", |row| row.borrow().interval)
            .column("count", |row| row.borrow().count)
            .column("measure", |row| row.borrow().measure)
            .column("residual", |row| row.borrow().residual)
    }
}

impl Dif {
    /// `dif`, `dif_sizes`, `dif_means` and `dif_summary`, and the notes.
    pub fn tables(&self) -> Tables {
        let sizes = Table::of("dif_sizes", &self.sizes)
            .column("item", |row| &row.item)
            .column("factor", |row| &row.factor)
            .column("level", |row| &row.level)
            .column("reference", |row| &row.reference)
            .column("size", |row| row.size)
            .column("se", |row| row.se);
        let own = [self];
        let summary = Table::of("dif_summary", &own)
            .column("tests", |dif| dif.rows.iter().filter(|row| row.p.value().is_some()).count())
            .column("significant", |dif| dif.flagged().count())
            .column("intervals", |dif| dif.intervals)
            .column("replicates", |dif| dif.bootstrap.map(|bootstrap| bootstrap.replicates))
            .column("usable", |dif| dif.bootstrap.map(|bootstrap| bootstrap.usable))
            .column("seed", |dif| dif.bootstrap.map(|bootstrap| bootstrap.seed));
        let mut tables =
            Tables::from_iter([self.tests_table(), sizes.finish(), self.means_table(), summary.finish()]);
        tables.notes.clone_from(&self.notes);
        if self.flagged().zip(self.flagged().skip(1)).any(|(first, second)| first.item != second.item) {
            tables.note(note!(Remark, "several_items_flagged", "More than one item is flagged. DIF in one item shifts the measures, and so shows with the opposite sign in the others: deal with the largest first, then test again."));
        }
        if let Some(bootstrap) = self.bootstrap.filter(|bootstrap| bootstrap.replicates < FEW_REPLICATES) {
            tables.note(note!(Remark, "few_replicates",
                "With under {FEW_REPLICATES} replicates the bootstrap probabilities are coarse; 999 is usual.", replicates = bootstrap.replicates
            ));
        }
        if self
            .rows
            .iter()
            .any(|row| matches!(row.p_familywise.reason(), Some(Reason::TooFewReplicates { .. })))
        {
            tables.note(note!(Remark, "too_many_failed_replicates", "Too many replicates lost a rare category or level, or could not be fitted, so there are no bootstrap probabilities. Without `replicates` the verdicts rest on p_adjusted.", usable = self.bootstrap.map(|bootstrap| bootstrap.usable)));
        }
        tables
    }

    fn flagged(&self) -> impl Iterator<Item = &DifRow> {
        self.rows.iter().filter(|row| row.significant == Some(true))
    }

    fn means_table(&self) -> Table {
        DifMean::columns(Table::of("dif_means", &self.means)).finish()
    }

    /// For a test of one factor, the distance between its furthest groups, and the group that finds the item hardest.
    pub fn spread_of(&self) -> impl Fn(&DifRow) -> Option<Result<(f64, Label), Reason>> {
        let groups = self.sizes.chunk_by(|a, b| (&a.item, &a.factor) == (&b.item, &b.factor));
        let gaps: FxHashMap<_, _> =
            groups.map(|own| ((own[0].item.clone(), own[0].factor.clone()), widest_gap(own))).collect();
        move |row| gaps.get(&(row.item.clone(), row.term.clone())).cloned()
    }

    fn tests_table(&self) -> Table {
        let gap_of = self.spread_of();
        let mut table = Table::of("dif", &self.rows)
            .column("item", |row| &row.item)
            .column("term", |row| &row.term)
            .column("persons", |row| row.persons)
            .column("df", |row| row.df.map(|df| df.0))
            .column("df2", |row| row.df.map(|df| df.1))
            .column("f", |row| row.f)
            .column("eta2_partial", |row| row.eta2_partial)
            .column("p", |row| row.p)
            .column("p_adjusted", |row| row.p_adjusted);
        if self.bootstrap.is_some() {
            table = table
                .column("p_bootstrap", |row| row.p_bootstrap)
                .column("p_familywise", |row| row.p_familywise);
        }
        table = table.column("significant", |row| row.significant);
        if self.rows.iter().any(|row| row.superseded) {
            table = table.column("superseded", |row| row.superseded);
        }
        table
            .column("size", |row| gap_of(row).map(|gap| gap.map_or_else(Cell::from, |gap| gap.0.into())))
            .column("harder_for", |row| gap_of(row).and_then(Result::ok).map(|gap| gap.1))
            .finish()
    }
}

/// The widest difference between two groups on an item, and the group for which it is hardest.
fn widest_gap(sizes: &[DifSize]) -> Result<(f64, Label), Reason> {
    let (mut easiest, mut hardest) = (0.0, (0.0, &sizes[0].reference));
    for row in sizes {
        let size = row.size.result()?;
        easiest = size.min(easiest);
        hardest = if size > hardest.0 { (size, &row.level) } else { hardest };
    }
    Ok((hardest.0 - easiest, hardest.1.clone()))
}
