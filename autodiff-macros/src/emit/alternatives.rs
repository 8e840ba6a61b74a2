//! Functions and closures that are alternatives, as in `[sin, cos]`. Rust coerces them to one pointer type, but would
//! not coerce their `Dual`s.

use super::Emitter;
use crate::ir::{Body, Construct, Expr, ExprId, ExprKind, Form};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashMap;

/// For each function or closure that has alternatives, all of them.
pub(super) fn of_callables(body: &Body) -> HashMap<ExprId, Vec<&Expr>> {
    let mut groups = HashMap::new();
    body.value.walk(&mut |expr| {
        let mut group = match &expr.kind {
            ExprKind::Construct(Construct { form: Form::Array | Form::Vec, .. }) => {
                expr.children().into_iter().flat_map(outcomes).collect()
            }
            ExprKind::If { .. } | ExprKind::Match(..) => outcomes(expr),
            _ => Vec::new(),
        };
        group.retain(|it| matches!(it.kind, ExprKind::Function(..) | ExprKind::Closure(_)));
        for member in group.iter().filter(|_| group.len() > 1) {
            groups.entry(member.id).or_insert_with(|| group.clone());
        }
    });
    groups
}

fn outcomes(expr: &Expr) -> Vec<&Expr> {
    match expr.kind {
        ExprKind::Block(..) | ExprKind::If { .. } | ExprKind::Match(..) => {
            expr.sources().into_iter().flat_map(outcomes).collect()
        }
        _ => vec![expr],
    }
}

impl Emitter<'_> {
    /// `value`, which is this function or closure, with the type that it shares with its alternatives.
    pub(super) fn among_alternatives(&self, callable: &Expr, value: TokenStream) -> TokenStream {
        let Some(group) = self.alternatives.get(&callable.id) else { return value };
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
