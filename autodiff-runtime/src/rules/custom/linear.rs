//! A rule's closure is a linear map. One mode applies it, and the other applies its transpose.

use super::flat::Tangents;
use super::ports::{Inputs, Outputs, Ports, Read, Returned};
use super::second::{NoSecond, Second, trace};
use crate::shadow::Dual;
use crate::tape::defer;
use crate::tape::run::{has_steps, is_recording, is_task};
use crate::{Differentiable, Tangent};

/// The `i`th float of the result is the inner product of `vector` and the image of the `i`th basis vector.
#[cfg_attr(not(debug_assertions), inline(always))]
fn transpose<X: Tangents, Y: Tangents>(linear: impl Fn(X) -> Y, zero: &X, vector: &Y, role: &str) -> X {
    let (mut result, mut row) = (zero.clone(), 0_usize);
    result.fill(|| {
        let (mut basis, mut column) = (zero.clone(), 0);
        row += 1;
        basis.fill(|| {
            column += 1;
            f64::from(u8::from(column == row))
        });
        let image = linear(basis);
        vector.expect_shape_of(&image, role);
        image.dot(vector)
    });
    result
}

/// A rule's closure, in both directions. `zero` and `inputs` have the shape of the result.
pub(super) trait TwoWay<X, Y>: 'static {
    const IS_HOOK: bool = false;
    fn push_forward(&self, tangents: X, zero: impl FnOnce() -> Y) -> Y;
    fn pull_back(&self, cotangents: Y, inputs: &impl Ports<Tangents = X>) -> X;
}

/// Each has a closure, and a name for its result, should the shape of that be wrong.
struct Pullback<C>(C, &'static str);
struct Differential<C>(C, &'static str);
struct Hook<C>(C);

impl<X: Tangents, Y: Tangents, C: Linear<Y, X> + 'static> TwoWay<X, Y> for Pullback<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_forward(&self, tangents: X, zero: impl FnOnce() -> Y) -> Y {
        transpose(|basis| self.0.apply(basis), &zero(), &tangents, self.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_back(&self, cotangents: Y, inputs: &impl Ports<Tangents = X>) -> X {
        let adjoints = self.0.apply(cotangents);
        inputs.expect_shape_of(&adjoints, self.1);
        adjoints
    }
}

impl<X: Tangents, Y: Tangents, C: Linear<X, Y> + 'static> TwoWay<X, Y> for Differential<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_forward(&self, tangents: X, zero: impl FnOnce() -> Y) -> Y {
        let tangents = self.0.apply(tangents);
        zero().expect_shape_of(&tangents, self.1);
        tangents
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_back(&self, cotangents: Y, inputs: &impl Ports<Tangents = X>) -> X {
        transpose(|basis| self.0.apply(basis), &inputs.tangents(), &cotangents, self.1)
    }
}

const HOOK_ROLE: &str = "tangent from the hook of `with_derivative`";

impl<T: Tangent, C: Fn(T) -> T + 'static> TwoWay<(T,), (T,)> for Hook<C> {
    const IS_HOOK: bool = true;

    fn push_forward(&self, (tangent,): (T,), zero: impl FnOnce() -> (T,)) -> (T,) {
        let tangent = self.0(tangent);
        Tangent::expect_shape_of(&zero().0, &tangent, HOOK_ROLE);
        (tangent,)
    }

    fn pull_back(&self, (cotangent,): (T,), inputs: &impl Ports<Tangents = (T,)>) -> (T,) {
        let adjoints = (self.0(cotangent),);
        inputs.expect_shape_of(&adjoints, HOOK_ROLE);
        adjoints
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn connect<I: Inputs, O: Outputs, R: TwoWay<I::Tangents, O::Tangents>>(
    inputs: I,
    mut outputs: O,
    rule: R,
    second: impl Second<I::Tangents, O::Tangents>,
) {
    let inputs = inputs.ports();
    if !is_recording() {
        outputs.direct(&rule.push_forward(inputs.tangents(), || outputs.zero()));
    } else if has_steps() {
        let outputs = outputs.seed();
        defer(move |sweep| {
            let cotangents = outputs.take(sweep);
            if R::IS_HOOK || !cotangents.is_zero() {
                inputs.add(sweep, &rule.pull_back(cotangents, &inputs));
            }
        });
    } else {
        trace(inputs, outputs.seed(), rule, second);
    }
    outputs.commit();
}

/// Gives the outputs of a VJP their shadows. `role` names the closure's result, should its shape be wrong.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn with_pullback<I: Inputs, O: Outputs>(
    inputs: I,
    outputs: O,
    role: &'static str,
    pullback: impl Linear<O::Tangents, I::Tangents> + 'static,
    second: impl Second<I::Tangents, O::Tangents>,
) {
    connect(inputs, outputs, Pullback(pullback, role), second);
}

/// Gives the outputs of a JVP their shadows.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn with_differential<I: Inputs, O: Outputs>(
    inputs: I,
    outputs: O,
    role: &'static str,
    differential: impl Linear<I::Tangents, O::Tangents> + 'static,
    second: impl Second<I::Tangents, O::Tangents>,
) {
    connect(inputs, outputs, Differential(differential, role), second);
}

#[track_caller]
pub(crate) fn with_hook<T: Differentiable>(
    input: Dual<T>,
    hook: impl Fn(T::Tangent) -> T::Tangent + 'static,
) -> Dual<T> {
    assert!(
        !(is_task() && has_steps()),
        "another thread could run this hook; call `with_derivative` outside parallel code"
    );
    let (inputs, mut output) = ((Read::of(&input),), Dual::constant(input.value));
    let refusal = "`with_derivative` has no second derivative, since its hook need not be linear";
    connect(inputs, (Returned(&mut output),), Hook(hook), NoSecond(refusal));
    output
}

/// A closure that takes each tangent of the tuple `X`, and returns those of `Y`.
#[diagnostic::on_unimplemented(
    message = "this rule's closure does not fit it",
    label = "it must be an `Fn` that takes the tangents `{X}` and returns `{Y}`, bare if that is one",
    note = "a pullback takes the tangent of the result, then the final tangent of each `&mut` parameter, and \
            returns one tangent for each `wrt` parameter; the closure of a `jvp` goes the other way"
)]
pub trait Linear<X, Y> {
    fn apply(&self, tangents: X) -> Y;
}

macro_rules! closures {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<Closure: Fn($($name),*) -> Packed, Packed: Packs<Y>, Y, $($name),*> Linear<($($name,)*), Y>
            for Closure
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply(&self, tangents: ($($name,)*)) -> Y {
                self($(tangents.$position),*).unpack()
            }
        }

        closures!(@packs $($name)*);
    )*};
    (@packs $only:ident) => {
        impl<$only> Packs<($only,)> for $only {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unpack(self) -> ($only,) {
                (self,)
            }
        }
    };
    (@packs $($name:ident)*) => {
        impl<$($name),*> Packs<Self> for ($($name,)*) {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unpack(self) -> Self {
                self
            }
        }
    };
}
crate::for_tuples!(closures);

/// What a closure returns for the tuple of tangents `Y`: a single one is bare.
pub trait Packs<Y> {
    fn unpack(self) -> Y;
}
