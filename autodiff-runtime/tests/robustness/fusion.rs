//! Long loops that are pulled back as they run. Forward mode, which records nothing, is the oracle.

use crate::heap::peak_bytes;
use autodiff_runtime::prelude::*;

const LONG: usize = 4_000;

/// Compares the modes, and gives the memory of a first gradient of a loop that is this long.
fn memory(gradient: fn(usize) -> (f64, f64), along: fn(f64, f64, usize) -> f64, count: usize) -> isize {
    let check = move || {
        let mut slopes = (0.0, 0.0);
        let bytes = peak_bytes(|| slopes = gradient(count));
        for (slope, expected) in [(slopes.0, along(1.0, 0.0, count)), (slopes.1, along(0.0, 1.0, count))] {
            assert!(expected != 0.0 && (slope / expected - 1.0).abs() < 1e-9, "{slope} is not {expected}");
        }
        bytes
    };
    std::thread::spawn(check).join().unwrap()
}

/// Each function takes two floats and a count. The flag says that it needs no more memory for a longer loop.
macro_rules! cases {
    ($($function:ident $is_flat:literal,)*) => {
        mod agrees {$(
            #[test]
            fn $function() {
                use autodiff_runtime::prelude::*;
                let [short, long] = [1, 3].map(|times| {
                    super::memory(
                        |count| gradient!(super::$function, 0.7, 1.3, count),
                        |dx, dy, count| jvp!(super::$function, 0.7 => dx, 1.3 => dy, count).1,
                        times * super::LONG,
                    )
                });
                assert!(!$is_flat || 4 * long < 5 * short, "{short} bytes grew to {long}");
            }
        )*}
    };
}
cases! {
    sum_over_data true,
    chain_with_objects true,
    recurrence_with_exits true,
    draws_from_a_generator true,
    borrow_from_before true,
    kernels_and_closures true,
    carried_and_captured false,
    carried_and_borrowed false,
    state_behind_a_closure false,
    state_in_memory false,
    state_behind_a_borrow false,
    iterator_with_state false,
    constant_that_gets_a_lane false,
    infinite_slope_that_is_unused false,
}

#[derive(Clone, Copy, Differentiable)]
struct Line {
    slope: f64,
    height: f64,
}

#[differentiable]
trait Curve {
    fn at(&self, t: f64) -> f64;
}

#[differentiable]
impl Curve for Line {
    fn at(&self, t: f64) -> f64 {
        (self.slope * t + self.height).sin() * self.height + self.slope * self.slope
    }
}

fn time(i: usize) -> f64 {
    (i % 97) as f64 / 97.0
}

#[differentiable]
fn sum_over_data(x: f64, y: f64, count: usize) -> f64 {
    let (mut weights, mut total) = (vec![x, y], x * y);
    weights[1] *= x;
    for i in 0..count {
        if i % 5 == 0 {
            continue;
        }
        total += (weights[i % 2] * time(i) + y).exp();
    }
    weights[0] = total;
    weights[0].ln() * weights[1]
}

#[differentiable]
fn chain_with_objects(x: f64, y: f64, count: usize) -> f64 {
    let line = Line { slope: x, height: y };
    let curve: &dyn Curve = &line;
    (0..count).map(|i| curve.at(time(i)) * x).sum::<f64>().sqrt()
}

#[differentiable]
fn recurrence_with_exits(x: f64, y: f64, count: usize) -> f64 {
    let (mut level, mut i) = (y, 0);
    loop {
        let next = (1.0 - 1e-4 * x) * level + time(i) * y;
        if i == count {
            return next * level;
        }
        level = next;
        i += 1;
    }
}

struct Generator(u64);

#[differentiable(wrt(mean))]
fn draw(mean: f64, generator: &mut Generator) -> f64 {
    generator.0 = generator.0 * 48_271 % 2_147_483_647;
    mean + generator.0 as f64 / 2e9
}

#[differentiable(wrt(x, y))]
fn price(x: f64, y: f64, count: usize, generator: &mut Generator) -> f64 {
    let mut total = 0.0;
    for _ in 0..count {
        total += (draw(x, generator).exp() - 2.0 * y).max(0.0);
    }
    total / count as f64
}

#[differentiable]
fn draws_from_a_generator(x: f64, y: f64, count: usize) -> f64 {
    price(x, y, count, &mut Generator(1))
}

#[differentiable]
fn borrow_from_before(x: f64, y: f64, count: usize) -> f64 {
    let line = Line { slope: x, height: y };
    let (early, mut total) = (&line, 0.0);
    for i in 0..count {
        total += early.slope * line.at(time(i));
    }
    total * early.height
}

#[differentiable]
fn square(x: &f64) -> f64 {
    x * x
}

/// `sin` might write to a variable whose type is not spelled, so the loop seems to carry it.
#[differentiable]
fn carried_and_captured(x: f64, y: f64, count: usize) -> f64 {
    let mut gain = square(&x);
    gain *= y;
    let (amplified, mut i) = (|signal: f64| gain * signal, 0);
    let signal = loop {
        let signal = square(&gain.sin()) + if i == 100 { square(&gain) } else { 0.0 };
        i += 1;
        if i == count {
            break signal;
        }
    };
    amplified(signal)
}

#[differentiable]
fn carried_and_borrowed(x: f64, y: f64, count: usize) -> f64 {
    let (mut level, mut i) = (x * y, 0);
    let early = &level;
    loop {
        let next = square(early) * time(i) + square(&level);
        i += 1;
        if i == count {
            level = next * y;
            break;
        }
    }
    level
}

#[differentiable]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable]
fn kernels_and_closures(x: f64, y: f64, count: usize) -> f64 {
    let weights: Vec<f64> = (0..14).map(|i| x * time(i) + y).collect();
    let (bend, mut total) = (|t: f64| (t * y).sin(), 0.0);
    for i in 0..count {
        total += bend(dot(&weights, &[time(i); 14])) + dot(&weights, &weights);
    }
    total
}

#[differentiable]
fn state_behind_a_closure(x: f64, y: f64, count: usize) -> f64 {
    let (mut squares, mut total) = (0.0, 0.0);
    let note = &mut |term: f64| squares += term * term;
    for i in 0..count {
        let term = x * time(i) + y;
        note(term);
        total += term;
    }
    total + squares
}

#[differentiable]
fn state_in_memory(x: f64, y: f64, count: usize) -> f64 {
    let (mut line, mut total) = (Box::new(Line { slope: x, height: y }), 0.0);
    for i in 0..count {
        total += line.at(time(i));
        line.height += 1e-4 * line.slope;
    }
    total
}

#[differentiable]
fn nudge(holder: &mut Option<&mut f64>, by: f64) -> f64 {
    let Some(value) = holder else { return 0.0 };
    **value += 1e-4 * by;
    value.sin()
}

#[differentiable]
fn state_behind_a_borrow(x: f64, y: f64, count: usize) -> f64 {
    let (mut state, mut total) = (x, 0.0);
    let holder = (&mut Some(&mut state),);
    for _ in 0..count {
        total += nudge(holder.0, y);
    }
    total
}

#[differentiable]
fn iterator_with_state(x: f64, y: f64, count: usize) -> f64 {
    let (mut powers, mut total) = (std::iter::successors(Some(x), |it| Some(it + 1e-4 * y * it)), 0.0);
    for _ in 0..count {
        total += powers.next().unwrap().sin();
    }
    total
}

#[differentiable]
fn constant_that_gets_a_lane(x: f64, y: f64, count: usize) -> f64 {
    let (mut rows, mut total) = (vec![vec![0.5; 3], vec![0.25; 3]], 0.0);
    rows[0][0] = x;
    let entry = |i: usize| rows[usize::from(i > 100)][i % 3];
    for i in 0..count {
        total += (entry(i) * y).sin() * x;
    }
    total * entry(200)
}

#[differentiable]
fn infinite_slope_that_is_unused(x: f64, y: f64, count: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..count {
        total += if i == 3000 { (x - 0.7).sqrt() } else { Line { slope: x, height: y }.at(time(i)) };
    }
    (total * 0.0 + x) * y
}

#[test]
fn a_hook_in_a_long_loop_sees_its_true_cotangent() {
    #[differentiable]
    fn clipped(x: f64) -> f64 {
        let mut total = 0.0;
        for i in 0..LONG {
            total += with_derivative(x * x, |cotangent| cotangent.min(2.0)) + 0.0 * time(i);
        }
        3.0 * total
    }
    assert_eq!(gradient!(clipped, 0.5), 2.0 * LONG as f64);
}
