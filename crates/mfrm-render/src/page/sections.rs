//! The report's other sections of results. Each shows what there is, and leaves out the rest.

use super::contents::{Contents, listed};
use super::document::{Block, Section};
use super::listing::Show::{Number, Percent, Plain, Probability};
use super::surprises;
use crate::format::{capitalised, counted, grouped, interval_name};
use mfrm_report::Part;
use mfrm_table::Cell;

impl Contents<'_> {
    pub fn scale(&self) -> Section<'_> {
        let (fit, scale) = (&self.appraisal.fit, self.ratings().scale());
        let intervals = self.results().intervals().into_iter().flat_map(|own| &own.measures);
        let mut levels: Vec<_> = fit.measures().into_iter().zip(intervals.map(|row| row.interval)).collect();
        levels.retain(|row| row.0.facet != *self.ratings().raters().name());
        let owner = &capitalised(self.appraisal.settings.partial_credit.as_deref().unwrap_or_default());
        let categories = self.results().diagnosis().and_then(|diagnosis| {
            listed("Use of the scale", "categories", &diagnosis.categories)
                .column(owner, Plain, |row| row.scale.as_ref())
                .column("Score", Plain, |row| scale.cell(row.category))
                .column("Ratings", Plain, |row| row.count)
                .column("Share", Percent, |row| row.share)
                .column("Mean measure", Number, |row| row.average_measure)
                .column("Expected", Number, |row| row.expected_measure)
                .column("Step into it", Number, |row| row.step)
                .column("Standard error", Number, |row| row.step_se)
                .block("The mean measure should rise with the score, and so should the steps.")
        });
        let steps = || {
            listed("Steps", "steps", &fit.steps())
                .column(owner, Plain, |row| row.scale.as_ref())
                .column("Into score", Plain, |row| scale.cell(row.category))
                .column("Step", Number, |row| row.estimate)
                .column("Standard error", Number, |row| row.se)
                .block("")
        };
        let blocks = [
            self.figure("wright"),
            self.caution_on("wright"),
            self.figure("measures"),
            listed("Measures of the fixed facets", "measures", &levels)
                .column("Facet", Plain, |row| &row.0.facet)
                .column("Level", Plain, |row| &row.0.level)
                .column("Difficulty", Number, |row| row.0.estimate)
                .column("Standard error", Number, |row| row.0.se)
                .range(&interval_name(self.appraisal.level), |row| [row.1.lower, row.1.upper])
                .column("Displacement", Number, |row| fit.displacement(row.0.target))
                .block(""),
            self.figure("categories"),
            categories.or_else(steps),
            self.figure("information"),
        ];
        Section::new("scale", "Scale and tasks", blocks)
    }

    pub fn model_fit(&self) -> Section<'_> {
        let Some(diagnosis) = self.results().diagnosis() else {
            return Section::new("fit", "Fit of the model", []);
        };
        let unexpected = listed("Most unexpected ratings", "unexpected", &diagnosis.unexpected)
            .column("Person", Plain, |row| &row.person)
            .column("Rater", Plain, |row| row.levels.first());
        let share = format!(
            "{} of {} lie far from what the model expects.",
            grouped(diagnosis.unexpected.len()),
            counted(self.ratings().len(), "rating")
        );
        let blocks = [
            self.figure("expected"),
            self.figure("expected_raters"),
            self.figure("fit"),
            self.figure("pathway"),
            listed("Reliability", "separation", &diagnosis.separation)
                .column("Facet", Plain, |row| &row.facet)
                .column("Levels", Plain, |row| row.levels)
                .column("Reliability", Number, |row| row.reliability)
                .column("Separation", Number, |row| row.separation())
                .column("Strata", Number, |row| row.strata())
                .block(""),
            self.cautions(Part::Diagnostics),
            surprises::columns(unexpected, diagnosis).block(&share),
            self.figure("q3"),
            self.caution_on("q3"),
            self.figure("components"),
            self.caution_on("components"),
        ];
        Section::new("fit", "Fit of the model", blocks)
    }

    pub fn fairness(&self) -> Section<'_> {
        let test = self.results().analysis().and_then(|analysis| analysis.interaction_test());
        let dif = self.results().dif().and_then(|dif| {
            let spread_of = dif.spread_of();
            let mut tests: Vec<_> = dif.rows.iter().map(|row| (row, spread_of(row))).collect();
            tests.sort_by_key(|row| row.0.significant != Some(true));
            listed("Tests of differential item functioning", "dif", &tests)
                .column("Item", Plain, |row| &row.0.item)
                .column("Term", Plain, |row| &row.0.term)
                .column("F", Number, |row| row.0.f)
                .column("Adjusted p", Probability, |row| row.0.p_adjusted)
                .column("Bootstrap p", Probability, |row| row.0.p_familywise)
                .column("Flagged", Plain, |row| row.0.significant)
                .column("Size in logits", Number, |row| {
                    Some(row.1.clone()?.map_or_else(Cell::from, |own| own.0.into()))
                })
                .column("Harder for", Plain, |row| Some(row.1.clone()?.ok()?.1))
                .block("A term with the class interval (ci) tests whether the gap changes with ability.")
        });
        let blocks = [
            self.figure("interaction"),
            listed("Test of the whole interaction", "interaction_test", test.as_slice())
                .column("Wald", Number, |test| test.wald)
                .column("F", Number, |test| test.f)
                .column("df", Plain, |test| test.df)
                .column("Error df", Plain, |test| test.df2)
                .column("p", Probability, |test| test.p)
                .block(""),
            self.figure("bias"),
            self.cautions(Part::Bias),
            self.figure("dif"),
            dif,
            self.cautions(Part::Dif),
        ];
        Section::new("bias", "Interactions and bias", blocks)
    }

    pub fn sensitivity(&self) -> Section<'_> {
        let refits = self.results().bootstrap().map(|own| {
            Block::Paragraph(format!(
                "The bootstrap made {}, of which {} passed their checks.",
                counted(own.trials().len(), "refit"),
                grouped(own.trials().iter().filter(|trial| trial.is_ready()).count())
            ))
        });
        let blocks = [
            self.figure("profile"),
            self.cautions(Part::Profile),
            self.figure("comparison"),
            self.figure("comparison_persons"),
            self.cautions(Part::Comparison),
            refits,
            self.figure("bootstrap"),
            self.cautions(Part::Bootstrap),
        ];
        Section::new("sensitivity", "Sensitivity", blocks)
    }

    pub fn design(&self) -> Section<'_> {
        let (ratings, levels) = (self.ratings(), self.appraisal.design.workload.iter());
        let raters: Vec<_> = levels.filter(|row| row.facet == *ratings.raters().name()).collect();
        let workload = listed("Workload", "workload", &raters)
            .column("Rater", Plain, |row| &row.level)
            .column("Persons", Plain, |row| row.persons)
            .column("Ratings", Plain, |row| row.ratings)
            .column("Without a score", Plain, |row| (!ratings.omitted().is_empty()).then_some(row.omitted))
            .column("Mean score", Number, |row| row.mean_score)
            .column("Lowest", Plain, |row| row.lowest)
            .column("Highest", Plain, |row| row.highest);
        Section::new("design", "Design", [self.figure("design"), workload.block("")])
    }
}
