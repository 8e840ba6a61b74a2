//! The crates whose rules are behind the runtime's features, which it passes on to this crate.

/// Each feature, with the crates that it covers and whether it is on.
const FEATURES: [(&str, &[&str], bool); 11] = [
    ("arrayvec", &["arrayvec"], cfg!(feature = "arrayvec")),
    ("glam", &["glam"], cfg!(feature = "glam")),
    ("libm", &["libm"], cfg!(feature = "libm")),
    ("nalgebra", &["nalgebra"], cfg!(feature = "nalgebra")),
    ("ndarray", &["ndarray"], cfg!(feature = "ndarray")),
    ("num-complex", &["num_complex"], cfg!(feature = "num-complex")),
    ("rand", &["rand", "rand_distr"], cfg!(feature = "rand")),
    ("rayon", &["rayon", "rayon_core"], cfg!(feature = "rayon")),
    ("smallvec", &["smallvec"], cfg!(feature = "smallvec")),
    ("statrs", &["statrs"], cfg!(feature = "statrs")),
    ("wide", &["wide"], cfg!(feature = "wide")),
];

/// The features that are off, with their crates.
pub fn off() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    FEATURES.into_iter().filter(|(.., is_on)| !is_on).map(|(feature, crates, _)| (feature, crates))
}

/// The feature that covers this crate, if it is off.
pub fn missing_for(name: &str) -> Option<&'static str> {
    off().find(|(_, crates)| crates.contains(&name)).map(|(feature, _)| feature)
}
