//! `checkpoint` and `checkpoint_loop`. Their memory is tested with the rest, in `robustness`.

use super::{assert_near, assert_panics, differences, second_differences};
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::collections::BTreeMap;

#[derive(Clone, Differentiable)]
struct Body {
    position: f64,
    velocity: f64,
}

#[derive(Clone, Differentiable)]
struct Forces {
    stiffness: Vec<f64>,
    named: BTreeMap<u8, f64>,
}

#[differentiable]
fn advance(i: usize, mut bodies: Vec<Body>, forces: &Forces) -> Vec<Body> {
    for (body, stiffness) in bodies.iter_mut().zip(&forces.stiffness) {
        let push = forces.named[&0] * (0.1 * i as f64).cos() - stiffness * body.position.sin();
        body.velocity += 0.01 * push;
        body.position += 0.01 * body.velocity;
    }
    bodies
}

#[differentiable]
fn simulate(p: &[f64], steps: usize) -> f64 {
    let forces = Forces { stiffness: p[..2].to_vec(), named: BTreeMap::from([(0, p[2])]) };
    let bodies = vec![Body { position: p[3], velocity: 0.0 }, Body { position: 0.5, velocity: p[0] }];
    let mut end = checkpoint_loop(steps, bodies, &forces, advance);
    end[0].position *= p[1];
    end[0].position * end[1].velocity
}

const POINT: [f64; 4] = [0.9, 1.4, 0.3, -0.6];

#[test]
fn a_loop_of_any_length_agrees_with_differences() {
    for steps in [0, 1, 2, 63, 64, 65, 150] {
        let (value, gradient) = value_and_gradient!(simulate, &POINT, steps);
        assert_eq!(value, simulate(&POINT, steps));
        assert_near(&gradient, &differences(&|p| vec![simulate(p, steps)], &POINT), 1e-9);
    }
}

#[test]
fn every_operator_sees_through_it() {
    let want = differences(&|p| vec![simulate(p, 70)], &POINT);
    assert_near(&[jvp!(simulate, &POINT => vec![1.0; 4], 70).1], &[want.iter().sum()], 1e-9);
    assert_near(jacobian!(simulate, &POINT, 70).as_slice(), &want, 1e-9);
    assert_near(jacobian!(|p: &[f64]| vec![simulate(p, 70)], &POINT).as_slice(), &want, 1e-9);
    assert_near(
        hessian!(simulate, &POINT, 70).as_slice(),
        &second_differences(|p| simulate(p, 70), &POINT),
        1e-7,
    );
    let (_, pullback) = vjp!(simulate, &POINT, 70);
    assert_eq!(pullback(0.0), [0.0; 4]);
    (0..2).for_each(|_| assert_near(&pullback(1.0), &want, 1e-9));
}

#[differentiable]
fn nested(x: &[f64], depth: usize) -> Vec<f64> {
    if depth == 0 {
        return x.iter().zip(x.iter().rev()).map(|(a, b)| a.sin() + 0.5 * b).collect();
    }
    let half = checkpoint(x, move |x| nested(x, depth - 1));
    checkpoint(&(half, x[0]), move |(half, first)| {
        let mut whole = nested(half, depth - 1);
        whole[1] *= first;
        whole
    })
}

#[test]
fn calls_nest() {
    let want = differences(&|x| vec![nested(x, 3)[1]], &POINT);
    assert_near(&gradient!(|x: &[f64]| nested(x, 3)[1], &POINT), &want, 1e-8);
}

#[test]
fn the_state_or_the_parameters_may_be_constant() {
    assert_eq!(gradient!(|x: f64| checkpoint_loop(3, x, &(), |_, x, _| 2.0 * x), 1.0), 8.0);
    assert_eq!(gradient!(|k: f32| checkpoint_loop(3, 1.0, &k, |_, x: f32, k| x * k), 2.0), 12.0);
    assert_eq!(gradient!(|x: f64| x * checkpoint(&3.0, |y: &f64| y * y), 1.0), 9.0);
}

thread_local! {
    static CALLS: Cell<u32> = const { Cell::new(0) };
}

fn count() -> u32 {
    CALLS.replace(CALLS.get() + 1)
}

#[test]
fn each_step_runs_twice() {
    let slope = gradient!(
        |x: f64| checkpoint_loop(1000, x, &(), |_, x, _| {
            count();
            -x
        }),
        1.0
    );
    assert_eq!((slope, CALLS.get()), (1.0, 2000));
}

#[test]
fn impure_code_panics() {
    let words = concat!("the checkpoint at ", file!());
    assert_panics(words, || gradient!(|x: f64| checkpoint(&x, |x| x + f64::from(count())), 1.0));
    assert_panics(words, || {
        gradient!(|x: f64| checkpoint_loop(99, x, &(), |_, x, _| x + f64::from(count())), 1.0)
    });
    assert_eq!(gradient!(|x: f64| checkpoint(&x, |x| x * x), 3.0), 6.0);
}

#[test]
fn a_varying_capture_panics() {
    assert_panics("captures a value that may vary", || {
        gradient!(|x: f64, k: f64| checkpoint(&x, move |x| k * x), 1.0, 2.0)
    });
}
