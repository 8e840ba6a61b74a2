//! Trait methods with their own `wrt`, associated types and a conditional impl: the first stage's input is not differentiable.

use autodiff_runtime::prelude::*;

#[differentiable]
trait Module: Differentiable {
    type Input;
    type Output: Differentiable;

    #[differentiable(wrt(self))]
    fn call(&self, input: Self::Input) -> Self::Output;
}

#[differentiable]
trait Layer: Module<Input: Differentiable> {
    fn call_layer(&self, input: Self::Input) -> Self::Output;
}

#[derive(Differentiable)]
struct Sequential<A, B> {
    first: A,
    second: B,
}

#[differentiable]
impl<A: Module, B: Layer<Input = A::Output>> Module for Sequential<A, B> {
    type Input = A::Input;
    type Output = B::Output;

    #[differentiable(wrt(self))]
    fn call(&self, input: A::Input) -> B::Output {
        self.second.call_layer(self.first.call(input))
    }
}

#[differentiable]
impl<A: Layer, B: Layer<Input = A::Output>> Layer for Sequential<A, B> {
    fn call_layer(&self, input: A::Input) -> B::Output {
        self.second.call_layer(self.first.call_layer(input))
    }
}

struct Token(usize);

#[derive(Differentiable)]
struct Embedding {
    table: Vec<f64>,
}

#[differentiable]
impl Module for Embedding {
    type Input = Token;
    type Output = f64;

    #[differentiable(wrt(self))]
    fn call(&self, input: Token) -> f64 {
        self.table[input.0]
    }
}

#[derive(Differentiable)]
struct Scale {
    factor: f64,
}

#[differentiable]
impl Module for Scale {
    type Input = f64;
    type Output = f64;

    #[differentiable(wrt(self))]
    fn call(&self, input: f64) -> f64 {
        self.factor * input
    }
}

#[differentiable]
impl Layer for Scale {
    fn call_layer(&self, input: f64) -> f64 {
        self.factor * input
    }
}

type Model = Sequential<Embedding, Sequential<Scale, Scale>>;

#[test]
fn has_its_derivatives() {
    let model: Model = Sequential {
        first: Embedding { table: vec![2.0, 3.0] },
        second: Sequential { first: Scale { factor: 5.0 }, second: Scale { factor: 7.0 } },
    };
    let (value, g) = value_and_gradient!(|m: &Model| m.call(Token(1)), &model);
    assert_eq!(value, 105.0);
    assert_eq!(g.first.table, [0.0, 35.0]);
    assert_eq!((g.second.first.factor, g.second.second.factor), (21.0, 15.0));
    assert_eq!(gradient!(|x: f64| model.second.call_layer(x), 1.0), 35.0);
}
