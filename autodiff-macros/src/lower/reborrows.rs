//! Calls such as `scale(v, v.len())`, where `v` is a mutable reference.
//!
//! Rust starts the reborrow of `v` only at the call, so later arguments may read it. A derivative pairs `v` with its
//! shadow at once, and so those arguments are evaluated first, where that cannot change what the others are.

use super::Lowerer;
use crate::ir::{Expr, ExprKind, Pattern};
use crate::syntax::spelling::{any, is_capitalised, is_same_variable, last_name, mentions, referent};
use proc_macro2::Ident;
use syn::parse_quote;

impl Lowerer<'_> {
    /// Notes a variable that is spelled as a mutable reference, by its type or its value.
    pub(super) fn note_exclusive(&mut self, pattern: &Pattern, ty: Option<&syn::Type>, value: Option<&Expr>) {
        let is_exclusive = match ty {
            Some(ty) => {
                referent(ty).is_some_and(|(to, is_mutable)| is_mutable && !mentions(to, |it| it == "mut"))
            }
            None => value.is_some_and(lends),
        };
        self.exclusive.extend(pattern.as_variable().filter(|_| is_exclusive));
    }

    /// The same for the variable of a `for`.
    pub(super) fn note_exclusive_item(&mut self, pattern: &Pattern, source: &Expr) {
        match source.as_call().and_then(|call| call.as_method()) {
            Some((items, name)) if name == "enumerate" && lends(items) => {
                self.exclusive.extend(pattern.locals().last().filter(|_| pattern.bindings.len() == 2));
            }
            _ => self.note_exclusive(pattern, None, Some(source)),
        }
    }

    /// The call, inside a `match` for each argument that has to come first. That keeps their temporaries as long.
    pub(super) fn with_reads_first(&mut self, call: &syn::Expr) -> Option<syn::Expr> {
        let (callee, arguments) = operands(call)?;
        let is_read_later = |(i, argument): (usize, &syn::Expr)| {
            let lent = variable(argument).filter(|name| self.is_exclusive(name))?;
            let last = arguments.iter().rposition(|it| reads(it, lent)).filter(|&last| last > i)?;
            Some((lent.clone(), last))
        };
        let (lent, last) = arguments.iter().copied().enumerate().find_map(is_read_later)?;
        let before = &arguments[..=last];
        // An argument that may have an effect overtakes only what cannot change.
        let only_glances =
            before.iter().all(|it| if reads(it, &lent) { is_glance(it, &lent) } else { is_place(it) });
        let may_wait = |it: &syn::Expr| if only_glances { is_place(it) } else { self.is_fixed(it) };
        let is_early = Vec::from_iter(before.iter().map(|it| reads(it, &lent) || !may_wait(it)));
        let may_hurry = |it: &syn::Expr| {
            is_glance(it, &lent)
                || (is_computed(it) && variable(callee).is_none_or(|name| !lends_to(it, name)))
        };
        let is_constructor = matches!(callee, syn::Expr::Path(it) if is_capitalised(last_name(&it.path)));
        let is_function =
            matches!((call, callee), (syn::Expr::Call(_), syn::Expr::Path(it)) if it.path.segments.len() > 1);
        let is_safe = before.iter().zip(&is_early).all(|(it, is_early)| !is_early || may_hurry(it));
        (is_safe && !is_constructor && (is_function || may_wait(callee))).then_some(())?;

        let (mut call, mut bound) = (call.clone(), Vec::new());
        let (syn::Expr::Call(syn::ExprCall { args, .. })
        | syn::Expr::MethodCall(syn::ExprMethodCall { args, .. })) = &mut call
        else {
            return None;
        };
        for (argument, _) in args.iter_mut().zip(is_early).filter(|it| it.1) {
            let name = self.fresh_name("argument");
            bound.push((std::mem::replace(argument, parse_quote!(#name)), name));
        }
        Some(
            bound
                .into_iter()
                .rfold(call, |call, (value, name)| parse_quote!(match (#value) { #name => #call })),
        )
    }

    fn is_exclusive(&self, name: &Ident) -> bool {
        self.local_named(name).is_some_and(|it| self.exclusive.contains(&it) && !self.locals[it.0].is_mutable)
    }

    /// Whether nothing can change this value. A name in capitals may be a `static mut`.
    fn is_fixed(&self, expr: &syn::Expr) -> bool {
        let is_fixed = |name: &Ident| {
            self.local_named(name).map_or(!is_capitalised(name), |it| !self.locals[it.0].is_mutable)
        };
        matches!(expr, syn::Expr::Lit(_)) || variable(expr).is_some_and(is_fixed)
    }
}

fn lends(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Borrow { is_mutable: true, .. })
        || value.as_call().and_then(|call| call.as_method()).is_some_and(|(_, name)| name.ends_with("_mut"))
}

/// The function or the receiver, and the arguments.
fn operands(call: &syn::Expr) -> Option<(&syn::Expr, Vec<&syn::Expr>)> {
    match call {
        syn::Expr::Call(call) => Some((&call.func, call.args.iter().collect())),
        syn::Expr::MethodCall(call) => Some((&call.receiver, call.args.iter().collect())),
        _ => None,
    }
}

fn variable(expr: &syn::Expr) -> Option<&Ident> {
    if let syn::Expr::Path(path) = expr { path.path.get_ident() } else { None }
}

fn is_named(expr: &syn::Expr, name: &Ident) -> bool {
    variable(expr).is_some_and(|it| is_same_variable(it, name))
}

/// Whether an argument is computed from `lent`.
fn reads(argument: &syn::Expr, lent: &Ident) -> bool {
    !matches!(argument, syn::Expr::Path(_) | syn::Expr::Closure(_)) && any(argument, |it| is_named(it, lent))
}

/// Whether this may let a call or a macro change what `receiver` leads to. Reading its fields does not.
fn lends_to(expr: &syn::Expr, receiver: &Ident) -> bool {
    let is_call = |it: &syn::Expr| match it {
        syn::Expr::MethodCall(it) if it.method == "len" => false,
        syn::Expr::Call(_) | syn::Expr::MethodCall(_) | syn::Expr::Reference(_) | syn::Expr::Block(_) => {
            any(it, |it| is_named(it, receiver))
        }
        syn::Expr::Binary(it) => is_named(&it.left, receiver) || is_named(&it.right, receiver),
        _ => matches!(it, syn::Expr::Macro(_)),
    };
    any(expr, is_call)
}

/// Whether this is arithmetic on the length and the elements of `lent` alone, which writes to nothing.
fn is_glance(expr: &syn::Expr, lent: &Ident) -> bool {
    use syn::BinOp::{Add, Div, Mul, Sub};
    use syn::Expr::*;
    match expr {
        Lit(_) => true,
        MethodCall(it) => it.method == "len" && is_named(&it.receiver, lent),
        Index(it) => {
            is_named(&it.expr, lent) && (variable(&it.index).is_some() || is_glance(&it.index, lent))
        }
        Unary(it) => {
            is_glance(&it.expr, lent) || (matches!(it.op, syn::UnOp::Deref(_)) && is_named(&it.expr, lent))
        }
        Binary(it) => {
            matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_))
                && is_glance(&it.left, lent)
                && is_glance(&it.right, lent)
        }
        Cast(syn::ExprCast { expr, .. }) | Paren(syn::ExprParen { expr, .. }) => is_glance(expr, lent),
        _ => false,
    }
}

/// Whether this is a new value, which needs no expected type and no reborrow.
fn is_computed(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Call(it) => {
            variable(&it.func).is_some_and(|name| !is_capitalised(name))
                && it.args.iter().all(|it| variable(it).is_some())
        }
        _ => matches!(expr, syn::Expr::Binary(_) | syn::Expr::Cast(_)),
    }
}

/// Whether evaluating this calls nothing that could have an effect.
fn is_place(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Field(syn::ExprField { base: part, .. })
        | syn::Expr::Reference(syn::ExprReference { expr: part, .. }) => is_place(part),
        syn::Expr::Index(it) => is_place(&it.expr) && is_place(&it.index),
        _ => matches!(expr, syn::Expr::Lit(_) | syn::Expr::Path(_) | syn::Expr::Closure(_)),
    }
}
