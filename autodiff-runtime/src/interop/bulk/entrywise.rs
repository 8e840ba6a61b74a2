//! The operations that work entry by entry, with broadcasting.

use super::nodes::Sum;
use super::second::Second;
use super::step::Term;
use super::{Floats, Index, Input, Kept, Source, Sparsely, Step, Weights, sparse};
use crate::real::{Curvature, Point};
use crate::shadow::Dual;
use crate::tape::operation;
use std::array::from_fn;
use std::mem::take;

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
    /// Records the function at `x`, where it is `z`, of these slots. Gives the slot of its value.
    fn record<const N: usize>(
        self,
        partials: &impl Fn([f64; N], f64) -> [f64; N],
        slots: [u32; N],
        x: [f64; N],
        z: f64,
    ) -> u32 {
        let (slopes, second) = (partials(x, z), |of: [f64; N]| of.get(1).copied().unwrap_or(0.0));
        let (curvature, y) = match self {
            _ if slots == [0; N] => return 0,
            Self::Tabled(curvature) => (curvature, second(x)),
            Self::OfOrder(curvature, order) => (curvature, order.into()),
            Self::Quadratic => return quadratic(partials, slots, slopes, z),
        };
        let point = Point { x: x[0], y, z, p: slopes[0], q: second(slopes) };
        let mut sum = Sum::of(operation([slots[0], slots.get(1).copied().unwrap_or(0)], point, curvature));
        (2..N).for_each(|k| sum.add(slots[k], slopes[k]));
        sum.slot()
    }
}

/// Records Taylor's series, which ends with the products of two changes.
fn quadratic<const N: usize>(
    partials: &impl Fn([f64; N], f64) -> [f64; N],
    slots: [u32; N],
    slopes: [f64; N],
    z: f64,
) -> u32 {
    let (mut sum, at_origin) = (Sum::default(), partials([0.0; N], z));
    for j in (0..N).filter(|&j| slots[j] != 0) {
        sum.add(slots[j], slopes[j]);
        let stepped = partials(from_fn(|i| f64::from(i == j)), z);
        for k in (j..N).filter(|&k| slots[k] != 0 && stepped[k] != at_origin[k]) {
            let second = stepped[k] - at_origin[k];
            sum.add_product(if j == k { 0.5 * second } else { second }, [slots[j], slots[k]], [0.0; 2]);
        }
    }
    sum.slot()
}

/// The partial derivatives of a function of `N` floats, given those and its value.
trait Partials<const N: usize> {
    /// Those in one operand, for each entry of the result.
    fn slopes(&self, operand: usize, floats: &[Kept; N], indices: &[Index; N], results: &[f64]) -> Kept;
    fn boxed(&self) -> Box<dyn Fn([f64; N], f64) -> [f64; N]>;
}

impl<const N: usize, F: Fn([f64; N], f64) -> [f64; N] + Clone + 'static> Partials<N> for F {
    fn slopes(&self, operand: usize, floats: &[Kept; N], indices: &[Index; N], results: &[f64]) -> Kept {
        (0..results.len()).map(|t| self(entries(floats, indices, t), results[t])[operand]).collect()
    }

    fn boxed(&self) -> Box<dyn Fn([f64; N], f64) -> [f64; N]> {
        Box::new(self.clone())
    }
}

#[inline]
fn any_varies(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| operand.input.varies())
}

impl Step {
    /// The result is a function of each entry of the operands in turn, which are broadcast to its shape.
    #[inline]
    pub fn entrywise<T: ?Sized + Floats, const N: usize>(
        operands: [Operand; N],
        result: &T,
        partials: impl Fn([f64; N], f64) -> [f64; N] + Clone + 'static,
        bending: Bending,
    ) -> Sparsely<N> {
        if !any_varies(&operands) {
            return Step { terms: [const { None }; N], second: Second::Zero };
        }
        Self::of_entries(operands, result.kept(), result.axes(), &partials, bending)
    }

    /// It is compiled once for each `N`.
    #[inline]
    fn of_entries<const N: usize>(
        mut operands: [Operand; N],
        results: Kept,
        axes: &[usize],
        partials: &dyn Partials<N>,
        bending: Bending,
    ) -> Sparsely<N> {
        let indices: [_; N] = from_fn(|k| operands[k].index(results.len(), axes));
        let floats: [_; N] = from_fn(|k| take(&mut operands[k].floats));
        let terms = from_fn(|k| {
            Term::of(take(&mut operands[k].input), || {
                let slopes = partials.slopes(k, &floats, &indices, &results);
                sparse(results.len(), Index::Same, indices[k].clone(), Weights::Each(slopes))
            })
        });
        Step { terms, second: Second::UNNAMED }.by_floats(|| {
            let partials = partials.boxed();
            move |slots: &[Vec<u32>]| {
                let record = |(t, &z)| {
                    let slots = from_fn(|k| slots[k].get(indices[k].at(t)).copied().unwrap_or(0));
                    bending.record(&partials, slots, entries(&floats, &indices, t), z)
                };
                results.iter().enumerate().map(record).collect()
            }
        })
    }

    /// The result is a sum of the operands, which are broadcast to its shape, each with a constant weight.
    #[inline]
    pub fn combination<T: ?Sized + Floats, const N: usize>(
        mut operands: [Operand; N],
        weights: [f64; N],
        result: &T,
    ) -> Sparsely<N> {
        let count = result.count();
        let terms = from_fn(|k| {
            let operand = &mut operands[k];
            let index =
                if operand.input.varies() { operand.index(count, result.axes()) } else { Index::Same };
            Term::of(take(&mut operand.input), || sparse(count, Index::Same, index, Weights::All(weights[k])))
        });
        Step { terms, second: Second::Zero }
    }

    /// The result is a copy of the operand, which is broadcast to its shape.
    #[inline]
    pub fn spread<S: Floats, T: ?Sized + Floats>(operand: &Dual<S>, result: &T) -> Sparsely<1> {
        Self::combination([Operand::without_floats(operand)], [1.0], result)
    }
}

/// The operands of BLAS's `y = alpha x + beta y`, but for `x`.
pub struct Update {
    alpha: Operand,
    beta: Operand,
    y: Operand,
}

impl Update {
    /// It comes before `y` is written.
    #[inline]
    pub fn of<F: Floats, T: ?Sized + Floats>(alpha: &Dual<F>, beta: &Dual<F>, y: &Dual<&mut T>) -> Self {
        let (alpha, beta, y) = (Operand::of(alpha), Operand::of(beta), super::borrowed(y));
        let y = if beta.input.varies() { Operand::of(&y) } else { Operand::without_floats(&y) };
        Self { alpha, beta, y }
    }

    /// Whether the step needs the floats of `x`.
    #[inline]
    pub fn needs_floats(&self) -> bool {
        self.alpha.input.varies()
    }

    /// The shadows that `y` had.
    pub fn before(&self) -> Input {
        self.y.input.clone()
    }

    #[inline]
    pub fn step<T: ?Sized + Floats>(self, x: Operand, result: &T) -> Sparsely<4> {
        let Self { alpha, beta, y } = self;
        if alpha.input.varies() || beta.input.varies() {
            return Step::entrywise(
                [alpha, x, beta, y],
                result,
                |[a, x, b, y], _| [x, a, y, b],
                Bending::Quadratic,
            );
        }
        let weights = [0.0, alpha.floats[0], 0.0, beta.floats[0]];
        Step::combination([alpha, x, beta, y], weights, result)
    }
}

/// The entry of each array for the `t`th float of the result. An empty array stands for zeros.
#[inline]
fn entries<const N: usize>(arrays: &[Kept; N], indices: &[Index; N], t: usize) -> [f64; N] {
    from_fn(|k| arrays[k].get(indices[k].at(t)).copied().unwrap_or(0.0))
}

/// An operand, as it was before an operation that may consume or overwrite it, or one that no array holds.
pub struct Operand {
    input: Input,
    axes: Vec<usize>,
    floats: Kept,
}

impl Operand {
    #[inline]
    pub fn new(input: Input, floats: Kept) -> Self {
        Self { input, axes: Vec::new(), floats }
    }

    #[inline]
    pub fn of<T: Floats>(dual: &Dual<T>) -> Self {
        Self { floats: dual.value.kept(), ..Self::without_floats(dual) }
    }

    /// For [`Step::combination`].
    #[inline]
    pub fn without_floats<T: Floats>(dual: &Dual<T>) -> Self {
        Self { input: Input::of(dual), axes: dual.value.axes().to_vec(), floats: Kept::default() }
    }

    #[inline]
    fn index(&self, count: usize, axes: &[usize]) -> Index {
        match self.input.len() {
            len if len == count => Index::Same,
            1 => Index::Only,
            _ => Index::broadcast(&self.axes, axes),
        }
    }
}

impl Source for Operand {
    #[inline]
    fn input(&self) -> Input {
        self.input.clone()
    }
    #[inline]
    fn kept(&self) -> Kept {
        self.floats.clone()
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
