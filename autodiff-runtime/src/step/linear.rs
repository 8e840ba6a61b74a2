//! The chain rule for a function of several floats that have slots, whose slopes have been worked out.

use super::invocation::Invocation;
use super::kind::{Adjoint, IfFloat, Slots};
use super::{Back, Way};
use crate::Differentiable;
use crate::real::{Curvature, scale};
use crate::shadow::{Dual, Shadow, chain};

/// `value`, which is constant unless it is a float. `FROM` has a bit for each operand of the call that the
/// `operands` may have been read from.
///
/// It has no curvature, so in a trace it may only pass on a shadow that has.
pub struct Linear<T, const N: usize, const FROM: u64 = { u64::MAX }> {
    pub value: T,
    pub operands: [Shadow<f64>; N],
    pub slopes: [f64; N],
}

impl<T, const N: usize, const FROM: u64> Linear<T, N, FROM> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant(value: T) -> Self {
        Self { value, operands: [Shadow::zero(); N], slopes: [0.0; N] }
    }

    /// `value`, with the derivatives that this shadow has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn passing(value: T, shadow: Shadow<f64>) -> Self {
        let mut same = Self::constant(value);
        (same.operands[0], same.slopes[0]) = (shadow, 1.0);
        same
    }
}

impl<T: Differentiable, const N: usize, const FROM: u64> Invocation for Linear<T, N, FROM> {
    type Out = T;
    type Operands = Slots;
    type Outcome = IfFloat<T>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<T> {
        let Self { value, operands, slopes } = self;
        if const { VARYING & FROM == 0 || !T::__LAYOUT.is_float() } {
            return Dual::constant(value);
        }
        let shadow = match way {
            Way::Dynamic | Way::Traced(_) => chain(operands, [0.0; 3], || slopes, &Curvature::Zero),
            Way::Forward => {
                let mut tangent = -0.0;
                for i in 0..N {
                    tangent += scale(operands[i].tangent(), slopes[i]);
                }
                Shadow::from_any_tangent(tangent)
            }
            Way::Reverse(cursor) => {
                let mut any = 0;
                cursor.mark();
                for operand in &operands {
                    cursor.push(operand.slot());
                    any |= operand.slot();
                }
                for &slope in &slopes {
                    cursor.push(slope);
                }
                Shadow::in_registers(any)
            }
        };
        Dual { value, shadow }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<IfFloat<T>>) {
        if const { VARYING & FROM != 0 && T::__LAYOUT.is_float() } {
            let slopes: [f64; N] = back.pop();
            let (slots, cells) = back.pop_slots(N);
            for i in 0..N {
                cells.add(u32::from_ne_bytes(slots[i]), back.times(result.get(0), slopes[i]));
            }
        }
    }
}
