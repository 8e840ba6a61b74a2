//! The chain rule for one operation on floats, in each way.

use super::invocation::{Adjoints, Invocation};
use super::kind::{Adjoint, Kind, Kinds, Real};
use super::transfer::{deposit, take};
use super::{Back, Way};
use crate::Scalar;
use crate::real::{Curvature, rarely, scale};
use crate::shadow::place::Access;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow, chain};
use crate::tape::records::{each_bit, push_each};

/// What is known of an operation's slopes beforehand.
#[derive(Clone, Copy)]
pub enum Slopes {
    /// They are these, so nothing is recorded.
    Fixed([f64; 2]),
    /// They cost less than a test of whether they are needed.
    Cheap,
    Costly,
}

/// An operation's [`Slopes`], and the kinds of its operands. One that is not [`Real`] was read through a reference.
pub trait Form {
    const SLOPES: Slopes;
    type Operands: Kinds;
}

/// `value`, which was computed from `operands`.
pub struct Primitive<F, const N: usize, Partials, Shape> {
    pub value: F,
    pub operands: [Dual<F>; N],
    /// An integer parameter, which the `curvature` needs.
    pub order: i32,
    pub partials: Partials,
    pub curvature: &'static Curvature,
    pub _form: Tag<Shape>,
}

impl<F: Scalar, const N: usize, Partials, Shape: Form> Primitive<F, N, Partials, Shape>
where
    Partials: FnOnce([f64; N], f64) -> [f64; N],
{
    const ALL: u64 = (1 << N) - 1;

    /// A bit for each operand that has a slot.
    const BORROWED: u64 = <Shape::Operands as Kinds>::First::FLOATS.is_none() as u64
        | (<<Shape::Operands as Kinds>::Rest as Kinds>::First::FLOATS.is_none() as u64) << 1;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn arguments(&self) -> [f64; N] {
        std::array::from_fn(|i| self.operands[i].value.widen())
    }

    #[inline]
    fn forward<const VARYING: u64>(self) -> Shadow<F> {
        let (arguments, varying) = (self.arguments(), const { VARYING & Self::ALL });
        let (tangents, mut any): ([f64; N], _) = (std::array::from_fn(|i| self.operands[i].shadow.tangent()), false);
        each_bit(varying, |_, i| any |= tangents[i] != 0.0);
        if const { matches!(Shape::SLOPES, Slopes::Costly) } && !any {
            return Shadow::zero();
        }
        let (partials, mut tangent) = ((self.partials)(arguments, self.value.widen()), -0.0);
        each_bit(varying, |_, i| tangent += tangents[i] * partials[i]);
        if const { !matches!(Shape::SLOPES, Slopes::Fixed(_)) } && tangent.is_nan() {
            rarely();
            tangent = -0.0;
            each_bit(varying, |_, i| tangent += scale(tangents[i], partials[i]));
        }
        Shadow::from_tangent(tangent)
    }

    /// Records the slopes, and returns a shadow that tells whether the result varies.
    #[inline]
    fn reverse<const VARYING: u64>(self) -> Shadow<F> {
        let (arguments, varying, mut any) = (self.arguments(), const { VARYING & Self::ALL }, 0);
        let slots: [u32; N] = std::array::from_fn(|i| self.operands[i].shadow.slot());
        push_each(const { VARYING & Self::ALL & Self::BORROWED }, |i| slots[i]);
        each_bit(varying, |_, i| any |= slots[i]);
        if const { !matches!(Shape::SLOPES, Slopes::Fixed(_)) } {
            let is_idle = const { matches!(Shape::SLOPES, Slopes::Costly) } && any == 0;
            let partials = if is_idle { [0.0; N] } else { (self.partials)(arguments, self.value.widen()) };
            push_each(varying, |i| partials[i]);
        }
        // No tape has this slot, so a test that takes the shadow for one fails.
        Shadow::from_slot(if cfg!(debug_assertions) && any != 0 { u32::MAX } else { any })
    }

    #[inline]
    #[track_caller]
    fn dynamic(self) -> Shadow<F> {
        let (arguments, z) = (self.arguments(), self.value.widen());
        let (shadows, y) = (self.operands.map(|it| it.shadow), if N == 1 { self.order.into() } else { arguments[1] });
        chain(shadows, [arguments[0], y, z], || (self.partials)(arguments, z), self.curvature)
    }
}

impl<F: Scalar, const N: usize, Partials, Shape: Form> Invocation for Primitive<F, N, Partials, Shape>
where
    Partials: FnOnce([f64; N], f64) -> [f64; N],
{
    type Out = F;
    type Operands = Shape::Operands;
    type Outcome = Real;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<F> {
        let value = self.value;
        let shadow = match way {
            Way::Dynamic => self.dynamic(),
            Way::Forward => self.forward::<VARYING>(),
            Way::Reverse => self.reverse::<VARYING>(),
        };
        Dual { value, shadow }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpret(self) -> Dual<F> {
        Dual { value: self.value, shadow: self.dynamic() }
    }

    #[inline]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Real>) -> Adjoints<Self> {
        let (varying, result, mut shares) = (const { VARYING & Self::ALL }, result.get(0), [-0.0; N]);
        let is_careful = back.is_careful;
        match Shape::SLOPES {
            Slopes::Fixed(slopes) => each_bit(varying, |_, i| shares[i] = result * slopes[i]),
            _ => back.pop_each(varying, |i, slope| shares[i] = if is_careful { scale(result, slope) } else { result * slope }),
        }
        if const { VARYING & Self::ALL & Self::BORROWED != 0 } {
            let cells = back.cells();
            back.pop_each(const { VARYING & Self::ALL & Self::BORROWED }, |i, slot| cells.add(slot, shares[i]));
        }
        Shape::Operands::of_reals(&shares)
    }
}

/// An assigning operator of floats: `operation`, whose first operand is the value behind `target`.
pub struct InPlace<'t, F, Operation> {
    target: Dual<&'t mut F>,
    before: Shadow<F>,
    operation: Operation,
}

impl<'t, F: Scalar, Operation> InPlace<'t, F, Operation> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(target: Dual<&'t mut F>, operation: impl FnOnce(Dual<F>) -> Operation) -> Self {
        let before = target.place().with_access(Access::Peek).load();
        Self { operation: operation(Dual { value: *target.value, shadow: before }), target, before }
    }
}

impl<F: Scalar, Operation: Invocation<Out = F, Outcome = Real>> Invocation for InPlace<'_, F, Operation> {
    type Out = ();
    type Operands = Operation::Operands;
    type Outcome = Real;

    const IS_IN_PLACE: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<()> {
        self.update::<VARYING>(way, false);
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Real>) -> Adjoints<Self> {
        Operation::pull::<VARYING>(back, result)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update<const VARYING: u64>(self, way: Way, in_registers: bool) -> Place<Unknown> {
        let (place, is_recorded) = (self.target.place(), way.is_reverse() && !in_registers);
        if is_recorded {
            take::<Real, F>(&self.before);
        }
        let result = self.operation.invoke::<VARYING>(way);
        match is_recorded {
            true => deposit::<Real, F>(place, result.shadow),
            false => place.store(result.shadow),
        }
        *self.target.value = result.value;
        place.cast()
    }
}
