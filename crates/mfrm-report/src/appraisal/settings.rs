//! Tables that record what was analysed, and how.

use super::review::notable_effect;
use mfrm_design::{Ratings, text::list_up_to};
use mfrm_estimate::Fit;
use mfrm_table::{Label, Table};

/// What was analysed and how, beyond the options of the fit's model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The number of persons who have a score.
    pub persons: usize,
    /// The facets besides the raters, in words.
    pub facets: Option<String>,
    /// The facet whose levels have their own steps.
    pub partial_credit: Option<Label>,
    /// The two facets that interact, in words.
    pub interaction: Option<String>,
    /// The number of anchored levels and steps.
    pub anchors: usize,
    /// The smallest effect of a rater that is remarked on, in the file's units.
    pub notable_effect: f64,
    /// Whether every person has a pseudonym.
    pub anonymized: bool,
}

impl Settings {
    pub(super) fn new(fit: &Fit, anonymized: bool) -> Self {
        let (ratings, anchors, layout) = (fit.ratings(), &fit.model().anchors, fit.layout());
        let name = |facet| ratings.facet(facet).name();
        Self {
            persons: ratings.by_person().iter().filter(|own| !own.is_empty()).count(),
            facets: listed(layout.facets().skip(1).map(name)),
            partial_credit: layout.partial_credit().map(name).cloned(),
            interaction: listed(layout.interaction().into_iter().flatten().map(name)),
            anchors: anchors.levels.len() + anchors.steps.len(),
            notable_effect: notable_effect(fit),
            anonymized,
        }
    }

    /// `settings`: the roles of the columns, and the model's options.
    pub(crate) fn table(&self, fit: &Fit) -> Table {
        let (ratings, model, scale) = (fit.ratings(), fit.model(), fit.ratings().scale());
        Table::of("settings", &[()])
            .column("method", |()| model.method.name())
            .column("person", |()| ratings.persons().name())
            .column("rater", |()| ratings.raters().name())
            .column("score", |()| &ratings.columns().score)
            .column("facets", |()| self.facets.as_ref())
            .column("factors", |()| listed(ratings.factors().iter().map(|factor| factor.name())))
            .column("lowest_score", |()| scale.cell(0))
            .column("highest_score", |()| scale.cell(scale.categories() - 1))
            .column("partial_credit", |()| self.partial_credit.as_ref())
            .column("interaction", |()| self.interaction.as_ref())
            .column("anchors", |()| self.anchors)
            .column("rater_sd", |()| model.rater_sd)
            .column("person_sd", |()| model.person_sd)
            .column("person_variance_max", |()| model.person_variance_max)
            .column("gauss_hermite", |()| model.gauss_hermite)
            .column("allow_disconnected", |()| model.allow_disconnected)
            .column("uncentred", |()| model.uncentred.as_ref())
            .column("notable_effect", |()| self.notable_effect)
            .column("anonymized", |()| self.anonymized)
            .column("fit_id", |()| fit.id())
            .finish()
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a Label>) -> Option<String> {
    Some(list_up_to(usize::MAX, names)).filter(|names| !names.is_empty())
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
