//! Loops most of whose iterations may change nothing, as in a search for the nearest point or a sum within a cutoff.
//!
//! Such a loop first *probes* an iteration: it runs the body with no derivatives, for as long as that may have no
//! effect. An iteration that has none is *idle*. Its derivative is the identity, so it needs neither tangents nor records.

use super::build::Builder;
use super::premises::{Premise, of_receiver};
use super::program::*;
use super::repetition::only_reads;
use super::views::Item;
use crate::analysis::types::Type;
use crate::ir::{Expr, ExprKind, LocalId, Pattern, Statement, UnaryOp};

struct Prober<'b, 'e> {
    builder: &'b Builder<'e>,
    items: &'b Pattern,
    /// The loop's own variables are those from here on.
    first_local: LocalId,
    /// The variable of a fold, and where its next value is.
    accumulator: Option<(Sink, Sink)>,
}

impl<'e> Builder<'e> {
    pub(super) fn probe(
        &self,
        repeat: &Loop<'e>,
        (items, first_local): (&Pattern, LocalId),
    ) -> Option<Probe<'e>> {
        let accumulator = match &repeat.form {
            LoopForm::For(_) | LoopForm::ForEach(_) => None,
            LoopForm::Fold { accumulators, tuple: None, .. } => {
                Some((Sink::Variable(accumulators[0].0), accumulators[0].1.sink))
            }
            LoopForm::Fold { .. } | LoopForm::Map { .. } => return None,
        };
        let prober = Prober { builder: self, items, first_local, accumulator };
        let probe = prober.block(&repeat.body)?;
        let keeps_value = accumulator.is_none() || matches!(probe.last(), Some(Glance::Contest(_)));
        (keeps_value && prober.is_selective(&probe)).then_some(probe)
    }
}

impl<'e> Prober<'_, 'e> {
    /// There is none if every way through the block has an effect.
    ///
    /// So all that a probe runs lies on an idle way. That assigns nothing outside, and so cannot move from there either.
    fn block(&self, operations: &[Operation<'e>]) -> Option<Probe<'e>> {
        let mut probe = Probe::new();
        for (position, operation) in operations.iter().enumerate() {
            probe.push(
                match (probe.last(), operation, self.champion(operation, operations.get(position + 1))) {
                    (Some(Glance::Contest(_)), ..) => Glance::Pass,
                    (.., Some(champion)) => Glance::Contest(champion),
                    (_, Operation::If { condition, temporary: None, branches }, _) => {
                        let compared = self.compared(condition).filter(|_| !self.takes_item(condition))?;
                        let branches = branches.each_ref().map(|branch| self.block(&branch.body));
                        branches
                            .iter()
                            .any(Option::is_some)
                            .then_some(Glance::Branch { compared, branches })?
                    }
                    _ => self.can_repeat(operation).then_some(Glance::Run)?,
                },
            );
        }
        Some(probe)
    }

    /// Whether the values of varying floats decide if there is an effect. Another test mostly goes one way.
    fn is_selective(&self, probe: &Probe) -> bool {
        probe.iter().any(|glance| match glance {
            Glance::Branch { compared, branches } => branches.iter().any(|branch| match branch {
                Some(inner) => self.is_selective(inner),
                None => compared.iter().any(|side| self.reads_varying(side)),
            }),
            glance => matches!(glance, Glance::Contest(_)),
        })
    }

    fn can_repeat(&self, operation: &Operation) -> bool {
        let evaluated = match operation {
            Operation::Plain(Statement::Let(binding)) => binding.value.as_ref(),
            Operation::Define { value, .. } => Some(value.expr),
            Operation::Constant { expr, .. }
            | Operation::Apply { expr, .. }
            | Operation::Store { expr, .. } => Some(*expr),
            Operation::Loop(_, inner) => Some(inner.expr),
            _ => None,
        };
        self.builder.is_unseen(operation, &|it| self.is_own(it))
            && !evaluated.is_some_and(|expr| self.may_move(expr) || self.takes_item(expr))
    }

    fn is_own(&self, variable: usize) -> bool {
        matches!(self.builder.variables[variable].origin, Origin::Inside(local) if local >= self.first_local)
            && self.accumulator.is_none_or(|(carried, _)| carried != Sink::Variable(variable))
    }

    /// Whether this code may move the loop's item, which the body needs after it.
    fn takes_item(&self, code: &Expr) -> bool {
        code.any(&|part| {
            let only_lends = matches!(part.kind, ExprKind::Borrow { .. } | ExprKind::Test(..));
            let lends_first = part.base().is_some() || of_receiver(part) == Some(Premise::Sequence);
            !only_lends && part.children().into_iter().skip(lends_first.into()).any(|it| self.may_move(it))
        })
    }

    fn may_move(&self, place: &Expr) -> bool {
        let types = &self.builder.facts.types;
        let stays =
            |part: &Expr| matches!(part.kind, ExprKind::Index(..)) || types[part].is_shared_reference();
        place.root().as_local().is_some_and(|local| self.items.locals().any(|it| it == local))
            && !self.is_number(place)
            && !place.bases().any(stays)
    }

    /// In `largest = largest.max(x)`, the position of the operand that is then replaced.
    fn champion(&self, operation: &Operation, next: Option<&Operation>) -> Option<usize> {
        let Operation::Apply { temporary, operands, rule, .. } = operation else { return None };
        let (place, value) = match next {
            Some(Operation::Store { place, value, rule: None, .. }) => match place.sink {
                Sink::Variable(variable) if !self.is_own(variable) => (place.sink, value.sink),
                _ => return None,
            },
            Some(_) => return None,
            None => self.accumulator?,
        };
        (matches!(rule.function, Function::Max | Function::Min) && value == Sink::Temporary(*temporary))
            .then(|| operands.iter().position(|operand| operand.sink == place))?
    }

    /// The sides of a condition's comparisons, if it does nothing else and they seem to be numbers.
    fn compared(&self, condition: &'e Expr) -> Option<Vec<&'e Expr>> {
        match &condition.kind {
            ExprKind::Test(syn::BinOp::And(_) | syn::BinOp::Or(_), left, right) => {
                Some([self.compared(left)?, self.compared(right)?].concat())
            }
            ExprKind::Test(_, left, right) => {
                let sides = vec![&**left, &**right];
                // A varying struct's field is as likely an enum or a name.
                let is_data = |it: &Expr| self.reads_varying(it) && !matches!(it.kind, ExprKind::Field(..));
                let are_numbers = sides.iter().any(|it| self.is_number(it) || is_data(it));
                (are_numbers && sides.iter().all(|it| only_reads(it))).then_some(sides)
            }
            ExprKind::Unary(UnaryOp::Not, test) => self.compared(test),
            _ => None,
        }
    }

    fn is_number(&self, expr: &Expr) -> bool {
        let item = expr.as_local().and_then(|local| self.builder.items.get(&local));
        self.builder.facts.types[expr] == Type::Float || matches!(item, Some(Item::Whole(_)))
    }

    fn reads_varying(&self, expr: &Expr) -> bool {
        expr.any(&|part| part.as_local().is_some_and(|local| self.builder.local_varies(local)))
    }
}
