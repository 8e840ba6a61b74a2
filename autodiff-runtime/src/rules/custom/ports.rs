//! Ports: where the tangents of a rule meet the shadows of its arguments and results.

use super::flat::{self, Tangents};
use crate::differentiable::traverse::Visitor;
use crate::shadow::place::Access;
use crate::shadow::tag::is_float;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tape::{self, Sweep, is_recording};
use crate::{Differentiable, Tangent};
use std::ops::Range;

/// What a value had when the rule met it.
pub struct Port<T> {
    /// Its tangent in forward mode, and otherwise a zero of its shape.
    tangent: T,
    slots: Slots,
}

/// Reverse mode: the slot of each float, in flat order.
pub(crate) enum Slots {
    Scalar(u32),
    Runs(Vec<Range<u32>>),
}

impl Slots {
    pub(crate) fn of<V: Differentiable>(dual: &Dual<V>) -> Self {
        Read::of(dual).0.slots
    }

    /// `value`, with a new slot for each float.
    pub(crate) fn give<V: Differentiable>(value: V) -> (Dual<V>, Self) {
        let mut dual = Dual::constant(value);
        let slots = Returned(&mut dual).seed().slots;
        (dual, slots)
    }

    /// Those of the value at a place.
    #[cfg(feature = "rayon")]
    pub(crate) fn at<V: ?Sized + Differentiable>(value: &V, place: Place<V>) -> Self {
        Self::Runs(Reader::of(value, place).runs)
    }

    /// Gives new slots to the value at a place that is constant or a lane. A float that had none among these stays constant.
    #[cfg(feature = "rayon")]
    pub(crate) fn renew<V: ?Sized + Differentiable>(&self, value: &V, place: Place<V>) -> Self {
        struct Renewal<Old>(Old);
        impl<Old: Iterator<Item = u32>> VisitRuns for Renewal<Old> {
            fn visit<F>(&mut self, len: usize, place: Place<[F]>) {
                if place.lane().is_some() {
                    return len.checked_sub(1).into_iter().for_each(|last| _ = self.0.nth(last));
                }
                for (i, _) in (0..len).zip(&mut self.0).filter(|&(_, old)| old != 0) {
                    place.element(i).store(Shadow::from_slot(tape::new_slots(1)));
                }
            }
        }
        value.__visit(place.with_access(Access::RuleResult), &mut Floats(&mut Renewal(self.iter())));
        Self::at(value, place)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        let (scalar, runs) = match self {
            Self::Scalar(slot) => (Some(*slot), &[][..]),
            Self::Runs(runs) => (None, runs.as_slice()),
        };
        scalar.into_iter().chain(runs.iter().cloned().flatten())
    }

    pub(crate) fn len(&self) -> usize {
        self.iter().count()
    }

    pub(crate) fn take(&self, sweep: &Sweep) -> Vec<f64> {
        self.iter().map(|slot| sweep.take(slot as usize)).collect()
    }

    pub(crate) fn add(&self, sweep: &Sweep, adjoints: &[f64]) {
        self.add_each(sweep, adjoints.iter().copied());
    }

    pub(crate) fn add_each(&self, sweep: &Sweep, mut adjoints: impl Iterator<Item = f64>) {
        self.iter().for_each(|slot| sweep.add(slot as usize, adjoints.next().expect("one for each slot")));
    }
}

impl<T: Tangent> Port<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar<V: Differentiable<Tangent = T>>(value: &V, shadow: &Shadow<V>) -> Self {
        let mut tangent = value.zero_tangent();
        if !is_recording() {
            flat::fill(&mut tangent, || shadow.tangent());
        }
        Self { tangent, slots: Slots::Scalar(shadow.slot()) }
    }

    fn read<V: ?Sized + Differentiable<Tangent = T>>(value: &V, place: Place<V>) -> Self {
        let (mut tangent, reader) = (value.zero_tangent(), Reader::of(value, place));
        if !is_recording() {
            tangent.copy_from_flat(&reader.tangents);
        }
        Self { tangent, slots: Slots::Runs(reader.runs) }
    }

    /// Reverse mode: gives each float of `value` a new slot, at `place`.
    fn seed<V: ?Sized + Differentiable<Tangent = T>>(value: &V, place: Place<V>) -> Self {
        value.__visit(place.with_access(Access::RuleResult), &mut Floats(&mut NewSlots));
        Self::read(value, place)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&self, sweep: &Sweep) -> T {
        let mut adjoint = self.tangent.clone();
        match &self.slots {
            Slots::Scalar(slot) => flat::fill(&mut adjoint, || sweep.take(*slot as usize)),
            runs => adjoint.copy_from_flat(&runs.take(sweep)),
        }
        adjoint
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&self, sweep: &Sweep, adjoint: &T) {
        match &self.slots {
            Slots::Scalar(slot) => flat::for_each(adjoint, |float| sweep.add(*slot as usize, float)),
            runs => runs.add(sweep, &adjoint.to_flat()),
        }
    }
}

/// Something done to runs of floats, whatever their precision.
pub(super) trait VisitRuns {
    fn visit<F>(&mut self, len: usize, place: Place<[F]>);
}

pub(super) struct Floats<'v, V>(pub(super) &'v mut V);

impl<V: VisitRuns> Visitor for Floats<'_, V> {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        self.0.visit(values.len(), place);
    }

    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        self.0.visit(values.len(), place);
    }
}

#[derive(Default)]
struct Reader {
    tangents: Vec<f64>,
    runs: Vec<Range<u32>>,
}

impl Reader {
    fn of<V: ?Sized + Differentiable>(value: &V, place: Place<V>) -> Self {
        let mut reader = Self::default();
        value.__visit(place.with_access(Access::RuleArgument), &mut Floats(&mut reader));
        reader
    }
}

impl VisitRuns for Reader {
    fn visit<F>(&mut self, len: usize, place: Place<[F]>) {
        let shadows = (0..len).map(|i| place.element(i).load());
        if !is_recording() {
            self.tangents.extend(shadows.map(|shadow| shadow.tangent()));
        } else if let Some(lane) = place.lane() {
            // The rule's step runs when the lane's slots are again those of its present values.
            self.runs.push(lane.slot..lane.slot + len as u32);
        } else {
            self.runs.extend(shadows.map(|shadow| shadow.slot()..shadow.slot() + 1));
        }
    }
}

struct NewSlots;

impl VisitRuns for NewSlots {
    fn visit<F>(&mut self, len: usize, place: Place<[F]>) {
        if place.lane().is_none() {
            (0..len).for_each(|i| place.element(i).store(Shadow::from_slot(tape::new_slots(1))));
        }
    }
}

/// Forward mode: gives `value` this tangent, at `place`.
fn direct<V: ?Sized + Differentiable>(value: &V, place: Place<V>, tangent: &V::Tangent) {
    struct Writer(std::vec::IntoIter<f64>);
    impl VisitRuns for Writer {
        fn visit<F>(&mut self, len: usize, place: Place<[F]>) {
            for (i, tangent) in (0..len).zip(&mut self.0) {
                place.element(i).store(Shadow::from_tangent(tangent));
            }
        }
    }
    value.__visit(
        place.with_access(Access::RuleResult),
        &mut Floats(&mut Writer(tangent.to_flat().into_iter())),
    );
}

/// An argument that a rule reads. It names the primal's type, since `V: Differentiable<Tangent = V>` does not let
/// a generic rule prove `V: Tangent`.
pub struct Read<V: ?Sized + Differentiable>(Port<V::Tangent>);

impl<V: Differentiable> Read<V> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(argument: &Dual<V>) -> Self {
        match is_float::<V>() {
            true => Self(Port::scalar(&argument.value, &argument.shadow)),
            false => Self(Port::read(&argument.value, argument.slot().place())),
        }
    }
}

impl<V: ?Sized + Differentiable> Read<V> {
    /// What a `&mut` argument points to on entry.
    #[inline]
    pub fn behind(argument: &Dual<&mut V>) -> Self {
        Self(Port::read::<V>(argument.value, argument.place()))
    }
}

/// A value that a rule has made or changed, and that needs a new shadow.
pub trait Output {
    type Tangent: Tangent;
    fn zero(&self) -> Self::Tangent;
    fn seed(&mut self) -> Port<Self::Tangent>;
    fn direct(&mut self, tangent: &Self::Tangent);
    /// Puts the new shadow in place. That may record, so it comes after the rule's own step.
    fn commit(self);
}

/// The result of a rule.
pub struct Returned<'d, V>(pub &'d mut Dual<V>);

impl<V: Differentiable> Output for Returned<'_, V> {
    type Tangent = V::Tangent;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero(&self) -> V::Tangent {
        self.0.value.zero_tangent()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seed(&mut self) -> Port<V::Tangent> {
        let Dual { value, shadow } = self.0;
        if is_float::<V>() {
            *shadow = Shadow::from_slot(tape::new_slots(1));
            return Port::scalar(value, shadow);
        }
        let slot = Slot::zero();
        let port = Port::seed(value, slot.place_mut());
        *shadow = slot.get();
        port
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn direct(&mut self, tangent: &V::Tangent) {
        let Dual { value, shadow } = self.0;
        if is_float::<V>() {
            return flat::for_each(tangent, |float| *shadow = Shadow::from_tangent(float));
        }
        let slot = Slot::zero();
        direct(value, slot.place_mut(), tangent);
        *shadow = slot.get();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn commit(self) {}
}

/// What a `&mut` argument points to on exit. The rule may have changed its shape, so its shadow is made anew.
pub struct Written<'a, V: ?Sized> {
    argument: Dual<&'a mut V>,
    fresh: Place<V>,
}

impl<'a, V: ?Sized> Written<'a, V> {
    pub fn new(argument: Dual<&'a mut V>) -> Self {
        Self { fresh: Place::allocate(argument.value), argument }
    }
}

impl<V: ?Sized + Differentiable + Overwrite> Output for Written<'_, V> {
    type Tangent = V::Tangent;

    fn zero(&self) -> V::Tangent {
        V::zero_tangent(self.argument.value)
    }

    fn seed(&mut self) -> Port<V::Tangent> {
        Port::seed(self.argument.value, self.fresh)
    }

    fn direct(&mut self, tangent: &V::Tangent) {
        direct(self.argument.value, self.fresh, tangent);
    }

    fn commit(self) {
        V::overwrite(self.argument.value, self.argument.place(), self.fresh);
    }
}

#[diagnostic::on_unimplemented(
    message = "a rule cannot write to `{Self}`: its `&mut` needs a sized type or a slice"
)]
pub trait Overwrite {
    fn overwrite(&self, target: Place<Self>, source: Place<Self>);
}

impl<V> Overwrite for V {
    fn overwrite(&self, target: Place<V>, source: Place<V>) {
        target.store(source.load());
    }
}

impl<V> Overwrite for [V] {
    fn overwrite(&self, target: Place<[V]>, source: Place<[V]>) {
        target.copy_from(source, self.len());
    }
}

/// A tuple of [`Port`]s.
pub trait Ports: 'static {
    type Tangents: Tangents;
    fn tangents(&self) -> Self::Tangents;
    fn expect_shape_of(&self, tangents: &Self::Tangents, role: &str);
    fn take(&self, sweep: &Sweep) -> Self::Tangents;
    fn add(&self, sweep: &Sweep, adjoints: &Self::Tangents);
    fn slots(&self) -> Vec<u32>;
}

/// A tuple of [`Read`]s.
pub trait Inputs {
    type Tangents: Tangents;
    type Ports: Ports<Tangents = Self::Tangents>;
    fn ports(self) -> Self::Ports;
}

/// A tuple of [`Output`]s.
pub trait Outputs {
    type Tangents: Tangents;
    type Ports: Ports<Tangents = Self::Tangents>;
    fn zero(&self) -> Self::Tangents;
    fn seed(&mut self) -> Self::Ports;
    fn direct(&mut self, tangents: &Self::Tangents);
    fn commit(self);
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Tangent),*> Ports for ($(Port<$name>,)*) {
            type Tangents = ($($name,)*);
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn tangents(&self) -> Self::Tangents {
                ($(self.$position.tangent.clone(),)*)
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn expect_shape_of(&self, tangents: &Self::Tangents, role: &str) {
                $(Tangent::expect_shape_of(&self.$position.tangent, &tangents.$position, role);)*
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn take(&self, sweep: &Sweep) -> Self::Tangents {
                ($(self.$position.take(sweep),)*)
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn add(&self, sweep: &Sweep, adjoints: &Self::Tangents) {
                $(self.$position.add(sweep, &adjoints.$position);)*
            }
            fn slots(&self) -> Vec<u32> {
                std::iter::empty()$(.chain(self.$position.slots.iter()))*.collect()
            }
        }

        #[allow(clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: ?Sized + Differentiable),*> Inputs for ($(Read<$name>,)*) {
            type Tangents = ($($name::Tangent,)*);
            type Ports = ($(Port<$name::Tangent>,)*);
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn ports(self) -> Self::Ports {
                ($(self.$position.0,)*)
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Output),*> Outputs for ($($name,)*) {
            type Tangents = ($($name::Tangent,)*);
            type Ports = ($(Port<$name::Tangent>,)*);
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn zero(&self) -> Self::Tangents {
                ($(self.$position.zero(),)*)
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn seed(&mut self) -> Self::Ports {
                ($(self.$position.seed(),)*)
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn direct(&mut self, tangents: &Self::Tangents) {
                $(self.$position.direct(&tangents.$position);)*
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn commit(self) {
                $(self.$position.commit();)*
            }
        }
    )*};
}
crate::for_tuples!(tuples);
