//! Which locals can be written through each value.
//!
//! The derivative needs no alias analysis to be right, since shadow pointers follow the primal's. This
//! only decides which variables get a shadow: after `let r = &mut a; *r = x`, `a` must have one.

use super::Table;
use super::types::Type;
use super::usefulness::is_pure_predicate;
use crate::hints;
use crate::ir::{Body, Call, Expr, ExprKind, LocalId, Pattern};
use crate::syntax::spelling::may_lend_mutably;
use std::collections::BTreeSet;

#[derive(Clone, Default, PartialEq)]
pub struct Loans {
    /// Every variable that the value might borrow mutably.
    pub possible: BTreeSet<LocalId>,
    /// Those that it visibly does.
    pub evident: BTreeSet<LocalId>,
    /// The closures and functions that it is or holds.
    pub callables: BTreeSet<LocalId>,
}

impl Loans {
    fn absorb(&mut self, other: &Self) {
        self.possible.extend(&other.possible);
        self.evident.extend(&other.evident);
        self.callables.extend(&other.callables);
    }

    fn weakened(mut self) -> Self {
        self.evident.clear();
        self
    }

    /// What a value of this type can keep of them.
    fn kept_by(mut self, ty: &Type) -> Self {
        if ty.is_plain_data() {
            return Self::default();
        }
        if ty.is_shared_reference() {
            self.possible.clear();
            self.evident.clear();
        }
        self
    }
}

pub fn trace(body: &Body, types: &Table<Type>) -> Table<Loans> {
    let mut tracer = Tracer { body, types, loans: Table::new(body), changed: true };
    for parameter in &body.parameters {
        if parameter.ty.as_ref().is_none_or(may_lend_mutably) {
            tracer.lend_from_outside(&parameter.pattern, parameter.ty.is_some());
        }
    }
    while std::mem::take(&mut tracer.changed) {
        tracer.expr(&body.value);
    }
    tracer.loans
}

/// The variables that a method call may write through its receiver.
pub fn written_receiver(
    call: &Call,
    body: &Body,
    types: &Table<Type>,
    loans: &Table<Loans>,
) -> BTreeSet<LocalId> {
    let Some((receiver, name)) = call.as_method() else { return BTreeSet::new() };
    let is_value = matches!(types[receiver], Type::Float | Type::Discrete) && !name.ends_with("_assign");
    if is_value
        || hints::never_mutates(&name)
        || receiver.bases().any(|base| types[base].is_shared_reference())
    {
        return BTreeSet::new();
    }
    let root = receiver.root();
    let variable = root.as_local().filter(|&local| body.local(local).is_mutable);
    loans[root].possible.iter().copied().chain(variable).collect()
}

struct Tracer<'a> {
    body: &'a Body,
    types: &'a Table<Type>,
    loans: Table<Loans>,
    changed: bool,
}

impl Tracer<'_> {
    fn give(&mut self, local: LocalId, loans: &Loans) {
        let mut grown = self.loans[local].clone();
        grown.absorb(&loans.clone().kept_by(&self.types[local]));
        self.changed |= grown != self.loans[local];
        self.loans[local] = grown;
    }

    /// A parameter stands for whatever the caller lent through it.
    fn lend_from_outside(&mut self, pattern: &Pattern, is_evident: bool) {
        for local in pattern.locals() {
            let loans = Loans { possible: [local].into(), evident: [local].into(), callables: [].into() };
            self.give(local, &if is_evident { loans } else { loans.weakened() });
        }
    }

    fn mutable_borrow(&self, place: &Expr) -> Loans {
        let mut loans = self.loans[place.root()].clone();
        if let ExprKind::Local(lender) | ExprKind::Lent(lender, _) = place.root().kind {
            loans.possible.insert(lender);
        }
        loans.evident = loans.possible.clone();
        loans
    }

    fn expr(&mut self, expr: &Expr) {
        // A variable is bound before it is used, so one sweep in this order does most of the work.
        let mut matchings = expr.matchings().into_iter().peekable();
        for child in expr.children() {
            self.expr(child);
            while let Some(matching) = matchings.next_if(|matching| matching.scrutinee.id == child.id) {
                for binding in &matching.pattern.bindings {
                    let is_borrow = binding.by_reference == Some(true);
                    let loans =
                        if is_borrow { self.mutable_borrow(child) } else { self.loans[child].clone() };
                    self.give(binding.local, &loans);
                }
            }
        }
        if let Some((result, value)) = expr.delivers() {
            self.give(result, &self.loans[value].clone());
        }

        let mut loans = expr.reads().map(|local| self.loans[local].clone()).unwrap_or_default();
        expr.sources().into_iter().for_each(|source| loans.absorb(&self.loans[source]));
        let loans = match &expr.kind {
            ExprKind::Function(_, this) => Loans { callables: [*this].into(), ..loans },
            ExprKind::Closure(closure) => Loans { callables: [closure.this].into(), ..loans },
            ExprKind::Borrow { is_mutable: true, place } => self.mutable_borrow(place),
            ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_) => loans.weakened(),
            ExprKind::Unary(..) | ExprKind::Binary(..) => Loans::default(),
            ExprKind::Call(call) => self.call(call, loans, self.types[expr] == Type::Callable),
            ExprKind::Assign { op: None, place, value } => {
                if let Some(local) = place.root().as_local() {
                    self.give(local, &self.loans[&**value].clone());
                }
                loans
            }
            _ => loans,
        };
        self.loans[expr] = loans.kept_by(&self.types[expr]);
        self.lend_to_closures(expr);
    }

    /// `operands` has the loans of the receiver and all the arguments.
    fn call(&mut self, call: &Call, operands: Loans, is_callable: bool) -> Loans {
        let mut loans = Loans { possible: operands.possible.clone(), ..Loans::default() };
        let Some((receiver, name)) = call.as_method() else {
            return if is_callable { operands } else { loans };
        };
        let written = written_receiver(call, self.body, self.types, &self.loans);
        if hints::lends_mutably(&name) {
            loans.evident.extend(&written);
        } else if name == "zip" || name == "chain" {
            loans.evident = operands.evident.clone();
        } else if !matches!(self.types[receiver], Type::Reference { .. }) {
            loans.evident = self.loans[receiver].evident.clone();
        }
        if name == "iter" || name == "iter_mut" || name == "into_iter" {
            loans.callables = operands.callables.clone();
        }
        if hints::never_mutates(&name) && call.arguments.is_empty() {
            loans.possible.clear();
        }
        loans.possible.extend(written);
        if let Some(collection) = receiver.root().as_local().filter(|_| hints::inserts(&name)) {
            call.arguments.iter().for_each(|argument| self.give(collection, &self.loans[argument].clone()));
        }
        loans
    }

    /// The items of an adaptor's receiver come to its closure. Any other closure may be lent anything.
    fn lend_to_closures(&mut self, expr: &Expr) {
        let adaptor = if let ExprKind::Call(call) = &expr.kind { call.as_method() } else { None };
        let adaptor = adaptor.and_then(|(receiver, name)| Some((receiver, hints::item_parameter(&name)?)));
        for child in expr.children() {
            let ExprKind::Closure(closure) = &child.kind else { continue };
            for (position, (pattern, ty)) in closure.parameters.iter().enumerate() {
                match adaptor {
                    Some((receiver, item)) if item == position => {
                        pattern.locals().for_each(|local| self.give(local, &self.loans[receiver].clone()));
                    }
                    _ if is_pure_predicate(closure)
                        || ty.as_ref().is_some_and(|ty| !may_lend_mutably(ty)) => {}
                    _ => self.lend_from_outside(pattern, ty.is_some()),
                }
            }
        }
    }
}
