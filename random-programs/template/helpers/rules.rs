// The derivatives of `originals.rs`.

#[derivative(of = cubic)]
fn cubic_vjp(x: f64) -> (f64, impl Fn(f64) -> f64, impl Fn(f64, f64) -> f64) {
    (cubic(x), move |v| v * (3.0 * x * x + 1.0), move |v, dx| v * 6.0 * x * dx)
}

#[derivative(of = ripple, jvp)]
fn ripple_jvp(x: f64, y: f64) -> (f64, impl Fn(f64, f64) -> f64, impl Fn(f64, (f64, f64)) -> (f64, f64)) {
    let (sin, cos) = y.sin_cos();
    let second = move |v: f64, (dx, dy): (f64, f64)| (v * cos * dy, v * (cos * dx - x * sin * dy));
    (ripple(x, y), move |dx, dy| dx * sin + dy * x * cos, second)
}

#[derivative(of = squares)]
fn squares_vjp(values: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>, impl Fn(f64, Vec<f64>) -> Vec<f64>) {
    let kept = values.to_vec();
    let doubled = |v: f64, values: &[f64]| values.iter().map(|value| 2.0 * v * value).collect();
    (squares(values), move |v| doubled(v, &kept), move |v, direction| doubled(v, &direction))
}

#[derivative(of = accumulate, linear)]
fn accumulate_vjp(values: &mut [f64]) -> ((), impl Fn(Vec<f64>) -> Vec<f64>) {
    accumulate(values);
    ((), |mut v| {
        (1..v.len()).rev().for_each(|i| v[i - 1] += v[i]);
        v
    })
}

#[derivative(of = Gain::offset, linear)]
fn offset_vjp(gain: &Gain, x: f64) -> (f64, impl Fn(f64) -> (GainTangent, f64)) {
    (gain.offset(x), |v| (GainTangent(v), -2.0 * v))
}
