//! Forward and reverse mode through a property of an object behind a shared pointer, and through an override.

use autodiff_runtime::prelude::*;
use std::rc::Rc;

#[derive(Clone, Differentiable)]
struct Holder {
    float: f32,
}

#[differentiable]
impl Holder {
    fn float(&self) -> f32 {
        self.float
    }
    fn set_float(&mut self, value: f32) {
        self.float = value;
    }
}

#[differentiable]
trait Response {
    fn at(&self, x: f32) -> f32 {
        2.0 * x
    }
}

#[derive(Differentiable)]
struct Plain;

#[differentiable]
impl Response for Plain {}

#[differentiable]
impl Response for Holder {
    fn at(&self, x: f32) -> f32 {
        self.float() * x * x
    }
}

#[differentiable]
fn squared(object: Rc<Holder>) -> f32 {
    let alias = Rc::clone(&object);
    object.float() * alias.float
}

#[differentiable]
fn respond(x: f32, overridden: bool) -> f32 {
    let mut holder = Holder { float: 0.0 };
    holder.set_float(x);
    let object: Box<dyn Response> = if overridden { Box::new(holder) } else { Box::new(Plain) };
    object.at(x)
}

#[test]
fn has_its_derivatives() {
    let object = Rc::new(Holder { float: 3.0 });
    assert_eq!(jvp!(Holder::float, &*object => HolderTangent { float: 0.5 }), (3.0, 0.5));
    assert_eq!(jvp!(squared, object.clone() => HolderTangent { float: 1.0 }), (9.0, 6.0));
    assert_eq!(gradient!(squared, object).float, 6.0);
    assert_eq!(jvp!(respond, 2.0 => 1.0, true), (8.0, 12.0));
    assert_eq!(jvp!(respond, 2.0 => 1.0, false), (4.0, 2.0));
    assert_eq!(gradient!(respond, 2.0, true), 12.0);
}
