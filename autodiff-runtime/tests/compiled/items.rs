//! Loops over the items of arrays, which become loops over their indices, and those that must not.

use autodiff_runtime::prelude::*;
use std::array::from_fn;
use std::collections::HashMap;
use std::ops::Mul;

type Triple = [f64; 3];

#[derive(Clone, Differentiable)]
struct Block<const R: usize, const C: usize> {
    rows: [[f64; C]; R],
}

#[differentiable]
impl<const R: usize, const K: usize, const C: usize> Mul<&Block<K, C>> for &Block<R, K> {
    type Output = Block<R, C>;

    fn mul(self, right: &Block<K, C>) -> Block<R, C> {
        let mut rows = [[0.0; C]; R];
        for (row, left) in rows.iter_mut().zip(&self.rows) {
            for (a, other) in left.iter().zip(&right.rows) {
                for (entry, b) in row.iter_mut().zip(other) {
                    *entry += a * b;
                }
            }
        }
        Block { rows }
    }
}

#[differentiable]
fn multiplied_by_reference(x: f64, y: f64) -> f64 {
    let wide = Block::<3, 5> { rows: from_fn(|i| from_fn(|j| (x * i as f64 + y * j as f64).sin())) };
    let tall = vec![Block::<5, 2> { rows: from_fn(|i| [x * y, y + i as f64]) }];
    let product = &wide * &tall[0];
    product.rows[0][1] * product.rows[2][0]
}

#[differentiable]
fn dot(a: &Triple, b: &Triple) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable]
fn named_like_their_arrays(x: f64, y: f64) -> f64 {
    let (a, rest) = ([x, y, x * y], vec![[y, 2.0, x.sin()]]);
    dot(&a, &a) * dot(&a, &rest[0])
}

#[differentiable]
fn zipped_to_the_shorter(x: f64, y: f64) -> f64 {
    let (mut long, short) = ([x, y, x * y, 2.0], [y.exp(), x]);
    for (i, (target, factor)) in long.iter_mut().zip(short).enumerate() {
        *target *= factor + i as f64;
    }
    long.iter().copied().fold(0.5, |total, value| total * x + value)
}

#[differentiable]
fn left_early(x: f64, y: f64) -> f64 {
    let (mut values, mut total) = ([x, y, x * y, x + y], 0.0);
    for value in &mut values {
        if *value > 1.5 {
            break;
        } else if *value < 0.65 {
            continue;
        }
        *value = value.sin() * total + value.max(0.8);
        total += *value;
    }
    total * values[1] + values[2] * values[3]
}

#[differentiable]
fn given_to_methods_and_closures(x: f64, y: f64) -> f64 {
    let (weights, mut total) = ([x, -y, x * y], 0.0);
    for (i, weight) in weights.iter().enumerate() {
        let terms: [f64; 2] = from_fn(|j| weight * weights[j] - weight.powi(2));
        total += (0..i).map(|j| -weight * terms[j]).sum::<f64>() + weight.abs();
    }
    total
}

#[differentiable]
fn measured_by_len(x: f64, y: f64) -> f64 {
    let mut table = [[x, y, 1.0], [x * y, 2.0, y]];
    for i in 0..table.len() {
        for j in i..table[i].len() {
            table[i][j] *= table[1 - i][2 - j];
        }
    }
    table[0][0] + table[0][1] * table[0][2] + table[1][1] * table[1][2]
}

#[differentiable]
fn copied_before_it_changes(x: f64, y: f64) -> f64 {
    let (mut values, mut total) = ([x, y, x * y], 0.0);
    for value in values {
        values[2] = value * total;
        total += value * value;
    }
    total + values[2]
}

#[differentiable]
fn copied_before_an_inner_loop_changes_it(x: f64, y: f64) -> f64 {
    let mut rows = [[x, y], [x * y, 2.0]];
    for pivot in rows {
        for row in rows.iter_mut() {
            for (entry, above) in row.iter_mut().zip(pivot) {
                *entry -= 0.1 * above;
            }
        }
    }
    rows[1][0] * rows[1][1]
}

#[differentiable]
fn copied_and_lent_in_one_source(x: f64, y: f64) -> f64 {
    let (mut values, factors, mut total) = ([x, y], [2.0, 3.0], 0.0);
    for ((factor, old), new) in factors.iter().zip(values).zip(&mut values) {
        *new *= factor;
        total += old * *new;
    }
    total
}

#[differentiable]
fn borrowed_through_two_references(x: f64, y: f64) -> f64 {
    let (first, second, mut total) = ([x, y], [y, x * y], 0.0);
    let mut rows = [&first, &second];
    let all = &rows;
    for value in all[0].iter() {
        rows[0] = &second;
        total += value * rows[0][1];
    }
    total
}

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

struct Triangle {
    corners: [usize; 3],
    weights: [Point; 2],
}

#[differentiable(wrt(points))]
fn gathered(triangle: &Triangle, points: &[Point]) -> f64 {
    let [a, b, c] = triangle.corners.map(|corner| points[corner]);
    let edges = triangle.weights.map(|w| Point { x: (b.x - a.x) * w.x, y: (c.y - a.y) * w.y * b.x });
    edges.map(|edge| edge.x * edge.y).iter().sum::<f64>() + [2, 0].map(|i| points[i].x * a.y)[0]
}

#[differentiable]
fn mapped_from_fields_and_literals(x: f64, y: f64) -> f64 {
    let triangle =
        Triangle { corners: [2, 0, 1], weights: [Point { x: 1.0, y: 2.0 }, Point { x: 0.5, y: 3.0 }] };
    gathered(&triangle, &[Point { x, y }, Point { x: x * y, y: x }, Point { x: y.sin(), y: 1.5 }])
}

#[differentiable]
fn mapped_from_borrows_of_temporaries(x: f64, y: f64) -> f64 {
    let terms = [10.to_string().as_str(), "abc"].map(|name| x * y.powi(name.len() as i32));
    terms[0] * terms[1]
}

#[differentiable]
fn mapped_from_what_owns_or_borrows(x: f64, y: f64) -> f64 {
    let lists = [vec![x, y], vec![x * y]].map(|mut list| {
        list.push(list[0] * y);
        list
    });
    let [first, second] = [&lists[0], &lists[1]].map(|list| &list[1]);
    let (mut p, mut q) = (x, y);
    [&mut p, &mut q].map(|each| std::mem::replace(each, first * y))[1] * second * p + q
}

#[differentiable]
fn copied_through_a_reference(x: f64, y: f64) -> f64 {
    let mut values = [x, y, x * y];
    let before = &values;
    for value in *before {
        values[0] += value * value;
    }
    values[0]
}

#[differentiable]
fn changed_on_the_way_out(x: f64, y: f64) -> f64 {
    let mut values = [x, y];
    let before = &values;
    for &value in before {
        if value < x.max(y) {
            values = [x * y; 2];
            return value * values[0];
        }
    }
    x
}

#[differentiable]
impl Block<1, 2> {
    fn clamp(&mut self, top: f64) {
        self.rows[0][1] = self.rows[0][1].min(top) * 0.5;
    }
}

#[differentiable]
fn changed_by_a_namesake_of_a_float_method(x: f64, y: f64) -> f64 {
    let (mut pair, mut total): ((Block<1, 2>, f64), f64) = ((Block { rows: [[x, y]] }, x), 0.0);
    for value in pair.0.rows[0] {
        pair.0.clamp(value);
        total += value * value;
    }
    total
}

#[differentiable]
fn reborrowed_beyond_their_iterations(x: f64, y: f64) -> f64 {
    let (mut first, mut second) = (x, y);
    let mut both = [&mut first, &mut second];
    let mut kept: Vec<&mut f64> = Vec::new();
    for each in both.iter_mut() {
        kept.push(*each);
    }
    *kept[0] *= y;
    first * second
}

#[allow(dead_code)]
mod geometry {
    pub struct Box {
        pub rows: [f64; 3],
    }
}

#[derive(Clone, Differentiable)]
struct List {
    rows: Vec<f64>,
}

#[differentiable]
fn boxed_beside_a_namesake(x: f64, y: f64) -> f64 {
    let list: Box<List> = Box::new(List { rows: vec![x, y] });
    list.rows.iter().map(|row| row * row).sum()
}

#[differentiable]
fn scale_of(table: &(HashMap<&str, f64>, f64)) -> f64 {
    table.1 * table.1
}

#[differentiable]
fn lent_with_borrowed_keys(x: f64, y: f64) -> f64 {
    let (key, mut table) = (String::from("rate"), HashMap::new());
    table.insert(key.as_str(), x);
    scale_of(&(table, x * y))
}

#[differentiable]
fn borrowed_before_it_points_elsewhere(x: f64, y: f64) -> f64 {
    let (first, second) = ([x, y], [x * y, y.sin()]);
    let (mut current, mut total) = (&first, 0.0);
    for value in current {
        current = &second;
        total += value * current[0];
    }
    total
}

#[differentiable]
fn hidden_by_a_variable(x: f64, y: f64) -> f64 {
    let (values, mut total) = ([x, y], 0.0);
    for (i, value) in values.iter().enumerate() {
        let (values, i) = ([y * y, x * x], 1 - i);
        total += value * values[i];
    }
    total
}

#[differentiable]
fn kept_beyond_their_iterations(x: f64, y: f64) -> f64 {
    let (mut table, factors) = ([[x, y], [x * y, 2.0]], [y, x]);
    let (mut entries, mut scalings) = (Vec::new(), Vec::new());
    for row in &mut table {
        for entry in row.iter_mut() {
            entries.push(entry);
        }
    }
    for &factor in &factors {
        scalings.push(move |value: f64| value * factor);
    }
    *entries[0] = scalings[1](*entries[2]);
    table[0][0] * table[0][1]
}

#[differentiable]
fn rest_of_a_slice(x: f64, y: f64) -> f64 {
    let values: &[f64] = &[x, y, x * y];
    let [first, rest @ ..] = values else { return 0.0 };
    rest.iter().map(|value| value * first).sum()
}

#[differentiable]
fn beyond_registers(x: f64, y: f64) -> f64 {
    let (mut values, other): ([f64; 70], [f64; 70]) = (from_fn(|i| x + i as f64), [y; 70]);
    for (value, factor) in values.iter_mut().zip(&other) {
        *value = (*value * factor).sin();
    }
    values.iter().zip(&other).map(|(a, b)| a * b).sum()
}

cases! {
    multiplied_by_reference
    named_like_their_arrays
    zipped_to_the_shorter
    left_early
    given_to_methods_and_closures
    measured_by_len
    copied_before_it_changes
    copied_before_an_inner_loop_changes_it
    copied_and_lent_in_one_source
    borrowed_through_two_references
    mapped_from_fields_and_literals
    mapped_from_borrows_of_temporaries
    mapped_from_what_owns_or_borrows
    copied_through_a_reference
    changed_on_the_way_out
    changed_by_a_namesake_of_a_float_method
    reborrowed_beyond_their_iterations
    boxed_beside_a_namesake
    lent_with_borrowed_keys
    borrowed_before_it_points_elsewhere
    hidden_by_a_variable
    kept_beyond_their_iterations
    rest_of_a_slice
    beyond_registers
}

#[test]
fn narrow_floats_are_borrowed_from_their_arrays() {
    #[differentiable]
    fn squared(values: &[f32; 3]) -> f32 {
        values.iter().map(|value| value * value).sum()
    }
    assert_eq!(gradient!(squared, &[1.0, 2.0, 3.0]), [2.0, 4.0, 6.0]);
    assert_eq!(jvp!(squared, &[1.0, 2.0, 3.0] => [1.0, 0.0, 1.0]), (14.0, 8.0));
}

#[test]
fn a_large_referent_is_not_copied_to_the_stack() {
    const LENGTH: usize = 2_000_000;
    #[differentiable]
    fn scaled(values: &[f64; LENGTH], x: f64) -> f64 {
        values[3] * x
    }
    #[differentiable(wrt(x))]
    fn outer(x: f64, values: &[f64; LENGTH]) -> f64 {
        scaled(values, x)
    }
    let values: Box<[f64; LENGTH]> = vec![1.5; LENGTH].try_into().unwrap();
    assert_eq!(gradient!(outer, 2.0, &values), 1.5);
}

#[test]
#[should_panic(expected = "index out of bounds")]
fn a_row_that_is_missing_panics_though_no_item_is_read() {
    #[differentiable]
    fn counted(rows: &[Triple], row: usize) -> f64 {
        let mut total = rows[0][0];
        for (i, _) in rows[row].iter().enumerate() {
            total *= i as f64;
        }
        total
    }
    gradient!(counted, &[[1.0; 3]], 1);
}
