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
use crate::tape::records::{bits, push_each};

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

/// A bit for each of the first two operands that has a slot.
#[cfg_attr(not(debug_assertions), inline(always))]
fn borrowed<L: Kinds>(count: usize) -> u64 {
    let [first, second] = [L::First::floats(), <L::Rest as Kinds>::First::floats()];
    u64::from(first.is_none()) | u64::from(second.is_none() && count > 1) << 1
}

impl<F: Scalar, const N: usize, Partials, Shape: Form> Invocation for Primitive<F, N, Partials, Shape>
where
    Partials: FnOnce([f64; N], f64) -> [f64; N],
{
    type Out = F;
    type Operands = Shape::Operands;
    type Outcome = Real;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke(self, way: Way, varying: u64) -> Dual<F> {
        let Self { value, operands, order, partials, curvature, .. } = self;
        let (varying, z) = (varying & ((1 << N) - 1), value.widen());
        let arguments: [f64; N] = std::array::from_fn(|i| operands[i].value.widen());
        let shadows: [Shadow<F>; N] = std::array::from_fn(|i| operands[i].shadow);
        let partials = || partials(arguments, z);
        let shadow = match way {
            Way::Dynamic => {
                let y = if N == 1 { order.into() } else { arguments[1] };
                chain(shadows, [arguments[0], y, z], partials, curvature)
            }
            Way::Forward => pushed_forward(shadows, varying, Shape::SLOPES, partials),
            Way::Reverse => {
                bits(varying & borrowed::<Shape::Operands>(N)).for_each(|i| take(&shadows[i], 1));
                recorded(shadows, varying, Shape::SLOPES, partials)
            }
        };
        Dual { value, shadow }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(back: &mut Back, varying: u64, result: &Adjoint<Real>) -> Adjoints<Self> {
        let (varying, result, mut shares) = (varying & ((1 << N) - 1), result.get(0), [-0.0; N]);
        let is_careful = back.is_careful;
        match Shape::SLOPES {
            Slopes::Fixed(slopes) => bits(varying).for_each(|i| shares[i] = result * slopes[i]),
            _ if is_careful => back.pop_each(varying, |i, slope| shares[i] = scale(result, slope)),
            _ => back.pop_each(varying, |i, slope: f64| shares[i] = result * slope),
        }
        bits(varying & borrowed::<Shape::Operands>(N)).rev().for_each(|i| back.taken(1, |_| shares[i]));
        Shape::Operands::of_reals(&shares)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pushed_forward<F, const N: usize>(
    shadows: [Shadow<F>; N],
    varying: u64,
    slopes: Slopes,
    partials: impl FnOnce() -> [f64; N],
) -> Shadow<F> {
    let tangents: [f64; N] = std::array::from_fn(|i| shadows[i].tangent());
    if matches!(slopes, Slopes::Costly) && bits(varying).all(|i| tangents[i] == 0.0) {
        return Shadow::zero();
    }
    let partials = partials();
    let mut tangent = bits(varying).fold(-0.0, |sum, i| sum + tangents[i] * partials[i]);
    if !matches!(slopes, Slopes::Fixed(_)) && tangent.is_nan() {
        rarely();
        tangent = bits(varying).fold(-0.0, |sum, i| sum + scale(tangents[i], partials[i]));
    }
    Shadow::from_tangent(tangent)
}

/// Records the slopes, and returns a shadow that tells whether the result varies.
#[cfg_attr(not(debug_assertions), inline(always))]
fn recorded<F, const N: usize>(
    shadows: [Shadow<F>; N],
    varying: u64,
    slopes: Slopes,
    partials: impl FnOnce() -> [f64; N],
) -> Shadow<F> {
    let any = bits(varying).fold(0, |any, i| any | shadows[i].slot());
    if !matches!(slopes, Slopes::Fixed(_)) {
        let partials = if matches!(slopes, Slopes::Costly) && any == 0 { [0.0; N] } else { partials() };
        push_each(varying, |i| partials[i]);
    }
    // No tape has this slot, so a test that takes the shadow for one fails.
    Shadow::from_slot(if cfg!(debug_assertions) && any != 0 { u32::MAX } else { any })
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
    fn invoke(self, way: Way, varying: u64) -> Dual<()> {
        self.update(way, varying, false);
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(back: &mut Back, varying: u64, result: &Adjoint<Real>) -> Adjoints<Self> {
        Operation::pull(back, varying, result)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update(self, way: Way, varying: u64, in_registers: bool) -> Place<Unknown> {
        let (place, is_recorded) = (self.target.place(), way.is_reverse() && !in_registers);
        if is_recorded {
            take(&self.before, 1);
        }
        let result = self.operation.invoke(way, varying);
        match is_recorded {
            true => deposit(place, result.shadow, 1),
            false => place.store(result.shadow),
        }
        *self.target.value = result.value;
        place.cast()
    }
}
