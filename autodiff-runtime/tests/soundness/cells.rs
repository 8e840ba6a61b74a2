//! A cell has no room for a derivative, so a varying value may not enter one.

use autodiff_runtime::prelude::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Mutex;

#[test]
#[should_panic(expected = "was stored where its derivative cannot follow")]
fn a_store_through_a_guard_in_a_variable() {
    #[differentiable]
    fn amplified(x: f64) -> f64 {
        let shelf = Mutex::new(2.0);
        let mut held = shelf.lock().unwrap();
        *held *= x;
        drop(held);
        x + shelf.into_inner().unwrap()
    }
    gradient!(amplified, 1.0);
}

#[derive(Differentiable)]
struct Echo {
    volume: f64,
    #[no_derivative]
    line: RefCell<VecDeque<f64>>,
}

#[differentiable]
impl Echo {
    fn send(&self) {
        self.line.borrow_mut().push_back(self.volume.sqrt());
    }

    fn heard(&self) -> f64 {
        self.send();
        let delayed = self.line.borrow()[0];
        self.volume + delayed
    }
}

#[test]
#[should_panic(expected = "without_derivative")]
fn a_store_by_a_marked_method() {
    gradient!(|echo: &Echo| echo.heard(), &Echo { volume: 4.0, line: RefCell::default() });
}

#[test]
fn a_constant_may_be_stored() {
    #[differentiable]
    fn frozen(x: f64) -> f64 {
        let shelf = RefCell::new(2.0);
        *shelf.borrow_mut() *= without_derivative(x);
        x * shelf.into_inner()
    }
    assert_slope!(frozen(3.0), 6.0);
}

mod effects {
    use autodiff_runtime::prelude::*;
    use std::cell::Cell;

    struct Tally<'a> {
        cell: &'a Cell<f64>,
        last: f64,
    }

    impl std::ops::MulAssign<f64> for Tally<'_> {
        fn mul_assign(&mut self, factor: f64) {
            self.last = factor;
        }
    }

    impl Drop for Tally<'_> {
        fn drop(&mut self) {
            self.cell.set(self.last);
        }
    }

    #[test]
    #[should_panic(expected = "without_derivative")]
    fn of_an_assigning_operator() {
        #[differentiable]
        fn scaled(x: f64) -> f64 {
            let cell = Cell::new(0.0);
            {
                let mut tally = Tally { cell: &cell, last: 1.0 };
                tally *= x;
            }
            x + cell.get()
        }
        gradient!(scaled, 1.0);
    }

    #[test]
    #[should_panic(expected = "without_derivative")]
    fn of_a_drop() {
        #[differentiable]
        fn deferred(x: f64) -> f64 {
            let cell = Cell::new(0.0);
            {
                let _tally = Tally { cell: &cell, last: x };
            }
            x + cell.get()
        }
        gradient!(deferred, 1.0);
    }

    #[test]
    #[should_panic(expected = "without_derivative")]
    fn of_a_call_inside_an_expression() {
        fn keep(cell: &Cell<f64>, x: f64) {
            cell.set(x);
        }
        #[differentiable]
        fn kept(x: f64) -> f64 {
            let cell = Cell::new(0.0);
            'once: {
                break 'once keep(&cell, x);
            }
            x + cell.get()
        }
        gradient!(kept, 1.0);
    }
}
