//! The derivatives of the commonest operations on small vectors and matrices, which are compiled for their shapes.

use super::perform::Arithmetic;
use crate::Scalar;
use crate::rules::operators::op;
use crate::shadow::project::referent;
use crate::shadow::{Dual, Place};
use crate::step::block::{A, At, B, Block, Map, Times, Z};

impl<F: Scalar> Block for F {
    type Float = F;
    const IS_STATIC: bool = true;
    const IS_CERTAIN: bool = true;
    const FLOATS: Option<u64> = Some(1);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shape() -> (usize, usize) {
        (1, 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adjacent(&self) -> Option<&[F]> {
        Some(std::slice::from_ref(self))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn places(&self, place: Place<F>) -> Place<[F]> {
        place.as_slice()
    }
}

/// Each is a block that leads to another, and so is never in registers.
macro_rules! leading_to {
    ($([$($generics:tt)*] $Type:ty => $Inner:ty, $is_certain:expr, |$this:ident, $place:ident| $inner:expr, $places:expr;)*) => {$(
        impl<$($generics)*> $crate::step::block::Block for $Type {
            type Float = <$Inner as $crate::step::block::Block>::Float;
            const IS_STATIC: bool = <$Inner as $crate::step::block::Block>::IS_STATIC;
            const IS_CERTAIN: bool = $is_certain && <$Inner as $crate::step::block::Block>::IS_CERTAIN;
            const FLOATS: Option<u64> = None;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn shape() -> (usize, usize) {
                <$Inner as $crate::step::block::Block>::shape()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn adjacent(&self) -> Option<&[Self::Float]> {
                let $this = self;
                <$Inner as $crate::step::block::Block>::adjacent($inner?)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn places(&self, $place: $crate::shadow::Place<Self>) -> $crate::shadow::Place<[Self::Float]> {
                let $this = self;
                <$Inner as $crate::step::block::Block>::places($inner.expect("its floats were found"), $places)
            }
        }
    )*};
}
pub(super) use leading_to;

leading_to! {
    [] &f32 => f32, true, |this, place| Some(*this), referent(place);
    [] &f64 => f64, true, |this, place| Some(*this), referent(place);
    [T: Block] Option<T> => T, false, |this, place| this.as_ref(), place.field(0);
}

/// The second operand of an operation that has one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn nothing() -> Dual<f64> {
    Dual::constant(0.0)
}

/// The same, for a map that needs this float and holds only where it is far from overflow and underflow. So are its
/// square and its reciprocal.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn if_moderate<F: Scalar>(float: F) -> Dual<Option<F>> {
    let moderate = if size_of::<F>() == 4 { 1e-15..1e15 } else { 1e-140..1e140 };
    Dual::constant(moderate.contains(&float.widen().abs()).then_some(float))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn lengths(at: At) -> [usize; 2] {
    at.shapes.map(|(rows, columns)| rows * columns)
}

/// An operator, entry by entry. An operand with one entry stands for as many as the other has.
pub struct Entrywise<Op>(Op);

/// What the slope of an operator in each operand depends on.
pub trait Needs: Arithmetic {
    const NEEDS: &[u8];
}

macro_rules! needs {
    ($($Op:ident $needs:expr),*) => {$(
        impl Needs for op::$Op {
            const NEEDS: &[u8] = &$needs;
        }
    )*};
}
needs!(Add [0, 0], Sub [0, 0], Mul [B, A], Div [B, B | Z], Rem [0, A | B | Z]);

impl<Op: Needs> Map for Entrywise<Op> {
    const NEEDS: &[u8] = Op::NEEDS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slopes(at: At, operand: usize, mut visit: impl FnMut(usize, usize, f64)) {
        let (lengths, get) = (lengths(at), |floats: &[f64], i| floats.get(i).copied().unwrap_or_default());
        for i in 0..lengths[0].max(lengths[1]) {
            let own = [i.min(lengths[0] - 1), i.min(lengths[1] - 1)];
            visit(
                i,
                own[operand],
                Op::partials([get(at.a, own[0]), get(at.b, own[1])], get(at.z, i))[operand],
            );
        }
    }
}

/// Declares maps by their slopes.
macro_rules! maps {
    ($($(#[$doc:meta])* $Map:ident $needs:expr $(, if |$shapes:pat_param| $fits:expr)?, |$at:pat_param, $operand:pat_param, $visit:ident| $slopes:expr;)*) => {$(
        $(#[$doc])*
        pub enum $Map {}

        impl $crate::step::block::Map for $Map {
            const NEEDS: &[u8] = &$needs;

            $(#[cfg_attr(not(debug_assertions), inline(always))]
            fn fits($shapes: [(usize, usize); 2]) -> bool {
                $fits
            })?

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn slopes($at: $crate::step::block::At, $operand: usize, mut $visit: impl FnMut(usize, usize, f64)) {
                $slopes
            }
        }
    )*};
}
pub(super) use maps;

maps! {
    Negation [0], |at, _, visit| for i in 0..lengths(at)[0] {
        visit(i, i, -1.0);
    };
    Dot [B, A], |at, operand, visit| for i in 0..lengths(at)[0] {
        visit(0, i, [at.b, at.a][operand][i]);
    };
    SquaredLength [A], |at, _, visit| for i in 0..at.a.len() {
        visit(0, i, 2.0 * at.a[i]);
    };
    /// Its second operand is the length, [`if_moderate`].
    Length [A | B], |at, _, visit| for i in 0..at.a.len() {
        visit(0, i, at.a[i] * at.b[0].recip());
    };
    Cross [B, A], if |[(rows, columns), _]| rows * columns == 3, |at, operand, visit| for i in 0..3 {
        let (j, k, (other, sign)) = ((i + 1) % 3, (i + 2) % 3, [(at.b, 1.0), (at.a, -1.0)][operand]);
        visit(i, j, sign * other[k]);
        visit(i, k, -sign * other[j]);
    };
}

/// A vector over its length, which is the second operand, [`if_moderate`]. The map is its own transpose.
pub enum Direction {}

impl Map for Direction {
    const NEEDS: &[u8] = &[B | Z];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(at: At, [tangent, _]: [&[f64]; 2], result: &mut [f64], times: impl Times) {
        let (mut along, reciprocal) = (-0.0, at.b.first().map_or(0.0, |length| length.recip()));
        for (&float, &unit) in tangent.iter().zip(at.z) {
            along += times(float, unit);
        }
        for ((turned, &float), &unit) in result.iter_mut().zip(tangent).zip(at.z) {
            *turned = (float - times(along, unit)) * reciprocal;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(at: At, result: &[f64], [adjoint, _]: [&mut [f64]; 2], times: impl Times) {
        Self::push(at, [result, &[]], adjoint, times);
    }
}
