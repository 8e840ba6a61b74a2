//! A unit's first arguments, as parameters of their own. Only then does rustc tell the optimiser that a reference is
//! not aliased, which lets a loop keep `self.len` or the start of `self.values` in a register.

use crate::shadow::Dual;

/// A list of duals, `(first, (second, ()))`. Its end stands for any number of `()`.
pub trait List {
    type Value;
    type Shadow;
    type Rest: List;

    fn split(self) -> (Self::Value, Self::Shadow, Self::Rest);
    fn join(value: Self::Value, shadow: Self::Shadow, rest: Self::Rest) -> Self;
}

impl List for () {
    type Value = ();
    type Shadow = ();
    type Rest = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split(self) -> ((), (), ()) {
        ((), (), ())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join((): (), (): (), (): ()) {}
}

impl<T, S, Rest: List> List for (Dual<T, S>, Rest) {
    type Value = T;
    type Shadow = S;
    type Rest = Rest;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split(self) -> (T, S, Rest) {
        (self.0.value, self.0.shadow, self.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join(value: T, shadow: S, rest: Rest) -> Self {
        (Dual { value, shadow }, rest)
    }
}

type Rest<A> = <A as List>::Rest;
pub(super) type Second<A> = <Rest<A> as List>::Value;
pub(super) type Third<A> = Second<Rest<A>>;

/// All of a list but its first three values.
pub(super) struct Others<A: List>(
    A::Shadow,
    <Rest<A> as List>::Shadow,
    <Rest<Rest<A>> as List>::Shadow,
    Rest<Rest<Rest<A>>>,
);

impl<A: List> Others<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(list: A) -> (A::Value, Second<A>, Third<A>, Self) {
        let (first, of_first, list) = list.split();
        let (second, of_second, list) = list.split();
        let (third, of_third, list) = list.split();
        (first, second, third, Self(of_first, of_second, of_third, list))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with(self, first: A::Value, second: Second<A>, third: Third<A>) -> A {
        A::join(first, self.0, List::join(second, self.1, List::join(third, self.2, self.3)))
    }
}
