//! std's free functions.

use super::parts::{again, apply, ask, compare, join_array, replace, unit};
use super::slice::order::exchange;
use crate::shadow::Dual;
use std::cmp::Ordering;

/// Marks the rules that this crate registers.
pub enum Std {}

/// Each entry is a function's generics, its name and path, its signature, and a body that works on duals.
macro_rules! function_rules {
    ($(
        [$($generics:tt)*] $name:ident = $original:expr,
        |$($parameter:tt: $type:ty),*| -> $result:ty $body:block
    )*) => {$(
        impl<$($generics)*> $crate::resolve::call::Rule<$crate::rules::functions::Std, ($($type,)*), $result>
            for $crate::resolve::call::Function<{ $crate::shadow::project::key(stringify!($name)) }>
        {
            type Duals = ($($crate::shadow::Dual<$type>,)*);
            type Output = $result;
            #[inline]
            fn derivative(
                callee: Option<$crate::shadow::tag::Callee>,
                ($($parameter,)*): Self::Duals,
            ) -> $crate::shadow::Dual<$result> {
                if let Some(callee) = callee {
                    callee.must_be(&$original);
                }
                $body
            }
        }
    )*};
}
#[allow(unused_imports, reason = "only some features use it")]
pub(crate) use function_rules;

/// The lesser of two values and the greater. A tie leaves them in order, as in std.
#[inline]
fn in_order<T>(
    a: Dual<T>,
    b: Dual<T>,
    is_reversed: impl for<'a> FnOnce(Dual<&'a T>, Dual<&'a T>) -> bool,
) -> [Dual<T>; 2] {
    let slots = (a.slot(), b.slot());
    if is_reversed(slots.0.place().lend(&a.value), slots.1.place().lend(&b.value)) { [b, a] } else { [a, b] }
}

function_rules! {
    ['a, 'b, T] swap = std::mem::swap::<T>, |a: &'a mut T, b: &'b mut T| -> () {
        exchange(a.place(), b.place());
        std::mem::swap(a.value, b.value);
        unit()
    }
    ['a, T] replace = std::mem::replace::<T>, |target: &'a mut T, new: T| -> T { replace(target, new) }
    ['a, T: Default] take = std::mem::take::<T>, |target: &'a mut T| -> T {
        replace(target, Dual::constant(T::default()))
    }
    [T] drop = std::mem::drop::<T>, |_: T| -> () { unit() }
    [T] identity = std::convert::identity::<T>, |same: T| -> T { same }
    [T] black_box = std::hint::black_box::<T>, |same: T| -> T { std::hint::black_box(same) }

    [T, F: FnMut(usize) -> T, const N: usize] from_fn = std::array::from_fn::<T, N, F>, |f: F| -> [T; N] {
        let mut f = f;
        join_array(|i| apply(again(&mut f), Dual::constant(i)))
    }
    ['a, T] from_ref = std::slice::from_ref::<T>, |one: &'a T| -> &'a [T] {
        one.place().as_slice().lend(std::slice::from_ref(one.value))
    }
    ['a, T] from_mut = std::slice::from_mut::<T>, |one: &'a mut T| -> &'a mut [T] {
        one.place().as_slice().lend(std::slice::from_mut(one.value))
    }

    [T, F: FnOnce(&T, &T) -> Ordering] min_by = std::cmp::min_by::<T, F>, |a: T, b: T, order: F| -> T {
        let [least, _] = in_order(a, b, |a, b| compare(order, a, b).is_gt());
        least
    }
    [T, F: FnOnce(&T, &T) -> Ordering] max_by = std::cmp::max_by::<T, F>, |a: T, b: T, order: F| -> T {
        let [_, greatest] = in_order(a, b, |a, b| compare(order, a, b).is_gt());
        greatest
    }
    [T, F: FnMut(&T) -> K, K: Ord] min_by_key = std::cmp::min_by_key::<T, F, K>, |a: T, b: T, f: F| -> T {
        let mut f = f;
        let [least, _] = in_order(a, b, |a, b| ask(again(&mut f), a) > ask(again(&mut f), b));
        least
    }
    [T, F: FnMut(&T) -> K, K: Ord] max_by_key = std::cmp::max_by_key::<T, F, K>, |a: T, b: T, f: F| -> T {
        let mut f = f;
        let [_, greatest] = in_order(a, b, |a, b| ask(again(&mut f), a) > ask(again(&mut f), b));
        greatest
    }
}
