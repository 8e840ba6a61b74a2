//! Runs every operator on each row of a table, and reports all the rows that fail.

mod big;
mod coverage;
mod exact;
mod flat;
mod inputs;
pub mod verdict;

pub use autodiff_runtime::prelude::*;
pub use big::Big;
pub use coverage::{expect_listed, expect_rows};
pub use exact::Exact;
pub use flat::{Exacts, Flat};
pub use inputs::*;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use verdict::{Order, Truth};

/// One test, of all these rows.
macro_rules! table {
    ($name:ident: $(|$p:ident| $function:expr $(=> $oracle:expr)?, $inputs:expr;)*) => {
        #[test]
        fn $name() {
            $crate::harness::check(&[$({
                struct Case;
                #[differentiable]
                impl $crate::harness::Function for Case {
                    fn call(&self, $p: &[f64]) -> Vec<f64> {
                        ($function).flat()
                    }
                }
                $crate::harness::Row {
                    text: stringify!($function),
                    function: &Case,
                    oracle: |$p| $crate::harness::Exacts::exacts(table!(@first $($oracle,)? $function)),
                    inputs: $inputs,
                }
            }),*]);
        }
    };
    (@first $first:expr $(, $rest:expr)?) => {{ $first }};
}

/// A row's function. Behind a trait object, the operators are compiled once for all rows.
#[differentiable]
pub trait Function {
    fn call(&self, p: &[f64]) -> Vec<f64>;
}

pub struct Row {
    pub text: &'static str,
    pub function: &'static dyn Function,
    pub oracle: fn(&[Exact]) -> Vec<Exact>,
    pub inputs: Inputs,
}

pub fn check(rows: &[Row]) {
    /// How many of a row's failing points are shown.
    const SHOWN: usize = 4;
    let mut report = String::new();
    for row in rows {
        assert!(!row.inputs.points.is_empty(), "`{}` has no inputs", row.text);
        let fault =
            |point: &Point| Some(format!("    at {:?}: {}\n", point.floats, check_at(row, point).err()?));
        let faults: Vec<_> = row.inputs.points.iter().filter_map(fault).collect();
        if !faults.is_empty() {
            let text = row.text.split_whitespace().collect::<Vec<_>>().join(" ");
            report += &format!("`{text}` fails at {} of {} points\n", faults.len(), row.inputs.points.len());
            report.extend(faults.into_iter().take(SHOWN));
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

fn check_at(row: &Row, point: &Point) -> Result<(), String> {
    let (f, p) = (row.function, &point.floats[..]);
    let forward = |along: Vec<f64>| attempt(|| jvp!(|p: &[f64]| f.call(p), p => along));
    let reverse = || attempt(|| vjp!(|p: &[f64]| f.call(p), p));
    let Ok(plain) = attempt(|| f.call(p)) else {
        let panics = forward(vec![1.0; p.len()]).is_err() && reverse().is_err();
        return if panics {
            Ok(())
        } else {
            Err("the plain call panics, and its derivative does not".into())
        };
    };
    let oracle =
        attempt(|| (row.oracle)(&Exact::inputs(p))).map_err(|why| format!("the oracle panics: {why}"))?;
    let truth = Truth::new(point, &plain, &oracle)?;
    let (inputs, outputs) = (p.len(), plain.len());
    let axis = |count: usize, which: usize| (0..count).map(|i| f64::from(i == which)).collect::<Vec<_>>();

    // With no input there is still a value to compare.
    for i in 0..inputs.max(1) {
        if let Some((value, slopes)) = truth.answer("jvp!", Order::First, forward(axis(inputs, i)))? {
            truth.value("jvp!", &value)?;
            (0..outputs).filter(|_| i < inputs).try_for_each(|k| truth.slope("jvp!", k, i, slopes[k]))?;
        }
    }
    if let Some((value, pullback)) = truth.answer("vjp!", Order::First, reverse())? {
        truth.value("vjp!", &value)?;
        for k in 0..outputs {
            if let Some(slopes) =
                truth.answer("vjp!", Order::First, attempt(|| pullback(axis(outputs, k))))?
            {
                (0..inputs).try_for_each(|i| truth.slope("vjp!", k, i, slopes[i]))?;
            }
        }
    }
    let jacobian = attempt(|| jacobian!(|p: &[f64]| f.call(p), p));
    if let Some(matrix) = truth.answer("jacobian!", Order::First, jacobian)? {
        pairs(outputs, inputs).try_for_each(|(k, i)| truth.slope("jacobian!", k, i, matrix[(k, i)]))?;
    }
    for k in 0..outputs {
        let hessian = attempt(|| hessian!(|p: &[f64]| f.call(p)[k], p));
        if let Some(matrix) = truth.answer("hessian!", Order::Second, hessian)? {
            pairs(inputs, inputs)
                .try_for_each(|(i, j)| truth.curvature("hessian!", k, [i, j], matrix[(i, j)]))?;
        }
        // Each product is a run of its own, so the outputs of a large function share the axes out.
        for j in (0..inputs).filter(|j| inputs * outputs <= 36 || j % outputs == k % inputs) {
            let product = attempt(|| hvp!(|p: &[f64]| f.call(p)[k], p => axis(inputs, j)));
            if let Some(column) = truth.answer("hvp!", Order::Second, product)? {
                (0..inputs).try_for_each(|i| truth.curvature("hvp!", k, [i, j], column[i]))?;
            }
        }
    }
    Ok(())
}

fn pairs(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

/// The result of `action`, or the message of its panic, which is not printed.
fn attempt<R>(action: impl FnOnce() -> R) -> Result<R, String> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                print(info);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(action));
    IS_QUIET.set(false);
    result.map_err(|payload| {
        let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
        literal.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
    })
}
