//! The products that are written in place: `y = alpha x + beta y`, where `x` is a product that no matrix holds.

use super::Float;
use super::construct::kept;
use super::matrices::{LEFT_TRANSPOSED, PLAIN, RIGHT_TRANSPOSED, multiplying};
use crate::interop::bulk::{Bending, Floats, Input, Kept, Operand, Shape, Source, Step, Update};
use crate::shadow::Dual;
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{AreMultipliable, DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{DefaultAllocator, Dim, Matrix, Storage, StorageMut, U1, Vector};

/// Follows the update of `target` by a product.
#[inline]
#[track_caller]
fn updated(
    update: Update,
    target: Dual<&mut impl Floats>,
    shape: impl Shape,
    a: &impl Source,
    b: &impl Source,
) -> Dual<()> {
    let product = Operand::product(shape, a, b, update.needs_floats());
    update.step(product, &*target.value).finish_in(target)
}

/// Follows the copy of the last column of `product` to a workspace.
#[track_caller]
fn left_in(workspace: Dual<&mut impl Floats>, product: &Operand) -> Dual<()> {
    let (input, len) = (product.input(), workspace.value.count());
    let last = input.len() - len..input.len();
    Step::new().gather(input, || last).finish_in(workspace)
}

#[rules]
impl<F: Float, D: Dim, S: StorageMut<F, D>> VectorBlasRules<F, D> for Vector<F, D, S> {
    fn axpy<D2: Dim, S2: Storage<F, D2>>(
        this: Dual<&mut Self>,
        a: Dual<F>,
        x: Dual<&Vector<F, D2, S2>>,
        b: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D, D2>,
    {
        let update = Update::of(&a, &b, &this);
        this.value.axpy(a.value, x.value, b.value);
        update.step(Operand::of(&x), &*this.value).finish_in(this)
    }

    fn gemv<R2: Dim, C2: Dim, D3: Dim, S2: Storage<F, R2, C2>, S3: Storage<F, D3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        a: Dual<&Matrix<F, R2, C2, S2>>,
        x: Dual<&Vector<F, D3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D, R2> + AreMultipliable<R2, C2, D3, U1>,
    {
        let (update, (rows, inner)) = (Update::of(&alpha, &beta, &this), a.value.shape_generic());
        this.value.gemv(alpha.value, a.value, x.value, beta.value);
        updated(update, this, multiplying::<PLAIN>(rows, inner, U1), &a, &x)
    }

    fn gemv_tr<R2: Dim, C2: Dim, D3: Dim, S2: Storage<F, R2, C2>, S3: Storage<F, D3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        a: Dual<&Matrix<F, R2, C2, S2>>,
        x: Dual<&Vector<F, D3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D, C2> + AreMultipliable<C2, R2, D3, U1>,
    {
        let (update, (inner, rows)) = (Update::of(&alpha, &beta, &this), a.value.shape_generic());
        this.value.gemv_tr(alpha.value, a.value, x.value, beta.value);
        updated(update, this, multiplying::<LEFT_TRANSPOSED>(rows, inner, U1), &a, &x)
    }

    fn sygemv<D2: Dim, D3: Dim, S2: Storage<F, D2, D2>, S3: Storage<F, D3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        a: Dual<&Matrix<F, D2, D2, S2>>,
        x: Dual<&Vector<F, D3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D, D2> + AreMultipliable<D2, D2, D3, U1>,
    {
        let (update, size) = (Update::of(&alpha, &beta, &this), a.value.shape_generic().0);
        this.value.sygemv(alpha.value, a.value, x.value, beta.value);
        let (n, len) = (size.value(), a.value.len());
        let mirrored = || (0..len).map(|position| position.min(position % n * n + position / n));
        let floats: Kept = mirrored().map(|position| a.value[position].widen()).collect();
        let symmetric = Operand::new(Step::new().gather(Input::of(&a), mirrored).result(len), floats);
        updated(update, this, multiplying::<PLAIN>(size, size, U1), &symmetric, &x)
    }
}

#[rules]
impl<F: Float, R: Dim, C: Dim, S: StorageMut<F, R, C>> BlasRules<F, R, C> for Matrix<F, R, C, S> {
    fn gemm<R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<F, R2, C2>, S3: Storage<F, R3, C3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        a: Dual<&Matrix<F, R2, C2, S2>>,
        b: Dual<&Matrix<F, R3, C3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint:
            SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C3> + AreMultipliable<R2, C2, R3, C3>,
    {
        let (update, (rows, columns)) = (Update::of(&alpha, &beta, &this), this.value.shape_generic());
        this.value.gemm(alpha.value, a.value, b.value, beta.value);
        updated(update, this, multiplying::<PLAIN>(rows, a.value.shape_generic().1, columns), &a, &b)
    }

    fn gemm_tr<R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<F, R2, C2>, S3: Storage<F, R3, C3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        a: Dual<&Matrix<F, R2, C2, S2>>,
        b: Dual<&Matrix<F, R3, C3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint:
            SameNumberOfRows<R, C2> + SameNumberOfColumns<C, C3> + AreMultipliable<C2, R2, R3, C3>,
    {
        let (update, (rows, columns)) = (Update::of(&alpha, &beta, &this), this.value.shape_generic());
        this.value.gemm_tr(alpha.value, a.value, b.value, beta.value);
        updated(
            update,
            this,
            multiplying::<LEFT_TRANSPOSED>(rows, a.value.shape_generic().0, columns),
            &a,
            &b,
        )
    }

    fn ger<D2: Dim, D3: Dim, S2: Storage<F, D2>, S3: Storage<F, D3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        x: Dual<&Vector<F, D2, S2>>,
        y: Dual<&Vector<F, D3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<R, D2> + DimEq<C, D3>,
    {
        let (update, (rows, columns)) = (Update::of(&alpha, &beta, &this), this.value.shape_generic());
        this.value.ger(alpha.value, x.value, y.value, beta.value);
        updated(update, this, multiplying::<PLAIN>(rows, U1, columns), &x, &y)
    }

    fn syger<D2: Dim, D3: Dim, S2: Storage<F, D2>, S3: Storage<F, D3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        x: Dual<&Vector<F, D2, S2>>,
        y: Dual<&Vector<F, D3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<R, D2> + DimEq<C, D3>,
    {
        let (update, (rows, columns)) = (Update::of(&alpha, &beta, &this), this.value.shape_generic());
        this.value.syger(alpha.value, x.value, y.value, beta.value);
        let outer = Operand::product(multiplying::<PLAIN>(rows, U1, columns), &x, &y, update.needs_floats());
        let (before, shape) = (update.before(), this.value.shape());
        let after = update.step(outer, &*this.value).result(this.value.len());
        Step::new()
            .moves(after, || kept(shape, usize::ge))
            .moves(before, || kept(shape, usize::lt))
            .finish_in(this)
    }

    fn cmpy<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>, R3: Dim, C3: Dim, S3: Storage<F, R3, C3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        a: Dual<&Matrix<F, R2, C2, S2>>,
        b: Dual<&Matrix<F, R3, C3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: SameNumberOfRows<R, R2>
            + SameNumberOfColumns<C, C2>
            + SameNumberOfRows<R, R3>
            + SameNumberOfColumns<C, C3>,
    {
        let update = Update::of(&alpha, &beta, &this);
        this.value.cmpy(alpha.value, a.value, b.value, beta.value);
        let floats: Kept = a.value.iter().zip(b.value).map(|(a, b)| a.widen() * b.widen()).collect();
        let step = Step::entrywise(
            [Operand::of(&a), Operand::of(&b)],
            &*floats,
            |[a, b], _| [b, a],
            Bending::Quadratic,
        );
        update.step(Operand::new(step.result(floats.len()), floats), &*this.value).finish_in(this)
    }
}

/// Follows the update of `target` by `lhs mid lhsᵀ`, and gives `lhs mid`.
#[inline]
#[track_caller]
fn outer_form<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    update: Update,
    target: Dual<&mut impl Floats>,
    lhs: &Dual<&Matrix<F, R, C, S>>,
    mid: &impl Source,
) -> Operand {
    let (size, inner) = lhs.value.shape_generic();
    let half = Operand::product(multiplying::<PLAIN>(size, inner, inner), lhs, mid, true);
    updated(update, target, multiplying::<RIGHT_TRANSPOSED>(size, inner, size), &half, lhs);
    half
}

/// Follows the update of `target` by `rhsᵀ mid rhs`, and gives `mid rhs`.
#[inline]
#[track_caller]
fn inner_form<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    update: Update,
    target: Dual<&mut impl Floats>,
    mid: &impl Source,
    rhs: &Dual<&Matrix<F, R, C, S>>,
) -> Operand {
    let (inner, size) = rhs.value.shape_generic();
    let half = Operand::product(multiplying::<PLAIN>(inner, inner, size), mid, rhs, true);
    updated(update, target, multiplying::<LEFT_TRANSPOSED>(size, inner, size), rhs, &half);
    half
}

/// nalgebra lets dynamic shapes through that are not those of a quadratic form, and then updates only a part.
#[track_caller]
fn expect_form(target: (usize, usize), mid: (usize, usize), (size, inner): (usize, usize)) {
    assert!(
        target == (size, size) && mid == (inner, inner),
        "these shapes are not those of a quadratic form, so a derivative cannot follow it"
    );
}

#[rules]
impl<F: Float, D: Dim, S: StorageMut<F, D, D>> FormRules<F, D> for Matrix<F, D, D, S> {
    fn quadform_tr<R3: Dim, C3: Dim, S3: Storage<F, R3, C3>, D4: Dim, S4: Storage<F, D4, D4>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        lhs: Dual<&Matrix<F, R3, C3, S3>>,
        mid: Dual<&Matrix<F, D4, D4, S4>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D, D> + DimEq<D, R3> + DimEq<C3, D4>,
        DefaultAllocator: Allocator<D>,
    {
        let update = Update::of(&alpha, &beta, &this);
        this.value.quadform_tr(alpha.value, lhs.value, mid.value, beta.value);
        expect_form(this.value.shape(), mid.value.shape(), lhs.value.shape());
        outer_form(update, this, &lhs, &mid);
        Dual::constant(())
    }

    fn quadform_tr_with_workspace<
        D2: Dim,
        S2: StorageMut<F, D2>,
        R3: Dim,
        C3: Dim,
        S3: Storage<F, R3, C3>,
        D4: Dim,
        S4: Storage<F, D4, D4>,
    >(
        this: Dual<&mut Self>,
        work: Dual<&mut Vector<F, D2, S2>>,
        alpha: Dual<F>,
        lhs: Dual<&Matrix<F, R3, C3, S3>>,
        mid: Dual<&Matrix<F, D4, D4, S4>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D, D2> + DimEq<D, R3> + DimEq<D2, R3> + DimEq<C3, D4>,
    {
        let update = Update::of(&alpha, &beta, &this);
        this.value.quadform_tr_with_workspace(work.value, alpha.value, lhs.value, mid.value, beta.value);
        expect_form(this.value.shape(), mid.value.shape(), lhs.value.shape());
        left_in(work, &outer_form(update, this, &lhs, &mid))
    }

    fn quadform<D2: Dim, S2: Storage<F, D2, D2>, R3: Dim, C3: Dim, S3: Storage<F, R3, C3>>(
        this: Dual<&mut Self>,
        alpha: Dual<F>,
        mid: Dual<&Matrix<F, D2, D2, S2>>,
        rhs: Dual<&Matrix<F, R3, C3, S3>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D2, R3> + DimEq<D, C3> + AreMultipliable<C3, R3, D2, U1>,
        DefaultAllocator: Allocator<D2>,
    {
        let update = Update::of(&alpha, &beta, &this);
        this.value.quadform(alpha.value, mid.value, rhs.value, beta.value);
        expect_form(this.value.shape(), mid.value.shape(), (rhs.value.ncols(), rhs.value.nrows()));
        inner_form(update, this, &mid, &rhs);
        Dual::constant(())
    }

    fn quadform_with_workspace<
        D2: Dim,
        S2: StorageMut<F, D2>,
        D3: Dim,
        S3: Storage<F, D3, D3>,
        R4: Dim,
        C4: Dim,
        S4: Storage<F, R4, C4>,
    >(
        this: Dual<&mut Self>,
        work: Dual<&mut Vector<F, D2, S2>>,
        alpha: Dual<F>,
        mid: Dual<&Matrix<F, D3, D3, S3>>,
        rhs: Dual<&Matrix<F, R4, C4, S4>>,
        beta: Dual<F>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<D3, R4> + DimEq<D, C4> + DimEq<D2, D3> + AreMultipliable<C4, R4, D2, U1>,
    {
        let update = Update::of(&alpha, &beta, &this);
        this.value.quadform_with_workspace(work.value, alpha.value, mid.value, rhs.value, beta.value);
        expect_form(this.value.shape(), mid.value.shape(), (rhs.value.ncols(), rhs.value.nrows()));
        left_in(work, &inner_form(update, this, &mid, &rhs))
    }
}

#[rules]
impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> ProductToRules<F, R, C> for Matrix<F, R, C, S> {
    fn mul_to<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>, R3: Dim, C3: Dim, S3: StorageMut<F, R3, C3>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
        out: Dual<&mut Matrix<F, R3, C3, S3>>,
    ) -> Dual<()>
    where
        ShapeConstraint:
            SameNumberOfRows<R3, R> + SameNumberOfColumns<C3, C2> + AreMultipliable<R, C, R2, C2>,
    {
        this.value.mul_to(other.value, out.value);
        let ((rows, columns), inner) = (out.value.shape_generic(), this.value.shape_generic().1);
        Step::product(multiplying::<PLAIN>(rows, inner, columns), &this, &other).finish_in(out)
    }

    fn tr_mul_to<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>, R3: Dim, C3: Dim, S3: StorageMut<F, R3, C3>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
        out: Dual<&mut Matrix<F, R3, C3, S3>>,
    ) -> Dual<()>
    where
        ShapeConstraint: SameNumberOfRows<R, R2> + DimEq<C, R3> + DimEq<C2, C3>,
    {
        this.value.tr_mul_to(other.value, out.value);
        let ((rows, columns), inner) = (out.value.shape_generic(), this.value.shape_generic().0);
        Step::product(multiplying::<LEFT_TRANSPOSED>(rows, inner, columns), &this, &other).finish_in(out)
    }
}

pub mod methods {
    pub use super::{BlasRules as _, FormRules as _, ProductToRules as _, VectorBlasRules as _};
}
