//! The variables and temporaries that may be `Vec`s, and whose every move the derivative sees. The shadow of such a
//! `Vec`'s buffer is used again once it is dropped.

use crate::analysis::Facts;
use crate::analysis::types::{Shape, Type};
use crate::ir::{Body, Expr, ExprId, ExprKind, LocalId, Statement};
use std::collections::{BTreeSet, HashSet};

pub struct Owners {
    pub variables: BTreeSet<LocalId>,
    /// The results of calls that are only borrowed.
    pub temporaries: HashSet<ExprId>,
}

pub fn may_be_vec(ty: &Type) -> bool {
    matches!(ty, Type::Unknown | Type::Sequence(_, Shape::Vec))
}

pub fn find(body: &Body, facts: &Facts) -> Owners {
    let mut search = Search::of(facts);
    search.declared.extend(body.parameters.iter().filter_map(|it| it.pattern.as_variable()));
    search.visit(&body.value, false);
    let Search { declared, likely, lost, temporaries, .. } = search;
    let is_owner = |&local: &LocalId| {
        facts.activity.varies[local]
            && may_be_vec(&facts.types[local])
            && (likely.contains(&local) || facts.types[local] != Type::Unknown)
            && !lost.contains(&local)
            && body.local(local).name != "self"
    };
    Owners { variables: declared.into_iter().filter(is_owner).collect(), temporaries }
}

struct Search<'a> {
    facts: &'a Facts,
    /// Each has its value from the start.
    declared: Vec<LocalId>,
    /// They are used as a `Vec` is. An owner takes time to compile, and most variables are numbers.
    likely: BTreeSet<LocalId>,
    /// Their shadows may go elsewhere unseen.
    lost: BTreeSet<LocalId>,
    temporaries: HashSet<ExprId>,
}

impl<'a> Search<'a> {
    fn of(facts: &'a Facts) -> Self {
        let (likely, lost) = Default::default();
        Self { facts, declared: Vec::new(), likely, lost, temporaries: HashSet::new() }
    }

    fn visit(&mut self, expr: &Expr, is_in_closure: bool) {
        for statement in expr.block().iter().flat_map(|block| &block.statements) {
            if let Statement::Let(binding) = statement
                && binding.value.is_some()
            {
                self.declared.extend(binding.pattern.as_variable().filter(|_| !is_in_closure));
            }
        }
        let taken_apart = expr.matchings().into_iter();
        let taken_apart = taken_apart.filter(|it| !it.is_iterated && !is_let_of_variable(expr, it.scrutinee));
        self.lost.extend(taken_apart.filter_map(|it| it.scrutinee.as_local()));
        match &expr.kind {
            ExprKind::Closure(closure) if closure.is_move => self.lost.extend(&closure.captures),
            ExprKind::Construct(construct) => {
                self.lost.extend(construct.base.iter().filter_map(|it| it.as_local()))
            }
            ExprKind::Borrow { is_mutable: false, place } if place.as_call().is_some() && !is_in_closure => {
                self.temporaries.extend(may_be_vec(&self.facts.types[&**place]).then_some(place.id));
            }
            _ => {}
        }
        let is_in_closure = is_in_closure || matches!(expr.kind, ExprKind::Closure(_));
        for child in expr.children() {
            if let Some(local) = child.as_local() {
                self.note(local, child, expr, is_in_closure);
            }
            self.visit(child, is_in_closure);
        }
    }

    /// A closure cannot tell the owner of a move, so there the variable may only be borrowed.
    fn note(&mut self, local: LocalId, variable: &Expr, user: &Expr, is_in_closure: bool) {
        let (is_borrowed, is_likely) = match &user.kind {
            ExprKind::Index(base, _) => (base.id == variable.id, true),
            ExprKind::Borrow { .. } => (true, true),
            ExprKind::Call(call) if call.receiver().is_some_and(|it| it.id == variable.id) => {
                let is_sequential = |(_, name): (_, String)| name.starts_with("iter") || name == "len";
                (!self.facts.activity.varies[user], call.as_method().is_some_and(is_sequential))
            }
            _ => (false, false),
        };
        self.likely.extend(is_likely.then_some(local));
        self.lost.extend((is_in_closure && !is_borrowed).then_some(local));
    }
}

/// Whether `block` has `let name = value;`.
fn is_let_of_variable(block: &Expr, value: &Expr) -> bool {
    block.block().iter().flat_map(|block| &block.statements).any(|statement| match statement {
        Statement::Let(it) => {
            let is_plain = it.pattern.as_variable().is_some() && it.otherwise.is_none();
            is_plain && it.value.as_ref().is_some_and(|it| it.id == value.id)
        }
        _ => false,
    })
}
