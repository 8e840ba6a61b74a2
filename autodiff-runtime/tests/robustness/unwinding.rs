//! A panic in the middle of a derivative leaves nothing behind, and says where in the user's code it arose.

use crate::heap::live_bytes;
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::panic::{self, UnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

thread_local! {
    /// Each closure of `hold_vjp` holds a share.
    static SHARES: Rc<()> = Rc::new(());
}

/// Unwinds without the panic hook, whose captured output would count as memory.
fn fail_if(is_due: bool) {
    if is_due {
        resume_unwind(Box::new(()));
    }
}

fn hold(x: f64) -> f64 {
    x
}

#[derivative(of = hold)]
fn hold_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    let share = SHARES.with(Rc::clone);
    (hold(x), move |v: f64| {
        let _held = &share;
        fail_if(v.is_nan());
        v
    })
}

/// `Σ xᵢ²`, which fails inside a closure at the first negative element.
#[differentiable]
fn squares(x: &[f64]) -> f64 {
    let square = |v: &f64| {
        fail_if(*v < 0.0);
        hold(v * v)
    };
    let squares: Vec<f64> = x.iter().map(square).collect();
    squares.iter().sum()
}

#[test]
fn a_panic_in_the_function_leaves_nothing_behind() {
    let round = || {
        assert!(catch_unwind(|| gradient!(squares, &[1.0, 2.0, -1.0])).is_err());
        assert!(catch_unwind(|| jvp!(squares, &[1.0, -1.0] => vec![1.0, 1.0])).is_err());
        assert_eq!(SHARES.with(Rc::strong_count), 1);
        assert_eq!(gradient!(squares, &[3.0, 4.0]), [6.0, 8.0]);
    };
    (0..3).for_each(|_| round());
    let settled = live_bytes();
    (0..100).for_each(|_| round());
    assert_eq!(live_bytes(), settled);
}

#[test]
fn a_pullback_can_be_called_again_after_a_panic() {
    let (_, pullback) = vjp!(squares, &[3.0, 4.0]);
    assert!(catch_unwind(panic::AssertUnwindSafe(|| pullback(f64::NAN))).is_err());
    assert_eq!(pullback(1.0), [6.0, 8.0]);
    drop(pullback);
    assert_eq!(SHARES.with(Rc::strong_count), 1);
}

#[test]
fn a_panic_in_an_inner_derivative_spares_the_outer() {
    fn two_after_a_failure() -> f64 {
        assert!(catch_unwind(|| jvp!(squares, &[1.0, -1.0] => vec![1.0, 1.0])).is_err());
        2.0
    }
    assert_eq!(gradient!(|x: f64| x * x * two_after_a_failure() * x, 2.0), 24.0);
}

/// The line that `action` panics at.
fn line_of_panic<R>(action: impl FnOnce() -> R + UnwindSafe) -> u32 {
    thread_local!(static LINE: Cell<u32> = const { Cell::new(0) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            LINE.set(panic.location().filter(|it| it.file() == file!()).map_or(0, |it| it.line()));
            report(panic);
        }));
    });
    assert!(catch_unwind(action).is_err());
    LINE.get()
}

#[differentiable]
fn fails(x: &[f64], way: usize) -> f64 {
    let mut copy = x.to_vec();
    match way {
        0 => return x[way + 9],
        1 => copy[way + 9] = x[0],
        2 => return *x.get(9).unwrap(),
        _ => return *x.get(9).expect("there are ten"),
    }
    copy[0]
}

#[test]
fn a_derivative_panics_at_the_line_that_its_function_does() {
    for way in 0..4 {
        let plain = line_of_panic(|| fails(&[1.0], way));
        assert_eq!(line_of_panic(|| gradient!(fails, &[1.0], way)), plain, "way {way}");
        assert_eq!(line_of_panic(|| jvp!(fails, &[1.0] => vec![1.0], way)), plain, "way {way}");
    }
}
