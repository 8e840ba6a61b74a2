use autodiff_runtime::prelude::*;

#[derive(Clone, Debug, PartialEq, Differentiable)]
struct Inner {
    value: f64,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct FieldHasAnotherTangent {
    inner: Inner,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
#[tangent(Self, name = Step)]
struct Named {
    value: f64,
}

fn main() {}
