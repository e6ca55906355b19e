//! The root of a function of one number, by the caller's steps within a shrinking bracket.

const MOST_STEPS: usize = 200;
/// The longest first step towards a root that has no bracket yet.
const FIRST_REACH: f64 = 2.0;

/// What a caller learns at one point.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// Whether the root lies above the point.
    pub is_below: bool,
    /// The proposed move, such as Newton's. It may be wild, or not a number.
    pub step: f64,
    /// The length of a step so short that it lands on the root.
    pub tolerance: f64,
}

/// A search that its caller drives a step at a time, as when each SIMD lane has one.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    bracket: [f64; 2],
    reach: f64,
}

/// The root within `bracket`. A step that leaves the bracket gives way to bisection, or to doubling
/// while the bracket has no upper end.
pub fn find_root(bracket: [f64; 2], start: f64, mut probe: impl FnMut(f64) -> Probe) -> Option<f64> {
    let (mut search, mut at) = (Search { bracket, ..Search::default() }, start);
    let mut is_found = || {
        let probe = probe(at);
        search.advance(&mut at, probe)
    };
    (0..MOST_STEPS).any(|_| is_found()).then_some(at)
}

/// The root of a function that is positive to its left, by Newton steps. `function` gives the value and
/// minus the slope. The search ends at a step shorter than `tolerance`, which is still taken.
///
/// ```
/// let root = mfrm_kernel::root::falling_root(0.0, 1e-9, |x| (1000.0 - x.exp(), x.exp()));
/// assert!((root.unwrap() - 1000f64.ln()).abs() < 1e-12);
/// ```
#[inline]
pub fn falling_root(start: f64, tolerance: f64, mut function: impl FnMut(f64) -> (f64, f64)) -> Option<f64> {
    let (mut search, mut at) = (Search::default(), start);
    for _ in 0..MOST_STEPS {
        let (value, fall) = Some(function(at)).filter(|(value, _)| value.is_finite())?;
        if search.newton(&mut at, value, fall, tolerance) {
            return Some(at);
        }
    }
    None
}

impl Default for Search {
    fn default() -> Self {
        Self { bracket: [f64::NEG_INFINITY, f64::INFINITY], reach: FIRST_REACH }
    }
}

impl Search {
    /// One step of [`falling_root`]. Says whether no more are needed.
    #[inline]
    pub fn newton(&mut self, at: &mut f64, value: f64, fall: f64, tolerance: f64) -> bool {
        let wanted = value / fall.max(f64::MIN_POSITIVE);
        let step = wanted.clamp(-self.reach, self.reach);
        let is_found = self.advance(at, Probe { is_below: value > 0.0, step, tolerance });
        // Steps across more than half the bracket could go to and fro without narrowing it.
        self.reach = (if step == wanted { self.reach } else { 2.0 * self.reach })
            .min(0.5 * (self.bracket[1] - self.bracket[0]));
        is_found
    }

    #[inline]
    fn advance(&mut self, at: &mut f64, Probe { is_below, step, tolerance }: Probe) -> bool {
        let (from, next) = (*at, *at + step);
        if step.abs() <= tolerance {
            *at = next;
            return true;
        }
        self.bracket[usize::from(!is_below)] = from;
        *at = match self.bracket {
            [low, high] if low < next && next < high => next,
            [low, high] if high.is_finite() => low.midpoint(high),
            _ => 2.0 * from,
        };
        *at == from
    }
}
