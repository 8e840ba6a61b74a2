//! The link-time table lives beside a program's own use of `inventory`.

use autodiff_runtime::prelude::*;

struct Sample(f64);

inventory::collect!(Sample);
inventory::submit!(Sample(2.0));
inventory::submit!(Sample(4.0));

fn inverse(x: f64) -> f64 {
    1.0 / x
}

#[derivative(of = inverse)]
fn inverse_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (inverse(x), move |v| -v / (x * x))
}

#[test]
fn a_rule_and_a_collection_are_both_found() {
    let slopes = inventory::iter::<Sample>().map(|sample| gradient!(|x: f64| inverse(x), sample.0));
    assert_eq!(slopes.sum::<f64>(), -0.25 - 0.0625);
}

/// The test above gets whichever release the runtime allows, and so would pass under a cap.
#[test]
fn the_manifest_allows_every_compatible_release() {
    let mut lines = include_str!("../../Cargo.toml").lines();
    let requirement = lines.find_map(|line| line.strip_prefix("inventory = ")).unwrap();
    assert!(!requirement.contains('<') && !requirement.contains("\"="), "{requirement}");
}
