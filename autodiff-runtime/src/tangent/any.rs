//! The tangent of a trait object.

use super::Tangent;
use super::shape::{Comparison, mismatch};
use std::any::{Any, type_name};
use std::fmt::{self, Debug};

/// The tangent of a trait object: that of the value behind it, with its type hidden.
///
/// It has the whole algebra of [`Tangent`]. The hidden type is part of its shape.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[differentiable]
/// trait Shape {
///     fn area(&self) -> f64;
/// }
///
/// #[derive(Differentiable)]
/// struct Square {
///     side: f64,
/// }
///
/// #[differentiable]
/// impl Shape for Square {
///     fn area(&self) -> f64 {
///         self.side * self.side
///     }
/// }
///
/// let shape: Box<dyn Shape> = Box::new(Square { side: 3.0 });
/// let slope = gradient!(|shape: &Box<dyn Shape>| shape.area(), &shape);
/// assert_eq!(slope.to_flat(), [6.0]);
/// assert_eq!(slope.downcast_ref(), Some(&SquareTangent { side: 6.0 }));
/// ```
pub struct AnyTangent(Box<dyn Erased>);

impl AnyTangent {
    /// Hides the type of `tangent`, to make a direction for a trait object.
    ///
    /// ```
    /// # use autodiff_runtime::{AnyTangent, Tangent};
    /// assert_eq!(AnyTangent::new((1.0, 2.0)).to_flat(), [1.0, 2.0]);
    /// ```
    pub fn new(tangent: impl Tangent) -> Self {
        Self(Box::new(tangent))
    }

    /// The hidden tangent, if it is a `T`.
    ///
    /// ```
    /// # use autodiff_runtime::AnyTangent;
    /// let tangent = AnyTangent::new(1.5_f32);
    /// assert_eq!(tangent.downcast_ref::<f32>(), Some(&1.5));
    /// assert_eq!(tangent.downcast_ref::<f64>(), None);
    /// ```
    pub fn downcast_ref<T: Tangent>(&self) -> Option<&T> {
        <dyn Any>::downcast_ref(&*self.0)
    }

    /// The hidden tangent, once a comparison of shapes has shown it to be a `T`.
    pub(crate) fn known<T: Tangent>(&self) -> &T {
        self.downcast_ref().expect("tangents of one shape have one type")
    }
}

/// [`Tangent`], in a form that is `dyn`-compatible.
trait Erased: Any + Debug + Send {
    fn name(&self) -> &'static str;
    fn duplicate(&self) -> AnyTangent;
    fn equals(&self, other: &AnyTangent) -> bool;
    fn scale(&mut self, factor: f64);
    fn compare(&self, other: &AnyTangent) -> Comparison;
    fn add(&mut self, factor: f64, other: &AnyTangent);
    fn product(&self, other: &AnyTangent) -> f64;
    fn update(&mut self, others: &[&AnyTangent], f: &mut dyn FnMut(f64, &[f64]) -> f64);
    fn dimension(&self) -> usize;
    fn write(&self, flat: &mut &mut [f64]);
    fn read(&mut self, flat: &mut &[f64]);
}

impl<T: Tangent> Erased for T {
    fn name(&self) -> &'static str {
        type_name::<T>()
    }
    fn duplicate(&self) -> AnyTangent {
        AnyTangent::new(self.clone())
    }
    fn equals(&self, other: &AnyTangent) -> bool {
        other.downcast_ref() == Some(self)
    }
    fn scale(&mut self, factor: f64) {
        self.scale_by(factor);
    }
    fn compare(&self, other: &AnyTangent) -> Comparison {
        match other.downcast_ref() {
            Some(other) => self.__compare(other),
            None => mismatch(format!("`{}`", type_name::<T>()), format!("`{}`", (*other.0).name())),
        }
    }
    fn add(&mut self, factor: f64, other: &AnyTangent) {
        self.__add_scaled(factor, other.known());
    }
    fn product(&self, other: &AnyTangent) -> f64 {
        self.__inner_product(other.known())
    }
    fn update(&mut self, others: &[&AnyTangent], f: &mut dyn FnMut(f64, &[f64]) -> f64) {
        match others {
            [] => self.__update([], &mut |x, others| f(x, &others)),
            [a] => self.__update([a.known()], &mut |x, others| f(x, &others)),
            [a, b] => self.__update([a.known(), b.known()], &mut |x, others| f(x, &others)),
            _ => unreachable!("there are two at most"),
        }
    }
    fn dimension(&self) -> usize {
        self.__dimension()
    }
    fn write(&self, flat: &mut &mut [f64]) {
        self.__write(flat);
    }
    fn read(&mut self, flat: &mut &[f64]) {
        self.__read(flat);
    }
}

impl Clone for AnyTangent {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl Debug for AnyTangent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl PartialEq for AnyTangent {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other)
    }
}

impl Tangent for AnyTangent {
    fn scale_by(&mut self, factor: f64) {
        self.0.scale(factor);
    }
    fn __compare(&self, other: &Self) -> Comparison {
        self.0.compare(other)
    }
    fn __add_scaled(&mut self, factor: f64, other: &Self) {
        self.0.add(factor, other);
    }
    fn __inner_product(&self, other: &Self) -> f64 {
        self.0.product(other)
    }
    fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
        self.0.update(&others, &mut |x, others| f(x, std::array::from_fn(|i| others[i])));
    }
    fn __dimension(&self) -> usize {
        self.0.dimension()
    }
    fn __write(&self, flat: &mut &mut [f64]) {
        self.0.write(flat);
    }
    fn __read(&mut self, flat: &mut &[f64]) {
        self.0.read(flat);
    }
}
