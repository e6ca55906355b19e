//! Shared raters, from fit to report: `cargo run --example shared_raters -- FOLDER`.

use mfrm::{Existing, IntervalOptions, Intervals, Level, Model, Plan, Profile, Scoring};

fn main() -> mfrm::Result<()> {
    // With a file of your own: mfrm::read("essays.csv", &mfrm::Columns::default().facet("criterion"))?
    let ratings = mfrm::example();
    let fit = Model::shared_raters().fit(&ratings)?;

    let intervals = Intervals::new(&fit, &IntervalOptions::default().contrast("Dagmar", "Farid"))?;
    for (rater, row) in fit.raters().iter().zip(&intervals.raters) {
        println!(
            "{:<8} {:>5.2} ({:.2} to {:.2})",
            rater.rater, rater.estimate, row.interval.lower, row.interval.upper
        );
    }
    let difference = &intervals.contrasts[0].interval;
    println!("Dagmar less Farid: {:.2} to {:.2}", difference.lower, difference.upper);

    let spread = Profile::new(&fit, Level::default())?.interval;
    println!("SD of the raters: {:.2} ({:.2} to {:.2})", fit.rater_sd(), spread.lower, spread.upper);

    for person in Scoring::new().persons(["S001", "S002"]).score(&fit)?.persons {
        println!("{}: given {:.2}, fair {:.2}", person.person, person.raw_average, person.fair_average);
    }

    if let Some(folder) = std::env::args_os().nth(1) {
        let results = Plan::new(Model::shared_raters()).cuts([3.0]).run(&ratings)?;
        mfrm::write_report(&folder, &results, Existing::Refuse)?;
        println!("The report is in {}", folder.display());
    }
    Ok(())
}
