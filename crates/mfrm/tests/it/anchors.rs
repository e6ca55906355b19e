//! Anchors from files, and two sessions on one scale.

use mfrm::{Analysis, Anchors, Existing, Fit, Level, Method, Model, Simulation};
use std::path::Path;

const METHODS: [Method; 4] = [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint];

fn read(folder: &Path, text: &str) -> mfrm::Result<Anchors> {
    std::fs::write(folder.join("anchors.csv"), text).unwrap();
    mfrm::read_anchors(folder.join("anchors.csv"))
}

fn mean_ability(fit: &Fit) -> f64 {
    let estimates: Vec<f64> =
        mfrm::score(fit).unwrap().persons.iter().map(|person| person.estimate.value().unwrap()).collect();
    estimates.iter().sum::<f64>() / estimates.len() as f64
}

#[test]
fn two_sessions_linked_by_anchors_recover_a_change_in_mean_ability() {
    let folder = tempfile::tempdir().unwrap();
    let panel = vec![-0.6, 0.4, 0.0, 0.6, -0.1, -0.3];
    let spring = Simulation {
        persons: 1500,
        criteria: 8,
        categories: 5,
        person_sd: 0.8,
        severities: Some(panel.clone()),
        ..Simulation::default()
    };
    // Only four of the raters come back, so the autumn panel is stricter.
    let autumn =
        Simulation { person_mean: 0.5, raters: 4, severities: Some(panel[..4].to_vec()), ..spring.clone() };
    for method in METHODS {
        let (model, path) = (Model::new(method), folder.path().join("spring.json"));
        let first = model.fit(&spring.generate(1).unwrap().ratings).unwrap();
        mfrm::save(&path, &Analysis::new(first.clone(), Level::default()).into(), Existing::Overwrite)
            .unwrap();
        let second = model
            .anchors(mfrm::read_anchors(&path).unwrap())
            .fit(&autumn.generate(2).unwrap().ratings)
            .unwrap();
        // The SE of the change is about 0.03.
        let change = mean_ability(&second) - mean_ability(&first);
        assert!((change - 0.5).abs() < 0.09, "{method}: {change}");
    }
}

#[test]
fn our_own_tables_serve_as_anchors() {
    let (folder, ratings) =
        (tempfile::tempdir().unwrap(), Simulation::default().generate(1).unwrap().ratings);
    for model in METHODS
        .map(Model::new)
        .into_iter()
        .flat_map(|model| [model.clone().partial_credit("criterion"), model])
    {
        let free = model.fit(&ratings).unwrap();
        let (tables, mut anchors) =
            (Analysis::new(free.clone(), Level::default()).tables(), Anchors::default());
        for name in ["measures", "steps"] {
            let mut text = Vec::new();
            mfrm::write_csv(&mut text, tables.get(name).unwrap()).unwrap();
            anchors.merge(read(folder.path(), str::from_utf8(&text).unwrap()).unwrap());
        }
        let held = model.anchors(anchors).fit(&ratings).unwrap();
        assert!(
            (held.log_likelihood().value().unwrap() - free.log_likelihood().value().unwrap()).abs() < 1e-6
        );
        for name in ["measures", "steps"] {
            let tables = Analysis::new(held.clone(), Level::default()).tables();
            let displacements = tables.get(name).unwrap().column("displacement").unwrap();
            assert!(displacements.iter().all(|cell| cell.number().unwrap().abs() < 1e-5));
        }
    }
}

#[test]
fn a_typed_table_may_mix_levels_and_steps_and_its_faults_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let typed =
        read(folder.path(), "Facet;Level;Score;Estimate\nrater; R1 ;;0,5\nrater;R2;;\n;;1;-0,7\n").unwrap();
    assert_eq!(
        typed,
        Anchors::default().level("rater", "R1", 0.5).step(None, "1", -0.7, mfrm::fit::StepForm::Centred)
    );
    assert_eq!(
        read(folder.path(), "scale,score,threshold\nC1,1,0.25\n").unwrap().steps[0].form,
        mfrm::fit::StepForm::Threshold
    );
    let faults = [
        ("facet,level,value\nrater,R1,1\n", "estimate"),
        ("facet,level,estimate\nrater,R1,high\n", "high"),
        ("facet,level,estimate\nrater,R1,1\n,R2,1\n", "line 3"),
        ("facet,level,estimate\nrater,R1,\n", "anchors nothing"),
    ];
    for (text, words) in faults {
        let error = read(folder.path(), text).unwrap_err().to_string();
        assert!(error.contains(words) && error.contains("anchors.csv"), "{error}");
    }
}
