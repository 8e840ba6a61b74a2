//! Companions: macros that have an item's name, so that every `use` of the item imports them too.

use crate::syntax::names;
use crate::syntax::spelling::last_name;
use crate::syntax::tokens::{at, quiet};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::sync::atomic::{AtomicU64, Ordering};
use syn::Visibility;

/// A key that no other item in the program has. The count tells apart the outputs of one `macro_rules!`.
pub fn identity(name: &Ident) -> u64 {
    static EXPANSIONS: AtomicU64 = AtomicU64::new(0);
    let package = ["CARGO_CRATE_NAME", "CARGO_PKG_NAME", "CARGO_PKG_VERSION"]
        .map(|it| std::env::var(it).unwrap_or_default());
    names::key(&format!("{package:?} {name} {}", EXPANSIONS.fetch_add(1, Ordering::Relaxed)))
}

pub fn declare(name: &Ident, key: u64, visibility: &Visibility, rules: &TokenStream) -> TokenStream {
    let (quiet, companion) = (quiet(), format_ident!("autodiff_function_{key:016x}"));
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #export
        #quiet
        macro_rules! #companion { #rules }
        #[doc(hidden)]
        #quiet
        #visibility use #companion as #name;
    }
}

/// The path by which a callee is imported. rustc refuses one that a variable further out has too, so it has a
/// hygiene that sees no variables.
pub fn import(callee: &syn::ExprPath) -> syn::Path {
    let mut path = callee.path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    if path.get_ident().is_some() {
        let name = &mut path.segments[0].ident;
        name.set_span(at(name.span()));
    }
    path
}

/// A block with the answer of a trait's companion to `question`, or with `otherwise` if it has none.
pub fn ask_trait(of_trait: &syn::Path, question: TokenStream, otherwise: TokenStream) -> TokenStream {
    let (rt, mut import) = (names::private(), of_trait.clone());
    import.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    let alias = format_ident!("autodiff_trait_{}", last_name(of_trait));
    quote!({
        use #rt::no_companion as #alias;
        {
            use #import as #alias;
            (#alias!({ #question } { #otherwise }))
        }
    })
}
