//! The chain rule for one operation on floats, in each way.

use super::invocation::{Adjoints, Invocation};
use super::kind::{Adjoint, Kind, Kinds, Real};
use super::transfer::{deposit, take};
use super::{Back, Cursor, Role, Terms, Way};
use crate::Scalar;
use crate::real::{Curvature, rarely, scale};
use crate::shadow::place::Access;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow, chain};

/// Runs a statement for each of these positions whose bit is set in a constant.
macro_rules! each_operand {
    ($i:ident in [$($position:literal)*] if $bits:expr => $statement:expr) => {
        $(if const { $bits >> $position & 1 == 1 } {
            let $i = $position;
            $statement;
        })*
    };
}

/// What is known of an operation beforehand.
pub trait Form {
    /// Its slopes, if they never change, and so need no record.
    const SLOPES: Option<[f64; 2]>;

    /// The kinds of its operands, each of which is a float or a reference to one.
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn arguments(&self) -> [f64; N] {
        let mut arguments = [0.0; N];
        each_operand!(i in [0 1 2] if Self::ALL => arguments[i] = self.operands[i].value.widen());
        arguments
    }

    /// Only an operand whose bit is set in `VARYING` has a derivative.
    #[inline]
    fn forward<const VARYING: u64>(self) -> Shadow<F> {
        let (arguments, mut tangents) = (self.arguments(), [0.0; N]);
        each_operand!(i in [0 1 2] if VARYING & Self::ALL => tangents[i] = self.operands[i].shadow.tangent());
        let (partials, mut tangent) = ((self.partials)(arguments, self.value.widen()), -0.0);
        each_operand!(i in [0 1 2] if VARYING & Self::ALL => tangent += tangents[i] * partials[i]);
        if const { Shape::SLOPES.is_none() } && tangent.is_nan() {
            rarely();
            tangent = -0.0;
            each_operand!(i in [0 1 2] if VARYING & Self::ALL => tangent += scale(tangents[i], partials[i]));
        }
        Shadow::from_any_tangent(tangent)
    }

    #[inline]
    fn slopes(self) -> [f64; N] {
        let arguments = self.arguments();
        (self.partials)(arguments, self.value.widen())
    }

    /// Records the slopes, and returns a shadow that tells whether the result varies.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reverse<const VARYING: u64>(self, cursor: &Cursor) -> Shadow<F> {
        let mut any = 0;
        each_operand!(i in [0 1 2] if VARYING & Self::ALL => any |= self.operands[i].shadow.slot());
        if const { Shape::SLOPES.is_none() } {
            let slopes = self.slopes();
            if const { VARYING & Self::ALL == Self::ALL } {
                cursor.push(slopes);
            } else {
                each_operand!(i in [0 1 2] if VARYING & Self::ALL => cursor.push(slopes[i]));
            }
        }
        Shadow::in_registers(any)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn traced<const VARYING: u64>(self, terms: &Terms, role: Role) -> Shadow<F> {
        let (mut slots, mut all) = ([0; 3], [0.0; 3]);
        each_operand!(i in [0 1 2] if VARYING & Self::ALL => slots[i] = self.operands[i].shadow.slot());
        let slopes = self.slopes();
        each_operand!(i in [0 1 2] if VARYING & Self::ALL => all[i] = slopes[i]);
        Shadow::from_slot(terms.chain(role, slots, all))
    }

    #[inline]
    #[track_caller]
    fn dynamic(self) -> Shadow<F> {
        let (arguments, z) = (self.arguments(), self.value.widen());
        let (shadows, y) =
            (self.operands.map(|it| it.shadow), if N == 1 { self.order.into() } else { arguments[1] });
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

    const IS_PRIMITIVE: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<F> {
        self.invoke_in::<VARYING>(way, 0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke_in<const VARYING: u64>(self, way: Way, role: Role) -> Dual<F> {
        let value = self.value;
        let shadow = match way {
            Way::Traced(terms) if role != 0 => self.traced::<VARYING>(terms, role),
            Way::Dynamic | Way::Traced(_) => self.dynamic(),
            Way::Forward => self.forward::<VARYING>(),
            Way::Reverse(cursor) => self.reverse::<VARYING>(cursor),
        };
        Dual { value, shadow }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interpret(self) -> Dual<F> {
        Dual { value: self.value, shadow: self.dynamic() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Real>) -> Adjoints<Self> {
        let (result, mut shares) = (result.get(0), [-0.0; 3]);
        if let Some(slopes) = Shape::SLOPES {
            each_operand!(i in [0 1] if VARYING & Self::ALL => shares[i] = result * slopes[i]);
        } else {
            let mut slopes = [0.0; N];
            if const { VARYING & Self::ALL == Self::ALL } {
                slopes = back.pop();
            } else {
                each_operand!(i in [2 1 0] if VARYING & Self::ALL => slopes[i] = back.pop());
            }
            each_operand!(i in [0 1 2] if VARYING & Self::ALL => shares[i] = back.times(result, slopes[i]));
        }
        Shape::Operands::of_reals(shares)
    }
}

impl Back<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn times(&self, adjoint: f64, slope: f64) -> f64 {
        if self.is_careful { scale(adjoint, slope) } else { adjoint * slope }
    }

    /// The reverse of the latest slope that a [`Primitive`] has recorded.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn chain(&mut self, operand: &mut Adjoint<Real>, result: &Adjoint<Real>) {
        let slope = self.pop();
        *operand.at(0) += self.times(result.get(0), slope);
    }
}

/// An assigning operator of floats: `operation`, whose first operand is the value behind `target`.
pub struct InPlace<'t, F, Operation> {
    pub target: Dual<&'t mut F>,
    pub operation: Operation,
}

impl<F: Scalar, Make, Operation> Invocation for InPlace<'_, F, Make>
where
    Make: FnOnce(Dual<F>) -> Operation,
    Operation: Invocation<Out = F, Outcome = Real>,
{
    type Out = ();
    type Operands = Operation::Operands;
    type Outcome = Real;

    const IS_IN_PLACE: bool = true;
    const IS_PRIMITIVE: bool = Operation::IS_PRIMITIVE;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<()> {
        self.update::<VARYING>(way, 0, None);
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Real>) -> Adjoints<Self> {
        Operation::pull::<VARYING>(back, result)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update<const VARYING: u64>(self, way: Way, role: Role, in_registers: Option<Place<Unknown>>) {
        let target = Overwritten::<Real, F>::new(in_registers, self.target.place());
        let operand = Dual { value: *self.target.value, shadow: target.read(way) };
        let result = (self.operation)(operand).invoke_in::<VARYING>(way, role);
        target.write(result.shadow, way);
        *self.target.value = result.value;
    }
}

/// The shadow of a value of the kind `K` that an operation replaces.
pub(super) struct Overwritten<K, T> {
    place: Place<T>,
    is_in_registers: bool,
    _kind: Tag<K>,
}

impl<K: Kind, T> Overwritten<K, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(in_registers: Option<Place<Unknown>>, in_memory: Place<T>) -> Self {
        let place = if let Some(place) = in_registers { place.cast() } else { in_memory };
        Self { place, is_in_registers: in_registers.is_some(), _kind: Tag }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(super) fn read(&self, way: Way) -> Shadow<T> {
        let shadow = self.place.with_access(Access::Peek).load();
        if !self.is_in_registers {
            take::<K, T>(&shadow, way);
        }
        shadow
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(super) fn write(self, shadow: Shadow<T>, way: Way) {
        match self.is_in_registers {
            true => self.place.write(shadow),
            false => deposit::<K, T>(self.place, shadow, way),
        }
    }
}
