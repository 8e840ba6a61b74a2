//! Operators inside a derivative.
//!
//! The inner operator records a trace of its own, whose inputs are its arguments and the captures that vary for the
//! outer one. Its sweeps give [`Real`]s, which vary for the outer operator. That may be an inner one itself. No shadow is
//! seen by two runs, so perturbations cannot be confused.

mod finished;
mod marked;
mod operands;
mod replay;
mod rules;
mod slopes;

pub use operands::{OfOpaque, OfTangible};

use super::objective::Objective;
use super::reverse::{Columns, Gradient, Input, Seed};
use super::start_trace;
use super::traced::{columns, expect_rows};
use crate::differentiable::traverse::slots_of;
use crate::rules::parts::join_pair;
use crate::rules::real::Real;
use crate::rules::reals::{reals_of, values_of, with_reals};
use crate::shadow::closure::{Ticket, closure_shadow};
use crate::shadow::project::referent;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Shadow, Slot};
use crate::tangent::Few;
use crate::tangent::tuple::Tuple;
use crate::tape::run::{self, Running};
use crate::tape::trace::{self, Detail};
use crate::tape::{new_slots, next_slot};
use crate::{DenseMatrix, Differentiable, Tangent};
use finished::Finished;
use operands::Outer;
use std::iter::zip;

/// A gradient, and its derivative along a direction.
type Both<I> = (Gradient<I>, Gradient<I>);

/// The run of an inner operator.
pub struct Nested {
    running: Running,
    /// What the outer operator sees in each slot from 1 on, as far as the inputs go.
    inputs: Few<Real>,
    /// The slots that the inner operator differentiates in.
    own: Few<u32>,
    directions: Few<(u32, Real)>,
}

impl Nested {
    /// It will take derivatives of this order.
    pub fn start(order: u8) -> Self {
        run::note_reordering();
        let order = order + trace::order();
        let running = start_trace(Detail { curvatures: true, order, ..Detail::default() });
        Self { running, inputs: Few::new(), own: Few::new(), directions: Few::new() }
    }

    /// The shadow that a captured variable has in this run.
    pub fn capture<T>(&mut self, captured: Outer<&T>) -> Shadow<T> {
        if captured.is_constant() {
            return Shadow::zero();
        }
        self.inputs.extend(captured.reals);
        referent(Slot::new((captured.seed)(&captured.value)).place()).load()
    }

    #[track_caller]
    #[autodiff_macros::unquoted]
    pub fn seed<T, S: Seed<T>>(&mut self, input: &Input<S::Record>, argument: Outer<T>) -> Dual<T, S> {
        let (first, is_constant) = (next_slot() as u32, argument.is_constant());
        let dual = input.seed(argument.value);
        if next_slot() as u32 > first {
            self.own.extend(first..next_slot() as u32);
            self.inputs.extend(argument.reals);
        } else {
            assert!(
                is_constant,
                "an argument of an inner operator varies for the outer one, but is outside its function's `wrt`. Add it \
                 to `wrt`, and give the inner operator a closure that captures it"
            );
        }
        dual
    }

    /// `argument => direction`.
    #[track_caller]
    pub fn seed_along<T: Differentiable, S: Seed<T>>(
        &mut self,
        input: &Input<S::Record>,
        argument: Outer<T>,
        direction: Outer<T::Tangent>,
    ) -> Dual<T, S> {
        argument.value.zero_tangent().expect_shape_of(&direction.value, "direction");
        let reals = match direction.is_constant() {
            true => direction.value.to_flat().into_iter().map(Real::constant).collect(),
            false => direction.reals,
        };
        self.directions.extend(zip(next_slot() as u32.., reals));
        self.seed(input, argument)
    }

    fn finish(self) -> Finished {
        Finished::new(self.running.finish(), self.inputs, self.own)
    }

    /// A run that has taken the gradient of the value in the slot `result`, with the slots and values of that gradient.
    fn of_gradient(self, result: u32) -> (Self, Few<u32>, Few<f64>) {
        let Self { running, inputs, own, directions } = self;
        let first = running.finish();
        let second = Self { inputs, own: own.clone(), directions, ..Self::start(1) };
        let lift =
            |input: &Real| Real::of(Dual { value: input.value, shadow: Shadow::from_slot(new_slots(1)) });
        let gradient = Finished::new(first, second.inputs.iter().map(lift).collect(), own).gradient(result);
        // A constant entry has no slot, and its derivatives are zero.
        (second, gradient.iter().map(|entry| entry.shadow::<f64>().slot()).collect(), values_of(&gradient))
    }

    /// What `R::derivative` or `R::with_derivative`, which is `assemble`, makes of the floats that `derive` gives.
    fn objective<R: Differentiable, D: Differentiable>(
        self,
        result: Dual<R>,
        assemble: impl FnOnce(Dual<R>, &mut dyn FnMut(u32) -> Few<f64>) -> D,
        derive: impl Fn(Self, u32) -> Few<Real>,
    ) -> Dual<D> {
        let (slots, mut run, mut reals) = (slots_of(&result), Some(self), Few::new());
        let value = assemble(result, &mut |slot| {
            reals = derive(run.take().expect("a result has one float"), slot);
            values_of(&reals)
        });
        // An error has no derivative in its place, but may hold floats.
        with_reals(value, &run.map_or(reals, |run| run.finish().values(&slots)))
    }

    pub fn gradient<R, I: Columns>(self, result: Dual<R>, inputs: I) -> Dual<R::Derivative<Gradient<I>>>
    where
        R: Differentiable + Objective<Derivative<Gradient<I>>: Differentiable>,
    {
        self.objective(
            result,
            |result, derive| R::derivative(result, |slot| tangents(inputs, &derive(slot))),
            |run, slot| run.finish().gradient(slot),
        )
    }

    pub fn value_and_gradient<R, I: Columns>(
        self,
        result: Dual<R>,
        inputs: I,
    ) -> Dual<R::WithDerivative<Gradient<I>>>
    where
        R: Differentiable + Objective<WithDerivative<Gradient<I>>: Differentiable>,
    {
        self.objective(
            result,
            |result, derive| R::with_derivative(result, |slot| tangents(inputs, &derive(slot)[1..])),
            |run, slot| {
                let trace = run.finish();
                trace.values(&[slot]).into_iter().chain(trace.gradient(slot)).collect()
            },
        )
    }

    pub fn hvp<R, I: Columns>(self, result: Dual<R>, inputs: I) -> Dual<R::Derivative<Gradient<I>>>
    where
        R: Differentiable + Objective<Derivative<Gradient<I>>: Differentiable>,
    {
        self.objective(
            result,
            |result, derive| R::derivative(result, |slot| tangents(inputs, &derive(slot))),
            |run, slot| {
                let (mut run, gradient, _) = run.of_gradient(slot);
                let directions = std::mem::take(&mut run.directions);
                run.finish().push_forward(&directions, &gradient)
            },
        )
    }

    pub fn gradient_and_hvp<R, I: Columns + Clone>(
        self,
        result: Dual<R>,
        inputs: I,
    ) -> Dual<R::Derivative<Both<I>>>
    where
        R: Differentiable + Objective<Derivative<Both<I>>: Differentiable>,
    {
        let both = |flat: Few<f64>| {
            let (gradient, product) = flat.split_at(flat.len() / 2);
            (tangents(inputs.clone(), gradient), tangents(inputs, product))
        };
        self.objective(
            result,
            |result, derive| R::derivative(result, |slot| both(derive(slot))),
            |run, slot| {
                let (mut run, slots, values) = run.of_gradient(slot);
                let (directions, trace) = (std::mem::take(&mut run.directions), run.finish());
                let gradient = zip(trace.values(&slots), values)
                    .map(|(zero, value)| Real::of(Dual { value, shadow: zero.shadow() }));
                gradient.chain(trace.push_forward(&directions, &slots)).collect()
            },
        )
    }

    pub fn hessian<R>(self, result: Dual<R>, _: impl Columns) -> Dual<R::Derivative<DenseMatrix>>
    where
        R: Differentiable + Objective<Derivative<DenseMatrix>: Differentiable>,
    {
        let side = self.own.len();
        self.objective(
            result,
            |result, derive| {
                R::derivative(result, |slot| {
                    DenseMatrix::of(side, side, derive(slot).into_vec()).symmetrised()
                })
            },
            |run, slot| {
                let (run, gradient, _) = run.of_gradient(slot);
                run.finish().jacobian(&gradient)
            },
        )
    }

    #[track_caller]
    pub fn jacobian<R: Differentiable>(self, result: Dual<R>, _: impl Columns) -> Dual<DenseMatrix> {
        expect_rows::<R>();
        let (rows, width) = (slots_of(&result), self.own.len());
        let entries = self.finish().jacobian(&rows);
        with_reals(DenseMatrix::of(rows.len(), width, values_of(&entries).into_vec()), &entries)
    }

    pub fn jvp<R: Differentiable>(mut self, result: Dual<R>, _: impl Columns) -> Dual<(R, R::Tangent)> {
        let (slots, directions) = (slots_of(&result), std::mem::take(&mut self.directions));
        let (trace, mut tangent) = (self.finish(), result.value.zero_tangent());
        let reals = trace.push_forward(&directions, &slots);
        tangent.copy_from_flat(&values_of(&reals));
        join_pair(with_reals(result.value, &trace.values(&slots)), with_reals(tangent, &reals))
    }

    #[allow(clippy::type_complexity, reason = "an opaque type has no alias")]
    pub fn vjp<R, I, C>(
        self,
        result: Dual<R>,
        inputs: I,
    ) -> Dual<(R, impl Fn(C) -> Gradient<I> + use<R, I, C>)>
    where
        R: Differentiable<Tangent = C>,
        I: Columns + Clone,
        C: Tangent + Differentiable,
        Gradient<I>: Differentiable,
    {
        let (slots, shape) = (slots_of(&result), result.value.zero_tangent());
        let (trace, ticket) = (self.finish(), Ticket::issue());
        let value = with_reals(result.value, &trace.values(&slots));
        let pullback = move |cotangent: C| {
            let (visit, (shadow,)) = ticket.enter(Tag::<(C,)>);
            shape.expect_shape_of(&cotangent, "cotangent");
            let seeds = zip(slots.iter().copied(), reals_of(&Dual { value: cotangent, shadow }));
            let reals = trace.pull_back(&Few::from_iter(seeds));
            visit.leave(with_reals(tangents(inputs.clone(), &values_of(&reals)), &reals))
        };
        join_pair(value, Dual { value: pullback, shadow: closure_shadow(true) })
    }
}

/// The tangents of the arguments, from their flat form.
fn tangents<I: Columns>(inputs: I, flat: &[f64]) -> Gradient<I> {
    let mut by_slot = Few::from_elem(0.0, inputs.end());
    zip(columns(&inputs), flat).for_each(|(slot, &float)| by_slot[slot as usize] = float);
    inputs.read(&by_slot).unwrap_single()
}
