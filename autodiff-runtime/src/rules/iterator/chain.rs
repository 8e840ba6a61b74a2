//! The parts of the loops that stand for iterator chains and for `array::from_fn`.
//!
//! A chain's loop is type-checked for whatever types the chain has, and runs only if they are std's. So these take any
//! type, and the tests on it are constants once it is known.

use super::collect::Growth;
use super::parameter::Duals;
use super::source::Source;
use crate::kernel::premises::are_decoys;
use crate::rules::operators::Binary;
use crate::shadow::closure::Callable;
use crate::shadow::place::Access;
use crate::shadow::tag::{Tag, is_float, same_type};
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::step::{Invocation, Way};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;

/// `(&&tag).__chain_gate()` takes the first of these that applies. No `Source` has a `map` or a `fold` of its own.
pub trait OfSource: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __chain_gate(self) -> Open {
        Open
    }
}
impl<I: Source> OfSource for &&Tag<I> {}

pub trait OfOther: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __chain_gate(self) -> Shut {
        Shut
    }
}
impl<T> OfOther for &Tag<T> {}

pub struct Open;

impl Open {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_open(&self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn items<I: Source>(self, source: Dual<I>, _: Tag<I::Item>) -> Duals<I> {
        source.into_items()
    }

    /// Whether the items are floats of the type `Out`, or references to them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_terms<I: Source, Out>(&self, _: &Dual<I>, sum: Tag<Out>) -> bool {
        Accumulator::fits(Tag::<I::Item>, sum)
            || (is_float::<Out>() && typeid::of::<I::Item>() == typeid::of::<&Out>())
    }

    /// Those floats. One that is in a lane must be used before the next is taken.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn terms<I: Source, Out>(self, source: Dual<I>, _: Tag<Out>, _: Tag<Out>) -> Terms<I, Out> {
        Terms(source.into_items(), Tag)
    }
}

pub struct Shut;

impl Shut {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_open(&self) -> bool {
        false
    }

    pub fn items<S, T>(self, _: S, _: Tag<T>) -> std::iter::Empty<Dual<T>> {
        std::iter::empty()
    }

    pub fn has_terms<S, Out>(&self, _: &S, _: Tag<Out>) -> bool {
        false
    }

    pub fn terms<S, Out>(self, _: S, _: Tag<Out>, _: Tag<Out>) -> std::iter::Empty<Dual<Out>> {
        std::iter::empty()
    }
}

pub struct Terms<I: Source, Out>(Duals<I>, Tag<Out>);

impl<I: Source, Out> Iterator for Terms<I, Out> {
    type Item = Dual<Out>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Dual<Out>> {
        let item = self.0.next()?;
        assert!(is_float::<Out>(), "a loop runs only for the types that it fits");
        // SAFETY: a float has no lifetimes and is `Copy`, and a reference to one is used at once.
        Some(unsafe {
            if typeid::of::<I::Item>() == typeid::of::<Out>() {
                recast(item)
            } else {
                let item: Dual<&Out> = recast(item);
                Dual {
                    value: std::ptr::read(item.value),
                    shadow: item.place().with_access(Access::Peek).load(),
                }
            }
        })
    }
}

/// Ties the types of a closure's parameters and result to its own.
pub fn signature_of<F: Callable<A, R>, A, R>(_: Tag<F>, _: Tag<A>, _: Tag<R>) {}

/// The same dual, as a type that differs at most in its lifetimes.
///
/// # Safety
///
/// They are one type but for those, and the value lives as long as a `To` does.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn recast<From, To>(dual: Dual<From>) -> Dual<To> {
    assert!(typeid::of::<From>() == typeid::of::<To>(), "a loop runs only for the types that it fits");
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute_copy(&ManuallyDrop::new(dual)) }
}

/// A sum or a product of floats of type `T`, which is in registers.
pub struct Accumulator<T> {
    wide: Dual<f64>,
    narrow: Dual<f32>,
    _term: Tag<T>,
}

impl<T> Accumulator<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fits<Out>(_: Tag<T>, _: Tag<Out>) -> bool {
        is_float::<T>() && typeid::of::<T>() == typeid::of::<Out>()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sum(_term: Tag<T>) -> Self {
        Self {
            wide: Dual::constant([0.0; 0].iter().sum()),
            narrow: Dual::constant([0.0; 0].iter().sum()),
            _term,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn product(_term: Tag<T>) -> Self {
        Self { wide: Dual::constant(1.0), narrow: Dual::constant(1.0), _term }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn combine<Op>(&mut self, term: Dual<T>, way: Way)
    where
        f32: Binary<Op, f32, f32>,
        f64: Binary<Op, f64, f64>,
    {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn combine<Op, F: Copy + Binary<Op, F, F>, T>(total: &mut Dual<F>, term: Dual<T>, way: Way) {
            // SAFETY: a float has no lifetimes.
            let term = unsafe { recast::<T, F>(term) };
            *total = F::binary(Dual { ..*total }, term).invoke::<0b11>(way);
        }
        match same_type::<T, f32>() {
            true => combine::<Op, _, _>(&mut self.narrow, term, way),
            false => combine::<Op, _, _>(&mut self.wide, term, way),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<Out>(self, _: Tag<Out>) -> Dual<Out> {
        // SAFETY: as in `combine`.
        unsafe { if same_type::<T, f32>() { recast(self.narrow) } else { recast(self.wide) } }
    }
}

/// A `Vec` that is being collected.
pub struct Collection<T> {
    values: Vec<T>,
    slot: Slot<Vec<T>>,
    growth: Growth<T>,
}

impl<T> Collection<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fits<Out>(_: Tag<T>, _: Tag<Out>) -> bool {
        typeid::of::<Vec<T>>() == typeid::of::<Out>()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(_: Tag<T>, items: &impl Iterator) -> Self {
        Self {
            values: Vec::with_capacity(items.size_hint().0),
            slot: Slot::zero(),
            growth: Growth::new(Place::null(), 0),
        }
    }

    /// Adds a value. Its shadow must then be stored in the place that comes with it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, item: Dual<T>, rest: &impl Iterator) -> (Shadow<T>, Place<T>) {
        self.values.push(item.value);
        let place = self.growth.element(self.slot.place_mut(), self.values.len() - 1, &item.shadow, rest);
        (item.shadow, place)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<Out>(self, _: Tag<Out>) -> Dual<Out> {
        self.growth.finish(self.slot.place_mut(), self.values.len());
        // SAFETY: rustc has checked the chain as written too, which collects the same closure's results as an `Out`.
        unsafe { recast(self.slot.with(self.values)) }
    }
}

#[diagnostic::on_unimplemented(
    message = "this function is named like std's `array::from_fn`, and a derivative would take it for that",
    note = "rename the function or its module, or import it under another name"
)]
pub trait IsFromFn<Own> {}
impl<F> IsFromFn<F> for F {}

/// Checks that the function that is called is std's, and ties the array's type to its result.
pub fn expect_from_fn<Called, Std, T, const N: usize>(_: Called, _: Std, _: Tag<[T; N]>)
where
    Called: IsFromFn<Std>,
    Std: FnOnce(fn(usize) -> T) -> [T; N],
{
}

/// The elements of an array, for one as long that is made from them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn elements_for<A: Counted<N> + IntoIterator, U, const N: usize>(
    array: A,
    _: Tag<[U; N]>,
) -> A::IntoIter {
    array.into_iter()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn indices<T, const N: usize>(_: Tag<[T; N]>) -> Range<usize> {
    0..N
}

/// An array of `N` elements, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "this `{Self}` was taken for an array, because your crate declares one by the same names",
    label = "not an array",
    note = "give it a variable whose type is written out, as in `let values: &[f64] = &model.values;`"
)]
pub trait Counted<const N: usize> {}
#[diagnostic::do_not_recommend]
impl<T, const N: usize> Counted<N> for [T; N] {}
#[diagnostic::do_not_recommend]
impl<A: Counted<N>, const N: usize> Counted<N> for &A {}
#[diagnostic::do_not_recommend]
impl<A: Counted<N>, const N: usize> Counted<N> for &mut A {}

/// It also gives that length to a tag that names no lifetime.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn length<A: Counted<N> + ?Sized, const N: usize>(_: &A, _: Tag<[(); N]>) -> usize {
    N
}

/// Checks what the probes for a namesake of `iter`, `iter_mut` or `len` have found on an array.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_of_slices<Found>(found: Tag<Found>) {
    assert!(
        are_decoys(found),
        "a trait of another crate gives this array a method that hides that of slices, and a derivative would take \
         it for that. Call it by its path, as in `Trait::iter(&array)`"
    );
}

/// An array whose first `len` elements have been made.
pub struct Filling<'v, T, const N: usize> {
    values: &'v mut [MaybeUninit<T>; N],
    len: usize,
}

impl<'v, T, const N: usize> Filling<'v, T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn room(_: Tag<[T; N]>, _: Tag<T>) -> ([MaybeUninit<T>; N], Slot<[T; N]>) {
        ([const { MaybeUninit::uninit() }; N], Slot::zero())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(values: &'v mut [MaybeUninit<T>; N]) -> Self {
        Self { values, len: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, item: Dual<T>) -> Shadow<T> {
        self.values[self.len].write(item.value);
        self.len += 1;
        item.shadow
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(mut self) -> [T; N] {
        assert!(std::mem::take(&mut self.len) == N, "an array is finished when it is full");
        // SAFETY: every element has been written, and none will be dropped here.
        unsafe { self.values.as_ptr().cast::<[T; N]>().read() }
    }
}

impl<T, const N: usize> Drop for Filling<'_, T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if std::mem::needs_drop::<T>() {
            // SAFETY: these have been written, and not read.
            self.values[..self.len].iter_mut().for_each(|value| unsafe { value.assume_init_drop() });
        }
    }
}
