//! Every built-in rule, in both modes, against the slopes that `math_reference.py` worked out.

use autodiff_runtime::prelude::*;
use autodiff_runtime::witness::{self, Found, Origin};
use std::collections::BTreeSet;

struct Row {
    function: &'static str,
    integer: Option<i32>,
    point: Vec<f64>,
    slopes: Vec<f64>,
}

fn rows() -> impl Iterator<Item = Row> {
    include_str!("math_reference.txt").lines().map(|line| {
        let (call, slopes) = line.split_once(" -> ").unwrap();
        let (function, arguments) = call.split_once(' ').unwrap();
        let floats = |text: &str| text.split(' ').filter_map(|word| word.parse().ok()).collect();
        let integer = arguments.split(' ').find_map(|word| word.strip_suffix('i')?.parse().ok());
        Row { function, integer, point: floats(arguments), slopes: floats(slopes) }
    })
}

/// The gradient by reverse mode, and by forward mode, if the function takes floats of this type.
macro_rules! gradients {
    ($found:expr, $point:expr, $F:ty) => {
        match $point.iter().map(|&x| x as $F).collect::<Vec<_>>()[..] {
            [x] => gradients!(@at $found, $F, (x,), [1.0]),
            [x, y] => gradients!(@at $found, $F, (x, y), [(1.0, 0.0), (0.0, 1.0)]),
            [x, y, z] => gradients!(@at $found, $F, (x, y, z), [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)]),
            _ => unreachable!("no function takes more"),
        }
    };
    (@at $found:expr, $F:ty, $point:expr, $axes:expr) => {
        $found.derivative::<_, $F>().ok().map(|derivative| {
            let forward = $axes.map(|axis| derivative.jvp($point, axis).1);
            [derivative.vjp($point).1(1.0).to_flat(), forward.to_flat()]
        })
    };
}

fn check(name: &str, found: Found, row: &Row) {
    let found = row.integer.into_iter().fold(found, Found::with);
    let (gradients, tolerance) = match gradients!(found, row.point, f64) {
        Some(gradients) => (gradients, 1e-13),
        None => (gradients!(found, row.point, f32).expect(name), 2e-6),
    };
    for gradient in gradients {
        assert_eq!(gradient.len(), row.slopes.len());
        for (found, expected) in gradient.into_iter().zip(&row.slopes) {
            let is_close = (found - expected).abs() <= tolerance * expected.abs();
            assert!(is_close, "{name} at {:?}: found {found:e}, expected {expected:e}", row.point);
        }
    }
}

#[test]
fn every_rule_agrees_with_the_reference() {
    let built_in = witness::all().into_iter().filter(|witness| witness.origin() == Origin::BuiltIn);
    let mut unchecked: BTreeSet<_> = built_in.map(|witness| witness.name().to_owned()).collect();
    for row in rows() {
        for name in ["cmath", "libm"].map(|library| format!("{library}::{}", row.function)) {
            if let Ok(found) = witness::named(&name) {
                check(&name, found, &row);
                unchecked.remove(&name);
            }
        }
    }
    // These return pairs, and have tests of their own.
    unchecked
        .retain(|name| !["sincos", "modf", "frexp", "remquo", "_r"].iter().any(|part| name.contains(part)));
    // The `awkward` tests have an oracle for each of these.
    unchecked.retain(|name| !name.starts_with("statrs::"));
    assert!(unchecked.is_empty(), "no reference for {unchecked:?}");
}

#[test]
fn kinks_follow_the_float_methods() {
    let unary = |name, x| witness::named(name).unwrap().derivative::<(f64,), f64>().unwrap().vjp((x,)).1(1.0);
    let binary = |name, x, y| {
        witness::named(name).unwrap().derivative::<(f64, f64), f64>().unwrap().vjp((x, y)).1(1.0)
    };
    assert_eq!(unary("cmath::fabs", 0.0), 0.0);
    assert_eq!(unary("cmath::sqrt", 0.0), f64::INFINITY);
    assert_eq!(binary("cmath::fmax", 2.0, 2.0), (0.5, 0.5));
    assert_eq!(binary("cmath::fmin", f64::NAN, 2.0), (0.0, 1.0));
    assert_eq!(binary("cmath::hypot", 0.0, 0.0), (0.0, 0.0));
    assert_eq!(binary("cmath::pow", 0.0, 2.0), (0.0, 0.0));
    assert!(unary("cmath::lgamma", -2.0).is_nan());
}

#[cfg(feature = "libm")]
mod libm_crate {
    use autodiff_runtime::prelude::*;
    use libm::cbrt as cube_root;

    #[differentiable(linked(cube_root))]
    fn mixed(x: f64) -> f64 {
        let (sin, cos) = libm::sincos(x);
        2.0 * sin + cos + cube_root(x) + libm::ldexp(x, 3) + f64::from(libm::expf(x as f32 - 8.0))
    }

    #[test]
    fn calls_need_no_attribute() {
        let expected = 2.0 * 8_f64.cos() - 8_f64.sin() + 1.0 / 12.0 + 8.0 + 1.0;
        assert!((gradient!(mixed, 8.0) - expected).abs() < 1e-14);
        assert!((jvp!(mixed, 8.0 => 1.0).1 - expected).abs() < 1e-14);
        assert_eq!(jvp!(libm::sincosf, 0.0 => 1.0), ((0.0, 1.0), (1.0, 0.0)));
    }
}
