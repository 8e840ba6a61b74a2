//! The models of points, rotations and rigid motions. Each has the operators of its original.

use crate::interop::model::linear::{Matrix, Vector, model_operators};
use crate::interop::model::rotation::Quaternion;
use crate::interop::model::{Real, Reals};
use crate::real::curvatures;
use std::f64::consts::FRAC_PI_2;
use std::ops::{Mul, Neg};

/// How many roundings an entry of a rotation may be off by.
const ROUNDINGS: f64 = 8.0;

/// A point, which a translation moves as it does not move a vector.
#[derive(Clone, Copy)]
pub struct Position<const N: usize>(pub Vector<N>);

/// A translation.
#[derive(Clone, Copy)]
pub struct Shift<const N: usize>(pub Vector<N>);

/// A unit quaternion.
#[derive(Clone, Copy)]
pub struct Versor(pub Quaternion);

/// A unit complex number.
#[derive(Clone, Copy)]
pub struct Phasor(pub Vector<2>);

/// A rotation, and then a translation.
#[derive(Clone, Copy)]
pub struct Pose<R, const N: usize> {
    pub rotation: R,
    pub translation: Vector<N>,
}

/// A rotation of `N` dimensions.
pub trait Turn<const N: usize>:
    Copy + Reals + Mul<Output = Self> + Mul<Vector<N>, Output = Vector<N>>
{
    fn undone(self) -> Self;
    fn matrix(self) -> Matrix<N>;
}

impl Turn<3> for Versor {
    fn undone(self) -> Self {
        Self(self.0.conjugate())
    }
    fn matrix(self) -> Matrix<3> {
        self.0.matrix_of(Quaternion::sandwich)
    }
}

impl Turn<2> for Phasor {
    fn undone(self) -> Self {
        Self(self.0.with(1, -self.0[1]))
    }
    fn matrix(self) -> Matrix<2> {
        Matrix::from_complex(self.0)
    }
}

impl<const N: usize> Turn<N> for Matrix<N> {
    fn undone(self) -> Self {
        self.transpose()
    }
    fn matrix(self) -> Self {
        self
    }
}

impl Versor {
    pub fn from_scaled_axis(turn: Vector<3>) -> Self {
        Self(Quaternion::from_scaled_axis(turn))
    }

    pub fn from_euler_angles(roll: Real, pitch: Real, yaw: Real) -> Self {
        Self(Quaternion::about(2, yaw) * Quaternion::about(1, pitch) * Quaternion::about(0, roll))
    }

    /// Rotations that are within `rounding` of each other are the same, and the angle has the slope of `abs(0)`.
    pub fn angle_to(self, other: Self, rounding: f64) -> Real {
        let turn = (other / self).shortest();
        2.0 * turn.imaginary().length_beyond(ROUNDINGS * rounding * turn.real().value).atan2(turn.real())
    }

    /// The one of its two quaternions that turns by at most π.
    pub fn shortest(self) -> Quaternion {
        if self.0.real().value < 0.0 { -self.0 } else { self.0 }
    }
}

/// The arc cosine of an entry or the trace of a matrix. Near ±1 its slope needs a `sine` that has not cancelled, which
/// other entries give if the matrix is a rotation to within `rounding`.
fn arc_cosine(cosine: Real, sine: f64, rounding: f64) -> Real {
    if (cosine.value.hypot(sine) - 1.0).abs() > ROUNDINGS * rounding {
        return cosine.acos();
    }
    Real::primitive(sine.atan2(cosine.value), [cosine], |_, _| [-1.0 / sine], &curvatures::acos)
}

/// The angle of a rotation matrix, from its trace. At no turn and at a half turn, that has the tip of a cone.
pub fn rotation_angle(Matrix([x, y, z]): Matrix<3>, rounding: f64) -> Real {
    let cosine = (x[0] + y[1] + z[2] - 1.0) * 0.5;
    let across = Vector([y[2] - z[1], z[0] - x[2], x[1] - y[0]]) * Real::constant(0.5);
    let sine = across.0.iter().fold(0.0, |length: f64, entry| length.hypot(entry.value));
    if sine.max(1.0 - cosine.value.abs()) <= ROUNDINGS * rounding {
        return across.map(Real::snapped).length() * cosine.value.signum();
    }
    arc_cosine(cosine, sine, rounding)
}

/// Roll, pitch and yaw, which have no derivatives at a pitch of ±π/2.
pub fn euler_angles(Matrix([x, y, z]): Matrix<3>, rounding: f64) -> [Real; 3] {
    if 1.0 - x[2].value.abs() <= ROUNDINGS * rounding {
        return [Real::singular(&[x[0], x[1], x[2], y[0], y[2], z[0], z[2]]); 3];
    }
    let pitch = arc_cosine(x[2], x[0].value.hypot(x[1].value), rounding) - FRAC_PI_2;
    [y[2].atan2(z[2]), pitch, x[1].atan2(x[0])]
}

impl<R: Turn<N>, const N: usize> Pose<R, N> {
    pub fn new(translation: Vector<N>, rotation: R) -> Self {
        Self { rotation, translation }
    }

    pub fn undone(self) -> Self {
        let rotation = self.rotation.undone();
        Self::new(-(rotation * self.translation), rotation)
    }
}

model_operators! {
    [const N: usize] Add add |a: Position<N>, b: Vector<N>| -> Position<N> = Position(a.0 + b);
    [const N: usize] Sub sub |a: Position<N>, b: Vector<N>| -> Position<N> = Position(a.0 - b);
    [const N: usize] Sub sub |a: Position<N>, b: Position<N>| -> Vector<N> = a.0 - b.0;
    [const N: usize] Mul mul |a: Position<N>, b: Real| -> Position<N> = Position(a.0 * b);
    [const N: usize] Mul mul |a: Real, b: Position<N>| -> Position<N> = b * a;
    [const N: usize] Div div |a: Position<N>, b: Real| -> Position<N> = Position(a.0 / b);

    [const N: usize] Mul mul |a: Matrix<N>, b: Position<N>| -> Position<N> = Position(a * b.0);
    [] Mul mul |a: Versor, b: Versor| -> Versor = Versor(a.0 * b.0);
    [] Div div |a: Versor, b: Versor| -> Versor = a * b.undone();
    [] Mul mul |a: Versor, b: Vector<3>| -> Vector<3> = a.0.rotate(b);
    [] Mul mul |a: Versor, b: Position<3>| -> Position<3> = Position(a * b.0);
    [] Mul mul |a: Phasor, b: Phasor| -> Phasor = Phasor(a * b.0);
    [] Div div |a: Phasor, b: Phasor| -> Phasor = a * b.undone();
    [] Mul mul |a: Phasor, b: Vector<2>| -> Vector<2> = a.0.rotate(b);
    [] Mul mul |a: Phasor, b: Position<2>| -> Position<2> = Position(a * b.0);

    [const N: usize] Mul mul |a: Shift<N>, b: Shift<N>| -> Shift<N> = Shift(a.0 + b.0);
    [const N: usize] Mul mul |a: Shift<N>, b: Position<N>| -> Position<N> = b + a.0;
    [] Mul mul |a: Shift<3>, b: Versor| -> Pose<Versor, 3> = Pose::new(a.0, b);
    [] Mul mul |a: Shift<2>, b: Phasor| -> Pose<Phasor, 2> = Pose::new(a.0, b);
    [R: Turn<N>, const N: usize] Mul mul |a: Shift<N>, b: Pose<R, N>| -> Pose<R, N> = Pose::new(a.0 + b.translation, b.rotation);

    [R: Turn<N>, const N: usize] Mul mul |a: Pose<R, N>, b: Vector<N>| -> Vector<N> = a.rotation * b;
    [R: Turn<N>, const N: usize] Mul mul |a: Pose<R, N>, b: Position<N>| -> Position<N> = Position(a.rotation * b.0 + a.translation);
    [R: Turn<N>, const N: usize] Mul mul |a: Pose<R, N>, b: Shift<N>| -> Pose<R, N> = Pose::new((a * Position(b.0)).0, a.rotation);
    [R: Turn<N>, const N: usize] Mul mul |a: Pose<R, N>, b: Pose<R, N>| -> Pose<R, N> =
        Pose::new((a * Position(b.translation)).0, a.rotation * b.rotation);
    [] Mul mul |a: Pose<Versor, 3>, b: Versor| -> Pose<Versor, 3> = Pose::new(a.translation, a.rotation * b);
    [] Mul mul |a: Pose<Phasor, 2>, b: Phasor| -> Pose<Phasor, 2> = Pose::new(a.translation, a.rotation * b);
}

impl<const N: usize> Neg for Position<N> {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! wrappers {
    ($([$($generics:tt)*] $Model:ty, $count:expr;)*) => {$(
        impl<$($generics)*> Reals for $Model {
            const COUNT: usize = $count;
            #[inline]
            fn nth(&self, index: usize) -> Real {
                self.0.nth(index)
            }
        }
    )*};
}
wrappers!([const N: usize] Position<N>, N; [const N: usize] Shift<N>, N; [] Versor, 4; [] Phasor, 2;);

impl<R: Turn<N>, const N: usize> Reals for Pose<R, N> {
    const COUNT: usize = R::COUNT + N;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        (self.rotation, self.translation).nth(index)
    }
}
