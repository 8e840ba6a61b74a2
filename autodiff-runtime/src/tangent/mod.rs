//! Tangents: the values that derivatives are.

mod any;
mod maps;
mod matrix;
mod plain;
mod sequences;
pub mod shape;
mod sparse;
pub mod tuple;

pub use any::AnyTangent;
pub use matrix::DenseMatrix;
pub use plain::NoTangent;
pub use sparse::SparseMatrix;

use shape::Comparison;
use std::fmt::Debug;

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
