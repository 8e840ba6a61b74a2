//! What models need of a [`Real`] beyond its arithmetic.

use crate::real::{curvatures, partials};
pub use crate::rules::real::Real;
use crate::rules::real::functions;
use crate::shadow::{Dual, Shadow};
use crate::tape::apex::Cone;
use crate::tape::trace::wants_curvatures;
use std::ops::Add;

impl Real {
    #[inline]
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// Zero, with the same derivatives: for a float that differs from zero by rounding alone.
    pub fn snapped(self) -> Self {
        self.with_value(0.0)
    }

    /// A function of `operands` that has no derivative here.
    pub fn singular(operands: &[Self]) -> Self {
        let sum = operands.iter().fold(Self::zero(), |sum, &operand| sum + operand * f64::NAN);
        // So that the second derivatives are NaN too.
        sum * sum
    }

    /// Whether a function that chose among floats, and returned `value`, may have chosen this one.
    #[inline]
    pub fn may_be(self, value: f64) -> bool {
        self.value == value || self.value.is_nan() && value.is_nan()
    }

    /// The greatest of `candidates`, which is `value`. Those that tie for it share equally.
    #[inline]
    pub fn greatest(value: f64, candidates: &[Self]) -> Self {
        Self::extreme(Cone::Extreme(1.0), value, candidates)
    }

    #[inline]
    pub fn least(value: f64, candidates: &[Self]) -> Self {
        Self::extreme(Cone::Extreme(-1.0), value, candidates)
    }

    #[inline]
    fn extreme(cone: Cone, value: f64, candidates: &[Self]) -> Self {
        let ties = candidates.iter().copied().filter(|candidate| candidate.may_be(value));
        if wants_curvatures() {
            let slot = cone.of(ties.map(|tie| tie.shadow::<f64>().slot()).collect());
            return Self::of(Dual { value, shadow: Shadow::from_slot(slot) });
        }
        match (ties.clone().count(), ties.reduce(Self::add).unwrap_or(Self::zero())) {
            (0 | 1, only) => only,
            (count, sum) => sum * (count as f64).recip(),
        }
    }

    /// `value`, which is what is left of this after a whole number of `divisor`s.
    #[inline]
    pub fn remainder(self, divisor: Self, value: f64) -> Self {
        Self::primitive(value, [self, divisor], partials::rem, &curvatures::rem)
    }
}

functions!(abs() acos() asin() atan2(other) copysign(sign) exp2() fract() hypot(other) log2() max(other) min(other));
