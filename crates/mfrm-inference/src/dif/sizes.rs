//! The size of uniform DIF in logits, from a refit with an item-by-group term.

use super::groups::TestedFactor;
use mfrm_design::{Facet, FacetId, Ratings};
use mfrm_estimate::{Fit, Method, Target};
use mfrm_table::{Cancelled, Label, Note, Observer, Reason, Stat, note};
use serde::{Deserialize, Serialize};

/// How much harder an item is for one group than for the factor's first, beyond any difference between
/// the two on the other items, taken together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifSize {
    /// The item.
    pub item: Label,
    /// The factor.
    pub factor: Label,
    /// The group.
    pub level: Label,
    /// The group that it is compared with.
    pub reference: Label,
    /// The difference, in logits. Positive means harder for `level`.
    pub size: Stat,
    /// Its standard error.
    pub se: Stat,
}

/// The sizes for one factor, item after item. If the refit fails they are unavailable, and a note says why.
pub(super) fn sizes(
    fit: &Fit,
    item: FacetId,
    factor: &TestedFactor,
    notes: &mut Vec<Note>,
    observer: &Observer,
) -> Result<Vec<DifSize>, Cancelled> {
    let refit = refit(fit, item, factor, observer);
    // A cancelled refit is not a failed one.
    observer.check()?;
    let refit = refit.map_err(|error| {
        notes.push(note!(Remark, "no_dif_sizes", "There are no sizes in logits for {factor}, because the refit with a term for each item and group failed: {error}.", factor = factor.name, error = error.to_string()));
        Reason::NotIdentified
    });
    let mut rows = Vec::new();
    for (position, label) in fit.ratings().facet(item).levels().iter().enumerate() {
        observer.check()?;
        rows.extend((1..factor.levels.len()).map(|level| {
            let found = refit
                .as_ref()
                .map_err(|&reason| reason)
                .and_then(|refit| contrast(refit, item, position, level));
            let (size, se) = found.unwrap_or_else(|reason| (reason.into(), reason.into()));
            let (level, reference) = (factor.levels[level].clone(), factor.levels[0].clone());
            DifSize { item: label.clone(), factor: factor.name.clone(), level, reference, size, se }
        }));
    }
    Ok(rows)
}

fn contrast(refit: &Fit, facet: FacetId, item: usize, level: usize) -> Result<(Stat, Stat), Reason> {
    refit.is_ready().then_some(()).ok_or(Reason::NotReady)?;
    // The terms sum to zero over the items, so the other items' mean lies on the far side of zero.
    let items = refit.layout().active_levels(facet).count() as f64;
    let mut sum = Vec::new();
    for (level, sign) in [(level, 1.0), (0, -1.0)] {
        let term = refit.layout().combination(Target::Interaction(item, level))?;
        sum.extend(
            term.into_iter().map(|(parameter, weight)| (parameter, sign * weight * items / (items - 1.0))),
        );
    }
    let size = sum.iter().map(|&(parameter, weight)| weight * refit.values()[parameter]).sum();
    Ok((
        Stat::or(size, Reason::NotIdentified),
        refit.covariance().map(|covariance| covariance.variance(&sum).sqrt()).into(),
    ))
}

/// The fit's model with the groups as a further facet, which interacts with the items in place of any other.
///
/// It has no covariates. The sizes are contrasts within persons, and a covariate may be confounded with the groups.
fn refit(
    fit: &Fit,
    item: FacetId,
    factor: &TestedFactor,
    observer: &Observer,
) -> Result<Fit, Box<dyn std::error::Error>> {
    let ratings = fit.ratings();
    let grouped = ratings.persons().codes().iter().map(|&person| factor.codes[person as usize]).enumerate();
    let (kept, groups): (Vec<usize>, Vec<u32>) =
        grouped.filter_map(|(rating, group)| Some((rating, group?))).unzip();
    let narrowed = |facet: &Facet| {
        Facet::new(
            facet.name(),
            facet.levels().to_vec(),
            kept.iter().map(|&rating| facet.codes()[rating]).collect(),
        )
    };
    let facets = ratings.facets().iter().map(narrowed).chain([Facet::new(
        &factor.name,
        factor.levels.clone(),
        groups,
    )]);
    let categories = kept.iter().map(|&rating| ratings.categories()[rating]).collect();
    let extended = Ratings::from_codes(
        narrowed(ratings.persons()),
        facets.collect(),
        Vec::new(),
        ratings.scale().clone(),
        categories,
    )?;

    let mut model = fit.model().clone().interaction(ratings.facet(item).name(), &factor.name);
    if fit.spec().is_random(item) {
        (model.method, model.rater_sd) = (Method::Fixed, None);
    }
    if !fit.spec().has_population() {
        // The abilities take up any difference between the groups.
        model.anchors = factor
            .levels
            .iter()
            .fold(model.anchors, |anchors, level| anchors.level(&factor.name, level, 0.0));
    }
    Ok(model.fit_observed(&extended, observer)?)
}
