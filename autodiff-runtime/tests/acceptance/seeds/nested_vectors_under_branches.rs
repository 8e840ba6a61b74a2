//! Nested vectors are joined under nested branches, and only some of the parameters vary.

use autodiff_runtime::prelude::*;

#[differentiable]
fn gather(x: f32, y: f32, flag: bool) -> Vec<f32> {
    let empty: Vec<Vec<f32>> = Vec::new();
    let one = if flag { [empty, vec![vec![x]]].concat() } else { [empty, vec![vec![2.0 * x]]].concat() };
    let two = if flag {
        if y > 0.0 { [one, vec![vec![y]]].concat() } else { [one, vec![vec![-y]]].concat() }
    } else {
        [vec![vec![y * y]], one].concat()
    };
    [two[0].clone(), vec![two[1][0]]].concat()
}

#[test]
fn has_its_derivatives() {
    let (value, pullback) = vjp!(|x: f32, y: f32| gather(x, y, true), 3.0, 4.0);
    assert_eq!(value, [3.0, 4.0]);
    assert_eq!(pullback(vec![1.0, 1.0]), (1.0, 1.0));
    assert_eq!(pullback(vec![5.0, 7.0]), (5.0, 7.0));

    let (value, pullback) = vjp!(|y: f32| gather(3.0, y, false), 4.0);
    assert_eq!(value, [16.0, 6.0]);
    assert_eq!(pullback(vec![1.0, 100.0]), 8.0);

    assert_eq!(jvp!(gather, 3.0 => 1.0, -4.0 => 2.0, true), (vec![3.0, 4.0], vec![1.0, -2.0]));
}
