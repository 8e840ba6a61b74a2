//! What a kernel takes once for its whole loop: a loan of each array, and a copy of each integer that indexes one.
//!
//! The optimiser then knows that no store changes where an element is, so it lifts the bounds checks and vectorises.
//! A loan is taken only where the borrow checker must allow it, given that it allows the loop.

use super::arrays::is_same_place;
use super::build::Builder;
use super::invariance::Changes;
use super::program::{Loan, Loop, Tenure};
use crate::analysis::types::{Shape, Type};
use crate::ir::{Expr, ExprId, ExprKind};

impl<'e> Builder<'e> {
    pub(super) fn loans(&self, nest: &Loop<'e>) -> Vec<Loan<'e>> {
        let changes = &Changes::of(nest.expr, self.first_locals[0], self.body, self.facts);
        let mut repeated = Vec::new();
        nest.expr.walk(&mut |part| repeated.push(part));
        repeated.retain(|part| !nest.source.any(&|it| it.id == part.id));
        // A closure of the user's may outlive the loop.
        if repeated
            .iter()
            .any(|it| matches!(&it.kind, ExprKind::Closure(it) if !self.first_locals.contains(&it.this)))
        {
            return Vec::new();
        }
        let is_slice =
            |place: &Expr| matches!(self.facts.types[place].peeled(), Type::Sequence(_, Shape::Slice));
        let can_be_captured = !repeated.iter().any(|part| self.replaces_outer(part, changes));
        let arrays = self
            .arrays
            .iter()
            .map(|array| array.base)
            .filter(|it| can_be_captured && !is_slice(it) && !self.is_late(it));
        let borrowed = arrays.filter_map(|base| borrow_of(base, &repeated, &self.accessed, changes));
        let copied = self.invariants.iter().filter_map(|integer| copy_of(integer, &repeated, changes));
        let mut loans: Vec<Loan> = Vec::new();
        for loan in borrowed.chain(copied) {
            if !loans.iter().any(|it| is_same_place(it.place, loan.place)) {
                loans.push(loan);
            }
        }
        loans
    }

    fn is_late(&self, place: &Expr) -> bool {
        place.root().as_local().is_some_and(|it| self.is_assigned_late(it))
    }

    /// Borrows put the loop into a closure, which can give no first value to a variable, and keeps one that it moves.
    fn replaces_outer(&self, part: &Expr, changes: &Changes) -> bool {
        let ExprKind::Assign { op: None, place, .. } = &part.kind else { return false };
        place.root().as_local().is_some_and(|local| !changes.declares(local))
            && !place.bases().any(|step| matches!(step.kind, ExprKind::Index(..)))
            && (self.facts.types[&**place] != Type::Float || self.is_late(place))
    }
}

/// The children of the `parts` that are this place, where `is_wanted` holds of the parent and the child's position.
fn occurrences(place: &Expr, parts: &[&Expr], is_wanted: impl Fn(&ExprKind, usize) -> bool) -> Vec<ExprId> {
    let children = parts.iter().flat_map(|part| (0..).zip(part.children()).map(move |it| (part, it)));
    let wanted =
        children.filter(|(part, (at, child))| is_wanted(&part.kind, *at) && is_same_place(child, place));
    wanted.map(|(_, (_, child))| child.id).collect()
}

fn borrow_of<'e>(
    place: &'e Expr,
    repeated: &[&Expr],
    accessed: &[ExprId],
    changes: &Changes,
) -> Option<Loan<'e>> {
    let root = place.root().as_local()?;
    let mentions =
        occurrences(place, repeated, |parent, at| matches!(parent, ExprKind::Index(..)) && at == 0);
    // Behind a `DerefMut`, the loan of one field is a loan of them all. Plain code may name the variable in its checks.
    let is_alone = repeated.iter().filter(|part| part.as_local() == Some(root)).count() == mentions.len()
        && mentions.iter().all(|mention| accessed.contains(mention));
    let is_element = |place: &Expr| place.base().is_some_and(|base| mentions.contains(&base.id));
    let stores = |part: &&Expr| matches!(&part.kind, ExprKind::Assign { place, .. } if is_element(place));
    let tenure = match changes.writes_root(place) {
        true => (is_alone && repeated.iter().any(stores)).then_some(Tenure::Exclusive)?,
        false => Tenure::Shared,
    };
    (!mentions.is_empty()).then_some(Loan { place, tenure, mentions })
}

/// What a loop takes by value, and never replaces, is `Copy`.
fn copy_of<'e>(place: &'e Expr, repeated: &[&Expr], changes: &Changes) -> Option<Loan<'e>> {
    let mentions = occurrences(place, repeated, |parent, at| match parent {
        ExprKind::Index(..) => at == 1,
        _ => matches!(parent, ExprKind::Binary(..) | ExprKind::Construct(_) | ExprKind::Range(..)),
    });
    // Only where the variable is written has the kernel made sure that no `Deref` leads to the field.
    let is_field = place.bases().all(|step| matches!(step.kind, ExprKind::Local(_) | ExprKind::Field(..)))
        && (place.base().is_none() || changes.writes_root(place));
    (is_field && changes.keeps(place) && !mentions.is_empty()).then_some(Loan {
        place,
        tenure: Tenure::Copied,
        mentions,
    })
}
