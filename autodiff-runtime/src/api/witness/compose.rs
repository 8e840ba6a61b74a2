//! Derivatives as values, and the chain rule for them.

use super::argument::Owned;
use crate::Differentiable;
use crate::api::operators::{Forward, Reverse};
use crate::shadow::Dual;
use crate::shadow::closure::Arguments;
use std::fmt;
use std::sync::Arc;

/// A differentiable function from the tuple `A` to `R`, chosen at run time.
///
/// ```
/// use autodiff_runtime::witness::{self, Derivative};
///
/// let length: Derivative<(f64, f64), f64> = witness::named("hypot")?.derivative()?;
/// let log_length = length.then(&witness::named("log")?.derivative::<_, f64>()?);
///
/// let (value, pullback) = log_length.vjp((0.0, 2.0));
/// assert_eq!((value, pullback(1.0)), (2_f64.ln(), (0.0, 0.5)));
/// assert_eq!(log_length.jvp((0.0, 2.0), (1.0, 3.0)).1, 1.5);
/// # Ok::<(), witness::LookupError>(())
/// ```
pub struct Derivative<A: Arguments, R>(Arc<dyn Fn(A::Duals) -> Dual<R> + Send + Sync>);

impl<A: Owned, R: Differentiable + 'static> Derivative<A, R> {
    pub(super) fn new(derivative: impl Fn(A::Duals) -> Dual<R> + Send + Sync + 'static) -> Self {
        Self(Arc::new(derivative))
    }

    /// This function, and then `next` on its result.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Derivative};
    /// let log: Derivative<(f64,), f64> = witness::named("log")?.derivative()?;
    /// assert_eq!(log.then(&log).jvp((2.0,), 1.0).1, 0.5 / 2_f64.ln());
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    #[must_use]
    pub fn then<S: Differentiable + 'static>(&self, next: &Derivative<(R,), S>) -> Derivative<A, S> {
        let (first, second) = (self.0.clone(), next.0.clone());
        Derivative::new(move |duals| second((first(duals),)))
    }

    /// The value and its pullback, as from `vjp!`.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Derivative};
    /// let log: Derivative<(f64,), f64> = witness::named("log")?.derivative()?;
    /// let (value, pullback) = log.vjp((1.0,));
    /// assert_eq!((value, pullback(3.0)), (0.0, 3.0));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn vjp(&self, arguments: A) -> (R, impl Fn(R::Tangent) -> A::Tangents + use<A, R>) {
        let run = Reverse::start();
        let (duals, inputs) = arguments.seed();
        run.vjp(self.0(duals), inputs)
    }

    /// The value and its tangent, as from `jvp!`. There is a direction for each argument: bare if one.
    ///
    /// # Panics
    ///
    /// If a direction does not have the shape of its argument.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Derivative};
    /// let log: Derivative<(f64,), f64> = witness::named("log")?.derivative()?;
    /// assert_eq!(log.jvp((1.0,), 3.0), (0.0, 3.0));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    #[track_caller]
    pub fn jvp(&self, arguments: A, directions: A::Tangents) -> (R, R::Tangent) {
        let run = Forward::start();
        run.jvp(self.0(arguments.direct(directions)))
    }
}

impl<T: Differentiable + 'static> Derivative<(T,), T> {
    /// The function that returns its argument: a pipeline with no stage.
    ///
    /// ```
    /// # use autodiff_runtime::witness::Derivative;
    /// assert_eq!(Derivative::<(f64,), f64>::identity().jvp((2.0,), 3.0), (2.0, 3.0));
    /// ```
    pub fn identity() -> Self {
        Self::new(|(argument,)| argument)
    }
}

impl<A: Arguments, R> Clone for Derivative<A, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A: Arguments, R> fmt::Debug for Derivative<A, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Derivative<{}, {}>", std::any::type_name::<A>(), std::any::type_name::<R>())
    }
}
