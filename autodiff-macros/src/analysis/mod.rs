//! What is known about a body without its types. Each pass builds on those before it.
//!
//! Where a pass cannot be sure, it errs in a direction that is loud: a value wrongly taken to vary costs
//! time or a compile error, and a varying value stored in a supposed constant panics.

pub mod activity;
pub mod aliases;
pub mod certainty;
pub mod types;
pub mod usefulness;

use crate::ir::{Body, Expr, LocalId};
use crate::syntax::bounds::Bounds;
use std::ops::{Index, IndexMut};

pub struct Facts {
    pub types: Table<types::Type>,
    pub aliases: Table<aliases::Loans>,
    pub useful: usefulness::Useful,
    pub activity: activity::Activity,
    pub certain: Table<bool>,
}

pub fn analyse(body: &Body, bounds: &Bounds) -> Facts {
    let types = types::infer(body, bounds);
    let aliases = aliases::trace(body, &types);
    let useful = usefulness::find(body, &types, &aliases);
    let activity = activity::solve(body, &types, &aliases, &useful);
    let certain = certainty::prove(body, &types, &activity);
    Facts { types, aliases, useful, activity, certain }
}

/// One fact for each local and each expression.
pub struct Table<T> {
    locals: Vec<T>,
    expressions: Vec<T>,
}

impl<T: Clone + Default> Table<T> {
    fn new(body: &Body) -> Self {
        Self {
            locals: vec![T::default(); body.locals.len()],
            expressions: vec![T::default(); body.expression_count],
        }
    }
}

impl<T> Index<LocalId> for Table<T> {
    type Output = T;
    fn index(&self, local: LocalId) -> &T {
        &self.locals[local.0]
    }
}

impl<T> IndexMut<LocalId> for Table<T> {
    fn index_mut(&mut self, local: LocalId) -> &mut T {
        &mut self.locals[local.0]
    }
}

impl<T> Index<&Expr> for Table<T> {
    type Output = T;
    fn index(&self, expr: &Expr) -> &T {
        &self.expressions[expr.id.0]
    }
}

impl<T> IndexMut<&Expr> for Table<T> {
    fn index_mut(&mut self, expr: &Expr) -> &mut T {
        &mut self.expressions[expr.id.0]
    }
}
