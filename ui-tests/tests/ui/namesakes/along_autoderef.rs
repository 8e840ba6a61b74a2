use autodiff_runtime::prelude::*;
use std::rc::Rc;

#[derive(Differentiable)]
struct Spring(f64);

#[differentiable]
impl Spring {
    fn force(&self) -> f64 {
        self.0
    }

    fn release(&mut self) -> f64 {
        std::mem::replace(&mut self.0, 0.0)
    }
}

mod worn {
    pub trait Worn {
        fn force(&mut self) -> f64 {
            0.0
        }

        fn release(&self) -> f64 {
            0.0
        }
    }
    impl Worn for super::Spring {}

    pub trait Backwards {
        fn first(&self) -> Option<&f64>;
    }
    impl Backwards for Vec<f64> {
        fn first(&self) -> Option<&f64> {
            self.last()
        }
    }

    pub trait FromOne: Iterator + Sized {
        fn nth(mut self, n: usize) -> Option<Self::Item> {
            Iterator::nth(&mut self, n - 1)
        }
    }
    impl<I: Iterator> FromOne for I {}
}
use worn::*;

#[differentiable]
fn through_a_borrow(spring: &mut Spring) -> f64 {
    spring.force()
}

#[differentiable]
fn shared_before_exclusive(mut spring: Spring) -> f64 {
    spring.release()
}

#[differentiable]
fn inside_a_pointer(values: &Rc<Vec<f64>>) -> f64 {
    *values.first().unwrap()
}

#[differentiable]
fn of_an_iterator(values: &[f64]) -> f64 {
    *values.iter().nth(1).unwrap()
}

fn main() {}
