//! A spreadsheet formula in reverse Polish notation, run on a value stack.

use autodiff_runtime::prelude::*;

#[differentiable]
fn evaluate(formula: &str, cells: &[f64]) -> Result<f64, String> {
    let mut stack: Vec<f64> = Vec::new();
    macro_rules! binary {
        ($op:tt) => {{
            let rhs = stack.pop().ok_or("stack underflow")?;
            let lhs = stack.pop().ok_or("stack underflow")?;
            lhs $op rhs
        }};
    }
    for token in formula.split_whitespace() {
        let value = match token {
            "+" => binary!(+),
            "-" => binary!(-),
            "*" => binary!(*),
            "/" => binary!(/),
            "exp" => stack.pop().map(f64::exp).ok_or("stack underflow")?,
            _ => {
                if let Some(index) = token.strip_prefix('$') {
                    let index: usize = index.parse().map_err(|_| format!("bad cell {token}"))?;
                    *cells.get(index).ok_or_else(|| format!("no cell {index}"))?
                } else {
                    token.parse::<f64>().map_err(|e| e.to_string())?
                }
            }
        };
        stack.push(value);
    }
    match stack.as_slice() {
        [result] => Ok(*result),
        [] => Err("empty formula".into()),
        [.., top] => Err(format!("values left below {top}")),
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    evaluate("$0 $1 $2 * exp * 1 $3 + / $0 -", p).unwrap()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[2.5, 0.06, 8.0, 0.4]);
}
