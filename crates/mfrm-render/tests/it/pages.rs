//! What the report and the feedback pages say.

use crate::{EXAMPLE, HOSTILE, relabelled, texts};
use mfrm_estimate::{Method, Model};
use mfrm_render::Report;
use mfrm_report::Plan;

/// What a reader sees of a page, less its figures.
fn prose(html: &str) -> String {
    let body = html.split_once("<body>").unwrap().1;
    let outside = body.split("<svg").map(|part| part.rsplit("</svg>").next().unwrap());
    let text = outside.flat_map(|part| part.split('<')).map(|part| part.rsplit('>').next().unwrap());
    text.collect::<String>().replace("&#39;", "'")
}

#[test]
fn every_method_finds_the_planted_raters_and_shows_no_field_name() {
    for method in [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint] {
        let tables =
            Plan::new(Model::new(method)).cuts([3.0]).run(&mfrm_simulate::example()).unwrap().tables();
        let report = Report::new(&tables).unwrap();
        assert_eq!(report.failures(), [""; 0]);
        let said = report.answers()[2].details.join(" ");
        assert!(
            said.contains("Dagmar is severe") && said.contains("Hugo is inconsistent"),
            "{method}: {said}"
        );
        assert!(!said.contains("Bruno"), "{method}: {said}");
        let prose = prose(&report.html());
        let fields = prose.split_whitespace().filter(|word| word.contains('_') && !word.ends_with(".json"));
        assert_eq!(fields.collect::<Vec<_>>(), [""; 0], "{method}");
    }
}

#[test]
fn each_caution_appears_once() {
    let prose = prose(&Report::new(&EXAMPLE).unwrap().html());
    let notes = texts(EXAMPLE.get("notes").unwrap(), "note");
    assert!(notes.len() > 8);
    for note in notes.into_iter().filter(|note| !note.contains(['_', '"'])) {
        assert_eq!(prose.matches(&mfrm_table::spell_flags(note).replace('`', "")).count(), 1, "{note}");
    }
}

#[test]
fn a_long_table_is_cut_with_a_link_and_the_page_loads_nothing() {
    let html = Report::new(&EXAMPLE).unwrap().html();
    assert!(html.contains(r#"<a href="tables/persons.csv">The first 15 of 180 rows"#));
    assert!(!["<script", "<link", "<img", " src=", "url("].iter().any(|tag| html.contains(tag)));
}

#[test]
fn a_feedback_page_names_no_other_rater() {
    let report = Report::new(&EXAMPLE).unwrap();
    let (feedback, raters) = (report.feedback(), texts(EXAMPLE.get("raters").unwrap(), "rater"));
    assert_eq!(feedback.len(), 8);
    for page in 0..feedback.len() {
        let html = feedback.html(page);
        let named: Vec<_> = raters.iter().filter(|&&rater| html.contains(rater)).collect();
        assert_eq!(named, [&feedback.rater(page)]);
        assert!(!html.contains("href="), "a page is handed out alone");
    }
    assert!(feedback.html(3).contains("More severe than your colleagues."));
    assert!(feedback.html(7).contains("<td>S008</td>"), "Hugo's most surprising rating");
}

#[test]
fn hostile_labels_stay_text() {
    let tables = Plan::default().run(&relabelled(&HOSTILE)).unwrap().tables();
    let report = Report::new(&tables).unwrap();
    for html in [report.html(), report.feedback().html(0)] {
        assert!(!html.contains("<script") && prose(&html).contains("script"));
    }
    let markdown = report.markdown();
    assert!(!["<script", "a$b$", "[a](b)"].iter().any(|markup| markdown.contains(markup)));
    assert!(markdown.contains(r"| a\$b\$ |"));
    let files: Vec<String> = (0..4).map(|page| report.feedback().file(page)).collect();
    assert_eq!(files, ["raters/1-script.html", "raters/2-1-1.html", "raters/3-a-b.html", "raters/4-x.html"]);
}

#[test]
fn a_fit_that_is_not_ready_judges_nobody() {
    let tables = Plan::new(Model::shared_raters().person_variance_max(0.1))
        .run(&mfrm_simulate::example())
        .unwrap()
        .tables();
    let report = Report::new(&tables).unwrap();
    assert!(report.answers()[0].headline.starts_with("No.") && report.feedback().is_empty());
    assert!(report.failures().iter().any(|failure| failure.contains("scores")));
    assert!(
        !report.answers().iter().flat_map(|answer| &answer.details).any(|detail| detail.contains("Dagmar"))
    );
    assert!(report.html().contains("Severity of raters"));
}
