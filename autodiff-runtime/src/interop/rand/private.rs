//! The parameters of laws that have no getters.

use crate::Scalar;
use std::fmt::Debug;

const CHANGED: &str =
    "this version of `rand_distr` keeps its parameters where their derivatives cannot find them";

/// The parameters of a law that is made of `N` floats, which `decode` turns into the arguments of `new`.
///
/// Nothing promises their order, so a known law is read as well. The optimiser does that at compile time.
///
/// # Safety
///
/// If `L` has the size of `N` floats, it has no padding.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn stored<L: Copy, F: Scalar, E, const N: usize>(
    law: &L,
    new: impl Fn([F; N]) -> Result<L, E>,
    decode: impl Fn([F; N]) -> [F; N],
) -> [F; N] {
    const { assert!(size_of::<L>() == size_of::<[F; N]>()) };
    // SAFETY: the sizes agree, the caller promises that every byte is initialised, and any bits are a float.
    let read = |law: &L| decode(unsafe { std::mem::transmute_copy(law) });
    let known = std::array::from_fn(|i| F::narrow([1.0, 4.0, 2.0][i]));
    assert!(new(known).is_ok_and(|law| read(&law) == known), "{CHANGED}");
    read(law)
}

/// The `Debug` text of a law that holds an enum, whose bytes cannot be read. It has every digit of each float.
pub struct Shown(String);

impl Shown {
    pub fn of(law: &impl Debug) -> Self {
        Self(format!("{law:?}"))
    }

    fn find(&self, field: &str) -> Option<&str> {
        let mut words = self.0.split([' ', ',', ':']).filter(|word| !word.is_empty());
        words.find(|&word| word == field).and_then(|_| words.next())
    }

    fn get<T: std::str::FromStr>(&self, field: &str) -> T {
        self.find(field).and_then(|text| text.parse().ok()).expect(CHANGED)
    }

    /// The shape and the scale.
    pub fn gamma(&self) -> [f64; 2] {
        match (self.find("lambda_inverse"), self.find("inv_shape")) {
            (Some(_), _) => [1.0, self.get("lambda_inverse")],
            (_, Some(_)) => [1.0 / self.get::<f64>("inv_shape"), self.get("scale")],
            (None, None) => [self.get::<f64>("d") + 1.0 / 3.0, self.get("scale")],
        }
    }

    pub fn beta(&self) -> [f64; 2] {
        (if self.get("switched_params") { ["b", "a"] } else { ["a", "b"] }).map(|shape| self.get(shape))
    }

    pub fn chi_squared(&self) -> [f64; 1] {
        [if self.0.contains("DoFExactlyOne") { 1.0 } else { 2.0 * self.gamma()[0] }]
    }

    pub fn student_t(&self) -> [f64; 1] {
        [self.get("dof")]
    }
}
