//! Side effects in a differentiated body happen once per evaluation, in either mode, and not again in the pullback.
use autodiff_runtime::prelude::*;

use std::sync::atomic::{AtomicUsize, Ordering};

static TICKETS: AtomicUsize = AtomicUsize::new(0);

fn ticket() -> usize {
    TICKETS.fetch_add(1, Ordering::SeqCst) + 1
}

#[differentiable]
fn weighted(x: f64) -> f64 {
    let mut slots = [x, x];
    slots[ticket() % 2] *= x;
    slots[0] + slots[1] * ticket() as f64
}

#[test]
fn has_its_derivatives() {
    // Tickets 1 and 2: x + 2x^2.
    let (value, pullback) = vjp!(weighted, 3.0);
    assert_eq!((value, pullback(1.0), pullback(1.0)), (21.0, 13.0, 13.0));
    assert_eq!(TICKETS.load(Ordering::SeqCst), 2);
    // Tickets 3 and 4: x + 4x^2.
    assert_eq!(jvp!(weighted, 3.0 => 1.0), (39.0, 25.0));
    assert_eq!(TICKETS.load(Ordering::SeqCst), 4);
}
