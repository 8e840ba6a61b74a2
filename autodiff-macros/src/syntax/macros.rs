//! The `macro_rules!` of marked modules, which a body may call. Their text comes from the crate's outline, so each gets
//! one more rule, by which rustc checks that a call means it.

use super::names::{key, private};
use super::spelling::mentions;
use super::tokens::respanned;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use std::collections::HashMap;
use syn::ItemMacro;

#[derive(Default)]
pub struct Macros {
    /// For each name that one macro alone has: what may have marked that, and its rules.
    definitions: HashMap<String, Option<(String, String)>>,
    /// The other names of `differentiable_items!`.
    markers: Vec<String>,
}

impl Macros {
    /// `marker` is the innermost attribute or macro around it that may mark items.
    pub fn add(&mut self, name: &Ident, definition: &ItemMacro, marker: Option<&String>) {
        let is_left = |word: &Ident| word == "macro_export" || word == "no_derivative";
        let marker = marker.filter(|_| !definition.attrs.iter().any(|it| mentions(it, is_left)));
        let found = marker.map(|marker| (marker.clone(), definition.mac.tokens.to_string()));
        self.definitions.entry(name.to_string()).and_modify(|known| *known = None).or_insert(found);
    }

    pub fn add_rename(&mut self, syn::UseRename { ident, rename, .. }: &syn::UseRename) {
        self.definitions.insert(rename.to_string(), None);
        self.markers.extend((ident == "differentiable_items").then(|| rename.to_string()));
    }

    pub fn contains(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// Those of a marked macro. They stand where `name` does.
    pub fn rules(&self, name: &Ident) -> Option<TokenStream> {
        let (marker, rules) = self.definitions.get(&name.to_string())?.as_ref()?;
        (marker.starts_with("differentiable") || self.markers.contains(marker)).then_some(())?;
        Some(respanned(rules.parse().ok()?, &|_| name.span()))
    }
}

/// Their text, which unlike `to_string` does not depend on how they were spaced or came to a macro.
fn text(tokens: TokenStream) -> String {
    let of_token = |token| match token {
        TokenTree::Group(group) => format!("{:?}({})", group.delimiter(), text(group.stream())),
        other => format!("{other} "),
    };
    tokens.into_iter().map(of_token).collect()
}

/// A type that tells a macro with these rules from others.
fn identity(rules: &TokenStream) -> TokenStream {
    let (rt, key) = (private(), key(&text(rules.clone())));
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
