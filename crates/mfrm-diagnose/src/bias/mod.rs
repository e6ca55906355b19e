//! Whether the levels of one facet treat the levels of another alike.

mod group;

use crate::grouping::Grouping;
use crate::selection::Selection;
use crate::{Basis, DiagnoseError, Residuals};
use group::{Group, Member};
use mfrm_design::{Disguise, text::natural_order};
use mfrm_estimate::Fit;
use mfrm_table::{Cancelled, Label, Observer, Reason, Stat, Table, Tables};
use serde::{Deserialize, Serialize};

/// Contrasts grow with the square of the second side's levels.
const MOST_CONTRASTS: usize = 200_000;

/// The residual bias of each pair of levels that share a rating, with every estimate held.
///
/// This is a screen. Its t statistics ignore that the estimates came from the same ratings, so they have no p-values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bias {
    /// The fingerprint of the fit.
    pub fit_id: String,
    /// The names of the two columns.
    pub between: [Label; 2],
    /// Which of them holds the persons, if either does.
    person_side: Option<usize>,
    cautions: Vec<mfrm_table::Note>,
    /// The pairs, in the order of the first column's levels.
    pub terms: Vec<BiasTerm>,
}

/// The ratings that two levels share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BiasTerm {
    /// The level of the first column.
    pub first: Label,
    /// The level of the second.
    pub second: Label,
    /// The number of ratings.
    pub count: usize,
    /// The sum of their scores.
    pub observed: f64,
    /// The sum of their expected scores.
    pub expected: f64,
    /// The shift in logits that makes those equal. Positive means scored higher than expected.
    pub bias: Stat,
    /// Its standard error.
    pub se: Stat,
    /// The infit that is left after the shift.
    pub infit: Stat,
    /// The outfit that is left.
    pub outfit: Stat,
    /// Whether every score is at one end of the scale, so that the total was moved 0.3 categories inward.
    pub extreme: bool,
}

/// Two terms of one level of the first column, compared by Welch's t.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BiasContrast<'a> {
    /// The two terms.
    pub terms: [&'a BiasTerm; 2],
    /// The first bias less the second.
    pub contrast: Stat,
    /// Its standard error.
    pub se: Stat,
    /// Welch's degrees of freedom.
    pub df: Stat,
}

impl Bias {
    /// The bias between two facets, or between a facet and the persons or a person factor.
    ///
    /// # Errors
    /// A name is unknown, both name one column, or neither names a facet.
    pub fn new(fit: &Fit, first: &str, second: &str) -> Result<Self, DiagnoseError> {
        Self::new_observed(fit, first, second, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the measuring, then the stage `bias`.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        first: &str,
        second: &str,
        observer: &Observer,
    ) -> Result<Self, DiagnoseError> {
        let ratings = fit.ratings();
        let sides = [Grouping::find(ratings, first)?, Grouping::find(ratings, second)?];
        let between = sides.map(|side| side.name(ratings).clone());
        if sides[0] == sides[1] || !sides.iter().any(|side| matches!(side, Grouping::Facet(_))) {
            let [first, second] = between;
            return Err(DiagnoseError::NotAPair { first, second });
        }
        let (residuals, everything) = (Residuals::new_observed(fit, observer)?, Selection::default());
        let member = |rating: usize| {
            let [first, second] = sides.map(|side| side.level_of(ratings, rating));
            Some(Member { levels: [first? as u32, second? as u32], rating: rating as u32, shift: 0.0 })
        };
        let mut members: Vec<Member> =
            residuals.counted(&everything).filter_map(|own| member(own.rating)).collect();
        let mut group = Group::new(&residuals);
        // Only joint estimates leave each level a total residual of zero. Shrunken measures leave an able
        // group a positive one, which would show as bias in every rater.
        let absorbed: &[usize] = match (residuals.basis(), sides[0]) {
            (Basis::PlugIn, _) => &[],
            (_, Grouping::Facet(_)) => &[0, 1],
            _ => &[1, 0],
        };
        let stage = observer.stage("bias", Some(((absorbed.len() + 1) * members.len()) as u64));
        absorbed.iter().try_for_each(|&side| group.absorb(&mut members, side, &stage))?;
        members.sort_unstable_by_key(|member| (member.levels, member.rating));
        let term = |members: &[Member]| {
            group.load(members);
            let labels =
                [0, 1].map(|side| sides[side].levels(ratings)[members[0].levels[side] as usize].clone());
            let term = group.term(labels);
            stage.advance(members.len() as u64).map(|()| term)
        };
        let terms =
            members.chunk_by(|a, b| a.levels == b.levels).map(term).collect::<Result<_, Cancelled>>()?;
        let person_side = sides.iter().position(|&side| side == Grouping::Persons);
        Ok(Self { fit_id: fit.id().into(), between, person_side, cautions: fit.cautions(), terms })
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// The sum of the squared t statistics.
    pub fn chi_square(&self) -> f64 {
        self.terms.iter().filter_map(|term| term.t().value()).map(|t| t * t).sum()
    }

    /// Within each level of the first column, every pair of levels of the second; unless there are over 200,000.
    pub fn contrasts(&self) -> Option<Vec<BiasContrast<'_>>> {
        let groups = || self.terms.chunk_by(|a, b| a.first == b.first);
        let count: usize = groups().map(|terms| terms.len() * (terms.len() - 1) / 2).sum();
        let pairs = groups().flat_map(|terms| {
            (0..terms.len())
                .flat_map(move |one| terms[one + 1..].iter().map(move |other| [&terms[one], other]))
        });
        (count <= MOST_CONTRASTS).then(|| pairs.map(BiasContrast::new).collect())
    }

    /// Every person who is named.
    pub fn person_labels(&self) -> impl Iterator<Item = &Label> {
        self.terms.iter().filter_map(|term| Some([&term.first, &term.second][self.person_side?]))
    }

    /// Renames the persons, and puts them in their new order.
    pub fn disguise(&mut self, disguise: &Disguise) {
        let Some(side) = self.person_side else { return };
        self.terms
            .iter_mut()
            .for_each(|term| disguise.rename(if side == 0 { &mut term.first } else { &mut term.second }));
        self.terms.sort_by(|a, b| {
            natural_order(&a.first, &b.first).then_with(|| natural_order(&a.second, &b.second))
        });
    }

    /// `bias`, `bias_summary` and `bias_contrasts`, and the notes.
    pub fn tables(&self) -> Tables {
        let summary = Table::of("bias_summary", &[self])
            .column("first", |bias| &bias.between[0])
            .column("second", |bias| &bias.between[1])
            .column("chi_square", |bias| bias.chi_square())
            .column("df", |bias| bias.terms.len())
            .finish();
        let mut tables =
            Tables { tables: vec![terms_table(&self.terms), summary], notes: self.cautions.clone() };
        tables.note("Positive bias means scored higher than expected. This is a screen with no p-values: among many pairs, some t will pass 2 by chance.");
        match self.contrasts() {
            Some(contrasts) => tables.insert(contrasts_table(&contrasts)),
            None => tables.note("There would be over 200,000 contrasts, so bias_contrasts is left out. Name the column with fewer levels second."),
        }
        tables
    }
}

impl BiasTerm {
    /// The bias over its standard error.
    pub fn t(&self) -> Stat {
        self.bias.zip(self.se, |bias, se| bias / se)
    }
}

impl<'a> BiasContrast<'a> {
    /// The contrast over its standard error.
    pub fn t(&self) -> Stat {
        self.contrast.zip(self.se, |contrast, se| contrast / se)
    }

    fn new(terms @ [one, other]: [&'a BiasTerm; 2]) -> Self {
        let part = |se: f64, term: &BiasTerm| se.powi(4) / (term.count as f64 - 1.0);
        let df = match one.count.min(other.count) {
            1 => Reason::TooFewRatings { found: 1, needed: 2 }.into(),
            _ => one.se.zip(other.se, |a, b| (a * a + b * b).powi(2) / (part(a, one) + part(b, other))),
        };
        Self {
            terms,
            contrast: one.bias.zip(other.bias, |a, b| a - b),
            se: one.se.zip(other.se, f64::hypot),
            df,
        }
    }
}

fn terms_table(terms: &[BiasTerm]) -> Table {
    Table::of("bias", terms)
        .column("first", |row| &row.first)
        .column("second", |row| &row.second)
        .column("count", |row| row.count)
        .column("observed", |row| row.observed)
        .column("expected", |row| row.expected)
        .column("bias", |row| row.bias)
        .column("se", |row| row.se)
        .column("t", BiasTerm::t)
        .column("infit", |row| row.infit)
        .column("outfit", |row| row.outfit)
        .column("extreme", |row| row.extreme)
        .finish()
}

fn contrasts_table(contrasts: &[BiasContrast]) -> Table {
    Table::of("bias_contrasts", contrasts)
        .column("level", |row| &row.terms[0].first)
        .column("first", |row| &row.terms[0].second)
        .column("second", |row| &row.terms[1].second)
        .column("contrast", |row| row.contrast)
        .column("se", |row| row.se)
        .column("t", BiasContrast::t)
        .column("df", |row| row.df)
        .finish()
}
