//! The arguments of a function that is being checked, kept so that it can be called at nearby points.

use crate::differentiable::traverse::Visitor;
use crate::shadow::Place;
use crate::{Differentiable, MoveBy, Tangent};
use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;

/// The floats of a value, in flat order. Those of a type that implements `Differentiable` by hand are NaN.
#[derive(Default)]
pub struct Floats {
    pub(crate) values: Vec<f64>,
    /// Whether any is an `f32`.
    pub(crate) is_single: bool,
}

impl Floats {
    pub fn of<T: Differentiable>(value: &T) -> Self {
        let mut floats = Self::default();
        value.__visit(Place::null(), &mut floats);
        floats
    }
}

impl Visitor for Floats {
    fn visit_f64(&mut self, values: &[f64], _: Place<[f64]>) {
        self.values.extend(values);
    }

    fn visit_f32(&mut self, values: &[f32], _: Place<[f32]>) {
        self.values.extend(values.iter().copied().map(f64::from));
        self.is_single |= !values.is_empty();
    }
}

/// An argument as written. `hold` is inherent for references, which makes it win over [`HoldValue`].
pub struct Given<T>(pub T);

/// An owned copy of an argument, which is passed as `Form` says.
pub struct Held<T, Form>(T, PhantomData<Form>);

pub struct ByValue;
pub struct Shared<T: ?Sized>(PhantomData<T>);
pub struct Exclusive<T: ?Sized>(PhantomData<T>);

impl<T: ToOwned + ?Sized> Given<&T> {
    pub fn hold(self) -> Held<T::Owned, Shared<T>> {
        Held(self.0.to_owned(), PhantomData)
    }
}

impl<T: ToOwned + ?Sized> Given<&mut T> {
    pub fn hold(self) -> Held<T::Owned, Exclusive<T>> {
        Held(T::to_owned(self.0), PhantomData)
    }
}

pub trait HoldValue<T> {
    fn hold(self) -> Held<T, ByValue>;
}

impl<T> HoldValue<T> for Given<T> {
    fn hold(self) -> Held<T, ByValue> {
        Held(self.0, PhantomData)
    }
}

impl<T: Clone + Differentiable, Form> Held<T, Form> {
    pub fn floats(&self) -> Floats {
        Floats::of(&self.0)
    }

    /// Takes this argument's tangent off the front of `flat`, which spans all the arguments.
    pub fn tangent(&self, flat: &mut &[f64]) -> T::Tangent {
        let mut tangent = self.0.zero_tangent();
        tangent.__read(flat);
        tangent
    }

    pub fn copied(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }

    pub fn moved(&self, flat: &mut &[f64]) -> Self {
        let (mut copy, step) = (self.copied(), self.tangent(flat));
        // Even a step of zero would turn -0.0 into 0.0.
        if step != self.0.zero_tangent() {
            copy.0.move_by(&step);
        }
        copy
    }
}

impl<T: Clone> Held<T, ByValue> {
    pub fn pass(&mut self) -> T {
        self.0.clone()
    }
}

impl<T: Borrow<U>, U: ?Sized> Held<T, Shared<U>> {
    pub fn pass(&mut self) -> &U {
        self.0.borrow()
    }
}

impl<T: BorrowMut<U>, U: ?Sized> Held<T, Exclusive<U>> {
    pub fn pass(&mut self) -> &mut U {
        self.0.borrow_mut()
    }
}
