//! What a loop changes is not replayed as if it had stayed the same.

use autodiff_runtime::prelude::*;

/// Asserts the gradient at `[2, 3, 5]`, and the slope along `[1, 10, 100]`.
macro_rules! assert_gradient {
    ($function:ident, $expected:expr) => {{
        let (x, expected): (&[f64], [f64; 3]) = (&[2.0, 3.0, 5.0], $expected);
        assert_eq!(gradient!($function, x), expected);
        let along = expected[0] + 10.0 * expected[1] + 100.0 * expected[2];
        assert_eq!(jvp!($function, x => vec![1.0, 10.0, 100.0]), ($function(x), along));
    }};
}

#[test]
fn a_list_of_indices() {
    #[differentiable]
    fn round_robin(x: &[f64]) -> f64 {
        let mut seats: Vec<usize> = vec![0, 1, 2];
        let mut score = 0.0;
        for _ in 0..2 {
            for k in 1..seats.len() {
                score += x[seats[0]] * x[seats[k]];
            }
            seats.swap_remove(0);
        }
        score
    }
    // x0 x1 + x0 x2 + x2 x1
    assert_gradient!(round_robin, [8.0, 7.0, 5.0]);
}

#[test]
fn an_index_behind_a_borrow() {
    fn hop(state: &mut usize) {
        *state = (*state + 2) % 3;
    }
    #[differentiable]
    fn walk(x: &[f64], state: &mut usize) -> f64 {
        let mut product = 1.0;
        for _ in 0..2 {
            hop(state);
            product *= x[*state];
        }
        product
    }
    #[differentiable]
    fn from_the_start(x: &[f64]) -> f64 {
        walk(x, &mut 0)
    }
    // x2 x1
    assert_gradient!(from_the_start, [0.0, 5.0, 3.0]);
}

#[test]
fn a_constant_that_a_method_changes() {
    trait Flip {
        fn flip(&mut self);
    }
    impl Flip for f64 {
        fn flip(&mut self) {
            *self = -*self;
        }
    }
    #[differentiable]
    fn alternating(x: &[f64]) -> f64 {
        let (mut sum, mut sign) = (0.0, 1.0);
        for term in x {
            sum += sign * term * term;
            sign.flip();
        }
        sum
    }
    assert_gradient!(alternating, [4.0, -6.0, 10.0]);
}
