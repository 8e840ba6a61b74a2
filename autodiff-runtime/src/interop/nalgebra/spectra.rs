//! Eigenvalues, singular values, and the functions of a matrix that are defined through them.

use super::Float;
use super::decompose::stored;
use super::matrices::{LEFT_TRANSPOSED, multiplying, shaped, widened};
use super::perturb::{Side, of_exponential};
use super::solve::{Reads, Stored};
use super::spectrum::Spectrum;
use crate::interop::bulk::{Bending, Floats, Input, Kept, Operand, Source, Step, Way};
use crate::interop::record::fields;
use crate::real::{curvatures, partials};
use crate::rules::parts::{join_option, join_result};
use crate::shadow::project::{Field, Structured, assemble, field, key};
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    Const, DMatrix, DVector, DefaultAllocator, Dim, DimDiff, DimMin, DimMinimum, DimSub, Dyn, Matrix,
    OMatrix, OVector, SMatrix, SVD, SVector, Storage, SymmetricEigen, U1,
};
use std::rc::Rc;

const VALUES: &str = "an eigenvalue or a singular value";

impl<D: Dim> Stored<D> {
    /// `value`, whose map from the matrix needs its spectrum. A constant has none.
    fn spectral<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
        self,
        name: &'static str,
        spectrum: &Option<Rc<Spectrum>>,
        map: impl Fn(&Spectrum, Way, DMatrix<f64>) -> DMatrix<f64> + 'static,
        value: Matrix<F, R, C, S>,
    ) -> Dual<Matrix<F, R, C, S>> {
        let Some(spectrum) = spectrum.clone() else { return Dual::constant(value) };
        let step = self.first_order(name, value.nrows(), || move |way, source| map(&spectrum, way, source));
        step.finish(value)
    }

    fn spectrum(&self, find: impl FnOnce() -> Spectrum) -> Option<Rc<Spectrum>> {
        self.input.varies().then(|| Rc::new(find()))
    }
}

fn eigenpairs<F: Float, D: Dim>(matrix: &impl Floats, found: &SymmetricEigen<F, D>) -> Spectrum
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let values = found.eigenvalues.floats();
    let matrix = shaped(&Reads::Symmetric.read(Dyn(values.len()), &matrix.floats()), values.len());
    let vectors = widened(&found.eigenvectors, values.len());
    Spectrum::checked::<F>(&matrix, true, &values, [vectors.clone(), vectors])
        .signed_like(&found.eigenvectors.floats())
}

/// `found` must have both sets of vectors.
fn triplets<F: Float, R: DimMin<C>, C: Dim>(matrix: &impl Floats, found: &SVD<F, R, C>) -> Spectrum
where
    DefaultAllocator:
        Allocator<DimMinimum<R, C>, C> + Allocator<DimMinimum<R, C>> + Allocator<R, DimMinimum<R, C>>,
{
    let (u, v_t) = found.u.as_ref().zip(found.v_t.as_ref()).expect("both were asked for");
    let vectors = [widened(u, u.nrows()), widened(v_t, v_t.nrows()).transpose()];
    Spectrum::checked::<F>(&widened(matrix, u.nrows()), false, &found.singular_values.floats(), vectors)
        .signed_like(&u.floats())
}

#[rules(Sized)]
impl<F: Float, D: Dim, S: Storage<F, D, D>> EigenRules<F, D> for Matrix<F, D, D, S> {
    fn symmetric_eigen(this: Dual<Self>) -> Dual<SymmetricEigen<F, D>>
    where
        D: DimSub<U1>,
        DefaultAllocator: Allocator<D, D> + Allocator<DimDiff<D, U1>> + Allocator<D>,
    {
        let operand = stored(&this.value, this.slot().place(), Reads::Symmetric);
        let found = this.value.clone_owned().symmetric_eigen();
        let spectrum = operand.spectrum(|| eigenpairs(&this.value, &found));
        let values =
            operand.clone().spectral(VALUES, &spectrum, Spectrum::of_values_with_vectors, found.eigenvalues);
        let vectors =
            operand.spectral("`symmetric_eigen`", &spectrum, Spectrum::of_eigenvectors, found.eigenvectors);
        assemble(SymmetricEigen { eigenvectors: vectors.value, eigenvalues: values.value }, |place| {
            place.field(0).store(vectors.shadow);
            place.field(size_of::<OMatrix<F, D, D>>()).store(values.shadow);
        })
    }

    fn symmetric_eigenvalues(this: Dual<&Self>) -> Dual<OVector<F, D>>
    where
        D: DimSub<U1>,
        DefaultAllocator: Allocator<D, D> + Allocator<DimDiff<D, U1>> + Allocator<D>,
    {
        // The same iterations find the vectors, so they come in the order of the values.
        let operand = stored(this.value, this.place(), Reads::Symmetric);
        let spectrum =
            operand.spectrum(|| eigenpairs(this.value, &this.value.clone_owned().symmetric_eigen()));
        operand.spectral(VALUES, &spectrum, Spectrum::of_values, this.value.symmetric_eigenvalues())
    }
}

impl<F: Float, D: Dim> Structured for SymmetricEigen<F, D> where
    DefaultAllocator: Allocator<D, D> + Allocator<D>
{
}

fields!(@from 0, [F: Float, const N: usize] SymmetricEigen<F, Const<N>> { eigenvectors: SMatrix<F, N, N>, eigenvalues: SVector<F, N> });
fields!(@from 0, [F: Float] SymmetricEigen<F, Dyn> { eigenvectors: DMatrix<F>, eigenvalues: DVector<F> });

#[rules(Sized)]
impl<F: Float, R: DimMin<C>, C: Dim, S: Storage<F, R, C>> SingularRules<F, R, C> for Matrix<F, R, C, S> {
    fn singular_values(this: Dual<&Self>) -> Dual<OVector<F, DimMinimum<R, C>>>
    where
        DimMinimum<R, C>: DimSub<U1>,
        DefaultAllocator: Allocator<R, C>
            + Allocator<C>
            + Allocator<R>
            + Allocator<DimDiff<DimMinimum<R, C>, U1>>
            + Allocator<DimMinimum<R, C>, C>
            + Allocator<R, DimMinimum<R, C>>
            + Allocator<DimMinimum<R, C>>,
    {
        let (operand, values) = (stored(this.value, this.place(), Reads::All), this.value.singular_values());
        let spectrum = operand.spectrum(|| {
            Spectrum::singular::<F>(widened(this.value, operand.size.value()), &values.floats())
        });
        operand.spectral(VALUES, &spectrum, Spectrum::of_ordered_values, values)
    }

    fn svd(this: Dual<Self>, wants_u: Dual<bool>, wants_v: Dual<bool>) -> Dual<SVD<F, R, C>>
    where
        DimMinimum<R, C>: DimSub<U1>,
        DefaultAllocator: Allocator<R, C>
            + Allocator<C>
            + Allocator<R>
            + Allocator<DimDiff<DimMinimum<R, C>, U1>>
            + Allocator<DimMinimum<R, C>, C>
            + Allocator<R, DimMinimum<R, C>>
            + Allocator<DimMinimum<R, C>>,
    {
        let operand = stored(&this.value, this.slot().place(), Reads::All);
        let (wants_u, wants_v) = (wants_u.value, wants_v.value);
        // The values depend in their last bits on whether any vectors are asked for.
        let found = this.value.clone_owned().svd(wants_u, wants_v);
        let spectrum = operand.spectrum(|| match (wants_u, wants_v) {
            (true, true) => triplets(&this.value, &found),
            (false, false) => Spectrum::singular::<F>(
                widened(&this.value, operand.size.value()),
                &found.singular_values.floats(),
            ),
            _ => triplets(&this.value, &this.value.clone_owned().svd(true, true)),
        });
        let of_u = |spectrum: &Spectrum, way, source| spectrum.of_singular_vectors(Side::Left, way, source);
        let of_v_t = |spectrum: &Spectrum, way, source: DMatrix<f64>| {
            spectrum.of_singular_vectors(Side::Right, way, source.transpose()).transpose()
        };
        // Each value must go with its own vectors, if the caller has them.
        let of_values = if wants_u || wants_v {
            Spectrum::of_singular_values_with_vectors
        } else {
            Spectrum::of_ordered_values
        };
        let u = join_option(found.u.map(|u| operand.clone().spectral("`svd`", &spectrum, of_u, u)));
        let v_t = join_option(found.v_t.map(|v_t| operand.clone().spectral("`svd`", &spectrum, of_v_t, v_t)));
        let values = operand.spectral(VALUES, &spectrum, of_values, found.singular_values);
        let offsets = [0, size_of_val(&values.value), size_of_val(&values.value) + size_of_val(&u.value)];
        assemble(SVD { singular_values: values.value, u: u.value, v_t: v_t.value }, |place| {
            place.field(offsets[0]).store(values.shadow);
            place.field(offsets[1]).store(u.shadow);
            place.field(offsets[2]).store(v_t.shadow);
        })
    }

    fn pseudo_inverse(this: Dual<Self>, least: Dual<F>) -> Dual<Result<OMatrix<F, C, R>, &'static str>>
    where
        DimMinimum<R, C>: DimSub<U1>,
        DefaultAllocator: Allocator<R, C>
            + Allocator<C>
            + Allocator<R>
            + Allocator<DimDiff<DimMinimum<R, C>, U1>>
            + Allocator<DimMinimum<R, C>, C>
            + Allocator<R, DimMinimum<R, C>>
            + Allocator<DimMinimum<R, C>>
            + Allocator<C, R>,
    {
        let operand = stored(&this.value, this.slot().place(), Reads::All);
        // These are the original's two halves. Only its own values tell which of them it cuts off.
        let found = SVD::new_unordered(this.value.clone_owned(), true, true);
        let spectrum = operand.spectrum(|| triplets(&this.value, &found));
        let is_kept: Vec<_> = found.singular_values.iter().map(|&value| value > least.value).collect();
        let map = move |spectrum: &Spectrum, way, source| spectrum.of_pseudo_inverse(&is_kept, way, source);
        let with_shadow = |value| operand.spectral("`pseudo_inverse`", &spectrum, map, value);
        join_result(found.pseudo_inverse(least.value).map(with_shadow).map_err(Dual::constant))
    }
}

impl<F: Float, R: DimMin<C>, C: Dim> Structured for SVD<F, R, C> where
    DefaultAllocator:
        Allocator<DimMinimum<R, C>, C> + Allocator<DimMinimum<R, C>> + Allocator<R, DimMinimum<R, C>>
{
}

/// Each field comes after those that it is listed with.
macro_rules! singular_fields {
    ($($name:ident: $Field:ty $(, after $($Before:ty),*)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const VARIANT: u64, F: Float, R: DimMin<C>, C: Dim> Field<VARIANT, { key(stringify!($name)) }, $Field> for SVD<F, R, C>
        where
            DefaultAllocator: Allocator<DimMinimum<R, C>, C> + Allocator<DimMinimum<R, C>> + Allocator<R, DimMinimum<R, C>>,
        {
            #[inline]
            fn field(place: Place<Self>) -> Place<$Field> {
                place.field(0 $($(+ size_of::<$Before>())*)?)
            }
        }
    )*};
}
singular_fields! {
    singular_values: OVector<F, DimMinimum<R, C>>;
    u: Option<OMatrix<F, R, DimMinimum<R, C>>>, after OVector<F, DimMinimum<R, C>>;
    v_t: Option<OMatrix<F, DimMinimum<R, C>, C>>, after OVector<F, DimMinimum<R, C>>, Option<OMatrix<F, R, DimMinimum<R, C>>>;
}

#[rules(Sized)]
impl<F: Float, R: DimMin<C>, C: Dim> SvdRules<F, R, C> for SVD<F, R, C>
where
    DimMinimum<R, C>: DimSub<U1>,
    DefaultAllocator: Allocator<R, C>
        + Allocator<C>
        + Allocator<R>
        + Allocator<DimDiff<DimMinimum<R, C>, U1>>
        + Allocator<DimMinimum<R, C>, C>
        + Allocator<DimMinimum<R, C>>
        + Allocator<R, DimMinimum<R, C>>,
{
    fn new(matrix: Dual<OMatrix<F, R, C>>, wants_u: Dual<bool>, wants_v: Dual<bool>) -> Dual<Self>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        SingularRules::autodiff_path_derivative_of_svd(matrix, wants_u, wants_v)
    }

    /// `V S⁻¹ Uᵀ B`, through the fields, which the caller may have changed.
    fn solve<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        right: Dual<&Matrix<F, R2, C2, S2>>,
        least: Dual<F>,
    ) -> Dual<Result<OMatrix<F, C, C2>, &'static str>>
    where
        DefaultAllocator: Allocator<C, C2> + Allocator<DimMinimum<R, C>, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        let with_shadow = |value: OMatrix<F, C, C2>| {
            let (svd, place, columns) = (this.value, this.place(), right.value.shape_generic().1);
            let (u, v_t) = svd.u.as_ref().zip(svd.v_t.as_ref()).expect("it has solved with both");
            let ((rows, rank), unknowns) = (u.shape_generic(), v_t.shape_generic().1);
            let u =
                field::<0, { key("u") }, _, Option<OMatrix<F, R, DimMinimum<R, C>>>>(place).field(0).lend(u);
            let v_t = field::<0, { key("v_t") }, _, Option<OMatrix<F, DimMinimum<R, C>, C>>>(place)
                .field(0)
                .lend(v_t);
            let values = field::<0, { key("singular_values") }, _, OVector<F, DimMinimum<R, C>>>(place);
            let images =
                Operand::product(multiplying::<LEFT_TRANSPOSED>(rank, rows, columns), &u, &right, true);

            // A value that is cut off is a constant infinity.
            let (len, rank_of) = (rank.value() * columns.value(), |position: usize| position % rank.value());
            let is_kept = |position: usize| svd.singular_values[rank_of(position)] > least.value;
            let divisor =
                |i: usize| if is_kept(i) { svd.singular_values[rank_of(i)].widen() } else { f64::INFINITY };
            let kept = || (0..len).filter(|&i| is_kept(i)).map(|i| (i, rank_of(i)));
            let divisors = Step::new().moves(Input::at(&svd.singular_values, values), kept).result(len);
            let quotients: Kept =
                images.kept().iter().enumerate().map(|(i, image)| image / divisor(i)).collect();
            let operands = [images, Operand::new(divisors, (0..len).map(divisor).collect())];
            let step =
                Step::entrywise(operands, &*quotients, partials::div, Bending::Tabled(&curvatures::div));
            let quotients = Operand::new(step.result(len), quotients);
            Step::product(multiplying::<LEFT_TRANSPOSED>(unknowns, rank, columns), &v_t, &quotients)
                .finish(value)
        };
        join_result(this.value.solve(right.value, least.value).map(with_shadow).map_err(Dual::constant))
    }
}

macro_rules! exponentials {
    ($([$($generics:tt)*] $Rules:ident for $Matrix:ty, where [$($bounds:tt)*];)*) => {$(
        #[rules(Sized)]
        impl<F: Float, $($generics)*> $Rules for $Matrix
        where
            $($bounds)*
        {
            fn exp(this: Dual<&Self>) -> Dual<Self> {
                let (value, size) = (this.value.exp(), this.value.nrows());
                let step = stored(this.value, this.place(), Reads::All).first_order("the exponential of a matrix", size, || {
                    let matrix = widened(this.value, size);
                    move |way, source| of_exponential(&matrix, way, source)
                });
                step.finish(value)
            }
        }
    )*};
}
exponentials! {
    [const N: usize] StaticExponential for SMatrix<F, N, N>, where [Const<N>: DimMin<Const<N>, Output = Const<N>>];
    [] DynamicExponential for DMatrix<F>, where [];
}

pub mod methods {
    pub use super::{
        DynamicExponential as _, EigenRules as _, SingularRules as _, StaticExponential as _, SvdRules as _,
    };
}
