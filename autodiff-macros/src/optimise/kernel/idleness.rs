//! Loops most of whose iterations may change nothing, as in a search for the nearest point or a sum within a cutoff.
//!
//! Such a loop first *probes* an iteration: it runs the body with no derivatives, as far as its first effect. An iteration
//! that has none is *idle*. Its derivative is the identity, so it needs neither tangents nor records.

use super::build::Builder;
use super::premises::{Premise, is_pure, of_receiver};
use super::program::*;
use super::views::Item;
use crate::analysis::types::Type;
use crate::ir::{Expr, ExprKind, LocalId, Pattern, UnaryOp};

/// What the probe of one loop has met.
struct Prober<'b, 'e> {
    builder: &'b Builder<'e>,
    /// The loop's own variables are those from here on.
    first_local: LocalId,
    /// The variable of a fold, and where its next value is.
    accumulator: Option<(Sink, Sink)>,
    compared: Vec<&'e Expr>,
    /// Whether an effect depends on the values of varying floats.
    is_selective: bool,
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
        let mut prober =
            Prober { builder: self, first_local, accumulator, compared: Vec::new(), is_selective: false };
        let steps = prober.steps(&repeat.body);
        let may_keep_value = accumulator.is_none() || matches!(steps.last(), Some(Glance::Contest(_)));
        (prober.is_selective && may_keep_value && may_be_idle(&steps)).then(|| Probe {
            steps,
            compared: prober.compared,
            taken: self.taken(repeat.expr, items),
        })
    }

    /// The mentions that may move an item, or a part of one.
    fn taken(&self, repeated: &'e Expr, items: &Pattern) -> Vec<&'e Expr> {
        let may_move = |place: &&Expr| {
            place.root().as_local().is_some_and(|local| items.locals().any(|it| it == local))
                && !place.bases().any(|step| matches!(step.kind, ExprKind::Index(..)))
                && self.facts.types[*place] != Type::Float
                && !self.facts.types[*place].is_shared_reference()
        };
        let mut taken = Vec::new();
        repeated.walk(&mut |part| {
            let only_lends = matches!(part.kind, ExprKind::Borrow { .. } | ExprKind::Test(..));
            let lends_first = part.base().is_some() || of_receiver(part) == Some(Premise::Sequence);
            let operands = part.children().into_iter().skip(lends_first.into());
            taken.extend(operands.filter(|_| !only_lends).filter(may_move));
        });
        taken
    }
}

fn may_be_idle(steps: &[Glance]) -> bool {
    steps.iter().all(|step| match step {
        Glance::Run | Glance::Contest(_) | Glance::Pass => true,
        Glance::Branch(branches) => branches.iter().any(|steps| may_be_idle(steps)),
        Glance::Effect => false,
    })
}

impl<'e> Prober<'_, 'e> {
    fn steps(&mut self, operations: &[Operation<'e>]) -> Vec<Glance> {
        let mut steps = Vec::new();
        for (position, operation) in operations.iter().enumerate() {
            let step = match (steps.last(), operation) {
                (Some(Glance::Effect), _) => break,
                (Some(Glance::Contest(_)), _) => Glance::Pass,
                (_, Operation::If { condition, temporary, branches }) if self.can_repeat(condition) => {
                    let branches = branches.each_ref().map(|branch| self.steps(&branch.body));
                    match branches.iter().flatten().all(|step| matches!(step, Glance::Run)) {
                        true => Glance::Run,
                        false if temporary.is_some() => Glance::Effect,
                        false => {
                            self.is_selective |= self.reads_varying(condition);
                            Glance::Branch(branches)
                        }
                    }
                }
                _ => match self.champion(operation, operations.get(position + 1)) {
                    Some(champion) => {
                        self.is_selective = true;
                        Glance::Contest(champion)
                    }
                    None if self.builder.is_unseen(operation, &|it| self.is_own(it)) => Glance::Run,
                    None => Glance::Effect,
                },
            };
            steps.push(step);
        }
        steps
    }

    fn is_own(&self, variable: usize) -> bool {
        matches!(self.builder.variables[variable].origin, Origin::Inside(local) if local >= self.first_local)
            && self.accumulator.is_none_or(|(carried, _)| carried != Sink::Variable(variable))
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

    /// Whether a condition can be evaluated twice, provided that it compares numbers, as it seems to.
    fn can_repeat(&mut self, condition: &'e Expr) -> bool {
        match &condition.kind {
            ExprKind::Test(syn::BinOp::And(_) | syn::BinOp::Or(_), left, right) => {
                self.can_repeat(left) && self.can_repeat(right)
            }
            ExprKind::Test(_, left, right) => {
                let sides = [&**left, &**right];
                let can = sides.into_iter().all(is_pure) && sides.into_iter().any(|it| self.seems_number(it));
                let is_named = |side: &&Expr| side.is_place() || matches!(side.kind, ExprKind::Item(_));
                self.compared.extend(sides.into_iter().filter(is_named).filter(|_| can));
                can
            }
            ExprKind::Unary(UnaryOp::Not, test) if matches!(test.kind, ExprKind::Test(..)) => {
                self.can_repeat(test)
            }
            _ => false,
        }
    }

    fn seems_number(&self, expr: &Expr) -> bool {
        let item = expr.as_local().and_then(|local| self.builder.items.get(&local));
        self.builder.facts.types[expr] == Type::Float
            || matches!(item, Some(Item::Whole(_)))
            || self.reads_varying(expr)
    }

    fn reads_varying(&self, expr: &Expr) -> bool {
        expr.any(&|part| part.as_local().is_some_and(|local| self.builder.local_varies(local)))
    }
}
