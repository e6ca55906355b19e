//! The figures of a report.

use crate::{Drawing, Figure, FigureOptions, Metric, Sort, View};
use mfrm_report::{Appraisal, Digest};
use mfrm_table::{Table, spell_flags};
use rayon::prelude::*;

/// Each figure's file name, and the figure or why there is none.
pub struct Gallery(Vec<(&'static str, Result<Drawing, String>)>);

impl Gallery {
    pub fn new(digest: &Digest, appraisal: &Appraisal) -> Self {
        let plain = FigureOptions::default;
        let sorted = || FigureOptions { sort: Sort::Estimate, ..plain() };
        let view = |view| FigureOptions { view: Some(view), ..plain() };
        let raters = appraisal.fit.ratings().raters().name().to_string();
        let wanted = vec![
            ("raters", Figure::Raters, sorted()),
            ("raters_precision", Figure::Raters, view(View::Precision)),
            ("raters_distribution", Figure::Raters, view(View::Distribution)),
            ("persons", Figure::Persons, FigureOptions { reference: None, ..sorted() }),
            (
                "persons_precision",
                Figure::Persons,
                FigureOptions { show_labels: Some(false), ..view(View::Precision) },
            ),
            ("persons_distribution", Figure::Persons, view(View::Distribution)),
            ("measures", Figure::Measures, sorted()),
            ("bootstrap", Figure::Bootstrap, sorted()),
            ("fit", Figure::Fit, sorted()),
            ("fit_scatter", Figure::Fit, view(View::Scatter)),
            ("comparison", Figure::Comparison, plain()),
            ("comparison_difference", Figure::Comparison, view(View::Difference)),
            (
                "comparison_persons",
                Figure::Comparison,
                FigureOptions { metric: Metric::Person, ..view(View::Difference) },
            ),
            ("wright", Figure::Wright, plain()),
            ("pathway", Figure::Pathway, plain()),
            ("categories", Figure::Categories, plain()),
            ("information", Figure::Information, plain()),
            ("expected", Figure::Expected, plain()),
            ("expected_raters", Figure::Expected, FigureOptions { facets: vec![raters], ..plain() }),
            ("q3", Figure::Q3, plain()),
            ("components", Figure::Components, plain()),
            ("profile", Figure::Profile, plain()),
            ("interaction", Figure::Interaction, plain()),
            ("bias", Figure::Bias, plain()),
            ("dif", Figure::Dif, plain()),
            ("design", Figure::Design, plain()),
        ];
        let draw = |(name, figure, options): (_, Figure, FigureOptions)| match figure.draw(digest, &options) {
            Ok(drawing) if drawing.is_empty() => {
                (name, Err(drawing.omissions().unwrap_or("there is nothing to draw").into()))
            }
            drawn => (name, drawn.map_err(|error| spell_flags(&error.to_string()))),
        };
        Self(wanted.into_par_iter().map(draw).collect())
    }

    /// The figures that have something to show.
    pub fn drawn(&self) -> impl Iterator<Item = (&'static str, &Drawing)> {
        self.0.iter().filter_map(|(name, drawing)| Some((*name, drawing.as_ref().ok()?)))
    }

    /// Every figure with its words, or the reason for its absence.
    pub fn index(&self) -> Table {
        Table::of("index", &self.0)
            .column("figure", |row| row.0)
            .column("drawn", |row| row.1.is_ok())
            .column("title", |row| row.1.as_ref().ok().map(Drawing::title))
            .column("alt", |row| row.1.as_ref().ok().map(Drawing::alt))
            .column("reason", |row| row.1.as_ref().err())
            .finish()
    }
}
