//! The lifetimes that a type spells or elides.

use super::outline::Outline;
use super::spelling::{is_capitalised, mentions};
use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, Type};

/// Shows `visit` each lifetime of `ty`, with `'_` written out for a bare `&`. Those of a function type or a
/// closure's signature belong to it, and are skipped unless they have a name from outside.
pub fn for_each_lifetime(ty: &mut Type, visit: impl FnMut(&mut Lifetime)) {
    Lifetimes { visit, in_signature: false, bound: Vec::new() }.visit_type_mut(ty);
}

/// `ty`, with every lifetime replaced by `name`.
pub fn with_lifetime(ty: &Type, name: &str) -> Type {
    let mut ty = ty.clone();
    for_each_lifetime(&mut ty, |lifetime| *lifetime = Lifetime::new(name, Span::call_site()));
    ty
}

/// Whether a result of this type seems to have an elided lifetime. rustc reports one that is missed.
pub fn is_any_elided(result: &Type) -> bool {
    let is_borrower = |word: &syn::Ident| {
        let name = word.to_string();
        ["Iter", "Ref", "Cow", "View", "Guard"].iter().any(|part| name.contains(part))
            || (is_capitalised(word) && Outline::around(word).is_some_and(|it| it.borrowers.contains(&name)))
    };
    let mut has_lifetime = mentions(result, is_borrower);
    for_each_lifetime(&mut result.clone(), |lifetime| has_lifetime |= lifetime.ident == "_");
    has_lifetime
}

struct Lifetimes<F> {
    visit: F,
    in_signature: bool,
    /// Those that a `for<..>` declares.
    bound: Vec<Lifetime>,
}

impl<F> Lifetimes<F> {
    fn within_signature(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.in_signature, true);
        visit(self);
        self.in_signature = outer;
    }
}

impl<F: FnMut(&mut Lifetime)> VisitMut for Lifetimes<F> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        if !self.in_signature {
            reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", Span::call_site()));
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if !(self.bound.contains(lifetime) || (self.in_signature && lifetime.ident == "_")) {
            (self.visit)(lifetime);
        }
    }

    fn visit_lifetime_param_mut(&mut self, declared: &mut syn::LifetimeParam) {
        self.bound.push(declared.lifetime.clone());
    }

    fn visit_type_fn_ptr_mut(&mut self, function: &mut syn::TypeFnPtr) {
        self.within_signature(|this| visit_mut::visit_type_fn_ptr_mut(this, function));
    }

    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        signature: &mut syn::ParenthesizedGenericArguments,
    ) {
        self.within_signature(|this| visit_mut::visit_parenthesized_generic_arguments_mut(this, signature));
    }
}
