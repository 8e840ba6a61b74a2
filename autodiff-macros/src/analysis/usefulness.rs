//! Which variables can pass a derivative on to the result, or to a `&mut` parameter.
//!
//! The rest only steer branches, index or get printed. They need no shadow, and the calls that compute
//! them need no derivative.

use super::Table;
use super::aliases::{Loans, written_receiver};
use super::types::Type;
use crate::hints;
use crate::ir::{Body, Call, Callee, Closure, Expr, ExprKind, LocalId};
use crate::syntax::spelling::last_name;

/// For an expression: whether its derivative is wanted.
pub type Useful = Table<bool>;

pub fn find(body: &Body, types: &Table<Type>, loans: &Table<Loans>) -> Useful {
    let mut search = Search { body, types, loans, useful: Table::new(body), changed: true };
    search.mark(body.result);
    for local in (0..body.locals.len()).map(LocalId) {
        for &lender in &loans[local].possible {
            search.mark(local);
            search.mark(lender);
        }
    }
    while std::mem::take(&mut search.changed) {
        search.expr(&body.value, true);
    }
    search.useful
}

/// Whether a value may come back from this call by a way that its types do not show.
pub fn may_smuggle(call: &Call) -> bool {
    match &call.callee {
        Callee::Method { receiver, name, .. } => {
            let unlocks = |expr: &Expr| match &expr.kind {
                ExprKind::Call(inner) => inner.as_method().is_some_and(|(_, name)| hints::unlocks(&name)),
                _ => false,
            };
            hints::may_smuggle(&name.to_string()) || receiver.any(&unlocks)
        }
        Callee::Function(path) | Callee::Associated(path) => {
            hints::may_smuggle(&last_name(&path.path).to_string())
        }
        Callee::Value(_) => false,
    }
}

/// Whether a closure only answers a discrete question, and changes nothing.
pub fn is_pure_predicate(closure: &Closure) -> bool {
    let may_write = |expr: &Expr| match &expr.kind {
        ExprKind::Assign { .. } | ExprKind::Borrow { is_mutable: true, .. } => true,
        ExprKind::Block(_, block) => {
            block.statements.iter().any(|it| matches!(it, crate::ir::Statement::Expr(..)))
        }
        _ => false,
    };
    closure.is_predicate && !closure.body.any(&may_write)
}

struct Search<'a> {
    body: &'a Body,
    types: &'a Table<Type>,
    loans: &'a Table<Loans>,
    useful: Useful,
    changed: bool,
}

impl Search<'_> {
    fn mark(&mut self, local: LocalId) {
        if self.types[local] != Type::Discrete {
            self.changed |= !std::mem::replace(&mut self.useful[local], true);
        }
    }

    fn want(&mut self, expr: &Expr) {
        self.useful[expr] |= self.types[expr] != Type::Discrete;
    }

    fn expr(&mut self, expr: &Expr, is_wanted: bool) {
        if is_wanted {
            self.want(expr);
        }
        if self.useful[expr] || self.has_effects(expr) {
            expr.reads().into_iter().for_each(|local| self.mark(local));
            expr.sources().into_iter().for_each(|source| self.want(source));
        }
        match &expr.kind {
            ExprKind::Closure(closure) if !is_pure_predicate(closure) => self.mark(closure.result),
            ExprKind::Opaque { mentions, .. } => mentions.iter().for_each(|&local| self.mark(local)),
            ExprKind::Detach(_, value) if !self.loans[&**value].evident.is_empty() => self.want(value),
            ExprKind::Assign { place, value, .. } => {
                let is_unread = place.root().as_local().is_some_and(|local| !self.useful[local]);
                if self.types[&**place] != Type::Discrete && !is_unread {
                    self.want(place);
                    self.want(value);
                }
            }
            _ => {}
        }
        if let Some((_, value)) = expr.delivers().filter(|&(result, _)| self.useful[result]) {
            self.want(value);
        }
        // Uses come after definitions, so one sweep from the end does most of the work.
        let mut matchings = expr.matchings();
        for child in expr.children().into_iter().rev() {
            while let Some(matching) = matchings.pop_if(|matching| matching.scrutinee.id == child.id) {
                if matching.pattern.locals().any(|local| self.useful[local]) {
                    self.want(child);
                }
            }
            self.expr(child, false);
        }
    }

    /// Whether this is a call that may pass a derivative on other than by its result.
    fn has_effects(&self, expr: &Expr) -> bool {
        let ExprKind::Call(call) = &expr.kind else { return false };
        let lends = |operand: &Expr| {
            !self.loans[operand].possible.is_empty() || self.types[operand] == Type::Callable
        };
        call.operands().any(lends)
            || may_smuggle(call)
            || !written_receiver(call, self.body, self.types, self.loans).is_empty()
    }
}
