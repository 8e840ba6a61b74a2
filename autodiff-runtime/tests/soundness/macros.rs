//! Local macros and or-patterns are rewritten to what rustc makes of them.

use autodiff_runtime::prelude::*;
use std::cell::RefCell;

#[test]
fn variables_of_a_macro_and_of_its_caller_stay_apart() {
    #[differentiable]
    fn apart(x: f64) -> f64 {
        macro_rules! with {
            ($name:ident = $value:expr, $body:expr) => {{
                let $name = $value;
                x * $body
            }};
        }
        macro_rules! declare {
            ($name:ident, $value:expr) => {
                let $name = $value;
            };
        }
        macro_rules! shifted {
            ($value:expr) => {{
                declare!(x, x + 1.0);
                assert!(x > 0.0, "{x} is negative");
                match Some(2.0) {
                    Some(y) => x * y * $value,
                    None => 0.0,
                }
            }};
        }
        declare!(y, x * x);
        with!(x = 5.0, x) + shifted!(y)
    }
    // 5x + 2(x + 1)x²
    assert_slope!(apart(2.0), 37.0);
}

#[test]
fn labels_of_a_macro_and_of_its_caller_stay_apart() {
    #[differentiable]
    fn power(x: f64) -> f64 {
        macro_rules! twice {
            ($body:block) => {
                'again: for round in 0.. {
                    if round == 2 {
                        break 'again;
                    }
                    $body
                }
            };
        }
        let mut product = 1.0;
        'again: for _ in 0..3 {
            twice!({
                product *= x;
                if product > 0.0 {
                    continue 'again;
                }
            });
            product *= 7.0;
        }
        product
    }
    assert_slope!(power(2.0), 12.0);
}

#[test]
fn fragments_and_expansions_keep_their_shape() {
    #[differentiable]
    fn shaped(x: f64) -> f64 {
        let mut pair = [x, 1.0];
        macro_rules! size {
            ($number:literal) => {
                $number.abs()
            };
        }
        macro_rules! first {
            () => {
                pair[0]
            };
        }
        let place = &mut first!();
        *place *= size!(-4.0_f64);
        pair[0] * pair[1]
    }
    assert_slope!(shaped(2.0), 4.0);
}

#[test]
fn the_rule_is_the_one_that_rustc_chooses() {
    #[differentiable]
    fn chosen(x: f64) -> f64 {
        macro_rules! weight {
            (0) => {
                1.0
            };
            (($inner:expr)) => {
                2.0
            };
            ($number:literal) => {
                4.0
            };
            ($name:ident) => {
                8.0
            };
            ($(+)* + ;) => {
                16.0
            };
            ($one:tt) => {
                32.0
            };
            ($($many:tt)*) => {
                64.0
            };
        }
        macro_rules! forward {
            ($value:expr) => {
                weight!($value)
            };
        }
        x * (forward!(0)
            + forward!(-1)
            + forward!(a)
            + weight!(+ + ;)
            + weight!(..=)
            + weight!(_)
            + weight!(a b))
    }
    assert_slope!(chosen(2.0), 4.0 + 4.0 + 32.0 + 16.0 + 32.0 + 32.0 + 64.0);
}

#[derive(Clone, Copy)]
enum Gear {
    Neutral,
    Low(f64),
    High { ratio: f64 },
}

#[test]
fn temporaries_of_alternatives_end_where_rust_ends_them() {
    #[differentiable]
    fn driven(x: f64) -> f64 {
        let (gear, mut speed) = (RefCell::new(Gear::Neutral), x);
        for _ in 0..2 {
            if let Gear::Low(r) | Gear::High { ratio: r } = *gear.borrow() {
                speed *= if gear.try_borrow_mut().is_err() { r } else { 0.0 };
            } else {
                *gear.borrow_mut() = Gear::Low(2.0);
            }
        }
        let mut rounds = 0;
        while let Gear::Low(r) | Gear::High { ratio: r } = *gear.borrow()
            && rounds < 1
        {
            speed *= r;
            rounds += 1;
        }
        *gear.borrow_mut() = Gear::Neutral;
        let (Gear::Low(r) | Gear::High { ratio: r }) = *gear.borrow() else {
            *gear.borrow_mut() = Gear::High { ratio: 1.0 };
            return speed * x;
        };
        r
    }
    assert_slope!(driven(3.0), 24.0);
}

#[differentiable]
fn shape(x: f64) -> f64 {
    x * x
}

macro_rules! stack_of {
    ($name:ident ending in $last:ident) => {
        #[differentiable]
        fn $name(x: f64) -> f64 {
            let shape = |y: f64| 3.0 * y;
            $last(shape(x))
        }
    };
}
stack_of!(stacked ending in shape);

#[test]
fn a_macros_argument_does_not_see_its_variables() {
    assert_slope!(stacked(2.0), 36.0);
}

#[test]
fn a_variable_of_the_caller_may_follow_its_namesake_and_outlive_the_call() {
    #[differentiable]
    fn product(x: f64) -> f64 {
        macro_rules! declare {
            ($name:ident) => {
                let (t, $name) = (x * x, x.sin());
                let $name = t * $name;
            };
        }
        declare!(t);
        t
    }
    assert_slope!(product(2.0), 4.0 * 2.0_f64.sin() + 4.0 * 2.0_f64.cos());
}

#[test]
fn an_expression_that_is_like_a_block_ends_its_statement() {
    #[differentiable]
    fn stepped(mut x: f64) -> f64 {
        macro_rules! then_square {
            ($step:expr) => {
                $step
                x *= x;
            };
        }
        then_square!(if x > 0.0 {
            x *= 3.0
        });
        x
    }
    assert_slope!(stepped(2.0), 36.0);
}

#[test]
fn a_macro_in_braces_keeps_its_last_semicolon() {
    macro_rules! note {
        ($cell:ident) => {
            $cell.replace(2.0);
        };
    }
    #[differentiable]
    fn noted(mut x: f64) -> f64 {
        let factor = std::cell::Cell::new(1.0);
        for _ in 0..3 {
            x += x * factor.get();
            note! { factor }
        }
        x
    }
    assert_slope!(noted(2.0), 2.0 * 3.0 * 3.0);
}

#[test]
fn a_pattern_inside_a_longer_expression_has_hygiene() {
    #[differentiable]
    fn scaled(x: f64) -> f64 {
        macro_rules! sine_times {
            ($factor:expr) => {
                2.0 * match Some(x.sin()) {
                    Some(y) => y * $factor,
                    None => 0.0,
                }
            };
        }
        let y = x * x;
        sine_times!(y) + y
    }
    assert_slope!(scaled(2.0), 8.0 * 2.0_f64.sin() + 8.0 * 2.0_f64.cos() + 4.0);
}

#[test]
#[allow(non_snake_case, unused_variables, reason = "a use of the hidden name would get it renamed anyway")]
fn one_pattern_may_bind_a_capital_twice() {
    #[differentiable]
    fn second(x: f64) -> f64 {
        macro_rules! second {
            ($name:ident) => {{
                let (T, $name) = (x, x * x);
                $name
            }};
        }
        second!(T)
    }
    assert_slope!(second(3.0), 6.0);
}
