//! Two models side by side.

use super::{Design, Groups, Metric, Source, View, chosen, members};
use crate::RenderError;
use crate::plot::{Axis, Chart, Layer, Mark, Panel, Panels, Ranges};
use crate::record::{Record, gathered, records, rows_of};
use mfrm_table::{Label, Table};

/// Where a metric's numbers are, and what they are called.
struct Compared {
    table: &'static str,
    /// What the columns `reference`, `comparison` and `difference` start with.
    prefix: &'static str,
    label: &'static str,
    unit: &'static str,
    quantity: &'static str,
    logits: bool,
}

pub fn comparison(source: Source) -> Result<Design, RenderError> {
    let (options, compared) = (source.options, Compared::of(source.options.metric));
    let groups = compared.groups(source)?;
    let [first, second, difference] =
        ["reference", "comparison", "difference"].map(|side| format!("{}{side}", compared.prefix));
    // A row with no difference has values that are not comparable.
    let pair = |row: Record| row.number(&difference).and(row.pair(&first, &second));
    let is_paired = source.view() == View::Paired;
    let is_named = options.show_labels.unwrap_or(compared.label == "level");
    let blank = Label::default();
    let point = |&row: &Record| {
        let (first, second) = pair(row)?;
        let label = if is_named { row.label(compared.label) } else { blank.clone() };
        Some((if is_paired { (first, second) } else { (first.midpoint(second), second - first) }, label))
    };
    let panel = |(title, rows): &(Label, Vec<Record>)| {
        let guide = if is_paired { Layer::Diagonal } else { Layer::Horizontal(0.0) };
        Panel::new(&**title, vec![guide, Layer::Points(rows.iter().filter_map(point).collect(), Mark::DOT)])
    };
    let mut models = rows_of(source.tables, "comparison_models").map(|row| row.text("label").to_owned());
    let [one, other] = ["Reference", "Comparison"].map(|side| models.next().unwrap_or(side.into()));
    let (quantity, unit) = (compared.quantity, if compared.logits { " (logits)" } else { "" });
    let (x, y, ranges, title, caption) = match is_paired {
        true => (
            one,
            other,
            Ranges::Equal,
            "under two models",
            "On the dashed line the two models agree.".to_owned(),
        ),
        false => {
            let caption = format!("The difference is “{other}” less “{one}”.");
            (
                "Mean of the two".into(),
                "Difference".into(),
                Ranges::Own,
                "under two models: the differences",
                caption,
            )
        }
    };
    let mut panels: Vec<Panel> =
        groups.iter().filter(|group| group.1.iter().any(|&row| pair(row).is_some())).map(panel).collect();
    if !is_paired && compared.logits {
        // Differences in the fourth decimal should not fill the panel.
        panels.iter_mut().for_each(|panel| panel.layers.push(Layer::Reach(0.05)));
    }
    let panels = Panels::new(Axis::new(x + unit), Axis::new(y + unit), ranges, panels);
    let rows = members(&groups);
    let mut data = Table::of("display_data", &rows);
    for column in ["facet", compared.label, "score"]
        .into_iter()
        .filter(|column| rows.first().is_some_and(|row| row.table.column(column).is_some()))
    {
        data = data.column(column, |row| row.cell(column).clone());
    }
    let data = data
        .column("reference", |row| row.cell(&first).clone())
        .column("comparison", |row| row.cell(&second).clone())
        .column("difference", |row| row.cell(&difference).clone())
        .column("included", |&row| pair(row).is_some())
        .column("reason", |&row| {
            pair(row).is_none().then(|| row.reason(&difference).unwrap_or("no difference".into()))
        });
    Ok(Design {
        title: format!("{quantity} {title}"),
        caption: format!(
            "{caption}{}",
            if compared.logits { " Each model's values are centred first." } else { "" }
        ),
        caution: "The differences are descriptive, and prefer neither model.",
        chart: Chart::Panels(Panels { labels: options.show_labels, ..panels }),
        legend: Vec::new(),
        data: data.finish(),
        unit: compared.unit,
    })
}

impl Compared {
    fn of(metric: Metric) -> Self {
        let of = |table, prefix, label, unit, quantity| Self {
            table,
            prefix,
            label,
            unit,
            quantity,
            logits: false,
        };
        match metric {
            Metric::Effects => {
                Self { logits: true, ..of("comparison_effects", "", "level", "level", "Measures") }
            }
            Metric::Person => {
                Self { logits: true, ..of("comparison_persons", "", "person", "person", "Persons' measures") }
            }
            Metric::ExpectedScore => of(
                "comparison_response_rows",
                "expected_score_",
                "row_reference",
                "rating",
                "Expected scores",
            ),
            Metric::Variance => {
                of("comparison_response_rows", "variance_", "row_reference", "rating", "Predictive variances")
            }
            Metric::Infit => of("comparison_responses", "infit_", "level", "level", "Infit"),
            Metric::Outfit => of("comparison_responses", "outfit_", "level", "level", "Outfit"),
            Metric::Probability => {
                of("comparison_response_probabilities", "", "row_reference", "point", "Probabilities")
            }
        }
    }

    fn groups<'a>(&self, source: Source<'a>) -> Result<Groups<'a>, RenderError> {
        let options = source.options;
        let needs = match options.metric {
            Metric::Effects => "the result of `mfrm compare`",
            Metric::Person => "the result of `mfrm compare` with the scores of both fits",
            Metric::Infit | Metric::Outfit => {
                "the result of `mfrm compare` with the diagnostics of both fits"
            }
            _ => "the result of `mfrm compare` with diagnostics saved with --table residuals,probabilities",
        };
        let rows = records(source.table(self.table, needs)?);
        if matches!(options.metric, Metric::ExpectedScore | Metric::Variance) && options.facets.is_empty() {
            return Ok(vec![(Label::default(), rows.collect())]);
        } else if options.metric != Metric::Probability {
            return source.facets(rows, |facet| facet.is_empty() || facet != source.setting("person"));
        }
        let scores = chosen(gathered(rows, "score"), options.category.as_slice(), "score", |score| {
            score.replace('−', "-")
        })?;
        Ok(scores.into_iter().map(|(score, rows)| (format!("Score {score}").into(), rows)).collect())
    }
}
