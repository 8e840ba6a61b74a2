//! Small values that are lent to a callee, wherever the caller has them and whatever the callee does with them.

#![allow(
    clippy::op_ref,
    clippy::needless_borrow,
    clippy::unnecessary_mut_passed,
    reason = "these borrows are what is tested"
)]

use crate::plane::{Vector, vector};
use autodiff_runtime::prelude::*;
use std::ops::Sub;

#[differentiable]
impl Vector {
    fn cross(&self, other: &Self) -> f64 {
        self.a * other.b - self.b * other.a
    }

    fn turn(&self) -> f64 {
        self.cross(&vector(self.b, 1.0)) * self.dot(*self)
    }

    fn larger(&self) -> &f64 {
        if self.a * self.a > self.b { &self.a } else { &self.b }
    }

    fn gain(&mut self, other: &Self, by: &f64) {
        self.a += other.a * by;
        self.b += other.b * *by;
    }
}

#[differentiable]
impl Sub<&Vector> for &Vector {
    type Output = Vector;
    fn sub(self, other: &Vector) -> Vector {
        vector(self.a - other.a, self.b - other.b)
    }
}

#[differentiable]
fn wherever_the_referent_is(x: f64, y: f64) -> f64 {
    let (own, list, boxed) =
        (vector(x, y * x), vec![vector(y, x), vector(x * x, 2.0)], Box::new(vector(y, y * y)));
    let mut mutable = vector(x + y, x);
    let array = [own, list[0]];
    own.cross(&list[1])
        + list[0].cross(&own) * boxed.cross(&boxed)
        + Vector::cross(&&own, &mut mutable) * own.cross(&vector(0.5, 0.25))
        + array[usize::from(x > y)].cross(&array[usize::from(x < y)])
        + (own + list[0]).cross(if x > y { &own } else { &list[1] })
        + (&own - &(&list[0] - &own)).turn()
}

#[differentiable]
fn beside_a_write(x: f64, y: f64) -> f64 {
    let (mut total, mut weights) = (vector(x, 0.0), vec![x, y]);
    for i in 0..2 {
        let step = vector(total.b + y, total.a * x);
        total.gain(&step, &weights[i]);
        weights[i] *= total.a;
    }
    total.turn() + weights[0] * weights[1]
}

#[differentiable]
fn keep<'a>(kept: &mut Vec<&'a Vector>, lent: &'a Vector) -> f64 {
    kept.push(lent);
    lent.a * lent.b
}

#[differentiable]
fn outliving_the_call(x: f64, y: f64) -> f64 {
    let (first, second, mut kept) = (vector(x, y), vector(y * x, x), Vec::new());
    let (larger, product) = (first.larger(), keep(&mut kept, &second));
    let other = second.larger() * first.turn();
    larger * other + product * kept[0].a
}

#[differentiable]
fn taken_apart(lent: &Vector, pair: &[f64; 2]) -> f64 {
    let (&Vector { a, .. }, same) = (lent, lent);
    let &Vector { b, .. } = lent;
    let [first, _] = pair;
    let [_, second] = *pair;
    a * b * first + second * same.turn() + same.a * lent[1] + pair[usize::from(a > b)] * pair[..1][0]
}

#[differentiable]
fn mapped<const N: usize>(values: &[f64; N], by: &Vector) -> [f64; N] {
    std::array::from_fn(|i| values[i] * values[N - 1 - i] * by.a)
}

#[differentiable]
fn in_every_form(x: f64, y: f64) -> f64 {
    let (own, heap) = (vector(x, y), vec![y * x, x.sin(), y]);
    let in_a_lane = heap.first_chunk::<2>().unwrap();
    let (small, large) = (mapped(&[x, y, x * y], &own), mapped(&[x * y; 12], &own));
    taken_apart(&own, in_a_lane) + taken_apart(&own, &[x, 2.0]) + small[0] * small[1] + large[7]
}

#[differentiable]
fn lent_only_to_be_tested(x: f64, y: f64) -> f64 {
    if vector(1.0, 1.0).cross(&Box::new(vector(x, y))) > 0.0 { x * y } else { x / y }
}

cases!(lent_only_to_be_tested wherever_the_referent_is beside_a_write outliving_the_call in_every_form);

#[test]
fn a_loop_that_is_fused_reads_its_referent() {
    const TERMS: usize = 100_000;
    #[differentiable]
    fn repeated(lent: &Vector) -> f64 {
        let mut sum = 0.0;
        for _ in 0..TERMS {
            sum += lent.cross(&vector(1.0, lent.a)) * lent.larger();
        }
        sum
    }
    // Each term is (a² - b) a.
    let (gradient, terms) = (gradient!(repeated, &vector(2.0, 1.0)), TERMS as f64);
    assert_eq!(gradient.to_flat(), [11.0 * terms, -2.0 * terms]);
}

#[test]
fn a_float_of_single_precision_is_lent() {
    #[differentiable]
    fn square(x: &f32) -> f32 {
        x * *x
    }
    #[differentiable]
    fn fourth(x: f32) -> f32 {
        square(&square(&x))
    }
    assert_eq!(gradient!(fourth, 2.0), 32.0);
}

#[test]
fn a_borrow_is_returned_beside_a_constant_of_another_type() {
    #[differentiable]
    trait Force {
        fn at(&self, x: f64) -> f64;
    }
    #[differentiable]
    impl Force for f64 {
        fn at(&self, x: f64) -> f64 {
            self * x
        }
    }
    #[differentiable]
    impl Force for () {
        fn at(&self, _: f64) -> f64 {
            0.0
        }
    }
    #[differentiable]
    fn active(stiffness: &f64) -> &dyn Force {
        if *stiffness > 0.0 {
            return stiffness;
        }
        &()
    }
    #[differentiable]
    fn total(a: f64, b: f64) -> f64 {
        let (first, second) = (active(&a), active(&b));
        first.at(2.0) + second.at(3.0)
    }
    assert_eq!(gradient!(total, 1.0, 1.0), (2.0, 3.0));
    assert_eq!(jvp!(total, 1.0 => 1.0, 1.0 => 10.0).1, 32.0);
}

#[cfg(feature = "nalgebra")]
mod matrices {
    use autodiff_runtime::prelude::*;
    use nalgebra::{Matrix3, Vector3};

    #[differentiable]
    fn energy(m: &Matrix3<f64>, v: &Vector3<f64>) -> f64 {
        v.dot(&(m * v)) + (v - &(*v * m[(0, 1)])).norm() + v.x * v[2] + Vector3::norm_squared(v)
    }

    #[differentiable]
    fn lent(x: f64, y: f64) -> f64 {
        let (mut v, list) = (Vector3::new(x, y, x * y), vec![Vector3::new(y, 1.0, x)]);
        let m = v * list[0].transpose();
        v += &list[0];
        energy(&m, &v) * energy(&(&m * &m), &list[0]) + Vector3::dot(&v, &(&v + &list[0]))
    }

    cases!(lent);
}
