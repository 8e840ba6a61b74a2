//! The `macro_rules!` of marked modules, which a body may call. Their text comes from the crate's outline, so each gets
//! one more rule, by which rustc checks that a call means it.

use super::names::{key, private};
use super::spelling::{identifiers, mentions};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use std::collections::{BTreeSet, HashMap};
use syn::ItemMacro;

/// The rules of each macro that is marked, and is the only one of its name.
#[derive(Default)]
pub struct Macros(HashMap<String, Option<String>>);

impl Macros {
    pub fn add(&mut self, name: &Ident, definition: &ItemMacro, is_in_marked: bool) {
        let is_left = |word: &Ident| word == "macro_export" || word == "no_derivative";
        let is_marked = is_in_marked && !definition.attrs.iter().any(|it| mentions(it, is_left));
        let rules = is_marked.then(|| definition.mac.tokens.to_string());
        self.0.entry(name.to_string()).and_modify(|known| *known = None).or_insert(rules);
    }

    /// They stand where `name` does.
    pub fn rules(&self, name: &Ident) -> Option<TokenStream> {
        Some(spanned(self.0.get(&name.to_string())?.as_ref()?.parse().ok()?, name.span()))
    }
}

fn spanned(tokens: TokenStream, span: Span) -> TokenStream {
    let moved = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), spanned(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(moved).collect()
}

/// A type that tells a macro with these rules from others.
fn identity(rules: &TokenStream) -> TokenStream {
    let words = BTreeSet::from_iter(identifiers(rules.clone()).iter().map(Ident::to_string));
    let (rt, key) = (private(), key(&format!("{words:?}")));
    quote!(#rt::Tag::<#rt::Key<#key>>)
}

/// The rule that goes before these.
pub fn identifying_rule(rules: &TokenStream) -> TokenStream {
    let identity = identity(rules);
    quote!((@autodiff_identity) => { #identity };)
}

/// A statement that does not compile unless `name!` has these rules.
pub fn expect_rules(name: &Ident, rules: &TokenStream) -> TokenStream {
    let identity = identity(rules);
    quote_spanned!(name.span()=> let _: #identity = #name!(@autodiff_identity);)
}
