use crate::run;

#[test]
fn simulated_ratings_are_the_librarys_and_the_truth_is_never_replaced_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let truth = folder.path().join("truth.csv");
    let arguments =
        format!("simulate --seed 3 --raters 2 --severities -1,1 --dif -0.5 --truth {}", truth.display());
    let options =
        mfrm::Simulation { raters: 2, severities: Some(vec![-1.0, 1.0]), dif: -0.5, ..Default::default() };
    let mut expected = Vec::new();
    mfrm::write_ratings(&mut expected, &options.generate(3).unwrap().ratings).unwrap();
    assert_eq!(run(&arguments, "").stdout.as_bytes(), expected);
    assert!(
        std::fs::read_to_string(&truth)
            .unwrap()
            .starts_with("kind,level,score,value,style,person\nrater,R1,,-1")
    );

    let again = run(&arguments, "");
    assert!(again.status == Some(1) && again.stdout.is_empty() && again.stderr.contains("--overwrite"));
}

#[test]
fn the_example_reads_back() {
    let example = run("example", "").stdout;
    assert!(example.starts_with("person,rater,criterion,group,score\n"));
    let checked = run("check - --facet criterion --factor group", &example);
    assert!(checked.status == Some(0) && checked.stdout.contains("Dagmar"));
}
