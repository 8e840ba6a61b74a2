//! The free functions of [`std::iter`].

use super::adaptors::{Zipped, zipped};
use super::held::Held;
use super::parameter::{Duals, Variation, items};
use super::stage::{Map, MapWhile, Stage};
use super::tracked::{Tracked, track};
use crate::Differentiable;
use crate::resolve::call::{Function, Rule};
use crate::rules::clone::cloned;
use crate::rules::parts::{join_option, produce, split_option};
use crate::shadow::Dual;
use crate::shadow::closure::Callback;
use crate::shadow::parameter::Items;
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use std::iter::{self, Once, Repeat, RepeatN};

/// Tells these rules from a user's for a function of the same name.
pub struct Std;

macro_rules! functions {
    ($(
        fn $name:ident<$($parameter:ident),*; $($variation:ident),*>($($argument:ident: $primal:ty as $dual:ty),*)
            -> $original:ty as $output:ty where [$($bounds:tt)*] $body:block
    )*) => {$(
        impl<$($parameter,)* $($variation),*> Rule<(Std, $($variation),*), ($($primal,)*), $original>
            for Function<{ key(stringify!($name)) }>
        where
            $($bounds)*
        {
            type Duals = ($($dual,)*);
            type Output = Tracked<$output>;
            #[inline]
            fn derivative(callee: Option<Callee>, ($($argument,)*): Self::Duals) -> Dual<Self::Output> {
                if let Some(callee) = callee {
                    callee.must_be(&iter::$name::<$($parameter),*>);
                }
                track($body)
            }
        }
    )*};
}
functions! {
    fn zip<A, B; V, W>(a: A as Dual<A, Items<A, V>>, b: B as Dual<B, Items<B, W>>)
        -> iter::Zip<A::IntoIter, B::IntoIter> as Zipped<Duals<A, V>, Duals<B, W>>
        where [A: IntoIterator, B: IntoIterator, V: Variation<A>, W: Variation<B>]
    {
        zipped(items(a), items(b))
    }

    fn once<T;>(item: T as Dual<T>) -> iter::Once<T> as Duals<Option<T>> where [] {
        join_option(Some(item)).into_items()
    }

    fn once_with<T, F;>(f: F as Dual<F>) -> iter::OnceWith<F> as Map<Once<Dual<F>>, Evaluate>
        where [F: FnOnce() -> T]
    {
        Map(iter::once(f), Evaluate)
    }

    fn repeat<T;>(item: T as Dual<T>) -> Repeat<T> as Map<Repeat<()>, Held<T>>
        where [T: Clone + Differentiable]
    {
        Map(iter::repeat(()), Held::new(item))
    }

    fn repeat_n<T;>(item: T as Dual<T>, n: usize as Dual<usize>) -> RepeatN<T> as Map<RepeatN<()>, Held<T>>
        where [T: Clone + Differentiable]
    {
        Map(iter::repeat_n((), n.value), Held::new(item))
    }

    fn repeat_with<T, F;>(f: F as Dual<F>) -> iter::RepeatWith<F> as Map<Repeat<()>, Generate<F>>
        where [F: FnMut() -> T]
    {
        Map(iter::repeat(()), Generate(f.into()))
    }

    fn from_fn<T, F;>(f: F as Dual<F>) -> iter::FromFn<F> as MapWhile<Repeat<()>, Produce<F>>
        where [F: FnMut() -> Option<T>]
    {
        MapWhile(iter::repeat(()), Produce(f.into()))
    }

    fn successors<T, F;>(first: Option<T> as Dual<Option<T>>, f: F as Dual<F>)
        -> iter::Successors<T, F> as MapWhile<Repeat<()>, Succeed<T, F>>
        where [F: FnMut(&T) -> Option<T>]
    {
        MapWhile(iter::repeat(()), Succeed { next: split_option(first).map(Held::new), f: f.into() })
    }
}

pub struct Evaluate;

impl<T, F: FnOnce() -> T> Stage<Dual<F>> for Evaluate {
    type Output = Dual<T>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, f: Dual<F>) -> Dual<T> {
        produce(f)
    }
}

impl<T: Clone + Differentiable> Stage<()> for Held<T> {
    type Output = Dual<T>;
    const IS_PURE: bool = true;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, (): ()) -> Dual<T> {
        cloned(self.lend())
    }
}

#[derive(Clone)]
pub struct Generate<F>(Callback<F>);

impl<T, F: FnMut() -> T> Stage<()> for Generate<F> {
    type Output = Dual<T>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, (): ()) -> Dual<T> {
        self.0.call::<(), T>(())
    }
}

#[derive(Clone)]
pub struct Produce<F>(Callback<F>);

impl<T, F: FnMut() -> Option<T>> Stage<()> for Produce<F> {
    type Output = Option<Dual<T>>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, (): ()) -> Self::Output {
        split_option(self.0.call::<(), _>(()))
    }
}

#[derive(Clone)]
pub struct Succeed<T, F> {
    next: Option<Held<T>>,
    f: Callback<F>,
}

impl<T, F: FnMut(&T) -> Option<T>> Stage<()> for Succeed<T, F> {
    type Output = Option<Dual<T>>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, (): ()) -> Self::Output {
        let item = self.next.take()?;
        self.next = split_option(self.f.call::<(&T,), _>((item.lend(),))).map(Held::new);
        Some(item.release())
    }
}
