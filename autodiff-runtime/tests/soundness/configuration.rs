//! `#[cfg]` in a marked body. Here `test` is always on.

use autodiff_runtime::prelude::*;

#[test]
fn on_a_let() {
    #[differentiable]
    fn chosen(x: f64) -> f64 {
        #[cfg(test)]
        let y = x.powi(3);
        #[cfg(not(test))]
        let y = not_defined(x);
        x * y
    }
    assert_slope!(chosen(2.0), 32.0);
}

#[test]
fn on_a_field() {
    #[derive(Differentiable)]
    struct Body {
        #[cfg(not(test))]
        charge: f64,
        #[cfg(test)]
        mass: f64,
        speed: f64,
    }
    #[differentiable]
    fn momentum(x: f64) -> f64 {
        let body = Body {
            #[cfg(not(test))]
            charge: x,
            #[cfg(test)]
            mass: 3.0 * x,
            speed: x + 1.0,
        };
        let Body {
            #[cfg(not(test))]
            charge,
            #[cfg(test)]
            mass,
            speed,
        } = body;
        mass * speed
    }
    assert_slope!(momentum(2.0), 15.0);
}

#[test]
fn on_an_arm() {
    #[differentiable]
    fn piecewise(x: f64) -> f64 {
        match x as i32 {
            #[cfg(not(test))]
            1 => 100.0 * x,
            #[cfg(test)]
            2 => x * x,
            _ => -x,
        }
    }
    assert_slope!(piecewise(1.5), -1.0);
    assert_slope!(piecewise(2.5), 5.0);
}

#[test]
fn on_an_element() {
    #[differentiable]
    fn second(x: f64) -> f64 {
        let choices = [
            #[cfg(not(test))]
            x.cos(),
            x.sin(),
            #[cfg(test)]
            x.sqrt(),
        ];
        choices[1]
    }
    assert_slope!(second(4.0), 0.25);
}
