//! Vectors, quaternions and matrices of the oracle's numbers, by their textbook definitions.

use crate::harness::*;
use std::array::from_fn;
use std::ops::{Add, Div, Index, Mul, Neg, Sub};

/// A quaternion is a vector of four, with its real part last.
#[derive(Clone, Copy)]
pub struct Vector<const N: usize>(pub [Exact; N]);

/// By columns.
#[derive(Clone, Copy)]
pub struct Matrix<const N: usize>(pub [Vector<N>; N]);

impl<const N: usize> Mirror for Vector<N> {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self {
        Self(Mirror::take(numbers))
    }
}

impl<const N: usize> Mirror for Matrix<N> {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self {
        Self(Mirror::take(numbers))
    }
}

/// An affine map: its linear part and its translation.
impl<const N: usize> Mirror for (Matrix<N>, Vector<N>) {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self {
        (Mirror::take(numbers), Mirror::take(numbers))
    }
}

impl<const N: usize> Exacts for Vector<N> {
    fn exacts(self) -> Vec<Exact> {
        self.0.exacts()
    }
}

impl<const N: usize> Exacts for Matrix<N> {
    fn exacts(self) -> Vec<Exact> {
        self.0.exacts()
    }
}

impl<const N: usize> Index<usize> for Vector<N> {
    type Output = Exact;
    fn index(&self, index: usize) -> &Exact {
        &self.0[index]
    }
}

impl<const N: usize, T: Into<Exact>> From<T> for Vector<N> {
    fn from(entry: T) -> Self {
        Self([entry.into(); N])
    }
}

macro_rules! entry_by_entry {
    ($($Op:ident $name:ident)*) => {$(
        impl<const N: usize, B: Into<Self>> $Op<B> for Vector<N> {
            type Output = Self;
            fn $name(self, rhs: B) -> Self {
                self.zip(rhs.into(), |_, a, b| a.$name(b))
            }
        }
    )*};
}
entry_by_entry!(Add add Sub sub Mul mul Div div);

impl<const N: usize> Neg for Vector<N> {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl<const N: usize> Vector<N> {
    pub fn axis(axis: usize) -> Self {
        Self(from_fn(|i| f64::from(i == axis).into()))
    }

    pub fn map(self, function: impl Fn(Exact) -> Exact) -> Self {
        Self(self.0.map(function))
    }

    pub fn zip(self, other: Self, function: impl Fn(usize, Exact, Exact) -> Exact) -> Self {
        Self(from_fn(|i| function(i, self[i], other[i])))
    }

    pub fn with(self, index: usize, entry: Exact) -> Self {
        self.zip(self, |i, own, _| if i == index { entry } else { own })
    }

    pub fn resize<const M: usize>(self, filler: impl Into<Exact> + Copy) -> Vector<M> {
        Vector(from_fn(|i| self.0.get(i).copied().unwrap_or(filler.into())))
    }

    pub fn dot(self, other: Self) -> Exact {
        (self * other).0.iter().sum()
    }

    pub fn length_squared(self) -> Exact {
        self.dot(self)
    }

    /// At zero it has the slope of `hypot(0, 0)`.
    pub fn length(self) -> Exact {
        if self.length_squared() == 0.0 { 0.0.into() } else { self.length_squared().sqrt() }
    }

    pub fn normalize(self) -> Self {
        self / self.length()
    }

    pub fn lerp(self, other: Self, share: Exact) -> Self {
        self * (1.0 - share) + other * share
    }

    pub fn project_onto(self, other: Self) -> Self {
        other * (self.dot(other) / other.dot(other))
    }

    pub fn cosine(self, other: Self) -> Exact {
        self.normalize().dot(other.normalize())
    }

    /// The plain call's result, which begins at `first`.
    pub fn returned(first: usize) -> Self {
        Self(from_fn(|i| returned(first + i).into()))
    }

    pub fn is(self, other: Self) -> bool {
        (0..N).all(|i| self[i] == other[i] || self[i].is_nan() && other[i].is_nan())
    }
}

/// `acos(c)²`, which is smooth at 1.
pub fn squared_angle(cosine: Exact) -> Exact {
    let gap = 1.0 - cosine;
    if gap.abs() < 1e-6 {
        gap * (2.0 + gap * (1.0 / 3.0 + gap * (4.0 / 45.0)))
    } else {
        cosine.acos().powi(2)
    }
}

impl Vector<3> {
    pub fn cross(self, b: Self) -> Self {
        let a = self;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    /// The quaternion of a turn about this axis.
    pub fn turn(self, angle: Exact) -> Vector<4> {
        (self * (angle / 2.0).sin()).resize((angle / 2.0).cos())
    }

    /// The quaternion of this scaled axis.
    pub fn exp(self) -> Vector<4> {
        let squared = self.length_squared();
        if squared < 1e-20 {
            (self * (0.5 - squared / 48.0)).resize(1.0 - squared / 8.0)
        } else {
            self.normalize().turn(self.length())
        }
    }
}

impl Vector<4> {
    pub fn xyz(self) -> Vector<3> {
        self.resize(0.0)
    }

    pub fn conjugate(self) -> Self {
        (-self).with(3, self[3])
    }

    /// Hamilton's product.
    pub fn then(self, other: Self) -> Self {
        let (u, v) = (self.xyz(), other.xyz());
        (v * self[3] + u * other[3] + u.cross(v)).resize(self[3] * other[3] - u.dot(v))
    }

    pub fn rotate(self, vector: Vector<3>) -> Vector<3> {
        self.then(vector.resize(0.0)).then(self.conjugate()).xyz()
    }

    /// The usual matrix, whose diagonal assumes a unit length.
    pub fn matrix(self) -> Matrix<3> {
        Matrix(from_fn(|i| self.rotate(Vector::axis(i)) + Vector::axis(i) * (1.0 - self.length_squared())))
    }

    pub fn angle(self) -> Exact {
        2.0 * self.xyz().length().atan2(self[3])
    }

    /// The scaled axis.
    pub fn ln(self) -> Vector<3> {
        let ratio = self.xyz() / self[3];
        match ratio.length_squared() < 1e-20 && self[3] > 0.0 {
            true => ratio * (2.0 - 2.0 * ratio.length_squared() / 3.0),
            false => self.xyz().normalize() * self.angle(),
        }
    }

    pub fn beside(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { -self } else { self }
    }

    pub fn slerp(self, end: Self, share: Exact) -> Self {
        let (end, squared) = (end.beside(self), squared_angle(self.dot(end.beside(self))));
        // `sin(s θ) / θ`, which is a function of `θ²`.
        let sine = |s: Exact| match squared.abs() < 1e-12 {
            true => s - s.powi(3) * squared / 6.0 + s.powi(5) * squared * squared / 120.0,
            false => (s * squared.sqrt()).sin() / squared.sqrt(),
        };
        (self * sine(1.0 - share) + end * sine(share)) / sine(1.0.into())
    }

    /// Turns about these axes of the body, one after another.
    pub fn from_euler(axes: [usize; 3], angles: [Exact; 3]) -> Self {
        let [a, b, c] = from_fn(|i| Vector::axis(axes[i]).turn(angles[i]));
        a.then(b).then(c)
    }
}

impl<const N: usize> Matrix<N> {
    pub fn from_fn(entry: impl Fn(usize, usize) -> Exact) -> Self {
        Self(from_fn(|column| Vector(from_fn(|row| entry(row, column)))))
    }

    pub fn at(self, row: usize, column: usize) -> Exact {
        self.0[column][row]
    }

    pub fn identity() -> Self {
        Self(from_fn(Vector::axis))
    }

    pub fn map(self, function: impl Fn(Exact) -> Exact) -> Self {
        Self::from_fn(|row, column| function(self.at(row, column)))
    }

    pub fn diagonal(entries: Vector<N>) -> Self {
        Self::from_fn(|row, column| if row == column { entries[row] } else { 0.0.into() })
    }

    pub fn transpose(self) -> Self {
        Self::from_fn(|row, column| self.at(column, row))
    }

    pub fn apply(self, vector: Vector<N>) -> Vector<N> {
        Vector(self.transpose().0.map(|row| row.dot(vector)))
    }

    pub fn times(self, other: Self) -> Self {
        Self(other.0.map(|column| self.apply(column)))
    }

    pub fn scale_columns(self, scales: Vector<N>) -> Self {
        Self::from_fn(|row, column| self.at(row, column) * scales[column])
    }

    /// The top left corner, within an identity if that is larger.
    pub fn resize<const M: usize>(self) -> Matrix<M> {
        Matrix::from_fn(|i, j| if i < N && j < N { self.at(i, j) } else { f64::from(i == j).into() })
    }

    pub fn homogeneous<const M: usize>(self, translation: Vector<N>) -> Matrix<M> {
        let mut matrix = self.resize();
        matrix.0[N] = translation.resize(1.0);
        matrix
    }

    fn minor(self, rows: &[usize], columns: &[usize]) -> Exact {
        let term = |i: usize| {
            let rest = self.minor(&[&rows[..i], &rows[i + 1..]].concat(), &columns[1..]);
            self.at(rows[i], columns[0]) * if i.is_multiple_of(2) { rest } else { -rest }
        };
        if rows.len() == 1 { self.at(rows[0], columns[0]) } else { (0..rows.len()).map(term).sum() }
    }

    pub fn determinant(self) -> Exact {
        self.minor(&from_fn::<_, N, _>(|i| i), &from_fn::<_, N, _>(|i| i))
    }

    pub fn inverse(self) -> Self {
        let (reciprocal, but) =
            (self.determinant().recip(), |i| (0..N).filter(|&k| k != i).collect::<Vec<_>>());
        Self::from_fn(|i, j| self.minor(&but(j), &but(i)) * (reciprocal * (-1_f64).powi((i + j) as i32)))
    }

    /// The turn in the plane of the two axes that follow `axis`.
    pub fn about(axis: usize, angle: Exact) -> Self {
        let (i, j, (sin, cos), mut matrix) =
            ((axis + 1) % 3, (axis + 2) % 3, angle.sin_cos(), Self::identity());
        (matrix.0[i].0[i], matrix.0[i].0[j], matrix.0[j].0[i], matrix.0[j].0[j]) = (cos, sin, -sin, cos);
        matrix
    }
}

impl Matrix<3> {
    pub fn from_axis_angle(axis: Vector<3>, angle: Exact) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self(Self::identity().0.map(|e| e * cos + axis.cross(e) * sin + axis * (axis.dot(e) * (1.0 - cos))))
    }

    /// Shepperd's method, from the part that glam's comparisons find to be the largest.
    pub fn quaternion(self) -> Vector<4> {
        let m = |row, column| self.at(row, column);
        let (x, y, z) = (m(0, 0), m(1, 1), m(2, 2));
        let (sums, gaps) =
            (self.0[0][1] + self.0[1][0], [m(2, 1) - m(1, 2), m(0, 2) - m(2, 0), m(1, 0) - m(0, 1)]);
        let products = [
            [1.0 + x - y - z, sums, m(0, 2) + m(2, 0), gaps[0]],
            [sums, 1.0 - x + y - z, m(1, 2) + m(2, 1), gaps[1]],
            [m(0, 2) + m(2, 0), m(1, 2) + m(2, 1), 1.0 - x - y + z, gaps[2]],
            [gaps[0], gaps[1], gaps[2], 1.0 + x + y + z],
        ];
        let largest = if z <= 0.0 { usize::from(y > x) } else { 2 + usize::from(y > -x) };
        Vector(products[largest]) / (2.0 * products[largest][largest].sqrt())
    }

    /// The angles of turns about the body's `z`, `y` and `x`.
    pub fn zyx(self) -> [Exact; 3] {
        let m = |row, column| self.at(row, column);
        [m(1, 0).atan2(m(0, 0)), (-m(2, 0)).atan2(m(2, 2).hypot(m(2, 1))), m(2, 1).atan2(m(2, 2))]
    }

    pub fn decomposed(self) -> (Vector<3>, Vector<4>) {
        let lengths = Vector(self.0.map(Vector::length));
        let scale = lengths.with(0, lengths[0] * self.determinant().signum());
        (scale, self.scale_columns(scale.map(Exact::recip)).quaternion())
    }
}
