//! Every iterator rule, in both modes, against finite differences of the plain function.

#![allow(clippy::all, for_loops_over_fallibles, reason = "each test spells out the method that it is about")]

/// Distinct, unsorted, and far from every threshold in these tests.
const POINT: [f64; 6] = [0.7, -1.3, 2.1, 0.4, -0.6, 1.6];

/// One test for each expression in `p: &[f64]`. `items` yield floats, and `values` are floats.
macro_rules! cases {
    (items |$p:ident| $($name:ident: $items:expr;)*) => {
        $(cases!(@test $p $name ($items).collect());)*
    };
    (values |$p:ident| $($name:ident: $value:expr;)*) => {
        $(cases!(@test $p $name vec![$value]);)*
    };
    (@test $p:ident $name:ident $body:expr) => {
        #[test]
        fn $name() {
            #[differentiable]
            fn case($p: &[f64]) -> Vec<f64> {
                $body
            }
            crate::check(
                case,
                |p, direction| jvp!(case, p => direction),
                |p, cotangent| {
                    let (value, pullback) = vjp!(case, p);
                    (value, pullback(cotangent))
                },
            );
        }
    };
}

#[path = "../support/coverage.rs"]
mod coverage;

mod adaptors;
mod collections;
mod consumers;
mod functions;
mod own_types;
mod parameters;
mod programs;
mod sources;

type Operator = fn(&[f64], Vec<f64>) -> (Vec<f64>, Vec<f64>);

/// Compares every entry of the Jacobian, and the value bit for bit.
fn check(plain: fn(&[f64]) -> Vec<f64>, forward: Operator, reverse: Operator) {
    let value = plain(&POINT);
    let columns: Vec<_> = (0..POINT.len()).map(|j| central_difference(plain, j)).collect();
    assert!(columns.iter().flatten().any(|&slope| slope != 0.0), "the case does not depend on its input");
    let expect = |mode: &str, (got_value, got): (Vec<f64>, Vec<f64>), want: &[f64]| {
        let bits = |floats: &[f64]| floats.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
        assert_eq!(bits(&got_value), bits(&value), "{mode} value");
        let is_close =
            got.iter().zip(want).all(|(got, want)| (got - want).abs() <= 1e-6 * (1.0 + want.abs()));
        assert!(is_close && got.len() == want.len(), "{mode}: got {got:?}, want {want:?}");
    };
    for (j, column) in columns.iter().enumerate() {
        expect("forward", forward(&POINT, unit(j, POINT.len())), column);
    }
    for i in 0..value.len() {
        let row: Vec<_> = columns.iter().map(|column| column[i]).collect();
        expect("reverse", reverse(&POINT, unit(i, value.len())), &row);
    }
}

fn central_difference(plain: fn(&[f64]) -> Vec<f64>, j: usize) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let at = |offset: f64| {
        let mut p = POINT;
        p[j] += offset;
        plain(&p)
    };
    at(STEP).iter().zip(at(-STEP)).map(|(above, below)| (above - below) / (2.0 * STEP)).collect()
}

fn unit(index: usize, len: usize) -> Vec<f64> {
    (0..len).map(|i| f64::from(i == index)).collect()
}
