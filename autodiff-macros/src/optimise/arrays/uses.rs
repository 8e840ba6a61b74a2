//! Whether a loop means the same, and still compiles, with an element in the place of each item.

use super::plan::{Loop, Source};
use super::{Access, Item, Link, Plan};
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
    pub(super) fn allow(&self, expr: &Expr, repeat: &Loop, sources: &[Source]) -> bool {
        let is_unseen = |part: &Expr| {
            part.is_unseen()
                || matches!(part.kind, ExprKind::Format { .. })
                || part.block().is_some_and(|block| block.declares() || block.is_unsafe)
        };
        !repeat.parts.iter().any(|part| part.any(&is_unseen))
            && sources.iter().all(|source| self.stays(source, expr, repeat))
            && self
                .all(expr, repeat, &|user, part| self.is_element(user, part) && self.is_inlined(user, part))
            && !self.hides_array(expr, repeat)
    }

    /// Whether the place of an array can be named all through the loop `expr`, and has the same elements each time.
    ///
    /// rustc keeps a borrowed array as it is, though the way to it may change. Nothing keeps one that was copied.
    fn stays(&self, source: &Source, expr: &Expr, repeat: &Loop) -> bool {
        let Some(root) = source.written.root().as_local() else { return false };
        let (ty, is_mutable) = (&self.types[root], self.body.local(root).is_mutable);
        let is_copied = source.access == Access::Copied;
        if self.plan.items.get(&root).is_some_and(|item| item.access != Access::Mutable) {
            return true;
        } else if ty.is_shared_reference() && !is_mutable {
            // A borrow that goes on through another reference does not keep this one alive.
            let is_onward =
                |step: &Expr| step.base().is_some() && *self.types[step].peeled() != self.types[step];
            return self.is_lasting(root) || !(is_copied || source.written.bases().any(is_onward));
        }
        let only_reads = |user: &Expr, part: &Expr| {
            part.root().as_local() != Some(root)
                || (self.types[part] == Type::Float && is_operand(user, part))
        };
        let lends = |part: &Expr| {
            (is_copied || part.id != repeat.source.id)
                && self.plan.loops.get(&part.id).is_some_and(|it| it.lent.contains(&root))
        };
        // Before edition 2021, a closure borrows all of a variable to read one field.
        let is_field = source.written.bases().any(|step| matches!(step.kind, ExprKind::Field(..)));
        let is_captured = is_field && (repeat.is_closure || expr.any(&|part| self.names_item(part)));
        let is_unchanged = match is_captured {
            true => self.all_within(&self.body.value, &only_reads) && !self.body.value.any(&lends),
            false => {
                (!is_mutable && ty.is_plain_data())
                    || (self.all(expr, repeat, &only_reads) && !expr.any(&lends))
            }
        };
        is_unchanged && (!is_copied || ty.is_array_of_floats())
    }

    /// Whether a variable is a shared reference that borrows no other variable, but through such references.
    fn is_lasting(&self, local: LocalId) -> bool {
        let lends = |part: &Expr| {
            part.is_unseen()
                || part.as_local().is_some_and(|it| self.types[it] != Type::Discrete && !self.is_lasting(it))
        };
        let gives = |expr: &Expr| {
            expr.matchings()
                .iter()
                .any(|it| it.pattern.locals().any(|it| it == local) && !it.scrutinee.any(&lends))
        };
        let is_parameter = self.body.parameters.iter().any(|it| it.pattern.as_variable() == Some(local));
        self.types[local].is_shared_reference()
            && !self.body.local(local).is_mutable
            && (is_parameter || self.body.value.any(&gives))
    }

    fn all(&self, expr: &Expr, repeat: &Loop, test: &dyn Fn(&Expr, &Expr) -> bool) -> bool {
        repeat.parts.iter().all(|part| test(expr, part) && self.all_within(part, test))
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
        let Some(Item { place, ty, access }) = part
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
        let is_in_sequence =
            || place.links.iter().rev().skip(1).any(|it| matches!(it, Link::Literal(_) | Link::Variable(_)));
        match access {
            _ if is_lent || (is_indexed && !matches!(ty, Type::Sequence(..))) => false,
            Access::Shared | Access::Mutable if part.base().is_none() => {
                is_operand(user, part)
                    && if is_receiver { *ty == Type::Float } else { *access == Access::Shared }
            }
            // Any other use may reborrow a reference in it, and an operator of its own may borrow a `Vec` twice.
            Access::Mutable if *ty != Type::Float && !ty.is_array_of_floats() => {
                let is_assigned = matches!(&user.kind, ExprKind::Assign { value, .. } if value.id != part.id);
                (is_assigned || is_operand(user, part)) && !is_in_sequence()
            }
            _ => !is_receiver || is_operand(user, part),
        }
    }

    fn names_item(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Closure(closure) if closure.captures.iter().any(|it| self.own.contains(it)))
    }

    /// Whether a closure that names an item, if `part` is one, ends before the counter does.
    fn is_inlined(&self, user: &Expr, part: &Expr) -> bool {
        let is_stage = |call: &Expr| {
            call.as_call()
                .and_then(chain_of)
                .is_some_and(|it| it.stages.iter().any(|(_, it)| it.id == part.id))
        };
        !self.names_item(part)
            || user.as_call().is_some_and(|call| filling_of(call).is_some())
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
