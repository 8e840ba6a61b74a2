//! Operations on whole arrays, each of which is one [`Step`] in either mode.
//!
//! A step sees each array as its floats in flat order, so none of it depends on a crate, a precision or a layout.

mod entrywise;
mod extended;
mod input;
mod kept;
mod nodes;
mod operators;
mod pool;
mod product;
mod reduce;
mod second;
mod sparse;
mod step;
pub mod vectors;

pub use entrywise::*;
pub use extended::Extended;
pub use input::Input;
pub use kept::Kept;
pub use operators::*;
pub use product::{Factor, Product, Shape, add_product};
pub use reduce::Reduction;
pub use sparse::*;
pub use step::{Map, Step, Terms, Way, With};

use crate::differentiable::traverse::Visitor;
use crate::rules::iterator::{Advance, Cursor};
use crate::rules::parts::{share, wrap};
use crate::shadow::project::referent;
use crate::shadow::strided::{Origin, Part};
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::{Differentiable, Scalar};

/// An array, or anything else whose elements are strided in memory.
pub trait Entries {
    type Element;

    fn origin(&self, place: Place<Self>) -> Origin<Self::Element>;

    /// Shows `visit` every element in flat order, adjacent ones together where that is easy.
    fn runs<'a>(&'a self, visit: &mut dyn FnMut(&'a [Self::Element]));

    /// All the elements, if they are adjacent and in flat order.
    fn as_run(&self) -> Option<&[Self::Element]>;

    fn count(&self) -> usize;

    /// The lengths of the axes, for an array that can be broadcast.
    fn axes(&self) -> &[usize] {
        &[]
    }

    /// The same elements, laid out as they are once the crate has made them its own to write.
    #[inline]
    fn into_writable(self) -> Self
    where
        Self: Sized,
    {
        self
    }
}

/// [`Entries`] that are floats.
pub trait Floats: Entries<Element: Scalar> {
    fn floats(&self) -> Vec<f64> {
        let mut floats = pool::buffer(self.count());
        self.runs(&mut |run| floats.extend(run.iter().map(|float| float.widen())));
        floats
    }

    /// The floats, for a step to keep.
    #[inline]
    fn kept(&self) -> Kept {
        if self.count() > kept::FEW { Kept::pooled(self.floats()) } else { self.rewritten(|_| ()) }
    }

    /// The same, after `rewrite` has been given them.
    #[inline]
    fn rewritten(&self, rewrite: impl FnOnce(&mut [f64])) -> Kept {
        Kept::floats(self.count(), |floats| {
            let mut rest = &mut *floats;
            let mut write = |run: &[Self::Element]| {
                let floats = rest.split_off_mut(..run.len()).expect("they were counted");
                floats.iter_mut().zip(run).for_each(|(float, entry)| *float = entry.widen());
            };
            match self.as_run() {
                Some(run) => write(run),
                None => self.runs(&mut write),
            }
            rewrite(floats);
        })
    }
}

impl<T: ?Sized + Entries<Element: Scalar>> Floats for T {}

/// An array with its shadow, or an [`Operand`].
pub trait Source {
    fn input(&self) -> Input;
    fn kept(&self) -> Kept;
}

impl<T: Floats> Source for Dual<T> {
    #[inline]
    fn input(&self) -> Input {
        Input::of(self)
    }
    #[inline]
    fn kept(&self) -> Kept {
        self.value.kept()
    }
}

/// The origin of the elements behind a `&`.
#[inline]
pub fn origin<T: ?Sized + Entries>(dual: &Dual<&T>) -> Origin<T::Element> {
    T::origin(dual.value, dual.place())
}

/// The origin of the elements behind a `&mut`, which have shadows from now on.
#[inline]
pub fn origin_mut<T: ?Sized + Entries>(dual: &Dual<&mut T>) -> Origin<T::Element> {
    T::origin(dual.value, dual.place())
}

/// A `&T`. No one impl can cover all references, since it would overlap that of floats.
pub struct Borrowed<'a, T: ?Sized>(pub &'a T);

/// What a `&mut` points to, as an operand.
#[inline]
pub fn borrowed<'a, T: ?Sized>(dual: &'a Dual<&mut T>) -> Dual<Borrowed<'a, T>> {
    wrap(share(dual), Borrowed)
}

/// The shadow of a copy of each element, in flat order.
pub fn shadows<T: Entries>(dual: &Dual<T>) -> Vec<Shadow<T::Element>> {
    let (slot, mut shadows) = (dual.slot(), Vec::new());
    let origin = dual.value.origin(slot.place());
    dual.value.runs(&mut |run| shadows.extend(run.iter().map(|element| origin.locate(element).load())));
    shadows
}

/// A new array, whose elements have these shadows in the order that `elements` gives.
pub fn with_shadows<T: Entries>(
    value: T,
    shadows: Vec<Shadow<T::Element>>,
    elements: impl for<'a> FnOnce(&'a T, &mut dyn FnMut(&'a [T::Element])),
) -> Dual<T> {
    if shadows.iter().all(Shadow::is_zero) {
        return Dual::constant(value);
    }
    let (slot, mut shadows) = (Slot::zero(), shadows.into_iter());
    let origin = value.origin(slot.place_mut());
    elements(&value, &mut |run| {
        run.iter().zip(&mut shadows).for_each(|(element, shadow)| origin.locate(element).store(shadow));
    });
    Dual { value, shadow: slot.get() }
}

/// Sets the shadow of an element aside, for [`with_shadows`].
#[inline]
pub fn keep<T>(shadows: &mut Vec<Shadow<T>>, element: Dual<T>) -> T {
    shadows.push(element.shadow);
    element.value
}

/// The shadows of the elements of a new `T`, which are made one by one in flat order.
pub struct Made<T: Entries> {
    /// The shadow of a `T` that holds its elements itself, and how many it has so far.
    inline: (Slot<T>, usize),
    others: Vec<Shadow<T::Element>>,
}

impl<T: Entries> Made<T> {
    /// An array on the heap has something to drop.
    const IS_INLINE: bool = !std::mem::needs_drop::<T>();

    #[inline]
    pub fn new() -> Self {
        Self { inline: (Slot::zero(), 0), others: Vec::new() }
    }

    #[inline]
    pub fn keep(&mut self, element: Dual<T::Element>) -> T::Element {
        if !Self::IS_INLINE {
            return keep(&mut self.others, element);
        }
        let (slot, count) = &mut self.inline;
        slot.place_mut().field(*count * size_of::<T::Element>()).store(element.shadow);
        *count += 1;
        element.value
    }

    #[inline]
    pub fn finish(self, value: T) -> Dual<T> {
        if Self::IS_INLINE {
            self.inline.0.with(value)
        } else {
            with_shadows(value, self.others, Entries::runs)
        }
    }
}

/// `Differentiable::__visit`.
pub fn visit<T: ?Sized + Entries<Element: Differentiable>>(
    array: &T,
    origin: Origin<T::Element>,
    visitor: &mut impl Visitor,
) {
    array.runs(&mut |run| T::Element::__visit_all(run, origin.run(run), visitor));
}

/// `Differentiable::__follow_clone`, for two arrays of one shape that own their elements.
pub fn follow_clone<T: ?Sized + Entries<Element: Differentiable>>(
    original: &T,
    from: Place<T>,
    copy: &T,
    to: Place<T>,
) -> bool {
    let from = original.origin(from);
    let to = copy.origin(if from.is_constant() { Place::null() } else { to });
    let (mut runs, mut copies) = (Vec::new(), Vec::new());
    original.runs(&mut |run| runs.push(run));
    copy.runs(&mut |run| copies.push(run));
    runs.len() == copies.len()
        && std::iter::zip(runs, copies)
            .all(|(run, copy)| run.__follow_clone(from.run(run), copy, to.run(copy)))
}

impl<F: Scalar> Entries for F {
    type Element = F;
    #[inline]
    fn origin(&self, place: Place<F>) -> Origin<F> {
        Origin::new(place.materialise(self), self)
    }
    #[inline]
    fn runs<'a>(&'a self, visit: &mut dyn FnMut(&'a [F])) {
        visit(std::slice::from_ref(self));
    }
    #[inline]
    fn as_run(&self) -> Option<&[F]> {
        Some(std::slice::from_ref(self))
    }
    #[inline]
    fn count(&self) -> usize {
        1
    }
}

impl<T> Entries for [T] {
    type Element = T;
    #[inline]
    fn origin(&self, place: Place<Self>) -> Origin<T> {
        Origin::of_slice(place, self)
    }
    #[inline]
    fn runs<'a>(&'a self, visit: &mut dyn FnMut(&'a [T])) {
        visit(self);
    }
    #[inline]
    fn as_run(&self) -> Option<&[T]> {
        Some(self)
    }
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

/// Each type has the entries of the value that `$inner` borrows, whose place `$place` finds.
macro_rules! entries_of {
    ($([$($generics:tt)*] $Type:ty as $Inner:ty, |$this:ident| $inner:expr, by $place:expr;)*) => {$(
        impl<$($generics)*> $crate::interop::bulk::Entries for $Type {
            type Element = <$Inner as $crate::interop::bulk::Entries>::Element;
            #[inline]
            fn origin(&self, place: $crate::shadow::Place<Self>) -> $crate::shadow::strided::Origin<Self::Element> {
                let $this = self;
                <$Inner as $crate::interop::bulk::Entries>::origin($inner, $place(place))
            }
            #[inline]
            fn runs<'runs>(&'runs self, visit: &mut dyn FnMut(&'runs [Self::Element])) {
                let $this = self;
                <$Inner as $crate::interop::bulk::Entries>::runs($inner, visit);
            }
            #[inline]
            fn as_run(&self) -> Option<&[Self::Element]> {
                let $this = self;
                <$Inner as $crate::interop::bulk::Entries>::as_run($inner)
            }
            #[inline]
            fn count(&self) -> usize {
                let $this = self;
                <$Inner as $crate::interop::bulk::Entries>::count($inner)
            }
            #[inline]
            fn axes(&self) -> &[usize] {
                let $this = self;
                <$Inner as $crate::interop::bulk::Entries>::axes($inner)
            }
        }
    )*};
}
pub(super) use entries_of;

entries_of! {
    [T: ?Sized + Entries] Borrowed<'_, T> as T, |borrowed| borrowed.0, by |place: Place<Self>| referent(place.field::<&T>(0));
    [T] &[T] as [T], |slice| slice, by referent;
    [T] &Vec<T> as Vec<T>, |vector| vector, by referent;
    [T] Vec<T> as [T], |vector| vector, by referent;
}

impl<I: Iterator<Item: Part<Element = T>>, T> Cursor<I> for Origin<T> {
    #[inline]
    fn shadow(&mut self, _: &I, item: &I::Item, _: Advance) -> Shadow<I::Item> {
        self.shadow_of(item)
    }
}

/// Iterators over the elements or the views of an array, made by [`Origin::iterate`].
macro_rules! sources {
    ($([$($generics:tt)*] $Iterator:ty;)*) => {$(
        impl<$($generics)*> $crate::rules::iterator::Source for $Iterator {
            type Cursor = $crate::shadow::strided::Origin<<Self::Item as $crate::shadow::strided::Part>::Element>;
            #[inline]
            fn cursor(shadow: $crate::shadow::Shadow<Self>) -> Self::Cursor {
                $crate::shadow::strided::Origin::kept(&shadow, 0)
            }
        }
    )*};
}
pub(super) use sources;

/// Methods that hold no floats in their results, reached by a method call so that autoderef applies.
macro_rules! queries {
    (impl[$($generics:tt)*] $Rules:path, for $Type:ty { $($name:ident($($argument:ident: $Argument:ty),*) -> $Result:ty;)* }) => {
        #[autodiff_macros::rules]
        impl<$($generics)*> $Rules for $Type {$(
            fn $name(this: Dual<&Self>, $($argument: Dual<$Argument>),*) -> Dual<$Result> {
                Dual::constant(this.value.$name($($argument.value),*))
            }
        )*}
    };
}
pub(super) use queries;
