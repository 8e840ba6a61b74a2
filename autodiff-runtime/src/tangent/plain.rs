//! The tangents of floats, discrete types, tuples, `Option` and `Result`.

use super::Tangent;
use super::shape::{Comparison, mismatch, within};
use std::ops::Range;

/// The tangent of a type that has no floats, such as an integer or a string.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// assert_eq!((2.5, 7_usize).zero_tangent(), (0.0, NoTangent));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoTangent;

#[cfg(feature = "serde")]
impl serde::Serialize for NoTangent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for NoTangent {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self)
    }
}

impl Tangent for NoTangent {
    #[inline]
    fn scale_by(&mut self, _: f64) {}
    #[inline]
    fn __compare(&self, _: &Self) -> Comparison {
        Ok(())
    }
    #[inline]
    fn __add_scaled(&mut self, _: f64, _: &Self) {}
    #[inline]
    fn __inner_product(&self, _: &Self) -> f64 {
        0.0
    }
    #[inline]
    fn __update<const K: usize>(&mut self, _: [&Self; K], _: &mut impl FnMut(f64, [f64; K]) -> f64) {}
    #[inline]
    fn __dimension(&self) -> usize {
        0
    }
    #[inline]
    fn __write(&self, _: &mut &mut [f64]) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __read(&mut self, _: &mut &[f64]) {}
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Tangent for $float {
            #[inline]
            fn scale_by(&mut self, factor: f64) {
                *self = (factor * f64::from(*self)) as Self;
            }
            #[inline]
            fn __compare(&self, _: &Self) -> Comparison {
                Ok(())
            }
            #[inline]
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                *self = (f64::from(*self) + factor * f64::from(*other)) as Self;
            }
            #[inline]
            fn __inner_product(&self, other: &Self) -> f64 {
                f64::from(*self) * f64::from(*other)
            }
            #[inline]
            fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
                *self = f(f64::from(*self), others.map(|&other| other.into())) as Self;
            }
            #[inline]
            fn __dimension(&self) -> usize {
                1
            }
            #[inline]
            fn __write(&self, flat: &mut &mut [f64]) {
                Self::__write_all(std::slice::from_ref(self), flat);
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __read(&mut self, flat: &mut &[f64]) {
                Self::__read_all(std::slice::from_mut(self), flat);
            }
            #[inline]
            fn __write_all(elements: &[Self], flat: &mut &mut [f64]) {
                let front = flat.split_off_mut(..elements.len()).expect("there is room for every float");
                front.iter_mut().zip(elements).for_each(|(wide, &element)| *wide = element.into());
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __read_all(elements: &mut [Self], flat: &mut &[f64]) {
                let (front, rest) = flat.split_at(elements.len());
                elements.iter_mut().zip(front).for_each(|(element, &wide)| *element = wide as Self);
                *flat = rest;
            }
        }
    )*};
}
floats!(f32 f64);

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($name: Tangent),*> Tangent for ($($name,)*) {
            fn scale_by(&mut self, factor: f64) {
                $(self.$position.scale_by(factor);)*
            }
            fn __compare(&self, other: &Self) -> Comparison {
                $(within(concat!(".", $position), self.$position.__compare(&other.$position))?;)*
                Ok(())
            }
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                $(self.$position.__add_scaled(factor, &other.$position);)*
            }
            fn __inner_product(&self, other: &Self) -> f64 {
                0.0 $(+ self.$position.__inner_product(&other.$position))*
            }
            fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
                $(self.$position.__update(others.map(|other| &other.$position), f);)*
            }
            fn __dimension(&self) -> usize {
                0 $(+ self.$position.__dimension())*
            }
            fn __write(&self, flat: &mut &mut [f64]) {
                $(self.$position.__write(flat);)*
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __read(&mut self, flat: &mut &[f64]) {
                $(self.$position.__read(flat);)*
            }
        }
    )*};
}
crate::for_tuples!(tuples);

macro_rules! enums {
    ($($enum:ident { $($variant:ident($payload:ident)),* $(; $empty:ident)? })*) => {$(
        impl<$($payload: Tangent),*> Tangent for $enum<$($payload),*> {
            fn scale_by(&mut self, factor: f64) {
                $(if let $variant(payload) = self {
                    payload.scale_by(factor);
                })*
            }
            fn __compare(&self, other: &Self) -> Comparison {
                let name = |tangent: &Self| match tangent {
                    $($variant(_) => concat!("`", stringify!($variant), "`"),)*
                    $(Self::$empty => concat!("`", stringify!($empty), "`"),)?
                };
                match (self, other) {
                    $(($variant(payload), $variant(other)) => payload.__compare(other),)*
                    $((Self::$empty, Self::$empty) => Ok(()),)?
                    _ => mismatch(name(self), name(other)),
                }
            }
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                $(if let ($variant(payload), $variant(other)) = (&mut *self, other) {
                    payload.__add_scaled(factor, other);
                })*
            }
            fn __inner_product(&self, other: &Self) -> f64 {
                match (self, other) {
                    $(($variant(payload), $variant(other)) => payload.__inner_product(other),)*
                    _ => 0.0,
                }
            }
            fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
                $(if let $variant(payload) = self {
                    let others = others.map(|other| match other {
                        $variant(other) => other,
                        _ => unreachable!("the shapes were compared"),
                    });
                    payload.__update(others, f);
                })*
            }
            fn __dimension(&self) -> usize {
                match self {
                    $($variant(payload) => payload.__dimension(),)*
                    $(Self::$empty => 0,)?
                }
            }
            fn __write(&self, flat: &mut &mut [f64]) {
                $(if let $variant(payload) = self {
                    payload.__write(flat);
                })*
            }
            fn __read(&mut self, flat: &mut &[f64]) {
                $(if let $variant(payload) = self {
                    payload.__read(flat);
                })*
            }
        }
    )*};
}
enums! {
    Option { Some(T); None }
    Result { Ok(T), Err(E) }
}

/// The tangent of a recursive type holds its own kind in a box.
impl<T: Tangent> Tangent for Box<T> {
    fn scale_by(&mut self, factor: f64) {
        T::scale_by(self, factor);
    }
    fn __compare(&self, other: &Self) -> Comparison {
        T::__compare(self, other)
    }
    fn __add_scaled(&mut self, factor: f64, other: &Self) {
        T::__add_scaled(self, factor, other);
    }
    fn __inner_product(&self, other: &Self) -> f64 {
        T::__inner_product(self, other)
    }
    fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
        T::__update(self, others.map(Self::as_ref), f);
    }
    fn __dimension(&self) -> usize {
        T::__dimension(self)
    }
    fn __write(&self, flat: &mut &mut [f64]) {
        T::__write(self, flat);
    }
    fn __read(&mut self, flat: &mut &[f64]) {
        T::__read(self, flat);
    }
}

/// The tangent of a range is those of its ends.
impl<T: Tangent> Tangent for Range<T> {
    fn scale_by(&mut self, factor: f64) {
        self.start.scale_by(factor);
        self.end.scale_by(factor);
    }
    fn __compare(&self, other: &Self) -> Comparison {
        within(".start", self.start.__compare(&other.start))?;
        within(".end", self.end.__compare(&other.end))
    }
    fn __add_scaled(&mut self, factor: f64, other: &Self) {
        self.start.__add_scaled(factor, &other.start);
        self.end.__add_scaled(factor, &other.end);
    }
    fn __inner_product(&self, other: &Self) -> f64 {
        self.start.__inner_product(&other.start) + self.end.__inner_product(&other.end)
    }
    fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
        self.start.__update(others.map(|other| &other.start), f);
        self.end.__update(others.map(|other| &other.end), f);
    }
    fn __dimension(&self) -> usize {
        self.start.__dimension() + self.end.__dimension()
    }
    fn __write(&self, flat: &mut &mut [f64]) {
        self.start.__write(flat);
        self.end.__write(flat);
    }
    fn __read(&mut self, flat: &mut &[f64]) {
        self.start.__read(flat);
        self.end.__read(flat);
    }
}
