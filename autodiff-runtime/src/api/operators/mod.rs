//! What `gradient!` and the other operators expand to.
//!
//! An operator starts a run, gives each argument a shadow of the form that the derivative's signature
//! asks for, calls the derivative, and turns the result's shadow into a tangent.

mod forward;
pub mod nested;
mod objective;
mod reverse;
mod traced;

pub use forward::*;
pub use objective::*;
pub use reverse::*;
pub use traced::*;

use crate::resolve::witness::table::expect_consistent;
use crate::shadow::Place;
use crate::shadow::parameter::Scratch;
use crate::tape::run::{Mode, Running};
use crate::tape::trace::{Detail, nan};
use std::ops::DerefMut;

/// Starts an operator's run, unless the link-time table contradicts itself.
#[cfg_attr(not(debug_assertions), inline(always))]
fn start(mode: Mode) -> Running {
    expect_consistent();
    let has_sites = mode == Mode::Reverse && nan::is_on();
    Running::start(mode, has_sites.then(|| Detail { sites: true, ..Detail::default() }))
}

#[inline(never)]
fn start_trace(detail: Detail) -> Running {
    expect_consistent();
    Running::start(Mode::Reverse, Some(detail))
}

impl<P: DerefMut> Scratch<P> {
    /// Room for whatever the function writes to a `&mut` argument that starts as a constant.
    fn blank(argument: &P) -> Self {
        Self(Place::allocate(&**argument).pointer())
    }
}

/// A buffer, which is reborrowed and not moved.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reborrowed<T>(buffer: &mut T) -> &mut T {
    buffer
}
