//! What a figure is drawn from, and the choice of its rows.

use super::options::{FigureOptions, View};
use crate::RenderError;
use crate::format::list_up_to;
use crate::groups::{Groups, gathered, members};
use mfrm_design::text::{fold, quote};
use mfrm_report::{Appraisal, Digest, Results};
use mfrm_score::PersonScore;
use mfrm_table::Label;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub figure: &'static str,
    pub digest: &'a Digest,
    pub options: &'a FigureOptions,
}

impl<'a> Source<'a> {
    pub fn results(self) -> &'a Results {
        self.digest.results()
    }

    /// What was found, or an error that says which result has it.
    pub fn need<T>(self, found: Option<T>, needs: &'static str) -> Result<T, RenderError> {
        found.ok_or(RenderError::Lacking { figure: self.figure, needs })
    }

    pub fn appraisal(self) -> Result<&'a Appraisal, RenderError> {
        self.need(self.digest.appraisal(), "a fit")
    }

    pub fn view(self) -> View {
        self.options.view.unwrap_or(View::Interval)
    }

    pub fn is_singled_out(self, rater: &str) -> bool {
        self.digest.appraisal().is_some_and(|appraisal| appraisal.is_singled_out(rater))
    }

    /// The name of the persons' column, if there is a fit.
    pub fn person_column(self) -> Option<&'a str> {
        self.digest.appraisal().map(|own| &**own.fit.ratings().persons().name())
    }

    /// The name of the raters' column, if there is a fit.
    pub fn rater_column(self) -> Option<&'a str> {
        self.digest.appraisal().map(|own| &**own.fit.ratings().raters().name())
    }

    /// The persons who were asked for, or else all.
    pub fn persons(self, needs: &'static str) -> Result<Vec<&'a PersonScore>, RenderError> {
        let all = &self.need(self.results().scores(), needs)?.persons;
        if self.options.persons.is_empty() {
            return Ok(all.iter().collect());
        }
        let each = gathered(all, |row| row.person.clone());
        Ok(members(&chosen(each, &self.options.persons, "person", str::to_owned)?))
    }

    /// Rows by facet: the facets that were asked for, or else those that `by_default` accepts.
    pub fn facets<Row: Clone>(
        self,
        rows: impl IntoIterator<Item = Row>,
        facet: impl Fn(&Row) -> Label,
        by_default: impl Fn(&str) -> bool,
    ) -> Result<Groups<Row>, RenderError> {
        let mut groups = gathered(rows, facet);
        if self.options.facets.is_empty() {
            groups.retain(|group| by_default(&group.0));
            return Ok(groups);
        }
        let real = |name: &String| {
            let column = match fold(name).as_str() {
                role if groups.iter().any(|group| fold(&group.0) == role) => None,
                "rater" => self.rater_column(),
                "person" => self.person_column(),
                _ => None,
            };
            column.unwrap_or(name).to_owned()
        };
        let names: Vec<String> = self.options.facets.iter().map(real).collect();
        chosen(groups, &names, "facet", fold)
    }
}

/// The groups with these names, in the order given. Names are compared by their `key`.
pub fn chosen<Row: Clone>(
    groups: Groups<Row>,
    names: &[String],
    kind: &'static str,
    key: impl Fn(&str) -> String,
) -> Result<Groups<Row>, RenderError> {
    if names.is_empty() {
        return Ok(groups);
    }
    let keys: Vec<String> = groups.iter().map(|group| key(&group.0)).collect();
    let find = |name: &String| {
        let wanted = key(name);
        keys.iter().position(|key| *key == wanted).map(|position| groups[position].clone()).ok_or_else(|| {
            let known = groups.iter().filter(|group| !group.0.is_empty()).map(|group| quote(&group.0));
            let known = Some(list_up_to(8, known)).filter(|known| !known.is_empty()).unwrap_or("none".into());
            RenderError::NoSuchLabel { kind, name: quote(name), known }
        })
    };
    names.iter().map(find).collect()
}
