//! The chain rule for one operation on small vectors or matrices of static shape, in each way.
//!
//! Its operands and its result are in registers wherever a struct of as many floats would be. What it records is the
//! floats that its derivative depends on, and not a slope for each product. Inlined for a shape, its loops unroll.

use super::invocation::{Adjoints, Invocation};
use super::kind::{Adjoint, Kind, NO_ADJOINT, Slots};
use super::primitive::Overwritten;
use super::transfer::{convert, give, take};
use super::{Back, Cursor, Role, Way, activate, apart};
use crate::Scalar;
use crate::real::scale;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tape::new_slots;
use crate::tape::records::Frame;
use std::borrow::Borrow;
use std::mem::MaybeUninit;

/// The entries of an 8 x 8 matrix.
pub const MOST: usize = 64;

/// Floats in rows and columns.
pub trait Block: Sized {
    type Float: Scalar;

    /// Its shape is a part of its type.
    const IS_STATIC: bool;
    /// [`Self::adjacent`] always finds them.
    const IS_CERTAIN: bool;
    /// As in its [`Kind`].
    const FLOATS: Option<u64>;

    fn shape() -> (usize, usize);

    /// All of them by columns, if they are adjacent.
    fn adjacent(&self) -> Option<&[Self::Float]>;

    /// The place of those.
    fn places(&self, place: Place<Self>) -> Place<[Self::Float]>;
}

/// The kind of a [`Block`].
pub struct Inline<T>(Tag<T>);

impl<T: Block> Kind for Inline<T> {
    type Primal = T;
    type Extent = T;
    const FLOATS: Option<u64> = T::FLOATS;
}

/// The point at which a [`Map`] is taken: the operands and the result. Only those that it `NEEDS` are there.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub a: &'a [f64],
    pub b: &'a [f64],
    pub z: &'a [f64],
    pub shapes: [(usize, usize); 2],
}

pub const A: u8 = 1;
pub const B: u8 = 2;
pub const Z: u8 = 4;

/// A product, which may take care that a zero wins over an infinity.
pub trait Times: Copy + Fn(f64, f64) -> f64 {}
impl<F: Copy + Fn(f64, f64) -> f64> Times for F {}

/// The derivative of an operation. An operand that does not vary has no floats in the slices that it is given.
pub trait Map {
    /// For each operand that it has a derivative in, which of [`A`], [`B`] and [`Z`] that depends on.
    const NEEDS: &[u8];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fits(_shapes: [(usize, usize); 2]) -> bool {
        true
    }

    /// Shows `visit` each position in the result and one in this operand, with the slope of the first in the second.
    fn slopes(_: At, _operand: usize, _visit: impl FnMut(usize, usize, f64)) {
        unreachable!("it pushes and pulls by itself")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(at: At, [a, b]: [&[f64]; 2], result: &mut [f64], times: impl Times) {
        if !a.is_empty() {
            Self::slopes(at, 0, |to, from, slope| result[to] += times(a[from], slope));
        }
        if !b.is_empty() {
            Self::slopes(at, 1, |to, from, slope| result[to] += times(b[from], slope));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(at: At, result: &[f64], [a, b]: [&mut [f64]; 2], times: impl Times) {
        if !a.is_empty() {
            Self::slopes(at, 0, |to, from, slope| a[from] += times(result[to], slope));
        }
        if !b.is_empty() {
            Self::slopes(at, 1, |to, from, slope| b[from] += times(result[to], slope));
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn len<T: Block>() -> usize {
    T::shape().0 * T::shape().1
}

/// Room for the floats of a block. Nothing here is generic over a shape, which would be slow to compile.
///
/// To write all of it would cost as much as a small product.
pub struct Room([MaybeUninit<f64>; MOST]);

impl Room {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn new() -> Self {
        Self([MaybeUninit::uninit(); MOST])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn filled(&mut self, len: usize, float: impl Fn(usize) -> f64) -> &mut [f64] {
        for i in 0..len {
            self.0[i].write(float(i));
        }
        // SAFETY: so many have just been written.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), len) }
    }

    /// Adding to `-0.0` takes no instruction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zeros(&mut self, len: usize) -> &mut [f64] {
        self.filled(len, |_| -0.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn copy(&mut self, floats: &[f64]) -> &mut [f64] {
        self.filled(floats.len(), |i| floats[i])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn widened<F: Scalar>(&mut self, len: usize, floats: Option<&[F]>) -> &[f64] {
        self.filled(len, |i| floats.expect("they were found")[i].widen())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tangents<F>(&mut self, len: usize, places: Place<[F]>) -> &[f64] {
        let tangents = self.zeros(len);
        places.peek_each(len, |i, shadow| tangents[i] = shadow.tangent());
        tangents
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn popped(&mut self, len: usize, back: &mut Back) -> &[f64] {
        let floats = back.pop_reals(len);
        self.filled(len, |i| f64::from_ne_bytes(floats[i]))
    }

    /// The reverse of [`store_slots`], for a result that is not in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn given(&mut self, len: usize, back: &mut Back) -> &mut [f64] {
        let (first, cells) = back.pop_slot();
        let cells = cells.run(first, len);
        self.filled(len, |i| cells[i].take())
    }
}

/// The reverse of [`push_slots`], for an operand with these adjoints.
#[cfg_attr(not(debug_assertions), inline(always))]
fn hand_back<K: Kind>(shares: &[f64], back: &mut Back) -> Adjoint<K> {
    let mut adjoint = Adjoint::zero(Tag);
    if const { K::FLOATS.is_some() } {
        for (word, &share) in shares.iter().enumerate() {
            *adjoint.at(word) = share;
        }
    } else if !shares.is_empty() {
        let (slots, cells) = back.pop_slots(shares.len());
        for (slot, &share) in slots.iter().zip(shares) {
            cells.add(u32::from_ne_bytes(*slot), share);
        }
    }
    adjoint
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn store_tangents<F>(tangents: &[f64], places: Place<[F]>, is_in_registers: bool) {
    let shadow = if is_in_registers { Shadow::from_any_tangent } else { Shadow::from_tangent };
    places.store_each(tangents.len(), |i| shadow(tangents[i]));
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn has_nan(floats: &[f64]) -> bool {
    floats.iter().fold(false, |any, float| any | float.is_nan())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn push_floats<F: Scalar>(len: usize, floats: Option<&[F]>, cursor: &Cursor) {
    if len != 0 {
        let floats = &floats.expect("they were found")[..len];
        cursor.push_each(len, |i| floats[i].widen());
    }
}

/// Records the slots of an operand, unless it is in registers. The result is zero if it is constant.
#[cfg_attr(not(debug_assertions), inline(always))]
fn push_slots<F>(len: usize, places: Place<[F]>, is_in_registers: bool, cursor: &Cursor) -> u32 {
    if len == 0 {
        return 0;
    } else if is_in_registers && let first @ 1.. = places.element(0).load().slot() {
        return first;
    }
    let mut slots = [0; MOST];
    places.peek_each(len, |i, shadow| slots[i] = shadow.slot());
    if !is_in_registers {
        cursor.mark();
        cursor.push_each(len, |i| slots[i]);
    }
    slots[..len].iter().fold(0, |any, slot| any | slot)
}

/// Gives the floats of a result their shadows, which vary unless `any` is zero.
#[cfg_attr(not(debug_assertions), inline(always))]
fn store_slots<F>(len: usize, places: Place<[F]>, is_in_registers: bool, any: u32, cursor: &Cursor) {
    if is_in_registers {
        return places.store_each(len, |_| Shadow::in_registers(any));
    }
    let first = new_slots(len);
    cursor.push_slot(first);
    places.store_each(len, |i| Shadow::from_slot(if any == 0 { 0 } else { first.wrapping_add(i as u32) }));
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn plainly(a: f64, b: f64) -> f64 {
    a * b
}

/// Pushes with care. The call is given copies, so that the floats can stay in registers elsewhere.
#[cfg_attr(not(debug_assertions), inline(always))]
fn push_again<M: Map>(at: At, operands: [&[f64]; 2], result: &mut [f64]) {
    #[cold]
    #[inline(never)]
    fn with_care<M: Map>(at: At, operands: [&[f64]; 2], result: &mut [f64]) {
        M::push(at, operands, result, scale);
    }
    let [a, b, z, left, right, again] = &mut [const { Room::new() }; 6];
    let again = again.zeros(result.len());
    with_care::<M>(
        At { a: a.copy(at.a), b: b.copy(at.b), z: z.copy(at.z), ..at },
        [left.copy(operands[0]), right.copy(operands[1])],
        again,
    );
    result.copy_from_slice(again);
}

/// It serves every shape, and so its loops stay loops.
#[cold]
#[inline(never)]
fn pull_with_care<M: Map>(at: At, result: &[f64], [left, right]: [&mut [f64]; 2]) {
    left.fill(-0.0);
    right.fill(-0.0);
    M::pull(at, result, [left, right], scale);
}

/// The operation of a map `M`, from an `L` and an `R` to an `Out`, with a bit for each operand that may vary.
struct Steps<M, L, R, Out, const VARYING: u64>(Tag<(M, L, R, Out)>);

impl<M: Map, L: Block, R: Block, Out: Block, const VARYING: u64> Steps<M, L, R, Out, VARYING> {
    const IS_STATIC: bool = L::IS_STATIC && R::IS_STATIC && Out::IS_STATIC;
    const IS_CERTAIN: bool = L::IS_CERTAIN && R::IS_CERTAIN;
    const VARIES: [bool; 2] = [VARYING & 1 != 0, VARYING & 2 != 0 && M::NEEDS.len() > 1];
    const NEEDS: u8 =
        (if Self::VARIES[0] { M::NEEDS[0] } else { 0 }) | if Self::VARIES[1] { M::NEEDS[1] } else { 0 };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fits() -> bool {
        let lengths = [len::<L>(), len::<R>(), len::<Out>()];
        matches!(lengths, [1..=MOST, 1..=MOST, 1..=MOST]) && M::fits([L::shape(), R::shape()])
    }

    /// How many floats of each operand have derivatives.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn varying() -> [usize; 2] {
        [len::<L>() * usize::from(Self::VARIES[0]), len::<R>() * usize::from(Self::VARIES[1])]
    }

    /// How many floats of the operands and of the result those depend on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn needed() -> [usize; 3] {
        let needs = |part: u8| usize::from(Self::NEEDS & part != 0);
        [len::<L>() * needs(A), len::<R>() * needs(B), len::<Out>() * needs(Z)]
    }

    /// The left operand and the result are borrowed, since one that is overwritten is both.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn run<X: Borrow<L>, Y: Borrow<Out>>(
        (mut a, mut b): (Dual<X, Shadow<L>>, Dual<R>),
        perform: impl FnOnce(X, R) -> Y,
        general: impl FnOnce(Dual<X, Shadow<L>>, Dual<R>) -> Dual<Y, Shadow<Out>>,
        way: Way,
    ) -> Dual<Y, Shadow<Out>> {
        let may_fit = Self::IS_STATIC && !way.is_dynamic() && Self::fits();
        let is_found =
            Self::IS_CERTAIN || (a.value.borrow().adjacent().is_some() && b.value.adjacent().is_some());
        let result = if const { Self::IS_STATIC } && may_fit && is_found {
            match way {
                Way::Reverse(cursor) => Self::record(a, b, perform, cursor),
                _ => apart!(Self::push, _, _, _)(a, b, perform),
            }
        } else {
            if const { Self::VARIES[0] } {
                a.shadow = give::<Inline<L>, L>(a.shadow, way);
            }
            if const { Self::VARIES[1] } {
                b.shadow = give::<Inline<R>, R>(b.shadow, way);
            }
            let result = general(a, b);
            take::<Inline<Out>, Out>(&result.shadow, way);
            result
        };
        if may_fit && !Self::IS_CERTAIN {
            way.progress(is_found.into(), 0);
        }
        result
    }

    #[inline]
    fn push<X: Borrow<L>, Y: Borrow<Out>>(
        a: Dual<X, Shadow<L>>,
        b: Dual<R>,
        perform: impl FnOnce(X, R) -> Y,
    ) -> Dual<Y, Shadow<Out>> {
        let (varying, needed, slots) =
            (Self::varying(), Self::needed(), (Slot::new(a.shadow), Slot::new(b.shadow)));
        let (mut for_a, mut for_b, mut for_z) = (Room::new(), Room::new(), Room::new());
        let (mut for_left, mut for_right, mut for_result) = (Room::new(), Room::new(), Room::new());
        let left = for_left.tangents(varying[0], a.value.borrow().places(slots.0.place()));
        let right = for_right.tangents(varying[1], b.value.places(slots.1.place()));
        let floats = (
            for_a.widened(needed[0], a.value.borrow().adjacent()),
            for_b.widened(needed[1], b.value.adjacent()),
        );
        let (value, slot) = (perform(a.value, b.value), Slot::zero());
        let (z, tangents) =
            (for_z.widened(needed[2], value.borrow().adjacent()), for_result.zeros(len::<Out>()));
        let at = At { a: floats.0, b: floats.1, z, shapes: [L::shape(), R::shape()] };
        M::push(at, [left, right], tangents, plainly);
        if Self::NEEDS != 0 && has_nan(tangents) {
            push_again::<M>(at, [left, right], tangents);
        }
        store_tangents(tangents, value.borrow().places(slot.place_mut()), Out::FLOATS.is_some());
        Dual { value, shadow: slot.get() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record<X: Borrow<L>, Y: Borrow<Out>>(
        a: Dual<X, Shadow<L>>,
        b: Dual<R>,
        perform: impl FnOnce(X, R) -> Y,
        cursor: &Cursor,
    ) -> Dual<Y, Shadow<Out>> {
        let (varying, needed, slots) =
            (Self::varying(), Self::needed(), (Slot::new(a.shadow), Slot::new(b.shadow)));
        let any =
            push_slots(varying[0], a.value.borrow().places(slots.0.place()), L::FLOATS.is_some(), cursor)
                | push_slots(varying[1], b.value.places(slots.1.place()), R::FLOATS.is_some(), cursor);
        push_floats(needed[0], a.value.borrow().adjacent(), cursor);
        push_floats(needed[1], b.value.adjacent(), cursor);
        let (value, slot) = (perform(a.value, b.value), Slot::zero());
        push_floats(needed[2], value.borrow().adjacent(), cursor);
        store_slots(
            len::<Out>(),
            value.borrow().places(slot.place_mut()),
            Out::FLOATS.is_some(),
            any,
            cursor,
        );
        Dual { value, shadow: slot.get() }
    }

    /// The reverse of [`Self::record`].
    #[inline]
    fn recorded<const IS_CAREFUL: bool>(
        frame: &Frame,
        len: usize,
        result: &Adjoint<Inline<Out>>,
    ) -> (Pair<L, R>, usize) {
        frame.resume(
            len,
            IS_CAREFUL,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |back| Self::pull_recorded(back, result),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_recorded(back: &mut Back, result: &Adjoint<Inline<Out>>) -> Pair<L, R> {
        let (varying, needed) = (Self::varying(), Self::needed());
        let (mut for_a, mut for_b, mut for_z) = (Room::new(), Room::new(), Room::new());
        let (mut for_left, mut for_right, mut for_result) = (Room::new(), Room::new(), Room::new());
        let cotangent = match Out::FLOATS {
            Some(_) => for_result.filled(len::<Out>(), |word| result.get(word)),
            None => for_result.given(len::<Out>(), back),
        };
        let (z, b, a) =
            (for_z.popped(needed[2], back), for_b.popped(needed[1], back), for_a.popped(needed[0], back));
        let at = At { a, b, z, shapes: [L::shape(), R::shape()] };
        let (left, right) = (for_left.zeros(varying[0]), for_right.zeros(varying[1]));
        M::pull(at, cotangent, [left, right], plainly);
        // One rule that is not compiled makes a whole sweep careful, and care changes only what is NaN.
        if back.is_careful && (has_nan(left) || has_nan(right)) {
            pull_with_care::<M>(at, cotangent, [left, right]);
        }
        let right = hand_back(right, back);
        (hand_back(left, back), (right, ()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(back: &mut Back, result: &Adjoint<Inline<Out>>) -> Pair<L, R> {
        if const { Self::IS_STATIC } && Self::fits() && (Self::IS_CERTAIN || back.progress().0 != 0) {
            return match back.is_careful {
                true => {
                    back.call(|frame, len| apart!(Self::recorded::<true>, &Frame, _, &_)(frame, len, result))
                }
                false => {
                    back.call(|frame, len| apart!(Self::recorded::<false>, &Frame, _, &_)(frame, len, result))
                }
            };
        }
        let (mut left, mut right) = (Adjoint::zero(Tag), Adjoint::zero(Tag));
        back.convert(&mut { NO_ADJOINT }, result);
        if const { Self::VARIES[1] } {
            back.spill(&mut right);
        }
        if const { Self::VARIES[0] } {
            back.spill(&mut left);
        }
        (left, (right, ()))
    }
}

type Pair<L, R> = (Adjoint<Inline<L>>, (Adjoint<Inline<R>>, ()));

/// The operation `perform`, whose derivative is `M`. Where that does not apply, the rule `general` runs on slots.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn blockwise<M: Map, L: Block, R: Block, Out: Block>(
    operands: (Dual<L>, Dual<R>),
    perform: impl FnOnce(L, R) -> Out,
    general: impl FnOnce(Dual<L>, Dual<R>) -> Dual<Out>,
) -> impl Invocation<Out = Out> {
    Blockwise { operands, perform, general, _types: Tag::<(M, Out)> }
}

/// A `&self` that is given as a value would be, with a copy of its shadow, and so may stay in registers.
#[cfg(feature = "nalgebra")]
pub type Lent<'a, T> = Dual<&'a T, Shadow<T>>;

/// As [`blockwise`], for a method that borrows its receiver.
#[cfg(feature = "nalgebra")]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn blockwise_lent<'a, M: Map, L: Block, R: Block, Out: Block>(
    operands: (Lent<'a, L>, Dual<R>),
    perform: impl FnOnce(&'a L, R) -> Out,
    general: impl FnOnce(Dual<&'a L>, Dual<R>) -> Dual<Out>,
) -> impl Invocation<Out = Out> {
    let general = |a: Lent<'a, L>, b| general(Slot::new(a.shadow).place().lend(a.value), b);
    Blockwise { operands, perform, general, _types: Tag::<(M, Out)> }
}

struct Blockwise<Operands, Perform, General, Types> {
    operands: Operands,
    perform: Perform,
    general: General,
    _types: Tag<Types>,
}

impl<M: Map, X: Borrow<L>, L: Block, R: Block, Out: Block, Perform, General> Invocation
    for Blockwise<(Dual<X, Shadow<L>>, Dual<R>), Perform, General, (M, Out)>
where
    Perform: FnOnce(X, R) -> Out,
    General: FnOnce(Dual<X, Shadow<L>>, Dual<R>) -> Dual<Out>,
{
    type Out = Out;
    type Operands = (Inline<L>, (Inline<R>, Slots));
    type Outcome = Inline<Out>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<Out> {
        Steps::<M, L, R, Out, VARYING>::run::<X, Out>(self.operands, self.perform, self.general, way)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpret(self) -> Dual<Out> {
        (self.general)(self.operands.0, self.operands.1)
    }

    #[inline]
    fn complete(self) -> Dual<Out> {
        if const { !Steps::<M, L, R, Out, 0b11>::IS_STATIC } {
            return self.interpret();
        }
        let forward = |way: Way| {
            take::<Inline<L>, L>(&self.operands.0.shadow, way);
            take::<Inline<R>, R>(&self.operands.1.shadow, way);
            convert(self.invoke::<0b11>(way), (Tag::<Inline<Out>>, Tag::<Slots>), way)
        };
        activate::<true, _, _>(forward, |back| {
            let mut result = Adjoint::zero(Tag);
            back.spill(&mut result);
            let (a, (b, ())) = Steps::<M, L, R, Out, 0b11>::pull(back, &result);
            back.convert(&mut { NO_ADJOINT }, &b);
            back.convert(&mut { NO_ADJOINT }, &a);
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Inline<Out>>) -> Adjoints<Self> {
        Steps::<M, L, R, Out, VARYING>::pull(back, result)
    }
}

/// As [`blockwise`], for an assigning operator. A view, which holds no floats itself, takes the `general` rule.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn blockwise_in_place<M: Map, L: Block, R: Block>(
    operands: (Dual<&mut L>, Dual<R>),
    perform: impl FnOnce(&mut L, R),
    general: impl FnOnce(Dual<&mut L>, Dual<R>) -> Dual<()>,
) -> impl Invocation<Out = ()> {
    Blockwise { operands, perform, general, _types: Tag::<(M,)> }
}

impl<M: Map, L: Block, R: Block, Perform, General> Invocation
    for Blockwise<(Dual<&mut L>, Dual<R>), Perform, General, (M,)>
where
    Perform: FnOnce(&mut L, R),
    General: FnOnce(Dual<&mut L>, Dual<R>) -> Dual<()>,
{
    type Out = ();
    type Operands = (Inline<L>, (Inline<R>, Slots));
    type Outcome = Inline<L>;

    const IS_IN_PLACE: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<()> {
        self.update::<VARYING>(way, 0, None);
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update<const VARYING: u64>(self, way: Way, _: Role, in_registers: Option<Place<Unknown>>) {
        let Self { operands: (target, b), perform, general, .. } = self;
        if const { !L::IS_CERTAIN } || way.is_dynamic() {
            general(
                target,
                if VARYING & 2 == 0 { b } else { convert(b, (Tag::<Inline<R>>, Tag::<Slots>), way) },
            );
            return;
        }
        let perform = |a, b| {
            let a: &mut L = a;
            perform(a, b);
            a
        };
        let general = |Dual { value, shadow }: Dual<_, _>, b| {
            let (value, slot): (&mut L, _) = (value, Slot::new(shadow));
            general(slot.place_mut().lend(&mut *value), b);
            Dual { value, shadow: slot.get() }
        };
        let overwritten = Overwritten::<Inline<L>, L>::new(in_registers, target.place());
        let a = Dual { value: target.value, shadow: overwritten.read(way) };
        overwritten.write(Steps::<M, L, R, L, VARYING>::run((a, b), perform, general, way).shadow, way);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Inline<L>>) -> Adjoints<Self> {
        if const { L::IS_CERTAIN } {
            return Steps::<M, L, R, L, VARYING>::pull(back, result);
        }
        let mut right = Adjoint::zero(Tag);
        if VARYING & 2 != 0 {
            back.spill(&mut right);
        }
        (Adjoint::zero(Tag), (right, ()))
    }
}
