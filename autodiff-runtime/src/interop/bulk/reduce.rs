//! Sums, means, products, lengths and variances, of a whole array or of its lanes along an axis.

use super::extended::Extended;
use super::vectors::{add_scaled, normalize, scale_all, turn};
use super::{Floats, Index, Input, Kept, Sparse, Step, Way, Weights, With, sparse};
use crate::shadow::Dual;
use crate::tape::trace::wants_curvatures;

#[derive(Clone, Copy)]
pub enum Reduction {
    Sum,
    Mean,
    Product,
    /// The Euclidean norm.
    Length,
    /// `lost` is how many degrees of freedom the divisor lacks.
    Variance {
        lost: f64,
    },
    Deviation {
        lost: f64,
    },
}

/// The floats that are reduced together. Each lane has `size` of them, which are `stride` apart in flat order.
#[derive(Clone, Copy)]
struct Lanes {
    count: usize,
    size: usize,
    stride: usize,
}

impl Lanes {
    fn positions(self, lane: usize) -> impl Iterator<Item = usize> {
        let first = lane / self.stride * self.stride * self.size + lane % self.stride;
        (0..self.size).map(move |i| first + i * self.stride)
    }

    /// The map that sums each lane, with weights.
    fn map(self, weights: Weights) -> Sparse {
        let Self { count, size, .. } = self;
        let lanes = match count {
            1 => Index::Only,
            _ => Index::Table(Kept::filled(count * size, |lanes| {
                (0..count)
                    .for_each(|lane| self.positions(lane).for_each(|position| lanes[position] = lane as u32));
            })),
        };
        sparse(count * size, lanes, Index::Same, weights)
    }

    fn read<T: Copy>(self, lane: usize, all: &[T]) -> Vec<T> {
        self.positions(lane).map(|position| all[position]).collect()
    }

    /// Gives `rewrite` each lane of `floats`, and its number.
    fn rewrite(self, floats: &mut [f64], mut rewrite: impl FnMut(usize, &mut [f64])) {
        if self.stride == 1 {
            return floats.chunks_exact_mut(self.size).enumerate().for_each(|(lane, run)| rewrite(lane, run));
        }
        Kept::floats(self.size, |run| {
            for lane in 0..self.count {
                self.positions(lane).zip(&mut *run).for_each(|(position, float)| *float = floats[position]);
                rewrite(lane, run);
                self.positions(lane).zip(&*run).for_each(|(position, float)| floats[position] = *float);
            }
        });
    }

    fn rewritten(self, mut floats: Vec<f64>, rewrite: impl FnMut(usize, &mut [f64])) -> Vec<f64> {
        self.rewrite(&mut floats, rewrite);
        floats
    }

    /// The slopes that `rewrite` makes of each lane of an operand's floats.
    fn slopes(self, operand: &impl Floats, mut rewrite: impl FnMut(&mut [f64])) -> Kept {
        operand.rewritten(|floats| self.rewrite(floats, |_, run| rewrite(run)))
    }
}

type Reduced = With<(), Sparse>;

/// Replaces each float by the product of the others. There is no division, so zeros are no trouble.
fn other_factors(floats: &mut [f64]) {
    let preceding = |product: &mut Extended, &float: &f64| Some(std::mem::replace(product, *product * float));
    let before: Vec<_> = floats.iter().scan(Extended::ONE, preceding).collect();
    let mut after = Extended::ONE;
    for (float, before) in floats.iter_mut().zip(before).rev() {
        (*float, after) = ((before * after).rounded(), after * *float);
    }
}

/// Subtracts the mean. The second pass takes out the rounding error of the first, so equal floats become zeros.
fn centre(floats: &mut [f64]) {
    for _ in 0..2 {
        let mean = floats.iter().sum::<f64>() / floats.len() as f64;
        floats.iter_mut().for_each(|float| *float -= mean);
    }
}

impl Step {
    /// Each float of the result reduces a lane of the operand, or all of it.
    ///
    /// `along` is the operand's shape, with the axis that varies fastest in flat order last, and the lanes' axis.
    pub fn reduce<T: Floats>(operand: &Dual<T>, how: Reduction, along: Option<(&[usize], usize)>) -> Reduced {
        let input = Input::of(operand);
        if !input.varies() {
            return Reduced::default();
        }
        let (size, stride) =
            along.map_or((input.len(), 1), |(shape, axis)| (shape[axis], shape[axis + 1..].iter().product()));
        let (lanes, size) = (Lanes { count: input.len() / size, size, stride }, size as f64);
        let (step, floats) = (Self::new(), &operand.value);
        match how {
            Reduction::Sum => step.term(input, || lanes.map(Weights::All(1.0))).linear(),
            Reduction::Mean => step.term(input, || lanes.map(Weights::All(1.0 / size))).linear(),
            Reduction::Product => {
                let slopes = lanes.slopes(floats, other_factors);
                step.term(input, || lanes.map(Weights::Each(slopes)))
                    .first_order("the product of an array's entries")
            }
            Reduction::Length => lengths(input, floats, lanes),
            Reduction::Variance { lost } => variances(input, floats, lanes, 2.0 / (size - lost)),
            Reduction::Deviation { lost } => deviations(input, floats, lanes, (size - lost).sqrt().recip()),
        }
    }
}

/// The slopes of a variance are `factor` times the deviations from the mean, which are linear.
fn variances(input: Input, floats: &impl Floats, lanes: Lanes, factor: f64) -> Reduced {
    let slopes = move |run: &mut [f64], weight: f64| {
        centre(run);
        scale_all(run, weight * factor);
    };
    let weights = Weights::Each(lanes.slopes(floats, |run| slopes(run, 1.0)));
    Step::new().term(input, || lanes.map(weights)).bend(|| {
        move |cotangent: &[f64], [tangent]: [Vec<f64>; 1]| {
            [lanes.rewritten(tangent, |lane, run| slopes(run, cotangent[lane]))]
        }
    })
}

fn lengths(input: Input, floats: &impl Floats, lanes: Lanes) -> Reduced {
    let (is_curved, mut lengths) = (wants_curvatures(), Vec::new());
    let units = lanes.slopes(floats, |run| {
        let length = normalize(run);
        lengths.extend(is_curved.then_some(length));
    });
    let step = Step::new().term(input, || lanes.map(Weights::Each(units.clone()))).bend(|| {
        let lengths = lengths.clone();
        move |cotangent: &[f64], [tangent]: [Vec<f64>; 1]| {
            [lanes.rewritten(tangent, |lane, run| {
                turn(run, &lanes.read(lane, &units), lengths[lane]);
                scale_all(run, if lengths[lane] == 0.0 { 0.0 } else { cotangent[lane] });
            })]
        }
    });
    step.apexes(|slots| {
        let zeros = (0..lanes.count).filter(|&lane| lengths[lane] == 0.0);
        zeros.map(|lane| (lane, lanes.read(lane, &slots[0]))).collect()
    })
}

/// A standard deviation is the length of the deviations from the mean, times `factor`.
fn deviations(input: Input, floats: &impl Floats, lanes: Lanes, factor: f64) -> Reduced {
    if !wants_curvatures() {
        let slopes = lanes.slopes(floats, |run| {
            centre(run);
            normalize(run);
            scale_all(run, factor);
        });
        return Step::new().term(input, || lanes.map(Weights::Each(slopes)));
    }
    // An apex needs slots for its vector, so the deviations are a step of their own. Their map is symmetric.
    let deviate = move |floats| {
        lanes.rewritten(floats, |_, run| {
            centre(run);
            scale_all(run, factor);
        })
    };
    let map =
        move |_: Way, source: &[f64], target: &mut [f64]| add_scaled(target, 1.0, &deviate(source.to_vec()));
    let deviations = Step::new().term(input, || map).linear().finish(deviate(floats.floats()));
    lengths(Input::of(&deviations), &deviations.value, lanes)
}
