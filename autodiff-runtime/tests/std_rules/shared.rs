use autodiff_runtime::prelude::*;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Default, Differentiable)]
struct Model {
    weight: f64,
    #[no_derivative]
    calls: Cell<usize>,
    #[no_derivative]
    last: Cell<f64>,
    #[no_derivative]
    log: RefCell<Vec<f64>>,
    #[no_derivative]
    table: OnceCell<f64>,
    #[no_derivative]
    total: Mutex<f64>,
    #[no_derivative]
    hits: AtomicUsize,
}

#[differentiable]
fn model(weight: f64) -> Model {
    Model { weight, ..Model::default() }
}

cases! {
    counter(p) -> f64 { let m = model(p[0]); m.calls.set(m.calls.get() + 2); m.weight * m.calls.take() as f64 }
    constant_in_a_cell(p) -> f64 { let m = model(p[0]); m.last.set(2.5); m.weight * m.last.get() }
    log(p) -> f64 { let m = model(p[0]); m.log.borrow_mut().push(1.5); let log = m.log.borrow(); m.weight * log[0] * log.len() as f64 }
    once(p) -> f64 { let m = model(p[0]); m.weight * m.table.get_or_init(|| 2.0) }
    lock(p) -> f64 { let m = model(p[0]); *m.total.lock().unwrap() += 2.0; let total = m.total.lock().unwrap(); m.weight * *total }
    atomic(p) -> f64 { let m = model(p[0]); m.hits.fetch_add(3, Ordering::Relaxed); m.weight * m.hits.load(Ordering::Relaxed) as f64 }
}

/// What a guard or a closure hides from the compiler is refused when it turns out to vary.
macro_rules! refusals {
    ($($name:ident($m:ident) { $($body:tt)* })*) => {$(
        #[test]
        #[should_panic(expected = "without_derivative")]
        fn $name() {
            #[differentiable]
            fn case(x: f64) -> f64 {
                let $m = model(x);
                $($body)*
            }
            let _ = gradient!(case, 2.0);
        }
    )*};
}

refusals! {
    varying_in_a_log(m) { m.log.borrow_mut().push(m.weight); let log = m.log.borrow(); log[0] }
    varying_in_a_lock(m) { *m.total.lock().unwrap() += m.weight; m.total.into_inner().unwrap() }
    varying_once(m) { *m.table.get_or_init(|| m.weight) }
}
