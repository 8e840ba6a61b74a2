//! Listing witnesses, finding them, and composing those found.

#![forbid(unsafe_code)]

use autodiff_runtime::prelude::*;
use autodiff_runtime::witness::{self, Derivative, Mode, Origin, Witnesses};

const SQUARES_LINE: u32 = line!() + 1;
#[differentiable]
fn squares(xs: &[f64]) -> Vec<f64> {
    xs.iter().map(|x| x * x).collect()
}

fn reversed(mut xs: Vec<f64>) -> Vec<f64> {
    xs.reverse();
    xs
}

#[derivative(of = reversed, jvp)]
fn reversed_jvp(xs: Vec<f64>) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
    (reversed(xs), reversed)
}

#[differentiable(wrt(xs))]
fn weighted(weights: &[f64], xs: &[f64], skip: usize) -> f64 {
    (skip..xs.len()).map(|i| weights[i] * xs[i]).sum()
}

#[differentiable]
fn head(xs: &[f64]) -> &f64 {
    &xs[0]
}

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f64,
}

#[differentiable]
impl Spring {
    fn energy(&self, stretch: f64) -> f64 {
        0.5 * self.stiffness * stretch * stretch
    }
}

#[test]
fn a_witness_describes_its_derivative() {
    let generated = witness::of(squares).unwrap().witness(Mode::Reverse);
    assert_eq!((generated.name(), generated.origin()), ("custom::lookup::squares", Origin::Generated));
    assert_eq!((generated.location().file(), generated.location().line()), (file!(), SQUARES_LINE));
    assert_eq!(generated.modes(), [Mode::Reverse, Mode::Forward]);

    let custom = witness::of(reversed).unwrap().witness(Mode::Reverse);
    assert_eq!((custom.origin(), custom.modes()), (Origin::Custom, &[Mode::Forward][..]));
    assert_eq!(witness::of(weighted).unwrap().witness(Mode::Forward).wrt().collect::<Vec<_>>(), ["xs"]);
}

#[test]
fn a_listing_prints_as_a_table() {
    let is_wanted = |name: &str| name.ends_with("lookup::reversed") || name.ends_with("Spring::energy");
    let listing: Witnesses = witness::all().into_iter().filter(|witness| is_wanted(witness.name())).collect();
    let printed = listing.to_string();
    let starts = [
        "function                        wrt            modes     origin     defined at",
        "custom::lookup::Spring::energy  self, stretch  vjp, jvp  generated  autodiff-runtime",
        "custom::lookup::reversed        xs             jvp       custom     autodiff-runtime",
    ];
    assert_eq!(printed.lines().count(), starts.len());
    assert!(printed.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{printed}");
}

#[test]
fn a_pipeline_from_a_config_obeys_the_chain_rule() {
    let stages = "squares reversed lookup::squares".split(' ').map(|name| witness::named(name).unwrap());
    let body = stages.fold(Derivative::<(Vec<f64>,), Vec<f64>>::identity(), |pipeline, stage| {
        pipeline.then(&stage.derivative().unwrap())
    });
    let last = witness::named("weighted").unwrap().with_borrowed(vec![9.0, 1.0, 10.0]).with(1_usize);
    let pipeline = body.then(&last.derivative::<_, f64>().unwrap());

    // 10 a⁴ + b⁴, of (a, b, c).
    let (value, pullback) = pipeline.vjp((vec![1.0, 2.0, 3.0],));
    assert_eq!((value, pullback(1.0), pullback(0.5)), (26.0, vec![40.0, 32.0, 0.0], vec![20.0, 16.0, 0.0]));
    assert_eq!(pipeline.jvp((vec![1.0, 2.0, 3.0],), vec![1.0, -1.0, 5.0]), (26.0, 8.0));
}

#[test]
fn a_method_takes_its_receiver_first() {
    let energy = witness::named("Spring::energy").unwrap().derivative::<(Spring, f64), f64>().unwrap();
    assert_eq!(energy.vjp((Spring { stiffness: 4.0 }, 3.0)).1(1.0), (SpringTangent { stiffness: 4.5 }, 12.0));
}

#[test]
fn a_signature_is_checked() {
    let error = witness::of(squares).unwrap().derivative::<(Vec<f32>,), Vec<f32>>().unwrap_err().to_string();
    assert!(
        error.contains("is `fn(&[f64]) -> alloc::vec::Vec<f64>`") && error.contains("Vec<f32>"),
        "{error}"
    );
    assert!(witness::of(squares).unwrap().with(1_u8).derivative::<(Vec<f64>,), Vec<f64>>().is_err());
    assert!(witness::of(weighted).unwrap().derivative::<(Vec<f64>,), f64>().is_err());
}

#[test]
fn a_result_cannot_outlive_the_argument_that_it_borrows() {
    assert!(witness::of(head).unwrap().derivative::<(Vec<f64>,), &'static f64>().is_err());
    let on_static = witness::of(head).unwrap().derivative::<(&'static [f64],), &'static f64>().unwrap();
    assert_eq!(on_static.jvp((&[2.0, 3.0],), vec![5.0, 7.0]), (&2.0, 5.0));
}

#[test]
fn a_name_must_lead_to_one_function() {
    let error = witness::named("twin").unwrap_err().to_string();
    assert!(error.contains("left::twin") && error.contains("right::twin"), "{error}");
    assert!(witness::named("Spring::energy").is_ok());
    assert!(witness::named("quares").is_err());
    assert!(witness::of(f64::sin).unwrap_err().to_string().contains("has no witness"));
}
