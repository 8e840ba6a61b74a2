//! Functions and closures that Rust coerces to function pointers, where syntax or the crate's outline shows that it does.

use super::Emitter;
use crate::ir::{Block, Body, Construct, Expr, ExprId, ExprKind, Form, Statement};
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{bare, last_name, named};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashMap;
use std::iter::zip;
use syn::Type;

/// Each of them, with those that share its type as its alternatives, as in `[sin, cos]`.
pub(super) fn find(body: &Body) -> HashMap<ExprId, Vec<&Expr>> {
    let (mut groups, mut typed) = (HashMap::new(), vec![(&body.value, body.output.as_ref())]);
    let mut annotations = HashMap::new();
    body.value.walk(&mut |expr| {
        let mut group = Vec::new();
        match &expr.kind {
            ExprKind::Construct(Construct { form: Form::Array | Form::Vec, .. }) => {
                group.extend(expr.children().into_iter().flat_map(outcomes));
            }
            ExprKind::If { .. } | ExprKind::Match(..) => group = outcomes(expr),
            ExprKind::Cast(operand, ty) => typed.push((operand, Some(ty))),
            ExprKind::Assign { place, value, .. } => {
                typed.push((value, annotations.get(&place.as_local()).copied()));
            }
            _ => {}
        }
        for closure in given_for_pointers(expr) {
            groups.entry(closure.id).or_insert_with(Vec::new);
        }
        group.retain(|it| is_callable(it));
        for member in group.iter().filter(|_| group.len() > 1) {
            groups.entry(member.id).or_insert_with(|| group.clone());
        }
        let returned = expr.delivers().filter(|&(result, _)| result == body.result);
        typed.extend(returned.map(|(_, value)| (value, body.output.as_ref())));
        for statement in expr.block().iter().flat_map(|block| &block.statements) {
            if let Statement::Let(binding) = statement {
                typed.extend(binding.value.iter().map(|value| (value, binding.ty.as_ref())));
                annotations.extend(binding.pattern.as_variable().map(Some).zip(binding.ty.as_ref()));
            }
        }
    });
    let pointers = typed.into_iter().filter_map(|(value, ty)| Some(spelled(value, ty?))).flatten();
    for callable in pointers.filter(|it| is_callable(it)) {
        groups.entry(callable.id).or_default();
    }
    groups
}

/// The closures without captures that this gives to a function or a struct which seems to take a pointer.
fn given_for_pointers(expr: &Expr) -> Vec<&Expr> {
    let taker = match &expr.kind {
        ExprKind::Call(call) => call.callee.name(),
        ExprKind::Construct(Construct { form: Form::Named { path, .. }, .. }) => Some(last_name(&path.path)),
        _ => None,
    };
    let takes_pointer =
        |name| Outline::around(name).is_some_and(|outline| outline.callables.takes_pointer(name));
    let is_bare =
        |part: &&Expr| matches!(&part.kind, ExprKind::Closure(closure) if closure.captures.is_empty());
    expr.children().into_iter().filter(|part| is_bare(part) && taker.is_some_and(takes_pointer)).collect()
}

fn is_callable(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Function(..) | ExprKind::Closure(_))
}

/// The values that an expression may have. A path in a block with items of its own could not be copied out.
fn outcomes(expr: &Expr) -> Vec<&Expr> {
    match expr.kind {
        _ if expr.block().is_some_and(Block::declares) => Vec::new(),
        ExprKind::Block(..) | ExprKind::If { .. } | ExprKind::Match(..) => {
            expr.sources().into_iter().flat_map(outcomes).collect()
        }
        _ => vec![expr],
    }
}

/// The parts of a value that its type spells as function pointers.
fn spelled<'e>(value: &'e Expr, ty: &Type) -> Vec<&'e Expr> {
    let parts = |outcome: &'e Expr| {
        let types = match (bare(ty), named(ty)) {
            (Type::FnPtr(_), _) => return vec![outcome],
            _ if !matches!(outcome.kind, ExprKind::Construct(_) | ExprKind::Repeat { .. }) => Vec::new(),
            (Type::Tuple(tuple), _) => Vec::from_iter(&tuple.elems),
            (Type::Array(array), _) => vec![&*array.elem],
            (_, Some((name, arguments))) if name == "Vec" || name == "Option" => arguments,
            _ => Vec::new(),
        };
        zip(outcome.sources(), types.into_iter().cycle()).flat_map(|(part, ty)| spelled(part, ty)).collect()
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
