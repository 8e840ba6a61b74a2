//! Trait objects as arguments: their tangents, steps and clones.

use crate::panic_message;
use autodiff_runtime::AnyTangent;
use autodiff_runtime::check::derivatives;
use autodiff_runtime::prelude::*;

#[differentiable]
trait Layer {
    fn apply(&self, x: f64) -> f64;
    #[no_derivative]
    fn boxed(&self) -> Box<dyn Layer>;
}

impl Clone for Box<dyn Layer> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

#[derive(Clone, Differentiable)]
struct Affine(Vec<f64>);

/// It has no size, so it needs no derive.
#[derive(Clone)]
struct Square;

#[derive(Clone)]
struct Underived(f64);

#[differentiable]
impl Layer for Affine {
    fn apply(&self, x: f64) -> f64 {
        self.0[0] * x + self.0[1]
    }
    #[no_derivative]
    fn boxed(&self) -> Box<dyn Layer> {
        Box::new(self.clone())
    }
}

#[differentiable]
impl Layer for Square {
    fn apply(&self, x: f64) -> f64 {
        x * x
    }
    #[no_derivative]
    fn boxed(&self) -> Box<dyn Layer> {
        Box::new(Self)
    }
}

#[differentiable]
impl Layer for Underived {
    fn apply(&self, x: f64) -> f64 {
        self.0 * x
    }
    #[no_derivative]
    fn boxed(&self) -> Box<dyn Layer> {
        Box::new(self.clone())
    }
}

#[derive(Clone, Differentiable)]
struct Stack(Vec<Box<dyn Layer>>);

#[differentiable]
fn run(stack: &Stack, mut x: f64) -> f64 {
    for layer in &stack.0 {
        x = layer.apply(x);
    }
    x
}

/// (2x + 1)²
fn stack() -> Stack {
    Stack(vec![Box::new(Affine(vec![2.0, 1.0])), Box::new(Square)])
}

#[test]
fn an_object_has_the_tangent_of_its_contents() {
    let (layers, x) = gradient!(run, &stack(), 3.0);
    assert_eq!(layers.0, [AnyTangent::new(AffineTangent(vec![42.0, 14.0])), AnyTangent::new(NoTangent)]);
    assert_eq!(x, 28.0);
    derivatives!(run, &stack(), 3.0).unwrap();
}

#[test]
fn an_object_moves() {
    let mut stack = stack();
    let mut step = stack.zero_tangent();
    step.copy_from_flat(&[1.0, -1.0]);
    stack.move_by(&step);
    assert_eq!(run(&stack, 2.0), 36.0);
}

#[test]
fn an_object_is_cloned() {
    assert_eq!(gradient!(|stack: &Stack| run(&stack.clone(), 3.0), &stack()).to_flat(), [42.0, 14.0]);
}

#[test]
fn contents_that_are_not_differentiable_are_refused() {
    let message = panic_message(|| gradient!(run, &Stack(vec![Box::new(Underived(2.0))]), 3.0));
    assert!(message.contains("Layer") && message.contains("not known to be `Differentiable`"), "{message}");
}

#[test]
fn an_object_of_a_marked_subtrait_has_a_tangent() {
    #[differentiable(dyn)]
    trait Weighted: Layer {
        fn weight(&self) -> f64;
    }
    #[differentiable]
    impl Weighted for Affine {
        fn weight(&self) -> f64 {
            self.0[0]
        }
    }
    let layer: &dyn Weighted = &Affine(vec![2.0, 1.0]);
    assert_eq!(
        gradient!(|layer: &dyn Weighted| layer.weight() * layer.apply(3.0), layer).to_flat(),
        [13.0, 2.0]
    );
}
