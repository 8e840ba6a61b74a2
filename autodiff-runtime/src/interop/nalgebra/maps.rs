//! Static matrices as [`Block`]s, and the maps that only matrices have.

use super::unrolled::{fold_symmetric, product, solve};
use crate::Scalar;
use crate::interop::bulk::Entries;
use crate::interop::maps::{Entrywise, leading_to, maps};
use crate::rules::operators::op;
use crate::shadow::Place;
use crate::shadow::project::referent;
use crate::step::block::{A, At, B, Block, Map, Room, Times, Z};
use nalgebra::{Dim, Matrix, Storage};

impl<F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>> Block for Matrix<F, R, C, S> {
    type Float = F;

    // A static dimension takes no memory, so a view with static strides is one pointer.
    const IS_STATIC: bool = size_of::<(R, C)>() == 0;
    const IS_CERTAIN: bool =
        size_of::<(R, C, S::RStride, S::CStride)>() == 0 && size_of::<S>() > size_of::<usize>();
    const FLOATS: Option<u64> = match Self::IS_CERTAIN {
        true => F::__LAYOUT.repeated(size_of::<S>() / size_of::<F>(), size_of::<F>()).floats(),
        false => None,
    };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shape() -> (usize, usize) {
        (R::try_to_usize().unwrap_or(0), C::try_to_usize().unwrap_or(0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adjacent(&self) -> Option<&[F]> {
        self.as_run()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn places(&self, place: Place<Self>) -> Place<[F]> {
        match Self::IS_CERTAIN {
            true => place.as_slice().cast(),
            false => self.origin(place).run(self.as_run().unwrap_or_default()),
        }
    }
}

leading_to! {
    [F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>] &Matrix<F, R, C, S> => Matrix<F, R, C, S>, true,
        |this, place| Some(*this), referent(place);
}

maps! {
    /// `*`, which is a product of matrices unless one side has only one entry.
    Product [B, A], |at, operand, visit| match at.shapes {
        [(1, 1), _] | [_, (1, 1)] => Entrywise::<op::Mul>::slopes(at, operand, visit),
        // The innermost loop runs along a column of the adjoint.
        [(rows, inner), (_, columns)] if operand == 0 => for k in 0..inner {
            for j in 0..columns {
                for i in 0..rows {
                    visit(j * rows + i, k * rows + i, at.b[j * inner + k]);
                }
            }
        },
        [(rows, inner), (_, columns)] => for j in 0..columns {
            for i in 0..rows {
                for k in 0..inner {
                    visit(j * rows + i, j * inner + k, at.a[k * rows + i]);
                }
            }
        },
    };
    Transposition [0], |At { shapes: [(rows, columns), _], .. }, _, visit| for j in 0..columns {
        for i in 0..rows {
            visit(i * columns + j, j * rows + i, 1.0);
        }
    };
    /// The slopes are the cofactors. The second operand is the determinant, `if_moderate`.
    Determinant [A], if |[(size, _), _]| size <= 3, |At { a, shapes: [(n, _), _], .. }, _, visit| for j in 0..n {
        for i in 0..n {
            let next = |down: usize, across: usize| a[(j + across) % n * n + (i + down) % n];
            let cofactor = match n {
                1 => 1.0,
                2 => if i == j { next(1, 1) } else { -next(1, 1) },
                _ => next(1, 1) * next(2, 2) - next(1, 2) * next(2, 1),
            };
            visit(0, j * n + i, cofactor);
        }
    };
    /// The gradient of `ln det A` is `A⁻¹`. The operand is as in [`CholeskySolution`].
    CholeskyLnDeterminant [A], |At { a, shapes: [(n, _), _], .. }, _, visit| {
        let mut room = Room::new();
        let inverse = room.zeros(n * n);
        solve(inverse, [n, n], a, |i, j| f64::from(i == j));
        fold_symmetric(inverse, n);
        inverse.iter().enumerate().for_each(|(i, &slope)| visit(0, i, slope));
    };
}

/// The second operand is `Y = A⁻¹`, so `Ẏ = -Y Ȧ Y` and `Ā = -Yᵀ Ȳ Yᵀ`.
pub enum Inverse {}

#[cfg_attr(not(debug_assertions), inline(always))]
fn between(result: &mut [f64], n: usize, side: impl Copy + Fn(usize, usize) -> f64, middle: &[f64]) {
    let mut room = Room::new();
    let half = room.zeros(n * n);
    product(half, [n; 3], side, |i, j| middle[j * n + i]);
    let half = &*half;
    product(result, [n; 3], |i, j| -half[j * n + i], side);
}

impl Map for Inverse {
    const NEEDS: &[u8] = &[B];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(
        At { b, shapes: [(n, _), _], .. }: At,
        [tangent, _]: [&[f64]; 2],
        result: &mut [f64],
        _: impl Times,
    ) {
        if !tangent.is_empty() {
            between(result, n, |i, j| b[j * n + i], tangent);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(
        At { b, shapes: [(n, _), _], .. }: At,
        result: &[f64],
        [adjoint, _]: [&mut [f64]; 2],
        _: impl Times,
    ) {
        if !adjoint.is_empty() {
            between(adjoint, n, |i, j| b[i * n + j], result);
        }
    }
}

/// `X = A⁻¹ B`, so `Ẋ = A⁻¹ (Ḃ - Ȧ X)`, `B̄ = A⁻¹ X̄` and `Ā = -B̄ Xᵀ`.
///
/// The first operand has Cholesky's factor of `A`, and the shadow of `A` itself, of which only the lower triangle counts.
pub enum CholeskySolution {}

impl Map for CholeskySolution {
    const NEEDS: &[u8] = &[A | Z, A];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(at: At, [of_matrix, of_right]: [&[f64]; 2], result: &mut [f64], _: impl Times) {
        let (n, columns) = at.shapes[1];
        let mut room = Room::new();
        let moved = room.zeros(n * columns);
        if !of_matrix.is_empty() {
            product(
                moved,
                [n, n, columns],
                |i, k| of_matrix[i.min(k) * n + i.max(k)],
                |k, j| at.z[j * n + k],
            );
        }
        let (moved, right) = (&*moved, |position: usize| of_right.get(position).copied().unwrap_or_default());
        if !at.a.is_empty() {
            solve(result, [n, columns], at.a, |i, j| right(j * n + i) - moved[j * n + i]);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(at: At, result: &[f64], [matrix, right]: [&mut [f64]; 2], _: impl Times) {
        let (n, columns) = at.shapes[1];
        let mut room = Room::new();
        let solved = room.zeros(n * columns);
        if !at.a.is_empty() {
            solve(solved, [n, columns], at.a, |i, j| result[j * n + i]);
        }
        let solved = &*solved;
        right.copy_from_slice(&solved[..right.len()]);
        if !matrix.is_empty() {
            product(matrix, [n, columns, n], |i, k| -solved[k * n + i], |k, j| at.z[k * n + j]);
            fold_symmetric(matrix, n);
        }
    }
}
