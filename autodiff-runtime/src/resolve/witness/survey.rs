//! Finding a function's link-time calls without running it.
//!
//! A survey holds a copy of the function's body that is type-checked and never run. Inference gives each
//! [`Probe`] the types of one call, and the callee, a function item, is made again from its type alone.

use super::submit::{Parameters, Type};
use super::table::TABLE;
use super::verify::Problem;
use crate::shadow::tag::{Callee, Tag};
use std::panic::Location;

/// A call that finds no derivative.
pub struct Unresolved {
    pub(super) caller: Callee,
    pub(super) problem: Problem,
    /// Its arguments may turn out to be constant, in which case it needs none.
    pub(super) is_possible_only: bool,
}

/// What the macro knows of a call.
#[derive(Clone, Copy)]
pub struct Spelled {
    pub is_linked: bool,
    pub is_certain: bool,
}

/// A call of `F`, whose address `Cast` takes, and whose arguments of the types `Varying` may vary.
pub struct Probe<F, Cast, Varying, R>(Tag<(F, Cast, Varying, R)>);

impl<F, Cast, Varying, R> Default for Probe<F, Cast, Varying, R> {
    fn default() -> Self {
        Self(Tag)
    }
}

impl<F: Copy, Cast: FnOnce(F) -> *const (), Varying: Parameters, R> Probe<F, Cast, Varying, R> {
    pub fn note(&self, callee: F, _: Cast, _: Tag<Varying>, _: Tag<R>) -> F {
        callee
    }

    #[track_caller]
    pub fn report(&self, caller: Callee, spelled: Spelled, unresolved: &mut Vec<Unresolved>) {
        if size_of::<(F, Cast)>() != 0 {
            return;
        }
        // SAFETY: a function item and a closure that captures nothing have one value each, with no bytes.
        let (function, cast) = unsafe { std::mem::zeroed::<(F, Cast)>() };
        let callee = Callee::of(&function).at(cast(function));
        let varying = Varying::types();
        unresolved.extend(spelled.judge(caller, callee, &varying, std::any::type_name::<R>()));
    }
}

impl Spelled {
    /// The call, if it needs a rule and has none. The last two are the types that vary, and that of its result.
    #[track_caller]
    fn judge(self, caller: Callee, callee: Callee, varying: &[Type], result: &str) -> Option<Unresolved> {
        let varying: Vec<_> = varying.iter().map(|ty| ty.name).filter(|name| !is_discrete(name)).collect();
        let comes_out = !is_discrete(result) || varying.iter().any(|name| name.starts_with("&mut "));
        let is_by_link = self.is_linked || callee.name.contains("{{extern}}");
        if !is_by_link || varying.is_empty() || !comes_out || TABLE.choose(callee).is_some() {
            return None;
        }
        let problem = Problem::unresolved(Some(caller.name), callee, Location::caller());
        Some(Unresolved { caller, problem, is_possible_only: !self.is_certain })
    }
}

/// Whether this names a primitive type or raw pointer that carries no derivative.
fn is_discrete(name: &str) -> bool {
    let name = name.trim_start_matches("&mut ").trim_start_matches('&');
    let width = name.strip_prefix(['i', 'u']);
    let is_integer = width.is_some_and(|width| width == "size" || width.parse::<u8>().is_ok());
    is_integer || name.starts_with('*') || ["()", "!", "bool", "char", "str"].contains(&name)
}
