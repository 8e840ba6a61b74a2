//! Or-patterns whose alternatives bind a name in different places, as in `Disc(r) | Ring { outer: r, .. }`.
//!
//! A shadow follows one path to its binding. So each alternative gets an arm of its own, and the other forms
//! that take a pattern take their variables from a `match`.

use super::Lowerer;
use crate::syntax::spelling::is_capitalised;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{VisitMut, visit_pat_mut};
use syn::{Expr, Pat, parse_quote_spanned};

impl Lowerer<'_> {
    /// Patterns that match what this one does when tried in turn, each with one path to every binding.
    pub(super) fn alternatives(&mut self, written: &Pat) -> Vec<Pat> {
        match self.split(written) {
            Some(cases) => cases.iter().flat_map(|case| self.alternatives(case)).collect(),
            None => vec![written.clone()],
        }
    }

    /// The pattern with each case of its first or-pattern, if it has a binding without a path.
    fn split(&mut self, written: &Pat) -> Option<Vec<Pat>> {
        let choose = |case| {
            let (mut chooser, mut pattern) = (Chooser { case, count: None }, written.clone());
            chooser.visit_pat_mut(&mut pattern);
            (chooser.count, pattern)
        };
        let count = choose(0).0?;
        let pattern = self.scoped(|this| this.pattern(written, true));
        let is_ambiguous = pattern.bindings.iter().any(|binding| binding.path.is_none());
        is_ambiguous.then(|| (0..count).map(|case| choose(case).1).collect())
    }

    /// A `while let` as a `match`, if its pattern needs several arms.
    ///
    /// An `if let` stays one, as a chain of one link: the edition decides whether its temporaries outlive `else`.
    pub(super) fn as_match(&mut self, expr: &Expr) -> Option<Expr> {
        let Expr::While(syn::ExprWhile { label, while_token, cond, body, .. }) = expr else { return None };
        let Expr::Let(syn::ExprLet { pat, expr: scrutinee, .. }) = &**cond else { return None };
        self.split(pat)?;
        Some(
            parse_quote_spanned!(while_token.span=> #label loop { match (#scrutinee) { #pat => #body, _ => { break } } }),
        )
    }

    /// A link of a `let` chain whose pattern needs several arms, as one that takes its variables from a `match`.
    pub(super) fn as_link_of_match(&mut self, link: &syn::ExprLet) -> Option<Expr> {
        let (written, scrutinee) = (&link.pat, &link.expr);
        let (declared, bound) = self.variables_of_alternatives(written)?;
        let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        Some(Expr::Let(syn::ExprLet {
            pat: Box::new(parse_quote_spanned!(link.let_token.span=> #some(#declared))),
            expr: parse_quote_spanned!(link.let_token.span=> match (#scrutinee) { #written => #some(#bound), _ => #none }),
            ..link.clone()
        }))
    }

    /// If a pattern needs several arms: a tuple pattern that declares its variables again, and a tuple of them.
    fn variables_of_alternatives(&mut self, written: &Pat) -> Option<(TokenStream, TokenStream)> {
        self.split(written)?;
        let pattern = self.scoped(|this| this.pattern(written, true));
        let variables: Vec<_> = pattern.locals().map(|local| &self.locals[local.0]).collect();
        // Such a name is most likely a variant's. A variable that is left out is one that rustc cannot find,
        // unless it has a namesake.
        let is_kept =
            |name| !is_capitalised(name) || self.scope.iter().any(|it| self.locals[it.0].name == *name);
        let variables: Vec<_> = variables.into_iter().filter(|it| is_kept(&it.name)).collect();
        let names: Vec<_> = variables.iter().map(|variable| &variable.name).collect();
        let mutability = variables.iter().map(|variable| variable.is_mutable.then(|| quote!(mut)));
        Some((quote!((#(#mutability #names,)*)), quote!((#(#names,)*))))
    }

    /// A `let` whose pattern needs several arms, as one that takes its variables from a `match`.
    pub(super) fn as_let_of_match(&mut self, local: &syn::Local) -> Option<syn::Local> {
        let (written, init) =
            (&local.pat, local.init.as_ref().filter(|_| !matches!(local.pat, Pat::Type(_)))?);
        let (declared, bound) = self.variables_of_alternatives(written)?;
        let (scrutinee, span) = (&init.expr, local.let_token.span);
        let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let statement = match &init.diverge {
            None => parse_quote_spanned!(span=> let #declared = match (#scrutinee) { #written => #bound };),
            // The scrutinee's temporaries are dropped before `else`, so that cannot be an arm.
            Some((_, otherwise)) => parse_quote_spanned! {span=>
                let #some(#declared) = (match (#scrutinee) { #written => #some(#bound), _ => #none }) else #otherwise;
            },
        };
        if let syn::Stmt::Local(local) = statement { Some(local) } else { None }
    }
}

/// Replaces the first or-pattern by one of its cases, and counts those.
struct Chooser {
    case: usize,
    count: Option<usize>,
}

impl VisitMut for Chooser {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            _ if self.count.is_some() => {}
            Pat::Or(alternatives) => {
                self.count = Some(alternatives.cases.len());
                *pattern = alternatives.cases[self.case].clone();
            }
            _ => visit_pat_mut(self, pattern),
        }
    }
}
