//! The arithmetic of a kernel, and the variables and elements that it reads.

use super::arrays::is_same_place;
use super::build::Builder;
use super::invariance::{Path, disturbs};
use super::premises::is_pure;
use super::program::*;
use super::views::Item;
use crate::analysis::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, LocalId, UnaryOp};
use crate::syntax::{hints, known};

impl<'e> Builder<'e> {
    pub(super) fn operand(&mut self, expr: &'e Expr) -> Option<Operand<'e>> {
        if let Some((grid, index)) = self.element_of_grid(expr) {
            let sink = if self.varies(expr) {
                Sink::Element(self.access(grid, index.clone(), true))
            } else {
                Sink::Constant
            };
            return Some(Operand { code: Code::InGrid(expr), sink, element: Some((grid, index)), expr });
        } else if !self.varies(expr) {
            return self.constant(expr);
        }
        if expr.is_place() {
            return self.place(expr);
        }
        let function = match &expr.kind {
            ExprKind::Unary(UnaryOp::Neg, _) => Function::Neg,
            ExprKind::Binary(op, ..) => arithmetic(*op)?,
            ExprKind::Cast(..) if self.facts.types[expr] == Type::Float => Function::Cast,
            ExprKind::Call(call) if self.is_real_method(expr) => Function::method(call.as_method()?.1),
            ExprKind::Call(_) => {
                let (temporary, nest) = (self.fresh(), self.repeat(expr, false)?);
                return Some(self.push_result(Operation::Loop(temporary, nest), temporary, expr));
            }
            ExprKind::If { .. } if !expr.any(&|part| matches!(part.kind, ExprKind::Assign { .. })) => {
                let temporary = self.fresh();
                let branch = self.branch(expr, Some(temporary))?;
                return Some(self.push_result(branch, temporary, expr));
            }
            _ => return None,
        };
        let parts = expr.children();
        if function == Function::Powi && self.varies(parts[1]) {
            return None;
        }
        self.may_be_singular |= function.may_be_singular(&parts);
        let known = self.variables.len();
        let operands = self.operands(&parts)?;
        if function == Function::Cast
            && matches!(operands[0].sink, Sink::Variable(variable) if variable == known)
        {
            self.variables[known].is_only_cast = true;
        }
        let (temporary, rule) = (self.fresh(), self.rule(function, &operands));
        Some(self.push_result(Operation::Apply { temporary, expr, operands, rule }, temporary, expr))
    }

    /// Values that are used together, once the last of them is known.
    pub(super) fn operands(&mut self, parts: &[&'e Expr]) -> Option<Vec<Operand<'e>>> {
        if (1..parts.len()).any(|i| parts[..i].iter().any(|earlier| self.disturbs(parts[i], earlier))) {
            return None;
        }
        let operands = parts.iter().map(|part| self.operand(part)).collect::<Option<Vec<_>>>()?;
        operands.iter().for_each(|operand| self.save_index_here(operand));
        Some(operands)
    }

    /// Whether `later` may change a place that comes before it, but that a kernel would read after it.
    pub(super) fn disturbs(&self, later: &'e Expr, earlier: &Expr) -> bool {
        earlier.is_place() && earlier.any(&|part| disturbs(later, part, self.body, self.facts))
    }

    /// Moves the save of an element's index past any branch or loop, to where the reverse loop needs it.
    pub(super) fn save_index_here(&mut self, operand: &Operand) {
        let Code::Indexed(_, index) = operand.code else { return };
        let saves_it = |it: &Operation| matches!(it, Operation::SaveWhole { source: WholeSource::Temporary(it), .. } if *it == index);
        if let Some(position) = self.operations.iter().rposition(saves_it) {
            self.operations[position..].rotate_left(1);
        }
    }

    pub(super) fn push_result(
        &mut self,
        operation: Operation<'e>,
        temporary: usize,
        expr: &'e Expr,
    ) -> Operand<'e> {
        self.operations.push(operation);
        Operand { code: Code::Temporary(temporary), sink: Sink::Temporary(temporary), element: None, expr }
    }

    pub(super) fn is_real_method(&self, expr: &Expr) -> bool {
        let ExprKind::Call(call) = &expr.kind else { return false };
        call.as_method().is_some_and(|(receiver, name)| {
            let arity = if name == "powi" { Some(2) } else { known::real_method_arity(&name) };
            hints::is_real_method(&name)
                && arity == Some(call.arguments.len() + 1)
                && (!self.facts.has_foreign_bounds || *self.facts.types[receiver].peeled() == Type::Float)
        })
    }

    pub(super) fn constant(&mut self, expr: &'e Expr) -> Option<Operand<'e>> {
        if !self.is_plain(expr) {
            return None;
        }
        if is_pure(expr) && (expr.is_place() || matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Item(_)))
        {
            return Some(Operand {
                code: Code::Inline(expr),
                sink: Sink::Constant,
                element: self.element(expr),
                expr,
            });
        }
        let temporary = self.fresh();
        // A place that is not pure may be the receiver of a method, and must not be moved.
        (!expr.is_place() || self.facts.types[expr] == Type::Float).then_some(())?;
        self.operations.push(Operation::Constant { temporary, expr });
        self.saved_locals.clear();
        Some(Operand { code: Code::Temporary(temporary), sink: Sink::Constant, element: None, expr })
    }

    /// The array and index of an element whose index can be replayed.
    pub(super) fn element(&mut self, expr: &'e Expr) -> Option<(&'e Expr, Whole)> {
        match &expr.kind {
            ExprKind::Local(local) => match self.items.get(local)? {
                Item::Element(base, index) => Some((base, index.clone())),
                _ => None,
            },
            ExprKind::Deref(inner) if inner.as_local().is_some() => self.element(inner),
            ExprKind::Index(base, index) => {
                let (base, offset) = self.view(base, None)?;
                Some((base, offset.with(BinaryOp::Add, self.replay(index, None)?)))
            }
            _ => None,
        }
    }

    /// A varying float in a variable, a field or an array.
    pub(super) fn place(&mut self, expr: &'e Expr) -> Option<Operand<'e>> {
        let mut code = Code::Inline(expr);
        let element = match (self.element(expr), &expr.kind) {
            (None, ExprKind::Index(base, index))
                if self.is_plain(index) && !matches!(index.kind, ExprKind::Range(..)) =>
            {
                let ((base, offset), temporary) = (self.view(base, None)?, self.fresh());
                self.operations.push(Operation::Constant { temporary, expr: index });
                self.saved_locals.clear();
                code = Code::Indexed(expr, temporary);
                Some((
                    base,
                    offset.with(BinaryOp::Add, self.save_whole(WholeSource::Temporary(temporary), None)),
                ))
            }
            (element, _) => element,
        };
        let sink = match element.clone() {
            Some((base, index)) => Sink::Element(self.access(base, index, true)),
            None => Sink::Variable(self.variable(expr)?),
        };
        Some(Operand { code, sink, element, expr })
    }

    pub(super) fn variable(&mut self, place: &'e Expr) -> Option<usize> {
        let is_it = |variable: &Variable| match variable.origin {
            Origin::Inside(local) => place.as_local() == Some(local),
            Origin::Outside(known) => is_same_place(known, place),
        };
        if let Some(known) = self.variables.iter().position(is_it) {
            self.variables[known].is_only_cast = false;
            return Some(known);
        }
        let (root, path) = (place.root().as_local()?, Path::of(place)?);
        let is_indexed = place.bases().any(|step| matches!(step.kind, ExprKind::Index(..)));
        // `r` and `*r` would be two names for one float.
        let is_alias = |variable: &Variable| matches!(variable.origin, Origin::Outside(known) if Path::of(known).is_some_and(|it| it.overlaps(&path)));
        let changes = &self.loops.first()?.changes;
        let is_written = !changes.writers(place).is_empty();
        if is_indexed
            || changes.declares(root)
            || (is_written && (self.variables.iter().any(is_alias) || self.is_assigned_late(root)))
        {
            return None;
        }
        self.variables.push(Variable { origin: Origin::Outside(place), is_written, is_only_cast: false });
        Some(self.variables.len() - 1)
    }

    pub(super) fn declare(&mut self, local: LocalId) -> usize {
        self.variables.push(Variable {
            origin: Origin::Inside(local),
            is_written: true,
            is_only_cast: false,
        });
        self.variables.len() - 1
    }
}

pub(super) fn arithmetic(op: BinaryOp) -> Option<Function> {
    use crate::ir::BinaryOp::*;
    matches!(op, Add | Sub | Mul | Div | Rem).then_some(Function::Arithmetic(op))
}
