use autodiff_runtime::prelude::*;

#[differentiable]
fn conditional(x: f64) -> f64 {
    macro_rules! square_if {
        ($condition:tt, $y:ident) => {
            #[cfg $condition]
            let $y = $y * $y;
        };
    }
    square_if!((windows), x);
    x
}

#[differentiable]
fn destructured(x: f64) -> f64 {
    let (mut a, mut b) = (x, x);
    macro_rules! pair {
        () => {
            (a, b)
        };
    }
    pair!() = (a * b, a + b);
    a * b
}

macro_rules! doubled {
    () => {
        2.0 * square!()
    };
}

#[differentiable]
fn called_back(x: f64) -> f64 {
    macro_rules! square {
        () => {
            x * x
        };
    }
    doubled!()
}

fn main() {}
