//! Loads and stores, between a value of one kind and a place.
//!
//! The place is in memory, or is a part of a *root*: a variable or a temporary that may be in registers.

use super::invocation::Invocation;
use super::kind::{Adjoint, Kind, Kinds, NO_ADJOINT, Slots};
use super::transfer::{deposit, retake, spill, take, take_floats};
use super::{Back, Role, Way};
use crate::shadow::adjust::{self, Bind, Coerce, Follow, Reference};
use crate::shadow::owner::Owner;
use crate::shadow::place::Access;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow, Slot};
use std::marker::PhantomData;

/// How a value of kind `Value` gets to or from a place in a root `T` of kind `Root`.
pub struct Route<'c, T, Root, Value> {
    root: Option<Place<T>>,
    /// An index leads to the place, so the reverse cannot tell where it is without a record.
    is_indexed: bool,
    way: Way<'c>,
    kinds: PhantomData<(Root, Value)>,
}

impl<T, Root, Value> Copy for Route<'_, T, Root, Value> {}

impl<T, Root, Value> Clone for Route<'_, T, Root, Value> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A route to a place in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn route<Value>(_: Tag<Value>, way: Way<'_>) -> Route<'_, (), Slots, Value> {
    Route { root: None, is_indexed: false, way, kinds: PhantomData }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn route_within<T, Root, Value>(
    root: Place<T>,
    is_indexed: bool,
    _: (Tag<Root>, Tag<Value>),
    way: Way<'_>,
) -> Route<'_, T, Root, Value> {
    Route { root: Some(root), is_indexed, way, kinds: PhantomData }
}

/// As [`assemble`](crate::shadow::project::assemble), by routes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn assemble_in<T>(value: T, way: Way, fill: impl FnOnce(Place<T>, Way)) -> Dual<T> {
    let slot = Slot::zero();
    fill(slot.place_mut(), way);
    slot.with(value)
}

/// The word of a root at which a place starts.
#[derive(Clone, Copy)]
pub enum Part {
    At(usize),
    /// The place is constant.
    Nowhere,
    /// It is in the records.
    Recorded,
}

const NOWHERE: u32 = u32::MAX;

impl Part {
    /// The part that the steps from [`Adjoint::origin`] to `place` lead to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<A: ?Sized>(place: Place<A>) -> Self {
        place.offset_from_origin().map_or(Self::Nowhere, |bytes| Self::At(bytes / size_of::<f64>()))
    }
}

/// `(&&Indexed(place)).__element(index)` is the element of an array. No other base is in a root that is in registers.
pub struct Indexed<A: ?Sized>(pub Place<A>);

pub trait ElementOfArray<T> {
    fn __element(self, index: usize) -> Place<T>;
}

impl<T, const N: usize> ElementOfArray<T> for &&Indexed<[T; N]> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __element(self, index: usize) -> Place<T> {
        self.0.unsize().element(index)
    }
}

pub trait ElementOfOther: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __element<I>(self, _: I) -> Place<Unknown> {
        Place::null()
    }
}
impl<A: ?Sized> ElementOfOther for &Indexed<A> {}

impl<K: Kind> Adjoint<K> {
    /// A place that stands for this root, from which its fields can be found and nothing can be read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn origin<T: ?Sized>(&self, _: Tag<T>) -> Place<T> {
        if K::FLOATS.is_some() { Place::origin() } else { Place::null() }
    }
}

impl<T, Root: Kind, Value: Kind> Route<'_, T, Root, Value> {
    const HAS_ROOT: bool = Root::FLOATS.is_some();
    const HAS_VALUE: bool = Value::FLOATS.is_some();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note_part<A: ?Sized>(self, place: Place<A>) {
        if const { Self::HAS_ROOT }
            && let Some(root) = self.root
            && self.is_indexed
            && let Way::Reverse(cursor) = self.way
        {
            let offset = place.address().addr().wrapping_sub(root.address().addr());
            cursor.push(if offset < size_of::<T>() { (offset / size_of::<f64>()) as u32 } else { NOWHERE });
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spill(self) {
        if const { Self::HAS_ROOT }
            && let Some(root) = self.root
        {
            spill(root, Tag::<Root>, self.way);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn retake(self) {
        if const { Self::HAS_ROOT }
            && let Some(root) = self.root
        {
            retake(root, Tag::<Root>, self.way);
        }
    }

    /// A place that is about to be read. What is read must then be [`Self::fetched`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn approach<A: ?Sized>(self, place: Place<A>) -> Place<A> {
        if const { Self::HAS_ROOT && Self::HAS_VALUE } {
            self.note_part(place);
        } else if const { Self::HAS_ROOT } {
            self.spill();
        } else if const { Self::HAS_VALUE } && !self.way.is_dynamic() {
            return place.with_access(Access::Peek);
        }
        place
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fetched<V>(self, shadow: Shadow<V>) -> Shadow<V> {
        if const { !Self::HAS_ROOT && Self::HAS_VALUE } {
            take::<Value, V>(&shadow, self.way);
        }
        shadow
    }

    /// As [`Self::fetched`], for the form of a receiver's shadow. One that is in registers is a [`Shadow`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn received<Form: ReceiverForm>(self, form: Form) -> Form {
        if const { !Self::HAS_ROOT && Self::HAS_VALUE } {
            form.take::<Value>(self.way);
        }
        form
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[autodiff_macros::unquoted]
    pub fn load<V, A: ?Sized + Follow<V, Via>, Via>(self, value: V, place: Place<A>) -> Dual<V> {
        if const { Self::HAS_ROOT && Self::HAS_VALUE } {
            return Dual { value, shadow: A::follow(self.approach(place)).read() };
        }
        let Dual { value, shadow } = adjust::load(value, self.approach(place));
        Dual { value, shadow: self.fetched(shadow) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[autodiff_macros::unquoted]
    pub fn pass<V, A: ?Sized + Coerce<V, Via>, Via>(self, value: V, place: Place<A>) -> Dual<V> {
        let Dual { value, shadow } = adjust::pass(value, self.approach(place));
        Dual { value, shadow: self.fetched(shadow) }
    }

    /// A shared borrow of a place, coerced or not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[autodiff_macros::unquoted]
    pub fn borrow<R: Reference<V>, V: ?Sized, A, Via>(self, reference: R, place: Place<A>) -> Dual<R>
    where
        A: ?Sized + Follow<V, Via>,
    {
        let Dual { value, shadow } = adjust::borrow(reference, self.approach(place));
        Dual { value, shadow: self.fetched(shadow) }
    }

    /// The shadow of a pattern's variable. It is not borrowed from the place if it is in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bind<B, A: ?Sized + Bind<B, Via>, Via>(self, binding: &B, place: Place<A>) -> Shadow<B> {
        self.fetched(A::bind(self.approach(place), binding))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn put<V, A: ?Sized + Follow<V, Via>, Via>(self, place: Place<A>, shadow: Shadow<V>) {
        let place = A::follow(place);
        if const { !Self::HAS_ROOT && Self::HAS_VALUE } {
            deposit::<Value, V>(place, shadow, self.way);
        } else if const { Self::HAS_VALUE } {
            self.note_part(place);
            place.write(shadow);
        } else {
            self.spill();
            place.store(shadow);
            self.retake();
        }
    }

    /// The right side of an assignment to a place: stores its shadow, and passes its value on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    #[autodiff_macros::unquoted]
    pub fn assign<V, A: ?Sized + Follow<V, Via>, Via>(self, place: Place<A>, dual: Dual<V>) -> V {
        self.put(place, dual.shadow);
        dual.value
    }
}

/// The route of an assigning operator `C`.
impl<T, Root: Kind, C: Invocation> Route<'_, T, Root, Updated<C>> {
    /// Its left side.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lend<V, A: ?Sized + Follow<V, Via>, Via>(
        self,
        reference: &mut V,
        place: Place<A>,
    ) -> Dual<&mut V> {
        if const { !Self::HAS_VALUE } {
            self.spill();
        }
        A::follow(place).lend(reference)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn update<const VARYING: u64, A: ?Sized>(self, call: C, place: Place<A>, way: Way, role: Role) {
        call.update::<VARYING>(
            way,
            role,
            if const { Self::HAS_ROOT && Self::HAS_VALUE } { Some(place.cast()) } else { None },
        );
        if const { Self::HAS_VALUE } { self.note_part(place) } else { self.retake() }
    }
}

/// The kind of the left side of the assigning operator `C`.
pub struct Updated<C>(Tag<C>);

impl<C: Invocation> Kind for Updated<C> {
    type Primal = <C::Outcome as Kind>::Primal;
    type Extent = <C::Outcome as Kind>::Extent;
    const FLOATS: Option<u64> = if C::IS_IN_PLACE { C::Outcome::FLOATS } else { None };
}

impl<C> Tag<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn updated(self) -> Tag<Updated<C>> {
        Tag
    }
}

/// A form in which a derivative takes the shadow of its receiver.
pub trait ReceiverForm {
    /// It is a copy of the receiver's shadow, and not its place.
    const IS_BY_VALUE: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<K: Kind>(&self, _: Way) {
        unreachable!("no receiver in this form is in registers")
    }
}

impl<T> ReceiverForm for Shadow<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<K: Kind>(&self, way: Way) {
        take::<K, T>(self, way);
    }
}

/// A callee that takes a `&self` in registers keeps no pointer to its shadow.
impl<T: ?Sized> ReceiverForm for Place<T> {
    const IS_BY_VALUE: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<K: Kind>(&self, way: Way) {
        take_floats::<K, K::Primal>(&self.cast().load(), way);
    }
}

impl Owner {
    /// Says that the value is the receiver of a method, which takes its shadow in this form.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn passes<Form: ReceiverForm>(&self, form: Form) -> Form {
        self.gives_if(Form::IS_BY_VALUE);
        form
    }
}

mod other_forms {
    use super::ReceiverForm;
    use crate::resolve::dispatch::Erased;
    use crate::resolve::gate::Missing;
    use crate::shadow::parameter::{Behind, Fixed, Items, PlaceMut, Scratch};

    impl<T: ?Sized> ReceiverForm for PlaceMut<T> {
        const IS_BY_VALUE: bool = false;
    }
    impl<T: ?Sized, S> ReceiverForm for Behind<T, S> {}
    impl<T> ReceiverForm for Fixed<T> {}
    impl<T> ReceiverForm for Scratch<T> {}
    impl<T, V> ReceiverForm for Items<T, V> {}
    impl<const NAME: u64, const TRAIT: u64, P> ReceiverForm for Erased<NAME, TRAIT, P> {}
    impl ReceiverForm for Missing {}
}

impl Back<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start_of(&mut self, part: Part) -> Option<usize> {
        match part {
            Part::At(word) => Some(word),
            Part::Nowhere => None,
            Part::Recorded => match self.pop::<u32>() {
                NOWHERE => None,
                word => Some(word as usize),
            },
        }
    }

    /// The reverse of a load by any route.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch<Root: Kind, Value: Kind>(
        &mut self,
        part: Part,
        root: &mut Adjoint<Root>,
        value: &Adjoint<Value>,
    ) {
        if const { Root::FLOATS.is_none() || Value::FLOATS.is_none() } {
            self.convert(root, value);
        } else if let Some(start) = self.start_of(part) {
            root.add(start, value);
        }
    }

    /// The reverse of [`Route::put`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<Root: Kind, Value: Kind>(
        &mut self,
        part: Part,
        root: &mut Adjoint<Root>,
        value: &mut Adjoint<Value>,
    ) {
        if const { Root::FLOATS.is_none() } {
            self.spill(value);
        } else if const { Value::FLOATS.is_none() } {
            self.retake(root);
            self.spill(root);
        } else if let Some(start) = self.start_of(part) {
            root.move_to(start, value);
        }
    }

    /// The reverse of [`Route::update`], which gives the adjoint of the right side.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn update<const VARYING: u64, Root: Kind, C: Invocation>(
        &mut self,
        part: Part,
        root: &mut Adjoint<Root>,
        _: Tag<C>,
    ) -> Adjoint<<<C::Operands as Kinds>::Rest as Kinds>::First> {
        let mut result = Adjoint::zero(Tag);
        if const { Updated::<C>::FLOATS.is_none() } {
            self.retake(root);
            let (_, right) = C::Operands::split(C::pull::<VARYING>(self, &result));
            self.spill(root);
            return <C::Operands as Kinds>::Rest::split(right).0;
        }
        if const { Root::FLOATS.is_none() } {
            self.spill(&mut result);
            let (left, right) = C::Operands::split(C::pull::<VARYING>(self, &result));
            self.convert(&mut { NO_ADJOINT }, &left);
            return <C::Operands as Kinds>::Rest::split(right).0;
        }
        let start = self.start_of(part);
        if let Some(word) = start {
            root.move_to(word, &mut result);
        }
        let (left, right) = C::Operands::split(C::pull::<VARYING>(self, &result));
        if let Some(word) = start {
            root.add(word, &left);
        }
        <C::Operands as Kinds>::Rest::split(right).0
    }
}
