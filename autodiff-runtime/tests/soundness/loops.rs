//! What a loop changes is not replayed as if it had stayed the same.

#![allow(clippy::needless_range_loop, clippy::mut_range_bound, reason = "these spellings are under test")]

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

#[test]
fn a_bound_that_changes_what_the_loop_reads() {
    #[differentiable]
    fn doublings(gain: &mut f64) -> usize {
        *gain *= 2.0;
        3
    }
    #[differentiable]
    fn amplified(x: &[f64]) -> f64 {
        let (mut gain, mut sum) = (x[0], 0.0);
        for i in 0..doublings(&mut gain) {
            sum += gain * x[i];
        }
        sum
    }
    // 2 x0 (x0 + x1 + x2)
    assert_gradient!(amplified, [24.0, 4.0, 4.0]);

    fn skip_one(start: &mut usize) -> usize {
        *start += 1;
        9
    }
    #[differentiable]
    fn tail(x: &[f64]) -> f64 {
        let (mut start, mut sum) = (0, 0.0);
        for (_, v) in (0..skip_one(&mut start)).zip(&x[start..]) {
            sum += v * v;
        }
        sum
    }
    assert_gradient!(tail, [0.0, 6.0, 10.0]);
}

#[test]
fn a_constant_that_a_call_lent() {
    fn triple(weight: &mut f64) {
        *weight *= 3.0;
    }
    #[differentiable]
    fn weighted(x: &[f64]) -> f64 {
        let weight = Box::leak(Box::new(1.0));
        let mut sum = 0.0;
        for v in x {
            sum += *weight * v;
            triple(weight);
        }
        sum
    }
    assert_gradient!(weighted, [1.0, 3.0, 9.0]);
}

#[test]
fn a_constant_with_a_second_name() {
    struct Dial {
        level: f64,
    }
    struct Panel {
        dial: Dial,
    }
    impl std::ops::Deref for Panel {
        type Target = Dial;
        fn deref(&self) -> &Dial {
            &self.dial
        }
    }
    #[differentiable]
    fn ramped(x: &[f64]) -> f64 {
        let (mut panel, mut sum) = (Panel { dial: Dial { level: 0.0 } }, 0.0);
        for v in x {
            panel.dial.level += 2.0;
            sum += panel.level * v;
        }
        sum
    }
    assert_gradient!(ramped, [2.0, 4.0, 6.0]);
}

#[test]
fn a_copy_of_the_array_that_is_written() {
    #[differentiable]
    fn accumulated(x: &[f64]) -> f64 {
        let mut all = [x[0], x[1], x[2]];
        for v in all {
            all[1] += v;
        }
        all[1]
    }
    assert_gradient!(accumulated, [1.0, 2.0, 1.0]);
}

#[test]
fn a_trait_that_gives_a_vec_another_iter() {
    trait Shifted {
        fn iter(&self) -> std::slice::Iter<'_, f64>;
    }
    impl Shifted for Vec<f64> {
        fn iter(&self) -> std::slice::Iter<'_, f64> {
            self[2..].iter()
        }
    }
    #[differentiable]
    fn dotted(x: &[f64]) -> f64 {
        let taps = vec![1.0, 2.0, 3.0, 4.0, 5.0];
        taps.iter().zip(x).map(|(tap, v)| tap * v).sum()
    }
    assert_gradient!(dotted, [3.0, 4.0, 5.0]);
}

#[test]
fn a_start_that_the_loop_advances() {
    fn end() -> usize {
        3
    }
    #[differentiable]
    fn remainder(x: &[f64]) -> f64 {
        let (mut next, mut sum) = (1, 0.0);
        for j in next..end() {
            sum += x[j] * x[j];
            next += 1;
        }
        sum * next as f64
    }
    assert_gradient!(remainder, [0.0, 18.0, 30.0]);
}

#[test]
fn an_item_of_a_view_that_an_inner_loop_updates() {
    #[differentiable]
    fn rest(values: &mut [f64]) -> &mut [f64] {
        &mut values[1..]
    }
    #[differentiable]
    fn fourth_powers(x: &[f64]) -> f64 {
        let mut values = x.to_vec();
        let view = rest(&mut values);
        for v in view {
            for _ in 0..2 {
                *v *= *v;
            }
        }
        values.iter().sum()
    }
    assert_gradient!(fourth_powers, [1.0, 108.0, 500.0]);
}

#[test]
fn an_exit_inside_a_macro_that_is_named_like_a_logger() {
    macro_rules! warn {
        ($text:literal) => {
            break
        };
    }
    #[differentiable]
    fn first_two(x: &[f64]) -> f64 {
        let mut sum = 0.0;
        for i in 0..x.len() {
            if i == 2 {
                warn!("the rest are left out");
            }
            sum += x[i] * x[i];
        }
        sum
    }
    assert_gradient!(first_two, [4.0, 6.0, 0.0]);
}

#[test]
fn an_index_with_a_method_named_like_a_floats() {
    trait Step {
        fn round(&mut self);
    }
    impl Step for usize {
        fn round(&mut self) {
            *self = (*self + 2) % 3;
        }
    }
    #[differentiable]
    fn two_seats(x: &[f64]) -> f64 {
        let (mut seat, mut sum) = (0_usize, 0.0);
        for _ in 0..2 {
            sum += x[seat] * x[seat];
            seat.round();
        }
        sum
    }
    assert_gradient!(two_seats, [4.0, 0.0, 10.0]);
}

#[test]
fn a_source_is_sliced_by_a_range_in_a_variable() {
    #[differentiable]
    fn middle_squares(x: f64) -> f64 {
        let (values, middle) = ([1.0, x, 2.0 * x, x * x], 1..3);
        values[middle].iter().map(|value| value * value).sum()
    }
    // 5x²
    assert_slope!(middle_squares(3.0), 30.0);
}

fn halve(rate: &mut f64) {
    *rate /= 2.0;
}

#[test]
fn a_slope_is_read_through_a_borrow_that_is_handed_on() {
    #[differentiable]
    fn discounted(x: f64) -> f64 {
        let (flows, mut factor, mut total) = ([x; 3], 1.0_f64, 0.0);
        let rate = &mut factor;
        for i in 0..flows.len() {
            total = rate.mul_add(flows[i], total);
            halve(rate);
        }
        total
    }
    assert_slope!(discounted(2.0), 1.75);
}
