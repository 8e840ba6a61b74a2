//! Models of small vectors and matrices.

use super::{Real, Reals, Results};
use crate::Scalar;
use std::array::from_fn;
use std::ops::{Add, Index, Neg, Range};

/// Its operators are entry by entry.
#[derive(Clone, Copy)]
pub struct Vector<const N: usize>(pub [Real; N]);

/// A dividend and a divisor. Whether the quotient is rounded down or toward zero depends on glam's backend.
pub struct Remainder<const N: usize>(Vector<N>, Vector<N>);

/// Products of a few floats of these sizes, and their reciprocals, stay far from overflow and underflow.
const MODERATE: Range<f64> = 1e-15..1e15;

/// A square matrix, by columns.
#[derive(Clone, Copy)]
pub struct Matrix<const N: usize>(pub [Vector<N>; N]);

impl<const N: usize> Vector<N> {
    pub fn from_fn(entry: impl FnMut(usize) -> Real) -> Self {
        Self(from_fn(entry))
    }

    pub fn zero() -> Self {
        Self([Real::zero(); N])
    }

    /// The unit vector along an axis.
    pub fn axis(axis: usize) -> Self {
        Self::zero().with(axis, Real::one())
    }

    pub fn with(mut self, index: usize, entry: Real) -> Self {
        self.0[index] = entry;
        self
    }

    /// The first `M` entries, with `filler` for any that are missing.
    pub fn resize<const M: usize>(self, filler: Real) -> Vector<M> {
        Vector::from_fn(|i| self.0.get(i).copied().unwrap_or(filler))
    }

    pub fn truncate<const M: usize>(self) -> Vector<M> {
        Vector::from_fn(|i| self[i])
    }

    pub fn map(self, function: impl FnMut(Real) -> Real) -> Self {
        Self(self.0.map(function))
    }

    pub fn zip(self, other: Self, mut function: impl FnMut(Real, Real) -> Real) -> Self {
        Self::from_fn(|i| function(self[i], other[i]))
    }

    pub fn reduce(self, function: impl FnMut(Real, Real) -> Real) -> Real {
        self.0.into_iter().reduce(function).expect("a vector has an entry")
    }

    pub fn dot(self, other: Self) -> Real {
        (self * other).reduce(Real::add)
    }

    /// The floats that it was lifted from.
    pub fn plain<F: Scalar>(self) -> [F; N] {
        self.0.map(|entry| F::narrow(entry.value))
    }

    /// The size of its largest entry.
    pub fn size(self) -> f64 {
        self.0.iter().fold(0.0, |size, entry| entry.value.abs().max(size))
    }

    /// A power of two that brings its size near 1, if that is not moderate.
    fn moderator(self) -> Option<Real> {
        let size = self.size();
        let is_extreme = !MODERATE.contains(&size) && size > 0.0 && size.is_finite();
        is_extreme.then(|| Real::constant((-size.log2().round()).min(1023.0).exp2()))
    }

    /// A multiple of it that has a moderate size, for a formula that depends on its direction alone.
    pub fn moderated(self) -> Self {
        self.moderator().map_or(self, |factor| self * factor)
    }

    /// At zero, and where the squares leave the range of a float, it is as `hypot` is.
    pub fn length(self) -> Real {
        match MODERATE.contains(&self.size()) {
            true => self.dot(self).sqrt(),
            false => self.0.into_iter().fold(Real::zero(), Real::hypot),
        }
    }

    /// The length, which is taken to be zero if no entry is larger than `rounding`, since its slope would be noise.
    pub fn length_beyond(self, rounding: f64) -> Real {
        if self.size() <= rounding { self.map(Real::snapped) } else { self }.length()
    }

    pub fn normalize(self) -> Self {
        self / self.length()
    }

    pub fn lerp(self, other: Self, share: Real) -> Self {
        self * (1.0 - share) + other * share
    }

    /// Directions that are within `rounding` of each other are parallel, and the angle has the slope of `abs(0)`.
    pub fn angle_between(self, other: Self, rounding: f64) -> Real {
        let (a, b) = (self.normalize(), other.normalize());
        // Unlike the arc cosine, this keeps its digits for nearly parallel vectors.
        2.0 * (a - b).length_beyond(rounding).atan2((a + b).length_beyond(rounding))
    }
}

impl Vector<2> {
    pub fn perpendicular_dot(self, other: Self) -> Real {
        self[0] * other[1] - self[1] * other[0]
    }

    /// The product of the two as complex numbers.
    pub fn rotate(self, other: Self) -> Self {
        Self([self[0] * other[0] - self[1] * other[1], self[1] * other[0] + self[0] * other[1]])
    }

    pub fn from_angle(angle: Real) -> Self {
        Self([angle.cos(), angle.sin()])
    }
}

impl Vector<3> {
    /// Turned about a coordinate axis.
    pub fn about(self, axis: usize, angle: Real) -> Self {
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        let turned = Vector([self[i], self[j]]).rotate(Vector::from_angle(angle));
        self.with(i, turned[0]).with(j, turned[1])
    }

    pub fn cross(self, other: Self) -> Self {
        Self::from_fn(|i| self[(i + 1) % 3] * other[(i + 2) % 3] - self[(i + 2) % 3] * other[(i + 1) % 3])
    }
}

impl<const N: usize> Matrix<N> {
    pub fn from_fn(mut entry: impl FnMut(usize, usize) -> Real) -> Self {
        Self(from_fn(|column| Vector::from_fn(|row| entry(row, column))))
    }

    pub fn diagonal(diagonal: Vector<N>) -> Self {
        Self::from_fn(|row, column| if row == column { diagonal[row] } else { Real::zero() })
    }

    pub fn transpose(self) -> Self {
        Self::from_fn(|row, column| self.0[row][column])
    }

    /// The top left corner, within an identity if that is larger.
    pub fn resize<const M: usize>(self) -> Matrix<M> {
        let identity = |row, column| Real::constant(f64::from(u8::from(row == column)));
        Matrix::from_fn(
            |row, column| if row.max(column) < N { self.0[column][row] } else { identity(row, column) },
        )
    }

    /// The homogeneous matrix that applies this one and then a translation. `M` is `N + 1`.
    pub fn then_translate<const M: usize>(self, translation: Vector<N>) -> Matrix<M> {
        let mut homogeneous = self.resize();
        homogeneous.0[N] = translation.resize(Real::one());
        homogeneous
    }

    /// The determinant of the rows and columns whose bits are set, by Laplace's expansion. It needs no pivot, so
    /// it has its derivative at singular matrices too.
    fn minor(&self, rows: u32, columns: u32) -> Real {
        let column = columns.trailing_zeros() as usize;
        if rows.is_power_of_two() {
            return self.0[column][rows.trailing_zeros() as usize];
        }
        let terms = (0..N).filter(|row| rows >> row & 1 == 1).enumerate();
        terms.fold(Real::zero(), |sum, (position, row)| {
            let term = self.0[column][row] * self.minor(rows ^ 1 << row, columns ^ 1 << column);
            if position % 2 == 0 { sum + term } else { sum - term }
        })
    }

    const ALL: u32 = (1 << N) - 1;

    pub fn determinant(self) -> Real {
        self.minor(Self::ALL, Self::ALL)
    }

    /// The slope of the reciprocal of a determinant overflows long before the inverse does, so extreme columns and
    /// rows are scaled first: `A⁻¹ = C (R A C)⁻¹ R`.
    pub fn inverse(self) -> Self {
        if self.0.iter().chain(&self.transpose().0).all(|line| line.moderator().is_none()) {
            return self.inverse_by_cofactors();
        }
        let moderators = |matrix: Self| matrix.0.map(|column| column.moderator().unwrap_or(Real::one()));
        let columns = moderators(self);
        let scaled = Self::from_fn(|row, column| self.0[column][row] * columns[column]);
        let rows = moderators(scaled.transpose());
        let inverse = Self::from_fn(|row, column| scaled.0[column][row] * rows[row]).inverse_by_cofactors();
        Self::from_fn(|row, column| inverse.0[column][row] * columns[row] * rows[column])
    }

    fn inverse_by_cofactors(self) -> Self {
        let reciprocal = self.determinant().recip();
        let scales = [reciprocal, -reciprocal];
        Self::from_fn(|row, column| {
            self.minor(Self::ALL ^ 1 << column, Self::ALL ^ 1 << row) * scales[(row + column) % 2]
        })
    }
}

impl<const N: usize> Index<usize> for Vector<N> {
    type Output = Real;
    fn index(&self, index: usize) -> &Real {
        &self.0[index]
    }
}

/// Each line is an operator of two models, with its formula.
macro_rules! model_operators {
    ($([$($generics:tt)*] $Op:ident $name:ident |$a:ident: $A:ty, $b:ident: $B:ty| -> $Out:ty = $formula:expr;)*) => {$(
        #[allow(clippy::suspicious_arithmetic_impl, reason = "translations compose by adding")]
        impl<$($generics)*> std::ops::$Op<$B> for $A {
            type Output = $Out;
            #[inline]
            fn $name(self, $b: $B) -> $Out {
                let $a = self;
                $formula
            }
        }
    )*};
}
pub(crate) use model_operators;

macro_rules! entry_by_entry {
    ($($Op:ident $name:ident)*) => {$(
        model_operators! {
            [const N: usize] $Op $name |a: Vector<N>, b: Vector<N>| -> Vector<N> = a.zip(b, Real::$name);
            [const N: usize] $Op $name |a: Vector<N>, b: Real| -> Vector<N> = a.map(|a| a.$name(b));
            [const N: usize] $Op $name |a: Real, b: Vector<N>| -> Vector<N> = b.map(|b| a.$name(b));
        }
    )*};
}
entry_by_entry!(Add add Sub sub Mul mul Div div);

model_operators! {
    [const N: usize] Rem rem |a: Vector<N>, b: Vector<N>| -> Remainder<N> = Remainder(a, b);
    [const N: usize] Rem rem |a: Vector<N>, b: Real| -> Remainder<N> = Remainder(a, Vector([b; N]));
    [const N: usize] Rem rem |a: Real, b: Vector<N>| -> Remainder<N> = Remainder(Vector([a; N]), b);
    [const N: usize] Add add |a: Matrix<N>, b: Matrix<N>| -> Matrix<N> = Matrix(from_fn(|i| a.0[i] + b.0[i]));
    [const N: usize] Sub sub |a: Matrix<N>, b: Matrix<N>| -> Matrix<N> = Matrix(from_fn(|i| a.0[i] - b.0[i]));
    [const N: usize] Mul mul |a: Matrix<N>, b: Matrix<N>| -> Matrix<N> = Matrix(b.0.map(|column| a * column));
    [const N: usize] Mul mul |a: Matrix<N>, b: Vector<N>| -> Vector<N> = Vector(a.transpose().0.map(|row| row.dot(b)));
    [const N: usize] Mul mul |a: Matrix<N>, b: Real| -> Matrix<N> = Matrix(a.0.map(|column| column * b));
    [const N: usize] Mul mul |a: Real, b: Matrix<N>| -> Matrix<N> = b * a;
    [const N: usize] Div div |a: Matrix<N>, b: Real| -> Matrix<N> = Matrix(a.0.map(|column| column / b));
}

impl<const N: usize> Neg for Vector<N> {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(Real::neg)
    }
}

impl<const N: usize> Neg for Matrix<N> {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.map(Vector::neg))
    }
}

impl<const N: usize> Reals for Vector<N> {
    const COUNT: usize = N;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        self[index]
    }
}

impl<const N: usize> Results for Remainder<N> {
    #[inline]
    fn behind(&self, index: usize, value: f64) -> Real {
        self.0[index].remainder(self.1[index], value)
    }
}

impl<const N: usize> Reals for Matrix<N> {
    const COUNT: usize = N * N;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        self.0.nth(index)
    }
}
