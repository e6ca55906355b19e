//! Arithmetic that is the same for plain numbers, dual numbers, and SIMD vectors of either.
//!
//! Write a [`Task`] once over [`Vector`], and [`run`] it: the widest instructions that the processor
//! has are chosen at run time. Everything that a task calls with vectors must be `#[inline(always)]`,
//! and closures are best avoided, or the code is compiled without those instructions and crawls.

use crate::elementary;
use fearless_simd::{Level, Simd, SimdBase, SimdFloat, dispatch, f64x8};
use num_dual::{Dual64, DualNum};
use std::ops::{Add, Mul, Sub};

/// The number of lanes in a [`Vector`].
pub const WIDTH: usize = 8;

/// A number that may carry a derivative: `f64` or [`Dual64`].
pub trait Real: DualNum<Primitive = f64> + Copy + Send + Sync {
    /// [`WIDTH`] such numbers.
    type Vector<S: Simd>: Vector<Scalar = Self>;

    /// A vector of zeros.
    fn zeros<S: Simd>(simd: S) -> Self::Vector<S>;
    /// The number without its derivative.
    fn value(self) -> f64;
    /// The highest order held: the derivative of a dual number, the value of a plain one.
    fn highest(self) -> f64;
}

/// One or more numbers that move in step.
pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    /// The number in each lane.
    type Scalar: Real;

    /// `value` in every lane. `self` only proves which instructions are present.
    fn splat(self, value: Self::Scalar) -> Self;
    /// `self * factor`.
    fn times(self, factor: f64) -> Self;
    /// `self + first * second`.
    fn plus_product(self, first: Self, second: Self) -> Self;
    /// `self + other * factor`.
    fn plus_times(self, other: Self, factor: f64) -> Self;
    /// The larger value in each lane, as a constant without a derivative.
    fn larger(self, other: Self) -> Self;
    /// The exponential. Vectors hold the argument within ±300.
    fn exponential(self) -> Self;
    /// The natural logarithm of positive numbers.
    fn logarithm(self) -> Self;
    /// The reciprocal.
    fn reciprocal(self) -> Self;
}

/// [`WIDTH`] numbers in SIMD registers.
pub trait Vector: Lanes + Send + 'static {
    /// Constants, one for each lane. `self` only proves which instructions are present.
    fn load(self, values: &[f64; WIDTH]) -> Self;
    /// The values, without their derivatives.
    fn values(&self) -> &[f64; WIDTH];
    /// One lane.
    fn lane(&self, lane: usize) -> Self::Scalar;
    /// Replaces one lane.
    fn set_lane(&mut self, lane: usize, value: Self::Scalar);
    /// The sum of the lanes.
    fn total(self) -> Self::Scalar;
    /// The largest value among the lanes.
    fn top(self) -> f64;
}

/// Work on vectors of `D`.
pub trait Task<D: Real> {
    /// What the work gives.
    type Output;
    /// Does the work, given a vector of zeros to make others from. Mark it `#[inline(always)]`.
    fn run<V: Vector<Scalar = D>>(self, zero: V) -> Self::Output;
}

/// Runs a task with the best instructions of this processor.
pub fn run<D: Real, T: Task<D>>(task: T) -> T::Output {
    dispatch!(Level::new(), simd => task.run(D::zeros(simd)))
}

/// The lanewise sum of products of two rows of vectors.
#[inline(always)]
pub fn sum_of_products<V: Vector>(zero: V, first: &[V], second: &[V]) -> V {
    let mut sum = zero;
    for (&a, &b) in first.iter().zip(second) {
        sum = sum.plus_product(a, b);
    }
    sum
}

/// Adds one row of vectors to another.
#[inline(always)]
pub fn add_row<V: Vector>(target: &mut [V], source: &[V]) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = *target + source;
    }
}

/// Dual numbers, with the values in one vector and the derivatives in another.
#[derive(Clone, Copy, Debug)]
pub struct DualVector<S: Simd> {
    value: f64x8<S>,
    slope: f64x8<S>,
}

macro_rules! inline {
    ($(fn $name:ident($($arguments:tt)*) $(-> $output:ty)? $body:block)*) => {
        $(#[inline(always)] fn $name($($arguments)*) $(-> $output)? $body)*
    };
}

impl Real for f64 {
    type Vector<S: Simd> = f64x8<S>;
    #[inline(always)]
    fn zeros<S: Simd>(simd: S) -> f64x8<S> {
        <f64x8<S> as SimdBase<S>>::splat(simd, 0.0)
    }
    inline! {
        fn value(self) -> f64 { self }
        fn highest(self) -> f64 { self }
    }
}

impl Real for Dual64 {
    type Vector<S: Simd> = DualVector<S>;
    #[inline(always)]
    fn zeros<S: Simd>(simd: S) -> DualVector<S> {
        DualVector { value: f64::zeros(simd), slope: f64::zeros(simd) }
    }
    inline! {
        fn value(self) -> f64 { self.re }
        fn highest(self) -> f64 { self.eps }
    }
}

macro_rules! scalar_lanes {
    ($($scalar:ty),*) => {$(
        impl Lanes for $scalar {
            type Scalar = Self;
            inline! {
                fn splat(self, value: Self) -> Self { value }
                fn times(self, factor: f64) -> Self { self * factor }
                fn plus_product(self, first: Self, second: Self) -> Self { self + first * second }
                fn plus_times(self, other: Self, factor: f64) -> Self { self + other * factor }
                fn larger(self, other: Self) -> Self { self.value().max(other.value()).into() }
                fn exponential(self) -> Self { DualNum::exp(&self) }
                fn logarithm(self) -> Self { DualNum::ln(&self) }
                // Scaled first, because the derivative's square of a tiny reciprocal would vanish.
                fn reciprocal(self) -> Self { DualNum::recip(&(self / self.value())) / self.value() }
            }
        }
    )*};
}
scalar_lanes!(f64, Dual64);

impl<S: Simd> Lanes for f64x8<S> {
    type Scalar = f64;
    inline! {
        fn splat(self, value: f64) -> Self { SimdBase::splat(self.simd, value) }
        fn times(self, factor: f64) -> Self { self * factor }
        fn plus_product(self, first: Self, second: Self) -> Self { first.mul_add(second, self) }
        fn plus_times(self, other: Self, factor: f64) -> Self { other.mul_add(factor, self) }
        fn larger(self, other: Self) -> Self { self.max(other) }
        fn exponential(self) -> Self { elementary::exp(self) }
        fn logarithm(self) -> Self { elementary::ln(self) }
        fn reciprocal(self) -> Self { self.splat(1.0) / self }
    }
}

impl<S: Simd> Vector for f64x8<S> {
    inline! {
        fn load(self, values: &[f64; WIDTH]) -> Self { Self::load_array_ref(self.simd, values) }
        fn values(&self) -> &[f64; WIDTH] { self.as_array() }
        fn lane(&self, lane: usize) -> f64 { self.as_array()[lane] }
        fn set_lane(&mut self, lane: usize, value: f64) { self.as_mut_array()[lane] = value; }
        fn total(self) -> f64 { self.reduce_sum() }
        fn top(self) -> f64 { self.reduce_max() }
    }
}

impl<S: Simd> Add for DualVector<S> {
    type Output = Self;
    inline! { fn add(self, other: Self) -> Self { Self { value: self.value + other.value, slope: self.slope + other.slope } } }
}

impl<S: Simd> Sub for DualVector<S> {
    type Output = Self;
    inline! { fn sub(self, other: Self) -> Self { Self { value: self.value - other.value, slope: self.slope - other.slope } } }
}

impl<S: Simd> Mul for DualVector<S> {
    type Output = Self;
    inline! {
        fn mul(self, other: Self) -> Self {
            Self { value: self.value * other.value, slope: self.value.mul_add(other.slope, self.slope * other.value) }
        }
    }
}

impl<S: Simd> Lanes for DualVector<S> {
    type Scalar = Dual64;
    inline! {
        fn splat(self, value: Dual64) -> Self { Self { value: self.value.splat(value.re), slope: self.slope.splat(value.eps) } }
        fn times(self, factor: f64) -> Self { Self { value: self.value * factor, slope: self.slope * factor } }
        fn plus_product(self, first: Self, second: Self) -> Self {
            let slope = self.slope.plus_product(first.value, second.slope).plus_product(first.slope, second.value);
            Self { value: self.value.plus_product(first.value, second.value), slope }
        }
        fn plus_times(self, other: Self, factor: f64) -> Self {
            Self { value: self.value.plus_times(other.value, factor), slope: self.slope.plus_times(other.slope, factor) }
        }
        fn larger(self, other: Self) -> Self { Self { value: self.value.max(other.value), slope: self.slope.splat(0.0) } }
        fn exponential(self) -> Self {
            let value = self.value.exponential();
            Self { value, slope: value * self.slope }
        }
        fn logarithm(self) -> Self { Self { value: self.value.logarithm(), slope: self.slope * self.value.reciprocal() } }
        fn reciprocal(self) -> Self {
            let value = self.value.reciprocal();
            Self { value, slope: -(self.slope * value) * value }
        }
    }
}

impl<S: Simd> Vector for DualVector<S> {
    inline! {
        fn load(self, values: &[f64; WIDTH]) -> Self { Self { value: self.value.load(values), slope: self.slope.splat(0.0) } }
        fn values(&self) -> &[f64; WIDTH] { self.value.values() }
        fn lane(&self, lane: usize) -> Dual64 { Dual64::new(self.value.lane(lane), self.slope.lane(lane)) }
        fn set_lane(&mut self, lane: usize, value: Dual64) {
            self.value.set_lane(lane, value.re);
            self.slope.set_lane(lane, value.eps);
        }
        fn total(self) -> Dual64 { Dual64::new(self.value.total(), self.slope.total()) }
        fn top(self) -> f64 { self.value.top() }
    }
}
