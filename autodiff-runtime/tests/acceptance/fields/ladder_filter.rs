//! Input impedance of a ladder network, with complex operators on references.

use autodiff_runtime::prelude::*;
use std::ops::{Add, AddAssign, Div, Mul};

#[derive(Clone, Copy, Debug, Default, PartialEq, Differentiable)]
struct Complex<T> {
    re: T,
    im: T,
}

type Impedance = Complex<f64>;

#[differentiable]
impl<T: Copy + Add<Output = T>> Add for &Complex<T> {
    type Output = Complex<T>;
    fn add(self, other: Self) -> Self::Output {
        Complex { re: self.re + other.re, im: self.im + other.im }
    }
}

#[differentiable]
impl AddAssign<&Impedance> for Impedance {
    fn add_assign(&mut self, other: &Impedance) {
        *self = &*self + other;
    }
}

#[differentiable]
impl<'a> Mul<&'a Impedance> for f64 {
    type Output = Impedance;
    fn mul(self, z: &'a Impedance) -> Impedance {
        Impedance { re: self * z.re, im: self * z.im }
    }
}

#[differentiable]
impl Div<Impedance> for f64 {
    type Output = Impedance;
    fn div(self, z: Impedance) -> Impedance {
        let Complex { re, im } = z;
        self / (re * re + im * im) * &Complex { im: -im, ..z }
    }
}

#[derive(Differentiable)]
enum Part {
    Resistor(f64),
    Coil { henries: f64, loss: f64 },
    Capacitor(f64),
    Parallel(Vec<Part>),
    Wire,
}

#[differentiable]
impl Part {
    fn impedance(&self, omega: f64) -> Impedance {
        match self {
            &Self::Resistor(re) => Complex { re, ..Default::default() },
            Self::Coil { henries, loss } => Complex { re: *loss, im: omega * henries },
            Self::Capacitor(c) => Complex { re: 0.0, im: -(omega * c).recip() },
            Self::Parallel(parts) => {
                1.0 / parts.iter().fold(Impedance::default(), |y, part| &y + &(1.0 / part.impedance(omega)))
            }
            Self::Wire => Impedance::default(),
        }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    use Part::*;
    let tank = Parallel(vec![Coil { henries: p[1], loss: 0.1 }, Capacitor(p[2])]);
    let mut z = Impedance::default();
    for part in &[Resistor(p[0]), Wire, tank] {
        z += &part.impedance(p[3]);
    }
    z.im.atan2(z.re)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[2.0, 0.7, 0.4, 1.3]);
}
