//! Checkpoints: code that reverse mode runs again during the sweep, in place of keeping its tape.
//!
//! Both times, the code runs in a workspace of its own. So all that varies must come through its parameters: the
//! shadow of a capture would name slots of the outer tape.

use crate::differentiable::traverse::{Visitor, seed_input, slots_of};
use crate::resolve::call::{Function, Rule};
use crate::rules::custom::Slots;
use crate::rules::functions::Std;
use crate::shadow::closure::{Arguments, Callable, call, captures_vary};
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use crate::shadow::{Dual, Place};
use crate::tape::run::{self, Running};
use crate::tape::{Sweep, defer, next_slot};
use crate::{Differentiable, Scalar, Tangent};
use std::borrow::Borrow;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::panic::Location;

/// `function(input)`. Reverse mode keeps only a copy of `input`, and calls `function` again in the pullback.
///
/// `function` must be pure. It runs twice, and once more for each further call of a pullback or enclosing checkpoint, and
/// so do its side effects. Draw random numbers beforehand, or from a generator that is part of the input.
///
/// It owns what it captures, which must be constant. Put whatever varies in `input`, as a tuple or a struct if need be.
/// That is cloned, so keep large constants behind an `Rc`. In an operator's closure, write `|x| f(x)` for a function `f`,
/// whose name alone would be taken for a captured variable.
///
/// Checkpoints apply to `gradient!`, `value_and_gradient!` and `vjp!`. The other operators, and `find_nan`, run the
/// function once, as if it had none.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[differentiable]
/// fn energy(x: &[f64]) -> f64 {
///     x.iter().map(|x| x * x).sum()
/// }
///
/// #[differentiable]
/// fn doubled(x: &[f64]) -> f64 {
///     2.0 * checkpoint(x, energy)
/// }
///
/// assert_eq!(gradient!(doubled, &[1.0, 3.0]), [4.0, 12.0]);
/// ```
///
/// # Panics
///
/// In a derivative, if a capture varies, or if the second call returns other floats than the first. Integers and
/// `#[no_derivative]` fields are not compared.
#[inline]
pub fn checkpoint<P, R, F>(input: &P, function: F) -> R
where
    P: ?Sized + Differentiable + ToOwned + 'static,
    R: Differentiable + 'static,
    F: Fn(&P) -> R + 'static,
{
    function(input)
}

/// The state after `state = step(i, state, parameters)` for each `i` in `0..steps`.
///
/// Reverse mode keeps a state every so many steps, and the record between two states at a time, so that its memory grows
/// as `√steps`. Every step runs once more. `step` is as the function of a [`checkpoint`]; without parameters, pass `&()`.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[differentiable]
/// fn savings(deposit: f64, rate: f64) -> f64 {
///     checkpoint_loop(10, deposit, &rate, |_, balance, rate| balance * (1.0 + rate))
/// }
///
/// assert_eq!(gradient!(savings, 3.0, 1.0), (1024.0, 3.0 * 10.0 * 512.0));
/// ```
///
/// # Panics
///
/// In a derivative, if a capture varies, or if steps that run again reach other floats than at first.
#[inline]
pub fn checkpoint_loop<S, P, F>(steps: usize, state: S, parameters: &P, step: F) -> S
where
    S: Differentiable + Clone + 'static,
    P: ?Sized + Differentiable + ToOwned + 'static,
    F: Fn(usize, S, &P) -> S + 'static,
{
    (0..steps).fold(state, |state, i| step(i, state, parameters))
}

impl<'p, P, R, F> Rule<Std, (&'p P, F), R> for Function<{ key("checkpoint") }>
where
    P: ?Sized + Differentiable + ToOwned + 'static,
    R: Differentiable + 'static,
    F: Fn(&P) -> R + 'static,
{
    type Duals = (Dual<&'p P>, Dual<F>);
    type Output = R;

    fn derivative(callee: Option<Callee>, (input, function): Self::Duals) -> Dual<R> {
        if let Some(callee) = callee {
            callee.must_be(&checkpoint::<P, R, F>);
        }
        let code = Code::new(function);
        if !can_replay() || input.shadow.is_zero() {
            return code.call::<(&P,), R>((input,));
        }
        let (inputs, kept) = (Slots::of(&input), input.value.to_owned());
        let Outcome { value, fingerprint: expected, .. } =
            code.evaluate(|| code.call::<(&P,), R>((seeded(input.value),)));
        let (result, outputs) = Slots::give(value);
        defer(move |sweep| {
            let cotangents = outputs.take(sweep);
            if !is_zero(&cotangents) {
                let seed = || (seeded(kept.borrow()),);
                inputs.add(
                    sweep,
                    &code.pull_back(seed, |duals| code.call::<(&P,), R>(duals), expected, &cotangents),
                );
            }
        });
        result
    }
}

impl<'p, S, P, F> Rule<Std, (usize, S, &'p P, F), S> for Function<{ key("checkpoint_loop") }>
where
    S: Differentiable + Clone + 'static,
    P: ?Sized + Differentiable + ToOwned + 'static,
    F: Fn(usize, S, &P) -> S + 'static,
{
    type Duals = (Dual<usize>, Dual<S>, Dual<&'p P>, Dual<F>);
    type Output = S;

    fn derivative(callee: Option<Callee>, (steps, state, parameters, step): Self::Duals) -> Dual<S> {
        if let Some(callee) = callee {
            callee.must_be(&checkpoint_loop::<S, P, F>);
        }
        let (steps, code) = (steps.value, Code::new(step));
        if !can_replay() || steps == 0 {
            return code.iterate(0..steps, state, &parameters);
        }
        let (state_inputs, parameter_inputs) = (Slots::of(&state), Slots::of(&parameters));
        let (mut state, mut segments) = (state.value, Vec::new());
        let (mut first, mut length) = (0, 1);
        while first < steps {
            let (start, range) = (state.clone(), first..first + length.min(steps - first));
            let outcome =
                code.evaluate(|| code.iterate(range.clone(), seeded(state), &seeded(parameters.value)));
            (first, length) = (range.end, best_length(steps, &outcome, range.len()));
            segments.push((start, range, outcome.fingerprint));
            state = outcome.value;
        }
        let (kept, (result, outputs)) = (parameters.value.to_owned(), Slots::give(state));
        defer(move |sweep| {
            let mut cotangents = outputs.take(sweep);
            for (start, range, expected) in segments.iter().rev() {
                if is_zero(&cotangents) {
                    return;
                }
                let seed = || (seeded(start.clone()), seeded(kept.borrow()));
                let run = |(state, parameters)| code.iterate(range.clone(), state, &parameters);
                cotangents = code.pull_back(seed, run, *expected, &cotangents);
                parameter_inputs.add(sweep, &cotangents.split_off(cotangents.len() - parameter_inputs.len()));
            }
            state_inputs.add(sweep, &cotangents);
        });
        result
    }
}

/// A trace keeps every operation. The sweep of a task may be on another thread, to which the function cannot go.
fn can_replay() -> bool {
    run::has_steps() && !run::is_task()
}

/// The first run of some checkpointed code.
struct Outcome<R> {
    value: R,
    fingerprint: u64,
    tape_bytes: usize,
}

/// How many of a loop's `steps` to take between states, judging by the `latest` few. The states take
/// `steps / length * state` bytes and the tape `length * step`, whose sum is least where they are equal.
fn best_length<S: Differentiable>(steps: usize, outcome: &Outcome<S>, latest: usize) -> usize {
    let floats = outcome.value.zero_tangent().__dimension();
    let state = size_of::<(S, Range<usize>, u64)>() + floats * size_of::<f64>();
    let states_in_a_step = (outcome.tape_bytes / latest / state).max(1);
    (steps / states_in_a_step).isqrt().max(1)
}

/// The user's function, and the run that it belongs to.
struct Code<F> {
    function: Dual<F>,
    run: usize,
    location: &'static Location<'static>,
}

impl<F> Code<F> {
    #[track_caller]
    fn new(function: Dual<F>) -> Self {
        assert!(
            !captures_vary(&function.shadow),
            "the closure of a checkpoint captures a value that may vary. Pass it in the checkpoint's input or \
             parameters; or, if it is a constant, first bind `without_derivative(..)` of it to a variable"
        );
        Self { function, run: run::id(), location: Location::caller() }
    }

    fn call<A: Arguments, R>(&self, duals: A::Duals) -> Dual<R>
    where
        for<'f> &'f F: Callable<A, R>,
    {
        call(&self.function.shadow, duals, |arguments| (&self.function.value).call_with(arguments))
    }

    fn iterate<S, P: ?Sized>(&self, steps: Range<usize>, state: Dual<S>, parameters: &Dual<&P>) -> Dual<S>
    where
        F: Fn(usize, S, &P) -> S,
    {
        steps.fold(state, |state, i| {
            let parameters = Dual { value: parameters.value, shadow: parameters.shadow };
            self.call::<(usize, S, &P), S>((Dual::constant(i), state, parameters))
        })
    }

    /// The tape is thrown away. It is recorded so that the code meets the rules that it will meet again: a
    /// rule's value may differ from its original's by rounding.
    fn evaluate<R: Differentiable>(&self, run: impl FnOnce() -> Dual<R>) -> Outcome<R> {
        let running = Running::resume(self.run);
        let value = run().value;
        let fingerprint = fingerprint(&value);
        Outcome { value, fingerprint, tape_bytes: running.finish().used_bytes() }
    }

    /// The adjoints of what `seed` makes, in flat order.
    fn pull_back<I, R: Differentiable>(
        &self,
        seed: impl FnOnce() -> I,
        run: impl FnOnce(I) -> Dual<R>,
        expected: u64,
        cotangents: &[f64],
    ) -> Vec<f64> {
        let running = Running::resume(self.run);
        let (inputs, end) = (seed(), next_slot());
        let result = run(inputs);
        assert!(
            fingerprint(&result.value) == expected,
            "the checkpoint at {} gave another value when it ran again. Its function must be pure: no random \
             numbers, clocks or shared state, and no sum in the order of a new `HashMap`",
            self.location
        );
        let slots = slots_of(&result);
        let seed = |sweep: &Sweep| {
            slots.iter().zip(cotangents).for_each(|(&slot, &cotangent)| sweep.add(slot as usize, cotangent));
        };
        running.finish().tape.pull_back(end, seed, |adjoints| adjoints[1..].to_vec())
    }
}

fn seeded<T: Differentiable>(value: T) -> Dual<T> {
    Dual { shadow: seed_input(&value).0, value }
}

fn is_zero(floats: &[f64]) -> bool {
    floats.iter().all(|&float| float == 0.0)
}

/// A hash of the floats, in which all NaNs are alike. It ignores their runs, which a clone of a `VecDeque` moves.
fn fingerprint(value: &impl Differentiable) -> u64 {
    struct Floats(DefaultHasher);
    impl Floats {
        fn write(&mut self, values: &[impl Scalar]) {
            for value in values.iter().map(|value| value.widen()) {
                self.0.write_u64(if value.is_nan() { u64::MAX } else { value.to_bits() });
            }
        }
    }
    impl Visitor for Floats {
        fn visit_f64(&mut self, values: &[f64], _: Place<[f64]>) {
            self.write(values);
        }
        fn visit_f32(&mut self, values: &[f32], _: Place<[f32]>) {
            self.write(values);
        }
    }
    let mut floats = Floats(DefaultHasher::new());
    value.__visit(Place::null(), &mut floats);
    floats.0.finish()
}
