//! Labelled columns: the persons, the raters, further facets, and person factors.

use crate::text::{fold, natural_order};
use mfrm_table::Label;
use serde::{Deserialize, Serialize};

/// The position of a facet among [`Ratings::facets`](crate::Ratings::facets).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FacetId(pub usize);

impl FacetId {
    /// The raters, who are always the first facet.
    pub const RATER: Self = Self(0);

    /// The facet of that name among `names`, whatever its case or padding. `rater` always names the raters.
    pub fn find<'a>(mut names: impl Iterator<Item = &'a Label>, name: &str) -> Option<Self> {
        let name = fold(name);
        names.position(|own| fold(own) == name).map(Self).or((name == "rater").then_some(Self::RATER))
    }
}

/// A column of labels: its distinct levels in natural order, and the level of each scored rating.
///
/// A level may have no scored rating, when all its rows were omitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facet {
    pub(crate) name: Label,
    pub(crate) levels: Vec<Label>,
    pub(crate) codes: Vec<u32>,
}

/// An attribute of persons, such as a first language or a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factor {
    pub(crate) name: Label,
    pub(crate) levels: Vec<Label>,
    pub(crate) codes: Vec<Option<u32>>,
}

impl Facet {
    /// A column in which rating `i` has the label `levels[codes[i]]`.
    pub fn new(name: &str, levels: Vec<Label>, codes: Vec<u32>) -> Self {
        Self { name: name.into(), levels, codes }
    }

    /// The column's name.
    pub fn name(&self) -> &Label {
        &self.name
    }

    /// The distinct labels, in natural order (R2 before R10).
    pub fn levels(&self) -> &[Label] {
        &self.levels
    }

    /// For each scored rating, its position in [`levels`](Self::levels).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The position of the level with exactly this label.
    pub fn level(&self, label: &str) -> Option<usize> {
        // Levels given to `new` may be in any order, so a miss is confirmed by a plain search.
        let found = self.levels.binary_search_by(|level| natural_order(level, label)).ok();
        found.or_else(|| self.levels.iter().position(|level| &**level == label))
    }
}

impl Factor {
    /// A factor in which person `p` has the label `levels[codes[p]]`, or none.
    pub fn new(name: &str, levels: Vec<Label>, codes: Vec<Option<u32>>) -> Self {
        Self { name: name.into(), levels, codes }
    }

    /// The column's name.
    pub fn name(&self) -> &Label {
        &self.name
    }

    /// The distinct labels, in natural order.
    pub fn levels(&self) -> &[Label] {
        &self.levels
    }

    /// A person's label, if they have one.
    pub fn label_of(&self, person: usize) -> Option<&Label> {
        self.codes[person].map(|code| &self.levels[code as usize])
    }

    /// For each person, the position of their label in [`levels`](Self::levels), if they have one.
    pub fn codes(&self) -> &[Option<u32>] {
        &self.codes
    }
}
