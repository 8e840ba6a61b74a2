//! Marked code that a `macro_rules!` makes.

use autodiff_runtime::prelude::*;

macro_rules! with_fragments {
    ($sum:expr, $negative:expr, $literal:literal, $range:pat, $shape:ty, $width:expr, $choice:expr) => {
        #[derive(Differentiable)]
        struct Row([f64; 2 * $width]);

        #[differentiable]
        fn tripled(x: f64, row: $shape) -> f64 {
            let scaled = vec![x * $sum, -$sum as f64, $negative.abs(), $literal.abs()];
            match row.0.len() {
                $range => {
                    let total: f64 = scaled.iter().sum();
                    f64::abs($choice * total)
                }
                _ => 0.0,
            }
        }

        fn ruled(x: f64) -> f64 {
            x * $sum
        }

        #[derivative(of = ruled)]
        fn ruled_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
            (ruled(x), |v| v * $sum)
        }

        #[test]
        fn a_fragment_keeps_its_precedence() {
            let row = Row([0.0; 4]);
            assert_eq!(row.zero_tangent().0.len(), 4);
            assert_eq!(tripled(5.0, &row), 24.0);
            assert_eq!(value_and_gradient!(|x: f64| tripled(x, &row), 5.0), (24.0, 3.0));
            assert_eq!(value_and_gradient!(|x: f64| 2.0 * ruled(x), 2.0 * $sum), (36.0, 6.0));
        }
    };
}

macro_rules! passing_on {
    ($sum:expr) => {
        with_fragments!($sum, -4.0_f64, -8.0_f64, 1..=4 | 9, &Row, 1 + 1, if true { 1.0 } else { 2.0 });
    };
}
passing_on!(1.0 + 2.0);

struct Table {
    scale: fn(f64) -> f64,
}

impl Table {
    #[allow(dead_code, reason = "a call that lost its parentheses would reach it")]
    fn scale(&self, _: f64) -> f64 {
        200.0
    }
}

const TABLE: Table = Table { scale: |x| x + 1.0 };

macro_rules! pick {
    (k = ($value:expr)) => {
        0.0
    };
    (k = $value:expr) => {
        1.0
    };
}

macro_rules! in_odd_places {
    ($x:ident, $callee:expr, $exit:expr, $declaration:stmt, $cases:pat, $test:expr, $float:ty, $sum:expr) => {
        #[differentiable]
        #[allow(unreachable_code, clippy::all, reason = "the fragments are odd on purpose")]
        fn oddly($x: f64) -> f64 {
            $declaration
            let is_reached = (|| -> bool { $exit || true })();
            let count = match 2 {
                count @ $cases => count,
                _ => 0,
            };
            let chosen = if let true = $test { pick!(k = $sum) } else { 0.0 };
            assert!(count as $float < 3.0 && stringify!(2 * $sum).len() == "2 * 1 + 2".len());
            $x * $callee(2.0) * f64::from(count + i32::from(is_reached)) * chosen
        }
    };
}
in_odd_places!(x, TABLE.scale, return false, let x = x * x, 1 | 2, false || true, f64, 1 + 2);

#[test]
fn a_fragment_stays_whole() {
    assert_eq!(oddly(5.0), 150.0);
    assert_eq!(value_and_gradient!(oddly, 5.0), (150.0, 60.0));
}

macro_rules! slope_beside_ten {
    ($factor:expr) => {{
        let k = 10.0;
        gradient!(|x: f64| k * x * $factor, 1.0)
    }};
}

#[test]
fn two_captures_may_have_one_spelling() {
    let k = 2.0;
    assert_eq!(slope_beside_ten!(k), 20.0);
}

macro_rules! with_namesakes {
    ($position:ident, $outer:lifetime, $pair:expr, $a:ident, $b:ident) => {
        #[differentiable]
        fn weighted(p: f64, q: f64) -> f64 {
            let mut total = 0.0;
            for ($position, x) in [p, q].iter().enumerate() {
                total += x * x * (1 + $position) as f64;
            }
            total
        }

        #[differentiable]
        #[allow(unused_labels, reason = "the inner one is only a namesake")]
        fn leaving(x: f64) -> f64 {
            let mut kept;
            $outer: {
                'a: {
                    kept = x;
                    if x > 0.0 {
                        break $outer;
                    }
                }
                kept = 1.0;
            }
            kept * x
        }

        #[differentiable]
        fn replaced(x: f64) -> f64 {
            let (mut $a, mut $b) = (x, x);
            let before = $a + $b;
            $pair = (x * x, x * x);
            $a * $b + before
        }
    };
}
with_namesakes!(x, 'a, (a, b), a, b);

#[test]
fn bindings_and_labels_have_hygiene() {
    assert_eq!(gradient!(weighted, 3.0, 5.0), (6.0, 20.0));
    assert_eq!(gradient!(leaving, 2.0), 4.0);
}

#[test]
fn a_fragment_may_be_several_places() {
    assert_eq!(value_and_gradient!(replaced, 2.0), (20.0, 34.0));
}

#[differentiable]
fn either_way(result: Result<f64, f64>) -> f64 {
    let (Ok(r#a) | Err(a)) = result;
    a * a
}

#[test]
fn a_raw_name_is_the_same_variable() {
    assert_eq!(gradient!(either_way, Err(3.0)), Err(6.0));
}

macro_rules! with_attributes {
    ($(#[$attribute:meta])*) => {
        #[differentiable]
        fn configured(x: f64) -> f64 {
            let mut power = x;
            $(#[$attribute])*
            { power *= x; }
            #[cfg_attr(test, allow(unused), cfg(not(test)))]
            { power *= x; }
            #[cfg_attr(all(), cfg(any()))]
            { power *= x; }
            for _ in 0..2 {
                #![cfg(not(test))]
                power *= x;
            }
            #[cfg_attr(not(test), cfg(not(test)))]
            { power *= x; }
            power
        }
    };
}
with_attributes!(#[cfg(not(test))]);

#[test]
fn every_spelling_of_a_condition_is_applied() {
    assert_eq!(value_and_gradient!(configured, 3.0), (9.0, 6.0));
}

#[derive(Differentiable)]
struct Pairs {
    cells: Vec<f64>,
}

macro_rules! with_accessor {
    ($row:ident) => {
        #[differentiable]
        impl Pairs {
            fn get(&self, $row: usize, i: usize) -> f64 {
                self.cells[$row * 2 + i]
            }

            fn first_column(&self) -> f64 {
                let mut total = 0.0;
                for k in 0..2 {
                    total += self.get(k, 0);
                }
                total
            }
        }
    };
}
with_accessor!(i);

#[test]
fn an_accessors_parameters_have_hygiene() {
    let slopes = gradient!(Pairs::first_column, &Pairs { cells: vec![1.0; 4] });
    assert_eq!(slopes.cells, [1.0, 0.0, 1.0, 0.0]);
}

const SCALE: f64 = 3.0;

macro_rules! rescale {
    () => {
        const SCALE: f64 = 2.0;
    };
}

#[differentiable]
fn oddly_spelled(x: f64) -> f64 {
    let scaled = |y: f64| y * SCALE;
    let mut product = {
        rescale!();
        scaled(r#x) * SCALE
    };
    #[r#cfg(not(test))]
    let x = 0.0;
    #[cfg_attr(true, cfg(false))]
    let x = 0.0;
    #[allow(
        clippy::unit_cmp,
        clippy::assign_op_pattern,
        reason = "the assignment must not be taken for a named argument"
    )]
    {
        assert_eq!(product = product * x, ());
    }
    product
}

#[test]
fn a_spelling_does_not_hide_its_meaning() {
    assert_eq!(value_and_gradient!(oddly_spelled, 2.0), (24.0, 24.0));
}

#[differentiable]
impl Pairs {
    fn turned(&self) -> f64 {
        use std::f64::consts::{self, TAU};
        self.cells[0] * (TAU / consts::PI)
    }
}

#[test]
fn a_method_may_import_a_module_as_self() {
    assert_eq!(gradient!(Pairs::turned, &Pairs { cells: vec![1.0] }).cells, [2.0]);
}

#[differentiable]
fn beside_a_declaration(x: f64) -> f64 {
    macro_rules! square {
        () => {
            x * x
        };
    }
    rescale!();
    square!() * SCALE
}

#[test]
fn a_macro_from_outside_may_declare_beside_a_local_one() {
    assert_eq!(gradient!(beside_a_declaration, 3.0), 12.0);
}

fn r#halved(r#x: f64, _: f64) -> f64 {
    0.5 * r#x
}

#[derivative(of = r#halved, wrt(r#x))]
fn halved_vjp(r#x: f64, unused: f64) -> (f64, impl Fn(f64) -> f64) {
    (r#halved(r#x, unused), |v| 0.5 * v)
}

#[differentiable(wrt(r#x))]
fn named_raw(r#x: f64, k: f64) -> f64 {
    k * r#halved(r#x, k)
}

#[test]
fn an_attribute_may_spell_a_name_raw_as_its_item_does() {
    assert_eq!(gradient!(named_raw, 1.0, 6.0), 3.0);
}

macro_rules! with_statements {
    ($x:ident, $block:block, $branch:expr, $repetition:stmt, $arm:block) => {
        #[differentiable]
        fn stepped(mut $x: f64) -> f64 {
            $block
            $branch
            *&mut $x += 1.0;
            $repetition
            match $x > 0.0 {
                true => $arm
                false => 0.0,
            }
        }
    };
}
with_statements!(
    x,
    {
        x *= x;
    },
    if x > 0.0 {
        x *= 2.0
    },
    for _ in 0..2 {
        x *= 3.0
    },
    { x * x }
);

#[test]
fn a_fragment_that_is_like_a_block_ends_its_statement() {
    // It is (18x² + 9)².
    assert_slope!(stepped(2.0), 2.0 * 81.0 * 72.0);
}

macro_rules! with_a_local_macro {
    ($namesake:ident) => {
        #[differentiable]
        fn shadowed_in_spelling(x: f64) -> f64 {
            macro_rules! times_x {
                ($factor:expr) => {
                    x * $factor
                };
            }
            let $namesake = x.sin();
            times_x!($namesake)
        }

        #[differentiable]
        fn declared_in_spelling(x: f64) -> f64 {
            declare_three!($namesake);
            x * $namesake
        }
    };
}
macro_rules! declare_three {
    ($name:ident) => {
        let $name = 3.0;
    };
}
with_a_local_macro!(x);

#[test]
fn a_macro_in_a_made_function_sees_the_hygiene_of_its_maker() {
    assert_slope!(shadowed_in_spelling(2.0), 2.0_f64.sin() + 2.0 * 2.0_f64.cos());
    assert_slope!(declared_in_spelling(2.0), 3.0);
}
