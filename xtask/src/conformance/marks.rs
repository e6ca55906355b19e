//! Fair marks on real ratings: pass lists beside those of an independent prototype, and the other raters' consensus.

use super::sheet::Sheet;
use mfrm::{Columns, Fit, Method, Model, Ratings, Scoring};

/// A reading is set against the others only where at least this many raters read the work.
const CONSENSUS: usize = 6;

/// The prototype used a plain shared fit. Every method must keep the cohort's mean.
pub fn pass_lists(sheet: &mut Sheet) -> anyhow::Result<()> {
    let files = [
        ("immer02", "criterion", 2.0, 846.0, 829.0),
        ("ptam1_conquest_writing", "criterion", 3.0, 2380.0, 2304.0),
        ("osce_uto2024", "item", 1.8, 16.0, 18.0),
    ];
    for (name, facet, cut, raw_passes, fair_passes) in files {
        let ratings = sheet.ratings(name, &Columns::default().facet(facet))?;
        for method in [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint] {
            let scores = Scoring::new().cuts([cut]).score(&Model::new(method).plain().fit(&ratings)?)?;
            let moved = scores
                .persons
                .iter()
                .map(|row| row.fair_average.zip(row.raw_average, |fair, raw| fair - raw).result());
            let moved = moved.sum::<Result<f64, _>>().map(|sum| sum / scores.persons.len() as f64);
            sheet.compare(&format!("{name}, {method}: the cohort's mean moves"), moved.ok(), 0.0, 0.02);
            if method.spec().random_raters {
                let tables = scores.tables();
                let count = |column| tables.get("cuts").and_then(|cuts| cuts.cell(0, column));
                sheet.compare(&format!("{name}: raw passes"), count("raw_above"), raw_passes, 0.0);
                sheet.compare(
                    &format!("{name}: fair passes"),
                    count("fair_above"),
                    fair_passes,
                    f64::max(0.02 * raw_passes, 2.0),
                );
            }
        }
    }
    Ok(())
}

/// Each reading of much-read work is scored alone, as a late candidate, and set against the mean of the others.
pub fn consensus(sheet: &mut Sheet) -> anyhow::Result<()> {
    let files = [
        ("skating_worlds2017_components", "component"),
        ("ptam4", "criterion"),
        ("sirt_ratings1", "criterion"),
        ("immer02", "criterion"),
    ];
    for (name, facet) in files {
        let fit = Model::shared_raters().fit(&sheet.ratings(name, &Columns::default().facet(facet))?)?;
        let (readings, others) = readings(&fit)?;
        let scores = Scoring::new().late(&readings).score(&fit)?;
        let (mut held, mut errors) = (0.0, [0.0; 2]);
        for (row, others) in scores.persons.iter().zip(&others) {
            let [raw, fair, lower, upper] =
                [row.raw_average, row.fair_average, row.fair_lower, row.fair_upper]
                    .map(|stat| stat.value().unwrap_or(f64::NAN));
            held += f64::from(lower <= *others && *others <= upper);
            errors = [errors[0] + (raw - others).powi(2), errors[1] + (fair - others).powi(2)];
        }
        let [raw, fair] = errors.map(|sum| (sum / others.len() as f64).sqrt());
        sheet.holds(
            &format!("{name}: a fair mark misses the consensus by {fair:.3}, a raw one by {raw:.3}"),
            fair < raw,
        );
        sheet.compare(
            &format!("{name}: the limits hold the consensus"),
            held / others.len() as f64,
            0.945,
            0.025,
        );
    }
    Ok(())
}

/// Each reading as a person of its own, with the mean score that the other raters gave.
fn readings(fit: &Fit) -> anyhow::Result<(Ratings, Vec<f64>)> {
    let ratings = fit.ratings();
    let (mut builder, mut others) = (Ratings::builder(&ratings.roster_columns())?, Vec::new());
    let label = |facet: usize, rating: u32| {
        &*ratings.facets()[facet].levels()[ratings.facets()[facet].codes()[rating as usize] as usize]
    };
    let score = |&rating: &u32| ratings.scale().value(ratings.categories()[rating as usize].into());
    for own in ratings.by_person().iter() {
        let mut own = own.to_vec();
        own.sort_by_key(|&rating| label(0, rating));
        let by_rater: Vec<&[u32]> = own.chunk_by(|&a, &b| label(0, a) == label(0, b)).collect();
        for reading in by_rater.iter().filter(|_| by_rater.len() >= CONSENSUS) {
            for rating in *reading {
                builder.push(
                    &format!("reading {}", others.len()),
                    label(0, *rating),
                    &[label(1, *rating)],
                    score(rating),
                )?;
            }
            let total = own.iter().map(score).sum::<f64>() - reading.iter().map(score).sum::<f64>();
            others.push(total / (own.len() - reading.len()) as f64);
        }
    }
    Ok((builder.finish()?, others))
}
