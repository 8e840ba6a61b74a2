//! Loops that can run a second time, with nothing to show that they ran before.
//!
//! In forward mode such a loop tests no product for a zero times an infinity. If a tangent comes out that is not finite,
//! the general loop then starts from the beginning.

use super::arrays::is_same_place;
use super::build::Builder;
use super::premises::{Premise, is_pure, of_receiver};
use super::program::{Loop, LoopForm, Operation, Sink};
use crate::analysis::types::Type;
use crate::ir::{Call, Expr, ExprKind, Statement};

impl Builder<'_> {
    /// Whether an operation leaves no trace but in the variables that it `may_write`.
    pub(super) fn is_unseen(&self, operation: &Operation, may_write: &dyn Fn(usize) -> bool) -> bool {
        match operation {
            // A constant that is bound as it is may have a destructor.
            Operation::Plain(Statement::Let(binding)) => binding.value.iter().all(|value| {
                only_reads(value)
                    && (!matches!(value.kind, ExprKind::Item(_)) || self.facts.types[value] == Type::Float)
            }),
            Operation::Constant { expr, .. } => only_reads(expr),
            Operation::Store { place, .. } => matches!(place.sink, Sink::Variable(it) if may_write(it)),
            Operation::Loop(_, inner) => self.is_repeatable(inner, may_write),
            Operation::Plain(_) | Operation::PlainTail(_) | Operation::If { .. } => false,
            Operation::AssumeFields(_)
            | Operation::SaveWhole { .. }
            | Operation::Apply { .. }
            | Operation::Define { .. } => true,
        }
    }

    pub(super) fn is_repeatable(&self, repeat: &Loop, may_write: &dyn Fn(usize) -> bool) -> bool {
        use ExprKind::{Construct, Item, Literal, Unary};
        let is_constant = |initial: &Expr| {
            !initial.any(&|it| !matches!(it.kind, Literal(_) | Item(_) | Unary(..) | Construct(_)))
        };
        let starts_anew =
            !matches!(repeat.form, LoopForm::Fold { .. }) || is_constant(repeat.expr.children()[1]);
        starts_anew
            && self.restarts(repeat.source)
            && repeat.body.iter().all(|it| self.is_unseen(it, may_write))
    }

    /// Whether an iterator is std's throughout, and takes nothing for good.
    fn restarts(&self, source: &Expr) -> bool {
        let arguments = source.children().into_iter().skip(1);
        match (&source.kind, source.as_call().and_then(Call::as_method)) {
            (ExprKind::Range(..), _) => is_pure(source),
            (ExprKind::Borrow { is_mutable: false, place }, _) => self.is_sequence(place),
            (_, Some((receiver, name))) => match name.as_str() {
                "iter" | "windows" | "chunks" | "chunks_exact" => {
                    self.is_sequence(receiver) && { arguments }.all(is_pure)
                }
                "zip" => source.children().into_iter().all(|part| self.restarts(part)),
                "copied" | "cloned" | "take" | "skip" | "step_by" | "rev" | "enumerate" => {
                    self.restarts(receiver) && { arguments }.all(is_pure)
                }
                _ => false,
            },
            _ => self.facts.types[source].is_shared_reference() && self.is_sequence(source),
        }
    }

    fn is_sequence(&self, expr: &Expr) -> bool {
        let is_checked = self.varies(expr) || self.arrays.iter().any(|it| is_same_place(it.base, expr));
        is_pure(expr) && (is_checked || matches!(self.facts.types[expr].peeled(), Type::Sequence(..)))
    }
}

pub(super) fn only_reads(expr: &Expr) -> bool {
    // A constant of which only a part is used is made and dropped, and may have a destructor.
    let drops = |part: &Expr| {
        let lends = matches!(part.kind, ExprKind::Borrow { .. } | ExprKind::Field(..))
            || of_receiver(part) == Some(Premise::Sequence);
        lends && matches!(part.children()[0].root().kind, ExprKind::Item(_))
    };
    let read = match &expr.kind {
        ExprKind::Borrow { is_mutable: false, place } => place,
        _ => expr,
    };
    is_pure(read) && !expr.any(&drops)
}
