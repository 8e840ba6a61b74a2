//! Safe programs in which a derivative that lost track of its value would follow a wild pointer.

use autodiff_runtime::prelude::*;
use std::ops::Deref;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

#[derive(Differentiable)]
enum Load {
    Point(f64),
    Spread(Vec<f64>),
}

#[derive(Differentiable)]
struct Handle<'a>(&'a mut Load);

#[test]
fn a_variant_changes_behind_an_elided_lifetime() {
    #[differentiable]
    fn spread(handle: Handle, over: f64) {
        *handle.0 = Load::Spread(vec![6.0, over * over]);
    }
    #[differentiable]
    fn moment(x: f64) -> f64 {
        let mut load = Load::Point(x.exp());
        spread(Handle(&mut load), x);
        match &load {
            Load::Point(force) => *force,
            Load::Spread(forces) => forces[0] * forces[1],
        }
    }
    assert_slope!(moment(2.0), 24.0);
}

#[derive(Clone)]
struct Filter {
    cutoff: f64,
    response: fn(f64) -> f64,
}

impl Differentiable for Filter {
    type Tangent = f64;

    fn zero_tangent(&self) -> f64 {
        0.0
    }

    fn move_along(&mut self, shift: &f64) {
        self.cutoff += shift;
    }
}

impl Deref for Filter {
    type Target = fn(f64) -> f64;

    fn deref(&self) -> &Self::Target {
        &self.response
    }
}

#[test]
#[should_panic(expected = "cannot follow a call through the `Deref` of")]
fn a_call_through_the_deref_of_an_opaque_type() {
    #[differentiable]
    fn attenuation(frequency: f64, filter: &Filter) -> f64 {
        1.0 - filter(frequency)
    }
    gradient!(attenuation, 2.0, &Filter { cutoff: 5.0, response: f64::recip });
}

/// `value`, after giving way once.
async fn delayed(value: f64) -> f64 {
    let mut polls = 0;
    std::future::poll_fn(|_| {
        polls += 1;
        if polls > 1 { Poll::Ready(value) } else { Poll::Pending }
    })
    .await
}

/// Polls two tasks in turn on this thread, so that both are suspended at once.
fn interleaved<A, B>(a: impl Future<Output = A>, b: impl Future<Output = B>) -> (Poll<A>, Poll<B>) {
    let (mut a, mut b, context) = (pin!(a), pin!(b), &mut Context::from_waker(Waker::noop()));
    assert!(a.as_mut().poll(context).is_pending() && b.as_mut().poll(context).is_pending());
    (a.poll(context), b.poll(context))
}

#[differentiable]
fn horner(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().fold(0.0, |sum, c| sum * x + c)
}

#[test]
fn operators_await_their_arguments() {
    let reverse = async { gradient!(horner, &[3.0, 1.0], delayed(4.0).await) };
    let forward = async { jvp!(horner, &[2.0, 7.0] => vec![1.0, 0.0], 5.0 => delayed(10.0).await) };
    let expected = (Poll::Ready((vec![4.0, 1.0], 3.0)), Poll::Ready((17.0, 25.0)));
    assert_eq!(interleaved(reverse, forward), expected);
}

#[test]
fn a_macro_hides_the_await() {
    macro_rules! wait {
        ($task:expr) => {
            $task.await
        };
    }
    let forward = async { jvp!(horner, &[2.0, 7.0] => vec![1.0, 0.0], wait!(delayed(5.0)) => 10.0) };
    let reverse = async { gradient!(horner, &[3.0, 1.0], wait!(delayed(4.0))) };
    let expected = (Poll::Ready((17.0, 25.0)), Poll::Ready((vec![4.0, 1.0], 3.0)));
    assert_eq!(interleaved(forward, reverse), expected);
}
