//! Compiled functions and closures.
//!
//! A function's body and its reverse are the two [`Turn`]s of one closure that captures nothing. So the closure's
//! type is the function's reverse, and names nothing of its callees, which may include the function itself.

use super::invocation::{Adjoints, Invocation, has_few_rows};
use super::kind::{Adjoint, Kind, Kinds, NO_ADJOINT, Slots};
use super::spread::{List, Others, Second, Third};
use super::transfer::convert;
use super::{Back, Cursor, Terms, Way, apart, late};
use crate::resolve::witness::table::is_any_replaced;
use crate::shadow::Dual;
use crate::shadow::parameter::Items;
use crate::shadow::tag::Tag;
use crate::tape::activation::{Activation, lender};
use crate::tape::records::Frame;
use crate::tape::run::{Mode, has_formulas, has_steps, is_recording, is_watched};

/// What goes into a unit, or comes out of it.
pub enum Turn<Forward, Backward> {
    Forward(Forward),
    Backward(Backward),
}

/// It holds only pointers. Beside a larger argument of a closure, the way would pass through memory, and the code of
/// the other ways would be inlined before it is found to be dead.
type Given<'g, 's, 'a, A, K> = Turn<&'g mut Option<A>, (&'g mut Back<'s>, &'a Adjoint<K>)>;
type Made<R, L> = Turn<Dual<R>, <L as Kinds>::Adjoints>;

/// The body of a unit. It runs backwards if it has no `way`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn turn<A, R, L: Kinds, K: Kind>(
    way: Option<Way>,
    given: Given<A, K>,
    _: Tag<(L, K)>,
    forward: impl FnOnce(Way, &mut Option<A>) -> Dual<R>,
    reverse: impl FnOnce(&mut Back, &Adjoint<K>) -> L::Adjoints,
) -> (Made<R, L>, Tag<L>) {
    let made = match (way, given) {
        (Some(way), Turn::Forward(arguments)) => Turn::Forward(forward(way, arguments)),
        (None, Turn::Backward((back, result))) => Turn::Backward(reverse(back, result)),
        _ => unreachable!("only a forward turn has a way"),
    };
    (made, Tag)
}

/// The arguments of a forward turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn arguments<A>(given: &mut Option<A>) -> A {
    given.take().expect("a body takes its arguments once")
}

/// A call of a marked function. One that `IS_SMALL` is inlined.
pub struct Unit<const IS_SMALL: bool, A, R, L, K, Body> {
    arguments: A,
    _types: Tag<(R, L, K, Body)>,
}

/// `arguments` is a list of duals, `(first, (second, ()))`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unit<const IS_SMALL: bool, A, R, L: Kinds, K: Kind, Body>(
    arguments: A,
    _: Tag<R>,
    _: Body,
) -> Unit<IS_SMALL, A, R, L, K, Body>
where
    Body: Copy + Fn(Option<Way>, Given<A, K>) -> (Made<R, L>, Tag<L>),
{
    Unit { arguments, _types: Tag }
}

/// The only value of a closure that captures nothing but tags.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn summon<Closure: Copy>() -> Closure {
    const { assert!(size_of::<Closure>() == 0) };
    // SAFETY: it has no bytes, a value of it has been made, and it may be copied.
    unsafe { std::mem::zeroed() }
}

impl<const IS_SMALL: bool, A: Arguments<L>, R, L: Kinds, K: Kind, Body> Unit<IS_SMALL, A, R, L, K, Body>
where
    Body: Copy + Fn(Option<Way>, Given<A, K>) -> (Made<R, L>, Tag<L>),
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(arguments: A, way: Way) -> Dual<R> {
        match summon::<Body>()(Some(way), Turn::Forward(&mut Some(arguments))).0 {
            Turn::Forward(result) => result,
            Turn::Backward(_) => unreachable!("it was given arguments"),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_back(back: &mut Back, result: &Adjoint<K>) -> L::Adjoints {
        match summon::<Body>()(None, Turn::Backward((back, result))).0 {
            Turn::Backward(adjoints) => adjoints,
            Turn::Forward(_) => unreachable!("it was given an adjoint"),
        }
    }

    #[inline]
    fn dynamic(arguments: A) -> Dual<R> {
        Self::run(arguments, Way::Dynamic)
    }

    #[inline]
    fn traced(first: A::Value, second: Second<A>, third: Third<A>, others: Others<A>) -> Dual<R> {
        Self::traced_inline(others.with(first, second, third))
    }

    #[inline]
    fn forward(first: A::Value, second: Second<A>, third: Third<A>, others: Others<A>) -> Dual<R> {
        Self::run(others.with(first, second, third), Way::Forward)
    }

    #[inline]
    fn reverse(
        cursor: Cursor,
        first: A::Value,
        second: Second<A>,
        third: Third<A>,
        others: Others<A>,
    ) -> (Dual<R>, Cursor) {
        (Self::run(others.with(first, second, third), Way::Reverse(&cursor)), cursor)
    }

    #[inline]
    fn backward(frame: &Frame, len: usize, result: &Adjoint<K>) -> (L::Adjoints, usize) {
        frame.resume(
            len,
            false,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |back| Self::run_back(back, result),
        )
    }

    #[inline(never)]
    fn backward_with_care(frame: &Frame, len: usize, result: &Adjoint<K>) -> (L::Adjoints, usize) {
        frame.resume(
            len,
            true,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |back| Self::run_back(back, result),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn traced_inline(arguments: A) -> Dual<R> {
        Self::run(arguments, Way::Traced(&Terms::default()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn forward_inline(arguments: A) -> Dual<R> {
        Self::run(arguments, Way::Forward)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse_inline(arguments: A, cursor: Cursor) -> (Dual<R>, Cursor) {
        (Self::run(arguments, Way::Reverse(&cursor)), cursor)
    }

    #[autodiff_macros::flattened]
    fn backward_inline(back: &mut Back, result: &Adjoint<K>) -> L::Adjoints {
        back.with_care(false, |back| Self::run_back(back, result))
    }

    /// A call in reverse mode from code whose values all have slots.
    #[inline]
    fn activated(arguments: A) -> Dual<R> {
        Self::activated_inline(arguments)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn activated_inline(arguments: A) -> Dual<R> {
        let (activation, cursor) = Activation::start();
        let unit = Self { arguments: arguments.taken(&cursor), _types: Tag };
        let result = unit.invoke::<0>(Way::Reverse(&cursor));
        let result = convert(result, (Tag::<K>, Tag::<Slots>), Way::Reverse(&cursor));
        activation.finish(cursor, |frame, len, is_careful| {
            let reverse = |back: &mut Back| {
                let mut result = Adjoint::zero(Tag);
                back.spill(&mut result);
                let adjoints = Self::pull::<0>(back, &result);
                A::pull_taken(back, adjoints);
            };
            frame.resume(len, is_careful, reverse).1
        });
        result
    }

    /// The same in forward mode.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn carried(self) -> Dual<R> {
        convert(self.invoke::<0>(Way::Forward), (Tag::<K>, Tag::<Slots>), Way::Forward)
    }

    #[inline(never)]
    fn completed(arguments: A) -> Dual<R> {
        Self { arguments, _types: Tag }.complete()
    }

    /// [`Invocation::complete`], for a trait's method. Where that is inlined, the optimiser knows its lender.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn answer(self) -> Dual<R> {
        match lender() {
            _ if !IS_SMALL => self.complete(),
            Some(Mode::Forward) => self.carried(),
            Some(Mode::Reverse) => late!(Self::activated_inline, _)(self.arguments),
            None => Self::completed(self.arguments),
        }
    }
}

impl<const IS_SMALL: bool, A: Arguments<L>, R, L: Kinds, K: Kind, Body> Invocation
    for Unit<IS_SMALL, A, R, L, K, Body>
where
    Body: Copy + Fn(Option<Way>, Given<A, K>) -> (Made<R, L>, Tag<L>),
{
    type Out = R;
    type Operands = L;
    type Outcome = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpret(self) -> Dual<R> {
        apart!(Self::dynamic, _)(self.arguments)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete(self) -> Dual<R> {
        match best_mode() {
            Some(Mode::Forward) => self.carried(),
            Some(Mode::Reverse) => apart!(Self::activated, _)(self.arguments),
            None => self.interpret(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<R> {
        match way {
            Way::Dynamic => self.interpret(),
            Way::Traced(_) if IS_SMALL => late!(Self::traced_inline, _)(self.arguments),
            Way::Traced(_) => {
                let (first, second, third, others) = Others::of(self.arguments);
                apart!(Self::traced, _, _, _, _)(first, second, third, others)
            }
            Way::Forward if IS_SMALL => late!(Self::forward_inline, _)(self.arguments),
            Way::Forward => {
                let (first, second, third, others) = Others::of(self.arguments);
                apart!(Self::forward, _, _, _, _)(first, second, third, others)
            }
            Way::Reverse(cursor) => {
                let (result, rest) = if IS_SMALL {
                    late!(Self::reverse_inline, _, _)(self.arguments, cursor.take())
                } else {
                    let (first, second, third, others) = Others::of(self.arguments);
                    apart!(Self::reverse, _, _, _, _, _)(cursor.take(), first, second, third, others)
                };
                cursor.restore(rest);
                result
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<K>) -> Adjoints<Self> {
        match back.is_careful {
            true => back.call(|frame, len| Self::backward_with_care(frame, len, result)),
            false if IS_SMALL => late!(Self::backward_inline, &mut Back, &_)(back, result),
            false => back.call(|frame, len| apart!(Self::backward, &Frame, _, &_)(frame, len, result)),
        }
    }
}

/// The mode in which compiled code may run now. A trace, a watched run and a function that gives way to a rule have none.
#[cfg_attr(not(debug_assertions), inline(always))]
fn best_mode() -> Option<Mode> {
    match (is_recording(), has_steps()) {
        _ if is_any_replaced() => None,
        (false, _) => (!is_watched()).then_some(Mode::Forward),
        (true, has_steps) => has_steps.then_some(Mode::Reverse),
    }
}

/// A list of duals that have the kinds `L`.
pub trait Arguments<L: Kinds>: List {
    /// From slots to those kinds.
    fn taken(self, cursor: &Cursor) -> Self;
    fn pull_taken(back: &mut Back, adjoints: L::Adjoints);
}

impl Arguments<Slots> for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn taken(self, _: &Cursor) {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_taken(_: &mut Back, (): ()) {}
}

impl<T, Later: Arguments<Rest>, First: Kind, Rest: Kinds> Arguments<(First, Rest)> for (Dual<T>, Later) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn taken(self, cursor: &Cursor) -> Self {
        (convert(self.0, (Tag::<Slots>, Tag::<First>), Way::Reverse(cursor)), self.1.taken(cursor))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_taken(back: &mut Back, (first, rest): (Adjoint<First>, Rest::Adjoints)) {
        Later::pull_taken(back, rest);
        back.convert(&mut { NO_ADJOINT }, &first);
    }
}

impl<T, V, Later: Arguments<Rest>, First: Kind, Rest: Kinds> Arguments<(First, Rest)>
    for (Dual<T, Items<T, V>>, Later)
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn taken(self, cursor: &Cursor) -> Self {
        (self.0, self.1.taken(cursor))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_taken(back: &mut Back, (_, rest): (Adjoint<First>, Rest::Adjoints)) {
        Later::pull_taken(back, rest);
    }
}

/// Runs the body of a closure, whose arguments, captures and result all have slots. One that is not worth a stack of
/// its own is compiled only if it is lent one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn activate<const IS_WORTHWHILE: bool, R, Reverse: Copy + Fn(&mut Back)>(
    forward: impl FnOnce(Way) -> R,
    _: Reverse,
) -> R {
    fn backward<const IS_CAREFUL: bool, Reverse: Copy + Fn(&mut Back)>(frame: &Frame, len: usize) -> usize {
        frame.resume(len, IS_CAREFUL, summon::<Reverse>()).1
    }
    match lender().or_else(best_mode) {
        Some(Mode::Forward) => return forward(Way::Forward),
        Some(Mode::Reverse) if IS_WORTHWHILE || lender().is_some() => {}
        _ => return forward(Way::Dynamic),
    }
    let (activation, cursor) = Activation::start();
    let result = forward(Way::Reverse(&cursor));
    activation.finish(cursor, |frame, len, is_careful| match is_careful {
        true => backward::<true, Reverse>(frame, len),
        false => backward::<false, Reverse>(frame, len),
    });
    result
}

/// The same for the closure of a Jacobian's operator.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn activate_traced<T>(
    forward: impl FnOnce(Way) -> Dual<T>,
    reverse: impl Copy + Fn(&mut Back),
) -> Dual<T> {
    if const { has_few_rows::<T>() } {
        activate::<true, _, _>(forward, reverse)
    } else if has_formulas() {
        forward(Way::Traced(&Terms::default()))
    } else {
        forward(Way::Dynamic)
    }
}
