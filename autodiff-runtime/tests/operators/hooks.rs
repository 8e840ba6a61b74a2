//! `with_derivative`.

use super::{assert_panics, rows};
use autodiff_runtime::prelude::*;
use std::cell::RefCell;
use std::rc::Rc;

#[differentiable]
fn clipped(x: f64, limit: u8) -> f64 {
    let t = x * x;
    10.0 * with_derivative(t, |t| t.clamp(-f64::from(limit), limit.into()))
}

#[test]
fn a_hook_sees_the_cotangent_or_the_tangent() {
    assert_eq!(clipped(3.0, 2), 90.0);
    assert_eq!(value_and_gradient!(clipped, 3.0, 2), (90.0, 2.0 * 6.0));
    assert_eq!(jvp!(clipped, 3.0 => 1.0, 2).1, 10.0 * 2.0);
}

#[differentiable]
fn reversed(x: f64, strength: f64) -> f64 {
    strength * with_derivative(x, |tangent| -strength * tangent)
}

#[test]
fn a_hook_may_read_what_varies() {
    assert_eq!(gradient!(reversed, 1.0, 2.0), (-4.0, 1.0));
}

fn normalised(mut tangent: Vec<f64>) -> Vec<f64> {
    tangent.scale_by(1.0 / tangent.inner_product(&tangent).sqrt());
    tangent
}

#[differentiable]
fn steered(x: &[f64]) -> f64 {
    let (unit, reversed) = (
        with_derivative(x, normalised),
        with_derivative(x.to_vec(), |mut tangent| {
            tangent.scale_by(-1.0);
            tangent
        }),
    );
    let halve = |tangent: f64| tangent / 2.0;
    4.0 * unit[1] + reversed[0] + with_derivative(x[2], halve)
}

#[test]
fn hooks_are_plain_code_on_any_tangent() {
    assert_eq!(gradient!(steered, &[1.0; 3]), [-1.0, 1.0, 0.5]);
}

#[test]
fn a_hook_runs_once_in_each_pullback_even_for_a_zero() {
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = Rc::clone(&seen);
    let (_, pullback) = vjp!(
        |x: f64| {
            3.0 * with_derivative(x, move |tangent| {
                log.borrow_mut().push(tangent);
                tangent
            })
        },
        1.0
    );
    assert_eq!((pullback(2.0), pullback(0.0)), (6.0, 0.0));
    assert_eq!(*seen.borrow(), [6.0, 0.0]);
}

#[test]
fn a_jacobian_has_each_rows_gradient_whatever_its_shape() {
    assert_eq!(
        rows(jacobian!(|x: f64| [clipped(x, 2), 0.1 * clipped(x, 2), x], 3.0)),
        [[12.0], [6.0], [1.0]]
    );
    assert_eq!(rows(jacobian!(|x: f64| vec![clipped(x, 2), 0.1 * clipped(x, 2)], 3.0)), [[12.0], [6.0]]);
}

#[test]
fn misuse_panics() {
    assert_panics("`with_derivative` has no second derivative", || hessian!(clipped, 3.0, 2));
    assert_panics("length 3", || gradient!(|x: &[f64]| with_derivative(x, |_| vec![0.0; 3])[0], &[1.0]));
}
