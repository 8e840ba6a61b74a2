//! The tangents of arrays, slices, `Vec` and `VecDeque`.

use super::Tangent;
use super::shape::{Comparison, mismatch, within};
use std::collections::VecDeque;

#[inline]
pub(crate) fn compare_each<'a, T: Tangent, I: ExactSizeIterator<Item = &'a T>>(
    elements: I,
    others: I,
) -> Comparison {
    if elements.len() != others.len() {
        return mismatch(format!("length {}", elements.len()), format!("length {}", others.len()));
    }
    for (index, (element, other)) in elements.zip(others).enumerate() {
        if let difference @ Err(_) = element.__compare(other) {
            return within(format!("[{index}]"), difference);
        }
    }
    Ok(())
}

/// `__update` for sequences of one length.
#[inline]
pub(crate) fn update_each<'a, T: Tangent, const K: usize>(
    elements: impl Iterator<Item = &'a mut T>,
    mut others: [impl Iterator<Item = &'a T>; K],
    f: &mut impl FnMut(f64, [f64; K]) -> f64,
) {
    for element in elements {
        element.__update(others.each_mut().map(|other| other.next().expect("the shapes were compared")), f);
    }
}

/// Each sequence is given with its contiguous runs, shared and exclusive.
macro_rules! sequences {
    ($(impl<$(const $length:ident)?> $sequence:ty { |$this:ident| $runs:expr, $runs_mut:expr })*) => {$(
        impl<T: $crate::Tangent $(, const $length: usize)?> $crate::Tangent for $sequence {
            fn scale_by(&mut self, factor: f64) {
                self.iter_mut().for_each(|element| element.scale_by(factor));
            }
            #[inline]
            fn __compare(&self, other: &Self) -> $crate::tangent::shape::Comparison {
                $crate::tangent::sequences::compare_each(self.iter(), other.iter())
            }
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                self.iter_mut().zip(other).for_each(|(element, other)| element.__add_scaled(factor, other));
            }
            fn __inner_product(&self, other: &Self) -> f64 {
                self.iter().zip(other).fold(0.0, |sum, (element, other)| sum + element.__inner_product(other))
            }
            #[inline]
            fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
                $crate::tangent::sequences::update_each(self.iter_mut(), others.map(|other| other.iter()), f);
            }
            #[inline]
            fn __dimension(&self) -> usize {
                self.iter().map(T::__dimension).sum()
            }
            #[inline]
            fn __write(&self, flat: &mut &mut [f64]) {
                let $this = self;
                $runs.into_iter().for_each(|run| T::__write_all(run, flat));
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __read(&mut self, flat: &mut &[f64]) {
                let $this = self;
                $runs_mut.into_iter().for_each(|run| T::__read_all(run, flat));
            }
        }
    )*};
}
#[cfg(any(feature = "arrayvec", feature = "smallvec"))]
pub(crate) use sequences;

sequences! {
    impl<const N> [T; N] { |array| [array], [array] }
    impl<> Vec<T> { |vector| [vector], [vector] }
    impl<> VecDeque<T> { |deque| <[_; 2]>::from(deque.as_slices()), <[_; 2]>::from(deque.as_mut_slices()) }
}
