//! Calls such as `scale(v, v.len())`, where `v` is a mutable reference.
//!
//! Rust starts the reborrow of `v` only at the call, so later arguments may read it. A derivative pairs `v` with its
//! shadow at once, and so those arguments are evaluated first, where that cannot change what the others are.

use super::Lowerer;
use crate::ir::{Expr, ExprKind, LocalId, Pattern};
use crate::syntax::spelling::{is_same_variable, referent};
use proc_macro2::Ident;
use syn::parse_quote;
use syn::visit::{self, Visit};

impl Lowerer<'_> {
    /// Notes a variable that is spelled as a mutable reference, by its type or its value.
    pub(super) fn note_exclusive(&mut self, pattern: &Pattern, ty: Option<&syn::Type>, value: Option<&Expr>) {
        let is_exclusive = match ty {
            Some(ty) => referent(ty).is_some_and(|(_, is_mutable)| is_mutable),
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
        let is_early = |it: &&syn::Expr| reads(it, &lent) || !is_inert(it, &lent);
        let (early, mut late): (Vec<_>, Vec<_>) = arguments.into_iter().take(last + 1).partition(is_early);
        late.push(callee);
        let is_shared =
            |name: &Ident| !is_same_variable(name, &lent) && late.iter().any(|it| names(it, name));
        let may_disturb = |it: &&syn::Expr| {
            let Names { variables, has_macro } = Names::of(it);
            !is_inert(it, &lent) && (has_macro || variables.into_iter().any(is_shared))
        };
        // Its alternatives may need the parameter's type, to be coerced to it.
        let is_choice = |it: &&syn::Expr| matches!(it, syn::Expr::If(_) | syn::Expr::Match(_));
        (is_inert(callee, &lent) && !early.iter().any(|it| may_disturb(it) || is_choice(it))).then_some(())?;

        let (mut call, mut bound) = (call.clone(), Vec::new());
        let (syn::Expr::Call(syn::ExprCall { args, .. })
        | syn::Expr::MethodCall(syn::ExprMethodCall { args, .. })) = &mut call
        else {
            return None;
        };
        for argument in args.iter_mut().take(last + 1).filter(|it| is_early(&&**it)) {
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
        let is_it = |local: &&LocalId| is_same_variable(&self.locals[local.0].name, name);
        self.scope
            .iter()
            .rfind(is_it)
            .is_some_and(|it| self.exclusive.contains(it) && !self.locals[it.0].is_mutable)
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

#[derive(Default)]
struct Names<'e> {
    variables: Vec<&'e Ident>,
    /// It may name any other.
    has_macro: bool,
}

impl<'e> Names<'e> {
    fn of(expr: &'e syn::Expr) -> Self {
        let mut names = Self::default();
        names.visit_expr(expr);
        names
    }
}

impl<'e> Visit<'e> for Names<'e> {
    fn visit_expr(&mut self, expr: &'e syn::Expr) {
        self.variables.extend(variable(expr));
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.has_macro = true;
    }
}

fn names(expr: &syn::Expr, name: &Ident) -> bool {
    Names::of(expr).variables.into_iter().any(|it| is_same_variable(it, name))
}

/// Whether an argument is computed from `lent`.
fn reads(argument: &syn::Expr, lent: &Ident) -> bool {
    !matches!(argument, syn::Expr::Path(_) | syn::Expr::Closure(_)) && names(argument, lent)
}

/// Whether evaluating this writes to nothing, and calls nothing that could look into a cell.
fn is_inert(expr: &syn::Expr, lent: &Ident) -> bool {
    use syn::BinOp::{Add, Div, Mul, Rem, Sub};
    use syn::Expr::*;
    let is_inert = |part| is_inert(part, lent);
    match expr {
        Lit(_) | Path(_) | Closure(_) => true,
        Field(it) => is_inert(&it.base),
        Index(it) => is_inert(&it.expr) && is_inert(&it.index),
        Binary(it) => {
            matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_))
                && is_inert(&it.left)
                && is_inert(&it.right)
        }
        Range(it) => it.start.iter().chain(&it.end).all(|end| is_inert(end)),
        Cast(syn::ExprCast { expr, .. })
        | Group(syn::ExprGroup { expr, .. })
        | Paren(syn::ExprParen { expr, .. })
        | Reference(syn::ExprReference { expr, .. })
        | Unary(syn::ExprUnary { expr, .. }) => is_inert(expr),
        MethodCall(it) => {
            it.method == "len" && variable(&it.receiver).is_some_and(|it| is_same_variable(it, lent))
        }
        _ => false,
    }
}
