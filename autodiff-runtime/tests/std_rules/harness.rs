//! Two ways to write a test in one line, and the oracle behind them.

use autodiff_runtime::prelude::*;

/// The point that every case is taken at. Its entries are exact in `f32`, and further apart than [`STEP`].
pub const POINT: [f64; 8] = [0.75, -1.25, 2.5, 0.375, -0.5, 1.75, 3.25, -2.125];

/// Central differences are exact for quadratics, and within the tolerance for the other cases.
const STEP: f64 = 1.0 / 1024.0;

/// An element with padding, and floats of both widths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Differentiable)]
#[tangent(Self)]
pub struct Body {
    pub mass: f32,
    pub state: (f64, f32),
}

/// Each case is a function of the slice [`POINT`], whose result is its own tangent.
macro_rules! cases {
    ($($name:ident($p:ident) -> $result:ty { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            fn case($p: &[f64]) -> $result { $($body)* }

            $crate::harness::check(
                $crate::harness::POINT.to_vec(),
                0,
                &|p| case(&p),
                &|p, direction| jvp!(case, &p => direction),
                &|p, cotangent| vjp!(case, &p).1(cotangent),
            );
        }
    )*};
}

/// Each case makes a `Vec<T>` from five elements `v` and one more, `x`. It is run for several types of
/// element, with `v` varying and with `v` constant.
macro_rules! moves {
    ($($name:ident($v:ident, $x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            #[allow(unused_mut, unused_variables)]
            fn case<T: Clone + Differentiable>(inputs: (Vec<T>, T), is_constant: bool) -> Vec<T> {
                let (elements, mut $x) = inputs;
                let mut $v = if is_constant { without_derivative(elements) } else { elements };
                $($body)*
            }

            fn run<T: Differentiable<Tangent = T> + Tangent>(element: fn(f64) -> T) {
                let v: Vec<T> = $crate::harness::POINT[..5].iter().map(|&p| element(p)).collect();
                for (is_constant, constants) in [(false, 0), (true, v.to_flat().len())] {
                    $crate::harness::check(
                        (v.clone(), element(7.0)),
                        constants,
                        &|inputs| case(inputs, is_constant),
                        &|inputs, direction| jvp!(case, inputs => direction, is_constant),
                        &|inputs, cotangent| vjp!(case, inputs, is_constant).1(cotangent),
                    );
                }
            }
            run(|p| p);
            run(|p| p as f32);
            run(|p| vec![p; (p.abs() * 2.0) as usize]);
            run(|p| $crate::harness::Body { mass: p as f32, state: (p + 8.0, p as f32 - 8.0) });
        }
    )*};
}

fn with_flat<T: Tangent>(shape: &T, flat: impl Fn(usize, f64) -> f64) -> T {
    let flat: Vec<f64> = shape.to_flat().into_iter().enumerate().map(|(i, x)| flat(i, x)).collect();
    let mut result = shape.clone();
    result.copy_from_flat(&flat);
    result
}

/// Compares the value, and the whole Jacobian in each mode. The first `constants` inputs have no derivative.
pub fn check<X: Tangent, Y: Tangent>(
    point: X,
    constants: usize,
    plain: &dyn Fn(X) -> Y,
    forward: &dyn Fn(X, X) -> (Y, Y),
    reverse: &dyn Fn(X, Y) -> X,
) {
    let (value, context) = (plain(point.clone()), std::any::type_name::<X>());
    let moved = |j, by| plain(with_flat(&point, |i, x| if i == j { x + by } else { x })).to_flat();
    let column = |j| -> Vec<f64> {
        let step = if j < constants { 0.0 } else { STEP };
        moved(j, step)
            .iter()
            .zip(moved(j, -step))
            .map(|(above, below)| (above - below) / (2.0 * STEP))
            .collect()
    };
    let columns: Vec<_> = (0..point.to_flat().len()).map(column).collect();
    assert!(constants > 0 || columns.concat().iter().any(|&slope| slope != 0.0), "the case is constant");

    let agree = |got: &[f64], want: &[f64], what: String| {
        let is_close = |(got, want): (&f64, &f64)| (got - want).abs() <= 1e-4 * (1.0 + want.abs());
        let agrees = got.len() == want.len() && got.iter().zip(want).all(is_close);
        assert!(agrees, "{what} for {context} with {constants} constants: got {got:?}, want {want:?}");
    };
    for (j, column) in columns.iter().enumerate() {
        let (got, tangent) = forward(point.clone(), with_flat(&point, |i, _| f64::from(i == j)));
        assert_eq!(got, value);
        agree(&tangent.to_flat(), column, format!("column {j}"));
    }
    for k in 0..value.to_flat().len() {
        let row: Vec<f64> = columns.iter().map(|column| column[k]).collect();
        let cotangent = reverse(point.clone(), with_flat(&value, |i, _| f64::from(i == k)));
        agree(&cotangent.to_flat(), &row, format!("row {k}"));
    }
}
