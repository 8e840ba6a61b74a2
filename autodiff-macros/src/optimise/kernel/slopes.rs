//! The partial derivatives of each operation, in the form that costs the forward loop least.

use super::build::Builder;
use super::program::{AccessPattern, Function, Operand, Operation, Rule, Sink, Slope, Whole};
use crate::ir::BinaryOp::{self, Add, Div, Mul, Sub};
use crate::ir::{Expr, ExprKind};
use Function::{Arithmetic, Cast, Max, Min, MulAdd, Neg, Powi};

/// An array, and the index of an element that each iteration takes in turn.
type Run<'e> = (&'e Expr, Whole);

impl<'e> Builder<'e> {
    pub(super) fn rule(&mut self, function: Function, operands: &[Operand<'e>]) -> Rule {
        let mut rule = Rule {
            function: function.clone(),
            slopes: Vec::new(),
            saved_operands: Vec::new(),
            saved_partials: Vec::new(),
        };
        for (position, operand) in operands.iter().enumerate() {
            let slope = match (&function, position) {
                _ if operand.sink == Sink::Constant => None,
                (Arithmetic(Add) | Cast, _) | (Arithmetic(Sub), 0) | (MulAdd, 2) => Some(Slope::Literal(1.0)),
                (Arithmetic(Sub) | Neg, _) => Some(Slope::Literal(-1.0)),
                (Arithmetic(Mul) | MulAdd, _) => {
                    Some(self.factor(operands, 1 - position, operand.sink, &mut rule))
                }
                (Arithmetic(Div), 0) => {
                    Some(Slope::Reciprocal(Box::new(self.factor(operands, 1, operand.sink, &mut rule))))
                }
                (Powi, 0) if is_two(operands[1].expr) && self.terms(operand).is_some() => {
                    let base = self.factor(operands, 0, operand.sink, &mut rule);
                    Some(Slope::Combined(Add, Box::new([base.clone(), base])))
                }
                (Max | Min, 1) if rule.slopes[0].is_some() => {
                    rule.slopes[0].clone().map(|it| Slope::Complement(Box::new(it)))
                }
                _ => {
                    let once_for =
                        operands.iter().map(|it| self.outermost_keeping(it.expr)).reduce(innermost).flatten();
                    let save = self.new_save(true, once_for);
                    rule.saved_partials.push((position, save));
                    Some(Slope::Saved(save))
                }
            };
            rule.slopes.push(slope);
        }
        rule
    }

    /// The value of an operand, as the slope toward `receiver`.
    fn factor(
        &mut self,
        operands: &[Operand<'e>],
        position: usize,
        receiver: Sink,
        rule: &mut Rule,
    ) -> Slope {
        let operand = &operands[position];
        if let ExprKind::Literal(syn::Lit::Float(literal)) = &operand.expr.kind
            && let Some(value) = literal.base10_parse().ok().filter(|value: &f64| value.is_finite())
        {
            return Slope::Literal(value);
        }
        let once_for = self.outermost_keeping(operand.expr);
        if once_for.is_none()
            && let Some(run) = self.run_of(operand)
        {
            return self.hold(run, receiver);
        } else if let Some((op, runs)) = self.terms(operand) {
            return Slope::Combined(op, Box::new(runs.map(|run| self.hold(run, receiver))));
        }
        let local = operand.expr.as_local().filter(|_| once_for.is_none());
        if let Some(&save) = local.and_then(|local| self.saved_locals.get(&local)) {
            return Slope::Saved(save);
        }
        let save = self.new_save(true, once_for);
        self.saved_locals.extend(local.map(|local| (local, save)));
        rule.saved_operands.push((position, save));
        Slope::Saved(save)
    }

    /// The array and index of an element, if the loop reads that array in order and does not write it.
    fn run_of(&self, operand: &Operand<'e>) -> Option<Run<'e>> {
        let (base, index) = operand.element.clone()?;
        let is_kept = !self.writes_array(base) && !self.consumed.contains(&base.id) && !self.is_hidden(base);
        (is_kept && self.access_pattern(base, &index) == AccessPattern::Consecutive).then_some((base, index))
    }

    /// The runs whose sum or difference this is, in an inner loop. An outer one is likely to use one of them again.
    fn terms(&self, operand: &Operand<'e>) -> Option<(BinaryOp, [Run<'e>; 2])> {
        self.operations.iter().filter(|_| self.loops.len() > 1).find_map(|operation| match operation {
            Operation::Define { binding, variable, value } if operand.sink == Sink::Variable(*variable) => {
                binding.pattern.as_variable().filter(|&local| !self.body.local(local).is_mutable)?;
                self.terms(value)
            }
            Operation::Apply {
                temporary,
                operands,
                rule: Rule { function: Arithmetic(op @ (Add | Sub)), .. },
                ..
            } if operand.sink == Sink::Temporary(*temporary) => {
                Some((*op, [self.run_of(&operands[0])?, self.run_of(&operands[1])?]))
            }
            _ => None,
        })
    }

    /// Keeps a run after the loop.
    fn hold(&mut self, (base, index): Run<'e>, receiver: Sink) -> Slope {
        let (array, owner) = (self.array(base), self.loops.last().map_or(0, |open| open.id));
        let is_it = |it: &super::program::Access| {
            it.array == array && it.owner == owner && it.index == index && it.held_for.is_some()
        };
        if let Some(known) = self.accesses.iter().position(is_it) {
            // Two operands want it, so it is kept whatever they turn out to be.
            self.accesses[known].held_for = Some(Sink::Constant);
            return Slope::Held(known);
        }
        let access = self.access(base, index, false);
        self.accesses[access].held_for = Some(receiver);
        Slope::Held(access)
    }
}

fn is_two(exponent: &Expr) -> bool {
    matches!(&exponent.kind, ExprKind::Literal(syn::Lit::Int(literal)) if literal.base10_digits() == "2")
}

/// Loops are numbered from the outside in, and `None` is inside them all.
fn innermost(a: Option<usize>, b: Option<usize>) -> Option<usize> {
    Some(a?.max(b?))
}
