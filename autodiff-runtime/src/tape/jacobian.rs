//! A float whose partial derivatives with respect to any number of others are known.

use super::nodes::operation;
use crate::real::{Curvature, Point};

/// The slot of a float that has these `partials` toward these `sources`, or `None` if one of them is NaN.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn row(sources: &[usize], partials: &[f64]) -> Option<u32> {
    let (mut sum, mut weight) = (0, 0.0);
    for (&source, &partial) in sources.iter().zip(partials) {
        if source == 0 || partial == 0.0 {
            continue;
        }
        if partial.is_nan() {
            return None;
        }
        (sum, weight) = match sum {
            0 => (source as u32, partial),
            _ => (linear([sum, source as u32], [weight, partial]), 1.0),
        };
    }
    Some(if sum == 0 || weight == 1.0 { sum } else { linear([sum, 0], [weight, 0.0]) })
}

/// No trace is being recorded, so nothing asks for the point.
#[cfg_attr(not(debug_assertions), inline(always))]
fn linear(sources: [u32; 2], [p, q]: [f64; 2]) -> u32 {
    operation(sources, Point { x: 0.0, y: 0.0, z: 0.0, p, q }, &Curvature::Zero)
}
