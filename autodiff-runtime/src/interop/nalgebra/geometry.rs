//! Points, unit vectors, quaternions, rotations, translations and isometries.
//!
//! The tangent of each is that of the coordinates that it stores, with no regard for their constraint.

use super::Float;
use super::arithmetic::{Dense, dense};
use super::poses::{Phasor, Pose, Position, Shift, Turn, Versor, euler_angles, rotation_angle};
use crate::Differentiable;
use crate::differentiable::traverse::Visitor;
use crate::interop::bulk::{Entries, entries_of};
use crate::interop::literal::Listed;
use crate::interop::maps::leading_to;
use crate::interop::model::linear::{Matrix as Square, Vector as Model};
use crate::interop::model::rotation::Quaternion as Hamilton;
use crate::interop::model::{
    Lift, Real, Reals, attach, lift, lift_references, modelled, modelled_conversions, modelled_function,
    modelled_operators,
};
use crate::interop::record::{fields, own_tangent};
use crate::rules::convert::View;
use crate::rules::parts::wrap;
use crate::shadow::adjust::{Beyond, Follow, Step};
use crate::shadow::project::{Field, Pointer, Structured, Subscript, referent};
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use nalgebra::{
    Complex, Const, Isometry, Isometry2, Isometry3, Matrix3, Normed, Point, Point2, Point3, Quaternion,
    Rotation, Rotation2, Rotation3, SMatrix, SVector, Translation, Translation2, Translation3, Unit,
    UnitComplex, UnitQuaternion, Vector2, Vector3, Vector4,
};

/// The place of the one field of a wrapper.
#[inline]
fn inside<Wrapper, Inner>(place: Place<Wrapper>) -> Place<Inner> {
    place.field(0)
}

/// Each type has the tangent of the one value that it holds.
macro_rules! wrappers {
    ($([$($generics:tt)*] $Type:ty as $Inner:ty, |$this:ident| $shared:expr, $exclusive:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Differentiable for $Type {
            type Tangent = <$Inner as Differentiable>::Tangent;
            #[inline]
            fn zero_tangent(&self) -> Self::Tangent {
                let $this = self;
                <$Inner>::zero_tangent($shared)
            }
            fn move_along(&mut self, step: &Self::Tangent) {
                let $this = self;
                <$Inner>::move_along($exclusive, step);
            }
            #[inline]
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                let $this = self;
                <$Inner>::__visit($shared, inside(place), visitor);
            }
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                let [original, copy] = [self, copy].map(|$this| $shared);
                <$Inner>::__follow_clone(original, inside(from), copy, inside(to))
            }
        }
    )*};
}
wrappers! {
    [T: Differentiable] Unit<T> as T, |unit| unit.as_ref(), unit.as_mut_unchecked();
    [F: Float, const N: usize] Point<F, N> as SVector<F, N>, |point| &point.coords, &mut point.coords;
    [F: Float, const N: usize] Translation<F, N> as SVector<F, N>, |shift| &shift.vector, &mut shift.vector;
    [F: Float, const N: usize] Rotation<F, N> as SMatrix<F, N, N>, |turn| turn.matrix(), turn.matrix_mut_unchecked();
}
own_tangent!([F: Float] Quaternion<F>, |quaternion| &quaternion.coords, &mut quaternion.coords);

#[diagnostic::do_not_recommend]
impl<F: Float, R: Differentiable, const N: usize> Differentiable for Isometry<F, R, N> {
    type Tangent = (R::Tangent, SVector<F, N>);
    fn zero_tangent(&self) -> Self::Tangent {
        (self.rotation.zero_tangent(), self.translation.zero_tangent())
    }
    fn move_along(&mut self, (turn, shift): &Self::Tangent) {
        self.rotation.move_along(turn);
        self.translation.move_along(shift);
    }
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        self.rotation.__visit(place.field(0), visitor);
        self.translation.__visit(place.field(size_of::<R>()), visitor);
    }
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        let second = size_of::<R>();
        self.rotation.__follow_clone(from.field(0), &copy.rotation, to.field(0))
            && self.translation.__follow_clone(from.field(second), &copy.translation, to.field(second))
    }
}

fields!([T: nalgebra::Scalar, const N: usize] Point<T, N> { x: T, y: T, z: T, w: T });
fields!(@from 0, [T: nalgebra::Scalar, const N: usize] Point<T, N> { coords: SVector<T, N> });
fields!([T, const N: usize] Translation<T, N> { x: T, y: T, z: T });
fields!(@from 0, [T, const N: usize] Translation<T, N> { vector: SVector<T, N> });
fields!([T] Quaternion<T> { i: T, j: T, k: T, w: T });
fields!(@from 0, [T] Quaternion<T> { coords: Vector4<T> });
fields!([T, R, const N: usize] Isometry<T, R, N> { rotation: R, translation: Translation<T, N> });

// A `Unit` is transparent, and dereferences to its value.

impl<T> Structured for Unit<T> {}

#[diagnostic::do_not_recommend]
impl<T: Field<VARIANT, NAME, F>, const VARIANT: u64, const NAME: u64, F> Field<VARIANT, NAME, F> for Unit<T> {
    #[inline]
    fn field(place: Place<Self>) -> Place<F> {
        T::field(inside(place))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Pointer for Unit<T> {
    type Referent = T;
    #[inline]
    fn referent(place: Place<Self>) -> Place<T> {
        inside(place)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Follow<To, Via>, To: ?Sized, Via> Beyond<To, Step<Via>> for Unit<T> {
    #[inline]
    fn step(place: Place<Self>) -> Place<To> {
        T::follow(inside(place))
    }
}

impl<T> View<T> for Unit<T> {
    #[inline]
    fn view(this: Dual<&Self>) -> Dual<&T> {
        inside(this.place()).lend(this.value.as_ref())
    }
}

/// The wrappers that are indexed, and multiplied by a matrix, as the matrix in them is.
macro_rules! matrices {
    ($($Type:ty as $Inner:ty, $columns:tt, |$this:ident| $inner:expr;)*) => {$(
        entries_of!([F: Float, const N: usize] $Type as $Inner, |$this| $inner, by inside;);
        entries_of!([F: Float, const N: usize] &$Type as $Type, |reference| reference, by referent;);

        leading_to! {
            [F: Float, const N: usize] $Type => $Inner, true, |$this, place| Some($inner), inside(place);
            [F: Float, const N: usize] &$Type => $Type, true, |this, place| Some(*this), referent(place);
        }
        dense! {
            [F: Float, const N: usize] $Type: Const<N>, Const<$columns>, |_| Some((Const, Const));
            [F: Float, const N: usize] &$Type: Const<N>, Const<$columns>, |_| Some((Const, Const));
        }

        #[diagnostic::do_not_recommend]
        impl<F: Float, const N: usize, I> Subscript<Self, I> for $Type
        where
            $Inner: Subscript<$Inner, I, Output = F>,
        {
            type Output = F;
            #[inline]
            fn subscript(place: Place<Self>, $this: &Self, index: &I) -> Place<F> {
                <$Inner>::subscript(inside(place), $inner, index)
            }
        }
    )*};
}
matrices! {
    Point<F, N> as SVector<F, N>, 1, |point| &point.coords;
    Unit<SVector<F, N>> as SVector<F, N>, 1, |unit| unit.as_ref();
    Rotation<F, N> as SMatrix<F, N, N>, N, |rotation| rotation.matrix();
}

impl<F: Float, const N: usize> Listed<F> for Point<F, N> {
    fn with_entries(self, entries: Dual<&[F]>) -> Dual<Self> {
        wrap(self.coords.with_entries(entries), Self::from)
    }
}

fn square<F: Float, const N: usize>(matrix: &SMatrix<F, N, N>, place: Place<SMatrix<F, N, N>>) -> Square<N> {
    let origin = matrix.origin(place);
    Square::from_fn(|row, column| matrix[(row, column)].lift(origin.locate(&matrix[(row, column)])))
}

macro_rules! models {
    ($([$($generics:tt)*] $Type:ty as $Model:ty, |$this:ident, $place:ident| $model:expr;)*) => {$(
        impl<$($generics)*> Lift for $Type {
            type Model = $Model;
            #[inline]
            fn lift(&self, $place: Place<Self>) -> $Model {
                let $this = self;
                $model
            }
        }
        modelled_operators!([$($generics)*] $Type);
    )*};
}
models! {
    [F: Float, const N: usize] Point<F, N> as Position<N>, |point, place| Position(point.coords.lift(inside(place)));
    [F: Float, const N: usize] Translation<F, N> as Shift<N>, |shift, place| Shift(shift.vector.lift(inside(place)));
    [F: Float, const N: usize] Unit<SVector<F, N>> as Model<N>, |unit, place| SVector::lift(unit, inside(place));
    [F: Float, const N: usize] Rotation<F, N> as Square<N>, |rotation, place| square(rotation.matrix(), inside(place));
    [F: Float] Quaternion<F> as Hamilton, |quaternion, place| Hamilton(quaternion.coords.lift(inside(place)));
    [F: Float] UnitQuaternion<F> as Versor, |unit, place| Versor(Quaternion::lift(unit, inside(place)));
    [F: Float] UnitComplex<F> as Phasor, |unit, place| {
        let pair = Complex::lift(unit, inside(place));
        Phasor(Model([pair.re, pair.im]))
    };
    [F: Float, R: Lift + Differentiable + Copy, const N: usize] Isometry<F, R, N> as Pose<R::Model, N>, |isometry, place| Pose {
        rotation: isometry.rotation.lift(place.field(0)),
        translation: isometry.translation.lift(place.field(size_of::<R>())).0,
    };
}

macro_rules! squares {
    ($($N:literal)*) => {$(
        impl<F: Float> Lift for SMatrix<F, $N, $N> {
            type Model = Square<$N>;
            #[inline]
            fn lift(&self, place: Place<Self>) -> Square<$N> {
                square(self, place)
            }
        }
        lift_references!([F: Float] SMatrix<F, $N, $N>;);
    )*};
}
squares!(2 3 4);

modelled_conversions! {
    [F: Float, const N: usize] |coordinates: SVector<F, N>| -> Point<F, N> = coordinates;
    [F: Float, const N: usize] |coordinates: [F; N]| -> Point<F, N> = coordinates;
    [F: Float, const N: usize] |vector: SVector<F, N>| -> Translation<F, N> = vector;
    [F: Float] |coordinates: Vector4<F>| -> Quaternion<F> = coordinates;
}

modelled_function!([F: Float, const N: usize] distance of nalgebra::distance::<F, N>,
    |a: &'a Point<F, N>, b: &'b Point<F, N>| -> F = (a - b).length());
modelled_function!([F: Float, const N: usize] distance_squared of nalgebra::distance_squared::<F, N>,
    |a: &'a Point<F, N>, b: &'b Point<F, N>| -> F = (a - b).dot(a - b));
modelled_function!([F: Float, const N: usize] center of nalgebra::center::<F, N>,
    |a: &'a Point<F, N>, b: &'b Point<F, N>| -> Point<F, N> = (a.0 + b.0) * Real::constant(0.5));

/// What a `Unit` can be made of. One rule covers them all, since a call leaves the type to its argument.
pub trait Direction: Normed<Norm: Float> + Differentiable + Lift<Model: Reals> {
    fn direction(model: Self::Model) -> impl Reals;
}

impl<F: Float, const N: usize> Direction for SVector<F, N> {
    fn direction(model: Model<N>) -> impl Reals {
        model.normalize()
    }
}

impl<F: Float> Direction for Quaternion<F> {
    fn direction(model: Hamilton) -> impl Reals {
        model.0.normalize()
    }
}

#[rules(Sized)]
impl<T: Direction> DirectionRules<T> for Unit<T> {
    fn new_normalize(value: Dual<T>) -> Dual<Self> {
        let model = T::direction(lift(&value));
        attach(Self::new_normalize(value.value), model)
    }

    fn try_new(value: Dual<T>, least: Dual<T::Norm>) -> Dual<Option<Self>> {
        let model = T::direction(lift(&value));
        attach(Self::try_new(value.value, least.value), model)
    }
}

#[rules(Sized)]
impl<T> UnitRules<T> for Unit<T> {
    fn new_unchecked(value: Dual<T>) -> Dual<Self> {
        wrap(value, Self::new_unchecked)
    }

    fn into_inner(this: Dual<Self>) -> Dual<T> {
        Dual { shadow: inside(this.slot().place()).load(), value: this.value.into_inner() }
    }
}

#[rules]
impl<F: Float, const N: usize> RotationMatrixRules<F, N> for Rotation<F, N> {
    fn matrix(this: Dual<&Self>) -> Dual<&SMatrix<F, N, N>> {
        inside(this.place()).lend(this.value.matrix())
    }
}

#[rules]
impl<F: Float> QuaternionPartRules<F> for UnitQuaternion<F> {
    fn quaternion(this: Dual<&Self>) -> Dual<&Quaternion<F>> {
        inside(this.place()).lend(this.value.quaternion())
    }
}

/// Declares the rules of each type, and exports them all.
macro_rules! geometry {
    ($(impl[$($generics:tt)*] $Rules:ident<$($parameter:ident),*> for $Type:ty { $($rules:tt)* })*) => {
        $(modelled!(impl[$($generics)*] $Rules<$($parameter),*>, for $Type { $($rules)* });)*

        pub mod methods {
            pub use super::{DirectionRules as _, QuaternionPartRules as _, RotationMatrixRules as _, UnitRules as _};
            pub use super::{$($Rules as _),*};
            pub use super::motions::*;
        }
    };
}

geometry! {
    impl[F: Float] Point2Rules<F> for Point2<F> {
        fn new(x: F, y: F) -> Self = [x, y];
        fn to_homogeneous(this: &Self) -> Vector3<F> = (this, Real::one());
    }

    impl[F: Float] Point3Rules<F> for Point3<F> {
        fn new(x: F, y: F, z: F) -> Self = [x, y, z];
        fn to_homogeneous(this: &Self) -> Vector4<F> = (this, Real::one());
        fn xy(this: &Self) -> Point2<F> = this;
    }

    impl[F: Float, const N: usize] PointRules<F> for Point<F, N> {
        fn from_slice(coordinates: &[F]) -> Self = Model::<N>::from_fn(|i| coordinates.get(i));
        fn lerp(this: &Self, other: &Self, share: F) -> Self = this.0.lerp(other.0, share);
    }

    impl[F: Float] HomogeneousMatrixRules<F> for SMatrix<F, 4, 4> {
        fn new_translation(translation: &Vector3<F>) -> Self = Square::diagonal(Model([Real::one(); 3])).then_translate::<4>(translation);
        fn new_nonuniform_scaling(scale: &Vector3<F>) -> Self = Square::diagonal(scale).resize::<4>();
        fn new_rotation(turn: Vector3<F>) -> Self = Versor::from_scaled_axis(turn).matrix().resize::<4>();
        fn from_euler_angles(roll: F, pitch: F, yaw: F) -> Self = Versor::from_euler_angles(roll, pitch, yaw).matrix().resize::<4>();
        fn transform_point(this: &Self, point: &Point3<F>) -> Point3<F> = {
            let image = this * point.0.resize::<4>(Real::one());
            if image[3].value == 0.0 { image } else { image / image[3] }
        };
    }

    impl[F: Float] Translation2Rules<F> for Translation2<F> {
        fn new(x: F, y: F) -> Self = [x, y];
    }

    impl[F: Float] Translation3Rules<F> for Translation3<F> {
        fn new(x: F, y: F, z: F) -> Self = [x, y, z];
    }

    impl[F: Float] QuaternionRules<F> for Quaternion<F> {
        fn new(w: F, i: F, j: F, k: F) -> Self = [i, j, k, w];
        fn from_imag(imaginary: Vector3<F>) -> Self = (imaginary, Real::zero());
        fn from_parts(real: F, imaginary: Vector3<F>) -> Self = (imaginary, real);
        fn imag(this: &Self) -> Vector3<F> = this;
        fn scalar(this: &Self) -> F = this.real();
        fn conjugate(this: &Self) -> Self = this.conjugate();
        fn normalize(this: &Self) -> Self = this.0.normalize();
        fn norm(this: &Self) -> F = this.0.length();
        fn norm_squared(this: &Self) -> F = this.0.dot(this.0);
        fn dot(this: &Self, other: &Self) -> F = this.0.dot(other.0);
    }

    impl[F: Float] UnitQuaternionRules<F> for UnitQuaternion<F> {
        fn from_quaternion(quaternion: Quaternion<F>) -> Self = quaternion.0.normalize();
        fn new(turn: Vector3<F>) -> Self = Versor::from_scaled_axis(turn);
        fn from_scaled_axis(turn: Vector3<F>) -> Self = Versor::from_scaled_axis(turn);
        fn from_axis_angle(axis: &Unit<Vector3<F>>, angle: F) -> Self = Hamilton::from_axis_angle(axis, angle);
        fn from_euler_angles(roll: F, pitch: F, yaw: F) -> Self = Versor::from_euler_angles(roll, pitch, yaw);
        fn conjugate(this: &Self) -> Self = this.undone();
        fn angle(this: &Self) -> F = this.shortest().angle();
        fn angle_to(this: &Self, other: &Self) -> F = this.angle_to(other, F::rounding());
        fn rotation_to(this: &Self, other: &Self) -> Self = other / this;
        fn scaled_axis(this: &Self) -> Vector3<F> = this.shortest().to_scaled_axis();
        fn euler_angles(this: &Self) -> (F, F, F) = euler_angles(this.matrix(), F::rounding());
        fn slerp(this: &Self, other: &Self, share: F) -> Self = this.0.slerp(other.0, share);
        fn to_rotation_matrix(this: Self) -> Rotation3<F> = this.matrix();
        fn to_homogeneous(this: Self) -> SMatrix<F, 4, 4> = this.matrix().resize::<4>();
    }

    impl[F: Float] UnitComplexRules<F> for UnitComplex<F> {
        fn new(angle: F) -> Self = Model::from_angle(angle);
        fn from_angle(angle: F) -> Self = Model::from_angle(angle);
        fn angle(this: &Self) -> F = this.0[1].atan2(this.0[0]);
        fn to_rotation_matrix(this: Self) -> Rotation2<F> = this.matrix();
    }

    impl[F: Float] Rotation2Rules<F> for Rotation2<F> {
        fn new(angle: F) -> Self = Square::from_complex(Model::from_angle(angle));
        fn angle(this: &Self) -> F = this.0[0][1].atan2(this.0[0][0]);
        fn transpose(this: &Self) -> Self = this.transpose();
        fn into_inner(this: Self) -> SMatrix<F, 2, 2> = this;
        fn to_homogeneous(this: &Self) -> Matrix3<F> = this.resize::<3>();
    }

    impl[F: Float] Rotation3Rules<F> for Rotation3<F> {
        fn new(turn: Vector3<F>) -> Self = Versor::from_scaled_axis(turn).matrix();
        fn from_scaled_axis(turn: Vector3<F>) -> Self = Versor::from_scaled_axis(turn).matrix();
        fn from_axis_angle(axis: &Unit<Vector3<F>>, angle: F) -> Self = Square::from_axis_angle(axis, angle);
        fn from_euler_angles(roll: F, pitch: F, yaw: F) -> Self = Versor::from_euler_angles(roll, pitch, yaw).matrix();
        fn from_matrix_unchecked(matrix: Matrix3<F>) -> Self = matrix;
        fn angle(this: &Self) -> F = rotation_angle(this, F::rounding());
        fn euler_angles(this: &Self) -> (F, F, F) = euler_angles(this, F::rounding());
        fn transpose(this: &Self) -> Self = this.transpose();
        fn into_inner(this: Self) -> Matrix3<F> = this;
        fn to_homogeneous(this: &Self) -> SMatrix<F, 4, 4> = this.resize::<4>();
    }

    impl[F: Float] Isometry2Rules<F> for Isometry2<F> {
        fn new(translation: Vector2<F>, angle: F) -> Self = (Model::from_angle(angle), translation);
        fn translation(x: F, y: F) -> Self = [Real::one(), Real::zero(), x, y];
        fn rotation(angle: F) -> Self = (Model::from_angle(angle), Model::<2>::zero());
        fn from_parts(translation: Translation2<F>, rotation: UnitComplex<F>) -> Self = (rotation, translation);
        fn inv_mul(this: &Self, other: &Self) -> Self = this.undone() * other;
        fn to_homogeneous(this: &Self) -> Matrix3<F> = this.rotation.matrix().then_translate::<3>(this.translation);
    }

    impl[F: Float] Isometry3Rules<F> for Isometry3<F> {
        fn new(translation: Vector3<F>, turn: Vector3<F>) -> Self = (Versor::from_scaled_axis(turn), translation);
        fn translation(x: F, y: F, z: F) -> Self = (Model::<4>::axis(3), [x, y, z]);
        fn rotation(turn: Vector3<F>) -> Self = (Versor::from_scaled_axis(turn), Model::<3>::zero());
        fn from_parts(translation: Translation3<F>, rotation: UnitQuaternion<F>) -> Self = (rotation, translation);
        fn inv_mul(this: &Self, other: &Self) -> Self = this.undone() * other;
        fn to_homogeneous(this: &Self) -> SMatrix<F, 4, 4> = this.rotation.matrix().then_translate::<4>(this.translation);
    }
}

/// What every rigid motion of `N` dimensions does.
macro_rules! motions {
    ($($Rules:ident for $Type:ty, $N:literal;)*) => {
        $(modelled! {
            impl[F: Float] $Rules<F>, for $Type {
                fn inverse(this: &Self) -> Self = this.undone();
                fn transform_point(this: &Self, point: &Point<F, $N>) -> Point<F, $N> = this * point;
                fn transform_vector(this: &Self, vector: &SVector<F, $N>) -> SVector<F, $N> = this * vector;
                fn inverse_transform_point(this: &Self, point: &Point<F, $N>) -> Point<F, $N> = this.undone() * point;
                fn inverse_transform_vector(this: &Self, vector: &SVector<F, $N>) -> SVector<F, $N> = this.undone() * vector;
            }
        })*

        mod motions {
            pub use super::{$($Rules as _),*};
        }
    };
}
motions! {
    UnitQuaternionMotions for UnitQuaternion<F>, 3;
    UnitComplexMotions for UnitComplex<F>, 2;
    Rotation2Motions for Rotation2<F>, 2;
    Rotation3Motions for Rotation3<F>, 3;
    Isometry2Motions for Isometry2<F>, 2;
    Isometry3Motions for Isometry3<F>, 3;
}
