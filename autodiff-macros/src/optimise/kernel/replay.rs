//! Integers that the reverse loop computes again, from its own counters and a few saved values.

use super::build::Builder;
use super::premises::is_pure;
use super::program::{Operation, Whole, WholeSource};
use super::views::Item;
use crate::ir::{BinaryOp, Expr, ExprKind};

impl Whole {
    pub fn with(self, op: BinaryOp, right: Self) -> Self {
        match (op, self, right) {
            (BinaryOp::Add, Self::Literal(0), only)
            | (BinaryOp::Add | BinaryOp::Sub, only, Self::Literal(0)) => only,
            (op, left, right) => Self::Binary(op, Box::new(left), Box::new(right)),
        }
    }

    /// How much it grows with each iteration of a loop, if that is a known number.
    pub fn stride(&self, of: usize) -> Option<isize> {
        match self {
            Self::Literal(_) | Self::Saved(_) => Some(0),
            Self::Iteration(id) => Some((*id == of).into()),
            Self::Binary(op, left, right) => {
                match (op, &**left, &**right, left.stride(of)?, right.stride(of)?) {
                    (.., 0, 0) => Some(0),
                    (BinaryOp::Add, .., a, b) => a.checked_add(b),
                    (BinaryOp::Sub, .., a, b) => a.checked_sub(b),
                    (BinaryOp::Mul, Self::Literal(k), _, _, stride)
                    | (BinaryOp::Mul, _, Self::Literal(k), stride, _) => k.checked_mul(stride),
                    _ => None,
                }
            }
            Self::Least(left, right) => (left.stride(of)? == 0 && right.stride(of)? == 0).then_some(0),
        }
    }

    pub fn saves(&self) -> Vec<usize> {
        match self {
            Self::Saved(save) => vec![*save],
            Self::Binary(_, left, right) | Self::Least(left, right) => [left.saves(), right.saves()].concat(),
            Self::Literal(_) | Self::Iteration(_) => Vec::new(),
        }
    }
}

impl<'e> Builder<'e> {
    /// An integer expression that is evaluated here, if nothing need be saved for it in every iteration.
    ///
    /// `before` is the loop that is about to start, which can save what changes from one start to the next.
    pub(super) fn replay(&mut self, expr: &'e Expr, before: Option<usize>) -> Option<Whole> {
        match &expr.kind {
            ExprKind::Literal(syn::Lit::Int(literal)) => {
                return literal.base10_parse().ok().map(Whole::Literal);
            }
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right)
                if is_pure(expr) =>
            {
                return Some(self.replay(left, before)?.with(*op, self.replay(right, before)?));
            }
            ExprKind::Local(local) => {
                if let Some(Item::Whole(whole)) = self.items.get(local) {
                    return Some(whole.clone());
                }
            }
            _ => {}
        }
        let can_read_ahead = is_pure(expr) && self.loops.last()?.is_source_pure;
        let once_for = self.outermost_keeping(expr).or(before.filter(|_| can_read_ahead));
        match once_for {
            // Evaluated apart, an operator might move its operands.
            Some(_)
                if !expr.is_place()
                    && !self.is_discrete(expr)
                    && !matches!(expr.kind, ExprKind::Call(_) | ExprKind::Item(_)) =>
            {
                None
            }
            Some(id) => {
                self.invariants.push(expr);
                Some(self.save_whole(WholeSource::Value(expr), Some(id)))
            }
            // A source is evaluated once, whatever the loop then does to its variables.
            None if before.is_some() => None,
            None => self.counter(expr),
        }
    }

    /// A variable that the innermost loop only changes by one unconditional `+= literal`.
    fn counter(&mut self, expr: &'e Expr) -> Option<Whole> {
        let open = self.loops.last()?;
        let &[increment] = open.changes.writers(expr).as_slice() else { return None };
        let ExprKind::Assign { op: Some(BinaryOp::Add), place, value } = &increment.kind else { return None };
        let ExprKind::Literal(syn::Lit::Int(step)) = &value.kind else { return None };
        let local = expr
            .as_local()
            .filter(|&local| place.as_local() == Some(local) && !open.changes.declares(local))?;
        if !open.statements.contains(&increment.id) || self.is_assigned_late(local) {
            return None;
        }
        // Expressions are numbered in source order.
        let (id, step, has_stepped) = (open.id, step.base10_parse().ok()?, increment.id.0 < expr.id.0);
        let save = self.new_save(false, Some(id));
        self.loops.last_mut()?.before.push(Operation::SaveWhole { save, source: WholeSource::Value(expr) });
        let steps = Whole::Iteration(id).with(BinaryOp::Add, Whole::Literal(has_stepped.into()));
        Some(Whole::Saved(save).with(BinaryOp::Add, steps.with(BinaryOp::Mul, Whole::Literal(step))))
    }

    pub(super) fn save_whole(&mut self, source: WholeSource<'e>, once_for: Option<usize>) -> Whole {
        let save = self.new_save(false, once_for);
        self.operations.push(Operation::SaveWhole { save, source });
        Whole::Saved(save)
    }

    /// Notes that the reverse loop computes this, and so needs its saves.
    pub(super) fn use_whole(&mut self, whole: &Whole) {
        whole.saves().into_iter().for_each(|save| self.saves[save].is_used = true);
    }
}
