//! The derivative of one operation: a linear map from each operand to the result.
//!
//! A step's type lists its maps. So it goes to the tape as it is, and its reverse is compiled for the shapes they know.

use super::input::{Shadows, adjoints};
use super::second::Second;
use super::vectors::is_zero;
use super::{Floats, Input, Kept, Sparse};
use crate::shadow::{Dual, Place, Slot};
use crate::tape::run::has_steps;
use crate::tape::{Sweep, defer, is_recording, new_slots};

/// Which way a linear map is applied.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// From an operand's tangent to the result's.
    Push,
    /// Transposed: from the result's adjoint to an operand's.
    Pull,
}

pub trait Map: 'static {
    /// Adds the image of `source` to `target`.
    fn apply(&self, way: Way, source: &[f64], target: &mut [f64]);

    fn as_sparse(&self) -> Option<&Sparse> {
        None
    }
}

impl<F: Fn(Way, &[f64], &mut [f64]) + 'static> Map for F {
    #[inline]
    fn apply(&self, way: Way, source: &[f64], target: &mut [f64]) {
        self(way, source, target);
    }
}

/// A varying operand, and the map from it to the result.
pub struct Term<M: ?Sized = dyn Map> {
    pub(super) input: Input,
    pub(super) map: M,
}

impl<M> Term<M> {
    /// `map` is not called for a constant.
    #[inline]
    pub(super) fn of(input: Input, map: impl FnOnce() -> M) -> Option<Self> {
        input.varies().then(|| Self { input, map: map() })
    }
}

/// A list of operands, each with its term unless it is a constant.
pub trait Terms: 'static {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(Option<&'a Term>));
    fn varies(&self) -> bool;
    fn pull(&self, cotangent: &[f64], sweep: &Sweep);
}

impl<M: Map> Terms for Option<Term<M>> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(Option<&'a Term>)) {
        visit(self.as_ref().map(|term| term as &Term));
    }
    #[inline]
    fn varies(&self) -> bool {
        self.is_some()
    }
    #[inline]
    fn pull(&self, cotangent: &[f64], sweep: &Sweep) {
        if let Some(Term { input, map }) = self {
            input.add_adjoint(sweep, |adjoint| map.apply(Way::Pull, cotangent, adjoint));
        }
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $List:ty;)*) => {$(
        impl<$($generics)*> Terms for $List {
            fn each<'a>(&'a self, visit: &mut dyn FnMut(Option<&'a Term>)) {
                self.iter().for_each(|part| part.each(visit));
            }
            #[inline]
            fn varies(&self) -> bool {
                self.iter().any(T::varies)
            }
            #[inline]
            fn pull(&self, cotangent: &[f64], sweep: &Sweep) {
                self.iter().for_each(|part| part.pull(cotangent, sweep));
            }
        }
    )*};
}
lists! {
    [T: Terms, const N: usize] [T; N];
    [T: Terms] Vec<T>;
}

impl<A: Terms, B: Terms> Terms for (A, B) {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(Option<&'a Term>)) {
        self.0.each(visit);
        self.1.each(visit);
    }
    #[inline]
    fn varies(&self) -> bool {
        self.0.varies() || self.1.varies()
    }
    #[inline]
    fn pull(&self, cotangent: &[f64], sweep: &Sweep) {
        self.0.pull(cotangent, sweep);
        self.1.pull(cotangent, sweep);
    }
}

impl Terms for () {
    fn each<'a>(&'a self, _: &mut dyn FnMut(Option<&'a Term>)) {}
    #[inline]
    fn varies(&self) -> bool {
        false
    }
    #[inline]
    fn pull(&self, _: &[f64], _: &Sweep) {}
}

/// The result's tangent is the sum of one term for each varying operand.
#[derive(Default)]
#[must_use]
pub struct Step<T = ()> {
    pub(super) terms: T,
    pub(super) second: Second,
}

/// A step with one more operand than the list `T` has.
pub type With<T, M> = Step<(T, Option<Term<M>>)>;

impl Step {
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// The sum of any number of linear steps.
    pub fn sum<T: Terms>(steps: impl Iterator<Item = Step<T>>) -> Step<Vec<T>> {
        Step { terms: steps.map(|step| step.terms).collect(), second: Second::Zero }
    }
}

impl<T: Terms> Step<T> {
    /// Adds the term of an operand. `map` is not called for a constant.
    ///
    /// The step then has no second derivative, until it is given one or declared linear.
    #[inline]
    pub fn term<M: Map>(self, input: Input, map: impl FnOnce() -> M) -> With<T, M> {
        let second = if input.varies() { Second::UNNAMED } else { self.second };
        Step { terms: (self.terms, Term::of(input, map)), second }
    }

    /// `value`, which is the result, with its shadow.
    #[inline]
    #[track_caller]
    pub fn finish<V: Floats>(self, value: V) -> Dual<V> {
        let slot = Slot::zero();
        if self.terms.varies() {
            self.finish_at(&value, slot.place_mut());
        }
        slot.with(value)
    }

    /// Replaces the shadows of `target`, which the operation has overwritten with its result.
    #[inline]
    #[track_caller]
    pub fn finish_in<V: ?Sized + Floats>(self, target: Dual<&mut V>) -> Dual<()> {
        if self.terms.varies() || Input::behind(&target).varies() {
            self.finish_at::<V>(target.value, target.place());
        }
        Dual::constant(())
    }

    /// Writes the shadow of `value`, which is the result, to a place.
    #[inline]
    #[track_caller]
    pub fn finish_at<V: ?Sized + Floats>(self, value: &V, place: Place<V>) {
        let origin = value.origin(place);
        if !(origin.is_lane() && has_steps()) {
            return self.result(value.count()).store(value, origin, |position| position);
        }
        let (terms, results) = (self.terms, Input::at(value, place));
        defer(move |sweep| pull_from_lane(&terms, &results, sweep));
    }

    /// The shadows of a result of `len` floats, which no array need hold.
    #[inline]
    #[track_caller]
    pub fn result(self, len: usize) -> Input {
        let Self { terms, second } = self;
        let shadows = if !terms.varies() {
            Shadows::Constant
        } else if has_steps() {
            let first = new_slots(len);
            defer(move |sweep| {
                // SAFETY: the maps write only to the operands' adjoints, whose slots were given out before these.
                let cotangent = unsafe { &*adjoints(sweep, first, len) };
                if !is_zero(cotangent) {
                    terms.pull(cotangent, sweep);
                }
            });
            Shadows::Run(first)
        } else {
            without_steps(terms, second, len)
        };
        Input { len, shadows, is_lane: false }
    }
}

#[inline(never)]
#[track_caller]
fn without_steps(terms: impl Terms, second: Second, len: usize) -> Shadows {
    match is_recording() {
        true => second.trace(Box::new(terms), len),
        false => Shadows::Tangents(push(&terms, len)),
    }
}

fn push(terms: &dyn Terms, len: usize) -> Kept {
    Kept::floats(len, |tangents| {
        terms.each(&mut |term| {
            term.inspect(|term| term.map.apply(Way::Push, term.input.tangents(), tangents));
        });
    })
}

/// The results' adjoints are taken before any is added to, since an operand may have the same slots.
fn pull_from_lane(terms: &dyn Terms, results: &Input, sweep: &Sweep) {
    let cotangent = Kept::floats(results.len, |cotangent| match results.shadows {
        Shadows::Run(first) => {
            let lane = sweep.lane(first as usize, results.len);
            cotangent.iter_mut().zip(lane).for_each(|(to, from)| *to = from.take());
        }
        _ => cotangent.iter_mut().zip(results.slots()).for_each(|(to, slot)| *to = sweep.take(slot as usize)),
    });
    if !is_zero(&cotangent) {
        terms.pull(&cotangent, sweep);
    }
}
