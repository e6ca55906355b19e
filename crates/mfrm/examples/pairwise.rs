//! A pairwise fit with an interaction test and DIF: `cargo run --example pairwise`.

use mfrm::{Dif, DifOptions, InteractionTest, Model};

fn main() -> mfrm::Result<()> {
    let ratings = mfrm::example();
    let model = Model::pairwise().partial_credit("criterion");

    let fit = model.fit(&ratings)?;
    for measure in fit.measures() {
        println!(
            "{:<10} {:<13} {:>5.2} (SE {:.2})",
            measure.facet, measure.level, measure.estimate, measure.se
        );
    }

    // Is any rater stricter on one criterion than on the others?
    if let Some(test) = InteractionTest::of(&model.interaction("criterion", "rater").fit(&ratings)?) {
        println!("Interaction: F = {:.2}, p = {:.3}", test.f, test.p);
    }

    // Is any criterion harder for one group, among equally able candidates?
    for row in Dif::new(&fit, &DifOptions::new("group").bootstrap(199, 1))?.rows {
        println!("{:<13} {:<9} familywise p = {:.3}", row.item, row.term, row.p_familywise);
    }
    Ok(())
}
