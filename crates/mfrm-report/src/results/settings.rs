//! Tables that record what was analysed, and how.

use mfrm_design::{Ratings, text::list_up_to};
use mfrm_estimate::Fit;
use mfrm_table::Table;

/// `settings`: the roles of the columns, and the model's options.
pub fn settings(fit: &Fit, anonymized: bool) -> Table {
    let (ratings, model, layout) = (fit.ratings(), fit.model(), fit.layout());
    let names = |names: Vec<&str>| (!names.is_empty()).then(|| list_up_to(usize::MAX, names));
    let (scale, name) = (ratings.scale(), |facet| &**ratings.facet(facet).name());
    Table::of("settings", &[()])
        .column("method", |()| model.method.name())
        .column("person", |()| ratings.persons().name())
        .column("rater", |()| ratings.raters().name())
        .column("score", |()| &ratings.columns().score)
        .column("facets", |()| names(layout.facets().skip(1).map(name).collect()))
        .column("factors", |()| names(ratings.factors().iter().map(|factor| &**factor.name()).collect()))
        .column("lowest_score", |()| scale.cell(0))
        .column("highest_score", |()| scale.cell(scale.categories() - 1))
        .column("partial_credit", |()| layout.partial_credit().map(name))
        .column("interaction", |()| layout.interaction().and_then(|facets| names(facets.map(name).into())))
        .column("anchors", |()| model.anchors.levels.len() + model.anchors.steps.len())
        .column("rater_sd", |()| model.rater_sd)
        .column("person_sd", |()| model.person_sd)
        .column("person_variance_max", |()| model.person_variance_max)
        .column("gauss_hermite", |()| model.gauss_hermite)
        .column("allow_disconnected", |()| model.allow_disconnected)
        .column("uncentred", |()| model.uncentred.as_ref())
        .column("notable_effect", |()| super::review::notable_effect(fit))
        .column("anonymized", |()| anonymized)
        .column("fit_id", |()| fit.id())
        .finish()
}

/// `omitted`: the assigned ratings that had no score.
pub fn omitted(ratings: &Ratings) -> Table {
    let mut table = Table::of("omitted", ratings.omitted())
        .column("row", |row| row.row)
        .column("line", |row| (row.line > 0).then_some(row.line))
        .column("person", |row| &ratings.persons().levels()[row.person as usize]);
    for (position, facet) in ratings.facets().iter().enumerate() {
        let name = match &**facet.name() {
            _ if position == 0 => "rater".into(),
            name @ ("row" | "line" | "person" | "rater") => format!("facet_{name}"),
            name => name.into(),
        };
        table = table.column(&name, |row| &facet.levels()[row.levels[position] as usize]);
    }
    table.finish()
}
