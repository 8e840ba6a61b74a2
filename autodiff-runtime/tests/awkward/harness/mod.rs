//! Runs every operator on each row of a table, and reports all the rows that fail.

mod big;
mod coverage;
mod exact;
mod flat;
mod inputs;
mod operand;
pub mod verdict;

pub use autodiff_runtime::prelude::*;
pub use big::Big;
pub use coverage::{expect_listed, expect_rows};
pub use exact::Exact;
pub use flat::{Exacts, Flat};
pub use inputs::*;
pub use operand::{Mirror, Operand};

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use verdict::{Order, Truth};

/// One test, of all these rows.
macro_rules! table {
    ($name:ident: $(|$p:ident| $function:expr $(=> $oracle:expr)?, $inputs:expr;)*) => {
        rows!($name: $(stringify!($function), |$p| ($function).flat(), rows!(@first $($oracle,)? $function), $inputs;)*);
    };
}

/// [`table!`], for rows of typed [`Operand`]s, which take the floats in turn. So one text serves several types.
///
/// In an oracle, the names of the module `mirror` replace those around it. The type `F` is the rows' precision.
macro_rules! typed_table {
    ($name:ident: $(|$($operand:ident: $Type:ty),*| $function:expr $(=> $oracle:expr)?, $inputs:expr;)*) => {
        rows!($name: $(
            stringify!($function),
            |p| {
                let mut next = 0_usize;
                $(let $operand: $Type = <$Type>::read(p, &mut next);)*
                Flat::flat($function)
            },
            {
                use self::mirror::*;
                let mut numbers = p.iter().copied();
                $(#[allow(unused_variables, reason = "an oracle may not need it")]
                let $operand: $Type = Mirror::take(&mut numbers);)*
                assert!(numbers.next().is_none(), "the point has more floats than the operands");
                rows!(@first $($oracle,)? $function)
            },
            if size_of::<F>() == 4 { $inputs.single() } else { $inputs };
        )*);
    };
}

/// A table's rows are the branches of one function, which compiles in a third of the time of a function for each.
macro_rules! rows {
    (@first $first:expr $(, $rest:expr)?) => {{ $first }};
    ($name:ident: $($text:expr, |$p:ident| $function:expr, $oracle:expr, $inputs:expr;)*) => {
        #[test]
        fn $name() {
            struct Table;
            #[differentiable]
            impl $crate::harness::Functions for Table {
                fn call(&self, row: usize, floats: &[f64]) -> Vec<f64> {
                    let mut before: usize = row;
                    $(
                        if before == 0 {
                            let $p: &[f64] = floats;
                            return $function;
                        }
                        before -= 1;
                    )*
                    unreachable!("the table is {before} rows too short")
                }
            }
            $crate::harness::check(&Table, &[$($crate::harness::Row {
                text: $text,
                oracle: |$p| $crate::harness::Exacts::exacts($oracle),
                inputs: $inputs,
            }),*]);
        }
    };
}

/// The functions of a table's rows. Behind a trait object, the operators are compiled once for all tables.
#[differentiable]
pub trait Functions {
    fn call(&self, row: usize, p: &[f64]) -> Vec<f64>;
}

pub struct Row {
    pub text: &'static str,
    pub oracle: fn(&[Exact]) -> Vec<Exact>,
    pub inputs: Inputs,
}

thread_local!(static RETURNED: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });

/// A float of the plain call's result, for an oracle that must follow a choice which mathematics leaves open.
pub fn returned(index: usize) -> f64 {
    RETURNED.with_borrow(|floats| floats[index])
}

/// The one of `candidates` that the plain call returned at `index`. Those that tie share equally.
pub fn chosen(index: usize, candidates: &[Exact]) -> Exact {
    let ties: Vec<_> = candidates.iter().filter(|x| **x == returned(index)).collect();
    ties.iter().copied().sum::<Exact>() / ties.len() as f64
}

/// What the plain call left of `dividend` at `index`, after a whole number of `divisor`s.
pub fn left_of(index: usize, dividend: Exact, divisor: Exact) -> Exact {
    dividend - divisor * ((dividend - returned(index)) / divisor).round()
}

pub fn check(functions: &dyn Functions, rows: &[Row]) {
    /// How many of a row's failing points are shown.
    const SHOWN: usize = 4;
    let mut report = String::new();
    for (index, row) in rows.iter().enumerate() {
        assert!(!row.inputs.points.is_empty(), "`{}` has no inputs", row.text);
        let fault = |(turn, point): (usize, &Point)| {
            let fault = check_at(functions, index, row, turn).err()?;
            Some(format!("    at {:?}: {fault}\n", point.floats))
        };
        let faults: Vec<_> = row.inputs.points.iter().enumerate().filter_map(fault).collect();
        if !faults.is_empty() {
            let text = row.text.split_whitespace().collect::<Vec<_>>().join(" ");
            report += &format!("`{text}` fails at {} of {} points\n", faults.len(), row.inputs.points.len());
            report.extend(faults.into_iter().take(SHOWN));
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

/// Checks the row at `index` at the point whose `turn` it is.
fn check_at(f: &dyn Functions, index: usize, row: &Row, turn: usize) -> Result<(), String> {
    let point = &row.inputs.points[turn];
    let p = &point.floats[..];
    // The whole Jacobian is checked at every point. Runs for one axis or one output are shared out among the points.
    let share = |count: usize, each: usize| {
        let stride = count.div_ceil(each).clamp(1, row.inputs.points.len().div_ceil(2));
        (turn % stride..count).step_by(stride)
    };
    let forward = |along: Vec<f64>| attempt(|| jvp!(|p: &[f64]| f.call(index, p), p => along));
    let reverse = || attempt(|| vjp!(|p: &[f64]| f.call(index, p), p));
    let Ok(plain) = attempt(|| f.call(index, p)) else {
        let panics = forward(vec![1.0; p.len()]).is_err() && reverse().is_err();
        return if panics {
            Ok(())
        } else {
            Err("the plain call panics, and its derivative does not".into())
        };
    };
    RETURNED.set(plain.clone());
    let oracle =
        attempt(|| (row.oracle)(&Exact::inputs(p))).map_err(|why| format!("the oracle panics: {why}"))?;
    let truth = Truth::new(point, &plain, &oracle)?;
    let (inputs, outputs) = (p.len(), plain.len());
    let axis = |count: usize, which: usize| (0..count).map(|i| f64::from(i == which)).collect::<Vec<_>>();

    // With no input there is still a value to compare.
    for i in share(inputs.max(1), 4) {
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
    let jacobian = attempt(|| jacobian!(|p: &[f64]| f.call(index, p), p));
    if let Some(matrix) = truth.answer("jacobian!", Order::First, jacobian)? {
        pairs(outputs, inputs).try_for_each(|(k, i)| truth.slope("jacobian!", k, i, matrix[(k, i)]))?;
    }
    for k in share(outputs, 6).filter(|&k| !plain[k].is_nan()) {
        let hessian = attempt(|| hessian!(|p: &[f64]| f.call(index, p)[k], p));
        if let Some(matrix) = truth.answer("hessian!", Order::Second, hessian)? {
            pairs(inputs, inputs)
                .try_for_each(|(i, j)| truth.curvature("hessian!", k, [i, j], matrix[(i, j)]))?;
        }
        for j in share(inputs, if outputs > 2 { 1 } else { 2 }).map(|j| (j + k) % inputs) {
            let product = attempt(|| hvp!(|p: &[f64]| f.call(index, p)[k], p => axis(inputs, j)));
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
