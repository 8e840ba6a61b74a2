//! Where values go, which is all that the data-flow passes need to know about control flow.

use super::{Block, Construct, Expr, ExprKind, Form, LocalId, Pattern, Statement};

/// A pattern, and what it is matched against.
pub struct Matching<'e> {
    pub pattern: &'e Pattern,
    pub scrutinee: &'e Expr,
    /// The pattern gets the scrutinee's items, as in a `for`.
    pub is_iterated: bool,
}

impl Expr {
    /// The matchings that this expression itself performs, its own `let` statements included.
    pub fn matchings(&self) -> Vec<Matching<'_>> {
        let whole = |pattern, scrutinee| Matching { pattern, scrutinee, is_iterated: false };
        let mut matchings = match &self.kind {
            ExprKind::Let(pattern, scrutinee) => vec![whole(pattern, scrutinee)],
            ExprKind::Match(scrutinee, arms) => {
                arms.iter().map(|arm| whole(&arm.pattern, scrutinee)).collect()
            }
            ExprKind::For(each) => {
                vec![Matching { pattern: &each.pattern, scrutinee: &each.source, is_iterated: true }]
            }
            _ => Vec::new(),
        };
        for statement in self.block().iter().flat_map(|block| &block.statements) {
            if let Statement::Let(binding) = statement {
                matchings.extend(binding.value.iter().map(|value| whole(&binding.pattern, value)));
            }
        }
        matchings
    }

    /// The block that is directly part of this expression.
    pub fn block(&self) -> Option<&Block> {
        match &self.kind {
            ExprKind::Block(_, block) | ExprKind::Loop(_, block) | ExprKind::If { then: block, .. } => {
                Some(block)
            }
            ExprKind::For(each) => Some(&each.body),
            _ => None,
        }
    }

    /// The parts whose value becomes this expression's, or a piece of it.
    pub fn sources(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Field(only, _)
            | ExprKind::Index(only, _)
            | ExprKind::Deref(only)
            | ExprKind::Borrow { place: only, .. }
            | ExprKind::Lent(_, only)
            | ExprKind::Repeat { element: only, .. }
            | ExprKind::Try { operand: only, .. } => vec![only],
            ExprKind::Block(_, block) => block.tail.as_deref().into_iter().collect(),
            ExprKind::If { then, otherwise, .. } => {
                then.tail.iter().chain(otherwise).map(Box::as_ref).collect()
            }
            ExprKind::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
            ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Cast(..)
            | ExprKind::Range(..)
            | ExprKind::Call(_)
            | ExprKind::Construct(_) => self.children(),
            _ => Vec::new(),
        }
    }

    /// What this expression may hand to code that is out of sight: a function, an operator or an iterator.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Call(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Construct(Construct { form: Form::Named { is_call: true, .. }, .. }) => {
                self.children()
            }
            ExprKind::For(each) => vec![&each.source],
            _ => Vec::new(),
        }
    }

    /// Whether this step itself is spelled as one that may have an effect.
    pub fn may_act(&self) -> bool {
        use ExprKind::*;
        matches!(
            self.kind,
            Call(_) | Assign { .. } | Opaque { .. } | Format { .. } | Borrow { is_mutable: true, .. }
        )
    }

    /// Whether it has an assignment in plain sight.
    pub fn assigns(&self) -> bool {
        self.any(&|part| matches!(part.kind, ExprKind::Assign { .. }))
    }

    /// The local whose value this expression has, at least on some paths.
    pub fn reads(&self) -> Option<LocalId> {
        match &self.kind {
            ExprKind::Local(local) | ExprKind::Function(_, local) | ExprKind::Lent(local, _) => Some(*local),
            ExprKind::Closure(closure) => Some(closure.this),
            ExprKind::Call(call) => call.made,
            ExprKind::Block(Some(target), _) | ExprKind::Loop(target, _) => Some(target.result),
            _ => None,
        }
    }

    /// The value that this expression hands to a loop, block, closure or function as its result.
    pub fn delivers(&self) -> Option<(LocalId, &Expr)> {
        match &self.kind {
            ExprKind::Exit(exit) => Some((exit.result, exit.value.as_deref()?)),
            ExprKind::Try { result, operand } => Some((*result, operand)),
            ExprKind::Closure(closure) => Some((closure.result, &closure.body)),
            _ => None,
        }
    }
}
