//! The chain rule for one operation on floats, in whichever mode is running.

use super::Shadow;
use crate::real::{Curvature, Point, scale};
use crate::tape::{is_recording, operation};

/// The shadow of a float `R` computed from `N` floats `F`. `partials` is not called if all are constant.
///
/// `[x, y, z]` are as in a `Point`. Only a trace reads them, or the `curvature`.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn chain<F, R, const N: usize>(
    operands: [Shadow<F>; N],
    [x, y, z]: [f64; 3],
    partials: impl FnOnce() -> [f64; N],
    curvature: &'static Curvature,
) -> Shadow<R> {
    if !is_recording() {
        let tangents = operands.map(|operand| operand.tangent());
        if tangents.iter().all(|&tangent| tangent == 0.0) {
            return Shadow::zero();
        }
        let partials = partials();
        return Shadow::from_tangent((0..N).fold(-0.0, |sum, i| sum + scale(tangents[i], partials[i])));
    }
    let slots = operands.map(|operand| operand.slot());
    if slots.iter().all(|&slot| slot == 0) {
        return Shadow::zero();
    }
    let partials = partials();
    let (second, q) = if N == 1 { (0, 0.0) } else { (slots[1], partials[1]) };
    let mut sum = operation([slots[0], second], Point { x, y, z, p: partials[0], q }, curvature);
    for i in 2..N {
        sum = operation([sum, slots[i]], Point { x, y, z, p: 1.0, q: partials[i] }, &Curvature::Zero);
    }
    Shadow::from_slot(sum)
}
