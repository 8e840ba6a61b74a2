//! The loops that may be pulled back as they run. The runtime's module of this name says how.
//!
//! Such a loop must leave a derivative in one variable only. So every other varying variable from outside is sorted
//! by what could let the loop write to it, or through it.

use crate::analysis::Facts;
use crate::analysis::aliases::{Doubt, borrowed};
use crate::analysis::types::Type;
use crate::ir::{Body, Expr, ExprKind, LocalId, LocalKind};
use std::collections::BTreeSet;

/// The varying variables that a loop has from outside.
#[derive(Default)]
pub struct Outside {
    /// Those that it only reads.
    pub read: Vec<LocalId>,
    /// Those among them whose types must show that they hold no `&mut`.
    pub doubted: Vec<LocalId>,
    /// Those that it may write to, or through.
    pub written: Vec<LocalId>,
}

/// `parts` are what the loop repeats. Locals are numbered in source order, and its own come after `first`.
pub fn outside(parts: &[&Expr], first: LocalId, body: &Body, facts: &Facts) -> Outside {
    let (mut named, mut changed) = (BTreeSet::new(), BTreeSet::new());
    for part in parts {
        part.walk(&mut |expr| {
            named.extend(expr.as_local());
            changed.extend(changed_by(expr, facts).into_iter().filter_map(|place| place.root().as_local()));
        });
    }
    let is_outside = |&local: &LocalId| local < first || body.local(local).kind == LocalKind::Capture;
    let mut outside = Outside::default();
    for local in named.into_iter().filter(is_outside).filter(|&local| facts.activity.varies[local]) {
        let is_mutable = body.local(local).is_mutable || body.local(local).kind == LocalKind::Capture;
        let is_read = match &facts.types[local] {
            _ if is_mutable && changed.contains(&local) => false,
            Type::Reference { is_mutable, .. } => !is_mutable,
            Type::Callable => only_reads(local, body, facts),
            ty => {
                outside.doubted.extend((!ty.is_plain_data()).then_some(local));
                true
            }
        };
        if is_read { &mut outside.read } else { &mut outside.written }.push(local);
    }
    outside
}

/// Whether a call of this variable writes to nothing. It may be a `&mut` to a closure, though it is not `mut` itself.
fn only_reads(callable: LocalId, body: &Body, facts: &Facts) -> bool {
    let loans = &facts.aliases[callable];
    let is_parameter = body.parameters.iter().any(|it| it.pattern.as_variable() == Some(callable));
    loans.possible.is_empty()
        && match loans.doubt {
            Doubt::None | Doubt::Remote => true,
            Doubt::Derived => {
                !loans.callables.is_empty()
                    && loans.callees().union(&loans.kept).all(|&it| !facts.usefulness.has_effects[it])
            }
            Doubt::Direct => is_parameter,
        }
}

/// Whether a borrow of this variable may be older than the loop, and so could read a slot that a summary drops.
pub fn may_be_borrowed(local: LocalId, parts: &[&Expr], body: &Body, facts: &Facts) -> bool {
    let (mut ahead, mut pending) = (parts.len(), vec![&body.value]);
    while let Some(expr) = pending.pop().filter(|_| ahead > 0) {
        if parts.iter().any(|part| part.id == expr.id) {
            ahead -= 1;
        } else if lends(expr, local, facts) {
            return true;
        } else {
            pending.extend(expr.children().into_iter().rev());
        }
    }
    false
}

fn lends(expr: &Expr, local: LocalId, facts: &Facts) -> bool {
    matches!(&expr.kind, ExprKind::Closure(closure) if closure.captures.contains(&local))
        || borrowed(expr, &facts.types).iter().any(|(place, _)| place.root().as_local() == Some(local))
}

/// The places that this step may change, if their variables are `mut`.
fn changed_by<'e>(expr: &'e Expr, facts: &Facts) -> Vec<&'e Expr> {
    match &expr.kind {
        ExprKind::Assign { place, .. } => vec![place],
        _ => borrowed(expr, &facts.types)
            .into_iter()
            .filter_map(|(place, is_mutable)| is_mutable.then_some(place))
            .collect(),
    }
}
