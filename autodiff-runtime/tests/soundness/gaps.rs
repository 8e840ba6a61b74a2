//! The checker reveals the programs that `docs/limits.md` lists as out of a macro's sight.

use autodiff_runtime::{check, prelude::*};

#[differentiable]
trait Spring {
    fn force(&self) -> f64;
}

#[derive(Differentiable)]
struct Coil<T>(T, f64);

#[differentiable]
impl<T: Differentiable> Spring for Coil<T> {
    fn force(&self) -> f64 {
        2.0 * self.1
    }
}

impl Coil<f32> {
    fn force(&self) -> f64 {
        self.1.powi(3)
    }
}

#[test]
fn an_inherent_method_of_one_instance() {
    #[differentiable]
    fn hidden(x: f64) -> f64 {
        Coil(1.0_f32, x).force()
    }
    #[differentiable]
    fn unhidden(x: f64) -> f64 {
        Coil(1.0_f64, x).force()
    }
    let report = check::derivatives!(hidden, 3.0).unwrap_err().to_string();
    assert!(report.contains("the value is [6.0] in reverse mode, but [27.0] in the plain call"), "{report}");
    check::derivatives!(unhidden, 3.0).unwrap();
}

#[derive(Differentiable)]
struct Leaf(f64);

#[differentiable]
impl Spring for Leaf {
    fn force(&self) -> f64 {
        2.0 * self.0
    }
}

mod elsewhere {
    use super::*;

    impl Leaf {
        fn force(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[test]
    fn a_private_inherent_method() {
        #[differentiable]
        fn hidden(x: f64) -> f64 {
            Leaf(x).force()
        }
        // The two methods have one value here, so only their slopes tell them apart.
        assert_eq!(hidden(2.0), Spring::force(&Leaf(2.0)));
        assert_eq!(check::derivatives!(hidden, 2.0).unwrap_err().arguments(), [0]);
    }
}

#[derive(Differentiable)]
struct Square {
    side: f64,
    area: f64,
}

impl Clone for Square {
    fn clone(&self) -> Self {
        Square { side: self.side, area: self.side * self.side }
    }
}

#[test]
fn a_clone_that_recomputes_a_field() {
    #[differentiable]
    fn copied_area(side: f64) -> f64 {
        let square = Square { side, area: without_derivative(side * side) };
        let copy = square.clone();
        copy.area + square.side
    }
    assert_eq!(check::derivatives!(copied_area, 3.0).unwrap_err().arguments(), [0]);
}
