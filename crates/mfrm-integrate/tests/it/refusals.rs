//! Ratings and structures that have no likelihood.

use mfrm_integrate::{IntegrateError, Likelihood, ScaleParameters, Structure};
use mfrm_model::Responses;
use std::sync::Arc;

#[test]
fn a_category_or_cell_that_the_structure_lacks_is_refused() {
    let scales = vec![ScaleParameters { first: 1, used: vec![false, true, false, true] }];
    let structure = Structure {
        raters: 1,
        parameters: 7,
        width: 1,
        effects: vec![0],
        scale_of: vec![0],
        scales,
        terms: Default::default(),
    };
    let refusals = |structure: &Structure, rating| {
        [Likelihood::new, Likelihood::with_known_steps]
            .map(|compile| compile(Arc::new(structure.clone()), Responses::new([[rating]].into_iter())).err())
    };
    let off_scale = |category| Some(IntegrateError::OffScale { cell: 0, category });
    assert_eq!(refusals(&structure, (0, 1)), [None; 2]);
    assert_eq!(refusals(&structure, (0, 2)), [off_scale(2), None]);
    for category in [0, 4, 5, 255] {
        assert_eq!(refusals(&structure, (0, category)), [off_scale(category); 2]);
    }
    assert_eq!(refusals(&structure, (1, 1)), [Some(IntegrateError::UnknownCell { cell: 1, cells: 1 }); 2]);
    assert_eq!(
        refusals(&Structure { parameters: 6, ..structure }, (0, 1)),
        [Some(IntegrateError::Structure); 2]
    );
}
