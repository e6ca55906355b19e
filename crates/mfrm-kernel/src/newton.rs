//! Newton's method for a maximum, with each step halved until it does no harm.

/// A function that is being climbed, with the point that has been reached.
pub trait Ascent {
    /// A move from that point.
    type Step;
    /// Why there can be no move.
    type Error;

    /// The next step, or none if the climb is over.
    ///
    /// # Errors
    /// No step can be found.
    fn propose(&mut self) -> Result<Option<Self::Step>, Self::Error>;

    /// Takes a `share` of the step, unless the function is lower there. Says whether it did.
    ///
    /// # Errors
    /// The function cannot be evaluated, and no shorter step would help.
    fn attempt(&mut self, step: &Self::Step, share: f64) -> Result<bool, Self::Error>;
}

/// Why a climb ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No further step was proposed.
    Arrived,
    /// The steps ran out.
    StepLimit,
    /// No share of the last step was accepted.
    NoAscent,
}

/// Climbs for at most so many steps, each tried at most so many times. Gives the steps taken, and why it ended.
///
/// # Errors
/// The first that the function gives.
pub fn climb<A: Ascent>(
    ascent: &mut A,
    most_steps: u32,
    most_attempts: i32,
) -> Result<(u32, Ending), A::Error> {
    let mut steps = 0;
    while let Some(step) = ascent.propose()? {
        if steps == most_steps {
            return Ok((steps, Ending::StepLimit));
        }
        let mut attempts = (0..most_attempts).map(|halvings| ascent.attempt(&step, 0.5f64.powi(halvings)));
        if attempts.find(|taken| !matches!(taken, Ok(false))).transpose()?.is_none() {
            return Ok((steps, Ending::NoAscent));
        }
        steps += 1;
    }
    Ok((steps, Ending::Arrived))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `-sqrt(1 + x²)`, on which whole Newton steps diverge from beyond one.
    struct Hyperbola(f64);

    impl Ascent for Hyperbola {
        type Step = f64;
        type Error = ();

        fn propose(&mut self) -> Result<Option<f64>, ()> {
            Ok((self.0.abs() > 1e-12).then(|| -self.0 * (1.0 + self.0 * self.0)))
        }

        fn attempt(&mut self, step: &f64, share: f64) -> Result<bool, ()> {
            let next = Some(self.0 + share * step).filter(|next| next.abs() < self.0.abs());
            Ok(next.inspect(|&next| self.0 = next).is_some())
        }
    }

    #[test]
    fn halving_reaches_a_top_that_whole_steps_leap_over() {
        let ending = |steps, attempts| climb(&mut Hyperbola(5.0), steps, attempts).unwrap().1;
        assert_eq!(
            [ending(20, 10), ending(1, 10), ending(20, 1)],
            [Ending::Arrived, Ending::StepLimit, Ending::NoAscent]
        );
    }
}
