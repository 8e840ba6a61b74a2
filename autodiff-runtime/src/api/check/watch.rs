//! A log of the marked calls and the comparisons in a forward-mode run, by which the checker says where a fault is.

use crate::Differentiable;
use crate::differentiable::traverse::Visitor;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::step::Way;
use crate::tape::run::set_watched;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::panic::Location;

pub(super) type Line = &'static Location<'static>;

/// Floats, each with its tangent.
#[derive(Default)]
pub struct Sighting(pub(super) Vec<[f64; 2]>);

pub(super) struct Event {
    pub(super) line: Line,
    /// The position in the log of the call that it is in.
    pub(super) caller: Option<usize>,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Call { name: &'static str, arguments: Sighting, result: Sighting },
    Comparison { outcome: bool, if_equal: Option<bool> },
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) events: Vec<Event>,
    /// The positions of the calls, in the order in which they returned.
    pub(super) returns: Vec<usize>,
    running: Option<usize>,
}

thread_local! {
    static LOG: RefCell<Log> = RefCell::default();
}

impl Log {
    pub(super) fn of(run: impl FnOnce()) -> Self {
        struct Stop;
        impl Drop for Stop {
            fn drop(&mut self) {
                set_watched(false);
            }
        }
        let _stop = Stop;
        LOG.take();
        set_watched(true);
        run();
        LOG.take()
    }

    fn add(&mut self, line: Line, kind: Kind) -> usize {
        self.events.push(Event { line, caller: self.running, kind });
        self.events.len() - 1
    }
}

/// The outcome of a comparison. `if_equal` is the outcome that says that its sides are equal, if one does.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn compared(way: Way, if_equal: Option<bool>, outcome: bool) -> bool {
    #[cold]
    fn note(line: Line, outcome: bool, if_equal: Option<bool>) {
        LOG.with_borrow_mut(|log| log.add(line, Kind::Comparison { outcome, if_equal }));
    }
    if way.is_watched() {
        note(Location::caller(), outcome, if_equal);
    }
    outcome
}

/// How to see the floats of a `T`.
pub struct Sight<T>(fn(&T, Shadow<T>) -> Sighting);

impl<T> Sight<T> {
    pub fn of(self, value: &T, shadow: &Shadow<T>) -> Sighting {
        self.0(value, shadow.duplicate())
    }
}

/// A call of a marked function that returns an `R`, and its position in the log if it is watched.
pub struct Watch<R>(Option<(usize, Sight<R>)>);

impl<R> Watch<R> {
    pub const NONE: Self = Self(None);

    #[track_caller]
    pub fn enter(name: &'static str, sight: Sight<R>, arguments: &[Sighting]) -> Self {
        Self(Some((enter(Location::caller(), name, arguments), sight)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(&self, result: Dual<R>) -> Dual<R> {
        if let Some((position, sight)) = &self.0 {
            leave(*position, sight.0(&result.value, result.shadow.duplicate()));
        }
        result
    }
}

#[cold]
fn enter(line: Line, name: &'static str, arguments: &[Sighting]) -> usize {
    let arguments = Sighting(arguments.iter().flat_map(|argument| &argument.0).copied().collect());
    LOG.with_borrow_mut(|log| {
        let position = log.add(line, Kind::Call { name, arguments, result: Sighting::default() });
        *log.running.insert(position)
    })
}

#[cold]
fn leave(position: usize, seen: Sighting) {
    LOG.with_borrow_mut(|log| {
        if let Some(Event { caller, kind: Kind::Call { result, .. }, .. }) = log.events.get_mut(position) {
            (*result, log.running) = (seen, *caller);
            log.returns.push(position);
        }
    });
}

impl Sighting {
    fn add<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
        let seen = |(i, &value): (usize, &F)| [value.into(), place.element(i).load().tangent()];
        self.0.extend(values.iter().enumerate().map(seen));
    }
}

impl Visitor for Sighting {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        self.add(values, place);
    }

    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        self.add(values, place);
    }

    fn may_miss_floats(&self) -> bool {
        true
    }
}

/// `(&&&tag).__sight()` takes the first of these that applies. The keys of a map, however it is spelled, may borrow.
pub trait UnseenMap<T>: Sized {
    fn __sight(self) -> Sight<T> {
        Sight(|_, _| Sighting::default())
    }
}

macro_rules! maps {
    ($($map:ident<$($parameter:ident),*>)*) => {$(
        impl<$($parameter),*> UnseenMap<$map<$($parameter),*>> for &&&Tag<$map<$($parameter),*>> {}
        impl<'a, $($parameter),*> UnseenMap<&'a $map<$($parameter),*>> for &&&Tag<&'a $map<$($parameter),*>> {}
        impl<'a, $($parameter),*> UnseenMap<&'a mut $map<$($parameter),*>> for &&&Tag<&'a mut $map<$($parameter),*>> {}
    )*};
}
maps!(HashMap<K, V, S> BTreeMap<K, V>);

pub trait Seen<T: Differentiable>: Sized {
    fn __sight(self) -> Sight<T> {
        Sight(|value, shadow| {
            let mut sighting = Sighting::default();
            value.__visit(Slot::new(shadow).place(), &mut sighting);
            sighting
        })
    }
}
impl<T: Differentiable> Seen<T> for &&Tag<T> {}

pub trait Unseen<T>: Sized {
    fn __sight(self) -> Sight<T> {
        Sight(|_, _| Sighting::default())
    }
}
impl<T> Unseen<T> for &Tag<T> {}
