//! Models: the formulas of small fixed-size types, on [`Real`]s.
//!
//! A rule lifts its arguments to models, evaluates the formula, and gives the other crate's own result the shadows
//! of the formula's. So a formula is written once, for both modes and both precisions. It must be the same function
//! as the original wherever that is defined, and not only, say, for unit quaternions.

mod declare;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod linear;
pub mod operators;
mod real;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod rotation;

pub(super) use declare::{modelled, modelled_conversions, modelled_function, totals};
pub(super) use operators::modelled_operators;
pub use real::Real;

use crate::differentiable::traverse::Visitor;
use crate::shadow::project::referent;
use crate::shadow::{Dual, Place, Slot};
use crate::{Differentiable, Scalar};
use std::mem::offset_of;

/// A type that has a model.
pub trait Lift {
    type Model;
    fn lift(&self, place: Place<Self>) -> Self::Model;
}

/// The result of a formula: a [`Real`] for each float of the original's result, in flat order.
pub trait Reals {
    fn nth(&self, index: usize) -> Real;
    const COUNT: usize;
}

/// [`Reals`], or a formula that goes [`ByValue`].
pub trait Results {
    /// The model of the original's float at `index`, which is `value`.
    fn behind(&self, index: usize, value: f64) -> Real;
}

impl<M: Reals> Results for M {
    #[inline]
    fn behind(&self, index: usize, _: f64) -> Real {
        self.nth(index)
    }
}

/// A formula that is told what the original returned, for a choice that differs from one platform to the next.
pub struct ByValue<Formula: Fn(usize, f64) -> Real>(pub Formula);

impl<Formula: Fn(usize, f64) -> Real> Results for ByValue<Formula> {
    #[inline]
    fn behind(&self, index: usize, value: f64) -> Real {
        self.0(index, value)
    }
}

#[inline]
pub fn lift<T: Lift>(dual: &Dual<T>) -> T::Model {
    dual.value.lift(dual.slot().place())
}

/// The `N` floats of a value, in flat order.
#[inline]
pub fn reals<T: Differentiable + ?Sized, const N: usize>(value: &T, place: Place<T>) -> [Real; N] {
    struct Reader<'a>(std::slice::IterMut<'a, Real>);
    impl Reader<'_> {
        #[inline]
        fn read<F: Scalar>(&mut self, values: &[F], place: Place<[F]>) {
            for (i, (value, real)) in values.iter().zip(&mut self.0).enumerate() {
                *real = value.lift(place.element(i));
            }
        }
    }
    impl Visitor for Reader<'_> {
        fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
            self.read(values, place);
        }
        fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
            self.read(values, place);
        }
    }
    let mut reals = [Real::zero(); N];
    value.__visit(place, &mut Reader(reals.iter_mut()));
    reals
}

/// `value`, with the shadows of `model`. It takes as many as it has floats, so a `None` takes none.
#[inline]
pub fn attach<T: Differentiable>(value: T, model: impl Results) -> Dual<T> {
    struct Writer<M>(M, usize);
    impl<M: Results> Writer<M> {
        #[inline]
        fn write<F: Scalar>(&mut self, values: &[F], place: Place<[F]>) {
            for (i, value) in values.iter().enumerate() {
                place.element(i).store(self.0.behind(self.1 + i, value.widen()).shadow());
            }
            self.1 += values.len();
        }
    }
    impl<M: Results> Visitor for Writer<M> {
        fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
            self.write(values, place);
        }
        fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
            self.write(values, place);
        }
    }
    let slot = Slot::zero();
    value.__visit(slot.place_mut(), &mut Writer(model, 0));
    Dual { value, shadow: slot.get() }
}

impl<F: Scalar> Lift for F {
    type Model = Real;
    #[inline]
    fn lift(&self, place: Place<F>) -> Real {
        Real::of(Dual { value: *self, shadow: place.load() })
    }
}

/// A reference has the model of its referent. One impl for all would overlap that of floats.
macro_rules! lift_references {
    ($([$($generics:tt)*] $Type:ty;)*) => {$(
        impl<$($generics)*> $crate::interop::model::Lift for &$Type {
            type Model = <$Type as $crate::interop::model::Lift>::Model;
            #[inline]
            fn lift(&self, place: $crate::shadow::Place<Self>) -> Self::Model {
                <$Type as $crate::interop::model::Lift>::lift(self, $crate::shadow::project::referent(place))
            }
        }
    )*};
}
lift_references!([] f32; [] f64; [T: Lift, const N: usize] [T; N];);

impl<T: Lift, const N: usize> Lift for [T; N] {
    type Model = [T::Model; N];
    #[inline]
    fn lift(&self, place: Place<Self>) -> Self::Model {
        std::array::from_fn(|i| self[i].lift(place.unsize().element(i)))
    }
}

/// A slice may be far longer than the part that is read.
pub struct Run<'a, F>(&'a [F], Place<[F]>);

impl<F: Scalar> Run<'_, F> {
    #[inline]
    pub fn get(&self, index: usize) -> Real {
        self.0.get(index).map_or(Real::zero(), |float| float.lift(self.1.element(index)))
    }
}

impl<'a, F: Scalar> Lift for &'a [F] {
    type Model = Run<'a, F>;
    #[inline]
    fn lift(&self, place: Place<Self>) -> Run<'a, F> {
        Run(self, referent(place))
    }
}

/// Types that hold no floats, and are their own models.
macro_rules! lift_discrete {
    ($($Type:ty),*) => {$(
        impl $crate::interop::model::Lift for $Type {
            type Model = Self;
            #[inline]
            fn lift(&self, _: $crate::shadow::Place<Self>) -> Self {
                *self
            }
        }
    )*};
}
lift_discrete!(usize, i32, u32);

impl Reals for Real {
    const COUNT: usize = 1;
    #[inline]
    fn nth(&self, _: usize) -> Real {
        *self
    }
}

impl<M: Reals, const N: usize> Reals for [M; N] {
    const COUNT: usize = N * M::COUNT;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        self[index / M::COUNT].nth(index % M::COUNT)
    }
}

impl<A: Reals, B: Reals> Reals for (A, B) {
    const COUNT: usize = A::COUNT + B::COUNT;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        if index < A::COUNT { self.0.nth(index) } else { self.1.nth(index - A::COUNT) }
    }
}

impl<A: Lift, B: Lift> Lift for (A, B) {
    type Model = (A::Model, B::Model);
    #[inline]
    fn lift(&self, place: Place<Self>) -> Self::Model {
        (self.0.lift(place.field(offset_of!(Self, 0))), self.1.lift(place.field(offset_of!(Self, 1))))
    }
}

impl<F: Scalar> Lift for (F, F, F) {
    type Model = [Real; 3];
    #[inline]
    fn lift(&self, place: Place<Self>) -> [Real; 3] {
        reals(self, place)
    }
}

impl<F: Scalar> Lift for (F, F, F, F) {
    type Model = [Real; 4];
    #[inline]
    fn lift(&self, place: Place<Self>) -> [Real; 4] {
        reals(self, place)
    }
}

pub(super) use {lift_discrete, lift_references};
