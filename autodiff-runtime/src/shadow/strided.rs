//! Shadows of strided arrays, and of their views.
//!
//! The first word of such a shadow points to the shadow of the first element. The others lie at the primal's own
//! strides from it, so a part of an array has its shadow as far from that one as it is from the first element.
//! That holds for as long as the primal keeps its layout: whatever changes the layout must have a rule.

use super::Lane;
use super::place::{Access, Holding, Place, has_shadow};
use super::storage::{Dual, Shadow};
use super::word::Address;

/// The lengths and strides of an array's axes. The last axis varies fastest in flat order.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub shape: &'a [usize],
    pub strides: &'a [isize],
}

impl Layout<'_> {
    fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        std::iter::zip(self.shape.iter().copied(), self.strides.iter().copied())
    }

    /// Whether the elements are adjacent, and in flat order.
    fn is_flat(&self) -> bool {
        let grow = |run, (len, stride)| (len == 1 || stride == run as isize).then_some(run * len);
        self.axes().rev().try_fold(1, grow).is_some()
    }

    /// How many elements of memory come before the first, and how many the array spans.
    fn span(&self) -> (usize, usize) {
        self.axes().fold((0, 1), |(before, span), (len, stride)| {
            let reach = (len - 1) * stride.unsigned_abs();
            (before + if stride < 0 { reach } else { 0 }, span + reach)
        })
    }

    /// Whether two indices may lead to one element, as they do in a broadcast view.
    fn may_overlap(&self) -> bool {
        let mut axes: Vec<_> = self.axes().filter(|&(len, _)| len > 1).collect();
        axes.sort_by_key(|(_, stride)| stride.unsigned_abs());
        let grow = |span, &(len, stride): &(usize, isize)| {
            (stride.unsigned_abs() >= span).then(|| span + (len - 1) * stride.unsigned_abs())
        };
        axes.iter().try_fold(1, grow).is_none()
    }
}

/// Where the first element of an array is, and where its shadow is.
pub struct Origin<T> {
    first: Place<T>,
    primal: usize,
}

impl<T> Copy for Origin<T> {}

impl<T> Clone for Origin<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Origin<T> {
    /// The origin of elements that start at `primal`, and have their shadows from `first` on.
    #[inline]
    pub fn new(first: Place<T>, primal: *const T) -> Self {
        Self { first, primal: primal.addr() }
    }

    /// The origin of a slice.
    #[inline]
    pub fn of_slice(place: Place<[T]>, slice: &[T]) -> Self {
        Self::new(place.materialise(slice).range(0..slice.len()).cast(), slice.as_ptr())
    }

    /// The origin of the array whose shadow starts at `pointer`. If the elements are about to be written and have
    /// no shadows, they get them now.
    #[inline]
    pub fn behind(pointer: Place<&T>, holding: Holding, primal: *const T, layout: Layout) -> Self {
        if !has_shadow::<T>() || layout.shape.contains(&0) {
            return Self::new(Place::discard(), primal);
        }
        let mut first: Place<T> = pointer.referent(holding);
        if first.owner.is_some() {
            first = allocate(first, layout);
            pointer.store(first.pointer());
        }
        Self::new(first, primal)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.first.is_null()
    }

    #[inline]
    pub fn is_lane(self) -> bool {
        Lane::of(self.first.address).is_some()
    }

    /// The place of some adjacent elements.
    #[inline]
    pub fn run(self, elements: &[T]) -> Place<[T]> {
        self.locate(elements.as_ptr()).offset(0, size_of_val(elements))
    }

    /// The place of the element at this address.
    #[inline]
    pub fn locate(self, element: *const T) -> Place<T> {
        self.first.offset(element.addr().wrapping_sub(self.primal), 0)
    }

    /// The shadow of a reference to, or a view of, some of the elements.
    #[inline]
    pub fn shadow_of<P: Part<Element = T>>(self, part: &P) -> Shadow<P> {
        Shadow::zero().with_word(0, self.locate(part.first_element()).address())
    }

    /// `part`, with its shadow.
    #[inline]
    pub fn lend<P: Part<Element = T>>(self, part: P) -> Dual<P> {
        Dual { shadow: self.shadow_of(&part), value: part }
    }

    /// `slice`, which is some of the elements, with its shadow.
    #[inline]
    pub fn lend_slice<P: std::ops::Deref<Target = [T]>>(self, slice: P) -> Dual<P> {
        self.run(&slice).lend(slice)
    }

    /// `iterator`, whose items are parts. Its shadow keeps this origin.
    #[inline]
    pub fn iterate<I>(self, iterator: I) -> Dual<I> {
        Dual { value: iterator, shadow: self.kept_in(Shadow::zero(), 0) }
    }

    /// `shadow`, with this origin as its `index`th pair of words.
    #[inline]
    pub fn kept_in<I>(self, shadow: Shadow<I>, index: usize) -> Shadow<I> {
        let primal = if self.first.is_null() { 0 } else { self.primal };
        shadow.with_word(2 * index, self.first.address()).with_word(2 * index + 1, primal)
    }

    /// The inverse of [`Self::kept_in`].
    #[inline]
    pub fn kept<I>(shadow: &Shadow<I>, index: usize) -> Self {
        Self {
            first: Place::at(Address::of_stored(shadow.word(2 * index)), 0, Access::Read),
            primal: shadow.word(2 * index + 1),
        }
    }
}

#[cfg(feature = "nalgebra")]
impl<T> Place<T> {
    /// The place of the element `count` after this one, which must be in the same array.
    #[inline]
    pub(crate) fn later(self, count: usize) -> Self {
        self.offset(count * size_of::<T>(), 0)
    }
}

/// New shadows for the elements of an array, as the place of the first.
#[cold]
fn allocate<T>(unborn: Place<T>, layout: Layout) -> Place<T> {
    let (before, span) = layout.span();
    let bytes = span * size_of::<T>();
    if layout.is_flat() {
        return Place::<[T]>::allocate_bytes(bytes, unborn.access).offset(0, 0);
    }
    assert!(
        !layout.may_overlap(),
        "the elements of this view share memory, so they cannot have a tangent each. Pass a copy of it"
    );
    // The wrapper keeps the block from being a lane, whose slots would not be in flat order.
    Place::<[[T; 1]]>::allocate_bytes(bytes, unborn.access).offset(before * size_of::<T>(), 0)
}

/// A value whose shadow starts with a pointer to the shadow of its first element.
pub trait Part {
    type Element;
    fn first_element(&self) -> *const Self::Element;
}

impl<T> Part for &T {
    type Element = T;
    #[inline]
    fn first_element(&self) -> *const T {
        *self
    }
}

impl<T> Part for &mut T {
    type Element = T;
    #[inline]
    fn first_element(&self) -> *const T {
        &raw const **self
    }
}
