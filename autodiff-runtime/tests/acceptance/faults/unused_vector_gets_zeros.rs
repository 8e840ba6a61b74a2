//! Vectors that are joined and then not used get zero tangents of their own length, which `move_by` accepts.
use autodiff_runtime::prelude::*;

#[derive(Clone, Differentiable)]
struct Net {
    head: Vec<f64>,
    tail: Vec<f64>,
    bias: f64,
}

#[differentiable]
fn score(net: &Net) -> f64 {
    let mut joined = net.head.clone();
    joined.extend_from_slice(&net.tail);
    if net.bias > 0.0 { net.bias * net.bias } else { joined[2] * net.bias }
}

#[test]
fn has_its_derivatives() {
    let mut net = Net { head: vec![1.0, 2.0], tail: vec![4.0], bias: -3.0 };
    let g = gradient!(score, &net);
    assert_eq!((g.head, g.tail, g.bias), (vec![0.0, 0.0], vec![-3.0], 4.0));

    net.bias = 3.0;
    let g = gradient!(score, &net);
    net.move_by(&g);
    assert_eq!((g.head, g.tail, g.bias), (vec![0.0, 0.0], vec![0.0], 6.0));
    assert_eq!((net.head, net.tail, net.bias), (vec![1.0, 2.0], vec![4.0], 9.0));
}
