//! Whether a loop means the same, and still compiles, with an element in the place of each item.

use super::plan::Loop;
use super::{Item, Plan};
use crate::analysis::Table;
use crate::analysis::types::Type;
use crate::ir::{Body, Expr, ExprKind, LocalId};
use crate::optimise::chains::{chain_of, filling_of};
use crate::syntax::known;
use crate::syntax::spelling::is_same_variable;

pub(super) struct Uses<'a> {
    pub body: &'a Body,
    pub types: &'a Table<Type>,
    pub plan: &'a Plan,
    /// The items of this loop.
    pub own: Vec<LocalId>,
}

impl Uses<'_> {
    /// `arrays` are the places that the loop `expr` goes through, as they are written.
    pub(super) fn allow(&self, expr: &Expr, repeat: &Loop, arrays: &[&Expr]) -> bool {
        let is_unseen = |part: &Expr| {
            part.is_unseen()
                || matches!(part.kind, ExprKind::Format { .. })
                || part.block().is_some_and(|block| block.declares() || block.is_unsafe)
        };
        let all = |test: &dyn Fn(&Expr, &Expr) -> bool| {
            repeat.parts.iter().all(|part| test(expr, part) && self.all_within(part, test))
        };
        let stays = |array: &&Expr| {
            let Some(root) = array.root().as_local() else { return false };
            let is_fixed = !self.body.local(root).is_mutable && self.types[root].cannot_lend();
            let is_shared = self.plan.items.get(&root).is_some_and(|item| item.borrow != Some(true));
            // Before edition 2021, a closure borrows all of a variable to read one field.
            let is_field = array.bases().any(|step| matches!(step.kind, ExprKind::Field(..)));
            let only_reads = |user: &Expr, part: &Expr| {
                part.root().as_local() != Some(root) || (part.base().is_some() && is_operand(user, part))
            };
            is_fixed || is_shared || (!(is_field && repeat.is_closure) && all(&only_reads))
        };
        !repeat.parts.iter().any(|part| part.any(&is_unseen))
            && arrays.iter().all(stays)
            && all(&|user, part| self.is_element(user, part) && self.is_inlined(user, part))
            && !self.hides_array(expr, repeat)
    }

    /// Tests each expression with the one that uses it, but not the bases of places, or code that is to go.
    fn all_within(&self, expr: &Expr, test: &dyn Fn(&Expr, &Expr) -> bool) -> bool {
        let goes =
            |part: &Expr| self.plan.loops.contains_key(&part.id) || self.plan.lengths.contains_key(&part.id);
        expr.children().into_iter().filter(|child| !goes(child)).all(|child| {
            (expr.base().is_some_and(|base| base.id == child.id) || test(expr, child))
                && self.all_within(child, test)
        })
    }

    /// Whether an item, if `part` is in one, is used at once. A borrow of it could outlive the iteration.
    fn is_element(&self, user: &Expr, part: &Expr) -> bool {
        let Some(Item { ty, borrow, .. }) = part
            .root()
            .as_local()
            .filter(|local| self.own.contains(local))
            .map(|local| &self.plan.items[&local])
        else {
            return true;
        };
        let is_receiver = user.as_call().and_then(|call| call.receiver()).is_some_and(|it| it.id == part.id);
        let is_lent = matches!(user.kind, ExprKind::Borrow { .. })
            || user.matchings().iter().any(|it| {
                it.scrutinee.id == part.id && it.pattern.bindings.iter().any(|it| it.by_reference.is_some())
            });
        // A reference to someone's type may have an `Index` of its own.
        let is_indexed =
            part.bases().any(|it| matches!(&it.kind, ExprKind::Index(base, _) if base.as_local().is_some()));
        match borrow {
            _ if is_lent || (is_indexed && !matches!(ty, Type::Sequence(..))) => false,
            Some(_) if part.base().is_none() && is_receiver => *ty == Type::Float && is_operand(user, part),
            Some(is_mutable) if part.base().is_none() => !is_mutable && is_operand(user, part),
            _ => !is_receiver || is_operand(user, part),
        }
    }

    /// Whether a closure that names an item, if `part` is one, ends before the counter does.
    fn is_inlined(&self, user: &Expr, part: &Expr) -> bool {
        let ExprKind::Closure(closure) = &part.kind else { return true };
        let is_stage = |call: &Expr| {
            call.as_call()
                .and_then(chain_of)
                .is_some_and(|it| it.stages.iter().any(|(_, it)| it.id == part.id))
        };
        !closure.captures.iter().any(|local| self.own.contains(local))
            || user.as_call().is_some_and(|call| filling_of(call, self.types).is_some())
            || self.body.value.any(&is_stage)
    }

    /// Whether a variable that the loop still declares has the name of one that leads to an element.
    fn hides_array(&self, expr: &Expr, repeat: &Loop) -> bool {
        let mut declared = Vec::new();
        expr.walk(&mut |part| {
            declared.extend(part.matchings().iter().flat_map(|it| it.pattern.locals()));
            part.block().into_iter().for_each(|block| declared.extend(block.variables()));
            if let ExprKind::Closure(closure) = &part.kind {
                declared.extend(closure.parameters.iter().flat_map(|(pattern, _)| pattern.locals()));
            }
        });
        declared.retain(|local| !self.plan.items.contains_key(local));
        let indexed = &self.plan.loops[&repeat.source.id];
        let needed = indexed.arrays.iter().flat_map(|array| array.place.variables()).chain([indexed.counter]);
        needed.filter(|local| !self.plan.items.contains_key(local)).any(|outer| {
            let name = &self.body.local(outer).name;
            declared
                .iter()
                .any(|&inner| inner != outer && is_same_variable(&self.body.local(inner).name, name))
        })
    }
}

/// Whether `part` is only given to an operator, or to a method of floats as its receiver.
fn is_operand(user: &Expr, part: &Expr) -> bool {
    match &user.kind {
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Test(..) => true,
        ExprKind::Assign { op: Some(_), value, .. } => value.id == part.id,
        ExprKind::Call(call) => call
            .as_method()
            .is_some_and(|(receiver, name)| receiver.id == part.id && known::is_method_of_floats(&name)),
        _ => false,
    }
}
