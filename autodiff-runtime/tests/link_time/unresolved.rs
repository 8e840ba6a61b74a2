//! Calls of a C function that has no rule.

use autodiff_runtime::prelude::*;
use std::panic::catch_unwind;

unsafe extern "C" {
    safe fn logb(x: f64) -> f64;
    safe fn ilogb(x: f64) -> i32;
}

#[derive(Clone, Differentiable)]
struct Level(f64);

#[differentiable]
trait Loudness {
    fn loudness(&self) -> f64;
}

#[differentiable]
impl Loudness for Level {
    fn loudness(&self) -> f64 {
        logb(self.0)
    }
}

#[differentiable]
impl Level {
    fn swapped<'a>(&self, others: &'a mut Vec<f64>) -> &'a f64 {
        let mut own = self.0;
        std::mem::swap(&mut own, &mut others[0]);
        others.push(logb(own));
        &others[1]
    }
}

#[differentiable]
impl std::ops::Neg for &Level {
    type Output = Level;
    fn neg(self) -> Self::Output {
        Level(logb(self.0))
    }
}

const RARE_CALL_LINE: u32 = line!() + 3;
#[differentiable]
fn rarely(x: f64) -> Vec<f64> {
    if x > 1e9 { vec![logb(x)] } else { vec![x] }
}

#[differentiable]
fn discretely(x: f64) -> f64 {
    x * f64::from(ilogb(x)) * logb(without_derivative(x))
}

const GENERIC_CALL_LINE: u32 = line!() + 3;
#[differentiable]
fn generically<const SCALE: u8>(x: f64) -> f64 {
    logb(x) * f64::from(SCALE)
}

#[test]
fn verify_lists_the_calls_of_functions_methods_and_operators() {
    let error = autodiff_runtime::verify().unwrap_err();
    let printed = error.to_string();
    assert_eq!(error.problems().len(), 4, "{printed}");
    for caller in ["Neg>::neg`", "Loudness>::loudness`", "Level::swapped`", "::rarely`"] {
        let expected = format!("{caller} passes a varying value to `link_time::unresolved::logb`");
        assert!(printed.contains(&expected), "{printed}");
    }
}

#[test]
fn a_caller_panics_on_entry_with_the_call_site() {
    let message = *catch_unwind(|| jvp!(rarely, 1.0 => 1.0)).unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("unresolved::rarely` passes"), "{message}");
    assert!(message.contains(&format!("{}:{RARE_CALL_LINE}:", file!())), "{message}");
}

#[test]
fn a_generic_caller_panics_at_the_call() {
    let message =
        *catch_unwind(|| gradient!(generically::<2>, 1.0)).unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains(&format!("unresolved::logb` at {}:{GENERIC_CALL_LINE}:", file!())), "{message}");
}

#[test]
fn other_derivatives_still_run() {
    assert_eq!(gradient!(discretely, 4.0), 4.0);
}
