//! The raters' centring, where the coordinates leave it out.

/// The centring of the raters, where it is kept out of the coordinates.
#[derive(Clone, Debug)]
pub(crate) struct Centring {
    /// The parameters of the raters who sum to zero, in rising order. All but the last are the first coordinates.
    pub(super) members: Vec<usize>,
    /// The parameter that falls as they all rise, if one is free to.
    pub(super) origin: Option<usize>,
}

impl Centring {
    /// Sets the last rater so that all sum to zero.
    pub(super) fn conform(&self, values: &mut [f64]) {
        let (&reference, others) = self.members.split_last().expect("there is a reference");
        values[reference] = -others.iter().map(|&rater| values[rater]).sum::<f64>();
    }

    /// Takes out the raters' mean move, after `share` of a step in the coordinates.
    pub(super) fn recentre(&self, values: &mut [f64], share: f64, step: &[f64]) {
        let mean = share * self.mean().map(|(coordinate, weight)| weight * step[coordinate]).sum::<f64>();
        self.members.iter().for_each(|&rater| values[rater] -= mean);
        self.origin.into_iter().for_each(|origin| values[origin] += mean);
    }

    /// The raters' mean before it is taken out, as a sum of coordinates.
    pub(crate) fn mean(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.members.len() - 1).map(|coordinate| (coordinate, 1.0 / self.members.len() as f64))
    }

    /// How many times that mean a sum of parameters loses.
    pub(crate) fn loss(&self, combination: &[(usize, f64)]) -> f64 {
        let rate = |parameter| {
            f64::from(self.members.binary_search(&parameter).is_ok())
                - f64::from(Some(parameter) == self.origin)
        };
        combination.iter().map(|&(parameter, weight)| weight * rate(parameter)).sum()
    }
}
