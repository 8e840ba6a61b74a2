//! Where the adjoint of a value is kept, and the variables of the reverse code that keep it.

use super::late;
use crate::Differentiable;
use crate::shadow::Dual;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// Where the adjoint of a value is kept.
pub trait Kind {
    /// The type of the value, or one that is as large.
    type Primal;

    /// A type as large as its adjoint.
    type Extent;

    /// If it is in registers, a bit for each word that is a float.
    const FLOATS: Option<u64>;

    /// The value is a reference, and all the above is of its [referent](super::referent).
    const IS_REFERENCE: bool = false;
}

/// The floats that a value of this kind has in registers.
pub(super) const fn floats<K: Kind>() -> u64 {
    if let Some(floats) = K::FLOATS { floats } else { 0 }
}

/// Shows `visit` the word of each of those floats, after the count of those before it.
///
/// The loop is unrolled apart. In a long body that takes far longer.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn each_float<K: Kind>(mut visit: impl FnMut(usize, usize)) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<K: Kind>(mut visit: impl FnMut(usize, usize)) {
        let (floats, mut position, mut word) = (const { floats::<K>() }, 0, 0);
        while word < u64::BITS - floats.leading_zeros() {
            if floats >> word & 1 == 1 {
                visit(position, word as usize);
                position += 1;
            }
            word += 1;
        }
    }
    if const { floats::<K>() == 1 } {
        visit(0, 0);
    } else if const { floats::<K>() != 0 } {
        late!(each::<K>, _)(visit);
    }
}

/// The value has a slot for each float.
pub enum Slots {}

/// The value is a float.
pub enum Real {}

/// The value is in registers if it holds all its floats itself.
pub struct Flat<T>(PhantomData<T>);

/// The value is in registers if it is a float.
pub struct IfFloat<T>(PhantomData<T>);

/// The value is of kind `K` if one of the kind `Condition` is in registers.
pub struct OnlyIf<K, Condition>(PhantomData<(K, Condition)>);

macro_rules! kinds {
    ($([$($generics:tt)*] $kind:ty: $primal:ty = $floats:expr;)*) => {$(
        impl<$($generics)*> Kind for $kind {
            type Primal = $primal;
            type Extent = $primal;
            const FLOATS: Option<u64> = $floats;
        }
    )*};
}
kinds! {
    [] Slots: () = None;
    [] Real: f64 = Some(1);
    [T: Differentiable] Flat<T>: T = T::__LAYOUT.floats();
    [T: Differentiable] IfFloat<T>: f64 = if T::__LAYOUT.is_float() { Some(1) } else { None };
}

impl<K: Kind, Condition: Kind> Kind for OnlyIf<K, Condition> {
    type Primal = K::Primal;
    type Extent = K::Extent;

    const FLOATS: Option<u64> = if Condition::FLOATS.is_some() { K::FLOATS } else { None };
    const IS_REFERENCE: bool = K::IS_REFERENCE;
}

/// `(&&tag).kind()` takes the first of these that applies. It comes after the body, when every type is known.
pub trait FlatKind<T>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __kind(self) -> Tag<Flat<T>> {
        Tag
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __kind_if_float(self) -> Tag<IfFloat<T>> {
        Tag
    }
}
impl<T: Differentiable> FlatKind<T> for &&Tag<T> {}

pub trait OtherKind<T: ?Sized>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __kind(self) -> Tag<Slots> {
        Tag
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __kind_if_float(self) -> Tag<Slots> {
        Tag
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __kind_of_referent<const WORDS: usize>(self) -> Tag<Slots> {
        Tag
    }
}
impl<T: ?Sized> OtherKind<T> for &Tag<T> {}

/// `(&&tag).__is_array()` is `Real` for an array, and otherwise `Slots`.
pub trait OfArray: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __is_array(self) -> Tag<Real> {
        Tag
    }
}
impl<T, const N: usize> OfArray for &&Tag<[T; N]> {}

pub trait OfNoArray: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __is_array(self) -> Tag<Slots> {
        Tag
    }
}
impl<T: ?Sized> OfNoArray for &Tag<T> {}

/// `(&&tag).__constructed()` is `Real` and what a constructor made, or `Slots` and `Unknown` for a function's call.
pub trait OfConstructor<T>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __constructed(self) -> (Tag<Real>, Tag<T>) {
        (Tag, Tag)
    }
}
impl<T> OfConstructor<T> for &&Tag<Dual<T>> {}

pub trait OfFunction: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __constructed(self) -> (Tag<Slots>, Tag<Unknown>) {
        (Tag, Tag)
    }
}
impl<Call> OfFunction for &Tag<Call> {}

impl<K> Tag<K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn only_if<Condition>(self, _: Tag<Condition>) -> Tag<OnlyIf<K, Condition>> {
        Tag
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tie<T: ?Sized>(_: Tag<T>, _: Tag<T>) {}

/// The adjoint of a value of this kind: an `f64` at each word where the value has a float.
#[repr(C)]
pub union Adjoint<K: Kind> {
    extent: ManuallyDrop<K::Extent>,
    word: f64,
}

impl<K: Kind> Adjoint<K> {
    /// Its floats are `-0.0`, so that the optimiser drops the first addition to each.
    const ZERO: Self = {
        let (mut zero, mut word) = (Self { word: -0.0 }, 0);
        while word < Self::WORDS {
            // SAFETY: it is in bounds and aligned.
            unsafe { (&raw mut zero).cast::<f64>().add(word).write(-0.0) };
            word += 1;
        }
        zero
    };

    /// How many words may be read.
    const WORDS: usize = (u64::BITS - (floats::<K>() | 1).leading_zeros()) as usize;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero(_: Tag<K>) -> Self {
        const { assert!(Self::WORDS * size_of::<f64>() <= size_of::<Self>()) };
        Self::ZERO
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get(&self, word: usize) -> f64 {
        assert!(word < Self::WORDS);
        // SAFETY: in bounds by the assertion. It is aligned, and has been initialised since `zero`.
        unsafe { (&raw const *self).cast::<f64>().add(word).read() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn at(&mut self, word: usize) -> &mut f64 {
        assert!(word < Self::WORDS);
        // SAFETY: as in `get`.
        unsafe { &mut *(&raw mut *self).cast::<f64>().add(word) }
    }

    /// Adds the adjoint of the part that starts at this word. The exponent of `powi` passes for a float, and may lie
    /// past the last real one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn add<Part: Kind>(&mut self, start: usize, part: &Adjoint<Part>) {
        if start < Self::WORDS {
            each_float::<Part>(|_, word| *self.at(start + word) += part.get(word));
        }
    }

    /// Moves the adjoint of the part that starts at this word.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn move_to<Part: Kind>(&mut self, start: usize, part: &mut Adjoint<Part>) {
        each_float::<Part>(|_, word| *part.at(word) += std::mem::replace(self.at(start + word), -0.0));
    }

    /// The same floats, for a kind that keeps them in the same place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy<Same: Kind>(&self) -> Adjoint<Same> {
        debug_assert_eq!(K::FLOATS, Same::FLOATS);
        let mut copy = Adjoint::zero(Tag);
        let words =
            const { if Self::WORDS < Adjoint::<Same>::WORDS { Self::WORDS } else { Adjoint::<Same>::WORDS } };
        // SAFETY: both have that many words.
        unsafe { (&raw mut copy).cast::<f64>().copy_from_nonoverlapping((&raw const *self).cast(), words) };
        copy
    }

    /// The adjoint of the value in a variable. What the variable held before that value starts again from zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::ZERO)
    }
}

/// The adjoint that a float starts with.
pub const ZERO: Adjoint<Real> = Adjoint::ZERO;

impl Adjoint<Real> {
    /// The reverse of a slope of one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gain(&mut self, result: &Self) {
        *self.at(0) += result.get(0);
    }

    /// The reverse of a slope of minus one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lose(&mut self, result: &Self) {
        *self.at(0) -= result.get(0);
    }
}

/// Stands for the adjoint of a value that is not in registers.
pub const NO_ADJOINT: Adjoint<Slots> = Adjoint { word: 0.0 };

/// The kinds of a call's operands: `(First, (Second, Slots))`, in which [`Slots`] stands for all the rest.
pub trait Kinds {
    type First: Kind;
    type Rest: Kinds;
    type Adjoints;

    fn split(adjoints: Self::Adjoints) -> (Adjoint<Self::First>, <Self::Rest as Kinds>::Adjoints);

    /// The adjoints that have these floats, for kinds that have one each.
    fn of_reals(reals: [f64; 3]) -> Self::Adjoints;
}

impl Kinds for Slots {
    type First = Self;
    type Rest = Self;
    type Adjoints = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split((): ()) -> (Adjoint<Self>, ()) {
        (NO_ADJOINT, ())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_reals(_: [f64; 3]) {}
}

impl<First: Kind, Rest: Kinds> Kinds for (First, Rest) {
    type First = First;
    type Rest = Rest;
    type Adjoints = (Adjoint<First>, Rest::Adjoints);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split(adjoints: Self::Adjoints) -> Self::Adjoints {
        adjoints
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_reals([real, second, third]: [f64; 3]) -> Self::Adjoints {
        let mut first = Adjoint::zero(Tag);
        first.word = real;
        (first, Rest::of_reals([second, third, -0.0]))
    }
}

/// A number of operands: `()` is none, and `(N,)` is one more than `N`.
pub trait Count {
    /// The kind that follows so many in a list.
    type Next<L: Kinds>: Kind;

    /// The adjoints of so many, as `(first, (second, ()))`.
    type Adjoints<L: Kinds>;

    fn zeros<L: Kinds>() -> Self::Adjoints<L>;
    fn take<L: Kinds>(all: L::Adjoints) -> Self::Adjoints<L>;
}

impl Count for () {
    type Next<L: Kinds> = L::First;
    type Adjoints<L: Kinds> = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros<L: Kinds>() {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<L: Kinds>(_: L::Adjoints) {}
}

impl<N: Count> Count for (N,) {
    type Next<L: Kinds> = N::Next<L::Rest>;
    type Adjoints<L: Kinds> = (Adjoint<L::First>, N::Adjoints<L::Rest>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros<L: Kinds>() -> Self::Adjoints<L> {
        (Adjoint::ZERO, N::zeros())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<L: Kinds>(all: L::Adjoints) -> Self::Adjoints<L> {
        let (first, rest) = L::split(all);
        (first, N::take::<L::Rest>(rest))
    }
}
