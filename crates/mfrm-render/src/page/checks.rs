//! The report's closing sections: checks, methods and files.

use super::answers::LEADING_NOTES;
use super::contents::Contents;
use super::document::{Block, Section};
use super::methods;
use super::wording::{notes, part_name};
use crate::format::{capitalised, counted, list_up_to, short};
use mfrm_report::{Availability, IntervalBasis, Part};
use mfrm_table::Stat;

type Term = (String, Option<String>, String);

impl Contents<'_> {
    pub fn checks(&self) -> Section<'_> {
        let limits = "These checks show that the calculation is right. They cannot show that the model suits the ratings, or that persons were assigned to raters without regard to their ability.";
        let absent = self.appraisal.sections.iter().filter(|row| row.1 == Availability::NotComputed);
        let absent: Vec<&str> = absent.map(|row| part_name(row.0)).collect();
        let remarks = notes(self.digest, Part::Fit).skip(LEADING_NOTES).chain(self.failures());
        let mut blocks = vec![Block::Terms(self.numerical_checks()), Block::Paragraph(limits.into())];
        blocks.extend(remarks.map(Block::Caution));
        blocks
            .extend((!absent.is_empty()).then(|| {
                Block::Paragraph(format!("Not part of this analysis: {}.", list_up_to(9, &absent)))
            }));
        let meaning = |row: &IntervalBasis| {
            let term = format!("{} ({}%)", row.target, short(100.0 * row.level.get(), 3));
            (term, None, format!("{} {}", row.interval, row.limitation))
        };
        let meanings: Vec<Term> = self.appraisal.interval_basis.iter().map(meaning).collect();
        if !meanings.is_empty() {
            blocks.extend([Block::Heading("What each interval means"), Block::Terms(meanings)]);
        }
        Section { id: "checks", title: "Checks", blocks }
    }

    pub fn methods(&self) -> Section<'_> {
        let paragraph = methods::paragraph(self.results(), self.appraisal);
        Section { id: "methods", title: "Methods", blocks: vec![Block::Paragraph(paragraph)] }
    }

    pub fn files(&self, rebuild: Option<&str>) -> Section<'_> {
        let file = |name: &str, holds: &str| (name.to_owned(), Some(name.to_owned()), holds.to_owned());
        let files = vec![
            file(
                "tables.xlsx",
                "Every table, at full precision. The folder named tables has each as a CSV file.",
            ),
            file("report.md", "This report as Markdown."),
            file(
                "fit.json",
                "The saved fit, for other mfrm commands. The other saved results are in the folder named results.",
            ),
            file("manifest.csv", "A list of every file."),
        ];
        let link = |(name, drawing): (&str, &crate::Drawing)| {
            (drawing.title().to_owned(), format!("figures/{name}.svg"))
        };
        let blocks = [
            Some(Block::Terms(files)),
            rebuild.map(|_| {
                Block::Paragraph(
                    "In this folder, this command rebuilds the report without fitting anything:".into(),
                )
            }),
            rebuild.map(|command| Block::Command(command.into())),
            Some(Block::Heading("All figures")),
            Some(Block::Links(self.gallery.drawn().map(link).collect())),
        ];
        Section::new("files", "Files", blocks)
    }

    fn numerical_checks(&self) -> Vec<Term> {
        let checks = self.appraisal.fit.checks();
        let verdict = |has_passed: bool| if has_passed { "Passed" } else { "Failed" };
        let size = |stat: Stat| {
            stat.value().map(|value| if value < 1e-9 { "under 1e-9".into() } else { format!("{value:.0e}") })
        };
        let links = match self.appraisal.design.subsets.len() {
            ..=1 => "Passed: common persons link all the raters.".into(),
            subsets => format!(
                "The raters form {} that share no person, and are linked by anchors or by assumption.",
                counted(subsets, "subset")
            ),
        };
        let terms = [
            ("links", Some(links)),
            (
                "convergence",
                Some(match size(checks.max_gradient) {
                    Some(gradient) => {
                        format!("{}: the largest gradient is {gradient}.", verdict(checks.has_converged()))
                    }
                    None => "Failed: the gradient is not finite.".into(),
                }),
            ),
            (
                "integration",
                size(checks.log_likelihood_difference).map(|change| {
                    format!(
                        "{}: a finer grid changes the log-likelihood by {change}.",
                        verdict(checks.person_quadrature_stable())
                    )
                }),
            ),
            (
                "identification",
                Some(match checks.information_positive {
                    true => "Passed: the ratings hold information on every parameter.".into(),
                    false => "Failed: the ratings hold too little information on some parameter.".into(),
                }),
            ),
        ];
        terms.into_iter().filter_map(|(term, text)| Some((capitalised(term), None, text?))).collect()
    }
}
