//! Models of quaternions and rotations.

use super::linear::{Matrix, Vector, model_operators};
use super::{Real, Reals};
use crate::tape::trace::expect_second_order;
use std::ops::Neg;

/// The imaginary parts, and then the real one.
#[derive(Clone, Copy)]
pub struct Quaternion(pub Vector<4>);

/// Below this squared angle, series replace the formulas that divide by the angle.
const SMALL: f64 = 1e-8;

impl Quaternion {
    pub fn from_parts(imaginary: Vector<3>, real: Real) -> Self {
        Self(imaginary.resize(real))
    }

    pub fn imaginary(self) -> Vector<3> {
        self.0.truncate()
    }

    pub fn real(self) -> Real {
        self.0[3]
    }

    pub fn conjugate(self) -> Self {
        Self::from_parts(-self.imaginary(), self.real())
    }

    pub fn from_axis_angle(axis: Vector<3>, angle: Real) -> Self {
        let (sin, cos) = (angle * 0.5).sin_cos();
        Self::from_parts(axis * sin, cos)
    }

    /// The rotation about a coordinate axis.
    pub fn about(axis: usize, angle: Real) -> Self {
        Self::from_axis_angle(Vector::axis(axis), angle)
    }

    /// The exponential map. It is smooth at zero, where optimisers often start, and libraries return a constant.
    pub fn from_scaled_axis(turn: Vector<3>) -> Self {
        let squared = turn.dot(turn);
        if squared.value < SMALL {
            expect_second_order(0, "a rotation by nearly no angle");
            let real = 1.0 - squared / 8.0 + squared * squared / 384.0;
            return Self::from_parts(turn * (0.5 - squared / 48.0), real);
        }
        let angle = squared.sqrt();
        Self::from_axis_angle(turn / angle, angle)
    }

    /// The logarithm, which is smooth at the identity.
    pub fn to_scaled_axis(self) -> Vector<3> {
        let (imaginary, real) = (self.imaginary(), self.real());
        if imaginary.size() < SMALL.sqrt() * real.value {
            expect_second_order(0, "a rotation by nearly no angle");
            let tangent = imaginary / real;
            return tangent * (2.0 - tangent.dot(tangent) * (2.0 / 3.0));
        }
        imaginary.normalize() * self.angle()
    }

    /// Between 0 and 2π.
    pub fn angle(self) -> Real {
        2.0 * self.imaginary().length().atan2(self.real())
    }

    /// Whichever of `self` and its negative is nearer to `other`.
    pub fn beside(self, other: Self) -> Self {
        let dot: f64 = (0..4).map(|i| self.0[i].value * other.0[i].value).sum();
        if dot < 0.0 { -self } else { self }
    }

    pub fn slerp(self, end: Self, share: Real) -> Self {
        let end = end.beside(self);
        if self.0.dot(end.0).value > 1.0 - 4.0 * f64::EPSILON {
            return Self(self.0.lerp(end.0, share).normalize());
        }
        self.along_arc(end, share)
    }

    /// `(self sin((1 - share) θ) + end sin(share θ)) / sin θ`, where `cos θ` is their dot product.
    pub fn along_arc(self, end: Self, share: Real) -> Self {
        let cosine = self.0.dot(end.0);
        if (1.0 - cosine.value) * (1.0 + share.value.abs()).powi(2) > 1e-3 {
            let angle = cosine.acos();
            return Self(
                (self.0 * (angle * (1.0 - share)).sin() + end.0 * (angle * share).sin()) / angle.sin(),
            );
        }
        // The slopes of that cancel for a small angle. `sin(s θ) / sin θ = s ₂F₁(1 - s, 1 + s; 3/2; (1 - cos θ) / 2)`.
        let half_gap = 0.5 * (1.0 - cosine);
        let weight = |s: Real| {
            let squared = s * s;
            let nest = |tail, k: f64| 1.0 + tail * half_gap * ((k * k - squared) / (k * (k + 0.5)));
            s * [5.0, 4.0, 3.0, 2.0, 1.0].into_iter().fold(Real::one(), nest)
        };
        Self(self.0 * weight(1.0 - share) + end.0 * weight(share))
    }

    /// `q v q*`, which scales by the squared length.
    pub fn sandwich(self, v: Vector<3>) -> Vector<3> {
        let (u, w) = (self.imaginary(), self.real());
        v * (w * w - u.dot(u)) + u * (2.0 * u.dot(v)) + u.cross(v) * (2.0 * w)
    }

    /// The shorter formula, which agrees with [`Self::sandwich`] for unit quaternions alone.
    pub fn rotate(self, v: Vector<3>) -> Vector<3> {
        let twice = self.imaginary().cross(v) * Real::constant(2.0);
        v + twice * self.real() + self.imaginary().cross(twice)
    }

    /// The matrix of [`Self::sandwich`] or [`Self::rotate`].
    pub fn matrix_of(self, action: fn(Self, Vector<3>) -> Vector<3>) -> Matrix<3> {
        Matrix(std::array::from_fn(|axis| action(self, Vector::axis(axis))))
    }
}

impl Matrix<2> {
    /// The matrix that multiplies by a complex number.
    pub fn from_complex(z: Vector<2>) -> Self {
        Self([z, Vector([-z[1], z[0]])])
    }
}

impl Matrix<3> {
    /// Rodrigues' formula.
    pub fn from_axis_angle(axis: Vector<3>, angle: Real) -> Self {
        let (sin, cos) = angle.sin_cos();
        let along = axis * (1.0 - cos);
        Self(std::array::from_fn(|i| {
            Vector::axis(i) * cos + axis.cross(Vector::axis(i)) * sin + along * axis[i]
        }))
    }
}

model_operators! {
    [] Add add |a: Quaternion, b: Quaternion| -> Quaternion = Quaternion(a.0 + b.0);
    [] Sub sub |a: Quaternion, b: Quaternion| -> Quaternion = Quaternion(a.0 - b.0);
    [] Mul mul |a: Quaternion, b: Real| -> Quaternion = Quaternion(a.0 * b);
    [] Mul mul |a: Real, b: Quaternion| -> Quaternion = b * a;
    [] Div div |a: Quaternion, b: Real| -> Quaternion = Quaternion(a.0 / b);
    [] Mul mul |a: Quaternion, b: Vector<3>| -> Vector<3> = a.sandwich(b);
    [] Mul mul |a: Quaternion, b: Quaternion| -> Quaternion = {
        let (u, v) = (a.imaginary(), b.imaginary());
        Quaternion::from_parts(u * b.real() + v * a.real() + u.cross(v), a.real() * b.real() - u.dot(v))
    };
}

impl Neg for Quaternion {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Reals for Quaternion {
    const COUNT: usize = 4;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        self.0[index]
    }
}
