//! The default intervals of pairwise and joint fits.

use mfrm_estimate::Model;
use mfrm_inference::Intervals;
use mfrm_simulate::{Design, Simulation};
use mfrm_table::{Level, Limit, Reason};

#[test]
fn pairwise_limits_use_t_on_the_persons_and_joint_ones_are_given_only_on_request() {
    let simulation =
        Simulation { design: Design::Crossed, persons: 22, person_sd: 0.5, ..Simulation::default() };
    let ratings = simulation.generate(1).unwrap().ratings;
    let pairwise = Intervals::of(&Model::pairwise().fit(&ratings).unwrap(), Level::default());
    let rater = &pairwise.raters[0];
    let reach = (rater.interval.upper.value().unwrap() - rater.interval.estimate.value().unwrap())
        / rater.prediction_se.value().unwrap();
    // Printed tables give 2.0860 for t on 20 degrees of freedom.
    assert!((reach - 2.0860 * 1.1f64.sqrt()).abs() < 1e-4, "{reach}");

    let joint = Model::joint().fit(&ratings).unwrap();
    assert_eq!(
        Intervals::of(&joint, Level::default()).raters[0].interval.upper,
        Limit::Unavailable(Reason::Biased)
    );
    assert!(Intervals::normal(&joint, Level::default()).raters[0].interval.upper.value().is_some());
}
