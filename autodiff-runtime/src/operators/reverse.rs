//! Reverse mode: the derivative records a tape, which is then swept backwards.

use crate::differentiable::traverse::{seed_input, slots_of};
use crate::run::{Lease, Mode, Running};
use crate::shadow::parameter::{Fixed, Scratch};
use crate::shadow::{Dual, Shadow};
use crate::tape::Sweep;
use crate::{Differentiable, Scalar, Tangent};
use std::cell::Cell;
use std::ops::{DerefMut, Range};

/// A reverse-mode run.
pub struct Reverse(Running);

/// A result that has a gradient.
#[diagnostic::on_unimplemented(
    message = "a gradient needs a function that returns `f64` or `f32`, not `{Self}`",
    label = "the result is not one float",
    note = "use `vjp!` or `jvp!` for other results"
)]
pub trait Objective: Scalar {}
#[diagnostic::do_not_recommend]
impl<F: Scalar> Objective for F {}

impl Reverse {
    #[inline]
    pub fn start() -> Self {
        Self(Running::start(Mode::Reverse))
    }

    #[inline]
    pub fn value_and_gradient<R: Objective, I: Inputs>(self, result: Dual<R>, inputs: I) -> (R, Gradient<I>) {
        let slot = result.shadow.slot() as usize;
        (result.value, pull_back(&self.0.finish(), inputs, |sweep| sweep.add(slot, 1.0)))
    }

    #[inline]
    pub fn gradient<R: Objective, I: Inputs>(self, result: Dual<R>, inputs: I) -> Gradient<I> {
        self.value_and_gradient(result, inputs).1
    }

    pub fn vjp<R, I, C>(self, result: Dual<R>, inputs: I) -> (R, impl Fn(C) -> Gradient<I> + use<R, I, C>)
    where
        R: Differentiable<Tangent = C>,
        I: Inputs,
        C: Tangent,
    {
        let (slots, shape) = (slots_of(&result), result.value.zero_tangent());
        let workspace = self.0.finish();
        let pullback = move |cotangent: C| {
            shape.expect_shape_of(&cotangent, "cotangent");
            let seeds = cotangent.to_flat();
            pull_back(&workspace, inputs.clone(), |sweep| {
                slots.iter().zip(&seeds).for_each(|(&slot, &seed)| sweep.add(slot as usize, seed));
            })
        };
        (result.value, pullback)
    }
}

#[inline]
fn pull_back<I: Inputs>(workspace: &Lease, inputs: I, seed: impl Fn(&Sweep)) -> Gradient<I> {
    workspace.tape.pull_back(inputs.end(), seed, |adjoints| inputs.read(adjoints)).unwrap_single()
}

/// An argument in `wrt`: the shape of its tangent, and its slots.
#[derive(Clone)]
pub struct Wanted<T> {
    zero: T,
    slots: Range<usize>,
}

/// An argument outside `wrt`.
#[derive(Clone)]
pub struct Skipped;

/// A form of shadow that an operator can make for an argument.
#[diagnostic::on_unimplemented(
    message = "an operator cannot take a derivative with respect to `{T}`",
    note = "use the closure form, and let the closure capture or build this argument"
)]
pub trait Seed<T>: Sized {
    type Record;
    fn seed(value: &T) -> (Self, Self::Record);
}

impl<T: Differentiable> Seed<T> for Shadow<T> {
    type Record = Wanted<T::Tangent>;
    #[inline]
    fn seed(value: &T) -> (Self, Self::Record) {
        let (shadow, slots) = seed_input(value);
        (shadow, Wanted { zero: value.zero_tangent(), slots })
    }
}

impl<T> Seed<T> for Fixed<T> {
    type Record = Skipped;
    #[inline]
    fn seed(_: &T) -> (Self, Skipped) {
        (Self(Shadow::zero()), Skipped)
    }
}

impl<P: DerefMut> Seed<P> for Scratch<P> {
    type Record = Skipped;
    fn seed(value: &P) -> (Self, Skipped) {
        (Self::blank(value), Skipped)
    }
}

/// Remembers an argument, which the derivative consumes.
pub struct Input<Record>(Cell<Option<Record>>);

impl<Record> Default for Input<Record> {
    fn default() -> Self {
        Self(Cell::new(None))
    }
}

impl<Record> Input<Record> {
    #[inline]
    pub fn seed<T, S: Seed<T, Record = Record>>(&self, value: T) -> Dual<T, S> {
        let (shadow, record) = S::seed(&value);
        self.0.set(Some(record));
        Dual { value, shadow }
    }

    #[inline]
    pub fn record(&self) -> Record {
        self.0.take().expect("every argument is seeded once")
    }
}

/// A list of records: `(first, (second, ()))`.
pub trait Inputs: Clone {
    /// A tuple with the tangent of each wanted argument.
    type Tangents: Tuple;
    /// One past the last slot of any argument.
    fn end(&self) -> usize;
    fn read(self, adjoints: &[f64]) -> Self::Tangents;
}

/// One tangent for each `wrt` parameter: bare if there is one, else a tuple.
pub type Gradient<I> = <<I as Inputs>::Tangents as Tuple>::UnwrappedSingle;

impl Inputs for () {
    type Tangents = ();
    fn end(&self) -> usize {
        1
    }
    fn read(self, _: &[f64]) {}
}

impl<Rest: Inputs> Inputs for (Skipped, Rest) {
    type Tangents = Rest::Tangents;
    fn end(&self) -> usize {
        self.1.end()
    }
    fn read(self, adjoints: &[f64]) -> Self::Tangents {
        self.1.read(adjoints)
    }
}

impl<T: Tangent, Rest: Inputs<Tangents: Prepend<T>>> Inputs for (Wanted<T>, Rest) {
    type Tangents = <Rest::Tangents as Prepend<T>>::Longer;
    fn end(&self) -> usize {
        self.0.slots.end.max(self.1.end())
    }
    #[inline]
    fn read(self, adjoints: &[f64]) -> Self::Tangents {
        let (Wanted { zero: mut tangent, slots }, rest) = self;
        tangent.copy_from_flat(&adjoints[slots]);
        rest.read(adjoints).prepend(tangent)
    }
}

pub trait Tuple {
    type UnwrappedSingle;
    fn unwrap_single(self) -> Self::UnwrappedSingle;
}

#[diagnostic::on_unimplemented(
    message = "an operator returns the tangents of 12 arguments at most",
    note = "group the arguments in an array or a struct"
)]
pub trait Prepend<First> {
    type Longer: Tuple;
    fn prepend(self, first: First) -> Self::Longer;
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => { $(tuples!(@one $($name $position)*);)* };
    (@one) => { tuples!(@whole); };
    (@one $only:ident 0) => {
        impl<$only> Tuple for ($only,) {
            type UnwrappedSingle = $only;
            fn unwrap_single(self) -> $only {
                self.0
            }
        }
        tuples!(@prepend $only);
    };
    (@one $($name:ident $position:tt)*) => {
        tuples!(@whole $($name)*);
        tuples!(@prepend $($name)*);
    };
    (@whole $($name:ident)*) => {
        impl<$($name),*> Tuple for ($($name,)*) {
            type UnwrappedSingle = Self;
            fn unwrap_single(self) -> Self {
                self
            }
        }
    };
    (@prepend $first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Prepend<$first> for ($($rest,)*) {
            type Longer = ($first, $($rest,)*);
            #[allow(non_snake_case, reason = "the fields are named after their types")]
            fn prepend(self, first: $first) -> Self::Longer {
                let ($($rest,)*) = self;
                (first, $($rest,)*)
            }
        }
    };
}
crate::for_tuples!(tuples);
