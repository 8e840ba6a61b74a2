//! A name does not decide a derivative.

use autodiff_runtime::prelude::*;
use std::ops::Sub;

#[test]
#[allow(non_snake_case)]
fn a_variable_with_a_capital() {
    #[differentiable]
    fn power(volts: f64) -> f64 {
        let readings = [volts, 4.0];
        match readings.first() {
            Some(&V) => V * V / readings[1],
            None => 0.0,
        }
    }
    assert_slope!(power(6.0), 3.0);
}

#[test]
#[allow(non_snake_case)]
fn a_function_with_a_capital() {
    #[differentiable]
    fn Axpy(a: f64, x: f64, y: &mut f64) {
        *y += a * x;
    }
    #[differentiable]
    fn Gauss(x: f64) -> f64 {
        let mut exponent = 1.0;
        Axpy(-x, x, &mut exponent);
        exponent.exp()
    }
    #[differentiable]
    fn Mixture(x: f64) -> f64 {
        0.25 * Gauss(x) + x
    }
    assert_slope!(Gauss(1.0), -2.0);
    assert_slope!(Mixture(1.0), 0.5);
}

#[test]
fn an_item_that_shadows_a_variable() {
    #[differentiable]
    fn nested(x: f64) -> f64 {
        let bend = |t: f64| t + x;
        let inner = {
            let early = bend(x);
            #[differentiable]
            fn bend(t: f64) -> f64 {
                t.ln()
            }
            early
        };
        bend(inner)
    }
    // ln x + x
    assert_slope!(nested(4.0), 1.25);
}

#[test]
fn a_len_that_is_a_float() {
    #[differentiable]
    trait Interval {
        fn len(&self) -> f64;
    }
    #[differentiable]
    impl Interval for [f64; 3] {
        fn len(&self) -> f64 {
            self[2] - self[0]
        }
    }
    #[differentiable]
    fn spread(x: f64) -> f64 {
        let knots = [x, 5.0, x * x];
        knots.len()
    }
    assert_slope!(spread(4.0), 7.0);
}

#[derive(Clone, Copy, Differentiable)]
struct Level(f64);

#[differentiable]
impl Level {
    fn sub(self, other: Level) -> Level {
        Level(self.0 / other.0)
    }
}

#[differentiable]
impl Sub for Level {
    type Output = Level;

    fn sub(self, other: Level) -> Level {
        Level(self.0 - other.0)
    }
}

#[test]
fn a_traits_path_passes_an_inherent_method() {
    #[differentiable]
    fn by_trait(x: f64) -> f64 {
        Sub::sub(Level(8.0), Level(x)).0
    }
    #[differentiable]
    fn by_method(x: f64) -> f64 {
        Level(8.0).sub(Level(x)).0
    }
    assert_slope!(by_trait(2.0), -1.0);
    assert_slope!(by_method(2.0), -2.0);
}

mod shop {
    use autodiff_runtime::prelude::*;

    #[derive(Differentiable)]
    pub struct Label {
        pub price: f64,
    }

    #[derive(Differentiable)]
    pub struct Article {
        price: f64,
        pub label: Label,
    }

    #[differentiable]
    impl Article {
        pub fn bought_for(price: f64) -> Article {
            Article { price, label: Label { price: 3.0 * price } }
        }
    }

    impl std::ops::Deref for Article {
        type Target = Label;

        fn deref(&self) -> &Label {
            &self.label
        }
    }
}

#[test]
#[should_panic(expected = "this field is behind the `Deref` of")]
fn a_private_field_before_a_public_one() {
    #[differentiable]
    fn asked(cost: f64) -> f64 {
        let article = shop::Article::bought_for(cost);
        article.price
    }
    gradient!(asked, 1.0);
}

#[test]
fn the_public_field_by_its_whole_path() {
    #[differentiable]
    fn asked(cost: f64) -> f64 {
        let article = shop::Article::bought_for(cost);
        article.label.price
    }
    assert_slope!(asked(1.0), 3.0);
}

#[test]
fn a_discrete_alternative_beside_a_varying_object() {
    #[differentiable]
    trait Toll {
        fn due(&self) -> f64;
    }
    #[differentiable]
    impl Toll for bool {
        fn due(&self) -> f64 {
            0.0
        }
    }
    #[differentiable]
    impl Toll for f64 {
        fn due(&self) -> f64 {
            self * self
        }
    }
    #[differentiable]
    fn charged(x: f64) -> f64 {
        let toll: &dyn Toll = if x < 0.0 { &false } else { &x };
        toll.due()
    }
    assert_slope!(charged(3.0), 6.0);
}

#[test]
fn a_raw_name_is_the_plain_one() {
    #[differentiable]
    fn exchanged(x: f64) -> f64 {
        let (u, v) = (x, x * x);
        let (u, v) = (v + 1.0, r#u * 3.0);
        u * v
    }
    // (x² + 1) 3x
    assert_slope!(exchanged(2.0), 39.0);
}

#[test]
fn a_member_named_like_a_variable_in_a_macro() {
    struct Limits {
        x: f64,
    }
    macro_rules! halved {
        ($value:expr) => {
            $value / 2.0
        };
    }
    #[differentiable]
    fn scaled(x: f64) -> f64 {
        let limits = Limits { x: 8.0 };
        x * halved!(limits.x)
    }
    assert_slope!(scaled(1.0), 4.0);
}

mod units {
    #[allow(dead_code, reason = "only its name is under test")]
    pub struct Gain;
}

mod beside_a_glob {
    use autodiff_runtime::prelude::*;
    #[allow(unused_imports, reason = "only its names are under test")]
    use {super::units::*, std::ops::Add};

    #[derive(Differentiable)]
    struct Gain(f64);

    #[derive(Differentiable)]
    enum Term {
        Add(f64, f64),
    }

    #[test]
    fn a_constructor_may_share_its_name_with_an_import() {
        #[differentiable]
        fn total(x: f64) -> f64 {
            use Term::*;
            let Add(a, b) = Add(Gain(x * x).0, x);
            a + b
        }
        assert_slope!(total(3.0), 7.0);
    }

    #[test]
    #[should_panic(expected = "Doubled` was given a varying value, but has no derivative")]
    fn a_capitalised_function_is_no_constructor() {
        #[allow(non_snake_case, reason = "its name is under test")]
        fn Doubled(x: f64) -> Gain {
            Gain(2.0 * x)
        }
        #[differentiable]
        fn doubled(x: f64) -> f64 {
            Doubled(x).0
        }
        gradient!(doubled, 1.0);
    }
}

#[test]
fn a_result_that_is_named_like_a_pointer() {
    #[derive(Differentiable)]
    struct Arc<Node> {
        #[no_derivative]
        to: Node,
        weight: f64,
    }
    #[differentiable]
    fn first_heavy(weights: &[f64]) -> Option<Arc<usize>> {
        for (to, &weight) in weights.iter().enumerate() {
            if weight > 2.0 {
                return Some(Arc { to, weight });
            }
        }
        None
    }
    #[differentiable]
    fn cost(x: f64) -> f64 {
        first_heavy(&[x, x * x]).map_or(0.0, |arc| arc.weight + arc.to as f64)
    }
    assert_slope!(cost(1.5), 3.0);
}

#[differentiable]
mod forwarded {
    pub trait Model {
        fn penalty(&self) -> f64 {
            1.0
        }
    }

    pub struct Spring(f64);

    impl Model for Spring {
        fn penalty(&self) -> f64 {
            10.0 * self.0
        }
    }

    impl<T: Model + ?Sized> Model for &mut T {}

    pub fn through_a_borrow(x: f64) -> f64 {
        let mut spring = Spring(x);
        let borrow = &mut spring;
        x * borrow.penalty() + (*borrow).penalty()
    }
}

#[test]
fn a_method_of_a_mutable_reference_comes_before_that_of_its_referent() {
    assert_eq!(value_and_gradient!(forwarded::through_a_borrow, 3.0), (33.0, 11.0));
}

#[differentiable]
mod amplified {
    pub trait Stage {
        fn pass(&mut self, x: f64) -> f64;
    }

    pub struct Gain(f64);

    impl Stage for Gain {
        fn pass(&mut self, x: f64) -> f64 {
            self.0 *= x;
            self.0
        }
    }

    impl<T: Stage> Stage for &mut T {
        fn pass(&mut self, x: f64) -> f64 {
            5.0 * (**self).pass(x)
        }
    }

    pub fn through_two_borrows(x: f64) -> f64 {
        let mut gain = Gain(x);
        let mut once = &mut gain;
        let twice = &mut once;
        twice.pass(x)
    }

    pub fn through_an_element(x: f64) -> f64 {
        let mut gain = Gain(x);
        let mut once = &mut gain;
        let stages = [&mut once];
        stages[0].pass(x)
    }
}

#[test]
fn a_borrow_of_a_borrow_has_the_method_of_the_inner_one() {
    assert_eq!(value_and_gradient!(amplified::through_two_borrows, 3.0), (45.0, 30.0));
    assert_eq!(jvp!(amplified::through_an_element, 3.0 => 1.0), (45.0, 30.0));
}
