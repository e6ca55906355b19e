//! Files as their owners keep them, against their long twins.

use super::sheet::Sheet;
use mfrm::{Columns, Fit, Method, Model, Stat};

pub fn layouts(sheet: &mut Sheet) -> anyhow::Result<()> {
    let long = Columns::default;
    let cases = [
        (
            ("sirt_ratings1", "sirt_ratings1_wide_by_criterion", long().facet("criterion")),
            Columns::new("idstud", "rater", "score").wide("criterion", &["k1..k5"]),
        ),
        (
            ("immer10_standard_setting", "immer10_wide_by_rater", long()),
            Columns::new("item", "rater", "score").wide("rater", &["R01..R13"]),
        ),
        (
            ("osce_uto2024", "osce_uto2024_persons_in_columns", long().facet("item")),
            long().facet("item").wide("person", &["Examinee1..Examinee30"]),
        ),
    ];
    for ((name, layout, long), wide) in cases {
        let file = format!("{layout}.csv");
        let (wide, long) =
            (mfrm::read(sheet.folder.join("layouts").join(&file), &wide)?, sheet.ratings(name, &long)?);
        let (ours, twin) = (wide.check(), long.check());
        sheet.holds(
            &format!("{file}: same usage and workload"),
            ours.usage == twin.usage && ours.workload == twin.workload,
        );
        for method in [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint] {
            let [ours, twin] =
                [numbers(&Model::new(method).fit(&wide)?), numbers(&Model::new(method).fit(&long)?)];
            let pairs =
                ours.into_iter().zip(twin).filter(|(ours, twin)| ours.reason().is_none() || ours != twin);
            // The rows come in another order, so sums round differently and the searches stop apart.
            sheet.compare_all(&format!("{name}, {method}"), pairs, 1e-6);
        }
    }
    Ok(())
}

fn numbers(fit: &Fit) -> Vec<Stat> {
    let measures = fit.measures().into_iter().flat_map(|row| [row.estimate, row.se]);
    let steps = fit.steps().into_iter().flat_map(|row| [row.estimate, row.se]);
    let raters = fit.raters().into_iter().flat_map(|row| [row.estimate, row.prediction_se]);
    measures.chain(steps).chain(raters).chain([fit.log_likelihood()]).collect()
}
