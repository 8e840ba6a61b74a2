//! Reverse mode: the derivative records a tape, which is then swept backwards.

use super::forward::Directed;
use super::objective::Objective;
use crate::differentiable::traverse::{seed_input, slots_of, with_floats};
use crate::rules::custom::Form;
use crate::shadow::parameter::{Behind, Fixed, Scratch};
use crate::shadow::{Dual, Shadow};
use crate::tangent::Few;
use crate::tangent::tuple::{Prepend, Tuple};
use crate::tape::run::{Lease, Mode, Running};
use crate::tape::{Sweep, paired};
use crate::{Differentiable, Tangent};
use std::cell::Cell;
use std::ops::{Deref, DerefMut, Range};

/// A reverse-mode run.
pub struct Reverse(Running);

impl Reverse {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start() -> Self {
        Self(super::start(Mode::Reverse))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value_and_gradient<R: Objective, I: Inputs>(
        self,
        result: Dual<R>,
        inputs: I,
    ) -> R::WithDerivative<Gradient<I>> {
        R::with_derivative(result, |slot| self.gradient_of(slot, inputs))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient<R: Objective, I: Inputs>(self, result: Dual<R>, inputs: I) -> R::Derivative<Gradient<I>> {
        R::derivative(result, |slot| self.gradient_of(slot, inputs))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gradient_of<I: Inputs>(self, slot: u32, inputs: I) -> Gradient<I> {
        pull_back(&self.0.finish(), inputs, |sweep| sweep.add(slot as usize, 1.0))
    }

    pub fn vjp<R, I, C>(self, result: Dual<R>, inputs: I) -> (R, impl Fn(C) -> Gradient<I> + use<R, I, C>)
    where
        R: Differentiable<Tangent = C>,
        I: Inputs + Clone,
        C: Tangent,
    {
        let (slots, shape) = (slots_of(&result), result.value.zero_tangent());
        let workspace = self.0.finish();
        let pullback = move |cotangent: C| {
            shape.expect_shape_of(&cotangent, "cotangent");
            with_floats(slots.len(), |seeds| {
                cotangent.__write(&mut &mut *seeds);
                pull_back(&workspace, inputs.clone(), |sweep| {
                    slots.iter().zip(&*seeds).for_each(|(&slot, &seed)| sweep.add(slot as usize, seed));
                })
            })
        };
        (result.value, pullback)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_back<I: Inputs>(workspace: &Lease, inputs: I, seed: impl Fn(&Sweep)) -> Gradient<I> {
    workspace.tape.pull_back(inputs.end(), seed, |adjoints| inputs.read(adjoints)).unwrap_single()
}

/// An argument in `wrt`: a tangent of its shape, and its slots.
#[derive(Clone)]
pub struct Wanted<T> {
    shape: T,
    slots: Range<usize>,
}

/// An argument whose tangent goes to the caller's buffer.
pub struct Buffered<'b, T> {
    buffer: &'b mut T,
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seed(value: &T) -> (Self, Self::Record) {
        let (shadow, slots) = seed_input(value);
        (shadow, Wanted { shape: value.zero_tangent(), slots })
    }
}

impl<T> Seed<T> for Fixed<T> {
    type Record = Skipped;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seed(_: &T) -> (Self, Skipped) {
        (Self(Shadow::zero()), Skipped)
    }
}

impl<P: DerefMut> Seed<P> for Scratch<P> {
    type Record = Skipped;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seed(value: &P) -> (Self, Skipped) {
        (Self::blank(value), Skipped)
    }
}

impl<P: Deref<Target = T>, T: ?Sized, S: Seed<P> + Form<P>> Seed<P> for Behind<T, S> {
    type Record = S::Record;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seed(value: &P) -> (Self, S::Record) {
        let (form, record) = S::seed(value);
        (Self::of(form.into_shadow(value)), record)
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[autodiff_macros::unquoted]
    pub fn seed<T, S: Seed<T, Record = Record>>(&self, value: T) -> Dual<T, S> {
        let (shadow, record) = S::seed(&value);
        self.0.set(Some(record));
        Dual { value, shadow }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record(&self) -> Record {
        self.0.take().expect("every argument is seeded once")
    }
}

impl<D: Tangent> Input<Wanted<D>> {
    /// `argument => direction`.
    #[track_caller]
    pub fn seed_along<T: Differentiable<Tangent = D>, S: Directed<T>>(
        &self,
        value: T,
        direction: D,
    ) -> Dual<T, S> {
        value.zero_tangent().expect_shape_of(&direction, "direction");
        let (shadow, slots) = seed_input(&value);
        paired::set_tangents(slots.start, &direction.to_flat());
        self.0.set(Some(Wanted { shape: direction, slots }));
        Dual { value, shadow: S::from_direction(shadow) }
    }
}

impl<'b, D: Tangent> Input<Buffered<'b, D>> {
    /// `argument => &mut buffer`.
    #[inline]
    #[track_caller]
    pub fn seed_into<T: Differentiable<Tangent = D>, S: Directed<T>>(
        &self,
        value: T,
        buffer: &'b mut D,
    ) -> Dual<T, S> {
        let (shadow, slots) = seed_input(&value);
        // Comparing whole shapes would allocate.
        if buffer.__dimension() != slots.len() {
            value.zero_tangent().expect_shape_of(buffer, "buffer");
        }
        self.0.set(Some(Buffered { buffer, slots }));
        Dual { value, shadow: S::from_direction(shadow) }
    }
}

/// A list of records: `(first, (second, ()))`.
pub trait Inputs {
    /// A tuple with the tangent of each wanted argument.
    type Tangents: Tuple;
    /// One past the last slot of any argument.
    fn end(&self) -> usize;
    fn read(self, adjoints: &[f64]) -> Self::Tangents;
}

/// [`Inputs`], as the columns of a matrix.
pub trait Columns: Inputs {
    fn write_slots(&self, slots: &mut Few<u32>);
}

/// One tangent for each `wrt` parameter: bare if there is one, else a tuple.
pub type Gradient<I> = <<I as Inputs>::Tangents as Tuple>::UnwrappedSingle;

impl Inputs for () {
    type Tangents = ();
    fn end(&self) -> usize {
        1
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(self, _: &[f64]) {}
}

impl<Rest: Inputs> Inputs for (Skipped, Rest) {
    type Tangents = Rest::Tangents;
    fn end(&self) -> usize {
        self.1.end()
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(self, adjoints: &[f64]) -> Self::Tangents {
        self.1.read(adjoints)
    }
}

impl<T: Tangent, Rest: Inputs<Tangents: Prepend<T>>> Inputs for (Wanted<T>, Rest) {
    type Tangents = <Rest::Tangents as Prepend<T>>::Longer;
    fn end(&self) -> usize {
        self.0.slots.end.max(self.1.end())
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(self, adjoints: &[f64]) -> Self::Tangents {
        let (Wanted { shape: mut tangent, slots }, rest) = self;
        tangent.copy_from_flat(&adjoints[slots]);
        rest.read(adjoints).prepend(tangent)
    }
}

impl<T: Tangent, Rest: Inputs> Inputs for (Buffered<'_, T>, Rest) {
    type Tangents = Rest::Tangents;
    fn end(&self) -> usize {
        self.0.slots.end.max(self.1.end())
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(self, adjoints: &[f64]) -> Self::Tangents {
        let (Buffered { buffer, slots }, rest) = self;
        buffer.copy_from_flat(&adjoints[slots]);
        rest.read(adjoints)
    }
}

impl Columns for () {
    fn write_slots(&self, _: &mut Few<u32>) {}
}

impl<Rest: Columns> Columns for (Skipped, Rest) {
    fn write_slots(&self, slots: &mut Few<u32>) {
        self.1.write_slots(slots);
    }
}

impl<T: Tangent, Rest: Columns<Tangents: Prepend<T>>> Columns for (Wanted<T>, Rest) {
    fn write_slots(&self, slots: &mut Few<u32>) {
        slots.extend(self.0.slots.clone().map(|slot| slot as u32));
        self.1.write_slots(slots);
    }
}
