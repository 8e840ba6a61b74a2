//! Programs in the shapes that everyday Rust has: structs with operators, `while`, enums, `Index`, closures and iterators.

pub mod formula;
pub mod oscillator;
pub mod ratings;
pub mod rope;
pub mod terrain;
pub mod yields;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, Workload, assert_hand_matches_differences};

    fn check(workload: impl Workload) {
        assert_hand_matches_differences(&workload);
        Builder::new(workload).build().check().unwrap();
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient_and_that_with_differences() {
        check(formula::Fit::new(3, 5));
        check(oscillator::Oscillator { forces: 3 });
        check(ratings::Ratings::new(3, 20));
        check(rope::Rope { knots: 4 });
        check(terrain::Terrain { side: 4 });
        check(yields::Bonds { count: 5 });
    }
}
