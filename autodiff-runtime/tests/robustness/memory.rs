//! A thread keeps one workspace between derivatives. It must neither grow nor stay large for ever.

use crate::heap::{allocations, live_bytes, peak_bytes};
use autodiff_runtime::prelude::*;
use std::collections::BTreeMap;

fn double(x: f64) -> f64 {
    2.0 * x
}

#[derivative(of = double)]
fn double_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    let slope = Box::new(2.0);
    (double(x), move |v| v * *slope)
}

/// `2 Σ xᵢ²`, by way of every kind of storage: the tape, heap shadows, a map's table and a rule's closure.
#[differentiable]
fn twice_the_squares(x: &[f64]) -> f64 {
    let squares: Vec<Box<f64>> = x.iter().map(|v| Box::new(v * v)).collect();
    let mut totals = BTreeMap::new();
    totals.insert(0, 0.0);
    for square in &squares {
        *totals.get_mut(&0).unwrap() += **square;
    }
    double(totals[&0])
}

#[differentiable]
fn rotations(x: f64, count: usize) -> f64 {
    let mut y = x;
    for _ in 0..count {
        y = -y;
    }
    y
}

#[test]
fn a_hundred_thousand_gradients_do_not_grow_memory() {
    let gradient = || assert_eq!(gradient!(twice_the_squares, &[1.0, 3.0]), [4.0, 12.0]);
    (0..10).for_each(|_| gradient());
    let settled = live_bytes();
    (0..100_000).for_each(|_| gradient());
    assert_eq!(live_bytes(), settled);
}

#[test]
fn directions_and_pullbacks_do_not_grow_memory() {
    let both = || {
        assert_eq!(jvp!(twice_the_squares, &[1.0, 3.0] => vec![1.0, 1.0]), (20.0, 16.0));
        let (_, first) = vjp!(twice_the_squares, &[1.0, 3.0]);
        let (_, second) = vjp!(twice_the_squares, &[2.0]);
        assert_eq!((first(1.0), second(1.0)), (vec![4.0, 12.0], vec![8.0]));
    };
    (0..10).for_each(|_| both());
    let settled = live_bytes();
    (0..1000).for_each(|_| both());
    assert_eq!(live_bytes(), settled);
}

#[test]
fn one_huge_gradient_does_not_pin_its_workspace() {
    let small = || assert_eq!(gradient!(rotations, 1.0, 3), -1.0);
    small();
    let before = live_bytes();
    let huge = vec![0.5; 3 << 20];
    assert_eq!(gradient!(|x: &[f64]| x[0] * x[1], &huge)[..3], [0.5, 0.5, 0.0]);
    drop(huge);
    assert!(live_bytes() - before > 16 << 20, "the workspace is kept at first, for the next of its size");
    (0..10).for_each(|_| small());
    assert!(live_bytes() - before < 1 << 16, "{} bytes are still held", live_bytes() - before);
}

#[derive(Differentiable)]
struct Model {
    weights: Vec<Vec<f64>>,
    bias: f64,
}

#[differentiable]
fn predict(model: &Model, x: &[f64]) -> f64 {
    let rows = model.weights.iter().map(|row| row.iter().zip(x).map(|(w, x)| w * x).sum::<f64>());
    rows.map(|sum| sum * model.bias).sum()
}

#[test]
fn a_gradient_into_buffers_allocates_nothing_once_warm() {
    let (model, x) = (Model { weights: vec![vec![2.0; 50]; 3], bias: 0.5 }, vec![3.0; 50]);
    let (mut of_model, mut of_x) = (model.zero_tangent(), x.zero_tangent());
    let mut gradient = || gradient!(predict, &model => &mut of_model, &x => &mut of_x);
    (0..3).for_each(|_| gradient());
    assert_eq!(allocations(gradient), 0);
    assert_eq!(
        (of_model, of_x),
        (ModelTangent { weights: vec![vec![1.5; 50]; 3], bias: 900.0 }, vec![3.0; 50])
    );
}

/// Each step makes heap shadows, as well as nodes.
#[differentiable]
fn flips(x: f64, steps: usize) -> f64 {
    *checkpoint_loop(steps, vec![Box::new(x); 8], &(), |_, boxes, _| {
        boxes.iter().map(|x| Box::new(-**x)).collect()
    })[0]
}

#[test]
fn a_checkpointed_loop_holds_memory_as_the_root_of_its_length() {
    let peak = |steps| {
        let measure = move || peak_bytes(|| assert_eq!(gradient!(flips, 1.0, steps), 1.0));
        std::thread::spawn(measure).join().unwrap()
    };
    // The first derivative of a program also builds the table of rules.
    let [_, short, long] = [2, 1000, 16_000].map(peak);
    assert!(long < 5 * short, "16 times the steps take {long} bytes, against {short}");
}

#[test]
fn tangents_are_updated_without_allocating() {
    let map = std::collections::HashMap::from([("a", vec![1.0]), ("b", vec![2.0])]);
    let mut tangent = (map, Some([3.0_f32]), autodiff_runtime::AnyTangent::new(vec![4.0]));
    let other = tangent.clone();
    assert_eq!(allocations(|| tangent.zip3_assign(&other, &other, |x, y, z| x + y * z)), 0);
    assert_eq!(tangent.to_flat(), [2.0, 6.0, 12.0, 20.0]);
}
