//! Ranges of floats. The tangent of either kind is a `Range` of the tangents of its ends.

use super::Differentiable;
use super::traverse::Visitor;
use crate::shadow::Place;
use crate::shadow::project::ends;
use std::ops::{Range, RangeInclusive};

macro_rules! ranges {
    ($($F:ident),*) => {$(
        ranges!(Range<$F>, $F: |range| (&range.start, &range.end), ..);
        ranges!(RangeInclusive<$F>, $F: |range| (range.start(), range.end()), ..=);
    )*};
    ($Range:ty, $F:ty: |$range:ident| $ends:expr, $limits:tt) => {
        impl Differentiable for $Range {
            type Tangent = Range<$F>;

            fn zero_tangent(&self) -> Range<$F> {
                0.0..0.0
            }

            fn move_along(&mut self, step: &Range<$F>) {
                let $range = &*self;
                let (start, end) = $ends;
                *self = start + step.start $limits end + step.end;
            }

            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                let ($range, [first, second]) = (self, ends(place));
                let (start, end) = $ends;
                start.__visit(first, visitor);
                end.__visit(second, visitor);
            }

            fn __follow_clone(&self, from: Place<Self>, _: &Self, to: Place<Self>) -> bool {
                to.store(from.load());
                true
            }
        }
    };
}
ranges!(f32, f64);
