//! Values of every kind as the arguments and results of operators.

use crate::panic_message;
use autodiff_runtime::check::derivatives;
use autodiff_runtime::prelude::*;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

#[differentiable]
fn identity<T>(value: T) -> T {
    value
}

/// The derivative of the identity is the identity, so each mode must return the tangent that it is given.
#[track_caller]
fn passes_through<T: Differentiable>(make: impl Fn() -> T, floats: u32) {
    let mut tangent = make().zero_tangent();
    tangent.copy_from_flat(&(1..=floats).map(f64::from).collect::<Vec<_>>());
    assert_eq!(jvp!(identity, make() => tangent.clone()).1, tangent);
    assert_eq!(vjp!(identity, make()).1(tangent.clone()), tangent);
}

#[derive(Clone, Differentiable)]
enum Mixed {
    Empty,
    Packed(u8, f32, bool, f64, #[no_derivative] f64, u16, Vec<f32>),
    Nested { left: Box<Mixed>, right: Option<Box<Mixed>> },
}

fn packed() -> Mixed {
    Mixed::Packed(1, 2.0, true, 3.0, 4.0, 5, vec![6.0, 7.0])
}

#[test]
fn std_types_pass_through() {
    passes_through(|| (1.0_f32, 7_u8, [2.0, 3.0], "text"), 3);
    passes_through(|| vec![vec![1.0], vec![], vec![2.0, 3.0]], 3);
    passes_through(|| (&[1.0, 2.0][..], 3.0, &[4.0_f32], vec![5.0_f32].into_boxed_slice()), 5);
    passes_through(|| (Rc::new(vec![1.0]), Arc::<[f64]>::from([2.0, 3.0]), Box::new(Box::new(4.0))), 4);
    passes_through(|| [Ok(Some(1.0)), Ok(None), Err((2.0_f32, String::new()))], 2);
    passes_through(|| (vec![1_usize, 2], vec![(); 3], 0..3, 1.0), 1);
}

#[test]
fn derived_types_pass_through() {
    #[derive(Differentiable)]
    #[repr(align(32))]
    struct Aligned<T>(u8, VecDeque<T>, HashMap<u8, T>, f32);

    passes_through(|| vec![Mixed::Empty, packed()], 4);
    passes_through(|| Mixed::Nested { left: Box::new(packed()), right: Some(Box::new(packed())) }, 8);
    passes_through(|| vec![Aligned(0, VecDeque::from([1.0, 2.0]), HashMap::from([(1, 3.0)]), 4.0)], 4);
}

#[test]
fn patterns_find_the_fields_of_a_variant() {
    #[differentiable]
    fn product(mixed: &Mixed) -> f64 {
        match mixed {
            Mixed::Empty => 1.0,
            Mixed::Packed(_, a, _, b, constant, _, rest) => *a as f64 * b * constant * rest[1] as f64,
            Mixed::Nested { left, .. } => product(left),
        }
    }
    assert_eq!(gradient!(product, &packed()).to_flat(), [84.0, 56.0, 0.0, 24.0]);
    derivatives!(product, &Mixed::Nested { left: Box::new(packed()), right: None }).unwrap();
}

#[test]
fn a_mutable_argument_with_no_floats_can_be_given_some() {
    #[differentiable]
    fn remember(last: &mut Option<f64>, x: f64) -> f64 {
        *last = Some(x * x);
        if let Some(kept) = last { *kept } else { 0.0 }
    }
    assert_eq!(gradient!(remember, &mut None, 3.0), (None, 6.0));
    assert_eq!(jvp!(remember, &mut None, 3.0 => 1.0), (9.0, 6.0));
}

#[test]
fn a_direction_or_cotangent_of_another_shape_is_refused() {
    assert_eq!(
        panic_message(|| jvp!(identity, vec![1.0, 2.0] => vec![1.0])),
        "the direction has the wrong shape: expected length 2, found length 1"
    );
    assert_eq!(
        panic_message(|| vjp!(identity, Some(1.0)).1(None)),
        "the cotangent has the wrong shape: expected `Some`, found `None`"
    );
}
