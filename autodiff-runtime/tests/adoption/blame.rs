//! The checker says where a derivative goes wrong.

use autodiff_runtime::{check, prelude::*};

const SHORTCUT: u32 = line!() + 7;

#[differentiable]
mod weibull {
    pub fn hazard(age: f64, shape: f64) -> f64 {
        if age < 0.0 {
            0.0
        } else if shape == 1.0 {
            innocent(age)
        } else {
            innocent(age.powf(shape))
        }
    }

    pub fn innocent(x: f64) -> f64 {
        2.0 * x
    }

    pub fn survival(ages: &[f64], shape: f64) -> f64 {
        let mut total = 0.0;
        for &age in ages {
            total += innocent(hazard(age, shape));
        }
        (-total).exp()
    }
}

#[test]
fn a_shortcut_is_found_between_its_caller_and_its_callee() {
    let report = check::derivatives!(weibull::survival, &[0.3, 0.2][..], 1.0).unwrap_err().to_string();
    assert!(report.contains("derivative disagrees is `hazard`"), "{report}");
    assert!(!report.contains("`innocent`") && !report.contains("`survival`"), "{report}");
    let tie = report.lines().find(|line| line.contains("compared equal")).expect(&report);
    assert!(tie.contains(&format!("blame.rs:{SHORTCUT}:")), "{report}");
    check::derivatives!(weibull::survival, &[0.3, 0.2][..], 1.5).unwrap();
}

const IN_A_FILE: u32 = line!() + 4;

autodiff_runtime::differentiable_items! {
fn squared(x: f64) -> f64 {
    if x == 3.0 { 9.0 } else { x * x }
}
}

#[test]
fn a_line_of_a_marked_file_is_its_own() {
    let report = check::derivatives!(squared, 3.0).unwrap_err().to_string();
    assert!(report.contains(&format!("blame.rs:{IN_A_FILE}:")), "{report}");
}

#[differentiable]
trait Invertible {
    fn inverse(&self, target: f64) -> f64;
}

#[derive(Differentiable)]
struct Power(f64);

#[differentiable]
impl Invertible for Power {
    fn inverse(&self, target: f64) -> f64 {
        let (mut low, mut high) = (0.0, 4.0);
        loop {
            let middle: f64 = 0.5 * (low + high);
            if high - low < 1e-7 {
                return middle;
            }
            if middle.powf(self.0) > target { high = middle } else { low = middle }
        }
    }
}

#[test]
fn a_coarse_bisection_is_found_though_no_derivative_passes_through_it() {
    let report = check::derivatives!(|x: f64| x + Power(3.0).inverse(x), 2.0).unwrap_err().to_string();
    assert!(report.contains("derivative disagrees is `inverse`") && report.contains("bisection"), "{report}");
}

#[differentiable]
#[allow(clippy::needless_range_loop, reason = "it is to be a kernel")]
fn on_a_grid(values: &[f64], level: f64) -> f64 {
    let mut total = 0.0;
    for i in 0..values.len() {
        if values[i] != level {
            total += values[i] - level;
        }
    }
    total
}

#[test]
fn a_tie_is_found_in_a_loop_over_floats() {
    let values: Vec<f64> = (0..64).map(f64::from).collect();
    let report = check::derivatives!(|level: f64| on_a_grid(&values, level), 7.0).unwrap_err().to_string();
    assert!(report.contains("`on_a_grid`") && report.contains("compared equal"), "{report}");
}
