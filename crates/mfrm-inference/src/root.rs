//! A root search for callers that can propose good steps of their own.

const MOST_STEPS: usize = 200;

/// What a caller learns at one point.
pub(crate) struct Probe {
    /// Whether the root lies above the point.
    pub(crate) is_below: bool,
    /// The proposed move, such as Newton's. It may be wild, or not a number.
    pub(crate) step: f64,
    /// The length of a step so short that it lands on the root.
    pub(crate) tolerance: f64,
}

/// The root within `bracket`. A step that leaves the bracket gives way to bisection, or to doubling
/// while the bracket has no upper end.
pub(crate) fn find_root(mut bracket: [f64; 2], start: f64, probe: impl Fn(f64) -> Probe) -> Option<f64> {
    let mut at = start;
    for _ in 0..MOST_STEPS {
        let Probe { is_below, step, tolerance } = probe(at);
        if step.abs() <= tolerance {
            return Some(at + step);
        }
        bracket[usize::from(!is_below)] = at;
        let fallback = if bracket[1].is_finite() { bracket[0].midpoint(bracket[1]) } else { 2.0 * at };
        let next = if bracket[0] < at + step && at + step < bracket[1] { at + step } else { fallback };
        if next == at {
            return Some(at);
        }
        at = next;
    }
    None
}
