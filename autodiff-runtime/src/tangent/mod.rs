//! Tangents: the values that derivatives are.

mod any;
mod maps;
mod matrix;
mod plain;
pub(crate) mod sequences;
pub mod shape;
pub(crate) mod sparse;
pub mod tuple;

pub use any::AnyTangent;
pub use matrix::DenseMatrix;
pub use plain::NoTangent;
pub use sparse::SparseMatrix;

use shape::Comparison;
use std::fmt::Debug;

/// A list with an entry for each float of a value. That of a small value takes no allocation.
pub(crate) type Few<T> = smallvec::SmallVec<[T; 4]>;

/// A derivative with respect to some value, in that value's shape.
///
/// The tangents of one shape are a vector space, and these methods are its algebra. Scalars are `f64`
/// whatever the precision of the tangent. Tangents of different shapes (two lengths, two variants, two
/// sets of keys) do not mix: the method panics with both shapes, before it changes anything.
///
/// The trait is implemented for floats and std's containers, and by `#[derive(Differentiable)]`.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// let mut velocity = (vec![1.0, 2.0], 3.0);
/// velocity.scale_by(0.5);
/// velocity.add_scaled(2.0, &(vec![1.0, 0.0], 1.0));
/// assert_eq!(velocity, (vec![2.5, 1.0], 3.5));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tangent",
    note = "tangents are floats, std's containers of tangents, and the types that `#[derive(Differentiable)]` makes"
)]
pub trait Tangent: Clone + Debug + PartialEq + Send + 'static {
    /// `self *= factor`.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let mut step = [1.0, -2.0];
    /// step.scale_by(-0.5);
    /// assert_eq!(step, [-0.5, 1.0]);
    /// ```
    fn scale_by(&mut self, factor: f64);

    /// `self += factor * other`.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let mut sum = vec![1.0, 2.0];
    /// sum.add_scaled(10.0, &vec![3.0, 4.0]);
    /// assert_eq!(sum, [31.0, 42.0]);
    /// ```
    #[inline]
    #[track_caller]
    fn add_scaled(&mut self, factor: f64, other: &Self) {
        self.expect_shape_of(other, "tangent to add");
        self.__add_scaled(factor, other);
    }

    /// The sum of the products of corresponding floats.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let gradient = (3.0, Some(4.0));
    /// assert_eq!(gradient.inner_product(&gradient).sqrt(), 5.0);
    /// ```
    #[inline]
    #[track_caller]
    fn inner_product(&self, other: &Self) -> f64 {
        self.expect_shape_of(other, "other factor");
        self.__inner_product(other)
    }

    /// Replaces each float `x` by `f(x)`, and allocates nothing.
    ///
    /// The floats come in the order of [`to_flat`](Self::to_flat), except that a `HashMap`'s come in its own.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let mut gradient = (vec![0.5, -7.0], 3.0);
    /// gradient.map_assign(|g| g.clamp(-1.0, 1.0));
    /// assert_eq!(gradient, (vec![0.5, -1.0], 1.0));
    /// ```
    #[inline]
    fn map_assign(&mut self, mut f: impl FnMut(f64) -> f64) {
        self.__update([], &mut |x, []| f(x));
    }

    /// As [`map_assign`](Self::map_assign), where `f` is also given the corresponding float of `other`.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let mut squares = vec![1.0, 2.0];
    /// squares.zip_assign(&vec![3.0, 4.0], |sum, g| sum + g * g);
    /// assert_eq!(squares, [10.0, 18.0]);
    /// ```
    #[inline]
    #[track_caller]
    fn zip_assign(&mut self, other: &Self, mut f: impl FnMut(f64, f64) -> f64) {
        self.expect_shape_of(other, "second tangent");
        self.__update([other], &mut |x, [y]| f(x, y));
    }

    /// As [`zip_assign`](Self::zip_assign), for three tangents.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let mut step = [1.0, 1.0];
    /// step.zip3_assign(&[6.0, 8.0], &[4.0, 16.0], |x, mean, square| x - mean / square.sqrt());
    /// assert_eq!(step, [-2.0, -1.0]);
    /// ```
    #[inline]
    #[track_caller]
    fn zip3_assign(&mut self, second: &Self, third: &Self, mut f: impl FnMut(f64, f64, f64) -> f64) {
        self.expect_shape_of(second, "second tangent");
        self.expect_shape_of(third, "third tangent");
        self.__update([second, third], &mut |x, [y, z]| f(x, y, z));
    }

    /// Every float: fields in declaration order, elements in index order, maps by sorted key.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// assert_eq!((vec![[1.0, 2.0]], NoTangent, 3.0_f32).to_flat(), [1.0, 2.0, 3.0]);
    /// ```
    fn to_flat(&self) -> Vec<f64> {
        let mut flat = vec![0.0; self.__dimension()];
        self.__write(&mut flat.as_mut_slice());
        flat
    }

    /// The inverse of [`to_flat`](Self::to_flat). It keeps the shape, and panics unless `flat` has one
    /// number for each float.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let mut direction = (vec![7.0, 8.0], 9.0).zero_tangent();
    /// direction.copy_from_flat(&[1.0, 2.0, 3.0]);
    /// assert_eq!(direction, (vec![1.0, 2.0], 3.0));
    /// ```
    #[inline]
    #[track_caller]
    fn copy_from_flat(&mut self, mut flat: &[f64]) {
        let dimension = self.__dimension();
        if dimension != flat.len() {
            wrong_length(dimension, flat.len());
        }
        self.__read(&mut flat);
    }

    /// Panics, naming both shapes, unless `other` has this shape. `role` says what `other` is.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    fn expect_shape_of(&self, other: &Self, role: &str) {
        if let Err(mismatch) = self.__compare(other) {
            mismatch.report(role);
        }
    }

    /// Finds the first part of `other` that has another shape.
    #[doc(hidden)]
    fn __compare(&self, other: &Self) -> Comparison;

    /// `add_scaled`, once the shapes are known to agree.
    #[doc(hidden)]
    fn __add_scaled(&mut self, factor: f64, other: &Self);

    /// `inner_product`, once the shapes are known to agree.
    #[doc(hidden)]
    fn __inner_product(&self, other: &Self) -> f64;

    /// Replaces each float by `f` of it and those of `others`, whose shapes are known to agree. There are two at most.
    #[doc(hidden)]
    fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
        let (mut flat, others) = (self.to_flat(), others.map(Self::to_flat));
        sequences::update_each(flat.iter_mut(), others.each_ref().map(|other| other.iter()), f);
        self.copy_from_flat(&flat);
    }

    /// The number of floats.
    #[doc(hidden)]
    fn __dimension(&self) -> usize;

    /// Appends the floats to `flat`.
    #[doc(hidden)]
    fn __write(&self, flat: &mut &mut [f64]);

    /// Takes the floats off the front of `flat`, which has enough.
    #[doc(hidden)]
    fn __read(&mut self, flat: &mut &[f64]);

    /// `__write` for a slice, which floats do in one copy.
    #[doc(hidden)]
    #[inline]
    fn __write_all(elements: &[Self], flat: &mut &mut [f64]) {
        elements.iter().for_each(|element| element.__write(flat));
    }

    /// `__read` for a slice, which floats do in one copy.
    #[doc(hidden)]
    #[inline]
    fn __read_all(elements: &mut [Self], flat: &mut &[f64]) {
        elements.iter_mut().for_each(|element| element.__read(flat));
    }
}

#[cold]
#[track_caller]
fn wrong_length(dimension: usize, given: usize) -> ! {
    panic!(
        "`copy_from_flat` was given a slice of length {given}, for a tangent whose flat form has length {dimension}"
    )
}
