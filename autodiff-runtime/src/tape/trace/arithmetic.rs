//! The loops of the [sweeps](super::sweeps) over a run of nodes. If they are `CAREFUL`, a zero wins over an infinity.

use crate::real::{Curve, times};
use crate::tape::nodes::{Bend, Node};
use std::array::from_fn;

#[cfg_attr(not(debug_assertions), inline(always))]
fn sum<const W: usize>(a: [f64; W], b: [f64; W]) -> [f64; W] {
    from_fn(|i| a[i] + b[i])
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn scaled<const W: usize, const CAREFUL: bool>(vector: [f64; W], weight: f64) -> [f64; W] {
    from_fn(|i| times::<CAREFUL>(vector[i], weight))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn combined<const W: usize, const CAREFUL: bool>([a, b]: [[f64; W]; 2], [p, q]: [f64; 2]) -> [f64; W] {
    sum(scaled::<W, CAREFUL>(a, p), scaled::<W, CAREFUL>(b, q))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn of_sources<const W: usize>(node: &Node, values: &[[f64; W]]) -> [[f64; W]; 2] {
    [values[node.sources[0] as usize], values[node.sources[1] as usize]]
}

/// The changes of the partials of a node that is not linear, along the `tangents`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn bends<const W: usize, const CAREFUL: bool>(
    node: &Node,
    curves: &[Curve],
    tangents: &[[f64; W]],
) -> [[f64; W]; 2] {
    let [x, y] = of_sources(node, tangents);
    let Some(curve) = node.bend.among(curves) else { return [y, x] };
    // Each tangent meets the factors in turn, since their product may be out of range.
    let term = |tangent, [a, b]: [f64; 2]| scaled::<W, CAREFUL>(scaled::<W, CAREFUL>(tangent, a), b);
    let [xx, xy, yy] = curve.curvature.factors(&curve.point);
    match node.sources {
        [_, 0] => [term(x, xx), [0.0; W]],
        [0, _] => [[0.0; W], term(y, yy)],
        _ => [sum(term(x, xx), term(y, xy)), sum(term(x, xy), term(y, yy))],
    }
}

pub(super) fn push_forward<const W: usize, const CAREFUL: bool>(nodes: &[Node], tangents: &mut [[f64; W]]) {
    for node in nodes {
        let tangent = combined::<W, CAREFUL>(of_sources(node, tangents), node.partials);
        let target = &mut tangents[node.target as usize];
        *target = if node.bend == Bend::CONTINUED { sum(*target, tangent) } else { tangent };
    }
}

pub(super) fn pull_back<const W: usize, const CAREFUL: bool>(nodes: &[Node], adjoints: &mut [[f64; W]]) {
    for node in nodes.iter().rev() {
        let adjoint = adjoints[node.target as usize];
        if node.bend != Bend::CONTINUED {
            adjoints[node.target as usize] = [0.0; W];
        }
        for i in 0..2 {
            if node.sources[i] != 0 {
                let total = &mut adjoints[node.sources[i] as usize];
                *total = sum(*total, scaled::<W, CAREFUL>(adjoint, node.partials[i]));
            }
        }
    }
}

pub(super) fn push_forward_along<const W: usize, const CAREFUL: bool>(
    nodes: &[Node],
    curves: &[Curve],
    tangents: &[[f64; W]],
    vector: &[[f64; 1]],
    changes: &mut [[f64; W]],
) {
    for node in nodes {
        let mut change = combined::<W, CAREFUL>(of_sources(node, changes), node.partials);
        if node.bend != Bend::NONE {
            let [[x], [y]] = of_sources(node, vector);
            change = sum(change, combined::<W, CAREFUL>(bends::<W, CAREFUL>(node, curves, tangents), [x, y]));
        }
        changes[node.target as usize] = change;
    }
}

pub(super) fn pull_back_along<const W: usize, const CAREFUL: bool>(
    nodes: &[Node],
    curves: &[Curve],
    tangents: &[[f64; W]],
    adjoints: &mut [[f64; 1]],
    changes: &mut [[f64; W]],
) {
    // One test of a slot then serves all three.
    let (tangents, changes) = (&tangents[..adjoints.len()], &mut changes[..adjoints.len()]);
    for node in nodes.iter().rev() {
        let ([adjoint], change) = (adjoints[node.target as usize], changes[node.target as usize]);
        let mut shares: [_; 2] = from_fn(|i| scaled::<W, CAREFUL>(change, node.partials[i]));
        if node.bend != Bend::NONE {
            let bends = bends::<W, CAREFUL>(node, curves, tangents);
            shares = from_fn(|i| sum(shares[i], scaled::<W, CAREFUL>(bends[i], adjoint)));
        }
        for (i, &share) in shares.iter().enumerate() {
            if let source @ 1.. = node.sources[i] as usize {
                adjoints[source][0] += times::<CAREFUL>(adjoint, node.partials[i]);
                changes[source] = sum(changes[source], share);
            }
        }
    }
}
