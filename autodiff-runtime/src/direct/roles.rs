//! Between the operands of a direct derivative and the tangents that users see.

use super::Bits;
use crate::tangent::tuple::{Prepend, Tuple};
use crate::{Differentiable, Tangent};

/// Implemented by the marker of a free function.
pub trait Signature {
    /// A list with [`InWrt`] or [`OutsideWrt`] for each parameter: `(first, (second, ()))`.
    type Roles;
}

pub enum InWrt {}
pub enum OutsideWrt {}

/// A list of roles, for the list of operands `L`.
pub trait Roles<L> {
    /// Whether every float in `wrt` is within its operand.
    const ARE_INLINE: bool;
    /// How many they are.
    const FLOATS: usize;
    /// A tuple with one for each parameter in `wrt`.
    type Tangents: Tuple + Clone;

    fn zeros(values: L) -> Self::Tangents;
    /// The tangents that hold these adjoints, and the sum of their floats.
    fn read(zeros: Self::Tangents, adjoints: L) -> (Self::Tangents, f64);
    fn directed(directions: impl Directions) -> L;
    fn flatten(derivatives: L, flat: &mut [f64]);
    fn is_constant_outside_wrt(shadows: L) -> bool;
}

impl Roles<()> for () {
    const ARE_INLINE: bool = true;
    const FLOATS: usize = 0;
    type Tangents = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros((): ()) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read((): (), (): ()) -> ((), f64) {
        ((), -0.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn directed(_: impl Directions) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flatten((): (), _: &mut [f64]) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_constant_outside_wrt((): ()) -> bool {
        true
    }
}

impl<P, L, Rest: Roles<L>> Roles<(Bits<P>, L)> for (OutsideWrt, Rest) {
    const ARE_INLINE: bool = Rest::ARE_INLINE;
    const FLOATS: usize = Rest::FLOATS;
    type Tangents = Rest::Tangents;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros(values: (Bits<P>, L)) -> Self::Tangents {
        Rest::zeros(values.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(zeros: Self::Tangents, adjoints: (Bits<P>, L)) -> (Self::Tangents, f64) {
        Rest::read(zeros, adjoints.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn directed(directions: impl Directions) -> (Bits<P>, L) {
        (Bits::zero(), Rest::directed(directions.rest()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flatten(derivatives: (Bits<P>, L), flat: &mut [f64]) {
        Rest::flatten(derivatives.1, flat);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_constant_outside_wrt((first, rest): (Bits<P>, L)) -> bool {
        (0..Bits::<P>::WORDS).all(|word| first.word(word).to_bits() == 0)
            && Rest::is_constant_outside_wrt(rest)
    }
}

impl<P: Differentiable, L, Rest: Roles<L>> Roles<(Bits<P>, L)> for (InWrt, Rest)
where
    Rest::Tangents: Prepend<P::Tangent, Longer: Clone>,
{
    const ARE_INLINE: bool = P::__LAYOUT.is_inline() && Rest::ARE_INLINE;
    const FLOATS: usize = P::__LAYOUT.count() + Rest::FLOATS;
    type Tangents = <Rest::Tangents as Prepend<P::Tangent>>::Longer;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros((first, rest): (Bits<P>, L)) -> Self::Tangents {
        // SAFETY: an operand is a copy of an argument, which the operator still has.
        Rest::zeros(rest).prepend(unsafe { first.as_value() }.zero_tangent())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(zeros: Self::Tangents, adjoints: (Bits<P>, L)) -> (Self::Tangents, f64) {
        let (mut first, rest) = Prepend::split(zeros);
        let (rest, sum) = Rest::read(rest, adjoints.1);
        let sum = sum + P::__LAYOUT.read(&adjoints.0, &mut first);
        (rest.prepend(first), sum)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn directed(directions: impl Directions) -> (Bits<P>, L) {
        let first = directions.first().map_or(Bits::zero(), |direction| P::__LAYOUT.written(direction));
        (first, Rest::directed(directions.rest()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flatten((first, rest): (Bits<P>, L), flat: &mut [f64]) {
        for (float, &word) in flat.iter_mut().zip(P::__LAYOUT.words()) {
            *float = first.word(word.into());
        }
        Rest::flatten(rest, &mut flat[P::__LAYOUT.count()..]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_constant_outside_wrt(shadows: (Bits<P>, L)) -> bool {
        Rest::is_constant_outside_wrt(shadows.1)
    }
}

/// A list with the direction of each argument, if it has one.
pub trait Directions {
    fn first(&self) -> Option<&impl Tangent>;
    fn rest(self) -> impl Directions;
}

impl Directions for () {
    fn first(&self) -> Option<&impl Tangent> {
        None::<&f64>
    }

    fn rest(self) -> impl Directions {}
}

impl<T: Tangent, Rest: Directions> Directions for (Option<&T>, Rest) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first(&self) -> Option<&impl Tangent> {
        self.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rest(self) -> impl Directions {
        self.1
    }
}

/// A tuple of [`Bits`].
pub trait Operands: Sized {
    const COUNT: usize;
    type List;
    fn to_list(&self) -> Self::List;
    fn from_list(list: Self::List) -> Self;
    fn from_arguments(arguments: &impl Arguments) -> Option<Self>;
    /// The one at this position, if it is an `f64`.
    fn float(&self, position: usize) -> Option<f64>;
}

/// A tuple of references to arguments.
pub trait Arguments {
    /// A copy of one, if it is a `P` or a `&P`.
    fn peeled<P>(&self, position: usize) -> Option<Bits<P>>;
}

macro_rules! list {
    () => { () };
    ({ $($first:tt)* } $($rest:tt)*) => { ($($first)*, list!($($rest)*)) };
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, non_snake_case, clippy::unused_unit, reason = "the empty tuple, and fields named after types")]
        impl<$($name),*> Operands for ($(Bits<$name>,)*) {
            const COUNT: usize = <[usize]>::len(&[$($position),*]);
            type List = list!($({ Bits<$name> })*);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn to_list(&self) -> Self::List {
                list!($({ self.$position.copy() })*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn from_list(list!($({ $name })*): Self::List) -> Self {
                ($($name,)*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn from_arguments(arguments: &impl Arguments) -> Option<Self> {
                Some(($(arguments.peeled($position)?,)*))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn float(&self, position: usize) -> Option<f64> {
                match position {
                    $($position => Some(self.$position.cast::<f64>()?.get()),)*
                    _ => None,
                }
            }
        }

        impl<$($name),*> Arguments for ($(&$name,)*) {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn peeled<P>(&self, position: usize) -> Option<Bits<P>> {
                match position {
                    $($position => Bits::peeled(self.$position),)*
                    _ => None,
                }
            }
        }
    )*};
}
crate::for_tuples!(tuples);
