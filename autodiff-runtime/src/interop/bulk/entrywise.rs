//! The operations that work entry by entry, with broadcasting.

use super::{Floats, Index, Input, Step, Weights, sparse};
use crate::real::{Curvature, Point, scale};
use crate::shadow::Dual;
use std::array::from_fn;

/// The second derivative of a function of a few floats.
#[derive(Clone, Copy)]
pub enum Bending {
    Tabled(&'static Curvature),
    /// That of a function of one float, and of this integer.
    OfOrder(&'static Curvature, i32),
    /// The function's partials are affine, so they give their own derivatives.
    Quadratic,
}

impl Bending {
    /// How the partials at `x`, where the function is `z`, change along `dx`.
    fn along<const N: usize>(
        self,
        partials: &impl Fn([f64; N], f64) -> [f64; N],
        x: [f64; N],
        z: f64,
        dx: [f64; N],
    ) -> [f64; N] {
        let second = |of: [f64; N]| of.get(1).copied().unwrap_or(0.0);
        let (curvature, y) = match self {
            Self::Tabled(curvature) => (curvature, second(x)),
            Self::OfOrder(curvature, order) => (curvature, order.into()),
            Self::Quadratic => {
                // Whole steps are exact, where a small `dx` would be lost beside a constant term.
                let second =
                    |j, k: usize| partials(from_fn(|i| f64::from(i == j)), z)[k] - partials([0.0; N], z)[k];
                return from_fn(|k| (0..N).map(|j| scale(dx[j], second(j, k))).sum());
            }
        };
        let slopes = partials(x, z);
        let changes =
            curvature.along(Point { x: x[0], y, z, p: slopes[0], q: second(slopes) }, [dx[0], second(dx)]);
        from_fn(|k| changes.get(k).copied().unwrap_or(0.0))
    }
}

impl Step {
    /// The result is a function of each entry of the operands in turn, which are broadcast to its shape.
    pub fn entrywise<T: ?Sized + Floats, const N: usize>(
        mut operands: [Operand; N],
        result: &T,
        partials: impl Fn([f64; N], f64) -> [f64; N] + 'static,
        bending: Bending,
    ) -> Self {
        if !operands.iter().any(|operand| operand.input.varies()) {
            return Self::new();
        }
        let results = result.floats();
        let indices = operands.each_ref().map(|operand| operand.index(results.len(), result.axes()));
        let floats = operands.each_mut().map(|operand| std::mem::take(&mut operand.floats));
        let step = operands.into_iter().enumerate().fold(Self::new(), |step, (k, operand)| {
            step.term(operand.input, || {
                let slopes =
                    results.iter().enumerate().map(|(t, &z)| partials(entries(&floats, &indices, t), z)[k]);
                sparse(results.len(), Index::Same, indices[k].clone(), Weights::Each(slopes.collect()))
            })
        });
        let step = step.apexes(|step| {
            let Bending::Tabled(curvature) = bending else { return Vec::new() };
            let slots: [_; N] = from_fn(|k| step.slots_of(k));
            let vector = |t| (0..N).filter_map(|k| slots[k].get(indices[k].at(t)).copied()).collect();
            (0..results.len()).filter(|&t| curvature.is_apex(results[t])).map(|t| (t, vector(t))).collect()
        });
        step.bend(|| {
            move |cotangent: &[f64], tangents: [Vec<f64>; N]| {
                let mut changes = floats.each_ref().map(|floats| vec![0.0; floats.len()]);
                for (t, &z) in results.iter().enumerate() {
                    let along = bending.along(
                        &partials,
                        entries(&floats, &indices, t),
                        z,
                        entries(&tangents, &indices, t),
                    );
                    (0..N).for_each(|k| changes[k][indices[k].at(t)] += scale(cotangent[t], along[k]));
                }
                changes
            }
        })
    }

    /// The result is a sum of the operands, which are broadcast to its shape, each with a constant weight.
    pub fn combination<T: ?Sized + Floats>(
        terms: impl IntoIterator<Item = (Operand, f64)>,
        result: &T,
    ) -> Self {
        let count = result.count();
        terms.into_iter().fold(Self::new(), |step, (operand, weight)| {
            let index =
                if operand.input.varies() { operand.index(count, result.axes()) } else { Index::Same };
            step.term(operand.input, || sparse(count, Index::Same, index, Weights::All(weight))).linear()
        })
    }

    /// The result is a copy of the operand, which is broadcast to its shape.
    pub fn spread<S: Floats, T: ?Sized + Floats>(operand: &Dual<S>, result: &T) -> Self {
        Self::combination([(Operand::without_floats(operand), 1.0)], result)
    }
}

/// The entry of each array for the `t`th float of the result. An empty array stands for zeros.
#[inline]
fn entries<const N: usize>(arrays: &[Vec<f64>; N], indices: &[Index; N], t: usize) -> [f64; N] {
    from_fn(|k| arrays[k].get(indices[k].at(t)).copied().unwrap_or(0.0))
}

/// An operand, as it was before an operation that may consume or overwrite it.
pub struct Operand {
    input: Input,
    axes: Vec<usize>,
    floats: Vec<f64>,
}

impl Operand {
    pub fn of<T: Floats>(dual: &Dual<T>) -> Self {
        Self { floats: dual.value.floats(), ..Self::without_floats(dual) }
    }

    /// For [`Step::combination`].
    pub fn without_floats<T: Floats>(dual: &Dual<T>) -> Self {
        Self { input: Input::of(dual), axes: dual.value.axes().to_vec(), floats: Vec::new() }
    }

    fn index(&self, count: usize, axes: &[usize]) -> Index {
        match self.input.len() {
            len if len == count => Index::Same,
            1 => Index::Only,
            _ => Index::broadcast(&self.axes, axes),
        }
    }
}

/// The body of a rule whose `call` applies a real function to the entries of its operands. The call returns the
/// result, or writes it `in` the first operand.
macro_rules! each_entry {
    ($real:ident(in $this:ident $(, $operand:ident)*) = $call:expr) => {{
        let operands = [Operand::of(&$crate::rules::parts::share(&$this)), $(Operand::of(&$operand)),*];
        $call;
        each_entry!(@step $real, operands, &*$this.value).finish_in($this)
    }};
    ($real:ident($($operand:ident),*) = $call:expr) => {{
        let value = $call;
        each_entry!(@step $real, [$(Operand::of(&$operand)),*], &value).finish(value)
    }};
    (@step $real:ident, $operands:expr, $result:expr) => {{
        use $crate::real::{curvatures, partials};
        Step::entrywise($operands, $result, partials::$real, Bending::Tabled(&curvatures::$real))
    }};
}
pub(crate) use each_entry;
