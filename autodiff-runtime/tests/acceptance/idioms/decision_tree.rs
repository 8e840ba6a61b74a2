//! Log loss of a soft decision tree, built and evaluated recursively.

use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
enum Tree {
    Leaf(f64),
    Split(usize, f64, Box<[Tree; 2]>),
}

#[differentiable]
fn grow(values: &mut std::slice::Iter<f64>, depth: usize) -> Option<Tree> {
    let value = *values.next()?;
    if depth == 0 {
        return Some(Tree::Leaf(value));
    }
    let children = [grow(values, depth - 1)?, grow(values, depth - 1)?];
    Some(Tree::Split(depth % 2, value, Box::new(children)))
}

#[differentiable]
fn logistic(sharpness: f64) -> impl Fn(f64) -> f64 {
    move |x| (1.0 + (-sharpness * x).exp()).recip()
}

#[differentiable]
fn predict(tree: &Tree, x: &[f64], gate: &impl Fn(f64) -> f64) -> f64 {
    match tree {
        Tree::Leaf(score) => *score,
        Tree::Split(feature, threshold, children) => {
            let right = gate(x[*feature] - threshold);
            children.iter().zip([1.0 - right, right]).map(|(child, w)| w * predict(child, x, gate)).sum()
        }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut values = p.iter();
    let tree = grow(&mut values, 2).expect("too few parameters");
    let gate = logistic(values.next().copied().unwrap_or(1.0));
    let samples: [([f64; 2], f64); 3] = [([0.9, -0.4], 1.0), ([-0.6, 0.2], -1.0), ([0.1, 1.3], 1.0)];
    samples.iter().map(|(x, label)| (-label * predict(&tree, x, &gate)).exp().ln_1p()).sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.3, -0.5, 1.2, -0.8, 0.9, 0.4, -1.1, 2.0]);
}
