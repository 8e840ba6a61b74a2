//! `Zip`. Its shadow holds the origin of each of its parts, in two words.
//!
//! A part of no dimensions may be only one word. It has one item, so its origin's first word is that item's shadow.

use super::elements::from_duals;
use crate::interop::literal::Zipping;
use crate::rules::convert::FromRule;
use crate::rules::iterator::IntoSource;
use crate::rules::parts::unit;
use crate::shadow::closure::Callback;
use crate::shadow::strided::{Origin, Part};
use crate::shadow::{Dual, Shadow};
use autodiff_macros::rules;
use ndarray::iter::Indices;
use ndarray::{Array, ArrayView, Dimension, IntoNdProducer, NdProducer, Zip};

/// The shadow of a `Zip` that has the first `count` parts of `zip`, and then `part`.
fn with_part<Old, Parts, D: Dimension, P: IntoSource<Cursor = Origin<A>>, A>(
    zip: &Shadow<Old>,
    count: usize,
    part: &Dual<P>,
) -> Shadow<Zip<Parts, D>> {
    let width = if D::NDIM == Some(0) { 1 } else { 2 };
    let origin: Shadow<[usize; 2]> = part.value.cursor(part.shadow.duplicate()).kept_in(Shadow::zero(), 0);
    let words =
        (0..width * count).map(|i| zip.word::<*const u8>(i)).chain((0..width).map(|i| origin.word(i)));
    words.enumerate().fold(Shadow::zero(), |new, (i, word)| new.with_word(i, word))
}

/// An item of the part at this position, with its shadow.
#[inline]
fn item<Parts, D: Dimension, I: Part>(zip: &Shadow<Zip<Parts, D>>, position: usize, value: I) -> Dual<I> {
    if D::NDIM == Some(0) {
        return Dual { value, shadow: Shadow::zero().with_word(0, zip.word::<*const u8>(position)) };
    }
    Origin::kept(zip, position).lend(value)
}

#[diagnostic::do_not_recommend]
impl<Source, P, A, D: Dimension> FromRule<Source> for Zip<(P,), D>
where
    Source: IntoNdProducer<Dim = D, Output = P, Item = P::Item> + IntoSource<Cursor = Origin<A>>,
    P: NdProducer<Dim = D>,
{
    fn from_dual(source: Dual<Source>) -> Dual<Self> {
        Dual { shadow: with_part(&source.shadow, 0, &source), value: Self::from(source.value) }
    }
}

#[diagnostic::do_not_recommend]
impl<Source, P, D> Zipping<Source> for Zip<(P,), D>
where
    Self: FromRule<Source>,
{
    fn start(first: Dual<Source>) -> Dual<Self> {
        Self::from_dual(first)
    }
}

/// The indices are its first part, and are constants.
#[diagnostic::do_not_recommend]
impl<Source, P, A, D: Copy + Dimension> Zipping<Source> for Zip<(Indices<D>, P), D>
where
    Source: IntoNdProducer<Dim = D, Output = P, Item = P::Item> + IntoSource<Cursor = Origin<A>>,
    P: NdProducer<Dim = D>,
{
    fn start(first: Dual<Source>) -> Dual<Self> {
        Dual { shadow: with_part(&Shadow::<Self>::zero(), 1, &first), value: Self::indexed(first.value) }
    }
}

#[rules(Sized)]
impl<P: NdProducer<Dim = D>, D: Copy + Dimension> IndexedZipRules<P, D> for Zip<(Indices<D>, P), D> {
    fn indexed<Source, A>(source: Dual<Source>) -> Dual<Self>
    where
        Source: IntoNdProducer<Dim = D, Output = P, Item = P::Item> + IntoSource<Cursor = Origin<A>>,
    {
        Self::start(source)
    }
}

macro_rules! indices {
    ($($Index:ty),*) => {$(
        impl Part for $Index {
            type Element = ();
            #[inline]
            fn first_element(&self) -> *const () {
                std::ptr::null()
            }
        }
    )*};
}
indices!(usize, (usize, usize), (usize, usize, usize), (usize, usize, usize, usize));

macro_rules! zips {
    ($($Rules:ident of $count:literal: $($P:ident $item:ident $position:literal),*;)*) => {
        $(#[rules(Sized)]
        impl<D: Dimension, $($P: NdProducer<Dim = D, Item: Part>),*> $Rules<D, $($P),*> for Zip<($($P,)*), D> {
            fn and<Next, A>(this: Dual<Self>, next: Dual<Next>) -> Dual<Zip<($($P,)* Next::Output), D>>
            where
                Next: IntoNdProducer<Dim = D> + IntoSource<Cursor = Origin<A>>,
            {
                Dual { shadow: with_part(&this.shadow, $count, &next), value: this.value.and(next.value) }
            }

            fn and_broadcast<'a, Next, E: Dimension, A: 'a>(
                this: Dual<Self>,
                next: Dual<Next>,
            ) -> Dual<Zip<($($P,)* ArrayView<'a, A, D>), D>>
            where
                Next: IntoNdProducer<Dim = E, Output = ArrayView<'a, A, E>, Item = &'a A> + IntoSource<Cursor = Origin<A>>,
            {
                Dual { shadow: with_part(&this.shadow, $count, &next), value: this.value.and_broadcast(next.value) }
            }

            fn for_each<F: FnMut($($P::Item),*)>(this: Dual<Self>, function: Dual<F>) -> Dual<()> {
                let (mut function, shadow) = (Callback::from(function), this.shadow);
                this.value.for_each(|$($item),*| {
                    function.call::<($($P::Item,)*), ()>(($(item(&shadow, $position, $item),)*));
                });
                unit()
            }

            fn fold<F: FnMut(B, $($P::Item),*) -> B, B>(this: Dual<Self>, start: Dual<B>, function: Dual<F>) -> Dual<B> {
                let (mut function, shadow) = (Callback::from(function), this.shadow);
                this.value.fold(start, |so_far, $($item),*| {
                    function.call::<(B, $($P::Item),*), B>((so_far, $(item(&shadow, $position, $item)),*))
                })
            }

            fn map_collect<R, F: FnMut($($P::Item),*) -> R>(this: Dual<Self>, function: Dual<F>) -> Dual<Array<R, D>> {
                let (mut function, shadow) = (Callback::from(function), this.shadow);
                from_duals(this.value.map_collect(|$($item),*| {
                    Some(function.call::<($($P::Item,)*), R>(($(item(&shadow, $position, $item),)*)))
                }))
            }
        })*

        pub mod methods {
            pub use super::{IndexedZipRules as _, $($Rules as _),*};
        }
    };
}
zips! {
    Zip1Rules of 1: P0 a 0;
    Zip2Rules of 2: P0 a 0, P1 b 1;
    Zip3Rules of 3: P0 a 0, P1 b 1, P2 c 2;
    Zip4Rules of 4: P0 a 0, P1 b 1, P2 c 2, P3 d 3;
    Zip5Rules of 5: P0 a 0, P1 b 1, P2 c 2, P3 d 3, P4 e 4;
}
