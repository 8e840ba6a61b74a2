//! Vectors.

use super::oracle::{Matrix, Vector, squared_angle};
use super::*;

/// The operand that `clamp` returned at `index`. On a bound, it is `x`.
fn clamp(index: usize, x: Exact, low: Exact, high: Exact) -> Exact {
    let bounds = if x > high { [high, low] } else { [low, high] };
    [x].into_iter().chain(bounds).find(|it| *it == returned(index)).unwrap_or(x)
}

/// `vector` if the plain call returned it, and otherwise `changed`.
fn unless_kept<const N: usize>(vector: Vector<N>, changed: impl FnOnce() -> Vector<N>) -> Vector<N> {
    if vector.is(Vector::returned(0)) { vector } else { changed() }
}

fn refract<const N: usize>(ray: Vector<N>, normal: Vector<N>, ratio: Exact) -> Vector<N> {
    let squared = 1.0 - ratio * ratio * (1.0 - ray.dot(normal).powi(2));
    if squared >= 0.0 {
        ray * ratio - normal * (ratio * ray.dot(normal) + squared.sqrt())
    } else {
        0.0.into()
    }
}

/// A vector, and then a limit that is its length, on either side of that, or at an extreme.
fn limits(count: usize) -> Inputs {
    let length = ordinary(count).iter().map(|x| x * x).sum::<f64>().sqrt();
    lists(count).by(each_of(&[length * 0.99999, length * 1.00001, 0.25]))
        + at([[&[3.0, 4.0, 0.0, 0.0][..count], &[5.0]].concat()])
        + scaled(count, &[1.0]).by(each_of(&[0.0, -1.0, 1e150, 1e-150, INFINITY, NAN]))
}

/// The rows that depend on the backend.
macro_rules! choices {
    () => {
        typed_table! { choices:
            |a: V| [a.min_element(), a.max_element()] => [chosen(0, &a.0), chosen(1, &a.0)], lists(N);
            |a: V, b: V| [a.min(b), a.max(b)] => [0, N].map(|k| a.zip(b, |i, a, b| chosen(k + i, &[a, b]))), lists(2 * N);
            |a: V, low: F, high: F| a.clamp(V::splat(low), V::splat(high)) => a.zip(a, |i, a, _| clamp(i, a, low, high)),
                lists(N).by(at([[0.1, 1.0], [0.25, 0.25], [1.0, 0.25], [NAN, 1.0], [0.25, NAN]]));
            |a: V| a.saturate() => a.zip(a, |i, a, _| clamp(i, a, 0.0.into(), 1.0.into())), lists(N);
            |a: V, b: V| a % b => a.zip(b, left_of), operands(&[N, N]) + parallel(N);
            |a: V, s: F| (a % s, s % a) => (a.zip(s.into(), left_of), a.zip(a, |i, a, _| left_of(N + i, s, a))), lists(N + 1);
            |a: V, b: V| a.rem_euclid(b) => a.zip(b, left_of), operands(&[N, N]) + parallel(N);
            |a: V, b: V| a.normalize_or(b) => unless_kept(b, || a.normalize()), operands(&[N, N]) + scaled(2 * N, &[1e200, 1e-200]);
            |a: V, high: F| a.clamp_length_max(high) => unless_kept(a, || a.normalize() * high), limits(N);
        }
    };
}

/// The rows that one text defines for vectors of every length.
macro_rules! formulas {
    () => {
        typed_table! { moves:
            |a: V, s: F| { let mut out = [s; N]; a.with_x(s).write_to_slice(&mut out); [V::from_slice(&out), a.with_y(s), V::splat(a[1]), V::from(<[F; N]>::from(a))] }
                => [a.with(0, s), a.with(1, s), a[1].into(), a], lists(N + 1);
            |a: V| [a.floor(), a.ceil(), a.round(), a.trunc(), a.signum(), a.fract(), a.fract_gl(), a.abs()]
                => [F::floor, F::ceil, F::round, F::trunc, F::signum, F::fract, |x: F| x - x.floor(), F::abs].map(|f| a.map(f)), lists(N);
            |a: V, b: V| a.copysign(b) => a.zip(b, |_, a, b| a.copysign(b)), lists(2 * N);
            |a: V| if a.is_nan() || !a.is_finite() || a.is_normalized() || !a.abs_diff_eq(a, 1.0) { a[0] } else { a[a.max_position()] - a[a.min_position()] }
                => if a.length().is_nan() { a[0] } else { a.0.into_iter().reduce(F::max).unwrap() - a.0.into_iter().reduce(F::min).unwrap() }, holding(N, &[0.0, NAN]);
        }

        typed_table! { arithmetic:
            |a: V, b: V| [a + b, a - b, -a, a.midpoint(b), [a, b].iter().sum()] => [a + b, a - b, -a, (a + b) / 2.0, a + b], lists(2 * N);
            |a: V, b: V| [a * b, [a, b].into_iter().product(), a.mul_add(b, a)] => [a * b, a * b, a * b + a], operands(&[N, N]).entrywise();
            |a: V, b: V| a / b, operands(&[N, N]).entrywise();
            |a: V, s: F| [a + s, s - a, s * a, a / s] => [a + s, -a + s, a * s, a / s], operands(&[N, 1]).entrywise();
            |a: V, b: V| { let mut c = a; c *= b; c += &a; c -= b[0]; c } => a * b + a - b[0], lists(2 * N);
            |a: V| (a.element_sum(), a.element_product()) => (a.0.iter().sum::<F>(), a.0.iter().product::<F>()), lists(N).entrywise();
            |a: V| [a.recip(), a.sqrt(), a.ln(), a.log2()] => [F::recip, F::sqrt, F::ln, F::log2].map(|f| a.map(f)), lists(N).entrywise();
            |a: V| ([a.exp(), a.exp2(), a.sin(), a.cos(), a.map(|x| x * x)], a.sin_cos())
                => [F::exp, F::exp2, F::sin, F::cos, |x: F| x * x, F::sin, F::cos].map(|f| a.map(f)), lists(N).entrywise();
            |a: V, s: F| a.powf(s) => a.map(|x| x.powf(s)), lists(N).by(each_of(&[0.0, 2.0, 0.5])).entrywise();
        }
    };
}

macro_rules! geometry {
    () => {
        typed_table! { geometry:
            |a: V, b: V| a.dot(b), operands(&[N, N]).entrywise();
            |a: V| a.length(), lists(N) + scaled(N, &[1e200, 1e-160, 1e-200]);
            |a: V| a.length_squared(), lists(N);
            |a: V| a.length_recip() => a.length().recip(), lists(N);
            |a: V, b: V| a.distance(b) => (a - b).length(), operands(&[N, N]) + parallel(N);
            |a: V, b: V| [a.distance_squared(b), a.distance(b).powi(2)] => [(a - b).length_squared(); 2], finite(operands(&[N, N])) + parallel(N);
            |a: V| a.length() * a.length() => a.length_squared(), scaled(N, &[0.0, 1e-150]);
            |a: V| a.normalize(), lists(N) + scaled(N, &[1e-160]);
            |a: V| a.try_normalize() => (a.length() > 0.0 && a.length() < 1e154).then(|| a.normalize()), lists(N);
            |a: V| a.normalize_or_zero() => unless_kept(0.0.into(), || a.normalize()), lists(N) + scaled(N, &[1e200, 1e-200]);
            |a: V| a.normalize_and_length().0 => unless_kept(V::axis(0), || a.normalize()), lists(N);
            |a: V| a.normalize_and_length().1 => if returned(0) == 0.0 { 0.0.into() } else { a.length() }, lists(N) + scaled(N, &[1e200]);
            |a: V, low: F| a.clamp_length_min(low) => unless_kept(a, || a.normalize() * low), limits(N);
            |a: V, low: F, high: F| a.clamp_length(low, high) => unless_kept(a, || a.normalize() * if a.length() < low { low } else { high }),
                lists(N).by(at([[0.25, 1.0], [8.0, 16.0], [8.0, 0.25]]));
            |a: V, b: V| a.project_onto(b), operands(&[N, N]) + parallel(N);
            |a: V, b: V| a.reject_from(b) => a - a.project_onto(b), operands(&[N, N]) + parallel(N);
            |a: V, b: V| [a.project_onto_normalized(b), a.reject_from_normalized(b), a.reflect(b)]
                => [b * a.dot(b), a - b * a.dot(b), a - b * (2.0 * a.dot(b))], operands(&[N, N]) + parallel(N);
            |a: V, b: V, s: F| a.refract(b, s) => refract(a, b, s), (scaled(2 * N, &[0.0, 1e-150, 0.25]) + parallel(N) + holding(2 * N, &[NAN])).by(each_of(&[0.0, 0.75, 3.0]));
            |a: V, b: V, s: F| a.lerp(b, s), operands(&[N, N, 1]) + parallel(N).by(each_of(&[0.0, 1.0]));
            |a: V, b: V, s: F| a.move_towards(b, s) => unless_kept(b, || a + (b - a).normalize() * s), (lists(2 * N) + parallel(N)).by(each_of(&[0.0, 0.25, 16.0]));
        }
    };
}

macro_rules! masks {
    () => {
        typed_table! { masks:
            |a: V, b: V| [a.cmpeq(b), a.cmpne(b), a.cmplt(b), a.cmple(b), a.cmpgt(b), a.cmpge(b)].map(|mask| V::select(mask, a, b))
                => [F::eq, F::ne, F::lt, F::le, F::gt, F::ge].map(|is_set: fn(&F, &F) -> bool| a.zip(b, |_, a, b| if is_set(&a, &b) { a } else { b })), lists(2 * N);
        }
    };
}

macro_rules! planar {
    ($constructor:ident, $cast:ident) => {
        typed_table! { planar:
            |x: F, y: F| { let a = V::new(x, y); ([$constructor(x, y), V::from((x, y)), a.yx(), a.perp()], a.extend(x), a.$cast()) }
                => [x, y, x, y, y, x, -y, x, x, y, x, x, y], lists(2).single();
            |angle: F| V::from_angle(angle) => (angle.cos(), angle.sin()), angles();
            |a: V| a.to_angle() => a[1].atan2(a[0]), reals(2);
            |a: V, b: V| a.angle_to(b) => (a[0] * b[1] - a[1] * b[0]).atan2(a.dot(b)), operands(&[2, 2]) + parallel(2) + scaled(4, &[1e-160]);
            |a: V, b: V| (a.perp_dot(b), a.rotate(b)) => [a[0] * b[1] - a[1] * b[0], a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]], operands(&[2, 2]) + parallel(2);
            |a: V, angle: F| a.rotate_angle(angle) => Matrix::about(2, angle).apply(a), lists(2).by(angles());
        }
    };
}

macro_rules! spatial {
    ($constructor:ident, $cast:ident) => {
        typed_table! { spatial:
            |x: F, y: F, z: F| { let a = V::new(x, y, z); ([$constructor(x, y, z), V::from((a.truncate(), x)), a.with_z(y)], [a.extend(x), a.to_homogeneous()], a.$cast()) }
                => [x, y, z, x, y, x, x, y, y, x, y, z, x, x, y, z, 1.0.into(), x, y, z], lists(3).single();
            |a: V| ([a.xy(), a.xz(), a.yz(), a.yx(), a.zx(), a.zy()], [a.xzy(), a.yxz(), a.yzx(), a.zxy(), a.zyx()])
                => [0, 1, 0, 2, 1, 2, 1, 0, 2, 0, 2, 1, 0, 2, 1, 1, 0, 2, 1, 2, 0, 2, 0, 1, 2, 1, 0].map(|i| a[i]), holding(3, &[MARKED_NAN]);
            |a: V, w: F| V::from_homogeneous(a.extend(w)) => a / w, operands(&[3, 1]).entrywise();
            |a: V, b: V| a.cross(b), operands(&[3, 3]) + parallel(3);
            |a: V, b: V| a.angle_between(b) => a.cosine(b).acos(), operands(&[3, 3]).only(|p| p[0] * p[4] * 1e150 != p[1] * p[3] * 1e150 && p[0] != 0.1) + scaled(6, &[1e-160]);
            |a: V, b: V| a.angle_between(b) => returned(0), parallel(3);
            |a: V, b: V| 1.0 - a.angle_between(b).cos() => 1.0 - a.cosine(b), parallel(3).against(1.0).within(1e-7);
            |a: V, angle: F| [a.rotate_x(angle), a.rotate_y(angle), a.rotate_z(angle)]
                => [0, 1, 2].map(|axis| Matrix::about(axis, angle).apply(a.with(axis, 0.0.into())).with(axis, a[axis])), scaled(3, &[0.0, 1.0, 1e150]).by(angles());
            |a: V, angle: F| a.rotate_x(angle).x => a[0], holding(3, &[INFINITY, NAN]).by(each_of(&[0.7]));
            |a: V, axis: V, angle: F| a.rotate_axis(axis, angle) => axis.turn(angle).rotate(a), scaled(6, &[0.0, 1.0, 1e-150]).by(angles());
        }
    };
}

macro_rules! homogeneous {
    ($constructor:ident, $cast:ident) => {
        typed_table! { homogeneous:
            |x: F, y: F, z: F, w: F| { let a = V::new(x, y, z, w); ([$constructor(x, y, z, w), V::from((a.truncate(), x)), a.with_z(x).with_w(y)], (a.xy(), a.zw(), a.xyz()), a.$cast()) }
                => [x, y, z, w, x, y, z, x, x, y, x, y, x, y, z, w, x, y, z, x, y, z, w], lists(4).single();
        }
    };
}

macro_rules! types {
    ($($module:ident: $V:ident [$F:ty; $N:literal] $($tables:ident $arguments:tt)*;)*) => {$(
        mod $module {
            use super::*;
            const N: usize = $N;
            type F = $F;
            type V = $V;
            mod mirror {
                pub type F = super::Exact;
                pub type V = super::Vector<$N>;
            }
            $($tables! $arguments;)*
        }
    )*};
}

// One text declares the rules of every type, so each is tried on one or two, and the choices on each backend.
types! {
    double_2: DVec2 [f64; 2] choices() planar(dvec2, as_vec2);
    double_3: DVec3 [f64; 3] choices() formulas() geometry() masks() spatial(dvec3, as_vec3);
    double_4: DVec4 [f64; 4] homogeneous(dvec4, as_vec4);
    aligned_3: Vec3A [f32; 3] choices() spatial(vec3a, as_dvec3);
    single_4: Vec4 [f32; 4] choices() geometry() homogeneous(vec4, as_dvec4);
}
