//! Energy of a triatomic molecule as a sum of boxed force-field terms.

use autodiff_runtime::prelude::*;

mod terms {
    use autodiff_runtime::prelude::*;

    pub type Atom = [f64; 2];

    #[differentiable]
    pub trait Potential {
        fn energy(&self, atoms: &[Atom]) -> f64;
    }

    #[derive(Differentiable)]
    pub struct Bond {
        pub pair: [usize; 2],
        pub k: f64,
    }

    #[differentiable]
    impl Potential for Bond {
        fn energy(&self, atoms: &[Atom]) -> f64 {
            let (a, b) = (atoms[self.pair[0]], atoms[self.pair[1]]);
            0.5 * self.k * ((a[0] - b[0]).hypot(a[1] - b[1]) - 0.8).powi(2)
        }
    }

    #[derive(Differentiable)]
    pub struct Bend(pub [usize; 3], pub f64);

    #[differentiable]
    impl Potential for Bend {
        fn energy(&self, atoms: &[Atom]) -> f64 {
            let &Bend([i, j, k], rest) = self;
            let (a, o, b) = (&atoms[i], &atoms[j], &atoms[k]);
            let angle = (b[1] - o[1]).atan2(b[0] - o[0]) - (a[1] - o[1]).atan2(a[0] - o[0]);
            3.0 * (angle.cos() - rest.cos()).powi(2)
        }
    }
}

use terms::{Bend, Bond, Potential as Term};

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let atoms: [terms::Atom; 3] = [[p[0], p[1]], [p[2], p[3]], [p[4], p[5]]];
    let mut field: Vec<Box<dyn Term>> = vec![Box::new(Bend([1, 0, 2], p[7]))];
    for pair in [[0, 1], [0, 2]] {
        field.push(Box::new(Bond { pair, k: p[6] }));
    }
    let mut energy = 0.0;
    for term in &field {
        energy += term.energy(&atoms);
    }
    energy
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.1, -0.05, 1.05, 0.2, -0.3, 0.9, 4.5, 1.8]);
}
