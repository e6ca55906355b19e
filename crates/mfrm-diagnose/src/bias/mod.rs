//! Whether the levels of one facet treat the levels of another alike.

mod shift;
mod terms;

pub use terms::{BiasContrast, BiasTerm};

use crate::grouping::Grouping;
use crate::selection::Selection;
use crate::{Basis, DiagnoseError, Residuals};
use mfrm_design::{Disguise, text::natural_order};
use mfrm_estimate::Fit;
use mfrm_table::{Cancelled, Label, Observer, Table, Tables, note};
use serde::{Deserialize, Serialize};
use shift::{Member, SharedShift};
use terms::{contrasts_table, terms_table};

/// Contrasts grow with the square of the second side's levels.
const MOST_CONTRASTS: usize = 200_000;

/// The residual bias of each pair of levels that share a rating, with every estimate held.
///
/// Where the fit has halo, a bias is told from it only by recurring, and its standard error allows for that.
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
        let mut shift = SharedShift::new(&residuals);
        // Only joint estimates leave each level a total residual of zero. Shrunken measures leave an able
        // group a positive one, which would show as bias in every rater.
        let absorbed: &[usize] = match (residuals.basis(), sides[0]) {
            (Basis::PlugIn, _) => &[],
            (_, Grouping::Facet(_)) => &[0, 1],
            _ => &[1, 0],
        };
        let stage = observer.stage("bias", Some(((absorbed.len() + 1) * members.len()) as u64));
        absorbed.iter().try_for_each(|&side| shift.absorb(&mut members, side, &stage))?;
        members.sort_unstable_by_key(|member| (member.levels, member.rating));
        let term = |members: &[Member]| {
            shift.load(members);
            let labels =
                [0, 1].map(|side| sides[side].levels(ratings)[members[0].levels[side] as usize].clone());
            let term = shift.term(members, labels);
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
        tables.note(note!(Advice, "bias_screen", "Positive bias means scored higher than expected. This is a screen with no p-values: among many pairs, some t will pass 2 by chance."));
        match self.contrasts() {
            Some(contrasts) => tables.insert(contrasts_table(&contrasts)),
            None => tables.note(note!(Remark, "too_many_contrasts", "There would be over 200,000 contrasts, so bias_contrasts is left out. Name the column with fewer levels second.", limit = MOST_CONTRASTS)),
        }
        tables
    }
}
