use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Circle {
    radius: f64,
}

impl Circle {
    fn diameter(&self) -> f64 {
        2.0 * self.radius
    }

    fn area(&self) -> f64 {
        3.0 * self.radius * self.radius
    }

    #[derivative(of = Circle::area)]
    fn in_the_impl(&self) -> (f64, impl Fn(f64) -> CircleTangent) {
        let radius = self.radius;
        (self.area(), move |v| CircleTangent { radius: 6.0 * radius * v })
    }
}

#[derivative(of = Circle::diameter)]
fn by_value(circle: Circle) -> (f64, impl Fn(f64) -> CircleTangent) {
    (circle.diameter(), |v| CircleTangent { radius: 2.0 * v })
}

fn main() {}
