//! The judgements on a fit, and the tables that derive from them.

use mfrm_design::{Columns, Ratings};
use mfrm_estimate::Model;
use mfrm_report::{Analysis, Gap, Leaning, Part, Plan, Results, Verdict};
use mfrm_table::{Cell, Level};

/// The example as two panels that share no person.
fn two_panels() -> Ratings {
    let example = mfrm_simulate::example();
    let mut builder = Ratings::builder(&Columns::default().facet("criterion")).unwrap();
    for (rating, &category) in example.categories().iter().enumerate() {
        let [person, rater, criterion] = [example.persons(), example.raters(), &example.facets()[1]]
            .map(|facet| &facet.levels()[facet.codes()[rating] as usize]);
        let panel = example.persons().codes()[rating] % 2;
        builder.push(person, &format!("{rater} {panel}"), &[criterion], i32::from(category)).unwrap();
    }
    builder.finish().unwrap()
}

#[test]
fn the_verdict_is_that_of_the_gravest_caution() {
    let soundness = |model: Model, ratings: &Ratings| {
        let analysis = Analysis::new(model.fit(ratings).unwrap(), Level::default());
        Results::new([analysis.into()]).unwrap().tables().appraisal().unwrap().soundness.clone()
    };
    let sound = soundness(Model::fixed_raters(), &mfrm_simulate::example());
    assert_eq!((sound.verdict, sound.needs_attention, sound.reliability), (Verdict::Sound, false, None));
    let assumed = Model::shared_raters().allow_disconnected();
    assert_eq!(soundness(assumed.clone(), &two_panels()).verdict, Verdict::AssumesEqualGroups);
    let failed = soundness(assumed.person_variance_max(0.1), &two_panels());
    assert_eq!((failed.verdict, failed.assumes_equal_groups()), (Verdict::NotReady, true));
}

#[test]
fn the_planted_raters_are_singled_out_and_the_inconsistent_one_comes_first() {
    let digest = Plan::default().run(&mfrm_simulate::example()).unwrap().tables();
    let appraisal = digest.appraisal().unwrap();
    let singled =
        appraisal.singled_out().into_iter().map(|row| (&*row.rater, row.leaning, row.is_inconsistent()));
    assert_eq!(
        Vec::from_iter(singled),
        [("Hugo", Leaning::Neither, true), ("Dagmar", Leaning::Severe, false)]
    );
    assert_eq!([&*appraisal.by_effect()[0].rater, &appraisal.by_flag()[0].rater], ["Dagmar", "Hugo"]);
    assert!(matches!(&appraisal.differences.gap, Gap::Between { severe, .. } if &**severe == "Dagmar"));
    assert!(!appraisal.differences.agreement.unwrap().is_excessive);
}

#[test]
fn tables_share_the_results_and_name_flags_only_on_request() {
    let results = Plan::new(Model::pairwise()).run(&mfrm_simulate::example()).unwrap();
    let digest = results.tables();
    assert!(std::ptr::eq(results.scores().unwrap(), digest.results().scores().unwrap()));
    assert_eq!(&*digest.notes_on(Part::Privacy).next().unwrap().code, "identified");
    for (digest, spelt) in [(digest.clone(), "`anonymize`"), (digest.with_flags(), "--anonymize")] {
        let last = digest.get("notes").unwrap().column("note").unwrap().last().and_then(Cell::text).unwrap();
        assert!(last.contains(spelt) && digest.notes.last().unwrap().contains(spelt), "{last}");
    }
}
