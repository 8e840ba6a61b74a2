//! Functions and closures that Rust coerces to function pointers, where syntax shows that it does.

use super::Emitter;
use crate::ir::{Body, Construct, Expr, ExprId, ExprKind, Form, Statement};
use crate::syntax::spelling::mentions;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashMap;

/// Each of them, with those that share its type as its alternatives, as in `[sin, cos]`.
pub(super) fn find(body: &Body) -> HashMap<ExprId, Vec<&Expr>> {
    let (mut groups, mut spelled) = (HashMap::new(), vec![(&body.value, body.output.as_ref())]);
    body.value.walk(&mut |expr| {
        let mut group = Vec::new();
        match &expr.kind {
            ExprKind::Construct(Construct { form: Form::Array | Form::Vec, .. }) => {
                group.extend(expr.children().into_iter().flat_map(outcomes));
            }
            ExprKind::If { .. } | ExprKind::Match(..) => group = outcomes(expr),
            ExprKind::Cast(operand, ty) => spelled.push((operand, Some(ty))),
            _ => {}
        }
        group.retain(|it| is_callable(it));
        for member in group.iter().filter(|_| group.len() > 1) {
            groups.entry(member.id).or_insert_with(|| group.clone());
        }
        let returned = expr.delivers().filter(|&(result, _)| result == body.result);
        spelled.extend(returned.map(|(_, value)| (value, body.output.as_ref())));
        for statement in expr.block().iter().flat_map(|block| &block.statements) {
            if let Statement::Let(binding) = statement {
                spelled.extend(binding.value.iter().map(|value| (value, binding.ty.as_ref())));
            }
        }
    });
    spelled.retain(|(_, ty)| ty.is_some_and(|ty| mentions(ty, |word| word == "fn")));
    for callable in spelled.into_iter().flat_map(|(value, _)| leaves(value)).filter(|it| is_callable(it)) {
        groups.entry(callable.id).or_default();
    }
    groups
}

fn is_callable(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Function(..) | ExprKind::Closure(_))
}

fn outcomes(expr: &Expr) -> Vec<&Expr> {
    match expr.kind {
        ExprKind::Block(..) | ExprKind::If { .. } | ExprKind::Match(..) => {
            expr.sources().into_iter().flat_map(outcomes).collect()
        }
        _ => vec![expr],
    }
}

/// What a value is built of.
fn leaves<'e>(value: &'e Expr) -> Vec<&'e Expr> {
    let parts = |it: &'e Expr| match it.kind {
        ExprKind::Construct(_) | ExprKind::Repeat { .. } => {
            it.sources().into_iter().flat_map(leaves).collect()
        }
        _ => vec![it],
    };
    outcomes(value).into_iter().flat_map(parts).collect()
}

impl Emitter<'_> {
    /// `value`, which is this function or closure, with the type that it shares with any alternatives. Rust would not
    /// find that for their `Dual`s.
    pub(super) fn among_alternatives(&self, callable: &Expr, value: TokenStream) -> TokenStream {
        let Some(group) = self.pointers.get(&callable.id) else { return value };
        let signature = |member: &&Expr| match &member.kind {
            ExprKind::Closure(closure) => closure.parameters.iter().map(|(_, ty)| ty.clone()).collect(),
            _ => None::<Vec<_>>,
        };
        if let Some(types) = group.iter().find_map(signature) {
            return quote!(::core::convert::identity::<fn(#(#types),*) -> _>(#value));
        }
        let paths = group.iter().filter_map(|member| match &member.kind {
            ExprKind::Function(path, _) => Some(path),
            _ => None,
        });
        quote!((#(if false { #paths } else)* { #value }))
    }
}
