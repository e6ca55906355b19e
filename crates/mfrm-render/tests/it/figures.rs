//! What figures show, and what their options do.

use crate::{EXAMPLE, texts};
use mfrm_design::{Columns, Missing};
use mfrm_estimate::Model;
use mfrm_inference::Bootstrap;
use mfrm_render::{Drawing, Figure, FigureOptions, Metric, Palette, RenderError, Sort, View};
use mfrm_report::{Digest, Results, Saved};
use mfrm_simulate::{Design, Simulation};
use mfrm_table::{Cell, Limit, Reason, Stat};

fn alone(result: impl Into<Saved>) -> Digest {
    Results::new([result.into()]).unwrap().tables()
}

/// Wide has the widest finite interval, Open an unbounded one, and Absent no estimate.
fn four_raters(labels: [&str; 4]) -> Digest {
    let rows = [
        (1.0, -1.0, 3.0),
        (f64::NAN, f64::NAN, f64::NAN),
        (0.5, f64::NEG_INFINITY, f64::INFINITY),
        (-1.0, -1.5, -0.5),
    ];
    let mut intervals = EXAMPLE.results().intervals().unwrap().clone();
    intervals.raters.truncate(4);
    for ((row, label), (estimate, lower, upper)) in intervals.raters.iter_mut().zip(labels).zip(rows) {
        (row.rater, row.interval.estimate) = (label.into(), Stat::or(estimate, Reason::ExtremeScore));
        (row.interval.lower, row.interval.upper) = (Limit::new(lower), Limit::new(upper));
    }
    alone(intervals)
}

const LABELS: [&str; 4] = ["Wide", "Absent", "Open", "Narrow"];

fn try_draw(
    figure: Figure,
    tables: &Digest,
    set: impl Fn(&mut FigureOptions),
) -> Result<Drawing, RenderError> {
    let mut options = FigureOptions::default();
    set(&mut options);
    figure.draw(tables, &options)
}

fn raters(set: impl Fn(&mut FigureOptions)) -> Drawing {
    try_draw(Figure::Raters, &four_raters(LABELS), set).unwrap()
}

#[test]
fn rows_are_sorted_with_missing_ones_last_and_the_data_keeps_its_order() {
    let cases = [
        (Sort::Input, LABELS),
        (Sort::Estimate, ["Narrow", "Open", "Wide", "Absent"]),
        (Sort::Uncertainty, ["Narrow", "Wide", "Open", "Absent"]),
    ];
    for (sort, expected) in cases {
        let drawing = raters(|options| options.sort = sort);
        let svg = drawing.svg();
        assert!(expected.map(|label| svg.find(&format!(">{label}<")).unwrap()).is_sorted(), "{sort:?}");
        assert_eq!(texts(drawing.data(), "label"), LABELS);
    }
}

#[test]
fn omitted_rows_stay_in_the_data_with_their_reasons() {
    let drawing = raters(|options| options.view = Some(View::Precision));
    assert_eq!(texts(drawing.data(), "reason"), ["", "no estimate", "no finite interval", ""]);
    assert_eq!(drawing.data().cell(0, "width"), Some(&Cell::Number(4.0)));
    assert!(drawing.alt().contains("Shows 2 of 4 raters") && drawing.alt().contains("precision"));
}

#[test]
fn an_infinite_limit_is_an_arrow_and_the_normal_interval_can_be_left_out() {
    // Among nineteen refits, one without standard errors leaves both limits of all eight raters unbounded.
    let mut saved = serde_json::to_value(EXAMPLE.results().bootstrap()).unwrap();
    saved["trials"][0]["prediction_ses"] = serde_json::json!([]);
    let tables = alone(serde_json::from_value::<Bootstrap>(saved).unwrap());
    let svg =
        |show| try_draw(Figure::Bootstrap, &tables, |options| options.show_normal = show).unwrap().svg();
    // Two for each rater, and one in the legend.
    assert_eq!(svg(true).matches(r#"class="arrow""#).count(), 17);
    assert!(svg(true).contains("Normal interval") && !svg(false).contains("Normal interval"));
}

#[test]
fn a_person_without_ratings_is_an_open_circle_and_no_part_of_the_distribution() {
    let file = "person,rater,score\nAna,Kim,2\nAna,Lee,1\nBen,Kim,\nCy,Kim,0\nCy,Lee,1\nDi,Kim,2\nDi,Lee,0\n";
    let ratings = mfrm_io::read_from(file.as_bytes(), &Columns::default().missing(Missing::Omit)).unwrap();
    let fit = Model::fixed_raters().person_sd(1.0).fit(&ratings).unwrap();
    let tables = alone(mfrm_score::Scoring::new().persons(["Ana", "Ben"]).score(&fit).unwrap());
    let draw = |view| try_draw(Figure::Persons, &tables, |options| options.view = Some(view)).unwrap();
    assert_eq!(texts(draw(View::Interval).data(), "shape"), ["filled circle", "open circle"]);
    assert_eq!(texts(draw(View::Distribution).data(), "reason"), ["", "prior only"]);
    let alone = try_draw(Figure::Persons, &tables, |options| {
        (options.view, options.persons) = (Some(View::Distribution), vec!["Ben".into()]);
    });
    assert!(alone.unwrap().svg().contains("There is nothing to draw."));
}

#[test]
fn words_can_be_replaced_or_hidden_and_stay_in_the_data() {
    let drawn = |drawing: &Drawing, text: &str| drawing.svg().split_once("<rect").unwrap().1.contains(text);
    assert!(drawn(&raters(|_| {}), "Severity of raters") && drawn(&raters(|_| {}), "not a grade"));
    assert!(drawn(&raters(|options| options.title = Some("A & B".into())), ">A &amp; B<"));
    assert!(!drawn(&raters(|options| options.show_labels = Some(false)), "Wide"));
    assert!(!drawn(&raters(|options| options.reference = None), "dasharray"));
    let bare = raters(|options| (options.show_title, options.show_notes) = (false, false));
    assert!(!drawn(&bare, "Severity of raters") && !drawn(&bare, "not a grade"));
    assert!(bare.tables().notes.iter().any(|note| note.contains("not a grade")));
}

#[test]
fn the_mono_palette_has_only_greys() {
    for &(name, figure) in Figure::ALL {
        let Ok(drawing) = try_draw(figure, &EXAMPLE, |options| options.palette = Palette::Mono) else {
            assert!(["interaction", "bias"].contains(&name), "{name} is missing");
            continue;
        };
        for colour in drawing.svg().split("=\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            assert!(
                colour == "fff" || colour[..2] == colour[2..4] && colour[..2] == colour[4..],
                "{name}: {colour}"
            );
        }
    }
}

#[test]
fn the_wright_map_puts_a_rater_at_their_severity_plus_the_mean_step() {
    let numbers =
        |table: &str| EXAMPLE.get(table).unwrap().column("estimate").unwrap().iter().filter_map(Cell::number);
    let expected = numbers("raters").next().unwrap() + numbers("steps").sum::<f64>() / 4.0;
    let drawing = try_draw(Figure::Wright, &EXAMPLE, |_| {}).unwrap();
    let row = texts(drawing.data(), "label").iter().position(|&label| label == "Amara").unwrap();
    assert!((drawing.data().cell(row, "estimate").unwrap().number().unwrap() - expected).abs() < 1e-12);
    assert_eq!(drawing.data().len(), 180 + 8 + 4 + 4);
}

#[test]
fn what_a_figure_cannot_honour_is_refused() {
    let message =
        |figure, set: fn(&mut FigureOptions)| try_draw(figure, &EXAMPLE, set).unwrap_err().to_string();
    assert!(
        message(Figure::Raters, |options| options.view = Some(View::Scatter))
            .contains("interval, precision and")
    );
    assert!(message(Figure::Raters, |options| options.text_scale = f64::NAN).contains("`text_scale`"));
    assert!(message(Figure::Profile, |options| options.sort = Sort::Estimate).contains("`sort`"));
    assert!(message(Figure::Fit, |options| options.facets = vec!["task".into()]).contains("\"criterion\""));
    assert!(
        message(Figure::Comparison, |options| options.category = Some("2".into())).contains("probability")
    );
    assert!(message(Figure::Comparison, |options| options.metric = Metric::Infit).contains("diagnostics"));
}

#[test]
fn a_png_has_the_asked_width_and_never_a_missing_character() {
    let png = raters(|options| options.width = 400.0).png(1.5, None).unwrap();
    assert_eq!((&png[1..4], u32::from_be_bytes(png[16..20].try_into().unwrap())), (&b"PNG"[..], 600));
    let foreign = try_draw(Figure::Raters, &four_raters(["Ωμέγα", "Жук", "Łoś", "田中"]), |_| {}).unwrap();
    assert!(matches!(foreign.png(1.0, None), Err(RenderError::MissingCharacter { character: '田' })));
    assert!(matches!(raters(|_| {}).png(1e6, None), Err(RenderError::PictureSize { .. })));
}

#[test]
fn a_figure_of_many_persons_stays_small() {
    let simulation =
        Simulation { design: Design::RandomPairs, persons: 50_000, raters: 40, ..Simulation::default() };
    let fit = Model::pairwise().fit(&simulation.generate(1).unwrap().ratings).unwrap();
    let tables = alone(mfrm_score::score(&fit).unwrap());
    for &view in Figure::Persons.views() {
        let drawing = try_draw(Figure::Persons, &tables, |options| {
            (options.view, options.sort) = (Some(view), Sort::Estimate)
        });
        assert!(drawing.unwrap().svg().len() < 200_000, "{view:?}");
    }
}
