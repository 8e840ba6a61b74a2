//! Compiled functions and closures.
//!
//! A function's body and its reverse are the two [`Turn`]s of one closure that captures nothing. So the closure's
//! type is the function's reverse, and names nothing of its callees, which may include the function itself.

use super::invocation::{Adjoints, Invocation};
use super::kind::{Adjoint, Kind, Kinds, Slots};
use super::transfer::convert;
use super::{Back, Way};
use crate::resolve::witness::table::is_flagged;
use crate::shadow::Dual;
use crate::shadow::parameter::Items;
use crate::shadow::tag::{Tag, tag};
use crate::tape::records::Activation;
use crate::tape::run::{has_steps, is_recording};

/// What goes into a unit, or comes out of it.
pub enum Turn<Forward, Backward> {
    Forward(Forward),
    Backward(Backward),
}

type Given<'b, 's, A, K> = Turn<A, (&'b mut Back<'s>, &'b Adjoint<K>)>;
type Made<R, L> = Turn<Dual<R>, <L as Kinds>::Adjoints>;

/// The body of a unit. It runs backwards if it has no `way`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn turn<A, R, L: Kinds, K: Kind>(
    way: Option<Way>,
    given: Given<A, K>,
    _: Tag<(L, K)>,
    forward: impl FnOnce(Way, A) -> Dual<R>,
    reverse: impl FnOnce(&mut Back, &Adjoint<K>) -> L::Adjoints,
) -> (Made<R, L>, Tag<L>) {
    let made = match (way, given) {
        (Some(way), Turn::Forward(arguments)) => Turn::Forward(forward(way, arguments)),
        (None, Turn::Backward((back, result))) => Turn::Backward(reverse(back, result)),
        _ => unreachable!("only a forward turn has a way"),
    };
    (made, tag())
}

/// A call of a marked function whose name has the key `NAME`.
pub struct Unit<const NAME: u64, A, R, L, K, Body> {
    arguments: A,
    _types: Tag<(R, L, K, Body)>,
}

/// `arguments` is a list of duals, `(first, (second, ()))`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unit<const NAME: u64, A, R, L: Kinds, K: Kind, Body>(
    arguments: A,
    _: Tag<R>,
    _: Body,
) -> Unit<NAME, A, R, L, K, Body>
where
    Body: Copy + Fn(Option<Way>, Given<A, K>) -> (Made<R, L>, Tag<L>),
{
    Unit { arguments, _types: tag() }
}

/// The only value of a closure that captures nothing but tags.
#[cfg_attr(not(debug_assertions), inline(always))]
fn summon<Closure: Copy>() -> Closure {
    const { assert!(size_of::<Closure>() == 0) };
    // SAFETY: it has no bytes, a value of it has been made, and it may be copied.
    unsafe { std::mem::zeroed() }
}

const WAYS: [Way; 3] = [Way::Dynamic, Way::Forward, Way::Reverse];

impl<const NAME: u64, A: Arguments<L>, R, L: Kinds, K: Kind, Body> Unit<NAME, A, R, L, K, Body>
where
    Body: Copy + Fn(Option<Way>, Given<A, K>) -> (Made<R, L>, Tag<L>),
{
    #[inline]
    fn forward<const WAY: usize>(arguments: A) -> Dual<R> {
        match summon::<Body>()(Some(const { WAYS[WAY] }), Turn::Forward(arguments)).0 {
            Turn::Forward(result) => result,
            Turn::Backward(_) => unreachable!("it was given arguments"),
        }
    }

    #[inline]
    fn backward<const IS_CAREFUL: bool>(back: &mut Back, result: &Adjoint<K>) -> L::Adjoints {
        back.lend(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |back| {
                back.is_careful = IS_CAREFUL;
                match summon::<Body>()(None, Turn::Backward((back, result))).0 {
                    Turn::Backward(adjoints) => adjoints,
                    Turn::Forward(_) => unreachable!("it was given an adjoint"),
                }
            },
        )
    }

    /// A call from code whose values all have slots.
    #[inline]
    fn from_outside(arguments: A) -> Dual<R> {
        if !is_recording() {
            return Self::forward::<{ Way::Forward as usize }>(arguments);
        } else if !has_steps() || is_flagged(NAME) {
            return Self::forward::<{ Way::Dynamic as usize }>(arguments);
        }
        let activation = Activation::start();
        let result = Self::forward::<{ Way::Reverse as usize }>(arguments.taken());
        let result = convert(result, tag::<(K, Slots)>(), Way::Reverse);
        activation.finish(|sweep| {
            sweep.enter(|back| {
                let mut result = Adjoint::zero(tag());
                back.spill(&mut result);
                let adjoints = Self::pull::<0>(back, &result);
                A::pull_taken(back, adjoints);
            });
        });
        result
    }

    /// A rule may replace the function, and works on slots.
    #[cold]
    #[inline(never)]
    fn erased(arguments: A) -> Dual<R> {
        let result = Self::forward::<{ Way::Dynamic as usize }>(arguments.given());
        convert(result, tag::<(Slots, K)>(), Way::Reverse)
    }

    #[cold]
    #[inline(never)]
    fn pull_erased(back: &mut Back, result: Adjoint<K>) -> L::Adjoints {
        back.convert(&mut { Adjoint::NONE }, &result);
        A::pull_given(back)
    }
}

impl<const NAME: u64, A: Arguments<L>, R, L: Kinds, K: Kind, Body> Invocation for Unit<NAME, A, R, L, K, Body>
where
    Body: Copy + Fn(Option<Way>, Given<A, K>) -> (Made<R, L>, Tag<L>),
{
    type Out = R;
    type Operands = L;
    type Outcome = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpret(self) -> Dual<R> {
        Self::forward::<{ Way::Dynamic as usize }>(self.arguments)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete(self) -> Dual<R> {
        Self::from_outside(self.arguments)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<R> {
        match way {
            Way::Dynamic => self.interpret(),
            Way::Forward => Self::forward::<{ Way::Forward as usize }>(self.arguments),
            Way::Reverse if is_flagged(NAME) => Self::erased(self.arguments),
            Way::Reverse => Self::forward::<{ Way::Reverse as usize }>(self.arguments),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<K>) -> Adjoints<Self> {
        let is_careful = back.is_careful;
        back.lend(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |back| match is_careful {
                _ if is_flagged(NAME) => Self::pull_erased(back, result.copy()),
                true => Self::backward::<true>(back, result),
                false => Self::backward::<false>(back, result),
            },
        )
    }
}

/// A list of duals that have the kinds `L`.
pub trait Arguments<L: Kinds> {
    /// From slots to those kinds.
    fn taken(self) -> Self;
    fn pull_taken(back: &mut Back, adjoints: L::Adjoints);

    /// From those kinds to slots.
    fn given(self) -> Self;
    fn pull_given(back: &mut Back) -> L::Adjoints;
}

impl Arguments<Slots> for () {
    fn taken(self) {}
    fn pull_taken(_: &mut Back, (): ()) {}
    fn given(self) {}
    fn pull_given(_: &mut Back) {}
}

impl<T, Others: Arguments<Rest>, First: Kind, Rest: Kinds> Arguments<(First, Rest)> for (Dual<T>, Others) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn taken(self) -> Self {
        (convert(self.0, tag::<(Slots, First)>(), Way::Reverse), self.1.taken())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_taken(back: &mut Back, (first, rest): (Adjoint<First>, Rest::Adjoints)) {
        Others::pull_taken(back, rest);
        back.convert(&mut { Adjoint::NONE }, &first);
    }

    fn given(self) -> Self {
        (convert(self.0, tag::<(First, Slots)>(), Way::Reverse), self.1.given())
    }

    fn pull_given(back: &mut Back) -> (Adjoint<First>, Rest::Adjoints) {
        let (rest, mut first) = (Others::pull_given(back), Adjoint::zero(tag()));
        back.spill(&mut first);
        (first, rest)
    }
}

impl<T, V, Others: Arguments<Rest>, First: Kind, Rest: Kinds> Arguments<(First, Rest)>
    for (Dual<T, Items<T, V>>, Others)
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn taken(self) -> Self {
        (self.0, self.1.taken())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_taken(back: &mut Back, (_, rest): (Adjoint<First>, Rest::Adjoints)) {
        Others::pull_taken(back, rest);
    }

    fn given(self) -> Self {
        (self.0, self.1.given())
    }

    fn pull_given(back: &mut Back) -> (Adjoint<First>, Rest::Adjoints) {
        (Adjoint::zero(tag()), Others::pull_given(back))
    }
}

/// Runs the body of a closure, whose arguments, captures and result all have slots.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn activate<R, Reverse: Copy + Fn(&mut Back)>(forward: impl FnOnce(Way) -> R, _: Reverse) -> R {
    #[inline]
    fn backward<const IS_CAREFUL: bool, Reverse: Copy + Fn(&mut Back)>(back: &mut Back) {
        back.lend(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |back| {
                back.is_careful = IS_CAREFUL;
                summon::<Reverse>()(back);
            },
        );
    }
    if !is_recording() {
        return forward(Way::Forward);
    } else if !has_steps() {
        return forward(Way::Dynamic);
    }
    let activation = Activation::start();
    let result = forward(Way::Reverse);
    activation.finish(|sweep| match sweep.is_careful() {
        true => sweep.enter(backward::<true, Reverse>),
        false => sweep.enter(backward::<false, Reverse>),
    });
    result
}
