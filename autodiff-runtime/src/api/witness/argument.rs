//! Arguments for a function whose parameter types are known only at run time.

use crate::Differentiable;
use crate::api::operators::{Inputs, Seed, directed};
use crate::shadow::closure::Arguments;
use crate::shadow::{Dual, Shadow, Slot};
use crate::tangent::tuple::Tuple;
use std::any::{Any, TypeId};
use std::mem::ManuallyDrop;
use std::ops::Deref;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Reference,
    Slice,
}

/// The ways that an argument can be passed, with the parameter type of each.
type Forms = Vec<(Passing, TypeId)>;

fn forms<T: 'static>() -> Forms {
    let mut forms = vec![(Passing::Value, TypeId::of::<T>()), (Passing::Reference, TypeId::of::<&T>())];
    if TypeId::of::<T>() == TypeId::of::<Vec<f64>>() {
        forms.push((Passing::Slice, TypeId::of::<&[f64]>()));
    } else if TypeId::of::<T>() == TypeId::of::<Vec<f32>>() {
        forms.push((Passing::Slice, TypeId::of::<&[f32]>()));
    }
    forms
}

/// A dual that the callee will take over.
pub trait Passed {
    fn address(&mut self) -> *mut u8;
}

impl<T> Passed for ManuallyDrop<Dual<T>> {
    fn address(&mut self) -> *mut u8 {
        (&raw mut *self).cast()
    }
}

fn passed<'a, T: 'a>(dual: Dual<T>) -> Box<dyn Passed + 'a> {
    Box::new(ManuallyDrop::new(dual))
}

/// Owns an argument for the length of one call.
pub trait Argument {
    fn pass(&mut self, passing: Passing) -> Box<dyn Passed + '_>;
}

struct Held<T>(Option<T>, Slot<T>);

impl<T: 'static> Held<T> {
    fn boxed(dual: Dual<T>) -> Box<dyn Argument> {
        Box::new(Self(Some(dual.value), Slot::new(dual.shadow)))
    }

    fn slice<F: 'static>(&self) -> Option<Box<dyn Passed + '_>> {
        let Held::<Vec<F>>(value, slot) = (self as &dyn Any).downcast_ref()?;
        Some(passed(slot.place().buffer().lend(value.as_deref()?)))
    }
}

impl<T: 'static> Argument for Held<T> {
    fn pass(&mut self, passing: Passing) -> Box<dyn Passed + '_> {
        match passing {
            Passing::Value => self.0.take().map(|value| passed(Dual { value, shadow: self.1.get() })),
            Passing::Reference => self.0.as_ref().map(|value| passed(self.1.place().lend(value))),
            Passing::Slice => self.slice::<f64>().or_else(|| self.slice::<f32>()),
        }
        .expect("an argument is passed once, in one of its forms")
    }
}

/// The value of a parameter outside `wrt`.
pub(super) trait Constant: Send + Sync {
    fn forms(&self) -> Forms;
    fn hold(&self) -> Box<dyn Argument + '_>;
}

pub(super) struct Cloned<T>(pub(super) T);

impl<T: Clone + Send + Sync + 'static> Constant for Cloned<T> {
    fn forms(&self) -> Forms {
        forms::<T>()
    }

    fn hold(&self) -> Box<dyn Argument + '_> {
        Held::boxed(Dual::constant(self.0.clone()))
    }
}

pub(super) struct Lent<P>(pub(super) P);

impl<P: Deref + Send + Sync + 'static> Constant for Lent<P> {
    fn forms(&self) -> Forms {
        vec![(Passing::Reference, TypeId::of::<&P::Target>())]
    }

    fn hold(&self) -> Box<dyn Argument + '_> {
        Box::new(self)
    }
}

impl<P: Deref> Argument for &Lent<P> {
    fn pass(&mut self, _: Passing) -> Box<dyn Passed + '_> {
        passed(Dual::constant(&*self.0))
    }
}

/// A tuple of differentiable types that own their values.
pub trait Owned: Arguments + 'static {
    /// One tangent for each: bare if there is one, else a tuple.
    type Tangents;
    /// Reverse mode: gives each a slot for each float, and says how to read their adjoints.
    fn seed(
        self,
    ) -> (Self::Duals, impl Clone + Inputs<Tangents: Tuple<UnwrappedSingle = Self::Tangents>> + 'static);
    #[track_caller]
    fn direct(self, directions: Self::Tangents) -> Self::Duals;
    fn forms() -> Vec<Forms>;
    fn hold(duals: Self::Duals) -> Vec<Box<dyn Argument>>;
}

/// `(first, (second, ()))`.
macro_rules! list {
    () => { () };
    ($first:expr $(, $rest:expr)*) => { ($first, list!($($rest),*)) };
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => { $(tuples!(@one $($name $position)*);)* };
    (@one) => {};
    (@one $($name:ident $position:tt)*) => {
        #[allow(unused_parens, non_snake_case, reason = "a single tangent is bare; the fields are named after their types")]
        impl<$($name: Differentiable + 'static),*> Owned for ($($name,)*) {
            type Tangents = ($($name::Tangent),*);

            fn seed(self) -> (Self::Duals, impl Clone + Inputs<Tangents: Tuple<UnwrappedSingle = Self::Tangents>> + 'static) {
                let seeds = ($(Shadow::seed(&self.$position),)*);
                (($(Dual { value: self.$position, shadow: seeds.$position.0 },)*), list!($(seeds.$position.1),*))
            }

            fn direct(self, ($($name),*): Self::Tangents) -> Self::Duals {
                ($(directed(self.$position, $name),)*)
            }

            fn forms() -> Vec<Forms> {
                vec![$(forms::<$name>()),*]
            }

            fn hold(duals: Self::Duals) -> Vec<Box<dyn Argument>> {
                vec![$(Held::boxed(duals.$position)),*]
            }
        }
    };
}
crate::for_tuples!(tuples);
