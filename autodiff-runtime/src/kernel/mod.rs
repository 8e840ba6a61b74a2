//! What compiled loop nests stand on.
//!
//! A kernel is type-checked for whatever types the user's loop has, and runs only if they are the ones it
//! assumed. So these functions take any type, and the tests on it are constants once it is known.

pub mod grid;
pub mod loans;
pub mod paired;
pub mod playback;
pub mod premises;
pub mod recorder;
pub mod stepped;

use crate::real::rare_function;
use crate::shadow::adjust::Follow;
use crate::shadow::project::{Unknown, referent};
use crate::shadow::tag::{Tag, downcast, downcast_mut, downcast_reference, is_float, same_type, upcast};
use crate::shadow::tangents::Tangents;
use crate::shadow::{Dual, Lane, Place, Shadow, Slot};
use crate::step::{Kind, Way};
use crate::tape::{new_slots, with_tape};
use premises::{Known, is_float_reference, is_real};
use std::cell::Cell;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;

/// The bytes of each real or word that a loop saves.
const SAVE: usize = size_of::<u64>();

/// A trace needs a node for every operation, a paired run loops of its own, and a watched one every comparison.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_allowed(way: Way) -> bool {
    match way {
        Way::Dynamic => !(crate::tape::run::is_tracing() || crate::tape::run::is_watched()),
        Way::Traced(_) => false,
        Way::Forward | Way::Reverse(_) => true,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn real<T>(value: &T) -> f64 {
    let wide = downcast(value).or_else(|| downcast_reference(value));
    let narrow = || downcast::<T, f32>(value).or_else(|| downcast_reference(value)).map(f64::from);
    wide.or_else(narrow).expect("the kernel checked that this is a float")
}

macro_rules! integers {
    ($($integer:ty)*) => {
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn is_integer<T>(_: Tag<T>) -> bool {
            $(same_type::<T, $integer>())||*
        }

        /// Wrapping arithmetic on these gives the primal's indices, as those did not overflow.
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn whole<T>(value: &T) -> isize {
            $(if let Some(value) = downcast::<T, $integer>(value) {
                return value as isize;
            })*
            unreachable!("the kernel checked that this is an integer")
        }
    };
}
integers!(usize i32 u32 isize);

/// Whether so many of a loop's iterations have had an effect that it is no longer worth probing them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_busy(live: isize, iterations: isize) -> bool {
    2 * live > iterations + 8
}

/// Hides from the optimiser that a float is the same one inside a loop as around it.
///
/// Otherwise it is live across the calls there, and is given no register inside it either.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn settle<T>(value: &mut T) {
    if let Some(wide) = downcast_mut::<T, f64>(value) {
        *wide = black_box(*wide);
    } else if let Some(narrow) = downcast_mut::<T, f32>(value) {
        *narrow = black_box(*narrow);
    }
}

/// Whether a variable from outside a kernel is one that it can follow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_scalar<T>(value: &T, is_written: bool, is_only_cast: bool) -> bool {
    let tag = crate::shadow::tag::tag_of(value);
    is_float::<T>() || (!is_written && (is_real(tag) || (is_only_cast && is_integer(tag))))
}

/// The slot or tangent of a float, whatever its precision.
#[derive(Clone, Copy)]
pub struct Derivative {
    pub slot: usize,
    pub tangent: f64,
}

impl Derivative {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of<T>(shadow: Shadow<T>) -> Self {
        Self { slot: shadow.slot() as usize, tangent: shadow.tangent() }
    }
}

/// That of a variable as a kernel starts.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn input<T, A: ?Sized + Follow<T, Via>, Via>(_: &T, place: Place<A>) -> Derivative {
    let place = A::follow(place);
    if same_type::<T, &f64>() || same_type::<T, &mut f64>() {
        Derivative::of(referent(place.cast::<&f64>()).load())
    } else if is_float_reference::<T>() {
        Derivative::of(referent(place.cast::<&f32>()).load())
    } else {
        Derivative::of(place.load())
    }
}

/// Gives a float that a kernel wrote the shadow of its final value.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn output<T, A: ?Sized + Follow<T, Via>, Via>(_: &T, place: Place<A>, shadow: Shadow<T>) {
    A::follow(place).store(shadow);
}

/// A `Vec` of `count` floats, whose lane starts at this slot.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn collected<T>(value: T, first_slot: usize, count: usize) -> Dual<T> {
    let width = if same_type::<T, Vec<f64>>() { 8 } else { 4 };
    let shadow = Shadow::zero()
        .with_word(0, Lane::address(first_slot, count, width, false))
        .with_word(1, count * width);
    Dual { value, shadow }
}

/// A sequence of floats in a kernel.
#[derive(Clone, Copy)]
pub struct Array {
    first_slot: usize,
    is_frozen: bool,
    varies: bool,
    /// The first index, length and offset of the run that was held last.
    held: (isize, isize, usize),
    held_tangents: (isize, isize, usize),
    tangents: Tangents,
    len: usize,
    /// How far apart its rows and its columns are, if it is a [`grid`].
    pub strides: [usize; 2],
}

impl Array {
    const CONSTANT: Self = Self {
        first_slot: 0,
        is_frozen: false,
        varies: false,
        held: (0, 0, 0),
        held_tangents: (0, 0, 0),
        len: 0,
        strides: [0; 2],
        tangents: Tangents::NONE,
    };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tangent(&self, index: isize) -> f64 {
        self.tangents.get(index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_tangent(&self, index: isize, tangent: f64) {
        self.tangents.set(index, tangent);
    }

    /// Says that the reverse loop will read its values.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn will_be_held(&self) {
        if self.is_frozen {
            with_tape(|tape| tape.inputs.borrow_mut().need(self.first_slot));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn varies(&self) -> bool {
        self.varies
    }
}

/// A sequence of floats, before a kernel is known to be worth its start.
#[derive(Clone, Copy)]
pub struct Found {
    /// There is none if the loop takes it for a constant.
    place: Option<Place<[Unknown]>>,
    len: usize,
    strides: [usize; 2],
    is_narrow: bool,
    /// It is only read, and its shadow has slots even if it is not on the heap.
    is_settled: bool,
}

impl Found {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spaced(self, spacing: grid::Spacing) -> Self {
        Self { strides: spacing.strides, ..self }
    }

    /// Whether the elements of each row of a grid are adjacent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_in_rows(&self) -> bool {
        self.strides[1] == 1
    }

    /// Says that it is only read, and is a part of a value of the kind `K`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_in<K: Kind>(self, _: Tag<K>) -> Self {
        Self { is_settled: K::FLOATS.is_none(), ..self }
    }

    /// Its tangents or its lane. An array that has none will do if its slots are consecutive, as an argument's are, and
    /// the loop's `trips` repay a look at them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(self, way: Way, trips: usize) -> Option<Array> {
        let Self { len, strides, is_narrow, .. } = self;
        let constant = Array { len, strides, ..Array::CONSTANT };
        let Some(place) = self.place else { return Some(constant) };
        if !way.is_recording() {
            let tangents = if is_narrow {
                Tangents::of::<f32>(place.cast(), len)
            } else {
                Tangents::of::<f64>(place.cast(), len)
            };
            return Some(Array { tangents, ..constant });
        }
        match place.lane() {
            Some(Lane { slot, frozen, .. }) => {
                Some(Array { first_slot: slot as usize, is_frozen: frozen, varies: true, ..constant })
            }
            None if place.is_null() => Some(Array { first_slot: sink(len), ..constant }),
            None => {
                (self.is_settled && len / 4 <= trips).then_some(())?;
                let first = if is_narrow {
                    run_of(place.cast::<[f32]>().pointer(), len)
                } else {
                    run_of(place.cast::<[f64]>().pointer(), len)
                };
                Some(Array { first_slot: first? as usize, varies: true, ..constant })
            }
        }
    }
}

rare_function! {
    /// The first slot of so many floats, if each of the others has the next. A pointer's shadow is passed in registers.
    fn run_of<F>(pointer: Shadow<&[F]>, len: usize) -> Option<u32> {
        let floats = referent(Slot::new(pointer).place());
        let mut slots = (0..len).map(|i| floats.element(i).load().slot());
        let first = slots.next().filter(|&slot| slot != 0)?;
        slots.eq((1..len as u32).map(|i| first.wrapping_add(i))).then_some(first)
    }
}

/// A list of what was found, `(first, (second, ()))`. A loop over an array of them may not be unrolled.
pub trait Finds: Copy {
    type Arrays;
    fn longest(self) -> Option<usize>;
    fn open(self, way: Way, trips: usize) -> Option<Self::Arrays>;
}

impl Finds for () {
    type Arrays = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn longest(self) -> Option<usize> {
        Some(0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(self, _: Way, _: usize) -> Option<()> {
        Some(())
    }
}

impl<Rest: Finds> Finds for (Option<Found>, Rest) {
    type Arrays = (Array, Rest::Arrays);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn longest(self) -> Option<usize> {
        Some(self.0?.len.max(self.1.longest()?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(self, way: Way, trips: usize) -> Option<Self::Arrays> {
        Some((self.0?.open(way, trips)?, self.1.open(way, trips)?))
    }
}

/// A kernel's arrays, if it can run. `trips` guesses the length of its loop from that of the longest.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn all<F: Finds>(found: F, way: Way, trips: impl FnOnce(usize) -> usize) -> Option<F::Arrays> {
    let trips = trips(found.longest()?);
    (way.is_dynamic() || trips >= 8).then_some(())?;
    found.open(way, trips)
}

/// One of std's sequences, behind any number of pointers.
pub trait Sequence {
    type Element;
    fn as_elements(&self) -> &[Self::Element];
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty => $element:ty, |$this:ident| $elements:expr;)*) => {$(
        impl<$($generics)*> Sequence for $sequence {
            type Element = $element;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn as_elements(&self) -> &[$element] {
                let $this = self;
                $elements
            }
        }
    )*};
}
sequences! {
    [T] [T] => T, |this| this;
    [T] Vec<T> => T, |this| this;
    [T, const N: usize] [T; N] => T, |this| this;
    [S: ?Sized + Sequence] &S => S::Element, |this| S::as_elements(this);
    [S: ?Sized + Sequence] &mut S => S::Element, |this| S::as_elements(this);
    [S: ?Sized + Sequence] Box<S> => S::Element, |this| S::as_elements(this);
    [S: ?Sized + Sequence] Rc<S> => S::Element, |this| S::as_elements(this);
    [S: ?Sized + Sequence] Arc<S> => S::Element, |this| S::as_elements(this);
}

/// `(&&Base(&value)).array(..)` finds out whether something that is indexed or iterated is a `Sequence`.
pub struct Base<'a, B: ?Sized>(pub &'a B);

pub trait KnownBase<'a, T: 'a>: Sized {
    fn elements(self) -> &'a [T];

    fn kind(self) -> Known {
        Known
    }

    /// There is none unless it has floats.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn array<A: ?Sized + Follow<[T], Via>, Via>(
        self,
        place: Place<A>,
        may_vary: bool,
        is_written: bool,
    ) -> Option<Found> {
        let elements = self.elements();
        let place = A::follow(place).materialise(elements);
        let found = Found {
            place: may_vary.then_some(place.cast()),
            len: elements.len(),
            strides: [0; 2],
            is_narrow: same_type::<T, f32>(),
            is_settled: false,
        };
        (is_float::<T>() && !(is_written && place.is_null())).then_some(found)
    }
}

impl<'a, B: ?Sized + Sequence> KnownBase<'a, B::Element> for &&Base<'a, B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(self) -> &'a [B::Element] {
        self.0.as_elements()
    }
}

pub trait UnknownBase: Sized {
    fn kind(self) {}

    fn elements(self) -> &'static [()] {
        &[]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn array<A: ?Sized>(self, _: Place<A>, _: bool, _: bool) -> Option<Found> {
        None
    }
}

impl<B: ?Sized> UnknownBase for &Base<'_, B> {}

/// The first of `count` slots that absorb the adjoints of a constant slice, so that no loop tests for one.
#[inline]
fn sink(count: usize) -> usize {
    with_tape(|tape| {
        if tape.sink.get().1 < count {
            let count = count.max(2 * tape.sink.get().1);
            tape.sink.set((new_slots(count), count));
        }
        tape.sink.get().0 as usize
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn add(adjoint: &Cell<f64>, share: f64) {
    adjoint.set(adjoint.get() + share);
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_zero(adjoint: f64) -> bool {
    adjoint == 0.0
}

/// `-0.0 + x` is `x`, which lets the first addition to an adjoint fold away.
pub const ZERO: f64 = -0.0;

/// An adjoint that is only added to. Two partial sums take turns, so no addition waits for the one before.
#[derive(Clone, Copy)]
pub struct Reduction(f64, f64);

impl Reduction {
    pub const EMPTY: Self = Self(-0.0, -0.0);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn total(self) -> f64 {
        self.0 + self.1
    }
}

impl std::ops::AddAssign<f64> for Reduction {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_assign(&mut self, share: f64) {
        *self = Self(self.1, self.0 + share);
    }
}

/// [`dot`](crate::real::dot) in the precision of a result. Where that needed care or a wider range, it is not finite.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hasty_dot<T, const N: usize>(tangents: [f64; N], partials: [f64; N], _: &T) -> f64 {
    let (mut wide, mut narrow) = (-0.0, -0.0);
    for i in 0..N {
        wide += tangents[i] * partials[i];
        narrow += tangents[i] as f32 * partials[i] as f32;
    }
    if same_type::<T, f32>() { narrow.into() } else { wide }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn are_finite(tangents: &[f64]) -> bool {
    tangents.iter().fold(true, |all, tangent| all & tangent.is_finite())
}

/// A float that [`real`] read, as its own type again.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn from_real<T>(value: f64) -> T {
    let narrow = || upcast(value as f32);
    upcast(value).or_else(narrow).expect("the kernel checked that this is a float")
}
